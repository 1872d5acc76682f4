"""The `jobsite` spider: job postings, by the task's rules where it has them, and else by itself.

What it may not need is imported late, so that a task with rules starts without the word lists.
"""

from functools import partial

from focuscrawl.extract import boards
from focuscrawl.extract.follow import Scope
from focuscrawl.extract.listing import Listing
from focuscrawl.extract.reading import Reading
from focuscrawl.extract.rules.drafts import page_draft, row_drafts
from focuscrawl.extract.rules.lists import read_list, reads_page
from focuscrawl.extract.rules.text import text_of
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.record import Draft
from focuscrawl.model.task import Task
from focuscrawl.spiders.base import TaskSpider


class JobsiteSpider(TaskSpider):
    name = "jobsite"
    collects_jobs = True

    # Seeds.

    def first_request(self, task: Task, seed: Link) -> Link:
        """The first request of the hosted job board that the seed names, if it names one."""
        return seed if task.list else boards.first_request(seed)

    # Lists.

    def find_links(self, reading: Reading) -> Listing:
        return boards.links(reading, self._ordinary_links)

    def _ordinary_links(self, reading: Reading) -> Listing:
        doc, link = reading.doc, reading.link
        if index := reading.index(any_host=True):
            return index
        if reading.lists is None:
            return _discover(reading)
        guess = partial(_discover, reading) if doc.format == "html" else None
        return read_list(reading.lists, doc, link, reading.has_fields, guess)

    # Details.

    def find_drafts(self, reading: Reading) -> list[Draft]:
        return boards.drafts(reading, self._ordinary_drafts)

    def _ordinary_drafts(self, reading: Reading) -> list[Draft]:
        if rows := reading.rows:
            drafts = row_drafts(reading.link, rows, known_by=("title", "company", "location"))
            return [draft for draft in drafts if "title" in draft.fields]
        return _read_advert(reading) if reading.may_be_record else []

    def is_withdrawn(self, reading: Reading, draft: Draft) -> bool:
        from focuscrawl.extract.job import read_job, words

        doc = reading.doc
        if reading.link.board or doc.format != "html" or read_job(doc, {}, True):
            return False
        if set(draft.sources.values()) == {"list row"}:
            return True
        body = doc.root.find("body")
        return body is not None and bool(words.CLOSED.search(text_of(body).lower()))


def _discover(reading: Reading) -> Listing:
    from focuscrawl.extract.discover import discover

    task = reading.task
    listing = discover(reading.doc, reading.link, listed=task.list is not None)
    if task.follow.allow and not task.list:
        # Lists and boards stay open, or a pattern for job pages would end the crawl at its seed.
        scope, kept = Scope(task, reading.doc.url), []
        for found in listing.links:
            judged = found.kind in (Kind.PAGE, Kind.DETAIL) and not found.board
            if judged and (reason := scope.refusal(found.url, any_host=True, listed=True)):
                listing.out_of_scope.append((found.url, reason))
            else:
                kept.append(found)
        listing.links = kept
    return listing


def _read_advert(reading: Reading) -> list[Draft]:
    """The rules' fields, with the rest read automatically."""
    from focuscrawl.extract.job import read_job

    doc, link = reading.doc, reading.link
    draft, hits = page_draft(reading.detail, doc, link)
    expected = link.kind is Kind.DETAIL
    titled = "title" in hits or (expected and "title" in draft.fields)
    if titled and not expected and not link.depth and _only_a_list(reading, hits):
        return []
    rest = read_job(doc, draft.fields if titled or expected else {}, expected or titled)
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
