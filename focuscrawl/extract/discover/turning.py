"""Goes on from one page of a list to the next, counts its jobs, and says when it can't."""

import re
from typing import Any

import msgspec
from selectolax.lexbor import LexborNode
from xxhash import xxh3_64_hexdigest, xxh32_intdigest

from focuscrawl.extract import signs
from focuscrawl.extract.counts import says_more
from focuscrawl.extract.discover import capped, more, scripted, statements, words
from focuscrawl.extract.discover.addresses import PAGE_KEY, Address, site_of
from focuscrawl.extract.discover.anchors import label_of, text_of
from focuscrawl.extract.discover.fragments import is_fragment
from focuscrawl.extract.discover.lines import LINK
from focuscrawl.extract.discover.more import Series
from focuscrawl.extract.discover.page import Survey
from focuscrawl.extract.listing import Listing
from focuscrawl.model.link import Kind, Link

_MAX_PINNED = 5
_DIGITS = re.compile(r"\d+")


class Progress(msgspec.Struct, omit_defaults=True):
    """What a list's pages pass on. Its fields are keys of `Link.state`, a stored format."""

    name: str = ""
    shapes: list[str] = []  # of its job links
    jobs: str = ""  # a digest of the page before, if that had jobs
    head: str = ""  # and of the first page
    text: str = ""  # or of its text, if its jobs aren't links
    top: list[int] = []  # the first page's top jobs, which sites repeat on every page
    page: int = 0
    size: int = 0  # of the first page
    before: int = 0  # the jobs on the pages before this one
    total: int | None = None
    short: bool = False  # the page before had fewer jobs than the first
    late: bool = False  # the list was entered after its first page
    numbered: bool = False  # the pager gave this page a number
    tried: bool = False  # nothing said that this page exists
    series: Series | None = None
    base: str = ""  # what a fragment's links are relative to
    shown: list[str] = []  # a job's URL, for a reply that gives only ids

    @property
    def is_past_the_end(self) -> bool:
        return self.short if self.total is None else self.before >= self.total


def turn(survey: Survey, listing: Listing, listed: bool) -> list[Link]:
    """The list's further pages. It fills in the listing's counts and signs.

    `listed` says that a rule found the page to be a list.
    """
    now = msgspec.convert(survey.state, Progress)
    if not (survey.jobs or listed):
        return _after_an_empty_page(survey, now, listing)
    digest = _digest(survey)
    is_first = not (now.size or now.shapes or now.page)
    if is_first:
        _begin(survey, now, listing)
    elif digest in (now.jobs, now.text, now.head) and (survey.jobs or "list" not in survey.state):
        return _after_a_repeat(survey, now, listing)
    _count(survey, now, listing)
    now.jobs, now.text = (digest, "") if survey.jobs else ("", digest)
    now.head = now.head or digest
    if survey.is_job:
        return _numbered(survey, now)

    split = capped.Split.of(survey, now.total)
    if (
        is_first
        and not listed
        and split.is_over_the_cap()
        and (parts := split.parts(split.cap, sorts=False))
    ):
        return parts
    pages = _numbered(survey, now) or _unlinked(survey, now, listing)
    if is_first and now.total and now.total > len(survey.jobs):
        listing.reserves += split.reserves()
    if survey.jobs and not any((page.state or {}).get("page", 0) > now.page for page in pages):
        pages += split.at_the_end(now.before)
    return pages


def _digest(survey: Survey) -> str:
    if survey.jobs:
        parts = [anchor.address.name for anchor in survey.jobs]
    elif survey.is_html:  # without the numbers, as the pager's change
        parts = [_DIGITS.sub("", line.text).strip(f"{LINK} ") for line in survey.lines]
    else:
        return xxh3_64_hexdigest(survey.reply.body)
    return xxh3_64_hexdigest(" ".join(filter(None, parts)).encode(errors="replace"))


def _begin(survey: Survey, now: Progress, listing: Listing) -> None:
    rule_trail = survey.state.get("list")
    entrance = Address(rule_trail["url"]) if rule_trail else survey.address
    now.late = entrance.past_page_one
    now.page, now.size = _number_in(survey.address), len(survey.jobs)
    if not survey.is_job:
        now.total = statements.stated_total(survey)
    # The parts of a split search overlap, and a list that is entered late may have no way back.
    if "split" not in survey.state:
        now.name = survey.link.search or survey.link.url
    listing.total = now.total if not now.late or survey.pager.numbered else None


def _number_in(address: Address) -> int:
    values = (value for key, value in address.query.items() if PAGE_KEY.match(key))
    return next((max(1, int(v)) for v in values if v.isdecimal() and len(v) < 6), 1)


def _count(survey: Survey, now: Progress, listing: Listing) -> None:
    marks = [xxh32_intdigest(anchor.address.name.encode()) for anchor in survey.jobs]
    fresh = sum(mark not in now.top for mark in marks)
    if len(marks) > max(now.size, now.before) and marks[: len(now.top)] == now.top:
        fresh = len(marks) - now.before  # "Show more" has kept the earlier rows
    if now.name:
        listing.list_name, listing.found = now.name, fresh
    now.before += fresh
    now.short = len(marks) < now.size
    if marks:
        now.top = now.top or marks[:_MAX_PINNED]
        now.shapes = sorted({anchor.address.fine for anchor in survey.jobs})[:4]


def _page(link: Link, survey: Survey, now: Progress, **changes: Any) -> Link:
    changes = {"page": now.page + 1, "numbered": False, "tried": False} | changes
    link.kind, link.depth = Kind.LIST, survey.link.depth
    link.state = msgspec.to_builtins(msgspec.structs.replace(now, **changes))
    link.state |= {"split": survey.state["split"]} if "split" in survey.state else {}
    return link


def _numbered(survey: Survey, now: Progress) -> list[Link]:
    """The pages that the pager links to."""
    pager, links = survey.pager, []
    numbers = {anchor.url: number for number, anchor in pager.numbered}
    for anchor in pager.anchors(with_page_one=now.late):
        number = numbers.get(anchor.url)
        behind = number and number <= now.page and not now.late and anchor is not pager.next
        if anchor.url == survey.doc.url or behind:
            continue
        changes: dict[str, Any] = {}
        if number:
            before = now.before + (number - now.page - 1) * now.size
            changes = {"page": number, "before": max(0, before), "numbered": True, "short": False}
        elif words.is_more(anchor.label):  # its reply may be rows alone, with no link to go on by
            changes = {"series": Series.of(anchor.url)}
        links.append(_page(Link(anchor.url), survey, now, **changes))
    return links


def _unlinked(survey: Survey, now: Progress, listing: Listing) -> list[Link]:
    """The next page of a list whose pager has no links."""
    doc = survey.doc
    if survey.pager or (now.total is not None and now.before >= now.total):
        return []
    promised = says_more(survey.data_reply, now.page)
    if promised is False:
        return []
    control = None
    if survey.is_html:
        control = scripted.next_control(survey, now.page) or more.more_control(survey)
    if control and _is_last_page(survey, now, control):
        return []
    request = scripted.request_of(doc, control, now.page) if control else None
    if (request := request or scripted.written_next(doc)) and _is_own(request, survey):
        return [_page(request, survey, now)]

    series = None
    if now.series and (control or is_fragment(survey.reply)):
        series = now.series.after(survey)
    elif survey.is_html and not now.series:
        series = more.series_of(survey, control or more.sentinel(survey))
        now.base = survey.base
        now.shown = [anchor.url for anchor in survey.jobs[:1]]
    if series:
        # Page 1 is asked for in case it is the second. A repeat of the first leads on to page 2.
        tried = not (promised or (control and not now.series))
        page = now.page if series.at == 1 else now.page + 1
        return [_page(series.link(), survey, now, series=series, tried=tried, page=page)]

    if survey.boards or survey.hides_jobs:
        return []
    if control or promised:
        loads = control and not scripted.turns_pages(control)
        label = control and label_of(control)
        sign = (
            signs.unfollowed_more(doc.url, label or "")
            if loads
            else signs.unfollowed_pager(doc.url)
        )
    elif survey.is_html and (statements.stated_pages(survey) or 0) > now.page:
        sign = signs.unfollowed_pager(doc.url)
    elif survey.is_html and not now.series and more.surely_scrolls(survey):
        sign = signs.unfollowed_more(doc.url, "")
    else:
        return []
    listing.signs.append(sign)
    listing.warnings.append(f"{sign.reason}: {sign.advice}")
    return []


def _is_last_page(survey: Survey, now: Progress, control: LexborNode) -> bool:
    """Many pagers keep their "Next" on the last page, where only their numbers tell."""
    if now.total is not None or not scripted.turns_pages(control):
        return False
    if (pages := statements.stated_pages(survey)) is not None:
        return pages <= now.page
    around = (text_of(place.node) for place in survey.place(control).lineage(3)[1:])
    shown = next((n for text in around if len(text) < 80 and (n := _DIGITS.findall(text))), [])
    # "‹ 1 ›" may show only the number of this page.
    shows_all = len(shown) > 1 or (now.page == 1 and not signs.is_round(len(survey.jobs)))
    return bool(shown) and shows_all and max(map(int, shown)) == now.page


def _is_own(request: Link, survey: Survey) -> bool:
    return site_of(request.url) == survey.address.site


def _after_a_repeat(survey: Survey, now: Progress, listing: Listing) -> list[Link]:
    if now.series and now.series.at == 1 and now.before == now.size:
        if says_more(survey.data_reply, 1) is False:
            return []
        series = msgspec.structs.replace(now.series, at=2)
        return [_page(series.link(), survey, now, series=series, tried=now.tried, page=2)]
    if now.late or now.is_past_the_end or (now.tried and not signs.is_round(now.before)):
        return []
    if parts := capped.Split.of(survey, now.total).at_the_end(now.before):
        return parts
    if "split" not in survey.state:
        listing.signs.append(signs.repeated_page(survey.doc.url))
    return []


def _after_an_empty_page(survey: Survey, now: Progress, listing: Listing) -> list[Link]:
    if now.text and survey.is_blank and not now.tried:
        listing.signs.append(signs.empty_page(survey.doc.url))
    if not now.jobs:  # it is no list, or the second page in a row without jobs
        return []
    parts = capped.Split.of(survey, now.total).at_the_end(now.before)
    if not (parts or now.is_past_the_end or "split" in survey.state or _is_the_end(survey, now)):
        listing.signs.append(signs.empty_page(survey.doc.url))
    following = survey.pager.next
    if following and not parts:
        return [_page(Link(following.url), survey, now, jobs="")]
    return parts


def _is_the_end(survey: Survey, now: Progress) -> bool:
    """Whether a page without jobs is how this site ends a list."""
    if now.numbered or now.total is not None:
        return False
    if now.series and is_fragment(survey.reply):
        return survey.is_blank
    return now.tried or (survey.is_html and statements.says_none(survey))
