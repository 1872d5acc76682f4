"""The visible page as lines of text, less its menus, footers and lists of other jobs.

One pass over the DOM makes runs (text nodes) and boxes (elements). A box is a range of runs, so
every later question about it is a subtraction, however deep the page nests.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

import msgspec
from selectolax.lexbor import LexborHTMLParser, LexborNode

from focuscrawl.extract.document import Document
from focuscrawl.extract.job import words
from focuscrawl.extract.job.hints import NONE, hints_of, names
from focuscrawl.extract.job.labels import label_of

MAX_NODES = 60_000
MAX_ASIDE = 1_000_000  # characters, since wrappers that are named like menus may nest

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
_FURNITURE = frozenset(("nav", "footer", "dialog", "button"))
_ASIDE = frozenset(("furniture", "hidden"))
_SPECIAL = frozenset(("a", "input", "svg", "pre", "td", "th"))
_SENTENCE = re.compile(r"^.{70}|[。；]", re.MULTILINE)
_BLANK_LINES = re.compile(r"\n\s+")
HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff\ue000-\uf8ff]")
_DIGITS = re.compile(r"\d+")
_JOB_LINK = re.compile(r"(?:job|vacanc|position|career|stelle|offre|posting)[^#]{0,120}\d{3}")
JOINED, NEW_LINE, NEW_BLOCK = 0, 1, 2


class Box(msgspec.Struct, eq=False, gc=False):
    node: LexborNode
    tag: str
    parent: "Box | None"
    start: int
    end: int
    hints: frozenset[str]
    href: str | None  # of the link that it is in
    # The block around an inline element. A block doesn't name itself, as that cycle would keep
    # the page's tree alive.
    outer: "Box | None"

    @property
    def block(self) -> "Box":
        return self.outer or self

    def ancestors(self, most: int) -> Iterator["Box"]:
        """Itself first."""
        box: Box | None = self
        while box and most:
            yield box
            box, most = box.parent, most - 1


class Line(msgspec.Struct, eq=False, gc=False):
    start: int
    end: int
    parts: list[int]  # its runs that hold more than space
    box: Box
    gap: int
    text: str
    size: int
    linked: int = 0
    section: str | None = None


def size_of(text: str) -> int:
    """Length in Latin letters' worth: one Chinese character says about as much as three."""
    return len(text) if text.isascii() else len(text.encode("utf-8", "replace"))


def squeeze(text: str) -> str:
    """The text on one line, without the characters that show nothing."""
    text = " ".join(text.split())
    if text.isascii() or text.isprintable():
        return text
    return " ".join(_INVISIBLE.sub("", text).split())


class Layout:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self.boxes: list[Box] = []
        self.raw: list[str] = []
        self.owners: list[Box] = []
        self.gaps: list[int] = []
        self.tree = tree
        self.links: list[Box] = []
        self.cells: list[Box] = []
        self.asides: list[str] = []  # the text of menus, footers and buttons
        self._doubtful: list[Box] = []
        self._unread = MAX_ASIDE
        self._around_h1 = _around_h1(tree)
        if tree.body is not None:
            self._walk(tree.body)
        self.runs = list(map(squeeze, self.raw))
        self.dropped = bytearray(len(self.runs))
        self.cards = 0  # links to other jobs, in repeated rows
        self.card_size = 0
        sizes = [len(run) if run.isascii() else size_of(run) for run in self.runs]
        self._sizes = [0, *accumulate(sizes)]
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

    @cached_property
    def controls(self) -> str:
        """The short texts of the whole page, menus and buttons too, one to a line."""
        asides = (text for aside in self.asides for text in aside.split("\n"))
        return "\n".join(dict.fromkeys(text for text in (*self.runs, *asides) if len(text) < 45))

    @cached_property
    def menu(self) -> str:
        """The short links and the text of menus, one to a line."""
        asides = (text for aside in self.asides for text in aside.split("\n"))
        links = (self.runs[link.start] for link in self.links if link.end > link.start)
        return "\n".join(dict.fromkeys(text for text in (*links, *asides) if len(text) < 35))

    def _walk(self, body: LexborNode) -> None:
        """The hot loop of extraction, so it makes as few calls as it can."""
        raw, owners, gaps, boxes = self.raw, self.owners, self.gaps, self.boxes
        box = Box(body, "body", None, 0, 0, NONE, None, None)
        boxes.append(box)
        node, gap, preformatted = body.first_child, NEW_BLOCK, 0
        for _ in range(MAX_NODES):
            while node is None and box.parent:
                box.end = len(raw)
                if box.outer is None:
                    gap = NEW_BLOCK
                    preformatted -= box.tag == "pre"
                node, box = box.node.next, box.parent
            if node is None:
                break
            tag = node.tag or ""
            if tag == "-text":
                text = node.text_content or ""
                if preformatted and "\n" in text:
                    gap = self._add_lines(text, box, gap)
                elif not text or text.isspace():
                    if not gap and raw and raw[-1][-1] != " ":
                        raw[-1] += " "
                elif text[:2] != '{"':  # data that a style sheet hides
                    raw.append(text)
                    owners.append(box)
                    gaps.append(gap)
                    gap = JOINED
            elif tag == "br":
                gap = min(gap + 1, NEW_BLOCK)
            elif tag not in _UNSEEN:
                attributes = node.attributes
                hints = hints_of(attributes) if attributes else NONE
                outer = (box.outer or box) if tag in _INLINE else None
                if outer is None:
                    gap = NEW_BLOCK
                aside = tag in _FURNITURE or (hints and not hints.isdisjoint(_ASIDE))
                if not (aside and self._set_aside(node, tag)):
                    start = len(raw)
                    inner = Box(node, tag, box, start, start, hints, box.href, outer)
                    boxes.append(inner)
                    if aside:
                        self._doubtful.append(inner)
                    if tag in _SPECIAL:
                        self._note(inner, attributes)
                        preformatted += tag == "pre"
                    if tag != "svg":
                        box, node = inner, node.first_child
                        continue
            node = node.next
        for each in box.ancestors(MAX_NODES):
            each.end = len(raw)

    def _add_lines(self, text: str, box: Box, gap: int) -> int:
        """Adds the text of a <pre>, and returns the gap after it."""
        for number, piece in enumerate(text.split("\n", 2000)):
            gap = min(gap + (number > 0), NEW_BLOCK)
            if piece and not piece.isspace():
                self.raw.append(piece)
                self.owners.append(box)
                self.gaps.append(gap)
                gap = JOINED
        return gap

    def _set_aside(self, node: LexborNode, tag: str) -> bool:
        """Keeps only the text of a menu or a button, which spares the walk through it.

        False if it may hold part of the advert: `_drop_furniture` then decides.
        """
        if self._unread < 0 or node.mem_id in self._around_h1:
            return False
        text = node.text(separator="\n", strip=True)
        self._unread -= len(text)
        if len(text) > 70 and _SENTENCE.search(text):
            return False
        if len(text) > 300 and len(text) > 50 * len(node.css("a")):
            return False
        if tag == "button" and words.section_of(text.strip()):  # the heading of an accordion
            return False
        self.asides.append(_BLANK_LINES.sub("\n", text[:5000]))
        return True

    def _note(self, box: Box, attributes: dict[str, str | None]) -> None:
        if box.tag == "a":
            box.href = attributes.get("href")
            self.links.append(box)
        elif box.tag in ("td", "th"):
            self.cells.append(box)
        elif box.tag == "input" and attributes.get("type") in ("submit", "button", "image"):
            self.asides.append(attributes.get("value") or attributes.get("alt") or "")
        elif box.tag == "svg" and (use := box.node.first_child) is not None and use.tag == "use":
            for value in use.attributes.values():
                box.hints |= names((value or "").rpartition("#")[2][:60])

    def _drop(self, start: int, end: int) -> None:
        self.dropped[start:end] = b"\1" * (end - start)

    def _drop_furniture(self) -> None:
        """A wrapper may be named after the menu that it holds, so what holds the matter stays."""
        if not self._doubtful:
            return
        owners, runs = self.owners, self.runs
        prose = [
            0,
            *accumulate(0 if o.href else size_of(r) for o, r in zip(owners, runs, strict=True)),
        ]
        done = 0
        for box in self._doubtful:
            if box.start < done or box.end == box.start:
                continue
            held = prose[box.end] - prose[box.start]
            if (held > 0.7 * prose[-1] and held > 400) or (box.tag == "button" and held < 60):
                continue
            if "hidden" not in box.hints and box.tag not in _FURNITURE and self._holds_h1(box):
                continue
            if held > 200 and box.tag not in _FURNITURE:
                # A closed tab or accordion: the heading is inside it, or just above it.
                start = box.start - ("hidden" in box.hints and box.start > 0)
                if any(len(run) < 40 and words.section_of(run) for run in runs[start : box.end]):
                    continue
            self._drop(box.start, box.end)
            self.asides.append("\n".join(runs[box.start : box.end][-40:])[-5000:])
            done = box.end

    def _holds_h1(self, box: Box) -> bool:
        return box.node.mem_id in self._around_h1

    def _drop_other_jobs(self) -> None:
        """Drops what stands under a heading such as "Similar jobs"."""
        done = 0
        for at, run in enumerate(self.runs):
            if not self.gaps[at] or len(run) > 60 or at < done or self.dropped[at]:
                continue
            owner = self.owners[at]
            tag = (owner.outer or owner).tag
            if tag == "li" or (owner.href and tag not in HEADINGS) or run.endswith("."):
                continue
            if not words.OTHER_JOBS.search(run.lower()):
                continue
            box = next((box for box in owner.ancestors(6) if box.end > at + 2), None)
            if box is None:
                continue
            done = at + 1
            while done < box.end and not _opens_section(self.runs[done]):
                block = self.owners[done].block
                if block.tag == "h1" and self._holds_h1(block):
                    break
                done += 1
            if any(self.owners[each].href for each in range(at, done)):
                self._drop(at, done)

    def _drop_cards(self) -> None:
        """Drops rows of like siblings that each link to a job."""
        rows: dict[tuple[int, str], dict[int, Box]] = defaultdict(dict)
        for link in self.links if len(self.links) > 2 else ():
            if not link.href or link.end == link.start:
                continue
            if link.href.startswith(("#", "mailto:")) or self.dropped[link.start]:
                continue
            text = " ".join(self.runs[link.start : min(link.end, link.start + 3)])[:150].lower()
            if not (words.ROLE.search(text) or _JOB_LINK.search(link.href[:300].lower())):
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
        lines, line_of, runs, sizes, gap = (
            self.lines,
            self.line_of,
            self.runs,
            self._sizes,
            NEW_BLOCK,
        )
        for at, (owner, own_gap, dropped) in enumerate(
            zip(self.owners, self.gaps, self.dropped, strict=True)
        ):
            if own_gap > gap:
                gap = own_gap
            if dropped:
                line_of.append(len(lines) - (not gap))
                continue
            size = sizes[at + 1] - sizes[at]
            if gap:
                line = Line(at, at + 1, [at], owner.outer or owner, gap, runs[at], size)
                lines.append(line)
                gap = JOINED
            else:
                line.end = at + 1
                line.parts.append(at)
            if owner.href:
                line.linked += size
            line_of.append(len(lines) - 1)
        line_of.append(len(lines))
        for line in lines:
            if len(line.parts) > 1:
                line.text = squeeze("".join([self.raw[at] for at in line.parts]))
                line.size = size_of(line.text)
            if line.linked * 2 < line.size:
                line.section = words.section_of(line.text, line.box.tag != "li")


def layout_of(doc: Document) -> Layout:
    """Made once for a page, and shared."""
    if Layout not in doc.memo:
        doc.memo[Layout] = Layout(doc.tree)
    layout: Layout = doc.memo[Layout]
    return layout


def _around_h1(tree: LexborHTMLParser) -> set[int]:
    """The first main heading that has text, and the elements that hold it."""
    node = next((each for each in tree.tags("h1")[:5] if each.text(strip=True)), None)
    around = set()
    while node is not None:
        around.add(node.mem_id)
        node = node.parent
    return around


def _opens_section(run: str) -> bool:
    return words.section_of(run) in ("summary", "duties", "needs")
