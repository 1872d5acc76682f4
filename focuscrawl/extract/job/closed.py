"""Whether a job's page says that the job is closed or filled."""

import re

from focuscrawl.extract.document import Document
from focuscrawl.extract.job import words
from focuscrawl.extract.job.layout import Layout

_CONDITION = re.compile(r"\b(?:until|once|when|if|after|before|unless)\b")


def says_closed(doc: Document) -> bool:
    """True for a visible notice above the advert or in its place, whatever the markup says."""
    if doc.format != "html":
        return False
    for line in Layout(doc.tree).lines[:300]:
        if line.section:
            break
        text = line.text.lower()
        if line.size < 200 and words.CLOSED.search(text) and not _CONDITION.search(text):
            return True
    return False
