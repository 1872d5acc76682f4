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
TOP = 15  # of a ranking, which then says how many it leaves out
MAX_DAYS, MAX_WEEKS = 90, 104  # a longer span is counted in the next unit


Row = dict[str, Any]


def draw(records: Iterable[Row], total: int, currency: str = "") -> dict[str, Any]:
    """The fields of the API's `Charts`, but for the openings. Counts are those of the sample.

    With a `currency`, the records have their yearly pay converted into it.
    """
    sample = list(records)
    days = Counter(day for record in sample if (day := _day(record.get("date_posted"))))
    unit = _unit(min(days), max(days)) if days else "day"
    postings = Counter(_period(day, unit) for day in days.elements())
    skills = Counter(
        skill
        for record in sample
        if isinstance(record.get("skills"), list)
        for skill in dict.fromkeys(map(str, record["skills"]))
    )
    return {
        "total": total,
        "sampled": len(sample),
        "salaries": _salaries(sample),
        **_locations(sample),
        **_pay_by_city(sample, currency),
        "skills": [{"skill": name, "count": n} for name, n in _commonest(skills)[:TOP]],
        "other_skills": max(len(skills) - TOP, 0),
        "postings": [{"date": day.isoformat(), "count": n} for day, n in sorted(postings.items())],
        "postings_by": unit,
    }


def openings(records: Iterable[Row], scale: float) -> dict[str, Any]:
    """How many were open at the end of each period. Each stands for `scale` records."""
    moves: Counter[date] = Counter()
    for record in records:
        first, last = (date.fromisoformat(record[n][:10]) for n in ("first_seen", "last_seen"))
        moves[first] += 1
        if record["status"] == "open":
            moves[last] += 0  # the chart goes on to the latest run
        else:
            moves[max(_day(record.get("closed_at")) or last, first)] -= 1
    counts: dict[date, int] = {}
    unit, now = _unit(min(moves), max(moves)) if moves else "day", 0
    start = min(moves, default=date.min)
    for passed in range((max(moves) - start).days + 1 if moves else 0):
        day = start + timedelta(passed)
        counts[_period(day, unit)] = now = now + moves[day]
    points = [{"date": day.isoformat(), "count": round(n * scale)} for day, n in counts.items()]
    return {"openings": points, "openings_by": unit, "openings_sampled": scale > 1}


def _commonest(counts: Counter[Any]) -> list[tuple[Any, int]]:
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


def _rest(ranked: list[tuple[Any, int]]) -> dict[str, int]:
    return {"groups": len(ranked[TOP:]), "count": sum(count for _, count in ranked[TOP:])}


def _texts(record: Row, *names: str) -> tuple[str, ...]:
    return tuple(str(record.get(name) or "") for name in names)


def _middle(record: Row, low: str, high: str) -> float | None:
    ends = [record.get(low), record.get(high)]
    amounts = [end for end in ends if isinstance(end, int | float) and 0 < end < 1e15]
    return sum(amounts) / len(amounts) if amounts else None


def _salaries(sample: list[Row]) -> list[Row]:
    """Every currency and period, commonest first."""
    pay: defaultdict[tuple[str, ...], list[float]] = defaultdict(list)
    for record in sample:
        if amount := _middle(record, "salary_min", "salary_max"):
            pay[_texts(record, "salary_currency", "salary_period")].append(amount)
    return [
        {
            "currency": currency or None,
            "period": period or None,
            "count": len(amounts),
            "median": median(amounts),
            "bins": _bins(sorted(amounts)),
        }
        for (currency, period), amounts in sorted(pay.items(), key=lambda g: (-len(g[1]), g[0]))
    ]


def _locations(sample: list[Row]) -> dict[str, Any]:
    """By city. A record that has none counts under its place as it is written."""
    places: Counter[tuple[str, bool, str]] = Counter()
    for record in sample:
        city, country, written = _texts(record, "city", "country", "location")
        if city or written:
            places[(city, True, country) if city else (written, False, "")] += 1
    ranked = _commonest(places)
    locations = [
        {"location": name, "count": count}
        | ({"is_city": True, "country": country or None} if is_city else {})
        for (name, is_city, country), count in ranked[:TOP]
    ]
    return {"locations": locations, "other_locations": _rest(ranked)}


def _pay_by_city(sample: list[Row], into: str) -> dict[str, Any]:
    """The groups with the most jobs, by currency and then by pay."""
    pay: defaultdict[tuple[str, ...], list[float]] = defaultdict(list)
    ends = "salary_year_min", "salary_year_max"
    for record in sample:
        city, country, currency = _texts(record, "city", "country", "salary_currency")
        converted = _middle(record, *(f"{end}_{into.lower()}" for end in ends)) if into else None
        if city and (amount := converted or _middle(record, *ends)):
            pay[city, country, into if converted else currency].append(amount)
    ranked = _commonest(Counter({group: len(amounts) for group, amounts in pay.items()}))
    groups = [
        {
            "city": city,
            "country": country or None,
            "currency": currency or None,
            "count": count,
            "median": median(pay[city, country, currency]),
        }
        for (city, country, currency), count in ranked[:TOP]
    ]
    groups.sort(key=lambda group: (group["currency"] or "~", -group["median"]))
    return {"pay_by_city": groups, "other_pay_by_city": _rest(ranked)}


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


def _day(value: Any) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(str(value)[:10])
    return None


def _unit(first: date, last: date) -> str:
    span = (last - first).days
    return "day" if span <= MAX_DAYS else "week" if span <= MAX_WEEKS * 7 else "month"


def _period(day: date, unit: str) -> date:
    """Its first day."""
    if unit == "week":
        return day - timedelta(day.weekday())
    return day.replace(day=1) if unit == "month" else day
