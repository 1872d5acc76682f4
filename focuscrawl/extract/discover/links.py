"""Decides which of a page's links to follow."""

from typing import Any

from xxhash import xxh3_64_hexdigest

from focuscrawl.extract import boards
from focuscrawl.extract.discover import ways, words
from focuscrawl.extract.discover.addresses import PAGE_KEY, Address, site_of
from focuscrawl.extract.discover.anchors import Anchor
from focuscrawl.extract.discover.page import Survey
from focuscrawl.extract.discover.scripted import scripted_next
from focuscrawl.extract.document import Document
from focuscrawl.extract.listing import Listing
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.urls import trap

MAX_REPORTED = 100  # links out of scope, from one page


def discover(doc: Document, link: Link, listed: bool = False) -> Listing:
    """The page's job links, its paging, and its likely ways to more jobs.

    `listed` says that a rule found the page to be a list, so its pager counts in any case.
    """
    listing = Listing()
    if doc.format not in ("html", "json"):
        return listing
    survey = Survey(doc, link)
    hosted = {board.url for board in survey.boards}
    details = [
        Link(anchor.url, Kind.DETAIL, link.depth + 1)
        for anchor in survey.jobs
        if not (hosted and (board := boards.recognise(anchor.url)) and board.url in hosted)
    ]
    for board in survey.boards:
        board.depth = link.depth + 1
    paging = _paging(survey, listing, listed or "list" in survey.state)
    guesses = _guesses(survey, bool(paging), listing)
    if survey.is_job and not any(guess.priority == ways.CAREERS for guess in guesses):
        for detail in details:  # with no list in sight, jobs may only be linked from each other
            detail.kind = Kind.PAGE
    found: dict[tuple[str, bytes | None], Link] = {}
    for child in (*details, *paging, *survey.boards, *_released(survey), *guesses):
        found.setdefault((child.url, child.body), child)
    listing.links = list(found.values())
    return listing


def _paging(survey: Survey, listing: Listing, listed: bool) -> list[Link]:
    before = survey.state
    state: dict[str, Any] = {key: before[key] for key in ("shapes", "away") if key in before}
    if survey.jobs:
        state["shapes"] = sorted({anchor.address.fine for anchor in survey.jobs})[:4]
        state["jobs"] = xxh3_64_hexdigest(" ".join(a.address.name for a in survey.jobs).encode())
        if state["jobs"] == before.get("jobs"):  # the site answers any number with its last page
            return []
    elif not listed and "jobs" not in before:  # two pages without jobs end the list
        return []
    entrance = Address(before["list"]["url"]) if "list" in before else survey.address
    if before.get("late") if "shapes" in before else entrance.past_page_one:
        state["late"] = True  # the list was entered after its first page

    anchors = survey.pager.anchors(with_page_one="late" in state)
    if not (survey.jobs or listed):
        anchors = [survey.pager.next] if survey.pager.next else []
    links = [Link(anchor.url) for anchor in anchors if anchor.url != survey.doc.url]
    if not survey.pager and survey.is_html and (survey.jobs or listed) and not survey.is_job:
        current = before.get("page") or _number_in(survey.address)
        scripted, request = scripted_next(survey.doc, current)
        if request and site_of(request.url) == survey.address.site:
            links, state["page"] = [request], current + 1
        elif scripted and not survey.boards:
            listing.warnings.append(
                "the list turns its pages with a script, so later pages may be missed: "
                "give `list.next`, or the URL that the script asks for as the seed"
            )
    for link in links:
        link.kind, link.depth, link.state = Kind.LIST, survey.link.depth, state
    return links


def _number_in(address: Address) -> int:
    values = (value for key, value in address.query.items() if PAGE_KEY.match(key))
    return next((max(1, int(v)) for v in values if v.isdecimal() and len(v) < 6), 1)


def _released(survey: Survey) -> list[Link]:
    """The links that waited to see whether this page, one of their kind, has jobs."""
    if not (survey.is_job or survey.jobs):
        return []
    held = survey.state.get("held", ())
    return [Link(url, Kind.PAGE, survey.link.depth, ways.LIKELY) for url in held]


def _guesses(survey: Survey, paged: bool, listing: Listing) -> list[Link]:
    page, link = survey.address, survey.link
    levels = _levels(survey, listing)
    is_list = bool(survey.jobs or survey.boards) and not survey.is_job
    if "shapes" in survey.state:
        return []
    trail = ways.Trail() if is_list or survey.is_job else ways.Trail.of(survey.state)
    paging: list[str] = []
    if is_list:
        # A search, or a list with its own pager, is what was asked for. Anything else may be a
        # few jobs on show, with the rest behind a link.
        if link.search or survey.boards or (page.path and (paged or page.filters)):
            return []
        levels = {a: level for a, level in levels.items() if _widens(a, level, survey)}
    elif any(_leads_on(anchor, level, survey, trail) for anchor, level in levels.items()):
        levels = {anchor: level for anchor, level in levels.items() if level >= ways.LIKELY}
    elif link.depth:  # the menus were followed from the seed
        levels = {a: n for a, n in levels.items() if n > ways.PLAIN or not a.furniture}
        if trail.in_careers and trail.jobless > 1:
            levels = {a: n for a, n in levels.items() if n >= ways.LIKELY}
    if not is_list and (pages := survey.pager.anchors(with_page_one=False)):
        following = survey.pager.next or pages[0]
        if survey.is_job or len(levels) < 3:
            levels[following] = ways.PLAIN
        else:
            paging = [following.url]
    links = ways.follow(levels, page, trail, link.depth + 1, paging)
    for child in links:
        if "away" in survey.state or site_of(child.url) != page.site:
            child.state = {**(child.state or {}), "away": True}
    return links


def _leads_on(anchor: Anchor, level: int, survey: Survey, trail: ways.Trail) -> bool:
    """Whether a link is so promising that the plain ones can be left alone."""
    if level < ways.LIKELY or (ways.leads_up(anchor, survey.address) and not survey.is_job):
        return False
    # On the careers page, the menu's careers links are the way that led here.
    arrived = trail.in_careers and trail.jobless < 2 and survey.about_jobs and survey.address.path
    return not (arrived and anchor.furniture)


def _widens(anchor: Anchor, level: int, survey: Survey) -> bool:
    """Whether a link on a page with jobs may lead to other jobs, rather than to some of these."""
    page, address = survey.address, anchor.address
    if (address.host, address.path) == (page.host, page.path):
        return False
    if not anchor.furniture and words.ALL_LABEL.search(anchor.label) and len(anchor.label) < 40:
        return not address.other
    if not anchor.furniture and level == ways.LIKELY and words.FACET_LABEL.search(anchor.label):
        return not address.query
    return level == ways.CAREERS


def _levels(survey: Survey, listing: Listing) -> dict[Anchor, int]:
    """How promising each other link in scope is. Each page has one entry."""
    page, jobs = survey.address, {anchor.url for anchor in survey.jobs}
    frames = set(survey.frames)
    best: dict[tuple[object, ...], tuple[Anchor, int]] = {}
    refused: dict[str, str] = {}
    own = page.list_key
    for anchor in (*survey.frames, *survey.candidates):
        address = anchor.address
        if anchor.url in jobs or (key := address.list_key) == own:
            continue
        level = ways.level(anchor, page, survey.about_jobs)
        at_home = address.host == page.host if "away" in survey.state else address.site == page.site
        if anchor in frames and (at_home or level >= ways.LIKELY):
            level = ways.CAREERS if survey.about_jobs else level
        elif anchor.place is None and level < ways.LIKELY:
            continue
        elif not at_home and not (level == ways.CAREERS and _bears_name(address, page)):
            refused[anchor.url] = "it is on another site"
            continue
        if not at_home and boards.recognise(anchor.url):
            continue
        if reason := trap(anchor.url):
            refused[anchor.url] = reason
        elif key not in best or level > best[key][1]:
            best[key] = anchor, level
    hosted = {board.url for board in survey.boards}
    listing.out_of_scope = [
        (url, reason)
        for url, reason in list(refused.items())[:MAX_REPORTED]
        if not (hosted and (board := boards.recognise(url)) and board.url in hosted)
    ]
    return dict(best.values())


def _bears_name(address: Address, page: Address) -> bool:
    """Whether another site is this one's careers site: acme-jobs.com or acme.vendor.com."""
    name = page.site.partition(".")[0]
    if len(name) < 4 or name.isdecimal() or address.site.partition(":")[0] == page.site:
        return False
    return address.site != page.site and ":" not in page.site and name in address.host
