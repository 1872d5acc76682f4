"""Records per CPU-second: focuscrawl beside a conventional scrapy-redis project and a bare loop."""

import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial
from statistics import median

from benchmarks import site
from benchmarks.rig import TASK_RULES, Rig, cpu_of, print_table
from tests.support.deployment import ROOT
from tests.support.waiting import wait_for

HOSTS = 8
FIRST_JOBS = 48


def until(condition):
    """Asks seldom, so that asking adds little to the servers' CPU."""
    while not condition():
        time.sleep(0.25)


# Each contender starts its process, and gives its id and a function that crawls to the end.


@contextmanager
def baseline(farm, *options):
    def crawl(seeds, jobs):
        farm.redis.lpush("baseline:start_urls", *(f'{{"url": "{seed}"}}' for seed in seeds))
        until(lambda: farm.db.records.estimated_document_count() >= jobs)

    # Away from scrapy.cfg, so that none of focuscrawl's settings apply.
    script, env = ROOT / "benchmarks" / "baseline.py", {"PYTHONPATH": str(ROOT)}
    process = farm.spawn("scrapy", "runspider", script, *options, cwd=farm.config.home, env=env)
    wait_for(lambda: "Spider opened" in process.log(), 60)
    yield process.pid, crawl


@contextmanager
def bare(farm):
    def crawl(seeds, jobs):
        print(*seeds, file=process.stdin, flush=True)
        until(lambda: farm.db.records.estimated_document_count() >= jobs)

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-W", "ignore", "-m", "benchmarks.bare"]
    with subprocess.Popen(command, cwd=ROOT, env=farm.env, **pipes) as process:
        process.stdout.readline()
        yield process.pid, crawl


@contextmanager
def focuscrawl(farm, *, rules):
    def crawl(seeds, jobs):
        run = farm.start(f"t{jobs}", seeds=seeds, **rules)
        until(lambda: farm.cluster.ledger.runs.get(run.id).ended)

    yield farm.node().pid, crawl


CONTENDERS = {
    "scrapy-redis, parsel": baseline,
    "focuscrawl, selector rules": partial(focuscrawl, rules=TASK_RULES),
    "focuscrawl, no rules": partial(focuscrawl, rules={}),
    "bare asyncio loop": bare,
}


def measure(rig, contender, first, origins, jobs, check):
    """Start-up isn't counted, nor the small crawl of `first`, in which each crawler loads what it
    loads lazily. The end of the run is."""
    with rig.cluster() as farm, contender(farm) as (pid, crawl):
        pids = {"crawler": pid} | {name: server.pid for name, server in rig.servers.items()}

        def size(*names):
            there = set(farm.db.list_collection_names()).intersection(names)
            return sum(farm.db.command("collstats", name)["size"] for name in there)

        def reading():
            return {name: cpu_of(pid) for name, pid in pids.items()} | {
                "trips": farm.redis.info("stats")["total_reads_processed"],
                "time": time.monotonic(),
                "bytes": size("pages", "blobs", "dictionaries"),
                "record_bytes": size("records"),
            }

        crawl([f"{origin}/jobs" for origin in first], FIRST_JOBS)
        farm.db.records.delete_many({})
        before = reading()
        crawl([f"{origin}/jobs" for origin in origins], jobs)
        used = {name: value - before[name] for name, value in reading().items()}
        check(farm.db, origins, jobs)
    return used


def _check(db, origins, jobs):
    names = ["url", *site.job(0)]
    found = sorted([record[name] for name in names] for record in db.records.find())
    wanted = [[f"{origins[n % HOSTS]}/jobs/{n}", *site.job(n).values()] for n in range(jobs)]
    if found != sorted(wanted):
        odd = next((row for row in found if row not in wanted), f"{len(found)} records")
        raise SystemExit(f"The records are not the site's jobs: {odd}")


def compare(contenders, jobs, hosts, pages, rounds, check, **shape):
    """Runs them in turns, and prints the medians."""
    runs = {name: [] for name in contenders}
    with (
        Rig() as rig,
        rig.site(FIRST_JOBS, HOSTS, **shape) as first,
        rig.site(jobs, hosts, **shape) as origins,
    ):
        for _ in range(rounds):
            for name, found in runs.items():
                found.append(measure(rig, contenders[name], first, origins, jobs, check))
    middle = {
        name: {k: median(run[k] for run in found) for k in found[0]} for name, found in runs.items()
    }
    base = next(iter(middle.values()))
    print(f"{jobs:,} jobs on {len(origins)} hosts, median of {rounds} interleaved runs\n")
    print_table(
        ["Crawler", "Records per CPU-second", "Range", "Ratio", "Records a second"],
        [
            (
                name,
                f"{jobs / used['crawler']:,.0f}",
                " to ".join(
                    f"{jobs / pick(r['crawler'] for r in runs[name]):,.0f}" for pick in (max, min)
                ),
                f"{base['crawler'] / used['crawler']:.1f}",
                f"{jobs / used['time']:,.0f}",
            )
            for name, used in middle.items()
        ],
    )
    print_table(
        ["Per page", "Crawler ms", *(f"{name} ms" for name in rig.servers), "Redis round trips",
         "Page bytes", "Record bytes"],
        [
            (
                name,
                *(f"{1000 * used[part] / pages:.3f}" for part in ("crawler", *rig.servers)),
                f"{used['trips'] / pages:.2f}",
                f"{used['bytes'] / pages:,.0f}",
                f"{used['record_bytes'] / jobs:,.0f}",
            )
            for name, used in middle.items()
        ],
    )  # fmt: skip


def main(jobs=5000, rounds=3, only=""):
    contenders = {name: one for name, one in CONTENDERS.items() if only in name}
    pages = jobs + HOSTS * -(-jobs // HOSTS // site.LIST_SIZE)
    compare(contenders, jobs, HOSTS, pages, rounds, _check)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:3]), *sys.argv[3:])
