"""Has an agent download a request. To the rest of the node it is a download like any other."""

import asyncio
import secrets
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from focuscrawl.agents.messages import Answer, Errand, TooLargeError, gunzip
from focuscrawl.agents.relay import SEND_WITHIN_SECONDS, Offer, Relay
from focuscrawl.fetch import bodies
from focuscrawl.fetch.addresses import refusal
from focuscrawl.fetch.errors import BodyError, NotNow, TryAgain
from focuscrawl.frontier.work import Health
from focuscrawl.loops import PAUSE_AFTER_ERROR, report
from focuscrawl.model.errors import PageError
from focuscrawl.model.page import MAX_BODY_BYTES
from focuscrawl.model.urls import host_of
from focuscrawl.node.node import Node
from focuscrawl.node.visit import Visit

POLL_SECONDS = 0.02
IDLE_POLL_SECONDS = 0.25  # while there is no agent
UPLOAD_SECONDS = 300  # that an answer may take beyond its download
MIN_TOLERANCE = 0.05

NO_AGENT = "the task is fetched by agents, and none is connected: run `focuscrawl agent`"


class _Desk:
    """All of a node's offers. One loop asks after them together, while there are any."""

    def __init__(self, node: Node) -> None:
        self.relay, self.ttl = Relay(node.cluster.scripts), node.leases.ttl
        self._new: dict[str, Offer] = {}
        self._open: dict[str, tuple[str, asyncio.Future[Answer | None]]] = {}
        self._withdrawn: list[str] = []
        self._job: asyncio.Task[None] | None = None

    async def ask(self, node: Node, task: str, offer: Offer) -> Answer | None:
        future: asyncio.Future[Answer | None] = node.loop.create_future()
        self._new[offer.ticket], self._open[offer.ticket] = offer, (task, future)
        if self._job is None or self._job.done():
            self._job = node.loop.create_task(self._run(node))
        try:
            async with asyncio.timeout(SEND_WITHIN_SECONDS + offer.errand.timeout + UPLOAD_SECONDS):
                return await future
        except TimeoutError:
            return None
        finally:
            if self._open.pop(offer.ticket, None) and not self._new.pop(offer.ticket, None):
                self._withdrawn.append(offer.ticket)

    async def _run(self, node: Node) -> None:
        while self._open or self._withdrawn or (self._stalled(node) and not node.closing):
            new, withdrawn, tickets = [*self._new.values()], self._withdrawn, [*self._open]
            self._new, self._withdrawn = {}, []
            try:
                # Collected first, so that a full Redis, which refuses offers, can drain.
                older = set(tickets) - {offer.ticket for offer in new}
                ended, present = await asyncio.to_thread(self.relay.collect, older, withdrawn)
                self._settle(ended)
                self._tell(node, present)
                if new:
                    await asyncio.to_thread(self.relay.offer, new, self.ttl)
            except Exception as error:
                # An offer that didn't arrive is found missing next time, and counts as unsent.
                report("relay to agents", error)
                await asyncio.sleep(PAUSE_AFTER_ERROR)
            else:
                await asyncio.sleep(POLL_SECONDS if present else IDLE_POLL_SECONDS)

    def _settle(self, ended: dict[str, Answer | None]) -> None:
        for ticket, answer in ended.items():
            if (found := self._open.pop(ticket, None)) and not found[1].done():
                found[1].set_result(answer)

    def _stalled(self, node: Node) -> set[str]:
        return {task for task, reason in node.waiting.items() if reason == NO_AGENT}

    def _tell(self, node: Node, agents_present: bool) -> None:
        running = {run.rpartition(":")[0] for run in node.active}
        stalled = self._stalled(node)
        asking = stalled | {task for task, _ in self._open.values()}
        now_stalled = set() if agents_present else asking & running
        for task in stalled - now_stalled:
            del node.waiting[task]
        node.waiting.update(dict.fromkeys(now_stalled, NO_AGENT))


_desks: WeakKeyDictionary[Node, _Desk] = WeakKeyDictionary()


async def fetch_by_agent(node: Node, visit: Visit, request: Request, files: bool) -> Response:
    """Raises NotNow if no agent sent the request in time."""
    if node not in _desks:
        _desks[node] = _Desk(node)
    host = host_of(request.url)
    own_host = request is visit.request or host == visit.lease.host
    delay = visit.lease.delay if request is visit.request else 0
    errand = Errand(
        request.url,
        request.method,
        [(name, value) for name, values in request.headers.items() for value in values],
        request.body,
        proxy=request.meta.get("proxy"),
        timeout=visit.task.limits.timeout,
        max_bytes=min(node.crawler.settings.getint("DOWNLOAD_MAXSIZE"), MAX_BODY_BYTES)
        or MAX_BODY_BYTES,
        keep_first=request.meta.get(bodies.KEEP_FIRST),
        files=files,
        verify_tls=visit.task.verify_tls,
        # Only the agent can tell what a name resolves to where it is.
        public_only=not (visit.may_be_private if own_host else visit.may_lead_to_private),
        tolerance=min(max(delay / 2, MIN_TOLERANCE), 1) if delay else 1,
        tries=visit.link.retries + visit.link.waits,
    )
    offer = Offer(secrets.token_hex(16), visit.lease.host if own_host else host, delay, errand)
    answer = await _desks[node].ask(node, visit.task.name, offer)
    if answer is None:
        # Counted in the end, or a page that kills every agent would go round for ever.
        raise TryAgain("the agent that took the request didn't answer", free=True)
    if own_host and answer.private:
        visit.private = True
    return _response(request, answer, MAX_BODY_BYTES if errand.keep_first else errand.max_bytes)


def _response(request: Request, answer: Answer, max_bytes: int) -> Response:
    match answer.outcome:
        case "unsent":
            raise NotNow
        case "barred":
            raise refusal()
        case "again":
            raise TryAgain(answer.reason, Health.BAD if answer.bad_host else Health.UNKNOWN)
        case "unreadable":
            raise BodyError(answer.reason)
        case "failed":
            raise PageError(answer.reason or "the agent could not fetch it")
    try:
        body = gunzip(answer.body, max_bytes)
    except TooLargeError:
        raise BodyError(bodies.TOO_LARGE) from None
    headers = Headers()
    for name, value in answer.headers:
        headers.appendlist(name, value)
    kind = responsetypes.from_args(headers=headers, url=request.url, body=body)
    return kind(request.url, status=answer.status, headers=headers, body=body, request=request)
