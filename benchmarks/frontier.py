"""Redis's memory per URL, the Bloom filter against theory, and the longest scripts.

    python -m benchmarks.frontier [--quick] [seen] [queue] [bloom]

It drives the frontier's Python API against a Redis of its own, and prints Markdown tables.
Memory is the change in Redis's `used_memory`.
"""

import argparse
import itertools
import math
import random
import statistics
import sys
import tempfile
from collections import defaultdict
from contextlib import contextmanager

from xxhash import xxh3_64_intdigest

from focuscrawl.frontier.connection import connect
from focuscrawl.frontier.keys import key
from focuscrawl.frontier.leases import Leases
from focuscrawl.frontier.runs import Phase, Position, Runs
from focuscrawl.frontier.scripts import binary, source
from focuscrawl.frontier.work import CHUNK, Ack, Child, Exchange, Health, SlotRelease
from focuscrawl.local.servers import RedisServer
from focuscrawl.model.link import Kind, Link, encode_link
from focuscrawl.taskfile.files import task_from

SEEDING = Position(Phase.SEEDING)
RATE = 2.1e-7  # at 32 bits a URL
VERBS = {
    source(verb)[0].encode(): verb for verb in ("feed", "lease", "release_slot", "ack", "recover")
}


def links(hosts):
    """Endless detail links of 60 characters."""
    for number in itertools.count():
        host = f"jobs-{number % hosts:05}.example.com"
        url = f"https://{host}/job/{number:025}"
        work = binary(encode_link(Link(url, Kind.DETAIL, depth=1)))
        yield Child(str(xxh3_64_intdigest(url.encode()) >> 1), host, "0", work, 0)


def fingerprints(seed):
    numbers = random.Random(seed)
    while True:
        yield str(numbers.getrandbits(63))


def take(things, count):
    return list(itertools.islice(things, count))


class Bench:
    def __init__(self, url):
        self.scripts = connect(url, socket_timeout=120)
        self.redis, self.runs = self.scripts.client, Runs(self.scripts)
        self.redis.config_set("slowlog-max-len", 200_000)
        self.figures, self.times = [], []

    def memory(self):
        self.redis.slowlog_reset()
        info = self.redis.info("memory")
        return info["used_memory"] - info["mem_clients_normal"] - info["used_memory_scripts"]

    def cpu(self):
        info = self.redis.info("cpu")
        return info["used_cpu_user_main_thread"] + info["used_cpu_sys_main_thread"]

    def begin(self, **keys):
        self.redis.flushall()
        limits = {"delay": 0, "concurrency": 10_000}
        self.run = self.runs.begin(task_from({"name": "b", "limits": limits, **keys}, "bench"), 1)
        self.empty = self.memory()

    def feed(self, children, count):
        for at in range(0, count, CHUNK):
            self.runs.feed(self.run, SEEDING, SEEDING, take(children, min(CHUNK, count - at)))

    def mark(self, prints, count):
        """Have them seen, and throw their queue away."""
        children = (Child(one, "host", "0", binary(b""), 0) for one in prints)
        for at in range(0, count, 100_000):
            self.feed(children, min(100_000, count - at))
            self.redis.delete(key("host_todo", run=self.run, priority=0, host="host"))

    def used(self):
        return self.memory() - self.empty

    def show(self, *cells):
        self.figures.append(cells)
        print(*cells, sep=" | ", file=sys.stderr, flush=True)

    @contextmanager
    def timed(self, label, *verbs):
        """Each call of these scripts or commands, by SLOWLOG. That counts time in which Redis
        waited for a busy machine, so its CPU time for a call is given too."""
        self.redis.slowlog_reset()
        before = self.cpu()
        self.redis.config_set("slowlog-log-slower-than", 100)
        yield
        spent = self.cpu() - before
        self.redis.config_set("slowlog-log-slower-than", -1)
        found = defaultdict(list)
        for entry in self.redis.slowlog_get(-1):
            command, _, rest = entry["command"].partition(b" ")
            found[VERBS.get(rest[:40], command.decode().lower())].append(entry["duration"] / 1000)
        each = 1000 * spent / sum(len(found[verb]) for verb in verbs)
        for verb in verbs:
            if spans := sorted(found[verb]):
                figures = each, statistics.median(spans), spans[-1]
                cells = (f"{ms:.1f}" for ms in figures)
                self.times.append((label, f"`{verb}`", f"{len(spans):,}", *cells))
                print(*self.times[-1], sep=" | ", file=sys.stderr, flush=True)


def seen(bench, scale):
    bench.begin()
    prints, had = fingerprints(1), 0
    for count in (100_000, 1_000_000, 10_000_000) if scale == 1 else (100_000,):
        bench.mark(prints, count - had)
        had = count
        bench.show(f"Bytes per seen URL, at {count:,}", f"{bench.used() / count:.1f}", "16")


def queue(bench, scale):
    for hosts, count in ((8, 100_000), (10_000, int(1_000_000 * scale))):
        bench.begin()
        children = links(hosts)
        bench.feed(children, count)
        what = f"Bytes per queued URL with its seen entry: {count:,} on {hosts:,} hosts"
        bench.show(what, f"{bench.used() / count:.0f}", "150")
    work(bench, "exact", children)


def work(bench, label, children):
    """The heaviest call of each script, against the full queue."""
    with bench.timed(f"{label}: {CHUNK} new seeds", "feed"):
        bench.feed(children, 30 * CHUNK)
    node = Leases(bench.scripts, "crawler", ["jobsite"], ttl=600)
    with bench.timed(f"{label}: 64 leases", "lease"):
        held = [lease for _ in range(60) for lease in node.exchange(Exchange(want=64)).leases]
    with bench.timed(f"{label}: 64 downloads end", "release_slot"):
        for at in range(0, len(held), 64):
            some = held[at : at + 64]
            node.exchange(
                Exchange([SlotRelease(x.run, x.token, x.host, Health.GOOD) for x in some])
            )
    held = iter(held)
    for kind, found in (("new", children), ("seen", links(10_000))):
        with bench.timed(f"{label}: a page with 1,000 {kind} links", "ack"):
            for lease in take(held, 6):
                node.exchange(Exchange(acks=[Ack(lease.run, lease.token, take(found, 1000))]))
    with bench.timed(f"{label}: 200 pages with no links", "ack"):
        for _ in range(8):
            acks = [Ack(x.run, x.token, passed=3, tallies={"pages": 1}) for x in take(held, 200)]
            node.exchange(Exchange(acks=acks))
    bench.redis.zadd(key("leases", run=bench.run, stage="crawler"), {x.token: 0 for x in held})
    with bench.timed(f"{label}: thousands of expired leases", "recover"):
        bench.runs.recover()
    with bench.timed(f"{label}: clearing the run", "scan", "unlink"):
        bench.runs.clear(bench.run)


def false_positives(bench, probes):
    calls = (("look_up", {"run": str(bench.run), "print": one}) for one in fingerprints(2))
    return sum(sum(bench.scripts.run_all(take(calls, 1000))) for _ in range(probes // 1000))


def rate_from_bits(bench, rate):
    """The chance that a new URL finds all its bits set, from each block's share of set bits."""
    blocks = bench.redis.keys(key("seen_part", seen=key("seen", run=bench.run), part="1.*"))
    hashes = round(-math.log2(rate * 7 / 8))  # as in lua/lib/seen.lua
    shares = (bench.redis.bitcount(block) / bench.redis.strlen(block) / 8 for block in blocks)
    return statistics.mean(share**hashes for share in shares)


def bloom(bench, scale):
    # Every block is made at its full size, and this many URLs reach them all.
    bench.begin(dedup="bloom", bloom={"capacity": 50_000_000, "error_rate": RATE})
    with bench.timed("Bloom for 50 million: its first seeds", "feed"):
        bench.mark(fingerprints(1), 20 * CHUNK)
    bench.mark(fingerprints(3), 120_000)
    bench.show("Bloom filter for 50 million URLs, MB", f"{bench.used() / 1e6:.0f}", "200 (theory)")

    bench.begin(dedup="bloom", bloom={"capacity": 20_000, "error_rate": 1e-2})
    bench.mark(fingerprints(1), 20_000)
    probes = 30_000
    counted = false_positives(bench, probes) / probes
    bench.show("False positives of a full filter, counted", f"{counted:.2e}", "1e-2 (asked for)")
    bench.show("The same, calculated from its bits", f"{rate_from_bits(bench, 1e-2):.2e}", "")

    count, children = int(1_000_000 * scale), links(10_000)
    bench.begin(dedup="bloom", bloom={"capacity": count, "error_rate": RATE})
    bench.feed(children, count)
    what = f"False positives of a full filter for {count:,}, calculated from its bits"
    bench.show(what, f"{rate_from_bits(bench, RATE):.2e}", "2.1e-7 (theory)")
    dropped = count - bench.runs.counters(bench.run).crawler["ref"]
    bench.show("URLs that it dropped while it filled", str(dropped), "")
    work(bench, "Bloom", children)


def table(head, rows):
    for row in (head, ["---"] * len(head), *rows):
        print(f"| {' | '.join(row)} |")
    print()


def main():
    parts = {part.__name__: part for part in (seen, queue, bloom)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--quick", action="store_true", help="a twentieth of the large sizes")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as folder, RedisServer(folder) as server:
        bench = Bench(server.url)
        bench.redis.config_set("appendonly", "no")  # its buffers would count as memory
        for name in options.parts or parts:
            parts[name](bench, 0.05 if options.quick else 1)
    table(("Measure", "Result", "Target"), bench.figures)
    if bench.times:
        table(("Load", "Call", "Calls", "Mean CPU ms", "Median ms", "Longest ms"), bench.times)


if __name__ == "__main__":
    main()
