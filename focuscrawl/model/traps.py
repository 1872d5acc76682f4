"""Tells from a URL alone that it belongs to a space of pages that never ends."""

import re
import time
from collections import Counter

MAX_SEGMENTS = 30
MAX_PARAMETERS = 100
YEARS_AHEAD = 2
CALENDAR_YEARS_BACK = 5
OLDEST_ARCHIVE = 1600  # newspapers' archives go back this far

_CALENDAR = re.compile(r"(?<![a-z])(?:i?cal|calend(?:[ae]r|ario|rier)s?|kalender)(?![a-z])")
_MONTH, _DAY = r"(?:0?[1-9]|1[0-2])", r"(?:0?[1-9]|[12]\d|3[01])"
# A date that ends the path. One with a title after it is an article or an event.
_PATH_DATE = re.compile(rf"/(\d{{4}})(?:([-/]){_MONTH}(\2{_DAY})?)?(?:/|\.\w+)?$")
_EVENTS = re.compile(r"/(?:events?|agenda|archives?|schedule)/(?:(?:day|week|month|list)/)?$")
_DATE_VALUE = re.compile(rf"(\d{{4}})(?:(?:[-/.]|%2f){_MONTH}(?!\d).*|(?:0[1-9]|1[0-2])(?:\d\d)?)")
_DATE_NAME = re.compile(r"(?:.*[_-]|cal|event)?(?:date|day|week|month|ym)")
_STEP_NAMES = ("month", "week", "day", "offset")
_PAGE_NAMES = ("page", "p", "pg", "paged", "offset", "start")


def trap(url: str) -> str | None:
    """Why a link that no rule named looks like part of an endless space, or None."""
    path, _, query = url.partition("#")[0].lower().partition("?")
    if path.count("/") > 5 and (reason := _repeats(path.split("/")[3:])):
        return reason
    if query and (reason := _grows(query)):
        return reason
    if query or _PATH_DATE.search(path[-20:]):
        return _calendar("/" + path.split("/", 3)[-1], query)
    return None


def _repeats(segments: list[str]) -> str | None:
    if len(segments) > MAX_SEGMENTS:
        return f"the path is more than {MAX_SEGMENTS} segments deep"
    if len(segments) - len(set(segments)) < 3:
        return None
    for size in range(1, len(segments) // 3 + 1):
        times = 4 if size == 1 else 3  # /name/name/name/ is an owner, a project and its folder
        for start in range(len(segments) - size * times + 1):
            cycle = segments[start : start + size]
            # Runs of numbers are unset filters, or the folders of an id.
            if segments[start : start + size * times] == cycle * times and (
                not all(part.isdigit() or part in ("all", "-") for part in cycle)
                or segments[start : start + size * 12] == cycle * 12
            ):
                return "the path repeats itself"
    return None


def _grows(query: str) -> str | None:
    if "%252525" in query or "amp;amp;" in query or query.count("?") > 3:
        return "the query holds itself, over and over"
    if query.count("&") < 2:
        return None
    pairs = [pair for pair in query.split("&") if pair]
    if len(pairs) > MAX_PARAMETERS:
        return f"the query has more than {MAX_PARAMETERS} parameters"
    names = Counter(pair.partition("=")[0] for pair in pairs)
    if len(names) < len(pairs):
        # A site that appends `&page=3` to the current URL is paging all the same.
        same = Counter(pair for pair in pairs if "%5b" not in pair and "[" not in pair)
        backwards = any(
            same[pair] > 1 and names[name] > 2
            for pair in same
            if (name := pair.partition("=")[0]) in _PAGE_NAMES
        )
        if backwards or max(same.values(), default=0) > 3:
            return "the query repeats a parameter"
    return None


def _calendar(path: str, query: str) -> str | None:
    named = _CALENDAR.search(f"{path}?{query}") is not None
    years = []
    if (
        (match := _PATH_DATE.search(path))
        and (
            match[3]
            or (match[2] and (named or _EVENTS.search(path[: match.start() + 1])))
            # A bare number after /calendar/ may be an event's id.
            or (named and path[: match.start()].endswith("/year"))
        )
    ):
        years.append(int(match[1]))
    values = dict(pair.partition("=")[::2] for pair in query.split("&"))
    for name, value in values.items():
        if not value[-1:].isdigit() or not value.isascii() or len(value) > 40:
            continue
        dated = _DATE_NAME.fullmatch(name) or (named and name in ("d", "m", "start", "from"))
        if dated and (match := _DATE_VALUE.fullmatch(value)):
            if not re.search("end|to|until|max|min|expir", name):  # the open end of a filter
                years.append(int(match[1]))
        elif dated and named and len(value) == 10 and value.isdigit():
            years.append(time.gmtime(int(value)).tm_year)
        elif name in ("year", "y") and value.isdigit() and len(value) == 4:
            if named or "month" in values:
                years.append(int(value))
        elif named and name in _STEP_NAMES and re.fullmatch(r"-?(?:[4-9]\d\d|\d{4})", value):
            return "a calendar page hundreds of steps from today"
    if years:
        now = time.gmtime().tm_year
        oldest = now - CALENDAR_YEARS_BACK if named and "archiv" not in path else OLDEST_ARCHIVE
        # Without the word, a year far outside ours is an id, or in another era's count.
        for year in years:
            if now + YEARS_AHEAD < year and (named or year < now + 100):
                return f"a calendar page for the year {year}"
            if year < oldest and (named or (query and year >= OLDEST_ARCHIVE - 100)):
                return f"a calendar page for the year {year}"
    return None
