"""Runs in the ledger. A state only moves forward, so a second manager does no harm."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
from sqlalchemy import (
    Connection,
    Row,
    bindparam,
    func,
    literal,
    select,
    true,
    update,
)

from focuscrawl.model.errors import InputError
from focuscrawl.model.link import Link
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
from focuscrawl.stores.ledger.pushes import PushTable
from focuscrawl.stores.ledger.schema import notes, of_run, of_runs, runs, skips, tasks
from focuscrawl.stores.ledger.tasks import next_tick, read_task

if TYPE_CHECKING:
    from focuscrawl.model.task import Task

TASK_BASIS = "task"  # of a run that has the task's own seeds

SUMMARY = select(*(column for column in runs.c if column.name != "definition"))
_OPEN = runs.c.is_open == true()


def _key(run: RunId) -> dict[str, Any]:
    return {"of_task": run.task, "of_flag": run.flag}


# Every run needs these, and building a statement costs more than running it.
_THIS = (runs.c.task == bindparam("of_task")) & (runs.c.flag == bindparam("of_flag"))
_GET, _GET_WHOLE = SUMMARY.where(_THIS), select(runs).where(_THIS)
_RECENT = (
    SUMMARY.where(runs.c.task == bindparam("of_task"), runs.c.flag < bindparam("of_flag"))
    .order_by(runs.c.flag.desc())
    .limit(bindparam("most"))
)
_RECENT_ALIKE = _RECENT.where(runs.c.basis == bindparam("of_basis"))
_SET = update(runs).where(_THIS)
_SET_IF_OPEN = _SET.where(_OPEN)
_SET_IF_NEWER = _SET_IF_OPEN.where(runs.c.counted_at < bindparam("at"))
_LAST_FLAG = select(func.max(runs.c.flag)).where(runs.c.task == tasks.c.name).scalar_subquery()


class Ticked(NamedTuple):
    """A run that a schedule has made, with all that Redis needs to begin it."""

    run: Run
    task: "Task"
    inbox: str | None
    earlier: RunId | None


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


def _new_row(source: Row[Any], cause: Cause, flag: int, **values: Any) -> dict[str, Any]:
    return {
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


def _ending(run: RunId, state: State, now: int) -> dict[str, Any]:
    return _key(run) | {"state": state.value, "is_open": None, "ended_at": now}


def _copy_failures(db: Connection, source: RunId, target: RunId, *conditions: Any) -> None:
    columns = (literal(target.flag) if column.name == "flag" else column for column in notes.c)
    failed = notes.c.outcome == Outcome.FAILED.value
    copies = select(*columns).where(of_run(notes, source), failed, *conditions)
    db.execute(notes.insert().from_select(notes.c.keys(), copies))


class RunTable:
    def __init__(self, database: Database) -> None:
        self.database, self._pushes = database, PushTable(database)

    # Reading.

    def _find(self, query: Any, values: dict[str, Any] | None = None) -> list[Run]:
        with self.database.read() as db:
            return [run_from(row) for row in db.execute(query, values)]

    def get(self, run: RunId) -> Run | None:
        return next(iter(self._find(_GET, _key(run))), None)

    def get_all(self, ids: Iterable[RunId]) -> list[Run]:
        return [
            run for some in chunks(ids) for run in self._find(SUMMARY.where(of_runs(runs, some)))
        ]

    def recent(
        self, task: str, most: int, *, before: int | None = None, basis: str | None = None
    ) -> list[Run]:
        """Newest first."""
        values = _key(RunId(task, 2**62 if before is None else before))
        query = _RECENT if basis is None else _RECENT_ALIKE
        return self._find(query, values | {"most": most, "of_basis": basis})

    def latest(self, task: str) -> Run | None:
        return next(iter(self.recent(task, 1)), None)

    def last_part(self, run: Run) -> Run:
        """The run's latest retry, or itself."""
        later = (runs.c.task == run.task) & (runs.c.flag > run.flag)
        query = SUMMARY.where(later, runs.c.data_flag == run.data_flag, runs.c.mended.is_not(None))
        return next(iter(self._find(query.order_by(runs.c.flag.desc()).limit(1))), run)

    def open(self) -> list[Run]:
        return self._find(SUMMARY.where(_OPEN))

    def open_ids(self) -> list[RunId]:
        with self.database.read() as db:
            return [
                RunId(*row) for row in db.execute(select(runs.c.task, runs.c.flag).where(_OPEN))
            ]

    def with_task(self, run: RunId, *, seeds: bool = False) -> "tuple[Run, Task] | None":
        """With the task as it was when the run began. With `seeds`, an open run's seed file has
        its rows."""
        with self.database.read() as db:
            if (row := db.execute(_GET_WHOLE, _key(run)).first()) is None:
                return None
            return run_from(row), read_task(row.definition, run.task, db if seeds else None)

    def task_of(self, run: RunId, *, seeds: bool = False) -> "Task | None":
        found = self.with_task(run, seeds=seeds)
        return found[1] if found else None

    def tasks_with_alerts(self, ids: Iterable[RunId]) -> "dict[RunId, Task]":
        query = select(runs.c.task, runs.c.flag, runs.c.definition)
        query = query.where(runs.c.definition.contains('"alerts"'))
        with self.database.read() as db:
            return {
                RunId(row.task, row.flag): task
                for some in chunks(ids)
                for row in db.execute(query.where(of_runs(runs, some)))
                if (task := read_task(row.definition)).alerts
            }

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
            self._pushes.hand_down(db, run.id, links)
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
            self._pushes.hand_down(db, retry.id, links)
            _copy_failures(db, run.id, retry.id)
            for some in chunks(chosen):
                db.execute(notes.delete().where(of_run(notes, retry.id), notes.c.id.in_(some)))
            return retry, True

    def tick(self, names: Collection[str], now: int) -> list[Ticked]:
        """For each task that is due: make one run for its ticks up to now, or record the skip."""
        with self.database.write() as db:
            query = select(tasks, tasks.c.name.label("task")).where(tasks.c.name.in_(names))
            rows = db.execute(query.order_by(tasks.c.name).with_for_update())
            due = {row.name: row for row in rows if row.next_at is not None and row.next_at <= now}
            latest = db.execute(select(tasks.c.name, _LAST_FLAG).where(tasks.c.name.in_(due)))
            earlier = {name: RunId(name, flag) for name, flag in latest if flag is not None}
            query = select(runs.c.task, runs.c.flag).where(_OPEN, runs.c.task.in_(due))
            skipped = [
                {"task": name, "scheduled_for": due[name].next_at, "running_flag": flag}
                for name, flag in db.execute(query)
            ]
            self.database.add_new(db, skips, skipped)

            read = {name: read_task(row.definition) for name, row in due.items()}
            by_next_tick = defaultdict(list)
            for name, task in read.items():
                by_next_tick[next_tick(task, now)].append(name)
            for following, alike in by_next_tick.items():
                db.execute(update(tasks).where(tasks.c.name.in_(alike)).values(next_at=following))

            new = []
            for name in sorted(due.keys() - {skip["task"] for skip in skipped}):
                flag = max(now, earlier[name].flag + 1 if name in earlier else 1)
                row = due[name]
                new.append(_new_row(row, Cause.SCHEDULE, flag, scheduled_for=row.next_at))
            if not new:
                return []
            db.execute(runs.insert(), new)
            ids = [RunId(row["task"], row["flag"]) for row in new]
            made = map(run_from, db.execute(SUMMARY.where(of_runs(runs, ids))))
            return [Ticked(r, read[r.task], due[r.task].inbox, earlier.get(r.task)) for r in made]

    def replace_lost(self, lost: Run, now: int) -> Run | None:
        """Mark a run lost and make its successor, unless it has ended meanwhile."""
        with self.database.write() as db:
            self._lock(db, lost.task)
            row = db.execute(
                select(runs).where(of_run(runs, lost.id), _OPEN).with_for_update()
            ).first()
            if row is None:
                return None
            db.execute(_SET_IF_OPEN, _ending(lost.id, State.LOST, now))
            wanted = {"state": row.state, "switch": row.switch, "switch_order": row.switch_order}
            if lost.mended:
                wanted |= {"mended": row.mended, "basis": row.basis}
            heir = self._insert(db, row, lost.cause, now, data_flag=lost.data_flag, **wanted)
            if lost.mended:
                _copy_failures(db, lost.id, heir.id, notes.c.at < lost.flag)
            self._pushes.copy(db, lost.id, heir.id)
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
        db.execute(runs.insert(), _new_row(source, cause, flag, **values))
        return run_from(db.execute(SUMMARY.where(of_run(runs, RunId(source.task, flag)))).one())

    # Changing runs' rows.

    def _update(self, run: RunId, *conditions: Any, **values: Any) -> bool:
        statement = update(runs).where(of_run(runs, run), *conditions).values(values)
        return bool(self.database.change(statement))

    def _update_all(self, statement: Any, values: Mapping[RunId, dict[str, Any]]) -> None:
        if values:
            with self.database.write() as db:
                # One order of locks for all writers.
                db.execute(statement, [_key(run) | values[run] for run in sorted(values)])

    def mark_begun(self, ids: Collection[RunId]) -> None:
        if ids:
            self.database.change(update(runs).where(of_runs(runs, ids)).values(begun=True))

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

    def count(self, counters: Mapping[RunId, Counters]) -> None:
        values = {
            run: {"counters": _json(own), "counted_at": own.at, "at": own.at}
            for run, own in counters.items()
        }
        self._update_all(_SET_IF_NEWER, values)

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
        return bool(self.database.change(_SET_IF_OPEN, _ending(run, state, counters.at) | values))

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
