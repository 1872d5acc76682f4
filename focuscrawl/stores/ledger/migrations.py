"""Makes a new ledger's tables, or brings an old ledger's up to date."""

import secrets
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from sqlalchemy import Column, Connection, inspect, select, update

from focuscrawl.model.errors import FocusError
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
