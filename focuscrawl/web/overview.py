"""The cluster at a glance: each task, each node, and what needs attention."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from focuscrawl.manager.cluster import Cluster, UnknownTaskError
from focuscrawl.manager.sources import report
from focuscrawl.manager.status import UNSERVED, addon_runs, describe, iso, statuses_of
from focuscrawl.model.errors import UnavailableError, redact
from focuscrawl.model.plural import counted
from focuscrawl.model.run import Cause, Run, RunId, State
from focuscrawl.model.source import SourceOutcome
from focuscrawl.stores.ledger.survey import Survey
from focuscrawl.stores.ledger.tasks import TaskEntry
from focuscrawl.web import runs
from focuscrawl.web.health import Servers
from focuscrawl.web.links import task_path
from focuscrawl.web.schemas import Alert, Node, RunStatus, ServerDetail, TaskSummary

FAILING_SHARE = 0.1  # fewer are a site's usual dead links
RATE_MS = 20_000  # the rate is taken over about this long
QUIET_SECONDS = 5  # with no fetch for this long, the hosts are looked at
STALLED_SECONDS = 600


@dataclass
class ClusterSnapshot:
    """All that could be read. `tasks` and `nodes` are None if their server is down."""

    servers: list[ServerDetail]
    tasks: list[TaskSummary] | None = None
    nodes: list[Node] | None = None
    alerts: list[Alert] = field(default_factory=list)


def snapshot(cluster: Cluster, servers: Servers) -> ClusterSnapshot:
    seen = ClusterSnapshot(servers.check())
    up = {server.role for server in seen.servers if server.up}
    faults = [server.error for server in seen.servers if server.error]
    try:
        if "redis" in up:
            seen.nodes = nodes(cluster)
        if "tasks" in up:
            seen.tasks = tasks(cluster, live="redis" in up)
            latest = (task.run for task in seen.tasks if task.run)
            failing = [RunId(run.task, run.flag) for run in latest if _is_failing(run)]
            reasons = Survey(cluster.ledger.database).reasons(failing)
            for task in seen.tasks:
                seen.alerts += _task_alerts(cluster, task, reasons, live="redis" in up)
    except UnavailableError as error:
        faults.append(str(error))
    seen.alerts[:0] = [Alert(level="error", message=fault, link="/#servers") for fault in faults]
    if silent := [node.name for node in seen.nodes or () if not node.alive]:
        who = f"{len(silent)} nodes have" if silent[1:] else f"the node {silent[0]} has"
        seen.alerts.append(Alert(level="warning", message=f"{who} gone silent", link="/#nodes"))
    seen.alerts.sort(key=lambda alert: alert.level != "error")
    return seen


def nodes(cluster: Cluster) -> list[Node]:
    found = [Node(**node) for node in cluster.members.nodes()]
    for node in found:
        node.waiting = {task: redact(reason) for task, reason in node.waiting.items()}
    return found


def tasks(
    cluster: Cluster, *, live: bool = True, after: str = "", most: int | None = None
) -> list[TaskSummary]:
    """By name. Without `live`, Redis isn't asked, and the counters are SQL's last copy."""
    addons = addon_runs(cluster) if live else {}
    entries = cluster.ledger.tasks.entries()
    names = sorted(name for name in {*addons, *(e.name for e in entries)} if name > after)[:most]
    survey = Survey(cluster.ledger.database, None if most is None else names)
    return list(_summaries(cluster, survey, names, entries, addons, live))


def task(cluster: Cluster, name: str, *, live: bool = True) -> TaskSummary:
    try:
        entries, addons = [cluster.entry(name)], {}
    except UnknownTaskError:
        entries, addons = [], addon_runs(cluster)
        if name not in addons:
            raise
    survey = Survey(cluster.ledger.database, [name])
    return next(_summaries(cluster, survey, [name], entries, addons, live))


def _summaries(
    cluster: Cluster,
    survey: Survey,
    names: list[str],
    entries: list[TaskEntry],
    addons: dict[str, Run],
    live: bool,
) -> Iterator[TaskSummary]:
    """With a fixed number of SQL queries: whatever a task needs, the survey reads for all."""
    by_name = {entry.name: entry for entry in entries}
    latest, ended = survey.latest(), survey.last_ended()
    seedless, outcomes = survey.without_seeds(), survey.outcomes()
    unended = [run for run in (*latest.values(), *addons.values()) if live and not run.ended]
    fresh = dict(zip((run.id for run in unended), statuses_of(cluster, unended), strict=True))
    now = cluster.runs.now() if unended else 0
    earlier = survey.pages_at(now - RATE_MS) if unended else {}

    def told(run: Run) -> RunStatus:
        return RunStatus(**fresh.get(run.id) or describe(run, run.counters))

    for name in names:
        run = latest.get(name) or addons.get(name)
        entry = by_name[name] if not run or run.managed else None
        status = told(run) if run else None
        rate = None
        if live and run and status and run.managed and run.state is State.RUNNING:
            at, pages = earlier.get(run.id, (run.flag, 0))
            pages += status.retry_of.pages if status.retry_of else 0
            rate = round(max(0, status.pages - pages) / max(1, (now - at) / 1000), 2)
        last = ended.get(name)
        yield TaskSummary(
            name=name,
            spider=(entry or addons[name]).spider,
            addon=not entry,
            has_seeds=bool(entry) and name not in seedless,
            next_run=iso(entry.next_at) if entry else None,
            timezone=entry.timezone if entry else None,
            builtin=bool(entry and entry.builtin),
            run=status,
            last_result=status if run and run.ended else told(last) if last else None,
            rate=rate,
            sources=outcomes.get(name, {}),
        )


def lacks_node(run: RunStatus) -> bool:
    return any(UNSERVED in warning for warning in run.warnings)


def _is_failing(run: RunStatus) -> bool:
    return run.failures > 0 and run.failures >= FAILING_SHARE * run.crawler.get("totalCnt", 0)


def has_failed(run: RunStatus) -> bool:
    """One source that is crawled again, and is still down, doesn't fail its task."""
    ended = run.state == "finished" and run.cause != Cause.RECRAWL
    return ended and not run.pages and run.failures > 0


def _task_alerts(
    cluster: Cluster, task: TaskSummary, failed: dict[RunId, Counter[str]], live: bool
) -> Iterator[Alert]:
    if not (run := task.run):
        return

    def alert(message: str, part: str = "", *, grave: bool = False) -> Alert:
        level, link = "error" if grave else "warning", task_path(task.name) + part
        return Alert.model_validate(
            {"level": level, "task": task.name, "message": message, "link": link}
        )

    warnings = [warning for warning in run.warnings if not warning.startswith("accepted: ")]
    if warnings:
        more = f" (and {len(warnings) - 1} more)" if warnings[1:] else ""
        yield alert(warnings[0] + more, grave=run.suspect or run.state == "lost")
    if Cause(run.first.cause).has_own_sources:  # the others are as an earlier run left them
        others = Counter(task.sources) - Counter(run.sources)
        if bad := {name: n for name, n in others.items() if not SourceOutcome(name).sound}:
            message = f"sources of earlier runs: {report.summary(bad)}"
            yield alert(message, "#sources", grave=SourceOutcome.SUSPECT in bad)
    if _is_failing(run):
        tried = max(run.crawler.get("totalCnt", 0), run.failures)
        message = f"{run.failures:,} of {counted(tried, 'page')} failed"
        if reasons := failed[RunId(run.task, run.flag)].most_common(2):
            message += f"{', most often' if reasons[1:] else ''}: {redact(reasons[0][0])}"
        yield alert(message, "#failures", grave=has_failed(run))
    if live and run.state == "running" and (idle := runs.idle_seconds(run)) > QUIET_SECONDS:
        hosts = cluster.members.hosts(RunId(run.task, run.flag))
        if held := [host["host"] for host in hosts if host["failures"]]:
            more = f" and {len(held) - 1} more" if held[1:] else ""
            yield alert(f"backing off from {held[0]}{more}", "#hosts")
        elif idle > STALLED_SECONDS and run.crawler.get("ref") and not warnings:
            yield alert(f"nothing was fetched for {idle // 60:,.0f} minutes", "#hosts")
