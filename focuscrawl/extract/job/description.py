"""The main text: the element where prose and job sections most outweigh links and scraps."""

import re
from html import escape
from itertools import accumulate

from focuscrawl.extract.job import words
from focuscrawl.extract.job.labels import key, label_of
from focuscrawl.extract.job.layout import MAX_NODES, NEW_LINE, Box, Layout, Line, size_of
from focuscrawl.extract.job.pairs import split_labelled

PROSE = 70  # a line of this size is a sentence
_CORE = ("summary", "duties", "needs")
_STOPS = (".", "。", "!", "?", "；", "！")
_PLAIN_WORDS = re.compile(r"[A-Za-z ]{14,}|[\u3400-\u9fff]{5,}")  # the same in any markup
_TEASER = 200
_BREAK = re.compile(r"(?:<|&lt;)(?:li|br)|\n|/p(?:>|&gt;)\s*\S")
_TAG = re.compile(r"<[^<>]*>|&lt;[^&]*&gt;")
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

    sections = [at for at, line in enumerate(lines) if line.section and worth[at] > 0]
    # The company's profile may be longer than the advert, but it has no duties or requirements.
    core = next((at for at in sections if lines[at].section in _CORE), None)
    boxes = layout.boxes if core is None else reversed([*lines[core].box.ancestors(MAX_NODES)])
    spans = [layout.span(box) for box in boxes if layout.size(box) > 30]
    if not spans:
        return range(0)
    best = max(reversed(spans), key=lambda span: of(total, span))
    marks = [at for at in sections if at in best]
    for box in layout.hinted.get("description", ())[:20]:
        span = layout.span(box)
        whole = not marks or (span.start <= marks[0] + 1 and marks[-1] < span.stop)
        if whole and of(gain, span) >= (0.4 if marks else 0.6) * of(gain, best) > 0:
            best = span
            break
    else:
        if len(marks) > 1:
            # What follows the element that holds every section is the site's, not the advert's.
            last = lines[min(marks[-1] + 1, best.stop - 1)]
            span = _with_like_siblings(layout, _holder(lines[marks[0]].box, last.start))
            if of(gain, span) >= 0.35 * of(gain, best):
                best = range(best.start, min(best.stop, span.stop))
        best = _with_introduction(layout, best, title_line)
    best = _with_later_sections(layout, best, sections, worth)
    return _trim(layout, _before_furniture(layout, best, gain), title_line)


def may_be_summary(marked: str) -> bool:
    """Whether a marked-up description is a line, or a single paragraph."""
    size = size_of(marked)
    return size < _TEASER or (size < 1500 and not _BREAK.search(marked))


def says_more(layout: Layout, body: range, marked: str) -> bool:
    """Whether the page has a fuller advert than its markup, which may be a teaser, the first part
    alone or the company's profile."""
    lines = layout.lines[body.start : body.stop]
    size = sum(line.size for line in lines)
    has_sections = any(line.section in _CORE for line in lines)
    if size_of(marked) < _TEASER:
        return size > 3 * size_of(marked) and (has_sections or size > 600)
    kind: str | None = None
    there: list[bool] = []
    for line in lines[:150]:
        kind = line.section or kind
        is_item = kind in ("duties", "needs") and not line.section and len(there) < 30
        if is_item and (probes := _PLAIN_WORDS.findall(line.text, 0, 200)[:3]):
            there.append(any(probe.strip()[:25] in marked for probe in probes))
    return sum(there) < 0.7 * len(there) and size > 0.5 * size_of(_TAG.sub("", marked))


def _with_like_siblings(layout: Layout, box: Box) -> range:
    """A page builder puts each part of an advert in an element of the same class."""
    span, kind = layout.span(box), box.node.attributes.get("class")
    for other in layout.boxes if kind else ():
        if other.parent is box.parent and other.start >= box.end and other.end > other.start:
            if other.tag != box.tag or other.node.attributes.get("class") != kind:
                break
            span = range(span.start, max(span.stop, layout.span(other).stop))
    return span


def _with_introduction(layout: Layout, span: range, title_line: int | None) -> range:
    """Takes in the paragraphs that stand between the title and the main element."""
    if title_line is None or not 0 < span.start - title_line < 20:
        return span
    for at in range(title_line + 1, span.start):
        line = layout.lines[at]
        if line.size - line.linked >= 100 and line.text.endswith(_STOPS):
            return range(at, span.stop)
    return span


def _with_later_sections(
    layout: Layout, span: range, sections: list[int], worth: list[int]
) -> range:
    """Takes in requirements or benefits that follow closely in an element of their own."""
    lines, stop = layout.lines, span.stop
    have = {lines[at].section for at in sections if at in span}
    for at in sections:
        if stop <= at < stop + 8 and lines[at].section not in (*have, "apply", "summary"):
            have.add(lines[at].section)
            stop = at + 1
            block = layout.span(_holder(lines[at].box, lines[min(stop, len(lines) - 1)].start))
            while stop < block.stop and worth[stop] > -15:
                stop += 1
    return range(span.start, stop)


def _before_furniture(layout: Layout, span: range, gain: list[int]) -> range:
    """Ends the text at a share box, form or notice that comes after its sections."""
    lines = layout.lines
    last = max((at for at in span if lines[at].section not in (None, "apply")), default=span.start)
    half = (gain[span.start] + gain[span.stop]) / 2
    for at in range(last + 2, span.stop):
        line = lines[at]
        if line.box.tag == "li" and not line.linked and line.size > 30:
            continue
        is_late = gain[at] >= half or last > span.start
        if is_late and line.size < 300 and _is_furniture(line):
            return range(span.start, at)
    return span


def _is_furniture(line: Line) -> bool:
    lower = line.text.lower()
    match = line.text.startswith("©") or words.PAGE_END.search(lower)
    return bool(match) and (line.size < 80 or "cookie" in lower or not lower.isascii())


def _holder(box: Box, run: int) -> Box:
    while box.end <= run and box.parent:
        box = box.parent
    return box


def _in_list(line: Line) -> Box | None:
    box, parent = line.box, line.box.parent
    return box if box.tag == "li" else parent if parent and parent.tag == "li" else None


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
        above = [line for line in lines[start:opening] if line.size >= PROSE]
        if sum(line.size for line in above) < 100 and not any(
            e.text.endswith(_STOPS) for e in above
        ):
            start = opening
    for at in range(start, stop):
        line = lines[at]
        if line.section == "apply" or line.linked * 2 > line.size:
            continue
        sentence = line.size > 35 and line.text.endswith(_STOPS)
        fact = line.size < 200 and (split_labelled(line.text) or line.text.count("|") > 1)
        if (
            line.section
            or (line.size < 20 and key(line.text) in _HEADS)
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
