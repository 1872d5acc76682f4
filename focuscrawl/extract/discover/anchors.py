"""A page's links, each with its text and its place in the page."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from focuscrawl.extract.discover import words
from focuscrawl.extract.discover.addresses import Address, spaced
from focuscrawl.extract.discover.calls import Script, scripts_of
from focuscrawl.extract.document import Document
from focuscrawl.model.urls import resolve

MAX_ANCHORS = 20_000
MAX_DEPTH = 200  # reading the text of nested links costs their depth

_LINKS = (
    'a[href]:not([href^="#"]), area[href], [data-href], [data-url], [data-link], [onclick], '
    'select[onchange*="location"] option'
)
_FURNITURE = re.compile(
    r"(?:^|\s)(?!has-|with-|no-|is-)(?:[a-z]+[_-]{1,2}){0,2}"
    r"(?:nav|navbar|navigation|menu|submenu|footer|breadcrumbs?|facets?|filters?|dropdown)(?:\s|$)"
)
_CARDS = frozenset(("article", "li", "main", "section", "tr"))
_SCRIPTED = re.compile(
    r"""(?:location(?:\.href)?\s*=|(?:open|assign|replace)\s*\()\s*(['"])([^'"]+)\1\s*(?!\s*\+)"""
    r"""|\(\s*(['"])((?:https?:/)?/[^'"\s]+|[\w./-]{1,80}\.(?:s?html?|php|aspx?|jsp)\b[^'"\s]*)\3"""
    r"\s*[,)]"
)
_PAGER = re.compile(r"pag(?:er|ing|inat|e[_-]?(?:nav|num|link|list|bar|box|item))|\bpages?\b|fenye")
_SLIDER = re.compile(r"carousel|slide|swiper|slick|owl-|calendar|month|gallery|testimonial")
_FILTERS = re.compile(r"filter|facet|refine|sidebar")
_HIDDEN_CLASS = re.compile(r"(?:^|\s)(?:hidden|hide|d-none|is-hidden|ng-hide|w-dyn-hide)(?:\s|$)")
_SHOWN_CLASS = re.compile(r"(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
# A script decides whether an element with one of these is shown.
_CONDITIONS = frozenset(
    ["hidden", "v-if", "v-else", "v-show", "v-cloak", "ng-if", "ng-show", "x-show", "x-cloak"]
)
_CHANGING_CLASS = re.compile(r"\d|odd|even|alt|first|last|active|current|selected|visited")


_known_address = lru_cache(maxsize=1024)(Address)


class Place:
    """An element, with what its ancestors say of it."""

    __slots__ = ("depth", "furniture", "in_card", "names", "node", "parent", "path", "tag")

    def __init__(self, node: LexborNode, parent: "Place | None") -> None:
        self.node, self.parent, self.tag = node, parent, node.tag or ""
        attributes = node.attributes
        self.names = spaced(f"{attributes.get('class') or ''} {attributes.get('id') or ''}")
        self.depth: int = parent.depth + 1 if parent else 0
        self.path: int = hash((parent and parent.path, self.tag))
        self.in_card: bool = self.tag in _CARDS or bool(parent and parent.in_card)
        self.furniture: bool = self.tag not in ("html", "body", "main") and bool(
            (parent and parent.furniture)
            or self.tag == "nav"
            or (self.tag in ("header", "footer") and not self.in_card)
            or attributes.get("role") in ("navigation", "banner", "contentinfo")
            or _FURNITURE.search(self.names)
        )

    def lineage(self, levels: int) -> list["Place"]:
        """Itself and its nearest ancestors inside the body."""
        places: list[Place] = []
        place: Place | None = self
        while place and len(places) < levels and place.tag not in ("body", "html"):
            places.append(place)
            place = place.parent
        return places

    @property
    def hidden(self) -> bool:
        """Whether it is unseen until a script shows it."""
        for place in self.lineage(8):
            values = place.node.attributes
            if not _CONDITIONS.isdisjoint(values) or _HIDDEN_STYLE.search(
                values.get("style") or ""
            ):
                return True
            if _HIDDEN_CLASS.search(place.names) and not _SHOWN_CLASS.search(place.names):
                return True
        return False

    @property
    def disabled(self) -> bool:
        for place in self.lineage(2):
            values = place.node.attributes
            if "disabled" in values or values.get("aria-disabled") == "true":
                return True
            if re.search(r"disabled?(?![:\w])", place.names):
                return True
        return False

    @property
    def in_pager(self) -> bool:
        return any(
            _PAGER.search(
                f"{place.names} {(place.node.attributes.get('aria-label') or '').lower()}"
            )
            for place in self.lineage(4)
        )

    @property
    def in_slider(self) -> bool:
        return any(_SLIDER.search(place.names) for place in self.lineage(3))

    @property
    def in_filters(self) -> bool:
        return any(p.tag == "aside" or _FILTERS.search(p.names) for p in self.lineage(6))

    @property
    def in_frame_of_page(self) -> bool:
        """Whether it is in the header, the menu or the footer, which a filter isn't."""
        return self.furniture and not self.in_filters

    @property
    def list_id(self) -> str:
        """The same for the links of one menu: the start of its text."""
        holder = next((p for p in self.lineage(4)[1:] if p.tag not in ("li", "span")), self)
        return text_of(holder.node, 12)[:20]

    @property
    def classes(self) -> tuple[str, ...]:
        """Those that the same element has in every row."""
        return _steady_classes((self.node.attributes.get("class") or "")[:300])


@lru_cache(maxsize=1024)
def _steady_classes(names: str) -> tuple[str, ...]:
    return tuple(n for n in names.split() if len(n) < 3 or not _CHANGING_CLASS.search(n))


@dataclass(slots=True, eq=False)
class Anchor:
    url: str
    label: str  # in lower case
    address: Address
    slot: tuple[object, ...]  # equal for the same link of each row
    place: Place | None = None  # None for a link in JSON
    keys: str = ""  # the JSON keys that lead to it
    facts: str = ""  # the values beside it in JSON
    posting: bool = False  # it is marked up as a JobPosting
    row: Place | None = None  # of a job's link

    @property
    def furniture(self) -> bool:
        return bool(self.place and self.place.furniture)


def text_of(node: LexborNode, nodes: int = 120) -> str:
    """The start of an element's text, at a bounded cost."""
    parts = (
        (child.text_content or "")[:300]
        for child in islice(node.traverse(include_text=True), nodes)
        if child.is_text_node and (child.parent or node).tag not in ("script", "style")
    )
    return " ".join(" ".join(parts).split())[:500].lower()


def heading_before(place: Place) -> LexborNode | None:
    """The heading that a "Read more" belongs to, where no element holds the two as a row."""
    label, own = text_of(place.node), place
    for above in place.lineage(7)[1:]:
        if text_of(above.node) != label:
            break
        own = above
    node = own.node.prev
    for _ in range(16):
        if node is None:
            break
        if node.is_element_node:
            if heading := node.css_first("h2, h3, h4, h5, h6"):
                return heading
            if node.css_first("a[href]"):
                break
        node = node.prev
    return None


def label_of(node: LexborNode) -> str:
    if text := text_of(node, 60):
        return text[:200]
    attributes = node.attributes
    inner = node.first_child
    alt = inner.attributes.get("alt") if inner and inner.tag == "img" else None
    told = attributes.get("aria-label") or attributes.get("title") or attributes.get("value") or alt
    return " ".join((told or "")[:200].lower().split())


def _target(node: LexborNode, script: Callable[[], Script]) -> str | None:
    attributes = node.attributes
    href = (attributes.get("href") or "").strip()
    if href and not href.lower().startswith(("#", "javascript:")):
        return href
    for name in ("data-href", "data-url", "data-link"):
        if (value := attributes.get(name)) and ("/" in value or "?" in value):
            return value
    if node.tag == "option":
        value = attributes.get("value") or ""
        return value if "/" in value or "?" in value else None
    handler = f"{attributes.get('onclick') or ''};{href}"[:1000]
    if match := _SCRIPTED.search(handler):
        return match[2] or match[4]
    return script().opened_by(handler) if "(" in handler else None


def _column(place: Place) -> int:
    """Which cell of its table row holds the link."""
    for above in place.lineage(4):
        if above.tag == "td":
            column, node = 0, above.node.prev
            for _ in range(40):
                if node is None:
                    break
                column, node = column + (node.tag == "td"), node.prev
            return column
    return -1


def place_of(node: LexborNode, known: dict[int, Place]) -> Place:
    if node.mem_id in known:
        return known[node.mem_id]
    unknown = [node]
    while (above := unknown[-1].parent) and above.is_element_node and above.mem_id not in known:
        unknown.append(above)
    place = known.get(above.mem_id) if above else None
    for element in reversed(unknown):
        place = known[element.mem_id] = Place(element, place)
    return known[node.mem_id]


def address_of(
    base: str, href: str, encoding: str = "utf-8", files: bool = False, routes: bool = False
) -> tuple[str, Address] | None:
    """The URL of a link to a page, as opposed to a file or a template's placeholder."""
    if (
        "{{" in href
        or "${" in href
        or not (url := resolve(base, href, encoding, bare_routes=routes))
    ):
        return None
    address = _known_address(url) if len(url) < 300 else Address(url)
    return None if not files and words.FILE.search(address.path[-8:].lower()) else (url, address)


def anchors_of(doc: Document, base: str, places: dict[int, Place]) -> tuple[list[Anchor], bool]:
    """The page's links, and whether it has more than are read. `places` is a cache."""
    anchors: list[Anchor] = []
    targets: dict[str, tuple[str, Address] | None] = {}
    script = cache(lambda: Script(scripts_of(doc), {}))
    nodes = {node.mem_id: node for node in doc.tree.css(_LINKS)}
    for node in islice(nodes.values(), MAX_ANCHORS):
        if not (href := _target(node, script)):
            continue
        if href not in targets:
            targets[href] = address_of(base, href, doc.charset_for(href), routes=doc.has_routes)
        if not (target := targets[href]):
            continue
        place = place_of(node, places)
        if place.depth <= MAX_DEPTH:
            marks = [(above.classes or ("",))[0] for above in place.lineage(2)]
            slot = (place.path, _column(place), *marks)
            anchors.append(Anchor(target[0], label_of(node), target[1], slot, place))
    return anchors, len(nodes) > MAX_ANCHORS
