"""The visible page as lines of text, less its menus, footers and lists of other jobs.

One pass over the DOM makes runs (text nodes) and boxes (elements). A box is a range of runs, so
every later question about it is a subtraction, however deep the page nests.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser, LexborNode

from focuscrawl.extract.job import words
from focuscrawl.extract.job.hints import NONE, hints_of, names
from focuscrawl.extract.job.labels import label_of

MAX_NODES = 60_000

# fmt: off
_UNSEEN = frozenset((
    "script", "style", "noscript", "template", "select", "textarea", "iframe", "title", "meta",
    "link", "object", "canvas", "video", "audio", "datalist", "-comment",
))
_INLINE = frozenset((
    "a", "span", "b", "strong", "i", "em", "u", "font", "small", "big", "sup", "sub", "abbr",
    "time", "label", "mark", "code", "img", "svg", "wbr", "nobr", "o:p", "bdi", "cite", "q",
    "s", "ins", "input", "data", "tt",
))
# fmt: on
_FURNITURE = frozenset(("nav", "footer", "dialog"))
HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff\ue000-\uf8ff]")
_DIGITS = re.compile(r"\d+")
_JOB_LINK = re.compile(r"(?:job|vacanc|position|career|stelle|offre|posting)[^#]{0,120}\d{3}", re.I)
JOINED, NEW_LINE, NEW_BLOCK = 0, 1, 2


class Box:
    __slots__ = ("block", "end", "hints", "href", "node", "parent", "start", "tag")

    def __init__(self, node: LexborNode, tag: str, parent: "Box | None", start: int) -> None:
        self.node, self.tag, self.parent = node, tag, parent
        self.start = self.end = start
        self.hints = NONE
        self.href: str | None = parent.href if parent else None  # of the link that it is in
        self.block: Box = parent.block if parent and tag in _INLINE else self

    def ancestors(self, most: int) -> Iterator["Box"]:
        """Itself first."""
        box: Box | None = self
        while box and most:
            yield box
            box, most = box.parent, most - 1


class Line:
    __slots__ = ("box", "end", "gap", "linked", "parts", "section", "size", "start", "text")

    def __init__(self, start: int, box: Box, gap: int) -> None:
        self.start, self.end, self.box, self.gap = start, start + 1, box, gap
        self.parts: list[int] = []  # its runs that hold more than space
        self.text = ""
        self.size = self.linked = 0
        self.section: str | None = None


def size_of(text: str) -> int:
    """Length in Latin letters' worth: one Chinese character says about as much as three."""
    return len(text) if text.isascii() else len(text.encode("utf-8", "replace"))


def squeeze(text: str) -> str:
    return " ".join((text if text.isascii() else _INVISIBLE.sub("", text)).split())


class Layout:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self.boxes: list[Box] = []
        self.raw: list[str] = []
        self.owners: list[Box] = []
        self.gaps: list[int] = []
        self.buttons: list[str] = []
        self.logos: list[tuple[int, str]] = []  # the next run, and the picture's alt text
        if tree.body is not None:
            self._walk(tree.body)
        self.runs = [squeeze(text) for text in self.raw]
        self.dropped = bytearray(len(self.runs))
        self.cards = 0  # links to other jobs, in repeated rows
        self.card_size = 0
        self._sizes = [0, *accumulate(map(size_of, self.runs))]
        self._drop_furniture()
        self._drop_other_jobs()
        self._drop_cards()
        self.lines: list[Line] = []
        self.line_of: list[int] = []  # for each run, its line, or the next line if it was dropped
        self._make_lines()
        self.hinted: dict[str, list[Box]] = defaultdict(list)
        for box in self.boxes:
            if box.hints and box.start < len(self.runs) and self.shown(box):
                for hint in box.hints:
                    self.hinted[hint].append(box)

    def size(self, box: Box) -> int:
        return self._sizes[box.end] - self._sizes[box.start]

    def shown(self, box: Box) -> bool:
        return self.dropped.find(0, box.start, max(box.end, box.start + 1)) >= 0

    def pieces(self, start: int, end: int) -> list[str]:
        """The lines of a short range of runs."""
        pieces = [""]
        for at in range(start, min(end, start + 60)):
            if self.gaps[at]:
                pieces.append("")
            if not self.dropped[at]:
                # Two elements that only CSS sets apart.
                apart = pieces[-1][-1:].islower() and self.raw[at][0].isupper()
                pieces[-1] += " " * apart + self.raw[at][:2000]
        return [text for piece in pieces if (text := squeeze(piece))]

    def span(self, box: Box) -> range:
        """The lines that a box has text in."""
        last = self.dropped.rfind(0, box.start, box.end)
        return range(self.line_of[box.start], self.line_of[last] + 1) if last >= 0 else range(0)

    def _walk(self, body: LexborNode) -> None:
        raw, owners, gaps, boxes = self.raw, self.owners, self.gaps, self.boxes
        box = Box(body, "body", None, 0)
        boxes.append(box)
        node, gap, preformatted = body.first_child, NEW_BLOCK, 0
        for _ in range(MAX_NODES):
            while node is None and box.parent:
                box.end = len(raw)
                gap = gap if box.tag in _INLINE else NEW_BLOCK
                preformatted -= box.tag == "pre"
                node, box = box.node.next, box.parent
            if node is None:
                break
            tag = node.tag or ""
            if tag == "-text":
                text = node.text_content or ""
                for piece in text.split("\n", 2000) if preformatted else (text,):
                    if piece and not piece.isspace():
                        raw.append(piece)
                        owners.append(box)
                        gaps.append(gap)
                        gap = JOINED
                    elif raw and not gap and raw[-1][-1] != " ":
                        raw[-1] += " "
                    if preformatted and "\n" in text:
                        gap = min(gap + 1, NEW_BLOCK)
            elif tag == "br":
                gap = min(gap + 1, NEW_BLOCK)
            elif tag not in _UNSEEN:
                inner = self._open(node, tag, box)
                if tag not in _INLINE:
                    gap = NEW_BLOCK
                if tag != "svg":
                    preformatted += tag == "pre"
                    box, node = inner, node.first_child
                    continue
            node = node.next
        for each in box.ancestors(MAX_NODES):
            each.end = len(raw)

    def _open(self, node: LexborNode, tag: str, parent: Box) -> Box:
        box = Box(node, tag, parent, len(self.raw))
        self.boxes.append(box)
        if attributes := node.attributes:
            box.hints = hints_of(attributes)
            if tag == "a":
                box.href = attributes.get("href")
            elif tag == "input" and attributes.get("type") in ("submit", "button", "image"):
                self.buttons.append(attributes.get("value") or attributes.get("alt") or "")
            elif tag == "img" and (alt := attributes.get("alt")):
                marks = f"{alt} {attributes.get('class')} {(attributes.get('src') or '')[:200]}"
                if "logo" in marks.lower():
                    self.logos.append((box.start, squeeze(alt[:100])))
        if tag == "svg" and (use := node.first_child) is not None and use.tag == "use":
            for value in use.attributes.values():
                box.hints |= names((value or "").rpartition("#")[2][:60])
        return box

    def _drop(self, start: int, end: int) -> None:
        self.dropped[start:end] = b"\1" * (end - start)

    def _drop_furniture(self) -> None:
        """A wrapper may be named after the menu that it holds, so what holds the matter stays."""
        owners = self.owners
        plain = (0 if owners[at].href else size_of(run) for at, run in enumerate(self.runs))
        prose = [0, *accumulate(plain)]
        self._first_h1 = next(
            (box for box in self.boxes if box.tag == "h1" and box.end > box.start), None
        )
        heads = [0, *accumulate(len(run) < 40 and _opens_section(run) for run in self.runs)]
        done = 0
        for box in self.boxes:
            if box.start < done or box.end == box.start:
                continue
            named = "furniture" in box.hints or "hidden" in box.hints or box.tag == "button"
            if named or box.tag in _FURNITURE:
                held = prose[box.end] - prose[box.start]
                if named and heads[box.end] > heads[box.start] and held > 200:
                    continue
                if named and "hidden" not in box.hints and self._holds_h1(box):
                    continue
                if held > 0.7 * prose[-1] and held > 400:
                    continue
                self._drop(box.start, box.end)
                done = box.end

    def _holds_h1(self, box: Box) -> bool:
        return self._first_h1 is not None and box.start <= self._first_h1.start < box.end

    def _drop_other_jobs(self) -> None:
        """Drops what stands under a heading such as "Similar jobs"."""
        done = 0
        for at, run in enumerate(self.runs):
            owner = self.owners[at]
            if at < done or len(run) > 60 or not words.OTHER_JOBS.match(run.lower()):
                continue
            if not self.gaps[at] or run.endswith(".") or owner.block.tag == "li":
                continue
            if self.dropped[at] or (owner.href and owner.block.tag not in HEADINGS):
                continue
            box = next((box for box in owner.ancestors(6) if box.end > at + 2), None)
            if box is None:
                continue
            done = at + 1
            while done < box.end and not _opens_section(self.runs[done]):
                if self.owners[done].block.tag == "h1":
                    break
                done += 1
            if any(self.owners[each].href for each in range(at, done)):
                self._drop(at, done)

    def _drop_cards(self) -> None:
        """Drops rows of like siblings that each link to a job."""
        rows: dict[tuple[int, str], dict[int, Box]] = defaultdict(dict)
        for link in self.boxes:
            if link.tag != "a" or not link.href or link.end == link.start:
                continue
            if link.href.startswith(("#", "mailto:")) or self.dropped[link.start]:
                continue
            text = " ".join(self.runs[link.start : min(link.end, link.start + 3)])[:150].lower()
            if not (words.ROLE.search(text) or _JOB_LINK.search(link.href[:300])):
                continue
            if words.APPLY.search(text) and len(text) < 25:
                continue
            shape = _DIGITS.sub("", link.href[:200].partition("?")[0]).split("/")[:-1][:4]
            for box in link.ancestors(7):
                if self.size(box) > 900 or self._holds_h1(box):
                    break
                rows[id(box.parent), f"{box.tag} {shape}"].setdefault(id(box), box)
        for row in rows.values():
            cards = [box for box in row.values() if not self.dropped[box.start]]
            if len(cards) < 3 or any(self._labelled(box) for box in cards):
                continue
            self.cards += len(cards)
            for box in cards:
                self.card_size += self.size(box)
                self._drop(box.start, box.end)

    def _labelled(self, box: Box) -> bool:
        """A row such as "Location: <a>Leeds</a>" is about this job."""
        return box.end - box.start < 6 and label_of(self.runs[box.start]) is not None

    def _make_lines(self) -> None:
        lines, gap = self.lines, NEW_BLOCK
        for at, run in enumerate(self.runs):
            gap = max(gap, self.gaps[at])
            if self.dropped[at]:
                self.line_of.append(len(lines) - (not gap))
                continue
            if gap:
                lines.append(Line(at, self.owners[at].block, gap))
                gap = JOINED
            line = lines[-1]
            line.end = at + 1
            line.parts.append(at)
            if self.owners[at].href:
                line.linked += size_of(run)
            self.line_of.append(len(lines) - 1)
        self.line_of.append(len(lines))
        for line in lines:
            parts = line.parts
            whole = self.runs[parts[0]] if len(parts) == 1 else None
            line.text = whole or squeeze("".join([self.raw[at] for at in parts]))
            line.size = size_of(line.text)
            if line.linked * 2 < line.size:
                line.section = words.section_of(line.text)


def _opens_section(run: str) -> bool:
    return words.section_of(run) in ("summary", "duties", "needs")
