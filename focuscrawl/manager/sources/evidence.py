"""Gathers all that a run knows of a source that has no work left."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.sources import troubles
from focuscrawl.manager.sources.progress import Progress
from focuscrawl.model import tallies
from focuscrawl.model.link import Link, decode_link
from focuscrawl.model.page import page_id, page_id_at
from focuscrawl.model.run import Note, Run
from focuscrawl.model.source import Memory, Report, Role, Source, Trouble, role_of
from focuscrawl.model.task import Task
from focuscrawl.stores.backend import chunks
from focuscrawl.stores.pages import Batch, Known, Profile, Touch

_decode_trouble = msgspec.msgpack.Decoder(Trouble).decode


@dataclass(slots=True)
class Evidence:
    source: Source
    counts: dict[str, int]
    parts: dict[str, list[bytes]]
    progress: Progress
    memory: Memory
    failures: Sequence[Note]  # in the whole run, oldest first
    profile: Profile = field(default_factory=Profile)
    shared_records: int = 0  # of pages that another source fetched
    unread: set[str] = field(default_factory=set)  # the ids of listed pages that weren't read
    unknown: list[Note] = field(default_factory=list)  # those of them that never gave a record
    lenders: list[tuple[Source, Report]] = field(default_factory=list)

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


def was_read(known: Known | None, run: Run) -> bool:
    """Whether this run fetched the page, and stored what it gave."""
    return bool(known and known.settled and known.checked_at.timestamp() * 1000 >= run.data_flag)


def count_shared(cluster: Cluster, run: Run, evidence: Evidence) -> None:
    """Let the source list the records of its pages that other sources fetched."""
    for part in (tallies.SHARED, tallies.PASSED):
        for prints in chunks(evidence.numbers(part)):
            ends = cluster.runs.sources.redirected(run.id, prints)
            ids = {page_id_at(run.task, fingerprint) for fingerprint in ends}
            known = cluster.pages.known(sorted(ids))
            read = {which: known[which] for which in ids if was_read(known.get(which), run)}
            if part == tallies.SHARED:
                evidence.unread |= ids - read.keys()
            evidence.shared_records += sum(page.records for page in read.values())
            touches = [
                Touch(run.task, run.data_flag, which, page.checked_at, False, evidence.source.name)
                for which, page in read.items()
                if page.records
            ]
            if touches:
                cluster.pages.write(Batch(touches=touches))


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
