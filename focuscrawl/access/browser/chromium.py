"""Chromium, through Playwright: started when needed, and again if it dies.

It has no network of its own. Each request of a page is intercepted and made by the node (see
tab.py), so proxies, robots.txt, the address guard and the size limit hold there as anywhere.
"""

import asyncio
import logging
import os
import shutil
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from importlib.util import find_spec
from typing import Any

from focuscrawl.model.errors import FocusError

logger = logging.getLogger(__name__)

OPEN_PAGES = 4
PAGES_PER_BROWSER = 500  # then a new one takes over, which returns whatever the old one leaked
START_SECONDS, CLOSE_SECONDS, RETRY_SECONDS = 60, 10, 30
NO_BROWSER = "the task needs a browser"

_PROGRAMS = (
    # Chromium without its windows, which take half of a page's CPU even when none is shown.
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_FEATURES_OFF = (
    # Each page has a window of its own. These would start three more renderers for it.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,"
    "InitialWebUI,SpareRendererForSitePerProcess,RenderDocument,BackForwardCache,"
    # Those of Playwright's own list that matter here, as only the last list counts.
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,PaintHolding,ThirdPartyStoragePartitioning,"
    "AvoidUnnecessaryBeforeUnloadCheckSync,AvoidCorsURLLoaderRestartOnRedirect,AimEnabled,"
    "DestroyProfileOnBrowserClose,LensOverlay,MediaRouter,OptimizationHints,PreconnectToSearch,"
    "NetworkTimeServiceQuerying,Translate"
)
_FLAGS = [
    f"--disable-features={_FEATURES_OFF}",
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
    if not find_spec("playwright"):
        steps.append("install the `browser` extra (in a clone: pip install '.[browser]')")
    if not _program(chosen):
        steps.append(
            f"FOCUSCRAWL_BROWSER is {chosen}, which is no program; install Chromium or correct it"
            if chosen
            else "install Chromium (apt install chromium-headless-shell), "
            "or name it in FOCUSCRAWL_BROWSER"
        )
    return f"{NO_BROWSER}: {', and '.join(steps)}" if steps else None


class _Instance:
    """One Chromium and its driver. It is never restarted: a dead one is replaced whole."""

    browser: Any = None
    _driver: Any = None

    def __init__(self) -> None:
        self.opened = self.open = 0
        self.broken = False

    async def start(self, program: str, *, sandbox: bool) -> None:
        from playwright.async_api import async_playwright

        self._driver = await async_playwright().start()
        self.browser = await self._driver.chromium.launch(
            executable_path=program,
            args=_FLAGS,
            chromium_sandbox=sandbox,
            # The node ends it, after the pages that are open.
            handle_sigint=False,
            handle_sigterm=False,
            handle_sighup=False,
        )

    @property
    def alive(self) -> bool:
        return not self.broken and bool(self.browser.is_connected())

    async def close(self) -> None:
        # Stopping the driver also ends a browser that no longer answers.
        for step in (self.browser and self.browser.close, self._driver and self._driver.stop):
            with suppress(Exception):
                await asyncio.wait_for(step(), CLOSE_SECONDS)


class Browser:
    def __init__(
        self, program: str | None = None, pages: int = OPEN_PAGES, life: int = PAGES_PER_BROWSER
    ) -> None:
        self._chosen = program or os.environ.get("FOCUSCRAWL_BROWSER")
        self._life = max(1, life)
        self._slots = asyncio.Semaphore(max(1, pages))
        self._sandbox = hasattr(os, "geteuid") and os.geteuid() != 0  # root can't have one
        self._instance: _Instance | None = None
        self._instances: set[_Instance] = set()
        self._starting: asyncio.Task[None] | None = None
        self._failure: tuple[float, str] = (0, "")
        self._chores: set[asyncio.Task[None]] = set()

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
            instance = _Instance()
            self._instances.add(instance)
            try:
                await asyncio.wait_for(instance.start(program, sandbox=sandbox), START_SECONDS)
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
    async def page(self, options: dict[str, Any]) -> AsyncIterator[Callable[[], Awaitable[Any]]]:
        """Waits for a free place, and gives a function that opens a blank page. Each page has a
        context of its own, so nothing of it outlives it."""
        async with self._slots:
            instance = await self.start()
            instance.opened += 1
            instance.open += 1
            context = None

            async def open_page() -> Any:
                nonlocal context
                context = await instance.browser.new_context(**options)
                return await context.new_page()

            try:
                yield open_page
            finally:
                chore = asyncio.create_task(self._tidy(instance, context))
                self._chores.add(chore)
                chore.add_done_callback(self._chores.discard)
                await asyncio.shield(chore)

    async def _tidy(self, instance: _Instance, context: Any) -> None:
        try:
            # Without a context, it was cut short while making one, or can't make any.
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
