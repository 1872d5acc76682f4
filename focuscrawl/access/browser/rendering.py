"""Turns a downloaded page into what a browser makes of it."""

import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Sequence
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from focuscrawl.access.browser.chromium import NO_BROWSER, Browser, NoBrowserError
from focuscrawl.access.phrases import content_type
from focuscrawl.extract.document import Document
from focuscrawl.fetch import retries
from focuscrawl.fetch.cookies import Cookie, pairs_in
from focuscrawl.fetch.errors import LeftOut, NotNow, TryAgain
from focuscrawl.model.access import Render
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.run import Outcome
from focuscrawl.model.task import Task
from focuscrawl.model.urls import canonical, host_of
from focuscrawl.node.blockers import NodeBlocked, clear_blocker, report_blocker
from focuscrawl.node.node import Node
from focuscrawl.node.visit import Visit, current

CACHE_BYTES, CACHE_SECONDS = 32 * 1024 * 1024, 600
NOT_A_PAGE = "focuscrawl_not_a_page"  # in meta: its text isn't searched for `block_text`

_ASSETS = ("script", "stylesheet")
_USUAL = Render()


def render_of(task: Task, link: Link, holds_record: bool) -> Render | None:
    """How the link's page is rendered, if it is."""
    if not task.render or link.kind in (Kind.SITEMAP, Kind.FEED):
        return None
    render = task.render if isinstance(task.render, Render) else _USUAL
    if link.kind is Kind.PAGE and not task.list and (task.detail or holds_record):
        return render  # such a task's pages are lists and details at once
    role = "detail" if link.kind is Kind.DETAIL else "list"
    return render if render.pages in ("all", role) else None


def is_html(response: Response) -> bool:
    if not 200 <= response.status < 300 or not response.body:
        return False
    return Document(response.url, response.body, content_type(response)).format == "html"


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
        self.site = (urlsplit(url).hostname or "").removeprefix("www.")
        self.fault: TryAgain | None = None  # of a part that the page probably needs
        self.lack: str | None = None  # likewise, but trying again won't help

    def matters(self, url: str) -> bool:
        """Another site's advertising and statistics fail all the time."""
        return f".{urlsplit(url).hostname}".endswith(f".{self.site}")

    async def __call__(self, request: Request, kind: str) -> Response | None:
        visit, assets = self.visit, self.renderer.assets
        shared = kind in _ASSETS and request.method == "GET"
        # Nothing passes from a page that may reach an address to one that may not.
        key = (visit.lease.run, visit.lease.host, visit.may_lead_to_private, request.url)
        if shared and (kept := assets.get(key)):
            return kept
        request.meta[NOT_A_PAGE] = kind in _ASSETS or not self.matters(request.url)
        request.meta["dont_obey_robotstxt"] = True
        needed = kind != "stylesheet" and self.matters(request.url)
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
        self.node = node
        self.browser = Browser(node.crawler)
        self.assets = _Assets()
        self.user_agent: str = node.crawler.settings["USER_AGENT"] or "focuscrawl"
        self.max_bytes = node.crawler.settings.getint("DOWNLOAD_MAXSIZE")

    async def start(self, visit: Visit) -> None:
        try:
            await self.browser.start()
        except NoBrowserError as error:
            await report_blocker(self.node, visit, str(error))
        clear_blocker(self.node, visit.task.name, NO_BROWSER)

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
        from focuscrawl.access.browser import actions
        from focuscrawl.access.browser.tab import Tab

        visit = requests.visit
        assert visit.request
        sent = pairs_in(visit.request.headers.get(b"Cookie"))
        root, known = first.urljoin("/"), {cookie["name"] for cookie in cookies}
        others = [{"name": n, "value": v, "url": root} for n, v in sent.items() if n not in known]
        agent = (visit.request.headers.get(b"User-Agent") or b"").decode(errors="replace")
        tab, timeout = Tab(first, requests), visit.task.limits.timeout
        has_more = visit.link.kind is not Kind.DETAIL or render.pages == "detail"
        try:
            async with tab.opened(
                self.browser, agent or self.user_agent, timeout, [*others, *cookies], storage
            ):
                lack = await actions.load(tab, render, requests.matters)
                if tab.moved_to:
                    now = await tab.page.context.cookies(tab.moved_to)
                    new = [cookie for cookie in now if sent.get(cookie["name"]) != cookie["value"]]
                    if new or canonical(tab.moved_to) != canonical(first.url):
                        return _redirect(first, tab.moved_to, new), None
                    tab.moved_to = None  # it only reloads
                if has_more and (render.scroll or render.click):
                    lack = await actions.load_more(tab, render, requests.matters) or lack
                await actions.keep_base(tab)
                body = await tab.html(self.max_bytes)
        except NoBrowserError as error:
            await report_blocker(self.node, visit, str(error))
        except TryAgain:
            if self.node.closing:  # the signal may have reached the browser too
                raise NodeBlocked from None
            raise
        if requests.fault and visit.link.retries < visit.task.limits.retries:
            raise requests.fault
        headers = first.headers.copy()
        headers["Content-Type"] = "text/html; charset=utf-8"
        for name in ("Content-Length", "ETag", "Last-Modified"):  # of the page before its scripts
            headers.pop(name, None)
        page = HtmlResponse(first.url, status=first.status, headers=headers, body=body)
        return page, str(requests.fault or requests.lack or lack or "") or None


def _redirect(first: Response, url: str, cookies: list[Cookie]) -> Response:
    given = [
        f"{cookie['name']}={cookie['value']}; Path={cookie['path']}"
        + (f"; Domain={cookie['domain']}" if cookie["domain"].startswith(".") else "")
        + ("; Secure" if cookie["secure"] else "")
        for cookie in cookies
    ]
    headers = {"Location": url, "Set-Cookie": [*first.headers.getlist(b"Set-Cookie"), *given]}
    return Response(first.url, status=303, headers=headers)
