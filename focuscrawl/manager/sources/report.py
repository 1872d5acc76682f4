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


def lines(cluster: Cluster, name: str, outcome: str | None = None) -> Iterator[Line]:
    """The latest outcome of each source. An open run replaces them one by one."""
    task, any_judged = cluster.task(name), False
    for row in cluster.ledger.sources.all(name, outcome=outcome):
        if row.report:
            any_judged = True
            yield describe(row.source, row.report, row.flag)
    if outcome == SourceOutcome.UNREACHABLE or (any_judged and not outcome):
        yield from rows_without_url(task)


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
