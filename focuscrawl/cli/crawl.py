"""`focuscrawl crawl`: one run, in the foreground."""

import re
import signal
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from focuscrawl.cli.common import on_signals, open_cluster, say
from focuscrawl.cli.processes import Assignments, node_command
from focuscrawl.model.errors import FocusError, InputError, UnavailableError
from focuscrawl.model.plural import counted

if TYPE_CHECKING:
    from focuscrawl.manager.cluster import Cluster
    from focuscrawl.model.task import Task

INTERRUPTED = 130
# Someone is waiting. The host's back-off doubles up to 32 s, so its links fail within a minute.
GIVE_UP_SECONDS = 30
_SERVER_SETTING = re.compile(r"(REDIS_(URL|HOST|PORT|DB|PARAMS)|M(ONGO|YSQL)_URL|FOCUSCRAWL_HOME)=")
_TASK_FILE = (".yaml", ".yml", ".json")


def crawl(
    source: Annotated[
        str,
        typer.Argument(
            metavar="URL|FILE",
            help="A URL, a spreadsheet, a task file, a spider's .py file or a task's name.",
        ),
    ],
    name: Annotated[
        str | None,
        typer.Option(metavar="TASK", help="The task's name. Default: from the URL or file."),
    ] = None,
    nodes: Annotated[int, typer.Option(min=1, max=256, help="How many nodes.")] = 1,
    delay: Annotated[
        float | None, typer.Option(min=0, help="Seconds between requests to a host. Default: 1.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", help="Export the records: .csv .xlsx .jsonl .json .parquet"),
    ] = None,
    assignments: Assignments = None,
) -> None:
    """Crawl a site once and wait for the end. The same command resumes, or makes the next run."""
    from focuscrawl.cli.progress import has_failed
    from focuscrawl.export import check_target, format_of, write_records
    from focuscrawl.manager.sources import report
    from focuscrawl.stores.pages import Query
    from focuscrawl.taskfile.files import text_of_file

    for pair in assignments or ():
        if _SERVER_SETTING.match(pair):
            raise InputError(
                f"--set {pair.partition('=')[0]}: `crawl` takes its servers from the FOCUSCRAWL_* "
                "variables, as `status` and `export` do"
            )
    if out:
        if out.name.endswith((".warc", ".warc.gz")):
            raise InputError("-o takes a file for records; `focuscrawl export` writes WARC")
        check_target(out)
    with open_cluster() as cluster:
        task, spider = _task_for(cluster, source, name, delay)
        text = text_of_file(source) if source.lower().endswith(_TASK_FILE) else None
        status = run_in_foreground(
            cluster, task, nodes, spider=spider, assignments=assignments, text=text
        )
        if out and status["pages"]:
            with_report = task.seed_file and format_of(out) == "xlsx"
            sheets = {"sources": list(report.rows(cluster, task.name))} if with_report else None
            records = partial(cluster.pages.records, Query(task.name))
            count = write_records(records, out, sheets=sheets)
            say(f"Wrote {counted(count, 'record')} to {out}")
        elif status["records"]:
            say(f"To get the records: focuscrawl export {task.name} -o {task.name}.csv")
    if has_failed(status):
        raise typer.Exit(1)


def _task_for(
    cluster: "Cluster", source: str, name: str | None, delay: float | None
) -> tuple["Task", str]:
    """The task, and the name or file of its spider."""
    from focuscrawl.spiders import traits_of
    from focuscrawl.taskfile.files import is_seed_file, load_task, task_from

    spider = None
    is_url = "://" in source
    # A spreadsheet that isn't there must not be taken for a host; example.com/a.csv may be a URL.
    lost = is_seed_file(source) and "." not in Path(source).parent.as_posix().lstrip("./")
    lost = lost and not cluster.ledger.tasks.entries(source)
    if not is_url and source.endswith(".py"):
        from focuscrawl.spiders.loader import load_reader

        spider, task = source, load_reader(source).own_task()
    elif not is_url and (source.lower().endswith(_TASK_FILE) or Path(source).is_file() or lost):
        task, warnings = load_task(
            source, name=name, stored=cluster.ledger.tasks.get, traits_of=traits_of
        )
        for warning in warnings:
            say(f"warning: {warning}")
    elif not is_url and cluster.ledger.tasks.entries(source):
        task = cluster.task(source)
    else:
        task = _task_of_url(cluster, source, name)
    data: dict[str, Any] = task.dump() | ({"name": name} if name else {})
    if delay is not None:
        data["limits"] = data.get("limits", {}) | {"delay": delay}
    return task_from(data, "the command line"), spider or task.spider


def _task_of_url(cluster: "Cluster", text: str, name: str | None) -> "Task":
    from xxhash import xxh32_hexdigest

    from focuscrawl.model.urls import canonical, host_of, mend, without_bare_route
    from focuscrawl.taskfile.files import task_from

    try:
        url = mend(text)
    except ValueError as error:
        raise InputError(f"{text}: no such file or task, and as a URL: {error}") from None
    if name is None:
        # Another page of the same site is another task, or its run would close this one's records.
        name = re.sub(r"[^\w.-]+", "-", host_of(url).removeprefix("www.")).strip("-.")[:55]
        known = cluster.ledger.tasks.get(name)
        page = canonical(without_bare_route(url))
        if known and [canonical(seed) for seed in known.seed_urls] != [page]:
            name = f"{name}-{xxh32_hexdigest(page.encode())[:6]}"
    known = cluster.ledger.tasks.get(name)
    return task_from((known.dump() if known else {}) | {"name": name, "seeds": [url]}, "the URL")


def run_in_foreground(
    cluster: "Cluster",
    task: "Task",
    nodes: int,
    *,
    spider: str,
    assignments: list[str] | None = None,
    advise: bool = True,
    text: str | None = None,
) -> dict[str, Any]:
    """Start or resume the task's run, serve it until it ends, and return its status.

    Without `advise`, for a home that won't outlast the command, no next step is suggested.
    """
    from focuscrawl.cli.progress import tell_result
    from focuscrawl.cli.supervisor import Supervisor
    from focuscrawl.extract.boards.catalog import entries
    from focuscrawl.manager import control
    from focuscrawl.manager.alerts.outbox import Outbox
    from focuscrawl.manager.cluster import BUILTIN_SPIDERS
    from focuscrawl.model.run import RunId

    if spider not in BUILTIN_SPIDERS:
        from focuscrawl.spiders.loader import load_reader

        load_reader(spider)
    entries()  # checks the user's own board files
    _check_access(task, assignments or [])
    node_command(spider, assignments)  # checks them, before a run is made
    stop = on_signals()
    cluster.join()
    running = _start(cluster, task, text)
    if running.spider != task.spider:
        spider = running.spider
    # They serve this task alone: another that was interrupted must not start again unasked.
    own = [f"FOCUSCRAWL_ONLY_TASK={task.name}", "LOG_LEVEL=WARNING"]
    commands = [node_command(spider, own + (assignments or []))] * nodes
    if running.stages == "split":
        commands += [["focuscrawl", "parser", spider], ["focuscrawl", "filter"]]
    log_file = cluster.config.home / "logs" / f"{task.name}.log"
    cluster.config.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    log_file.parent.mkdir(mode=0o700, exist_ok=True)
    log_file.write_bytes(b"")
    try:
        with log_file.open("ab") as log, Supervisor(commands, say, log) as supervisor:
            status = _follow(cluster, task.name, supervisor, stop)
            if status and running.alerts:  # while the nodes live, as one may be sending
                for fault in Outbox(cluster).finish(RunId(task.name, status["flag"]), stop):
                    say(f"warning: {fault}")
    except UnavailableError:
        raise
    except FocusError as error:
        last_lines = "\n".join(log_file.read_text(errors="replace").splitlines()[-15:])
        raise FocusError(f"{error}:\n{last_lines}") from None
    if status is None:
        say("Interrupted." + (" Nothing is lost: the same command resumes." if advise else ""))
        raise typer.Exit(INTERRUPTED)
    # No child is left to stop, so Ctrl-C and SIGTERM may end an export at once.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(UnavailableError):
        control.tidy_up(cluster)
    if advise:
        tell_result(status)
    if not status["pages"]:
        _tell_first_failure(cluster, task.name)
    return status


def _check_access(task: "Task", assignments: list[str]) -> None:
    """Its nodes would wait for ever for what this machine lacks."""
    from focuscrawl.access.browser.chromium import missing
    from focuscrawl.manager.alerts.delivery import Channel
    from focuscrawl.model.variables import expand

    for text in [*task.headers.values(), *task.proxies]:
        expand(text)
    for text in task.login.fields.values() if task.login else ():
        expand(text)
    for to in (to for alert in task.alerts for to in alert.to):
        Channel(to)
    settings = dict(assignment.partition("=")[::2] for assignment in assignments)
    in_browser = task.renders or (task.login and task.login.browser)
    if in_browser and (why := missing(settings.get("FOCUSCRAWL_BROWSER"))):
        raise FocusError(why)


def _start(cluster: "Cluster", task: "Task", text: str | None) -> "Task":
    """Returns the task as its run has it."""
    from focuscrawl.manager import control
    from focuscrawl.model.run import State, Switch

    control.add_task(cluster, task, text)
    last = cluster.ledger.runs.latest(task.name)
    if last and not last.ended and last.switch is Switch.STOP:
        control.stop(cluster, task.name)
    run, new = control.start(cluster, task.name)
    if "give_up_after" not in task.dump(slim=True).get("limits", {}):
        cluster.runs.give_up_after(run.id, GIVE_UP_SECONDS)
    if new:
        return task
    say(f"Resuming the run of {task.name}.")
    if run.state is State.PAUSED:
        control.resume(cluster, task.name)
    began_as = cluster.ledger.runs.task_of(run.id, seeds=True)
    if began_as and began_as.dump() != task.dump():
        say(
            "warning: the run keeps the settings that it began with. To use the new ones now, "
            f"first run: focuscrawl stop {task.name}"
        )
    return began_as or task


def _follow(
    cluster: "Cluster", name: str, supervisor: Any, stop: threading.Event
) -> dict[str, Any] | None:
    """None if it was interrupted."""
    from focuscrawl.cli.progress import Progress
    from focuscrawl.cli.reports import poll_run
    from focuscrawl.local.disk import check_room

    with Progress(name) as progress:
        for status in poll_run(cluster, name):
            if cluster.config.uses_home:
                check_room(cluster.config.home)
            if status and status["ended_at"]:
                return status
            if status:
                progress.show(status)
            supervisor.check()
            if stop.wait(0.2):
                break
    return None


def _tell_first_failure(cluster: "Cluster", name: str) -> None:
    from focuscrawl.manager.failures import describe_failure, failures

    run = cluster.ledger.runs.latest(name)
    first = next(failures(cluster, run), None) if run else None
    found = describe_failure(first[1]) if first else None
    say(
        "error: no seed could be fetched"
        + (f": {found['url']}: {found['reason']}" if found else "")
    )
