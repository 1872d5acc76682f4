"""A request as data. This is what the frontier queues, so its encoding is a stored format."""

from enum import IntEnum, StrEnum
from typing import Any

import msgspec
from msgspec import field
from xxhash import xxh3_64_intdigest

from focuscrawl.model.urls import canonical, origin_of, without_bare_route

SEED_PRIORITY = 1000  # added to a seed's own, so that seeds go before discovered links
URGENT = 1000  # added again to a push or a retry, which mustn't wait behind a million seeds


class Kind(IntEnum):
    PAGE = 0  # not known yet: it may hold links, a record or both
    LIST = 1  # holds links, and records only if the task reads them from its rows
    DETAIL = 2  # holds a record; its links aren't followed
    SITEMAP = 3  # a sitemap, a sitemap index, or a robots.txt that names them
    FEED = 4  # RSS or Atom


class Way(StrEnum):
    """How a source's jobs are reached, cheapest first."""

    BOARD = "hosted board"
    LINKS = "links"
    PAGE = "page"
    EMBEDDED = "embedded data"
    SITEMAP = "sitemap"
    BROWSER = "browser"
    SITE_API = "site API"


class Hints(msgspec.Struct, array_like=True, omit_defaults=True, frozen=True):
    """What the way to a job's page said of it. The page's own values go before these."""

    title: str = ""  # of its row in the list, as are the place and the date
    location: str = ""
    site: str = ""  # what the home page calls the site
    date_posted: str = ""  # never "3 days ago", which would change while the page doesn't


class Link(msgspec.Struct, omit_defaults=True):
    """Names are one letter on the wire, as Redis holds millions of these."""

    url: str = field(name="u")
    kind: Kind = field(default=Kind.PAGE, name="k")
    depth: int = field(default=0, name="d")
    priority: int = field(default=0, name="p")  # higher goes first
    method: str = field(default="GET", name="m")
    headers: dict[str, str] | None = field(default=None, name="h")
    body: bytes | None = field(default=None, name="b")
    cookies: dict[str, str] | None = field(default=None, name="c")
    meta: dict[str, Any] | None = field(default=None, name="e")  # the user's own

    # Set by extraction.
    row: dict[str, Any] | None = field(default=None, name="r")  # a list row's raw fields
    hints: Hints | None = field(default=None, name="i")
    search: str | None = field(default=None, name="s")  # the search that led here
    board: str | None = field(default=None, name="o")  # the hosted board whose rules read it
    state: dict[str, Any] | None = field(default=None, name="t")  # passed from page to next page
    way: Way | None = field(default=None, name="w")  # set if it isn't fetched for the usual ways

    # Set by the node and the manager.
    source: int = field(default=0, name="Q")  # the number of its source in the task; 0 for none
    hops: int = field(default=0, name="H")  # Scrapy's depth, in which a next page is deeper
    referer: str | None = field(default=None, name="f")  # without the origin, if that is the URL's
    jar: list[dict[str, Any]] | None = field(default=None, name="J")  # cookies set on the way here
    seed: bool = field(default=False, name="S")
    private: bool = field(default=False, name="P")  # the page that led here is on a private address
    foreign: bool = field(default=False, name="F")  # on another site, so it gets no credentials
    dont_filter: bool = field(default=False, name="A")  # fetch it even if it has been seen
    retries: int = field(default=0, name="R")
    waits: int = field(default=0, name="W")  # Retry-After answers, which aren't retries
    redirects: list[str] | None = field(default=None, name="D")  # the URLs that led here
    ordinal: int | None = field(default=None, name="N")  # its place in an id range
    check: str | None = field(default=None, name="C")  # the id of the unmet record that it checks
    scrapy: dict[str, Any] | None = field(default=None, name="X")  # callback, errback and the like

    def set_referer(self, url: str | None) -> None:
        origin = origin_of(self.url)
        self.referer = url[len(origin) :] if url and url.startswith(f"{origin}/") else url

    @property
    def referer_url(self) -> str | None:
        is_path = self.referer and self.referer.startswith("/")
        return f"{origin_of(self.url)}{self.referer}" if is_path else self.referer

    def fingerprint(self, ignore: frozenset[str] = frozenset()) -> int:
        """63 bits that are equal for links to one page. `ignore` names query parameters."""
        url = self.url
        if "#" in url and self.kind is Kind.PAGE and self.way is not Way.BROWSER:
            url = without_bare_route(url)  # as in a plain spider's request
        key = canonical(url, ignore).encode()
        if self.method != "GET" or self.body:
            key += b"\0%b\0%b" % (self.method.encode(), self.body or b"")
        if self.way is Way.BROWSER:  # what a browser draws is another page than the site sent
            key += b"\0browser"
        return xxh3_64_intdigest(key) >> 1


def unfiltered(fingerprint: int) -> int:
    """What a `dont_filter` request leaves in the seen set. As in Scrapy, a later request for the
    same URL still passes."""
    return fingerprint ^ 1


encode_link = msgspec.msgpack.Encoder().encode
decode_link = msgspec.msgpack.Decoder(Link).decode
