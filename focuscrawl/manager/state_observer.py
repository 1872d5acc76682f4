"""Copies the open runs' counters and notes from Redis to SQL."""

from focuscrawl.loops import audited
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.run import RunId


def copy_state(cluster: Cluster) -> None:
    runs = cluster.runs
    for run in {
        *runs.take_changed(),
        *audited(set(runs.uncleared()) & set(runs.active().values())),
    }:
        if counters := runs.counters(run):
            cluster.ledger.runs.count(run, counters)
            cluster.ledger.history.sample(run, counters)
            copy_notes(cluster, run)


def copy_notes(cluster: Cluster, run: RunId) -> None:
    while found := cluster.runs.notes(run):
        cluster.ledger.history.add_notes(run, [note for _, note in found])
        cluster.runs.drop_notes(run, [place for place, _ in found])
