"""Sends one run's requests through its proxies, and never without one."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from weakref import WeakKeyDictionary

from scrapy import Request, exceptions
from scrapy.http import Response

from focuscrawl.access.proxies import pool as proxies
from focuscrawl.access.proxies.health import News, ProxyHealth
from focuscrawl.fetch.client import ProxyDownError
from focuscrawl.fetch.errors import TryAgain
from focuscrawl.model.errors import UnavailableError
from focuscrawl.model.proxies import Proxy, proxy_from
from focuscrawl.model.urls import host_of
from focuscrawl.node.blockers import NodeBlocked, clear_blocker, report_blocker
from focuscrawl.node.node import Node
from focuscrawl.node.visit import Visit

logger = logging.getLogger(__name__)

SHARE_SECONDS = 1.0
PROBE_SECONDS = 10.0
SLOW_SECONDS = 5.0  # then an unchecked proxy is probed, without waiting for the download's limit
MAX_PROBES = 32
ALL_DEAD = "all proxies are dead, so the task waits until one answers"

# These may come from the proxy or from the site.
_UNCLEAR_ERRORS = (
    exceptions.DownloadConnectionRefusedError,
    exceptions.DownloadFailedError,
    exceptions.DownloadTimeoutError,
    exceptions.ResponseDataLossError,
)
_UNCLEAR_STATUSES = (502, 503, 504)

Transfer = Callable[[Proxy], Awaitable[Response]]


class Proxying:
    def __init__(self, node: Node, visit: Visit) -> None:
        """Raises VariableError, or ValueError for a variable that holds no proxy."""
        self.node, self.run, self.task = node, visit.lease.run, visit.task
        settings = node.crawler.settings
        self.pool = proxies.Pool(
            map(proxy_from, self.task.proxies),
            max(0.1, settings.getfloat("ROTATING_PROXY_BACKOFF_BASE", proxies.FIRST_REST)),
            settings.getfloat("ROTATING_PROXY_BACKOFF_CAP", proxies.LONGEST_REST),
        )
        self._health = ProxyHealth(node.cluster.scripts)
        self._since = 0
        self._untold: list[News] = []
        self._informed = asyncio.Event()
        self._used: WeakKeyDictionary[Visit, str] = WeakKeyDictionary()
        self._trusted: set[str] = set()  # they have brought a whole page since their last rest
        self._probes: dict[str, asyncio.Task[str | None]] = {}
        self._probe_slots = asyncio.Semaphore(MAX_PROBES)
        self._keeper = node.loop.create_task(self._keep())

    async def close(self) -> None:
        for job in (self._keeper, *self._probes.values()):
            job.cancel()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._share(), 2)

    async def send(
        self,
        visit: Visit,
        request: Request,
        transfer: Transfer,
        blocked: Callable[[Response], str | None],
    ) -> Response:
        """A proxy's fault hands the lease back, so the next try passes the host's gate again."""
        if not self._informed.is_set():
            await self._informed.wait()
            if request is visit.request:
                raise NodeBlocked  # its send time has passed
        pool, url, host = self.pool, request.url, host_of(request.url)
        if (name := pool.pick(host, url, self._used.get(visit))) is None:
            await report_blocker(self.node, visit, f"{ALL_DEAD} ({pool.last_fault})")
        self._used[visit] = name
        pool.busy[name] += 1
        try:
            response = await self._watch(name, transfer)
        except ProxyDownError as fault:
            self._retire(name, str(fault))
            raise NodeBlocked from None
        except _UNCLEAR_ERRORS:
            if name in pool.dead or (why := await asyncio.shield(self._probe(name))):
                self._retire(name, "" if name in pool.dead else str(why))
            elif not pool.note_failure(name, host, url):
                raise
            raise NodeBlocked from None
        finally:
            pool.busy[name] -= 1
        if reason := blocked(response):
            raise self.banned(visit, reason)
        if not _may_be_the_proxys(pool.by_name[name], response):
            pool.worked(name, host, url)
        elif pool.note_failure(name, host, url):
            raise NodeBlocked
        return response

    def banned(self, visit: Visit, reason: str) -> TryAgain:
        """The visit got the block page. A page that gets it again and again may just hold the
        text, so it mustn't retire the proxies that work."""
        name = self._used[visit]
        if visit.link.waits + visit.link.retries < 2 or name not in self._trusted:
            self._retire(name, "the site blocks it")
        return TryAgain(reason, free=True)

    def delivered(self, visit: Visit) -> None:
        self._trusted.add(self._used[visit])

    def _retire(self, name: str, why: str) -> None:
        self._trusted.discard(name)
        if name not in self.pool.dead:
            logger.warning("The proxy %s is retired for now: %s", name, why)
        self.pool.retire(name, why)

    async def _watch(self, name: str, transfer: Transfer) -> Response:
        if name in self.pool.good:
            return await transfer(self.pool.by_name[name])
        download = asyncio.ensure_future(transfer(self.pool.by_name[name]))
        try:
            if not (await asyncio.wait([download], timeout=SLOW_SECONDS))[0]:
                probe = self._probe(name)
                await asyncio.wait([download, probe], return_when=asyncio.FIRST_COMPLETED)
                if not download.done() and (why := probe.result()):
                    raise ProxyDownError(why)
            return await download
        finally:
            download.cancel()

    def _probe(self, name: str) -> "asyncio.Task[str | None]":
        async def probe() -> str | None:
            patience = min(PROBE_SECONDS, self.task.limits.timeout)
            try:
                async with self._probe_slots:
                    why = await proxies.probe(
                        self.pool.by_name[name], patience, verify_tls=self.task.verify_tls
                    )
            finally:
                del self._probes[name]
            if name in self.pool.probing:
                self.pool.probed(name, why)
            return why

        if name not in self._probes:
            self._probes[name] = self.node.loop.create_task(probe())
        return self._probes[name]

    async def _keep(self) -> None:
        while True:
            await self._share()
            self._informed.set()
            for name in self.pool.rested():
                self._trusted.discard(name)
                self._probe(name)
            if self.pool.alive:
                clear_blocker(self.node, self.task.name, ALL_DEAD)
            await asyncio.sleep(SHARE_SECONDS)

    async def _share(self) -> None:
        news, self._untold = self._untold or self.pool.take_news(), []
        names = [] if self._since else list(self.pool.by_name)
        try:
            self._since, changes = await asyncio.to_thread(
                self._health.exchange, self.run, names, news, self._since
            )
        except UnavailableError:
            self._untold = news
        else:
            self.pool.apply_changes(changes)


def _may_be_the_proxys(proxy: Proxy, response: Response) -> bool:
    """Only without a tunnel can a proxy answer in the site's place."""
    return (
        response.status in _UNCLEAR_STATUSES
        and proxy.scheme != "socks5"
        and response.url.startswith("http:")
        and b"Retry-After" not in response.headers
    )
