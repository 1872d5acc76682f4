"""A source: one place that a task's records come from, and what a run made of it."""

from enum import Enum, StrEnum, auto
from typing import Any

import msgspec
from xxhash import xxh32_hexdigest

from focuscrawl.model.link import Kind, Link

CAREERS_PRIORITY = -1  # of a guessed link that is named as the way to the jobs; others have less
ONLY_BY_NOTICE = "by_notice"  # in a check's state: only the page's own word closes the record


class Source(msgspec.Struct, omit_defaults=True, frozen=True):
    """What a source gives to its records."""

    number: int  # in its task, from 1; links carry it
    name: str  # the seed's URL, or the search's name
    url: str  # the seed's
    columns: dict[str, Any] = {}  # a record's field, such as `source_sector` -> its value
    company: str | None = None

    @property
    def digest(self) -> str:
        """Changes with the values that it gives."""
        given = self.columns or self.company
        return xxh32_hexdigest(msgspec.json.encode([self.columns, self.company])) if given else ""

    def fill(self, fields: dict[str, Any], *, job: bool) -> tuple[str, ...]:
        """Add its values to a record's fields, and return their names. What the page or a rule
        gave stays."""
        given = {name: value for name, value in self.columns.items() if name not in fields}
        # The job reader may have taken its company already.
        if job and self.company and fields.get("company") in (None, "", self.company):
            given["company"] = self.company
        fields.update(given)
        return tuple(given)


class SourceOutcome(StrEnum):
    COMPLETE = "complete"
    NO_OPENINGS = "no_openings"
    PARTIAL = "partial"
    SUSPECT = "suspect"
    NOTHING_FOUND = "nothing_found"
    ROBOTS = "robots"
    BLOCKED = "blocked"
    UNREACHABLE = "unreachable"

    @property
    def sound(self) -> bool:
        """Whether the records that the source no longer lists may be closed."""
        return self in (SourceOutcome.COMPLETE, SourceOutcome.NO_OPENINGS)


class Role(Enum):
    """What a link is to its source, and so what it means if its page isn't read."""

    LIST = auto()  # a seed, a list, a sitemap or a feed
    WAY_IN = auto()  # a careers link, or any page of a walk through a site
    LISTED = auto()  # a list gave it as a record's page
    GUESS = auto()


def role_of(link: Link) -> Role:
    if link.kind is Kind.DETAIL or (link.state and link.state.get("leaf")):
        return Role.LISTED
    if link.seed or link.kind is not Kind.PAGE:
        return Role.LIST
    return Role.WAY_IN if link.priority >= CAREERS_PRIORITY else Role.GUESS


def is_named_way_in(link: Link) -> bool:
    """A careers link on the seed's own page. Deeper ones are often a login or a filter."""
    return link.kind is Kind.PAGE and link.priority == CAREERS_PRIORITY and link.depth <= 1


class Trouble(msgspec.Struct, omit_defaults=True):
    """A sign that a source has more than was read."""

    reason: str
    url: str
    advice: str = ""
    outcome: SourceOutcome | None = None  # what it makes of a source that gave nothing
    weak: bool = False  # it counts only if the source gave nothing
    firm: bool = False  # what another way finds doesn't make up for it


class Report(msgspec.Struct, omit_defaults=True):
    """What a run made of a source. The ledger stores it."""

    outcome: SourceOutcome
    records: int = 0
    stated: int | None = None
    changes: dict[str, int] = {}
    way: str | None = None
    url: str | None = None
    reason: str | None = None
    advice: str | None = None
    notes: list[str] = []
    read_whole: bool = False  # nothing suggests more, so `accept` may close what wasn't met
    blanks_wait: bool = False  # it is too small to tell drift from chance, so the whole run decides


class Sample(msgspec.Struct, omit_defaults=True):
    """A source's records in one run."""

    flag: int
    records: int
    filled: dict[str, int] = {}
    whole: bool = True


class Result(msgspec.Struct, array_like=True):
    """One point of a source's records over time."""

    flag: int
    outcome: SourceOutcome
    records: int


class Memory(msgspec.Struct, omit_defaults=True):
    """What a source's runs pass on to its next. The ledger stores it."""

    baseline: list[Sample] = []  # newest first
    doubted: Sample | None = None  # of a suspect run, for `accept`
    shortcuts: list[Link] = []
    shortcuts_for: str = ""  # a digest of the seed and the rules with which they were found
    shortcut_runs: int = 0  # since the seed was last read
    way: str | None = None
    counts: dict[int, dict[str, int]] = {}  # by flag: its tallies so far, for a retry to go on from
    troubles: list[Trouble] = []  # of pages that a retry of the failed list doesn't fetch again
    results: list[Result] = []  # of its last runs, oldest first
