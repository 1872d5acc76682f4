"""Starts, feeds and ends the runs of a spider that uses the add-on, in Redis alone."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple, cast

from scrapy import Request
from scrapy.settings import BaseSettings
from scrapy_redis.spiders import RedisMixin

from focuscrawl.compat.inherited import Inherited, old_keys
from focuscrawl.frontier.keys import key
from focuscrawl.frontier.runs import Entry, Phase, Runs
from focuscrawl.frontier.work import CHUNK, Child
from focuscrawl.model.entries import parse_entry
from focuscrawl.model.errors import FocusError, InputError, UnavailableError
from focuscrawl.model.link import Link, unfiltered
from focuscrawl.model.run import RunId, Switch
from focuscrawl.model.task import Task
from focuscrawl.model.urls import fault
from focuscrawl.node.node import Node
from focuscrawl.node.requests import to_link

logger = logging.getLogger(__name__)

# Any other reason to close is the spider's own decision that the crawl is over.
_INTERRUPTIONS = ("shutdown", "finished", "refused", "memusage_exceeded", "start_error")


class StartRequest(NamedTuple):
    """A request that no page led to: from `start()`, or from an extension."""

    link: Link
    mark: str | None  # see lua/start.lua


def begin(runs: Runs, task: Task, inbox: str, settings: BaseSettings) -> RunId:
    """The spider's active run, new if need be. Redis keeps only the latest."""
    last = runs.unmanaged().get(task.name)
    run = runs.begin(
        task,
        max(runs.now(), last.flag + 1 if last else 0),
        inbox=inbox,
        managed=False,
        keep_seen=settings.getbool("SCHEDULER_PERSIST"),
    )
    if last and last != run:
        runs.clear(last)
    return run


class Lifecycle:
    def __init__(self, node: Node, task: Task) -> None:
        self.node, self.task, self.runs = node, task, node.cluster.runs
        self.spider = cast(Any, node.spider)
        self.settings = node.crawler.settings
        self.persist = self.settings.getbool("SCHEDULER_PERSIST")
        self.listens = isinstance(node.spider, RedisMixin)
        self.inbox: str = self.spider.redis_key if self.listens else key("inbox", task=task.name)
        self.inherited = Inherited(node.cluster.scripts, task.name)
        self._running = True  # until Redis says otherwise
        self._last: RunId | None = None
        self._stopped = False
        self._starts: deque[StartRequest] = deque()
        if self.listens:
            # scrapy-redis deletes an entry before it is queued, and blocks the reactor to do so.
            self.spider.fetch_data = lambda *_: []
            self.spider.count_size = lambda *_: 0

    @property
    def busy(self) -> bool:
        # In this order: a start leaves the queue only after `_running` is set.
        return bool(self._starts) or self._running

    def add(self, link: Link, mark: int | None) -> None:
        self._starts.append(StartRequest(link, None if mark is None else str(mark)))

    def open(self) -> None:
        name = self.task.name
        self.node.cluster.members.list_addon_inbox(name, self.inbox)
        if self.settings.getbool("SCHEDULER_FLUSH_ON_START"):
            self._flush()
        self.inherited.refresh()
        with self.runs.redis() as client:
            old = [found for found in old_keys(name, self.settings) if client.exists(found)]
        if old:
            logger.warning(
                "scrapy-redis has left %s, which focuscrawl doesn't read. To go on with that "
                "crawl, run `focuscrawl carry-over %s` in this project",
                " and ".join(old),
                name,
            )

    def _flush(self) -> None:
        if self._others():
            logger.info("SCHEDULER_FLUSH_ON_START flushes nothing while other nodes are running")
            return
        if run := self.runs.active_run(self.task.name):
            self.runs.clear(run, keep_report=True)
        self.runs.forget_seen(self.task.name)

    def _others(self) -> bool:
        return any(
            node["alive"] and self.task.name in (node.get("spiders") or ())
            for node in self.node.cluster.members.nodes()
            if node["name"] != self.node.leases.node
        )

    def close(self, reason: str) -> None:
        """Call when the node has left the cluster."""
        with suppress(UnavailableError):
            run = self.runs.active_run(self.task.name)
            if self._starts and not self._stopped:
                run = run or self._begin()
            if not run or self._stopped:
                return
            self._admit_starts(run, starting=False)
            if self._end_if_over(run) or reason in _INTERRUPTIONS or self._others():
                return
            # As with scrapy-redis, the next start fetches the start URLs again.
            if self.persist:
                with self.runs.redis() as client:
                    client.unlink(key("started", run=run))
            else:
                logger.info("Run %s stops with its last node (%s)", run, reason)
                self.runs.switch(run, Switch.STOP)
                self._end(run, done=False)

    def step(self) -> None:
        # The spider's `spider_opened` handlers go before any of its requests.
        if not self.node.crawler.engine.running or self._stopped:
            return
        run = self.runs.active_run(self.task.name)
        if run and self._end_if_over(run):
            run = None
        if not run and self._last and self._close_if_cut_short(self._last):
            return
        self.inherited.refresh()
        starting = self.node.engine.starting  # read first: it may add a last start meanwhile
        pushed = self.runs.peek_inbox(self.inbox)
        if news := bool(pushed or self._starts):
            self._running = True
            run = run or self._begin()
        if run:
            while pushed and self.runs.admit(run, self._entries(pushed)) and not self.node.closing:
                pushed = self.runs.peek_inbox(self.inbox)
            self._admit_starts(run, starting=starting)
        if news:
            self.node.lease_client.poke()
        was_running, self._running, self._last = self._running, bool(run), run
        if run and self.listens:
            self.spider.spider_idle_start_time = int(time.time())
        if was_running and not run:
            self.node.loop.call_soon_threadsafe(self.node.engine.wake)

    def _begin(self) -> RunId:
        return begin(self.runs, self.task, self.inbox, self.settings)

    def _end_if_over(self, run: RunId) -> bool:
        position = self.runs.position(run)
        done = position is not None and position.phase is Phase.DONE
        stopped = not done and self.runs.switch_of(run) in (Switch.STOP, None)
        if over := done or not position or (stopped and not self.runs.leased(run)):
            self._end(run, done=done)
        return over

    def _end(self, run: RunId, *, done: bool) -> None:
        if not self.persist:
            self.inherited.forget()
        if done:
            self.runs.retire(run)  # its seen set stays until the next run, for `why`
        else:
            self.runs.clear(run, keep_report=True)

    def _close_if_cut_short(self, run: RunId) -> bool:
        """The rest of a plain spider's start requests must not begin another run."""
        lost = self.task.name not in self.runs.unmanaged()
        if lost:
            logger.error("Redis has lost run %s with its queue. Start the crawl again", run)
            self.node.cluster.members.list_addon_inbox(self.task.name, self.inbox)
        if self.listens or not (lost or self.runs.switch_of(run) is Switch.STOP):
            return False
        self._stopped = True
        closing = self.node.crawler.engine.close_spider_async(reason="lost" if lost else "stopped")
        asyncio.run_coroutine_threadsafe(closing, self.node.loop)
        return True

    def _admit_starts(self, run: RunId, *, starting: bool) -> None:
        leases = self.node.leases
        terms = {"run": str(run), "node": leases.node, "ttl": int(leases.ttl * 1000)}
        while True:
            waiting = len(self._starts)
            some = [self._starts[n] for n in range(min(CHUNK, waiting))]
            old = self.inherited.has([start.link for start in some])
            starts = [(_child(s.link), s.mark) for s, o in zip(some, old, strict=True) if not o]
            more = {"starts": starts, "more": starting or waiting > CHUNK}
            if not self.runs.scripts.run("start", terms | more):
                return
            for _ in some:
                self._starts.popleft()
            if waiting <= CHUNK:
                return

    def _entries(self, pushed: list[bytes]) -> list[Entry]:
        async def convert() -> list[Entry]:
            return [self._entry(raw) for raw in pushed]

        # The spider's code expects the reactor's thread.
        return asyncio.run_coroutine_threadsafe(convert(), self.node.loop).result(timeout=600)

    def _entry(self, raw: bytes) -> Entry:
        try:
            links = list(self._links(raw))
            old = self.inherited.has(links)
            return Entry.good([_child(n) for n, o in zip(links, old, strict=True) if not o], raw)
        except UnavailableError:
            raise
        except Exception as error:
            known = isinstance(error, FocusError)
            return Entry.bad(str(error) if known else f"{type(error).__name__}: {error}", raw)

    def _links(self, raw: bytes) -> Iterable[Link]:
        make = getattr(type(self.spider), "make_request_from_data", None)
        if make in (None, RedisMixin.make_request_from_data):
            yield parse_entry(raw, getattr(self.spider, "redis_encoding", None) or "utf-8")
            return
        made = self.spider.make_request_from_data(raw)
        for request in [made] if isinstance(made, Request) else made or ():
            link = to_link(request, self.spider)
            if reason := fault(link.url):
                raise InputError(reason)
            link.seed = True
            yield link


def _child(link: Link) -> Child:
    fingerprint = link.fingerprint()
    return Child.of(link, unfiltered(fingerprint) if link.dont_filter else fingerprint)
