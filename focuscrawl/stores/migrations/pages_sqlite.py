"""The formats of the SQLite page store. Add a step; never change one that has been released."""

import secrets
import sqlite3
from collections.abc import Callable

_TABLES = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE pages (
    id TEXT PRIMARY KEY NOT NULL, task TEXT NOT NULL, url TEXT NOT NULL, rev INTEGER NOT NULL,
    versions INTEGER NOT NULL, spent INTEGER NOT NULL, head BLOB NOT NULL, body BLOB
);
CREATE INDEX pages_listed ON pages (task, id);
CREATE INDEX pages_versions ON pages (task, versions) WHERE versions > 1;
CREATE INDEX pages_spent ON pages (task) WHERE spent;

CREATE TABLE blobs (id TEXT PRIMARY KEY NOT NULL, task TEXT NOT NULL, data BLOB NOT NULL);
CREATE INDEX blobs_listed ON blobs (task);

CREATE TABLE dictionaries (
    id TEXT PRIMARY KEY NOT NULL, task TEXT NOT NULL, host TEXT NOT NULL, data BLOB NOT NULL
);
CREATE INDEX dictionaries_listed ON dictionaries (task, id, host);

CREATE TABLE records (
    id TEXT PRIMARY KEY NOT NULL, task TEXT NOT NULL, url TEXT NOT NULL, search TEXT,
    status TEXT NOT NULL, duplicate_of TEXT, first_seen INTEGER NOT NULL,
    last_seen INTEGER NOT NULL, flag INTEGER NOT NULL, change TEXT, change_flag INTEGER,
    shape INTEGER NOT NULL, text TEXT NOT NULL, block INTEGER, linked INTEGER,
    copy INTEGER NOT NULL, held INTEGER NOT NULL, rev INTEGER NOT NULL,
    entry BLOB NOT NULL, fields TEXT NOT NULL
);
CREATE INDEX records_listed ON records (task, id, status, copy, text);
CREATE INDEX records_met ON records (task, status, flag, id, shape);
CREATE INDEX records_changed ON records (task, change_flag, id, change);
CREATE INDEX records_url ON records (task, url, status);
CREATE INDEX records_block ON records (block) WHERE block IS NOT NULL;
CREATE INDEX records_linked ON records (task, linked) WHERE linked IS NOT NULL;
CREATE INDEX records_held ON records (task, flag) WHERE held
"""


def _create(db: sqlite3.Connection) -> None:
    for statement in _TABLES.split(";"):  # `executescript` would commit
        db.execute(statement)
    db.execute("INSERT INTO meta VALUES ('identity', ?)", [secrets.token_hex(16)])


# Step n makes format n. All that are due run in one transaction.
STEPS: list[Callable[[sqlite3.Connection], None]] = [_create]
