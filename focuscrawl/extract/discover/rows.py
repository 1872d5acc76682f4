"""What a list's row says of its job, for the link to carry: the title, the place and the date."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from focuscrawl.clean.places import is_place, names_place
from focuscrawl.extract.discover import words
from focuscrawl.extract.discover.addresses import spaced
from focuscrawl.extract.discover.anchors import Anchor, text_of
from focuscrawl.extract.discover.lines import HEADINGS
from focuscrawl.model.link import Hints

# A queued link should take under 150 bytes, so hints get what its URL leaves of this many.
ROOM = 110
MIN_ROOM = 40

_MAX_PIECES = 25
_DATE = re.compile(
    r"(?<!\d)(?:20\d\d\s?[-/.年]\s?\d\d?\s?[-/.月]\s?\d\d?日?|\d\d?[-/.]\d\d?[-/.]20\d\d"
    r"|\d\d?(?:st|nd|rd|th|\.)? [^\W\d]{3,10}\.?,? 20\d\d|[^\W\d]{3,10}\.? \d\d?,? 20\d\d)(?!\d)"
)
_TITLE_CLASS = re.compile(r"title|titel|job-?_?name|position(?!-)")
_PLACE_CLASS = re.compile(r"locat|city|place(?!h)|standort|\bort\b|lieu|addr")
_LABELLED = re.compile(r"([^:：]{1,20})[:：]\s*(.+)")


class _Piece:
    """A run of text in a row, with the names of the elements around it."""

    __slots__ = ("in_link", "is_heading", "label", "names", "text")

    def __init__(self, text: str, node: LexborNode, row: LexborNode, link: LexborNode) -> None:
        self.text, self.names, self.label = text, "", ""
        self.in_link = self.is_heading = False
        above: LexborNode | None = node.parent
        for height in range(6):
            if above is None:
                break
            self.in_link |= above.mem_id == link.mem_id
            if above.mem_id == row.mem_id and height:
                break
            self.is_heading |= above.tag in HEADINGS
            if height < 3:
                self.names += " " + spaced(above.attributes.get("class") or "")
            if above.tag == "td":
                self.label = _column_heading(above)
            above = above.parent


def _column_heading(cell: LexborNode) -> str:
    row = cell.parent
    table = row and row.parent and row.parent.parent
    first = table.css_first("tr") if table else None
    if not row or not first or first.mem_id == row.mem_id or first.css_first("td a"):
        return ""
    for own, heading in zip(row.iter(), first.iter(), strict=False):
        if own.mem_id == cell.mem_id:
            return text_of(heading, 10)
    return ""


def _pieces(anchor: Anchor) -> list[_Piece]:
    if not anchor.place:
        return []
    row, pieces = (anchor.row or anchor.place).node, []
    for node in islice(row.traverse(include_text=True), 150):
        text = " ".join((node.text_content or "")[:300].split()) if node.is_text_node else ""
        if text and (node.parent or node).tag not in ("script", "style", "title"):
            pieces.append(_Piece(text, node, row, anchor.place.node))
            if len(pieces) == _MAX_PIECES:
                break
    return pieces


def _title(anchor: Anchor, pieces: list[_Piece]) -> _Piece | None:
    own = [] if words.is_bare(anchor.label) else [piece for piece in pieces if piece.in_link]
    if len(own) == 1:
        return own[0]
    pieces = own or pieces
    marked = [p for p in pieces if p.is_heading] or [
        p for p in pieces if _TITLE_CLASS.search(p.names)
    ]
    if len(marked) == 1:
        return marked[0]
    # Several runs under one heading may be one title with a word in bold.
    return None if marked else next((p for p in pieces if words.is_role(p.text.lower())), None)


def _location(pieces: list[_Piece]) -> str:
    for piece in pieces:
        text, label = piece.text, piece.label
        if match := _LABELLED.fullmatch(text):
            label, text = match[1].lower(), match[2]
        named = words.PLACE.is_all_of(label) or (
            _PLACE_CLASS.search(piece.names) and names_place(text)
        )
        if named and any(map(str.isalpha, text)) and not words.PLACE.is_all_of(text.lower()):
            return text.strip(" ,;|·•–-")
    texts = (piece.text.strip(" ,;|·•–-()[]【】") for piece in pieces[:8])
    return next((text for text in texts if 1 < len(text) < 40 and is_place(text)), "")


def _date(pieces: list[_Piece]) -> str:
    """A date with its year, unless the row calls it a closing date or has two."""
    found = []
    for before, piece in zip([None, *pieces], pieces, strict=False):
        if "20" in piece.text and (match := _DATE.search(piece.text)):
            said = piece.text[: match.start()] or (before.text[-25:] if before else "")
            about = f"{said} {piece.label} {piece.names} {piece.text[match.end() :]}".lower()
            if not words.NOT_POSTED.search(about):
                found.append(match[0])
    return found[0] if len(set(found)) == 1 else ""


def hints_for(anchor: Anchor, site: str) -> Hints | None:
    """Only what stays the same from day to day, so that an unchanged page isn't read again."""
    pieces = _pieces(anchor)
    title = _title(anchor, pieces)
    rest = [piece for piece in pieces if piece is not title]
    values = {
        "site": site,
        "location": _location(rest),
        "title": title.text if title and not title.text.endswith(("...", "…")) else "",
        "date_posted": _date(rest),
    }
    room, kept = max(MIN_ROOM, ROOM - len(anchor.url)), {}
    for name, value in values.items():
        size = len(value.encode(errors="replace"))
        if value and size <= room and not words.AGO.search(value.lower()):
            kept[name], room = value, room - size
    return Hints(**kept) if kept else None
