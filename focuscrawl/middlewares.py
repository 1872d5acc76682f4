"""Downloader middlewares: thin adapters over `fetch` and `node`."""

import asyncio
import time
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from scrapy.exceptions import CannotResolveHostError
from scrapy.http import Response
from scrapy.resolver import CachingThreadedResolver, dnscache
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.misc import load_object

from focuscrawl.fetch import bodies, redirects
from focuscrawl.fetch.addresses import is_private, refusal
from focuscrawl.fetch.cookies import Jar, joined, pairs_in
from focuscrawl.fetch.errors import LeftOut, NotNow
from focuscrawl.fetch.redirects import harmless, may_share
from focuscrawl.fetch.robots import Rules
from focuscrawl.model.errors import PageError
from focuscrawl.model.run import Outcome
from focuscrawl.model.urls import host_of
from focuscrawl.node.blockers import with_variables
from focuscrawl.node.node import Node, node_of
from focuscrawl.node.visit import Visit, current

# A request that misses its send time by more than half the delay is given a new one, or a node
# that had stalled would send a burst.
MIN_TOLERANCE = 0.05
TOLERANCE_WITHOUT_DELAY = 1.0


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


def _check_time(visit: Visit) -> None:
    delay = visit.lease.delay
    tolerance = max(delay / 2, MIN_TOLERANCE) if delay else TOLERANCE_WITHOUT_DELAY
    if visit.late > tolerance or visit.lease.lost:
        raise NotNow


class RobotsMiddleware(NodeMiddleware):
    async def process_request(self, request: Request) -> None:
        visit = current.get()
        task = visit.task if visit else self.node.plans.fixed
        if not task or not task.obey_robots or request.meta.get("dont_obey_robotstxt"):
            return
        leased = visit if visit and visit.request is request else None
        rules = known = self.node.robots.known(request.url)
        if not rules:
            if not request.url.startswith(("http:", "https:")):
                return
            rules = await self._load(request.url, leased)
        if not rules.allow(request.url):
            raise LeftOut(Outcome.ROBOTS, "robots.txt disallows it")
        if leased and rules.crawl_delay > leased.lease.delay + 0.001:
            raise NotNow(rules.crawl_delay)
        if leased and not known:
            _check_time(leased)

    async def _load(self, url: str, leased: Visit | None) -> Rules:
        while True:
            try:
                return await self.node.robots.load(url, leased.link.retries if leased else 0)
            except NotNow:
                if leased or self.node.closing:
                    raise
                await asyncio.sleep(0.5)  # a request made on the side has no lease to hand back


class TaskHeadersMiddleware(NodeMiddleware):
    """The task's headers, the Referer, and those that ask for a page only if it has changed."""

    async def process_request(self, request: Request) -> None:
        if not (visit := current.get()):
            return
        headers: dict[str, str] | None = visit.task.headers
        if headers and (visit.link.foreign or not may_share(visit.link.url, request.url)):
            headers = harmless(headers)
        if headers:
            headers = await with_variables(self.node, visit, headers)
        if request is visit.request:
            if visit.earlier:
                headers = (headers or {}) | await self.node.runs.headers_for(visit)
            if referer := visit.link.referer_url:
                headers = {"Referer": referer} | (headers or {})
        for name, value in reversed((headers or {}).items()):  # the task's Referer wins
            request.headers.setdefault(name, value)


class GateMiddleware(NodeMiddleware):
    """The last before the network: checks the address and the time, and sees the answer first."""

    check_time = staticmethod(_check_time)

    async def process_request(self, request: Request) -> None:
        if not (visit := current.get()):
            return
        parts = urlparse_cached(request)
        if parts.scheme not in ("http", "https"):
            if request is visit.request or parts.scheme != "data":
                raise PageError("only http and https URLs are fetched")
            return
        proxied = request.meta.get("proxy") or visit.task.proxies
        direct = not proxied and visit.task.fetch_by == "nodes"
        private = await self.node.addresses.is_private(parts.hostname or "", resolve=direct)
        own_host = request is visit.request or host_of(request.url) == visit.lease.host
        if private and not (visit.may_be_private if own_host else visit.may_lead_to_private):
            raise refusal()
        if own_host:
            visit.private = private
        if request is visit.request:
            self.check_time(visit)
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


class AddonTimeMiddleware(NodeMiddleware):
    """The first of all. The gate can't check the time in another project, whose middlewares may
    take so long that no request would ever be on time."""

    def process_request(self, request: Request) -> None:
        if visit := _visit_of(request):
            name = request.meta.get("download_slot") or urlparse_cached(request).hostname
            delay = self.node.crawler.settings["DOWNLOAD_SLOTS"].get(name, {}).get("delay", 0)
            if delay > visit.lease.delay + 0.001:
                raise NotNow(delay)
            _check_time(visit)


class AddonGateMiddleware(GateMiddleware):
    """Here the project's own handler connects, and looks names up by itself."""

    def __init__(self, node: Node) -> None:
        super().__init__(node)
        settings = node.crawler.settings
        resolvers = {load_object(settings[n]) for n in ("DNS_RESOLVER", "TWISTED_DNS_RESOLVER")}
        self._pins = resolvers == {CachingThreadedResolver} and settings.getbool("DNSCACHE_ENABLED")

    @staticmethod
    def check_time(visit: Visit) -> None:
        if visit.lease.lost:
            raise NotNow

    async def process_request(self, request: Request) -> None:
        try:
            await super().process_request(request)
        except CannotResolveHostError:
            # The project's resolver or handler may know the name.
            if visit := _visit_of(request):
                visit.sent_at = time.monotonic()
            return
        host = urlparse_cached(request).hostname or ""
        if self._pins and host not in dnscache and (address := self.node.addresses.ipv4_of(host)):
            dnscache[host] = address  # so that Scrapy connects to the one that was checked

    def process_response(self, request: Request, response: Response) -> Response:
        visit, address = current.get(), response.ip_address
        if visit and address and not request.meta.get("proxy") and is_private(str(address)):
            if request is visit.request and visit.may_be_private:
                visit.private = True
            elif not visit.may_lead_to_private:
                raise refusal()
        return super().process_response(request, response)


class DecodeMiddleware:
    """Unlike Scrapy's, it doesn't take half of a compressed page for the whole."""

    def __init__(self, limit: int) -> None:
        self.limit = limit

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.settings.getint("DOWNLOAD_MAXSIZE"))

    def process_request(self, request: Request) -> None:
        request.headers.setdefault(b"Accept-Encoding", bodies.ACCEPTED)

    def process_response(self, request: Request, response: Response) -> Response:
        return bodies.unpacked(request, response, self.limit)


class RedirectMiddleware(NodeMiddleware):
    """For HTTP redirects and `<meta refresh>`, with the settings and meta keys of Scrapy's two."""

    def __init__(self, node: Node) -> None:
        super().__init__(node)
        self._by_status = node.crawler.settings.getbool("REDIRECT_ENABLED")
        self._by_page = node.crawler.settings.getbool("METAREFRESH_ENABLED")

    def process_response(self, request: Request, response: Response) -> Request | Response:
        meta, status = request.meta, response.status
        if meta.get("dont_redirect") or (status != 200 and not self._follows(meta, status)):
            return response
        url = redirects.target_of(response, meta.get("redirect_urls"), refresh=self._by_page)
        if url and meta.get("redirect_times", 0) > redirects.MAX_REDIRECTS:
            raise PageError("too many redirects")
        return redirects.next_request(request, url, status) if url else response

    def _follows(self, meta: dict[str, Any], status: int) -> bool:
        taken = getattr(self.node.spider, "handle_httpstatus_list", ())
        taken = (*taken, *meta.get("handle_httpstatus_list", ()))
        return self._by_status and status not in taken and not meta.get("handle_httpstatus_all")


class CookiesMiddleware(cookies.CookiesMiddleware):
    """Does nothing for the many sites that set no cookies, and keeps a task's `Cookie` header."""

    def process_request(self, request: Request, spider: Spider | None = None) -> None:
        visit = _visit_of(request)
        link = visit.link if visit else None
        # A link's own stay out of the jar, which would give them to other ports and subdomains.
        carried = link and (link.cookies or link.jar)
        if not (carried or request.cookies or request.meta.get("cookiejar") in self.jars):
            return
        given = request.headers.pop(b"Cookie", [b""])[-1]
        super().process_request(request)
        kept = pairs_in(b"; ".join(request.headers.pop(b"Cookie", [])))
        if visit:
            visit.from_jar = kept
        own = Jar(link.jar).pairs(request.url) if link and link.jar else []
        pushed = [
            (n, v.encode().decode("latin-1")) for n, v in ((link and link.cookies) or {}).items()
        ]
        if header := joined(pushed, own, kept.items(), pairs_in(given).items()):
            request.headers[b"Cookie"] = header

    def process_response(
        self, request: Request, response: Response, spider: Spider | None = None
    ) -> Request | Response:
        if b"Set-Cookie" not in response.headers:
            return response
        return super().process_response(request, response)
