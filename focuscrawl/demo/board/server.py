"""Runs the board in a background thread, and keeps its hits."""

import asyncio
import os
import socket
import threading
import time
import zlib
from contextlib import ExitStack
from typing import Any, NamedTuple, Self

from aiohttp import web
from aiohttp.typedefs import Handler

from focuscrawl.demo.board import api, catalog, feeds, members, pages
from focuscrawl.demo.board.jobs import DEAD_ID, FLAKY_ID, GBK_ID
from focuscrawl.demo.board.layout import STATE, host_of
from focuscrawl.demo.board.state import State
from focuscrawl.model.errors import InputError, UnavailableError


class Hit(NamedTuple):
    time: float  # of arrival, by time.time()
    host: int  # n of 127.0.0.n
    path: str  # with its query
    status: int


class Board:
    """`jobs` are shared out among `hosts`. Each reply waits `latency` seconds."""

    def __init__(self, jobs: int = 60, hosts: int = 1, latency: float = 0.0, port: int = 0) -> None:
        if jobs < 0 or not latency >= 0:
            raise InputError("The board's jobs and latency can't be negative")
        if not 1 <= hosts <= 254 or not 0 <= port <= 65535:
            raise InputError("The board takes 1 to 254 hosts, and a port from 0 to 65535")
        self.hosts, self.latency, self.port = hosts, latency, port
        self.hits: list[Hit] = []
        self._state = State(jobs, hosts)
        self._cleanup = ExitStack()

    def link(self, path: str, host: int = 1) -> str:
        return f"http://127.0.0.{host}:{self.port}{path}"

    @property
    def url(self) -> str:
        """The first host's first list."""
        return self.link("/jobs")

    @property
    def urls(self) -> list[str]:
        """Every host's first list. The hosts don't link to each other."""
        return [self.link("/jobs", host) for host in range(1, self.hosts + 1)]

    @property
    def dead_url(self) -> str:
        return self.link(f"/job/{DEAD_ID}")

    @property
    def flaky_url(self) -> str:
        return self.link(f"/job/{FLAKY_ID}", self._state.jobs[FLAKY_ID].host)

    @property
    def gbk_url(self) -> str:
        return self.link(f"/job/{GBK_ID}", self._state.jobs[GBK_ID].host)

    @property
    def logins(self) -> int:
        """How many logins have succeeded."""
        return self._state.logins

    def truth(self, keyword: str = "", city: str = "") -> list[dict[str, Any]]:
        """The records that a crawl should give now; with arguments, those that a search should."""
        return [
            {"url": self.link(job.path, host), **job.record()}
            for host in range(1, self.hosts + 1)
            for job in self._state.find(host, keyword, city)
        ]

    def next_day(self) -> dict[str, int]:
        """Add 3% of the jobs, change the pay of 5% and close 2%: at least one each.

        Returns the counts as `new`, `changed` and `gone`.
        """
        return self._state.next_day()

    def expire_sessions(self) -> None:
        self._state.sessions.clear()

    def start(self) -> Self:
        with ExitStack() as stack:
            sockets = [stack.enter_context(self._bind(host + 1)) for host in range(self.hosts)]
            loop = asyncio.SelectorEventLoop()
            stack.callback(loop.close)
            stopping = asyncio.Event()
            # The sockets already listen, so a request that comes early just waits.
            serving = self._serve(sockets, stopping)
            thread = threading.Thread(target=loop.run_until_complete, args=[serving], daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(loop.call_soon_threadsafe, stopping.set)
            self._cleanup = stack.pop_all()
        return self

    def stop(self) -> None:
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _bind(self, host: int) -> socket.socket:
        try:
            bound = socket.create_server((f"127.0.0.{host}", self.port), backlog=1024)
        except OSError as error:
            raise UnavailableError(
                f"The board can't listen on 127.0.0.{host}:{self.port}: "
                f"{os.strerror(error.errno or 0)}"
            ) from None
        self.port = bound.getsockname()[1]
        return bound

    async def _serve(self, sockets: list[socket.socket], stopping: asyncio.Event) -> None:
        @web.middleware
        async def record(request: web.Request, handler: Handler) -> web.StreamResponse:
            return await self._record(request, handler)

        app = web.Application(middlewares=[record, _conditional])
        app[STATE] = self._state
        for module in (pages, feeds, api, members, catalog):
            app.add_routes(module.routes)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await runner.setup()
        for bound in sockets:
            await web.SockSite(runner, bound, backlog=1024).start()
        await stopping.wait()
        await runner.cleanup()

    async def _record(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        arrived, host, status = time.time(), host_of(request), 500
        try:
            response = await handler(request)
            status = response.status
            return response
        except web.HTTPException as error:
            status = error.status
            raise
        finally:
            self.hits.append(Hit(arrived, host, request.raw_path, status))
            await asyncio.sleep(self.latency)


@web.middleware
async def _conditional(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Give a page that has a Last-Modified an ETag too, and answer 304 when it hasn't changed."""
    response = await handler(request)
    body = getattr(response, "body", None)
    if response.last_modified is None or not isinstance(body, bytes):
        return response
    response.etag = etag = f"{zlib.crc32(body):08x}"
    if request.if_none_match:
        unchanged = any(tag.value in (etag, "*") for tag in request.if_none_match)
    else:
        since = request.if_modified_since
        unchanged = since is not None and since >= response.last_modified
    if unchanged:
        validators = {name: response.headers[name] for name in ("ETag", "Last-Modified")}
        return web.Response(status=304, headers=validators)
    return response
