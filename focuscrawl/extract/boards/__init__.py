"""Hosted job boards. Each platform is a YAML file; `docs/board-files.md` is their manual."""

from focuscrawl.extract.boards.pages import drafts, links
from focuscrawl.extract.boards.recognition import embedded, first_request, home, recognise
from focuscrawl.extract.boards.steps import fallback, rules

__all__ = [
    "drafts",
    "embedded",
    "fallback",
    "first_request",
    "home",
    "links",
    "recognise",
    "rules",
]
