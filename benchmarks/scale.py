"""Whether a crawl stays flat as its queue, its length and its cluster grow.

python -m benchmarks.scale [queue] [length] [nodes] [start]
"""

import subprocess
import sys
import time
from contextlib import ExitStack
from statistics import median

import psutil

from benchmarks.rig import TASK_RULES, Rig, cpu_of, print_table, run_parts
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


def _in_turns(crawls, pages, turns=7):
    """The median rates of paused crawls that each go on for a turn at a time, so that a machine
    whose speed drifts slows them alike."""
    found = {size: [] for size in crawls}
    for size in list(crawls) * turns:
        farm, node = crawls[size]
        control.resume(farm.cluster, "t")
        before = read_at(farm, node, farm.status()["pages"] + pages // 10)
        found[size].append(rates(before, read_at(farm, node, before[0] + pages)))
        control.pause(farm.cluster, "t")
    return {size: list(map(median, zip(*runs, strict=True))) for size, runs in found.items()}


def _compare(what, measured, *more):
    first = next(iter(measured.values()))
    rows = [
        (f"{size:,}", *(f"{v:,.0f} ({v / base:.2f})" for v, base in zip(row, first, strict=True)))
        for size, row in measured.items()
    ]
    print_table([what, *RATES, *more], rows)


def queue(rig, hosts=10_000, sizes=(10_000, 1_000_000)):
    """The same first pages, each from a new host, with little or much waiting behind them."""
    crawls = {}
    with rig.site(max(sizes), hosts) as origins, Rig() as other, ExitStack() as stack:
        for size, servers in zip(sizes, (rig, other), strict=True):
            farm = stack.enter_context(servers.cluster())
            run = farm.start(seeds=[f"{origins[0]}/jobs/0"], **TASK_RULES)
            for at in range(0, size, CHUNK):
                links = [
                    Link(f"{origins[n % hosts]}/jobs/{n}", Kind.DETAIL, private=True)
                    for n in range(at, at + CHUNK)
                ]
                children = [Child.of(link, link.fingerprint()) for link in links]
                farm.cluster.runs.admit(run.id, [Entry.good(children)])
            control.pause(farm.cluster, "t")
            crawls[size] = farm, farm.node()
        _compare("URLs queued over 10,000 hosts", _in_turns(crawls, 900))


def length(rig, marks=(20_000, 200_000)):
    """Two crawls, each measured over about the last 17,000 pages before its mark."""
    crawls = {}
    with rig.site(2 * max(marks), 8) as origins, Rig() as other, ExitStack() as stack:
        for mark, servers in zip(marks, (other, rig), strict=True):
            farm = stack.enter_context(servers.cluster())
            crawls[mark] = farm, farm.node()
            farm.start(seeds=[f"{origin}/jobs" for origin in origins], **TASK_RULES)
            read_at(*crawls[mark], mark - 17_000)
            control.pause(farm.cluster, "t")
        measured = _in_turns(crawls, 2100)
        for mark, (_, node) in crawls.items():
            measured[mark].append(psutil.Process(node.pid).memory_info().rss / 1e6)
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
                first, *_ = farm.nodes(count, CONCURRENT_REQUESTS=64)
                seeds = [f"{origin}/jobs" for origin in origins]
                farm.start(seeds=seeds, limits={"concurrency": 1024, "per_host": 16}, **TASK_RULES)
                before = read_at(farm, first, 200 * count)
                time.sleep(seconds)
                rate, _, redis, _ = rates(before, reading(farm, first))
                control.pause(farm.cluster, "t")
            rows.append((count, rate, redis))
    table = [
        (n, f"{rate:.0f}", f"{rate / n / rows[0][1]:.2f}", f"{us:.0f}") for n, rate, us in rows
    ]
    print_table(["Nodes", "Pages a second", "Share of linear", "Redis µs a page"], table)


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
