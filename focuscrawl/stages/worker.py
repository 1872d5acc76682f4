"""A parser or filter process, for tasks with `stages: split`."""

import queue
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec

from focuscrawl import logs
from focuscrawl.extract.reading import Reading
from focuscrawl.frontier.lease_client import LeaseClient
from focuscrawl.frontier.leases import LEASE_SECONDS, Leases
from focuscrawl.frontier.runs import Runs
from focuscrawl.frontier.scripts import Scripts, binary
from focuscrawl.frontier.work import Ack, Lease, Reply
from focuscrawl.loops import PAUSE_AFTER_ERROR, report
from focuscrawl.model.errors import PageError, UnavailableError
from focuscrawl.model.link import decode_link
from focuscrawl.model.page import Page, page_id
from focuscrawl.model.record import Record
from focuscrawl.model.task import Task
from focuscrawl.stages.filter import make_records
from focuscrawl.stages.parser import Parser, count_drafts, count_nothing, count_records, reason_for
from focuscrawl.stages.plans import Plan, Plans
from focuscrawl.stages.reparse import rereader
from focuscrawl.stages.watchdog import DEFAULT_SECONDS, Watchdog
from focuscrawl.stages.writer import Result, Writer
from focuscrawl.stores.migrations.drafts import was_job
from focuscrawl.stores.pages import Batch, PageStore, Rereader

AT_ONCE = 32


class Worker:
    def __init__(
        self,
        stage: str,
        scripts: Scripts,
        store: PageStore,
        parsers: Mapping[str, Parser],
        *,
        ttl: float = LEASE_SECONDS,
        parse_seconds: float = DEFAULT_SECONDS,
        parser_named: Callable[[str], Parser | None] = lambda _: None,
    ) -> None:
        """A parser serves the spiders that it has `parsers` for; a filter serves all.

        A filter asks `parser_named` for one only when new rules must read an earlier page.
        """
        self._parser_named = parser_named
        self.stage, self.store, self.parsers = stage, store, parsers
        self.leases = Leases(scripts, stage, parsers if stage == "parser" else None, ttl=ttl)
        self.plans = Plans(Runs(scripts))
        self.lease_client = LeaseClient(self.leases, self)
        self.writer = Writer(store, self.lease_client)
        self.watchdog = Watchdog(parse_seconds)
        self._work: queue.SimpleQueue[tuple[Lease, Plan | None]] = queue.SimpleQueue()
        self._in_hand = self._finished = 0
        self._trouble: str | None = None

    def wants(self) -> int:
        # The lease client counts a lease as flying until its ack, so those being written are added.
        being_written = self.lease_client.flying - (self._in_hand - self._finished)
        return 0 if self.writer.full or self._trouble else AT_ONCE + being_written

    def receive(self, reply: Reply) -> None:
        self.plans.follow(reply)
        self._in_hand += len(reply.leases)
        for lease in reply.leases:
            self._work.put((lease, self.plans.get(lease.run)))

    def about(self) -> dict[str, Any]:
        trouble = self.writer.trouble or self._trouble
        return {"pages": self._finished, "waiting": {"": trouble} if trouble else {}}

    def run(self, stop: threading.Event) -> None:
        self.watchdog.start()
        self.lease_client.start()
        try:
            while not stop.is_set():
                self.watchdog.feed()
                with suppress(queue.Empty):
                    self._take(*self._work.get(timeout=0.2))
        finally:
            self.watchdog.stop()
            self.writer.close()
            self.lease_client.close()

    def _take(self, lease: Lease, plan: Plan | None) -> None:
        logs.current_run.set(lease.run)
        try:
            if plan is None or lease.lost:
                self.lease_client.release(lease)
            else:
                self.writer.add(self._process(lease, plan), within=0.05)
            self._trouble = None
        except UnavailableError as error:
            self._trouble = str(error)
            report(self.stage, error)
            self._work.put((lease, plan))
            lease.storing = True
            time.sleep(PAUSE_AFTER_ERROR)
            return
        self._finished += 1
        if self._work.qsize() == AT_ONCE // 2:
            self.lease_client.poke()

    def _process(self, lease: Lease, plan: Plan) -> Result:
        result, url = Result(lease, Ack(lease.run, lease.token)), "a page"
        if lease.suspect:
            self.leases.isolate(lease, alone=True)
        try:
            link = decode_link(lease.work)
            url, which = link.url, page_id(plan.task.name, link, plan.task.ignored)
            step = self._parse if self.stage == "parser" else self._filter
            step(result, plan, which)
        except UnavailableError:
            raise
        except Exception as error:
            result.batch, result.ack.onward = Batch(), None
            result.ack.failure = reason_for(error, url)
        finally:
            if lease.suspect:
                self.leases.isolate(lease, alone=False)
        return result

    def _as_leased(self, page: Page, lease: Lease, plan: Plan) -> Page:
        """The stored page may be an earlier run's, if its body hasn't changed since."""
        link = decode_link(lease.work)
        return msgspec.structs.replace(page, flag=plan.data_flag, link=link, source=lease.source)

    def _parse(self, result: Result, plan: Plan, which: str) -> None:
        if (stored := self.store.page(which)) is None:
            raise PageError("the page is no longer in the store")
        reading = Reading(plan.task, self._as_leased(stored, result.lease, plan))
        with self.watchdog.guard():
            drafts = self.parsers[plan.task.spider].drafts(reading)
        count_drafts(result.ack, reading, drafts)
        if drafts:
            result.batch.drafts.append((reading.page, drafts))
            result.ack.onward = binary(result.lease.work)
        else:
            count_nothing(result.ack, reading)
            result.batch.settled.append(reading.page)

    def _filter(self, result: Result, plan: Plan, which: str) -> None:
        if (found := self.store.drafts(which)) is None:
            raise PageError("the parser's result is no longer in the store")
        page = self._as_leased(found[0], result.lease, plan)
        for draft in found[1]:
            if draft.job is None:
                draft.job = was_job(plan.task.spider, draft)
        with self.watchdog.guard():
            result.batch.records += make_records(plan.task, page, found[1])
        result.batch.settled.append(page)
        result.batch.rereaders.append(Rereader(page.id, partial(self._reread, plan.task, page)))
        count_records(result.ack, page.link, len(result.batch.records))

    def _reread(self, task: Task, page: Page, old: Page) -> list[Record]:
        parser = self._parser_named(task.spider)
        return rereader(task, parser, page).read(old) if parser else []
