"""`export --to`, on real PostgreSQL, MySQL and SQLite."""

import uuid
from datetime import date, datetime

import pytest
import sqlalchemy as sql

from focuscrawl.export import database
from focuscrawl.stores.pages import Batch, Gone
from tests.support.postgres import postgres
from tests.support.servers import free_port
from tests.support.stored import at, fetch, together

ODD = "a 'b'; DROP :c (d) ?"
LONG = "source_" + "行业" * 30
JOB = {
    "title": "厨师 🍳'); --", "remote": True, "salary_min": 17.5, "date_posted": "2026-03-01",
    "description": "x" * 70_000, "skills": ["SQL", "叉车"], "valid_through": None,
    ODD: 7, LONG: "食品", "Title": "nul\0", '"%s`': "odd",
}  # fmt: skip


@pytest.fixture(scope="module")
def postgres_url():
    with postgres() as url:
        yield url


class Target:
    def __init__(self, url, cli):
        self.url, self.cli, self.name = url, cli, f"Jobs {uuid.uuid4().hex[:6]}"
        self.engine = sql.create_engine(database._parsed(url), poolclass=sql.NullPool)

    def export(self, *args, expect=0):
        return self.cli(
            "export", "t", *args, "--to", self.url, "--table", self.name, expect=expect
        ).err

    def table(self):
        return sql.Table(self.name, sql.MetaData(), autoload_with=self.engine)

    def rows(self):
        with self.engine.connect() as db:
            return {row["id"][2:]: row for row in db.execute(self.table().select()).mappings()}


@pytest.fixture(params=["sqlite", "mysql", "postgres"])
def target(request, cli):
    kind = request.param
    url = "sqlite:///jobs.db" if kind == "sqlite" else request.getfixturevalue(f"{kind}_url")
    return Target(url, cli)


def test_a_table_follows_the_records_and_gets_only_what_changed(target, pages):
    pages.write(together([fetch(n, 1, JOB) for n in "abcd"] + [fetch("e", 1, JOB, task="u")]))
    pages.write(Batch(gone=[Gone("t", 2, "t-d", at(2))]))
    assert "4 added, 0 updated" in target.export("u")
    row = target.rows()["a"]
    assert {name: row[name] for name in JOB if name in row and name != "Title"} == {
        name: value for name, value in JOB.items() if name not in (LONG, "Title", '"%s`')
    } | {"date_posted": date(2026, 3, 1)}
    assert {"食品", "odd", "nul\ufffd"} < {
        value for value in row.values() if isinstance(value, str)
    }
    assert isinstance(row["first_seen"], datetime)
    assert isinstance(target.table().c.valid_through.type, sql.Date)

    pages.write(together([fetch("a", 3, JOB), fetch("f", 3, JOB | {"oven": 2})]))
    pages.write(Batch(gone=[Gone("t", 3, "t-b", at(3))]))
    reparsed = fetch("c", 1, {name: JOB[name] for name in JOB if name != ODD} | {"remote": False})
    pages.revise([(reparsed.pages[0], reparsed.records)], dry_run=False)
    assert "1 added, 2 updated, 1 unchanged" in target.export()
    assert "Sent 0 rows" in target.export()
    rows = target.rows()
    assert (rows["b"]["status"], rows["b"]["closed_at"].date()) == ("gone", date(2026, 3, 3))
    assert (rows["c"]["remote"], rows["c"][ODD], rows["f"]["oven"]) == (False, None, 2)
    assert sorted(rows) == list("abcef")

    pages.write(fetch("f", 4, JOB | {"oven": "gas"}))
    assert "the column oven" in target.export(expect=1)


def test_an_interrupted_export_is_completed_by_the_next(target, pages, monkeypatch):
    pages.write(together(fetch(n, 1, {"title": n}) for n in "abcde"))
    monkeypatch.setattr(database, "BATCH_ROWS", 2)
    with monkeypatch.context() as patch:
        cell = database.cell

        def interrupted(column, value):
            if value == "t-d":
                raise KeyboardInterrupt
            return cell(column, value)

        patch.setattr(database, "cell", interrupted)
        target.export(expect=130)
    assert "3 added, 0 updated, 2 unchanged" in target.export()
    assert [row["title"] for _, row in sorted(target.rows().items())] == list("abcde")


def test_a_filter_chooses_what_is_added_and_a_row_stays_true(cli, pages):
    target = Target("sqlite:///jobs.db", cli)
    chosen = ("--where", "pay>1", "--fields", "pay")
    target.export(*chosen)
    pages.write(together(fetch(n, 1, {"pay": n, "title": "x"}) for n in (1, 2)))
    target.export(*chosen)
    pages.write(fetch(2, 2, {"pay": 0}))
    target.export(*chosen)
    assert [(r["id"], r["pay"], "title" in r) for r in target.rows().values()] == [
        ("t-2", 0, False)
    ]


def test_someone_elses_table_is_left_alone(cli, pages, home):
    pages.write(fetch("a", 1, JOB))
    own = f"sqlite:///{home}/pages.sqlite"
    assert "didn't write" in cli("export", "t", "--to", own, "--table", "records", expect=2).err
    assert "its key" in cli("export", "t", "--to", own, "--table", "meta", expect=2).err


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["--to", "jobs.db"], 2, "takes a URL"),
        (["--to", "mysql://me:hunter2@127.0.0.1:{}"], 2, "names no database"),
        (["--to", "mysql://me:a@hunter2@127.0.0.1:{}/db"], 2, "%40"),
        (["--to", "mysql://me:hunter2@127.0.0.1:{}/db"], 1, "can't be written"),
        (["--to", "postgres://me:hunter2@127.0.0.1:{}/db"], 1, "can't be written"),
        (["--to", "sqlite:///no/folder.db"], 1, "can't be written"),
        (["--to", "sqlite:///a.db", "-o", "a.csv"], 2, "takes no -o"),
        (["--table", "jobs"], 2, "goes with --to"),
    ],
)
def test_a_wrong_destination_is_named_without_its_password(cli, pages, args, status, message):
    said = cli("export", "t", *(arg.format(free_port()) for arg in args), expect=status).err
    assert message in said
    assert "hunter2" not in said
