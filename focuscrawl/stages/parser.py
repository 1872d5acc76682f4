"""The parser stage: a stored page to drafts. Also how either later stage's result is counted."""

import logging
from typing import Protocol

from focuscrawl.extract.listing import Listing
from focuscrawl.extract.reading import Reading
from focuscrawl.frontier.work import MAX_REASON, Ack, mend
from focuscrawl.model import tallies
from focuscrawl.model.errors import FocusError, redact
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.record import Draft

logger = logging.getLogger(__name__)


class Parser(Protocol):
    """What the stages ask of a spider."""

    def links(self, reading: Reading) -> Listing: ...

    def drafts(self, reading: Reading) -> list[Draft]: ...


def reason_for(error: BaseException, url: str) -> str:
    """The text for the failed list. An error that we didn't foresee is also logged in full."""
    if not isinstance(error, FocusError):
        logger.error("Reading %s failed", url, exc_info=error)
    return text_of(error)


def text_of(error: BaseException) -> str:
    known = isinstance(error, FocusError)
    return mend((str(error) if known else redact(f"{type(error).__name__}: {error}"))[:MAX_REASON])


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


def count_nothing(ack: Ack, reading: Reading) -> None:
    """The page gave no draft. If it was listed for a record, its source should know why."""
    link = reading.link
    if not link.source:
        return
    listed = link.kind is Kind.DETAIL and link.ordinal is None
    if reading.closed:
        ack.for_source().count(tallies.CLOSED)
    # A listed file may be a form, and a page that leads on may frame its advert.
    elif listed and reading.page.leaf and reading.doc.format in ("html", "json"):
        ack.for_source().count(tallies.BARREN)
        ack.for_source().add(tallies.BARREN_AT, mend(redact(link.url)).encode())


def count_records(ack: Ack, link: Link, number: int) -> None:
    if not number:
        return
    ack.count(tallies.RECORDS, number)
    if link.source:
        ack.for_source().count(tallies.RECORDS, number)
        ack.for_source().count(tallies.DETAILS, link.kind is Kind.DETAIL)
    if link.search:
        ack.count(tallies.name("search", link.search, "records"), number)
    if link.ordinal is not None:
        ack.peaks[tallies.LAST_HIT] = link.ordinal
