"""One step of a redirect: where it leads, with which method, and which headers go along."""

import re
from urllib.parse import urljoin

from msgspec.structs import replace
from scrapy import Request
from scrapy.http import HtmlResponse, Response
from scrapy.utils.response import get_meta_refresh

from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Link
from focuscrawl.model.urls import MAX_URL_LENGTH, canonical, fault, host_of, resolve

STATUSES = (301, 302, 303, 307, 308)
MAX_REDIRECTS = 20
MAX_REFRESH_SECONDS = 10  # a page that waits longer is read; its target is then one of its links

# What may be sent to any site, and stored with a page.
HARMLESS_HEADERS = frozenset({"accept", "accept-language", "content-type", "referer", "user-agent"})

_REFRESH = re.compile(rb"http-equiv\W{1,5}refresh")
_SCHEME = re.compile(r"(?!https?:)[a-z][a-z0-9+.-]*:", re.IGNORECASE)


def harmless(headers: dict[str, str] | None) -> dict[str, str] | None:
    kept = {k: v for k, v in (headers or {}).items() if k.lower() in HARMLESS_HEADERS}
    return kept or None


def may_share(url: str, other: str) -> bool:
    """Whether what was sent to the first may be sent to the second."""
    weaker = url.startswith("https:") and not other.startswith("https:")
    return not weaker and host_of(url) == host_of(other)


def location_of(response: Response) -> str | None:
    """Where an HTTP redirect leads, if that is an http or https URL."""
    place = response.status in STATUSES and response.headers.get(b"Location")
    return resolve(response.url, place.decode(errors="replace")) if place else None


def method_after(method: str, status: int) -> str:
    """As in browsers. A status of 200 is a page's own refresh."""
    keeps = status in (307, 308) or method == "HEAD" or (status in (301, 302) and method != "POST")
    return method if keeps else "GET"


def target_of(
    response: Response, earlier: list[str] | None = None, *, refresh: bool = True
) -> str | None:
    """Where the answer sends a visitor, by its status or its `<meta refresh>`. `earlier` are the
    URLs that led to it. Raises PageError for a malformed one."""
    if response.status != 200:
        place = response.status in STATUSES and response.headers.get(b"Location")
        url = location_of(response)
        if place and not url and not _SCHEME.match(place.decode("latin-1")):
            if len(place) > MAX_URL_LENGTH:
                reason = fault(urljoin(response.url, place.decode("latin-1")))
                raise PageError(f"it redirects to a URL that can't be fetched: {reason}")
            raise PageError("it redirects to a malformed URL")
        return url
    if not refresh or not (url := _refresh_of(response)):
        return None
    if canonical(url) != canonical(response.url):
        return url
    # It reloads itself. That is worth one more fetch, if it has just set a cookie.
    return (
        url if b"Set-Cookie" in response.headers and response.url not in (earlier or ()) else None
    )


def _refresh_of(response: Response) -> str | None:
    start = response.body[:4096].lower()  # Scrapy's own test decodes the whole page
    if b"http-equiv" not in start or not _REFRESH.search(start):
        return None
    try:
        is_html = isinstance(response, HtmlResponse)
        seconds, url = get_meta_refresh(response, ("noscript",)) if is_html else (0, None)  # type: ignore[arg-type]
    except ValueError:
        return None
    return resolve(response.url, url) if url and (seconds or 0) < MAX_REFRESH_SECONDS else None


def next_request(request: Request, url: str, status: int) -> Request:
    """It has none of the first one's headers but its body's type, so none reaches another host."""
    method = method_after(request.method, status)
    kind = request.headers.get(b"Content-Type") if method == request.method else None
    body = request.body if method == request.method else b""
    headers = {"Content-Type": kind} if kind else {}
    meta = request.meta | {"verbatim_url": True}
    meta["redirect_times"] = meta.get("redirect_times", 0) + 1
    return request.replace(
        url=url, method=method, body=body, headers=headers, cookies=None, meta=meta, cls=Request
    )


def is_bounce(link: Link, url: str) -> bool:
    """Whether a hosted board sends a POST back to itself. Workday's do so in bursts, and then want
    the same request again, not a GET."""
    return bool(link.board) and link.method == "POST" and canonical(url) == canonical(link.url)


def next_link(link: Link, url: str, method: str) -> Link:
    """The same page one step further. Credentials stay behind if it leaves their host."""
    target = replace(
        link, url=url, retries=0, waits=0, redirects=[*(link.redirects or ()), link.url]
    )
    if method != link.method:
        sent = (link.headers or {}).items()
        target.method, target.body = method, None
        target.headers = {k: v for k, v in sent if k.lower() != "content-type"} or None
    if not may_share(link.url, url):
        extra = (link.scrapy or {}).items()
        target.headers, target.cookies, target.jar = harmless(target.headers), None, None
        target.scrapy = {k: v for k, v in extra if k not in ("headers", "cookies")} or None
    return target
