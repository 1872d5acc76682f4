"""Describes runs, as `status --json`, the API and webhooks give them."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from focuscrawl.manager.cluster import Cluster, UnknownTaskError
from focuscrawl.model import tallies
from focuscrawl.model.errors import redact
from focuscrawl.model.run import STAGES, Cause, Counters, Mended, Run, RunId, State, Switch, Verdict
from focuscrawl.model.source import SourceOutcome
from focuscrawl.stores.backend import chunks

Status = dict[str, Any]

UNSERVED = "stage has work and no"  # in the warning that a node or a worker is missing


def iso(ms: int | None) -> str | None:
    if ms is None:
        return None
    return datetime.fromtimestamp(ms / 1000, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def in_zone(moment: str, zone: str | None) -> str:
    """Such as "Mon 2026-03-16 06:00 Asia/Shanghai"."""
    local = datetime.fromisoformat(moment).astimezone(ZoneInfo(zone or "UTC"))
    return f"{local:%a %Y-%m-%d %H:%M} {zone or 'UTC'}"


def describe(run: Run, own: Counters) -> Status:
    """A retry has the totals of the run that it mends, and until its end that run's verdict."""
    counters, mended = run.totals(own), run.mended
    verdict, found = run.verdict or (mended.verdict if mended else None), counters.tallies
    records = verdict.records if verdict else 0
    if not run.verdict:
        records += own.tallies.get(tallies.RECORDS, 0)
    waiting = sum(getattr(counters, stage).get("ref", 0) for stage in STAGES)
    warnings = [*(verdict.warnings if verdict else ()), *counters.warnings]
    if run.state is State.LOST:
        warnings.append("Redis lost this run; the next one completes it")
    if run.mends_part:
        warnings.append("the run was stopped before its end, and a retry fetches only its failures")
    return {
        "task": run.task,
        "flag": run.flag,
        "state": run.state.value,
        "records": records,
        "warnings": [redact(warning) for warning in warnings],
        **{stage: getattr(counters, stage) for stage in STAGES},
        "spider": run.spider,
        "cause": run.cause.value,
        "started_at": iso(run.flag),
        "ended_at": iso(run.ended_at),
        "pages": found.get(tallies.PAGES, 0),
        "unchanged": found.get(tallies.UNCHANGED, 0),
        "failures": sum(getattr(counters, stage).get("failCnt", 0) for stage in STAGES),
        "queued": 0 if run.ended else waiting,
        "dropped": waiting if run.ended else 0,
        "suspect": bool(verdict and verdict.suspect),
        "changes": verdict.changes if verdict else {},
        "sources": _outcomes(verdict, found),
        "searches": {
            name: {"pages": 0, "records": 0, "failed": 0} | counts
            for name, counts in tallies.grouped(found, "search").items()
        },
        "retry_of": mended and _retry_of(mended),
    }


def _retry_of(mended: Mended) -> dict[str, Any]:
    return {
        "flag": mended.flag,
        "cause": mended.cause.value,
        "state": mended.state.value,
        "started_at": iso(mended.flag),
        "retries": len(mended.parts),
        "seconds": mended.took / 1000,
        "pages": mended.counters.tallies.get(tallies.PAGES, 0),
    }


def shown_state(status: Status) -> str:
    """For people. A stopped run is no more finished when a retry of its failures is."""
    mended = status["retry_of"]
    return str(mended["state"] if mended and status["state"] == "finished" else status["state"])


def without_mended(statuses: list[Status]) -> list[Status]:
    """Of a task's runs, newest first, those that no later one among them is a retry of."""
    kept: list[Status] = []
    for status in statuses:
        if not (kept and (mended := kept[-1]["retry_of"]) and status["flag"] >= mended["flag"]):
            kept.append(status)
    return kept


def _outcomes(verdict: Verdict | None, found: dict[str, int]) -> dict[str, int]:
    """How many sources have each outcome; in an open run, of those that are settled."""
    settled = {name: n["sources"] for name, n in tallies.grouped(found, "outcome").items()}
    counts = verdict.sources if verdict else settled
    return {outcome.value: counts[outcome] for outcome in SourceOutcome if counts.get(outcome)}


def status_of_run(cluster: Cluster, run: Run) -> Status:
    return statuses_of(cluster, [run])[0]


def statuses_of(cluster: Cluster, runs: Sequence[Run]) -> list[Status]:
    """An ended run needs SQL alone; an open one has its counters read from Redis."""
    live: dict[RunId, Counters] = {}
    for some in chunks(run.id for run in runs if not run.ended):
        live |= cluster.runs.all_counters(some)
    running = {run.id for run in runs if run.state is State.RUNNING and not run.ended}
    nodes = cluster.members.nodes() if running else []
    statuses = [describe(run, live.get(run.id, run.counters)) for run in runs]
    for run, status in zip(runs, statuses, strict=True):
        if run.id in running:
            status["warnings"] += _holdups(status, nodes)
    return statuses


def status_of(cluster: Cluster, task: str) -> Status | None:
    """Of the task's latest run, or None if it has had none."""
    run = latest_run(cluster, task)
    return status_of_run(cluster, run) if run else None


def all_statuses(cluster: Cluster) -> list[Status]:
    """Of each task that has had a run."""
    from focuscrawl.stores.ledger.survey import Survey

    runs = [run for _, run in sorted(Survey(cluster.ledger.database).latest().items())]
    return statuses_of(cluster, [*runs, *addon_runs(cluster).values()])


def latest_run(cluster: Cluster, task: str) -> Run | None:
    if run := cluster.ledger.runs.latest(task):
        return run
    try:
        cluster.entry(task)
    except UnknownTaskError:
        if run := addon_runs(cluster).get(task):
            return run
        raise
    return None


def addon_runs(cluster: Cluster) -> dict[str, Run]:
    """The latest run of each spider that uses the add-on. Only Redis knows of these."""
    if not cluster.config.redis_url:
        return {}
    active = cluster.runs.active()
    return {
        task: _addon_run(run, counters, is_active=active.get(task) == run)
        for task, run in cluster.runs.unmanaged().items()
        if (counters := cluster.runs.counters(run))
    }


def _addon_run(run: RunId, counters: Counters, *, is_active: bool) -> Run:
    switch = Switch(counters.crawler["switch"])
    if is_active:
        state = State.PAUSED if switch is Switch.PAUSE else State.RUNNING
    else:
        state = State.FINISHED if counters.crawler["status"] == 2 else State.STOPPED
    ended_at = None if is_active else counters.crawler["lastFetchTime"] or run.flag
    return Run(
        run.task, run.flag, run.task, Cause.PUSH, state, run.flag, switch,
        counters=counters, ended_at=ended_at, managed=False,
    )  # fmt: skip


def _holdups(status: Status, nodes: list[dict[str, Any]]) -> Iterator[str]:
    spider = status["spider"]
    serving = [
        node
        for node in nodes
        if node["alive"]
        and (node["spiders"] is None or spider in node["spiders"])
        and node["only"] in (None, status["task"])
    ]
    for stage in STAGES:
        waiting = status[stage].get("ref", 0)
        unfed = stage == "crawler" and not status["crawler"].get("totalCnt")
        if (waiting or unfed) and not any(node["role"] == stage for node in serving):
            worker = "node" if stage == "crawler" else "worker"
            command = f"node {spider}" if stage == "crawler" else stage
            yield f"the {stage} {UNSERVED} {worker}: run `focuscrawl {command}`"
    # A node says why it waits under its task's name, or under "" if that holds for all.
    yield from sorted(
        {
            reason
            for node in serving
            for task, reason in node.get("waiting", {}).items()
            if task in ("", status["task"])
        }
    )
