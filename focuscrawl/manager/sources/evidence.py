"""Gathers all that a run knows of a source that has no work left."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.sources import troubles
from focuscrawl.manager.sources.progress import Progress
from focuscrawl.manager.state_observer import copy_notes
from focuscrawl.model import tallies
from focuscrawl.model.link import Link, decode_link
from focuscrawl.model.page import page_id, page_id_at
from focuscrawl.model.run import Cause, Note, Run
from focuscrawl.model.source import Memory, Report, Role, Source, Trouble, role_of
from focuscrawl.model.task import Task
from focuscrawl.model.urls import host_of
from focuscrawl.stores.backend import chunks
from focuscrawl.stores.pages import Batch, Known, Profile, Touch

_decode_trouble = msgspec.msgpack.Decoder(Trouble).decode


class Lender(NamedTuple):
    """A source that was the first to queue a list, or a careers link, of another."""

    source: Source
    report: Report
    same_list: bool  # that page is on its way to its records


@dataclass(slots=True)
class Evidence:
    source: Source
    counts: dict[str, int]
    parts: dict[str, list[bytes]]
    progress: Progress
    memory: Memory
    failures: Sequence[Note]  # in the whole run
    judged_before: bool = False  # else it can have no records from earlier runs
    profile: Profile = field(default_factory=Profile)
    shared_records: int = 0  # of pages that another source fetched
    unread: set[str] = field(default_factory=set)  # the ids of pages that failed, but for a 404
    unknown: list[Note] = field(default_factory=list)  # listed ones that never gave a record
    lenders: list[Lender] = field(default_factory=list)
    mended: Report | None = None  # in a retry, its report so far
    retried_pages: int = 0  # that the retry itself has read

    def count(self, name: str) -> int:
        return self.counts.get(name, 0)

    def numbers(self, part: str) -> list[int]:
        return [int(member) for member in self.parts.get(part, ())]

    def links(self, part: str) -> list[Link]:
        return [decode_link(member) for member in self.parts.get(part, ())]

    @property
    def signs(self) -> list[Trouble]:
        """Of this round."""
        members = (*self.parts.get(tallies.SIGNS, ()), *self.parts.get(tallies.DOUBTS, ()))
        return [_decode_trouble(member) for member in members]

    @property
    def own_records(self) -> int:
        """How many it led to. One that it led to twice counts twice."""
        return self.count(tallies.RECORDS) + self.shared_records

    @property
    def failed_details(self) -> list[Note]:
        found = self.failures
        return [note for note in found if not note.link.check and role_of(note.link) is Role.LISTED]

    @property
    def unread_details(self) -> list[Note]:
        """Without stale links."""
        return [note for note in self.failed_details if not troubles.is_missing(note)]


def was_read(known: Known | None, run: Run) -> bool:
    """Whether this run fetched the page, and stored what it gave."""
    return bool(known and known.settled and known.checked_at.timestamp() * 1000 >= run.data_flag)


def gather(cluster: Cluster, run: Run, task: Task, evidence: Evidence) -> None:
    """Add what the page store and the run's other sources know."""
    failures = len(evidence.failures)
    _count_shared(cluster, run, task, evidence)
    if len(evidence.failures) > failures:
        count_unread(cluster, task, evidence)
    if lenders := evidence.numbers(tallies.LENDERS):
        evidence.lenders = list(_lenders(cluster, run, task, evidence, lenders))
    # A record that it once listed may have been met by another source alone.
    if evidence.own_records or lenders or run.cause is Cause.RETRY:
        evidence.profile = cluster.pages.profile(run.task, run.data_flag, evidence.source.name)


def _lenders(
    cluster: Cluster, run: Run, task: Task, evidence: Evidence, numbers: list[int]
) -> Iterator[Lender]:
    """Those that have been judged."""
    passed = {*evidence.parts.get(tallies.PASSED, ()), *evidence.parts.get(tallies.LENT_AT, ())}
    passed.discard(host_of(evidence.source.url).encode())  # neighbours share any number of pages
    for state in cluster.runs.sources.read(run.id, numbers, parts=False):
        if report := Progress.decoded(state.progress).report:
            leading = cluster.runs.sources.part(run.id, state.source.number, tallies.LEADING)
            leading.add(str(Link(state.source.url).fingerprint(task.ignored)).encode())
            yield Lender(state.source, report, not passed.isdisjoint(leading))


def _count_shared(cluster: Cluster, run: Run, task: Task, evidence: Evidence) -> None:
    """Let the source list the records of its pages that other sources fetched, and take the
    failures of those pages as its own."""
    unread: set[str] = set()
    for part in (tallies.SHARED, tallies.PASSED):
        for prints in chunks(evidence.numbers(part)):
            ends = cluster.runs.sources.redirected(run.id, prints)
            ids = {page_id_at(run.task, fingerprint) for fingerprint in ends}
            known = cluster.pages.known(sorted(ids))
            read = {which: known[which] for which in ids if was_read(known.get(which), run)}
            unread |= ids - read.keys()
            evidence.shared_records += sum(page.records for page in read.values())
            touches = [
                Touch(run.task, run.data_flag, which, page.checked_at, False, evidence.source.name)
                for which, page in read.items()
                if page.records
            ]
            if touches:
                cluster.pages.write(Batch(touches=touches))
    if not unread:
        return
    others = [*evidence.numbers(tallies.OWNERS), *evidence.numbers(tallies.LENDERS)]
    copy_notes(cluster, run.id)
    theirs = cluster.ledger.history.failures_of(run.id, others)
    evidence.failures = [
        *evidence.failures,
        *(note for note in theirs if page_id(run.task, note.link, task.ignored) in unread),
    ]
    states = cluster.runs.sources.read(run.id, others, parts=False)
    if any(state.counts.get(tallies.CAPPED) for state in states):
        evidence.counts[tallies.CAPPED] = 1


def count_unread(cluster: Cluster, task: Task, evidence: Evidence) -> None:
    """A listed page that failed is no sign that its record went."""
    failed = {
        page_id(task.name, note.link, task.ignored): note
        for note in evidence.failures
        if not note.link.check and not troubles.is_missing(note)
    }
    evidence.unread |= failed.keys()
    listed = {i: note for i, note in failed.items() if role_of(note.link) is Role.LISTED}
    known = cluster.pages.known(list(listed)) if listed else {}
    evidence.unknown = [
        note for which, note in listed.items() if which not in known or not known[which].records
    ]
