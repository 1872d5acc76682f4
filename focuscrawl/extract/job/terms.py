"""The other short facts: the job's type, workplace, requirements and reference, and so on."""

import re
from collections.abc import Iterator
from itertools import chain

from focuscrawl.clean.patterns import lazy
from focuscrawl.clean.spelling import simplified
from focuscrawl.clean.terms import parse_employment_type
from focuscrawl.extract.job import words
from focuscrawl.extract.job.found import Candidate, Found
from focuscrawl.extract.job.page import Page

_TERMS = lazy(
    rf"(?:(?:{words.WORK_TIME_FILLER.any}|{words.REMOTE.any})\W{{1,3}}){{0,2}}{words.WORK_TIME.any}"
    rf"(?:\W{{1,3}}(?:{words.WORK_TIME.any}|{words.WORK_TIME_FILLER.any}|{words.REMOTE.any})){{0,4}}"
    r"(?: ?[(,] ?\d[^()]{0,30})?\W{0,2}"
)
_SIZE = re.compile(
    r"(?:少于)?\d[\d,.]*(?: ?[-–~] ?\d[\d,.]*|\+)? ?"
    r"(?:人(?:以[上下])?|employees|mitarbeiter|salariés)",
    re.IGNORECASE,
)
_YEARS = re.compile(
    r"(?:经验)?\d\d?(?:[-~]\d\d?)?年(?:及?以[上下内])?(?:工作)?(?:经验)?"
    r"|经验不限|不限经验|无(?:工作|需)?经验|\d\d?(?: ?[-–] ?\d\d?|\+) (?:years|yrs)(?: exp\w*)?"
)
_DEGREE = re.compile(
    r"(?:全日制)?(?:统招)?(?:初中|高中|中专|中技|大专|专科|本科|硕士|博士)(?:研究生)?(?:及?以上)?(?:学历)?"
    r"|学历不限|不限学历"
)
_ASIDE = re.compile(r"[()（）|,，/]| [-–] ")
_YES_OR_NO = 5  # letters: such an answer to "Remote?" names no workplace


def find_terms(page: Page) -> None:
    found = page.found
    found.offer_each("employment_type", _types(page))
    for text, source, _ in chain(page.labelled("remote"), _workplaces(page)):
        is_answer = len(text) <= _YES_OR_NO and not words.REMOTE.search(text.lower())
        found.offer("remote" if is_answer else "workplace", text, source)
        if not found.lacks("workplace") or (is_answer and not found.lacks("remote")):
            break
    for name, shape in (("experience", _YEARS), ("education", _DEGREE)):
        shaped = (
            Candidate(chip, "beside the title")
            for chip in page.chips
            if len(chip) < 25 and shape.fullmatch(simplified(chip.lower()))
        )
        found.offer_each(name, chain(page.labelled(name), page.named(name), shaped))
    for name in ("company_size", "company_industry", "company_url", "reference", "seniority"):
        if name in page.pairs or name in page.layout.hinted:
            found.offer_each(name, chain(page.labelled(name), page.named(name)))
    found.offer_each("company_size", _head_counts(page))


def type_in_title(found: Found) -> Iterator[Candidate]:
    """ "Design Intern" is an internship, but an "Intern Programme Manager" is not."""
    title = found.text("title").lower()
    for match in words.TYPE_IN_TITLE.pattern.finditer(simplified(title)):
        rest = re.split(r"[(（,:|/]| [-–] ", title[match.end() :])[0]
        is_intern = parse_employment_type(match[0]) == "internship"
        if not (is_intern and rest.isascii() and re.search("manager|coordinator|recruiter", rest)):
            yield Candidate(match[0].strip(" (-"), "named in the job's title")


def type_lines(page: Page) -> list[int]:
    """The lines from the title on that state a type of employment and nothing else."""
    lines = page.layout.lines
    return [
        at
        for at in range(page.at, min(len(lines), page.body.stop + 12, page.at + 300))
        if lines[at].size < 45 and _TERMS.fullmatch(simplified(lines[at].text.lower()))
    ]


def _types(page: Page) -> Iterator[Candidate]:
    yield from type_in_title(page.found)
    labelled = [*page.labelled("employment_type", 0), *page.named("employment_type")]
    labelled += (
        each
        for each in page.labelled("employment_type", 1)
        if words.WORK_TIME.search(each.value[:40].lower()) and len(each.value) < 60
    )
    # "Regular" under one label and "Part time" under the next are one answer.
    hours = ("full", "part", "teil", "voll", "partiel")
    yield from sorted(labelled, key=lambda each: _is_vague(each.value, hours))
    for chip in page.chips:
        if len(chip) < 60 and _TERMS.fullmatch(simplified(chip.lower())):
            yield Candidate(chip, "beside the title")
    for name in ("title", "location", "salary", "_job"):  # "Location: Leeds (full-time)"
        for pair in page.pairs.get(name, ())[:2]:
            for part in _ASIDE.split(pair.value[:100]):
                if _TERMS.fullmatch(simplified(part.strip().lower())):
                    yield Candidate(part.strip(), f'label "{pair.label}"')
    lines = page.layout.lines
    alone = [lines[at].text for at in type_lines(page)]
    if len(set(map(parse_employment_type, alone))) == 1:  # several are a filter's choices
        yield Candidate(alone[0], "a line of its own")
    prose = page.prose
    said = [prose.text[start:end] for start, end in prose.find(words.TYPE_IN_TEXT)]
    if len(set(map(parse_employment_type, said)) - {None}) == 1:
        yield from (Candidate(text, "said in the description") for text in said)


def _is_vague(text: str, hours: tuple[str, ...]) -> bool:
    """Whether it is full-time only for want of any word on hours, as "Permanent" is."""
    return parse_employment_type(text) == "full_time" and not any(h in text.lower() for h in hours)


def _workplaces(page: Page) -> Iterator[Candidate]:
    yield from page.named("workplace")
    for name in ("location", "employment_type"):  # "Workplace: On-site"
        yield from (
            each for each in page.labelled(name) if words.REMOTE.fullmatch(each.value[:30].lower())
        )
    for chip in page.chips:
        if len(chip) < 30 and words.REMOTE.fullmatch(chip.lower()):
            yield Candidate(chip, "beside the title")
    prose = page.prose
    for start, end in prose.find(words.REMOTE_IN_TEXT)[:1]:
        if not re.search(r"\b(?:not|if|unless)\b", prose.before(start, 40)):
            yield Candidate(prose.text[start:end], "said in the description")


def _head_counts(page: Page) -> Iterator[Candidate]:
    for line in page.layout.lines[page.at : page.at + 300]:
        # "3人" alone is the number of openings.
        if (
            len(line.text) < 30
            and _SIZE.fullmatch(line.text)
            and not re.fullmatch(r"\d+人", line.text)
        ):
            yield Candidate(line.text, "a head count")
