"""The text that states the job's pay: never a perk, a fee or the company's revenue."""

import re
from collections.abc import Iterator

from focuscrawl.extract.job import words
from focuscrawl.extract.job.checks import MONEY, is_perk
from focuscrawl.extract.job.found import Candidate
from focuscrawl.extract.job.page import Page
from focuscrawl.extract.job.phrases import SENTENCE_END

_DIGIT = re.compile(r"\d")
_RANGE = re.compile(r"\d\D{0,6}(?:[-–—~至]|to|and|bis|à|tot)\D{0,6}\d")
_BETWEEN_ENDS = re.compile(r"[\d.,kK ]{0,14}(?:[-–—~至à]|to|and|bis|tot|et)?[A-Z\d., ]{0,14}")
_PERIOD = re.compile(r"(?<=\d) ?(?:/|per ).*")
_RATE = re.compile(r"\d\D{0,14}(?:per |an hour|a year|/ ?(?:h|y|mo|[月年天]))")
_NUMBER_START = re.compile(r"[\d.,]*(?: ?[-–~至] ?[\d.,]*)?$")
_CLAUSE = re.compile("[，,] ?(?!\\d)")


def find_pay(page: Page) -> None:
    page.found.offer_each("salary", _candidates(page))


def _candidates(page: Page) -> Iterator[Candidate]:
    yield from page.labelled("salary", 0)
    ends = zip(page.labelled("salary_from"), page.labelled("salary_to"), strict=False)
    for low, high in ends:
        # The period stands once, at the end.
        yield Candidate(f"{_PERIOD.sub('', low.value)} - {high.value}", low.source, True)
    yield from page.named("salary")
    yield from page.labelled("salary", 1)
    for name, word in (("salary_from", "from"), ("salary_to", "up to")):
        yield from (Candidate(f"{word} {each.value}", each.source) for each in page.labelled(name))
    for chip in page.chips:
        if len(chip) < 70 and MONEY.search(chip) and not chip.endswith((".", "。")):
            yield Candidate(chip, "amount beside the title")
    yield from page.in_meta("salary")
    for _, _, text in sorted(_in_sentences(page)):
        yield Candidate(text, "pay in the description")


def _in_sentences(page: Page) -> Iterator[tuple[int, int, str]]:
    """Amounts that are spoken of as pay, each with its rank: base pay first."""
    lines = page.layout.lines
    for at in range(min(page.at, page.body.start), min(len(lines), page.body.stop + 15))[:500]:
        text = lines[at].text[:3000]
        if not _DIGIT.search(text) or lines[at].linked * 2 > lines[at].size:
            continue
        done = -1
        for money in list(MONEY.finditer(text))[:12]:
            is_upper_end = done >= 0 and _BETWEEN_ENDS.fullmatch(text, done, money.start())
            done = money.end()
            if is_upper_end:
                continue
            number = _NUMBER_START.search(text, max(0, money.start() - 24), money.start())
            start = number.start() if number else money.start()
            before = SENTENCE_END.split(text[max(0, start - 160) : start])[-1]
            after = SENTENCE_END.split(text[start : start + 120], 1)[0]
            if is_perk(before.lower(), after.lower()):
                continue
            heading = lines[at - 1].text[-160:] if at and len(before) < 45 else ""
            ranged = bool(_RANGE.match(after.lstrip("$€£¥ "), 0) or _RANGE.search(after, 0, 30))
            if word := words.PAY.search(before.lower()):
                rank = not words.BASE_PAY.search(before.lower())
                clause = max(
                    0,
                    before.rfind(" ", 0, word.start()) + 1,
                    before.rfind("，", 0, word.start()) + 1,
                )
                lead = before[clause:]
                # An earlier amount in the sentence was no pay, and mustn't be read as it.
                yield rank, at, ("" if MONEY.search(lead) else lead) + _own_clause(after)
            elif words.PAY.search(heading.lower()) and len(text) < 130:
                yield 2 - ranged, at, _own_clause(after)
            elif words.PAY.search(_CLAUSE.split(after)[0][:50].lower()):
                yield 2, at, _own_clause(after)
            elif _RATE.search(after, 0, 45) and (len(before) < 3 or ranged) and at in page.body:
                yield 3, at, _own_clause(after)


def _own_clause(text: str) -> str:
    """Chinese runs perks on after a comma."""
    head, comma, rest = text.partition("，")
    return head if comma and MONEY.search(rest) else text
