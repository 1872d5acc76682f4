"""How a record changes. Each function is pure, and gives the same when it is applied twice."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

import msgspec
from msgspec.structs import replace

from focuscrawl.model.errors import PageError
from focuscrawl.model.record import Record
from focuscrawl.model.source import Source
from focuscrawl.stores.likeness import block_of, fold
from focuscrawl.stores.stored import (
    RESERVED,
    Edit,
    Entry,
    Event,
    Miss,
    Step,
    blank,
    digest,
    digest_of,
    flat,
    instant,
)

MAX_RECORD_BYTES = 15 * 1024 * 1024  # as JSON; a MongoDB document holds 16 MiB
MAX_DEPTH = 80  # of lists and objects; MongoDB allows 100 with the history around them
MAX_HISTORY = 20  # steps
MAX_HISTORY_TEXT = 500  # characters of each old and new value
MAX_SEARCH_TEXT = 300  # characters of each searched field
MAX_BEFORE_BYTES = 256 * 1024  # of one change's old values; past it they are cut as in the history
MAX_SOURCES = 20  # remembered for one record
MISSES_TO_CLOSE = 2
REPARSED = "reparsed"  # a digest that no rules have
SEARCHED = ("title", "company", "location", "city")

Diff = dict[str, tuple[Any, Any]]
# The fields that today's rules read from the page that last supplied the record, if that is known.
Reread = Callable[[Entry], dict[str, Any] | None]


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


def seen(
    old: Entry | None, record: Record, rules: str = "", reread: Reread = lambda _: None
) -> Entry:
    """A run read this record from a page, with the rules that have this digest."""
    flag, at = record.flag, record.fetched_at
    if old is None:
        return replace(_first(record, "new"), rules=rules, unsent=(Event("new"),))
    if _late(old, flag, at):
        return old
    entry = met(old, flag, at, record.source)
    if _superseded(old, record):
        return entry

    record = _for_first_source(entry, record)
    fields, loose = _keep_dates(old, record)
    given = {*record.from_source, *old.from_source}
    held = tuple(
        name
        for name, value in old.fields.items()
        if blank(fields.get(name)) and not blank(value) and name not in old.from_source
    )
    dropped = tuple(name for name in held if name not in fields)
    uncounted = {*record.loose, *old.loose, *given}
    whole = difference(old.fields, fields)
    counted = {name: pair for name, pair in whole.items() if name not in uncounted}
    by_rules = _due_to_rules(old, counted, reread) if rules != old.rules else set()

    fields.update((name, old.fields[name]) for name in held)
    entry = _supplied(entry, record, fields, loose, held, dropped)
    by_rules_held = tuple(name for name in held if name in by_rules or name in old.held_by_rules)
    entry = replace(entry, rules=rules, held_by_rules=by_rules_held)
    diff = {name: pair for name, pair in counted.items() if name not in held}
    return _edited(old, entry, flag, at, diff, by_rules)


def met(old: Entry, flag: int, at: datetime, source: str | None = None) -> Entry:
    """A run found the record still there."""
    if _late(old, flag, at):
        return old
    entry = replace(
        old,
        flag=flag,
        last_seen=max(old.last_seen, at),
        misses=0,
        sources=_sources(old, source),
        shared_misses=(),
        closed_block=None,
    )
    if old.status == "open" and not old.reposted_as:
        return entry
    entry = replace(entry, reposted_as=None, unsent=(*old.unsent, Event("new")))
    if old.status == "open":
        return entry
    if old.change_flag == flag:  # the run closed it too early, so nothing has changed
        history = tuple(s for s in old.history if (s.flag, s.change) != (flag, "gone"))
        entry = replace(entry, change=None, history=history)
    else:
        entry = _noted(_marked(entry, "new", flag), Step(flag, at, "reopened"))
    return _indexed(replace(entry, status="open", closed_at=None))


def closed(old: Entry, flag: int, at: datetime) -> Entry:
    """A run found the record gone. That is void if the run, or a later one, has met it."""
    if old.status == "gone" or old.flag >= flag:
        return old
    entry = replace(
        _marked(old, "gone", flag),
        status="gone",
        closed_at=at,
        block=None,
        closed_block=old.block,
        unsent=old.unsent if old.reposted_as else (*old.unsent, Event("gone")),
    )
    return _noted(entry, Step(flag, at, "gone"))


def missed(old: Entry, flag: int, at: datetime, source: str | None = None) -> Entry:
    """A run read all of the source, or with None all of the task, and didn't meet the record."""
    if old.status == "gone" or old.flag >= flag:
        return old
    if source is None or len(old.sources) < 2:
        if old.missed_by >= flag:
            return old
        entry = replace(old, misses=old.misses + 1, missed_by=flag, closed_block=old.block)
        return closed(entry, flag, at) if entry.misses >= MISSES_TO_CLOSE else entry
    misses = {miss.source: miss for miss in old.shared_misses}
    last = misses.get(source, Miss(source, 0, 0))
    if last.flag >= flag:
        return old
    misses[source] = Miss(source, last.count + 1, flag)
    entry = replace(old, shared_misses=tuple(misses.values()))
    return entry if _still_listing(entry) else closed(entry, flag, at)


def handed_over(old: Entry, source: str, named: Callable[[str], Source | None]) -> Entry:
    """The source no longer lists the record. If it was the first, the next one's row applies."""
    rest = tuple(name for name in old.sources if name != source)
    if not rest or rest == old.sources:
        return old
    misses = tuple(miss for miss in old.shared_misses if miss.source != source)
    entry = replace(old, sources=rest, shared_misses=misses)
    if old.sources[0] != source or (heir := named(rest[0])) is None:
        return entry
    fields = {n: v for n, v in old.fields.items() if n not in old.from_source or n == "company"}
    if "company" in old.from_source:
        fields["company"] = None
    given = heir.fill(fields, job=old.job)
    return _indexed(replace(entry, fields=fields, from_source=given))


def blanked(old: Entry, flag: int) -> Entry:
    """The run that met the record last is sound, so its blanks are true."""
    if old.flag != flag or not old.held:
        return old
    fields = {n: None if n in old.held else v for n, v in old.fields.items()}
    for name in old.dropped:
        del fields[name]
    entry = _indexed(replace(old, fields=fields, held=(), dropped=(), held_by_rules=()))
    if old.status == "gone":
        return entry
    diff = difference(old.fields, fields)
    return _edited(old, entry, flag, old.last_seen, diff, set(old.held_by_rules))


def reparsed(old: Entry | None, record: Record, at: datetime) -> Entry:
    """New rules read this record from a stored page."""
    if old is None:
        return replace(_first(record, None), rules=REPARSED)
    if _superseded(old, record):
        return old
    record = _for_first_source(old, record)
    # A relative date can be put right only from the fetch that first gave it.
    first = record.fetched_at == old.first_seen
    fields, loose = (record.fields, record.loose) if first else _keep_dates(old, record)
    entry = _supplied(old, record, fields, loose, (), ())
    if not (diff := difference(old.fields, fields)):
        return entry
    entry = replace(entry, rules=REPARSED, held_by_rules=())
    return _noted(entry, Step(None, at, "reparsed", _edits(diff)))


def unstored(record: Record) -> dict[str, Any]:
    """The record as it would be exported after its first run."""
    return flat(_first(record, None))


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
        sources=(record.source,) if record.source else (),
        from_source=tuple(record.from_source),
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


def _still_listing(entry: Entry) -> tuple[str, ...]:
    left = {miss.source for miss in entry.shared_misses if miss.count >= MISSES_TO_CLOSE}
    return tuple(source for source in entry.sources if source not in left)


def _sources(old: Entry, source: str | None) -> tuple[str, ...]:
    """Those that list the record, once this one has. The first stays first while it does."""
    if not source:
        return old.sources
    if old.status == "gone":
        return (source,)
    kept = _still_listing(old) if old.shared_misses else old.sources
    return kept if source in kept else (*kept[: MAX_SOURCES - 1], source)


def _for_first_source(entry: Entry, record: Record) -> Record:
    """A page that another source led to leaves what the first source's row gave as it was."""
    if not entry.sources or record.source == entry.sources[0]:
        return record
    stated = {n: None if n in record.from_source else v for n, v in record.fields.items()}
    fields = {n: v for n, v in stated.items() if n in entry.fields or n not in record.from_source}
    kept = tuple(name for name in entry.from_source if blank(fields.get(name)))
    fields.update((name, entry.fields.get(name)) for name in kept)
    return replace(record, fields=fields, from_source=kept)


def _due_to_rules(old: Entry, diff: Diff, reread: Reread) -> set[str]:
    """The fields that differ although, as far as new rules can tell, the site didn't alter them."""
    before = reread(old) if old.fields.keys() & diff.keys() else None
    if before is None:
        return set(diff)
    altered = difference(before, {name: new for name, (_, new) in diff.items()})
    return {
        name
        for name, (stored, _) in diff.items()
        if name not in altered
        or name not in old.fields
        # Rules that were mended for a redesign find nothing in the page from before it.
        or (blank(before.get(name)) and not blank(stored))
    }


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
        from_source=tuple(record.from_source),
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


def _marked(entry: Entry, change: str | None, flag: int) -> Entry:
    if entry.change and entry.change_flag != flag:
        entry = replace(entry, prior_change=entry.change, prior_flag=entry.change_flag)
    return replace(entry, change=change, change_flag=flag)


def _edited(
    old: Entry, entry: Entry, flag: int, at: datetime, diff: Diff, by_rules: set[str]
) -> Entry:
    """Note what new rules did in the history alone, and what the site did as a change."""
    if redone := {n: pair for n, pair in diff.items() if n in by_rules and n in old.fields}:
        entry = _noted(entry, Step(None, at, "reparsed", _edits(redone)))
    if entry.change_flag != flag and (entry.block != old.block or by_rules.intersection(diff)):
        entry = _marked(entry, None, flag)  # so that the run's end looks for its duplicates
    return _changed(entry, flag, at, {n: pair for n, pair in diff.items() if n not in by_rules})


def _changed(entry: Entry, flag: int, at: datetime, diff: Diff) -> Entry:
    """Note a run's changes. A run has one step, which a change back to the old value undoes."""
    if not diff:
        return entry
    before = bounded({name: was for name, (was, _) in diff.items()})
    entry = replace(entry, unsent=(*entry.unsent, Event("changed", before)))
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
    entry = _marked(replace(entry, history=history), change, flag)
    return _noted(entry, Step(flag, at, "changed", list(edits.values()))) if edits else entry


def _noted(entry: Entry, step: Step) -> Entry:
    return replace(entry, history=(*entry.history, step)[-MAX_HISTORY:])


def _edits(diff: Diff) -> list[Edit]:
    return [Edit(name, short(a), short(b), digest_of(a)) for name, (a, b) in diff.items()]


def bounded(before: dict[str, Any]) -> dict[str, Any]:
    if len(msgspec.json.encode(before)) <= MAX_BEFORE_BYTES:
        return before
    return {name: short(value) for name, value in before.items()}


def short(value: Any) -> Any:
    text = msgspec.json.encode(value).decode() if isinstance(value, list | dict) else value
    if isinstance(text, str) and len(text) > MAX_HISTORY_TEXT:
        return f"{text[:MAX_HISTORY_TEXT]}…"
    return value
