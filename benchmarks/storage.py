"""Stored bytes per page on a real documentation site, and a crawl through a sharded MongoDB.

python -m benchmarks.storage [docs] [shards]
"""

from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pymongo

from benchmarks.rig import TASK_RULES, print_table, run_parts
from focuscrawl.local import programs
from focuscrawl.local.servers import MongoServer
from tests.support.deployment import Deployment
from tests.support.waiting import wait_for

DOCS = Path("/usr/share/doc/python3-doc/html")
SHARDED = ("pages", "records", "blobs")


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def docs(rig):
    if not DOCS.is_dir():
        raise SystemExit("This needs Debian's python3-doc: apt-get install python3-doc")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=DOCS))
    Thread(target=server.serve_forever, daemon=True).start()
    with server, rig.cluster() as farm:
        farm.node("website")
        seed = f"http://127.0.0.1:{server.server_port}/index.html"
        farm.run(timeout=900, spider="website", seeds=[seed])
        sizes = [len(page.body) for page in farm.cluster.pages.pages("t")]
        names = set(farm.db.list_collection_names()) - {"records"}
        stored = sum(farm.db.command("collstats", name)["size"] for name in names)
        server.shutdown()
    row = (len(sizes), *(f"{n / len(sizes):,.0f}" for n in (sum(sizes), stored)))
    print_table(
        ["python3-doc pages", "Raw bytes a page", "Stored bytes a page", "Share"],
        [(*row, f"{stored / sum(sizes):.1%}")],
    )


class _Router(MongoServer):
    def _prepare(self):
        return [str(programs.find("mongos")), f"--port={self.port}", "--bind_ip=127.0.0.1"]


def _replica_set(stack, folder, name, role):
    server = stack.enter_context(MongoServer(folder / name, None, role, f"--replSet={name}"))
    stack.callback(server.kill)  # a clean shutdown of a replica set waits 15 s
    address = f"127.0.0.1:{server.port}"
    with pymongo.MongoClient(address, directConnection=True) as client:
        client.admin.command(
            "replSetInitiate", {"_id": name, "members": [{"_id": 0, "host": address}]}
        )
        wait_for(lambda: client.admin.command("hello")["isWritablePrimary"], 60)
    return f"{name}/{address}"


def shards(rig, jobs=3000):
    """Two shards behind a mongos, sharded as docs/storage.md says."""
    with ExitStack() as stack:
        config = _replica_set(stack, rig.folder, "config", "--configsvr")
        router = stack.enter_context(_Router(rig.folder / "router", None, f"--configdb={config}"))
        stack.callback(router.kill)
        client = stack.enter_context(pymongo.MongoClient(router.url))
        for name in ("one", "two"):
            client.admin.command("addShard", _replica_set(stack, rig.folder, name, "--shardsvr"))
        db = client.get_default_database()
        for name in SHARDED:
            db[name].create_index([("_id", "hashed")])
            client.admin.command("shardCollection", f"{db.name}.{name}", key={"_id": "hashed"})

        origins = stack.enter_context(rig.site(jobs, 8))
        plain = stack.enter_context(rig.cluster())
        urls = plain.config.redis_url, router.url, plain.config.mysql_url
        farm = stack.enter_context(Deployment(plain.config.home, *urls, show_logs=False))
        farm.node()
        status = farm.run(timeout=600, seeds=[f"{o}/jobs" for o in origins], **TASK_RULES)
        if status["records"] != jobs:
            raise SystemExit(f"{status['records']} records came through mongos, not {jobs}")
        counts = {name: db.command("collstats", name)["shards"] for name in SHARDED[:2]}
    rows = [
        (name, *(found[shard]["count"] for shard in ("one", "two")))
        for name, found in counts.items()
    ]
    print_table(["Documents", "On shard one", "On shard two"], rows)


if __name__ == "__main__":
    run_parts(docs, shards)
