"""Numbers by which a site says how long a list is."""

import re
from collections.abc import Iterator
from typing import Any

NUMBER = r"\d{1,3}(?:[,.'’ \u00a0\u202f]\d{3}){1,4}(?!\d)|\d{1,15}(?!\d)"

_NUMBER = re.compile(rf"(?<!\d)(?:{NUMBER})")
_TOTAL_KEY = re.compile(
    r"total(?:count|results?|jobs|items|records|elements|hits|found|size|rows|entries|num)?"
    r"|(?:num|nb)(?:found|hits|results)|recordstotal|foundposts"
)
_MORE_KEY = re.compile(r"(?:has|is|show|load)?(?:more|next)(?:pages?|results|items|jobs|posts)?")
_PAGES_KEY = re.compile(r"(?:max(?:num)?|total|num|nb)pages|pagecount|lastpage")


def count_of(number: str) -> int:
    """The value of a match of NUMBER."""
    return int(re.sub(r"\D", "", number))


def largest_count(text: str) -> int | None:
    """The largest number in a text such as "1-20 of 1,234 jobs"."""
    return max(map(count_of, _NUMBER.findall(text)), default=None)


def outer_values(data: Any, levels: int = 3) -> Iterator[tuple[str, Any]]:
    """A JSON reply's values outside its lists, by their keys in lower case without _ and -."""
    inner = []
    for key, value in data.items() if isinstance(data, dict) else ():
        if isinstance(value, dict):
            inner.append(value)
        else:
            yield re.sub("[_-]", "", key[:40].lower()), value
    for value in inner[:20] if levels > 1 else ():
        yield from outer_values(value, levels - 1)


def _stated(data: Any, name: re.Pattern[str]) -> int | None:
    values = (str(value) for key, value in outer_values(data) if name.fullmatch(key))
    return next((int(value) for value in values if value.isdecimal() and len(value) < 16), None)


def total_in(data: Any) -> int | None:
    """How many entries a JSON reply says that its whole list has."""
    return _stated(data, _TOTAL_KEY)


def says_more(data: Any, page: int | None = None) -> bool | None:
    """Whether a JSON reply says that another page follows. None if it doesn't say."""
    for key, value in outer_values(data):
        if isinstance(value, bool) and _MORE_KEY.fullmatch(key):
            return value
    pages = _stated(data, _PAGES_KEY)
    return None if pages is None or page is None else page < pages
