"""The ways to a source's jobs: one module each, whose `read` takes a page and gives `Finds`."""

from dataclasses import dataclass, field

from focuscrawl.extract.document import Document
from focuscrawl.extract.listing import Listing
from focuscrawl.model.record import Draft


@dataclass(slots=True)
class Finds:
    """What one way makes of one page."""

    listing: Listing = field(default_factory=Listing)
    drafts: list[Draft] = field(default_factory=list)


def job_drafts(doc: Document) -> list[Draft]:
    """Every job that the page itself holds, read with no rules."""
    from focuscrawl.extract.job import read_job

    draft = read_job(doc, {}, False)
    return [draft] if draft else []
