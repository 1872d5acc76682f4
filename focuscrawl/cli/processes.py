"""Commands that run until they are stopped."""

import os
import threading
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Annotated

import typer

from focuscrawl.cli.common import on_signals, open_cluster, say
from focuscrawl.model.errors import InputError

if TYPE_CHECKING:
    from focuscrawl.manager.cluster import Cluster
    from focuscrawl.stages.parser import Parser

NODE_MODULE = "focuscrawl.cli.run_node"

Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", "-s", metavar="NAME=VALUE", help="A Scrapy setting. May be repeated."),
]


def node(
    spider: Annotated[str, typer.Argument(help="A spider's name, or its .py file.")] = "jobsite",
    processes: Annotated[int, typer.Option(min=1, max=256, help="How many nodes.")] = 1,
    assignments: Assignments = None,
) -> None:
    """Run nodes that serve all tasks of a spider, and restart one that dies."""
    from focuscrawl.cli.supervisor import Supervisor
    from focuscrawl.extensions import cluster_from
    from focuscrawl.spiders.base import TaskSpider
    from focuscrawl.spiders.loader import load_spider, project_settings

    stop = on_signals()
    command = node_command(spider, assignments)
    own = issubclass(kind := load_spider(spider), TaskSpider)
    settings = project_settings()
    settings.setdict(dict(pair.split("=", 1) for pair in assignments or ()), "cmdline")
    kind.update_settings(settings)
    with cluster_from(settings, stores=own) as cluster:
        if own:
            cluster.join()  # one clear error now, instead of each node waiting
        with Supervisor([command] * processes, say) as supervisor:
            while not stop.wait(0.2):
                supervisor.check()


def node_command(spider: str, assignments: list[str] | None) -> list[str]:
    for pair in assignments or ():
        if "=" not in pair:
            raise InputError(f"--set {pair}: write NAME=VALUE")
    return [NODE_MODULE, spider, *(assignments or ())]


def parser(
    spiders: Annotated[
        list[str] | None,
        typer.Argument(help="Spiders' names or .py files. Default: all of the project."),
    ] = None,
) -> None:
    """Run a parser worker, for tasks with `stages: split`."""
    _work("parser", spiders or [])


def filter_() -> None:
    """Run a filter worker, for tasks with `stages: split`."""
    _work("filter", [])


def manager() -> None:
    """Run the manager alone: schedules, recovery and state. Every node has one too."""
    from focuscrawl import logs
    from focuscrawl.manager.manager import Manager

    def serve(cluster: "Cluster", stop: threading.Event) -> None:
        with Manager(cluster):
            say("The manager is running.")
            stop.wait()

    logs.start()
    _serve(serve)


def _work(stage: str, spiders: list[str]) -> None:
    from focuscrawl import logs
    from focuscrawl.frontier.leases import LEASE_SECONDS
    from focuscrawl.manager.manager import Manager
    from focuscrawl.stages.watchdog import DEFAULT_SECONDS
    from focuscrawl.stages.worker import Worker

    def serve(cluster: "Cluster", stop: threading.Event) -> None:
        worker = Worker(
            stage,
            cluster.scripts,
            cluster.pages,
            parsers,
            ttl=ttl,
            parse_seconds=limit,
            parser_named=_parser_named,
        )
        logs.adopt(worker.leases.node)
        with Manager(cluster):
            say(f"The {stage} {worker.leases.node} is running.")
            worker.run(stop)

    logs.start()
    ttl = _seconds("FOCUSCRAWL_LEASE_SECONDS", LEASE_SECONDS)
    limit = _seconds("FOCUSCRAWL_PARSE_SECONDS", DEFAULT_SECONDS)
    parsers: dict[str, Parser] = {}
    if stage == "parser":
        from focuscrawl.spiders.base import TaskSpider
        from focuscrawl.spiders.loader import known_spiders, load_reader

        names = spiders or [
            n for n, kind in known_spiders().items() if issubclass(kind, TaskSpider)
        ]
        parsers = {reader.name: reader for reader in map(load_reader, names)}
    _serve(serve)


@cache
def _parser_named(name: str) -> "Parser | None":
    from focuscrawl.spiders.loader import reader_named

    return reader_named(name)


def _seconds(variable: str, default: float) -> float:
    try:
        return float(os.environ.get(variable) or default)
    except ValueError:
        raise InputError(f"{variable} must be a number of seconds") from None


def _serve(serve: Callable[["Cluster", threading.Event], None]) -> None:
    from focuscrawl.cli.supervisor import follow_parent

    stop = on_signals()
    follow_parent()
    with open_cluster() as cluster:
        if cluster.join_when_up(stop):
            serve(cluster, stop)
