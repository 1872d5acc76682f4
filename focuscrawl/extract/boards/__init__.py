"""Hosted job boards. Each platform is a YAML file; `docs/board-files.md` is their manual."""

from focuscrawl.extract.boards.pages import drafts, links
from focuscrawl.extract.boards.recognition import embedded, first_request, home, recognise
from focuscrawl.extract.boards.steps import earlier_failure, fallback, rules

__all__ = [
    "drafts",
    "earlier_failure",
    "embedded",
    "fallback",
    "first_request",
    "home",
    "links",
    "recognise",
    "rules",
]
