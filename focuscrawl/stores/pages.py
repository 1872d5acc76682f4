"""The contract of a page store, which holds pages and records. MongoDB and SQLite keep it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from focuscrawl.model.filters import Filter
from focuscrawl.model.link import Link
from focuscrawl.model.page import Page
from focuscrawl.model.record import Draft, Record
from focuscrawl.model.source import Source

NO_SOURCE = ""  # stands for the source of records that no source has met yet


class Touch(NamedTuple):
    """A run met this page unchanged (a 304, or too fresh to fetch), and so met its records."""

    task: str
    flag: int
    page_id: str
    at: datetime
    fetched: bool  # the site confirmed it, so its age starts again
    source: str | None = None


class Gone(NamedTuple):
    """A check at the record's own URL found it closed."""

    task: str
    flag: int
    record_id: str
    at: datetime


class Rereader(NamedTuple):
    """Reads an earlier body as this page was just read, to tell new rules from new content."""

    page_id: str
    read: Callable[[Page], list[Record]]


@dataclass(slots=True)
class Batch:
    pages: list[Page] = field(default_factory=list)
    drafts: list[tuple[Page, list[Draft]]] = field(default_factory=list)  # split stages only
    records: list[Record] = field(default_factory=list)
    touches: list[Touch] = field(default_factory=list)
    gone: list[Gone] = field(default_factory=list)
    # Fetches whose records, if they have any, are all in this batch. They need no body.
    settled: list[Page] = field(default_factory=list)
    rereaders: list[Rereader] = field(default_factory=list)


class Known(NamedTuple):
    """What an earlier fetch left of a page."""

    etag: str | None
    last_modified: str | None
    extraction_digest: str
    leaf: bool
    checked_at: datetime  # when the site last sent or confirmed it
    records: int  # how many records come from it; 0 too if the page was stored and they were not
    settled: bool = True  # if not, it has no validators and must be fetched in full


class Unmet(NamedTuple):
    record_id: str
    url: str
    link: Link | None  # of its own detail page; None for a record that a list row gave
    page_id: str = ""
    flag: int = 0  # the last run in which any source met it
    misses: int = 0  # by the source that was asked for
    described: bool = False
    search: str | None = None
    shared: bool = False  # more than one source lists it
    job: bool = True


@dataclass(slots=True)
class Profile:
    """The records that a run met. A blank that is held back counts as blank."""

    records: int = 0
    filled: dict[str, int] = field(default_factory=dict)
    blank_at: dict[str, str] = field(default_factory=dict)  # field -> the URL of one without it


class Derived(Protocol):
    """Fields that are worked out from a record as it is read."""

    @property
    def names(self) -> Sequence[str]: ...

    def add(self, row: dict[str, Any]) -> dict[str, Any]: ...


@dataclass(slots=True)
class Query:
    task: str | Sequence[str]
    status: str | None = "open"  # open, gone, or None for both
    # Only the changes of that run, or of one for each task, each with "change". Ignores status.
    changes_of: int | Mapping[str, int] | None = None
    unique: bool = False
    text: str | None = None  # words that must all be in the title, company or location
    where: Sequence[Filter] = ()
    after: str | None = None  # the id of the last record that was read
    limit: int | None = None
    up_to: str | None = None  # no later id is looked at, which bounds the work; `count` obeys it
    source: str | None = None  # only the records that this source lists
    sort: str | None = None  # a field, with a minus for descending; else the order is by id
    derived: Derived | None = None  # `where` and `sort` may name these too

    @property
    def tasks(self) -> Sequence[str]:
        return [self.task] if isinstance(self.task, str) else self.task


class Revision(NamedTuple):
    """What a re-parse does to one record."""

    url: str
    added: bool
    fields: dict[str, tuple[Any, Any]]  # name -> old and new value


class Revised(NamedTuple):
    revisions: list[Revision]
    lost: list[str]  # the URL of a page, for each record that it no longer gives


class PageStore(ABC):
    """Blocking and thread-safe. A server's trouble is an UnavailableError, whatever its driver
    says; PageError means that this data can never be stored.

    A `source` confines a method to the records that the source of this name lists, at a cost that
    depends on their number alone. None is the whole task.
    """

    identity: str  # random, made with the store, so that a cluster can tell stores apart
    label: str  # for people, without a password

    @abstractmethod
    def write(self, batch: Batch) -> None:
        """Durable on return, and idempotent. An older fetch never overwrites a newer one.

        An unchanged page stores no new body. A blank doesn't overwrite a value: it is held back
        until `apply_blanks`.
        """

    @abstractmethod
    def known(self, page_ids: Sequence[str]) -> dict[str, Known]: ...

    @abstractmethod
    def page(self, page_id: str) -> Page | None:
        """The newest version."""

    @abstractmethod
    def drafts(self, page_id: str) -> tuple[Page, list[Draft]] | None:
        """What the parser left for the filter, and the page without its body.

        Drafts outlive the settling of their page until the next `prune`.
        """

    @abstractmethod
    def pages(self, task: str, part: tuple[int, int] = (0, 1)) -> Iterator[Page]:
        """The newest version of each page; with `part=(i, n)`, the i-th of n disjoint shares."""

    @abstractmethod
    def records(self, query: Query) -> Iterator[dict[str, Any]]:
        """Flat records as they are exported, streamed."""

    @abstractmethod
    def count(self, query: Query) -> int:
        """How many records match, whatever `after` and `limit` say."""

    @abstractmethod
    def field_names(self, task: str) -> list[str]:
        """Every name that one of the task's records has."""

    @abstractmethod
    def record(self, task: str, record_id: str) -> dict[str, Any] | None:
        """The flat record with `page_id` and `history`, oldest first. Each step of the history is
        `{"flag", "at", "change", "fields": {name: {"old", "new"}}}`, and its change is one of
        changed, gone, reopened and reparsed."""

    @abstractmethod
    def find_by_url(self, task: str, url: str) -> dict[str, Any] | None:
        """As `record`. Of several at one URL it gives an open one."""

    @abstractmethod
    def page_versions(self, page_id: str) -> list[Page]:
        """Every kept version, newest first."""

    @abstractmethod
    def charts(self, task: str) -> dict[str, Any]:
        """Salaries, locations and postings of a sample of the open records; see `charts.draw`."""

    @abstractmethod
    def revise(self, read: Sequence[tuple[Page, list[Record]]], dry_run: bool) -> Revised:
        """Store what a re-parse made of these pages. It is no sighting."""

    @abstractmethod
    def open_flags(self, task: str, source: str | None = None) -> set[int]:
        """The runs that last met the task's open records."""

    @abstractmethod
    def open_sources(self, task: str) -> dict[str, int]:
        """How many open records each source lists."""

    @abstractmethod
    def profile(self, task: str, flag: int, source: str | None = None) -> Profile: ...

    @abstractmethod
    def unmet(
        self, task: str, flags: Collection[int], after: str, limit: int, source: str | None = None
    ) -> list[Unmet]:
        """Open records that one of the earlier runs `flags` met last, in id order."""

    @abstractmethod
    def close_unmet(
        self,
        task: str,
        flag: int,
        flags: Collection[int],
        at: datetime,
        spared: Collection[str] = (),
        source: str | None = None,
    ) -> None:
        """Count one miss for each unmet record, once per `flag`; the second miss closes it.
        Records of the `spared` page ids are left alone. A record that several sources list
        closes when each has missed it twice."""

    @abstractmethod
    def hand_over(self, task: str, source: str, named: Callable[[str], Source | None]) -> None:
        """The task no longer has this source. Its records that others list become theirs alone."""

    @abstractmethod
    def apply_blanks(self, task: str, flag: int, source: str | None = None) -> None:
        """The run is sound: the blanks that it held back become changes of that run."""

    @abstractmethod
    def count_changes(self, task: str, flag: int, source: str | None = None) -> dict[str, int]:
        """How many records the run found new, changed and gone."""

    @abstractmethod
    def link_duplicates(self, task: str, flag: int) -> None:
        """Bring `duplicate_of` up to date for what the run changed, across all tasks."""

    @abstractmethod
    def publish(self, task: str, *sources: str) -> None:
        """Append the records' waiting changes to the feed, each exactly once, whoever else does.
        With no sources, those of the whole task."""

    @abstractmethod
    def changes(self, tasks: Collection[str], since: str | None = None) -> Iterator[dict[str, Any]]:
        """The feed's lines after a cursor, or from a date on, oldest first.

        Raises InputError if some of them are no longer kept.
        """

    @abstractmethod
    def note(self, task: str, name: str) -> dict[str, Any] | None:
        """A small JSON value that is kept until the task is removed."""

    @abstractmethod
    def swap_note(
        self, task: str, name: str, old: dict[str, Any] | None, new: dict[str, Any]
    ) -> bool:
        """Compare-and-set: false, and nothing is stored, unless the note was `old`."""

    @abstractmethod
    def prune(self, task: str, keep_versions: int) -> None: ...

    @abstractmethod
    def remove_task(self, task: str) -> None: ...

    @abstractmethod
    def ping(self) -> None:
        """Raises UnavailableError unless the store answers."""

    @abstractmethod
    def server_version(self) -> str:
        """Such as "MongoDB 8.0.4"."""

    @abstractmethod
    def close(self) -> None: ...
