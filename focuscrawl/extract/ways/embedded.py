"""The embedded data way: the jobs in a page's scripts, shown or not."""

import re
from collections import Counter

from focuscrawl.extract.adverts.drafts import fold, give_keys
from focuscrawl.extract.payloads.addresses import addresses_of
from focuscrawl.extract.payloads.frameworks import values_of
from focuscrawl.extract.payloads.jobs import JsonJob, jobs_in
from focuscrawl.extract.reading import is_leaf
from focuscrawl.extract.ways import links
from focuscrawl.extract.ways.finds import Finds, JobPage
from focuscrawl.model.link import Hints, Kind, Link, Way
from focuscrawl.model.urls import canonical, host_of

_ID = re.compile(r"(?<![\d.:])\d{5,}")
_SHOWN = 5  # links that ride to a payload in a file of its own


def read(page: JobPage, finds: Finds) -> None:
    doc, listing = page.doc, finds.listing
    details = [link.url for link in listing.links if link.kind is Kind.DETAIL]
    if doc.format not in ("html", "json") or (page.single and page.is_one_advert):
        return
    if not (details or page.about_jobs or doc.has(b"JobPosting")):
        return
    _follow_payload(page, finds, details)
    jobs = jobs_in(values_of(doc), page.about_jobs)
    if not jobs or (page.single and (len(jobs) == 1 or page.link.kind is Kind.DETAIL)):
        return
    linked, unlinked = _sort(page, jobs, details)
    if added := _add_links(page, finds, linked) + _add_drafts(page, finds, unlinked):
        finds.count(page, Way.EMBEDDED, added)
        if len(jobs) > len(details) > 0 and len(jobs) >= (listing.total or 0):
            # The pager that couldn't be followed only turns through this data.
            listing.signs, listing.warnings = [], []
        elif not details:
            links.turn_pages(page, finds)


def _sort(
    page: JobPage, jobs: list[JsonJob], details: list[str]
) -> tuple[list[tuple[JsonJob, str]], list[JsonJob]]:
    """The jobs that have a page, each with its address, and those that are only in the data."""
    shown = [*details, *(page.link.state or {}).get("shown", ())]
    urls = addresses_of(jobs, shown or _other_links(page), page.doc.base_url)
    pairs = [
        (job, url if url and not page.is_here(url) else "")
        for job, url in zip(jobs, urls, strict=True)
    ]
    linked = [] if is_leaf(page.link) else [(job, url) for job, url in pairs if url]
    unlinked = [job for job, url in pairs if not url]
    if details and unlinked and page.doc.format == "html":
        labels = "|".join(fold(node.text()[:500]) for node in page.doc.tree.css("a[href]")[:2000])
        hidden = [job for job in unlinked if fold(job.title) not in labels]
        # Data of which the list shows nothing is another list's, such as one of sponsored jobs.
        related = len(hidden) < len(unlinked) or len(details) < 3
        unlinked = hidden if related and not linked else []
    return linked, unlinked


def _other_links(page: JobPage) -> list[str]:
    nodes = page.doc.tree.css("a[href]")[:1000] if page.doc.format == "html" else []
    hrefs = dict.fromkeys(node.attributes.get("href") or "" for node in nodes)
    return [url for href in hrefs if not href.startswith("#") and (url := page.resolve(href))]


def _follow_payload(page: JobPage, finds: Finds, details: list[str]) -> None:
    """A static Nuxt site keeps each page's data in a file beside it."""
    if page.doc.format != "html" or is_leaf(page.link) or not page.doc.has(b"_payload.json"):
        return
    script = page.doc.tree.css_first('script[data-src*="_payload.json"]')
    if script and (url := page.resolve(script.attributes.get("data-src") or "")):
        state = {"first": page.list_url, "shown": details[:_SHOWN]}
        finds.listing.links.append(Link(url, Kind.LIST, page.link.depth, state=state))


def _add_links(page: JobPage, finds: Finds, jobs: list[tuple[JsonJob, str]]) -> int:
    found = finds.listing.links
    known = {canonical(link.url) for link in found if link.kind is Kind.DETAIL or link.board}
    has_board, host = any(link.board for link in found), host_of(page.doc.url)
    ids = {number for url in known for number in _ID.findall(url)}
    added = {}
    for job, url in jobs:
        finds.titles.add(fold(job.title))
        is_known = canonical(url) in known or job.id in ids  # its link may carry its position too
        if not is_known and not (has_board and host_of(url) != host):
            hints = Hints(job.title[:80], site=page.hints.get("site", ""))
            added[url] = Link(url, Kind.DETAIL, page.link.depth + 1, hints=hints)
    finds.listing.links = [link for link in found if link.url not in added] + [*added.values()]
    return len(added)


def _add_drafts(page: JobPage, finds: Finds, jobs: list[JsonJob]) -> int:
    drafts = [job.draft(page.list_url, page.hints) for job in jobs]
    titles = Counter(job.title for job in jobs)
    give_keys(drafts, [(titles[job.title] > 1 and job.id) or "" for job in jobs])
    finds.drafts += drafts
    finds.titles.update(fold(job.title) for job in jobs)
    return len(drafts)
