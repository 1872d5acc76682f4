"""What a page tells the crawler."""

from dataclasses import dataclass, field
from typing import Any

from focuscrawl.model.link import Kind, Link
from focuscrawl.model.urls import host_of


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
