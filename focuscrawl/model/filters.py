"""Reads a filter such as `salary_min>=20000` or `title~any(python, django)`."""

import re
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Any

from focuscrawl.model.errors import InputError
from focuscrawl.model.problems import nearest
from focuscrawl.model.record import HEAD_FIELDS, JOB_FIELDS, LATER_FIELDS, TAIL_FIELDS

Filter = tuple[str, str, Any]  # field, operator, and a value or a tuple of alternatives

OPERATORS = ("=", "!=", "<", "<=", ">", ">=", "~", "!~")
ORDERINGS = ("<", "<=", ">", ">=")
NUMBER_FIELDS = (
    "salary_min", "salary_max", "salary_months", "experience_min", "experience_max",
    "salary_year_min", "salary_year_max",
)  # fmt: skip
DATE_FIELDS = ("date_posted", "valid_through")
TIME_FIELDS = ("first_seen", "last_seen", "closed_at")
STANDARD_FIELDS = (
    *HEAD_FIELDS, *(name for name in JOB_FIELDS if name not in LATER_FIELDS), *TAIL_FIELDS,
    "source", "closed_at", *LATER_FIELDS,
)  # fmt: skip
MAX_ALTERNATIVES = 100

_FILTER = re.compile(r"([^=!<>~]+)([=!<>~]+)(.*)", re.DOTALL)
_ANY = re.compile(r"any\s*[(（](.*)", re.DOTALL | re.IGNORECASE)
_ITEM = re.compile(r"""\s*("[^"]*"|'[^']*'|[^,，]*)\s*(?:[,，]|$)""")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(\.[0-9]{1,30})?")
_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}(?:[.,][0-9]{3})+")
_MOMENT = re.compile(
    r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d)(?::(\d\d)(?::(\d\d)(?:\.\d+)?)?)?"
    r"(Z|[+-]\d\d:?\d\d)?)?)?)?",
    re.ASCII,
)


def parse_filter(text: str) -> Filter:
    """The value is a number, true, false or null unless it is quoted or the field holds text."""
    match = _FILTER.fullmatch(text.strip())
    if not match or (op := "=" if match[2] == "==" else match[2]) not in OPERATORS:
        raise InputError(
            f"{text!r} is not a filter; write a field, one of {' '.join(OPERATORS)} and a value, "
            "such as 'salary_min>=20000'"
        )
    field, value = match[1].strip(), match[3].strip()
    if not value:
        raise InputError(f"the filter {text!r} has no value; `{field}=null` finds blank ones")
    items = [value]
    if listed := _ANY.fullmatch(value):
        items = [item.strip() for item in _ITEM.findall(listed[1][:-1]) if item.strip()]
        if op in ORDERINGS or value[-1] not in ")）" or not 0 < len(items) <= MAX_ALTERNATIVES:
            raise InputError(
                f"in the filter {text[:100]!r}, any(…) goes with =, !=, ~ or !~ and holds 1 to "
                f"{MAX_ALTERNATIVES} values, such as 'title~any(python, django)'"
            )
    values = [one for item in items for one in _values(field.lower(), op, item)]
    return field, op, tuple(values) if len(values) > 1 else values[0]


def is_number(field: str) -> bool:
    return field in NUMBER_FIELDS or field.startswith(("salary_year_min_", "salary_year_max_"))


def _values(field: str, op: str, text: str) -> list[Any]:
    """What the text may stand for in this field."""
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return [text[1:-1]]
    if op.endswith("~"):
        return [text]
    if text.lower() == "null":
        if op in ORDERINGS:
            raise InputError(f"in a filter on {field}, null goes only with = or !=")
        return [None]
    if field in (*DATE_FIELDS, *TIME_FIELDS):
        time_span(field, text)
        return [text]
    numeric = is_number(field)
    # A spreadsheet's cell, or a task's own field of a later field's name, may be either.
    either = not numeric and (field in LATER_FIELDS or field.startswith("source_"))
    if field in STANDARD_FIELDS and not (numeric or either or field == "remote"):
        return [text]
    also = [text] if either and op not in ORDERINGS else []
    if not numeric and text.lower() in ("true", "false"):
        return [text.lower() == "true", *also]
    if field == "remote":
        raise InputError(f"remote is true, false or null, not {text!r}")
    if _GROUPED.fullmatch(text) and not also and (numeric or op in ORDERINGS or "." in text):
        raise InputError(_which_number(field, text))
    if match := _NUMBER.fullmatch(text):
        return [float(text) if match[1] else int(text), *also]
    if numeric:
        raise InputError(f"{field} is a number; write it like 20000, not {text!r}")
    return [text]


def _which_number(field: str, text: str) -> str:
    whole, fraction = re.sub("[.,]", "", text), text.replace(",", ".")
    if fraction.count(".") > 1:
        return f"{field} is a number; write {text} as {whole}"
    small = f"{float(fraction):g}" if fraction.endswith("0") else f"{fraction}0"
    return f"in the filter on {field}, does {text} mean {whole} or {small}? Write one of those"


def time_span(field: str, text: str) -> tuple[datetime, datetime]:
    """Where a year, month, day or time starts, and where the next does. The default zone is UTC."""
    try:
        if not (match := _MOMENT.fullmatch(text)):
            raise ValueError
        parts = [int(part) for part in match.groups()[:6] if part]
        year, month, day, hour, minute, second = parts + [0, 1, 1, 0, 0, 0][len(parts) :]
        zone = datetime.strptime(match[7] or "Z", "%z").tzinfo
        start = datetime(year, month, day, hour, minute, second, tzinfo=zone)
        if len(parts) > 2:
            end = start + timedelta(seconds=(86400, 3600, 60, 1)[len(parts) - 3])
        else:
            years, months = divmod(month - 1 + (12, 1)[len(parts) - 1], 12)
            end = start.replace(year=year + years, month=months + 1)
        return start.astimezone(UTC), end.astimezone(UTC)
    except (ValueError, OverflowError):
        raise InputError(
            f"{field} is a date; write it like 2026-03-12 or 2026-03, not {text[:100]!r}"
        ) from None


def spelled(name: str, known: Collection[str]) -> str:
    """The known field that the name stands for, in any letter case. Else InputError."""
    if name in known:
        return name
    if found := next((one for one in known if one.casefold() == name.casefold()), None):
        return found
    close = nearest(name, known)
    hint = f"did you mean {close!r}?" if close else f"the fields are {', '.join(known)}"
    raise InputError(f"no record has a field {name[:100]!r}; {hint}")
