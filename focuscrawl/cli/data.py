"""Commands that read what a task has stored."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from focuscrawl.cli.common import TaskName, open_cluster, safe, say
from focuscrawl.model.errors import FocusError, InputError
from focuscrawl.model.plural import counted

if TYPE_CHECKING:
    from focuscrawl.export.database import Destination
    from focuscrawl.manager.cluster import Cluster
    from focuscrawl.stores.pages import PageStore, Query

TaskNames = Annotated[
    list[str], typer.Argument(metavar="TASK...", help="One task's name, or more.")
]
Fields = Annotated[
    list[str] | None, typer.Option(metavar="A,B", help="Only these fields, in this order.")
]
Where = Annotated[
    list[str] | None,
    typer.Option(metavar="FILTER", help="Such as 'salary_min>=20000' or 'title~any(java, go)'."),
]
Format = Annotated[
    str | None,
    typer.Option("--format", metavar="FORMAT", help="Default: by the extension, else jsonl."),
]


def export(
    tasks: TaskNames,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out",
            "-o",
            help="A .csv .xlsx .jsonl .json or .parquet file; .warc or .warc.gz for the pages.",
        ),
    ] = None,
    changes: Annotated[
        bool,
        typer.Option("--changes", help="The new, changed and gone records of the last ended run."),
    ] = False,
    unique: Annotated[bool, typer.Option("--unique", help="One of each duplicated job.")] = False,
    all_: Annotated[bool, typer.Option("--all", help="Closed records too.")] = False,
    fields: Fields = None,
    where: Where = None,
    search: Annotated[
        str | None,
        typer.Option("--search", "-q", metavar="WORDS", help="All in title, company or location."),
    ] = None,
    sort: Annotated[
        str | None, typer.Option(metavar="FIELD", help="By this field; --sort=-FIELD descends.")
    ] = None,
    currency: Annotated[
        str | None, typer.Option(metavar="EUR", help="Add yearly pay in this currency.")
    ] = None,
    format: Format = None,
    to: Annotated[
        str | None,
        typer.Option(metavar="DATABASE_URL", help="Upsert into PostgreSQL, MySQL or SQLite."),
    ] = None,
    table: Annotated[
        str | None, typer.Option(metavar="NAME", help="The table of --to. Default: jobs.")
    ] = None,
) -> None:
    """Write open records: to a file, to a database, or as JSON Lines on stdout."""
    from focuscrawl import export as files
    from focuscrawl.export.currency import Converter
    from focuscrawl.manager.queries import fields_of, make_query

    destination = None
    if to is not None:
        if out or format or changes or sort:
            raise InputError(
                "--to keeps a table current: it takes no -o, --format, --changes or --sort"
            )
        from focuscrawl.export.database import Destination

        destination = Destination(to, "jobs" if table is None else table)
    elif table is not None:
        raise InputError("--table goes with --to DATABASE_URL")
    out = None if str(out) == "-" else out
    format = files.check_target(out, format)
    is_warc = format.startswith("warc")
    if is_warc and (changes or unique or fields or where or search or sort or currency):
        raise InputError("WARC holds all of a task's pages, so it takes no fields or filters")
    converter = None if currency is None else Converter(currency)
    with open_cluster() as cluster:
        pages = cluster.pages
        query = make_query(
            cluster,
            tasks,
            where=where or (),
            text=search,
            sort=sort,
            status=None if all_ else "open",
            unique=unique,
            changes=changes,
            converter=converter,
        )
        names = fields_of(pages, query).all_spelled(fields or ())
        for task in query.tasks:
            _remark_on_run(cluster, task, changes)
        if destination:
            _send(pages, query, names, destination)
        elif is_warc:
            if out is None:
                raise InputError("WARC is not text; name a file for it with -o")
            stored = (one for task in query.tasks for one in pages.pages(task))
            _say_written(files.write_warc(stored, out, format), "page", out)
        else:
            count = files.write_records(
                lambda: pages.records(query), out, fields=names, format=format
            )
            _say_written(count, "record", out)
    for warning in converter.warnings() if converter else ():
        say(f"warning: {warning}")


def _remark_on_run(cluster: "Cluster", task: str, changes: bool) -> None:
    run = cluster.ledger.runs.latest(task)
    if run is None:
        say(f"{task} has had no run yet: focuscrawl crawl {task}")
    elif not run.ended:
        meaning = "its changes are not among these" if changes else "there may be more to come"
        say(f"warning: the run of {task} hasn't ended, so {meaning}")


def _say_written(count: int, noun: str, out: Path | None) -> None:
    if out:
        say(f"Wrote {counted(count, noun)} to {out}")


def _send(pages: "PageStore", query: "Query", names: list[str], destination: "Destination") -> None:
    """The query chooses which records are added. One that is there stays current, match or not."""
    narrowed = query.where or query.text or query.unique
    ids = {row["id"] for row in pages.records(query)} if narrowed else None
    every = replace(query, status=None, where=(), text=None, unique=False)
    sent = destination.sync(
        pages.records(every),
        lambda row: query.status in (None, row["status"]) if ids is None else row["id"] in ids,
        names,
    )
    counts = f"{sent.added:,} added, {sent.updated:,} updated, {sent.unchanged:,} unchanged"
    say(f"Sent {counted(sent.added + sent.updated, 'row')} to {destination.label}: {counts}")


def changes(
    tasks: TaskNames,
    since: Annotated[
        str | None,
        typer.Option(metavar="CURSOR|DATE", help="After this cursor, or from this day or time."),
    ] = None,
    where: Where = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="A .csv .xlsx .jsonl .json or .parquet file.")
    ] = None,
    fields: Fields = None,
    format: Format = None,
) -> None:
    """Write every change, oldest first. Keep the last `cursor`, and go on with --since."""
    from focuscrawl import export as files
    from focuscrawl.manager import queries
    from focuscrawl.model.filters import STANDARD_FIELDS

    out = None if str(out) == "-" else out
    format = files.check_target(out, format)
    with open_cluster() as cluster:
        lines = queries.read_changes(cluster, tasks, since or None, where or ())
        names = queries.Fields(cluster.pages, tasks, queries.FEED_FIELDS).all_spelled(fields or ())
        empty = [*STANDARD_FIELDS, *queries.FEED_FIELDS]
        count = files.write_records(lambda: lines, out, fields=names, format=format, usual=empty)
    _say_written(count, "change", out)


def page(
    task: TaskName,
    url: Annotated[str, typer.Argument(metavar="URL", help="The page's URL, or its record's.")],
    back: Annotated[
        int, typer.Option(min=0, metavar="N", help="An older version: 1 is the one before.")
    ] = 0,
) -> None:
    """Print a stored page as the site sent it."""
    from focuscrawl.extract.document import Document
    from focuscrawl.model.page import page_id
    from focuscrawl.model.request import link_to

    with open_cluster() as cluster:
        link, pages = link_to(url), cluster.pages
        versions = pages.page_versions(page_id(task, link, cluster.task(task).ignored))
        if not versions and (record := pages.find_by_url(task, link.url)):
            versions = pages.page_versions(record["page_id"])
    if not versions:
        raise FocusError(f"{task} has no page stored for {url}; `focuscrawl why` tells why")
    if back >= len(versions):
        raise InputError(f"--back can be at most {len(versions) - 1} for this page")
    found = versions[back]
    if sys.stdout.isatty():  # a terminal would obey the page's control codes
        doc = Document(found.link.url, found.body, found.headers.get("content-type", ""))
        doc.check()
        print(safe(doc.text.replace("\r\n", "\n")))
    else:
        sys.stdout.buffer.write(found.body)
        sys.stdout.flush()
