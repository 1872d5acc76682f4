"""The wording of job pages, and of the pages that look like them, from wording/<language>.toml."""

import re
from functools import lru_cache

from focuscrawl.clean.spelling import simplified
from focuscrawl.clean.wordlists import word_list
from focuscrawl.extract.job.labels import WORDING, key
from focuscrawl.extract.job.phrases import Phrases


def _phrases(*names: str) -> Phrases:
    return Phrases(phrase for name in names for phrase in word_list(WORDING, name))


def _keys(name: str) -> frozenset[str]:
    return frozenset(map(key, word_list(WORDING, name)))


# Titles.
GENERIC = _keys("generic")  # headings that are never a job's title or its employer
ROLE = Phrases(
    [*word_list(WORDING, "roles"), "m/w", "w/m", "m/f", "f/m", "h/f", "f/h", "m/v", "m/ž"]
)
NOT_A_TITLE = _phrases("not_titles")
TITLE_PREFIX = _phrases("title_prefixes")
BADGE = _phrases("badges")

# What kind of page it is, and where its advert ends.
APPLY = _phrases("apply")
PITCH = _phrases("pitch")  # turns of phrase from the body of an advert
OTHER_JOBS = _phrases("other_jobs")
PAGE_END = _phrases("page_end")
SHOP = _phrases("shop")
BYLINE = _phrases("byline")
BOARD = _phrases("board")  # only a site that carries many employers' jobs speaks to employers
JOBBY = _phrases("jobby")

# Employers.
LEGAL_SUFFIX = _phrases("legal_forms")
LEGAL_FORM = Phrases(
    [*(f"{form}$" for form in LEGAL_SUFFIX.phrases), *word_list(WORDING, "institutions")]
)
INSTITUTION_ENDING = _phrases("institution_endings")
NOTICE_OPENING = _phrases("notice_openings")
NOT_A_COMPANY = _phrases("not_companies")
PLATFORMS = _keys("platforms")
AT = _phrases("at")
HIRING = _phrases("hiring")  # follows the employer's name
WELCOME = _phrases("welcome")  # "At Acme, we"
DESCRIBING = _phrases("describing")  # "Acme is a", which says less
NOT_A_SUBJECT = _phrases("not_subjects")  # "Docker is a plus"
ABOUT = _phrases("about")
CAREERS_BEFORE = _phrases("careers_before")
CAREERS_AFTER = _phrases("careers_after")

# Terms and places.
WORK_TIME = _phrases("work_time")
WORK_TIME_FILLER = _phrases("work_time_fillers")
TYPE_IN_TITLE = _phrases("types_in_title")
TYPE_IN_TEXT = _phrases("types_in_text")
REMOTE = _phrases("workplaces")
REMOTE_IN_TEXT = _phrases("workplaces_in_text")
ANYWHERE = _phrases("anywhere")
NOT_A_PLACE = _phrases("not_places")
PLACE_CUE = _phrases("place_cues")
PLACE_WORD = _phrases("place_words")

# Pay and dates.
PAY = _phrases("pay")
BASE_PAY = _phrases("base_pay")
PERK = _phrases("perks")
NOT_PAY = _phrases("not_pay")
NEGOTIABLE = _phrases("negotiable")
POSTED = _phrases("posted")
NOT_POSTED = _phrases("not_posted")

# A closed job: a subject and a state, or a notice, or a badge; unless it is a condition.
CLOSED_SUBJECT = _phrases("closed.subjects")
CLOSED_STATE = _phrases("closed.states")
CLOSED_NOTICE = _phrases("closed.notices")
CLOSED_BADGE = _phrases("closed.badges")
CLOSED_UNLESS = _phrases("closed.unless")
CLOSED_WORDS = _phrases("closed.states", "closed.notices")
_NO_PAGE = _phrases("no_page")


def says_gone(lower: str) -> bool:
    """Whether the text says anywhere that the job, or the page, is gone. Only for a page that gave
    no job; `says_closed` judges a notice beside an advert."""
    text = simplified(lower)
    starts = (state.start() for state in CLOSED_STATE.pattern.finditer(text))
    closed = any(CLOSED_SUBJECT.search(text[max(0, at - 70) : at]) for at in starts)
    return closed or bool(CLOSED_NOTICE.search(text) or _NO_PAGE.search(text))


SECTIONS = {
    phrase: kind
    for kind in ("summary", "duties", "needs", "offer", "apply")
    for phrase in _keys(f"section.{kind}")
}
_SECTION_WORDS = {kind: _phrases(f"section_word.{kind}") for kind in ("duties", "needs", "offer")}
_ANY_SECTION_WORD = _phrases(*(f"section_word.{kind}" for kind in _SECTION_WORDS))
_NOT_A_SECTION = _phrases("not_sections")
_COLON = re.compile("[:：】]")


def section_of(text: str, loosely: bool = True) -> str | None:
    """The kind of section that a line opens, alone or as in "Duties: ...".

    `loosely` takes any brief line with a telling word, such as "Key job responsibilities".
    """
    colon = _COLON.search(text, 0, 56)
    if colon:
        return _section(text[: colon.start()], True)
    return _section(text, loosely) if len(text) < 56 else None


@lru_cache(maxsize=8192)  # a site's pages share most of their short lines
def _section(head: str, loosely: bool) -> str | None:
    if kind := SECTIONS.get(key(head).lstrip("0123456789一二三四五六七八九十")):
        return kind
    if not loosely or head.endswith((".", "。", "；", ";", ",")) or head.count(" ") > 5:
        return None
    lower = head.lower()
    if not _ANY_SECTION_WORD.search(lower) or (len(head) > 12 and max(head) >= "\u3040"):
        return None
    if _NOT_A_SECTION.search(lower) or (ROLE.search(lower) and head.isascii()):
        return None  # "Benefits Manager"
    return next(kind for kind, words in _SECTION_WORDS.items() if words.search(lower))
