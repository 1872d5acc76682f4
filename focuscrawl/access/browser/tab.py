"""One page in the browser. Answers each of its requests with a download that the node makes."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from html import escape
from typing import Any, NamedTuple

from playwright.async_api import Error as BrowserError
from scrapy import Request
from scrapy.http import Response

from focuscrawl.access.browser import scripts
from focuscrawl.access.browser.chromium import Browser
from focuscrawl.access.phrases import content_type
from focuscrawl.fetch.cookies import Cookie, cookies_set, header_of
from focuscrawl.fetch.errors import TryAgain
from focuscrawl.fetch.redirects import MAX_REDIRECTS, location_of, method_after
from focuscrawl.model.errors import PageError
from focuscrawl.model.urls import origin_of

MAX_REQUESTS = 500  # while a page loads, and again for each scroll or click
MAX_WATCHED_BYTES = 32 * 2**20  # of the answers to its scripts that are kept
AT_ONCE = 6  # as in a browser

# Pictures, fonts, media and beacons add nothing to a page's text.
_NEEDED = frozenset({"document", "script", "stylesheet", "xhr", "fetch"})
_NOT_SENT = frozenset({"host", "content-length", "accept-encoding", "connection", "user-agent"})
_NOT_SHOWN = frozenset(
    {"content-length", "content-encoding", "transfer-encoding", "content-disposition"}
)
PROBE = "probe"  # the kind of a request that is ours, so that the page doesn't miss its answer

# Makes a request, whose kind is given, and follows no redirect. None if it got no answer; what it
# raises ends the whole page.
Fetch = Callable[[Request, str], Awaitable[Response | None]]


class Watched(NamedTuple):
    """A request of the page's scripts, and its answer."""

    url: str
    method: str
    headers: dict[str, str]
    body: bytes
    answer: Response


class Tab:
    """`first` is the page's own answer, which has been downloaded already. A tab that `roams`
    follows the page to others; any other only notes where it wanted to go, in `moved_to`."""

    page: Any

    def __init__(self, first: Response, fetch: Fetch, *, roams: bool = False) -> None:
        self.first, self.fetch, self.roams = first, fetch, roams
        self.document = first  # the one that it shows
        self.calls: list[Watched] = []
        self._room = MAX_WATCHED_BYTES
        self.moved_to: str | None = None
        self.started = 0  # requests so far
        self.allowed = MAX_REQUESTS
        self.pending: dict[int, Any] = {}  # the browser's requests, by their number
        self._shown = False
        self._jobs: set[asyncio.Task[Any]] = set()
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._fault: Exception | None = None

    @property
    def status(self) -> int:
        return self.document.status

    @asynccontextmanager
    async def opened(
        self,
        browser: Browser,
        user_agent: str,
        timeout: float,
        cookies: Iterable[Cookie] = (),
        storage: Iterable[Any] = (),
    ) -> AsyncIterator[None]:
        """Within it `page` is there. `timeout` runs from the start, and anew from each `step`."""

        options: dict[str, Any] = {
            "user_agent": user_agent,
            "service_workers": "block",
            "accept_downloads": False,
        }
        if origins := list(storage):
            options["storage_state"] = {"cookies": [], "origins": origins}
        self._timeout = timeout
        async with browser.page(options) as open_page:
            try:
                async with asyncio.timeout(timeout) as self._clock:
                    self.page = await open_page()
                    self.page.set_default_timeout(0)  # the tab keeps the time
                    await self.page.route("**", self._route)
                    await self._add_cookies(cookies)
                    await self.page.goto(self.first.url, wait_until="commit", timeout=0)
                    yield
            except TimeoutError:
                raise self._fault or TryAgain("the page took too long in the browser") from None
            except Exception as error:
                # A dead driver gives a bare Exception. Their texts may repeat what was typed.
                if isinstance(error, BrowserError) or type(error) is Exception:
                    raise self._fault or TryAgain("the browser failed on it", free=True) from None
                raise
            finally:
                self.allowed = 0
                for job in self._jobs:
                    job.cancel()

    def step(self, longer_by: float = 0) -> None:
        self.check()
        self.allowed = self.started + MAX_REQUESTS
        self._clock.reschedule(asyncio.get_running_loop().time() + self._timeout + longer_by)

    def check(self) -> None:
        if self._fault:
            raise self._fault

    async def html(self, max_bytes: int) -> bytes:
        text = await self.page.evaluate(scripts.SNAPSHOT, [max_bytes, self.document.url])
        self.check()
        if text is None or len(body := text.encode(errors="replace")) > max_bytes:
            raise PageError("the body is over the size limit")
        return body

    async def _add_cookies(self, cookies: Iterable[Cookie]) -> None:
        if not (cookies := list(cookies)):
            return
        try:
            await self.page.context.add_cookies(cookies)
        except BrowserError:  # it refuses all if one is malformed
            for cookie in cookies:
                with suppress(BrowserError):
                    await self.page.context.add_cookies([cookie])

    async def _route(self, route: Any, asked: Any) -> None:
        # Its own task, so that cancelling it leaves Playwright's alone.
        job = asyncio.create_task(self._answer(asked))
        self._jobs.add(job)
        job.add_done_callback(self._jobs.discard)
        await asyncio.wait([job])
        answer = None
        if not job.cancelled():
            if isinstance(error := job.exception(), Exception):
                self._fault = self._fault or error
            else:
                answer = job.result()
        with suppress(Exception):  # the page has been closed, or the browser has died
            await (route.fulfill(**answer) if answer else route.abort())

    async def _answer(self, asked: Any) -> dict[str, Any] | None:
        leaves = asked.is_navigation_request() and asked.frame is self.page.main_frame
        if leaves and not self._shown:
            self._shown = True
            return _shown(self.first, document=True)
        if leaves and not self.roams:
            if asked.method == "GET":
                self.moved_to = self.moved_to or asked.url
            return {"status": 204}  # which keeps the page as it is
        wanted = asked.resource_type in _NEEDED and asked.url.startswith(("http:", "https:"))
        if not wanted or self.started >= self.allowed:
            return None
        self.started += 1
        self.pending[number := self.started] = asked
        try:
            async with self._slots:
                response = await self._download(asked)
        finally:
            del self.pending[number]
        if response is None:
            return None
        if target := location_of(response):
            # The browser would follow a real redirect without asking, and find no network.
            body = f'<meta http-equiv="refresh" content="0;url={escape(target)}" data-passing>'
            return {"content_type": "text/html", "body": body}
        if leaves:
            self.document = response
        return _shown(response, document=asked.resource_type == "document")

    async def _download(self, asked: Any) -> Response | None:
        sent = await asked.all_headers()
        headers = {
            name: value
            for name, value in sent.items()
            # The hints name the browser, and the user agent says who is really asking.
            if name not in _NOT_SENT and not name.startswith((":", "sec-ch-"))
        }
        call = asked.url, asked.method, headers, asked.post_data_buffer or b""
        response = await self.ask(*call, asked.resource_type)
        if response and asked.resource_type in ("xhr", "fetch") and response.status < 300:
            self._room -= len(response.body)
            if self._room > 0:
                self.calls.append(Watched(*call, response))
        return response

    async def ask(
        self, url: str, method: str, headers: dict[str, str], body: bytes, kind: str
    ) -> Response | None:
        """Follows redirects, but for a document's, whose URL the browser must know."""
        headers, home = dict(headers), True
        for _ in range(MAX_REDIRECTS):
            request = Request(url, None, method, headers, body, meta={"verbatim_url": True})
            response = await self.fetch(request, kind)
            if response is None or not 300 <= response.status < 400:
                return response
            if (target := location_of(response)) is None:
                return None
            await self._add_cookies(cookies_set(response))
            if method_after(method, response.status) != method:
                method, body = "GET", b""
                headers.pop("content-type", None)
            if kind == "document" and method == "GET":
                return response
            # The page reads the answer as its own, so another origin gets no credentials.
            home = home and origin_of(target) == origin_of(url)
            url = target
            headers.pop("cookie", None)
            if not home:
                headers.pop("authorization", None)
            elif cookies := await self.page.context.cookies(url):
                pairs = ((cookie["name"], cookie["value"]) for cookie in cookies)
                headers["cookie"] = header_of(pairs).decode("latin-1")
        return None


def _shown(response: Response, *, document: bool) -> dict[str, Any]:
    headers = {}
    for raw, values in response.headers.items():
        if (name := raw.decode("latin-1").lower()) not in _NOT_SHOWN:
            headers[name] = (
                (b"\n" if name == "set-cookie" else b", ").join(values).decode("latin-1")
            )
    if document:
        kind = content_type(response)
        # A browser would offer to save any other type.
        headers["content-type"] = kind if "html" in kind or "json" in kind else "text/html"
        with suppress(UnicodeDecodeError):
            if not response.body.decode().isascii():  # as in extraction, this outranks a label
                headers["content-type"] = "text/html; charset=utf-8"
    return {"status": response.status, "headers": headers, "body": response.body}
