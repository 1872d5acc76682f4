"""Faults of MongoDB, MySQL and SQLite."""

import sqlite3
import time
from contextlib import closing, contextmanager, suppress

import psutil
from pymongo import MongoClient
from pymongo.errors import PyMongoError

from focuscrawl.stages.writer import BATCH_SIZE, MAX_WAITING
from focuscrawl.stores.connect import SQLITE_FILE
from tests.chaos.rig import scenario
from tests.support.servers import MongoServer, MysqlServer

MAX_HELD = MAX_WAITING + 2 * BATCH_SIZE + 128  # waiting, being written, and under way


@contextmanager
def flat_memory(nodes):
    sizes = [psutil.Process(node.pid).memory_info().rss for node in nodes]
    yield
    for node, size in zip(nodes, sizes, strict=True):
        assert psutil.Process(node.pid).memory_info().rss < size + 20 * 2**20


def endure(rig, seconds):
    """While the page store is away, each node says so, keeps its leases and takes no more."""
    began, nodes = time.monotonic(), rig.spared
    rig.board.held_path = None  # so at least one record is still to come

    def all_waiting():
        about = rig.farm.cluster.members.nodes()
        return all("can't be used" in node["waiting"].get("", "") for node in about)

    rig.wait_for(all_waiting, "every node to say why it waits")
    rig.says("can't be used")
    time.sleep(0.5)  # for a call that was under way
    held = rig.leases()
    with flat_memory(nodes):
        time.sleep(max(1.5, began + seconds - time.monotonic()))
    assert 0 < len(held) <= MAX_HELD * len(nodes)
    assert rig.leases() <= held


@scenario
def mongo_down(rig):
    """MongoDB killed, and down for 60 s"""
    mongo = rig.server(MongoServer, "mongo")
    rig.deploy(mongo_url=mongo.url + rig.pick("?serverSelectionTimeoutMS=1000", ""))
    rig.crawl()
    mongo.kill()
    endure(rig, rig.pick(0, 60))
    mongo.start()
    rig.recover()
    rig.verify()


@scenario
def mongo_election(rig):
    """The primary of a MongoDB replica set killed"""
    members = [MongoServer(rig.folder / f"mongo-{n}", None, "--replSet=crawl") for n in range(3)]
    for member in members:
        rig.cleanup.callback(member.kill)
        member.launch()
    clients = {}
    for member in members:
        member.wait_ready()
        client = MongoClient(member.url, directConnection=True, timeoutMS=60_000)
        clients[member] = rig.cleanup.enter_context(client)
    hosts = [f"127.0.0.1:{member.port}" for member in members]
    clients[members[0]].admin.command(
        "replSetInitiate",
        {
            "_id": "crawl",
            "members": [{"_id": n, "host": host} for n, host in enumerate(hosts)],
            "settings": rig.pick(
                {"electionTimeoutMillis": 2000, "heartbeatIntervalMillis": 300}, {}
            ),
        },
    )

    def primary():
        for member, client in clients.items():
            with suppress(PyMongoError):
                if member.running and client.admin.command("hello")["isWritablePrimary"]:
                    return member
        return None

    def all_vote():
        with suppress(PyMongoError):
            status = clients[members[0]].admin.command("replSetGetStatus")
            return status["votingMembersCount"] == 3

    rig.wait_for(lambda: primary() and all_vote(), "the replica set")
    rig.deploy(mongo_url=f"mongodb://{','.join(hosts)}/focuscrawl?replicaSet=crawl")
    rig.crawl()
    rig.wait_for(primary, "a primary").kill()
    rig.wait_for(primary, "the election")
    rig.recover()
    rig.verify()


@scenario
def mysql_down(rig):
    """MySQL killed, and down for 60 s"""
    mysql = rig.server(MysqlServer, "mysql")
    rig.deploy(mysql_url=mysql.url)
    rig.crawl()
    mysql.kill()
    began, rig.board.held_path = time.monotonic(), None
    run = rig.runs.active_run(rig.task)
    # All its pages are read. Its `status` waits, as a source's verdict may lead to more.
    rig.wait_for(lambda: rig.runs.counters(run).crawler["ref"] == 0, "the crawl to go on")
    with flat_memory(rig.spared):
        time.sleep(max(2, began + rig.pick(0, 60) - time.monotonic()))
    assert rig.runs.counters(run), "Redis must keep the run until SQL has its end"
    mysql.start()
    rig.recover()
    rig.verify()


@scenario
def store_refuses(rig):
    """The page store refuses records for 60 s"""
    rig.deploy()
    rig.crawl()
    if url := rig.stores["mongo_url"]:
        database = rig.cleanup.enter_context(MongoClient(url)).get_default_database()
        database.command("collMod", "records", validator={"never": {"$exists": True}})
    else:
        path = rig.farm.config.home / SQLITE_FILE
        database = sqlite3.connect(path, 60, isolation_level=None)
        rig.cleanup.enter_context(closing(database))
        database.execute(
            "CREATE TRIGGER no BEFORE INSERT ON records BEGIN SELECT RAISE(ABORT, 'no'); END"
        )
    endure(rig, rig.pick(0, 60))
    if url:
        database.command("collMod", "records", validator={})
    else:
        database.execute("DROP TRIGGER no")
    rig.recover()
    rig.verify()
