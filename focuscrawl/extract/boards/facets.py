"""Splits a search that has reached its board's cap into narrower ones, by a facet."""

from collections import Counter
from typing import Any

import msgspec

from focuscrawl.extract.boards.spec import Facets
from focuscrawl.extract.document import Document
from focuscrawl.extract.listing import child_of
from focuscrawl.extract.rules.pick import Picker
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.selectors import compile_regex


def split(facets: Facets, cap: int, doc: Document, link: Link) -> tuple[int | None, list[Link]]:
    """How many jobs the search really has, if the facets tell, and searches that cover them.

    One of those may reach the cap again, and is then split by another facet.
    """
    body = msgspec.json.decode(link.body or b"{}")
    applied = body.get(facets.param) or {}
    counts = {
        facet["name"]: values
        for facet in Picker(doc).values(facets.rule)
        if (values := _counts(facet)) and facet["name"] not in applied
    }
    sums = {name: sum(values.values()) for name, values in counts.items()}
    overlaps = compile_regex(facets.overlapping or "(?!)").search
    exact = Counter(total for name, total in sums.items() if total >= cap and not overlaps(name))
    # A facet may leave jobs out or count them twice, so a sum that two agree on is the best.
    size = max(exact, key=lambda total: (exact[total] > 1, total), default=None)
    usable = [name for name in counts if sums[name] >= (size or cap) and len(counts[name]) > 1]
    if size == cap or not usable:
        return size, []
    best = min(
        usable,
        key=lambda name: (
            sums[name] != size,
            max(cap - 1, *counts[name].values()),
            sums[name],
            len(counts[name]),
        ),
    )
    searches = []
    for value in counts[best]:
        narrower = msgspec.json.encode(body | {facets.param: applied | {best: [value]}})
        search = child_of(link, link.url, Kind.LIST, method=link.method, body=narrower)
        search.depth = link.depth
        searches.append(search)
    return size, searches


def _counts(facet: Any) -> dict[str | int, int]:
    if not (isinstance(facet, dict) and isinstance(facet.get("name"), str)):
        return {}
    values = facet.get("values")
    return {
        value["id"]: value["count"]
        for value in (values if isinstance(values, list) else ())
        if isinstance(value, dict) and isinstance(value.get("id"), str | int)
        if isinstance(value.get("count"), int) and value["count"] > 0
    }
