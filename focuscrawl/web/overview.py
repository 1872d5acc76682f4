"""The cluster at a glance: each task, each node, and what needs attention."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from focuscrawl.manager.cluster import Cluster, UnknownTaskError
from focuscrawl.manager.status import addon_runs, describe, iso
from focuscrawl.model.errors import UnavailableError, redact
from focuscrawl.model.run import Run, RunId, State
from focuscrawl.stores.ledger.tasks import TaskEntry
from focuscrawl.web import runs
from focuscrawl.web.health import Servers
from focuscrawl.web.links import task_path
from focuscrawl.web.schemas import Alert, Node, RunStatus, ServerDetail, TaskSummary

FAILING_SHARE = 0.1  # fewer are a site's usual dead links
SAMPLED_FAILURES = 100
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
        for task in seen.tasks or ():
            seen.alerts += _task_alerts(cluster, task, live="redis" in up)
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
    known: dict[str, TaskEntry | Run] = {**addon_runs(cluster)} if live else {}
    for entry in cluster.ledger.tasks.entries():
        if entry.name not in known or cluster.ledger.runs.latest(entry.name):
            known[entry.name] = entry
    names = sorted(name for name in known if name > after)[:most]
    return [_summary(cluster, known[name], live) for name in names]


def task(cluster: Cluster, name: str, *, live: bool = True) -> TaskSummary:
    try:
        return _summary(cluster, cluster.entry(name), live)
    except UnknownTaskError:
        if run := addon_runs(cluster).get(name):
            return _summary(cluster, run, live)
        raise


def _summary(cluster: Cluster, source: TaskEntry | Run, live: bool) -> TaskSummary:
    if isinstance(source, Run):
        name, due, recent, has_seeds = source.task, None, [source], False
    else:
        name, due, recent = source.name, source.next_at, cluster.ledger.runs.recent(source.name, 2)
        has_seeds = not source.builtin or cluster.task(name).has_seeds  # a file must give some
    told = [
        runs.status(cluster, run) if live else RunStatus(**describe(run, run.counters))
        for run in recent
    ]
    rate = None
    if live and recent and recent[0].state is State.RUNNING:
        rate = runs.rate(runs.curve(cluster, recent[0], told[0]))
    return TaskSummary(
        name=name,
        spider=source.spider,
        addon=isinstance(source, Run),
        has_seeds=has_seeds,
        next_run=iso(due),
        run=told[0] if told else None,
        last_result=next((status for status in told if status.ended_at), None),
        rate=rate,
    )


def has_failed(run: RunStatus) -> bool:
    return run.state == "finished" and not run.pages and run.failures > 0


def _task_alerts(cluster: Cluster, task: TaskSummary, live: bool) -> Iterator[Alert]:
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
    tried = max(run.crawler.get("totalCnt", 0), run.failures)
    if run.failures and run.failures >= FAILING_SHARE * tried:
        message = f"{run.failures:,} of {tried:,} {'page' if tried == 1 else 'pages'} failed"
        some = cluster.ledger.history.failures(RunId(run.task, run.flag), most=SAMPLED_FAILURES)
        if reasons := Counter(note.reason for _, note in some).most_common(2):
            message += f"{', most often' if reasons[1:] else ''}: {redact(reasons[0][0])}"
        yield alert(message, "#failures", grave=has_failed(run))
    if live and run.state == "running" and (idle := runs.idle_seconds(run)) > QUIET_SECONDS:
        hosts = runs.hosts(cluster, runs.find(cluster, task.name, run.flag))
        if held := [host.host for host in hosts if host.failures]:
            more = f" and {len(held) - 1} more" if held[1:] else ""
            yield alert(f"backing off from {held[0]}{more}", "#hosts")
        elif idle > STALLED_SECONDS and run.crawler.get("ref") and not warnings:
            yield alert(f"nothing was fetched for {idle // 60:,.0f} minutes", "#hosts")
