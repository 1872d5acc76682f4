"""Downloads for a task that has proxies, a login, a browser or a block page to watch for."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.http import Response

from focuscrawl.access.browser.choosing import is_html, render_of
from focuscrawl.access.browser.rendering import NOT_A_PAGE, PageRequests, Renderer
from focuscrawl.access.login.session import Pass, RunLogin
from focuscrawl.access.phrases import find_phrase
from focuscrawl.access.proxies.sending import Proxying
from focuscrawl.fetch import bodies, retries
from focuscrawl.fetch.errors import TryAgain
from focuscrawl.frontier.work import Health
from focuscrawl.model.access import Render
from focuscrawl.model.proxies import Proxy
from focuscrawl.model.variables import VariableError
from focuscrawl.node.blockers import NodeBlocked, report_blocker
from focuscrawl.node.node import Node
from focuscrawl.node.visit import Visit

SWEEP_SECONDS = 1.0

Transfer = Callable[[Visit, Request, Proxy | None], Awaitable[Response]]


@dataclass
class _Run:
    proxying: Proxying | None
    login: RunLogin | None


class Access:
    """Every page is first downloaded in the plain way, also one that is then rendered. So its
    send time, status, redirects and size are treated alike."""

    def __init__(self, node: Node, transfer: Transfer) -> None:
        self.node, self._transfer = node, transfer
        self.renderer = Renderer(node)
        self._runs: dict[str, _Run] = {}
        self._sweeper = node.loop.create_task(self._sweep())

    async def close(self) -> None:
        self._sweeper.cancel()
        for name in list(self._runs):
            await self._forget(name)
        await self.renderer.browser.close()

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            for name in self._runs.keys() - self.node.active:
                await self._forget(name)

    async def _forget(self, name: str) -> None:
        if proxying := self._runs.pop(name).proxying:
            await proxying.close()

    async def _run_of(self, visit: Visit) -> _Run:
        task, name = visit.task, visit.lease.run
        if name not in self._runs:
            try:
                proxying = Proxying(self.node, visit) if task.proxies else None
            except VariableError as error:
                await report_blocker(self.node, visit, str(error))
            except ValueError as error:
                await report_blocker(
                    self.node, visit, f"a variable under `proxies` is wrong: {error}"
                )
            login = RunLogin(self.renderer, name, task.login) if task.login else None
            self._runs[name] = _Run(proxying, login)
        return self._runs[name]

    async def download(self, visit: Visit, request: Request) -> Response:
        run = await self._run_of(visit)
        if request is not visit.request:
            return await self._send(run, visit, request)
        spider: Any = self.node.spider
        if render := render_of(visit.task, visit.link, spider.holds_record(visit.link)):
            if not self.renderer.browser.ready:
                await self.renderer.start(visit)
                raise NodeBlocked  # its send time has passed
            if visit.known:  # a page's source stays the same while what its scripts load changes
                visit.known = None
                request.headers.pop(b"If-None-Match", None)
                request.headers.pop(b"If-Modified-Since", None)
        login = run.login
        held = await login.admit(visit, request) if login else None
        revision = held.revision if held else 0
        response = await self._send(run, visit, request)
        lack = None
        if render and is_html(response):
            response, lack = await self._render(run, visit, render, response, held)
        if run.proxying:
            run.proxying.delivered(visit)
        if login and held and (restart := await login.review(held, revision, visit, response)):
            return restart
        if lack:
            # Without its URL, or there would be one warning for each page.
            visit.ack.warnings.append(f"a rendered page may not be whole: {lack}")
            visit.missed_links()
        return response

    async def _render(
        self, run: _Run, visit: Visit, render: Render, first: Response, held: Pass | None
    ) -> tuple[Response, str | None]:
        requests = PageRequests(self.renderer, visit, first.url)
        if held and run.login:
            requests.seen = partial(run.login.watch, held, requests)
            page, lack = await self.renderer.render(
                requests, render, first, held.jar.cookies, held.storage
            )
        else:
            page, lack = await self.renderer.render(requests, render, first)
        if reason := _block_in(visit, page):
            raise run.proxying.banned(visit, reason) if run.proxying else _blocked(visit, reason)
        if not (run.login and requests.turned_away):
            return page, lack
        if run.login.may_help(visit, requests.turned_away):
            return Response(first.url, status=401), None
        return page, "the site wants a login for a part of it"

    async def _send(self, run: _Run, visit: Visit, request: Request) -> Response:
        async def transfer(proxy: Proxy | None) -> Response:
            response = await self._transfer(visit, request, proxy)
            # Ahead of the middleware that would do it, as the text is needed here.
            return bodies.unpacked(request, response, self.renderer.max_bytes)

        def blocked(response: Response) -> str | None:
            return None if request.meta.get(NOT_A_PAGE) else _block_in(visit, response)

        if run.proxying:
            return await run.proxying.send(visit, request, transfer, blocked)
        response = await transfer(None)
        if reason := blocked(response):
            raise _blocked(visit, reason, retries.retry_after(response))
        return response


def _block_in(visit: Visit, response: Response) -> str | None:
    phrase = find_phrase(visit.task.block_text, response)
    return phrase and f"the site showed its block page ({phrase[:80]!r})"


def _blocked(visit: Visit, reason: str, asked: float | None = None) -> TryAgain:
    """With no other address to come from, the host is left alone for a while."""
    tries = visit.link.retries
    hold = max(asked or 0, retries.pause_before(tries))
    return TryAgain(reason, Health.UNKNOWN if tries else Health.BAD, hold=hold)
