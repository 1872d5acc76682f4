"""A record's fields as SQL columns: their names, their types and their values."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime
from typing import Any

import sqlalchemy as sql
from sqlalchemy.dialects import mysql, postgresql
from xxhash import xxh32_hexdigest

from focuscrawl.export.table import EXACT_WHOLE, Column, to_text
from focuscrawl.model.errors import FocusError
from focuscrawl.model.filters import DATE_FIELDS, STANDARD_FIELDS, TIME_FIELDS, is_number

_UNSAFE = re.compile(r'[\x00-\x1f"`%\U00010000-\U0010ffff]')  # in a name, for one driver or another
_DATES = (*DATE_FIELDS, "rate_date")


def column_names(fields: Sequence[str], max_bytes: int) -> list[str]:
    """As the fields are named, unless one is too long, odd, or another's but for its case."""
    names = {}
    taken = {name for name in STANDARD_FIELDS if name not in fields}
    for field in sorted(fields, key=lambda name: (name not in STANDARD_FIELDS, name)):
        name = _UNSAFE.sub("_", field).strip()
        if name != field or not name or name.lower() in taken or len(name.encode()) > max_bytes:
            start = name.encode()[: max_bytes - 9].decode(errors="ignore")
            name = f"{start}_{xxh32_hexdigest(field.encode())}"
        names[field] = name
        taken.add(name.lower())
    return [names[field] for field in fields]


def has_type(column: Column) -> bool:
    """A task's own field has none until one record has a value."""
    name = column.name
    known = name in (*STANDARD_FIELDS, *_DATES) or is_number(name) or name.startswith("source_")
    return known or bool(column.kinds)


def type_for(column: Column) -> sql.types.TypeEngine[Any]:
    """A standard field has its type even while it is blank. Any other takes that of its values."""
    name, kinds = column.name, column.kinds
    if name == "id":
        return sql.String(64)
    if kinds == {bool} or (not kinds and name == "remote"):
        return sql.Boolean()
    if (kinds or is_number(name)) and kinds <= {int, float} and column.largest < EXACT_WHOLE:
        return sql.Double()
    if (kinds or name == "skills") and kinds <= {list, dict}:
        return sql.JSON().with_variant(postgresql.JSONB(), "postgresql")
    if name in _DATES and kinds <= {str} and column.only_dates:
        return sql.Date()
    if name in TIME_FIELDS and kinds <= {str} and column.only_dates:
        return sql.DateTime(timezone=True)
    return sql.Text().with_variant(mysql.LONGTEXT(), "mysql")


def cell(column: sql.Column[Any], value: Any) -> Any:
    """The value as the column takes it. One that it can't hold is an error, never a null."""
    kind = column.type
    try:
        if value is None or isinstance(kind, sql.JSON):
            return value
        if isinstance(kind, sql.DateTime):
            at = datetime.fromisoformat(value).astimezone(UTC)
            return at if kind.timezone else at.replace(tzinfo=None)
        if isinstance(kind, sql.Date):
            return date.fromisoformat(value)
        if isinstance(kind, sql.Boolean | sql.Integer | sql.Numeric | sql.Float):
            whole = isinstance(kind, sql.Boolean | sql.Integer)
            if not isinstance(value, int | float) or (whole and value != int(value)):
                raise ValueError
            return value
    except (TypeError, ValueError):
        raise FocusError(
            f"the column {column.name} is {kind}, and can't hold {to_text(value)[:60]!r}; "
            "make it a text column, or export to a new table"
        ) from None
    return to_text(value).replace("\0", "\ufffd")  # PostgreSQL's text can't hold NUL
