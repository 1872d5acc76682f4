"""Starts runs: due ones, and those that SQL has and Redis doesn't."""

import logging

from focuscrawl.loops import audited
from focuscrawl.manager.cluster import Cluster, inbox_of
from focuscrawl.model.run import Run, Switch

logger = logging.getLogger(__name__)


def begin(cluster: Cluster, run: Run) -> bool:
    """Give Redis a run that SQL has. False if the run before it is still in the way."""
    if run.begun:
        return True
    ledger = cluster.ledger
    if (task := ledger.runs.task_of(run.id)) is None:
        return False
    earlier = ledger.runs.recent(run.task, 1, before=run.flag)
    if earlier:
        cluster.runs.retire(earlier[0].id)  # it has ended; its manager may have died just then
    active = cluster.runs.begin(
        task, run.flag, inbox=cluster.inbox(run.task), data_flag=run.data_flag, first=not earlier
    )
    if active != run.id:
        return False
    if run.switch is not Switch.START:
        cluster.runs.switch(run.id, run.switch, run.order)
    ledger.runs.mark_begun(run.id)
    logger.info("Run %s began (%s)", run.id, run.cause, extra={"run": str(run.id)})
    return True


def start_due_runs(cluster: Cluster) -> None:
    if due := cluster.ledger.tasks.due(cluster.now()):
        cluster.join()
    for task in due:
        if run := cluster.ledger.runs.tick(task, cluster.runs.now()):
            begin(cluster, run)


def reconcile(cluster: Cluster) -> None:
    """Make Redis agree with SQL, after a crash between two writes or a loss of Redis's data."""
    cluster.join()
    cluster.members.list_inboxes({e.name: inbox_of(e) for e in cluster.ledger.tasks.entries()})
    open_runs = cluster.ledger.runs.open()
    active = cluster.runs.active()
    missing = [run for run in open_runs if active.get(run.task) != run.id]
    for run in (*missing, *audited([run for run in open_runs if active.get(run.task) == run.id])):
        if not run.begun:
            begin(cluster, run)
        elif _is_whole(cluster, run):
            cluster.runs.switch(run.id, run.switch, run.order)
        elif heir := cluster.ledger.runs.replace_lost(run, cluster.runs.now()):
            where = {"run": str(run.id)}
            logger.warning("Redis has lost run %s; %s takes over", run.id, heir.id, extra=where)
            begin(cluster, heir)


def _is_whole(cluster: Cluster, run: Run) -> bool:
    """Whether Redis has all the keys without which the run could never end."""
    runs = cluster.runs
    return bool(
        runs.counters(run.id) and runs.position(run.id) and runs.active_run(run.task) == run.id
    )
