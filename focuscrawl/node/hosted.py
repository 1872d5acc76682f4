"""What a node does when a hosted board's request gives no page."""

from msgspec.structs import replace

from focuscrawl.extract import boards
from focuscrawl.extract.listing import Listing, Sign
from focuscrawl.fetch import retries
from focuscrawl.frontier.work import MAX_REASON
from focuscrawl.model import tallies
from focuscrawl.model.errors import FocusError, PageError
from focuscrawl.model.run import Outcome
from focuscrawl.node import sources
from focuscrawl.node.outcomes import retry_later
from focuscrawl.node.visit import Visit


def send_again(visit: Visit) -> None:
    """For a POST that was redirected to itself. Raises PageError if that goes on."""
    link = visit.link
    if link.waits >= retries.MAX_WAITS:
        raise PageError("redirect loop")
    pause = retries.pause_before(min(link.waits, 2)) / 2
    retry_later(visit, replace(link, waits=link.waits + 1), pause)


def fall_back(visit: Visit) -> None:
    """If the link has failed for good or is forbidden, queue what its board has in its place."""
    link = visit.link
    forbidden = (why for what, why, left in visit.left if what is Outcome.ROBOTS and left is link)
    reason = visit.ack.failure or next(forbidden, None)
    if not reason or visit.ack.retry or visit.led_on:
        return
    try:
        other, why = boards.fallback(link, reason), boards.earlier_failure(link)
    except FocusError:  # this node lacks the board's file, as the failure says
        return
    if other and visit.add(other):
        other.private = link.private or (visit.private and visit.may_be_private)
        sources.excuse(visit)
        # The run has missed nothing yet, and the source's report tells of the switch.
        visit.ack.tallies.pop(tallies.LIST_FAILURES, None)
        visit.ack.warnings.clear()
    elif why:
        # Its URL may be an excused link's, and no later step will tell of the first failure.
        visit.listing = Listing(signs=[Sign(why, link.url)])
        if visit.ack.failure:
            visit.ack.failure = f"{reason}; {why}"[:MAX_REASON]
