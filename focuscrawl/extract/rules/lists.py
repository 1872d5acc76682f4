"""Reads a list page by its rules: details, rows, and whether and how the list goes on."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import msgspec
from xxhash import xxh3_64_hexdigest, xxh32_intdigest

from focuscrawl.extract.document import Document, check_count
from focuscrawl.extract.listing import Listing, child_of
from focuscrawl.extract.rules import paging
from focuscrawl.extract.rules.pick import PAGE, Picker
from focuscrawl.extract.rules.template import as_text
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.rules import ListRules, Rule

MAX_EMPTY_PAGES = 3  # in a row, while the site keeps offering another
_MAX_PINNED = 30
_COUNT = re.compile(r"\d{1,3}(?:[,.' \u00a0\u202f]\d{3})+(?!\d)|\d+")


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


def entries_of(rules: ListRules, doc: Document, has_detail: bool) -> Entries:
    key = ("entries", rules.digest, has_detail)
    if key not in doc.memo:
        doc.memo[key] = _entries(rules, Picker(doc), has_detail)
    entries: Entries = doc.memo[key]
    return entries


def _entries(rules: ListRules, picker: Picker, has_detail: bool) -> Entries:
    entries = Entries()
    if rules.rows is None:
        if rules.links:
            for entries.rows, url in enumerate(picker.urls(rules.links), 1):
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
        elif url := next(picker.urls(links, row), ""):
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
    """`discover` finds the details or the next pages, where the rules name none."""
    entries = entries_of(rules, doc, has_detail)
    listing = Listing(rules=dict(entries.matched))
    picker = Picker(doc)
    guessed: list[Link] = []
    if discover and not ((rules.links or rules.rows) and (rules.next or rules.paging)):
        guessed = discover().links
    if rules.links or rules.rows:
        listing.links = [
            child_of(link, url, Kind.DETAIL, row=row) for url, row in entries.details.items()
        ]
    else:
        listing.links = [found for found in guessed if found.kind is Kind.DETAIL]
    marks = [found.url.encode() for found in listing.links]
    marks += [msgspec.json.encode(record) for record in entries.records]

    state = (link.state or {}).get("list")
    trail = msgspec.convert(state, Trail) if state else Trail(link.search or link.url, link.url)
    listing.list_name = trail.name
    if rules.total and not trail.pages:
        listing.total = trail.total = _total(picker, rules.total)
        listing.rules["list.total"] = trail.total is not None
    if not _note(trail, marks, listing, link.url):
        return listing

    if rules.paging:
        more = _turn(rules, picker, link, trail, entries.rows or len(marks), listing)
    elif not rules.next:
        pages = [found for found in guessed if found.kind is Kind.LIST and not found.board]
        trail.fork = len(pages) > 1
        more = [page if page.body else _guessed_next(link, page) for page in pages]
    else:
        urls = list(dict.fromkeys(picker.urls(rules.next)))
        check_count(len(urls))
        if urls:  # a list of one page has none, and the rule is no worse for that
            listing.rules["list.next"] = True
        urls = [url for url in urls if url != link.url and url not in entries.details]
        trail.fork = len(urls) > 1
        # A browser follows a link with GET; an API's next URL wants the same request again.
        more = [_next(link, url, link.body, doc.format != "html") for url in urls]
    if more and trail.empty >= MAX_EMPTY_PAGES:
        listing.warnings.append(f"paging ended at {link.url}: {trail.empty} pages were empty")
        return listing
    for page in more:
        page.state = {**(page.state or {}), "list": msgspec.to_builtins(trail)}
    listing.links += more
    return listing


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
            trail.first, trail.pinned = digest, hashes[:_MAX_PINNED]
    trail.pages += 1
    trail.found += listing.found
    trail.last = digest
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
    page.state = guessed.state
    return page


def _total(picker: Picker, rule: Rule) -> int | None:
    """The largest number in the text, as in "1-20 of 1,234 jobs"."""
    value = next(picker.values(rule, PAGE), None)
    counts = _COUNT.findall(as_text(value)) if value is not None else []
    digits = [re.sub(r"\D", "", count) for count in counts]
    return max((int(count) for count in digits if len(count) < 16), default=None)
