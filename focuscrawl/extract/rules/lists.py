"""Reads a list page by its rules: details, rows, and whether and how the list goes on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import msgspec
from xxhash import xxh3_64_hexdigest, xxh32_intdigest

from focuscrawl.extract import signs
from focuscrawl.extract.counts import largest_count, total_in
from focuscrawl.extract.document import Document, check_count
from focuscrawl.extract.listing import Listing, Sign, child_of
from focuscrawl.extract.rules import paging
from focuscrawl.extract.rules.pick import PAGE, Picker
from focuscrawl.extract.rules.template import as_text
from focuscrawl.model.link import Kind, Link, Way
from focuscrawl.model.rules import ListRules, Rule
from focuscrawl.model.urls import without_bare_route

MAX_EMPTY_PAGES = 3  # in a row, while the site keeps offering another
_MAX_PINNED = 30


@dataclass(slots=True)
class Entries:
    """What one page lists: details to fetch, or rows that are records by themselves."""

    details: dict[str, dict[str, Any] | None] = field(default_factory=dict)  # URL -> row
    records: list[dict[str, Any]] = field(default_factory=list)
    rows: int = 0
    matched: dict[str, bool] = field(default_factory=dict)


class Trail(msgspec.Struct, omit_defaults=True):
    """What a list's pages pass on in `Link.state["list"]`, so this is a stored format."""

    name: str
    url: str  # of the first page
    pages: int = 0
    found: int = 0
    total: int | None = None
    first: str = ""  # digests of the first page and of the one before
    last: str = ""
    pinned: list[int] = []  # the first page's top entries, which sites repeat on every page
    empty: int = 0
    position: int | None = None
    token: str | None = None
    fork: bool = False  # one of several links, such as a row of page numbers
    size: int = 0  # of the first page
    short: bool = False  # the page before had fewer entries than the first
    is_data: bool = False  # it was JSON
    is_fragment: bool = False  # it was rows alone, and such a list ends with a blank reply

    @property
    def is_over(self) -> bool:
        """Whether the pages so far look like the whole list."""
        return self.short if self.total is None else self.found >= self.total


def entries_of(rules: ListRules, doc: Document, has_detail: bool) -> Entries:
    key = ("entries", rules.digest, has_detail)
    if key not in doc.memo:
        doc.memo[key] = _entries(rules, Picker(doc), has_detail)
    entries: Entries = doc.memo[key]
    return entries


def _entries(rules: ListRules, picker: Picker, has_detail: bool) -> Entries:
    entries, urls = Entries(), partial(picker.urls, bare_routes=picker.doc.has_routes)
    if rules.rows is None:
        if rules.links:
            for entries.rows, url in enumerate(urls(rules.links), 1):
                check_count(entries.rows)
                entries.details[url] = None
            entries.rows = len(entries.details)
            entries.matched["list.links"] = bool(entries.details)
        return entries
    links = rules.links or (rules.fields.get("url") if has_detail else None)
    if links is None and (has_detail or not rules.fields):
        links = Rule(css="a[href]")
    rows = picker.rows(rules.rows)
    entries.rows = len(rows)
    seen: set[str] = set()
    for row in rows:
        fields = picker.fields(rules.fields, row)
        seen.update(fields)
        if links is None:
            if any(reads_page(rules.fields[name], in_row=True) for name in fields):
                entries.records.append(fields)
        elif url := next(urls(links, row), ""):
            if fields.get("url") == without_bare_route(url):
                fields["url"] = url
            entries.details.setdefault(url, fields or None)
    entries.matched["list.rows"] = bool(rows)
    if rows:
        entries.matched |= {f"list.fields.{name}": name in seen for name in rules.fields}
        if rules.links:
            entries.matched["list.links"] = bool(entries.details)
    return entries


def reads_page(rule: Rule, in_row: bool = False) -> bool:
    """Whether a value shows that the page or row holds something, as a constant doesn't."""
    if in_row and rule.scope == "page":
        return False
    return any(part.css or part.xpath or part.jmespath or part.regex for part in rule.walk())


def read_list(
    rules: ListRules,
    doc: Document,
    link: Link,
    has_detail: bool,
    discover: Callable[[], Listing] | None,
) -> Listing:
    """`discover` finds the details or the next pages, where the rules name none.

    On the first page it also reads what the page says of the list.
    """
    entries = entries_of(rules, doc, has_detail)
    listing = Listing(rules=dict(entries.matched))
    picker = Picker(doc)
    state = (link.state or {}).get("list")
    trail = msgspec.convert(state, Trail) if state else Trail(link.search or link.url, link.url)
    is_first = not trail.pages
    guess = cache(discover) if discover else Listing
    if rules.links or rules.rows:
        listing.links = [
            child_of(link, url, Kind.DETAIL, row=row) for url, row in entries.details.items()
        ]
    else:
        listing.links = [found for found in guess().links if found.kind is Kind.DETAIL]
    marks = [found.url.encode() for found in listing.links]
    marks += [msgspec.json.encode(record) for record in entries.records]
    listing.way = Way.LINKS if marks else None

    # The parts of a split search overlap, so they aren't counted.
    listing.list_name = None if "split" in (link.state or ()) else trail.name
    if is_first:
        trail.total = _stated_total(rules, picker, doc, link, listing, guess)
        listing.total = trail.total if listing.list_name else None
        if not marks:
            listing.no_openings = guess().no_openings or (trail.total == 0 and bool(rules.total))
            if moved := [found for found in guess().links if "hops" in (found.state or ())]:
                return Listing(moved)
        elif discover and trail.total and trail.total > len(marks):
            listing.reserves = [r for r in guess().reserves if "split" in (r.state or ())]
    expected = not is_first and not trail.is_over and not trail.empty
    if not _note(trail, marks, listing, link.url):
        if expected and (not rules.paging or trail.total or signs.is_round(trail.found)):
            listing.signs.append(signs.repeated_page(link.url))
        return listing
    # `paging` counts on until a page is empty, so there only a page that is no list is a sign.
    if expected and not marks and not (rules.paging and not trail.total and _is_sound(doc, trail)):
        listing.signs.append(signs.empty_page(link.url))
    trail.is_data, trail.is_fragment = doc.format == "json", doc.root_name != "html"

    if rules.paging:
        more = _turn(rules, picker, link, trail, entries.rows or len(marks), listing)
    elif not rules.next:
        pages = _guessed_pages(guess())
        trail.fork = len(pages) > 1
        more = [page if page.body or page.headers else _guessed_next(link, page) for page in pages]
        listing.signs += _unfollowed(guess())
    else:
        urls = list(dict.fromkeys(picker.urls(rules.next)))
        check_count(len(urls))
        if urls:  # a list of one page has none, and the rule is no worse for that
            listing.rules["list.next"] = True
        elif marks and is_first and not trail.is_over:
            listing.signs += [signs.unmatched_next(p.url) for p in _guessed_pages(guess())[:1]]
            listing.signs += _unfollowed(guess())
        urls = [url for url in urls if url != link.url and url not in entries.details]
        trail.fork = len(urls) > 1
        # A browser follows a link with GET; an API's next URL wants the same request again.
        more = [_next(link, url, link.body, doc.format != "html") for url in urls]
    if more and trail.empty >= MAX_EMPTY_PAGES:
        listing.warnings.append(f"paging ended at {link.url}: {trail.empty} pages were empty")
        return listing
    split = {"split": link.state["split"]} if link.state and "split" in link.state else {}
    for page in more:
        page.state = {**(page.state or {}), **split, "list": msgspec.to_builtins(trail)}
    listing.links += more
    return listing


def _stated_total(
    rules: ListRules,
    picker: Picker,
    doc: Document,
    link: Link,
    listing: Listing,
    guess: Callable[[], Listing],
) -> int | None:
    if rules.total:
        value = next(picker.values(rules.total, PAGE), None)
        total = largest_count(as_text(value)) if value is not None else None
        listing.rules["list.total"] = total is not None
        return total
    if link.board:
        return None
    return total_in(doc.json) if doc.format == "json" else guess().total


def _guessed_pages(guessed: Listing) -> list[Link]:
    return [
        found
        for found in guessed.links
        if found.kind is Kind.LIST and not found.board and "page" in (found.state or ())
    ]


def _unfollowed(guessed: Listing) -> list[Sign]:
    return [sign for sign in guessed.signs if sign.advice == signs.GIVE_RULES]


def _is_sound(doc: Document, trail: Trail) -> bool:
    """Whether a page without entries is of its list's own kind, and not blank or a notice."""
    if trail.is_data:
        return doc.format == "json"
    return bool(doc.body.strip()) or trail.is_fragment


def _note(trail: Trail, marks: list[bytes], listing: Listing, url: str) -> bool:
    """Count the page's entries. False if it repeats another, and the list ends here."""
    digest = xxh3_64_hexdigest(b"\0".join(sorted(marks))) if marks else ""
    if digest and digest in (trail.first, trail.last):
        # Among page numbers, "1" is only another name for the first page.
        if not (trail.fork and (trail.pages == 1 or digest != trail.last)):
            which = "the one before" if digest == trail.last else "the first"
            listing.warnings.append(f"paging ended at {url}: the page repeats {which}")
            return False
    else:
        hashes = [xxh32_intdigest(mark) for mark in marks]
        listing.found = sum(value not in trail.pinned for value in hashes)
        if not trail.pages:
            trail.first, trail.pinned, trail.size = digest, hashes[:_MAX_PINNED], len(marks)
    trail.pages += 1
    trail.found += listing.found
    trail.last = digest
    trail.short = len(marks) < trail.size
    trail.empty = 0 if marks else trail.empty + 1
    return True


def _turn(
    rules: ListRules, picker: Picker, link: Link, trail: Trail, rows: int, listing: Listing
) -> list[Link]:
    by = rules.paging
    assert by
    if trail.total and trail.found >= trail.total:
        return []
    if by.token:
        value = next(picker.values(by.token), None)
        if value is None or value is False or isinstance(value, dict):
            return []
        if as_text(value) == trail.token:
            # The same request again would be dropped as seen.
            if not trail.empty:
                listing.warnings.append(f"paging ended at {link.url}: the token repeats")
                if not trail.is_over:
                    listing.signs.append(signs.repeated_page(link.url))
            return []
        trail.token = as_text(value)
    elif trail.empty:
        return []
    else:
        at = paging.position(by, link) if trail.position is None else trail.position
        value = trail.position = at + (by.step or (rows if by.by == "offset" else 1))
    url, body = paging.turn(by, link, value)
    return [_next(link, url, body, same_request=True)] if url else []


def _next(link: Link, url: str, body: bytes | None, same_request: bool) -> Link:
    page = child_of(link, url, Kind.LIST, method=link.method if same_request else "GET", body=body)
    page.depth = link.depth
    return page


def _guessed_next(link: Link, guessed: Link) -> Link:
    page = _next(link, guessed.url, None, same_request=False)
    page.state, page.hints = guessed.state, guessed.hints
    return page
