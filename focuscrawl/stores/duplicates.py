"""Keeps `duplicate_of` true, one block of like-named records at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from focuscrawl.stores.backend import Backend, Member, chunks
from focuscrawl.stores.likeness import Sorter
from focuscrawl.stores.stored import Entry


class Linker:
    """One pass over what has changed. The records of the task `without` count as removed."""

    def __init__(self, db: Backend, without: str | None = None) -> None:
        self._db = db
        self._without = without
        self._done: set[int] = set()
        self._wrote = False

    def follow(self, changed: Sequence[Member]) -> bool:
        """Link the blocks that these records are in, and those they have left. True if it wrote."""
        self._wrote = False
        self.link({key for m in changed for key in (m.block, m.linked) if key is not None})
        strays = [m.id for m in changed if m.block is None and m.linked is not None]
        return self._db.update_entries(strays, _unlink) or self._wrote

    def link(self, blocks: Iterable[int]) -> None:
        todo = set(blocks) - self._done
        left: set[int] = set()
        for chunk in chunks(todo):
            found = self._members(chunk)
            # Another task's pass may get here before the one that moved a record.
            left.update(m.linked for members in found for m in members if m.linked is not None)
            self._done.update(members[0].block or 0 for members in found)
            # A pass that wrote looks again, as a concurrent one may have seen other records.
            for _ in self._db.attempts():
                if not self._sort(found):
                    break
                self._wrote = True
                found = self._members(chunk)
        if left - todo - self._done:
            self.link(left - todo)

    def _members(self, blocks: list[int]) -> list[list[Member]]:
        """The blocks that have, or had, duplicates; each with its earliest record first."""
        found = defaultdict(list)
        for member in self._db.members(blocks):
            found[member.block].append(member)
        return [sorted(ms) for ms in found.values() if len(ms) > 1 or ms[0].linked is not None]

    def _sort(self, blocks: list[list[Member]]) -> bool:
        verdicts: dict[str, tuple[int | None, str, bool]] = {}  # block, original, copy
        stored: dict[str, tuple[int | None, str | None, bool]] = {}
        block, sorter = None, Sorter()
        shown: set[tuple[str, str]] = set()
        for chunk in chunks(member for members in blocks for member in members):
            entries = self._db.entries([member.id for member in chunk])
            for member in chunk:
                entry = entries.get(member.id)
                if entry is None or entry.block != member.block or entry.task == self._without:
                    continue
                if entry.block != block:
                    block, sorter, shown = entry.block, Sorter(), set()
                original = sorter.original(entry)
                verdicts[entry.id] = (block, original, (entry.task, original) in shown)
                stored[entry.id] = (entry.linked, entry.duplicate_of, entry.copy)
                shown.add((entry.task, original))
        sizes = Counter(original for _, original, _ in verdicts.values())

        def wanted(record_id: str) -> tuple[int | None, str | None, bool]:
            block, original, copy = verdicts[record_id]
            linked = block if sizes[original] > 1 else None
            return linked, None if original == record_id else original, copy

        def change(record_id: str, old: Entry | None) -> Entry | None:
            if old is None or old.block != verdicts[record_id][0]:
                return old
            linked, original, copy = wanted(record_id)
            return replace(old, linked=linked, duplicate_of=original, copy=copy)

        return self._db.update_entries([i for i in verdicts if wanted(i) != stored[i]], change)


def _unlink(_: str, old: Entry | None) -> Entry | None:
    if old is None or old.block is not None:
        return old
    return replace(old, linked=None, duplicate_of=None, copy=False)
