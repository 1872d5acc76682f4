"""Sends each alert once a run, and tries again until it is accepted.

Every address keeps a cursor in the change feed, so what one message couldn't carry is in the next.
"""

import logging
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec
from msgspec.structs import replace

from focuscrawl.loops import report
from focuscrawl.manager.alerts.delivery import Channel, shown
from focuscrawl.manager.alerts.message import Message
from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.queries import feed_filter
from focuscrawl.manager.sources.stragglers import only_failing_hosts_left
from focuscrawl.model.alerts import Alert
from focuscrawl.model.errors import InputError
from focuscrawl.model.run import Run, RunId
from focuscrawl.model.variables import VariableError, expand
from focuscrawl.stores.feed import ExpiredError

logger = logging.getLogger(__name__)

TRIES = 12  # 1 s apart at first, then twice as long each time: over half an hour in all
CLAIM_MS = 120_000  # for one try; after it, its process is taken for dead
PATIENCE_SECONDS = 20  # with failing hosts, as most failures pass at the first retries
LAST_TRIES_SECONDS = 20
_DUE = "", "alerts"  # the note that has, by task, the run whose alerts are to be sent


class Progress(msgspec.Struct):
    """Of one address of one alert."""

    flag: int = 0  # the run that the rest is about
    done: bool = False
    tries: int = 0
    next_at: int = 0
    fault: str | None = None
    cursor: str | None = None  # of the last line that it has dealt with
    first_flag: int = 0  # earlier runs had no such alert


def queue(cluster: Cluster, run: RunId) -> None:
    """The run's changes are in the feed, so its alerts may go. It is safe to repeat."""
    _edit_due(cluster, lambda due: due | {run.task: max(run.flag, due.get(run.task, 0))})


def _edit_due(cluster: Cluster, edit: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    while True:
        old = cluster.pages.note(*_DUE)
        new = edit(old or {})
        if new == (old or {}) or cluster.pages.swap_note(*_DUE, old, new):
            return


class Outbox:
    """The manager's loop. Any number may run at once."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._alerts: dict[RunId, list[Alert]] = {}  # so that a large task is read once
        self._stuck_since: dict[RunId, float] = {}

    def __call__(self) -> None:
        running = set(self._cluster.runs.active().values())
        if new := running - self._alerts.keys():
            tasks = self._cluster.ledger.runs.tasks_with_alerts(new)
            self._alerts |= {run: tasks[run].alerts if run in tasks else [] for run in new}
        self._queue_stuck([run_id for run_id in running if self._alerts[run_id]])
        due = {RunId(*one) for one in (self._cluster.pages.note(*_DUE) or {}).items()}
        for run_id in sorted(due):
            self.send(run_id)
        for run_id in self._alerts.keys() - running - due:
            del self._alerts[run_id]

    def _queue_stuck(self, running: list[RunId]) -> None:
        """A host may fail for half an hour before it is given up, and the others' jobs are in."""
        now = time.monotonic()
        stuck = [run_id for run_id in running if only_failing_hosts_left(self._cluster, run_id)]
        self._stuck_since = {run_id: self._stuck_since.get(run_id, now) for run_id in stuck}
        for run_id, since in self._stuck_since.items():
            if now - since >= PATIENCE_SECONDS:
                queue(self._cluster, run_id)

    def _alerts_of(self, run_id: RunId) -> list[Alert]:
        if run_id not in self._alerts:
            task = self._cluster.ledger.runs.task_of(run_id)
            self._alerts[run_id] = task.alerts if task else []
        return self._alerts[run_id]

    def send(self, run_id: RunId) -> list[tuple[str, Progress]]:
        """Make the tries that are due. Gives each address, as it may be told, and its progress."""
        run = self._cluster.ledger.runs.get(run_id)
        found = [
            (shown(to), self._try(run, f"alert {number}.{place}", alert, to))
            for number, alert in enumerate(self._alerts_of(run_id))
            for place, to in enumerate(alert.to)
            if run
        ]
        if all(progress.done for _, progress in found):
            _edit_due(self._cluster, lambda due: {t: f for t, f in due.items() if (t, f) != run_id})
        return found

    def finish(self, run_id: RunId, stop: threading.Event) -> list[str]:
        """For a command that is about to exit: try for a while, and say what is still wrong."""
        deadline = time.monotonic() + LAST_TRIES_SECONDS
        found = self.send(run_id)
        while not all(progress.done for _, progress in found):
            if time.monotonic() > deadline or stop.wait(0.2):
                break
            found = self.send(run_id)
        return [
            f"the alert to {to} was not sent: {p.fault or 'no answer'}; its jobs are kept"
            for to, p in found
            if p.fault or not p.done
        ]

    def _try(self, run: Run, name: str, alert: Alert, to: str) -> Progress:
        pages, now = self._cluster.pages, self._cluster.now
        note = pages.note(run.task, name)
        old = msgspec.convert(note or {"first_flag": run.data_flag}, Progress)
        if old.flag > run.flag:
            return Progress(done=True)
        if old.flag < run.flag:
            old = Progress(run.flag, cursor=old.cursor, first_flag=old.first_flag)
        if old.done or old.next_at > now():
            return old
        try:
            expand(to)
        except VariableError as error:  # another node may have it
            report("alerts", InputError(f"the alert of {run.task} can't be sent here: {error}"))
            return replace(old, fault=str(error))
        # Booked before it is made, so that a crash meanwhile leads to another try.
        booked = replace(old, tries=old.tries + 1, next_at=now() + CLAIM_MS)
        if not pages.swap_note(run.task, name, note, msgspec.to_builtins(booked)):
            return old
        try:
            message, cursor = self._gather(run.task, alert, old)
            fault = Channel(to).send(message) if message.count else None
            last = booked.tries >= TRIES
        except InputError as error:
            fault, last = str(error), True
        if fault:
            new = replace(booked, done=last, next_at=now() + 1000 * 2**old.tries, fault=fault)
            plan = "its jobs will go in the next run's" if last else "will try again"
            logger.warning("The alert to %s for run %s: %s; %s", shown(to), run.id, fault, plan)
        elif message.count or run.ended:
            new = replace(booked, done=True, fault=None, cursor=cursor)
        else:  # the run's one message is still to be had
            new = replace(old, fault=None, cursor=cursor)
        pages.swap_note(run.task, name, msgspec.to_builtins(booked), msgspec.to_builtins(new))
        return new

    def _gather(self, task: str, alert: Alert, progress: Progress) -> tuple[Message, str | None]:
        """The new jobs since the last message, each job once; and the cursor after them."""
        pages, cursor = self._cluster.pages, progress.cursor
        matches = feed_filter(pages, [task], ["change=new", *alert.where])
        began = datetime.fromtimestamp(progress.first_flag / 1000, UTC)
        since: str | None = cursor or f"{began - timedelta(1):%Y-%m-%d}"  # clocks may differ
        try:
            lines = pages.changes([task], since)
        except ExpiredError:
            lines = pages.changes([task], since := None)
        message, told = Message(task, alert.where, since), set()
        for line in lines:
            if line["run_flag"] < progress.first_flag:
                message.since = line["cursor"]
            elif matches(line) and (job := line["duplicate_of"] or line["id"]) not in told:
                told.add(job)
                message.add(line)
            cursor = line["cursor"]
        return message, cursor
