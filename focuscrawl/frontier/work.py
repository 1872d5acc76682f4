"""What goes to the scripts and comes back: queue entries, leases and acks."""

import math
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

import msgspec

from focuscrawl.frontier.scripts import binary
from focuscrawl.model.link import Link, encode_link
from focuscrawl.model.run import Outcome
from focuscrawl.model.source import Role, Source, role_of
from focuscrawl.model.urls import host_of

# Links in one script call. Redis serves no one else meanwhile, and this keeps that to a few ms.
CHUNK = 200
MAX_REASON = 500
UNENCODABLE = (UnicodeEncodeError, OverflowError, TypeError)

_DONT_FILTER, _FREE, _FRONT, _LEADS, _LISTED = 1, 2, 4, 8, 16  # as in lua/lib/seen.lua
_MODES = {Role.LIST: _LEADS, Role.WAY_IN: _LEADS, Role.LISTED: _LISTED, Role.GUESS: 0}


class Child(NamedTuple):
    """A link, ready to be queued."""

    fingerprint: str
    host: str
    priority: str
    work: msgspec.Raw
    mode: int
    source: int = 0

    @classmethod
    def of(cls, link: Link, fingerprint: int, *, free: bool = False) -> "Child":
        """A `free` link doesn't count toward max_pages."""
        mode = _DONT_FILTER if link.dont_filter else 0
        if link.redirects:
            mode |= _FREE | _FRONT  # it is the same page, one step further
        if free or link.check:
            mode |= _FREE
        if link.source:
            mode |= _MODES[role_of(link)]
        work, host = binary(encode_link(link)), host_of(link.url)
        return cls(str(fingerprint), host, str(link.priority), work, mode, link.source)

    @property
    def repeats(self) -> bool:
        """Whether sending it twice would queue it twice."""
        return bool(self.mode & _DONT_FILTER)


def left_out(outcome: Outcome, reason: str, link: Link) -> tuple[str, str, msgspec.Raw]:
    return outcome.value, reason[:MAX_REASON], binary(encode_link(link))


class Health(IntEnum):
    """What one download says about its host."""

    STILL_LIMITED = -3  # the page got a 429 before, which may be that page's own trouble
    LIMITED = -2  # a 429 that doesn't say how long to wait
    BAD = -1
    UNKNOWN = 0
    GOOD = 1


class SlotRelease(NamedTuple):
    run: str
    token: str
    host: str
    health: int = Health.UNKNOWN
    hold: int = 0  # ms for which the host asked to be left alone


class Facts(msgspec.Struct, omit_defaults=True):
    """What a page tells of its source. The names are in model/tallies.py."""

    counts: dict[str, int] = {}
    peaks: dict[str, int] = {}
    parts: dict[str, list[msgspec.Raw]] = {}

    def count(self, name: str, by: int = 1) -> None:
        if by:
            self.counts[name] = self.counts.get(name, 0) + by

    def add(self, part: str, member: bytes) -> None:
        self.parts.setdefault(part, []).append(binary(member))


class Ack(msgspec.Struct, omit_defaults=True):
    """See lua/ack.lua."""

    run: str
    token: str
    children: list[Child] = []
    notes: list[tuple[str, str, msgspec.Raw]] = []
    part: int = 0
    more: bool = False
    retry: tuple[int, msgspec.Raw] | None = None
    passed: int = 1
    failure: str | None = None
    onward: Any = None
    tallies: dict[str, int] = {}
    peaks: dict[str, int] = {}
    warnings: list[str] = []
    facts: Facts | None = None

    @property
    def weight(self) -> int:
        return 1 + len(self.children) + len(self.notes)

    def count(self, name: str, by: int = 1) -> None:
        self.tallies[name] = self.tallies.get(name, 0) + by

    def for_source(self) -> Facts:
        self.facts = self.facts or Facts()
        return self.facts

    def parts(self) -> list["Ack"]:
        """Itself in pieces of at most CHUNK links. Only the last ends the lease, so it takes the
        children that mustn't be sent twice."""
        if self.weight <= CHUNK or self.part:
            return [self]
        early = [child for child in self.children if not child.repeats]
        parts = [
            Ack(self.run, self.token, children=early[at : at + CHUNK], more=True)
            for at in range(0, len(early), CHUNK)
        ]
        parts += [
            Ack(self.run, self.token, notes=self.notes[at : at + CHUNK], more=True)
            for at in range(0, len(self.notes), CHUNK)
        ]
        last = [child for child in self.children if child.repeats]
        parts.append(msgspec.structs.replace(self, children=last, notes=[]))
        for number, part in enumerate(parts, 1):
            part.part = number
        return parts

    def sendable(self) -> "Ack":
        """Itself with its texts mended, or else a failure. One ack that can't be encoded would
        hold up all of its node's."""
        mended = msgspec.structs.replace(
            self,
            notes=[(outcome, mend(reason), work) for outcome, reason, work in self.notes],
            failure=self.failure and mend(self.failure),
            tallies={mend(name): number for name, number in self.tallies.items()},
            peaks={mend(name): number for name, number in self.peaks.items()},
            warnings=[mend(warning) for warning in self.warnings],
        )
        try:
            msgspec.msgpack.encode(mended)
        except UNENCODABLE as error:
            return Ack(self.run, self.token, failure=mend(f"its result can't be sent: {error}"))
        return mended


def mend(text: str) -> str:
    """Half a surrogate pair can't be encoded."""
    return text.encode(errors="replace").decode()


@dataclass(slots=True, eq=False)
class Lease:
    run: str
    token: str
    work: bytes
    host: str
    wait: float  # seconds from the grant until its reserved send time
    delay: float  # seconds that the gate left after that time
    suspect: bool  # a lease of this work has expired before
    granted_at: float  # seconds, by Redis's clock
    received_at: float  # time.monotonic() at about that moment
    source: Source | None = None  # of its link
    patience: float = 0  # seconds that its download may take
    good_until: float = math.inf  # time.monotonic() up to which it surely hasn't expired
    lost: bool = False  # Redis has given the work to someone else
    storing: bool = False  # it waits for a store, which may take any time


@dataclass(slots=True)
class Exchange:
    """All that a node tells Redis in one round trip."""

    slots: list[SlotRelease] = field(default_factory=list)
    releases: list[tuple[str, str]] = field(default_factory=list)
    crawl_delays: dict[str, int] = field(default_factory=dict)
    acks: list[Ack] = field(default_factory=list)
    want: int = 0
    flying: dict[str, int] = field(default_factory=dict)


class Reply(NamedTuple):
    taken: list[bool]  # for each ack
    leases: list[Lease]
    active: frozenset[str]  # the runs that this node serves; the same object until they change
    rolled_back: bool  # Redis has lost writes that it had confirmed to this node
