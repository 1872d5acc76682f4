"""The ways to the jobs that a page holds or leads to, cheapest first.

Each is a module whose `read(page, finds)` adds links, drafts and signs of more to what the ways
before it found.
"""

from focuscrawl.extract.document import Document
from focuscrawl.extract.ways import embedded, files, links, page, sitemap
from focuscrawl.extract.ways.finds import Finds, JobPage
from focuscrawl.model.link import Link
from focuscrawl.model.record import Draft

__all__ = ["Finds", "JobPage", "job_drafts", "read_page"]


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


def job_drafts(doc: Document) -> list[Draft]:
    """Every job that a page or file holds itself, read with no rules."""
    return read_page(JobPage(doc, Link(doc.url))).drafts
