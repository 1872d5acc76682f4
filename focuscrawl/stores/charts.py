"""Sums up a sample of records for the monitor's charts."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from statistics import median
from typing import Any

SAMPLE = 5000  # ids are hashes, so the first in id order are a fair sample
BINS = 12  # about
TOP_LOCATIONS = 15
TOP_SALARY_GROUPS = 8
MAX_DAYS, MAX_WEEKS = 90, 104  # a longer span is counted in the next unit


def draw(records: Iterable[dict[str, Any]], total: int) -> dict[str, Any]:
    """Counts are those of the sample: `sampled` of `total` records.

    salaries: [{currency, period, count, median, bins: [{low, high, count}]}], commonest first
    locations: [{location, count}], commonest first
    postings: [{date, count}], oldest first, one for each `postings_by` (day, week, month) with any
    """
    sampled = 0
    pay: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    places: Counter[str] = Counter()
    days: list[date] = []
    for record in records:
        sampled += 1
        ends = [record.get("salary_min"), record.get("salary_max")]
        amounts = [end for end in ends if isinstance(end, int | float) and 0 < end < 1e15]
        currency, period = record.get("salary_currency"), record.get("salary_period")
        if amounts:
            pay[str(currency or ""), str(period or "")].append(sum(amounts) / len(amounts))
        if record.get("location"):
            places[str(record["location"])] += 1
        with suppress(ValueError):
            days.append(date.fromisoformat(str(record.get("date_posted"))[:10]))
    groups = sorted(pay.items(), key=lambda group: (-len(group[1]), group[0]))
    unit, postings = _postings(days)
    return {
        "total": total,
        "sampled": sampled,
        "salaries": [
            {
                "currency": currency or None,
                "period": period or None,
                "count": len(amounts),
                "median": median(amounts),
                "bins": _bins(sorted(amounts)),
            }
            for (currency, period), amounts in groups[:TOP_SALARY_GROUPS]
        ],
        "locations": [{"location": p, "count": n} for p, n in places.most_common(TOP_LOCATIONS)],
        "postings": [{"date": day.isoformat(), "count": n} for day, n in sorted(postings.items())],
        "postings_by": unit,
    }


def _bins(amounts: list[float]) -> list[dict[str, float]]:
    """Bins of a round width. The last one stretches to take in the highest 2%."""
    low, high = amounts[0], amounts[len(amounts) * 98 // 100]
    rough = max((high - low) / BINS, 1)
    power = 10 ** math.floor(math.log10(rough))
    width = next(power * step for step in (1, 2, 5, 10) if power * step >= rough)
    first, last = int(low // width), int(high // width)
    counts = Counter(min(int(amount // width), last) for amount in amounts)
    bins = [
        {"low": n * width, "high": (n + 1) * width, "count": counts[n]}
        for n in range(first, last + 1)
    ]
    bins[-1]["high"] = max(bins[-1]["high"], amounts[-1])
    return bins


def _postings(days: list[date]) -> tuple[str, Counter[date]]:
    span = (max(days) - min(days)).days if days else 0
    if span <= MAX_DAYS:
        return "day", Counter(days)
    if span <= MAX_WEEKS * 7:
        return "week", Counter(day - timedelta(day.weekday()) for day in days)
    return "month", Counter(day.replace(day=1) for day in days)
