"""When the job was posted and when it closes. An absolute date beats "4 days ago"."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import chain, islice

from focuscrawl.clean.places import find_place
from focuscrawl.extract.job import words
from focuscrawl.extract.job.found import Candidate
from focuscrawl.extract.job.page import Page

_META = (
    "dateposted", "article:published_time", "datepublished", "pubdate", "publishdate",
    "dcterms.issued", "dc.date.issued", "bytedance:published_time",
)  # fmt: skip
_IN_DATA = re.compile(rb'"(20\d\d-\d\d-\d\d)')
_POSTED_KEY = re.compile(
    rb"(?:date_?(?:posted|published)|(?:pub|posted|posting|publish|publication)_?(?:date|time)"
    rb'|posted_?(?:at|on)|first_?published(?:_?at)?)\\?" ?: ?\\?$',
    re.IGNORECASE,
)
_BARE_DATE = re.compile(
    r"(?:20\d\d[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]20\d\d"
    r"|\d\d?(?:\.|[a-z]{2})? [^\W\d]{3,10}\.?,? 20\d\d"
    r"|[^\W\d]{3,10}\.? \d\d?(?:[a-z]{2})?,? 20\d\d)"
    r"(?: \d\d?:\d\d(?::\d\d)?)?"
)
_SLASHED = re.compile(r"(?<![\d/])(\d\d?)/(\d\d?)/(20\d\d)")
_CHIP = re.compile(r"\s*[|｜•·]\s*")
_DIGIT = re.compile(r"\d")


def find_dates(page: Page, source: bytes) -> None:
    """`source` is the page's bytes, for the dates in its scripts."""
    found = page.found
    found.offer_each("date_posted", _posted(page, source))
    found.offer_each(
        "valid_through", chain(page.labelled("valid_through"), page.named("valid_through"))
    )
    if (found.lang or "en").lower() in ("en", "en-us"):
        _put_day_first(page)


def _posted(page: Page, source: bytes) -> Iterator[Candidate]:
    yield from page.labelled("date_posted", 0)
    yield from page.named("date_posted")
    yield from _said_to_be_posted(page)
    yield from _by_weak_label(page)
    for name in _META:
        yield Candidate(page.head.meta.get(name), f"meta {name}", True)
    yield from page.hinted("date_posted")
    days = {
        match[1]
        for match in islice(_IN_DATA.finditer(source), 200)
        if _POSTED_KEY.search(source[max(0, match.start() - 30) : match.start()])
    }
    if len(days) == 1:  # of several, some are other jobs'
        yield Candidate(days.pop().decode(), "date in the page's data", True)
    lines, at = page.layout.lines, page.at
    near = lines[max(0, at - 2) : min(at + 8, max(page.body.start + 1, at + 2))]
    near = [line for line in near if line.size < 120]
    if not any(words.NOT_POSTED.search(line.text.lower()) for line in near):
        for line in near:
            for run in line.parts[:20]:
                yield Candidate(page.stamp(run), "<time> beside the title")
        yield from (each for each in page.named("date", reach=6) if _DIGIT.search(each.value))
        for chip in page.chips_in(near):
            if _BARE_DATE.fullmatch(chip):
                yield Candidate(chip, "date beside the title")
    # A Chinese notice is signed with its employer's name and its date.
    for number in range(max(page.body.stop - 6, at + 2), min(page.body.stop + 2, len(lines))):
        text, above = lines[number].text, lines[number - 1].text
        if (
            text.endswith("日")
            and _BARE_DATE.fullmatch(text)
            and not re.search("[:：]|时间", above)
        ):
            yield Candidate(text, "date that the notice is signed with")


def _by_weak_label(page: Page) -> Iterator[Candidate]:
    """Far down an advert, "Date" is an interview's."""
    pairs = page.pairs.get("date_posted", ())
    if any(
        pair.rank and (pair.line < page.body.start + 4 or pair.line >= page.body.stop)
        for pair in pairs
    ):
        yield from page.labelled("date_posted", 1)


def _said_to_be_posted(page: Page) -> Iterator[Candidate]:
    runs, source = page.layout.runs, "date said to be of posting"
    lines, body = page.layout.lines, page.body
    above = lines[max(0, page.at - 4) : max(body.start, page.at) + 4][:100]
    for line in (*above, *lines[max(0, body.stop - 3) : body.stop + 12]):
        if len(line.text) >= 160:
            continue
        for at in line.parts[:20]:
            if len(runs[at]) < 50 and words.POSTED.search(runs[at].lower()):
                stamp = page.stamp(at) or (at + 1 < line.end and page.stamp(at + 1))
                yield Candidate(stamp or runs[at], source)
        chips = _CHIP.split(line.text)
        if len(line.parts) > 1 or len(chips) > 1:
            yield from (Candidate(c, source) for c in chips if words.POSTED.search(c.lower()))


def _put_day_first(page: Page) -> None:
    """Rewrites 06/05/2021 as 6 May on an English page whose dates or place say that it means so."""
    found = page.found
    names = [name for name in ("date_posted", "valid_through") if name in found.fields]
    slashed = {name: match for name in names if (match := _SLASHED.search(found.text(name)))}
    numbers = {name: tuple(map(int, match.groups())) for name, match in slashed.items()}
    if not any(0 < first <= 12 and 0 < second <= 12 for first, second, _ in numbers.values()):
        return
    if _is_day_first(page, list(numbers.values())):
        for name, (day, month, year) in numbers.items():
            if 0 < day <= 12 and 0 < month <= 12:
                found.fields[name] = date(year, month, day).isoformat()


def _is_day_first(page: Page, dates: list[tuple[int, ...]]) -> bool:
    texts = (line.text for line in page.layout.lines[:500])
    shown = [tuple(map(int, each)) for text in texts for each in _SLASHED.findall(text)]
    for first, second, _ in shown:
        if (first > 12) != (second > 12):
            return first > 12
    others = [each for each in dict.fromkeys((*dates, *shown)) if each != dates[0]]
    if len(others) == 1 and "date_posted" in page.found.fields:  # it closes or starts later
        (a, b, year), (c, d, later) = dates[0], others[0]
        day_first, month_first = (year, b, a) <= (later, d, c), (year, a, b) <= (later, c, d)
        if day_first != month_first:
            return day_first
    place = find_place(page.found.text("location"))
    if place and place.country:
        return place.country not in ("US", "CA", "PH") and page.found.lang != "en-US"
    return "£" in page.found.text("salary")
