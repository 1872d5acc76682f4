"""Runs in the ledger. A state only moves forward, so a second manager does no harm."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Row, Table, func, literal, select, true, update

from focuscrawl.model.errors import InputError
from focuscrawl.model.link import Link, decode_link, encode_link
from focuscrawl.model.run import (
    Cause,
    Counters,
    Mended,
    Outcome,
    Run,
    RunId,
    State,
    Switch,
    Verdict,
)
from focuscrawl.stores.backend import chunks
from focuscrawl.stores.ledger.database import Database
from focuscrawl.stores.ledger.schema import notes, pushes, runs, skips, tasks
from focuscrawl.stores.ledger.tasks import next_tick, read_task

if TYPE_CHECKING:
    from focuscrawl.model.task import Task

TASK_BASIS = "task"  # of a run that has the task's own seeds

SUMMARY = select(*(column for column in runs.c if column.name != "definition"))
_OPEN = runs.c.is_open == true()


def of_run(table: Table, run: RunId) -> ColumnElement[bool]:
    return (table.c.task == run.task) & (table.c.flag == run.flag)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def run_from(row: Row[Any]) -> Run:
    return Run(
        task=row.task,
        flag=row.flag,
        spider=row.spider,
        cause=Cause(row.cause),
        state=State(row.state),
        data_flag=row.data_flag,
        switch=Switch(row.switch),
        order=row.switch_order,
        begun=row.begun,
        basis=row.basis,
        counters=msgspec.json.decode(row.counters, type=Counters),
        verdict=msgspec.json.decode(row.verdict, type=Verdict) if row.verdict else None,
        ended_at=row.ended_at,
        mended=msgspec.json.decode(row.mended, type=Mended) if row.mended else None,
    )


def _copy_failures(db: Connection, source: RunId, target: RunId, *conditions: Any) -> None:
    columns = (literal(target.flag) if column.name == "flag" else column for column in notes.c)
    failed = notes.c.outcome == Outcome.FAILED.value
    copies = select(*columns).where(of_run(notes, source), failed, *conditions)
    db.execute(notes.insert().from_select(notes.c.keys(), copies))


class RunTable:
    def __init__(self, database: Database) -> None:
        self.database = database

    # Reading.

    def _find(self, query: Any) -> list[Run]:
        with self.database.read() as db:
            return [run_from(row) for row in db.execute(query)]

    def get(self, run: RunId) -> Run | None:
        return next(iter(self._find(SUMMARY.where(of_run(runs, run)))), None)

    def recent(
        self, task: str, most: int, *, before: int | None = None, basis: str | None = None
    ) -> list[Run]:
        """Newest first."""
        query = SUMMARY.where(runs.c.task == task).order_by(runs.c.flag.desc()).limit(most)
        if before is not None:
            query = query.where(runs.c.flag < before)
        if basis is not None:
            query = query.where(runs.c.basis == basis)
        return self._find(query)

    def latest(self, task: str) -> Run | None:
        return next(iter(self.recent(task, 1)), None)

    def last_part(self, run: Run) -> Run:
        """The run's latest retry, or itself."""
        later = (runs.c.task == run.task) & (runs.c.flag > run.flag)
        query = SUMMARY.where(later, runs.c.data_flag == run.data_flag, runs.c.mended.is_not(None))
        return next(iter(self._find(query.order_by(runs.c.flag.desc()).limit(1))), run)

    def open(self) -> list[Run]:
        return self._find(SUMMARY.where(_OPEN))

    def task_of(self, run: RunId, *, seeds: bool = False) -> "Task | None":
        """The task as it was when the run began. With `seeds`, an open run's seed file has its
        rows."""
        with self.database.read() as db:
            definition = db.scalar(select(runs.c.definition).where(of_run(runs, run)))
            return read_task(definition, run.task, db if seeds else None) if definition else None

    def with_basis(self, task: str, flags: Sequence[int], basis: str) -> set[int]:
        """Those of the data flags that runs of this basis wrote."""
        query = select(runs.c.data_flag).where(
            runs.c.task == task, runs.c.basis == basis, runs.c.data_flag.in_(flags)
        )
        with self.database.read() as db:
            return set(db.scalars(query))

    # Making runs. Each way locks the task's row first, so they happen one after another.

    def start(
        self,
        task: str,
        cause: Cause,
        now: int,
        *,
        links: Sequence[Link] = (),
    ) -> tuple[Run, bool]:
        """The task's open run, and whether this call made it. A new one inherits `links`."""
        with self.database.write() as db:
            row = self._lock(db, task)
            if running := self._open_run(db, task):
                return running, False
            run = self._insert(db, row, cause, now)
            self._record(db, run.id, links, inherited=True)
            return run, True

    def start_retry(
        self, run: Run, mended: Mended, links: Sequence[Link], chosen: Sequence[int], now: int
    ) -> tuple[Run, bool]:
        """As `start`, for the ended run's failures with the ids `chosen`. The others stay in the
        failed list, which is now the new run's."""
        with self.database.write() as db:
            row = self._lock(db, run.task)
            if running := self._open_run(db, run.task):
                return running, False
            values = {"data_flag": run.data_flag, "basis": run.basis, "mended": _json(mended)}
            retry = self._insert(db, row, Cause.RETRY, now, **values)
            self._record(db, retry.id, links, inherited=True)
            _copy_failures(db, run.id, retry.id)
            for some in chunks(chosen):
                db.execute(notes.delete().where(of_run(notes, retry.id), notes.c.id.in_(some)))
            return retry, True

    def tick(self, task: str, now: int) -> Run | None:
        """If the task is due: make one run for all the ticks up to now, or record the skip."""
        with self.database.write() as db:
            row = self._lock(db, task)
            if row.next_at is None or row.next_at > now:
                return None
            following = next_tick(read_task(row.definition), now)
            db.execute(update(tasks).where(tasks.c.name == task).values(next_at=following))
            if running := self._open_run(db, task):
                skip = {"task": task, "scheduled_for": row.next_at, "running_flag": running.flag}
                self.database.add_new(db, skips, [skip])
                return None
            return self._insert(db, row, Cause.SCHEDULE, now, scheduled_for=row.next_at)

    def replace_lost(self, lost: Run, now: int) -> Run | None:
        """Mark a run lost and make its successor, unless it has ended meanwhile."""
        with self.database.write() as db:
            self._lock(db, lost.task)
            row = db.execute(
                select(runs).where(of_run(runs, lost.id), _OPEN).with_for_update()
            ).first()
            if row is None:
                return None
            self._end(db, lost.id, State.LOST, now, {})
            wanted = {"state": row.state, "switch": row.switch, "switch_order": row.switch_order}
            if lost.mended:
                wanted |= {"mended": row.mended, "basis": row.basis}
            heir = self._insert(db, row, lost.cause, now, data_flag=lost.data_flag, **wanted)
            if lost.mended:
                _copy_failures(db, lost.id, heir.id, notes.c.at < lost.flag)
            copies = select(
                pushes.c.task, literal(heir.flag), pushes.c.id, true(), pushes.c.link
            ).where(of_run(pushes, lost.id))
            db.execute(pushes.insert().from_select(pushes.c.keys(), copies))
            return heir

    def _lock(self, db: Connection, task: str) -> Row[Any]:
        query = select(tasks, tasks.c.name.label("task")).where(tasks.c.name == task)
        if (row := db.execute(query.with_for_update()).first()) is None:
            raise InputError(f"there is no task named {task!r}")
        return row

    def _open_run(self, db: Connection, task: str) -> Run | None:
        row = db.execute(SUMMARY.where(_OPEN, runs.c.task == task)).first()
        return run_from(row) if row else None

    def _insert(
        self, db: Connection, source: Row[Any], cause: Cause, now: int, **values: Any
    ) -> Run:
        last = db.scalar(select(func.max(runs.c.flag)).where(runs.c.task == source.task))
        flag = max(now, (last or 0) + 1)
        row = {
            "task": source.task,
            "flag": flag,
            "spider": source.spider,
            "definition": source.definition,
            "cause": cause.value,
            "state": State.RUNNING.value,
            "is_open": True,
            "switch": Switch.START.value,
            "switch_order": 0,
            "begun": False,
            "basis": TASK_BASIS if cause in (Cause.START, Cause.SCHEDULE) else "",
            "counters": "{}",
            "counted_at": 0,
            "webhook_tries": 0,
            **values,
            "data_flag": values.get("data_flag") or flag,
        }
        db.execute(runs.insert().values(row))
        return run_from(db.execute(SUMMARY.where(of_run(runs, RunId(source.task, flag)))).one())

    # Changing one run's row.

    def _update(self, run: RunId, *conditions: Any, **values: Any) -> bool:
        with self.database.write() as db:
            statement = update(runs).where(of_run(runs, run), *conditions).values(values)
            return bool(db.execute(statement).rowcount)

    def mark_begun(self, run: RunId) -> None:
        self._update(run, begun=True)

    def want(self, run: RunId, switch: Switch) -> None:
        state = State.PAUSED if switch is Switch.PAUSE else State.RUNNING
        self._update(
            run,
            _OPEN,
            runs.c.switch != Switch.STOP.value,
            switch=switch.value,
            switch_order=runs.c.switch_order + 1,
            state=state.value,
        )

    def count(self, run: RunId, counters: Counters) -> None:
        newer = runs.c.counted_at < counters.at
        self._update(run, _OPEN, newer, counters=_json(counters), counted_at=counters.at)

    def judge(self, run: RunId, verdict: Verdict) -> None:
        self._update(run, verdict=_json(verdict))

    def end(
        self, run: RunId, state: State, counters: Counters, verdict: Verdict, basis: str,
        *, webhook: bool,
    ) -> bool:  # fmt: skip
        """False if it had ended before."""
        values = {
            "counters": _json(counters),
            "counted_at": counters.at,
            "verdict": _json(verdict),
            "basis": basis,
            "webhook_at": counters.at if webhook else None,
        }
        with self.database.write() as db:
            return self._end(db, run, state, counters.at, values)

    def _end(
        self, db: Connection, run: RunId, state: State, now: int, values: dict[str, Any]
    ) -> bool:
        statement = update(runs).where(of_run(runs, run), _OPEN)
        statement = statement.values(state=state.value, is_open=None, ended_at=now, **values)
        return bool(db.execute(statement).rowcount)

    def webhooks_due(self, now: int) -> list[tuple[RunId, int]]:
        """Each with the tries made so far."""
        query = select(runs.c.task, runs.c.flag, runs.c.webhook_tries)
        with self.database.read() as db:
            rows = db.execute(query.where(runs.c.webhook_at <= now).limit(20))
            return [(RunId(task, flag), tries) for task, flag, tries in rows]

    def move_webhook(self, run: RunId, tries: int, at: int | None) -> bool:
        """Count a try and set the next one's time. False if another manager has made this try."""
        mine = runs.c.webhook_tries == tries
        return self._update(run, mine, webhook_at=at, webhook_tries=tries + 1)

    def set_webhook(self, run: RunId, at: int | None) -> None:
        self._update(run, webhook_at=at)

    # Pushed seeds.

    def record_pushes(self, run: RunId, links: Sequence[Link]) -> None:
        with self.database.write() as db:
            self._record(db, run, links, inherited=False)

    def _record(
        self, db: Connection, run: RunId, links: Sequence[Link], *, inherited: bool
    ) -> None:
        by_id = {link.fingerprint(): encode_link(link) for link in links}
        rows = [
            {**run._asdict(), "id": id_, "inherited": inherited, "link": by_id[id_]}
            for id_ in sorted(by_id)  # one order of locks for all writers
        ]
        self.database.add_new(db, pushes, rows)

    def inherited(self, run: RunId, after: int, most: int) -> list[tuple[int, Link]]:
        query = select(pushes.c.id, pushes.c.link).order_by(pushes.c.id).limit(most)
        query = query.where(of_run(pushes, run), pushes.c.inherited, pushes.c.id > after)
        with self.database.read() as db:
            return [(id_, decode_link(link)) for id_, link in db.execute(query)]

    def given(self, run: RunId) -> list[Link]:
        """All that the run has from outside the task, pushed or inherited."""
        with self.database.read() as db:
            links = db.scalars(select(pushes.c.link).where(of_run(pushes, run)))
            return list(map(decode_link, links))

    def basis(self, run: Run) -> str:
        """Equal for runs with the same seeds: the task's own, or the same pushed URLs."""
        if not run.cause.has_own_sources:
            return run.basis
        query = select(func.count(), func.sum(pushes.c.id % 2**36)).where(of_run(pushes, run.id))
        with self.database.read() as db:
            count, digest = db.execute(query).one()
        return f"push:{count}:{int(digest or 0):x}"
