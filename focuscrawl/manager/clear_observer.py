"""Deletes the Redis keys of runs whose end SQL has committed."""

from focuscrawl.loops import audited
from focuscrawl.manager.cluster import Cluster

LINGER_MS = 15_000  # so that a script that polls the info hashes sees the run finish


def clear_ended_runs(cluster: Cluster, linger: int = LINGER_MS) -> None:
    now, active = cluster.runs.now(), set(cluster.runs.active().values())
    uncleared = set(cluster.runs.uncleared())
    # An active run has ended or been removed only if a manager died just then, so a few will do.
    doubtful = [*(uncleared - active), *audited(uncleared & active)]
    found = cluster.ledger.runs.get_all(doubtful)
    kept = {run.id for run in found if run.ended_at is None or run.ended_at + linger > now}
    cluster.runs.clear_all([run_id for run_id in doubtful if run_id not in kept])
