"""Keeps an advert's id when the adverts beside it on its page come and go.

A page's only advert is known by the page's URL, and one among several by its title too. So the id
worked out for an advert can change with its neighbours, and then the stored one is kept. So is the
id of a job that was stored by its URL, before its site was read as a hosted board.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec.structs import replace
from xxhash import xxh3_128_hexdigest

from focuscrawl.model.record import Record
from focuscrawl.model.urls import without_bare_route
from focuscrawl.stores.backend import Backend, chunks
from focuscrawl.stores.likeness import fold
from focuscrawl.stores.stored import Entry, Head

_NOT_WORD = re.compile(r"[^\w+#]+")
_NUMBER_OR_LABEL = re.compile(r".{0,20}?[:：、.．)）】] ?")


def with_stored_ids(db: Backend, heads: Mapping[str, Head], records: list[Record]) -> list[Record]:
    """The records, each with the id under which its page last gave it. Idempotent."""
    pages = defaultdict(list)
    for record in records:
        if record.url_id and record.page_id in heads:
            pages[record.page_id, record.fetched_at].append(record)
    former = chunks(sorted({record.former_id for record in records if record.former_id}))
    found = {one for chunk in former for one in db.entries(chunk)}
    kept = {id(r): r.former_id for r in records if r.former_id and r.former_id in found}
    for (page_id, _), own in pages.items():
        before = set(heads[page_id].record_ids)
        if before != {record.id for record in own}:
            ids = sorted(before | {record.url_id or "" for record in own})
            stored = [entry for chunk in chunks(ids) for entry in db.entries(chunk).values()]
            kept |= _match(own, stored)
    return [replace(r, id=kept[id(r)]) if id(r) in kept else r for r in records]


def _match(records: list[Record], stored: Iterable[Entry]) -> dict[int, str]:
    by_title, by_id = defaultdict(list), {}
    for entry in stored:
        by_title[_plain(entry.fields.get("title")), entry.url].append(entry)
        by_id[entry.id] = entry
    pairs, urls = [], Counter(record.url for record in records)
    for number, record in enumerate(records):
        alike = by_title[_plain(record.fields.get("title")), record.url][:50]
        alike = [e for e in alike if e.id == record.url_id or not _differ(record, e)]
        alone = by_id.get(record.url_id or "")
        has_route = record.url != without_bare_route(record.url) and urls[record.url] == 1
        if alone and ((has_route and alone.url == record.url) or _was_titled(alone, record)):
            alike.append(alone)
        pairs += [(_distance(record, entry), number, entry.id) for entry in alike]
    kept: dict[int, str] = {}
    taken = set()
    for _, number, entry_id in sorted(pairs):
        if id(records[number]) not in kept and entry_id not in taken:
            kept[id(records[number])] = entry_id
            taken.add(entry_id)
    for record in records:
        if id(record) not in kept and record.id in taken:  # its twin has had this id all along
            kept[id(record)] = xxh3_128_hexdigest(f"{record.id} twin".encode())
    return kept


def _plain(value: Any) -> str:
    return _NOT_WORD.sub("", fold(str(value or "")))


def _differ(record: Record, entry: Entry) -> bool:
    """Whether two adverts of one title are for different places or have different references."""
    pairs = (
        (_plain(record.fields.get(name)), _plain(entry.fields.get(name)))
        for name in ("location", "reference")
    )
    return any(new not in old and old not in new for new, old in pairs)


def _was_titled(entry: Entry, record: Record) -> bool:
    """Whether the page's only record had this title with a number before it or facts after it."""
    old, new = str(entry.fields.get("title") or ""), str(record.fields.get("title") or "")
    prefix = _NUMBER_OR_LABEL.match(old)
    starts = (old, old[prefix.end() :]) if prefix else (old,)
    return any(re.match(re.escape(new) + r"(?:$| ?[^\w ])", start) for start in starts)


def _distance(record: Record, entry: Entry) -> tuple[bool, ...]:
    names = ("title", "reference", "location", "description")
    differences = (record.fields.get(name) != entry.fields.get(name) for name in names)
    return *differences, entry.status != "open", entry.id != record.id
