"""Tells whether a run waits for nothing but hosts that are failing."""

from focuscrawl.frontier.runs import Phase
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.run import RunId

MAX_HOSTS = 200


def only_failing_hosts_left(cluster: Cluster, run: RunId) -> bool:
    """If so, every other source is settled, and its results are stored."""
    runs = cluster.runs
    position, counters = runs.position(run), runs.counters(run)
    if not position or not counters or position.phase is Phase.SEEDING or runs.sources.due(run, 1):
        return False
    if not counters.crawler["ref"] or counters.parser["ref"] or counters.filter["ref"]:
        return False
    hosts = cluster.members.hosts(run, MAX_HOSTS)
    in_trouble = all(host["failures"] or host["held_for"] for host in hosts)
    # A lease whose download is over waits for the store, and belongs to no host's queue.
    storing = runs.leased(run) > sum(host["flying"] for host in hosts)
    return len(hosts) < MAX_HOSTS and in_trouble and not storing
