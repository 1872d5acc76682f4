"""The parser stage: a stored page to drafts. Also how either later stage's result is counted."""

import logging
from functools import cached_property
from typing import Protocol

from focuscrawl.extract.document import Document
from focuscrawl.extract.listing import Listing
from focuscrawl.extract.reader import find_drafts, find_links
from focuscrawl.frontier.work import MAX_REASON, Ack
from focuscrawl.model import tallies
from focuscrawl.model.errors import FocusError, redact
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.page import Page
from focuscrawl.model.record import Draft
from focuscrawl.model.task import Task

logger = logging.getLogger(__name__)


class Reading:
    """One page on its way through the stages, so that it is decoded and parsed once."""

    def __init__(self, task: Task, page: Page) -> None:
        self.task, self.page = task, page

    @cached_property
    def doc(self) -> Document:
        page = self.page
        return Document(page.link.url, page.body, page.headers.get("content-type", ""))


class Parser(Protocol):
    def links(self, reading: Reading) -> Listing: ...

    def drafts(self, reading: Reading) -> list[Draft]: ...


class RuleParser:
    """Reads by the task's rules and the general ones. A spider of the user's may do otherwise."""

    def links(self, reading: Reading) -> Listing:
        return find_links(reading.task, reading.doc, reading.page.link)

    def drafts(self, reading: Reading) -> list[Draft]:
        return find_drafts(reading.task, reading.doc, reading.page.link)


def reason_for(error: BaseException, url: str) -> str:
    """The text for the failed list. An error that we didn't foresee is also logged in full."""
    if isinstance(error, FocusError):
        return str(error)[:MAX_REASON]
    logger.error("Reading %s failed", url, exc_info=error)
    text = redact(f"{type(error).__name__}: {error}")[:MAX_REASON]
    return text.encode(errors="replace").decode()


def count_drafts(ack: Ack, reading: Reading, drafts: list[Draft]) -> None:
    """Which of the task's detail rules matched, so that one that never does can be reported."""
    detail, link = reading.task.detail, reading.page.link
    if not detail or link.board or not (link.kind is Kind.DETAIL or (drafts and not link.kind)):
        return
    sources = drafts[0].sources if drafts else {}
    for name in detail.fields:
        if name != "url":
            ack.count(tallies.name("rule", f"detail.{name}", "tried"))
            if sources.get(name, "").startswith("rule"):
                ack.count(tallies.name("rule", f"detail.{name}", "matched"))


def count_records(ack: Ack, link: Link, number: int) -> None:
    if not number:
        return
    ack.count(tallies.RECORDS, number)
    if link.search:
        ack.count(tallies.name("search", link.search, "records"), number)
    if link.ordinal is not None:
        ack.peaks[tallies.LAST_HIT] = link.ordinal
