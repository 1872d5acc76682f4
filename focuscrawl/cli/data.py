"""Commands that read what a task has stored."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from focuscrawl.cli.common import TaskName, open_cluster, safe, say
from focuscrawl.model.errors import FocusError, InputError


def export(
    task: TaskName,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out",
            "-o",
            help="A .csv .xlsx .jsonl .json or .parquet file; .warc or .warc.gz for the pages.",
        ),
    ] = None,
    changes: Annotated[
        bool, typer.Option("--changes", help="The last run's new, changed and gone records.")
    ] = False,
    unique: Annotated[bool, typer.Option("--unique", help="One of each duplicated job.")] = False,
    all_: Annotated[bool, typer.Option("--all", help="Closed records too.")] = False,
    fields: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Only these fields, in this order.")
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="FILTER", help="Such as 'salary_min>=20000' or 'title~python'."),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option("--format", metavar="FORMAT", help="Default: by the extension, else jsonl."),
    ] = None,
) -> None:
    """Write the task's open records: to a file, or as JSON Lines on stdout."""
    from focuscrawl import export as files
    from focuscrawl.stores.pages import Query

    out = None if str(out) == "-" else out
    format = files.check_target(out, format)
    filters = [files.parse_filter(text) for text in where or ()]
    names = [name for text in fields or () for name in text.replace("，", ",").split(",")]
    is_warc = format.startswith("warc")
    if is_warc and (changes or unique or names or filters):
        raise InputError("WARC holds all of a task's pages, so it takes no fields or filters")
    with open_cluster() as cluster:
        cluster.entry(task)
        pages, run = cluster.pages, cluster.ledger.runs.latest(task)
        if run is None:
            say(f"{task} has had no run yet: focuscrawl crawl {task}")
        elif not run.ended:
            say(f"warning: the run of {task} hasn't ended, so there may be more to come")
        if is_warc:
            if out is None:
                raise InputError("WARC is not text; name a file for it with -o")
            say(f"Wrote {files.write_warc(pages.pages(task), out, format):,} pages to {out}")
            return
        kinds = _kinds_of_change(filters, changes)
        filters = [one for one in filters if one[0] != "change"]
        asked = [name for name, _, _ in filters]
        files.check_fields(asked, lambda: pages.records(Query(task, status=None)))
        query = Query(
            task,
            status=None if all_ or "status" in asked else "open",
            changes_of=(run.data_flag if run else 0) if changes else None,
            unique=unique,
            where=filters,
        )

        def records() -> Iterator[dict[str, Any]]:
            return (row for row in pages.records(query) if not changes or row["change"] in kinds)

        count = files.write_records(records, out, fields=names, format=format)
    if out:
        say(f"Wrote {count:,} {'record' if count == 1 else 'records'} to {out}")


def _kinds_of_change(filters: list[tuple[str, str, Any]], changes: bool) -> set[str]:
    """Those that the filters leave. `change` is no field of a record, so the store can't do it."""
    every = ("new", "changed", "gone")
    kinds = set(every)
    for name, op, value in filters:
        if name == "change":
            if not changes or op not in ("=", "!=") or value not in every:
                raise InputError("`change` goes with --changes, = or !=, and new, changed or gone")
            kinds = kinds & {value} if op == "=" else kinds - {value}
    return kinds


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
