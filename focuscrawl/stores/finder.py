"""Answers one query: over several tasks, in any order, and the same on every backend."""

import heapq
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import Any, TypeVar

import msgspec

from focuscrawl.model.errors import InputError
from focuscrawl.stores.backend import CHUNK, Backend, chunks
from focuscrawl.stores.filters import Selection, checked_text, passes, terms_of, words_of
from focuscrawl.stores.likeness import fold
from focuscrawl.stores.pages import Query
from focuscrawl.stores.stored import Entry, blank, flat

SORTED_TEXT = 300  # characters that decide a text's place
_WORKED_OUT = ("source", "closed_at", "change")  # from more than one stored value

Row = dict[str, Any]
T = TypeVar("T")


class Finder:
    def __init__(self, db: Backend, query: Query) -> None:
        """Raises InputError for a query that can't be asked."""
        if query.status not in ("open", "gone", None):
            raise InputError(f"a record's status is open or gone, not {query.status!r}")
        if query.limit is not None and query.limit < 0:
            raise InputError(f"the limit can't be negative: {query.limit}")
        self._db, self._query = db, query
        self._after = checked_text(query.after or "")
        self._derived = query.derived.names if query.derived else ()
        terms, flags = terms_of(query.where), query.changes_of
        self._late_terms = [term for term in terms if term.name in self._derived]
        self._parts = {
            task: Selection(
                task,
                query.status if flags is None else None,
                flags[task] if isinstance(flags, Mapping) else flags,
                query.unique,
                words_of(query.text),
                [term for term in terms if term.name not in self._derived],
                query.source,
                "",
                query.up_to,
            )
            for task in query.tasks
        }
        self._unique_across = query.unique and len(self._parts) > 1
        self._backend_decides = not (self._late_terms or self._unique_across)

    def count(self) -> int:
        if not self._backend_decides:
            return sum(1 for _ in self._in_id_order("", CHUNK))
        return sum(self._db.count(one) for part in self._parts.values() for one in _slots(part))

    def rows(self) -> Iterator[Row]:
        limit = self._query.limit
        if self._query.sort:
            return self._sorted(self._query.sort)
        size = min(limit or CHUNK, CHUNK) if self._backend_decides else CHUNK
        return (row for row in islice(self._in_id_order(self._after, size), limit))

    def _in_id_order(self, after: str, size: int) -> Iterator[Row]:
        size = min(size, max(20, 2 * CHUNK // max(len(self._parts), 1)))
        by_id = attrgetter("id")
        streams = [_stream(p, self._db.select, by_id, after, size) for p in self._parts.values()]
        entries: Iterator[Entry] = heapq.merge(*streams, key=by_id)
        if self._unique_across:
            entries = self._one_of_each(entries)
        return (row for row in map(self._row, entries) if passes(row, self._late_terms))

    def _row(self, entry: Entry) -> Row:
        flag = self._parts[entry.task].changes_of
        change = entry.change if entry.change_flag == flag else entry.prior_change
        row = flat(entry, None if flag is None else change)
        return self._query.derived.add(row) if self._query.derived else row

    def _one_of_each(self, entries: Iterator[Entry]) -> Iterator[Entry]:
        """The original if one of the tasks has it, and else the first duplicate that comes."""
        given = set()
        for some in chunks(entries):
            originals = self._db.entries({e.duplicate_of for e in some if e.duplicate_of})
            for entry in some:
                if original := originals.get(entry.duplicate_of or ""):
                    if original.task in self._parts or original.id in given:
                        continue
                    given.add(original.id)
                yield entry

    def _values(self, name: str) -> Iterator[tuple[str, Any]]:
        if not self._backend_decides or name in _WORKED_OUT or name in self._derived:
            yield from ((row["id"], row.get(name)) for row in self._in_id_order("", CHUNK))
            return
        read = partial(self._db.values, name=name)
        for part in self._parts.values():
            yield from _stream(part, read, lambda pair: pair[0], "", 10 * CHUNK)

    def _sorted(self, sort: str) -> Iterator[Row]:
        """Only keys and ids are held in memory. Blanks come last either way."""
        name, down = sort.removeprefix("-"), sort.startswith("-")
        keys = (sort_key(value, record_id, down) for record_id, value in self._values(name))
        if self._after:
            last = self._db.entries([self._after]).get(self._after)
            if last is None or last.task not in self._parts:
                raise InputError("with `sort`, `after` is the id of the last record that was read")
            passed = sort_key(self._row(last).get(name), last.id, down)
            keys = (key for key in keys if (key < passed if down else key > passed))
        if self._query.limit is None:
            order = sorted(keys, reverse=down)
        else:
            order = (heapq.nlargest if down else heapq.nsmallest)(self._query.limit, keys)
        for ids in chunks(key[-1] for key in order):
            entries = self._db.entries(ids)
            yield from (self._row(entries[i]) for i in ids if i in entries)


def _slots(part: Selection) -> list[Selection]:
    """A later run may have changed a record again. Asked in this order, none slips between."""
    return [part] if part.changes_of is None else [part, replace(part, prior=True)]


def _stream(
    part: Selection,
    read: Callable[[Selection, int], list[T]],
    id_of: Callable[[T], str],
    after: str,
    size: int,
) -> Iterator[T]:
    """Each chunk is a query of its own, so a slow reader holds no cursor."""
    while True:
        found = {id_of(r): r for one in _slots(replace(part, after=after)) for r in read(one, size)}
        ids = sorted(found)[:size]
        yield from map(found.__getitem__, ids)
        if len(ids) < size:
            return
        after = ids[-1]


def sort_key(value: Any, record_id: str, down: bool) -> tuple[int, Any, str]:
    if blank(value):
        rank, value = 2, 0
    elif isinstance(value, int | float):
        rank = 0
    else:
        text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
        rank, value = 1, fold(text[:SORTED_TEXT])
    return -rank if down else rank, value, record_id
