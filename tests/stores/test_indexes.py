"""Every query that a run, the monitor or an export makes is answered from an index."""

import sqlite3
from contextlib import closing

import pymongo
import pymongo.monitoring

from focuscrawl.stores import mongo
from focuscrawl.stores.connect import open_pages
from focuscrawl.stores.pages import Query
from tests.support.stored import at, fetch, ids, prose, together, touch


def use_everything(store):
    job = {"title": "x", "description": "one two three", "pay": 1}
    store.write(together(fetch(n, 1, job, body=prose(n, 400).encode()) for n in range(5)))
    store.write(together([fetch(0, 2, job | {"pay": None}), touch(1, 2)]))
    store.known(["t-page-0"])
    store.page_versions("t-page-0")
    list(store.pages("t"))
    store.profile("t", 2)
    store.unmet("t", store.open_flags("t"), "", 10)
    store.close_unmet("t", 2, {1}, at(2))
    store.apply_blanks("t", 2)
    store.count_changes("t", 2)
    store.link_duplicates("t", 2)
    store.find_by_url("t", "https://a.test/1")
    for query in [{}, {"status": None}, {"changes_of": 2}, {"text": "x", "unique": True}]:
        ids(store, **query)
        store.count(Query("t", **query))
    for source in ("", "https://a.test/"):
        store.profile("t", 2, source)
        store.close_unmet("t", 3, store.open_flags("t", source) | {1}, at(3), source=source)
        store.apply_blanks("t", 2, source)
        store.count_changes("t", 2, source)
        ids(store, source=source)
        store.publish("t", source)
    store.open_sources("t")
    store.field_names("t")
    store.publish("t")
    list(store.changes(["t", "u"], "2026-01-01"))
    store.prune("t", 1)
    store.remove_task("t")


def test_sqlite_scans_no_table(home):
    statements = []
    with closing(open_pages(None, home)) as store:
        with store.db._connection() as db:
            db.set_trace_callback(statements.append)
        use_everything(store)
    queries = {sql for sql in statements if sql.startswith(("SELECT", "UPDATE", "DELETE"))}
    assert len(queries) > 30
    with closing(sqlite3.connect(home / "pages.sqlite")) as db:
        for sql in queries:
            plan = [row[3] for row in db.execute(f"EXPLAIN QUERY PLAN {sql}")]
            assert all("json_each" in step for step in plan if step.startswith("SCAN")), (sql, plan)
            # These merge the few runs or tasks that are asked for.
            if "records_met" not in sql and "changes_listed" not in sql:
                assert "USE TEMP B-TREE FOR ORDER BY" not in plan, sql


class Commands(pymongo.monitoring.CommandListener, list):
    def started(self, event):
        self.append(event.command)

    def succeeded(self, event):
        pass

    failed = succeeded


def test_mongodb_scans_no_collection_and_writes_by_shard_key(mongo_url, home, monkeypatch):
    commands = Commands()
    monkeypatch.setattr(
        mongo,
        "MongoClient",
        lambda *a, **k: pymongo.MongoClient(*a, event_listeners=[commands], **k),
    )
    with closing(open_pages(mongo_url, home)) as store:
        commands.clear()
        store.write(together(fetch(n, 1, {"n": n}, task="u") for n in range(120)))
        assert [next(iter(command)) for command in commands] == [
            "find",
            "find",
            "find",
            "insert",
            "insert",
        ]
        use_everything(store)
    writes = [one for c in commands for one in (*c.get("updates", ()), *c.get("deletes", ()))]
    assert writes
    assert all("_id" in write["q"] for write in writes)
    for command in commands:
        if command.keys() & {"insert", "update", "delete"}:
            assert (command["writeConcern"]["w"], command["writeConcern"]["j"]) == (
                "majority",
                True,
            )

    reads = [command for command in commands if command.keys() & {"find", "aggregate"}]
    assert len(reads) > 30
    with pymongo.MongoClient(mongo_url) as client:
        for read in reads:
            bare = {
                k: v for k, v in read.items() if k[0] != "$" and k not in ("lsid", "readConcern")
            }
            plan = str(
                client.get_default_database().command("explain", bare, verbosity="queryPlanner")
            )
            assert "COLLSCAN" not in plan, read
            assert "'SORT'" not in plan, read
