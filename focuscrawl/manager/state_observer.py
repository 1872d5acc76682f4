"""Copies the open runs' counters and notes from Redis to SQL."""

from focuscrawl.loops import AUDITED
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.run import RunId

AT_ONCE = 50  # so that its cost is bounded, however many runs are busy


def copy_state(cluster: Cluster) -> None:
    runs = cluster.runs
    counters = runs.all_counters({*runs.take_changed(AT_ONCE), *runs.some_managed(AUDITED)})
    cluster.ledger.runs.count(counters)
    cluster.ledger.history.sample(counters)
    for run in runs.with_notes(counters):
        copy_notes(cluster, run)


def copy_notes(cluster: Cluster, run: RunId) -> None:
    while found := cluster.runs.notes(run):
        cluster.ledger.history.add_notes(run, [note for _, note in found])
        cluster.runs.drop_notes(run, [place for place, _ in found])
