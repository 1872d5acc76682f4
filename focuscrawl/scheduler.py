"""Scrapy's scheduler interface over the node."""

import asyncio
import logging
import threading
from typing import Any, Self

from redis import RedisError
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro
from scrapy_redis.scheduler import Scheduler as RedisScheduler
from twisted.internet.defer import Deferred

from focuscrawl import logs
from focuscrawl.dupefilter import DupeFilter
from focuscrawl.loops import report
from focuscrawl.model.errors import UnavailableError
from focuscrawl.node.node import Node, node_of
from focuscrawl.node.visit import Visit

logger = logging.getLogger(__name__)


class Scheduler(RedisScheduler):
    """Unlike scrapy-redis's, it never blocks the reactor, deletes no request before its ack, and
    flushes nothing when a node closes."""

    def __init__(self, node: Node) -> None:
        server, settings = node.cluster.scripts.client, node.crawler.settings
        debug = settings.getbool("DUPEFILTER_DEBUG")
        # Scrapy has just replaced its log handler, and pipelines that open may log a password.
        logs.adopt(node.leases.node, settings.get("FOCUSCRAWL_LOG_FORMAT"))
        super().__init__(server, persist=True, dupefilter=DupeFilter(server, debug=debug))
        self.node, self.stats = node, node.crawler.stats
        self._next: Visit | None = None
        self._closed = threading.Event()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(node_of(crawler))

    def __len__(self) -> int:
        return len(self.node.ready)

    def open(self, spider: Spider) -> None:
        self.spider = spider
        self.node.engine.take_over(self._launch, self.node.begin_closing)
        threading.Thread(target=self._join, name="join", daemon=True).start()

    def _join(self) -> None:
        """In a thread, so that a node that waits for a server can still be stopped."""
        node = self.node
        while not self._closed.is_set():
            try:
                node.runs.join()
            except UnavailableError as error:
                report("start", error)
                self._closed.wait(1)
            except Exception as error:
                node.loop.call_soon_threadsafe(node.engine.refuse, error)
                return
            else:
                node.loop.call_soon_threadsafe(self._start)
                return

    def _start(self) -> None:
        if not self.node.closing:
            self.node.start()
            logger.info("Node %s serves the spider %s", self.node.leases.node, self.spider.name)

    def close(self, reason: str) -> Deferred[Any]:
        self._closed.set()
        return deferred_from_coro(self.node.close())

    def flush(self) -> None:
        raise NotImplementedError("a run's queue is shared: end it with `focuscrawl stop`")

    def enqueue_request(self, request: Request) -> bool:
        if (not request.dont_filter and self.df.request_seen(request)) or not self.node.enqueue(
            request
        ):
            self.df.log(request, self.spider)
            return False
        self._count("scheduler/enqueued/redis")
        return True

    def next_request(self) -> Request | None:
        self._next = self.node.next_visit()
        if self._next is None:
            return None
        self._count("scheduler/dequeued/redis")
        return self._next.request

    def _count(self, name: str) -> None:
        try:  # noqa: SIM105, as suppress() is slower
            self.stats.inc_value(name)
        except RedisError:
            pass  # of scrapy-redis's stats collector; the request must go on

    def _launch(self, request: Request) -> "asyncio.Task[None]":
        assert self._next and self._next.request is request
        return self.node.launch(self._next)

    def has_pending_requests(self) -> bool:
        return self.node.busy
