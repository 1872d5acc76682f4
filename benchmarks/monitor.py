"""Times the monitor's pages for a task with many records and sources, against one with a hundredth
of them. Then it counts the overview's SQL queries for many tasks.

python -m benchmarks.monitor [--records 1000000] [--sources 10000] [--tasks 1000] [sqlite|mongo]
"""

import argparse
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path

import httpx
import msgspec
import psutil
from sqlalchemy import event
from xxhash import xxh3_128_hexdigest

from benchmarks.rig import MONGO_CACHE
from focuscrawl.local.servers import MongoServer
from focuscrawl.manager.cluster import Cluster, wall_clock
from focuscrawl.model.config import Config
from focuscrawl.model.run import Cause, Counters, State, Verdict
from focuscrawl.model.seeds import SeedFile
from focuscrawl.model.source import Memory, Report, Result, Source, SourceOutcome
from focuscrawl.model.task import Task
from focuscrawl.stores.backend import chunks
from focuscrawl.stores.feed import Feed
from focuscrawl.stores.stored import Entry, flat
from focuscrawl.web.app import create_app
from focuscrawl.web.server import serving

BATCH = 50_000
TRIES = 3
SLOWEST_SECONDS = 2
CITIES = ["Berlin", "London", "Austin", "北京", "上海"]
PAGES = {
    "Overview": "/",
    "Records": "/tasks/{task}/records",
    "Records, far in": "/tasks/{task}/records?after=f0000000",
    "Changes": "/tasks/{task}/changes",
    "One record": "/tasks/{task}/records/{record}",
    "Charts": "/tasks/{task}/charts",
    "Search, common": "/tasks/{task}/records?q=berlin",
    "Search, no match": "/tasks/{task}/records?q=nowhere",
    "Filter, common": "/tasks/{task}/records?where=salary_min>=50000",
    "Filter, no match": "/tasks/{task}/records?where=salary_min<0",
    "Main screen, with sources": "/tasks/{task}",
    "Sources": "/tasks/{task}/sources",
    "Sources, searched": "/tasks/{task}/sources?q=company+7",
}
RUNS = 10  # of each of the many tasks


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
        publish(cluster, task, flag, batch)


def publish(cluster, task, flag, entries):
    """Each as a `new` line of the change feed."""
    db, told = cluster.pages.db, {"change": "new", "run_flag": flag, "before": {}}
    for some in chunks(entries):
        lines = [msgspec.json.encode(flat(one) | told) for one in some]
        Feed(db).append(db.end_batch(newest=True), task, b"", lines)


def fill_sources(cluster, task, count):
    """A seed file's rows, each with a month of results."""
    urls = [f"https://employer{number}.example.com/" for number in range(count)]
    cluster.ledger.tasks.save(
        Task(name=task, seed_file=SeedFile(path="a", urls=urls)), wall_clock()
    )
    table, outcomes = cluster.ledger.sources, list(SourceOutcome)
    memory = Memory(results=[Result(day, SourceOutcome.COMPLETE, day) for day in range(30)])
    for some in chunks(enumerate(urls)):
        rows = table.register(task, [Source(0, url, url, {}, f"Company {n}") for n, url in some], 1)
        reports = (Report(outcomes[n % len(outcomes)], 20, reason="a reason") for n, _ in some)
        judged = zip(rows.values(), reports, strict=True)
        table.judge(task, [row._replace(flag=99, report=r, memory=memory) for row, r in judged])


def add_tasks(cluster, numbers):
    """Every other one has a run open."""
    ledger = cluster.ledger
    counters = Counters({"totalCnt": 9, "failCnt": 1}, tallies={"pages": 8}, at=wall_clock())
    for number in numbers:
        name = f"task-{number}"
        ledger.tasks.save(Task(name=name, seeds=["https://example.com/"]), wall_clock())
        for _ in range(RUNS):
            run, _ = ledger.runs.start(name, Cause.START, wall_clock())
            ledger.runs.end(run.id, State.FINISHED, counters, Verdict(), "", webhook=False)
        if number % 2:
            ledger.runs.start(name, Cause.START, wall_clock())


def report_tasks(cluster, most):
    """Prints the table, and returns whether each page's number of queries stayed the same."""
    queries, counts, have = [], set(), 0
    event.listen(
        cluster.ledger.database.engine, "before_cursor_execute", lambda *_: queries.append(1)
    )
    print("\n| Page | Tasks | ms | SQL queries |\n|---|---|---|---|")
    with client_of(cluster) as client:
        for size in (max(most // 100, 2), most):
            add_tasks(cluster, range(have, size))
            have = size
            for path in ("/", "/metrics"):
                seconds, _ = fastest(client, path, "", None)
                queries.clear()
                client.get(path).raise_for_status()
                counts.add((path, len(queries)))
                print(f"| {path} | {size:,} | {seconds * 1000:.0f} | {len(queries)} |")
    return len(counts) == 2


@contextmanager
def client_of(cluster):
    with (
        serving(create_app(cluster), "127.0.0.1", 0) as url,
        httpx.Client(base_url=url, timeout=120, trust_env=False) as client,
    ):
        yield client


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
    with client_of(cluster) as client:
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
    parser.add_argument("--sources", type=int, default=10_000)
    parser.add_argument("--tasks", type=int, default=1000)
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
        fill_sources(cluster, "small", options.sources // 100)
        fill_sources(cluster, "large", options.sources)
        slowest = report(cluster, mongod)
        fixed = report_tasks(cluster, options.tasks)
    if not fixed:
        sys.exit("the number of SQL queries grows with the number of tasks")
    if slowest > SLOWEST_SECONDS:
        sys.exit(f"a page took more than {SLOWEST_SECONDS} s of CPU")


if __name__ == "__main__":
    main()
