"""Crawls one source again, in a run that judges no other and closes no other's records."""

from itertools import islice

from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.control import ConflictError
from focuscrawl.manager.sources.opening import source_of_seed
from focuscrawl.manager.starter import begin
from focuscrawl.model.errors import InputError
from focuscrawl.model.link import Link
from focuscrawl.model.request import link_to
from focuscrawl.model.run import Cause, Run, RunId
from focuscrawl.model.seeds import SeedList
from focuscrawl.model.task import Task
from focuscrawl.stores.ledger.sources import SourceRow

MAX_SEEDS = 200_000  # among which a source's own are sought


def recrawl(cluster: Cluster, name: str, row: SourceRow) -> Run:
    """It starts from the seed, with the task's rules as they are now."""
    links = _pushed(cluster, name, row) if row.pushed else _seeds(cluster, cluster.task(name), row)
    for link in links:
        link.source = row.source.number
    cluster.join()
    run, new = cluster.ledger.runs.start(name, Cause.RECRAWL, cluster.runs.now(), links=links)
    if not new:
        raise ConflictError(f"a run of {name!r} is under way; wait for its end, or stop it")
    begin(cluster, run)
    return run


def _seeds(cluster: Cluster, task: Task, row: SourceRow) -> list[Link]:
    seeds = SeedList(task)
    links: list[Link] = []
    for index, seed in enumerate(islice(seeds, min(seeds.first_id, MAX_SEEDS))):
        if links and index >= len(task.seeds):
            break  # only `seeds` can give one source several, such as POSTs to one URL
        if (source := source_of_seed(task, seeds, index, seed)).name == row.source.name:
            if not links:  # its row's columns may have been edited
                cluster.ledger.sources.register(task.name, [source], row.listed_by)
            links.append(seed)
    if not links:
        why = "is an id range" if "{id" in row.source.name else "is no longer among the seeds"
        raise InputError(f"{row.source.name} {why}, so it can't be crawled alone; start the task")
    return links


def _pushed(cluster: Cluster, name: str, row: SourceRow) -> list[Link]:
    """As it was pushed, with its method and body."""
    given = cluster.ledger.pushes.given(RunId(name, row.flag))
    links = [link for link in given if link.source == row.source.number and link.seed]
    if not links and row.source.name != row.source.url:
        raise InputError(f"the request for {row.source.name} is no longer kept; push it again")
    return links or [link_to(row.source.url)]
