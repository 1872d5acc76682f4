"""Fetches single pages outside any run, in a browser where the task or the link asks for one."""

from functools import partial

from scrapy import Request
from scrapy.http import Response

from focuscrawl.access.browser.choosing import is_explored, is_html, is_own_part, render_of
from focuscrawl.access.browser.chromium import Browser, NoBrowserError, missing
from focuscrawl.fetch import retries
from focuscrawl.fetch.client import Client
from focuscrawl.fetch.cookies import pairs_in
from focuscrawl.fetch.single import Fetcher
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Link
from focuscrawl.model.page import USER_AGENT
from focuscrawl.model.task import Task
from focuscrawl.model.urls import host_of


class RenderingFetcher(Fetcher):
    """`of_jobs` lets it load the rest of a list of jobs, as a run of `jobsite` does."""

    def __init__(self, task: Task, delay: float = 0, *, of_jobs: bool = True) -> None:
        super().__init__(task, delay)
        self.of_jobs = of_jobs
        self._lack = ""

    async def _finish(
        self, client: Client, link: Link, request: Request, response: Response
    ) -> Response:
        render = render_of(self.task, link, not self.of_jobs)
        if not (render and is_html(response)):
            return response
        if why := missing():
            raise PageError(why)
        from focuscrawl.access.browser.drawing import Order, draw
        from focuscrawl.access.browser.tab import Tab

        explores = self.of_jobs and is_explored(self.task, link, render)
        order = Order(self.task, link, render, explores, self.delay_for(link.url), client.max_bytes)
        tab, browser, self._lack = Tab(response, partial(self._part, client, link)), Browser(), ""
        try:
            sent = pairs_in(request.headers.get(b"Cookie"))
            drawn = await draw(browser, tab, order, USER_AGENT, sent)
        except NoBrowserError as error:
            raise PageError(str(error)) from None
        finally:
            await browser.close()
        if isinstance(drawn, Response):
            return drawn
        drawn.trace.lack = self._lack or drawn.trace.lack
        return drawn.response(response)

    async def _part(
        self, client: Client, page: Link, request: Request, kind: str
    ) -> Response | None:
        """One request of the page, under the guards of the page's own."""
        fault: Exception | None = None
        try:
            part = Link(request.url, private=page.private)
            await self._be_polite(client, part, wait=False)
            if host_of(part.url) == host_of(page.url) and not page.foreign:
                request.headers.update(self._headers)
            answer = await self._send(client, self.task.allow_private or page.private, request)
            fault = retries.of_status(answer, 1)
        except Exception as error:
            answer, fault = None, error
        if fault and kind not in ("stylesheet", "probe") and is_own_part(page.url, request.url):
            self._lack = f"a part of it from {host_of(request.url)} failed: {fault}"
        return answer
