"""Pages and records as they are stored. These names are part of the stored format."""

from datetime import UTC, datetime
from typing import Any

import msgspec
from xxhash import xxh3_64_intdigest

from focuscrawl.model.record import HEAD_FIELDS, LATER_FIELDS, TAIL_FIELDS

RESERVED = frozenset(HEAD_FIELDS + TAIL_FIELDS)


class Version(msgspec.Struct):
    """One body of a page, and the latest fetch that brought it."""

    flag: int
    fetched_at: datetime
    status: int
    headers: list[tuple[str, str]]
    digest: int
    size: int
    key: str  # names its blobs
    dictionary: str | None = None
    parts: int = 0  # how many blobs hold it; with none, it is the head's `body`
    gave: int | None = None  # a digest of its records, if it has any


class Head(msgspec.Struct):
    """A page: its newest version, and where the older ones are."""

    id: str
    task: str
    flag: int  # the last run that met it
    url: str
    link: bytes
    extraction_digest: str = msgspec.field(name="recipe")
    leaf: bool
    checked_at: datetime
    version: Version
    older: list[Version] = []  # newest first
    settled_at: datetime | None = None  # the fetch of this body whose records are all stored
    record_ids: list[str] = []
    drafts: bytes | None = None
    drafted_at: datetime | None = None
    rev: int = 0
    body: bytes | None = None  # None when it wasn't read, and a write then leaves it alone

    @property
    def spent(self) -> bool:
        """The filter has finished with its drafts."""
        return bool(self.drafted_at and self.settled_at and self.settled_at >= self.drafted_at)


class Edit(msgspec.Struct):
    field: str
    old: Any  # both are cut short
    new: Any
    was: int  # a digest of the whole old value


class Step(msgspec.Struct):
    flag: int | None  # None for a re-parse
    at: datetime
    change: str
    edits: list[Edit] = []


class Event(msgspec.Struct, omit_defaults=True):
    """A change that waits in its record, where it was written atomically, for the feed."""

    change: str  # new, changed or gone
    before: dict[str, Any] = {}


class Miss(msgspec.Struct):
    """How often one of a record's several sources has lacked it since it was last met."""

    source: str
    count: int
    flag: int  # the last run that counted


class Entry(msgspec.Struct, omit_defaults=True):
    """A record, and what all runs have learnt of it."""

    id: str
    task: str
    url: str
    fields: dict[str, Any]
    search: str | None
    status: str
    duplicate_of: str | None
    first_seen: datetime
    last_seen: datetime
    flag: int  # the last run that met it
    page_id: str  # the page that supplied its fields,
    fetched_at: datetime  # and when
    job: bool = True
    loose: tuple[str, ...] = ()
    held: tuple[str, ...] = ()  # fields that were blank when last read, and keep their value
    dropped: tuple[str, ...] = ()  # those of them that weren't there at all
    misses: int = 0
    missed_by: int = 0  # the last run that counted a miss
    change: str | None = None
    change_flag: int | None = None
    history: tuple[Step, ...] = ()
    rev: int = 0

    sources: tuple[str, ...] = ()  # those that list it; it is exported with the first
    shared_misses: tuple[Miss, ...] = ()  # in place of `misses`, if it has several
    from_source: tuple[str, ...] = ()
    closed_at: datetime | None = None
    rules: str = ""  # a digest of the code and the rules that read its fields
    held_by_rules: tuple[str, ...] = ()  # those of `held` that only new rules made blank
    prior_change: str | None = None  # the one before `change`, so that a run doesn't hide the last
    prior_flag: int | None = None
    unsent: tuple[Event, ...] = ()
    sent: int = 0  # how many events have left `unsent`
    reposted_as: str | None = None  # the record that the feed gave as its successor

    # Worked out from the fields, for the indexes.
    shape: int = 0  # equal for records with the same fields filled and blank
    text: str = ""  # what a search looks in
    block: int | None = None  # only records of one block can be duplicates

    closed_block: int | None = None  # its block, once it is missed or closed: where a repost looks

    linked: int | None = None  # the block in which it was found to have duplicates
    copy: bool = False  # an earlier record of its own task is the same job


class FeedBatch(msgspec.Struct):
    """Some lines of the change feed, all of one task. Batches are numbered without gaps."""

    number: int
    task: str
    at: datetime
    receipts: bytes  # which events of which records it took
    lines: bytes


def is_fresh(entry: Entry) -> bool:
    """It is open, and the feed's readers don't know that."""
    return entry.status == "open" and bool(entry.unsent) and entry.unsent[0].change == "new"


def blank(value: Any) -> bool:
    return value is None or (not value and not isinstance(value, int | float))


def digest(data: bytes) -> int:
    """63 bits, which both stores hold as an integer."""
    return xxh3_64_intdigest(data) >> 1


def digest_of(value: Any) -> int:
    return digest(msgspec.json.encode(value, order="sorted"))


def instant(at: datetime) -> datetime:
    """UTC in whole milliseconds, so that it comes back from either store unchanged."""
    if at.tzinfo is UTC and not at.microsecond % 1000:
        return at
    return at.astimezone(UTC).replace(microsecond=at.microsecond // 1000 * 1000)


def millis(at: datetime) -> int:
    return round(at.timestamp() * 1000)


def stamp(at: datetime) -> str:
    return f"{at.isoformat()[:19]}Z"


def flat(entry: Entry, change: str | None = None) -> dict[str, Any]:
    """The record as it is exported. A task's own `source` or `closed_at` is left as it is."""
    row = {"id": entry.id, "task": entry.task, "url": entry.url, **entry.fields}
    given = {name: row.pop(name, None) for name in entry.from_source if name.startswith("source_")}
    later = {name: row.pop(name, None) for name in LATER_FIELDS} if entry.job else {}
    row["search"] = entry.search
    row["status"] = entry.status
    row["duplicate_of"] = entry.duplicate_of
    row["first_seen"] = stamp(entry.first_seen)
    row["last_seen"] = stamp(entry.last_seen)
    if change:
        row["change"] = change
    row.setdefault("source", entry.sources[0] if entry.sources else None)
    row |= given
    row.setdefault("closed_at", entry.closed_at and stamp(entry.closed_at))
    return row | later


def detailed(entry: Entry) -> dict[str, Any]:
    history = [
        {
            "flag": step.flag,
            "at": stamp(step.at),
            "change": step.change,
            "fields": {edit.field: {"old": edit.old, "new": edit.new} for edit in step.edits},
        }
        for step in entry.history
    ]
    return {**flat(entry), "page_id": entry.page_id, "history": history}
