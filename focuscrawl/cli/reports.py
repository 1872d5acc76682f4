"""Commands that tell how runs are going."""

import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from focuscrawl.cli.common import AsJson, TaskName, open_cluster, print_json, safe, say, table
from focuscrawl.model.errors import FocusError, InputError, UnavailableError

if TYPE_CHECKING:
    from focuscrawl.manager.cluster import Cluster

Status = dict[str, Any]


def poll_run(cluster: "Cluster", task: str, inbox: str | None = None) -> Iterator[Status | None]:
    """The status of the run that is open or about to be, each time it is asked; None while there
    is none to give. It keeps to that run when a schedule starts the next, unless it is lost."""
    from focuscrawl.manager.status import latest_run, status_of_run

    followed, trouble, saw_push = None, None, False
    while True:
        status = None
        try:
            # First: an entry leaves the inbox only once its run exists.
            pushed = inbox and cluster.runs.peek_inbox(inbox, 1)
            run = cluster.ledger.runs.get(followed) if followed else latest_run(cluster, task)
            saw_push = saw_push or bool(pushed)
            if run and run.ended and (pushed or run.state == "lost"):
                followed = None
            elif run and run.ended and saw_push and followed:
                followed, saw_push = None, False  # what was pushed may have gone to the next run
            elif run:
                followed, status = run.id if run.managed else None, status_of_run(cluster, run)
            elif followed:
                raise FocusError(f"the task {task!r} was removed")
            trouble = None
        except UnavailableError as error:
            if trouble is None:
                say(f"Waiting: {error}")
            trouble = error
        yield status


def wait(
    task: TaskName,
    timeout: Annotated[float | None, typer.Option(min=0, help="Seconds. Then exit 1.")] = None,
) -> None:
    """Wait until the task's run has ended. Exit 0 if it finished and fetched something."""
    from focuscrawl.cli.progress import Progress, has_failed, tell_result
    from focuscrawl.manager.control import inbox_key

    began = time.monotonic()
    with open_cluster() as cluster, Progress(task) as progress:
        inbox, hinted = inbox_key(cluster, task), False
        cluster.runs.now()  # a wrong address is an error; an outage later on is waited out
        for found in poll_run(cluster, task, inbox):
            waited = time.monotonic() - began
            if found and found["ended_at"]:
                break
            if timeout is not None and waited >= timeout:
                raise FocusError(f"{task} has not ended after {timeout:g} s")
            if found:
                progress.show(found)
            elif waited > 5 and not hinted:
                hinted = True
                say(
                    f"Waiting for a run of {task} to begin. It needs a start or a push, and a node."
                )
            time.sleep(0.2)
    assert found
    tell_result(found)
    if has_failed(found):
        raise typer.Exit(1)


def status(
    task: Annotated[str | None, typer.Argument(help="Default: all tasks.")] = None,
    as_json: AsJson = False,
    watch: Annotated[bool, typer.Option("--watch", help="Show it anew each second.")] = False,
) -> None:
    """Show the latest run of one task, or of all."""
    from focuscrawl.manager.status import all_statuses, status_of

    with open_cluster() as cluster:
        while True:
            found: Any = status_of(cluster, task) if task else all_statuses(cluster)
            if task and found is None and not watch:
                raise FocusError(f"{task} has had no run yet: focuscrawl start {task}")
            if as_json:
                print_json(found)
            else:
                text = _one(found) if task and found else _all(found or [])
                clear = "\x1b[H\x1b[J" if watch and sys.stdout.isatty() else ""
                print(clear + text, flush=True)
            if not watch:
                return
            try:
                time.sleep(1)
            except KeyboardInterrupt:
                return


def _state(found: Status) -> str:
    from focuscrawl.manager.status import shown_state

    return shown_state(found) + (" (suspect)" if found["suspect"] else "")


def _all(statuses: list[Status]) -> str:
    if not statuses:
        return "No task has run yet."
    numbers = ("pages", "records", "failures", "queued")
    rows = [
        (s["task"], _state(s), (s["retry_of"] or s)["started_at"], *(s[n] for n in numbers))
        for s in statuses
    ]
    lines = [table(["TASK", "STATE", "STARTED", *map(str.upper, numbers)], rows)]
    lines += [safe(f"warning: {s['task']}: {w}") for s in statuses for w in s["warnings"]]
    return "\n".join(lines)


def _one(found: Status) -> str:
    from focuscrawl.cli.progress import counts, sources_line
    from focuscrawl.model.run import STAGES

    ended = f", ended {found['ended_at']}" if found["ended_at"] else ""
    first = found["retry_of"] or found
    retried = f", retried {found['started_at']}" if found["retry_of"] else ""
    lines = [
        safe(f"{found['task']}:{found['flag']} is {_state(found)}"),
        f"Began {first['started_at']} ({first['cause']}){retried}{ended}",
        counts(found) + (f"; {found['unchanged']:,} unchanged" if found["unchanged"] else ""),
    ]
    if found["changes"]:
        lines.append(", ".join(f"{n:,} {change}" for change, n in found["changes"].items()))
    if found["sources"]:
        lines.append(sources_line(found))
    fields = ("totalCnt", "failCnt", "ref")
    stages = [(stage, *(found[stage].get(field, 0) for field in fields)) for stage in STAGES]
    lines += [
        "",
        table(["STAGE", "DONE", "FAILED", "DROPPED" if found["dropped"] else "WAITING"], stages),
    ]
    if searches := found["searches"]:
        rows = [(name, s["pages"], s["records"], s["failed"]) for name, s in searches.items()]
        lines += ["", table(["SEARCH", "PAGES", "RECORDS", "FAILED"], rows)]
    if found["warnings"]:
        lines += ["", *(safe(f"warning: {warning}") for warning in found["warnings"])]
    return "\n".join(lines)


def failed(task: TaskName, as_json: AsJson = False) -> None:
    """List what failed in the latest run: one URL and its reason a line."""
    from focuscrawl.manager.failures import describe_failure, failures
    from focuscrawl.manager.status import latest_run

    count = 0
    with open_cluster() as cluster:
        run = latest_run(cluster, task)
        for _, note in failures(cluster, run) if run else ():
            count += 1
            failure = describe_failure(note)
            if as_json:
                print_json(failure)
            else:
                print("\t".join(" ".join(safe(failure[k]).split()) for k in ("url", "reason")))
    if not count:
        say("Nothing has failed.")


def why(task: TaskName, url: str, as_json: AsJson = False) -> None:
    """Tell what became of a URL: stored, failed, forbidden, out of scope, or never seen."""
    from focuscrawl.manager import failures
    from focuscrawl.model.urls import mend, resolve

    try:
        url = mend(url)
    except ValueError as error:
        if ":" not in url:  # else it may be a link that was left out for its scheme
            raise InputError(f"{url}: {error}") from None
    with open_cluster() as cluster:
        answer = failures.why(cluster, task, resolve(url, url) or url)
    if as_json:
        print_json(answer)
    else:
        print(safe(f"{answer['outcome']}: {answer['detail']}"))
