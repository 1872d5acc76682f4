"""Records as rows under fixed columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from uuid import uuid4

import msgspec

from focuscrawl.model.filters import STANDARD_FIELDS
from focuscrawl.model.record import HEAD_FIELDS, LATER_FIELDS, TAIL_FIELDS

EXACT_WHOLE = 10**15  # a spreadsheet keeps 15 digits, and a float a few more

_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\dZ)?").fullmatch
_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder().decode


def to_json(value: Any) -> bytes:
    try:
        return _encode(value)
    except UnicodeEncodeError:
        return _encode(_mended(value))


def _mended(value: Any) -> Any:
    """Half of a surrogate pair, as a cut-off emoji leaves, can't be written as UTF-8."""
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, dict):
        return {_mended(key): _mended(item) for key, item in value.items()}
    return [_mended(item) for item in value] if isinstance(value, list | tuple) else value


def to_text(value: Any) -> str:
    return value if isinstance(value, str) else to_json(value).decode()


@dataclass(slots=True)
class Column:
    name: str
    kinds: set[type] = field(default_factory=set)  # of the values that aren't null
    largest: int = 0  # whole number, without its sign
    longest: int = 0  # text, in UTF-16 units if that may matter to a spreadsheet
    only_texts: bool = True  # in its lists
    only_dates: bool = True  # its texts are ISO dates or times


class Table:
    """Reads the records once, into a scratch file, and learns their columns on the way.

    Reading the store twice would not do: a running crawl can add a field or a type in between.
    """

    def __init__(
        self,
        records: Iterable[dict[str, Any]],
        names: list[str] | None,
        scratch: Path,
        usual: Sequence[str] = STANDARD_FIELDS,
    ):
        self._path = scratch / f"rows-{uuid4().hex}"
        self.count = 0
        found = {name: Column(name) for name in names or ()}
        later = set()  # names that came after the released columns
        with self._path.open("wb") as file:
            for record in records:
                file.write(to_json(record) + b"\n")
                self.count += 1
                for name, value in record.items():
                    if (column := found.get(name)) is None:
                        column = found[name] = Column(name)
                        order = list(record)
                        if "first_seen" in order[: order.index(name)]:
                            later.add(name)
                    if value is not None:
                        _note(column, value)
        if names is None:
            names = _in_order(list(found), later)
        self.columns = [found[name] for name in names] or [Column(n) for n in usual]

    def rows(self) -> Iterator[list[Any]]:
        names = [column.name for column in self.columns]
        with self._path.open("rb") as file:
            for line in file:
                yield list(map(_decode(line).get, names))


def _in_order(names: list[str], later: set[str]) -> list[str]:
    """Whatever record first had a column, the released ones come first, and as released."""
    known = [*HEAD_FIELDS, "", *TAIL_FIELDS, "change"]
    added = ["source", "source_", "closed_at", *LATER_FIELDS, ""]

    def place(name: str) -> int:
        if name in known or name not in later:
            return known.index(name if name in known else "")
        kind = "source_" if name.startswith("source_") else name if name in added else ""
        return len(known) + added.index(kind)

    return sorted(names, key=place)


def _note(column: Column, value: Any) -> None:
    kind = type(value)
    column.kinds.add(kind)
    if kind is int:
        column.largest = max(column.largest, abs(value))
        return
    if kind is list or kind is dict:
        if kind is list and not all(isinstance(item, str) for item in value):
            column.only_texts = False
        value = to_text(value)
    elif kind is not str:
        return
    if column.only_dates and not _DATE(value):
        column.only_dates = False
    size = len(value)
    if size > 16_000:
        size = len(value.encode("utf-16-le", "surrogatepass")) // 2
    if size > column.longest:
        column.longest = size
