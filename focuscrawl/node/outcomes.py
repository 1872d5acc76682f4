"""Turns a download that gave no page into a retry, a failure or a note."""

import asyncio

import msgspec

from focuscrawl.fetch import retries
from focuscrawl.fetch.errors import LeftOut, NotNow, TryAgain
from focuscrawl.frontier.scripts import Scripts, binary
from focuscrawl.frontier.work import Health
from focuscrawl.model.errors import UnavailableError
from focuscrawl.model.link import Link, decode_link, encode_link
from focuscrawl.node.visit import Visit


def observe(visit: Visit, error: Exception | None) -> TryAgain | None:
    """Note what the download says about the host. Returns its fault, if that may pass."""
    tries = visit.link.retries + visit.link.waits
    fault: Exception | None = None
    if isinstance(error, TryAgain):
        fault = error
    elif visit.answer is not None:
        fault = retries.of_status(visit.answer, tries)
        visit.health = Health.GOOD
    elif error is not None and not isinstance(error, LeftOut):
        fault = retries.of_error(error, tries)
    if not isinstance(fault, TryAgain):
        return None
    visit.health, visit.hold = fault.health, fault.hold
    return fault


def retry_later(visit: Visit, link: Link, pause: float) -> None:
    """The link waits in Redis, where it holds no slot."""
    visit.ack.retry = (int(pause * 1000), binary(encode_link(link)))


def retry_or_fail(visit: Visit, fault: TryAgain) -> bool:
    """True if it will be tried again."""
    link = visit.link
    if fault.free and link.waits < retries.MAX_WAITS:
        # A short pause of its own, or `Retry-After: 0` would use the waits up at once.
        pause = fault.hold or retries.pause_before(0) / 2
        retry_later(visit, msgspec.structs.replace(link, waits=link.waits + 1), pause)
    elif link.retries < visit.task.limits.retries:
        pause = max(fault.hold, retries.pause_before(link.retries))
        retry_later(visit, msgspec.structs.replace(link, retries=link.retries + 1), pause)
    else:
        visit.fail(str(fault))
        return False
    return True


async def look_for_loop(visit: Visit, scripts: Scripts) -> None:
    """Call after `visit.redirect`. See lua/hop.lua."""
    if visit.hop is None:
        return
    ignored = visit.task.ignored
    hop = {
        "run": visit.lease.run,
        "from": str(visit.link.fingerprint(ignored)),
        "to": str(visit.hop.fingerprint(ignored)),
        "work": binary(encode_link(visit.hop)),
    }
    try:
        loop = await asyncio.to_thread(scripts.run, "hop", hop)
    except UnavailableError:
        raise NotNow from None
    if loop:
        visit.follow_loop([decode_link(work) for work in loop])


def left_out(visit: Visit, refusal: LeftOut) -> None:
    visit.plan.noted.discard(hash(visit.link.url))
    visit.leave_out(refusal.outcome, str(refusal), visit.link)
    if visit.link.seed and visit.link.ordinal is None:
        visit.missed_links()
        visit.ack.warnings.append(f"the seed {visit.link.url[:200]} was left out: {refusal}")
