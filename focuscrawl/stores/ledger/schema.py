"""The tables as they are now. A change needs a step in migrations.py. Times are ms since 1970."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    UniqueConstraint,
    tuple_,
)

from focuscrawl.model.run import RunId

metadata = MetaData()
_BLOB = LargeBinary(2**32 - 1)
_LONG_TEXT = Text(2**24)


def _table(name: str, *columns: Any) -> Table:
    # A binary collation, as Redis and SQLite tell `Acme` from `acme` too.
    return Table(name, metadata, *columns, mysql_charset="utf8mb4", mysql_collate="utf8mb4_bin")


def _column(name: str, kind: Any, *, key: bool = False, null: bool = False) -> Column[Any]:
    return Column(name, kind, primary_key=key, nullable=null, autoincrement=False)


def _of_a_run() -> tuple[Column[Any], ...]:
    return _column("task", String(64), key=True), _column("flag", BigInteger, key=True)


meta = _table(
    "ledger_meta",
    _column("name", String(32), key=True),  # `format` and `identity`
    _column("value", String(64)),
)

tasks = _table(
    "tasks",
    _column("name", String(64), key=True),
    _column("spider", String(64)),
    _column("definition", _LONG_TEXT),  # JSON; a seed file's rows are in `seed_parts`
    _column("builtin", Boolean),  # a spider's own task, which its nodes keep up to date
    _column("inbox", String(255), null=True),  # if the spider names another than the usual
    _column("schedule", String(512), null=True),  # JSON, to tell whether an edit changed it
    _column("next_at", BigInteger, null=True),
    _column("written", _LONG_TEXT, null=True),  # its file with its comments, and no secrets
    Index("tasks_due", "next_at"),
)

runs = _table(
    "runs",
    *_of_a_run(),
    _column("spider", String(64)),
    _column("cause", String(16)),
    _column("state", String(16)),
    _column("is_open", Boolean, null=True),  # true or NULL, so that one run of a task is open
    _column("scheduled_for", BigInteger, null=True),
    _column("data_flag", BigInteger),
    _column("switch", Integer),
    _column("switch_order", Integer),
    _column("begun", Boolean),
    _column("basis", String(64)),
    _column("definition", _LONG_TEXT),
    _column("counters", _LONG_TEXT),  # JSON: the three info hashes and the tallies
    _column("counted_at", BigInteger),
    _column("verdict", _LONG_TEXT, null=True),  # JSON
    _column("ended_at", BigInteger, null=True),
    _column("webhook_at", BigInteger, null=True),  # when its report is next due
    _column("webhook_tries", Integer),
    _column("mended", _LONG_TEXT, null=True),  # JSON: of a retry, the run so far
    UniqueConstraint("is_open", "task", name="runs_one_open"),
    UniqueConstraint("task", "scheduled_for", name="runs_one_a_tick"),
    Index("runs_webhook", "webhook_at"),
)

# Seeds from outside the task, so that a successor can start from them.
pushes = _table(
    "pushes",
    *_of_a_run(),
    _column("id", BigInteger, key=True),
    _column("inherited", Boolean),  # from an earlier run, so the feeder queues it
    _column("link", _BLOB),
)

# The failed list, and the links that were left out.
notes = _table(
    "notes",
    *_of_a_run(),
    _column("outcome", String(16), key=True),
    _column("id", BigInteger, key=True),
    _column("url_id", BigInteger),
    _column("url", Text),
    _column("stage", String(16)),
    _column("reason", String(500)),
    _column("link", _BLOB),
    _column("at", BigInteger),
    _column("source", BigInteger, null=True),  # its number, for a failure
    Index("notes_by_url", "task", "url_id"),
    Index("notes_by_source", "task", "flag", "source"),
)

# What a seed file held, in pieces that fit any max_allowed_packet. Definitions name its digest.
seed_parts = _table(
    "seed_parts",
    _column("task", String(64), key=True),
    _column("digest", String(32), key=True),
    _column("part", Integer, key=True),
    _column("data", _BLOB),
)

# Every source that a run of the task has had, with its latest outcome. A number is never reused.
sources = _table(
    "sources",
    _column("task", String(64), key=True),
    _column("number", BigInteger, key=True),
    _column("name_id", BigInteger),  # a digest of its name
    _column("about", _LONG_TEXT),  # JSON: its name, URL, columns and company
    _column("listed_by", BigInteger, null=True),  # the last run that had it among the task's seeds
    _column("pushed", Boolean),
    _column("dropped", Boolean),  # the task no longer has it
    _column("flag", BigInteger),  # the run that judged it last, or 0
    _column("outcome", String(16), null=True),
    _column("report", _LONG_TEXT, null=True),  # JSON
    _column("memory", _BLOB, null=True),
    Index("sources_by_name", "task", "name_id", unique=True),
    Index("sources_by_run", "task", "flag", "number"),
)

# Ticks of a schedule that made no run, as the one before was still going.
skips = _table(
    "skips",
    _column("task", String(64), key=True),
    _column("scheduled_for", BigInteger, key=True),
    _column("running_flag", BigInteger),
)

# Points of a run's curves.
samples = _table(
    "samples",
    *_of_a_run(),
    _column("tick", Integer, key=True),
    *(_column(name, BigInteger) for name in ("at", "pages", "records", "failures", "queued")),
)


def of_run(table: Table, run: RunId) -> ColumnElement[bool]:
    return (table.c.task == run.task) & (table.c.flag == run.flag)


def of_runs(table: Table, ids: Collection[RunId]) -> ColumnElement[bool]:
    # SQLite uses the key only with the first condition.
    named = table.c.task.in_({run.task for run in ids})
    return named & tuple_(table.c.task, table.c.flag).in_(list(ids))
