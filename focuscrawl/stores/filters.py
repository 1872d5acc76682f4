"""Checks a query, so that both databases are asked the same thing."""

from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

from focuscrawl.model.errors import InputError
from focuscrawl.stores.likeness import fold
from focuscrawl.stores.pages import Query
from focuscrawl.stores.stored import instant

OPERATORS = ("=", "!=", "<", "<=", ">", ">=", "~")
TIMES = ("first_seen", "last_seen")
MAX_TEXT = 1000  # characters


def checked(query: Query) -> Query:
    if query.status not in ("open", "gone", None):
        raise InputError(f"a record's status is open or gone, not {query.status!r}")
    if query.limit is not None and query.limit < 0:
        raise InputError(f"the limit can't be negative: {query.limit}")
    return replace(
        query,
        status=query.status if query.changes_of is None else None,
        text=fold(_text(query.text or "")).strip() or None,
        where=[(_text(name), op, _value(name, op, value)) for name, op, value in query.where],
        after=_text(query.after or ""),
    )


def _text(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise InputError(f"a filter can't be longer than {MAX_TEXT} characters")
    return text.encode(errors="replace").decode()


def _value(name: str, op: str, value: Any) -> Any:
    if op not in OPERATORS:
        raise InputError(f"{op!r} isn't a comparison; use one of {' '.join(OPERATORS)}")
    if name in TIMES:
        return _time(name, op, value)
    if value is None and op not in ("=", "!="):
        raise InputError(f"{name} {op} needs a value")
    if op == "~" or isinstance(value, str | date):
        return _text(str(value))
    if isinstance(value, int) and abs(value) >= 2**63 and value.bit_length() < 1000:
        return float(value)
    if value is None or (isinstance(value, int | float) and abs(value) < 1e300):
        return value
    raise InputError(f"{name} can be compared with text, a number, true, false or null")


def _time(name: str, op: str, value: Any) -> datetime:
    if op == "~":
        raise InputError(f"{name} is a time: compare it with < or >")
    try:
        at = datetime.fromisoformat(str(value))
        return instant(at if at.tzinfo else at.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        raise InputError(f"{name} needs a date or time such as 2026-03-15, not {value!r}") from None
