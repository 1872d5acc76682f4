"""Reads across all tasks for the overview. Each method is one query, however many tasks exist."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, false, func, select, true

from focuscrawl.model.run import Cause, Outcome, Run, RunId, State
from focuscrawl.stores.ledger.database import Database
from focuscrawl.stores.ledger.runs import SUMMARY, run_from
from focuscrawl.stores.ledger.schema import notes, runs, samples, sources, tasks
from focuscrawl.stores.ledger.tasks import read_task

_past = runs.alias("past")


class Survey:
    """Of the tasks with these names, or of all."""

    def __init__(self, database: Database, names: Collection[str] | None = None) -> None:
        self._database, self._names = database, names

    def _rows(self, query: Any, task: ColumnElement[str]) -> list[Any]:
        if self._names is not None:
            query = query.where(task.in_(self._names))
        with self._database.read() as db:
            return list(db.execute(query))

    def _newest(self, *conditions: ColumnElement[bool]) -> dict[str, Run]:
        """Each task's newest such run, found by the primary key from the end."""
        flag = select(_past.c.flag).where(_past.c.task == tasks.c.name, *conditions)
        flag = flag.order_by(_past.c.flag.desc()).limit(1)
        # The limit keeps the databases from merging this into the join, and asking once a run.
        wanted = select(tasks.c.name, flag.scalar_subquery().label("flag")).limit(2**31)
        if self._names is not None:
            wanted = wanted.where(tasks.c.name.in_(self._names))
        newest = wanted.subquery()
        query = SUMMARY.join(
            newest, (runs.c.task == newest.c.name) & (runs.c.flag == newest.c.flag)
        )
        return {row.task: run_from(row) for row in self._rows(query, runs.c.task)}

    def latest(self) -> dict[str, Run]:
        return self._newest()

    def last_ended(self) -> dict[str, Run]:
        return self._newest(_past.c.is_open.is_(None))

    def last_success(self) -> dict[str, Run]:
        """The newest that is `Run.sound` and had pages, but for a recrawl of one source."""
        verdict, counters = _past.c.verdict, _past.c.counters  # compact JSON
        return self._newest(
            _past.c.state == State.FINISHED.value,
            _past.c.cause != Cause.RECRAWL.value,
            verdict.contains('"suspect":false') | verdict.contains('"drifted":false'),
            counters.contains('"pages":') & ~counters.contains('"pages":0'),
        )

    def without_seeds(self) -> set[str]:
        """Only a spider's own task can have none."""
        query = select(tasks.c.name, tasks.c.definition).where(tasks.c.builtin == true())
        rows = self._rows(query, tasks.c.name)
        return {name for name, definition in rows if not read_task(definition).has_seeds}

    def outcomes(self) -> dict[str, dict[str, int]]:
        """How many of each task's sources have each outcome now, whichever run judged them."""
        query = select(sources.c.task, sources.c.outcome, func.count())
        query = query.where(sources.c.dropped == false(), sources.c.outcome.is_not(None))
        found: dict[str, dict[str, int]] = defaultdict(dict)
        for task, outcome, count in self._rows(
            query.group_by(sources.c.task, sources.c.outcome), sources.c.task
        ):
            found[task][outcome] = count
        return found

    def pages_at(self, moment: int) -> dict[RunId, tuple[int, int]]:
        """The time and the pages of each open run's last sample up to that moment."""
        of_run = (samples.c.task == runs.c.task) & (samples.c.flag == runs.c.flag)
        last = select(samples.c.at).where(of_run, samples.c.at <= moment)
        last = last.order_by(samples.c.tick.desc()).limit(1)
        at, pages = (
            last.scalar_subquery(),
            last.with_only_columns(samples.c.pages).scalar_subquery(),
        )
        query = select(runs.c.task, runs.c.flag, at, pages).where(runs.c.is_open == true())
        rows = self._rows(query, runs.c.task)
        return {RunId(task, flag): (ms, count) for task, flag, ms, count in rows if ms}

    def reasons(self, of: Collection[RunId]) -> dict[RunId, Counter[str]]:
        """Why these runs' pages failed."""
        found: dict[RunId, Counter[str]] = defaultdict(Counter)
        columns = notes.c.task, notes.c.flag, notes.c.reason
        query = select(*columns, func.count()).where(
            notes.c.task.in_({run.task for run in of}),
            notes.c.flag.in_({run.flag for run in of}),
            notes.c.outcome == Outcome.FAILED.value,
        )
        for task, flag, reason, count in self._rows(query.group_by(*columns), notes.c.task):
            found[RunId(task, flag)][reason] = count
        return found
