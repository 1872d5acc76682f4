"""A remote agent: downloads what the server hands it. It knows no Redis, store or task."""

import asyncio
import gzip
import time
from collections import deque
from contextlib import suppress
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Headers

from focuscrawl.agents.messages import HOLD_SECONDS, Answer, Call, Errand, Handout, TooLargeError
from focuscrawl.agents.uplink import Uplink
from focuscrawl.fetch import bodies, retries
from focuscrawl.fetch.addresses import Addresses
from focuscrawl.fetch.client import Client, Terms
from focuscrawl.fetch.errors import BodyError, LeftOut, TryAgain
from focuscrawl.frontier.work import MAX_REASON, Health
from focuscrawl.model.errors import UnavailableError

BATCH_BYTES = 512 * 1024  # of pages in one call, unless one alone is larger
GRACE_SECONDS = 2.0  # that downloads get to end when the agent stops
FIRST_PAUSE, LONGEST_PAUSE = 0.1, 2.0  # while the server is away


class Agent:
    """Two loops call the server: one waits there for work and is the heartbeat, and the other
    brings answers as soon as there are any."""

    def __init__(self, uplink: Uplink, name: str, concurrency: int) -> None:
        self.uplink, self.name = uplink, name
        self.pages = 0
        self._free = concurrency  # places that no request has, and no open call has asked to fill
        self._downloads: dict[str, asyncio.Task[None]] = {}
        self._answers: dict[str, tuple[Answer, int]] = {}  # with the size of its page
        self._answered, self._freed = asyncio.Event(), asyncio.Event()
        self._addresses = Addresses()
        self._clients: dict[int, Client] = {}  # by size limit
        # Our clock less Redis's, as each reply showed it. The least is the one that came fastest.
        self._lags: deque[float] = deque(maxlen=64)
        self._stopping = False

    async def run(self, stop: asyncio.Event) -> None:
        """Until `stop`. Raises FocusError if the server refuses this agent."""
        listener, reporter = (asyncio.create_task(job) for job in (self._listen(), self._report()))
        stopped = asyncio.create_task(stop.wait())
        jobs = (listener, reporter, stopped)
        try:
            done, _ = await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
            for job in done:
                job.result()
            await self._leave(listener, reporter)
        finally:
            rest = [*jobs, *self._downloads.values()]
            for job in rest:
                job.cancel()
            await asyncio.gather(*rest, return_exceptions=True)
            for client in self._clients.values():
                await client.close()

    async def _leave(self, listener: "asyncio.Task[None]", reporter: "asyncio.Task[None]") -> None:
        self._stopping = True
        deadline = time.monotonic() + GRACE_SECONDS
        # The open call may yet bring work, which must be handed back.
        while (self._downloads or not listener.done()) and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        for job in (listener, reporter):
            job.cancel()
        for ticket in list(self._downloads):
            self._downloads.pop(ticket).cancel()
            self._answers[ticket] = (Answer(ticket, "unsent"), 0)
        with suppress(UnavailableError, TimeoutError):
            async with asyncio.timeout(GRACE_SECONDS * 2):
                while self._answers:
                    await self._send_answers()
                await self.uplink.call(Call(self.name, leaving=True))

    # Calls.

    async def _listen(self) -> None:
        pause = FIRST_PAUSE
        while not self._stopping:
            self._freed.clear()
            try:
                # The first call takes no work: without a lag to go by, nothing could be late.
                await self._call([], self._free if self._lags else 0, wait=True)
            except (UnavailableError, TooLargeError):
                await asyncio.sleep(pause)
                pause = min(pause * 2, LONGEST_PAUSE)
                continue
            pause = FIRST_PAUSE
            if not self._free:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._freed.wait(), HOLD_SECONDS)

    async def _report(self) -> None:
        while await self._answered.wait():
            self._answered.clear()
            while self._answers:
                try:
                    await self._send_answers()
                except UnavailableError:
                    await asyncio.sleep(LONGEST_PAUSE / 4)  # and send them again: none counts twice

    async def _send_answers(self) -> None:
        batch: list[Answer] = []
        total = 0
        for answer, size in self._answers.values():
            if batch and total + size > BATCH_BYTES:
                break
            batch.append(answer)
            total += size
        try:
            await self._call(batch, self._free)
        except TooLargeError:
            self._give_up_largest(batch)

    def _give_up_largest(self, batch: list[Answer]) -> None:
        answer = max(batch, key=lambda answer: len(answer.body))
        if not answer.body:
            raise UnavailableError("the server refuses even an empty answer as too large")
        reason = "the server refused the page as over its size limit"
        self._answers[answer.ticket] = (Answer(answer.ticket, "failed", reason=reason), 0)

    async def _call(self, answers: list[Answer], spare: int, *, wait: bool = False) -> None:
        """Asks for work in place of the answers, and for `spare` places more."""
        want = 0 if self._stopping else spare + len(answers)
        holding = [*self._downloads, *self._answers]
        self._free -= spare
        try:
            reply = await self.uplink.call(
                Call(self.name, want, wait, holding, answers, self.pages)
            )
        finally:
            self._free += spare
        self._lags.append(time.monotonic() - reply.now)
        for answer in answers:
            del self._answers[answer.ticket]
            self._free += 1
        for ticket in reply.refused:
            if download := self._downloads.pop(ticket, None):
                download.cancel()  # it has been given to another
                self._free += 1
        for handout in reply.work:
            self._free -= 1
            self._downloads[handout.ticket] = asyncio.create_task(self._serve(handout))
        if self._free:
            self._freed.set()

    # Downloads.

    async def _serve(self, handout: Handout) -> None:
        answer = Answer(handout.ticket)
        size = 0
        try:
            size = await self._fetch(handout, answer)
        except LeftOut:
            answer.outcome = "barred"
        except Exception as error:
            fault = retries.of_error(error, handout.errand.tries)
            answer.outcome = "unreadable" if isinstance(fault, BodyError) else "failed"
            if isinstance(fault, TryAgain):
                answer.outcome, answer.bad_host = "again", fault.health is Health.BAD
            answer.reason = str(fault)[:MAX_REASON].encode(errors="replace").decode()
        del self._downloads[handout.ticket]
        self._answers[handout.ticket] = (answer, size)
        self._answered.set()

    async def _fetch(self, handout: Handout, answer: Answer) -> int:
        """Fills in the answer, and returns the size of its page."""
        errand = handout.errand
        request = _request(errand)
        host = urlsplit(errand.url).hostname or ""
        answer.private = await self._addresses.is_private(host, resolve=not errand.proxy)
        if answer.private and errand.public_only:
            answer.outcome = "barred"
            return 0
        due = handout.send_at + min(self._lags)
        await asyncio.sleep(due - time.monotonic())
        if self._stopping or time.monotonic() - due > errand.tolerance:
            answer.outcome = "unsent"  # or an agent that had stalled would send a burst
            return 0
        if errand.max_bytes not in self._clients:
            self._clients[errand.max_bytes] = Client(self._addresses, errand.max_bytes)
        terms = Terms(errand.verify_tls, public_only=errand.public_only, files=errand.files)
        response = await self._clients[errand.max_bytes].download(request, terms, errand.timeout)
        self.pages += 1
        answer.status = response.status
        answer.headers = [(n, value) for n, values in response.headers.items() for value in values]
        level = 1 if b"Content-Encoding" in response.headers else 6
        answer.body = await asyncio.to_thread(gzip.compress, response.body, level)
        return len(response.body) + sum(len(name) + len(value) for name, value in answer.headers)


def _request(errand: Errand) -> Request:
    headers = Headers()
    for name, value in errand.headers:
        headers.appendlist(name, value)
    meta = {"verbatim_url": True, "proxy": errand.proxy, bodies.KEEP_FIRST: errand.keep_first}
    return Request(errand.url, method=errand.method, headers=headers, body=errand.body, meta=meta)
