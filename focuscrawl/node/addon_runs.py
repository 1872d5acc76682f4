"""Starts, feeds and ends the runs of a spider that uses the add-on, in Redis alone."""

import asyncio
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from scrapy import Request
from scrapy_redis.spiders import RedisMixin
from xxhash import xxh3_64_intdigest

from focuscrawl.frontier.keys import key
from focuscrawl.frontier.runs import Entry, Phase
from focuscrawl.frontier.work import CHUNK, Child
from focuscrawl.model.entries import parse_entry
from focuscrawl.model.errors import FocusError, InputError, UnavailableError
from focuscrawl.model.link import Link, encode_link
from focuscrawl.model.run import RunId, Switch
from focuscrawl.model.task import Task
from focuscrawl.model.urls import fault
from focuscrawl.node.node import Node
from focuscrawl.node.requests import to_link


class AddonRuns:
    def __init__(self, node: Node, task: Task) -> None:
        self.node, self.task, self.runs = node, task, node.cluster.runs
        self.spider: Any = node.spider
        self.settings = node.crawler.settings
        self.listens = isinstance(node.spider, RedisMixin)
        self.inbox: str = self.spider.redis_key if self.listens else key("inbox", task=task.name)
        self._running = True  # until Redis says otherwise
        self._strays: deque[tuple[Link, bool]] = deque()
        if self.listens:
            # scrapy-redis deletes an entry before it is queued, and blocks the reactor to do so.
            self.spider.fetch_data = lambda *_: []
            self.spider.count_size = lambda *_: 0

    @property
    def busy(self) -> bool:
        # In this order: a stray leaves the queue only after `_running` is set.
        return bool(self._strays) or self._running

    def add(self, link: Link, *, from_start: bool) -> bool:
        """A request that no page led to: from `start()`, or from an extension."""
        if reason := fault(link.url):
            self.spider.logger.error("Can't queue %s: %s", link.url, reason)
            return False
        link.seed = True
        self._strays.append((link, from_start))
        return True

    def open(self) -> None:
        self.node.cluster.members.list_addon_inbox(self.task.name, self.inbox)
        if self.settings.getbool("SCHEDULER_FLUSH_ON_START"):
            if run := self.runs.active_run(self.task.name):
                self.runs.clear(run, keep_report=True)
            self.runs.forget_seen(self.task.name)

    def close(self) -> None:
        with suppress(UnavailableError):
            if self._strays:
                self._admit_strays(self.runs.active_run(self.task.name) or self._begin())

    def step(self) -> None:
        run = self.runs.active_run(self.task.name)
        if run and self._is_over(run):
            self.runs.clear(run, keep_report=True)
            run = None
        starting = self.node.engine.starting  # read first: it may add a last stray meanwhile
        pushed = self.runs.peek_inbox(self.inbox)
        if pushed or self._strays:
            self._running = True
            run = run or self._begin()
            self._admit_strays(run)
            while pushed and self.runs.admit(run, self._entries(pushed)):
                pushed = self.runs.peek_inbox(self.inbox)
            self.node.courier.poke()
        if run and not starting and not self._strays:
            self.runs.seal(run)
        was_running, self._running = self._running, bool(run)
        if run and self.listens:
            self.spider.spider_idle_start_time = int(time.time())
        if was_running and not run:
            self.node.loop.call_soon_threadsafe(self.node.engine.wake)

    def _is_over(self, run: RunId) -> bool:
        position = self.runs.position(run)
        if position is None or position.phase is Phase.DONE:
            return True
        return self.runs.switch_of(run) is Switch.STOP and not self.runs.leased(run)

    def _begin(self) -> RunId:
        last = self.runs.unmanaged().get(self.task.name)
        run = self.runs.begin(
            self.task,
            max(self.runs.now(), last.flag + 1 if last else 0),
            inbox=self.inbox,
            managed=False,
            keep_seen=self.settings.getbool("SCHEDULER_PERSIST"),
        )
        if last and last != run:
            self.runs.clear(last)
        return run

    def _admit_strays(self, run: RunId) -> None:
        while self._strays:
            some = [self._strays[n] for n in range(min(CHUNK, len(self._strays)))]
            children = [_stray(link, run, from_start) for link, from_start in some]
            if not self.runs.admit(run, [Entry.good(children)]):
                return
            for _ in some:
                self._strays.popleft()

    def _entries(self, pushed: list[bytes]) -> list[Entry]:
        async def convert() -> list[Entry]:
            return [self._entry(raw) for raw in pushed]

        # The spider's code expects the reactor's thread.
        return asyncio.run_coroutine_threadsafe(convert(), self.node.loop).result(timeout=600)

    def _entry(self, raw: bytes) -> Entry:
        try:
            links = list(self._links(raw))
        except Exception as error:
            known = isinstance(error, FocusError)
            return Entry.bad(str(error) if known else f"{type(error).__name__}: {error}", raw)
        return Entry.good([Child.of(link, link.fingerprint()) for link in links], raw)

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


def _stray(link: Link, run: RunId, from_start: bool) -> Child:
    if not from_start or not link.again:
        return Child.of(link, link.fingerprint())
    # Every node yields the same start requests, and the run wants each once.
    child = Child.of(link, xxh3_64_intdigest(encode_link(link), run.flag) >> 1)
    return child._replace(mode=0)
