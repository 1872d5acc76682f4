"""The manager's notes on a source while a run has it. Redis keeps them."""

import msgspec

from focuscrawl.model.link import Link, Way
from focuscrawl.model.source import Report, Trouble


class Mark(msgspec.Struct, omit_defaults=True):
    """What a source had given when a round began."""

    at: int = 0  # ms
    records: int = 0
    listing: int = 0
    said_none: int = 0


class Progress(msgspec.Struct, omit_defaults=True):
    """A round is the work from one set of links: the seed, the shortcuts, or one way's reserves."""

    rounds: int = 0  # that came before this one
    way: Way | None = None  # of this round's reserves
    tried: list[int] = []  # their fingerprints
    began: Mark = msgspec.field(default_factory=Mark)
    on_shortcuts: bool = False  # the seed is still in reserve
    carried: list[Trouble] = []  # of earlier rounds
    best_way: Way | None = None  # of the last round of reserves that gave records
    opened_by: list[Link] = []  # the reserves that gave the first records

    report: Report | None = None  # set once its lists are judged
    may_close: bool = False
    unmet_since: list[int] = []  # the runs that had last met its unmet records by then
    checked_to: str = ""  # the id of the last record that was checked
    failed_before: int = 0  # its failures before the last checks,
    last_checks: int = 0  # and how many those were

    def encoded(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @classmethod
    def decoded(cls, data: bytes) -> "Progress":
        return msgspec.msgpack.decode(data, type=cls) if data else cls()
