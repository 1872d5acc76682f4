"""A task's links as the requests and responses that Scrapy's components see, and back."""

from typing import TYPE_CHECKING

from msgspec.structs import replace
from scrapy import Request
from scrapy.http import HtmlResponse, JsonResponse, Response, TextResponse, XmlResponse
from scrapy.responsetypes import responsetypes

from focuscrawl.extract.reading import Reading
from focuscrawl.fetch.pages import plain_request
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.page import Page
from focuscrawl.model.task import Task
from focuscrawl.model.urls import origin_of, resolve
from focuscrawl.node.requests import to_link, to_request

if TYPE_CHECKING:
    from focuscrawl.spiders.base import TaskSpider

LINK = "focuscrawl_link"  # in `meta`: what the rules know of the request's page

# The link has fields for these, from which `request_for` makes them again.
_IMPLIED = (LINK, "verbatim_url", "depth", "redirect_urls", "redirect_times", "retry_times")
_RESPONSES: dict[str, type[TextResponse]] = {"json": JsonResponse, "xml": XmlResponse}


def request_to_follow(link: Link) -> Request:
    """A link that the rules found, as spider middlewares get it."""
    request = plain_request(replace(link, headers=None))
    request.priority, request.dont_filter, request.meta[LINK] = (
        link.priority,
        link.dont_filter,
        link,
    )
    return request


def request_for(spider: "TaskSpider", task: Task, link: Link) -> Request:
    request = to_request(link, spider) if link.scrapy or link.meta else plain_request(link)
    request.callback = spider.callback_for(link)
    request.dont_filter |= link.seed or bool(link.check)  # so `allowed_domains` lets it pass
    meta = request.meta
    meta.setdefault("cookiejar", task.name)
    meta["depth"] = link.hops
    if link.retries:
        meta["retry_times"] = link.retries
    if link.redirects:
        meta.update(redirect_urls=list(link.redirects), redirect_times=len(link.redirects))
    return request


def link_for(spider: "TaskSpider", request: Request, parent: Link | None) -> Link:
    """`parent` is None for a request that no page led to. Raises PageError if it isn't data."""
    meta, headers = request.meta, request.headers.copy()
    referer = (headers.get(b"Referer") or b"").decode("latin-1")
    if usual_referer := bool(parent and referer.startswith(origin_of(parent.url))):
        del headers[b"Referer"]
    own = {name: value for name, value in meta.items() if name not in _IMPLIED}
    link = to_link(request, spider, meta=own, headers=headers)
    extra = link.scrapy or {}
    name = extra.get("callback")
    if name == "parse_detail":
        del extra["callback"]
    if found := meta.get(LINK):
        extra.pop("dont_filter", None)
        link = replace(
            found,
            url=link.url,
            method=link.method,
            body=link.body,
            priority=link.priority,
            dont_filter=link.dont_filter,
        )
    else:
        link.url = resolve(link.url, link.url) or link.url
        link.kind = Kind.LIST if parent or name else Kind.PAGE
        link.depth = parent.depth + (name not in (None, "parse_list")) if parent else 0
    if name == "parse_detail":
        link.kind = Kind.DETAIL
    link.scrapy = extra or ((found and found.scrapy) or None)
    link.hops = meta.get("depth", 0)
    link.set_referer(referer if usual_referer else None)
    return link


def stored_response(page: Page, request: Request) -> Response:
    response = Response(request.url, page.status, page.headers, page.body, ["cached"], request)
    kind = responsetypes.from_args(response.headers, request.url, body=page.body)
    return response.replace(cls=kind)


def response_for(reading: Reading, request: Request, answer: Response | None = None) -> Response:
    """The page for a user's callback: in UTF-8, as its own charset may be missing or wrong."""
    page, doc = reading.page, reading.doc
    doc.check()
    return _RESPONSES.get(doc.format, HtmlResponse)(
        page.link.url,
        status=page.status,
        headers=answer.headers if answer else page.headers,
        body=doc.utf8,
        encoding="utf-8",
        request=request,
        flags=answer and answer.flags,
    )
