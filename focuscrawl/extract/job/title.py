"""The job's title: the heading that the rest of the page agrees with."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from focuscrawl.extract.job import words
from focuscrawl.extract.job.head import Head, fold, segments
from focuscrawl.extract.job.labels import key, label_of
from focuscrawl.extract.job.layout import HEADINGS, Box, Layout
from focuscrawl.extract.job.pairs import Pair, split_labelled

_TAGS = {"h1": 3.5, "h2": 2.0, "h3": 1.3, "h4": 1.0, "h5": 0.7, "b": 0.7, "strong": 0.7}
_PREFIX = re.compile(
    r"^(?:job application for |(?:job|vacancy|vacature|stellenangebot|now hiring|we.re hiring|"
    r"hiring|job description|job details|career opportunities|招聘|诚聘) ?[:：] ?)",
    re.IGNORECASE,
)
_BADGE = re.compile(r"(?:new|hot|urgent|featured|neu|nouveau|nieuw|急聘?|急招|热招?|新)!?", re.I)
_NUMBER = re.compile(r" ?\( ?[A-Z]{0,3}\d{3}[\w-]{0,12} ?\)$")
_AT = re.compile(r" (?:job )?(?:at|@|bei|chez|bij) ")


class Title(NamedTuple):
    text: str
    source: str
    line: int | None  # None when it isn't in the body
    score: float


def plausible(text: str) -> bool:
    if not 1 < len(text) <= 160 or not any(letter.isalpha() for letter in text):
        return False
    if key(text) in words.GENERIC or key(text) in words.SECTIONS:
        return False
    lower = text.lower()
    if (words.section_of(text) or label_of(text)) and not words.ROLE.search(lower):
        return False
    return not (words.NOT_A_TITLE.search(lower) or words.CLOSED.search(lower) or "{{" in text)


def find_title(layout: Layout, head: Head, pairs: list[Pair], url: str) -> Title | None:
    lines = layout.lines
    first_section = next(
        (at for at, line in enumerate(lines) if line.section in ("duties", "needs")), len(lines)
    )
    parts = {fold(part) for title in head.titles for part in segments(title)}
    address = fold(url.partition("//")[2].partition("/")[2])
    host = fold(url.partition("//")[2].partition("/")[0])
    best: Title | None = None
    for text, source, number, score in _candidates(layout, head, pairs):
        text = _PREFIX.sub("", text)
        if not plausible(text):
            continue
        lower, folded = text.lower(), fold(text)
        role = bool(words.ROLE.search(lower))
        score += 2.5 * role + 1.5 * (len(folded) > 5 and folded in address)
        if number is not None:
            if head.in_title(text) and (role or folded in parts or len(folded) > 11):
                score += 3
            score -= 2.5 * (number > first_section) + min(number, 100) / 200
            score -= 1.5 * (lines[number].linked * 2 > lines[number].size)
        if folded == fold(head.site) or (len(folded) > 3 and folded in host):
            score -= 5
        score -= 4 * bool(words.LEGAL_FORM.search(lower) and not role)
        score -= 2 * (text.endswith((".", "!", "。", "！", ":", "：")) or text.count(" ") > 13)
        if best is None or score > best.score:
            best = Title(text, source, number, score)
    return best if best and best.score >= 2.5 else None


def locate(layout: Layout, title: str) -> int | None:
    """The line that shows a title found elsewhere."""
    folded, best, most = fold(title), None, -1.0
    for number, line in enumerate(layout.lines):
        if len(line.text) < len(title) + 60 and folded and folded in fold(line.text):
            score = _TAGS.get(line.box.tag, 0) + (fold(line.text) == folded) + (not line.linked)
            if score > most:
                best, most = number, score
    return best


def _candidates(layout: Layout, head: Head, pairs: list[Pair]) -> Iterator[Title]:
    for pair in pairs:
        yield Title(pair.value, f'label "{pair.label}"', pair.line, 3 if pair.rank else 6)
    for number, line in enumerate(layout.lines[:400]):
        if len(line.text) > 200 or line.section == "offer":
            continue
        score, source, text = 0.0, "line that matches the title tag", line.text
        for box in layout.owners[line.start].ancestors(5):
            if layout.size(box) > line.size + 80:
                break
            more = _TAGS.get(box.tag, 0) if box.tag in HEADINGS or box.end >= line.end else 0
            if box.end <= line.end:
                more += 3 if "title" in box.hints else 1 if "heading" in box.hints else 0
            if more > score:
                score = more
                source = f"<{box.tag}>" if box.tag in _TAGS else "element named as a title"
                text = _own_text(layout, head, box, number)
        if len(line.parts) > 1 and _NUMBER.search(text):
            text = _own_text(layout, head, line.box, number)
        if split_labelled(text):
            continue
        if score or head.in_title(text):
            yield Title(text, source, number, score)
        elif number < 12 and len(text) < 70 and line.box.tag != "li":
            yield Title(text, "first line that names a role", number, 0.55)
    for title in head.titles:
        for part in segments(_PREFIX.sub("", title)):
            part = _AT.split(part)[0].removesuffix("招聘")
            yield Title(part, "title tag", None, 1)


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
            or _BADGE.fullmatch(layout.runs[at])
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
