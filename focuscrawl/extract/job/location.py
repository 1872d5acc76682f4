"""Where the job is. Without a label, only what the gazetteer knows will do."""

import re
from collections.abc import Iterator

from focuscrawl.clean.patterns import lazy
from focuscrawl.clean.places import is_place, names_place
from focuscrawl.extract.job import words
from focuscrawl.extract.job.checks import is_address
from focuscrawl.extract.job.found import Candidate
from focuscrawl.extract.job.head import fold, segments
from focuscrawl.extract.job.page import Page
from focuscrawl.extract.job.terms import type_lines

_IN_PLACE = lazy(rf" {words.PLACE_WORD.any} ([A-ZÀ-Þ][^|]{{1,60}}?)(?: [-–|] | at |$)")
_MAP = re.compile(r"[/.]maps?[/.?]|mapy\.")
_ASIDES = re.compile(r"[()（）]|, ")
_CAPITALS = re.compile(r"[A-ZÀ-ÞĀ-Ž][\w'’-]+(?:,? [A-ZÀ-ÞĀ-Ž][\w'’-]+){0,4}")


def find_location(page: Page) -> None:
    found = page.found
    found.offer_each("location", _stated(page))
    found.settle("location")  # a labelled hamlet goes before a city that is only mentioned
    found.offer_each("location", _mentioned(page))


def _stated(page: Page) -> Iterator[Candidate]:
    yield from page.labelled("location", 0)
    for text, source, _ in page.named("location", reach=20):
        yield Candidate(text, source, len(text) < 80 and names_place(text))
    title = fold(page.title)
    for chip in page.chips:
        if _is_place(chip) and not (title and title in fold(chip)):
            yield Candidate(chip.strip("()") if chip[0] == "(" else chip, "place beside the title")
    for text, source, _ in page.labelled("location", 1):
        yield Candidate(text, source, len(text) < 100 and names_place(text))
    for text, source, _ in page.hinted("location"):
        yield Candidate(text, source, bool(text) and names_place(text))
    yield from _map_links(page)
    yield from page.in_meta("location")
    yield from page.named("location")
    for rest in page.title_rests:
        if match := _IN_PLACE.search(rest):
            yield Candidate(match[1], "title tag")
    parts = [part for piece in segments(page.title) for part in _ASIDES.split(piece)]
    for part in parts[1:]:
        if is_place(part := part.strip()):
            yield Candidate(part, "named in the job's title")
    if match := _IN_PLACE.search(page.title):
        yield Candidate(match[1], "named in the job's title")
    company = fold(page.found.text("company"))
    for part in page.title_parts:
        if is_place(part) and fold(part) not in company:
            yield Candidate(part, "title tag")
    lines = page.layout.lines
    for at in type_lines(page)[:2]:
        for chip in page.chips_in(lines[max(0, at - 2) : at + 3]):
            if _is_place(chip):
                yield Candidate(chip, "place beside the employment type")
    yield from page.labelled("location", 2)


def _mentioned(page: Page) -> Iterator[Candidate]:
    for chip in page.chips:
        if (
            len(chip) < 60
            and words.ANYWHERE.match(chip.lower())
            and words.REMOTE.match(chip.lower())
        ):
            yield Candidate(chip, "place beside the title")
    prose = page.prose
    for _, end in prose.find(words.PLACE_CUE):
        if place := _place_at_start(prose.after(end, 80)):
            yield Candidate(place, "place in the description", True)
    yield from page.named("address", reach=8)
    # The address that an advert gives is its employer's, which is where most jobs are done.
    for pair in page.pairs.get("address", ()):
        if page.at <= pair.line < page.body.stop + 8 and _is_place(pair.value):
            yield Candidate(pair.value, f'label "{pair.label}"')


def _is_place(text: str) -> bool:
    if ":" in text or "：" in text:  # another label's value
        return False
    return is_place(text) or (not text.isascii() and is_address(text))


def _map_links(page: Page) -> Iterator[Candidate]:
    layout = page.layout
    for box in layout.links:
        near = abs(layout.line_of[box.start] - page.at) < 10
        if near and _MAP.search(box.href or "", 0, 80):
            for text in layout.pieces(box.start, box.end)[:1]:
                yield Candidate(text, "link to a map", names_place(text))


def _place_at_start(text: str) -> str | None:
    """The place that follows a phrase such as "is based", after a few small words."""
    if text[:1] >= "\u3040":
        clause = re.split("[，,]", text)[0]
        return clause if names_place(clause) else None
    name = _CAPITALS.search(text)
    if name is None or text.count(" ", 0, name.start()) > 5:
        return None
    parts = name[0].split()
    for stop in range(len(parts), 0, -1):
        if is_place(place := " ".join(parts[:stop]).rstrip(",")):
            return place
    return None
