"""Splits a search that says 1,500 and shows 200, by the site's own filters and sort orders.

A part that is still over the cap is split again, by another filter. The last resort is to read it
in each order. The parts overlap, and the seen set makes that harmless.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

from focuscrawl.extract.discover import forms
from focuscrawl.extract.discover.addresses import PAGE_PATH, Address, is_position_key
from focuscrawl.extract.discover.anchors import Anchor
from focuscrawl.extract.discover.page import Survey
from focuscrawl.extract.discover.paging import SIZE_KEY
from focuscrawl.model.link import Kind, Link, Way

MIN_CAP = 10
MAX_LEVELS = 5
MAX_VALUES = 100  # of one filter
MAX_ORDERS = 6
MIN_PARTS = 200  # a search may be split into this many parts, or one for each job that it states

_ORDER_KEY = re.compile(r"sort|order|^dir(?:ection)?$|^tri$", re.I)
# Filters that change the view, or whose values lie within each other.
_NO_FILTER = re.compile(
    r"lang|locale|view|layout|format|radius|distance|utm_|currency|print|^tab$|^ref$|^src$", re.I
)
_NESTED = re.compile(r"date|age$|days|since|posted|salary|pay|min|max", re.I)


@dataclass
class Split:
    """A list's place in a split search. All but `survey` and `total` pass on in `Link.state`."""

    survey: Survey
    total: int | None
    cap: int = 0  # as far as it is known
    room: int = 0  # for parts below this one
    whole: int | None = None  # the total of the list that this is a part of
    used: tuple[str, ...] = ()

    @classmethod
    def of(cls, survey: Survey, total: int | None) -> "Split":
        cap, room, whole, used = survey.state.get(
            "split", (0, max(MIN_PARTS, total or 0), None, ())
        )
        return cls(survey, total, cap, room, whole, tuple(used))

    def is_over_the_cap(self) -> bool:
        return bool(self.cap and self.total and self.total > self.cap)

    def at_the_end(self, shown: int) -> list[Link]:
        """The parts of a list that has ended after `shown` jobs, if that is a cap."""
        if self.total is None:
            capped = 0 < self.cap <= shown
        else:  # a list that is a job or two short has lost them while it was read
            capped = (
                shown >= MIN_CAP
                and self.total > shown
                and (shown % 5 == 0 or self.total > 1.1 * shown)
            )
        return self.parts(self.cap or shown) if capped else []

    def parts(self, cap: int, sorts: bool = True) -> list[Link]:
        """The list under each value of its best filter, or else in each order."""
        for key, links in self._choices:
            if sorts or not _ORDER_KEY.search(key):
                return self._parts(key, links, cap)
        return []

    def reserves(self) -> list[Link]:
        """For a list that fails past its cap, or whose best filter leaves jobs out."""
        filters = [choice for choice in self._choices if not _ORDER_KEY.search(choice[0])]
        orders = [choice for choice in self._choices if _ORDER_KEY.search(choice[0])]
        chosen = (*filters[: 1 if self.used else 2], *orders[:1])
        parts = [part for key, links in chosen for part in self._parts(key, links, self.cap)]
        for part in parts:
            part.way = Way.LINKS
        return parts

    def _parts(self, key: str, links: list[Link], cap: int) -> list[Link]:
        split = [cap, self.room // len(links), self.total, [*self.used, key]]
        depth = self.survey.link.depth
        return [
            Link(x.url, Kind.LIST, depth, 0, x.method, x.headers, x.body, state={"split": split})
            for x in links
        ]

    @cached_property
    def _choices(self) -> list[tuple[str, list[Link]]]:
        """Each filter and order that is left, with its lists, the best first."""
        ignored = self.total is not None and self.total == self.whole
        if ignored or len(self.used) >= MAX_LEVELS or any(map(_ORDER_KEY.search, self.used)):
            return []
        if not self.survey.is_html:
            return []
        found: dict[str, dict[object, Link]] = {}
        for key, link in self._linked():
            found.setdefault(key, {})[link.url] = link
        linked = set(found)
        for key, link in self._offered():
            if key not in linked:
                found.setdefault(key, {})[link.url, link.body] = link
        choices = []
        for key, links in found.items():
            least, most = (1, MAX_ORDERS) if _ORDER_KEY.search(key) else (2, MAX_VALUES)
            usable = key not in self.used and not (_NO_FILTER.search(key) or SIZE_KEY.search(key))
            if usable and least <= min(len(links), most) <= max(self.room, MAX_ORDERS):
                choices.append((key, list(links.values())[:most]))
        return sorted(
            choices, key=lambda c: (bool(_ORDER_KEY.search(c[0])), bool(_NESTED.search(c[0])))
        )

    def _linked(self) -> Iterator[tuple[str, Link]]:
        page = self.survey.address
        path = PAGE_PATH.sub("", page.path)
        jobs = {anchor.url for anchor in self.survey.jobs}
        for anchor in self.survey.candidates:
            if anchor.url in jobs or not anchor.place or anchor.address.host != page.host:
                continue
            if not self.survey.in_row(anchor.place) and (key := _added(anchor, page, path)):
                yield key, Link(_from_the_start(anchor.url))

    def _offered(self) -> Iterator[tuple[str, Link]]:
        """The values of the search form's menus and tick boxes."""
        if not (search := forms.job_search(self.survey)):
            return
        form, button = search
        fields = dict(forms.fields_of(form))
        start = {name: "" for name in fields if is_position_key(name)}
        options = 'select[name] option, input[type="checkbox" i], input[type="radio" i]'
        for node in form.css(options)[:500]:
            menu = node
            while node.tag == "option" and menu.tag != "select" and menu.parent:
                menu = menu.parent
            name = menu.attributes.get("name") or ""
            value = node.attributes.get("value", node.text())
            if not name or not value or value == fields.get(name) or is_position_key(name):
                continue
            is_set = fields.get(name, "").lower() not in ("", "0", "-1", "all", "any")
            if is_set and not _ORDER_KEY.search(name):
                continue  # the user's own filter, or an earlier part's
            if link := forms.submit(self.survey.doc, form, button | start | {name: value}):
                yield name.lower(), link


def _added(anchor: Anchor, page: Address, path: str) -> str | None:
    """The filter or order that the link adds to the page's, if it keeps all the others."""
    address = anchor.address
    if not set(page.filters) <= set(address.filters):
        return None
    own_path = PAGE_PATH.sub("", address.path)
    if own_path != path:
        narrower = own_path.startswith(f"{path}/") and anchor.place and anchor.place.in_filters
        folder = own_path.rpartition("/")[0]
        return f"{folder}/{anchor.place.list_id}" if narrower and anchor.place else None
    added = [key for key, value in address.query.items() if page.query.get(key) != value]
    added = [key for key in added if not is_position_key(key)]
    filters = [key for key in added if not _ORDER_KEY.search(key)]
    return (filters[0] if len(filters) == 1 else None) if filters else ("sort" if added else None)


def _from_the_start(url: str) -> str:
    """A filter's link on a later page often keeps that page's number."""
    parts = urlsplit(url)
    pairs = [pair for pair in parts.query.split("&") if not is_position_key(pair.partition("=")[0])]
    return parts._replace(path=PAGE_PATH.sub("", parts.path), query="&".join(pairs)).geturl()
