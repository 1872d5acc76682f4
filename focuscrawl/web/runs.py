"""Reads one run: its curves, hosts, proxies and failures."""

from collections import Counter
from itertools import islice

from msgspec.structs import replace

from focuscrawl.manager import failures
from focuscrawl.manager.cluster import Cluster, wall_clock
from focuscrawl.manager.state_observer import copy_notes
from focuscrawl.manager.status import describe, latest_run, status_of_run, without_mended
from focuscrawl.model.errors import InputError, redact
from focuscrawl.model.run import Counters, Run, RunId
from focuscrawl.model.urls import mend
from focuscrawl.web.errors import NotFoundError
from focuscrawl.web.schemas import Failure, Host, Paged, Proxy, Reason, RunStatus, Sample, Why

MAX_REASONS = 1000
MAX_SAMPLES = 259  # of a run and its retries, besides the present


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


def whole_runs(cluster: Cluster, task: str, after: str | None, limit: int) -> Paged[RunStatus]:
    """As `history`, with one entry for a run and its retries."""
    page = history(cluster, task, after, limit)
    items = [RunStatus(**one) for one in without_mended([i.model_dump() for i in page.items])]
    return Paged(items=items, next=page.next and str((items[-1].retry_of or items[-1]).flag))


def _number(after: str | None) -> int | None:
    if not after:
        return None
    if not (after.isascii() and after.isdigit() and len(after) < 20 and int(after) < 2**63):
        raise InputError("`after` must be the `next` of the page before")
    return int(after)


def curve(cluster: Cluster, run: Run, now: RunStatus, *, gaps: bool = True) -> list[Sample]:
    """From nothing at the start, to the present of a run that is open. A retry's goes on from
    that of the run that it mends; without `gaps`, straight on from its last point."""
    if not run.managed:
        return []
    earlier = run.mended.parts if run.mended else []
    parts = [cluster.ledger.runs.get(RunId(run.task, flag)) for flag in earlier]
    samples: list[Sample] = []
    skipped = 0
    for part in filter(None, (*parts, run)):
        skipped = part.flag - samples[-1].at if samples and not gaps else 0
        for sample in _samples(cluster, part):
            sample.at -= skipped
            samples.append(sample)
    if len(samples) > MAX_SAMPLES:
        samples = [*samples[: -1 : len(samples) // (MAX_SAMPLES - 1) + 1], samples[-1]]
    if run.ended:
        samples[-1].queued = 0  # what a stop left was dropped
    else:
        counts = now.model_dump(include={"pages", "records", "failures", "queued"})
        samples.append(Sample(at=max(cluster.runs.now() - skipped, samples[-1].at), **counts))
    return samples


def _samples(cluster: Cluster, run: Run) -> list[Sample]:
    """In a retry, on top of the totals that it took over."""
    before = describe(replace(run, verdict=None), Counters())
    base = {name: before[name] for name in ("pages", "records", "failures")}
    rows = cluster.ledger.history.samples(run.id)
    later = (Sample(**row | {name: row[name] + n for name, n in base.items()}) for row in rows)
    return [Sample(at=run.flag, queued=0, **base), *later]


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
