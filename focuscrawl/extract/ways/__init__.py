"""The ways to the jobs that a page holds or leads to, cheapest first.

Each is a module whose `read(page, finds)` adds links, drafts and signs of more to what the ways
before it found.
"""

from focuscrawl.extract.document import Document
from focuscrawl.extract.ways import browser, embedded, files, links, page, site_api, sitemap
from focuscrawl.extract.ways.finds import Finds, JobPage
from focuscrawl.model.link import Link, Way
from focuscrawl.model.record import Draft
from focuscrawl.model.task import Task

__all__ = ["Finds", "JobPage", "job_drafts", "read_for_task", "read_page"]


def read_page(seen: JobPage) -> Finds:
    finds = Finds()
    if seen.is_file:
        files.read_file(seen, finds)
        return finds
    if sitemap.applies(seen.link):
        sitemap.read(seen, finds)
        return finds
    for way in (links, embedded, files, page):
        way.read(seen, finds)
    return finds


def read_for_task(seen: JobPage, task: Task) -> Finds:
    """As `read_page`, and with the ways that need a browser, as far as the task allows those."""
    link, by_pages = seen.link, bool(task.detail and task.detail.fields)
    if link.way is Way.SITE_API:
        site_api.read(seen, finds := Finds(), by_pages=by_pages)
        return finds
    finds = read_page(seen)
    if link.way is Way.BROWSER or (task.rendering and task.rendering.pages != "detail"):
        browser.read(
            seen, finds, lambda doc: read_page(JobPage(doc, link, seen.hints)), by_pages=by_pages
        )
    else:
        browser.offer(seen, finds, auto=task.renders_if_needed)
    return finds


def job_drafts(doc: Document) -> list[Draft]:
    """Every job that a page or file holds itself, read with no rules."""
    return read_page(JobPage(doc, Link(doc.url))).drafts
