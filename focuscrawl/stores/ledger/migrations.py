"""Makes a new ledger's tables, or brings an old ledger's up to date."""

import json
import re
import secrets
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from sqlalchemy import Column, Connection, inspect, select, update

from focuscrawl.model.errors import FocusError
from focuscrawl.model.urls import host_of
from focuscrawl.stores.ledger.schema import meta, metadata, notes, runs, seed_parts, sources, tasks

if TYPE_CHECKING:
    from alembic.operations import Operations

Step = Callable[["Operations"], None]


def _add_sources(operations: "Operations") -> None:
    """A definition that holds its seed file's URLs stays as it is until the task is next saved."""
    db = operations.get_bind()
    for new in (notes.c.source, tasks.c.written, runs.c.mended):
        if new.name not in {column["name"] for column in inspect(db).get_columns(new.table.name)}:
            operations.add_column(new.table.name, Column(new.name, new.type))
    for table in (seed_parts, sources, notes):
        table.create(db, checkfirst=True)
        for index in table.indexes:
            index.create(db, checkfirst=True)
    _keep_old_defaults(db)


def _keep_old_defaults(db: Connection) -> None:
    """Format 1 left out a value that equalled its default, even one that the user had given. Two
    defaults have changed since, so a task gets the old ones written in, and runs as it did."""
    for name in db.scalars(select(tasks.c.name).where(~tasks.c.builtin)).all():
        this = tasks.c.name == name
        task = json.loads(db.execute(select(tasks.c.definition).where(this)).scalar_one())
        if _is_of_a_url(task):
            continue
        task.setdefault("limits", {}).setdefault("concurrency", 16)
        if task.get("spider") != "website" and not task.keys() & {"list", "fetch_by"}:
            task.setdefault("render", False)
        db.execute(update(tasks).where(this).values(definition=json.dumps(task)))


def _is_of_a_url(task: dict[str, Any]) -> bool:
    """Whether `crawl URL` made it, which takes neither value and names a task after its host."""
    seeds = task.get("seeds", ())
    if task.keys() != {"name", "seeds"} or len(seeds) != 1 or not isinstance(seeds[0], str):
        return False
    host = host_of(seeds[0]).removeprefix("www.").replace(":", "-")
    return bool(re.fullmatch(rf"{re.escape(host)}(-[0-9a-f]{{6}})?", task["name"]))


# STEPS[n] turns format n + 1 into format n + 2. MySQL can't roll DDL back, so a step must be safe
# to run again after a crash.
STEPS: Sequence[Step] = (_add_sources,)


def read_meta(db: Connection) -> dict[str, str]:
    if not inspect(db).has_table(meta.name):
        return {}
    return {row.name: row.value for row in db.execute(select(meta))}


def is_current(found: dict[str, str], label: str) -> bool:
    known, version = len(STEPS) + 1, int(found.get("format", 0))
    if version > known:
        raise FocusError(
            f"the tasks in {label} have format {version}, and this focuscrawl knows {known}: "
            "upgrade focuscrawl"
        )
    return version == known


def upgrade(db: Connection, label: str) -> None:
    """The caller holds a lock that keeps other processes out."""
    found = read_meta(db)
    if is_current(found, label):
        return
    if not found:
        _refuse_foreign_tables(db, label)
        metadata.create_all(db)
        rows = {"format": str(len(STEPS) + 1), "identity": secrets.token_hex(8)}
        db.execute(meta.insert(), [{"name": name, "value": value} for name, value in rows.items()])
        return
    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    operations = Operations(MigrationContext.configure(db))
    for version in range(int(found["format"]), len(STEPS) + 1):
        STEPS[version - 1](operations)
        db.execute(update(meta).where(meta.c.name == "format").values(value=str(version + 1)))


def _refuse_foreign_tables(db: Connection, label: str) -> None:
    found = inspect(db)
    for name in set(found.get_table_names()) & set(metadata.tables):
        if {c["name"] for c in found.get_columns(name)} != set(metadata.tables[name].c.keys()):
            raise FocusError(
                f"{label} already has another program's table `{name}`: give focuscrawl a "
                "database of its own"
            )
