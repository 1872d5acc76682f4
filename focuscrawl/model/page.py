"""A fetched page."""

from datetime import datetime

import msgspec
from xxhash import xxh3_64_hexdigest

from focuscrawl import __version__
from focuscrawl.model.link import Link
from focuscrawl.model.source import Source

ROBOTS_AGENT = "focuscrawl"
USER_AGENT = f"{ROBOTS_AGENT}/{__version__} (a focused crawler that obeys robots.txt)"
ACCEPT = "text/html,application/xhtml+xml,application/json,application/xml;q=0.9,*/*;q=0.8"

MAX_BODY_BYTES = 50 * 1024 * 1024  # also after decompression; the largest that a sitemap may be
MAX_NESTING = 2000  # of elements, or of JSON values
MAX_LINKS = 100_000  # on one page; a full sitemap has 50,000


def page_id(task: str, link: Link, ignore: frozenset[str]) -> str:
    """One id for a page in all runs of a task."""
    return page_id_at(task, link.fingerprint(ignore))


def page_id_at(task: str, fingerprint: int) -> str:
    return f"{xxh3_64_hexdigest(task.encode())}{fingerprint:016x}"


def rules_digest(extraction_digest: str) -> str:
    """The part after the colon: that of the code and the rules, without the page's own row."""
    return extraction_digest.partition(":")[2]


class Page(msgspec.Struct):
    id: str
    task: str
    flag: int  # the run that fetched it
    link: Link  # how it was asked for, without credentials; `link.url` is its URL
    status: int
    headers: dict[str, str]  # lower-case names: content-type, etag, last-modified and the like
    body: bytes
    fetched_at: datetime  # aware, UTC, whole milliseconds, by Redis's clock
    extraction_digest: str = ""  # a digest of the rules and the row that it was read with
    leaf: bool = False  # no link was taken from it, so a 304 needs no stored body
    source: Source | None = None  # the one that `link.source` numbers; it isn't stored
