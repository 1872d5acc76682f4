"""`focuscrawl task ...`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from focuscrawl.cli.common import AsJson, TaskName, open_cluster, print_json, safe, say, table
from focuscrawl.model.errors import InputError
from focuscrawl.model.plural import counted

if TYPE_CHECKING:
    from focuscrawl.stores.ledger.tasks import TaskEntry

app = typer.Typer(no_args_is_help=True, help="Add, list, show and remove tasks.")

RUNS_SHOWN = 5


@app.command()
def add(
    file: Annotated[
        Path, typer.Argument(help="A task file, or a seed file such as a spreadsheet.")
    ],
) -> None:
    """Check a task file and add its task, or update the task of that name."""
    from focuscrawl.manager.control import add_task
    from focuscrawl.spiders import traits_of
    from focuscrawl.taskfile.files import load_task, text_of_file

    task, warnings = load_task(file, traits_of=traits_of)
    for warning in warnings:
        say(f"warning: {warning}")
    with open_cluster() as cluster:
        new = add_task(cluster, task, text_of_file(file))
        due = _next_run(cluster.entry(task.name))
    then = f"Its next run is at {due}." if due else f"To run it: focuscrawl start {task.name}"
    say(f"{'Added' if new else 'Updated'} {task.name}. {then}")


def _next_run(entry: "TaskEntry") -> str | None:
    from focuscrawl.manager.status import in_zone, iso

    if (due := iso(entry.next_at)) and entry.timezone not in (None, "UTC"):
        return f"{due} ({in_zone(due, entry.timezone)})"
    return due


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the tasks."""
    from focuscrawl.manager.status import iso

    with open_cluster() as cluster:
        rows = []
        for entry in cluster.ledger.tasks.entries():
            run = cluster.ledger.runs.latest(entry.name)
            last = (run.state.value, iso(run.flag)) if run else (None, None)
            rows.append((entry.name, entry.spider, *last, iso(entry.next_at)))
    if as_json:
        names = ("name", "spider", "state", "last_run", "next_run")
        print_json([dict(zip(names, row, strict=True)) for row in rows])
    elif rows:
        print(table(["TASK", "SPIDER", "STATE", "LAST RUN", "NEXT RUN"], rows))
    else:
        say("There are no tasks yet: focuscrawl task add FILE")


@app.command()
def show(task: TaskName, as_json: AsJson = False) -> None:
    """Print a task as a task file, without its secrets, and its next and latest runs."""
    from focuscrawl.manager.status import describe, iso, shown_state, without_mended
    from focuscrawl.model.secrets import masked
    from focuscrawl.taskfile.files import dump_task

    with open_cluster() as cluster:
        definition = masked(cluster.task(task).dump(slim=True))
        entry = cluster.entry(task)
        due = iso(entry.next_at)
        runs = [describe(r, r.counters) for r in cluster.ledger.runs.recent(task, RUNS_SHOWN)]
        skipped = [iso(tick) for tick, _ in cluster.ledger.history.skips(task, RUNS_SHOWN)]
    if as_json:
        print_json({"task": definition, "next_run": due, "runs": runs, "skipped": skipped})
        return
    notes = [f"next run: {_next_run(entry)}"] if due else []
    for run in without_mended(runs):
        began = (run["retry_of"] or run)["started_at"]
        notes.append(f"run {began}: {shown_state(run)}, {counted(run['records'], 'record')}")
    notes += [f"skipped {tick}: the run before was still going" for tick in skipped]
    print(safe(dump_task(definition) + "".join(f"# {note}\n" for note in notes)), end="")


@app.command()
def remove(
    task: TaskName, yes: Annotated[bool, typer.Option("--yes", "-y", help="Don't ask.")] = False
) -> None:
    """Remove a task with its runs, pages and records. It asks before it deletes data."""
    from focuscrawl.manager.control import remove_task
    from focuscrawl.stores.pages import Query

    with open_cluster() as cluster:
        cluster.entry(task)
        if not yes and cluster.ledger.runs.latest(task):
            records = counted(cluster.pages.count(Query(task, status=None)), "record")
            question = f"Delete {task} with its {records}, pages and history? [y/N] "
            print(question, end="", file=sys.stderr, flush=True)
            if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                raise InputError("nothing was removed; answer y, or pass --yes")
        remove_task(cluster, task)
    say(f"Removed {task}.")
