"""The change feed as a log: appending to it, reading from a cursor, and expiry.

Batch n + 1 can be written only by someone who has seen batch n, and only one such write succeeds.
So a reader never sees a gap that is filled later, however many processes append.
"""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import msgspec
import zstandard as zstd

from focuscrawl.model.errors import InputError
from focuscrawl.stores.backend import Backend
from focuscrawl.stores.stored import FeedBatch, instant, millis, stamp

KEEP_DAYS = 90
BATCHES_AT_ONCE = 10

_CURSOR = re.compile(r"c([0-9a-f]{8})-([0-9]{10})-([0-9]{4})")
_EXPIRED = "expired"  # the note that says how much of a task's feed is gone


class ExpiredError(InputError):
    """Changes after this cursor or date are no longer kept."""


class Place(NamedTuple):
    """Just after this line of this batch. Lines count from 1."""

    batch: int
    line: int


class Feed:
    def __init__(self, db: Backend) -> None:
        self._db = db
        self._oldest_at: datetime | None = None  # as last read; it only moves on

    def append(
        self, last: FeedBatch | None, task: str, receipts: bytes, lines: Sequence[bytes]
    ) -> FeedBatch | None:
        """Store the batch that follows `last`. None if another process did so first."""
        now = instant(datetime.now(UTC))
        # Times never go back, even if the machines' clocks differ.
        number, at = (last.number + 1, max(now, last.at)) if last else (1, now)
        batch = FeedBatch(number, task, at, receipts, zstd.compress(b"\n".join(lines)))
        return batch if self._db.append_batch(batch) else None

    def read(self, tasks: Collection[str], since: str | None) -> Iterator[dict[str, Any]]:
        """What is in the feed now. A bad `since` is refused by this call, not by the iteration."""
        # The end is fixed first: one query over several tasks is no snapshot.
        last = self._db.end_batch(newest=True)
        end = last.number if last else 0
        expired = {task: self._expired(task) for task in tasks}
        if since is None:
            start = Place(0, 0)
        elif cursor := _CURSOR.fullmatch(since.strip()):
            start = Place(int(cursor[2]), int(cursor[3]))
            if cursor[1] != self._db.identity[:8] or start.batch > end:
                raise InputError(f"the cursor {cursor[0]} is not from {self._db.label}")
            _refuse(since, [task for task, (place, _) in expired.items() if start < place])
        else:
            at = _time(since)
            _refuse(since, [t for t, (place, ms) in expired.items() if ms and millis(at) <= ms])
            start = Place(self._db.first_batch_from(at) or end + 1, 0)
        return self._lines({task: place for task, (place, _) in expired.items()}, start, end)

    def _lines(self, expired: dict[str, Place], start: Place, end: int) -> Iterator[dict[str, Any]]:
        after = start.batch - 1
        while True:
            batches = self._db.batches(expired, after, end, BATCHES_AT_ONCE)
            reached = max(start, Place(after + 1, 0))
            lost = [t for t, was in expired.items() if self._expired(t)[0] > max(was, reached)]
            _refuse("the last line read", lost)
            for batch in batches:
                after = batch.number
                for number, text in enumerate(_unpacked(batch), 1):
                    if Place(batch.number, number) > start:
                        cursor = f"c{self._db.identity[:8]}-{batch.number:010d}-{number:04d}"
                        line = msgspec.json.decode(text)
                        before = line.pop("before")
                        yield line | {
                            "cursor": cursor,
                            "changed_at": stamp(batch.at),
                            "before": before,
                        }
            if len(batches) < BATCHES_AT_ONCE:
                return

    def _expired(self, task: str) -> tuple[Place, int]:
        """The task's last line that is no longer kept, and its time in ms."""
        batch, line, ms = json.loads(self._db.note(task, _EXPIRED) or "[0, 0, 0]")
        return Place(batch, line), ms

    def expire(self, now: datetime) -> None:
        """Drop what is older than KEEP_DAYS, in all tasks. The newest batch always stays."""
        limit = now - timedelta(KEEP_DAYS)
        if self._oldest_at and self._oldest_at >= limit:
            return
        newest = self._db.end_batch(newest=True)
        while newest and (old := self._db.end_batch(newest=False)):
            self._oldest_at = old.at
            if old.at >= limit or old.number >= newest.number:
                return
            for batch in self._db.batches([old.task], old.number - 1, old.number, 1):
                if count := len(_unpacked(batch)):
                    self._note_expired(batch.task, [batch.number, count, millis(batch.at)])
            self._db.drop_batch(old.number)

    def _note_expired(self, task: str, mark: list[int]) -> None:
        for _ in self._db.attempts():
            old = self._db.note(task, _EXPIRED)
            if old and json.loads(old) >= mark:
                return
            if self._db.swap_note(task, _EXPIRED, old, json.dumps(mark)):
                return


def _unpacked(batch: FeedBatch) -> list[bytes]:
    return zstd.decompress(batch.lines).splitlines() if batch.lines else []


def _time(text: str) -> datetime:
    try:
        at = datetime.fromisoformat(text.strip())
        return instant(at if at.tzinfo else at.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        raise InputError(
            f"{text[:100]!r} is neither the `cursor` of a change nor a date such as 2026-03-15"
        ) from None


def _refuse(since: str, tasks: list[str]) -> None:
    if tasks:
        raise ExpiredError(
            f"changes are kept for {KEEP_DAYS} days, and some of {tasks[0]}'s since {since} are "
            "gone; start again from a full export"
        )
