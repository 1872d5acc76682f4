"""Moves the changes that wait in records to the feed, each exactly once.

A batch of the feed carries receipts for the events that it took. Whoever would append the next
batch first applies those receipts, so a crash between the two writes repeats nothing.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from focuscrawl.stores import merge
from focuscrawl.stores.backend import CHUNK, Backend, Member, chunks
from focuscrawl.stores.duplicates import Linker
from focuscrawl.stores.feed import Feed
from focuscrawl.stores.reposts import find_reposts
from focuscrawl.stores.stored import Entry, FeedBatch, flat, is_fresh

BATCH_BYTES = 512 * 1024  # of JSON; with one more record of the largest size it fits MongoDB
SHORT = 100  # records


class Successor(NamedTuple):
    record_id: str
    flag: int  # the last run that had met the record that it replaces


class Receipt(NamedTuple):
    record_id: str
    sent: int  # the record's `sent`, once the batch's events have left it
    successor: Successor | None = None


_decode_receipts = msgspec.msgpack.Decoder(list[Receipt]).decode


class Publisher:
    def __init__(self, db: Backend, feed: Feed) -> None:
        self._db, self._feed = db, feed
        self._applied = 0  # a batch whose receipts this process knows to be applied
        # Of two that append at once, one must read everything again. So short appends take turns.
        self._turn = threading.Lock()

    def publish(self, task: str, sources: Sequence[str]) -> None:
        """With no sources, the whole task. Several share the feed's batches."""
        linker = Linker(self._db)
        theirs = {i for source in sources for ids in self._waiting(task, source) for i in ids}
        # New records go first, as each may take the place of one that is gone.
        later: list[str] = []
        for ids in chunks(sorted(theirs)) if sources else self._waiting(task, None):
            later += self._send(task, ids, linker, fresh_only=True)
        for ids in chunks(later):
            self._send(task, ids, linker, fresh_only=False)

    def _send(self, task: str, ids: list[str], linker: Linker, *, fresh_only: bool) -> list[str]:
        """Gives those that were left for not being new."""
        later: dict[str, None] = {}
        while ids:
            with self._turn if len(ids) < SHORT else nullcontext():
                last = self._db.end_batch(newest=True)
                if last and last.number != self._applied:
                    self._apply(last)
                due = []
                for _, entry in sorted(self._db.entries(ids).items()):
                    if entry.unsent and fresh_only and not is_fresh(entry):
                        later[entry.id] = None
                    elif entry.unsent:
                        due.append(entry)
                ids = self._append(task, due, last, linker) if due else []
        return list(later)

    def _waiting(self, task: str, source: str | None) -> Iterator[list[str]]:
        after = ""
        while True:
            if source is None:
                ids = self._db.waiting(task, after, CHUNK)
            else:
                ids = [b.id for b in self._db.listed_by(task, source, after, CHUNK, waits=True)]
            yield ids
            if len(ids) < CHUNK:
                return
            after = ids[-1]

    def _append(
        self, task: str, due: list[Entry], last: FeedBatch | None, linker: Linker
    ) -> list[str]:
        """Try to append batches after `last`, which was read before these records were. Gives the
        ones to try again."""
        read = {entry.id: entry for entry in due}
        if linker.follow([Member(e.first_seen, e.id, e.block, e.linked) for e in due]):
            return [entry.id for entry in due]  # read again, with their `duplicate_of`
        replaced = find_reposts(self._db, task, [entry for entry in due if is_fresh(entry)])
        taken = {old.id for old in replaced.values()}
        due = [entry for entry in due if entry.id not in taken]
        rest = [entry.id for entry in due]
        while due:
            lines, receipts, due = _fill(due, replaced)
            last = self._feed.append(last, task, msgspec.msgpack.encode(receipts), lines)
            if last is None:
                return rest
            if replaced or not self._db.mark_sent([read[r.record_id] for r in receipts]):
                self._apply(last)
            self._applied = last.number
        return []

    def _apply(self, batch: FeedBatch) -> None:
        receipts = {r.record_id: r for r in _decode_receipts(batch.receipts or b"\x90")}
        self._db.update_entries(receipts, lambda i, old: old and _sent(old, receipts[i]))
        self._applied = batch.number


def _fill(
    due: list[Entry], replaced: dict[str, Entry]
) -> tuple[list[bytes], list[Receipt], list[Entry]]:
    """One batch's lines and receipts, and the records that didn't fit."""
    lines: list[bytes] = []
    receipts: list[Receipt] = []
    size = 0
    for place, entry in enumerate(due):
        if size > BATCH_BYTES:
            return lines, receipts, due[place:]
        receipts.append(Receipt(entry.id, entry.sent + len(entry.unsent)))
        if old := replaced.get(entry.id):
            receipts.append(
                Receipt(old.id, old.sent + len(old.unsent), Successor(entry.id, old.flag))
            )
        if line := _line(entry, old):
            lines.append(msgspec.json.encode(line))
            size += len(lines[-1])
    return lines, receipts, []


def _line(entry: Entry, replaced: Entry | None) -> dict[str, Any] | None:
    """What the record's events come to, taken together. None if they undo each other."""
    was_open = entry.unsent[0].change != "new"
    before: dict[str, Any] = {}
    if not was_open:
        if entry.status != "open":
            return None
        change = "reposted" if replaced else "new"
        if replaced:
            diff = merge.difference(replaced.fields, entry.fields)
            before = {"id": replaced.id, "url": replaced.url}
            before |= {name: old for name, (old, _) in diff.items() if name in replaced.fields}
            before = merge.bounded(before)
    else:
        for event in reversed(entry.unsent):
            before |= event.before
        diff = merge.difference(before, {name: entry.fields.get(name) for name in before})
        before = {name: old for name, old in before.items() if name in diff}
        change = "changed" if entry.status == "open" else "gone"
        if change == "changed" and not before:
            return None
    return flat(entry) | {
        "change": change,
        "repost_of": replaced and replaced.id,
        "run_flag": max(entry.flag, entry.change_flag or 0),
        "before": before,
    }


def _sent(entry: Entry, receipt: Receipt) -> Entry:
    if (taken := receipt.sent - entry.sent) > 0:
        entry = replace(entry, unsent=entry.unsent[taken:], sent=receipt.sent)
    if receipt.successor and entry.flag == receipt.successor.flag:
        # If it has closed meanwhile, `reposted` has said so already.
        sent = entry.sent + len(entry.unsent)
        return replace(entry, reposted_as=receipt.successor.record_id, unsent=(), sent=sent)
    return entry
