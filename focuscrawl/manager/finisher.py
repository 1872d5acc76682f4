"""Ends a run that is done or stopped: settles its data, then commits its end to SQL."""

import logging
from functools import partial

from focuscrawl.frontier.runs import Phase
from focuscrawl.manager import review
from focuscrawl.manager.alerts import outbox
from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.mending import hand_back
from focuscrawl.manager.sources.leftovers import Leftovers
from focuscrawl.manager.sources.report import rows_without_url
from focuscrawl.manager.sources.settler import Settler
from focuscrawl.manager.state_observer import copy_notes
from focuscrawl.model.plural import counted
from focuscrawl.model.run import Cause, Counters, Run, RunId, State, Switch, Verdict
from focuscrawl.model.task import Task
from focuscrawl.stores.ledger.thinning import thin

logger = logging.getLogger(__name__)

RUNS_WITH_ALL_NOTES = 3


def finish(cluster: Cluster, run_id: RunId) -> bool:
    """Whether the run has ended. Each step can be repeated, so a crash here loses nothing."""
    ledger, pages = cluster.ledger, cluster.pages
    run, task = ledger.runs.with_task(run_id) or (None, None)
    if not run or not task or run.ended:
        cluster.runs.retire(run_id)
        return True
    position = cluster.runs.position(run_id)
    done = position is not None and position.phase is Phase.DONE
    if not done and cluster.runs.leased(run_id):
        return False
    counters = cluster.runs.counters(run_id)
    if not counters or not (done or counters.crawler["switch"] == Switch.STOP):
        return False

    copy_notes(cluster, run_id)
    if done:
        verdict = review.judge(cluster, run, task, counters)
        if run.cause is not Cause.RETRY:
            _settle_the_rest(cluster, run, task, verdict, counters)
    elif run.mended:  # the sources that it didn't finish stay as they were
        counters = hand_back(cluster, run, task, counters)
        verdict = review.judge(cluster, run, task, counters)
    else:
        Settler(cluster, run, task).cut_short()
        verdict = Verdict(pages.profile(run.task, run.data_flag).records)
        verdict.sources = ledger.sources.outcomes(run.task, run.data_flag)
    if not run.first_cause.has_own_sources and task.seed_file:
        whole = ledger.runs.task_of(run_id, seeds=True) or task
        for line in rows_without_url(whole):
            verdict.sources[line["outcome"]] = verdict.sources.get(line["outcome"], 0) + 1
    pages.link_duplicates(run.task, run.data_flag)
    pages.publish(run.task)
    if task.alerts:
        outbox.queue(cluster, run_id)
    verdict.changes = pages.count_changes(run.task, run.data_flag)
    pages.prune(run.task, task.keep_versions)
    ledger.history.sample({run_id: counters}, last=True)
    ledger.history.drop_left_out(run.task, RUNS_WITH_ALL_NOTES)
    thin(
        ledger.database,
        run.task,
        counters.at,
        task.keep_history,
        partial(pages.open_flags, run.task),
    )

    state = State.FINISHED if done else State.STOPPED
    basis = ledger.pushes.basis(run)
    if ledger.runs.end(run_id, state, counters, verdict, basis, webhook=bool(task.webhook)):
        where = {"run": str(run_id)}
        records = counted(verdict.records, "record")
        logger.info("Run %s %s with %s", run_id, state, records, extra=where)
        for warning in verdict.warnings:
            logger.warning("Run %s: %s", run_id, warning, extra=where)
    cluster.runs.retire(run_id)
    return True


def _settle_the_rest(
    cluster: Cluster, run: Run, task: Task, verdict: Verdict, counters: Counters
) -> None:
    """What no single source could decide."""
    if not verdict.doubted:
        review.apply_waiting_blanks(cluster, run)
    if not counters.capped:  # else some of the task's seeds may not have gone in
        Leftovers(cluster, run, task, verdict).close()
