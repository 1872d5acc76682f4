"""What the browser saw besides the page itself. It is kept in a comment at the page's end, so a
stored page is read again with the same result. These structs are stored formats."""

import zlib
from base64 import b64decode, b64encode
from typing import Literal
from urllib.parse import urlsplit

import msgspec

from focuscrawl.model.link import Kind, Link, Way
from focuscrawl.model.page import MAX_BODY_BYTES

_OPENS, _CLOSES = b"<!--focuscrawl trace ", b"-->"

Steps = list[str | int]  # keys and indexes into a JSON value
Template = list[str]  # text, a name, text, and so on


class Call(msgspec.Struct, omit_defaults=True):
    """A request of a page's script."""

    url: str
    method: str = "GET"
    headers: dict[str, str] = {}
    body: str = ""

    @property
    def text(self) -> str:
        """All that may say which page or job is wanted."""
        return f"{self.url}\n{self.body}"

    @property
    def endpoint(self) -> tuple[str, str]:
        parts = urlsplit(self.url)
        return self.method, parts.netloc + "".join(c for c in parts.path if not c.isdigit())

    def with_text(self, text: str) -> "Call":
        url, _, body = text.partition("\n")
        return Call(url, self.method, self.headers, body)

    def link(self, kind: Kind, depth: int) -> Link:
        link = Link(self.url, kind, depth, method=self.method, way=Way.SITE_API)
        link.headers, link.body = dict(self.headers) or None, self.body.encode() or None
        return link


class Paging(msgspec.Struct, omit_defaults=True):
    """How the request for a list's later page is made: `parts`, with a value between each two."""

    parts: list[str]
    counters: list[tuple[int, int]] = []  # each value on the second page, and its step
    cursor: Steps = []  # or where the reply before has the value
    spelling: Literal["url", "json", "link"] = "url"  # of the cursor; a link is the whole URL
    size: int = 0  # of a full page; 0 if unknown


class Api(msgspec.Struct, omit_defaults=True):
    """How a site's own API gives the jobs of one page."""

    first: Call
    shape: Steps  # where a reply has its jobs
    page: str  # the URL of the page that shows them
    site: str = ""  # what that page calls the site
    count: int = 0  # the jobs in the first reply, when this was learned
    paging: Paging | None = None
    address: Template = []  # of a job's page
    # Where the rest of a job is: in the list, in a reply of its own, or on its page.
    rest: Literal["list", "call", "page", "drawn page"] = "list"
    detail: Call | None = None  # for a sample job
    detail_text: Template = []


class Listed(msgspec.Struct, omit_defaults=True):
    """An API, and its replies that the browser saw."""

    api: Api
    replies: list[str]
    works: bool = False  # it was seen to answer without the browser


class Trace(msgspec.Struct, omit_defaults=True):
    lists: list[Listed] = []
    earlier: list[str] = []  # the page's HTML before each step that replaced some of its rows
    opened: dict[str, str] = {}  # the title of a row without a link -> where a click led
    led_to: str = ""  # where a click on "next" or "see our jobs" left the page for
    explored: bool = False  # it was clicked and scrolled until nothing more came
    lack: str = ""  # why it may not be whole


def with_trace(html: bytes, trace: Trace) -> bytes:
    packed = zlib.compress(msgspec.msgpack.encode(trace), 1)
    return b"".join((html, _OPENS, b64encode(packed), _CLOSES))


def trace_in(body: bytes) -> Trace | None:
    """Only for a page that the browser drew: a site could write such a comment too."""
    if not body.endswith(_CLOSES) or (at := body.rfind(_OPENS)) < 0:
        return None
    try:
        packed = b64decode(body[at + len(_OPENS) : -len(_CLOSES)], validate=True)
        data = zlib.decompressobj().decompress(packed, 2 * MAX_BODY_BYTES)
        return msgspec.msgpack.decode(data, type=Trace)
    except (ValueError, zlib.error, msgspec.DecodeError):
        return None
