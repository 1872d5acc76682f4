"""Describes sources, as `sources --json`, the API and the workbook's second sheet give them."""

from collections.abc import Iterator, Mapping
from typing import Any

from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.status import iso
from focuscrawl.model.errors import redact
from focuscrawl.model.source import Report, Source, SourceOutcome
from focuscrawl.model.task import Task

Line = dict[str, Any]
COLUMNS = (
    "source", "outcome", "records", "stated", "new", "changed", "gone", "way", "url", "reason",
    "advice", "notes", "company", "run_started_at",
)  # fmt: skip
_PAST_ALL_NUMBERS = 10**15


def describe(source: Source, report: Report, flag: int | None) -> Line:
    return {
        "source": source.name,
        "outcome": report.outcome.value,
        "records": report.records,
        "stated": report.stated,
        **{change: report.changes.get(change, 0) for change in ("new", "changed", "gone")},
        "way": report.way,
        "url": report.url and redact(report.url),
        "reason": report.reason and redact(report.reason),
        "advice": report.advice,
        "notes": [redact(note) for note in report.notes],
        "company": source.company,
        "run_started_at": iso(flag),
        **source.columns,
    }


def numbered(
    cluster: Cluster, name: str, outcome: str | None = None, after: int = 0
) -> Iterator[tuple[int, Line]]:
    """The latest outcome of each source, with its place in the report. An open run replaces them
    one by one."""
    for row in cluster.ledger.sources.all(name, outcome=outcome, after=after):
        if row.report:
            yield row.source.number, describe(row.source, row.report, row.flag)
    if outcome in (None, SourceOutcome.UNREACHABLE):
        rest = enumerate(rows_without_url(cluster.task(name)), _PAST_ALL_NUMBERS)
        yield from ((place, line) for place, line in rest if place > after)


def lines(cluster: Cluster, name: str, outcome: str | None = None) -> Iterator[Line]:
    return (line for _, line in numbered(cluster, name, outcome))


def rows(cluster: Cluster, name: str, outcome: str | None = None) -> Iterator[Line]:
    """The same for a table, whose cells hold no lists."""
    for line in lines(cluster, name, outcome):
        yield line | {"notes": "; ".join(line["notes"]) or None}


def rows_without_url(task: Task) -> Iterator[Line]:
    """So that the report has every row of the seed file."""
    for row in task.seed_file.skipped if task.seed_file else ():
        source = Source(0, row.cell or f"row {row.number}", "", row.fields, row.company)
        report = Report(
            SourceOutcome.UNREACHABLE,
            reason=f"row {row.number}: {row.reason}",
            advice="Put the site's address into the seed file.",
        )
        yield describe(source, report, None)


def summary(counts: Mapping[str, int]) -> str:
    """Such as "24 complete, 2 partial, 1 blocked"."""
    found = ((outcome, counts.get(outcome, 0)) for outcome in SourceOutcome)
    return ", ".join(f"{n:,} {outcome.replace('_', ' ')}" for outcome, n in found if n)
