"""The browser way: asks for a page that scripts draw, and reads what the browser made of it."""

from collections.abc import Callable

from msgspec.structs import replace

from focuscrawl.extract import boards, loose_json
from focuscrawl.extract.adverts.drafts import fold
from focuscrawl.extract.document import Document
from focuscrawl.extract.drawn import learning, shells
from focuscrawl.extract.drawn.trace import Listed, Trace, trace_in
from focuscrawl.extract.job import says_closed
from focuscrawl.extract.listing import Listing, Sign
from focuscrawl.extract.reading import Reading
from focuscrawl.extract.signs import GIVE_RULES
from focuscrawl.extract.ways import site_api
from focuscrawl.extract.ways.finds import Finds, JobPage
from focuscrawl.model.link import Hints, Kind, Link, Way
from focuscrawl.model.record import Draft
from focuscrawl.model.source import CAREERS_PRIORITY, is_named_way_in
from focuscrawl.model.urls import canonical

MAX_WAYS_IN = 4  # links from a drawn page without jobs that are drawn in turn
MAX_HOPS = 3  # such pages in a row

_DRAWN = "a script draws the page, and no jobs were read from it"
_WITHOUT = "Set `render: auto` or `render: true`, for the task or under `sites:`."
_WAIT = "Give the site `render` with `wait_for`, `click` or `max_steps` under `sites:`."


def twin(link: Link) -> Link:
    """The same page, to be drawn."""
    asked = (link.redirects or [""])[0].partition("#")
    url = link.url if "#" in link.url else link.url + asked[1] + asked[2]
    return replace(
        link, url=url, way=Way.BROWSER, seed=False, dont_filter=False, redirects=None, retries=0,
        waits=0, priority=min(link.priority, 0),
    )  # fmt: skip


def offer(page: JobPage, finds: Finds, *, auto: bool) -> None:
    """For a page as the site sent it: holds the browser in reserve if that may show more."""
    doc, link, listing = page.doc, page.link, finds.listing
    if page.is_file or link.kind is Kind.DETAIL or link.check or doc.format != "html":
        return
    if link.method != "GET" or link.way is Way.SITEMAP or any(one.board for one in listing.links):
        return
    has_jobs = listing.way or listing.found or _is_described(finds.drafts)
    if has_jobs or any(found.kind is Kind.DETAIL for found in listing.links):
        is_paged = any(found.kind is Kind.LIST for found in listing.links)
        is_short = (listing.total or 0) > listing.found and not is_paged
        wanted = is_short or any(sign.advice == GIVE_RULES for sign in listing.signs)
        # A script's next request may be a guess that fails.
        wanted |= any("series" in (found.state or ()) for found in listing.links)
        wanted &= not {"page", "series", "split"}.intersection(link.state or ())
    elif not (link.seed or link.priority >= CAREERS_PRIORITY or link.kind is Kind.LIST):
        return
    elif wanted := shells.is_shell(doc):
        if (link.seed or is_named_way_in(link)) and not _leads_on(finds):
            listing.signs.append(Sign(_DRAWN, doc.url, _WAIT if auto else _WITHOUT))
    else:
        wanted = (page.about_jobs or link.seed) and shells.has_gap(doc)
    if wanted and auto:
        listing.reserves.append(twin(link))
        # The source's report has the sign, if the browser doesn't make up for it.
        listing.warnings = [text for text in listing.warnings if GIVE_RULES not in text]


def _leads_on(finds: Finds) -> bool:
    listing = finds.listing
    likely = any(link.priority >= CAREERS_PRIORITY for link in listing.links)
    return bool(likely or finds.drafts or listing.no_openings)


def _is_described(drafts: list[Draft]) -> bool:
    return any(draft.fields.get("description") for draft in drafts)


def is_undrawn_job(reading: Reading, drafts: Callable[[], list[Draft]]) -> bool:
    """Whether a listed job's page, as the site sent it, leaves its advert to a script. It goes to
    the browser at once: its source may well be complete without it."""
    link, doc, task = reading.link, reading.doc, reading.task
    if link.kind is not Kind.DETAIL or link.way is Way.BROWSER or link.board or link.check:
        return False
    if not task.renders_if_needed or link.method != "GET" or doc.format != "html":
        return False
    if "undrawn" not in doc.memo:
        # Where the drafts aren't wanted here anyway, the cheaper test goes first.
        only_shells = reading.has_fields or link.row or task.stages == "split"
        doc.memo["undrawn"] = (
            (not only_shells or shells.is_shell(doc))
            and not any(map(_has_content, drafts()))
            and (shells.is_shell(doc) or shells.has_gap(doc))
            and not says_closed(doc)
        )
    return bool(doc.memo["undrawn"])


def _has_content(draft: Draft) -> bool:
    by_rule = any(source.startswith("rule") for source in draft.sources.values())
    return by_rule or bool(draft.fields.get("description"))


def around_rules(reading: Reading, listing: Listing) -> Listing:
    """For a page that `list` rules have read, under `render: auto`."""
    link, doc = reading.link, reading.doc
    if link.way is Way.BROWSER:
        lead_on(link, listing)
    elif not reading.lists_something and link.method == "GET":
        if shells.is_shell(doc) or shells.has_gap(doc):
            listing.reserves.append(twin(link))
    else:
        _draw_routes(listing)
    return listing


def _draw_routes(listing: Listing) -> None:
    for link in listing.links:
        if "#" in link.url and not link.board:
            link.way = Way.BROWSER


def read(
    page: JobPage, finds: Finds, read_view: Callable[[Document], Finds], *, by_pages: bool = False
) -> None:
    """For a page that the browser drew. `finds` has what the other ways made of its last view."""
    link, listing, trace = page.link, finds.listing, trace_in(page.doc.body) or Trace()
    for listed in trace.lists if by_pages else ():
        listed.api = site_api.with_pages(listed.api)
    if link.kind is Kind.DETAIL:
        if link.way is Way.BROWSER and len(finds.drafts) == 1 and finds.drafts[0].key is None:
            finds.drafts[0].url = link.url  # an app's canonical link is often its home page's
        return
    for html in trace.earlier:
        _merge(finds, read_view(Document(link.url, html.encode(), "text/html; charset=utf-8")))
    if trace.explored:
        listing.signs = [sign for sign in listing.signs if sign.advice != GIVE_RULES]
        listing.warnings = [text for text in listing.warnings if GIVE_RULES not in text]
        listing.links = [one for one in listing.links if "series" not in (one.state or ())]
    _link_opened(page, finds, trace.opened)
    if trace.led_to:
        kind = Kind.LIST if listing.way else Kind.PAGE
        listing.links.append(Link(trace.led_to, kind, link.depth, CAREERS_PRIORITY))
    if trace.lists:
        _read_lists(page, finds, trace.lists)
    if trace.lack and not listing.shortcuts:
        listing.signs.append(Sign(f"the page may not be whole: {trace.lack}", link.url, _WAIT))
    if link.way is Way.BROWSER:
        lead_on(link, listing)
        listing.way = listing.way and Way.BROWSER


def lead_on(link: Link, listing: Listing) -> None:
    """Marks the links of a drawn page that need the browser too. Any other is tried without."""
    hops = int((link.state or {}).get("drawn", 0)) + 1
    ways_in = 0 if hops < MAX_HOPS and not listing.way else MAX_WAYS_IN
    kept = []
    for found in listing.links:
        is_route = "#" in found.url
        if found.board or found.way or found.method != "GET" or found.headers:
            pass
        elif found.kind is Kind.LIST or (found.kind is Kind.DETAIL and is_route):
            found.way = Way.BROWSER
        elif found.kind is Kind.PAGE and is_route:
            if (ways_in := ways_in + 1) > MAX_WAYS_IN:
                continue
            found.way, found.state = Way.BROWSER, {**(found.state or {}), "drawn": hops}
        kept.append(found)
    listing.links = kept


def _merge(finds: Finds, view: Finds) -> None:
    listing, known = finds.listing, {link.url for link in finds.listing.links}
    details = [link for link in view.listing.links if link.kind is Kind.DETAIL]
    links = [link for link in details if link.url not in known]
    keys = {(draft.url, draft.key) for draft in finds.drafts}
    drafts = [draft for draft in view.drafts if (draft.url, draft.key) not in keys]
    listing.links, finds.drafts = [*links, *listing.links], [*drafts, *finds.drafts]
    listing.found += len(links) + len(drafts)
    listing.way, listing.total = (
        listing.way or view.listing.way,
        listing.total or view.listing.total,
    )
    listing.no_openings &= not listing.way


def _link_opened(page: JobPage, finds: Finds, opened: dict[str, str]) -> None:
    """Rows without links, which a click showed to have pages."""
    if not opened:
        return
    finds.drafts = [draft for draft in finds.drafts if draft.fields.get("title") not in opened]
    for title, url in opened.items():
        link = Link(url, Kind.DETAIL, page.link.depth + 1, hints=Hints(title[:80]))
        finds.listing.links.append(link)


def _read_lists(page: JobPage, finds: Finds, lists: list[Listed]) -> None:
    """The JSON takes the place of the rows that show it."""
    listing, own = finds.listing, Finds()
    urls, titles, firsts = set(), set(), []
    for listed in lists:
        api = listed.api
        values = [loose_json.parse(reply.encode()) for reply in listed.replies]
        entries = [job for value in values for job in learning.entries_at(value, api.shape)]
        jobs = list(dict(zip(learning.names_of(entries), entries, strict=True)).values())
        urls |= {canonical(url) for job in jobs if (url := learning.address_of(api, job))}
        titles |= {fold(job.title) for job in jobs}
        if board := boards.recognise(api.first.url):
            board.depth = page.link.depth + 1
            firsts.append(board)
        elif listed.works:
            firsts.append(site_api.first_link(api, page.link.depth))
        else:
            site_api.add_jobs(page, own, api, learning.open_jobs(jobs))

    def is_listed(title: object) -> bool:
        folded = fold(title)
        return folded in titles or any(len(one) > 3 and one in folded for one in titles)

    details = [
        link
        for link in listing.links
        if link.kind is Kind.DETAIL
        and canonical(link.url) not in urls
        and not (link.hints and is_listed(link.hints.title))
    ]
    drafts = [draft for draft in finds.drafts if not is_listed(draft.fields.get("title"))]
    drafts = [draft for draft in drafts if draft.key and draft.fields.get("description")]
    all_work = len(firsts) == len(lists)
    pages = [link for link in listing.links if link.kind is Kind.LIST and not all_work]
    wider = [link for link in listing.links if link.kind is Kind.PAGE and not page.about_jobs]
    wider = [link for link in wider if link.priority >= CAREERS_PRIORITY]
    listing.links = [*details, *own.listing.links, *firsts, *pages, *wider]
    finds.drafts = [*drafts, *own.drafts]
    listing.way, listing.no_openings = Way.BROWSER, False
    listing.found = len(details) + len(own.listing.links) + len(finds.drafts)
    if all_work:
        listing.signs, listing.warnings, listing.reserves = [], [], []
        if not (details or drafts or wider):
            listing.shortcuts = firsts
            listing.notes.append("its jobs come from an API, which later runs read with no browser")
