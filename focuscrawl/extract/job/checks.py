"""One check for each field, whatever the source: is this value of the field's kind?"""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from focuscrawl.clean import parse_education, parse_experience, parse_salary
from focuscrawl.clean.dates import read_day
from focuscrawl.clean.patterns import lazy
from focuscrawl.clean.places import is_place, names_place
from focuscrawl.clean.terms import parse_employment_type
from focuscrawl.clean.workplace import parse_remote
from focuscrawl.extract.job import words
from focuscrawl.extract.job.head import fold
from focuscrawl.extract.job.labels import key, label_of

if TYPE_CHECKING:
    from focuscrawl.extract.job.found import Found

MONEY = re.compile(
    r"[$€£¥￥₹₽] ?\d|\d ?(?:[$€£₽]|[kK](?![A-Za-z])|[万萬千元円]|Kč|zł|kr\b|Ft\b|руб|LPA"
    r"|(?:[Ee]uros?|[Dd]ollars|[Pp]ounds|[Ff]rancs|[Ll]akhs?|[Ww](?=[/ ，,]|$))\b)"
    r"|\b(?:USD|EUR|GBP|CHF|CZK|PLN|CAD|AUD|NZD|SGD|HKD|AED|INR|SEK|NOK|DKK|RMB|NTD|RM|Rs\.?) ?\d"
    r"|\d ?(?:USD|EUR|GBP|CHF|CZK|PLN|CAD|AUD|NZD|SGD|HKD|AED|INR|SEK|NOK|DKK|RMB)\b"
)
_CLAUSE = re.compile(r"[+，。；;(（]|, | (?:and|plus|with|&) ")
_NAME_END = re.compile(r" [|·•] | ?[(（][^()（）]*[:：\d]|\n")
_BY = lazy(rf"^(?:{words.AT.any}|by) ")
_AFTER_FORM = lazy(rf"(.{{2,60}}?[ ,]{words.LEGAL_SUFFIX.any}\.?), .*\d", re.IGNORECASE)
_NEVER_A_NAME = re.compile(
    r"©|copyright|powered by|https?:|www\.|\S@\S|\d%|v\d\.\d|版权|\{\{", re.I
)
_NOT_TEXT = re.compile(r"@|https?:|\{\{|[?!？]$|[>»›].*[>»›]")
_REFERENCE = re.compile(
    r"[#№]? ?((?:[A-Z]{1,6} )?(?=[\w./-]*\d)[A-Za-z\d][\w./-]{1,39})(?:$|[ ,;])"
)
_DAY = re.compile(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}")


class Checked(NamedTuple):
    value: Any
    sure: bool = True  # if not, it is used only when nothing better is found


def check(name: str, value: Any, found: "Found", stated: bool) -> Checked | None:
    """The value, trimmed to its kind, or None. `stated`: markup or a label names the field."""
    if isinstance(value, list) and name == "location":
        places = [each for text in value if (each := _location(text, found, stated))]
        texts = [each.value for each in places]
        return Checked(texts, any(each.sure for each in places)) if places else None
    if not isinstance(value, str) or name not in _CHECKS:
        return Checked(value)
    return _CHECKS[name](value, found, stated) if len(value) < 600 else None


def company_name(text: str, title: str, stated: bool = False) -> str | None:
    """The employer's name in a text that may go on to its address."""
    name = _name_in(text, stated) if len(text) < 300 else None
    if name and title:
        own, role = fold(name), fold(title)
        if own == role or (role and role in own and not stated):
            return None
    return name


@lru_cache(maxsize=2048)  # every page of a site offers the same names
def _name_in(text: str, stated: bool) -> str | None:
    text = _BY.sub("", _NAME_END.split(text, 1)[0]).strip(" ,-–|·:：")
    if "," in text and (named := _AFTER_FORM.match(text)):
        text = named[1]
    if not 1 < len(text) < (120 if stated else 80) or not any(map(str.isalpha, text)):
        return None
    lower = text.lower()
    if key(text) in words.GENERIC or label_of(text) or _NEVER_A_NAME.search(text):
        return None
    if MONEY.search(text) or text.count(" ") > 13:
        return None
    registered = words.LEGAL_FORM.search(lower)
    # Nokia is a town too, so a bare name that is stated to be the employer's stands.
    is_address = "," in text or any(map(str.isdigit, text))
    if not registered and (is_address or not stated) and is_place(text):
        return None
    if registered:
        return text
    if stated:
        return None if text.endswith(("?", "。", "；")) or words.section_of(text, False) else text
    if _is_motto(text) or words.BOARD.search(lower):
        return None
    if words.NOT_A_COMPANY.search(lower):
        return None
    other = words.WORK_TIME.match(lower) or words.REMOTE.match(lower) or words.section_of(text)
    return None if other else text


def _is_motto(text: str) -> bool:
    """A name is short, and its words have capitals."""
    if text.endswith(("?", "!", "。", "！")) or text.count(" ") > 6:
        return True
    if max(text) >= "\u3400":
        return "的" in text or "，" in text or len(text) > 24
    return sum(word.islower() and len(word) > 3 for word in text.split()) > 1


def _company(text: str, found: "Found", stated: bool) -> Checked | None:
    name = company_name(text, found.text("title"), stated)
    if name and key(words.LEGAL_SUFFIX.pattern.sub("", name.lower())) in words.PLATFORMS:
        # A platform also advertises jobs of its own, and then the advert speaks of it.
        return (
            Checked(name)
            if found.text("description").count(name.split()[0].strip(",")) > 1
            else None
        )
    return Checked(name) if name else None


def _location(text: Any, found: "Found", stated: bool) -> Checked | None:
    if not isinstance(text, str) or not 1 < len(text) < 250 or _NOT_TEXT.search(text):
        return None
    lower = text.lower()
    if fold(text) == fold(found.text("title")) or MONEY.search(text):
        return None
    own = fold(text) == fold(found.text("company"))
    if len(text) == 2 and text.isascii():  # a country code alone
        return Checked(text, False) if text.isupper() else None
    if own and not is_place(text):
        return None
    if (stated and names_place(text)) or is_place(text) or is_address(text):
        return Checked(text, text.count(" ") < 14 or text.count(",") > 3)
    if words.NOT_A_PLACE.search(lower):
        return None
    if words.ANYWHERE.search(lower) and (stated or len(text) < 40):
        return Checked(text, len(text) < 120)
    if not stated or key(text) in words.GENERIC or label_of(text) or words.WORK_TIME.match(lower):
        return None
    # No gazetteer has every hamlet and campus, so a stated value that looks like a name may do.
    is_name = len(text) < 60 and text.count(" ") < 6 and not text[0].islower()
    is_name = is_name and any(map(str.isalpha, text)) and not re.search("[:：。]|\\.$", text)
    return Checked(text, False) if is_name else None


def is_address(text: str) -> bool:
    """A Chinese or Japanese street address, which starts with its city."""
    head = re.match(r"\w{2,7}?[省市区區都県縣]", text)
    return bool(head and is_place(head[0]) and not words.LEGAL_FORM.search(text[:16]))


def is_perk(before: str, after: str) -> bool:
    """Whether the words next to an amount make it a bonus or an allowance. Takes lower case."""
    before, after = _CLAUSE.split(before)[-1][-45:], _CLAUSE.split(after)[0][:45]
    if words.NOT_PAY.search(before) or words.NOT_PAY.search(after[:30]):
        return True
    perk = words.PERK.search(before)
    if perk and not (words.PAY.search(before[perk.start() :]) or words.BASE_PAY.search(before)):
        return True
    perk = words.PERK.search(after)
    return bool(
        perk and not words.PAY.search(before) and not words.PAY.search(after[: perk.start()])
    )


def _salary(text: str, found: "Found", stated: bool) -> Checked | None:
    lower = text.lower()
    money = MONEY.search(text)
    if money and is_perk(lower[: money.start()], lower[money.start() :]):
        return None
    pay = parse_salary(text, found.lang)
    if pay and (pay.min or pay.max):
        return Checked(text) if money or len(text) < 80 else None
    return (
        Checked(text, False) if len(text) < 40 and (pay or words.NEGOTIABLE.search(lower)) else None
    )


def _date(text: str, found: "Found", stated: bool, ahead: bool = False) -> Checked | None:
    if len(text) > 80 or not (ahead or stated or not words.NOT_POSTED.search(text.lower())):
        return None
    day = read_day(text, datetime.now(UTC), found.lang, ahead)
    return day and Checked(text, not day.relative)


def _reference(text: str, found: "Found", stated: bool) -> Checked | None:
    match = _REFERENCE.match(text)
    if not match or _DAY.fullmatch(match[1]) or len(text) > len(match[0]) + 25:
        return None
    return Checked(match[1].rstrip("."))


def _if(fits: Callable[[str], object]) -> Callable[[str, "Found", bool], Checked | None]:
    return lambda text, found, stated: Checked(text) if fits(text) else None


_CHECKS: dict[str, Callable[[str, "Found", bool], Checked | None]] = {
    "company": _company,
    "location": _location,
    "salary": _salary,
    "date_posted": _date,
    "valid_through": lambda text, found, stated: _date(text, found, stated, ahead=True),
    "reference": _reference,
    "employment_type": _if(lambda text: len(text) < 200 and parse_employment_type(text)),
    "remote": _if(lambda text: len(text) < 60 and parse_remote(text) is not None),
    "workplace": _if(lambda text: len(text) < 60 and parse_remote(text) is not None),
    "experience": _if(parse_experience),
    "education": _if(parse_education),
    "seniority": _if(lambda text: len(text) < 40),
    "company_size": _if(lambda text: len(text) < 50 and any(map(str.isdigit, text))),
    "company_industry": _if(lambda text: len(text) < 200),
    "company_url": _if(re.compile(r"(?:https?://|www\.)\S+$").match),
}
