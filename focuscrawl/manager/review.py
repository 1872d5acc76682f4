"""Sums a run's sources up, and compares the run as a whole with the sound ones before it."""

from itertools import islice

from focuscrawl.manager import drift
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model import tallies
from focuscrawl.model.plural import counted
from focuscrawl.model.run import Cause, Counters, Run, Verdict
from focuscrawl.model.source import SourceOutcome
from focuscrawl.model.task import Task
from focuscrawl.stores.backend import chunks
from focuscrawl.stores.pages import NO_SOURCE

BASELINE_RUNS = 5
LOOK_BACK = 100  # runs among which the sound ones are sought
MAX_NAMED = 3  # sources of one outcome that the warnings name


def judge(cluster: Cluster, run: Run, task: Task, counters: Counters) -> Verdict:
    """For a run whose sources are all settled. A retry is judged with the run that it mends."""
    counters = run.totals(counters)
    profile = cluster.pages.profile(run.task, run.data_flag)
    verdict = Verdict(profile.records, profile.filled, drifted=False)
    verdict.sources = outcomes = cluster.ledger.sources.outcomes(run.task, run.data_flag)
    before = run.mended.verdict if run.mended else None
    if run.mends_part or run.first_cause is Cause.RETRY:
        return verdict
    earlier = _baseline(cluster, run)
    # Among many sources, each answers for its own count. A field may go blank in all of them,
    # though, and in each too seldom to tell.
    many = sum(outcomes.values()) > 1
    by_source = many and any(past.sources for past, _ in earlier)
    drops = drift.drops(task, profile, counters, earlier, only_fields=by_source)
    verdict.drifted = bool(drops)
    verdict.suspect = bool(drops or outcomes.get(SourceOutcome.SUSPECT))
    verdict.warnings = drops + drift.remarks(task, profile, counters, earlier)
    unread = counters.tallies.get(tallies.LIST_FAILURES, 0)
    if unread and earlier and not many:
        pages = counted(unread, "seed or list page was", "seed or list pages were")
        verdict.warnings.append(f"{pages} not read, so nothing is closed")
    if many or not verdict.warnings or SourceOutcome.PARTIAL in outcomes:
        verdict.warnings += _of_sources(cluster, run, outcomes)
    all_sound = all(SourceOutcome(outcome).sound for outcome in outcomes)
    verdict.complete = not drops and all_sound and saw_everything(counters)
    if before and before.accepted and not outcomes.get(SourceOutcome.SUSPECT):
        verdict.accept()
    return verdict


def _of_sources(cluster: Cluster, run: Run, outcomes: dict[str, int]) -> list[str]:
    found = []
    for outcome in SourceOutcome:
        if outcome.sound or not (count := outcomes.get(outcome, 0)):
            continue
        rows = cluster.ledger.sources.all(run.task, outcome=outcome, flag=run.data_flag)
        said = outcome.replace("_", " ")
        found += [
            f"{row.source.name}: {said}: {row.report.reason}"
            for row in islice(rows, MAX_NAMED)
            if row.report
        ]
        if count > MAX_NAMED:
            found.append(f"{counted(count - MAX_NAMED, 'more source')}: {said}")
    return found


def saw_everything(counters: Counters) -> bool:
    found = counters.tallies
    return bool(found.get(tallies.PAGES)) and not (
        counters.capped or found.get(tallies.LIST_FAILURES)
    )


def _baseline(cluster: Cluster, run: Run) -> drift.Earlier:
    """The latest sound runs with the same seeds, back to one whose drop was accepted."""
    basis, found, taken = cluster.ledger.pushes.basis(run), [], {run.data_flag}
    for past in cluster.ledger.runs.recent(run.task, LOOK_BACK, before=run.flag, basis=basis):
        counters = past.totals(past.counters)
        if past.data_flag in taken:  # a run counts once, as its last retry left it
            continue
        if past.sound and past.verdict and counters.tallies.get(tallies.PAGES):
            taken.add(past.data_flag)
            found.append((past.verdict, counters))
            if past.verdict.accepted or len(found) == BASELINE_RUNS:
                break
    return found


def apply_waiting_blanks(cluster: Cluster, run: Run) -> None:
    """The run as a whole hasn't drifted, so the blanks of its smallest sources are true."""
    pages, sources, flag = cluster.pages, cluster.ledger.sources, run.data_flag
    pages.apply_blanks(run.task, flag, NO_SOURCE)
    rows = sources.all(run.task, flag=flag)
    for some in chunks(row for row in rows if row.report and row.report.blanks_wait):
        for row in some:
            assert row.report
            pages.apply_blanks(run.task, flag, row.source.name)
            row.report.changes = pages.count_changes(run.task, flag, row.source.name)
            row.report.blanks_wait = False
        sources.judge(run.task, some)
