"""Finds a list's other pages."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from selectolax.lexbor import LexborNode

from focuscrawl.extract.discover import words
from focuscrawl.extract.discover.addresses import OFFSET_KEY, PAGE_KEY, Address, spaced
from focuscrawl.extract.discover.anchors import Anchor, address_of, label_of
from focuscrawl.extract.document import Document

MAX_PAGES = 200  # from one pager

_NUMBER = re.compile(
    r"\W{0,2}(?:(?:go to )?(?:page|seite|pagina|página|strana|第) ?)?(\d{1,5})"
    r"(?: ?页| of \d+.{0,20})?\W{0,2}$"
)
_NEXT_CLASS = re.compile(r"(?<![a-z])next(?![a-z])")
SIZE_KEY = re.compile(r"size|limit|per_?page|rows|count|^num$|^pp$")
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
    return bool(anchor.place and anchor.place.in_pager)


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
    return bool(values) and all(SIZE_KEY.search(key) for key in values)


def _says_next(node: LexborNode, label: str) -> bool:
    values = node.attributes
    told = (label, values.get("aria-label"), values.get("title"), values.get("alt"))
    return any(words.NEXT_LABEL.is_all_of(text[:70].lower()) for text in told if text)


def is_next(node: LexborNode, label: str) -> bool:
    """Whether a control's words, arrow or class say "next"."""
    if _says_next(node, label) or words.NEXT_ARROW.match(label):
        return True
    return len(label) < 3 and bool(_NEXT_CLASS.search(spaced(node.attributes.get("class") or "")))


def _next_rank(anchor: Anchor, page: Address) -> int:
    """How surely it leads to the next page; 0 if it doesn't."""
    if not (place := anchor.place):
        return 0
    address, label = anchor.address, anchor.label
    if anchor.address.slug > 3 and not address.query and len(label) > 20:
        return 0  # a job's or an article's title, as most links are
    if "next" in (place.node.attributes.get("rel") or "").lower().split():
        rank = 4
    elif len(label) > 50:
        return 0
    elif _says_next(place.node, label):
        rank = 3 if place.in_pager or _is_paged(address) else 1
    elif words.is_more(label) or words.EXPAND_LABEL.is_all_of(label):
        # "More jobs" under a few on show leads to another list, and a bare URL needs a number.
        own = address.path == page.path and address.query and not address.has_id
        rank = 3 if address.past_page_one or (own and place.tag == "a") else 0
    elif len(label) > 20:
        return 0
    elif any(_NEXT_CLASS.search(above.names) for above in place.lineage(2)):
        rank = 0 if place.in_slider else 2
    else:
        arrow = words.NEXT_ARROW.match(label)
        rank = 2 if arrow and (place.in_pager or _is_paged(address)) else 0
    return 0 if rank and place.disabled else rank


def _chosen_from_a_menu(doc: Document, page: Address) -> list[tuple[int, Anchor]]:
    """The pages of a pager that is a menu of URLs."""
    found = []
    for node in doc.tree.css('option[value*="/"], option[value*="?"], option[value*=".htm"]')[:999]:
        number, href = page_number(label_of(node)), node.attributes["value"] or ""
        target = address_of(doc.base_url, href, doc.charset_for(href)) if number else None
        if number and target and target[1].site == page.site and not _sets_size(number, target[1]):
            found.append((number, Anchor(target[0], "", target[1], ("menu",))))
    return found if {1, 2} <= {number for number, _ in found} else []


def find_pager(doc: Document, anchors: list[Anchor], page: Address) -> Pager:
    anchors = [anchor for anchor in anchors if anchor.address.site == page.site]
    pager = Pager(_numbered(anchors, page) or _chosen_from_a_menu(doc, page))
    ranked = ((_next_rank(anchor, page), anchor) for anchor in anchors if anchor.url != doc.url)
    rank, best = max(ranked, key=lambda pair: pair[0], default=(0, None))
    pager.next = best if rank else None
    # The head's link often drops the search's query, so it is the last resort.
    if not pager and (node := doc.tree.css_first('link[rel~="next" i][href]')):
        href = node.attributes["href"] or ""
        target = address_of(doc.base_url, href, doc.charset_for(href))
        if target and target[1].site == page.site and target[0] != doc.url:
            pager.next = Anchor(target[0], "", target[1], ("head",))
    return pager
