"""A task's runs."""

from fastapi import APIRouter

from focuscrawl.web import runs
from focuscrawl.web.api.paging import paged
from focuscrawl.web.parameters import After, Limit, ReasonFilter, TheCluster, TheRun
from focuscrawl.web.schemas import Failure, Host, Paged, Reason, RunStatus, Sample

router = APIRouter(prefix="/tasks/{name}/runs", tags=["Runs"])


@router.get("")
def list_runs(
    cluster: TheCluster, name: str, after: After = None, limit: Limit = 100
) -> Paged[RunStatus]:
    """Newest first."""
    return runs.history(cluster, name, after, limit)


@router.get("/{flag}")
def get_run(cluster: TheCluster, run: TheRun) -> RunStatus:
    return runs.status(cluster, run)


@router.get("/{flag}/samples")
def list_samples(
    cluster: TheCluster, run: TheRun, after: After = None, limit: Limit = 1000
) -> Paged[Sample]:
    """The curves, oldest first. A long run's are thinned to at most 260 samples."""
    samples = runs.curve(cluster, run, runs.status(cluster, run))
    return paged(samples, lambda sample: f"{sample.at:015}", after, limit)


@router.get("/{flag}/hosts")
def list_hosts(
    cluster: TheCluster, run: TheRun, after: After = None, limit: Limit = 1000
) -> Paged[Host]:
    """Hosts that an open run has work for. Of more than 200, a sample."""
    return paged(runs.hosts(cluster, run), lambda host: host.host, after, limit)


@router.get("/{flag}/reasons")
def list_reasons(
    cluster: TheCluster, run: TheRun, after: After = None, limit: Limit = 100
) -> Paged[Reason]:
    """The 1,000 commonest reasons for failures, with their counts, by reason."""
    return paged(runs.reasons(cluster, run), lambda one: one.reason, after, limit)


@router.get("/{flag}/failures")
def list_failures(
    cluster: TheCluster,
    run: TheRun,
    reason: ReasonFilter = None,
    after: After = None,
    limit: Limit = 100,
) -> Paged[Failure]:
    return runs.failed(cluster, run, reason, after, limit)
