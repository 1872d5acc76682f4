"""Lets a retry judge a source by the whole run, and not by the few pages that it fetches."""

from collections import Counter

from msgspec.structs import replace

from focuscrawl.manager.sources.evidence import Evidence
from focuscrawl.model import tallies
from focuscrawl.model.run import Run
from focuscrawl.model.source import Memory, Report, Role, SourceOutcome, Trouble, role_of


def take_over(evidence: Evidence, report: Report, run: Run) -> None:
    """Add what the run knew of the source before this retry."""
    evidence.mended, evidence.retried_pages = report, evidence.count(tallies.PAGES)
    own, counts = evidence.counts, evidence.memory.counts
    last = max((flag for flag in counts if run.data_flag <= flag < run.flag), default=0)
    earlier = {tallies.STATED: report.stated} if report.stated else {}
    earlier = counts.get(last, {}) | earlier
    evidence.counts = {**earlier, **own, **(Counter(earlier) + Counter(own))}
    evidence.counts[tallies.FAILED] = own.get(tallies.FAILED, 0)
    for name in earlier.keys() & own.keys():
        if name == tallies.STATED or name.startswith(tallies.name("list", "", "total")):
            evidence.counts[name] = max(earlier[name], own[name])
    if report.read_whole:  # so its lists' failures were guesses, or others took their place
        evidence.failures = [
            note
            for note in evidence.failures
            if role_of(note.link) is Role.LISTED
            or not (note.at < run.flag or note.link.dont_filter)
        ]


def revised(evidence: Evidence, before: Report, now: Report) -> Report:
    """The report after a retry. One that read nothing neither spoils a source nor clears it."""
    suspect = before.outcome is SourceOutcome.SUSPECT
    if not evidence.retried_pages and (suspect or before.outcome.sound):
        return before
    memory = evidence.memory
    if suspect and memory.doubted in memory.baseline:  # nothing older is left to compare with
        return replace(before, records=now.records)
    return replace(now, way=before.way or now.way)


def remembered(evidence: Evidence, report: Report, memory: Memory, run: Run) -> Memory:
    """With the tallies that a retry would go on from. A retry finds no shortcuts of its own."""
    old = evidence.memory
    counts = {flag: found for flag, found in old.counts.items() if flag >= run.data_flag}
    if evidence.failures or evidence.count(tallies.FAILED) or evidence.mended:
        counts[run.flag] = evidence.counts
    memory = replace(memory, troubles=[*memory.troubles, *_of_others(evidence, report)])
    if not evidence.mended:
        return replace(memory, counts=counts)
    return replace(
        memory,
        counts=counts,
        shortcuts=old.shortcuts,
        shortcuts_for=old.shortcuts_for,
        shortcut_runs=old.shortcut_runs,
        way=old.way,
    )


def _of_others(evidence: Evidence, report: Report) -> list[Trouble]:
    """What it lacks of pages that other sources fetch. A retry doesn't see those as its own."""
    url, advice = report.url or evidence.source.url, "Run the task again."
    theirs = any(note.link.source != evidence.source.number for note in evidence.unknown)
    if report.read_whole or not (theirs or any(not x.report.read_whole for x in evidence.lenders)):
        return []
    return [Trouble("pages that it shares with another source were not read", url, advice)]
