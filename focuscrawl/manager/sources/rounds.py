"""Which way a source tries next, and what it passes on to its next run. Pure functions."""

from msgspec.structs import replace

from focuscrawl.manager.sources import verdict
from focuscrawl.manager.sources.evidence import Evidence
from focuscrawl.manager.sources.progress import Mark, Progress
from focuscrawl.model import tallies
from focuscrawl.model.link import Link, Way, decode_link
from focuscrawl.model.source import Memory, Report, Sample, SourceOutcome

MAX_ROUNDS = 10
MAX_CARRIED = 20
BASELINE_RUNS = 5
MAX_OPENERS = 20  # reserves that are worth keeping as shortcuts

_OUT_OF_DATE = ("HTTP 400", "HTTP 401", "HTTP 403", "HTTP 404", "HTTP 405", "HTTP 410")
_ORDER = list(Way)


def next_reserves(evidence: Evidence, report: Report, *, need_seed: bool) -> dict[bytes, Link]:
    """The links of the source's next round, each under its stored form. Empty if it has none.

    With `need_seed`, what its shortcuts gave isn't enough, however well they went.
    """
    progress = evidence.progress
    held = {member: decode_link(member) for member in evidence.parts.get(tallies.RESERVES, ())}
    if progress.on_shortcuts and (need_seed or report.outcome is not SourceOutcome.COMPLETE):
        return {member: link for member, link in held.items() if link.seed}
    wants_more = not report.outcome.sound and not (report.read_whole and report.records)
    if not wants_more or evidence.count(tallies.CAPPED) or progress.rounds >= MAX_ROUNDS:
        return {}
    ways = {link.way or Way.LINKS for link in held.values()}
    if report.outcome is SourceOutcome.BLOCKED:
        ways.discard(Way.BROWSER)  # the site has said no
    if not ways:
        return {}
    way = min(ways, key=lambda way: (way != evidence.memory.way, _ORDER.index(way)))
    return {member: link for member, link in held.items() if (link.way or Way.LINKS) is way}


def next_round(evidence: Evidence, links: list[Link], now: int) -> Progress:
    before, records = evidence.progress, evidence.profile.records
    carried = verdict.lasting_troubles(evidence)[:MAX_CARRIED]
    if before.on_shortcuts:  # one that is out of date says nothing of the site
        carried = [t for t in carried if not t.reason.startswith(_OUT_OF_DATE)]
    counts = (evidence.count(name) for name in (tallies.LISTING, tallies.SAID_NONE))
    opens = not records and not before.on_shortcuts and len(links) <= MAX_OPENERS
    return Progress(
        rounds=before.rounds + 1,
        way=None if before.on_shortcuts else links[0].way or Way.LINKS,
        tried=[link.fingerprint() for link in links if not link.seed],
        began=Mark(now, records, *counts),
        carried=carried,
        best_way=before.way if before.way and records > before.began.records else before.best_way,
        opened_by=links if opens else [],
    )


def remembered(evidence: Evidence, report: Report, flag: int, rules: str, left: bool) -> Memory:
    """`left` is whether the source still has open records that this run didn't meet."""
    memory, progress = evidence.memory, evidence.progress
    profile = evidence.profile
    filled = {name: count for name, count in profile.filled.items() if count}
    sample = Sample(flag, profile.records, filled, report.read_whole)
    earlier = [past for past in memory.baseline if past.flag < flag]
    signs = [*progress.carried, *evidence.signs] if not report.outcome.sound else []
    memory = replace(memory, doubted=None, troubles=[t for t in signs if not t.outcome])
    if report.outcome is SourceOutcome.SUSPECT:
        # Where each lost record's own page has said that it is gone, the drop is proved.
        proved = report.read_whole and not left and not _lost_fields(report)
        memory = replace(memory, doubted=sample, baseline=[sample] if proved else earlier)
    elif report.outcome is SourceOutcome.NO_OPENINGS:
        memory.baseline = [sample]
    elif report.outcome is SourceOutcome.COMPLETE or (
        report.outcome is SourceOutcome.PARTIAL and not any(past.whole for past in earlier)
    ):
        memory.baseline = [sample, *earlier][:BASELINE_RUNS]

    if report.outcome is not SourceOutcome.COMPLETE:
        return replace(memory, shortcuts=[], shortcut_runs=0)
    if progress.on_shortcuts:
        return replace(memory, shortcut_runs=memory.shortcut_runs + 1)
    shortcuts = evidence.links(tallies.SHORTCUTS) or progress.opened_by
    if len(shortcuts) >= tallies.MAX_SHORTCUTS or evidence.lenders:
        shortcuts = []
    unique = list({link.fingerprint(): link for link in shortcuts}.values())
    return replace(memory, shortcuts=unique, shortcuts_for=rules, shortcut_runs=0, way=report.way)


def _lost_fields(report: Report) -> bool:
    return " is filled in " in (report.reason or "")
