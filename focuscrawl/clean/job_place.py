"""Where a job is: its first place, and the country that its pay is in."""

import re
from functools import lru_cache
from typing import NamedTuple

from focuscrawl.clean.gazetteer import COUNTRY, look_up
from focuscrawl.clean.places import Place, find_place

_MAX_PLACES = 12


class JobPlace(NamedTuple):
    first: Place
    only_country: str | None  # None if its places are in several


@lru_cache(maxsize=2048)  # a site repeats its few places
def job_place(location: str | None, countries: tuple[str, ...], guess: str) -> JobPlace:
    """`countries` are those that the page's data names. They fill what the location leaves open;
    the `guess`, a country's code, only chooses among places of one name."""
    stated = list(dict.fromkeys(filter(None, map(_country_code, countries[:_MAX_PLACES]))))
    hint = stated[0] if stated else _iso(guess)
    first = (location and find_place(location, hint)) or Place(None, None, None)
    if stated and not any(first):
        first = first._replace(country=stated[0])
    marks = r";| or " if first.city or first.region else r"[;,/]| or | and "  # "USA, Canada"
    pieces = re.split(marks, location or "")[1:_MAX_PLACES]
    others = {place.country for piece in pieces if (place := find_place(piece.strip(), hint))}
    alone = len(stated) < 2 and others <= {first.country, None}
    return JobPlace(first, first.country if alone else None)


def _country_code(text: str) -> str | None:
    place = None if len(text) == 2 and text.isascii() else find_place(text)
    return place.country if place else _iso(text)


def _iso(code: str) -> str | None:
    entries = look_up(f"={code.upper()}") if len(code) == 2 else ()
    return next((entry.country for entry in entries if entry.kind == COUNTRY), None)
