"""Reads plain data from a pickle. It imports nothing, and calls nothing that the pickle names."""

import io
import pickle
from collections import OrderedDict
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any
from uuid import UUID

from focuscrawl.model.errors import PageError
from focuscrawl.node import values

_PLAIN = {
    values.class_name(kind): kind
    for kind in (set, frozenset, OrderedDict, date, datetime, time, timedelta, timezone, Decimal)
}
_MAX_DEPTH = 50


class _Stub:
    """Stands for any other class or function, and only notes what the pickle gives it."""

    name = ""
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __new__(cls, *arguments: Any) -> "_Stub":
        stub = super().__new__(cls)
        stub.arguments = arguments
        return stub

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        full = f"{module}:{name}"
        return _PLAIN.get(full) or type("Stub", (_Stub,), {"name": full})


def loads(raw: bytes) -> Any:
    """Raises PageError for a value that isn't data, and anything for a broken pickle."""
    return _revive(_Unpickler(io.BytesIO(raw)).load(), 0)


def _revive(value: Any, depth: int) -> Any:
    if depth > _MAX_DEPTH:
        raise PageError("it is nested too deeply, or holds itself")
    if isinstance(value, dict):
        return {_revive(k, depth + 1): _revive(v, depth + 1) for k, v in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return type(value)(_revive(item, depth + 1) for item in value)
    if not isinstance(value, _Stub):
        return value
    state, arguments = _revive(value.state, depth + 1), _revive(value.arguments, depth + 1)
    if value.name == "uuid:UUID":
        return UUID(int=state["int"])
    try:
        if not arguments:
            return values.item_of(value.name, _fields(state))
        try:
            return values.named_tuple_of(value.name, arguments)
        except PageError:
            return values.enum_named(value.name)(*arguments[:1])
    except PageError:
        raise PageError(f"it holds a {value.name[:80]}, which isn't plain data") from None


def _fields(state: Any) -> dict[str, Any]:
    if isinstance(state, tuple):  # a class with slots
        return (state[0] or {}) | state[1]
    state = state or {}
    # Where a Scrapy item and a pydantic model keep theirs.
    return dict(state.get("_values", state.get("__dict__", state)))
