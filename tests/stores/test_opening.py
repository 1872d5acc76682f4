"""Opening a page store: formats, migrations, wrong settings and outages."""

import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pymongo
import pytest

from focuscrawl.local.servers import free_port
from focuscrawl.model.errors import FocusError, InputError, UnavailableError
from focuscrawl.stores import mongo, sqlite
from focuscrawl.stores.connect import open_pages
from tests.support.stored import fetch, ids

NODE = """
import pathlib, sys
from focuscrawl.stores.connect import open_pages
print(flush=True)
input()
store = open_pages(sys.argv[1], pathlib.Path(sys.argv[2]))
print(store.identity, "pymongo" in sys.modules)
"""


@pytest.fixture(params=["sqlite", "mongo"])
def url(request):
    return request.getfixturevalue("mongo_url") if request.param == "mongo" else None


def test_processes_that_open_a_fresh_store_at_once_share_it(url, home):
    command = [sys.executable, "-c", NODE, url or "", str(home)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    nodes = [subprocess.Popen(command, **pipes) for _ in range(4)]
    for node in nodes:
        node.stdout.readline()
    for node in nodes:
        print(file=node.stdin, flush=True)
    answers = {node.communicate()[0] for node in nodes}
    with closing(open_pages(url, home)) as store:
        assert answers == {f"{store.identity} {bool(url)}\n"}
        assert store.server_version().startswith("MongoDB " if url else "SQLite 3.")


def test_an_older_format_is_migrated_and_a_newer_one_refused(url, home, monkeypatch):
    with closing(open_pages(url, home)) as store:
        store.write(fetch("a", 1, {"title": "x"}))
    module, calls = mongo if url else sqlite, []

    def step(db):
        calls.append(1)
        if len(calls) == 1:
            raise UnavailableError("cut short")
        if url:
            db.records.update_many({}, {"$set": {"title": "y"}})
        else:
            db.execute("UPDATE records SET fields = json_set(fields, '$.title', 'y')")

    with monkeypatch.context() as patch:
        patch.setattr(module, "STEPS", [*module.STEPS, step])
        with pytest.raises(UnavailableError):
            open_pages(url, home)
        for _ in range(2):
            with closing(open_pages(url, home)) as later:
                assert (later.identity, later.record("t", "t-a")["title"]) == (store.identity, "y")
    assert len(calls) == 2
    with pytest.raises(FocusError, match=r"has format \d+, .* upgrade focuscrawl"):
        open_pages(url, home)


def test_sqlite_is_private_and_in_wal_mode(home):
    with closing(open_pages(None, home / "odd ?#% name")) as store:
        store.write(fetch("a", 1, {"title": "x"}))
        files = sorted((home / "odd ?#% name").iterdir())
        assert [stat.S_IMODE(file.stat().st_mode) for file in files] == [0o600] * 3


def test_a_file_that_is_no_database_is_named_and_left_alone(home):
    (home / "pages.sqlite").write_text("notes " * 100)
    with pytest.raises(FocusError, match=r"pages\.sqlite .* not a database"):
        open_pages(None, home)
    assert (home / "pages.sqlite").read_text() == "notes " * 100


def test_a_locked_sqlite_file_is_unavailable_for_a_while(home, monkeypatch):
    monkeypatch.setattr(sqlite, "BUSY_SECONDS", 0.05)
    with closing(open_pages(None, home)) as store:
        with closing(sqlite3.connect(home / "pages.sqlite")) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(UnavailableError, match="locked"):
                store.write(fetch("a", 1, {"title": "x"}))
        store.write(fetch("a", 1, {"title": "x"}))
        assert ids(store) == ["t-a"]


@pytest.mark.parametrize(
    ("pattern", "error", "reason"),
    [
        ("mongodb://me:hunter2@{}", InputError, "needs a database"),
        ("mysql://me:hunter2@{}/db", InputError, "must start with mongodb://"),
        ("mongodb://me:hunter2/x@{}/db", InputError, "percent-encode"),
        ("mongodb://me:hunter2?x@{}/db", InputError, "percent-encode"),
        ("mongodb://{}/db?replicaSte=a", InputError, "Unknown option"),
        ("mongodb://me:hunter2@{}/db?serverSelectionTimeoutMS=50", UnavailableError, "127.0.0.1"),
    ],
)
def test_a_wrong_url_is_named_without_its_password(home, pattern, error, reason):
    with pytest.raises(error, match=reason) as caught:
        open_pages(pattern.format(f"127.0.0.1:{free_port()}"), home)
    assert "hunter2" not in repr(caught.value)


def test_mongodb_is_plain_to_query_and_a_refusal_is_an_outage(mongo_url, home):
    with closing(open_pages(mongo_url, home)) as store, pymongo.MongoClient(mongo_url) as client:
        db = client.get_default_database()
        store.write(fetch("a", 1, {"title": "x", "salary_min": 5}))
        assert db.records.find_one({"salary_min": {"$gt": 4}, "status": "open"})["title"] == "x"
        assert db.pages.find_one({"task": "t"})["url"] == "https://a.test/a"
        db.command("collMod", "records", validator={"never": {"$exists": True}})
        with pytest.raises(UnavailableError, match="failed validation"):
            store.write(fetch("b", 1, {"title": "x"}))
        assert store.known(["t-page-b"]) == {}
