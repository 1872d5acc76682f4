"""A job's pay as a yearly amount."""

import math
import tomllib
from functools import cache
from typing import Any

from focuscrawl.clean.numbers import Number, tidy
from focuscrawl.clean.spelling import DATA

PER_YEAR = {"hour": 2080, "day": 260, "week": 52, "month": 12, "year": 1}
# Of a currency's `year`. Beyond these, the page has the period or the amount wrong.
_LEAST, _MOST = 1 / 40, 100
_LEAST_IN_ANY = 200


@cache
def _scales() -> dict[str, Any]:
    return tomllib.loads((DATA / "pay.toml").read_text("utf-8"))


def sure_period(
    low: Number, high: Number, currency: str | None, months: Number | None
) -> str | None:
    """The period that an amount must have, if only one is believable."""
    if (year := _scales()["year"].get(currency)) is None:
        return None
    if high >= year and low >= year / 2:
        return "year"
    if months and high < year / 2:
        return "month"
    least, most = _scales()["hour"].get(currency, (0, 0))
    # A whole number may be thousands with its "k" left out.
    most *= 2 if low % 1 or high % 1 else 1
    return "hour" if least <= low and high <= most else None


def yearly(
    low: Number | None,
    high: Number | None,
    currency: str | None,
    period: str,
    months: Number | None,
) -> tuple[Number | None, Number | None]:
    """Both ends for a full-time year. Neither, if no job pays that little or that much."""
    times = months if period == "month" and months and months >= 12 else PER_YEAR[period]
    first, last = (end and tidy(round(end * times, 2)) for end in (low, high))
    year = _scales()["year"].get(currency)
    least, most = (year * _LEAST, year * _MOST) if year else (_LEAST_IN_ANY, math.inf)
    if not least <= (last or first or 0) <= most:
        return None, None
    return first or None, last or None
