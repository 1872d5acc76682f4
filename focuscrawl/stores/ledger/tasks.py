"""Tasks in the ledger."""

import json
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import Connection, delete, func, select, update
from xxhash import xxh3_64_hexdigest

from focuscrawl.model.errors import FocusError
from focuscrawl.stores.ledger import seed_files
from focuscrawl.stores.ledger.database import Database
from focuscrawl.stores.ledger.schema import metadata, tasks

if TYPE_CHECKING:
    from focuscrawl.model.task import Task

_SHORT = 4000  # characters, of a definition that is kept in memory


class TaskEntry(NamedTuple):
    name: str
    spider: str
    builtin: bool
    inbox: str | None
    next_at: int | None
    schedule: str | None = None  # JSON

    @property
    def timezone(self) -> str | None:
        return json.loads(self.schedule)["timezone"] if self.schedule else None


class TaskVersion(NamedTuple):
    task: "Task"
    written: str | None  # its file as it was last given, which a later save may have outdated
    version: str  # changes with either


class StaleError(FocusError):
    """The task isn't the version that a save was made from."""


def _version(definition: str, written: str | None) -> str:
    return xxh3_64_hexdigest(json.dumps([definition, written]).encode())


def read_task(definition: str, task: str = "", db: Connection | None = None) -> "Task":
    """Without `db`, a seed file has no rows."""
    if len(definition) <= _SHORT and not (db and seed_files.has_parts(definition)):
        return _remembered(definition)
    return _parse(definition, task, db)


def _parse(definition: str, task: str = "", db: Connection | None = None) -> "Task":
    from focuscrawl.model.task import Task  # late: `status` needs none of the task language

    return Task.model_validate(seed_files.put_together(db, task, json.loads(definition)))


# Each step of a run reads its task, and validation costs more than the query.
_remembered = lru_cache(1024)(_parse)


def next_tick(task: "Task", after: int) -> int | None:
    if not task.schedule:
        return None
    moment = task.schedule.next_after(datetime.fromtimestamp(after / 1000, UTC))
    return int(moment.timestamp() * 1000)


class TaskTable:
    def __init__(self, database: Database) -> None:
        self.database = database

    def save(
        self,
        task: "Task",
        now: int,
        *,
        builtin: bool = False,
        inbox: str | None = None,
        written: str | None = None,
        version: str | None = None,
    ) -> bool:
        """Add or update a task, and say whether it is new. A built-in task never replaces one
        that the user gave the same name. Without `written`, the stored text stays.

        With a `version`, it raises StaleError unless that is still the stored one.
        """
        schedule = task.schedule.model_dump_json() if task.schedule else None
        definition, parts = seed_files.take_apart(task)
        row = {
            "spider": task.spider,
            "definition": json.dumps(definition),
            "builtin": builtin,
            "schedule": schedule,
            "next_at": next_tick(task, now),
            **({} if written is None else {"written": written}),
        }
        # Apart, as in MySQL an ignored insert holds a shared lock that two updates deadlock on.
        with self.database.write() as db:
            new = {"name": task.name, "inbox": inbox, **row}
            if version is None and self.database.add_new(db, tasks, [new]):
                seed_files.store(db, task.name, parts)
                return True
        this = tasks.c.name == task.name
        with self.database.write() as db:
            old = db.execute(select(tasks).where(this).with_for_update()).first()
            if old is None:
                raise StaleError(f"the task {task.name!r} was removed meanwhile")
            if version not in (None, _version(old.definition, old.written)):
                raise StaleError(f"a newer version of {task.name!r} was saved meanwhile")
            if old.schedule == schedule:
                del row["next_at"]  # a tick that is due stays due
            if builtin:
                row = (row if old.builtin else {}) | {"inbox": inbox}
            db.execute(update(tasks).where(this).values(row))
            if "definition" in row:
                seed_files.store(db, task.name, parts)
        return False

    def get(self, name: str) -> "Task | None":
        with self.database.read() as db:
            definition = db.scalar(select(tasks.c.definition).where(tasks.c.name == name))
            return read_task(definition, name, db) if definition else None

    def versioned(self, name: str) -> TaskVersion | None:
        query = select(tasks.c.definition, tasks.c.written).where(tasks.c.name == name)
        with self.database.read() as db:
            if (row := db.execute(query).first()) is None:
                return None
            return TaskVersion(read_task(row.definition, name, db), row.written, _version(*row))

    def entries(self, name: str | None = None) -> list[TaskEntry]:
        query = select(*(tasks.c[column] for column in TaskEntry._fields)).order_by(tasks.c.name)
        if name is not None:
            query = query.where(tasks.c.name == name)
        with self.database.read() as db:
            return [TaskEntry(*row) for row in db.execute(query)]

    def count(self) -> int:
        with self.database.read() as db:
            return db.scalar(select(func.count()).select_from(tasks)) or 0

    def due(self, now: int) -> list[str]:
        with self.database.read() as db:
            return list(db.scalars(select(tasks.c.name).where(tasks.c.next_at <= now)))

    def remove(self, name: str) -> None:
        """With all its history."""
        with self.database.write() as db:
            db.execute(delete(tasks).where(tasks.c.name == name))
            for table in metadata.tables.values():
                if "task" in table.c:
                    db.execute(delete(table).where(table.c.task == name))
