"""Whether the servers belong together, and whether the tasks have what they need."""

import shlex
from collections.abc import Iterator
from typing import Any

from focuscrawl.cli.checks.finding import Finding, error, ok, warning
from focuscrawl.cli.checks.stores import Store
from focuscrawl.frontier.keys import key
from focuscrawl.manager.cluster import BUILTIN_SPIDERS, Cluster, inbox_of
from focuscrawl.model.run import State
from focuscrawl.model.task import Task

_VARIABLES = {"tasks": "FOCUSCRAWL_MYSQL_URL", "pages": "FOCUSCRAWL_MONGO_URL"}


def check_mixture(cluster: Cluster, shared_redis: bool) -> Iterator[Finding]:
    urls = {"tasks": cluster.config.mysql_url, "pages": cluster.config.mongo_url}
    local = [role for role, url in urls.items() if not url]
    if shared_redis and local:
        yield warning(
            "cluster.mixture",
            f"Redis is a server, but {' and '.join(local)} are in SQLite on this machine, so no "
            "other machine can join",
            f"for several machines, set {' and '.join(_VARIABLES[role] for role in local)}",
        )
    elif not shared_redis and urls["tasks"]:
        yield warning(
            "cluster.mixture",
            "tasks are in MySQL, but Redis is embedded: another machine would take this one's "
            "runs for lost, and crawl them again",
            "set FOCUSCRAWL_REDIS_URL to the same Redis everywhere",
        )


def check_identities(cluster: Cluster, stores: dict[str, Store | None]) -> Iterator[Finding]:
    with cluster.scripts.redis() as client:
        recorded = {k.decode(): v.decode() for k, v in client.hgetall(key("cluster")).items()}
    same = []
    for role, store in stores.items():
        if store is None or role not in recorded:
            continue
        identity, _, label = recorded[role].partition(" ")
        if identity == store.identity:
            same.append(role)
            continue
        here = "that store is a new one" if label == store.label else f"here it is {store.label}"
        yield error(
            "cluster.stores",
            f"the cluster on this Redis keeps its {role} in {label}, but {here}",
            f"give every process the same {_VARIABLES[role]}; if the store was replaced on "
            f"purpose, delete the Redis key {key('cluster')}",
        )
    if len(same) == len(stores):
        yield ok("cluster.stores", "the stores are those of the cluster on this Redis")


def check_owner(cluster: Cluster) -> Iterator[Finding]:
    owner = cluster.ledger.owner.in_use()
    if owner and not owner.is_same(*cluster.members.identity(make=False)):
        yield error(
            "cluster.redis",
            f"{cluster.ledger.database.label} is in use by a cluster on another Redis",
            "give every process the same FOCUSCRAWL_REDIS_URL, or this cluster its own database",
        )


def check_inboxes(cluster: Cluster, has_tasks: bool) -> Iterator[Finding]:
    inboxes = {key("inbox", task=name) for name in BUILTIN_SPIDERS}
    if has_tasks:
        inboxes |= {inbox_of(entry) for entry in cluster.ledger.tasks.entries()}
    with cluster.scripts.redis() as client:
        for listing in ("inboxes", "addon_inboxes"):
            inboxes |= {inbox.decode() for inbox in client.hvals(key(listing))}
        kinds = {inbox: client.type(inbox).decode() for inbox in sorted(inboxes)}
    for inbox, kind in kinds.items():
        if kind not in ("none", "list", "set", "zset"):
            yield error(
                "inbox",
                f"the inbox {inbox} is a {kind}, so nothing can be pushed to it",
                f"redis-cli del {shlex.quote(inbox)}, then push with LPUSH",
            )


def check_runs(cluster: Cluster) -> Iterator[Finding]:
    alive = [node for node in cluster.members.nodes() if node["alive"]]
    if alive:
        roles = sorted(node["role"] for node in alive)
        counts = (f"{role} {roles.count(role)}" for role in dict.fromkeys(roles))
        yield ok("nodes", f"running: {', '.join(counts)}")
    for run in cluster.ledger.runs.open():
        task = cluster.ledger.runs.task_of(run.id)
        if run.state is State.RUNNING and task:
            yield from _unserved(task, alive)
    for node in alive:
        for reason in sorted(set(node.get("waiting", {}).values())):
            fix = "remove that cause; the node then goes on by itself"
            yield warning("nodes", f"{node['name']} waits: {reason}", fix)


def _unserved(task: Task, alive: list[dict[str, Any]]) -> Iterator[Finding]:
    needs = {"crawler": ("node", f"node {task.spider}")}
    if task.stages == "split":
        needs |= {stage: (f"{stage} worker", stage) for stage in ("parser", "filter")}
    if task.fetch_by == "agents":
        needs["agent"] = ("agent", "agent --server URL")
    roles = {
        node["role"]
        for node in alive
        if (node["spiders"] is None or task.spider in node["spiders"])
        and node["only"] in (None, task.name)
    }
    for role, (what, command) in needs.items():
        if role not in roles:
            yield warning(
                "runs",
                f"the task {task.name} is running, and has no {what}",
                f"run `focuscrawl {command}`, or end the run with `focuscrawl stop {task.name}`",
            )


def check_browser(cluster: Cluster) -> Iterator[Finding]:
    tasks = (cluster.ledger.tasks.get(entry.name) for entry in cluster.ledger.tasks.entries())
    names = [t.name for t in tasks if t and (t.renders or (t.login and t.login.browser))]
    if not names:
        return
    from focuscrawl.access.browser.chromium import missing

    which = ", ".join(names)
    if steps := missing():
        message = f"this machine has no browser, which these tasks need: {which}"
        yield error("browser", message, steps.partition(": ")[2])
    else:
        yield ok("browser", f"a browser is at hand for: {which}")
