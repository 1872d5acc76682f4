"""The formats of the SQLite page store. Add a step; never change one that has been released."""

import json
import secrets
import sqlite3
from collections.abc import Callable
from datetime import datetime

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


_SOURCES_AND_FEED = """
ALTER TABLE records ADD COLUMN source TEXT;
ALTER TABLE records ADD COLUMN closed_at INTEGER;
ALTER TABLE records ADD COLUMN sources TEXT NOT NULL DEFAULT '[""]';
ALTER TABLE records ADD COLUMN prior_change TEXT;
ALTER TABLE records ADD COLUMN prior_flag INTEGER;
ALTER TABLE records ADD COLUMN closed_block INTEGER;
ALTER TABLE records ADD COLUMN waits INTEGER NOT NULL DEFAULT 0;
CREATE INDEX records_prior ON records (task, prior_flag, id) WHERE prior_flag IS NOT NULL;
CREATE INDEX records_closed ON records (task, closed_block) WHERE closed_block IS NOT NULL;
CREATE INDEX records_waiting ON records (task, id) WHERE waits;

CREATE TABLE listings (
    task TEXT NOT NULL, lister TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (task, lister, id)
) WITHOUT ROWID;
INSERT INTO listings SELECT task, '', id FROM records;

CREATE TABLE changes (
    number INTEGER PRIMARY KEY, task TEXT NOT NULL, at INTEGER NOT NULL,
    receipts BLOB NOT NULL, lines BLOB NOT NULL
);
CREATE INDEX changes_listed ON changes (task, number);
CREATE INDEX changes_at ON changes (at, number);

CREATE TABLE notes (
    task TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (task, name)
)
"""
_LIST = "INSERT INTO listings SELECT new.task, value, new.id FROM json_each(new.sources);"
_UNLIST = (
    "DELETE FROM listings WHERE task = old.task AND id = old.id"
    " AND lister IN (SELECT value FROM json_each(old.sources));"
)
_TRIGGERS = (
    f"listed AFTER INSERT ON records BEGIN {_LIST} END",
    f"unlisted AFTER DELETE ON records BEGIN {_UNLIST} END",
    f"relisted AFTER UPDATE ON records WHEN old.sources != new.sources BEGIN {_UNLIST} {_LIST} END",
)


def _add_sources_and_feed(db: sqlite3.Connection) -> None:
    for statement in _SOURCES_AND_FEED.split(";"):
        db.execute(statement)
    for trigger in _TRIGGERS:
        db.execute(f"CREATE TRIGGER {trigger}")
    for (rowid,) in db.execute("SELECT rowid FROM records WHERE status = 'gone'").fetchall():
        [(packed,)] = db.execute("SELECT entry FROM records WHERE rowid = ?", [rowid]).fetchall()
        entry = json.loads(packed)
        closings = [step["at"] for step in entry.get("history", ()) if step["change"] == "gone"]
        entry["closed_at"] = closings[-1] if closings else entry["last_seen"]
        at = round(datetime.fromisoformat(entry["closed_at"]).timestamp() * 1000)
        sql = "UPDATE records SET entry = ?, closed_at = ? WHERE rowid = ?"
        db.execute(sql, [json.dumps(entry).encode(), at, rowid])


# Step n makes format n. All that are due run in one transaction.
STEPS: list[Callable[[sqlite3.Connection], None]] = [_create, _add_sources_and_feed]
