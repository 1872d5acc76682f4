"""What a page tells the crawler."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from focuscrawl.model.link import Kind, Link, Way
from focuscrawl.model.urls import host_of


class Sign(NamedTuple):
    """A sign of more jobs than were reached, such as a pager that can't be followed."""

    reason: str
    url: str
    advice: str = ""


@dataclass(slots=True)
class Listing:
    # In page order, resolved, checked, each once, with kind, depth, priority, row, board and state.
    # The node adds `search` and `private`, and applies max_depth, robots.txt and the seen set.
    links: list[Link] = field(default_factory=list)
    out_of_scope: list[tuple[str, str]] = field(default_factory=list)  # URL and reason
    warnings: list[str] = field(default_factory=list)
    # For comparing a site's stated total with what was found: summed over the pages of one list.
    list_name: str | None = None  # the same on all its pages: the search, else the first URL
    found: int = 0
    total: int | None = None
    rules: dict[str, bool] = field(default_factory=dict)  # `list.links` -> whether it matched

    # For the verdict on the page's source.
    way: Way | None = None  # by which this page gave jobs or links to them
    signs: list[Sign] = field(default_factory=list)
    stands_in: bool = False  # for a hosted board's API, so it may give fewer fields
    no_openings: bool = False  # the page says so
    notes: list[str] = field(default_factory=list)  # for the report; they change no outcome
    # Held back until the source is done with nothing, or with signs of more. Then those of the
    # cheapest `way` that is left are queued, and so on until the source is complete.
    reserves: list[Link] = field(default_factory=list)
    # If the source ends complete, its next run begins with these, and has its seed in reserve.
    shortcuts: list[Link] = field(default_factory=list)


def child_of(
    parent: Link,
    url: str,
    kind: Kind,
    row: dict[str, Any] | None = None,
    method: str = "GET",
    body: bytes | None = None,
) -> Link:
    """A link found on the parent's page. Headers, cookies and a body never leave its host."""
    link = Link(url, kind, parent.depth + 1, row=row, board=parent.board, meta=parent.meta)
    if not (parent.headers or parent.cookies or method != "GET"):
        return link
    downgraded = parent.url.startswith("https:") and not url.startswith("https:")
    if downgraded or host_of(url) != host_of(parent.url):
        return link
    link.cookies = parent.cookies
    dropped: tuple[str, ...] = ("content-length", "content-type")
    if method != "GET":
        link.method, link.body, dropped = method, body, ("content-length",)
    headers = (parent.headers or {}).items()
    link.headers = {name: value for name, value in headers if name.lower() not in dropped} or None
    return link
