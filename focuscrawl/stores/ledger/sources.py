"""Sources in the ledger: their numbers, their latest outcomes, and what they pass on."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, Row, bindparam, false, func, select, true, update
from xxhash import xxh3_64_intdigest

from focuscrawl.model.source import Memory, Report, Result, Source
from focuscrawl.stores.backend import chunks
from focuscrawl.stores.ledger.database import Database
from focuscrawl.stores.ledger.schema import sources, tasks

PAGE = 500  # rows in one read
KEPT_RESULTS = 30  # of each source

_decode_source = msgspec.json.Decoder(Source).decode
_decode_report = msgspec.json.Decoder(Report).decode
_decode_memory = msgspec.msgpack.Decoder(Memory).decode

# Every run needs these, and building a statement costs more than running it.
_MINE = sources.c.task == bindparam("of_task")
_ROWS = select(sources).where(_MINE)
_NUMBERED = _ROWS.where(sources.c.number.in_(bindparam("among", expanding=True)))
_NAMED = _ROWS.where(sources.c.name_id.in_(bindparam("among", expanding=True)))
_PAGE = (
    _ROWS.where(sources.c.number > bindparam("after"), sources.c.dropped == false())
    .order_by(sources.c.number)
    .limit(PAGE)
)
_PAGE_OF_RUN = _PAGE.where(sources.c.flag == bindparam("of_flag"))
_LAST_NUMBER = select(func.max(sources.c.number)).where(_MINE)
_OUTCOMES = (
    select(sources.c.outcome, func.count())
    .where(_MINE, sources.c.flag == bindparam("of_flag"))
    .group_by(sources.c.outcome)
)
_UNLISTED = _MINE & (sources.c.listed_by < bindparam("of_flag")) & (sources.c.pushed == false())
_ANY_LEFT_OUT = (
    select(sources.c.number)
    .where(_MINE, sources.c.pushed == false())
    .where(sources.c.listed_by.is_distinct_from(bindparam("of_flag")))
    .limit(1)
)
_ADD = sources.insert().values(flag=0)
_SET = update(sources).where(_MINE, sources.c.number == bindparam("of_number"))
_SET_UNLESS_LATER = _SET.where(sources.c.flag <= bindparam("of_flag"))
_LOCK = select(tasks.c.name).where(tasks.c.name == bindparam("of_task")).with_for_update()


class SourceRow(NamedTuple):
    source: Source
    flag: int  # the data flag of the run that judged it last, or 0
    report: Report | None
    memory: Memory
    listed_by: int | None = None  # the data flag of the last run that had it as a seed
    pushed: bool = False


def _name_id(name: str) -> int:
    return xxh3_64_intdigest(name.encode(errors="replace")) >> 1


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _row(row: Row[Any]) -> SourceRow:
    report = _decode_report(row.report) if row.report else None
    memory = _decode_memory(row.memory) if row.memory else Memory()
    return SourceRow(_decode_source(row.about), row.flag, report, memory, row.listed_by, row.pushed)


def _with_result(row: SourceRow) -> Memory:
    """A run that judges the source again, as a retry does, replaces its own result."""
    if not row.report:
        return row.memory
    results = [result for result in row.memory.results if result.flag != row.flag]
    results.append(Result(row.flag, row.report.outcome, row.report.records))
    return msgspec.structs.replace(row.memory, results=results[-KEPT_RESULTS:])


class SourceTable:
    def __init__(self, database: Database) -> None:
        self.database = database

    def register(
        self, task: str, wanted: Sequence[Source], listed_by: int | None
    ) -> dict[str, SourceRow]:
        """The rows of a few hundred sources by name, with new numbers for new names.

        `listed_by` is the run that has them as the task's seeds. Without it they were pushed, and
        a known source keeps its columns.
        """
        by_id = {_name_id(source.name): source for source in reversed(wanted)}
        found: dict[str, SourceRow] = {}
        new: list[dict[str, Any]] = []
        changed: list[dict[str, Any]] = []
        with self.database.write() as db:
            _lock(db, task)
            rows = db.execute(_NAMED, {"of_task": task, "among": list(by_id)})
            known = {row.name_id: _row(row) for row in rows}
            last = (len(known) < len(by_id) and db.scalar(_LAST_NUMBER, {"of_task": task})) or 0
            for name_id in dict.fromkeys(_name_id(source.name) for source in wanted):
                old = known.get(name_id)
                number = old.source.number if old else last + len(new) + 1
                source = msgspec.structs.replace(by_id[name_id], number=number)
                row = old or SourceRow(source, 0, None, Memory())
                if listed_by is None:
                    row = row._replace(pushed=row.pushed or not row.listed_by)
                else:
                    row = row._replace(source=source, listed_by=listed_by, pushed=False)
                found[source.name] = row
                values = {
                    "about": _json(row.source),
                    "listed_by": row.listed_by,
                    "pushed": row.pushed,
                    "dropped": False,
                }
                if old:
                    changed.append(values | {"of_task": task, "of_number": number})
                else:
                    new.append(values | {"task": task, "number": number, "name_id": name_id})
            if new:
                db.execute(_ADD, new)
            if changed:
                db.execute(_SET, changed)
        return found

    def _find(self, query: Any, task: str, **values: Any) -> list[SourceRow]:
        with self.database.read() as db:
            return [_row(row) for row in db.execute(query, {"of_task": task, **values})]

    def get(self, task: str, numbers: Collection[int]) -> dict[int, SourceRow]:
        found = (self._find(_NUMBERED, task, among=some) for some in chunks(numbers))
        return {row.source.number: row for rows in found for row in rows}

    def source(self, task: str, number: int) -> Source | None:
        row = self.get(task, [number]).get(number)
        return row.source if row else None

    def named(self, task: str, names: Collection[str]) -> dict[str, SourceRow]:
        ids = chunks(map(_name_id, names))
        found = (self._find(_NAMED, task, among=some) for some in ids)
        return {row.source.name: row for rows in found for row in rows}

    def all(
        self, task: str, *, outcome: str | None = None, flag: int | None = None, after: int = 0
    ) -> Iterator[SourceRow]:
        """Those that the task still has, in the order in which it first had them. With
        `flag`, those that this run judged."""
        query = _PAGE_OF_RUN if flag else _PAGE
        if outcome:
            query = query.where(sources.c.outcome == outcome)
        while True:
            yield from (rows := self._find(query, task, after=after, of_flag=flag))
            if len(rows) < PAGE:
                return
            after = rows[-1].source.number

    def listing(self, task: str) -> list[tuple[int, str | None]]:
        """The number and outcome of each that the task still has, in order."""
        query = select(sources.c.number, sources.c.outcome).order_by(sources.c.number)
        with self.database.read() as db:
            rows = db.execute(query.where(sources.c.task == task, sources.c.dropped == false()))
            return [(number, outcome) for number, outcome in rows]

    def about(self, task: str) -> list[Source]:
        """Without their reports, which take longer to read."""
        with self.database.read() as db:
            found = db.scalars(select(sources.c.about).where(sources.c.task == task))
            return list(map(_decode_source, found))

    def judge(self, task: str, rows: Sequence[SourceRow]) -> None:
        """Store their reports and memories, unless a later run has stored its own."""
        values = [
            {
                "of_task": task,
                "of_number": row.source.number,
                "of_flag": row.flag,
                "flag": row.flag,
                "outcome": row.report and row.report.outcome.value,
                "report": row.report and _json(row.report),
                "memory": msgspec.msgpack.encode(_with_result(row)),
            }
            for row in rows
        ]
        if len(values) == 1:
            self.database.change(_SET_UNLESS_LATER, values[0])
        elif values:
            with self.database.write() as db:
                _lock(db, task)
                db.execute(_SET_UNLESS_LATER, values)

    def outcomes(self, task: str, flag: int) -> dict[str, int]:
        """How many of the sources that this run judged have each outcome."""
        with self.database.read() as db:
            rows = db.execute(_OUTCOMES, {"of_task": task, "of_flag": flag})
            return {outcome: count for outcome, count in rows if outcome}

    def any_left_out(self, task: str, flag: int) -> bool:
        """Whether the task has ever had a seed that this run didn't list."""
        with self.database.read() as db:
            return bool(db.execute(_ANY_LEFT_OUT, {"of_task": task, "of_flag": flag}).first())

    def drop_unlisted(self, task: str, flag: int) -> None:
        """The run had all of the task's seeds, so the task no longer has the others."""
        values = {"of_task": task, "of_flag": flag}
        with self.database.write() as db:
            _lock(db, task)
            statement = update(sources).where(_UNLISTED).values(dropped=true(), listed_by=None)
            db.execute(statement, values)


def _lock(db: Connection, task: str) -> None:
    """Writers of one task's sources take turns, so numbers are unique and row locks don't cross."""
    db.execute(_LOCK, {"of_task": task})
