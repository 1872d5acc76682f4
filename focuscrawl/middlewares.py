"""Internal. Downloader middlewares: thin adapters over `fetch` and `node`."""

import re
import time
from typing import Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies, redirect
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from focuscrawl.fetch.addresses import refusal
from focuscrawl.fetch.errors import LeftOut, NotNow
from focuscrawl.model.errors import PageError
from focuscrawl.model.run import Outcome
from focuscrawl.model.urls import canonical, host_of
from focuscrawl.node.node import Node, node_of
from focuscrawl.node.task_node import TaskNode
from focuscrawl.node.visit import Visit, current, harmless

# A request that misses its send time by more than half the delay is given a new one, or a node
# that had stalled would send a burst.
LEAST_TOLERANCE = 0.05
TOLERANCE_WITHOUT_DELAY = 1.0

_REFRESH = re.compile(rb"http-equiv\W{1,5}refresh")


class NodeMiddleware:
    def __init__(self, node: Node) -> None:
        self.node = node

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(node_of(crawler))


def _visit_of(request: Request) -> Visit | None:
    """None for a request that is made on the side, such as for robots.txt."""
    visit = current.get()
    return visit if visit and visit.request is request else None


class RobotsMiddleware(NodeMiddleware):
    async def process_request(self, request: Request) -> None:
        visit = current.get()
        if not visit or not visit.task.obey_robots or request.meta.get("dont_obey_robotstxt"):
            return
        robots, link, lease = self.node.robots, visit.link, visit.lease
        rules = robots.known(request.url) or await robots.load(request.url, link.retries)
        if not rules.allow(request.url):
            raise LeftOut(Outcome.ROBOTS, "robots.txt disallows it")
        if request is visit.request and rules.crawl_delay > lease.delay + 0.001:
            raise NotNow(rules.crawl_delay)


class TaskHeadersMiddleware(NodeMiddleware):
    """The task's headers, and those that ask for a page only if it has changed."""

    async def process_request(self, request: Request) -> None:
        if not (visit := current.get()):
            return
        headers: dict[str, str] | None = visit.task.headers
        if headers and (visit.link.foreign or host_of(request.url) != visit.lease.host):
            headers = harmless(headers)
        if request is visit.request and visit.earlier and isinstance(self.node, TaskNode):
            headers = (headers or {}) | await self.node.validators(visit)
        for name, value in (headers or {}).items():
            request.headers.setdefault(name, value)


class GateMiddleware(NodeMiddleware):
    """The last before the network: checks the address and the time, and sees the answer first."""

    async def process_request(self, request: Request) -> None:
        if not (visit := current.get()):
            return
        parts = urlparse_cached(request)
        if parts.scheme not in ("http", "https"):
            if request is visit.request:
                raise PageError("only http and https URLs are fetched")
            return
        direct = not request.meta.get("proxy") and visit.task.fetch_by == "nodes"
        private = await self.node.addresses.is_private(parts.hostname or "", resolve=direct)
        own_host = request is visit.request or host_of(request.url) == visit.lease.host
        if own_host:
            visit.private = private
        if private and not (visit.may_be_private if own_host else visit.may_lead_to_private):
            raise refusal()
        if request is visit.request:
            delay = visit.lease.delay
            tolerance = max(delay / 2, LEAST_TOLERANCE) if delay else TOLERANCE_WITHOUT_DELAY
            if visit.late > tolerance or visit.lease.lost:
                raise NotNow
            visit.sent_at = time.monotonic()

    def process_response(self, request: Request, response: Response) -> Response:
        if visit := _visit_of(request):
            visit.answer = response
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if isinstance(exception, NotNow):
            raise exception  # past the project's own middlewares, which might retry it
        if visit := _visit_of(request):
            visit.error = exception


class RedirectMiddleware(redirect.RedirectMiddleware):
    def handle_referer(self, request: Request, response: Response) -> None:
        request.headers.pop("Referer", None)

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        if not 300 < response.status < 400:
            return response
        try:
            return super().process_response(request, response)
        except ValueError:
            raise PageError("it redirects to a malformed URL") from None


class MetaRefreshMiddleware(redirect.MetaRefreshMiddleware):
    def handle_referer(self, request: Request, response: Response) -> None:
        request.headers.pop("Referer", None)

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        # Scrapy's own test decodes the whole page.
        start = response.body[:4096].lower()
        if response.status != 200 or b"http-equiv" not in start or not _REFRESH.search(start):
            return response
        try:
            result = super().process_response(request, response)
        except ValueError:
            return response
        reloads = isinstance(result, Request) and canonical(result.url) == canonical(request.url)
        return response if reloads and b"Set-Cookie" not in response.headers else result


class CookiesMiddleware(cookies.CookiesMiddleware):
    """Does nothing for the many sites that set no cookies, and keeps a task's `Cookie` header."""

    def process_request(self, request: Request, spider: Spider | None = None) -> None:
        if not request.cookies and request.meta.get("cookiejar") not in self.jars:
            return
        given = request.headers.get(b"Cookie")
        super().process_request(request)
        if given:
            request.headers[b"Cookie"] = b"; ".join([*request.headers.getlist(b"Cookie"), given])

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        if b"Set-Cookie" not in response.headers:
            return response
        return super().process_response(request, response)
