"""Turns validation errors into sentences that name a key and never repeat a secret."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from focuscrawl.model.base import Section
from focuscrawl.model.errors import InputError, redact

Key = tuple[str | int, ...]

UNKNOWN_KEY = "unknown key"
REQUIRED = "this key is required"
_EXPECTED = {
    "string_type": "text",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "float_type": "a number",
    "float_parsing": "a number",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "list_type": "a list",
    "tuple_type": "a list",
    "dict_type": "a mapping (key: value)",
    "model_type": "a mapping (key: value)",
    "model_attributes_type": "a mapping (key: value)",
}
# Pydantic puts the name of a union's member among the keys.
_MEMBER = re.compile(r"<\w+>|\[key\]|[a-z-]+\[.*\]|str|int|float|bool|constrained-\w+")


class Problem(NamedTuple):
    line: int | None
    key: str  # such as `limits.delay` or `seeds[2].url`; empty if it is about the whole file
    message: str


class TaskFileError(InputError):
    """All that is wrong with a task file. Its text has one `FILE:LINE: key: message` a line."""

    def __init__(self, label: str, problems: Iterable[Problem]) -> None:
        self.label = label
        clean = (Problem(line, redact(key), redact(why)) for line, key, why in problems)
        self.problems = sorted(dict.fromkeys(clean), key=lambda problem: problem.line or 0)
        super().__init__(label, self.problems)

    def __str__(self) -> str:
        return "\n".join(
            ": ".join(filter(None, (f"{self.label}:{line}" if line else self.label, key, message)))
            for line, key, message in self.problems
        )


def nearest(word: str, names: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The name that a mistyped word most likely stands for."""
    by_lower = {name.lower(): name for name in names}
    found = get_close_matches(word.lower()[:100], by_lower, n=1, cutoff=cutoff)
    return by_lower[found[0]] if found else None


def explain(error: ValidationError) -> list[tuple[Key, str]]:
    """Each problem's key and message."""
    found: list[tuple[Key, str, str | None]] = []
    for detail in error.errors(include_url=False):
        *parents, last = detail["loc"] or ("<root>",)
        key = tuple(part for part in parents if not _is_member(part))
        if detail["type"] in ("extra_forbidden", "missing") or not _is_member(last):
            key += (last,)
        expected = _EXPECTED.get(detail["type"])
        if detail["type"] == "literal_error" and _is_member(last):  # one choice among other shapes
            expected = detail["ctx"]["expected"]
        found.append((key, _message(detail), expected))

    # Of a union's members, the one that had the right shape tells what is wrong.
    told = {key for key, _, expected in found if expected is None}
    told |= {key[:size] for key, _, _ in found for size in range(len(key))}
    shapes: dict[Key, dict[str, None]] = {}
    for key, _, expected in found:
        if expected and key not in told:
            shapes.setdefault(key, {})[expected] = None
    problems = [(key, message) for key, message, expected in found if expected is None]
    problems += [(key, f"should be {', or '.join(kinds)}") for key, kinds in shapes.items()]
    return list(dict.fromkeys(problems))


def _is_member(part: str | int) -> bool:
    return isinstance(part, str) and (
        _MEMBER.fullmatch(part) is not None or part in _section_names()
    )


def _section_names() -> set[str]:
    return {section.__name__ for section in Section.__subclasses__()}


def _message(detail: ErrorDetails) -> str:
    kind, context = detail["type"], detail.get("ctx", {})
    if kind == "extra_forbidden":
        return UNKNOWN_KEY
    if kind == "missing":
        return REQUIRED
    if kind == "too_short" and context["min_length"] == 1:
        return "should not be empty"
    message = re.sub(r"^(?:Value error, |Assertion failed, |Input )", "", detail["msg"])
    if kind == "literal_error" and isinstance(detail["input"], str):
        close = nearest(detail["input"], re.findall(r"'(.*?)'", context["expected"]))
        return f"{message}; did you mean {close!r}?" if close else message
    return message
