"""The ledger's connection, and the little that differs between MySQL and SQLite."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import (
    Connection,
    Engine,
    Executable,
    Table,
    create_engine,
    event,
    exc,
    make_url,
    text,
)

from focuscrawl.model.errors import InputError, UnavailableError, redact
from focuscrawl.stores.ledger import migrations
from focuscrawl.stores.mysql import mysql_engine

_LOCK_SECONDS = 30
# MySQL then drops a silent connection. A frozen node would otherwise keep its row locks for hours.
SILENT_SECONDS = 30
_FRESH_SECONDS = 1  # a connection that was idle for longer is pinged before it is used


class Database:
    def __init__(self, mysql_url: str | None, home: Path) -> None:
        self.mysql = bool(mysql_url)
        if mysql_url:
            self.engine, self.label = _mysql(mysql_url), f"MySQL at {redact(mysql_url)}"
        else:
            path = home / "tasks.sqlite"
            self.engine, self.label = _sqlite(path), f"SQLite at {path}"
        with self.read() as db:
            found = migrations.read_meta(db)
        if not migrations.is_current(found, self.label):
            found = self._upgrade()
        self.identity = found["identity"]

    def _upgrade(self) -> dict[str, str]:
        with self.read() as holder:
            try:
                if self.mysql:
                    holder.execute(text("SET SESSION wait_timeout = 3600"))  # it only waits
                    holder.execute(text(f"SELECT GET_LOCK('focuscrawl', {_LOCK_SECONDS})"))
                with self.write() as db:
                    migrations.upgrade(db, self.label)
                    return migrations.read_meta(db)
            finally:
                if self.mysql:
                    holder.execute(text("SELECT RELEASE_LOCK('focuscrawl')"))
                    holder.invalidate()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """No transaction: each statement stands alone."""
        try:
            with self.engine.connect() as db:
                yield db
        except (exc.OperationalError, exc.InterfaceError, exc.InternalError) as error:
            cause = error.orig.args[-1] if error.orig and error.orig.args else "no answer"
            raise UnavailableError(f"{self.label} is unavailable: {cause}") from error
        except (exc.TimeoutError, sqlite3.OperationalError) as error:
            raise UnavailableError(f"{self.label} is unavailable: {error}") from error

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction. In SQLite it takes the write lock at once, like FOR UPDATE."""
        with self.read() as db:
            db.exec_driver_sql("BEGIN" if self.mysql else "BEGIN IMMEDIATE")
            yield db
            db.commit()

    def change(self, statement: Executable, values: dict[str, Any] | None = None) -> int:
        """A write that is one statement, in one round trip. Returns how many rows it matched."""
        with self.read() as db:
            return db.execute(statement, values).rowcount

    def add_new(self, db: Connection, table: Table, rows: Sequence[dict[str, Any]]) -> int:
        """Insert the rows whose keys are new, and say how many those were."""
        if not rows:
            return 0
        return db.execute(_insert_new(table, self.mysql), rows).rowcount

    def server_version(self) -> str:
        with self.read() as db:
            return str(
                db.scalar(text("SELECT VERSION()" if self.mysql else "SELECT sqlite_version()"))
            )


@cache
def _insert_new(table: Table, mysql: bool) -> Executable:
    return table.insert().prefix_with("IGNORE" if mysql else "OR IGNORE")


def _mysql(url: str) -> Engine:
    try:
        parsed = make_url(url)
    except (exc.ArgumentError, ValueError):
        raise InputError("the MySQL URL is malformed: write mysql://user@host/database") from None
    if not parsed.database:
        raise InputError(f"{url} names no database: write mysql://user@host/database")
    engine = mysql_engine(
        parsed,
        # Takes no gap locks, which is what would deadlock many nodes.
        isolation_level="READ COMMITTED",
        # One past the pool's size is closed after each use, so the pool holds a busy manager's.
        pool_size=16,
        max_overflow=6,
        pool_use_lifo=True,
        hide_parameters=True,
        connect_args={
            "connect_timeout": 3,
            "read_timeout": 60,
            "write_timeout": 60,
            "init_command": f"SET SESSION wait_timeout = {SILENT_SECONDS}",
        },
    )

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        connection.autocommit(True)

    @event.listens_for(engine, "checkin")
    def note_use(_: object, record: Any) -> None:
        record.info["used"] = time.monotonic()

    @event.listens_for(engine, "checkout")
    def ping_if_idle(connection: Any, record: Any, _: object) -> None:
        if (used := record.info.pop("used", None)) and time.monotonic() - used > _FRESH_SECONDS:
            try:
                connection.ping(False)
            except connection.Error as error:
                raise exc.DisconnectionError from error  # the pool makes another

    return engine


def _sqlite(path: Path) -> Engine:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise InputError(f"can't use {path.parent} as the home: {error.strerror}") from None
    engine = create_engine(
        make_url("sqlite://").set(database=str(path)),
        max_overflow=20,
        hide_parameters=True,
        connect_args={"timeout": _LOCK_SECONDS, "isolation_level": None},
    )

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _: object) -> None:
        # Two processes that both switch a new file to WAL don't wait for each other.
        for tries_left in range(100, -1, -1):
            try:
                connection.execute("PRAGMA journal_mode=WAL")
                return
            except sqlite3.OperationalError as error:
                if not tries_left or error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                time.sleep(0.05)

    return engine
