"""Turns a query's filters into plain tests, so that both databases are asked the same thing."""

import operator
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from focuscrawl.model.errors import InputError
from focuscrawl.model.filters import (
    DATE_FIELDS,
    OPERATORS,
    ORDERINGS,
    STANDARD_FIELDS,
    TIME_FIELDS,
    Filter,
    time_span,
)
from focuscrawl.stores.likeness import fold
from focuscrawl.stores.stored import stamp

MAX_TEXT = 1000  # characters
MAX_WORDS = 20
CASE_MATTERS = ("id", "task", "url", "duplicate_of", "search")

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_WORDS = re.compile(r'["“]([^"”]+)["”]|(\S+)')
_DAY_OR_MONTH = re.compile(r"\d{4}-\d\d(?:-\d\d)?")

Test = dict[str, Any]  # by operator: = < <= > >=, or ~ with a regular expression. All must hold


class Term(NamedTuple):
    """A field passes one of the tests or, if negated, none. Times are text, as in exports."""

    name: str
    negated: bool
    tests: list[Test]

    def holds(self, value: Any) -> bool:
        """As in MongoDB: only values of one type compare, and a list does if an item does."""
        items = (value or [None]) if isinstance(value, list) else [value]
        return self.negated != any(
            all(any(_compares(item, op, wanted) for item in items) for op, wanted in test.items())
            for test in self.tests
        )


@dataclass(slots=True)
class Selection:
    """One task's part of a `Query`, as a backend takes it."""

    task: str
    status: str | None
    changes_of: int | None
    unique: bool
    words: Sequence[str]  # folded
    terms: Sequence[Term]
    source: str | None
    after: str
    up_to: str | None
    prior: bool = False  # `changes_of` means each record's change before its last


def passes(row: dict[str, Any], terms: Iterable[Term]) -> bool:
    return all(term.holds(row.get(term.name)) for term in terms)


def _compares(value: Any, op: str, wanted: Any) -> bool:
    if type(value) is not type(wanted) and {type(value), type(wanted)} != {int, float}:
        return False
    if op == "~":
        return re.search(wanted, value) is not None
    return value == wanted if op == "=" else _ORDERS[op](value, wanted)


def words_of(text: str | None) -> list[str]:
    """Of a search. Words in quotes stay together."""
    words = [phrase or word for phrase, word in _WORDS.findall(fold(checked_text(text or "")))]
    if len(words) > MAX_WORDS:
        raise InputError(f"a search can't have more than {MAX_WORDS} words")
    return words


def checked_text(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise InputError(f"a filter can't be longer than {MAX_TEXT} characters")
    return text.encode(errors="replace").decode()


def terms_of(filters: Iterable[Filter]) -> list[Term]:
    terms = []
    for name, op, value in filters:
        if op not in OPERATORS:
            raise InputError(f"{op!r} isn't a comparison; use one of {' '.join(OPERATORS)}")
        values = value if isinstance(value, tuple) else [value]
        tests = [_test(name, op.lstrip("!"), one) for one in values]
        terms.append(Term(checked_text(name), op.startswith("!"), tests))
    return terms


def _test(name: str, op: str, value: Any) -> Test:
    if value is None:
        if op != "=":
            raise InputError(f"{name} {op} needs a value")
        return {op: None}
    if name in TIME_FIELDS:
        if op == "~":
            raise InputError(f"{name} is a time: compare it with =, < or >")
        return _within(op, *map(stamp, time_span(name, str(value))))
    if op == "~" or isinstance(value, str | date):
        return _text_test(name, op, checked_text(str(value)))
    if isinstance(value, int) and abs(value) >= 2**63 and value.bit_length() < 1000:
        return {op: float(value)}
    if isinstance(value, int | float) and abs(value) < 1e300:
        return {op: value}
    raise InputError(f"{name} can be compared with text, a number, true, false or null")


def _text_test(name: str, op: str, text: str) -> Test:
    if op == "~":
        return {"~": _any_case(text)}
    if name in DATE_FIELDS:
        return _within(op, text, f"{text}~")  # "~" sorts after whatever may follow in a date
    if name not in STANDARD_FIELDS and _DAY_OR_MONTH.fullmatch(text):
        later = r"(?:-[0-9]{2})?(?:[T ][0-9]{2}:.*)?"
        return {"~": rf"\A{text}{later}$"} if op == "=" else _within(op, text, f"{text}~")
    if op in ORDERINGS or name in CASE_MATTERS or text.lower() == text.upper():
        return {op: text}
    return {"~": rf"\A{_any_case(text)}(?![\s\S])"}


def _within(op: str, start: str, end: str) -> Test:
    spans = {"<": {"<": start}, "<=": {"<": end}, ">": {">=": end}, ">=": {">=": start}}
    return spans.get(op, {">=": start, "<": end})


def _any_case(text: str) -> str:
    """A pattern that Python and MongoDB read alike, which their own flags for case are not."""
    parts = []
    for letter in text:
        forms = {letter, letter.lower(), letter.upper(), letter.upper().lower()}
        single = "".join(sorted(form for form in forms if len(form) == 1))
        parts.append(f"[{single}]" if len(single) > 1 else literal(letter))
    return "".join(parts)


def literal(text: str) -> str:
    return re.escape(text).replace("\0", r"\x00")
