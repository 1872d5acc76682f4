"""Reads a condition such as `salary_min>=20000`."""

import re
from typing import Any

from focuscrawl.model.errors import InputError
from focuscrawl.model.record import HEAD_FIELDS, JOB_FIELDS, TAIL_FIELDS

NUMBER_FIELDS = ("salary_min", "salary_max", "salary_months", "experience_min", "experience_max")
STANDARD_FIELDS = (*HEAD_FIELDS, *JOB_FIELDS, *TAIL_FIELDS)

_CONDITION = re.compile(r"\s*([^\s=!<>~][^=!<>~]*?)\s*([=!<>~]+)\s*(.*?)\s*", re.DOTALL)
_OPERATORS = ("=", "!=", "<", "<=", ">", ">=", "~")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(\.[0-9]{1,30})?")
_DATE_FIELDS = ("date_posted", "valid_through", "first_seen", "last_seen")
_DATE = re.compile(r"\d{4}(?:-(?:0[1-9]|1[0-2])(?:-[0-3]\d(?:T[\d:.]+Z?)?)?)?")


def parse_filter(text: str) -> tuple[str, str, Any]:
    """Field, operator and value. The value is a number, true, false or null unless it is quoted."""
    match = _CONDITION.fullmatch(text)
    if not match or (op := "=" if match[2] == "==" else match[2]) not in _OPERATORS:
        raise InputError(
            f"{text!r} is not a filter; write a field, one of {' '.join(_OPERATORS)} and a value, "
            "such as 'salary_min>=20000'"
        )
    field, value = match[1], match[3]
    if not value:
        raise InputError(f"the filter {text!r} has no value; `{field}=null` finds blank ones")
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return field, op, value[1:-1]
    if op == "~":
        return field, op, value
    if value.lower() == "null":
        if op not in ("=", "!="):
            raise InputError(f"in the filter {text!r}, null goes only with = or !=")
        return field, op, None
    return field, op, _value(field, value)


def _value(field: str, text: str) -> Any:
    if field in _DATE_FIELDS and not _DATE.fullmatch(text):
        raise InputError(f"{field} is a date; write it like 2026-03-12, not {text!r}")
    if field in STANDARD_FIELDS and field not in (*NUMBER_FIELDS, "remote"):
        return text
    if field not in NUMBER_FIELDS and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if field == "remote":
        raise InputError(f"remote is true, false or null, not {text!r}")
    if match := _NUMBER.fullmatch(text):
        return float(text) if match[1] else int(text)
    if field in NUMBER_FIELDS:
        raise InputError(f"{field} is a number; write it like 20000, not {text!r}")
    return text
