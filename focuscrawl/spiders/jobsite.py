"""The `jobsite` spider: job postings, by the task's rules where it has them, and else by itself.

What it may not need is imported late, so that a task with rules starts without the word lists.
"""

from functools import partial
from typing import TYPE_CHECKING, cast

import msgspec

from focuscrawl.extract import boards
from focuscrawl.extract.files import is_file, mentions_file
from focuscrawl.extract.follow import Scope
from focuscrawl.extract.listing import Listing
from focuscrawl.extract.reading import Reading
from focuscrawl.extract.rules.drafts import job_rows, page_draft, row_drafts
from focuscrawl.extract.rules.lists import read_list, reads_page
from focuscrawl.extract.rules.text import text_of
from focuscrawl.model.link import Kind, Link, Way, encode_link
from focuscrawl.model.record import Draft
from focuscrawl.model.task import Task
from focuscrawl.spiders.base import TaskSpider

if TYPE_CHECKING:
    from focuscrawl.extract.ways import Finds


class JobsiteSpider(TaskSpider):
    name = "jobsite"
    collects_jobs = True

    # Seeds.

    def link_for_seed(self, task: Task, seed: Link) -> Link:
        """The first request of the hosted job board that the seed names, if it names one."""
        return seed if task.list else boards.first_request(seed)

    # Lists.

    def find_listing(self, reading: Reading) -> Listing:
        return boards.links(reading, self._ordinary_links)

    def _ordinary_links(self, reading: Reading) -> Listing:
        doc, link = reading.doc, reading.link
        if is_file(doc.body) or link.way is Way.SITE_API:
            return _finds(reading).listing
        if link.way is Way.SITEMAP and link.kind in (Kind.SITEMAP, Kind.FEED):
            return _finds(reading).listing
        if index := reading.index(any_host=True):
            return index
        if reading.lists is None:
            return _finds(reading).listing
        guess = partial(_discover, reading) if doc.format == "html" else None
        listing = read_list(reading.lists, doc, link, reading.has_fields, guess)
        if reading.task.renders_if_needed and not link.board:
            from focuscrawl.extract.ways import browser

            return browser.around_rules(reading, listing)
        return listing

    def find_leaf_links(self, reading: Reading) -> Listing:
        """A notice's table of posts, an advert in a frame, and what a file has to report."""
        doc = reading.doc
        if reading.link.board:
            return Listing()
        if is_file(doc.body) or reading.link.way is Way.SITE_API:
            return _finds(reading).listing
        if (onward := _advert_elsewhere(reading)).links:
            return onward
        if twin := self._in_browser(reading):
            return Listing([twin])
        if _is_automatic(reading) and mentions_file(doc.body):
            return _finds(reading).listing
        return Listing()

    # Details.

    def check_readable(self, reading: Reading) -> None:
        if not is_file(reading.doc.body):
            reading.doc.check()

    def find_drafts(self, reading: Reading) -> list[Draft]:
        return [] if self._in_browser(reading) else boards.drafts(reading, self._ordinary_drafts)

    def _in_browser(self, reading: Reading) -> Link | None:
        """The link that takes the place of a listed job's page, if a script draws that."""
        if not reading.task.renders_if_needed:
            return None
        from focuscrawl.extract.ways import browser

        undrawn = browser.is_undrawn_job(reading, partial(self._ordinary_drafts, reading))
        return browser.twin(reading.link) if undrawn else None

    def _ordinary_drafts(self, reading: Reading) -> list[Draft]:
        if reading.link.way is Way.SITE_API:
            return _finds(reading).drafts
        if is_file(reading.doc.body):
            return _with_row(reading, _finds(reading).drafts)
        if drafts := _read_rows(reading):
            return drafts
        if reading.link.kind in (Kind.SITEMAP, Kind.FEED):
            return []
        if reading.rows or reading.index(any_host=True) or _advert_elsewhere(reading).links:
            return []
        if _is_automatic(reading):
            return _finds(reading).drafts
        return _read_by_rules(reading) if reading.may_be_record else []

    def is_withdrawn(self, reading: Reading, draft: Draft) -> bool:
        from focuscrawl.extract.job import read_job, words

        doc = reading.doc
        if reading.link.board or doc.format != "html" or read_job(doc, {}, True):
            return False
        if set(draft.sources.values()) == {"list row"}:
            return True
        body = doc.root.find("body")
        return body is not None and words.says_gone(text_of(body).lower())


def _is_automatic(reading: Reading) -> bool:
    """Whether no rule has a say in the page's records."""
    link = reading.link
    return not (reading.has_fields or link.row) and (not reading.lists or reading.may_be_record)


def _hints(reading: Reading) -> dict[str, str]:
    link, source = reading.link, reading.page.source
    hints = msgspec.structs.asdict(link.hints) if link.hints else {}
    return hints | ({"company": source.company} if source and source.company else {})


def _finds(reading: Reading) -> "Finds":
    """What the ways make of the page, worked out once for its links and its drafts."""
    from focuscrawl.extract.ways import JobPage, read_for_task

    memo, key = reading.doc.memo, ("finds", reading.task.name, encode_link(reading.link))
    if key not in memo:
        page = JobPage(reading.doc, reading.link, _hints(reading), partial(_discover, reading))
        memo[key] = read_for_task(page, reading.task)
        _keep_in_scope(reading, memo[key].listing)
    return cast("Finds", memo[key])


def _discover(reading: Reading, listed: bool = False) -> Listing:
    from focuscrawl.extract.discover import discover

    listed = listed or reading.task.list is not None
    return discover(reading.doc, reading.link, listed, reading.page.headers.get("refresh", ""))


def _advert_elsewhere(reading: Reading) -> Listing:
    """The frame or the redirect that has a listed job's advert, unless rules read the page."""
    if reading.link.kind is not Kind.DETAIL or reading.has_fields:
        return Listing()
    from focuscrawl.extract.discover import leaf_links

    memo, key = reading.doc.memo, ("elsewhere", encode_link(reading.link))
    if key not in memo:
        memo[key] = leaf_links(reading.doc, reading.link, reading.page.headers.get("refresh", ""))
    return cast(Listing, memo[key])


def _keep_in_scope(reading: Reading, listing: Listing) -> None:
    task = reading.task
    if not task.follow.allow or task.list:
        return
    # Lists and boards stay open, or a pattern for job pages would end the crawl at its seed.
    scope, kept = Scope(task, reading.doc.url), []
    for found in listing.links:
        judged = found.kind in (Kind.PAGE, Kind.DETAIL) and not found.board
        if judged and (reason := scope.refusal(found.url, any_host=True, listed=True)):
            listing.out_of_scope.append((found.url, reason))
        else:
            kept.append(found)
    listing.links = kept


def _with_row(reading: Reading, drafts: list[Draft]) -> list[Draft]:
    """What a list's row said goes before what its file says."""
    row = {name: value for name, value in (reading.link.row or {}).items() if name != "url"}
    if len(drafts) == 1:
        drafts[0].fields |= row
        drafts[0].sources |= dict.fromkeys(row, "list row")
    return drafts


def _read_rows(reading: Reading) -> list[Draft]:
    """The records that the `rows` rule gives, with the rest of each row read automatically."""
    rules, link = reading.lists, reading.link
    if not (rules and rules.rows) or link.kind is Kind.DETAIL:
        return []
    if reading.doc.format == "xml":
        drafts = row_drafts(link, reading.rows, known_by=("title", "company", "location"))
        return [draft for draft in drafts if "title" in draft.fields]
    return job_rows(rules, reading.doc, link, reading.has_fields, _hints(reading))


def _read_by_rules(reading: Reading) -> list[Draft]:
    """The rules' fields, with the rest read automatically."""
    from focuscrawl.extract.job import read_job

    doc, link = reading.doc, reading.link
    draft, hits = page_draft(reading.detail, doc, link)
    expected = link.kind is Kind.DETAIL
    titled = "title" in hits or (expected and "title" in draft.fields)
    if titled and not expected and not link.depth and _only_a_list(reading, hits):
        return []
    if not titled and any(each.key for each in _finds(reading).drafts):
        return _finds(reading).drafts  # a rule for one advert's page can't tell which it is of
    given = draft.fields if titled or expected else {}
    rest = read_job(doc, given, expected or titled, _hints(reading))
    if rest is None:
        return [draft] if titled else []
    draft.fields = rest.fields | draft.fields
    draft.sources = rest.sources | draft.sources
    draft.lang = rest.lang
    if draft.url == doc.url:
        draft.url = rest.url
    return [draft]


def _only_a_list(reading: Reading, hits: list[str]) -> bool:
    """Whether a seed's heading, which the title rule found, is a list's and not a job's."""
    from focuscrawl.extract.job import read_job

    task, link = reading.task, reading.link
    if link.ordinal is not None or read_job(reading.doc, {}, False):
        return False
    assert reading.detail
    wanted = [name for name, rule in reading.detail.fields.items() if reads_page(rule)]
    if task.list and (task.list.links or task.list.rows):  # and they found nothing here
        return len(hits) == 1 < len(wanted) or (len(wanted) == 1 and link.url in task.seeds)
    listed = sum(found.kind is Kind.DETAIL for found in _discover(reading).links)
    return (listed > 0 or len(hits) == 1 < len(wanted)) and not 1 < len(hits) == len(wanted)
