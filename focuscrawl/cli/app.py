"""Every command, under its heading in `--help`."""

from typing import Annotated, Any

import typer

from focuscrawl import __version__
from focuscrawl.cli import (
    agent,
    carry_over,
    control,
    crawl,
    data,
    demo,
    doctor,
    extract,
    init,
    processes,
    reparse,
    reports,
    servers,
    sources,
    tasks,
    web,
)

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_PANELS: dict[str, list[Any]] = {
    "Crawl": [crawl.crawl, extract.extract, demo.demo],
    "Data": [data.export, data.changes, data.page, reparse.reparse],
    "Runs": [
        control.start,
        control.push,
        control.pause,
        control.resume,
        control.stop,
        control.retry,
        control.accept,
        carry_over.carry_over,
        reports.wait,
        reports.status,
        sources.sources,
        reports.failed,
        reports.why,
    ],
    "Processes": [
        processes.node,
        processes.parser,
        processes.filter_,
        processes.manager,
        agent.agent,
    ],
    "Servers": [servers.up, servers.down, doctor.doctor, web.web],
}
for panel, commands in _PANELS.items():
    for command in commands:
        name = command.__name__.rstrip("_").replace("_", "-")
        app.command(name, rich_help_panel=panel)(command)
tasks.app.command()(init.init)
app.add_typer(tasks.app, name="task", rich_help_panel="Crawl")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"focuscrawl {__version__}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """A distributed focused crawler. Start with: focuscrawl crawl URL -o jobs.csv

    FOCUSCRAWL_REDIS_URL, FOCUSCRAWL_MONGO_URL and FOCUSCRAWL_MYSQL_URL name the servers. Without
    them, all is kept in FOCUSCRAWL_HOME. Exit status: 0 done, 1 the job failed, 2 bad input.
    """
