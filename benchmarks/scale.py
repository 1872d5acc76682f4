"""Whether a crawl stays flat as its queue, its length and its cluster grow.

python -m benchmarks.scale [queue] [length] [nodes] [start]
"""

import subprocess
import sys
import time
from statistics import median

import psutil

from benchmarks.rig import TASK_RULES, cpu_of, print_table, run_parts
from focuscrawl.frontier.runs import Entry
from focuscrawl.frontier.work import CHUNK, Child
from focuscrawl.manager import control
from focuscrawl.model.link import Kind, Link
from tests.support.deployment import BIN

RATES = ("Pages a second", "Pages a CPU-second", "Redis µs a page", "MongoDB µs a page")


def reading(farm, node):
    pids = node.pid, farm.servers["Redis"].pid, farm.servers["MongoDB"].pid
    return farm.status()["pages"], time.monotonic(), *map(cpu_of, pids)


def read_at(farm, node, pages):
    while (found := reading(farm, node))[0] < pages:
        time.sleep(0.25)
    return found


def rates(before, after):
    """The values of RATES."""
    pages, seconds, cpu, *servers = (b - a for a, b in zip(before, after, strict=True))
    return pages / seconds, pages / cpu, *(1e6 * spent / pages for spent in servers)


def queue(rig, hosts=10_000, sizes=(10_000, 1_000_000), rounds=2):
    """The same first 8,000 pages, each from a new host, with little or much waiting behind them."""
    found = {size: [] for size in sizes}
    with rig.site(max(sizes), hosts) as origins:
        for size in sizes * rounds:
            with rig.cluster() as farm:
                run = farm.start(seeds=[f"{origins[0]}/jobs/0"], **TASK_RULES)
                for at in range(0, size, CHUNK):
                    links = [
                        Link(f"{origins[n % hosts]}/jobs/{n}", Kind.DETAIL, private=True)
                        for n in range(at, at + CHUNK)
                    ]
                    children = [Child.of(link, link.fingerprint()) for link in links]
                    farm.cluster.runs.admit(run.id, [Entry.good(children)])
                node = farm.node()
                found[size].append(rates(read_at(farm, node, 500), read_at(farm, node, 8000)))
    _compare(
        "URLs queued over 10,000 hosts",
        {size: map(median, zip(*runs, strict=True)) for size, runs in found.items()},
    )


def _compare(what, measured, *more):
    rows = [(size, *values) for size, values in measured.items()]
    cells = [
        (
            f"{size:,}",
            *(f"{v:,.0f} ({v / base:.2f})" for v, base in zip(values, rows[0][1:], strict=True)),
        )
        for size, *values in rows
    ]
    print_table([what, *RATES, *more], cells)


def length(rig, marks=(20_000, 200_000), window=15_000):
    """One crawl. Each rate is of the last 15,000 pages before its mark."""
    measured = {}
    with rig.site(max(marks), 8) as origins, rig.cluster() as farm:
        node = farm.node()
        farm.start(seeds=[f"{origin}/jobs" for origin in origins], **TASK_RULES)
        for mark in marks:
            speed = rates(read_at(farm, node, mark - window), read_at(farm, node, mark))
            measured[mark] = (*speed, psutil.Process(node.pid).memory_info().rss / 1e6)
        rig.mongo.admin.command("fsync")
        stats = {name: farm.db.command("collstats", name) for name in ("pages", "records")}
    _compare("Pages fetched", measured, "Node memory, MB")
    sizes = ("size", "storageSize", "totalIndexSize")
    print_table(
        ["Bytes a document", "As BSON", "On disk", "Its indexes on disk"],
        [(name, *(f"{s[size] / s['count']:,.0f}" for size in sizes)) for name, s in stats.items()],
    )


def nodes(rig, counts=(1, 2, 4, 8), latency=2.0, seconds=20):
    """The site answers slowly, so a node is bound by its CONCURRENT_REQUESTS and not by CPU."""
    rows = []
    with rig.site(1_000_000, 64, latency) as origins:
        for count in counts:
            with rig.cluster() as farm:
                first, *_ = farm.nodes(count)
                seeds = [f"{origin}/jobs" for origin in origins]
                farm.start(seeds=seeds, limits={"concurrency": 1024, "per_host": 16}, **TASK_RULES)
                before = read_at(farm, first, 200 * count)
                time.sleep(seconds)
                rate = rates(before, reading(farm, first))[0]
                control.pause(farm.cluster, "t")
            rows.append((count, rate))
    table = [(n, f"{rate:.0f}", f"{rate / n / rows[0][1]:.2f}") for n, rate in rows]
    print_table(["Nodes", "Pages a second", "Share of linear"], table)


def start(rig, rounds=7):
    """How long a command takes, beside importing Scrapy."""
    with rig.cluster() as farm:
        farm.start(seeds=["http://127.0.0.1:1/"])  # no node runs, so it isn't fetched
        commands = {
            "import scrapy": [sys.executable, "-c", "import scrapy.crawler"],
            "focuscrawl --help": [BIN / "focuscrawl", "--help"],
            "focuscrawl status TASK --json": [BIN / "focuscrawl", "status", "t", "--json"],
        }
        times = {name: [] for name in commands}
        for name in list(commands) * rounds:
            began = time.monotonic()
            subprocess.run(commands[name], env=farm.env, capture_output=True, check=True)
            times[name].append(time.monotonic() - began)
    base = median(times["import scrapy"])
    rows = [
        (f"`{name}`", f"{median(t):.2f}", f"{median(t) / base:.2f}") for name, t in times.items()
    ]
    print_table(["Command", "Seconds", "Ratio"], rows)


if __name__ == "__main__":
    run_parts(queue, length, nodes, start)
