"""A page's visible text, as the lines that a browser would show."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

MAX_NODES = 60_000
LINK = "¦"  # stands in a line for the text of a link or a control

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_INLINE = frozenset(
    [
        "span",
        "b",
        "strong",
        "i",
        "em",
        "u",
        "font",
        "small",
        "big",
        "sup",
        "sub",
        "abbr",
        "time",
        "mark",
        "nobr",
        "bdi",
    ]
)
_CONTROLS = frozenset(("a", "label", "button"))
_UNSEEN = frozenset(["script", "style", "noscript", "option", "textarea", "iframe", "title", "svg"])


class Line(NamedTuple):
    text: str  # in lower case
    node: LexborNode  # the element around its first word
    tag: str  # of its block


def lines_of(root: LexborNode) -> Iterator[Line]:
    parts: list[str] = []
    first, block = root, None
    for node in islice(root.traverse(include_text=True), MAX_NODES):
        if not node.is_text_node:
            if node.tag == "br":
                parts.append("\n")
            continue
        text = node.text_content
        if not text or text.isspace() or not (parent := node.parent) or parent.tag in _UNSEEN:
            continue
        owner = parent
        for _ in range(12):
            if (tag := owner.tag) in _CONTROLS:
                text = LINK
            elif tag not in _INLINE:
                break
            owner = owner.parent or owner
        if block is None or owner.mem_id != block.mem_id:
            yield from _lines(parts, first, block)
            parts, first, block = [], parent, owner
        parts.append(text[:2000].replace("\n", " "))
    yield from _lines(parts, first, block)


def _lines(parts: list[str], first: LexborNode, block: LexborNode | None) -> Iterator[Line]:
    for piece in " ".join(parts).lower().split("\n"):
        if block and (text := " ".join(piece.split())).strip(f"{LINK} "):
            yield Line(text, first, block.tag or "")
