"""A node: takes leases, sends each through Scrapy, and hands its result on."""

import asyncio
import logging
import time
from collections import Counter, deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_redis.spiders import RedisMixin
from xxhash import xxh3_64_intdigest

from focuscrawl import logs
from focuscrawl.fetch.addresses import Addresses
from focuscrawl.fetch.errors import NotNow
from focuscrawl.fetch.robots import Robots
from focuscrawl.frontier.lease_client import LeaseClient
from focuscrawl.frontier.leases import Leases
from focuscrawl.frontier.work import Ack, Lease, Reply
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.errors import PageError, UnavailableError, redact
from focuscrawl.model.link import Way, decode_link, encode_link
from focuscrawl.model.urls import fault
from focuscrawl.node import outcomes
from focuscrawl.node.capacity import TICK_SECONDS, Capacity, DefaultLimit
from focuscrawl.node.run_source import RunSource
from focuscrawl.node.visit import Visit, current
from focuscrawl.stages.parser import reason_for
from focuscrawl.stages.plans import Plans
from focuscrawl.stages.watchdog import Watchdog

if TYPE_CHECKING:
    from focuscrawl.engine_hooks import EngineHooks

logger = logging.getLogger(__name__)

GRACE_SECONDS = 1.0  # that downloads get to end when the node stops; then they are handed back


T = TypeVar("T")


def node_of(crawler: Crawler) -> "Node":
    node: Node = vars(crawler)["focuscrawl_node"]
    return node


def _waits_for_its_host(visit: Visit) -> bool:
    """If it waits for a browser or an agent instead, more leases would only queue up behind it."""
    task = visit.task
    return task.fetch_by == "nodes" and not task.renders and visit.link.way is not Way.BROWSER


class Node:
    def __init__(
        self,
        crawler: Crawler,
        cluster: Cluster,
        engine: "EngineHooks",
        source: Callable[["Node"], RunSource],
    ) -> None:
        assert crawler.spider
        settings = crawler.settings
        self.crawler, self.spider = crawler, crawler.spider
        self.cluster, self.engine = cluster, engine
        self.loop = asyncio.get_event_loop()
        self.capacity = Capacity(
            settings.getint("CONCURRENT_REQUESTS") or 1024,
            is_default=isinstance(settings["CONCURRENT_REQUESTS"], DefaultLimit),
        )
        self.addresses = Addresses()
        agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or "*"
        self.robots = Robots(lambda: cluster.members, engine.download, agent)
        self.leases = Leases(
            cluster.scripts,
            "crawler",
            [self.spider.name],
            only=settings.get("FOCUSCRAWL_ONLY_TASK"),
            delay=settings.getfloat("DOWNLOAD_DELAY"),
            ttl=settings.getfloat("FOCUSCRAWL_LEASE_SECONDS"),
        )
        self.lease_client = LeaseClient(self.leases, self)
        self.watchdog = Watchdog(settings.getfloat("FOCUSCRAWL_PARSE_SECONDS"))
        self.visits: set[Visit] = set()
        self.ready: deque[Visit] = deque()
        self.active = frozenset[str]()
        self.waiting: dict[str, str] = {}  # task, or "" for all -> why, for `status`
        self.closing = False
        self._pages = 0
        self._ticker: asyncio.TimerHandle | None = None
        self._scraping = 0
        self._turn = asyncio.Lock()  # held while a suspect is alone
        self._yielded: Counter[int] = Counter()
        self.runs = source(self)
        self.plans = Plans(cluster.runs, self.runs.task)
        vars(crawler)["focuscrawl_node"] = self

    @property
    def busy(self) -> bool:
        return bool(self.lease_client.holding or self.runs.busy)

    # Called in the lease client's threads.

    def wants(self) -> int:
        if self.closing or self.runs.full or self.crawler.engine.paused:
            return 0
        # Those whose slot is free still take memory until they are scraped.
        unscraped = len(self.visits) - self.lease_client.flying
        return self.capacity.size - max(0, unscraped - self.capacity.quick)

    def receive(self, reply: Reply) -> None:
        self.plans.follow(reply)
        changed, self.active = reply.active is not self.active, reply.active
        visits = [visit for lease in reply.leases if (visit := self._visit(lease))]
        if visits or changed:
            self.loop.call_soon_threadsafe(self._admit, visits, reply.active)
        if not self.lease_client.flying and not self.visits:
            self.runs.drained()

    def _visit(self, lease: Lease) -> Visit | None:
        if (plan := self.plans.get(lease.run)) is None:
            self.lease_client.release(lease)
            return None
        try:
            link = decode_link(lease.work)
        except ValueError:
            self.lease_client.ack(
                lease, Ack(lease.run, lease.token, failure="unreadable queue entry")
            )
            return None
        visit = Visit(lease, link, plan, self.robots)
        lease.patience = visit.task.limits.timeout
        return visit

    def about(self) -> dict[str, Any]:
        trouble = {"": self.runs.trouble} if self.runs.trouble else {}
        return {"pages": self._pages, "waiting": self.waiting | trouble}

    # Called in the event loop.

    def start(self) -> None:
        self.watchdog.start()
        self.runs.start()
        self.lease_client.start()
        self._tick()

    def _tick(self) -> None:
        self.watchdog.feed()
        self.capacity.tick()
        if isinstance(self.spider, RedisMixin) and self.spider.max_idle_time:
            if self.busy:
                self.spider.spider_idle_start_time = int(time.time())
            else:
                self.engine.wake()
        self._ticker = self.loop.call_later(TICK_SECONDS, self._tick)

    def enqueue(self, request: Request) -> bool:
        """Take a request that Scrapy gave to the scheduler. False if it is dropped."""
        visit = current.get()
        if visit and visit.over:
            visit = None  # a task that a callback started has outlived its lease
        try:
            link = self.runs.link_for(request, visit.link if visit else None)
            if visit:
                return visit.add(link)
            if reason := fault(link.url):
                raise PageError(reason)
        except PageError as error:
            logger.error("Can't queue %s: %s", request.url, error)
            if visit:
                visit.fail(redact(f"its request for {request.url[:200]} can't be queued: {error}"))
            return False
        link.seed, mark = True, None
        if request.meta.get("is_start_request") and link.dont_filter:
            # Every node yields it. Numbered, as one node may yield it twice on purpose.
            digest = xxh3_64_intdigest(encode_link(link))
            self._yielded[digest] += 1
            mark = (digest + self._yielded[digest]) % 2**63
        self.runs.add_start(link, mark)
        return True

    def _admit(self, visits: list[Visit], active: frozenset[str]) -> None:
        for visit in list(self.visits):
            if visit.lease.run not in active or visit.lease.lost:
                self._abort(visit)
        self.visits.update(visits)
        self.runs.prepare(visits)
        for visit in visits:
            if self.closing:
                self._abort(visit)
            elif (early := -visit.late) > 0.001:
                self.loop.call_later(early, self._make_ready, visit)
            else:
                self.ready.append(visit)
        self.engine.wake()

    def _make_ready(self, visit: Visit) -> None:
        self.ready.append(visit)
        self.engine.wake()

    def _abort(self, visit: Visit) -> None:
        """A page that has arrived is kept; only a download is cut short."""
        if visit.over:
            return
        if visit.job is None:
            self.visits.discard(visit)
            self.lease_client.release(visit.lease)
        elif visit.downloading:
            visit.job.cancel()

    def next_visit(self) -> Visit | None:
        """The next whose send time has come, with its request."""
        while self.ready:
            visit = self.ready.popleft()
            if visit not in self.visits:
                continue
            try:
                visit.request = self.runs.request_for(visit)
                if visit.request:
                    return visit
            except Exception as error:
                visit.fail(reason_for(error, visit.link.url))
            self.visits.discard(visit)
            self.runs.hand_on(visit)
        return None

    def launch(self, visit: Visit) -> "asyncio.Task[None]":
        visit.job = self.loop.create_task(self._serve(visit))
        # Not in the coroutine, which never runs if it is cancelled before its first step.
        visit.job.add_done_callback(lambda job: self._served(visit, job))
        return visit.job

    def _served(self, visit: Visit, job: "asyncio.Task[None]") -> None:
        self.visits.discard(visit)
        visit.over = True
        try:
            self._settle(visit, job)
        finally:
            visit.drop_page()
            visit.job = None
            if not job.cancelled() and (error := job.exception()):
                error.__traceback__ = None  # its frames hold the error, and the visit

    def _settle(self, visit: Visit, job: "asyncio.Task[None]") -> None:
        if job.cancelled() or isinstance(error := job.exception(), NotNow):
            delay = None if job.cancelled() else getattr(job.exception(), "crawl_delay", None)
            self.lease_client.release(visit.lease, delay)
            return
        if error:
            visit.fail(reason_for(error, visit.link.url))
        self._pages += 1
        try:
            self.runs.hand_on(visit)
        except Exception as bad:  # a link that can't be encoded
            visit.forget_links()
            visit.fail(reason_for(bad, visit.link.url))
            self.runs.hand_on(visit)

    async def _serve(self, visit: Visit) -> None:
        assert visit.request
        current.set(visit)
        logs.current_run.set(visit.lease.run)
        result: Response | Request | Exception
        if _waits_for_its_host(visit):
            self.capacity.began(visit)
        try:
            result = await self.engine.download(visit.request)
        except NotNow:
            raise
        except Exception as error:
            result = error
        finally:
            self.capacity.ended(visit)
        visit.downloading = False
        await self.keep_step()
        await outcomes.conclude(self, visit, result)
        del result  # an error's traceback holds this frame
        await self.runs.before_ack(visit)
        current.set(None)  # the visit holds this task, and a cycle would wait for the collector

    async def keep_step(self) -> None:
        """Lets the other pages that have arrived catch up. Code that runs for many pages in a row
        stays in the CPU's caches, which saves a sixth of a page's cost."""
        await asyncio.sleep(0)
        self.watchdog.feed_if_due()  # the time that the others took isn't this page's

    def release_slot(self, visit: Visit) -> None:
        """Free the slot before the page is stored. With one slot it is kept until the ack, so that
        the page's links are queued before the next is chosen and the order is exact."""
        if visit.task.limits.concurrency != 1 or visit.hold or visit.health < 0:
            self.lease_client.release_slot(visit.lease, visit.health, visit.hold)
        else:
            self.lease_client.release_slot_with_ack(visit.lease, visit.health)

    async def guarded(self, visit: Visit, reading: Awaitable[T]) -> T:
        """Run the spider's code for a page under the watchdog. A suspect has the node to itself
        meanwhile, so that a crash can be put down to it."""
        if visit.lease.suspect:
            async with self._alone(visit.lease):
                with self.watchdog.guard():
                    return await reading
        if self._turn.locked():
            async with self._turn:
                pass
        self._scraping += 1
        try:
            with self.watchdog.guard():
                return await reading
        finally:
            self._scraping -= 1

    @asynccontextmanager
    async def _alone(self, lease: Lease) -> AsyncIterator[None]:
        async def say(alone: bool) -> None:
            with suppress(UnavailableError):
                await asyncio.to_thread(self.leases.isolate, lease, alone)

        async with self._turn:
            while self._scraping:
                await asyncio.sleep(0.005)
            await say(True)
            try:
                yield
            finally:
                await say(False)

    def begin_closing(self) -> None:
        self.closing = True
        self.loop.call_later(GRACE_SECONDS, self.runs.abort_reading)
        for visit in list(self.visits):
            if visit.job is None:
                self._abort(visit)
            else:
                self.loop.call_later(GRACE_SECONDS, self._abort, visit)

    async def close(self) -> None:
        self.closing = True
        if self._ticker:
            self._ticker.cancel()
        self.watchdog.stop()
        self.runs.abort_reading()
        await asyncio.to_thread(self.runs.stop)
        await asyncio.to_thread(self.lease_client.close)
