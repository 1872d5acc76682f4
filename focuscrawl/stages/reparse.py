"""Applies a task's current rules to its stored pages, with no request to the site."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from msgspec.structs import replace

from focuscrawl.extract.reading import Reading
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind
from focuscrawl.model.page import Page, page_id
from focuscrawl.model.record import Record
from focuscrawl.model.source import Source
from focuscrawl.model.task import Task
from focuscrawl.stages.filter import make_records
from focuscrawl.stages.parser import Parser, reason_for
from focuscrawl.stores.merge import short
from focuscrawl.stores.pages import PageStore, Rereader

EXAMPLES = 3  # of each kind
BATCH_PAGES = 100
BATCH_RECORDS = 1000

SourceOf = Callable[[int], Source | None]
Rows = dict[str, dict[str, Any] | None]  # by page id


class Example(NamedTuple):
    url: str
    old: Any
    new: Any


@dataclass
class FieldChange:
    count: int = 0
    examples: list[Example] = field(default_factory=list)

    def __add__(self, other: "FieldChange") -> "FieldChange":
        return FieldChange(self.count + other.count, (self.examples + other.examples)[:EXAMPLES])


@dataclass
class Report:
    """What a re-parse did, or would do. The reports of several parts add up."""

    pages: int = 0
    records: int = 0  # that the pages gave
    changed: int = 0
    added: int = 0
    failed: int = 0  # pages that couldn't be read; their records stay
    lost: int = 0  # records that their page no longer gives; they stay too
    fields: dict[str, FieldChange] = field(default_factory=dict)  # of the changed records
    failures: list[tuple[str, str]] = field(default_factory=list)  # a few URLs, with the reason
    lost_at: list[str] = field(default_factory=list)  # a few URLs

    def __add__(self, other: "Report") -> "Report":
        none = FieldChange()
        return Report(
            pages=self.pages + other.pages,
            records=self.records + other.records,
            changed=self.changed + other.changed,
            added=self.added + other.added,
            failed=self.failed + other.failed,
            lost=self.lost + other.lost,
            fields={
                name: self.fields.get(name, none) + other.fields.get(name, none)
                for name in self.fields | other.fields
            },
            failures=(self.failures + other.failures)[:EXAMPLES],
            lost_at=(self.lost_at + other.lost_at)[:EXAMPLES],
        )


def current_rows(
    store: PageStore, task: Task, parser: Parser, source_of: SourceOf | None = None
) -> Rows:
    """What the task's list rules now read from the stored lists, for each detail page."""
    lists = [task.list, *(site.list for site in task.sites.values())]
    if not any(rules and rules.rows for rules in lists):
        return {}
    newest: dict[str, tuple[datetime, dict[str, Any] | None]] = {}
    for page in store.pages(task.name):
        if page.link.kind is Kind.DETAIL:
            continue
        if source_of and page.link.source:
            page.source = source_of(page.link.source)
        with suppress(PageError):  # reported when its records are read
            for link in parser.links(Reading(task, page)).links:
                which = page_id(task.name, link, task.ignored)
                if which not in newest or newest[which][0] < page.fetched_at:
                    newest[which] = (page.fetched_at, link.row)
    return {which: row for which, (_, row) in newest.items()}


def reader(
    task: Task,
    parser: Parser,
    rows: Rows,
    source_of: SourceOf | None = None,
    records_of: Callable[[Reading], list[Record]] | None = None,
) -> Callable[[Page], list[Record]]:
    """Both later stages, for `reparse`. `source_of` gives a source by its number. `records_of`
    stands in for both stages."""

    def read(page: Page) -> list[Record]:
        link = page.link
        if source_of and link.source:
            page.source = source_of(link.source)
        listed = replace(link, url=link.redirects[0]) if link.redirects else link
        link.row = rows.get(page_id(task.name, listed, task.ignored), link.row)
        try:
            if records_of:
                return records_of(Reading(task, page))
            return make_records(task, page, parser.drafts(Reading(task, page)))
        except Exception as error:
            raise PageError(reason_for(error, link.url)) from None

    return read


def rereader(task: Task, parser: Parser, page: Page) -> Rereader:
    """Lets the store read an earlier body of the page just as this one was read."""
    which, now, source = page.id, page.link, page.source  # so as not to keep the body alive

    def read(old: Page) -> list[Record]:
        link = replace(now, url=old.link.url) if old.id == which else old.link
        try:
            return reader(task, parser, {})(replace(old, link=link, source=source))
        except PageError:
            return []

    return Rereader(which, read)


def reparse(
    store: PageStore,
    task: str,
    read: Callable[[Page], list[Record]],
    *,
    dry_run: bool,
    part: tuple[int, int] = (0, 1),
    progress: Callable[[int], None] | None = None,
) -> Report:
    """`progress` is told, after each batch, how many more pages are done."""
    report = Report()
    batch: list[tuple[Page, list[Record]]] = []
    waiting = told = 0

    def flush() -> None:
        nonlocal report, batch, waiting, told
        if batch:
            report += _revise(store, batch, dry_run)
        if progress and report.pages > told:
            progress(report.pages - told)
        batch, waiting, told = [], 0, report.pages

    for number, page in enumerate(store.pages(task, part), 1):
        try:
            records = read(page)
        except PageError as error:
            report += _failure(page, error)
        else:
            page.body = b""  # so that a batch of large pages stays small
            batch.append((page, records))
            waiting += len(records)
        if number % BATCH_PAGES == 0 or waiting >= BATCH_RECORDS:
            flush()
    flush()
    return report


def _revise(store: PageStore, batch: list[tuple[Page, list[Record]]], dry_run: bool) -> Report:
    try:
        revisions, lost = store.revise(batch, dry_run)
    except PageError as error:
        if len(batch) == 1:
            return _failure(batch[0][0], error)
        return sum((_revise(store, [one], dry_run) for one in batch), Report())
    added = sum(revision.added for revision in revisions)
    report = Report(
        pages=len(batch),
        records=sum(len(records) for _, records in batch),
        changed=len(revisions) - added,
        added=added,
        lost=len(lost),
        lost_at=lost[:EXAMPLES],
    )
    for revision in revisions:
        for name, (old, new) in revision.fields.items():
            change = FieldChange(1, [Example(revision.url, short(old), short(new))])
            report.fields[name] = report.fields.get(name, FieldChange()) + change
    return report


def _failure(page: Page, error: PageError) -> Report:
    return Report(pages=1, failed=1, failures=[(page.link.url, str(error))])
