"""The words by which pages speak of jobs. The lists are in vocabulary/, a file for each language.

All take lower-case text of bounded length.
"""

import re
from functools import cache, lru_cache

from focuscrawl.extract.discover.phrases import Phrases

# In a URL, a class or a JSON key.
JOB_NAME = Phrases("url.job")
CAREERS_NAME = Phrases("url.careers")
OTHER_NAME = Phrases("url.other")  # a part of a site that holds something else
ACTION_NAME = Phrases("url.action")  # a link that acts, or that no visitor reads for jobs
COMMON_NAME = Phrases("url.plain", "url.other", "url.job", "url.careers")  # names no employer
OTHER_KEY = re.compile(r"(?:^|_)(?:company|employer|corp|org|com|co|cat|category|dept)_?id$")
FILE = re.compile(
    r"\.(?:jpe?g|png|gif|svg|webp|ico|css|js|pdf|docx?|xlsx?|pptx?|zip|rar|gz|7z|exe|dmg|apk"
    r"|mp[34]|mov|avi|woff2?|ics|rss|atom)$"
)

# In a link's text or a page's title.
LANGUAGE = Phrases("language")
CAREERS = Phrases("careers", but=Phrases("not_careers"))
FILLER = Phrases("filler")  # what a careers link may say besides
AT = Phrases("at")  # before an employer's name
JOBS = Phrases("jobs")
ROLE = Phrases("role")
NOTICE = Phrases("notice")  # a call for applicants, also among news
OUTCOME = Phrases("outcome")  # a notice that reports on a call
STORY = Phrases("story")  # a headline that names a role, and offers none
OTHER_TOPIC = Phrases("other_topic")  # a page that lists people or courses by their roles
DEPARTMENT = Phrases("department")
STREAM = Phrases("stream")  # applicants who often have a list of their own
APPLY_LABEL = Phrases("apply")
ALL_LABEL = Phrases("all")
ABOUT = Phrases("about")
ELSEWHERE = Phrases("elsewhere")  # a heading over other employers' jobs
MANY_EMPLOYERS = Phrases("many_employers")  # a link that only a job board has

# In a list's rows and table headings.
PLACE = Phrases("place")
NOT_POSTED = Phrases("not_posted")  # a date of another kind
AGO = Phrases("ago")

# On a pager.
NEXT_LABEL = Phrases("next")
MORE_LABEL = Phrases("more")  # takes marked text
EXPAND_LABEL = Phrases("expand")  # means more jobs only at the end of a list
NEXT_ARROW = re.compile(r"(?:>{1,2}|[›»→❯▶＞])$")
PAGE_OF = Phrases("page_of")

# In what a page says of its list. TOTAL and NONE take marked text.
TOTAL = Phrases("total")
OF, TO = Phrases("of"), Phrases("to")  # "1 to 20 of 45"
NONE = Phrases("none")
UNLESS = Phrases("unless")  # makes "no openings" a condition, or true of a part
WITHIN = Phrases("within")  # "no openings in Sales"
NOW = Phrases("now")  # begins like WITHIN, and names no part

# On a form.
SEARCH = Phrases("search")
NOT_SEARCH = Phrases("not_search")
KEYWORD = Phrases("keyword")  # the name of a search's field

_ACTION, _ACTION_TAIL = Phrases("action"), Phrases("action_tail")
_BARE, _FACT = Phrases("bare"), Phrases("fact")
_COMPANY_START, _COMPANY_END = Phrases("company_start"), Phrases("company")
_FACET, _FACET_START, _FACET_END = Phrases("facet"), Phrases("facet_start"), Phrases("facet_end")
_GENDERS = re.compile(r"(?<![a-z])[mwfhdxk]\s?/\s?[mwfhdvx](?![a-z])")
_PAY = re.compile(r"[$€£¥₹]\s?\d|\d\s?(?:€|eur|usd|chf)|\dk?\s?[-–]\s?\d{1,3}k")
_COUNT_OF_JOBS = re.compile(r"(?<![\w.,/-])\d{1,3} ?@")
_COUNTED = re.compile(r"[(（\[]\s?\d{1,3}(?:[,. ]\d{3})?\s?[)）\]]$")


@cache
def _nouns(*names: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{Phrases('open').source}\s?){{0,3}}{Phrases(*names).source}")


def with_jobs_marked(text: str, results: bool = True) -> str:
    """The text with @ for "jobs", "open positions" and the like, and for "results" if asked."""
    nouns = _nouns("jobs", "results") if results else _nouns("jobs")
    return nouns.sub("@", text.replace("@", " "))


@lru_cache(maxsize=4096)  # a site's menus are on all its pages
def is_role(text: str) -> bool:
    return bool(ROLE.search(text) or _GENDERS.search(text))


@lru_cache(maxsize=4096)
def is_notice(text: str) -> bool:
    """Whether it is the title of a call for applicants, and not the name of a column of them."""
    match = NOTICE.search(text)
    is_column = len(text) < 12 and _FACET_END.ends(text)
    return bool(match and len(text) - len(match[0]) > 4 and not (is_column or STORY.search(text)))


def states_terms(text: str) -> bool:
    """Whether a row states pay, terms or demands."""
    return bool(_PAY.search(text) or _FACT.search(text))


def is_company(text: str) -> bool:
    return _COMPANY_END.ends(text[-20:]) or bool(_COMPANY_START.starts(text))


@lru_cache(maxsize=4096)
def is_facet(text: str) -> bool:
    """Whether it names a set of jobs, and not one."""
    if _FACET.search(text) or _COUNTED.search(text) or DEPARTMENT.is_all_of(text):
        return True
    start = _FACET_START.starts(text)
    return bool(start and start.end() < len(text)) or (len(text) < 15 and _FACET_END.ends(text))


def counts_jobs(text: str) -> bool:
    """Whether a row says "12 open jobs", as an employer's or a department's does."""
    return bool(_COUNT_OF_JOBS.search(with_jobs_marked(text, results=False)))


def is_bare(label: str) -> bool:
    """Whether a link's text says nothing, so that its row's heading names the job."""
    start = _BARE.starts(label)
    return len(label) - start.end() <= 16 if start else not any(map(str.isalnum, label))


@lru_cache(maxsize=4096)
def is_action(label: str) -> bool:
    if len(label) > 45 or not (match := _ACTION.search(label)):
        return False
    before, after = label[: match.start()], label[match.end() :].strip()
    if not match[0].isascii():
        return len(before) <= 4 and len(after) <= 4
    return not before and (not after or bool(_ACTION_TAIL.starts(after)))


@lru_cache(maxsize=4096)
def is_more(label: str) -> bool:
    """Whether it says "Load more"."""
    label = label.partition("(")[0]
    if len(label) >= 50:
        return False
    return MORE_LABEL.is_all_of(label) or bool(MORE_LABEL.starts(with_jobs_marked(label)))
