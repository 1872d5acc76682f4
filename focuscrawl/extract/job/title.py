"""The job's title: the heading that the rest of the page agrees with."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from focuscrawl.clean.patterns import lazy
from focuscrawl.clean.places import is_place
from focuscrawl.extract.job import words
from focuscrawl.extract.job.found import Found
from focuscrawl.extract.job.head import Head, fold, segments
from focuscrawl.extract.job.labels import key, label_of
from focuscrawl.extract.job.layout import HEADINGS, Box, Layout
from focuscrawl.extract.job.pairs import Pair, split_labelled

_TAGS = {"h1": 3.5, "h2": 2.0, "h3": 1.3, "h4": 1.0, "h5": 0.7, "b": 0.7, "strong": 0.7}
_MOST_GAIN = 8.5  # from naming a role and agreeing with the address and the title tag
_PREFIX = lazy(
    rf"^(?:job application for |{words.TITLE_PREFIX.any}(?: ?[:：] ?| [-–] ))", re.IGNORECASE
)
_NUMBER = re.compile(r" ?\( ?[A-Z]{0,3}\d{3}[\w-]{0,12} ?\)$")
_AT = lazy(rf" (?:job )?{words.AT.any} ")


class Title(NamedTuple):
    text: str
    source: str
    line: int | None  # None when it isn't in the body
    score: float


def plausible(text: str) -> bool:
    if not 1 < len(text) <= 160 or not any(map(str.isalpha, text)) or text.endswith(("?", "？")):
        return False
    if key(text) in words.GENERIC or key(text) in words.SECTIONS:
        return False
    lower = text.lower()
    if (words.section_of(text) or label_of(text)) and not words.ROLE.search(lower):
        return False
    return not (words.NOT_A_TITLE.search(lower) or words.CLOSED_WORDS.search(lower) or "{{" in text)


def find_title(layout: Layout, head: Head, pairs: list[Pair], found: Found) -> Title | None:
    lines = layout.lines
    marks = [at for at, line in enumerate(lines) if line.section in ("summary", "duties", "needs")]
    first_section = next((at for at in marks if lines[at].section != "summary"), len(lines))
    parts = {fold(part) for title in head.titles for part in segments(title)}
    address, host = fold(found.url.partition("//")[2].partition("/")[2]), fold(found.host)
    listed = fold(found.hints.get("title", ""))
    sites = (fold(head.site), fold(found.hints.get("site", "")))
    best: Title | None = None
    for whole, source, number, score in _candidates(layout, head, pairs, found, marks):
        if best and score + _MOST_GAIN + 4 * bool(listed) <= best.score:
            continue
        text = _PREFIX.sub("", whole).rstrip(" -–—|,")
        lower, folded = text.lower(), fold(text)
        role = bool(words.ROLE.search(lower))
        score += 2.5 * role + 1.5 * (len(folded) > 5 and folded in address)
        if number is not None:
            if head.in_title(text) and (role or folded in parts or len(folded) > 11):
                score += 3 + 1.5 * (role and folded in parts)
            if listed and folded == listed:
                score += 4
            score -= 2.5 * (number > first_section) + min(number, 100) / 200
            score -= 1.5 * (lines[number].linked * 2 > lines[number].size)
        if best and score <= best.score:
            continue
        if folded in sites or (len(folded) > 3 and folded in host):
            score -= 5
        score -= 4 * bool(not role and (words.LEGAL_FORM.search(lower) or is_place(text)))
        score -= 2 * (text.endswith((".", "!", "。", "！", ":", "：")) or text.count(" ") > 13)
        if (best is None or score > best.score) and plausible(text):
            best = Title(text, source, number, score)
    return best if best and best.score >= 2.5 else None


def locate(layout: Layout, title: str) -> int | None:
    """The line that shows a title found elsewhere."""
    folded, best, most = fold(title), None, -1.0
    for number, line in enumerate(layout.lines if folded else ()):
        if len(folded) <= len(line.text) < len(title) + 60 and folded in (own := fold(line.text)):
            score = _TAGS.get(line.box.tag, 0) + (own == folded) + (not line.linked)
            if score > most:
                best, most = number, score
            if score >= _TAGS["h1"] + 2:
                break
    return best


def _candidates(
    layout: Layout, head: Head, pairs: list[Pair], found: Found, marks: list[int]
) -> Iterator[Title]:
    """`marks` are the lines that open the advert's sections."""
    for pair in pairs:
        # A numbered label heads a part of a notice that has a title of its own.
        is_strong = label_of(pair.label) == ("title", 0)
        yield Title(pair.value, f'label "{pair.label}"', pair.line, 6 if is_strong else 2.9)
    lines, listed = layout.lines, found.hints.get("title", "")
    above = range(marks[0] - 1, max(-1, marks[0] - 6), -1) if marks else ()
    heading = next((at for at in above if lines[at].box.tag in HEADINGS), None)
    for number, line in enumerate(lines[: min(400, marks[-1] + 10 if marks else 400)]):
        if len(line.text) > 200 or line.section == "offer":
            continue
        if line.box.tag in ("li", "p") and marks and number > marks[0] + 1 and not listed:
            continue  # the advert's own text
        score, source, owner, unseen = 0.0, "line that matches the title tag", None, False
        for box in layout.owners[line.start].ancestors(5):
            if layout.size(box) > line.size + 80:
                break
            more = _TAGS.get(box.tag, 0) if box.tag in HEADINGS or box.end >= line.end else 0
            if box.hints and box.end <= line.end:
                more += 3 if "title" in box.hints else 1 if "heading" in box.hints else 0
                unseen = unseen or "unseen" in box.hints
            if more > score:
                score, owner = more, box
                source = f"<{box.tag}>" if box.tag in _TAGS else "element named as a title"
        text = _own_text(layout, head, owner, number) if owner else line.text
        if len(line.parts) > 1 and _NUMBER.search(text):
            text = _own_text(layout, head, line.box, number)
        if not score and (len(text) > 100 or text.endswith((".", "。", "；"))):
            continue
        if score or head.in_title(text) or (listed and fold(text) == fold(listed)):
            score += 1.3 * (number == heading and len(text) < 60) - 7 * unseen
        elif number < 12 and len(text) < 70 and line.box.tag != "li":
            score, source = 0.55, "first line that names a role"
        else:
            continue
        if not split_labelled(text):
            yield Title(text, source, number, score)
    for title in head.titles:
        for part in segments(_PREFIX.sub("", title)):
            part = _AT.split(part)[0].removesuffix("招聘")
            yield Title(part, "title tag", None, 1)
    if 0 < len(listed) < 80 and not listed.endswith(("...", "…")):
        yield Title(listed, "list row", None, 3)


def _own_text(layout: Layout, head: Head, box: Box, number: int) -> str:
    """A heading's text, without the badge, pay or place that shares it."""
    line = layout.lines[number]
    parts = [at for at in line.parts[:30] if box.start <= at < box.end]
    if not parts:
        return line.text
    whole = " ".join(layout.pieces(parts[0], parts[-1] + 1))
    numbered = len(parts) > 1 and _NUMBER.search(whole)  # a reference in elements of its own
    if len(parts) == 1 or (head.in_title(whole) and not numbered):
        return whole
    kept: list[int] = []
    for at in parts:
        owner = layout.owners[at]
        other = owner is not box and (
            owner.tag in ("small", "sup")
            or owner.hints - {"title", "heading", "job"}
            or words.BADGE.fullmatch(layout.runs[at].lower().rstrip("!"))
        )
        if other and kept:
            break
        if not other:
            kept.append(at)
    if not kept:
        return whole
    first = layout.runs[kept[0]]
    part = any(first in segments(_NUMBER.sub("", title)) for title in head.titles)
    if part or (head.in_title(first) and words.ROLE.search(first.lower())):
        return first.rstrip(" -–|,")
    return " ".join(layout.pieces(kept[0], kept[-1] + 1)).rstrip(" -–|,")
