"""Sitemaps and feeds: a site's own lists of its pages."""

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit

from focuscrawl.extract.document import Document, check_count
from focuscrawl.extract.follow import Scope
from focuscrawl.extract.listing import Listing, child_of
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.task import Task
from focuscrawl.model.urls import resolve

LEAF = "leaf"  # in Link.state: the page may or may not hold a record, and its links aren't wanted
MAX_INDEX_LEVELS = 10

_SITEMAP_LINE = re.compile(r"^[ \t]*sitemap[ \t]*:[ \t]*(\S+)", re.IGNORECASE | re.MULTILINE)
_URL_LINE = re.compile(r"^[ \t]*(https?://\S+)[ \t\r]*$", re.IGNORECASE | re.MULTILINE)
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_KINDS = {
    **dict.fromkeys(("urlset", "sitemapindex"), Kind.SITEMAP),
    **dict.fromkeys(("rss", "feed", "rdf"), Kind.FEED),
}


def index_kind(doc: Document, link: Link) -> Kind | None:
    """SITEMAP or FEED, by what the page is or else by what it was asked for as."""
    if doc.format == "xml" and doc.root_name in _KINDS:
        return _KINDS[doc.root_name]
    if link.kind in (Kind.SITEMAP, Kind.FEED):
        return link.kind
    if doc.format == "text" and not link.depth and (_is_robots(doc) or _URL_LINE.match(doc.text)):
        return Kind.SITEMAP
    return None


def _is_robots(doc: Document) -> bool:
    return urlsplit(doc.url).path == "/robots.txt"


def read_sitemap(task: Task, doc: Document, link: Link, *, any_host: bool) -> Listing:
    if doc.format == "xml" and doc.root_name == "sitemapindex":
        return _indexes(doc, link, _locations(doc, "sitemap"), Kind.SITEMAP)
    if doc.format == "xml" and doc.root_name == "urlset":
        urls = _resolved(doc, _locations(doc, "url"))
    elif _is_robots(doc):
        named = _SITEMAP_LINE.findall(doc.text)
        return _indexes(doc, link, named or ["/sitemap.xml"], Kind.SITEMAP)
    elif doc.format == "text":
        urls = _resolved(doc, (match[1] for match in _URL_LINE.finditer(doc.text)))
    elif doc.format == "html" and not link.state and "sitemap" not in urlsplit(doc.url).path:
        return _indexes(doc, link, ["/robots.txt"], Kind.SITEMAP)
    else:
        raise PageError(f"not a sitemap: the page is {doc.format.upper()}")
    # Beside seeds, a sitemap must not end the walk at the pages that it happens to name first.
    walking = link.depth or (task.seeds and task.sitemaps) or task.list
    scope = Scope(task, doc.url)
    # A sitemap that is kept on another host than its pages can't be judged by its own.
    any_host = any_host or not scope.has_home(urls)
    listing = _entries(scope, link, urls, Kind.PAGE, any_host)
    for page in () if walking else listing.links:
        page.state = {LEAF: True}
    if not urls:
        listing.warnings.append(f"the sitemap {doc.url} names no page")
    return listing


def read_feed(task: Task, doc: Document, link: Link) -> Listing:
    if doc.format == "html":
        offered = doc.root.xpath("//link[contains(@type,'rss') or contains(@type,'atom')]/@href")
        if offered:
            return _indexes(doc, link, offered[:1], Kind.FEED)
    if doc.format != "xml" or doc.root_name not in _KINDS:
        raise PageError(f"not an RSS or Atom feed: the page is {doc.format.upper()}")
    urls = _resolved(doc, (_entry_link(doc, entry) for entry in doc.root.iter("item", "entry")))
    # A feed that a job crawl came across may be the company's blog.
    kind = Kind.PAGE if link.depth else Kind.DETAIL
    listing = _entries(Scope(task, doc.url), link, urls, kind, any_host=True)
    older = doc.root.xpath("(. | channel)/link[@rel='next']/@href")
    for url in _resolved(doc, older if urls else ()):
        listing.links.append(page := child_of(link, url, Kind.FEED))
        page.depth = link.depth
    return listing


def entries_of(doc: Document) -> tuple[dict[str, str], bool]:
    """The URLs in any sitemap or feed, with their titles, and whether they are sitemaps too."""
    name = doc.root_name if doc.format == "xml" else ""
    hrefs: Iterable[str]
    if _KINDS.get(name) is Kind.FEED:
        items = doc.root.iter("item", "entry")
        titles = {_entry_link(doc, item): item.findtext("title") or "" for item in items}
        urls = {resolve(doc.url, href): title[:200] for href, title in titles.items() if href}
        return {url: title for url, title in urls.items() if url}, False
    if name in _KINDS:
        hrefs = _locations(doc, "url" if name == "urlset" else "sitemap")
    elif _is_robots(doc):
        hrefs = _SITEMAP_LINE.findall(doc.text)
    elif doc.format == "text":
        hrefs = _URL_LINE.findall(doc.text)
    else:
        raise PageError(f"not a sitemap or a feed: the page is {doc.format.upper()}")
    return dict.fromkeys(_resolved(doc, hrefs), ""), name == "sitemapindex" or _is_robots(doc)


def _based(doc: Document, element: Any, href: str) -> str:
    """A link under the `xml:base`s around it, each of which may be relative to the one above."""
    if href.startswith(("http://", "https://")) or not href:
        return href
    base = doc.url
    for above in reversed([element, *element.iterancestors()]):
        if stated := above.get(_XML_BASE):
            base = resolve(base, stated) or base
    return resolve(base, href) or ""


def _entry_link(doc: Document, entry: Any) -> str:
    for element in entry.iterchildren("link"):
        href = element.get("href") or (element.text or "").strip()
        if href and element.get("rel", "alternate") == "alternate":
            return _based(doc, element, href)
    for element in entry.iterchildren("guid", "id"):
        text = (element.text or "").strip()
        if text.startswith(("http://", "https://")) and element.get("isPermaLink") != "false":
            return str(text)
    return ""


def _locations(doc: Document, entry: str) -> Iterable[str]:
    found = (element.find("loc") for element in doc.root.iter(entry))
    return (_based(doc, loc, (loc.text or "").strip()) for loc in found if loc is not None)


def _resolved(doc: Document, hrefs: Iterable[str]) -> list[str]:
    distinct: dict[str, None] = {}
    for href in hrefs:
        distinct[href.strip()] = None
        check_count(len(distinct))
    urls = (resolve(doc.url, href) for href in distinct if href)
    return list(dict.fromkeys(url for url in urls if url))


def _indexes(doc: Document, link: Link, hrefs: Iterable[str], kind: Kind) -> Listing:
    """More of the same list, so no deeper than this page."""
    level = (link.state or {}).get("level", 0) + 1
    if level > MAX_INDEX_LEVELS:
        raise PageError(f"sitemaps name each other more than {MAX_INDEX_LEVELS} levels deep")
    links = [child_of(link, url, kind) for url in _resolved(doc, hrefs)]
    for index in links:
        index.depth, index.state = link.depth, {"level": level}
    return Listing(links)


def _entries(scope: Scope, link: Link, urls: list[str], kind: Kind, any_host: bool) -> Listing:
    listing = Listing()
    for url in urls:
        if reason := scope.refusal(url, any_host, listed=True):
            listing.out_of_scope.append((url, reason))
        else:
            listing.links.append(child_of(link, url, kind))
    return listing
