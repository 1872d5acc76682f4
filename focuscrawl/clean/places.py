"""The city, region and country that a location names."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from focuscrawl.clean.gazetteer import ALIAS, COUNTRY, DISTRICT, Entry, look_up, region_name
from focuscrawl.clean.patterns import lazy
from focuscrawl.clean.spelling import place_key

# A name means its largest place if that is so many times the size of any other.
_LEAD_AT_HOME, _LEAD_ABROAD = 10, 7
_CODES = ("UK", "US", "USA", "UAE", "NYC")  # those that are a place by themselves
_NAME_STARTS = (
    "new",
    "little",
    "port",
    "fort",
    "mount",
    "lake",
    "san",
    "santa",
    "st",
    "st.",
    "bad",
)
_NAME_JOINTS = ("de", "del", "di", "do", "da", "des", "du", "sur", "sous", "upon")
_TOWN = 15  # thousands of people: a smaller place's name may be any word

_PLACES = lazy(r"[;；、|\n]| (?:or|oder|ou|&) |或")
_PARTS = lazy(r"[,，/()（）\[\]·•:：>]|\s[-–—]|[-–—]\s|(?<=\b[A-Z]{2})-|(?<=\b[A-Z]{3})-")
_UNSPACED = lazy("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_WORDS = lazy(r"[^\s\d_-]+|\d[^\s-]*")
_STREET = lazy(
    r"\w (?:street|st|road|rd|avenue|ave|drive|dr|lane|boulevard|blvd|way|square|house|building"
    r"|stra(?:ß|ss)e|str|platz|allee|weg)\b"
    r"|\b(?:rue|avenue|boulevard|calle|avenida|via|rua|ul)\b\.? \w",
    re.IGNORECASE,
)
_POSTCODE = lazy(r"\b(?:\d{4,6}|\d{2,3}[- ]\d{2,3}|[A-Z]{1,2}\d[A-Z\d]?(?: \d[A-Z]{2})?)\b")
# Towns bear these names, but in a location they are words.
_ORDINARY = frozenset(
    """remote hybrid home office global national central north south east west northern southern
    eastern western northeast northwest southeast southwest midwest city center centre campus
    downtown university college hospital airport area region metro greater county district field
    virtual various multiple other all any anywhere worldwide international europe asia africa
    america americas pacific atlantic main new time best store plant site work job jobs team sales
    marketing security enterprise commerce industry energy liberal union college park market
    manage normal senior junior temple contract mission summit progress opportunity university
    nord sud ost zentrum centro norte sur sede local mitte stadt land kreis raum zona ville the
    of and in de la en bank hall station early day start open date price police trainer
    march april may june august mars
    中心 中央 中部 东部 西部 南部 北部 全国 高新 开发 工业 经济 大学 市中 城区 新城 合作 资源
    同心 和平 公安 友好 前进 工农 通道 大通 安定 文化 长期 海外""".split()  # noqa: SIM905
)


class Place(NamedTuple):
    city: str | None
    region: str | None
    country: str | None  # ISO 3166-1 alpha-2


class _Name(NamedTuple):
    entries: tuple[Entry, ...]
    code: bool  # such as TX or DE
    whole: bool  # it stands alone between commas
    size: int  # in letters

    @property
    def is_area(self) -> bool:
        """Berlin is a city before it is a state, and Ontario a province before it is a town."""
        top = self.entries[0]
        return not top.city and not any(
            top.holds(each)
            and each.city
            and each.people * (3 if top.kind == COUNTRY else 12) > top.people
            and (top.kind != COUNTRY or each.kind != ALIAS)
            for each in self.entries
        )

    def holds(self, place: Entry) -> bool:
        if place.kind == DISTRICT or self.entries[0].kind == DISTRICT:
            return any(e.holds(place) or e[1::2] == place[1::2] for e in self.entries)
        return any(each.holds(place) for each in self.entries)


@lru_cache(maxsize=2048)  # a site repeats its few places
def find_place(text: str, country: str | None = None) -> Place | None:
    """The first place in a location. A part that the text leaves open is None.

    "Portland, ME" is (Portland, Maine, US), and "Portland" is (Portland, None, US). `country`, an
    ISO code, chooses among places of one name, and never overrules the text.
    """
    for piece in _PLACES.split(text[:400]):
        if (names := list(_names(piece))) and (place := _resolve(names, country)):
            return place
    return None


def names_place(text: str) -> bool:
    """Whether any place is named in a text that is said to be a location."""
    return any(not name.code or name.whole for name in _names(_PLACES.sub(",", text[:400])))


@lru_cache(maxsize=2048)
def is_place(text: str) -> bool:
    """Whether a scrap of text is a place and little else, with no label to say so."""
    if len(text) > 90 or (text.islower() and max(text) < "\u3040"):  # "4 ans" isn't in Belgium
        return False
    names = list(_names(_PLACES.sub(",", text)))
    if not names:
        return False
    share = sum(name.size for name in names) / sum(map(str.isalpha, text))
    whole = [name for name in names if name.whole]
    if len(names) > 1 and any(
        other.holds(each) for one in names for other in names if other is not one
        for each in one.entries if each.city
    ):  # fmt: skip
        return share > (0.3 if whole else 0.6)
    if _POSTCODE.search(text) and any(not name.code for name in whole):
        return share > 0.3
    known = [n for n in names if not n.code and n.entries[0].weight >= _TOWN]
    if not known:  # "Smallville, TX", "USA"
        last = names[-1]
        state = any(e.area[:3] in ("US.", "CA.", "AU.") for e in last.entries)
        return last.code and last.whole and ((state and text.count(",") == 1) or text in _CODES)
    return share > (0.4 if any(name.whole for name in known) else 0.7)


def _names(text: str) -> Iterator[_Name]:
    for number, part in enumerate(_PARTS.split(text)[:12]):
        if not part.isascii():
            for run in _UNSPACED.findall(part):
                yield from _unspaced_names(run)
            part = _UNSPACED.sub(" ", part)
        words = [word for word in _WORDS.findall(_POSTCODE.sub(" ", part)) if word[0] > "9"
                 or word[0] == "'"][:12]  # fmt: skip
        if not words:
            continue
        if len(words) == 1 and len(words[0]) == 2 and number:
            words = [words[0].upper()]  # "Berlin, de"
        if name := _name(words, whole=True):
            yield _or_its_city(name, words)
            continue
        if street := _STREET.search(part):
            after = _POSTCODE.split(part[street.end() :])
            words = _WORDS.findall(after[-1])[:12] if len(after) > 1 else []
        yield from _inner_names(words)


def _name(words: list[str], whole: bool) -> _Name | None:
    text = " ".join(words)
    code = len(text) < 4 and text.isupper() and text.isascii()
    key = f"={text}" if code else place_key(text)
    entries = () if key in _ORDINARY else look_up(key)
    return _Name(entries, code, whole, len(key) - code) if entries else None


def _or_its_city(name: _Name, words: list[str]) -> _Name:
    """GeoNames lists Berlin-Mitte as a town, but it is Berlin."""
    first = _name(words[:1], whole=True) if len(words) > 1 else None
    if first and name.entries[0].city:
        own = name.entries[0]
        if any(e.city and e.area == own.area and e.people > 4 * own.people for e in first.entries):
            return first._replace(size=name.size)
    return name


def _inner_names(words: list[str]) -> Iterator[_Name]:
    """The longest names among other words: "Greater London", "Austin TX"."""
    start, last = 0, None
    while start < len(words):
        stops = range(min(len(words), start + 4), start, -1) if words[start][0].isupper() else ()
        names = ((stop, _name(words[start:stop], whole=False)) for stop in stops)
        stop, name = next(((stop, name) for stop, name in names if name), (start + 1, None))
        if name and name.code:
            fits = last == start or words[start] in _CODES
        else:
            before_code = stop + 1 == len(words) and words[stop].isupper()
            fits = bool(name and (name.entries[0].weight >= _TOWN or before_code))
            fits = fits and not _is_part_of_a_name(words, start, stop, name)
        if name and fits:
            yield name
            start = last = stop
        else:  # what follows "de" belongs to the same unknown name
            is_joined = name and " ".join(words[stop : stop + 1]).lower() in _NAME_JOINTS
            start = stop + 2 if is_joined else start + 1


def _is_part_of_a_name(words: list[str], start: int, stop: int, name: _Name | None) -> bool:
    """Asuncion de Belen isn't Asunción, nor Sophia Antipolis Sofia, nor New Salem Salem."""
    before, after = " ".join(words[start - 1 : start]).lower(), words[stop : stop + 2]
    if before in _NAME_STARTS or (len(after) == 2 and after[0].lower() in _NAME_JOINTS):
        return True
    is_nickname = (
        name is not None and name.entries[0].kind == ALIAS and name.entries[0].people < 1500
    )
    if is_nickname and start and words[start - 1].istitle() and before not in _ORDINARY:
        return True
    return bool(is_nickname and after and after[0].istitle() and not _is_known(after[0]))


def _is_known(word: str) -> bool:
    return word.lower() in _ORDINARY or bool(look_up(place_key(word)))


def _unspaced_names(run: str) -> Iterator[_Name]:
    """The names that a Chinese, Japanese or Korean address starts with."""
    start = 0
    while start < len(run) - 1:
        for stop in range(min(len(run), start + 9), start + 1, -1):
            key = place_key(run[start:stop])
            if key not in _ORDINARY and (entries := look_up(key)):
                break
        else:
            return
        if run[stop : stop + 1] in ("路", "街", "道") or run[stop + 1 : stop + 2] == "路":
            return  # a street that is named after a city
        stop += run[stop : stop + 1] in ("市", "省", "区", "區", "县", "縣", "県", "府")
        yield _Name(entries, False, stop == len(run), stop - start)
        start = stop


def _resolve(names: list[_Name], country: str | None) -> Place | None:
    # "Kent Campus, Leeds": a name that stands alone goes before one among other words.
    alone = any(n.whole and not n.is_area and n.entries[0].people >= _TOWN for n in names)
    for at, name in enumerate(names):
        cities = [each for each in name.entries if each.city]
        if not cities:
            continue
        others = names[max(0, at - 2) : at] + names[at + 1 : at + 4]
        support = [sum(other.holds(city) for other in others) for city in cities]
        if most := max(support):
            held = [city for city, count in zip(cities, support, strict=True) if count == most]
            if name.is_area and not any(
                o.holds(held[0]) and o.entries[0].kind != COUNTRY for o in others
            ):
                continue  # "Washington, USA"
            listed = not any(other.is_area and other.holds(held[0]) for other in others)
            if listed and cities[0].weight > 30 * held[0].weight:  # "Amsterdam, New York"
                return _agreed([cities[0], held[0]])
            return _agreed(_contenders(held, country))
        following = names[at + 1] if at + 1 < len(names) else None
        elsewhere = (
            following and following.is_area and (not following.code or cities[0].people < 50)
        )
        if not name.whole:  # a word that looks like a city abroad
            elsewhere = elsewhere or any(other.is_area and not other.code for other in others)
        if not (name.is_area or elsewhere or (alone and not name.whole and name.size > 3)):
            outer = [e for e in name.entries if not e.city and not any(map(e.holds, cities))]
            return _agreed(_contenders(sorted(cities + outer, key=lambda e: -e.weight), country))
    return _area([name for name in names if name.is_area], country)


def _area(names: list[_Name], country: str | None) -> Place | None:
    if not names:
        return None
    for name in names:
        for entry in name.entries:
            inside = not entry.city and entry.kind != COUNTRY
            if inside and any(other is not name and other.holds(entry) for other in names):
                return _agreed([entry])
    first = names[0]
    if first.code:
        here = [each for each in first.entries if each.country == country]
        return _agreed(here or first.entries)
    if first.entries[0].kind == COUNTRY:
        return _agreed(_contenders([each for each in first.entries if not each.city], country))
    return _agreed(_contenders(first.entries, country))


def _contenders(entries: Sequence[Entry], country: str | None) -> list[Entry]:
    """The meanings that are too large to rule out. `entries` has the likeliest first."""
    here = [e for e in entries if e.country == country and e.weight * 20 > entries[0].weight]
    top, *rest = here or entries
    rest = [each for each in rest if each.kind != ALIAS or each.area != top.area]
    leads = {True: _LEAD_AT_HOME, False: _LEAD_ABROAD}
    return [top, *(e for e in rest if e.weight * leads[e.country == top.country] > top.weight)]


def _agreed(entries: Sequence[Entry]) -> Place | None:
    top = entries[0]
    place = Place(
        (top.city or None) if all(each.city == top.city for each in entries) else None,
        region_name(top.area) if all(each.area == top.area for each in entries) else None,
        top.country if all(each.country == top.country for each in entries) else None,
    )
    return place if any(place) else None
