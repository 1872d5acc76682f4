"""Starts runs: due ones, and those that SQL has and Redis doesn't."""

import logging
from typing import TYPE_CHECKING

from focuscrawl.loops import audited
from focuscrawl.manager.cluster import Cluster, inbox_of
from focuscrawl.model.run import Run, RunId, Switch
from focuscrawl.stores.backend import chunks

if TYPE_CHECKING:
    from focuscrawl.model.task import Task

logger = logging.getLogger(__name__)

TICKS_AT_ONCE = 50
RELIST_SECONDS = 60


def begin(cluster: Cluster, run: Run) -> bool:
    """Give Redis a run that SQL has. False if the run before it is still in the way."""
    if run.begun:
        return True
    ledger = cluster.ledger
    if (task := ledger.runs.task_of(run.id)) is None:
        return False
    earlier = next((past.id for past in ledger.runs.recent(run.task, 1, before=run.flag)), None)
    if begun := _begin_in_redis(cluster, run, task, cluster.inbox(run.task), earlier):
        ledger.runs.mark_begun([run.id])
    return begun


def _begin_in_redis(
    cluster: Cluster, run: Run, task: "Task", inbox: str | None, earlier: RunId | None
) -> bool:
    if earlier:
        cluster.runs.retire(earlier)  # it has ended; its manager may have died just then
    active = cluster.runs.begin(
        task, run.flag, inbox=inbox, data_flag=run.data_flag, first=not earlier
    )
    if active != run.id:
        return False
    if run.switch is not Switch.START:
        cluster.runs.switch(run.id, run.switch, run.order)
    logger.info("Run %s began (%s)", run.id, run.cause, extra={"run": str(run.id)})
    return True


def start_due_runs(cluster: Cluster) -> None:
    if due := cluster.ledger.tasks.due(cluster.now()):
        cluster.join()
    runs = cluster.ledger.runs
    for names in chunks(due, TICKS_AT_ONCE):
        ticked = runs.tick(names, cluster.runs.now())
        runs.mark_begun([one.run.id for one in ticked if _begin_in_redis(cluster, *one)])


def reconcile(cluster: Cluster) -> None:
    """Make Redis agree with SQL, after a crash between two writes or a loss of Redis's data."""
    cluster.join()
    _list_inboxes(cluster)
    open_runs = set(cluster.ledger.runs.open_ids())
    active = open_runs.intersection(cluster.runs.active().values())
    runs = cluster.ledger.runs.get_all([*(open_runs - active), *audited(active)])
    whole = cluster.runs.whole([run.id for run in runs])
    for run in runs:
        if run.ended:
            continue
        if not run.begun:
            begin(cluster, run)
        elif run.id in whole:
            if run.order:
                cluster.runs.switch(run.id, run.switch, run.order)
        elif heir := cluster.ledger.runs.replace_lost(run, cluster.runs.now()):
            where = {"run": str(run.id)}
            logger.warning("Redis has lost run %s; %s takes over", run.id, heir.id, extra=where)
            begin(cluster, heir)


def _list_inboxes(cluster: Cluster) -> None:
    """Whoever saves a task lists its inbox, so the names are seldom worth reading."""
    tasks, members = cluster.ledger.tasks, cluster.members
    if members.first_in("inboxes", RELIST_SECONDS) or members.count_inboxes() != tasks.count():
        members.list_inboxes({entry.name: inbox_of(entry) for entry in tasks.entries()})
