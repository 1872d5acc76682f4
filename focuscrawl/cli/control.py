"""Commands that steer a task's run."""

import sys
from typing import Annotated

import typer

from focuscrawl.cli.common import TaskName, open_cluster, say


def start(task: TaskName) -> None:
    """Start a run of the task. Running nodes take it up."""
    from focuscrawl.manager import control

    with open_cluster() as cluster:
        run, new = control.start(cluster, task)
        say(f"Started {run.id}." if new else f"{run.id} is already {run.state}.")
        if not any(
            n["alive"] and run.spider in (n["spiders"] or ()) for n in cluster.members.nodes()
        ):
            say(f"No node serves it yet: focuscrawl node {run.spider}")


def push(
    task: TaskName,
    urls: Annotated[
        list[str], typer.Argument(metavar="URL...", help="URLs or JSON entries; - reads stdin.")
    ],
) -> None:
    """Add URLs to the task's run, or start a run with them. Their links are followed too."""
    from focuscrawl.manager import control
    from focuscrawl.model.charset import decode_file

    if urls == ["-"]:
        lines = decode_file(sys.stdin.buffer.read())[0].split("\n")
        urls = [line for line in lines if line.strip()]
    with open_cluster() as cluster:
        control.push(cluster, task, urls)
    say(f"Pushed {len(urls):,} to {task}.")
    say(
        "Each is crawled like a seed: its links are followed, so one page may lead to a whole site."
    )


def pause(task: TaskName) -> None:
    """Send no more requests for the task until it is resumed."""
    from focuscrawl.manager import control

    with open_cluster() as cluster:
        say(f"Paused {control.pause(cluster, task).id}.")


def resume(task: TaskName) -> None:
    """Go on with a paused run."""
    from focuscrawl.manager import control

    with open_cluster() as cluster:
        say(f"Resumed {control.resume(cluster, task).id}.")


def stop(task: TaskName) -> None:
    """End the task's run for good. What it has stored stays, and nothing is closed."""
    from focuscrawl.manager import control

    with open_cluster() as cluster:
        say(f"Stopped {control.stop(cluster, task).id}.")


def retry(
    task: TaskName,
    reason: Annotated[str | None, typer.Option(help="Only failures with this reason.")] = None,
) -> None:
    """Fetch the latest run's failures again, also after it has ended."""
    from focuscrawl.manager import failures

    with open_cluster() as cluster:
        count = failures.retry(cluster, task, reason)
    say(f"Queued {count:,} again." if count else "There is nothing to retry.")


def accept(
    task: TaskName,
    source: Annotated[
        str | None, typer.Option(metavar="URL", help="One suspect source. Default: all of them.")
    ] = None,
) -> None:
    """Say that a drop is real: its blanks apply, its lost records close, and it is the baseline."""
    from focuscrawl.manager import control

    with open_cluster() as cluster:
        run = control.accept(cluster, task, source)
    say(f"Accepted {source} in {run.id}." if source else f"Accepted {run.id}.")
