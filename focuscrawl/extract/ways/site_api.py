"""The site API way: the JSON request that a browser was seen to make, paged without a browser."""

from typing import Any

import msgspec
from xxhash import xxh3_64_hexdigest

from focuscrawl.extract import signs
from focuscrawl.extract.adverts.drafts import give_keys
from focuscrawl.extract.counts import says_more, total_in
from focuscrawl.extract.drawn import learning, paging
from focuscrawl.extract.drawn.trace import Api
from focuscrawl.extract.job import read_advert
from focuscrawl.extract.listing import Sign
from focuscrawl.extract.payloads.jobs import JsonJob
from focuscrawl.extract.ways.finds import Finds, JobPage
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Hints, Kind, Link, Way
from focuscrawl.model.record import Draft

MAX_PAGES = 2000

_AGAIN = "The next run looks at the page in a browser again."


class Place(msgspec.Struct, omit_defaults=True):
    """How far a list has been read. It is `Link.state["api"]`, so a stored format."""

    api: Api
    pages: int = 0
    before: int = 0  # entries
    total: int | None = None
    top: str = ""  # the first page's first entry
    digests: list[str] = []  # of the first page and of the one before
    promised: bool = False  # the page before said that this one exists


def first_link(api: Api, depth: int) -> Link:
    return _list_link(api.first.link(Kind.LIST, depth), Place(api))


def _list_link(link: Link, place: Place) -> Link:
    # Another way may have asked the same, and made nothing of it. The digests end a loop.
    link.state, link.dont_filter = {"api": msgspec.to_builtins(place)}, True
    return link


def read(page: JobPage, finds: Finds, *, by_pages: bool = False) -> None:
    """With `by_pages` each job's own page is fetched, as the task has rules for it."""
    try:
        value = page.doc.json if page.doc.format == "json" else None
    except PageError:
        value = None
    if page.link.kind is Kind.DETAIL:
        _read_job(page, finds, value)
    else:
        place = msgspec.convert((page.link.state or {})["api"], Place)
        if by_pages:
            place.api = with_pages(place.api)
        _read_list(page, finds, value, place)


def with_pages(api: Api) -> Api:
    return api if api.rest == "drawn page" else msgspec.structs.replace(api, rest="page")


def _read_list(page: JobPage, finds: Finds, value: Any, place: Place) -> None:
    api, listing = place.api, finds.listing
    entries = learning.entries_at(value, api.shape)
    names = learning.names_of(entries)
    digest = xxh3_64_hexdigest("\n".join(names).encode(errors="replace"))
    if not entries or digest in place.digests:
        _end(finds, value, place, is_repeat=bool(entries))
        return
    if not place.pages:
        place.total, place.top = total_in(value), names[0]
    # Where `limit` grows, each reply begins with the one before.
    grows = names[0] == place.top and len(names) > place.before and len(names) > api.count
    fresh = entries[place.before :] if grows else entries
    place.pages, place.before = place.pages + 1, place.before + len(fresh)
    place.digests = [*place.digests[:1], digest]
    add_jobs(page, finds, api, learning.open_jobs(fresh))
    listing.way, listing.list_name, listing.found = Way.SITE_API, api.first.text[:500], len(fresh)
    _turn(page, finds, value, place, len(fresh))


def _end(finds: Finds, value: Any, place: Place, *, is_repeat: bool) -> None:
    api, listing = place.api, finds.listing
    holder = paging.value_at(value, api.shape[: api.shape.index("")] if "" in api.shape else [])
    is_empty = holder in ([], {}) or total_in(value) == 0
    if not place.pages and is_empty:
        listing.no_openings = True
    elif not place.pages:
        listing.signs.append(Sign("the site's API no longer gives its jobs", api.page, _AGAIN))
    elif place.promised or not (is_empty or is_repeat or says_more(value) is False):
        listing.total = place.total
        listing.signs.append((signs.repeated_page if is_repeat else signs.empty_page)(api.page))


def _turn(page: JobPage, finds: Finds, value: Any, place: Place, count: int) -> None:
    api, listing = place.api, finds.listing
    more = says_more(value, place.pages)
    if place.total and more is not True:  # a total may also be that of one page
        more = place.before < place.total or (None if place.total == count else False)
    call = None
    if api.paging and more is not False and (more or api.paging.cursor or count >= api.paging.size):
        call = paging.next_call(api.first, api.paging, place.pages, value)
    if call and place.pages >= MAX_PAGES:
        listing.signs.append(signs.cut_off(api.page, f"the pages after {MAX_PAGES:,}"))
    elif call:
        place.promised = bool(more)
        listing.links.append(_list_link(call.link(Kind.LIST, page.link.depth), place))
    elif more or (not api.paging and count > api.count and signs.is_round(count)):
        listing.total = place.total
        listing.signs.append(Sign("the site's API has more jobs than it gave", api.page, _AGAIN))


def add_jobs(page: JobPage, finds: Finds, api: Api, jobs: list[JsonJob]) -> None:
    """As records, or as links to the rest of each. A job has one id whichever way it is read:
    that of its page, or else of the list's page and the site's own id."""
    hints, depth = _hints(page, api.site), page.link.depth + 1
    urls = [learning.address_of(api, job) for job in jobs]
    shared = {url for url in urls if url and urls.count(url) > 1} if not api.address else set()
    nameless = []
    for job, url in zip(jobs, urls, strict=True):
        url = None if url in shared else url
        key = None if url or not job.id else f"id {job.id}"
        if url and api.rest in ("page", "drawn page"):
            link = Link(url, Kind.DETAIL, depth, hints=Hints(job.title[:80], site=api.site))
            link.way = Way.BROWSER if api.rest == "drawn page" or "#" in url else None
            finds.listing.links.append(link)
        elif (url or key) and api.rest == "call" and (call := learning.detail_call(api, job)):
            link = call.link(Kind.DETAIL, depth)
            link.row, link.hints = job.fields(), Hints(site=api.site)
            link.state = {"job": [url or api.page, key, job.id]}
            finds.listing.links.append(link)
        else:
            draft = _draft(url or api.page, key, job.fields(), hints)
            finds.drafts.append(draft)
            nameless += [] if url or key else [draft]
    give_keys(nameless, [""] * len(nameless))


def _read_job(page: JobPage, finds: Finds, value: Any) -> None:
    link = page.link
    url, key, own_id = (link.state or {})["job"]
    listed = link.row or {}
    job = learning.job_in(value, str(listed.get("title")), own_id)
    if job is None and not link.check:
        finds.listing.signs.append(Sign("the site's API no longer gives a job's text", url, _AGAIN))
    elif job and learning.open_jobs([job]):
        finds.drafts.append(_draft(url, key, listed | job.fields(), _hints(page, "")))


def _hints(page: JobPage, site: str) -> dict[str, str]:
    return {"company": page.hints.get("company", ""), "site": site or page.hints.get("site", "")}


def _draft(url: str, key: str | None, fields: dict[str, Any], hints: dict[str, str]) -> Draft:
    draft = read_advert(url, fields, hints=hints)
    draft.url, draft.key = url, key
    draft.sources |= dict.fromkeys(fields, "site API")
    return draft
