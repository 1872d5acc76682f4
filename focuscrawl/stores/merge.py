"""How a record changes. Each function is pure, and gives the same when it is applied twice."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

import msgspec
from msgspec.structs import replace

from focuscrawl.model.errors import PageError
from focuscrawl.model.record import Record
from focuscrawl.stores.likeness import block_of, fold
from focuscrawl.stores.stored import RESERVED, Edit, Entry, Step, blank, digest, digest_of, instant

MAX_RECORD_BYTES = 15 * 1024 * 1024  # as JSON; a MongoDB document holds 16 MiB
MAX_DEPTH = 80  # of lists and objects; MongoDB allows 100 with the history around them
MAX_HISTORY = 20  # steps
MAX_HISTORY_TEXT = 500  # characters of each old and new value
MAX_SEARCH_TEXT = 300  # characters of each searched field
MISSES_TO_CLOSE = 2
SEARCHED = ("title", "company", "location")

Diff = dict[str, tuple[Any, Any]]


def plain(record: Record) -> Record:
    """The record as it would come back from a store, so that the two compare equal."""
    try:
        data = msgspec.json.encode(record.fields)
        fields = msgspec.json.decode(data)
    except (TypeError, ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise PageError(f"the record can't be stored: {error}") from None
    if len(data) > MAX_RECORD_BYTES:
        raise PageError(f"the record is larger than {MAX_RECORD_BYTES >> 20} MiB")
    for name in RESERVED.intersection(fields):
        del fields[name]
    _check(fields.values(), MAX_DEPTH)
    return replace(record, fields=fields, fetched_at=instant(record.fetched_at))


def _check(values: Iterable[Any], depth: int) -> None:
    """MongoDB's limits hold in SQLite too, so that a task works the same on both."""
    for value in values:
        kind = type(value)
        if kind is int and not -(2**63) <= value < 2**63:
            raise PageError("the record has a number that is too large to store")
        if kind is list or kind is dict:
            if not depth:
                raise PageError(f"the record is nested more than {MAX_DEPTH} deep")
            _check(value.values() if kind is dict else value, depth - 1)


def seen(old: Entry | None, record: Record) -> Entry:
    """A run read this record from a page."""
    flag, at = record.flag, record.fetched_at
    if old is None:
        return _first(record, "new")
    if _late(old, flag, at):
        return old
    entry = met(old, flag, at)
    if _superseded(old, record):
        return entry

    fields, loose = _keep_dates(old, record)
    held = tuple(n for n, value in old.fields.items() if blank(fields.get(n)) and not blank(value))
    dropped = tuple(name for name in held if name not in fields)
    fields.update((name, old.fields[name]) for name in held)
    undated = (*record.loose, *old.loose)
    diff = {n: pair for n, pair in difference(old.fields, fields).items() if n not in undated}
    entry = _supplied(entry, record, fields, loose, held, dropped)
    return _changed(entry, flag, at, diff)


def met(old: Entry, flag: int, at: datetime) -> Entry:
    """A run found the record still there."""
    if _late(old, flag, at):
        return old
    entry = replace(old, flag=flag, last_seen=max(old.last_seen, at), misses=0)
    if old.status == "open":
        return entry
    if old.change_flag == flag:  # the run closed it too early, so nothing has changed
        history = tuple(s for s in old.history if (s.flag, s.change) != (flag, "gone"))
        entry = replace(entry, change=None, history=history)
    else:
        entry = _noted(replace(entry, change="new", change_flag=flag), Step(flag, at, "reopened"))
    return _indexed(replace(entry, status="open"))


def closed(old: Entry, flag: int, at: datetime) -> Entry:
    """A run found the record gone. That is void if the run, or a later one, has met it."""
    if old.status == "gone" or old.flag >= flag:
        return old
    entry = replace(old, status="gone", change="gone", change_flag=flag, block=None)
    return _noted(entry, Step(flag, at, "gone"))


def missed(old: Entry, flag: int, at: datetime) -> Entry:
    """A sound, complete run didn't meet the record."""
    if old.status == "gone" or max(old.flag, old.missed_by) >= flag:
        return old
    entry = replace(old, misses=old.misses + 1, missed_by=flag)
    return closed(entry, flag, at) if entry.misses >= MISSES_TO_CLOSE else entry


def blanked(old: Entry, flag: int) -> Entry:
    """The run that met the record last is sound, so its blanks are true."""
    if old.flag != flag or not old.held:
        return old
    fields = {n: None if n in old.held else v for n, v in old.fields.items()}
    for name in old.dropped:
        del fields[name]
    entry = _indexed(replace(old, fields=fields, held=(), dropped=()))
    if old.status == "gone":
        return entry
    return _changed(entry, flag, old.last_seen, difference(old.fields, fields))


def reparsed(old: Entry | None, record: Record, at: datetime) -> Entry:
    """New rules read this record from a stored page."""
    if old is None:
        return _first(record, None)
    if _superseded(old, record):
        return old
    # A relative date can be put right only from the fetch that first gave it.
    first = record.fetched_at == old.first_seen
    fields, loose = (record.fields, record.loose) if first else _keep_dates(old, record)
    entry = _supplied(old, record, fields, loose, (), ())
    diff = difference(old.fields, fields)
    return _noted(entry, Step(None, at, "reparsed", _edits(diff))) if diff else entry


def difference(old: dict[str, Any], new: dict[str, Any]) -> Diff:
    if old == new:
        return {}
    pairs = ((name, old.get(name), new.get(name)) for name in new | old)
    return {name: (a, b) for name, a, b in pairs if a != b and not (blank(a) and blank(b))}


def filled(entry: Entry) -> list[str]:
    return [n for n, value in entry.fields.items() if not blank(value) and n not in entry.held]


def _first(record: Record, change: str | None) -> Entry:
    at = record.fetched_at
    entry = Entry(
        id=record.id,
        task=record.task,
        url=record.url,
        fields=record.fields,
        search=record.search,
        status="open",
        duplicate_of=None,
        first_seen=at,
        last_seen=at,
        flag=record.flag,
        page_id=record.page_id,
        fetched_at=at,
        job=record.job,
        loose=tuple(record.loose),
        change=change,
        change_flag=record.flag if change else None,
    )
    return _indexed(entry)


def _late(old: Entry, flag: int, at: datetime) -> bool:
    """Whether a sighting comes from before the last run that met the record, or its closing."""
    if old.status == "open" or flag > (old.change_flag or 0):
        return flag < old.flag
    closings = (step.at for step in old.history if step.change == "gone")
    return flag != old.change_flag or at <= max(closings, default=old.last_seen)


def _superseded(old: Entry, record: Record) -> bool:
    # The page's id settles a tie, so that the order of arrival doesn't.
    return (record.fetched_at, record.page_id) < (old.fetched_at, old.page_id)


def _keep_dates(old: Entry, record: Record) -> tuple[dict[str, Any], tuple[str, ...]]:
    """The record's fields, but a relative date keeps its first value; and which dates are loose."""
    kept = {n: old.fields[n] for n in record.loose if not blank(old.fields.get(n))}
    loose = tuple(name for name in record.loose if name not in kept or name in old.loose)
    return record.fields | kept, loose


def _supplied(
    old: Entry,
    record: Record,
    fields: dict[str, Any],
    loose: tuple[str, ...],
    held: tuple[str, ...],
    dropped: tuple[str, ...],
) -> Entry:
    entry = replace(
        old,
        url=record.url,
        search=old.search or record.search,
        page_id=record.page_id,
        fetched_at=record.fetched_at,
        job=record.job,
        fields=fields,
        loose=(*loose, *(name for name in old.loose if name in held and name not in loose)),
        held=held,
        dropped=dropped,
    )
    return _indexed(entry)


def _indexed(entry: Entry) -> Entry:
    fields = entry.fields
    names = "\0".join([*fields, "", *filled(entry)])
    texts = [str(fields.get(name) or "")[:MAX_SEARCH_TEXT] for name in SEARCHED]
    return replace(
        entry,
        shape=digest(names.encode()),
        text=fold("\n".join(texts)),
        block=block_of(fields) if entry.job and entry.status == "open" else None,
    )


def _changed(entry: Entry, flag: int, at: datetime, diff: Diff) -> Entry:
    """Note a run's changes. A run has one step, which a change back to the old value undoes."""
    if not diff:
        return entry
    new = entry.change == "new" and entry.change_flag == flag
    if new and not entry.history:
        return entry
    history = entry.history
    edits = {edit.field: edit for edit in _edits(diff)}
    if history and (history[-1].flag, history[-1].change) == (flag, "changed"):
        for earlier in history[-1].edits:
            if earlier.field not in edits:
                edits[earlier.field] = earlier
            elif earlier.was == digest_of(diff[earlier.field][1]):
                del edits[earlier.field]
            else:
                edits[earlier.field] = replace(earlier, new=edits[earlier.field].new)
        history = history[:-1]
    change = "new" if new else "changed" if edits else None
    entry = replace(entry, history=history, change=change, change_flag=flag)
    return _noted(entry, Step(flag, at, "changed", list(edits.values()))) if edits else entry


def _noted(entry: Entry, step: Step) -> Entry:
    return replace(entry, history=(*entry.history, step)[-MAX_HISTORY:])


def _edits(diff: Diff) -> list[Edit]:
    return [Edit(name, short(a), short(b), digest_of(a)) for name, (a, b) in diff.items()]


def short(value: Any) -> Any:
    text = msgspec.json.encode(value).decode() if isinstance(value, list | dict) else value
    if isinstance(text, str) and len(text) > MAX_HISTORY_TEXT:
        return f"{text[:MAX_HISTORY_TEXT]}…"
    return value
