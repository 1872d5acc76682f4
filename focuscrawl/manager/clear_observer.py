"""Deletes the Redis keys of runs whose end SQL has committed."""

from focuscrawl.manager.cluster import Cluster

LINGER_MS = 15_000  # so that a script that polls the info hashes sees the run finish


def clear_ended_runs(cluster: Cluster, linger: int = LINGER_MS) -> None:
    now = cluster.runs.now()
    for run_id in cluster.runs.uncleared():
        run = cluster.ledger.runs.get(run_id)
        if run is None or (run.ended_at is not None and run.ended_at + linger <= now):
            cluster.runs.clear(run_id)
