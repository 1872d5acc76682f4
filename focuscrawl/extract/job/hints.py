"""What an element's own attributes say that it holds: `class="job-location"`, `data-qa=pay`."""

import re
from collections.abc import Callable
from functools import lru_cache

from focuscrawl.extract.job.labels import label_of

_ENDINGS = {
    "title": """jobtitle jobname positiontitle positionname postingtitle vacancytitle posname
        postingheadline postingheader jobheading offertitle roletitle vacaturetitel""",
    "heading": "title heading headline header name tit titel bt",
    "company": """company companyname employer organization organisation org orgname cname comname
        compname corpname firma entreprise empresa bedrijf hiringorganization companytitle""",
    "location": """location locations city locality joblocation workplace jobaddress workaddress
        workaddr jobarea jobregion place standort lieu locatie mapmarker mappin marker geo pin
        locationdot lname loc""",
    "address": "address addr region",
    "salary": "salary pay wage compensation remuneration gehalt salaire salaris money xinzi",
    "date_posted": """posted dateposted posteddate postdate postedon postedat postingdate published
        publishdate publishtime pubdate pubtime publicationdate jobdate postedtime timeago
        releasetime listdate""",
    "date": "date time",
    "valid_through": "deadline closingdate closedate expires expiry expirydate validthrough",
    "employment_type": "employmenttype jobtype worktype contracttype commitment jobtypes",
    "workplace": "workplacetype workplacetypes remotetype",
    "reference": "jobid jobref requisitionid jobreference jobnumber reqid",
    "experience": "experience",
    "education": "education degree edu",
    "company_industry": "industry",
    "company_size": "companysize",
    "description": """description desc jobdescription jobdesc jobbody jobtext jobcontent jd
        vacancytext""",
}
_KINDS = {word: kind for kind, words in _ENDINGS.items() for word in words.split()}
# Words at the end of a name that say nothing of what it holds.
_FILLER = frozenset(
    """name text txt value link info item wrapper wrap container content data field box row inner
    icon range section details detail mobile desktop alt solid outline o lbl label block tag badge
    list primary large small""".split()  # noqa: SIM905
)
_FURNITURE = re.compile(
    r"""(?:^|[ ])(?:nav|navbar|navigation|subnav|topnav|menu|mainmenu|footer|foot|breadcrumbs?
    |crumbs?|cookies?|consent|gdpr|modal|popup|dialog|dropdown|tooltip|share|sharing|social|login
    |signin|signup|newsletter|subscribe|subscription|comments|pagination|pager|copyright
    |filters?|facets?|search[ ](?:bar|box|form)|site[ ]header|similar\w*|related\w*|recommend\w*
    |suggest\w*|(?:other|more|hot|latest|recent|featured)[ ]?jobs|also[ ]viewed|job[ ]?alerts?
    |application[ ]form|apply[ ]form)(?:[ ]|$)""",
    re.VERBOSE,
)
_STATE = frozenset(("has", "with", "no", "is", "tag", "category"))
_JOB = frozenset(("job", "vacancy", "posting", "vacature", "jobad", "jobdetail", "zhaopin"))
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HASH = re.compile(r"(?:_{1,3}|-)(?=[A-Za-z]{0,8}\d)[A-Za-z\d]{4,9}$")
_TELLING = re.compile(r"data-.{0,30}(?:test|qa|automation|cy|ui|field|propert|icon|at$|label$)")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_ROLES = frozenset(("navigation", "contentinfo", "dialog", "alertdialog", "search", "menu"))
_OWN = frozenset(("job", "card", "vacancy", "posting", "jd"))
_UNSEEN = ("sronly", "visuallyhidden", "screenreadertext", "hidden")  # there for screen readers
NONE: frozenset[str] = frozenset()
_IS_HIDDEN, _IS_FURNITURE = frozenset({"hidden"}), frozenset({"furniture"})


def hints_of(attributes: dict[str, str | None]) -> frozenset[str]:
    """Field names, and `heading`, `date`, `address`, `job`, `unseen`, `furniture` or `hidden`."""
    kinds = NONE
    for name, value in attributes.items():
        if name == "class":
            more = _names(value[:300]) if value else NONE
        elif name == "href" or (read := _reader(name)) is None:
            continue
        else:
            more = read(value or "")
        if more:
            kinds = kinds | more if kinds else more
    return kinds


@lru_cache(maxsize=1024)
def _reader(attribute: str) -> Callable[[str], frozenset[str]] | None:
    if attribute in ("id", "itemprop") or _TELLING.match(attribute):
        return names
    if attribute in ("title", "aria-label", "alt"):
        return _labelled
    return {
        "hidden": lambda _: _IS_HIDDEN,
        "style": lambda value: _IS_HIDDEN if _HIDDEN.search(value) else NONE,
        "role": lambda value: _IS_FURNITURE if value in _ROLES else NONE,
    }.get(attribute)


def _labelled(value: str) -> frozenset[str]:
    label = label_of(value)
    return frozenset(label[:1]) if label and not label[1] else NONE


def names(value: str) -> frozenset[str]:
    """What the names in an attribute say."""
    return _names(value[:300])


@lru_cache(maxsize=8192)
def _names(value: str) -> frozenset[str]:
    return NONE.union(*map(_name, value.split()))


@lru_cache(maxsize=8192)
def _name(name: str) -> frozenset[str]:
    words = [word.lower() for word in _WORD.findall(_HASH.sub("", name))]
    if not words or words[0] in _STATE or ":" in name or "[" in name:
        return NONE
    kinds = set()
    # A "job-footer" is part of the advert.
    own_footer = "footer" in words and not _OWN.isdisjoint(words)
    if _FURNITURE.search(" ".join(words)) and not own_footer:
        kinds.add("furniture")
    if not _JOB.isdisjoint(words):
        kinds.add("job")
    if "".join(words) in _UNSEEN:
        kinds.add("unseen")
    if words[0].startswith("icon") and words[-1] in ("position", "map", "address", "local"):
        kinds.add("location")
    elif kind := _kind(words):
        kinds.add(kind)
    return frozenset(kinds)


def _kind(words: list[str]) -> str | None:
    named = words[-1] == "name"
    while words:
        if kind := _KINDS.get("".join(words[-2:])):
            return kind
        last = words.pop()
        if last in _FILLER:
            continue
        kind = _KINDS.get(last)
        if kind == "description" and words and _KINDS.get(words[-1]) == "company":
            return None
        if kind == "date" and words and words[-1] in ("start", "end", "update", "full", "part"):
            return None
        return kind
    return "heading" if named else None
