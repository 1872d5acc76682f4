"""Reads one run: its curves, hosts, proxies and failures."""

from collections import Counter
from itertools import islice

from focuscrawl.manager import failures
from focuscrawl.manager.cluster import Cluster, wall_clock
from focuscrawl.manager.state_observer import copy_notes
from focuscrawl.manager.status import latest_run, status_of_run
from focuscrawl.model.errors import InputError, redact
from focuscrawl.model.run import Run, RunId
from focuscrawl.model.urls import mend
from focuscrawl.web.errors import NotFoundError
from focuscrawl.web.schemas import Failure, Host, Paged, Proxy, Reason, RunStatus, Sample, Why

MAX_REASONS = 1000


def find(cluster: Cluster, task: str, flag: int) -> Run:
    run = cluster.ledger.runs.get(RunId(task, flag)) or latest_run(cluster, task)
    if not run or run.flag != flag:
        raise NotFoundError(f"the task {task!r} has no run {flag}")
    return run


def status(cluster: Cluster, run: Run) -> RunStatus:
    return RunStatus(**status_of_run(cluster, run))


def history(cluster: Cluster, task: str, after: str | None, limit: int) -> Paged[RunStatus]:
    """Newest first."""
    latest = latest_run(cluster, task)
    if latest and not latest.managed:
        found = [] if after else [latest]
    else:
        found = cluster.ledger.runs.recent(task, limit + 1, before=_number(after))
    items = [status(cluster, run) for run in found[:limit]]
    return Paged(items=items, next=str(items[-1].flag) if len(found) > limit else None)


def _number(after: str | None) -> int | None:
    if not after:
        return None
    if not (after.isascii() and after.isdigit() and len(after) < 20 and int(after) < 2**63):
        raise InputError("`after` must be the `next` of the page before")
    return int(after)


def curve(cluster: Cluster, run: Run, now: RunStatus) -> list[Sample]:
    """From nothing at the start, to the present of a run that is open."""
    if not run.managed:
        return []
    samples = [Sample(at=run.flag, pages=0, records=0, failures=0, queued=0)]
    samples += [Sample(**row) for row in cluster.ledger.history.samples(run.id)]
    if not run.ended:
        counts = now.model_dump(include={"pages", "records", "failures", "queued"})
        samples.append(Sample(at=max(cluster.runs.now(), samples[-1].at), **counts))
    return samples


def idle_seconds(now: RunStatus) -> float:
    return (wall_clock() - max(now.crawler.get("lastFetchTime", 0), now.flag)) / 1000


def hosts(cluster: Cluster, run: Run) -> list[Host]:
    """Those in trouble first. Only an open run has any."""
    if run.ended:
        return []
    task = cluster.ledger.runs.task_of(run.id) if run.managed else None
    found = []
    for host in cluster.members.hosts(run.id):
        own = task.for_site(f"http://{host['host']}/").limits.delay if task else None
        found.append(
            Host.model_validate({"delay": max(own or 0, host["crawl_delay"]) or own} | host)
        )
    return sorted(found, key=lambda host: (not host.failures, not host.held_for, host.host))


def proxies(cluster: Cluster, task: str) -> list[Proxy]:
    from focuscrawl.access.proxies.health import ProxyHealth

    return [Proxy(**proxy) for proxy in ProxyHealth(cluster.scripts).report(task)]


def reasons(cluster: Cluster, run: Run) -> list[Reason]:
    """Commonest first."""
    if run.managed:
        if not run.ended:
            copy_notes(cluster, run.id)
        counts = cluster.ledger.history.reasons(run.id, MAX_REASONS)
    else:
        notes = failures.failures(cluster, run)
        counts = Counter(note.reason for _, note in notes).most_common(MAX_REASONS)
    found = [Reason(reason=redact(reason), count=count) for reason, count in counts]
    return sorted(found, key=lambda one: (-one.count, one.reason))


def failed(
    cluster: Cluster, run: Run, reason: str | None, after: str | None, limit: int
) -> Paged[Failure]:
    last = _number(after)
    start = -1 if last is None else last
    if run.managed:
        if not run.ended:
            copy_notes(cluster, run.id)
        found = cluster.ledger.history.failures(run.id, reason=reason, after=start, most=limit + 1)
    else:
        notes = enumerate(note for _, note in failures.failures(cluster, run, reason))
        found = list(islice((pair for pair in notes if pair[0] > start), limit + 1))
    return Paged(
        items=[Failure(**failures.describe_failure(note)) for _, note in found[:limit]],
        next=str(found[limit - 1][0]) if len(found) > limit else None,
    )


def why(cluster: Cluster, task: str, url: str) -> Why:
    try:
        url = mend(url.strip())
    except ValueError as error:
        raise InputError(f"that URL can't be used: {error}") from None
    return Why(**failures.why(cluster, task, url))
