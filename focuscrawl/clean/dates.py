"""Dates as job sites write them: absolute, without a year, or relative to the fetch."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import NamedTuple

from focuscrawl.clean.numbers import END, LETTER, START, language, uses_point
from focuscrawl.clean.patterns import lazy
from focuscrawl.clean.relative import relative_day
from focuscrawl.clean.text import phrase


class Day(NamedTuple):
    date: date
    relative: bool = False  # worked out from "3 days ago" or the like


_BUDDHIST = 543  # years by which that era is ahead
_PERSIAN_EPOCH = 226_529

_ISO = lazy(r"(\d{4})-(\d\d)-(\d\d)(?!\d)")
_EPOCH = lazy(r"(?:/date\()?(\d{9,10})(?:\d{3}|\d{6})?(?:\.\d+)?(?:[+-]\d{4})?(?:\)/)?")
_COMPACT = lazy(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:t?\d{4,6}z?)?")
_YEAR_FIRST = lazy(r"(?<![\d.])(\d{4}) ?(?:[-/.年년]) ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d(?!\d:))")
_ERA = lazy(r"(令和|民國|民国)? ?(?<!\d)(\d{1,3}) ?[年년/.] ?(\d\d?) ?([月월/.]) ?(\d\d?)(?!\d)")
_YEAR_LAST = lazy(r"(?<![\d.:])(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?![\d:])")
_EASTERN = lazy(r"(?<!\d)(\d\d?) ?[月월] ?(\d\d?)(?!\d)")
_NO_YEAR = lazy(r"(?<![\d.:/$£€-])(\d\d?)([-/.]) ?(\d\d?)(?![\d/%k-]|[.:]\d)(\.?)")
_VIETNAMESE = lazy(r"(\d\d?) (?:tháng|thg) (\d\d?)(?:,| năm)? (\d{4})")
_CLOCK = lazy(
    r"(?<!\d)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?(?:utc|gmt"
    r"|[a-z]{1,2}[sd]t))?(?: ?[+-]\d\d:?\d\d)?"
)
_NAME = f"([{LETTER}]{{3,12}})"
_ORDINAL = r"(?:st|nd|rd|th|er|º|°|o|e|\.)?"
_DAY_NAME = lazy(
    rf"(?<![\d.])(\d\d?){_ORDINAL}[ /-]?(?:(?:of|de|di) )?{_NAME}\.?"
    r"(?:(?:[ ,/-]{0,2}| del? )(\d{4})(?!\d)|(?:[/-]|,? '|,? (?=\d\d$)|(?=\d\d$))(\d\d)(?!\d))?"
)
_NAME_DAY = lazy(
    rf"{START}{_NAME}\.?[ /-]{{0,2}}(\d\d?)(?!\d){_ORDINAL}{END}(?:[ ,/-]{{1,3}}(\d{{4}})(?!\d)"
    r"|, '?(\d\d)$)?"
)
_YEAR_NAME = lazy(rf"(?<!\d)(\d{{4}})\.?[ /-]{_NAME}\.?[ /-](\d\d?)(?!\d)")
_ENGLISH = "january february march april may june july august september october november december"
_MONTHS = {
    name[:size]: number for number, name in enumerate(_ENGLISH.split(), 1) for size in (3, 4, 9)
}
# Earlier languages win where two give one name to different months.
_LANGUAGES = ("de", "fr", "es", "pt", "it", "nl", "pl", "cs", "sk", "ru", "uk", "tr", "sv", "da",
              "nb", "fi", "ro", "hu", "id", "el", "de_AT")  # fmt: skip
_NOT_MONTHS = frozenset({"day", "days", "hour", "hours", "week", "weeks", "month", "months", "year",
                         "years", "minute", "minutes", "mins", "posted", "listed", "active",
                         "updated", "ago"})  # fmt: skip
_DEADLINE = lazy(
    r"clos(?:es|ing)|deadline|expir|apply b|until|\bends\b|截止|有效期|締切|마감|frist"
    r"|\bbis\b|jusqu|hasta|scade"
)
# Chinese sites give only the time for what was posted today.
_TIME_ONLY = lazy(r"(?:发布|更新)于 ?\d\d?:\d\d|\d\d?:\d\d ?(?:发布|更新)")
_EASTERN_TEXT = lazy("[ぁ-鿿가-힣]")


def parse_date(text: str, fetched_at: datetime, lang: str | None = None) -> date | None:
    """The day that the text names, or None.

    Relative dates and those without a year count from `fetched_at`, in its own time zone. `lang` is
    the page's language tag. It settles whether 03/04/2026 is in March.
    """
    day = read_day(text, fetched_at, lang)
    return day.date if day else None


def read_day(
    value: object, now: datetime, lang: str | None = None, ahead: bool = False
) -> Day | None:
    """Read text or an epoch time. With `ahead`, as for a deadline, a date may lie in the future."""
    if isinstance(value, int | float) and 0 < value < 1e17:
        value = str(int(value))
    if not isinstance(value, str):
        return None
    if not isinstance(now, datetime):
        now = datetime(now.year, now.month, now.day, 12, tzinfo=UTC)
    try:
        day = _read(value, now, lang, ahead)
    except (ValueError, OverflowError):
        return None
    # Sites write the epoch, year 1 or year 9999 when they have no date.
    if (
        day is None
        or not 1000 < day.date.year < 2200
        or date(1969, 12, 31) <= day.date < date(1971, 1, 1)
    ):
        return None
    return None if day.date in (date(1900, 1, 1), date(1899, 12, 30)) else day


def _read(text: str, now: datetime, lang: str | None, ahead: bool) -> Day | None:
    if match := _ISO.match(text):
        return Day(_from_calendar(match, lang))
    text = phrase(text)
    if match := _COMPACT.fullmatch(text):
        return Day(date(int(match[1]), int(match[2]), int(match[3])))
    if match := _EPOCH.fullmatch(text):
        seconds = int(match[1]) if len(match[0].partition(".")[0]) != 12 else int(match[0][:9])
        return Day(datetime.fromtimestamp(seconds, now.tzinfo or UTC).date())
    if day := _numeric(text, now, lang, ahead):
        return Day(day)
    if _TIME_ONLY.fullmatch(text):
        return Day(now.date(), True)
    text = text.partition(" ago by ")[0] + " ago" if " ago by " in text else text
    plain = " ".join(_CLOCK.sub(" ", text).split())
    ahead = ahead or bool(_DEADLINE.search(text))
    if day := _named(
        plain, now, ahead, _MONTHS if language(lang) in ("", "en", "zh") else _months(lang)
    ):
        return Day(day)
    is_relative, day = relative_day(text, now, ahead)
    if is_relative:
        return Day(day, True) if day else None
    day = _without_year(plain, now, lang, ahead)
    if day is None and any(match[2] not in _NOT_MONTHS for match in _DAY_NAME.finditer(plain)):
        day = _named(plain, now, ahead, _all_months())
    return Day(day) if day else None


def _from_calendar(match: re.Match[str], lang: str | None) -> date:
    """The day for a year, month and day, which may be of the Buddhist or the Persian calendar."""
    year, month, day = map(int, match.groups())
    if language(lang) in ("fa", "ps") and 1300 <= year < 1500:
        if not (1 <= month <= 12 and 1 <= day <= 30 + (month < 7)):
            raise ValueError("no such day")
        # Eight years in 33 are leap years. The first six months have 31 days, the next five 30.
        days = 365 * year + (8 * year + 21) // 33 + 30 * (month - 1) + min(month - 1, 6) + day
        return date.fromordinal(days + _PERSIAN_EPOCH)
    return date(year - _BUDDHIST if 2500 < year < 2700 else year, month, day)


def _numeric(text: str, now: datetime, lang: str | None, ahead: bool) -> date | None:
    if match := _YEAR_FIRST.search(text):
        return _from_calendar(match, lang)
    if match := _VIETNAMESE.search(text):
        return date(int(match[3]), int(match[2]), int(match[1]))
    if (match := _ERA.search(text)) and (match[1] or match[4] in "月월" or len(match[2]) == 3):
        year = int(match[2])
        year += 2018 if match[1] == "令和" else 1911 if match[1] or year > 99 else 2000
        return date(year, int(match[3]), int(match[5]))
    if not (match := _YEAR_LAST.search(text)):
        return None
    first, second, year = int(match[1]), int(match[3]), int(match[4])
    if len(match[4]) == 2 and _is_eastern(text, lang):
        return date(2000 + first, second, year)
    year = _full_year(match[4], now)
    if year > 2400:
        year -= _BUDDHIST
    days = [date(year, month, day) for month, day in _orders(first, second, match[2], lang)]
    # A job wasn't posted in the future.
    possible = [day for day in days if ahead or (day - now.date()).days <= 1]
    return next(iter(possible or days), None)


def _orders(first: int, second: int, mark: str, lang: str | None) -> list[tuple[int, int]]:
    """The months and days that two numbers can be, the likelier first."""
    tag = (lang or "en").lower().replace("_", "-")
    if first > 12 or second > 12:
        return [(min(first, second), max(first, second))] if min(first, second) <= 12 else []
    if mark == "." or tag not in ("en", "en-us", "en-ph", "es-us"):
        return [(second, first)]
    orders = [(first, second), (second, first)]
    return orders[:1] if tag != "en" else orders if mark == "/" else orders[::-1]


def _named(text: str, now: datetime, ahead: bool, months: dict[str, int]) -> date | None:
    found = [(m.start(), m[2], m[3], m[1]) for m in _YEAR_NAME.finditer(text)]
    found += [(m.start(), m[2], m[1], m[3] or m[4]) for m in _DAY_NAME.finditer(text)]
    found += [(m.start(), m[1], m[2], m[3] or m[4]) for m in _NAME_DAY.finditer(text)]
    # In "mar 14 avr 2026" the first word is a weekday, so a date with its year wins.
    for _, name, day, year in sorted(found, key=lambda one: (not one[3], one[0])):
        if (month := months.get(name)) and 1 <= int(day) <= 31:
            if year:
                return date(_full_year(year, now), month, int(day))
            return _nearest(month, int(day), now, ahead)
    return None


def _without_year(text: str, now: datetime, lang: str | None, ahead: bool) -> date | None:
    if match := _EASTERN.search(text):
        return _nearest(int(match[1]), int(match[2]), now, ahead)
    if not (match := _NO_YEAR.search(text)):
        return None
    first, mark, second = int(match[1]), match[2], int(match[3])
    padded = len(match[1]) == len(match[3]) == 2
    if re.match(r" ?(?:[年天个人万千]|y(?:ea)?rs?|days|weeks|months|hours)", text[match.end() :]):
        return None
    if _is_eastern(text, lang) or (mark == "-" and padded and not lang and first <= 12):
        return _nearest(first, second, now, ahead)
    if not (padded or mark == "/" or match[4]) or (mark == "." and uses_point(lang)):
        return None
    orders = _orders(first, second, "/" if mark == "-" else mark, lang)
    return _nearest(*orders[0], now, ahead) if orders else None


def _nearest(month: int, day: int, now: datetime, ahead: bool) -> date | None:
    """The latest such day that has come. A deadline may be up to nine months away."""
    # The site's day may be one later than ours.
    limit = now.date() + timedelta(days=275 if ahead else 1)
    for year in range(limit.year, limit.year - 5, -1):
        try:
            if (found := date(year, month, day)) <= limit:
                return found
        except ValueError:
            continue  # 29 February
    return None


def _full_year(digits: str, now: datetime) -> int:
    year = int(digits)
    if len(digits) > 2:
        return year
    return 2000 + year if 2000 + year <= now.year + 20 else 1900 + year


def _is_eastern(text: str, lang: str | None) -> bool:
    """Whether numbers go from the year down to the day."""
    return language(lang) in ("zh", "ja", "ko", "hu") or bool(_EASTERN_TEXT.search(text))


def _months(lang: str | None) -> dict[str, int]:
    code = language(lang)
    return _month_names(code) if re.fullmatch("[a-z]{2}", code) else _MONTHS


@cache
def _month_names(code: str) -> dict[str, int]:
    """A language's month names, in all their forms, beside the English ones."""
    from babel import Locale, UnknownLocaleError

    try:
        contexts = Locale.parse(code).months
    except (UnknownLocaleError, ValueError):
        return _MONTHS
    names = {
        phrase(name).removeprefix("de ").rstrip("."): number
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, name in contexts[context][width].items()
    }
    unaccented = str.maketrans("éûçäšžčřěúůíáóýşğıüźś", "eucaszcreuuiaoysgiuzs")
    names |= {name.translate(unaccented): number for name, number in names.items()}
    # Three letters do for a month unless two start with them, as juin and juillet do.
    starts = {(name[:3], number) for name, number in names.items()}
    short = {
        start: number for start, number in starts if sum(start == other for other, _ in starts) == 1
    }
    return short | _MONTHS | names | {"mrz": 3, "maerz": 3}


@cache
def _all_months() -> dict[str, int]:
    names: dict[str, int] = {}
    for code in reversed(_LANGUAGES):
        names |= _month_names(code)
    return names
