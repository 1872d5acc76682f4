"""Finds a list's other pages."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from focuscrawl.extract.discover import words
from focuscrawl.extract.discover.addresses import OFFSET_KEY, PAGE_KEY, Address
from focuscrawl.extract.discover.anchors import Anchor, address_of
from focuscrawl.extract.document import Document

MAX_PAGES = 200  # from one pager

_NUMBER = re.compile(
    r"\W{0,2}(?:(?:go to )?(?:page|seite|pagina|página|strana|第) ?)?(\d{1,5})"
    r"(?: ?页| of \d+.{0,20})?\W{0,2}$"
)
_PAGER = re.compile(r"pag(?:er|ing|inat|e[_-]?(?:nav|num|link|list|bar|box|item))|\bpages?\b|fenye")
_NEXT_CLASS = re.compile(r"(?<![a-z])next(?![a-z])")
_SLIDER = re.compile(r"carousel|slide|swiper|calendar|month")
_SIZE_KEY = re.compile(r"size|limit|per_?page|rows|count|^num$|^pp$")
_DIGITS = re.compile(r"\d+")


@dataclass(slots=True)
class Pager:
    numbered: list[tuple[int, Anchor]] = field(default_factory=list)
    next: Anchor | None = None

    def __bool__(self) -> bool:
        return bool(self.numbered or self.next)

    def anchors(self, with_page_one: bool) -> list[Anchor]:
        """The links to follow. Page one has many spellings, so it is left out once it is read."""
        pages = dict(reversed(self.numbered))
        first = pages.get(1) if with_page_one else pages.pop(1, None)
        found = [pages[number] for number in sorted(pages)][:MAX_PAGES]
        if self.next and not (first and first.url == self.next.url):
            key = self.next.address.list_key
            if all(anchor.address.list_key != key for anchor in found):
                found.append(self.next)
        return found


def page_number(label: str) -> int | None:
    return int(match[1]) if (match := _NUMBER.match(label)) else None


def _in_pager(anchor: Anchor) -> bool:
    lineage = anchor.place.lineage(4) if anchor.place else []
    return any(_PAGER.search(place.names) for place in lineage)


def _is_paged(address: Address) -> bool:
    keys = (PAGE_KEY.match(key) or OFFSET_KEY.match(key) for key in address.query)
    return address.past_page_one or any(keys)


def _numbered(anchors: list[Anchor], page: Address) -> list[tuple[int, Anchor]]:
    runs: dict[str, list[tuple[int, Anchor]]] = {}
    for anchor in anchors:
        if number := page_number(anchor.label):
            runs.setdefault(_DIGITS.sub("#", anchor.url), []).append((number, anchor))
    found: list[tuple[int, Anchor]] = []
    for run in runs.values():
        run = [(n, a) for n, a in run if n < 5 or not _sets_size(n, a.address)]
        numbers = sorted({number for number, _ in run})
        if not numbers:
            continue
        anchor = run[-1][1]
        adjacent = numbers[0] <= 2 or any(b - a <= 2 for a, b in pairwise(numbers))
        marked = _in_pager(anchor) or _is_paged(anchor.address)
        # Without a mark, numbers in a row may be years, or counts of jobs that link to filters.
        plain = numbers[0] < 1900 and all(str(n) in a.url for n, a in run if n > 1)
        plain = plain or (numbers[0] <= 2 and len(numbers) > 1 and anchor.address.path == page.path)
        if marked or (adjacent and plain):
            found += run
    # A page may hold other pagers, such as the news's. The list's own stays near its URL.
    near = [(n, a) for n, a in found if a.address.path.startswith(page.path)]
    return near if any(number > 1 for number, _ in near) and page.path else found


def _sets_size(number: int, address: Address) -> bool:
    values = [key for key, value in address.query.items() if value == str(number)]
    return bool(values) and all(_SIZE_KEY.search(key) for key in values)


def _next_rank(anchor: Anchor) -> int:
    """How surely it leads to the next page; 0 if it doesn't."""
    if not anchor.place:
        return 0
    attributes = anchor.place.node.attributes
    if "next" in (attributes.get("rel") or "").lower().split():
        return 4
    told = (anchor.label, attributes.get("aria-label") or "", attributes.get("title") or "")
    if any(words.NEXT_LABEL.match(text[:60].lower().strip()) for text in told):
        return 3 if _in_pager(anchor) or _is_paged(anchor.address) else 1
    if len(anchor.label) > 20:
        return 0
    names = " ".join(place.names for place in anchor.place.lineage(2))
    if _NEXT_CLASS.search(names) and not _SLIDER.search(names):
        return 2
    arrow = words.NEXT_ARROW.match(anchor.label)
    return 2 if arrow and (_in_pager(anchor) or _is_paged(anchor.address)) else 0


def find_pager(doc: Document, anchors: list[Anchor], page: Address) -> Pager:
    anchors = [anchor for anchor in anchors if anchor.address.site == page.site]
    pager = Pager(_numbered(anchors, page))
    others = (anchor for anchor in anchors if anchor.url != doc.url)
    pager.next = max(others, key=_next_rank, default=None)
    if pager.next and not _next_rank(pager.next):
        pager.next = None
    # The head's link often drops the search's query, so it is the last resort.
    if not pager and (node := doc.tree.css_first('link[rel~="next" i][href]')):
        href = node.attributes["href"] or ""
        target = address_of(doc.base_url, href, doc.charset_for(href))
        if target and target[1].site == page.site and target[0] != doc.url:
            pager.next = Anchor(target[0], "", target[1], ("head",))
    return pager
