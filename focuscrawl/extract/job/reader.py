"""Asks each source in turn, and decides whether the page is a job."""

from typing import Any

from focuscrawl.extract.document import Document
from focuscrawl.extract.job.found import Found
from focuscrawl.extract.job.jsonld import find_postings
from focuscrawl.model.record import Draft


def read_job(doc: Document, given: dict[str, Any], expected: bool) -> Draft | None:
    found = Found(given)
    postings = find_postings(doc.utf8)
    if len(postings) == 1:
        found.take(postings[0].facts)
    if found.lacks("title"):
        return None
    return Draft(doc.url, found.fields, found.sources, lang=found.lang)
