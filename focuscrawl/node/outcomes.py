"""Turns a download's result into its ack: a page, a redirect, a retry, a failure or a note."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec
import redis
from scrapy import Request
from scrapy.exceptions import CannotResolveHostError, IgnoreRequest
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.utils.httpobj import urlparse_cached

from focuscrawl.fetch import retries
from focuscrawl.fetch.errors import LeftOut, NotNow, TryAgain
from focuscrawl.frontier.scripts import Scripts, binary
from focuscrawl.frontier.work import Health
from focuscrawl.model import tallies
from focuscrawl.model.errors import PageError, UnavailableError, redact
from focuscrawl.model.link import Link, decode_link, encode_link
from focuscrawl.model.run import Outcome
from focuscrawl.model.urls import host_of
from focuscrawl.node.values import drop_objects
from focuscrawl.node.visit import Visit
from focuscrawl.stages.parser import text_of

if TYPE_CHECKING:
    from focuscrawl.node.node import Node

_REDIS_AWAY = (redis.ConnectionError, redis.TimeoutError)


async def conclude(node: "Node", visit: Visit, result: Response | Request | Exception) -> None:
    if isinstance(result, Response):
        result = node.runs.screen(visit, result) or result
    fault = observe(visit, result if isinstance(result, Exception) else visit.error)
    node.release_slot(visit)
    if not visit.sent_at and not isinstance(result, LeftOut):
        await _look_up(node, visit)
    if isinstance(result, Request):
        try:
            await _resend(node, visit, result, fault)
            return
        except PageError as error:
            visit.fail(str(error))
            result = IgnoreRequest(str(error))  # what Scrapy tells an errback
    # A middleware may have mended the fault, with an answer of its own.
    unmended = isinstance(result, Exception) or (
        visit.answer and visit.answer.status == result.status
    )
    if _tries_again(node, visit, fault if node.runs.retries and fault and unmended else result):
        return
    failure = await node.runs.read(visit, result)
    if isinstance(result, Exception):
        _not_downloaded(node, visit, result)
    elif isinstance(failure, HttpError):
        failure.__traceback__ = None  # or the page would wait for the collector, in a cycle
        node.runs.refused(visit, result)
    elif not _tries_again(node, visit, failure):
        visit.ack.count(tallies.PAGES)
        if visit.link.search:
            visit.ack.count(tallies.name("search", visit.link.search, "pages"))
        if failure:
            visit.fail(text_of(failure))


async def _look_up(node: "Node", visit: Visit) -> None:
    """A middleware answered, as a cache does, so the gate hasn't looked at the address."""
    assert visit.request
    with suppress(CannotResolveHostError):
        host = urlparse_cached(visit.request).hostname or ""
        direct = not (visit.request.meta.get("proxy") or visit.task.proxies)
        visit.private = visit.may_be_private and await node.addresses.is_private(
            host, resolve=direct and visit.task.fetch_by == "nodes"
        )


async def _resend(node: "Node", visit: Visit, request: Request, fault: TryAgain | None) -> None:
    """A downloader middleware gave this request in place of an answer."""
    old, sent = visit.link, visit.request
    assert sent
    drop_objects(request.meta)
    if request.meta.get("redirect_times", 0) > sent.meta.get("redirect_times", 0):
        if node.engine.is_ignored(request):
            visit.leave_out(Outcome.OUT_OF_SCOPE, f"it redirects to {request.url}", old)
        else:
            node.runs.redirect(visit, request)
            await look_for_loop(visit, node.cluster.scripts)
    elif request.url == sent.url and (
        request.meta.get("retry_times", 0) > sent.meta.get("retry_times", 0)
    ):
        link = msgspec.structs.replace(
            node.runs.replacement(visit, request),
            seed=old.seed,
            private=old.private,
            headers=old.headers,
            cookies=old.cookies,
            redirects=old.redirects,
            retries=old.retries + 1,
        )
        retry_later(visit, link, max(fault.hold if fault else 0, retries.pause_before(old.retries)))
    elif not node.engine.is_ignored(request):
        if not visit.sent_at and host_of(request.url) != visit.lease.host:
            visit.private = True  # no page chose this address: it is a rendering service, say
        visit.add(node.runs.replacement(visit, request))


def _tries_again(node: "Node", visit: Visit, error: object) -> bool:
    if isinstance(error, _REDIS_AWAY):  # as met by RedisPipeline or a stats collector
        visit.forget_links()
        error = TryAgain("the project's own call to Redis failed", free=True)
    if not isinstance(error, TryAgain):
        return False
    if node.runs.gives_up(visit, error):
        return False
    assert visit.request
    link, limit, meta = visit.link, visit.task.limits.retries, visit.request.meta
    if node.runs.retries:
        limit = 0 if meta.get("dont_retry") else meta.get("max_retry_times", limit)
    if link.waits < retries.free_tries(error, limit):
        # A short pause of its own, or `Retry-After: 0` would use the waits up at once.
        pause = error.hold or retries.pause_before(0) / 2
        retry_later(visit, msgspec.structs.replace(link, waits=link.waits + 1), pause)
    elif link.retries < limit:
        pause = max(error.hold, retries.pause_before(link.retries))
        retry_later(visit, msgspec.structs.replace(link, retries=link.retries + 1), pause)
    return visit.ack.retry is not None


def _not_downloaded(node: "Node", visit: Visit, error: Exception) -> None:
    dropped = isinstance(error, IgnoreRequest) and not isinstance(error, TryAgain | LeftOut)
    if dropped and not visit.ack.failure and (visit.answer is None or not str(error)):
        error = LeftOut(Outcome.OUT_OF_SCOPE, redact(str(error)) or "a middleware dropped it")
    if not isinstance(error, LeftOut):
        visit.fail(node.runs.explain(retries.of_error(error, 0)))
        return
    link, reason = visit.link, node.runs.explain(error)
    visit.plan.noted.discard(hash(link.url))
    visit.leave_out(error.outcome, reason, link)
    if link.seed and link.ordinal is None:
        visit.missed_links()
        visit.ack.warnings.append(f"the seed {link.url[:200]} was left out: {reason}")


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
