"""What a page says of its list: how many jobs it has, how many pages, or that it has none."""

import re
from collections.abc import Iterator
from functools import cache

from focuscrawl.extract.counts import NUMBER, count_of, total_in
from focuscrawl.extract.discover import words
from focuscrawl.extract.discover.anchors import text_of
from focuscrawl.extract.discover.lines import HEADINGS, LINK, Line
from focuscrawl.extract.discover.page import Survey

MAX_LINE = 200

_DIGIT = re.compile(r"\d")
_BARE_COUNT = re.compile(
    rf"\W{{0,3}}(?:({NUMBER})\s?@|(?:\S{{1,15}} ){{0,2}}@\s?(?:[(（]\s?({NUMBER})\s?[)）]"
    rf"|[:：]\s?({NUMBER})\W?$))"
)
_HEADED_COUNT = re.compile(rf"({NUMBER}) (?:\S{{1,25}} ){{1,4}}@")  # "58 data analyst jobs"
_FRACTION = re.compile(r"(?<![\d/])\d{1,4} ?/ ?(\d{1,4})(?![\d/])")
_SENTENCE = re.compile(r"[^.!?。！？]{1,300}")


@cache
def _range() -> re.Pattern[str]:
    to, of = words.TO.source, words.OF.source
    return re.compile(
        rf"(?<![\d/-])({NUMBER})\s?(?:[-–—~～]|{to})\s?({NUMBER})\s?@?\s?(?:{of}|/)\s?({NUMBER})"
    )


def _counting_lines(survey: Survey) -> Iterator[tuple[Line, str]]:
    for line in survey.lines:
        if len(line.text) <= MAX_LINE and _DIGIT.search(line.text):
            yield line, words.with_jobs_marked(line.text)


def _speaks_for_the_list(line: Line, survey: Survey) -> bool:
    """False for what is hidden, or is part of a job's row, a link, a filter or a menu."""
    place = survey.place(line.node)
    lineage = place.lineage(12)
    if any(above.tag in ("a", "label") or above in survey.rows for above in lineage):
        return False
    return not place.hidden and (not place.furniture or place.in_pager)


def stated_total(survey: Survey) -> int | None:
    """The number of jobs that the page says its list has, on all its pages."""
    if survey.data_reply is not None:
        return total_in(survey.data_reply)
    shown = len(survey.jobs)
    said: list[int] = []
    bare: list[tuple[int, Line]] = []
    for line, text in _counting_lines(survey):
        if (match := _range().search(text)) and _speaks_for_the_list(line, survey):
            first, last, total = map(count_of, match.groups())
            if first <= min(last, total) and 2 * (last - first + 1) >= shown:
                return total
        elif match := words.TOTAL.search(text) or words.TOTAL.search(line.text):
            if _speaks_for_the_list(line, survey):
                said.append(_number(match))
        elif (count := _bare_count(line, text)) is not None and _speaks_for_the_list(line, survey):
            bare.append((count, line))
    if said := [count for count in said if count >= shown]:
        return said[0]
    # Several bare counts are those of departments or employers, unless one heads the page.
    counts = {count for count, line in bare if line.tag == "h1"} or {count for count, _ in bare}
    return count if len(counts) == 1 and (count := counts.pop()) >= shown else None


def _number(match: re.Match[str]) -> int:
    return count_of(next(group for group in match.groups() if group))


def _bare_count(line: Line, text: str) -> int | None:
    text = text.strip(f"{LINK} ")
    match = _BARE_COUNT.match(text) or (line.tag == "h1" and _HEADED_COUNT.match(text))
    if not match:
        return None
    rest = text[match.end() :].partition(LINK)[0].strip()
    if line.tag not in HEADINGS and rest[:1].isalpha():  # "500 jobs were created"
        return None
    is_year = 1990 < _number(match) < 2100 and str(_number(match)) in text and match[1]
    return None if is_year else _number(match)


def stated_pages(survey: Survey) -> int | None:
    """The 46 of "Page 1 of 46", or of "1/46" in a pager."""
    for line in survey.lines:
        if len(line.text) > MAX_LINE or not _DIGIT.search(line.text):
            continue
        if (match := words.PAGE_OF.search(line.text)) and _speaks_for_the_list(line, survey):
            return _number(match)
        if (match := _FRACTION.search(line.text)) and survey.place(line.node).in_pager:
            return _number(match)
    return None


def says_none(survey: Survey) -> bool:
    """Whether the page says that it has no jobs to show, in any of its sections."""
    saying = [line for line in survey.lines[:2000] if _says_none(line.text)]
    saying = [line for line in saying if _speaks_for_the_list(line, survey)]
    if not saying:
        return False
    # Under "Teaching vacancies" it says nothing of "Support vacancies".
    sections: dict[str, list[bool]] = {}
    section: list[bool] | None = None
    for line in survey.lines[:2000]:
        if any(line is each for each in saying):
            if section is None:
                return True
            section[-1] = True
        elif line.tag in HEADINGS:
            section = sections.setdefault(line.tag, []) if _heads_jobs(line) else None
            if section is not None:
                section.append(False)
    return any(all(alike) for alike in sections.values())


def _heads_jobs(line: Line) -> bool:
    text = line.text[:60]
    return line.tag != "h1" and bool(words.DEPARTMENT.search(text) or words.STREAM.search(text))


def _says_none(line: str) -> bool:
    for sentence in _SENTENCE.findall(line[:1000]):
        text = words.with_jobs_marked(sentence, results=False)
        if not (match := words.NONE.search(text) or words.NONE.search(text := sentence)):
            continue
        # "We have none, but if you like our work…" is no condition.
        after = re.split("[,;，、]| - | – | but ", text[match.end() :])[0].strip()
        after = " ".join(words.NOW.replace(after).split())
        clause = f"{text[: match.end()]} {after}"
        narrowed = any(map(words.WITHIN.starts, (after, after.partition(" ")[2])))
        if not (narrowed or words.UNLESS.search(clause) or words.DEPARTMENT.search(clause)):
            return True
    return False


def has_no_openings(survey: Survey, total: int | None) -> bool:
    """Whether the site says that it has no openings at all, or none for the user's own search."""
    link = survey.link
    if not survey.about_jobs or survey.is_job:
        return False
    if link.depth and "form" not in survey.state:
        named = " ".join(text_of(node, 20) for node in survey.doc.tree.css("h1")[:2])
        named += " " + survey.address.path.rpartition("/")[2].lower()
        if survey.address.filters or words.DEPARTMENT.search(named) or words.STREAM.search(named):
            return False
    # A page that a script fills in may well begin with "0 jobs".
    final = "form" in survey.state or not survey.doc.tree.css_first("script")
    return (total == 0 and final) or says_none(survey)
