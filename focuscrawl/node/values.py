"""A request's `meta` and `cb_kwargs` as plain data.

Unlike pickle, reading imports nothing and calls no constructor that the data names.
"""

import dataclasses
import sys
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import Any
from uuid import UUID

from itemadapter import ItemAdapter
from pydantic import BaseModel
from scrapy import Item

from focuscrawl.model.errors import PageError

_TAG = "\0"  # the key of a mapping that stands for another type
_MAX_DEPTH = 50
_TEXT: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
    "date": (date, date.isoformat, date.fromisoformat),
    "time": (time, time.isoformat, time.fromisoformat),
    "timedelta": (timedelta, timedelta.total_seconds, lambda seconds: timedelta(seconds=seconds)),
    "decimal": (Decimal, str, Decimal),
    "uuid": (UUID, str, UUID),
    "path": (Path, str, Path),
    "int": (int, str, int),  # too large for MessagePack
}
_COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}


def pack(value: Any, depth: int = 0) -> Any:
    """Raises PageError for a value that isn't data."""
    if depth > _MAX_DEPTH:
        raise PageError("its meta or cb_kwargs is nested too deeply, or holds itself")
    kind, depth = type(value), depth + 1
    if isinstance(value, Enum):
        return {_TAG: ["enum", class_name(kind), value.name]}
    if value is None or kind in (bool, bytes) or (kind is int and abs(value) < 2**63):
        return value
    if isinstance(value, float):
        return float(value)
    if isinstance(value, str):
        return _pack_text(str(value))
    if isinstance(value, list):
        return [pack(item, depth) for item in value]
    if isinstance(value, dict):
        if all(type(name) is str and name.isprintable() for name in value):
            return {name: pack(item, depth) for name, item in value.items()}
        return {_TAG: ["dict", pack([list(pair) for pair in value.items()], depth)]}
    if _is_named_tuple(kind):
        return {_TAG: ["named", class_name(kind), pack(list(value), depth)]}
    for name, collection in _COLLECTIONS.items():
        if isinstance(value, collection):
            return {_TAG: [name, pack(list(value), depth)]}  # type: ignore[call-overload]
    for name, (simple, write, _) in _TEXT.items():
        if isinstance(value, simple):
            return {_TAG: [name, write(value)]}
    if _is_item_class(kind):
        return {_TAG: ["item", class_name(kind), pack(dict(ItemAdapter(value)), depth)]}
    raise PageError(f"its meta or cb_kwargs holds a {kind.__name__}, which isn't plain data")


def drop_objects(meta: dict[str, Any]) -> None:
    """What isn't data was put there by a downloader middleware, which will do so again."""
    for name, value in list(meta.items()):
        try:
            pack(value)
        except PageError:
            del meta[name]


def _pack_text(text: str) -> Any:
    try:
        text.encode()
    except UnicodeError:  # half of a surrogate pair, as JSON pages may hold
        return {_TAG: ["text", text.encode(errors="surrogatepass")]}
    return text


def unpack(value: Any) -> Any:
    if isinstance(value, list):
        return [unpack(item) for item in value]
    if not isinstance(value, dict):
        return value
    if _TAG not in value:
        return {name: unpack(item) for name, item in value.items()}
    tag, *rest = value[_TAG]
    if tag == "item":
        return item_of(rest[0], unpack(rest[1]))
    if tag == "named":
        return named_tuple_of(rest[0], unpack(rest[1]))
    if tag == "enum":
        return enum_named(rest[0])[rest[1]]
    if tag == "text":
        return rest[0].decode(errors="surrogatepass")
    if tag in _TEXT:
        return _TEXT[tag][2](rest[0])
    return (dict if tag == "dict" else _COLLECTIONS[tag])(unpack(rest[0]))


def item_of(name: str, fields: dict[str, Any]) -> Any:
    kind = loaded_class(name, _is_item_class)
    if issubclass(kind, BaseModel):
        return kind.model_construct(None, **fields)
    item = object.__new__(kind)
    if isinstance(item, Item):
        Item.__init__(item, fields)
        return item
    for field in ItemAdapter.get_field_names_from_class(kind) or ():
        if field in fields:
            object.__setattr__(item, field, fields[field])
    return item


def named_tuple_of(name: str, values: Any) -> Any:
    return tuple.__new__(loaded_class(name, _is_named_tuple), values)


def enum_named(name: str) -> Any:
    return loaded_class(name, lambda kind: issubclass(kind, Enum))


def _is_item_class(kind: type) -> bool:
    declared = dataclasses.is_dataclass(kind) or hasattr(kind, "__attrs_attrs__")
    return declared or issubclass(kind, Item | BaseModel)


def _is_named_tuple(kind: type) -> bool:
    return issubclass(kind, tuple) and hasattr(kind, "_fields")


def class_name(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


def loaded_class(name: str, is_fit: Callable[[type], bool]) -> Any:
    """A class that this process has already imported, if it is of the expected sort."""
    module, _, path = name.partition(":")
    found: Any = sys.modules.get(module)
    for part in path.split("."):
        found = getattr(found, "__dict__", {}).get(part)
    if not isinstance(found, type) or not is_fit(found):
        raise PageError(f"the request names the class {name}, which this node can't use")
    return found
