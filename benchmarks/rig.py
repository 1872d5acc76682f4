"""Real servers and the benchmark's site, for one benchmark."""

import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import pymongo

from benchmarks import rules, site
from focuscrawl.local.servers import MongoServer, MysqlServer, RedisServer
from tests.support.deployment import ROOT, Deployment

MONGO_CACHE = "--wiredTigerEngineConfigString=cache_size=2G"  # a local server has only 256 MB
DEFAULT_DELAY = {"limits": {"delay": None}}  # a Deployment's tasks have none
TASK_RULES = {
    "list": {"links": rules.LINKS, "next": rules.NEXT},
    "detail": {"fields": rules.FIELDS},
}


def cpu_of(pid: int) -> float:
    times = psutil.Process(pid).cpu_times()
    return times.user + times.system + times.children_user + times.children_system


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for cells in (headings, ["---"] * len(headings), *rows):
        print(f"| {' | '.join(map(str, cells))} |")
    print(flush=True)


class Rig(ExitStack):
    def __enter__(self) -> "Rig":
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.servers = {
            "Redis": self.enter_context(RedisServer(self.folder / "redis")),
            "MongoDB": self.enter_context(MongoServer(self.folder / "mongo", None, MONGO_CACHE)),
            "MySQL": self.enter_context(MysqlServer(self.folder / "mysql")),
        }
        self.mongo = self.enter_context(pymongo.MongoClient(self.servers["MongoDB"].url))
        self._numbers = itertools.count()
        return self

    @contextmanager
    def site(self, jobs: int, hosts: int, latency: float = 0, **more) -> Iterator[list[str]]:
        """Each host's origin. `more` is the rest of a `site.Shape`."""
        shape = site.Shape(jobs, hosts, latency, **more)
        scheme = "https" if shape.tls else "http"
        command = [sys.executable, "-m", "benchmarks.site", json.dumps(shape)]
        with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as process:
            try:
                port = int(process.stdout.readline())
                yield [f"{scheme}://{site.address(host)}:{port}" for host in range(hosts)]
            finally:
                process.kill()

    @contextmanager
    def cluster(self) -> Iterator[Deployment]:
        """With empty stores. Its `db` is the MongoDB database, and its `servers` are these."""
        name = f"bench_{next(self._numbers)}"
        redis, mongo, mysql = self.servers.values()
        mysql.execute(f"CREATE DATABASE {name}")
        (home := self.folder / name).mkdir()
        urls = redis.url, mongo.database_url(name), mysql.database_url(name)
        with Deployment(home, *urls, show_logs=False) as farm:
            farm.redis.flushall()
            farm.db, farm.servers = self.mongo[name], self.servers
            yield farm
        self.mongo.drop_database(name)


def run_parts(*parts: Callable[[Rig], None]) -> None:
    """Those that the command line names, or all."""
    by_name = {part.__name__: part for part in parts}
    if unknown := set(sys.argv[1:]) - set(by_name):
        sys.exit(f"No such part: {', '.join(unknown)}. There are: {', '.join(by_name)}")
    with Rig() as rig:
        for name in sys.argv[1:] or by_name:
            by_name[name](rig)
