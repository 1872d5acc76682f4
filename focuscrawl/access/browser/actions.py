"""What is done on a page in the browser: waiting, scrolling, clicking and logging in."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import Error as BrowserError
from playwright.async_api import TimeoutError as BrowserTimeoutError

from focuscrawl.access.browser import scripts
from focuscrawl.access.browser.tab import Tab
from focuscrawl.access.login.forms import LoginError
from focuscrawl.model.access import Login, Render, is_selector
from focuscrawl.model.errors import PageError

QUIET_MS = 250
AFTER_READY_SECONDS = 2  # that a page gets to go quiet once `wait_for` is there
IDLE_STEPS = 3  # in a row that bring nothing, before the list counts as whole
LOGIN_SECONDS = 15  # for the form to appear, and for the site to act on it


async def _sizes(tab: Tab, pause: int = QUIET_MS) -> tuple[int, int]:
    """The numbers of elements before and after the pause, or -1 while the page is loading."""
    try:
        before, after = await tab.page.evaluate(scripts.SIZES, pause)
    except BrowserError as error:
        if not tab.roams or "navigat" not in error.message:
            raise
        before = after = -1
    tab.check()
    return before, after


async def settle(tab: Tab, seconds: float, since: int = 0) -> int:
    """Wait until the page stops changing, and its requests after number `since` have ended."""
    deadline, size = time.monotonic() + seconds, -1
    while not tab.moved_to:
        busy, started = any(number > since for number in tab.pending), tab.started
        before, size = await _sizes(tab)
        is_quiet = not busy and (before, started) == (size, tab.started)
        if size >= 0 and (is_quiet or time.monotonic() > deadline):
            break
    return size


def _elements(tab: Tab, selector: str) -> Any:
    return tab.page.locator(f"css={selector}")


async def _appears(tab: Tab, selector: str, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    try:
        while not await _elements(tab, selector).count():
            if tab.moved_to or time.monotonic() > deadline:
                return False
            await _sizes(tab, 100)
    except BrowserError as error:
        if "selector" in error.message:
            raise PageError(f"the browser doesn't know the selector {selector}") from None
        raise
    return True


async def load(tab: Tab, render: Render, matters: Callable[[str], bool]) -> str | None:
    """Wait until the page is ready. Returns why it may not be whole."""
    tab.step(render.wait)
    if not render.wait_for:
        await settle(tab, render.wait)
        return _unanswered(tab, render, matters)
    if not await _appears(tab, render.wait_for, render.wait):
        return f"`wait_for` found no {render.wait_for} within {render.wait:g} s"
    await settle(tab, AFTER_READY_SECONDS)
    return None


async def load_more(tab: Tab, render: Render, matters: Callable[[str], bool]) -> str | None:
    """Scroll and click until nothing more comes. Returns why the page may not be whole."""
    most, steps, idle = (await _sizes(tab, 0))[1], 0, 0
    while idle < IDLE_STEPS:
        if steps >= render.max_steps and not await _was_last(tab, render):
            return f"scrolling and clicking stopped at `max_steps`, which is {render.max_steps}"
        tab.step(render.wait)
        since = tab.started
        if render.scroll:
            await tab.page.evaluate(scripts.SCROLL)
        if render.click and await _appears(tab, render.click, 0):
            await _elements(tab, render.click).evaluate_all(scripts.CLICK_LAST)
        size = await settle(tab, render.wait, since)
        if tab.moved_to:
            return "`click` leads to another page; follow it with `list.next` instead"
        if size > most:
            most, steps, idle = size, steps + 1, 0
        elif late := _unanswered(tab, render, matters, since):
            return late
        else:
            idle += 1
    return None


async def _was_last(tab: Tab, render: Render) -> bool:
    return not render.scroll and not await _appears(tab, str(render.click), 0)


def _unanswered(
    tab: Tab, render: Render, matters: Callable[[str], bool], since: int = 0
) -> str | None:
    if any(number > since and matters(asked.url) for number, asked in tab.pending.items()):
        return f"it was still loading after `wait`, which is {render.wait:g} s"
    return None


async def send_form(tab: Tab, login: Login, fields: dict[str, str]) -> None:
    tab.step(LOGIN_SECONDS)
    await settle(tab, LOGIN_SECONDS)  # or a script that isn't there yet would miss the typing
    within = _elements(tab, login.form) if login.form else tab.page
    patience = LOGIN_SECONDS * 1000

    def find(selector: str) -> Any:
        return within.locator(f"css={selector}").filter(visible=True).first

    what, last = "", None
    try:
        for name, value in fields.items():
            tab.step(LOGIN_SECONDS)
            what = f"field {name}"
            quoted = json.dumps(name, ensure_ascii=False)
            field = find(name if is_selector(name) else f"[name={quoted}]")
            kind = await field.evaluate("field => field.type", timeout=patience)
            if kind in ("checkbox", "radio"):
                await field.set_checked(value.lower() not in ("", "0", "false"), timeout=patience)
            elif str(kind).startswith("select"):
                await field.select_option(value, timeout=patience)
            else:
                await (last := field).fill(value, timeout=patience)
        what = f"button {login.submit or ''}".strip()
        if login.submit or last is None:
            await find(login.submit or "[type=submit]").click(timeout=patience, no_wait_after=True)
        else:
            await last.press("Enter", timeout=patience, no_wait_after=True)
    except BrowserTimeoutError:
        tab.check()
        raise LoginError(f"the page has no {what} that can be used") from None


async def await_login(tab: Tab, check: Callable[[bytes], None], max_bytes: int) -> None:
    """Until `check` raises no LoginError: a script may take a while to show the result."""
    tab.step(LOGIN_SECONDS)
    await settle(tab, LOGIN_SECONDS)
    for _ in range(10):
        with suppress(LoginError, BrowserError):
            return check(await tab.html(max_bytes))
        await asyncio.sleep(QUIET_MS / 1000)
        await settle(tab, AFTER_READY_SECONDS)
    return check(await tab.html(max_bytes))
