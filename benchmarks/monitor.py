"""Times the monitor's pages for a task with many records, against one with a hundredth of them.

python -m benchmarks.monitor [--records 1000000] [sqlite|mongo]
"""

import argparse
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

import httpx
import psutil
from xxhash import xxh3_128_hexdigest

from benchmarks.rig import MONGO_CACHE
from focuscrawl.local.servers import MongoServer
from focuscrawl.manager.cluster import Cluster, wall_clock
from focuscrawl.model.config import Config
from focuscrawl.model.run import Cause
from focuscrawl.model.task import Task
from focuscrawl.stores.stored import Entry
from focuscrawl.web.app import create_app
from focuscrawl.web.server import serving

BATCH = 50_000
TRIES = 3
SLOWEST_SECONDS = 2
CITIES = ["Berlin", "London", "Austin", "北京", "上海"]
PAGES = {
    "Overview": "/",
    "Run": "/tasks/{task}",
    "Records": "/tasks/{task}/records",
    "Records, far in": "/tasks/{task}/records?after=f0000000",
    "Changes": "/tasks/{task}/changes",
    "One record": "/tasks/{task}/records/{record}",
    "Charts": "/tasks/{task}/charts",
    "Search, common": "/tasks/{task}/records?q=berlin",
    "Search, no match": "/tasks/{task}/records?q=nowhere",
    "Filter, common": "/tasks/{task}/records?where=salary_min>=50000",
    "Filter, no match": "/tasks/{task}/records?where=salary_min<0",
}


def record_id(task, number):
    return xxh3_128_hexdigest(f"{task} {number}".encode())


def entry(task, number, flag, now):
    fields = {
        "title": f"Engineer {number}",
        "company": f"Company {number % 5000}",
        "location": CITIES[number % len(CITIES)],
        "description": "Builds and runs crawlers. " * 8,
        "salary_min": 30_000 + number % 60 * 1000,
        "salary_currency": "EUR",
        "salary_period": "year",
        "date_posted": f"2026-03-{number % 28 + 1:02}",
    }
    text = "\n".join(fields[name] for name in ("title", "company", "location")).lower()
    return Entry(
        record_id(task, number), task, f"https://example.com/job/{number}", fields, None, "open",
        None, now, now, flag, "none", now, change="new", change_flag=flag, rev=1, text=text,
    )  # fmt: skip


def fill(cluster, task, count):
    """Straight into the database, as merging each record would only take longer."""
    cluster.ledger.tasks.save(Task(name=task), wall_clock())
    flag = cluster.ledger.runs.start(task, Cause.START, wall_clock())[0].flag
    now = datetime.now(UTC).replace(microsecond=0)
    for start in range(0, count, BATCH):
        batch = [entry(task, n, flag, now) for n in range(start, min(start + BATCH, count))]
        batch.sort(key=lambda one: one.id)
        for at in range(0, len(batch), 2000):
            cluster.pages.db.swap_entries(batch[at : at + 2000])


def fastest(client, path, task, mongod):
    """The least seconds on the clock, and the mean CPU seconds of this process and MongoDB."""

    def cpu():
        return time.process_time() + (sum(mongod.cpu_times()[:2]) if mongod else 0)

    path, times = path.format(task=task, record=record_id(task, 0)), []
    client.get(path).raise_for_status()  # compiles the template
    before = cpu()
    for _ in range(TRIES):
        started = time.perf_counter()
        client.get(path).raise_for_status()
        times.append(time.perf_counter() - started)
    return min(times), (cpu() - before) / TRIES


def report(cluster, mongod):
    """Prints the table, and returns the most CPU seconds that a page took."""
    with (
        serving(create_app(cluster), "127.0.0.1", 0) as url,
        httpx.Client(base_url=url, timeout=120, trust_env=False) as client,
    ):
        print("| Page | ms | CPU ms | CPU, as a ratio to a hundredth |\n|---|---|---|---|")
        most = 0
        for name, path in PAGES.items():
            _, small = fastest(client, path, "small", mongod)
            seconds, large = fastest(client, path, "large", mongod)
            most = max(most, large)
            print(f"| {name} | {seconds * 1000:.0f} | {large * 1000:.0f} | {large / small:.1f} |")
            sys.stdout.flush()
    return most


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", nargs="?", choices=["sqlite", "mongo"], default="sqlite")
    parser.add_argument("--records", type=int, default=1_000_000)
    options = parser.parse_args()
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        mongo_url = mongod = None
        if options.store == "mongo":
            (home / "mongo").mkdir()
            server = stack.enter_context(MongoServer(home / "mongo", None, MONGO_CACHE))
            mongod, mongo_url = psutil.Process(server.pid), server.database_url("monitor")
            mongo_url += "?socketTimeoutMS=600000"  # the fill can stall a busy machine
        cluster = stack.enter_context(Cluster(Config(home, mongo_url=mongo_url)))
        fill(cluster, "small", options.records // 100)
        fill(cluster, "large", options.records)
        slowest = report(cluster, mongod)
    if slowest > SLOWEST_SECONDS:
        sys.exit(f"a page took more than {SLOWEST_SECONDS} s of CPU")


if __name__ == "__main__":
    main()
