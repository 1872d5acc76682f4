"""The table of place names, made from GeoNames by scripts/make_gazetteer.py.

It is sorted lines of `key<TAB>kind|area|thousands of people|city<TAB>...`, searched as bytes, so
that it takes no more memory than its text. A code's key is `=TX`, and a region's name is under
`#US.TX`.
"""

import gzip
from bisect import bisect_right
from functools import cache, lru_cache
from typing import NamedTuple

from focuscrawl.clean.spelling import DATA

CITY, ALIAS, DISTRICT, REGION, COUNTRY = "cadrn"
_BLOCK = 2048


class Entry(NamedTuple):
    """One meaning of a name."""

    kind: str
    area: str  # "US" for a country, else its region: "US.TX"
    people: int  # in thousands
    city: str  # in English; empty for a region or a country

    @property
    def country(self) -> str:
        return self.area[:2]

    @property
    def weight(self) -> float:
        """GeoNames' other names include nicknames and old names, so they count for less."""
        return self.people / 5 if self.kind == ALIAS else self.people

    def holds(self, other: "Entry") -> bool:
        return not self.city and self.area in (other.area, other.country)


@cache
def _table() -> tuple[bytes, list[bytes], list[int]]:
    """The text, and the first key and offset of each block."""
    text = gzip.decompress((DATA / "places.tsv.gz").read_bytes())
    starts = [text.rfind(b"\n", 0, at) for at in range(1, len(text), _BLOCK)]
    return text, [text[at : text.find(b"\t", at) + 1] for at in starts], [*starts, len(text)]


def _row(key: str) -> str:
    text, keys, starts = _table()
    wanted = b"\n%b\t" % key.encode(errors="replace")
    block = max(bisect_right(keys, wanted), 1)
    at = text.find(wanted, starts[block - 1], starts[block])
    return "" if at < 0 else text[at + len(wanted) : text.find(b"\n", at + 1)].decode()


@lru_cache(maxsize=2048)
def look_up(key: str) -> tuple[Entry, ...]:
    """The places that have this `place_key`, the likeliest first."""
    row = _row(key)
    cells = (entry.split("|") for entry in row.split("\t")) if row else ()
    entries = (Entry(kind, area, int(people), city) for kind, area, people, city in cells)
    return tuple(sorted(entries, key=lambda entry: -entry.weight))


def region_name(area: str) -> str | None:
    return _row(f"#{area}") or None
