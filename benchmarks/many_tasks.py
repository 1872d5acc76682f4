"""What many tasks cost: runs that only wait, and tasks that all start on one tick.

python -m benchmarks.many_tasks [waiting] [tick] [real_tick]
"""

import subprocess
import time
from collections.abc import Callable
from functools import partial

import psutil

from benchmarks.rig import DEFAULT_DELAY, TASK_RULES, Rig, cpu_of, print_table, run_parts
from focuscrawl.frontier.keys import key
from focuscrawl.manager.status import all_statuses
from tests.support.deployment import Deployment

MANY = 1000
JOBS_A_TASK = 10
PATIENCE_SECONDS = 1800
SETTLING_SECONDS = 5

Seconds = dict[str, float]  # of CPU, for the node and each server


def _cpu(farm: Deployment, node: subprocess.Popen) -> Seconds:
    pids = {"Node": node.pid} | {name: server.pid for name, server in farm.servers.items()}
    return {name: cpu_of(pid) for name, pid in pids.items()}


def _spent(farm: Deployment, node: subprocess.Popen, before: Seconds) -> Seconds:
    spent = {name: seconds - before[name] for name, seconds in _cpu(farm, node).items()}
    return spent | {"All": sum(spent.values())}


def _until(node: subprocess.Popen, done: Callable[[], object]) -> int:
    """Returns the most threads that the node had. It asks seldom, as the servers' CPU counts."""
    deadline, threads = time.monotonic() + PATIENCE_SECONDS, 0
    while not done():
        assert node.poll() is None and time.monotonic() < deadline, node.log()[-2000:]
        for _ in range(10):
            threads = max(threads, psutil.Process(node.pid).num_threads())
            time.sleep(0.1)
    return threads


def _tick_now(farm: Deployment, names: list[str]) -> None:
    with farm.cluster.ledger.database.write() as db:
        db.exec_driver_sql("UPDATE tasks SET next_at = 1 WHERE name IN %s", (tuple(names),))


def _timed(farm: Deployment, *command: str) -> str:
    began = time.monotonic()
    farm.cli(*command)
    return f"{time.monotonic() - began:.1f}"


def waiting(rig: Rig, many: int = MANY, seconds: float = 30) -> None:
    """Each run has read its list, and its next page is an hour away."""
    rows, opened = [], 0
    with rig.site(many * 2, many) as origins, rig.cluster() as farm:
        node = farm.node()
        for count in (10, many):
            for n in range(opened, count):
                keys = {"seeds": [f"{origins[n]}/jobs"], "limits": {"delay": 3600}}
                farm.add(f"t{n}", schedule="@yearly", **keys, **TASK_RULES)
            _tick_now(farm, [f"t{n}" for n in range(opened, count)])
            opened = count
            _until(node, lambda n=count: sum(s["pages"] for s in all_statuses(farm.cluster)) == n)
            _until(node, lambda: not farm.redis.exists(key("uncopied")))
            time.sleep(SETTLING_SECONDS)
            before = _cpu(farm, node)
            time.sleep(seconds)
            spent = _spent(farm, node, before)
            rows.append((count, spent, _timed(farm, "status", "t0"), _timed(farm, "status")))
    few = rows[0][1]
    print_table(
        ["Open runs", *(f"{name}, % of a core" for name in few), "Ratio", "`status TASK`, s",
         "`status`, s"],
        [
            (f"{count:,}", *(f"{100 * s / seconds:.1f}" for s in spent.values()),
             f"{spent['All'] / few['All']:.2f}", *times)
            for count, spent, *times in rows
        ],
    )  # fmt: skip


def _mysql_connections(farm: Deployment) -> int:
    return int(farm.servers["MySQL"].execute("SHOW STATUS LIKE 'Connections'")[0][1])


def _all_ended(farm: Deployment, count: int) -> bool:
    with farm.cluster.ledger.database.read() as db:
        return db.exec_driver_sql("SELECT COUNT(ended_at) FROM runs").scalar() == count


def tick(rig: Rig, many: int = MANY, lifelike: bool = False) -> None:
    """The same hosts and pages as one task, and as a task each."""
    rows, pages = [], many * (JOBS_A_TASK + 1)
    keys = DEFAULT_DELAY if lifelike else TASK_RULES | DEFAULT_DELAY
    with rig.site(many * JOBS_A_TASK, many, lifelike=lifelike) as origins:
        seeds = [f"{origin}/jobs" for origin in origins]
        for groups in ([seeds], [[seed] for seed in seeds]):
            with rig.cluster() as farm:
                names = [f"t{n}" for n in range(len(groups))]
                for name, group in zip(names, groups, strict=True):
                    farm.add(name, seeds=group, schedule="@yearly", **keys)
                node = farm.node()
                before, connections = _cpu(farm, node), _mysql_connections(farm)
                _tick_now(farm, names)
                threads = _until(node, partial(_all_ended, farm, len(names)))
                spent = _spent(farm, node, before)
                assert farm.db.records.count_documents({}) == many * JOBS_A_TASK
                rows.append((len(names), spent, _mysql_connections(farm) - connections, threads))
    one = rows[0][1]
    print_table(
        ["Tasks", *(f"{name}, ms a page" for name in one), "Ratio", "MySQL connections made",
         "Most threads"],
        [
            (f"{tasks:,}", *(f"{1000 * s / pages:.2f}" for s in spent.values()),
             f"{spent['All'] / one['All']:.2f}", connections, threads)
            for tasks, spent, connections, threads in rows
        ],
    )  # fmt: skip


def real_tick(rig: Rig) -> None:
    """With pages like real ones, and no rules."""
    tick(rig, lifelike=True)


if __name__ == "__main__":
    run_parts(waiting, tick, real_tick)
