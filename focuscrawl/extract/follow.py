"""Which links a task follows, and the links of a page for the `website` spider."""

import re
from collections.abc import Iterable
from functools import lru_cache

import frostwork

from focuscrawl.extract.document import Document, check_count
from focuscrawl.extract.listing import Listing, child_of
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.selectors import compile_regex
from focuscrawl.model.task import Task, site_of
from focuscrawl.model.urls import resolve, trap

OTHER_HOST = "it is on another host"

_FILE = re.compile(
    r"[^?]*//[^/?]*/[^?]*\.(?:7z|aac|apk|avi|avif|bin|bmp|bz2|css|deb|dmg|docx?|eot|epub|exe|flac|"
    r"flv|gif|gz|ico|iso|jar|jpe?g|m4[av]|mkv|mov|mp[34]|mpe?g|msi|od[pst]|ogg|otf|pdf|png|pptx?|"
    r"psd|rar|rpm|rtf|svg|tar|tgz|tiff?|ttf|wasm|wav|web[mp]|whl|wmv|woff2?|xlsx?|xz|zip|zst)"
    r"(?:\?|$)",
    re.IGNORECASE,
)
_HOST = re.compile(r"(?<=://)[^/?]*")
_LINKS = (
    frostwork.Page()
    .field_all("hrefs", "a::attr(href), area::attr(href), frame::attr(src), iframe::attr(src)")
    .field_all("metas", "meta[http-equiv]::attr(content)")
)
_REFRESH = re.compile(r"\s*([\d.]{1,9})\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_MAX_REFRESH = 30  # seconds; a later one is a session's timeout
_LONGEST_CACHED = 300


@lru_cache(maxsize=64)
def _sites(urls: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(site_of, urls))


def refresh_target(value: str) -> str | None:
    """Where a `Refresh` header, or its meta tag, sends the browser."""
    match = _REFRESH.match(value)
    soon = match and int(match[1].partition(".")[0] or 0) <= _MAX_REFRESH
    return match[2].strip() if match and soon else None


def denial(task: Task, url: str) -> str | None:
    for pattern in task.follow.deny:
        if compile_regex(pattern).search(url):
            return f"it matches follow.deny {pattern!r}"
    return None


class Scope:
    """Judges the links that no rule named, as seen from one page."""

    def __init__(self, task: Task, page_url: str) -> None:
        self._allow = [compile_regex(pattern) for pattern in task.follow.allow]
        self._own = site_of(page_url)
        self._task = task
        self._seeds: frozenset[str] | None = None

    def is_home(self, site: str) -> bool:
        if site == self._own:
            return True
        if self._seeds is None:
            self._seeds = _sites(tuple(self._task.seeds))
        return site in self._seeds

    def has_home(self, urls: Iterable[str]) -> bool:
        return any(self.is_home(site_of(url)) for url in urls)

    def refusal(self, url: str, any_host: bool = False, listed: bool = False) -> str | None:
        """Why the URL isn't followed. What a site has `listed` is finite, so it is no trap."""
        site, is_file, endless = (_facts if len(url) < _LONGEST_CACHED else _facts.__wrapped__)(url)
        allowing = [pattern for pattern in self._allow if pattern.search(url)]
        if not (any_host or self.is_home(site)):
            # Only a pattern that depends on the host opens it.
            elsewhere = _HOST.sub("-", url, count=1)
            if all(pattern.search(elsewhere) for pattern in allowing):
                return OTHER_HOST
        if self._allow and not allowing:
            return "it matches no pattern of follow.allow"
        if is_file:
            return "it is a file, not a web page"
        return None if listed else endless


@lru_cache(maxsize=20_000)
def _facts(url: str) -> tuple[str, bool, str | None]:
    return site_of(url), bool(_FILE.match(url)), trap(url)


_resolve = lru_cache(maxsize=20_000)(resolve)


def _page_urls(doc: Document) -> Iterable[str]:
    hrefs, metas = _LINKS.extract(doc.html, "utf-8").to_dict().values()
    hrefs += filter(None, map(refresh_target, metas))
    targets = dict.fromkeys(href.partition("#")[0].strip() for href in hrefs)
    check_count(len(targets))
    # Most links mean the same from every page of a site or folder, so those share a cache entry.
    base = doc.base_url
    path = base.partition("?")[0]
    root = "/".join(path.split("/", 3)[:3]) + "/"
    folder = max(path[: path.rfind("/") + 1], root, key=len)
    urls: dict[str | None, None] = {}
    for href in filter(None, targets):
        if len(href) > _LONGEST_CACHED or href.startswith(("?", ";")) or not href.isascii():
            urls[resolve(base, href, doc.charset_for(href))] = None
        else:
            absolute = href.startswith(("/", "http://", "https://"))
            urls[_resolve(root if absolute else folder, href)] = None
    return [url for url in urls if url and url != doc.url]


def follow_links(task: Task, doc: Document, link: Link) -> Listing:
    listing = Listing()
    if doc.format == "html":
        scope = Scope(task, doc.url)
        for url in _page_urls(doc):
            if reason := scope.refusal(url):
                listing.out_of_scope.append((url, reason))
            else:
                listing.links.append(child_of(link, url, Kind.PAGE))
    return listing
