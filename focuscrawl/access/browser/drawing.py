"""Has the browser draw one downloaded page, for a node or for a command that tries a page."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from scrapy.http import HtmlResponse, Response

from focuscrawl.access.browser import actions
from focuscrawl.access.browser.choosing import is_own_part
from focuscrawl.access.browser.chromium import Browser
from focuscrawl.access.browser.tab import Tab
from focuscrawl.extract.document import Document
from focuscrawl.extract.drawn.trace import Trace, with_trace
from focuscrawl.fetch.cookies import Cookie
from focuscrawl.model.access import Render
from focuscrawl.model.link import Kind, Link, Way
from focuscrawl.model.task import Task
from focuscrawl.model.urls import canonical

LATE_SECONDS = 3  # that a job's page gets to draw itself, once it is quiet


class Order(NamedTuple):
    task: Task
    link: Link
    render: Render
    explores: bool
    delay: float  # the host's
    max_bytes: int


class Drawn(NamedTuple):
    html: bytes
    trace: Trace

    def response(self, first: Response) -> Response:
        headers = first.headers.copy()
        headers["Content-Type"] = "text/html; charset=utf-8"
        for name in ("Content-Length", "ETag", "Last-Modified"):  # of the page before its scripts
            headers.pop(name, None)
        body = self.html if self.trace == Trace() else with_trace(self.html, self.trace)
        return HtmlResponse(first.url, status=first.status, headers=headers, body=body)


async def draw(
    browser: Browser,
    tab: Tab,
    order: Order,
    user_agent: str,
    sent: dict[str, str],
    cookies: Sequence[Cookie] = (),
    storage: Sequence[Any] = (),
) -> Drawn | Response:
    """`sent` are the cookies that the page was asked for with. A script that leaves the page gives
    a redirect, so that the next one passes its host's gate and has its own URL."""
    first, render = tab.first, order.render
    root, known = first.urljoin("/"), {cookie["name"] for cookie in cookies}
    others = [{"name": n, "value": v, "url": root} for n, v in sent.items() if n not in known]
    matters = partial(is_own_part, first.url)
    timeout = order.task.limits.timeout
    async with tab.opened(browser, user_agent, timeout, [*others, *cookies], storage):
        lack = await actions.load(tab, render, matters)
        if order.link.way is Way.BROWSER and not render.wait_for:
            await _await_content(tab, order)
        if tab.moved_to:
            now = await tab.page.context.cookies(tab.moved_to)
            new = [cookie for cookie in now if sent.get(cookie["name"]) != cookie["value"]]
            if new or canonical(tab.moved_to) != canonical(first.url):
                return _redirect(first, tab.moved_to, new)
            tab.moved_to = None  # it only reloads
        if order.explores:
            return await _explore(tab, order, lack)
        has_more = order.link.kind is not Kind.DETAIL or render.pages == "detail"
        if has_more and (render.scroll or render.click):
            lack = await actions.load_more(tab, render, matters) or lack
        return Drawn(await tab.html(order.max_bytes), Trace(lack=lack or ""))


async def _await_content(tab: Tab, order: Order) -> None:
    """A timer may yet draw a page that is quiet and blank."""
    from focuscrawl.extract.drawn.shells import is_blank

    deadline = time.monotonic() + LATE_SECONDS
    while not tab.moved_to and time.monotonic() < deadline:
        if not is_blank(Document(tab.first.url, await tab.html(order.max_bytes))):
            return
        await actions.settle(tab, order.render.wait)


async def _explore(tab: Tab, order: Order, lack: str | None) -> Drawn:
    from focuscrawl.access.browser.exploring import Explorer

    task, link = order.task, order.link
    anonymous = not (task.login or task.headers or link.headers or link.cookies)
    explorer = Explorer(
        tab, link, order.render, delay=order.delay, anonymous=anonymous, max_bytes=order.max_bytes
    )
    html = await explorer.run()
    explorer.trace.lack = explorer.trace.lack or lack or ""
    return Drawn(html, explorer.trace)


def _redirect(first: Response, url: str, cookies: list[Cookie]) -> Response:
    given = [
        f"{cookie['name']}={cookie['value']}; Path={cookie['path']}"
        + (f"; Domain={cookie['domain']}" if cookie["domain"].startswith(".") else "")
        + ("; Secure" if cookie["secure"] else "")
        for cookie in cookies
    ]
    headers = {"Location": url, "Set-Cookie": [*first.headers.getlist(b"Set-Cookie"), *given]}
    return Response(first.url, status=303, headers=headers)
