"""Turns a downloaded page into what a browser makes of it."""

import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NoReturn, cast

from scrapy import Request
from scrapy.http import Response

from focuscrawl.access.browser.choosing import is_explored, is_own_part
from focuscrawl.access.browser.chromium import (
    NO_BROWSER,
    OPEN_PAGES,
    PAGES_PER_BROWSER,
    Browser,
    NoBrowserError,
)
from focuscrawl.fetch import retries
from focuscrawl.fetch.cookies import Cookie, pairs_in
from focuscrawl.fetch.errors import LeftOut, NotNow, TryAgain
from focuscrawl.model.access import DRAWN_WITHOUT_BROWSER, Render
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Link, Way
from focuscrawl.model.run import Outcome
from focuscrawl.model.urls import host_of
from focuscrawl.node.blockers import NodeBlocked, clear_blocker, report_blocker
from focuscrawl.node.node import Node
from focuscrawl.node.visit import Visit, current

CACHE_BYTES, CACHE_SECONDS = 32 * 1024 * 1024, 600
NOT_A_PAGE = "focuscrawl_not_a_page"  # in meta: its text isn't searched for `block_text`

_ASSETS = ("script", "stylesheet")


async def side_download(node: Node, visit: Visit, request: Request) -> Response:
    """Through the middlewares and the handler, as the visit's. The caller minds the cookies and
    the redirects."""
    current.set(visit)
    request.meta.update(dont_redirect=True, dont_merge_cookies=True, allow_offsite=True)
    response = await node.engine.download(request)
    if isinstance(response, Request):
        raise TryAgain("a middleware replaced a request of the browser or the login")
    return response


class _Assets:
    """Scripts and styles, which a site would otherwise have to send again for every page."""

    def __init__(self) -> None:
        self._kept: OrderedDict[object, tuple[float, Response]] = OrderedDict()
        self._size = 0

    def get(self, key: object) -> Response | None:
        until, response = self._kept.get(key, (0, None))
        return response if until > time.monotonic() else None

    def offer(self, key: object, response: Response) -> None:
        control = b"".join(response.headers.getlist(b"Cache-Control")).lower()
        changing = any(word in control for word in (b"no-store", b"no-cache", b"max-age=0"))
        if response.status != 200 or changing or b"Set-Cookie" in response.headers:
            return
        if old := self._kept.pop(key, None):
            self._size -= self._weight(old[1])
        self._kept[key] = (time.monotonic() + CACHE_SECONDS, response)
        self._size += self._weight(response)
        while self._size > CACHE_BYTES:
            self._size -= self._weight(self._kept.popitem(last=False)[1][1])

    @staticmethod
    def _weight(response: Response) -> int:
        return len(response.body) + 4096


class PageRequests:
    """Makes the requests of one page in the browser, and notes what the page didn't get."""

    def __init__(
        self,
        renderer: "Renderer",
        visit: Visit,
        url: str,
        *,
        obey_robots: bool = True,
    ) -> None:
        self.renderer, self.visit, self.obey_robots = renderer, visit, obey_robots
        self.seen: Callable[[Response], Awaitable[None]] | None = None
        self.turned_away: set[str] = set()  # parts that want a login, without their queries
        self.url = url
        self.fault: TryAgain | None = None  # of a part that the page probably needs
        self.lack: str | None = None  # likewise, but trying again won't help

    def matters(self, url: str) -> bool:
        return is_own_part(self.url, url)

    async def __call__(self, request: Request, kind: str) -> Response | None:
        visit, assets = self.visit, self.renderer.assets
        shared = kind in _ASSETS and request.method == "GET"
        # Nothing passes from a page that may reach an address to one that may not.
        key = (visit.lease.run, visit.lease.host, visit.may_lead_to_private, request.url)
        if shared and (kept := assets.get(key)):
            return kept
        request.meta[NOT_A_PAGE] = kind in _ASSETS or not self.matters(request.url)
        request.meta["dont_obey_robotstxt"] = True
        needed = kind not in ("stylesheet", "probe") and self.matters(request.url)
        try:
            await self._ask_robots(request.url)
            response = await side_download(self.renderer.node, visit, request)
        except NodeBlocked:
            raise
        except Exception as error:
            if needed:
                self._note(error, request.url)
            return None
        if needed and (fault := retries.of_status(response, 1)):
            self._note(fault, request.url)
        if shared:
            assets.offer(key, response)
        if self.seen:
            await self.seen(response)
        return response

    async def _ask_robots(self, url: str) -> None:
        """Here, as the middleware would wait out a dead proxy while the page's time runs."""
        current.set(self.visit)
        if self.obey_robots and self.visit.task.obey_robots:
            robots = self.renderer.node.robots
            if not (robots.known(url) or await robots.load(url, 1)).allow(url):
                raise LeftOut(Outcome.ROBOTS, "robots.txt disallows it")

    def _note(self, error: Exception, url: str) -> None:
        if isinstance(error, LeftOut):
            if error.outcome is Outcome.ROBOTS:
                self.lack = "robots.txt disallows a part of it"
            self.visit.leave_out(error.outcome, str(error), Link(url))
            return
        if isinstance(error, NotNow):
            error = TryAgain("robots.txt can't be read")
        if isinstance(fault := retries.of_error(error, 1), TryAgain):
            reason = f"a part of it from {host_of(url)} failed: {fault}"
            self.fault = self.fault or TryAgain(reason, hold=fault.hold, free=fault.free)
        else:
            self.lack = f"a part of it from {host_of(url)} failed: {fault}"


class Renderer:
    def __init__(self, node: Node) -> None:
        self.node, settings = node, node.crawler.settings
        self.browser = Browser(
            settings.get("FOCUSCRAWL_BROWSER"),
            settings.getint("FOCUSCRAWL_BROWSER_PAGES", OPEN_PAGES),
            settings.getint("FOCUSCRAWL_BROWSER_LIFE_PAGES", PAGES_PER_BROWSER),
        )
        self.assets = _Assets()
        self.user_agent: str = node.crawler.settings["USER_AGENT"] or "focuscrawl"
        self.max_bytes = node.crawler.settings.getint("DOWNLOAD_MAXSIZE")

    async def start(self, visit: Visit) -> None:
        try:
            await self.browser.start()
        except NoBrowserError as error:
            await self._without_browser(visit, error)
        clear_blocker(self.node, visit.task.name, NO_BROWSER)

    async def _without_browser(self, visit: Visit, error: NoBrowserError) -> NoReturn:
        """A task that asks for a browser waits for one. Under `render: auto` the run goes on."""
        if visit.task.rendering or visit.link.way is not Way.BROWSER or self.node.closing:
            await report_blocker(self.node, visit, str(error))
        raise PageError(str(error).replace(NO_BROWSER, DRAWN_WITHOUT_BROWSER))

    async def render(
        self,
        requests: PageRequests,
        render: Render,
        first: Response,
        cookies: Sequence[Cookie] = (),
        storage: Sequence[Any] = (),
    ) -> tuple[Response, str | None]:
        """The page, and why it may not be whole. A script that leaves the page gives a redirect,
        so that the next one passes its host's gate and has its own URL."""
        from focuscrawl.access.browser.drawing import Order, draw
        from focuscrawl.access.browser.tab import Tab

        visit, spider = requests.visit, cast(Any, self.node.spider)
        assert visit.request
        task, link = visit.task, visit.link
        explores = is_explored(task, link, render) and spider.collects_jobs
        explores = explores and not spider.callback_for(link)
        order = Order(task, link, render, explores, visit.lease.delay, self.max_bytes)
        agent = (visit.request.headers.get(b"User-Agent") or b"").decode(errors="replace")
        sent = pairs_in(visit.request.headers.get(b"Cookie"))
        tab = Tab(first, requests)
        try:
            drawn = await draw(
                self.browser, tab, order, agent or self.user_agent, sent, cookies, storage
            )
        except NoBrowserError as error:
            await self._without_browser(visit, error)
        except TryAgain:
            if self.node.closing:  # the signal may have reached the browser too
                raise NodeBlocked from None
            raise
        if isinstance(drawn, Response):
            return drawn, None
        if requests.fault and link.retries < task.limits.retries:
            raise requests.fault
        drawn.trace.lack = str(requests.fault or requests.lack or drawn.trace.lack)
        return drawn.response(first), drawn.trace.lack or None
