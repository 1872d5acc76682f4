"""Pages, records and queries as MongoDB documents."""

import re
from datetime import datetime
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

import msgspec

from focuscrawl.model.filters import TIME_FIELDS
from focuscrawl.stores.filters import Selection, Term, Test, literal
from focuscrawl.stores.stored import RESERVED, Entry, Head

Document = dict[str, Any]

_OPERATORS = {"=": "$eq", "~": "$regex", "<": "$lt", "<=": "$lte", ">": "$gt", ">=": "$gte"}
_SPECIAL = re.compile(r"[%.$\0]|^_")
_TOP = sorted(RESERVED - {"id"})
# Where the store keeps what it exports under these names, unless the record has its own.
_UNLESS_OWN = {"source": "_meta.sources.0", "closed_at": "_meta.closed_at"}
_NATIVE = (datetime, bytes)
_NESTED = (list, dict)


@lru_cache(maxsize=4096)
def escape(name: str) -> str:
    """A field's name, with nothing that MongoDB would read as a path, an operator or its own."""
    return _SPECIAL.sub(lambda match: f"%{ord(match[0]):02X}", name) or "%"


@lru_cache(maxsize=4096)
def unescape(key: str) -> str:
    return "" if key == "%" else unquote(key)


def renamed(value: Any, rename: Any) -> Any:
    if isinstance(value, list):
        return [renamed(item, rename) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        rename(name): renamed(item, rename) if item and isinstance(item, _NESTED) else item
        for name, item in value.items()
    }


def from_entry(entry: Entry) -> Document:
    """The record's fields are at the top level, and the store's own notes under `_meta`."""
    meta = msgspec.to_builtins(msgspec.structs.replace(entry, fields={}), builtin_types=_NATIVE)
    del meta["fields"]
    meta["copy"], meta["holds"] = entry.copy, bool(entry.held)
    if entry.unsent:
        meta["waits"] = True
    _rename_history(meta, escape)
    document = {"_id": meta.pop("id")} | {name: meta.pop(name) for name in _TOP}
    return {**document, **renamed(entry.fields, escape), "_meta": meta}


def to_entry(document: Document) -> Entry:
    meta = document.pop("_meta")
    meta["id"] = document.pop("_id")
    for name in _TOP:
        meta[name] = document.pop(name)
    _rename_history(meta, unescape)
    meta["fields"] = renamed(document, unescape)
    return msgspec.convert(meta, Entry)


def _rename_history(meta: Document, rename: Any) -> None:
    for step in meta.get("history", ()):
        step["edits"] = renamed(step["edits"], rename)
    for event in meta.get("unsent", ()):
        if "before" in event:
            event["before"] = renamed(event["before"], rename)


def from_head(head: Head) -> Document:
    document = msgspec.to_builtins(head, builtin_types=_NATIVE)
    document["_id"] = document.pop("id")
    document["versions"], document["spent"] = len(head.older) + 1, head.spent
    if head.body is None:
        del document["body"]
    return document


def to_head(document: Document) -> Head:
    document["id"] = document.pop("_id")
    return msgspec.convert(document, Head)


def from_selection(selection: Selection) -> tuple[Document, str]:
    """The filter, and the index that gives its results in id order."""
    terms: list[Document] = [{"task": selection.task}]
    # With both named, the server merges two runs of the index instead of sorting.
    terms.append({"status": selection.status or {"$in": ["open", "gone"]}})
    index, paths = "listed", {"id": "_id"}
    if selection.after:
        terms.append({"_id": {"$gt": selection.after}})
    if selection.up_to:
        terms.append({"_id": {"$lte": selection.up_to}})
    if selection.changes_of is not None:
        index = "prior" if selection.prior else "changed"
        paths["change"] = "_meta.prior_change" if selection.prior else "_meta.change"
        flag = "_meta.prior_flag" if selection.prior else "_meta.change_flag"
        terms.append({flag: selection.changes_of})
        terms.append({paths["change"]: {"$in": ["new", "changed", "gone"]}})
    if selection.source is not None:
        index = "source"
        terms.append({"_meta.sources": selection.source or None})
    if selection.unique:
        terms.append({"_meta.copy": False})
    terms += [{"_meta.text": {"$regex": literal(word)}} for word in selection.words]
    terms += [_term(term, paths.get(term.name) or escape(term.name)) for term in selection.terms]
    return {"$and": terms}, index


def _term(term: Term, path: str) -> Document:
    is_time = term.name in TIME_FIELDS
    if kept := _UNLESS_OWN.get(term.name):
        own = [{"$and": [{path: {"$exists": True}}, _test(path, t, False)]} for t in term.tests]
        ours = [{"$and": [{path: {"$exists": False}}, _test(kept, t, is_time)]} for t in term.tests]
        either = own + ours
    else:
        either = [_test(path, test, is_time) for test in term.tests]
    return {"$nor" if term.negated else "$or": either}


def _test(path: str, test: Test, is_time: bool) -> Document:
    if test == {"=": None}:
        # Null doesn't match by a list's index as it does by a field's name.
        return {path: {"$exists": False} if path.endswith(".0") else {"$in": [None, []]}}
    return {
        path: {
            _OPERATORS[op]: datetime.fromisoformat(value) if is_time else value
            for op, value in test.items()
        }
    }
