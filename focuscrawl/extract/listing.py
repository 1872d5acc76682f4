"""What a page tells the crawler."""

from dataclasses import dataclass, field

from focuscrawl.model.link import Link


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
