"""The links way: lists of links to adverts, their pagers, and the links that lead to them."""

from focuscrawl.extract import signs
from focuscrawl.extract.discover.budget import LIKELY
from focuscrawl.extract.reading import is_leaf
from focuscrawl.extract.ways.finds import Finds, JobPage
from focuscrawl.model.link import Kind, Way


def read(page: JobPage, finds: Finds) -> None:
    if is_leaf(page.link) or "/_payload.json" in page.doc.url:  # Nuxt's numbers are no ids
        return
    listing = finds.listing = page.discover(False)
    if not listing.way and any(link.kind is Kind.DETAIL for link in listing.links):
        listing.way = page.link.way or Way.LINKS


def turn_pages(page: JobPage, finds: Finds) -> None:
    """For a page whose jobs another way found: its pager counts, and its menus no longer do."""
    if is_leaf(page.link):
        return
    listing = finds.listing
    if not any(link.kind is Kind.LIST and not link.board for link in listing.links):
        listed = page.discover(True)
        pages = [link for link in listed.links if link.kind is Kind.LIST and not link.board]
        urls = {link.url for link in pages}
        listing.links = [link for link in listing.links if link.url not in urls] + pages
        listing.signs += [sign for sign in listed.signs if sign not in listing.signs]
        listing.total = listing.total or listed.total
    listing.signs = [sign for sign in listing.signs if sign != signs.empty_page(page.doc.url)]
    listing.links = [link for link in listing.links if link.priority >= LIKELY]
    for link in listing.links:
        if link.kind is Kind.LIST and not link.board:
            link.state = {**(link.state or {}), "first": page.list_url}
