"""Keeps a table in the user's own PostgreSQL, MySQL or SQLite equal to the records, by upserts.

Each row holds a digest of the record that it was made from. Comparing those finds what to send,
whatever altered the record and however the last export ended, with no state kept elsewhere.
"""

import json
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from alembic.migration import MigrationContext
from alembic.operations import Operations

from focuscrawl.export.sql_columns import cell, column_names, has_type, type_for
from focuscrawl.export.table import Column, Table
from focuscrawl.model.errors import FocusError, InputError, UnavailableError
from focuscrawl.model.filters import STANDARD_FIELDS
from focuscrawl.stores.backend import chunks
from focuscrawl.stores.mysql import mysql_engine
from focuscrawl.stores.stored import digest_of

DIGEST = "focuscrawl_digest"
BATCH_ROWS = 500
CONNECT_SECONDS = 10
MAX_NAME_BYTES = 63

_DRIVERS = {
    "postgresql": "postgresql+psycopg",
    "postgres": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
    "sqlite": "sqlite",
}
_EXAMPLES = "postgresql://user@host/database, mysql://user@host/database or sqlite:///jobs.db"

Row = dict[str, Any]


@dataclass
class Sent:
    added: int = 0
    updated: int = 0
    unchanged: int = 0


class Destination:
    def __init__(self, url: str, table: str) -> None:
        """Raises InputError for a URL or a name that can't work. Nothing is contacted yet."""
        if not table.strip() or len(table.encode(errors="replace")) > MAX_NAME_BYTES:
            raise InputError(f"a table's name has 1 to {MAX_NAME_BYTES} bytes")
        schema, _, self._name = table.rpartition(".")
        self._schema = schema or None
        self._url = _parsed(url)
        at = f" at {self._url.host}" if self._url.host else ""
        self.label = f"{table} in {self._url.database}{at}"

    def sync(self, rows: Iterable[Row], is_wanted: Callable[[Row], bool], names: list[str]) -> Sent:
        """Add the wanted rows, and update any row that the table already has.

        With no `names`, all fields go but `last_seen`, which moves in every row with every run.
        """
        sent = Sent()
        with self._connection() as db, tempfile.TemporaryDirectory(prefix="focuscrawl-") as scratch:
            target = self._reflect(db)

            def differing() -> Iterator[Row]:
                for some in chunks(rows, BATCH_ROWS):
                    marks = _marks(db, target, [row["id"] for row in some])
                    for row in some:
                        old = marks.get(row["id"])
                        if old is None and not is_wanted(row):
                            continue
                        new = _marked(row, names, old)
                        if new[DIGEST] == old:
                            sent.unchanged += 1
                            continue
                        sent.added += old is None
                        sent.updated += old is not None
                        yield new

            table = Table(differing(), None, Path(scratch))
            if table.count or target is None:
                self._upsert(db, table, self._with_columns(db, target, table, names))
        return sent

    @contextmanager
    def _connection(self) -> Iterator[sql.Connection]:
        is_file = self._url.drivername == "sqlite"
        options = {"timeout" if is_file else "connect_timeout": CONNECT_SECONDS}
        try:
            make = mysql_engine if self._url.drivername.startswith("mysql") else sql.create_engine
            engine = make(
                self._url, connect_args=options, poolclass=sql.NullPool, hide_parameters=True
            )
            with engine.connect() as db:
                yield db
        except sql.exc.SQLAlchemyError as error:
            cause = getattr(error, "orig", None) or error
            reason = str(cause.args[-1] if cause.args else cause).strip().partition("\n")[0]
            kind = UnavailableError if isinstance(error, sql.exc.OperationalError) else FocusError
            raise kind(f"the table {self.label} can't be written: {reason[:300]}") from None

    def _reflect(self, db: sql.Connection) -> sql.Table | None:
        try:
            target = sql.Table(self._name, sql.MetaData(self._schema), autoload_with=db)
        except sql.exc.NoSuchTableError:
            return None
        keyed = [column.name for column in target.primary_key] == ["id"]
        if not keyed or not isinstance(target.c.id.type, sql.String):
            raise InputError(
                f"the table {self.label} exists, and its key is not a text column `id`; "
                "name another with --table"
            )
        if DIGEST not in target.c and db.scalar(sql.select(target.c.id).limit(1)) is not None:
            raise InputError(
                f"the table {self.label} holds rows that focuscrawl didn't write; "
                "name another with --table"
            )
        return target

    def _with_columns(
        self, db: sql.Connection, target: sql.Table | None, table: Table, names: list[str]
    ) -> dict[int, sql.Column[Any]]:
        """Make the table, or add what it lacks. Gives its columns, by their places in a row."""
        columns = table.columns
        if not table.count:
            columns = [Column(n) for n in _marked(dict.fromkeys(STANDARD_FIELDS), names, None)]
        named = column_names([column.name for column in columns], MAX_NAME_BYTES)
        wanted = [
            sql.Column(name, type_for(column), primary_key=name == "id")
            for name, column in zip(named, columns, strict=True)
            if has_type(column) or name == DIGEST
        ]
        if target is None:
            made = sql.Table(
                self._name, sql.MetaData(self._schema), *wanted, mysql_charset="utf8mb4"
            )
            made.create(db, checkfirst=True)
        else:
            there = {column.name.lower() for column in target.c}
            change = Operations(MigrationContext.configure(db))
            for one in wanted:
                if one.name.lower() not in there:
                    change.add_column(self._name, one, schema=self._schema)
        db.commit()
        found = sql.inspect(db).get_columns(self._name, self._schema)
        stored = {column["name"].lower(): column for column in found}
        # Bound by keys of our own, as a field's name may hold anything.
        return {
            place: sql.Column(c["name"], c["type"], key=f"c{place}")
            for place, name in enumerate(named)
            if (c := stored.get(name.lower()))
        }

    def _upsert(self, db: sql.Connection, table: Table, placed: dict[int, sql.Column[Any]]) -> None:
        columns = list(placed.values())
        for column in columns:
            if isinstance(column.type, sql.JSON):
                column.type = sql.JSON(none_as_null=True)
        target = sql.Table(self._name, sql.MetaData(self._schema), *columns)
        insert = import_module(f"sqlalchemy.dialects.{db.dialect.name}").insert(target)
        key, *others = columns  # `id` comes first
        if db.dialect.name == "mysql":
            upsert = insert.on_duplicate_key_update({c.key: insert.inserted[c.key] for c in others})
        else:
            values = {c.key: insert.excluded[c.key] for c in others}
            upsert = insert.on_conflict_do_update(index_elements=[key], set_=values)
        for some in chunks(table.rows(), BATCH_ROWS):
            db.execute(
                upsert,
                [{c.key: cell(c, row[place]) for place, c in placed.items()} for row in some],
            )
            db.commit()


def _parsed(text: str) -> sql.URL:
    try:
        url = sql.make_url(text.strip())
        url = url.set(drivername=_DRIVERS[url.get_backend_name().lower()])
    except (sql.exc.ArgumentError, ValueError, KeyError):
        raise InputError(f"--to takes a URL such as {_EXAMPLES}") from None
    if "@" in (url.host or ""):
        raise InputError("in the URL of --to, write the password's @ as %40")
    if url.database in (None, "", ":memory:"):
        raise InputError(f"the URL of --to names no database; write it like {_EXAMPLES}")
    if url.drivername.endswith("psycopg") and find_spec("psycopg") is None:
        raise InputError("PostgreSQL needs psycopg: pip install 'psycopg[binary]'")
    return url


def _marks(db: sql.Connection, target: sql.Table | None, ids: list[str]) -> dict[str, str]:
    if target is None or DIGEST not in target.c:
        return {}
    found = db.execute(sql.select(target.c.id, target.c[DIGEST]).where(target.c.id.in_(ids)))
    marks = {record_id: mark or "" for record_id, mark in found}
    db.rollback()
    return marks


def _marked(record: Row, names: list[str], old_mark: str | None) -> Row:
    """The row to send. Its mark lists its unusual fields, so that one that goes can be blanked."""
    if names:
        row = {name: record.get(name) for name in ("id", *names, "status")}
    else:
        row = {name: value for name, value in record.items() if name != "last_seen"}
    unusual = [name for name in row if name not in STANDARD_FIELDS]
    row[DIGEST] = f"{digest_of(row):016x} {json.dumps(unusual)}"
    earlier = json.loads((old_mark or "").partition(" ")[2] or "[]")
    return row | {name: None for name in earlier if name not in row}
