"""The geometry of the charts, in percent of a chart's width and height. Templates draw it."""

import math
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from focuscrawl.web.schemas import Postings, Sample

MAX_BARS = 120
HOVER_STEPS = 40


class Curve(NamedTuple):
    top: int  # the value at the top edge
    line: str  # an SVG path, in a box of 100 by 100
    area: str
    spots: list[tuple[float, float, int, int]]  # x, width, ms since the start, and the value then


def ceiling(value: float) -> int:
    """A round number that is no smaller, and whose half is whole too."""
    power = 10 ** math.floor(math.log10(max(value, 1)))
    rounds = (round(power * step) for step in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10))
    return next(top for top in rounds if top >= max(value, 2) and not top % 2)


def curve(samples: Sequence[Sample], name: str) -> Curve:
    start, span = samples[0].at, max(samples[-1].at - samples[0].at, 1)
    # Another manager's sample may be a little later than the run's last.
    points = [(min(sample.at - start, span), getattr(sample, name)) for sample in samples]
    top = ceiling(max(value for _, value in points))
    line = "M" + "L".join(f"{at / span * 100:.2f},{100 - v / top * 100:.2f}" for at, v in points)
    nearest = (
        min(points, key=lambda point: abs(point[0] - span * step / (HOVER_STEPS - 1)))
        for step in range(HOVER_STEPS)
    )
    width = 100 / HOVER_STEPS
    spots = [(step * width, width, *point) for step, point in enumerate(nearest)]
    return Curve(top, line, f"{line}V100H0Z", spots)


def timeline(postings: Sequence[Postings], unit: str) -> list[tuple[str, int]]:
    """The latest days, weeks or months in a row, with those that had no posting."""
    counts = {posting.date: posting.count for posting in postings}
    found: list[tuple[str, int]] = []
    if counts:
        first, day = date.fromisoformat(min(counts)), date.fromisoformat(max(counts))
        while True:
            found.append((day.isoformat(), counts.get(day.isoformat(), 0)))
            if day <= first or len(found) == MAX_BARS:
                break
            day -= timedelta(7 if unit == "week" else 1)
            day = day.replace(day=1) if unit == "month" else day
    return found[::-1]
