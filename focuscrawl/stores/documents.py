"""Pages, records and queries as MongoDB documents."""

import re
from datetime import datetime
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

import msgspec

from focuscrawl.stores.pages import Query
from focuscrawl.stores.stored import RESERVED, Entry, Head

Document = dict[str, Any]

_OPERATORS = {"=": "$eq", "!=": "$ne", "<": "$lt", "<=": "$lte", ">": "$gt", ">=": "$gte"}
_SPECIAL = re.compile(r"[%.$\0]|^_")
_TOP = sorted(RESERVED - {"id"})
_NATIVE = (datetime, bytes)


@lru_cache(maxsize=4096)
def escape(name: str) -> str:
    """A field's name, with nothing that MongoDB would read as a path, an operator or its own."""
    return _SPECIAL.sub(lambda match: f"%{ord(match[0]):02X}", name) or "%"


@lru_cache(maxsize=4096)
def unescape(key: str) -> str:
    return "" if key == "%" else unquote(key)


def _renamed(value: Any, rename: Any) -> Any:
    if isinstance(value, list):
        return [_renamed(item, rename) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        rename(name): _renamed(item, rename) if isinstance(item, list | dict) else item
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
    return {**document, **_renamed(entry.fields, escape), "_meta": meta}


def to_entry(document: Document) -> Entry:
    meta = document.pop("_meta")
    meta["id"] = document.pop("_id")
    for name in _TOP:
        meta[name] = document.pop(name)
    _rename_history(meta, unescape)
    meta["fields"] = _renamed(document, unescape)
    return msgspec.convert(meta, Entry)


def _rename_history(meta: Document, rename: Any) -> None:
    for step in meta.get("history", ()):
        step["edits"] = _renamed(step["edits"], rename)
    for event in meta.get("unsent", ()):
        if "before" in event:
            event["before"] = _renamed(event["before"], rename)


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


def from_query(query: Query, prior: bool = False) -> tuple[Document, str]:
    """The filter, and the index that gives its results in id order."""
    terms: list[Document] = [{"task": query.task}]
    # With both named, the server merges two runs of the index instead of sorting.
    terms.append({"status": query.status or {"$in": ["open", "gone"]}})
    if query.after:
        terms.append({"_id": {"$gt": query.after}})
    if query.up_to:
        terms.append({"_id": {"$lte": query.up_to}})
    changes = query.changes_of is not None
    flag, change = ("prior_flag", "prior_change") if prior else ("change_flag", "change")
    index = "prior" if prior else "changed" if changes else "listed"
    if changes:
        terms.append({f"_meta.{flag}": query.changes_of})
        terms.append({f"_meta.{change}": {"$in": ["new", "changed", "gone"]}})
    if query.source is not None:
        index = "source"
        terms.append({"_meta.sources": query.source or None})
    if query.unique:
        terms.append({"_meta.copy": False})
    if query.text:
        terms.append({"_meta.text": {"$regex": _literal(query.text)}})
    own = {"id": "_id", "change": f"_meta.{change}"} if changes else {"id": "_id"}
    for name, op, value in query.where:
        test = (
            {"$regex": _literal(value), "$options": "i"} if op == "~" else {_OPERATORS[op]: value}
        )
        terms.append({own.get(name) or escape(name): test})
    return {"$and": terms}, index


def _literal(text: str) -> str:
    return re.escape(text).replace("\0", r"\x00")
