"""The node's Chromium, through scrapy-playwright: started when needed, and again if it dies.

It has no network of its own. Each request of a page is intercepted and made by the node (see
tab.py), so proxies, robots.txt, the address guard and the size limit hold there as anywhere.
"""

import asyncio
import itertools
import logging
import os
import shutil
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from focuscrawl.model.errors import FocusError

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

logger = logging.getLogger(__name__)

OPEN_PAGES = 4
PAGES_PER_BROWSER = 500  # then a new one takes over, which returns whatever the old one leaked
START_SECONDS, CLOSE_SECONDS, RETRY_SECONDS = 60, 10, 30
NO_BROWSER = "the task needs a browser"

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # What isn't intercepted, such as a WebSocket, goes to a proxy whose name never resolves.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]


class NoBrowserError(FocusError):
    pass


def _program(chosen: str | None) -> str | None:
    return next(filter(None, map(shutil.which, [chosen] if chosen else _PROGRAMS)), None)


def missing(program: str | None = None) -> str | None:
    """What to install, if pages can't be rendered here. `program` overrides FOCUSCRAWL_BROWSER."""
    chosen = program or os.environ.get("FOCUSCRAWL_BROWSER")
    steps = []
    if not (find_spec("scrapy_playwright") and find_spec("playwright")):
        steps.append("install the `browser` extra (in a clone: pip install '.[browser]')")
    if not _program(chosen):
        steps.append(
            f"FOCUSCRAWL_BROWSER is {chosen}, which is no program; install Chromium or correct it"
            if chosen
            else "install Chromium (apt install chromium), or name it in FOCUSCRAWL_BROWSER"
        )
    return f"{NO_BROWSER}: {', and '.join(steps)}" if steps else None


class _Instance:
    """One Chromium and its driver. It is never restarted: a dead one is replaced whole."""

    def __init__(self, crawler: "Crawler", program: str, *, sandbox: bool) -> None:
        from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

        self.handler: Any = ScrapyPlaywrightDownloadHandler(crawler)
        config = self.handler.config
        config.target_closed_max_retries, config.restart_disconnected_browser = 0, False
        config.navigation_timeout_ms = 0  # the tab keeps the time
        config.cdp_url = config.connect_url = None
        config.browser_type_name = "chromium"
        config.launch_options = {
            "executable_path": program,
            "args": _FLAGS,
            "chromium_sandbox": sandbox,
            # The node ends it, after the pages that are open.
            **dict.fromkeys(("handle_sigint", "handle_sigterm", "handle_sighup"), False),
        }
        # The handler would start these with the engine, in every node.
        self.provider = self.handler.browser_provider = self.handler.browser_provider_cls(config)
        self.opened = self.open = 0
        self.broken = False

    async def start(self) -> None:
        await self.provider.start()
        self.handler.browser = await self.provider.launch_browser()

    @property
    def alive(self) -> bool:
        return not self.broken and bool(self.handler.browser.is_connected())

    async def close(self) -> None:
        # Stopping the driver also ends a browser that no longer answers.
        for step in (self.handler.close, self.provider.close):
            with suppress(Exception):
                await asyncio.wait_for(step(), CLOSE_SECONDS)


class Browser:
    def __init__(self, crawler: "Crawler") -> None:
        self.crawler = crawler
        settings = crawler.settings
        self._chosen = settings.get("FOCUSCRAWL_BROWSER") or os.environ.get("FOCUSCRAWL_BROWSER")
        pages = settings.getint("FOCUSCRAWL_BROWSER_PAGES", OPEN_PAGES)
        self._life = max(1, settings.getint("FOCUSCRAWL_BROWSER_LIFE_PAGES", PAGES_PER_BROWSER))
        self._slots = asyncio.Semaphore(max(1, pages))
        self._sandbox = hasattr(os, "geteuid") and os.geteuid() != 0  # root can't have one
        self._instance: _Instance | None = None
        self._instances: set[_Instance] = set()
        self._starting: asyncio.Task[None] | None = None
        self._failure: tuple[float, str] = (0, "")
        self._chores: set[asyncio.Task[None]] = set()
        self._names = (f"page-{number}" for number in itertools.count())

    @property
    def ready(self) -> bool:
        return bool(self._instance and self._instance.alive)

    async def start(self) -> _Instance:
        """Raises NoBrowserError."""
        while not (self._instance and self.ready and self._instance.opened < self._life):
            if time.monotonic() < self._failure[0]:
                raise NoBrowserError(self._failure[1])
            if self._starting is None or self._starting.done():
                self._starting = asyncio.create_task(self._replace())
            await asyncio.shield(self._starting)
        return self._instance

    async def _replace(self) -> None:
        old, self._instance = self._instance, None
        if old and not old.open:
            await self._end(old)
        if why := missing(self._chosen):
            self._failure = (time.monotonic() + 1, why)
            return
        program = str(_program(self._chosen))
        for sandbox in dict.fromkeys((self._sandbox, False)):
            instance = _Instance(self.crawler, program, sandbox=sandbox)
            self._instances.add(instance)
            try:
                await asyncio.wait_for(instance.start(), START_SECONDS)
            except Exception as error:
                await self._end(instance)
                if sandbox and "sandbox" in str(error).lower():
                    logger.warning("Chromium's sandbox doesn't work here; it runs without one")
                    continue
                logger.warning("%s doesn't start: %s", program, error)
                why = f"{NO_BROWSER}, and {program} doesn't start; the node's log says why"
                self._failure = (time.monotonic() + RETRY_SECONDS, why)
            else:
                self._instance, self._sandbox = instance, sandbox
            return

    async def _end(self, instance: _Instance) -> None:
        if instance in self._instances:
            await instance.close()
            self._instances.discard(instance)

    @asynccontextmanager
    async def page(
        self, url: str, options: dict[str, Any], prepare: Callable[[Any], Awaitable[None]]
    ) -> AsyncIterator[Callable[[], Awaitable[Any]]]:
        """Waits for a free place, and gives a function that opens the page. Each page has a
        context of its own, so nothing of it outlives it."""
        from scrapy import Request

        async def no_content() -> str:
            return ""

        async def on_page(page: Any, _: Request) -> None:
            # The handler would read the page as soon as it is there, whatever its size, and fail
            # on half an emoji. The tab reads it when it is ready.
            page.content = no_content
            await prepare(page)

        name = next(self._names)
        meta = {
            "playwright": True,
            "playwright_context": name,
            "playwright_context_kwargs": options,
            "playwright_include_page": True,
            "playwright_page_init_callback": on_page,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
            "verbatim_url": True,
        }
        request = Request(url, meta=meta)
        async with self._slots:
            instance = await self.start()
            instance.opened += 1
            instance.open += 1

            async def open_page() -> Any:
                await instance.handler.download_request(request)
                return request.meta["playwright_page"]

            try:
                yield open_page
            finally:
                chore = asyncio.create_task(self._tidy(instance, name))
                self._chores.add(chore)
                chore.add_done_callback(self._chores.discard)
                await asyncio.shield(chore)

    async def _tidy(self, instance: _Instance, name: str) -> None:
        try:
            # Without a context, it was cut short while making one, or can't make any.
            context = instance.handler.context_wrappers[name].context
            await asyncio.wait_for(context.close(), CLOSE_SECONDS)
        except Exception:
            instance.broken = True
        instance.open -= 1
        if not instance.open and (instance is not self._instance or not instance.alive):
            await self._end(instance)

    async def close(self) -> None:
        self._failure = (float("inf"), "the node is stopping")
        if self._starting:
            self._starting.cancel()
        await asyncio.gather(*filter(None, [self._starting, *self._chores]), return_exceptions=True)
        for instance in list(self._instances):
            await self._end(instance)
