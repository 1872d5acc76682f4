"""Pages and records in one SQLite file, which many processes use at once."""

import json
import operator
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from focuscrawl.model.errors import FocusError, PageError, UnavailableError
from focuscrawl.stores.backend import CHUNK, Backend, Brief, Member, check_format
from focuscrawl.stores.clauses import EXPORTED, LISTED, clauses_for, field_in, matches
from focuscrawl.stores.filters import Selection
from focuscrawl.stores.migrations.pages_sqlite import STEPS
from focuscrawl.stores.pages import NO_SOURCE
from focuscrawl.stores.stored import RESERVED, Entry, FeedBatch, Head, millis

BUSY_SECONDS = 20  # waited for another writer

_encode = msgspec.json.Encoder().encode
_decode_entry = msgspec.json.Decoder(Entry).decode
_decode_head = msgspec.msgpack.Decoder(Head).decode
_AMONG = "IN (SELECT value FROM json_each(?))"  # one parameter, however many values
_COPIED = (
    "id", "task", "url", "search", "status", "duplicate_of", "flag", "change", "change_flag",
    "shape", "text", "block", "linked", "copy", "rev", "prior_change", "prior_flag", "closed_block",
)  # fmt: skip
_copied = operator.attrgetter(*_COPIED)
_RECORD_COLUMNS = (
    *_COPIED, "first_seen", "last_seen", "closed_at", "source", "sources", "held", "waits",
    "entry", "fields",
)  # fmt: skip
_ONLY = {
    "status": "status = ?",
    "flags": f"flag {_AMONG}",
    "change_flag": "change_flag = ?",
    "holds": "held = ?",
    "waits": "waits = ?",
}
_PAGE_COLUMNS = ("id", "task", "url", "rev", "versions", "spent", "head", "body")


class Sqlite(Backend):
    def __init__(self, path: Path) -> None:
        self.label = f"SQLite at {path}"
        self._path = path
        self._idle: list[sqlite3.Connection] = []
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Only a new file is opened here: closing one drops this process's locks on it.
            with suppress(FileExistsError):
                path.touch(0o600, exist_ok=False)
        except OSError as error:
            raise FocusError(f"{self.label} can't be made: {error.strerror}") from None
        try:
            self._migrate()
            [(self.identity,)] = self._rows("SELECT value FROM meta WHERE name = 'identity'")
        except BaseException:
            self.close()
            raise

    def _migrate(self) -> None:
        [(found,)] = self._rows("PRAGMA user_version")
        check_format(self.label, found, len(STEPS))
        if found == len(STEPS):
            return
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                self._rows("PRAGMA journal_mode = WAL")
                break
            except UnavailableError:  # this statement doesn't wait for a lock by itself
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
        with self._transaction() as db:
            [(found,)] = db.execute("PRAGMA user_version").fetchall()
            check_format(self.label, found, len(STEPS))
            for step in STEPS[found:]:
                step(db)
            db.execute(f"PRAGMA user_version = {len(STEPS)}")

    def _connect(self) -> sqlite3.Connection:
        uri = f"{self._path.absolute().as_uri()}?mode=rw"
        db = sqlite3.connect(
            uri, BUSY_SECONDS, uri=True, isolation_level=None, check_same_thread=False
        )
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA journal_size_limit = 67108864")
        db.create_function("matches", 3, matches, deterministic=True)
        return db

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            try:
                db = self._idle.pop()
            except IndexError:
                db = self._connect()
            try:
                yield db
            finally:
                self._idle.append(db)
        except sqlite3.DataError as error:
            raise PageError(f"the page or its record can't be stored: {error}") from None
        except sqlite3.Error as error:
            raise UnavailableError(f"{self.label} can't be used: {error}") from None

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._connection() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    def _rows(self, sql: str, *values: Any) -> list[Any]:
        with self._connection() as db:
            return db.execute(sql, values).fetchall()

    def _column(self, sql: str, *values: Any) -> list[Any]:
        return [value for (value,) in self._rows(sql, *values)]

    def _swap(self, table: str, columns: Sequence[str], rows: list[tuple[Any, ...]]) -> bool:
        rev = columns.index("rev")
        marks = {name: f"?{number}" for number, name in enumerate(columns, 1)}
        insert = (
            f"INSERT INTO {table} ({', '.join(marks)}) VALUES ({', '.join(marks.values())})"
            " ON CONFLICT DO NOTHING"
        )
        sets = ", ".join(
            f"body = coalesce({mark}, body)" if name == "body" else f"{name} = {mark}"
            for name, mark in marks.items()
            if name not in ("id", "task")
        )
        update = f"UPDATE {table} SET {sets} WHERE id = ?1 AND rev = {marks['rev']} - 1"
        with self._transaction() as db:
            done = db.executemany(insert, [row for row in rows if row[rev] == 1]).rowcount
            done += db.executemany(update, [row for row in rows if row[rev] > 1]).rowcount
        return done == len(rows)

    def heads(self, ids: Collection[str], bodies: bool = False) -> dict[str, Head]:
        sql = f"SELECT id, head, {'body' if bodies else 'NULL'} FROM pages WHERE id {_AMONG}"
        return {i: replace(_decode_head(h), body=b) for i, h, b in self._rows(sql, _list(ids))}

    def swap_heads(self, heads: Sequence[Head]) -> bool:
        return self._swap("pages", _PAGE_COLUMNS, list(map(_page_row, heads)))

    def page_ids(self, task: str, after: str, limit: int) -> list[str]:
        sql = "SELECT id FROM pages WHERE task = ? AND id > ? ORDER BY id LIMIT ?"
        return self._column(sql, task, after, limit)

    def prunable(self, task: str, keep_versions: int, limit: int) -> list[str]:
        deep = "SELECT id FROM pages WHERE task = ? AND versions > 1 AND versions > ? LIMIT ?"
        spent = "SELECT id FROM pages INDEXED BY pages_spent WHERE task = ? AND spent LIMIT ?"
        return self._column(deep, task, keep_versions, limit) or self._column(spent, task, limit)

    def put_blobs(self, task: str, blobs: dict[str, bytes]) -> None:
        with self._transaction() as db:
            rows = [(name, task, data) for name, data in blobs.items()]
            db.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)", rows)

    def blobs(self, ids: Collection[str]) -> dict[str, bytes]:
        return dict(self._rows(f"SELECT id, data FROM blobs WHERE id {_AMONG}", _list(ids)))

    def drop_blobs(self, ids: Collection[str]) -> None:
        with self._transaction() as db:
            db.execute(f"DELETE FROM blobs WHERE id {_AMONG}", [_list(ids)])

    def put_dictionary(self, task: str, name: str, host: str, data: bytes) -> None:
        with self._transaction() as db:
            row = (name, task, host, data)
            db.execute("INSERT OR IGNORE INTO dictionaries VALUES (?, ?, ?, ?)", row)

    def dictionary(self, name: str) -> bytes | None:
        return next(iter(self._column("SELECT data FROM dictionaries WHERE id = ?", name)), None)

    def list_dictionaries(self, tasks: Collection[str]) -> list[tuple[str, str, str]]:
        query = f"SELECT task, id, host FROM dictionaries WHERE task {_AMONG}"
        return self._rows(query, _list(tasks))

    def _entries(self, clauses: str, *values: Any) -> list[Entry]:
        return self._read(f"records {clauses}", *values)

    def _read(self, clauses: str, *values: Any) -> list[Entry]:
        rows = self._rows(f"SELECT entry, fields FROM {clauses}", *values)
        return [replace(_decode_entry(e), fields=msgspec.json.decode(f)) for e, f in rows]

    def entries(self, ids: Collection[str]) -> dict[str, Entry]:
        return {entry.id: entry for entry in self._entries(f"WHERE id {_AMONG}", _list(ids))}

    def swap_entries(self, entries: Sequence[Entry]) -> bool:
        return self._swap("records", _RECORD_COLUMNS, list(map(_record_row, entries)))

    def mark_sent(self, entries: Sequence[Entry]) -> bool:
        done = [
            replace(e, fields={}, unsent=(), sent=e.sent + len(e.unsent), rev=e.rev + 1)
            for e in entries
        ]
        sql = "UPDATE records SET entry = ?1, waits = 0, rev = ?2 WHERE id = ?3 AND rev = ?2 - 1"
        with self._transaction() as db:
            return db.executemany(sql, [(_encode(e), e.rev, e.id) for e in done]).rowcount == len(
                done
            )

    def select(self, selection: Selection, limit: int) -> list[Entry]:
        clauses, values = clauses_for(selection)
        return self._read(f"{clauses} ORDER BY id LIMIT ?", *values, limit)

    def values(self, selection: Selection, limit: int, name: str) -> list[tuple[str, Any]]:
        clauses, values = clauses_for(selection)
        column = EXPORTED[name] if name in RESERVED else "CAST(fields AS BLOB)"
        sql = f"SELECT id, {column} FROM {clauses} ORDER BY id LIMIT ?"
        if name in RESERVED:
            return self._rows(sql, *values, limit)
        with self._connection() as db:
            return [(i, field_in(fields, name)) for i, fields in db.execute(sql, [*values, limit])]

    def count(self, selection: Selection) -> int:
        clauses, values = clauses_for(selection)
        return self._column(f"SELECT count(*) FROM {clauses}", *values)[0]

    def listed_by(self, task: str, source: str, after: str, limit: int, **only: Any) -> list[Brief]:
        terms = " AND ".join(["task = ? AND lister = ? AND id > ?", *map(_ONLY.__getitem__, only)])
        values = [_list(value) if name == "flags" else value for name, value in only.items()]
        sql = f"SELECT id, flag, shape, change FROM {LISTED} WHERE {terms} ORDER BY id LIMIT ?"
        return [Brief(*row) for row in self._rows(sql, task, source, after, *values, limit)]

    def open_sources(self, task: str) -> dict[str, int]:
        sql = f"SELECT lister, count(*) FROM {LISTED} WHERE task = ? AND status = 'open' GROUP BY 1"
        return dict(self._rows(sql, task))

    def waiting(self, task: str, after: str, limit: int) -> list[str]:
        clauses = "INDEXED BY records_waiting WHERE task = ? AND waits AND id > ? ORDER BY id"
        return self._column(f"SELECT id FROM records {clauses} LIMIT ?", task, after, limit)

    def closed_in(self, task: str, blocks: Collection[int]) -> list[str]:
        clauses = f"INDEXED BY records_closed WHERE task = ? AND closed_block {_AMONG}"
        return self._column(f"SELECT id FROM records {clauses}", task, _list(blocks))

    def _change(self, sql: str, *values: Any) -> bool:
        """Whether the statement altered a row."""
        with self._transaction() as db:
            return db.execute(sql, values).rowcount > 0

    def append_batch(self, batch: FeedBatch) -> bool:
        row = batch.number, batch.task, millis(batch.at), batch.receipts, batch.lines
        return self._change("INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?, ?)", *row)

    def _batches(self, lines: str, clauses: str, *values: Any) -> list[FeedBatch]:
        sql = f"SELECT number, task, at, receipts, {lines} FROM changes {clauses}"
        return [
            FeedBatch(n, task, _time(at), *rest) for n, task, at, *rest in self._rows(sql, *values)
        ]

    def end_batch(self, newest: bool) -> FeedBatch | None:
        end = f"SELECT {'max' if newest else 'min'}(number) FROM changes"
        return next(iter(self._batches("x''", f"WHERE number = ({end})")), None)

    def batches(
        self, tasks: Collection[str], after: int, up_to: int, limit: int
    ) -> list[FeedBatch]:
        numbers = (
            f"SELECT number FROM changes INDEXED BY changes_listed WHERE task {_AMONG}"
            " AND number > ? AND number <= ? ORDER BY number LIMIT ?"
        )
        clauses = f"WHERE number IN ({numbers}) ORDER BY number"
        return self._batches("lines", clauses, _list(tasks), after, up_to, limit)

    def first_batch_from(self, at: datetime) -> int | None:
        sql = "SELECT number FROM changes WHERE at >= ? ORDER BY at, number LIMIT 1"
        return next(iter(self._column(sql, millis(at))), None)

    def drop_batch(self, number: int) -> None:
        self._change("DELETE FROM changes WHERE number = ?", number)

    def note(self, task: str, name: str) -> str | None:
        sql = "SELECT value FROM notes WHERE task = ? AND name = ?"
        return next(iter(self._column(sql, task, name)), None)

    def swap_note(self, task: str, name: str, old: str | None, new: str) -> bool:
        if old is None:
            return self._change("INSERT OR IGNORE INTO notes VALUES (?, ?, ?)", task, name, new)
        sql = "UPDATE notes SET value = ? WHERE task = ? AND name = ? AND value = ?"
        return self._change(sql, new, task, name, old)

    def at_url(self, task: str, url: str) -> Entry | None:
        clauses = "INDEXED BY records_url WHERE task = ? AND url = ? ORDER BY status DESC LIMIT 1"
        return next(iter(self._entries(clauses, task, url)), None)

    def unmet(self, task: str, flags: Collection[int], after: str, limit: int) -> list[Entry]:
        clauses = (
            f"INDEXED BY records_met WHERE task = ? AND status = 'open' AND flag {_AMONG}"
            " AND id > ? ORDER BY id LIMIT ?"
        )
        return self._entries(clauses, task, _list(flags), after, limit)

    def holding(self, task: str, flag: int, limit: int) -> list[Entry]:
        clauses = "INDEXED BY records_held WHERE task = ? AND flag = ? AND held LIMIT ?"
        return self._entries(clauses, task, flag, limit)

    def shapes(self, task: str, flag: int | None) -> dict[str, int]:
        sql = (
            "SELECT min(id), count(*) FROM records INDEXED BY records_met"
            " WHERE task = ? AND status IN ('open', 'gone') AND flag BETWEEN ? AND ? GROUP BY shape"
        )
        return dict(self._rows(sql, task, flag or 0, 2**62 if flag is None else flag))

    def open_flags(self, task: str) -> set[int]:
        sql = "SELECT min(flag) FROM records WHERE task = ? AND status = 'open' AND flag > ?"
        flags, flag = set(), -1
        while (flag := self._column(sql, task, flag)[0]) is not None:
            flags.add(flag)
        return flags

    def count_changes(self, task: str, flag: int) -> dict[str, int]:
        sql = "SELECT change, count(*) FROM records WHERE task = ? AND change_flag = ? GROUP BY 1"
        return dict(self._rows(sql, task, flag))

    def _members(self, clauses: str, *values: Any) -> list[Member]:
        rows = self._rows(f"SELECT first_seen, id, block, linked FROM records {clauses}", *values)
        return [Member(_time(ms), *rest) for ms, *rest in rows]

    def changed(self, task: str, flag: int, after: str, limit: int) -> list[Member]:
        clauses = "WHERE task = ? AND change_flag = ? AND id > ? ORDER BY id LIMIT ?"
        return self._members(clauses, task, flag, after, limit)

    def members(self, blocks: Collection[int]) -> list[Member]:
        return self._members(f"WHERE block {_AMONG}", _list(blocks))

    def linked_blocks(self, task: str) -> set[int]:
        sql = "SELECT DISTINCT linked FROM records WHERE task = ? AND linked IS NOT NULL"
        return set(self._column(sql, task))

    def remove_task(self, task: str) -> None:
        for table in ("pages", "blobs", "records", "dictionaries", "notes"):
            some = f"SELECT rowid FROM {table} WHERE task = ? LIMIT {CHUNK}"
            removed = CHUNK
            while removed == CHUNK:  # in short transactions, so that other tasks can write
                with self._transaction() as db:
                    sql = f"DELETE FROM {table} WHERE rowid IN ({some})"
                    removed = db.execute(sql, [task]).rowcount
        some = f"SELECT number FROM changes WHERE task = ? LIMIT {CHUNK}"
        empty = (
            f"UPDATE changes SET task = '', receipts = x'', lines = x'' WHERE number IN ({some})"
        )
        while self._change(empty, task):
            pass

    def server_version(self) -> str:
        return f"SQLite {self._column('SELECT sqlite_version() FROM meta LIMIT 1')[0]}"

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


def _list(values: Iterable[str | int]) -> str:
    return json.dumps(list(values))


def _time(ms: int) -> datetime:
    return datetime.fromtimestamp(ms / 1000, UTC)


def _page_row(head: Head) -> tuple[Any, ...]:
    packed = msgspec.msgpack.encode(replace(head, body=None))
    versions = len(head.older) + 1
    return head.id, head.task, head.url, head.rev, versions, head.spent, packed, head.body


def _record_row(entry: Entry) -> tuple[Any, ...]:
    times = millis(entry.first_seen), millis(entry.last_seen)
    closed_at = entry.closed_at and millis(entry.closed_at)
    sources = next(iter(entry.sources), None), _encode(entry.sources or [NO_SOURCE]).decode()
    states = bool(entry.held), bool(entry.unsent)
    rest, fields = _encode(replace(entry, fields={})), _encode(entry.fields).decode()
    return *_copied(entry), *times, closed_at, *sources, *states, rest, fields
