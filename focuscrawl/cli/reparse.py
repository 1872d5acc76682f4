"""`focuscrawl reparse`: the current rules on the stored pages."""

import json
import signal
import time
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from focuscrawl.cli.common import AsJson, TaskName, open_cluster, print_json, safe, say
from focuscrawl.cli.extract import SpiderFile
from focuscrawl.model.errors import FocusError
from focuscrawl.model.plural import counted

if TYPE_CHECKING:
    from focuscrawl.model.task import Task
    from focuscrawl.stages.reparse import Report, Rows

TELL_EVERY = 5  # seconds
SHOWN = 70  # characters of a value


def reparse(
    task: TaskName,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")
    ] = False,
    processes: Annotated[int, typer.Option(min=1, max=256, help="How many share the work.")] = 1,
    spider: SpiderFile = None,
    as_json: AsJson = False,
) -> None:
    """Apply the task's current rules to its stored pages. No request goes to the site."""
    from focuscrawl.spiders.loader import load_reader
    from focuscrawl.stages.reparse import Report, current_rows

    with open_cluster() as cluster:
        rules = cluster.task(task)
        spider = spider or rules.spider
        source_of = partial(cluster.ledger.sources.source, task)
        rows = current_rows(cluster.pages, rules, load_reader(spider), source_of)
        jobs = [(rules, spider, rows, dry_run, (n, processes)) for n in range(processes)]
        report = _share(*jobs[0]) if processes == 1 else sum(_in_processes(jobs), Report())
        if not dry_run and (run := cluster.ledger.runs.latest(task)):
            cluster.pages.link_duplicates(task, run.data_flag)
    if as_json:
        fields = {
            name: {"count": change.count, "examples": [one._asdict() for one in change.examples]}
            for name, change in report.fields.items()
        }
        print_json(vars(report) | {"fields": fields, "dry_run": dry_run})
    else:
        print(safe("\n".join(_lines(report, dry_run))))
    if report.failed and report.failed == report.pages:
        raise typer.Exit(1)


def _share(
    task: "Task", spider: str, rows: "Rows", dry_run: bool, part: tuple[int, int]
) -> "Report":
    from focuscrawl.replay import through_components
    from focuscrawl.spiders.loader import load_reader
    from focuscrawl.stages import reparse

    done, told = 0, time.monotonic()

    def progress(pages: int) -> None:
        nonlocal done, told
        done += pages
        if not part[0] and time.monotonic() - told > TELL_EVERY:
            told = time.monotonic()
            say(f"{task.name}: {'about ' if part[1] > 1 else ''}{done * part[1]:,} pages")

    reader = load_reader(spider)
    with open_cluster() as cluster, through_components(type(reader)) as records_of:
        source_of = lru_cache(10_000)(partial(cluster.ledger.sources.source, task.name))
        read = reparse.reader(task, reader, rows, source_of, records_of)
        return reparse.reparse(
            cluster.pages, task.name, read, dry_run=dry_run, part=part, progress=progress
        )


def _in_processes(jobs: list[Any]) -> list["Report"]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor, as_completed
    from concurrent.futures.process import BrokenProcessPool

    pool = ProcessPoolExecutor(len(jobs), multiprocessing.get_context("spawn"), _follow_parent)
    try:
        return [done.result() for done in as_completed(pool.submit(_share, *job) for job in jobs)]
    except BrokenProcessPool:
        raise FocusError("a process died; what was done stays, so run it again") from None
    finally:
        for child in multiprocessing.active_children():
            child.terminate()
        pool.shutdown()


def _follow_parent() -> None:
    import multiprocessing
    import os
    import threading

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=watch, daemon=True).start()


def _lines(report: "Report", dry_run: bool) -> list[str]:
    changed, added = ("would change", "would be added") if dry_run else ("changed", "added")
    lines = [
        f"{counted(report.pages, 'page')} gave {counted(report.records, 'record')}: "
        f"{report.changed:,} {changed}, {report.added:,} {added}."
    ]
    for name, change in sorted(report.fields.items(), key=lambda pair: (-pair[1].count, pair[0])):
        lines += ["", f"{name}: {change.count:,} {changed}"]
        for url, old, new in change.examples:
            lines.append("  {} -> {}  {}".format(*_where_they_differ(old, new), url))
    if report.lost:
        lost = counted(report.lost, "record is", "records are")
        lines += ["", f"{lost} kept, though no longer found on the page:"]
        lines += [f"  {url}" for url in report.lost_at]
    if report.failed:
        lines += ["", f"{counted(report.failed, 'page')} couldn't be read; the records are kept:"]
        lines += [f"  {url}: {reason}" for url, reason in report.failures]
    return lines


def _where_they_differ(*values: Any) -> list[str]:
    texts = [json.dumps(value, ensure_ascii=False) for value in values]
    same = next((n for n, (a, b) in enumerate(zip(*texts, strict=False)) if a != b), None)
    same = min(map(len, texts)) if same is None else same
    start = same - 20 if same > SHOWN - 20 else 0
    return [
        ("…" if start else "")
        + text[start : start + SHOWN]
        + ("…" if text[start + SHOWN :] else "")
        for text in texts
    ]
