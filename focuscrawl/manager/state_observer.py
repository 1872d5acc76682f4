"""Copies the open runs' counters and notes from Redis to SQL."""

from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.run import RunId


def copy_state(cluster: Cluster) -> None:
    for run in cluster.ledger.runs.open():
        if counters := cluster.runs.counters(run.id):
            cluster.ledger.runs.count(run.id, counters)
            cluster.ledger.history.sample(run.id, counters)
            copy_notes(cluster, run.id)


def copy_notes(cluster: Cluster, run: RunId) -> None:
    while found := cluster.runs.notes(run):
        cluster.ledger.history.add_notes(run, [note for _, note in found])
        cluster.runs.drop_notes(run, [place for place, _ in found])
