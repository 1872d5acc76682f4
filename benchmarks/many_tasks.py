"""What many tasks cost: runs that only wait, and tasks that all start on one tick.

python -m benchmarks.many_tasks [waiting] [tick]
"""

import time

import psutil

from benchmarks.rig import TASK_RULES, Rig, cpu_of, print_table, run_parts
from tests.support.waiting import wait_for

MANY = 1000
JOBS_A_TASK = 10


def _cpu(farm, node):
    pids = {"node": node.pid} | {name: server.pid for name, server in farm.servers.items()}
    return {name: cpu_of(pid) for name, pid in pids.items()}


def _spent(farm, node, before):
    return {name: seconds - before[name] for name, seconds in _cpu(farm, node).items()}


def waiting(rig: Rig, seconds: float = 10) -> None:
    """Each run has read its list, and its next page is an hour away."""
    rows = []
    with rig.site(MANY * 2, MANY) as origins, rig.cluster() as farm:
        node, opened = farm.node(), 0
        for count in (10, MANY):
            for n in range(opened, count):
                farm.start(
                    f"t{n}", seeds=[f"{origins[n]}/jobs"], limits={"delay": 3600}, **TASK_RULES
                )
            opened = count
            for n in range(count):
                wait_for(lambda n=n: farm.status(f"t{n}")["pages"], 300)
            time.sleep(3)
            before = _cpu(farm, node)
            time.sleep(seconds)
            rows.append((count, _spent(farm, node, before)))
    first = rows[0][1]
    print_table(
        ["Open runs", *(f"{name}, % of a core" for name in first)],
        [
            (
                f"{count:,}",
                *(
                    f"{100 * s / seconds:.1f} ({s / max(first[name], 0.01):.1f})"
                    for name, s in spent.items()
                ),
            )
            for count, spent in rows
        ],
    )


def _mysql_connections(farm):
    return int(farm.servers["MySQL"].execute("SHOW STATUS LIKE 'Connections'")[0][1])


def tick(rig: Rig, many: int = MANY) -> None:
    """The same hosts and pages as one task, and as a task each."""
    rows, pages = [], many * (JOBS_A_TASK + 1)
    with rig.site(many * JOBS_A_TASK, many) as origins:
        seeds = [f"{origin}/jobs" for origin in origins]
        for groups in ([seeds], [[seed] for seed in seeds]):
            with rig.cluster() as farm:
                for n, group in enumerate(groups):
                    farm.add(f"t{n}", seeds=group, schedule={"cron": "0 0 1 1 *"}, **TASK_RULES)
                node = farm.node()
                before, connections, threads = _cpu(farm, node), _mysql_connections(farm), 0
                with farm.cluster.ledger.database.write() as db:
                    db.exec_driver_sql("UPDATE tasks SET next_at = 1 WHERE next_at IS NOT NULL")
                while farm.cluster.ledger.tasks.due(farm.cluster.now()) or _has_open_runs(farm):
                    threads = max(threads, psutil.Process(node.pid).num_threads())
                    time.sleep(0.5)
                spent = _spent(farm, node, before)
                assert farm.db.records.count_documents({}) == many * JOBS_A_TASK
                rows.append((len(groups), spent, _mysql_connections(farm) - connections, threads))
    one = sum(rows[0][1].values())
    print_table(
        ["Tasks", *(f"{name} ms a page" for name in rows[0][1]), "Ratio of the sum",
         "MySQL connections made", "Most threads"],
        [
            (f"{tasks:,}", *(f"{1000 * s / pages:.2f}" for s in spent.values()),
             f"{sum(spent.values()) / one:.1f}", connections, threads)
            for tasks, spent, connections, threads in rows
        ],
    )  # fmt: skip


def _has_open_runs(farm):
    with farm.cluster.ledger.database.read() as db:
        return db.exec_driver_sql("SELECT 1 FROM runs WHERE is_open = 1 LIMIT 1").first()


if __name__ == "__main__":
    run_parts(waiting, tick)
