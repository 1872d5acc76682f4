"""Decides which of a page's links to follow."""

import re

from focuscrawl.extract import boards, signs
from focuscrawl.extract.discover import budget, hosts, statements, words
from focuscrawl.extract.discover.addresses import site_of
from focuscrawl.extract.discover.anchors import MAX_ANCHORS
from focuscrawl.extract.discover.frames import redirect_of
from focuscrawl.extract.discover.guesses import guess
from focuscrawl.extract.discover.jobs import calls_among
from focuscrawl.extract.discover.page import Survey
from focuscrawl.extract.discover.rows import hints_for
from focuscrawl.extract.discover.sitemaps import indexes_of
from focuscrawl.extract.discover.turning import turn
from focuscrawl.extract.document import Document
from focuscrawl.extract.listing import Listing
from focuscrawl.model.link import Hints, Kind, Link, Way

_HOME = re.compile(r"(?:/[a-z]{2}(?:[_-][a-z]{2})?)?(?:/(?:index|default|home|main)(?:\.\w+)?)?")


def discover(doc: Document, link: Link, listed: bool = False, refresh: str = "") -> Listing:
    """The page's job links, its paging, its likely ways to more jobs, and its signs of more.

    `listed` says that a rule found the page to be a list, so its pager counts in any case.
    `refresh` is the reply's `Refresh` header.
    """
    listing = Listing()
    if doc.format == "binary":
        return listing
    survey = Survey(doc, link)
    if (moved := redirect_of(doc, link, refresh)) and not survey.jobs:
        return _moved(survey, moved)
    if _is_a_job_board(survey):
        listing.signs.append(signs.left_out(doc.url, "it leads to many employers' jobs"))
        return listing
    site = _site_name(survey)
    details = _details(survey, site)
    for board in survey.boards:
        board.depth = link.depth + 1
    paging = turn(survey, listing, listed or "list" in survey.state)
    guesses = guess(survey, bool(paging), listing) if "shapes" not in survey.state else []
    if survey.is_job and not any(each.priority == budget.CAREERS for each in guesses):
        for detail in details:  # with no list in sight, jobs may only be linked from each other
            detail.kind = Kind.PAGE
    if details:
        listing.way = link.way or Way.LINKS
    elif survey.is_html and "shapes" not in survey.state and not survey.boards:
        _read_the_silence(survey, listing)
    if survey.has_unread_links:
        listing.signs.append(signs.cut_off(doc.url, f"the links after the first {MAX_ANCHORS:,}"))
    listing.reserves += indexes_of(survey)

    onward = [*paging, *survey.boards, *_released(survey), *guesses]
    for child in (*onward, *listing.reserves):
        _hand_down(survey, child, site)
    found: dict[tuple[str, bytes | None], Link] = {}
    for child in (*details, *onward):
        found.setdefault((child.url, child.body), child)
    listing.links = list(found.values())
    return listing


def _moved(survey: Survey, moved: Link) -> Listing:
    if board := boards.recognise(moved.url):
        board.depth, board.hints = moved.depth, moved.hints
        return Listing([board])
    if site_of(moved.url) != survey.address.site and (survey.link.depth or survey.about_jobs):
        moved.state = {**(moved.state or {}), "away": True}
    return Listing([moved])


def _is_a_job_board(survey: Survey) -> bool:
    """Whether a careers link has led to a list of everyone's jobs."""
    if survey.state.get("away") is not True or survey.tenant or "framed" in survey.state:
        return False
    if any(words.MANY_EMPLOYERS.search(anchor.label[:40]) for anchor in survey.anchors):
        return True
    return hosts.names_many_employers(survey.rows)


def _site_name(survey: Survey) -> str:
    link = survey.link
    if link.hints and link.hints.site:
        return link.hints.site
    if link.depth or not survey.is_html or not _HOME.fullmatch(survey.address.path.lower()):
        return ""
    from focuscrawl.extract.job import site_name

    name = site_name(survey.doc)
    return name if len(name) <= 60 else ""


def _details(survey: Survey, site: str) -> list[Link]:
    hosted = {board.url for board in survey.boards}
    depth = survey.link.depth + 1
    details = [
        Link(anchor.url, Kind.DETAIL, depth, hints=hints_for(anchor, site))
        for anchor in survey.jobs
        if not (hosted and (board := boards.recognise(anchor.url)) and board.url in hosted)
    ]
    if not (survey.jobs or survey.is_job):
        details = [
            Link(anchor.url, Kind.DETAIL, depth, hints=hints_for(anchor, site))
            for anchor in calls_among(survey.candidates)
            if anchor.address.site == survey.address.site
        ]
    return details


def _read_the_silence(survey: Survey, listing: Listing) -> None:
    """A careers page without job links may say that it has none, or how many it should have."""
    if not survey.about_jobs or survey.is_job or "split" in survey.state:
        return
    total = listing.total if listing.list_name else statements.stated_total(survey)
    listing.no_openings = not total and statements.has_no_openings(survey, total)


def _released(survey: Survey) -> list[Link]:
    """The links that waited to see whether this page, one of their kind, has jobs."""
    held = survey.state.get("held", ())
    if not (held and (survey.is_job or survey.jobs or statements.says_none(survey))):
        return []
    return [Link(url, Kind.PAGE, survey.link.depth, budget.LIKELY) for url in held]


def _hand_down(survey: Survey, child: Link, site: str) -> None:
    """What a page passes on to the lists and guesses that it leads to."""
    child.hints = Hints(site=site) if site else None
    if child.board:
        return
    state = dict(child.state or {})
    if site_of(child.url) != survey.address.site:
        state["away"] = True
    elif survey.tenant is not None:
        state["away"] = survey.tenant
    if child.method == "GET" and (child.headers or "form" in state):
        state["session"] = True  # like a POST, it needs the cookies that came with this page
    child.state = state or None
