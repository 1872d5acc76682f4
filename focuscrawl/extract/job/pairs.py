"""Labelled values: "Salary: X", <dt> and <dd>, two cells, or a heading row above a value row."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from focuscrawl.extract.job.labels import label_of, loose_label_of
from focuscrawl.extract.job.layout import Box, Layout, Line

_COLON = re.compile(r"[:：】]")
_BREAK = re.compile(r"[\s|｜,，;；。·•【、]+")
_EDGES = " :：|｜·•,，;；、【-–/"
_LABEL_TAGS = frozenset(("dt", "th", "td", "h2", "h3", "h4", "h5", "h6"))
_OTHER_LABEL = re.compile(r"[^\d:：]{1,30}[:：]$")


class Pair(NamedTuple):
    rank: int
    line: int
    label: str
    value: str
    run: int  # where the value starts


def find_pairs(layout: Layout) -> dict[str, list[Pair]]:
    pairs: dict[str, list[Pair]] = defaultdict(list)
    columns = _Columns(layout)
    for number, line in enumerate(layout.lines):
        # Without a colon, only a short line holds a label, and a link is none.
        is_text = (
            len(line.text) >= (45 if len(line.parts) == 1 else 130) or line.linked >= line.size
        )
        if is_text and ":" not in line.text and "：" not in line.text and "】" not in line.text:
            continue
        for label, value, run in _in_line(layout, line, number, columns):
            if (named := loose_label_of(label.strip(_EDGES))) and len(pairs[named[0]]) < 40:
                pair = Pair(named[1], number, label.strip(_EDGES), value.strip(_EDGES), run)
                pairs[named[0]].append(pair)
    for each in pairs.values():
        each.sort()
    return pairs


def split_labelled(text: str) -> list[tuple[str, str]]:
    """The pairs in "Location: Leeds | Salary: £30k"."""
    marks: list[tuple[int, int]] = []
    after = 0
    for colon in _COLON.finditer(text, 0, 400):
        near = max(after, colon.start() - 45)
        starts = [gap.end() for gap in _BREAK.finditer(text, near, colon.start())]
        for start in (after, *starts[-5:]):
            # In "Interview location:", the last word alone isn't the label.
            inside = not marks and start > after and text[start - 1] == " "
            if inside and text[start - 2 : start - 1].isalpha() and text[start - 2].isascii():
                continue
            if start >= near and (loose_label_of if start == after else label_of)(
                text[start : colon.start()]
            ):
                marks.append((start, colon.end()))
                break
        after = colon.end()
    ends = [start for start, _ in marks[1:]] + [len(text)]
    return [
        (text[start : value - 1], text[value:end].strip(_EDGES))
        for (start, value), end in zip(marks, ends, strict=False)
    ]


def _in_line(
    layout: Layout, line: Line, number: int, columns: "_Columns"
) -> Iterator[tuple[str, str, int]]:
    runs = layout.runs
    set_out = line.box.tag in _LABEL_TAGS or line.text.endswith((":", "："))
    if loose_label_of(line.text.strip(_EDGES)) if set_out else label_of(line.text):
        if line.linked * 2 < line.size:
            yield line.text, *_below(layout, line, number, columns)
        return
    parts = line.parts[:40]
    marks = [
        index
        for index, at in enumerate(parts[:-1])
        if not layout.owners[at].href and _is_label(layout, parts, index)
    ]
    for index, end in zip(marks, [*marks[1:], len(parts)], strict=False):
        if index + 1 < end:
            value = " ".join(layout.pieces(parts[index + 1], parts[end - 1] + 1))
            more = split_labelled(value)
            yield (
                runs[parts[index]],
                value.partition(more[0][0])[0] if more else value,
                parts[index + 1],
            )
    if _COLON.search(line.text, 0, 400):
        # Cells that only CSS sets apart have no space between them.
        spaced = " ".join(runs[at] for at in parts) if len(parts) > 1 else line.text
        for text in dict.fromkeys((line.text, spaced) if marks else (spaced, line.text)):
            for label, value in split_labelled(text):
                yield label, value, line.start


def _is_label(layout: Layout, parts: list[int], index: int) -> bool:
    run = layout.runs[parts[index]]
    if len(run) >= 45:
        return False
    named = loose_label_of(run[:-1]) if run.endswith((":", "：")) else label_of(run)
    if not named or _COLON.search(run.rstrip(_EDGES)):
        return False
    following = layout.runs[parts[index + 1]] if index + 1 < len(parts) else ""
    if run.endswith((":", "：")) or following.startswith((":", "：")):
        return True
    # With no colon, a word in a sentence is no label.
    short = sum(len(layout.runs[at]) for at in parts) < 130
    return short and (index == 0 or (index % 2 == 0 and bool(label_of(layout.runs[parts[0]]))))


def _below(layout: Layout, line: Line, number: int, columns: "_Columns") -> tuple[str, int]:
    if cell := columns.under(line.box):
        return ", ".join(layout.pieces(cell.start, cell.end)), cell.start
    following = layout.lines[number + 1 : number + 3]
    if following and not following[0].text.strip(_EDGES):
        following = following[1:]
    if not following:
        return "", line.start
    below = following[0]
    if label_of(below.text) and below.text.lower() not in ("remote", "contract"):
        return "", line.start
    if below.section or _OTHER_LABEL.match(below.text):
        return "", line.start
    own = [box for box in layout.owners[below.start].ancestors(6) if box.start >= line.end]
    if own and layout.size(own[-1]) < 200 and own[-1].tag in ("td", "dd", "ul", "span", "div", "p"):
        pieces = layout.pieces(own[-1].start, own[-1].end)
        if len(pieces) > 1 and not any(label_of(p) or _COLON.search(p) for p in pieces):
            # Under a company's name stands its address.
            is_name = (label_of(line.text) or ("",))[0] == "company"
            return ", ".join(p.strip(_EDGES) for p in pieces[: 1 if is_name else None]), below.start
    if below.text.find(":", 0, 30) > 0 and split_labelled(below.text):
        return "", line.start
    return " ".join(layout.pieces(below.start, below.end)), below.start


class _Columns:
    """Tables whose labels stand in a row of their own."""

    def __init__(self, layout: Layout) -> None:
        self.below: dict[int, Box] = {}
        rows: dict[int, list[Box]] = defaultdict(list)
        for box in layout.cells:
            rows[id(box.parent)].append(box)
        cells = list(rows.values())
        for upper, lower in zip(cells, cells[1:], strict=False):  # noqa: RUF007
            if len(upper) == len(lower) > 1:
                named = [
                    0 < cell.end - cell.start < 3 and label_of(layout.runs[cell.start]) is not None
                    for cell in upper
                ]
                heads = all(cell.tag == "th" for cell in upper)
                if heads or any(named[at] and named[at + 1] for at in range(len(named) - 1)):
                    self.below.update(zip(map(id, upper), lower, strict=True))

    def under(self, box: Box) -> Box | None:
        return next(filter(None, (self.below.get(id(each)) for each in box.ancestors(3))), None)
