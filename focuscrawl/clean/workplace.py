"""Whether a job is done on site, remotely or both."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from focuscrawl.clean.numbers import END, START, with_digits
from focuscrawl.clean.patterns import lazy
from focuscrawl.clean.phrases import listed
from focuscrawl.clean.spelling import simplified
from focuscrawl.clean.text import words_of

ONSITE, HYBRID, REMOTE = "onsite", "hybrid", "remote"

_REMOTE = (
    rf"{START}(?:remote(?:ly)?(?! sensing)|telecommut\w*|telework|work from (?:home"
    r"|anywhere)|wfh|home ?based|home ?office|anywhere|télétravail|à distance"
    r"|thuiswerk\w*|op afstand"
    r"|remot[oa]|teletrabajo|zdaln\w+|na dálku|z domova|удал[её]нн?\w+|віддален\w+"
    rf"|distans|etätyö|uzaktan){END}|远[端距程]|居家办公|在家[办工]|在宅|リモート|재택|원격"
)
_ANY_REMOTE = lazy(_REMOTE)
_DENIED = (
    rf"{START}(?:(?:no|not|non|kein|pas de|sin|geen)(?: a)? (?:remote|home ?office"
    r"|télétravail|teletrabajo|telework)|remote\W{1,3}(?:no|false|not \w+)"
    rf"|télétravail non autorisé){END}|不(?:支持|接受|可|能)?远程|リモート不可|在宅不可"
)
_YES = frozenset(
    {"true", "yes", "y", "1", "ja", "oui", "sí", "si", "sim", "да", "是", "可", "fully", "full"}
)
_NO = frozenset(
    {"false", "no", "n", "0", "nein", "non", "nee", "não", "нет", "否", "不可", "office"}
)


class Work(NamedTuple):
    remote: bool | None = None
    workplace: str | None = None  # None with `remote` False: on site or hybrid


class _Patterns(NamedTuple):
    hybrid: re.Pattern[str]
    onsite: re.Pattern[str]


@cache
def _patterns() -> _Patterns:
    onsite = listed("workplace.onsite")
    where = rf"(?:{_REMOTE}|{onsite}|{START}(?:office|home){END})"
    days = rf"(?<![\d.])[1-4](?: ?(?:to|or|/)? ?[1-4])? ?{listed('workplace.days')}"
    share = r"(?<![\d.])[1-8]\d ?%"
    between = r"[^;,\d]{0,22}?"
    return _Patterns(
        re.compile(
            rf"(?:{days}|{share}){between}{where}|{where}[ :(]{{0,3}}(?:up to |bis zu |每周)?{days}"
            rf"|{listed('workplace.hybrid')}"
        ),
        re.compile(rf"{_DENIED}|{onsite}"),
    )


def work_in(value: object) -> Work:
    """What a location, or a label such as "Remote (EU)", says."""
    return _work_in(words_of(value))


@lru_cache(maxsize=1024)  # a site repeats its few places
def _work_in(text: str) -> Work:
    if not text:
        return Work()
    patterns = _patterns()
    choice = " or " in text or ";" in text
    rest, hybrid = patterns.hybrid.subn(" ", with_digits(simplified(text)))
    rest, onsite = patterns.onsite.subn(" ", rest)
    if _ANY_REMOTE.search(rest) and (choice or not hybrid):
        return Work(True, REMOTE)
    if hybrid and onsite and choice:
        return Work(False)
    return Work(False, HYBRID if hybrid else ONSITE) if hybrid or onsite else Work()


def parse_work(value: object) -> Work:
    """The same for a value that answers "remote?", and so may be a plain yes or no."""
    text = words_of(str(value) if isinstance(value, int | float) and value in (0, 1) else value)
    if text in _YES:
        return Work(True, REMOTE)
    return Work(False) if text in _NO else _work_in(text)


def parse_remote(value: object) -> bool | None:
    """True for remote work, False for work on site or hybrid, and None if the value doesn't say."""
    return parse_work(value).remote
