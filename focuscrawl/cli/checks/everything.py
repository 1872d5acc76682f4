"""Runs the checks in order, leaving out those that an earlier fault makes impossible."""

import os
from collections.abc import Generator, Iterator
from pathlib import Path

from focuscrawl.cli.checks import machine
from focuscrawl.cli.checks.finding import Finding, error, ok
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.config import Config
from focuscrawl.model.errors import FocusError


def examine() -> Iterator[Finding]:
    try:
        yield from machine.check_python()
        yield from machine.check_variables()
        cluster, needs_stores = yield from _cluster()
        with cluster:
            yield from machine.check_home(cluster.config.home)
            yield from _servers(cluster, needs_stores)
    except FocusError as fault:
        yield error("configuration", str(fault), "correct that, and run `focuscrawl doctor` again")
    except ImportError as fault:
        yield error("libraries", f"a library can't be loaded: {fault}", "install focuscrawl again")


def _cluster() -> Generator[Finding, None, tuple[Cluster, bool]]:
    """The servers that a node started here would use, and whether it needs more than Redis."""
    here = Path.cwd()
    in_project = any((folder / "scrapy.cfg").exists() for folder in (here, *here.parents))
    if in_project or os.environ.get("SCRAPY_SETTINGS_MODULE"):
        from focuscrawl.cli.checks.project import check_project
        from focuscrawl.extensions import cluster_from

        if project := (yield from check_project()):
            return cluster_from(project[0]), project[1]
    return Cluster(Config.from_env()), True


def _servers(cluster: Cluster, needs_stores: bool) -> Iterator[Finding]:
    from focuscrawl.cli.checks import stores, together

    has_redis = yield from _redis(cluster)
    config, found = cluster.config, {}
    if needs_stores or config.mysql_url or config.mongo_url:
        found["tasks"] = yield from stores.check_tasks(config)
        found["pages"] = yield from stores.check_pages(config)
        yield from together.check_mixture(cluster, not _is_embedded(cluster))
    has_tasks = bool((tasks := found.get("tasks")) and tasks.is_current)
    if has_redis:
        if found:
            yield from together.check_identities(cluster, found)
        yield from together.check_inboxes(cluster, has_tasks)
    if has_redis and has_tasks:
        yield from together.check_owner(cluster)
        yield from together.check_runs(cluster)
    if has_tasks:
        yield from together.check_browser(cluster)


def _is_embedded(cluster: Cluster) -> bool:
    named = {"host", "port", "unix_socket_path"} & set(cluster._redis_params)
    return not cluster.config.redis_url and not named


def _redis(cluster: Cluster) -> Generator[Finding, None, bool]:
    from focuscrawl.cli.checks.redis_server import check_redis
    from focuscrawl.local import programs

    embedded = _is_embedded(cluster)
    if embedded and not os.access(cluster.config.home / "redis", os.F_OK):
        program = programs.locate("redis-server") or "it is installed on first use"
        yield ok("redis", f"Redis is embedded, and not used yet ({program})")
        return False
    try:
        scripts = cluster.scripts
    except FocusError as fault:
        fix = "mend the cause that it gives" if embedded else "correct FOCUSCRAWL_REDIS_URL"
        yield error("redis", str(fault), fix)
        return False
    label = "the embedded Redis" if embedded else f"Redis at {scripts.label}"
    return (yield from check_redis(scripts, label))
