"""A source's outcome, from its evidence. Pure functions."""

import msgspec

from focuscrawl.manager import drift
from focuscrawl.manager.sources import troubles
from focuscrawl.manager.sources.evidence import Evidence
from focuscrawl.model import tallies
from focuscrawl.model.access import DRAWN_WITHOUT_BROWSER
from focuscrawl.model.link import Way
from focuscrawl.model.plural import counted
from focuscrawl.model.run import Note
from focuscrawl.model.source import Report, Sample, SourceOutcome, Trouble
from focuscrawl.model.task import Task

_FAILED = (SourceOutcome.ROBOTS, SourceOutcome.BLOCKED, SourceOutcome.UNREACHABLE)
_READS_AGAIN = (Way.BROWSER, Way.SITE_API)  # the same list, seen better

_ACCEPT = "If the drop is real, run `focuscrawl accept {task} --source URL`; else mend its rules."
_LOOK = (
    "Open the page. If it has jobs, make its list the seed, or give the site rules under `sites:`."
)
_SHORT = "Find how the list goes on, and give the site `list.next` or `list.paging` under `sites:`."
_RETRY = "`focuscrawl retry {task}` fetches them again."


def judge(task: Task, evidence: Evidence, flag: int) -> Report:
    records, found = evidence.profile.records, open_troubles(task, evidence)
    report = Report(
        SourceOutcome.COMPLETE,
        records,
        evidence.counts.get(tallies.STATED),
        way=_way(evidence),
        notes=[note.decode(errors="replace") for note in evidence.parts.get(tallies.NOTES, ())],
    )
    strong = [trouble for trouble in found if not trouble.weak]
    baseline = [sample for sample in evidence.memory.baseline if sample.flag < flag]
    if not records:
        return _of_nothing(task, evidence, report, found, baseline)

    report.read_whole = not strong
    if unread := len(evidence.unread_details) - len(evidence.unknown):
        report.notes.append(
            f"{counted(unread, 'page')} failed, and kept the values of an earlier run"
        )
    drops = list(drift.emptier_fields(task, evidence.profile, baseline))
    if evidence.count(tallies.STAND_INS):  # its note explains a missing date or reference
        drops = [drop for drop in drops if drop.startswith(("description ", "location "))]
    if not strong:
        listed = records + len(evidence.unread_details) + evidence.count(tallies.CLOSED)
        drops = [*drift.fewer_records(listed, _counts(baseline)), *drops]
    if drops:
        return _told(report, SourceOutcome.SUSPECT, _drop(task, evidence, drops[0]))
    return _told(report, SourceOutcome.PARTIAL, strong[0]) if strong else report


def _of_nothing(
    task: Task, evidence: Evidence, report: Report, found: list[Trouble], baseline: list[Sample]
) -> Report:
    strong = [trouble for trouble in found if not trouble.weak]
    if failure := _worst(strong):
        return _told(report, failure.outcome, failure)
    all_closed = evidence.count(tallies.CLOSED) and not evidence.count(tallies.BARREN)
    said_none = evidence.count(tallies.SAID_NONE) or report.stated == 0 or all_closed
    if said_none and not strong:
        report.outcome, report.read_whole = SourceOutcome.NO_OPENINGS, True
        return report
    if not strong and (lent := _borrowed(evidence, report)):
        return lent
    if failure := _worst(found):
        return _told(report, failure.outcome, failure)
    report.read_whole = not strong
    if before := drift.usual(_counts(baseline)):
        drop = _drop(task, evidence, f"0 records were found, down from {before:,.0f}")
        if found:
            drop.reason, drop.url = f"{drop.reason}: {found[0].reason}", found[0].url
        return _told(report, SourceOutcome.SUSPECT, drop)
    pages = counted(evidence.count(tallies.PAGES), "page")
    unsaid = Trouble(f"no records were found on {pages}", evidence.source.url, _LOOK)
    return _told(report, SourceOutcome.NOTHING_FOUND, found[0] if found else unsaid)


def _borrowed(evidence: Evidence, own: Report) -> Report | None:
    """Its way to the records was read once, for another source, whose outcome so holds for it."""
    lent = [
        lender
        for lender in evidence.lenders
        if lender.report.outcome in _FAILED
        or (lender.same_list and lender.report.outcome is not SourceOutcome.NOTHING_FOUND)
    ]
    if not lent:
        return None
    lender, report, _ = max(lent, key=lambda lender: lender.report.records)
    notes = [*own.notes, f"it leads to the same list as {lender.name}"]
    return msgspec.structs.replace(report, changes={}, notes=notes, blanks_wait=False)


def open_troubles(task: Task, evidence: Evidence) -> list[Trouble]:
    """The signs of more that no later way has made up for. The most telling come first."""
    found = [*lasting_troubles(evidence), *_of_listed_pages(task, evidence)]
    if evidence.count(tallies.CAPPED):
        reason = f"the run stopped at max_pages ({task.limits.max_pages or 0:,})"
        found.append(Trouble(reason, evidence.source.url, "Raise `limits.max_pages`."))
    if short := _short_of_total(evidence):
        found.append(short)
    for lender, report, _ in evidence.lenders if evidence.profile.records else ():
        # Records of its own may stand on a part of the shared list that wasn't read.
        if not report.read_whole and evidence.profile.records > evidence.own_records:
            reason = f"it shares a list with {lender.name}, which is {report.outcome}"
            found.append(Trouble(reason, report.url or lender.url, report.advice or ""))
    return sorted(found, key=lambda trouble: (trouble.weak, not trouble.outcome))


def lasting_troubles(evidence: Evidence) -> list[Trouble]:
    """What this round and the earlier ones leave open of the source's lists."""
    progress, records = evidence.progress, evidence.profile.records
    began = progress.began
    failures, excused, tried = [], evidence.numbers(tallies.EXCUSED), set(progress.tried)
    for note in evidence.failures:
        if note.at < began.at or (_origin(note) in tried and troubles.is_dead_end(note)):
            continue
        if trouble := troubles.of_way(note):
            trouble.firm = bool(records)  # the rest of a list that was read in part
            trouble.weak = trouble.weak or note.link.fingerprint() in excused
            failures.append(trouble)
    better = (
        records > began.records
        or evidence.count(tallies.SAID_NONE) > began.said_none
        or (progress.way in _READS_AGAIN and evidence.count(tallies.LISTING) > began.listing)
    )
    stated = evidence.count(tallies.STATED)
    carried = progress.carried
    if better:
        carried = [t for t in carried if t.firm and not (stated and records >= stated)]
    elif progress.way and (carried or records):
        # A way that we merely tried is no loss, unless the user can make it work.
        failures = [t for t in failures if carried and t.reason.startswith(DRAWN_WITHOUT_BROWSER)]
    return [*carried, *failures, *evidence.signs]


def _origin(note: Note) -> int:
    link = note.link
    return (
        msgspec.structs.replace(link, url=link.redirects[0]) if link.redirects else link
    ).fingerprint()


def _of_listed_pages(task: Task, evidence: Evidence) -> list[Trouble]:
    found = []
    # A few that an earlier run has read leave no job out.
    failed, records = evidence.unread_details, evidence.profile.records
    if failed := evidence.unknown if records and len(failed) <= max(1, records / 4) else failed:
        trouble = troubles.of_failure(failed[0])
        trouble.reason = f"{counted(len(failed), 'listed page')} failed: {trouble.reason}"
        if trouble.outcome is SourceOutcome.UNREACHABLE:
            trouble.advice = _RETRY.format(task=task.name)
        found.append(trouble)
    # Some links of any list are no jobs, but most are.
    barren = evidence.count(tallies.BARREN)
    if barren > max(1, evidence.own_records):
        reason = f"nothing could be read from {counted(barren, 'listed page')}"
        urls = evidence.parts.get(tallies.BARREN_AT) or [evidence.source.url.encode()]
        advice = "`focuscrawl extract URL --explain` shows what is read; `detail` rules may help."
        found.append(Trouble(reason, urls[0].decode(), advice))
    return found


def _short_of_total(evidence: Evidence) -> Trouble | None:
    stated, records = evidence.count(tallies.STATED), evidence.profile.records
    # A list may name a job twice, or one that is closed, gone or failing, and still be whole.
    listed = max(records, evidence.count(tallies.DETAILS)) + evidence.count(tallies.CLOSED)
    listed += len(evidence.failed_details)
    # Nor need each of its entries be a job, as on a board of notices.
    lists = tallies.grouped(evidence.counts, "list").values() if records else ()
    entries = max(
        (each.get("found", 0) for each in lists if each.get("total") == stated), default=0
    )
    listed = max(listed, entries - evidence.count(tallies.BARREN))
    if listed >= stated or (evidence.lenders and not records):
        return None
    what = "result" if evidence.count(tallies.OF_RESULTS) else "job"
    reason = f"the site says {counted(stated, what)}, and its list ends after {records:,}"
    urls = evidence.parts.get(tallies.STATED_AT) or [evidence.source.url.encode()]
    return Trouble(reason, min(urls, key=len).decode(), _SHORT)


def _worst(found: list[Trouble]) -> Trouble | None:
    failures = [trouble for trouble in found if trouble.outcome in _FAILED]
    return min(failures, key=lambda trouble: _FAILED.index(trouble.outcome), default=None)


def _counts(baseline: list[Sample]) -> list[int]:
    """Of the runs that read it whole. Without any, the others show the least that it had."""
    return [sample.records for sample in [s for s in baseline if s.whole] or baseline]


def _drop(task: Task, evidence: Evidence, reason: str) -> Trouble:
    reason, _, example = reason.partition("; see ")
    return Trouble(reason, example or evidence.source.url, _ACCEPT.format(task=task.name))


def _way(evidence: Evidence) -> str | None:
    if not evidence.profile.records and not evidence.count(tallies.LISTING):
        return None
    if evidence.progress.on_shortcuts and evidence.memory.way:
        by_api = evidence.count(tallies.WAY + Way.SITE_API)  # which the browser found
        return Way.SITE_API.value if by_api else evidence.memory.way
    if evidence.progress.way and evidence.profile.records > evidence.progress.began.records:
        return evidence.progress.way.value
    if evidence.progress.best_way:
        return evidence.progress.best_way.value
    used = [way for way in Way if evidence.count(tallies.WAY + way)]
    return (used[-1] if used else Way.LINKS).value


def _told(report: Report, outcome: SourceOutcome | None, trouble: Trouble) -> Report:
    report.outcome = outcome or SourceOutcome.NOTHING_FOUND
    report.reason, report.url = trouble.reason, trouble.url
    report.advice = trouble.advice or (_SHORT if report.records else _LOOK)
    return report
