"""The result of one check."""

import re
from typing import Literal, NamedTuple


class Finding(NamedTuple):
    level: Literal["ok", "warning", "error"]  # an error stops crawls or loses work
    check: str  # for scripts, such as "redis.eviction"
    message: str
    fix: str | None = None


def ok(check: str, message: str) -> Finding:
    return Finding("ok", check, message)


def warning(check: str, message: str, fix: str) -> Finding:
    return Finding("warning", check, message, fix)


def error(check: str, message: str, fix: str) -> Finding:
    return Finding("error", check, message, fix)


def major(version: str) -> int:
    found = re.match(r"\d+", version)
    return int(found[0]) if found else 0
