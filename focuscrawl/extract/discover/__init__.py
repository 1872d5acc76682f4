"""Finds job links, paging and the ways to them on a page that no rule describes."""

from typing import Any

from focuscrawl.extract.document import Document
from focuscrawl.extract.listing import Listing
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.urls import host_of, resolve


def discover(doc: Document, link: Link) -> Listing:
    listing, seen = Listing(), {doc.url}
    if doc.format != "html":
        return listing
    for node in doc.tree.css("a[href]"):
        url = resolve(doc.base_url, node.attributes["href"] or "")
        if url and url not in seen and host_of(url) == host_of(doc.url):
            seen.add(url)
            listing.links.append(Link(url, Kind.PAGE, link.depth + 1))
    return listing


def infer_task(doc: Document, link: Link) -> dict[str, Any]:
    return {"seeds": [doc.url]}
