"""The main text: the element where prose and job sections most outweigh links and scraps."""

import re
from html import escape
from itertools import accumulate

from focuscrawl.extract.job import words
from focuscrawl.extract.job.labels import key, label_of
from focuscrawl.extract.job.layout import NEW_LINE, Box, Layout, Line
from focuscrawl.extract.job.pairs import split_labelled

PROSE = 70  # a line of this size is a sentence
_HEADS = frozenset(("description", "overview", "summary"))


def find_description(layout: Layout, title_line: int | None) -> range:
    """The lines of the description."""
    lines = layout.lines
    worth = [_worth(line) for line in lines]
    if title_line is not None and sum(each for each in worth[title_line:] if each > 0) > 150:
        worth[:title_line] = [min(each, 0) for each in worth[:title_line]]
    total = [0, *accumulate(worth)]
    gain = [0, *accumulate(max(each, 0) for each in worth)]

    def of(sums: list[int], span: range) -> int:
        return sums[span.stop] - sums[span.start]

    spans = [(box, layout.span(box)) for box in layout.boxes if layout.size(box) > 30]
    if not spans:
        return range(0)
    best = max(reversed(spans), key=lambda each: of(total, each[1]))[1]
    marks = [at for at in best if lines[at].section and worth[at] > 0]
    for box in layout.hinted.get("description", ())[:20]:
        span = layout.span(box)
        whole = not marks or (span.start <= marks[0] + 1 and marks[-1] < span.stop)
        if whole and of(gain, span) >= (0.4 if marks else 0.6) * of(gain, best) > 0:
            return _trim(layout, span, title_line)
    if len(marks) > 1:
        # What follows the element that holds every section is the site's, not the advert's.
        last = lines[min(marks[-1] + 1, best.stop - 1)]
        holder = _holder(lines[marks[0]].box, last.start)
        span = layout.span(holder)
        if of(gain, span) >= 0.35 * of(gain, best):
            best = range(best.start, min(best.stop, span.stop))
    return _trim(layout, best, title_line)


def _holder(box: Box, run: int) -> Box:
    while box.end <= run and box.parent:
        box = box.parent
    return box


def _in_list(line: Line) -> Box | None:
    return next((box for box in line.box.ancestors(2) if box.tag == "li"), None)


def _worth(line: Line) -> int:
    if line.linked * 2 > line.size:
        return -15 - min(line.linked, 40) // 2
    if line.section:
        return 120 + min(line.size, 600)
    size = line.size - line.linked
    if size >= PROSE:
        return min(size, 1500)
    if size > 25 and (line.gap == NEW_LINE or _in_list(line) or line.box.tag == "p"):
        return size // 2
    return 0 if line.gap == NEW_LINE else -6


def _trim(layout: Layout, span: range, title_line: int | None) -> range:
    """Leaves out the title and facts above the text, and the buttons below it."""
    lines, start, stop = layout.lines, span.start, span.stop
    if title_line is not None and title_line in span:
        before = sum(lines[at].size for at in range(start, title_line) if lines[at].size >= PROSE)
        if before * 2 < sum(lines[at].size for at in range(title_line, stop)):
            start = title_line + 1
    opening = next((at for at in range(start, stop) if lines[at].section), start)
    if opening < stop and lines[opening].section == "summary":
        above = sum(line.size for line in lines[start:opening] if line.size >= PROSE)
        start = opening if above < 100 else start
    for at in range(start, stop):
        line = lines[at]
        if line.section == "apply" or line.linked * 2 > line.size:
            continue
        sentence = line.size > 35 and line.text.endswith((".", "。", "!", "?", "；"))
        fact = line.size < 200 and (split_labelled(line.text) or line.text.count("|") > 1)
        if (
            line.section
            or key(line.text) in _HEADS
            or ((line.size >= PROSE or sentence) and not fact)
        ):
            headed = at > start and not line.section and lines[at - 1].box.tag in ("h2", "h3", "h4")
            first, start = start, at - headed
            while start > first and _leads_in(lines[start - 1], line):
                start -= 1
            break
    while stop > start + 1 and _is_scrap(lines[stop - 1], lines[stop - 2]):
        stop -= 1
    return range(start, stop)


def _leads_in(line: Line, text: Line) -> bool:
    """A motto or short paragraph that stands with the text."""
    together = line.box.parent is text.box.parent and line.box.tag in ("p", text.box.tag)
    return together and line.size > 30 and not line.linked and not re.search("[:：|]", line.text)


def _is_scrap(line: Line, above: Line) -> bool:
    if line.linked * 2 > line.size:
        return True
    if line.size > 40 or _in_list(line):
        return False
    if words.APPLY.match(line.text.lower()) or label_of(line.text) or line.text.startswith("©"):
        return True
    ends_text = line.gap == NEW_LINE or line.box.tag == "p" or line.text.endswith((".", "!", "。"))
    return not (ends_text or above.section or label_of(above.text) or line.text[:1].isdigit())


def as_html(layout: Layout, span: range) -> str:
    parts: list[str] = []
    listing, item = "", None
    for at in span:
        line = layout.lines[at]
        text, li = escape(line.text, quote=False), _in_list(line)
        if parts and (line.gap == NEW_LINE or (li and li is item)):
            parts.insert(-1, f"<br>{text}")
            continue
        kind = "" if li is None else "ol" if li.parent and li.parent.tag == "ol" else "ul"
        if kind != listing:
            parts.append((f"</{listing}>" if listing else "") + (f"<{kind}>" if kind else ""))
        listing, item = kind, li
        parts += (f"<li>{text}", "</li>") if li else (f"<p>{text}", "</p>")
    return "".join(parts) + (f"</{listing}>" if listing else "")
