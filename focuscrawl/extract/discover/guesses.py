"""Picks the links that may lead to jobs: careers links, vendors, frames, a search form."""

import re

from focuscrawl.extract import boards, signs
from focuscrawl.extract.discover import budget, forms, hosts, more, words
from focuscrawl.extract.discover.addresses import Address
from focuscrawl.extract.discover.anchors import Anchor, text_of
from focuscrawl.extract.discover.budget import CAREERS, LIKELY, PLAIN, Trail
from focuscrawl.extract.discover.page import Survey
from focuscrawl.extract.listing import Listing
from focuscrawl.model.link import Kind, Link, Way
from focuscrawl.model.urls import trap

MAX_REPORTED = 100  # links out of scope, from one page
MAX_VENDORS = 4  # other sites, from one page
SECOND_LOOK = 30  # pages, after the careers links have led to nothing
_LONG_PAGE = 1500  # letters, enough to hold adverts
_CHOSEN = '.active, .current, .selected, .on, .cur, [aria-current], [aria-selected="true"]'


def guess(survey: Survey, paged: bool, listing: Listing) -> list[Link]:
    """The links to try now. Those to try if these give nothing go to the listing's reserves."""
    page, link = survey.address, survey.link
    levels = _levels(survey, listing)
    is_list = bool(survey.jobs or survey.boards) and not survey.is_job
    trail = Trail() if is_list or survey.is_job else Trail.of(survey.state)
    paging: list[str] = []
    if is_list:
        # A search, or a list with its own pager, is what was asked for. Anything else may be a
        # few jobs on show, with the rest behind a link.
        is_search = link.search or "split" in survey.state or (page.filters and not link.depth)
        if is_search or survey.boards or (page.path and paged and not link.depth):
            return []
        whole = bool(page.path and (paged or page.filters))
        levels = {a: level for a, level in levels.items() if _widens(a, level, survey, whole)}
    elif any(_leads_on(anchor, level, survey, trail) for anchor, level in levels.items()):
        rest = {anchor: level for anchor, level in levels.items() if level < LIKELY}
        levels = {anchor: level for anchor, level in levels.items() if level >= LIKELY}
        listing.reserves += _second_look(survey, rest)
    elif link.depth:  # the menus were followed from the seed
        levels = {a: n for a, n in levels.items() if n > PLAIN or not a.furniture}
        if trail.in_careers and trail.jobless > 1:
            levels = {a: n for a, n in levels.items() if n >= LIKELY}
    if not is_list and (pages := survey.pager.anchors(with_page_one=False)):
        following = survey.pager.next or pages[0]
        if survey.is_job or len(levels) < 3:
            levels[following] = PLAIN
        else:
            paging = [following.url]
    links, dropped = budget.follow(levels, page, trail, link.depth + 1, paging)
    framed = {frame.url for frame in survey.frames} if survey.about_jobs else ()
    for child in links:
        if child.url in framed:
            child.state = {**(child.state or {}), "framed": True}
    if survey.about_jobs and not survey.is_job and any(map(_names_jobs, dropped)):
        listing.signs.append(signs.cut_off(survey.doc.url, "links that may lead to jobs"))
    if survey.is_html and not (survey.is_job or survey.boards or paged):
        links += _searches(survey, trail, listing)
    return links


def _names_jobs(anchor: Anchor) -> bool:
    return not anchor.furniture and (words.is_facet(anchor.label) or words.is_role(anchor.label))


def _second_look(survey: Survey, rest: dict[Anchor, int]) -> list[Link]:
    """The seed's other links, in case the one that looked like careers wasn't."""
    if survey.link.depth or survey.is_job:
        return []
    links, _ = budget.follow(rest, survey.address, Trail(SECOND_LOOK), 1, [])
    for link in links:
        link.way = Way.LINKS
    return links


def _searches(survey: Survey, trail: Trail, listing: Listing) -> list[Link]:
    """An empty search, and the list that the page's script would load."""
    if trail.jobless >= budget.MAX_JOBLESS or not {"form", "loaded"}.isdisjoint(survey.state):
        return []
    if survey.jobs and (listing.total or 0) == len(survey.jobs):
        return []
    depth = survey.link.depth + 1
    state = {"trail": [min(trail.budget, 5), trail.jobless + 1, True]}
    loaded = more.loaded_lists(survey) if survey.about_jobs and not survey.jobs else []
    for link in loaded:
        link.depth, link.priority, link.way = depth, CAREERS, Way.LINKS
        link.state = {**(link.state or {}), **state, "loaded": True, "base": survey.base}
    listing.reserves += loaded

    found = forms.job_search(survey) if survey.about_jobs or not survey.link.depth else None
    search = found and forms.submit(survey.doc, *found)
    if not search or not _may_ask(survey, search):
        return []
    search.kind, search.depth, search.priority = Kind.PAGE, depth, CAREERS
    search.state = state | {"form": True}
    # A form that filters the page's own jobs would only give them again.
    own_page = search.url.partition("?")[0].rstrip("/") == survey.doc.url.partition("?")[0].rstrip(
        "/"
    )
    if own_page and survey.jobs:
        return []
    if own_page and sum(len(line.text) for line in survey.lines) > _LONG_PAGE:
        search.way = Way.LINKS
        listing.reserves.append(search)
        return []
    return [search]


def _may_ask(survey: Survey, search: Link) -> bool:
    address = Address(search.url)
    if address.site != survey.address.site:
        return not (hosts.is_widget(address) or hosts.is_job_board(address))
    sent = f"{search.url}&{(search.body or b'').decode()}"
    return not survey.tenant or hosts.has_tenant(sent, survey.tenant)


def _leads_on(anchor: Anchor, level: int, survey: Survey, trail: Trail) -> bool:
    """Whether a link is so promising that the plain ones can be left alone."""
    if level < LIKELY or (budget.leads_up(anchor, survey.address) and not survey.is_job):
        return False
    # On the careers page, the menu's careers links are the way that led here.
    arrived = trail.in_careers and trail.jobless < 2 and survey.about_jobs and survey.address.path
    return not (arrived and anchor.furniture)


def _widens(anchor: Anchor, level: int, survey: Survey, whole: bool) -> bool:
    """Whether a link on a page with jobs may lead to other jobs, rather than to some of these.

    Beside a `whole` list, only another kind of applicant's list does.
    """
    page, address, label = survey.address, anchor.address, anchor.label
    if anchor.place and survey.in_row(anchor.place):
        return False
    if (address.host, address.path) == (page.host, page.path):
        return bool(address.filters) and not page.filters and _is_a_tab(anchor)
    if level >= LIKELY and len(label) < 40 and words.STREAM.search(label):
        return not (anchor.place and anchor.place.in_filters and address.query)
    if whole:
        return False
    if not anchor.furniture and words.ALL_LABEL.search(label) and len(label) < 40:
        return not address.other
    if not anchor.furniture and level == LIKELY and words.is_facet(label):
        return not address.query
    return level == CAREERS


def _is_a_tab(anchor: Anchor) -> bool:
    """Whether it shows other jobs in place of these: the chosen one beside it isn't "All"."""
    if not anchor.place or anchor.place.in_filters or anchor.place.in_pager:
        return False
    around = [place.node for place in anchor.place.lineage(3)[1:] if len(text_of(place.node)) < 200]
    chosen = next(filter(None, (node.css_first(_CHOSEN) for node in around)), None)
    if chosen:
        return not words.ALL_LABEL.search(text_of(chosen))
    return bool(words.STREAM.search(anchor.label[:40]))


def _levels(survey: Survey, listing: Listing) -> dict[Anchor, int]:
    """How promising each other link in scope is. Each page has one entry."""
    page, jobs = survey.address, {anchor.url for anchor in survey.jobs}
    frames = set(survey.frames)
    best: dict[tuple[object, ...], tuple[Anchor, int]] = {}
    refused: dict[str, str] = {}
    elsewhere: list[Anchor] = []  # careers links to other sites, which aren't followed
    own, vendors = page.list_key, set[str]()
    for anchor in (*survey.frames, *survey.candidates):
        address = anchor.address
        if anchor.url in jobs or (key := address.list_key) == own:
            continue
        level = budget.level(anchor, page, survey.about_jobs)
        at_home = _is_at_home(anchor, survey)
        if anchor in frames and (at_home or level >= LIKELY or _frames_jobs(anchor, survey)):
            level = CAREERS if survey.about_jobs else level
        elif anchor.place is None and level < LIKELY:
            continue
        elif not at_home:
            if (
                not _is_own_careers(anchor, level, survey)
                or len(vendors - {address.host}) >= MAX_VENDORS
            ):
                other = "another employer's" if address.host == page.host else "on another site"
                refused[anchor.url] = f"it is {other}"
                elsewhere += (
                    [anchor] if address.host != page.host and _asks_for_jobs(anchor) else []
                )
                continue
            level = CAREERS
            vendors.add(address.host)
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
    levels = dict(best.values())
    _note_left_out(survey, elsewhere, levels, listing)
    return levels


def _is_at_home(anchor: Anchor, survey: Survey) -> bool:
    address, page, tenant = anchor.address, survey.address, survey.tenant
    if tenant is None:
        return address.site == page.site
    return address.host == page.host and (not tenant or hosts.has_tenant(anchor.url, tenant))


def _frames_jobs(frame: Anchor, survey: Survey) -> bool:
    """A careers page with no jobs of its own shows them in whatever frame it has."""
    named = words.JOB_NAME.search(frame.keys) or words.CAREERS_NAME.search(frame.keys)
    return bool(named) or (survey.about_jobs and not survey.jobs and not frame.address.action)


def _asks_for_jobs(anchor: Anchor) -> bool:
    return len(anchor.label) <= 60 and bool(words.CAREERS.search(anchor.label))


def _is_own_careers(anchor: Anchor, level: int, survey: Survey) -> bool:
    """Whether a link to another site leads to this employer's jobs."""
    address, label = anchor.address, anchor.label
    if (
        hosts.is_widget(address)
        or hosts.is_job_board(address)
        or address.host == survey.address.host
    ):
        return False
    in_careers = survey.about_jobs and not anchor.furniture
    if survey.tenant is not None and not (in_careers and not survey.jobs):
        return False  # a vendor's own "Careers"
    is_likely = level >= LIKELY or (in_careers and not survey.jobs and not address.other)
    if is_likely and hosts.bears_name(address, survey.address):
        return True
    if not _asks_for_jobs(anchor):
        # "Apply here", on a careers page, for a URL that is named for jobs.
        named = address.job or address.careers or address.careers_host
        return in_careers and not survey.jobs and named and words.is_bare(label)
    if _says_only_careers(label, survey):
        return True
    # "Jobs at Globex" is someone else's, and "Search our jobs on TalentHub" isn't.
    return in_careers and not survey.jobs and not words.AT.search(label) and label[-1] != "网"


def _says_only_careers(label: str, survey: Survey) -> bool:
    """Whether a label names no one but this site: "Careers at Acme", and not "Jobs on Xing"."""
    site = (survey.link.hints.site if survey.link.hints else "").lower() or survey.title
    said = words.AT.replace(words.FILLER.replace(words.CAREERS.replace(label)))
    return all(word in site for word in re.findall(r"\w+", said))


def _note_left_out(
    survey: Survey, elsewhere: list[Anchor], levels: dict[Anchor, int], listing: Listing
) -> None:
    """A careers link to another site is a sign where it stands in for the site's own list."""
    if survey.is_job or survey.boards or survey.tenant is not None:
        return
    if survey.about_jobs:
        wanted = (words.ALL_LABEL if survey.jobs else words.CAREERS).search
        missed = [a for a in elsewhere if not a.furniture and wanted(a.label)]
    else:
        is_dead_end = not survey.link.depth and not survey.jobs and CAREERS not in levels.values()
        missed = [a for a in elsewhere if is_dead_end and _says_only_careers(a.label, survey)]
    for anchor in [a for a in missed if not boards.recognise(a.url)][:1]:
        listing.signs.append(signs.left_out(anchor.url, "it is on another site"))
