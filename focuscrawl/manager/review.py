"""Decides whether a run is sound and complete, and what that means for the data."""

from datetime import UTC, datetime

from focuscrawl.manager import drift
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model import tallies
from focuscrawl.model.page import page_id
from focuscrawl.model.run import Cause, Counters, Run, Verdict
from focuscrawl.model.task import Task

BASELINE_RUNS = 5
LOOK_BACK = 100  # runs among which the sound ones are sought


def judge(cluster: Cluster, run: Run, task: Task, counters: Counters) -> Verdict:
    """For a run that has done all its work."""
    profile = cluster.pages.profile(run.task, run.data_flag)
    verdict = Verdict(profile.records, profile.filled)
    if run.cause is Cause.RETRY:
        return verdict
    earlier = _baseline(cluster, run)
    drops = drift.drops(task, profile, counters, earlier)
    verdict.suspect = bool(drops)
    verdict.warnings = drops + drift.remarks(task, profile, counters, earlier)
    unread = counters.tallies.get(tallies.LIST_FAILURES, 0)
    if unread and earlier:
        verdict.warnings.append(
            f"{unread:,} seed or list pages were not read, so nothing is closed"
        )
    verdict.complete = not drops and saw_everything(counters)
    return verdict


def saw_everything(counters: Counters) -> bool:
    found = counters.tallies
    return bool(found.get(tallies.PAGES)) and not (
        counters.capped or found.get(tallies.LIST_FAILURES)
    )


def _baseline(cluster: Cluster, run: Run) -> drift.Earlier:
    """The latest sound runs with the same seeds, back to one whose drop was accepted."""
    runs, found = cluster.ledger.runs, []
    for past in runs.recent(run.task, LOOK_BACK, before=run.flag, basis=runs.basis(run)):
        if past.sound and past.verdict and past.counters.tallies.get(tallies.PAGES):
            found.append((past.verdict, past.counters))
            if past.verdict.accepted or len(found) == BASELINE_RUNS:
                break
    return found


def earlier_flags(cluster: Cluster, run: Run) -> set[int]:
    """The runs whose records this one should have met again."""
    flags = [flag for flag in cluster.pages.open_flags(run.task) if flag < run.data_flag]
    if run.cause is not Cause.PUSH or not flags:
        return set(flags)
    # Pushed URLs cover only what the same pushes did.
    runs = cluster.ledger.runs
    return runs.with_basis(run.task, flags, runs.basis(run))


def trust(cluster: Cluster, run: Run, verdict: Verdict, now: int) -> None:
    """Let a sound run's blanks and misses into the data."""
    cluster.pages.apply_blanks(run.task, run.data_flag)
    if verdict.complete and (flags := earlier_flags(cluster, run)):
        at = datetime.fromtimestamp(now / 1000, UTC)
        cluster.pages.close_unmet(run.task, run.data_flag, flags, at, unreadable(cluster, run))


def unreadable(cluster: Cluster, run: Run) -> set[str]:
    """Pages that the site still lists, but that failed. That is no sign that their records went."""
    task = cluster.ledger.runs.task_of(run.id)
    return {
        page_id(run.task, note.link, task.ignored)
        for _, note in cluster.ledger.history.all_failures(run.id)
        if task and not note.link.check and not note.reason.startswith(("HTTP 404", "HTTP 410"))
    }
