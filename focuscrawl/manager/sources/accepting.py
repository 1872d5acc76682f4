"""`accept`: the user says that a suspect source's drop is real."""

from msgspec.structs import replace

from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.sources import troubles
from focuscrawl.manager.sources.checks import Checker
from focuscrawl.model.page import page_id
from focuscrawl.model.run import Run, RunId
from focuscrawl.model.source import SourceOutcome
from focuscrawl.model.task import Task
from focuscrawl.stores.ledger.sources import SourceRow


def accept_source(cluster: Cluster, task: Task, row: SourceRow) -> None:
    """Apply its blanks, close what it no longer lists, and compare its later runs with this one."""
    source, report, pages = row.source, row.report, cluster.pages
    run = cluster.ledger.runs.get(RunId(task.name, row.flag))
    assert report
    pages.apply_blanks(task.name, row.flag, source.name)
    if run and report.read_whole:
        _close_unmet(cluster, task, cluster.ledger.runs.last_part(run), row)
    pages.publish(task.name, source.name)

    outcome = SourceOutcome.COMPLETE if report.records else SourceOutcome.NOTHING_FOUND
    report = replace(
        report,
        outcome=SourceOutcome.PARTIAL if report.records and not report.read_whole else outcome,
        changes=pages.count_changes(task.name, row.flag, source.name),
        reason=f"accepted: {report.reason}",
        advice=None,
    )
    doubted = row.memory.doubted
    memory = replace(row.memory, baseline=[doubted] if doubted else [], doubted=None)
    cluster.ledger.sources.judge(task.name, [row._replace(report=report, memory=memory)])


def _close_unmet(cluster: Cluster, task: Task, run: Run, row: SourceRow) -> None:
    """But for those whose pages are listed and failed, or that another source lists."""
    checker, name = Checker(cluster, run, task), row.source.name
    failed = {
        page_id(task.name, note.link, task.ignored)
        for note in cluster.ledger.history.failures_of(run.id, [row.source.number])
        if not note.link.check and not troubles.is_missing(note)
    }
    flags = checker.earlier_flags(name)
    for unmet in checker.unmet(name, flags):
        failed |= checker.sort(unmet, failed, 0, sound=True).unreadable
        checker.close([r.record_id for r in unmet if r.page_id not in failed and not r.shared])
    checker.count_misses(name, flags, failed)
