"""A page as lines of text that know their look and their place, hidden panels included."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from focuscrawl.extract.job.layout import squeeze

MAX_NODES = 200_000
PLAIN = 10.0  # the rank of a line that heads nothing; 1 to 6 are <h1> to <h6>

# fmt: off
_UNSEEN = frozenset((
    "script", "style", "noscript", "template", "select", "textarea", "iframe", "svg", "object",
    "canvas", "video", "audio", "datalist", "title", "img", "input", "-comment",
))
_INLINE = frozenset((
    "a", "span", "b", "strong", "i", "em", "u", "font", "small", "big", "sup", "sub", "abbr",
    "time", "mark", "code", "wbr", "nobr", "o:p", "bdi", "cite", "q", "s", "del", "strike", "ins",
))
_TARGETS = (
    "aria-controls", "data-bs-target", "data-target", "href", "data-tab", "data-modal", "data-open",
)
# fmt: on
_RANKS = {f"h{level}": float(level) for level in range(1, 7)}
_RANKS |= dict.fromkeys(("summary", "legend", "caption"), 6.1)
_CARDS = frozenset(("article", "section", "li", "details", "main"))
_FURNITURE = re.compile(r"(?:^| )(?:site-|main-)?(?:nav|navbar|menu|footer|breadcrumbs?)(?: |$)")
_CLOSED = re.compile(r"(?:job|vacancy|position|status|role)[-_]{1,2}closed|\b(?:filled|expired)\b")
_ICON = re.compile(r"material-(?:icons|symbols)|sr-only|visually-hidden|screen-reader")
_BOLD = re.compile(r"font-weight: ?(?:bold|[6-9]00)")
_FONT_SIZE = re.compile(r"font-size: ?(\d{1,3})[.\d]*(px|pt)")
_STATE = re.compile(
    r"\d|^(?:on|in|cur|alt)$|odd|even|first|last|active|current|open$|show|collapsed|selected|closed"
)
_SCRIPTED = re.compile(r"""(?:location(?:\.href)?\s*=|open\s*\()\s*['"]([^'"]+)""")
_NARROW = re.compile("[\x00-\u2e7f]+")


class _Classes(NamedTuple):
    """What an element's `class` says."""

    names: str
    steady: str  # the first that is the same whether the element is open or folded
    furniture: bool
    closed: bool
    icon: bool


@lru_cache(maxsize=2048)
def _classes(attribute: str) -> _Classes:
    names = attribute.lower()
    steady = next((name for name in names.split() if not _STATE.search(name)), "")
    return _Classes(names, steady, *(bool(p.search(names)) for p in (_FURNITURE, _CLOSED, _ICON)))


class Box:
    """An element, as the range of lines that it has text in."""

    # fmt: off
    __slots__ = (
        "block", "bold", "carded", "classes", "closed", "depth", "end", "furniture", "href", "look",
        "node", "parent", "place", "rank", "seen", "start", "tag", "target",
    )
    # fmt: on

    def __init__(self, node: LexborNode, tag: str, parent: "Box | None") -> None:
        self.node, self.tag, self.parent = node, tag, parent
        self.start = self.end = -1
        self.classes = ""
        self.look = tag, ""  # equal for the same element of each advert
        self.seen = 0  # children so far
        self.place: int = parent.seen if parent else 0
        self.depth: int = parent.depth + 1 if parent else 0
        # The nearest block around an inline element. Itself would be a reference cycle.
        self.block: Box | None = (parent.block or parent) if parent and tag in _INLINE else None
        self.rank: float = _RANKS.get(tag) or (parent.rank if parent else PLAIN)
        self.bold: bool = tag in ("b", "strong", "dt", "th") or bool(parent and parent.bold)
        self.closed: bool = tag in ("s", "del", "strike") or bool(parent and parent.closed)
        self.carded: bool = tag in _CARDS or bool(parent and parent.carded)
        self.furniture: bool = (
            tag == "nav"
            or (tag == "footer" and not self.carded)
            or bool(parent and parent.furniture)
        )
        self.href: str | None = parent.href if parent else None  # of the link that it is in
        self.target: str | None = parent.target if parent else None  # the id of what it opens

    def read(self, attributes: dict[str, str | None]) -> bool:
        """False for an icon, whose text isn't shown."""
        get = attributes.get
        if written := get("class"):
            classes = _classes(written[:200])
            if classes.icon:
                return False
            self.classes, self.look = classes.names, (self.tag, classes.steady)
            self.furniture = self.furniture or (self.depth > 1 and classes.furniture)
            self.closed = self.closed or classes.closed
            if len(attributes) == 1:
                return True
        if style := get("style"):
            self.bold = self.bold or bool(_BOLD.search(style))
            self.closed = self.closed or "line-through" in style
            if self.rank == PLAIN and (size := _FONT_SIZE.search(style)):
                pixels = int(size[1]) * (4 / 3 if size[2] == "pt" else 1)
                self.rank = 4.5 if pixels >= 28 else 5.5 if pixels >= 22 else PLAIN
        if get("role") == "heading" and self.rank == PLAIN:
            self.rank = _RANKS.get(f"h{get('aria-level')}", 3.0)
        for name in _TARGETS:
            if (value := get(name)) and (name != "href" or value[0] == "#") and value != "#":
                self.target = value.removeprefix("#")
                break
        href = (get("href") or get("data-href") or get("data-url") or "").strip()
        if not href or href.startswith(("#", "javascript:")):
            scripted = _SCRIPTED.search(f"{href};{get('onclick') or ''}"[:500])
            href = scripted[1] if scripted else href if href.startswith(("#/", "#!")) else ""
        self.href = href or self.href
        return True

    def ancestors(self) -> Iterator["Box"]:
        """Itself first."""
        box: Box | None = self
        while box:
            yield box
            box = box.parent


@dataclass(slots=True)
class Line:
    box: Box  # the innermost element of its first text
    runs: list[tuple[str, Box]] = field(default_factory=list)
    text: str = ""
    parts: list[tuple[str, Box]] = field(default_factory=list)  # what its markup sets apart

    @property
    def block(self) -> Box:
        return self.box.block or self.box

    @property
    def links(self) -> list[tuple[str, str]]:
        """The target and text of each."""
        return [(box.href, text) for text, box in self.runs if box.href]


def size_of(text: str) -> int:
    """Length in Latin letters' worth: a Chinese character says about as much as three."""
    return len(text) if text.isascii() else len(text) + 2 * len(_NARROW.sub("", text[:300]))


class Lines:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self.lines: list[Line] = []
        self.boxes: list[Box] = []
        self.by_id: dict[str, Box] = {}
        self.whole = tree.body is None or self._walk(tree.body)
        for line in self.lines:
            _finish(line)

    def _walk(self, body: LexborNode) -> bool:
        """False if the page has more nodes than are read."""
        box = Box(body, "body", None)
        node, line = body.first_child, None
        for _ in range(MAX_NODES):
            while node is None and box.parent:
                box.end = len(self.lines) if box.start >= 0 else -1
                line = line if box.block else None
                node, box = box.node.next, box.parent
            if node is None:
                break
            tag = node.tag or ""
            if tag == "-text":
                line = self._add(node.text_content or "", box, line)
            elif tag in ("br", "hr"):
                line = None
            elif tag not in _UNSEEN and (inner := self._open(node, tag, box)):
                line = line if inner.block else None
                box, node = inner, node.first_child
                continue
            node = node.next
        for each in box.ancestors():
            each.end = len(self.lines)
        return node is None

    def _open(self, node: LexborNode, tag: str, parent: Box) -> Box | None:
        box = Box(node, tag, parent)
        parent.seen += 1
        if attributes := node.attributes:
            if not box.read(attributes):
                return None
            if name := attributes.get("id"):
                self.by_id.setdefault(name, box)
        self.boxes.append(box)
        return box

    def _add(self, text: str, box: Box, line: Line | None) -> Line | None:
        pieces = text.split("\n") if (box.block or box).tag == "pre" else (text,)
        for number, piece in enumerate(pieces):
            line = None if number else line
            if not piece.strip(" \t\r\n\u00a0\u3000\u200b\ufeff"):
                if line and piece:
                    line.runs[-1] = line.runs[-1][0] + " ", line.runs[-1][1]
                continue
            if line is None:
                self.lines.append(line := Line(box))
            line.runs.append((piece, box))
            above: Box | None = box
            while above and above.start < 0:
                above.start, above = len(self.lines) - 1, above.parent
        return line


def _finish(line: Line) -> None:
    if len(line.runs) == 1:
        line.text = squeeze(line.runs[0][0])
        line.parts = [(line.text, line.box)] if line.text else []
        return
    parts: list[tuple[list[str], Box]] = []
    before = line.box
    for text, box in line.runs:
        if not parts or _apart(before, box):
            parts.append(([], box))
        parts[-1][0].append(text)
        before = box
    joined = [("".join(texts), box) for texts, box in parts]
    line.parts = [(text, box) for raw, box in joined if (text := squeeze(raw))]
    # Neighbours that only CSS sets apart have no space between them.
    line.text = squeeze(
        "".join(f" {raw} " if box.classes and box.block else raw for raw, box in joined)
    )


def _apart(one: Box, other: Box) -> bool:
    """Word processors split a word over many spans, so a new element alone says nothing."""
    if one is other:
        return False
    if one.bold != other.bold or one.href != other.href or other.tag in ("small", "time", "em"):
        return True
    if one.tag == other.tag == "span" and not (one.node.attributes or other.node.attributes):
        return one.parent is other.parent
    return bool(other.block and other.look[1]) or bool(one.block and one.look[1])
