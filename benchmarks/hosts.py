"""One node with default settings on thousands of hosts, and beside a very large page.

python -m benchmarks.hosts [hanging] [memory] [large]
"""

import time
from functools import partial
from pathlib import Path
from statistics import median
from urllib.request import urlopen

import psutil

from benchmarks import site
from benchmarks.cpu import until
from benchmarks.rig import DEFAULT_DELAY, TASK_RULES, cpu_of, print_table, run_parts
from focuscrawl.manager import control

JOBS_A_HOST = 2


def _seeds(origins):
    return [f"{origin}/jobs" for origin in origins]


def _healthy_seconds(rig, hosts, one_in, with_hanging):
    with (
        rig.site(JOBS_A_HOST * hosts, hosts, hanging=one_in) as origins,
        rig.cluster() as farm,
    ):
        healthy = [origin for n, origin in enumerate(origins) if not site.hangs(n, one_in)]
        seeds = _seeds(origins if with_hanging else healthy)
        farm.add(seeds=seeds, **TASK_RULES, **DEFAULT_DELAY)
        farm.node()
        began = time.monotonic()
        farm.start()
        until(lambda: farm.db.records.estimated_document_count() >= JOBS_A_HOST * len(healthy))
        return time.monotonic() - began


def hanging(rig, hosts=2000, one_in=100, rounds=2):
    """The hanging hosts take each connection and never answer."""
    times = {False: [], True: []}
    for with_hanging in list(times) * rounds:
        times[with_hanging].append(_healthy_seconds(rig, hosts, one_in, with_hanging))
    alone, beside = map(median, times.values())
    print_table(
        ["Healthy hosts", "Seconds alone", f"Beside {hosts // one_in} that hang", "Ratio"],
        [
            (
                f"{hosts - hosts // one_in:,}",
                f"{alone:.1f}",
                f"{beside:.1f}",
                f"{beside / alone:.2f}",
            )
        ],
    )


def _peak_megabytes(pid):
    with Path(f"/proc/{pid}/status").open() as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024e-6


def memory(rig, shapes=((2000, False), (2000, True), (10_000, False))):
    """Whole runs on lifelike pages, with no rules."""
    rows = []
    for hosts, tls in shapes:
        jobs = JOBS_A_HOST * hosts
        with rig.site(jobs, hosts, lifelike=True, tls=tls) as origins, rig.cluster() as farm:
            node = farm.node()
            before = cpu_of(node.pid)
            run = farm.start(seeds=_seeds(origins), verify_tls=not tls, **DEFAULT_DELAY)
            until(lambda: farm.cluster.ledger.runs.get(run.id).ended)  # noqa: B023
            status = farm.status()
            if status["records"] != jobs:
                raise SystemExit(f"{status['records']} records of {jobs} jobs")
            each = 1000 * (cpu_of(node.pid) - before) / status["pages"]
            peak = _peak_megabytes(node.pid)
        rows.append((f"{hosts:,}" + ", TLS" * tls, f"{peak:.0f}", f"{each:.1f}"))
    print_table(["Hosts", "Peak MB", "Node ms a page"], rows)


def large(rig, delay=0.05):
    """The longest that another task's host, asked every `delay`, waits for a request."""
    rows = []
    with rig.site(1_000_000, 2, large=True) as (steady, other), rig.cluster() as farm:

        def silence():
            with urlopen(f"{steady}/silence") as answer:
                return float(answer.read())

        def is_read(task, links):
            status = farm.status(task)
            return status["ended_at"] or (links and status["queued"] >= links)

        node = farm.node()
        farm.start("steady", seeds=[f"{steady}/jobs"], limits={"delay": delay}, **TASK_RULES)
        until(lambda: farm.status("steady")["records"] > 20)
        for name, path, rules, links in (
            ("A small list", "/jobs", {}, 20),
            ("A list of 19 MB, selector rules", "/all", TASK_RULES, 48_600),
            ("A list of 19 MB, no rules", "/all", {}, 19_900),
            ("A PDF of 60 full pages", "/advert.pdf", {}, 0),
        ):
            task = f"t{len(rows)}"
            silence()
            began = time.monotonic()
            farm.start(task, seeds=[other + path], **rules, **DEFAULT_DELAY)
            until(partial(is_read, task, links))
            seconds, status = time.monotonic() - began, farm.status(task)
            if failures := farm.failures(task):
                raise SystemExit(f"It wasn't read: {failures}")
            time.sleep(1)
            size = psutil.Process(node.pid).memory_info().rss / 1e6
            rows.append(
                (name, f"{status['queued']:,}", f"{seconds:.1f}", f"{silence():.2f}", f"{size:.0f}")
            )
            if not farm.status(task)["ended_at"]:
                control.pause(farm.cluster, task)
    print_table(["Page", "Links queued", "Seconds to read", "Longest silence, s", "Node MB"], rows)


if __name__ == "__main__":
    run_parts(hanging, memory, large)
