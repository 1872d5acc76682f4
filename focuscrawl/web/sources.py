"""A task's sources for the screens: worst first, a page at a time."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.sources import report
from focuscrawl.model.source import Result, SourceOutcome
from focuscrawl.stores.filters import words_of
from focuscrawl.stores.ledger.sources import SourceRow
from focuscrawl.stores.likeness import fold
from focuscrawl.web.errors import NotFoundError

ON_MAIN_SCREEN = 10
WAITING = "waiting"  # in place of the outcome of a source that no run has judged yet
WORST_FIRST = (
    SourceOutcome.SUSPECT,
    SourceOutcome.UNREACHABLE,
    SourceOutcome.BLOCKED,
    SourceOutcome.ROBOTS,
    SourceOutcome.NOTHING_FOUND,
    SourceOutcome.PARTIAL,
    WAITING,
    SourceOutcome.NO_OPENINGS,
    SourceOutcome.COMPLETE,
)


class Item(NamedTuple):
    number: int | None  # None for a seed file's row that has no URL
    line: report.Line
    results: list[Result]


@dataclass
class SourceList:
    counts: dict[str, int]  # of those that match the search, by outcome, worst first
    total: int  # of those that have the chosen outcome too
    items: list[Item]


def worst(cluster: Cluster, task: str) -> SourceList | None:
    found = listed(cluster, task, limit=ON_MAIN_SCREEN)
    return found if found.total else None


def listed(
    cluster: Cluster, task: str, *, outcome: str = "", text: str = "", skip: int = 0, limit: int
) -> SourceList:
    """Only the page's own rows are read whole. `text` is sought in names, companies and columns."""
    table = cluster.ledger.sources
    every = [(found or WAITING, number) for number, found in table.listing(task)]
    # A row without a URL has no number, so it goes by its place, below zero.
    unlinked = list(report.rows_without_url(cluster.task(task)))
    every += [(line["outcome"], at) for at, line in enumerate(unlinked, -len(unlinked))]
    if words := words_of(text):
        texts = {s.number: [s.name, s.company, *s.columns.values()] for s in table.about(task)}
        for at, line in enumerate(unlinked, -len(unlinked)):
            texts[at] = [line[name] for name in line if name.startswith(("source", "company"))]
        every = [one for one in every if _has(texts.get(one[1], []), words)]
    counts = Counter(found for found, _ in every)
    rank = {name: place for place, name in enumerate(WORST_FIRST)}
    chosen = sorted((rank[found], number) for found, number in every if outcome in ("", found))
    numbers = [number for _, number in chosen[skip : skip + limit]]
    rows = table.get(task, [number for number in numbers if number > 0])
    items = [
        item(rows[number]) if number > 0 else Item(None, unlinked[number], [])
        for number in numbers
        if number < 0 or number in rows
    ]
    return SourceList({str(n): counts[n] for n in WORST_FIRST if counts[n]}, len(chosen), items)


def _has(values: list[object], words: list[str]) -> bool:
    text = fold(" ".join(str(value) for value in values if value))
    return all(word in text for word in words)


def item(row: SourceRow) -> Item:
    if row.report:
        line = report.describe(row.source, row.report, row.flag)
    else:
        line = dict.fromkeys(report.COLUMNS) | row.source.columns
        line |= {"source": row.source.name, "company": row.source.company, "outcome": WAITING}
    return Item(row.source.number, line, row.memory.results)


def find(cluster: Cluster, task: str, number: int) -> SourceRow:
    cluster.entry(task)
    if not (row := cluster.ledger.sources.get(task, [number]).get(number)):
        raise NotFoundError(f"the task {task!r} has no source {number}")
    return row


def named(cluster: Cluster, task: str, name: str) -> SourceRow:
    cluster.entry(task)
    if not (row := cluster.ledger.sources.named(task, [name]).get(name)):
        raise NotFoundError(f"the task {task!r} has no source {name[:200]!r}")
    return row
