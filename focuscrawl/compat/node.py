"""The node of any other Scrapy spider. It needs Redis alone; the project's pipelines store."""

import asyncio
import logging
from contextlib import suppress
from http.cookies import CookieError, SimpleCookie
from typing import Any

import msgspec
import redis
from scrapy import Request, signals
from scrapy.exceptions import CannotResolveHostError, IgnoreRequest
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.utils.httpobj import urlparse_cached
from twisted.python.failure import Failure

from focuscrawl.compat.runs import AddonRuns
from focuscrawl.compat.task import task_of
from focuscrawl.fetch import retries
from focuscrawl.fetch.errors import LeftOut, TryAgain
from focuscrawl.loops import Loop, stop_all
from focuscrawl.manager.recoverer import Recoverer
from focuscrawl.model import tallies
from focuscrawl.model.errors import PageError, UnavailableError, redact
from focuscrawl.model.run import Outcome
from focuscrawl.model.secrets import is_secret
from focuscrawl.model.urls import host_of
from focuscrawl.node import outcomes
from focuscrawl.node.node import Node
from focuscrawl.node.requests import to_link, to_request
from focuscrawl.node.values import pack
from focuscrawl.node.visit import Visit, current, may_share

logger = logging.getLogger(__name__)

_REDIS_AWAY = (redis.ConnectionError, redis.TimeoutError)
_OWN_SETTINGS = {
    "`allow_private: true`": "FOCUSCRAWL_ALLOW_PRIVATE = True",
    "`verify_tls: false`": "DOWNLOAD_VERIFY_CERTIFICATES = False",
}


def _in_own_terms(error: Exception) -> str:
    """Such a project has settings, and no task file."""
    text = str(error)
    for task_key, setting in _OWN_SETTINGS.items():
        text = text.replace(task_key, setting)
    return text


class AddonNode(Node):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.task = self.plans.fixed = task_of(self.spider.name, self.crawler.settings)
        self.runs = AddonRuns(self, self.task)
        self._warned = False
        self._loops = [
            Loop("inbox", 0.1, self.runs.step),
            Loop("recoverer", 1, Recoverer(self.cluster.runs)),
        ]
        self.when_joined += [loop.start for loop in self._loops]
        self.crawler.signals.connect(self._count_item, signals.item_scraped)
        self.crawler.signals.connect(self._closed, signals.spider_closed)

    def join(self) -> None:
        self.cluster.members.join({})
        self.runs.open()

    def finish(self) -> None:
        stop_all(self._loops)
        super().finish()

    def _closed(self, reason: str) -> None:
        if reason != "refused":
            self.runs.close(reason)

    @property
    def busy(self) -> bool:
        return bool(self.lease_client.holding or self.runs.busy)

    def _count_item(self) -> None:
        if visit := current.get():
            visit.ack.count(tallies.RECORDS)

    def request_for(self, visit: Visit) -> Request:
        return to_request(visit.link, self.spider, for_jar=True)

    def enqueue(self, request: Request) -> bool:
        visit = current.get()
        if visit not in self.visits:
            visit = None  # a task that a callback started has outlived its lease
        try:
            link = to_link(request, self.spider)
        except PageError as error:
            logger.error("Can't queue %s: %s", request.url, error)
            if visit:
                visit.fail(redact(f"its request for {request.url[:200]} can't be queued: {error}"))
            return False
        if visit:
            return visit.add(link)
        return self.runs.add(link, from_start=bool(request.meta.get("is_start_request")))

    async def conclude(self, visit: Visit, result: Response | Request | Exception) -> None:
        """The project's own middlewares decide what is retried or redirected."""
        fault = outcomes.observe(visit, result if isinstance(result, Exception) else visit.error)
        self.release_slot(visit)
        if not visit.sent_at and not isinstance(result, LeftOut):
            await self._look_up(visit)
        if isinstance(result, Request):
            try:
                self._resend(visit, result, fault)
                await outcomes.look_for_loop(visit, self.cluster.scripts)
            except PageError as error:
                visit.fail(str(error))
                result = IgnoreRequest(str(error))  # what Scrapy tells an errback
        if not isinstance(result, Request) and not self._tries_again(visit, result):
            await self._scrape(visit, result)
        await self._drop_inherited(visit)

    async def _look_up(self, visit: Visit) -> None:
        """A middleware answered, as a cache does, so the gate hasn't looked at the address."""
        assert visit.request
        with suppress(CannotResolveHostError):
            host = urlparse_cached(visit.request).hostname or ""
            visit.private = visit.may_be_private and await self.addresses.is_private(
                host, resolve=not visit.request.meta.get("proxy")
            )

    def _tries_again(self, visit: Visit, error: object) -> bool:
        """For faults that aren't the page's, and so not for the project's retry middleware."""
        if isinstance(error, _REDIS_AWAY):  # as met by RedisPipeline or a stats collector
            visit.forget_links()
            error = TryAgain("the project's own call to Redis failed", free=True)
        return isinstance(error, TryAgain) and outcomes.retry_or_fail(visit, error)

    async def _scrape(self, visit: Visit, result: Response | Exception) -> None:
        error = await self.scrape(visit, result)
        if isinstance(result, LeftOut):
            reason = _in_own_terms(result)
            if result.outcome is Outcome.OUT_OF_SCOPE and not self._warned:
                self._warned = True
                logger.warning("Left out %s (and maybe more): %s", visit.link.url, reason)
            outcomes.left_out(visit, LeftOut(result.outcome, reason))
        elif isinstance(result, Exception):
            self._not_downloaded(visit, result)
        elif isinstance(error, HttpError):
            visit.fail(retries.status_text(result.status))
        elif not self._tries_again(visit, error):
            visit.ack.count(tallies.PAGES)
            if error:
                visit.fail(redact(f"{type(error).__name__}: {error}"))

    def _not_downloaded(self, visit: Visit, error: Exception) -> None:
        if isinstance(error, IgnoreRequest) and visit.answer is None and not visit.ack.failure:
            reason = str(error) or "a middleware dropped it"
            visit.leave_out(Outcome.OUT_OF_SCOPE, redact(reason), visit.link)
        else:
            visit.fail(_in_own_terms(retries.of_error(error, 0)))

    async def _drop_inherited(self, visit: Visit) -> None:
        if self.runs.inherited.exists and (links := dict(visit.links)):
            with suppress(UnavailableError):  # they are fetched again, which loses nothing
                found = await asyncio.to_thread(self.runs.inherited.has, list(links.values()))
                for fingerprint, old in zip(links, found, strict=True):
                    if old:
                        visit.links.pop(fingerprint, None)

    def _resend(self, visit: Visit, request: Request, fault: TryAgain | None) -> None:
        old, sent = visit.link, visit.request
        assert sent
        _drop_objects(request)
        if request.meta.get("redirect_times", 0) > sent.meta.get("redirect_times", 0):
            self._redirect(visit, request)
        elif request.url == sent.url and (
            request.meta.get("retry_times", 0) > sent.meta.get("retry_times", 0)
        ):
            link = msgspec.structs.replace(
                to_link(request, self.spider),
                seed=old.seed,
                private=old.private,
                headers=old.headers,
                cookies=old.cookies,
                redirects=old.redirects,
                retries=old.retries + 1,
            )
            hold = fault.hold if fault else 0
            outcomes.retry_later(visit, link, max(hold, retries.pause_before(old.retries)))
        else:
            if not visit.sent_at and host_of(request.url) != visit.lease.host:
                visit.private = True  # no page chose this address: it is a rendering service, say
            self.crawler.engine.crawl(request)

    def _redirect(self, visit: Visit, request: Request) -> None:
        if self._is_offsite(request):
            visit.leave_out(Outcome.OUT_OF_SCOPE, f"it redirects to {request.url}", visit.link)
            return
        if may_share(visit.link.url, request.url):
            request.cookies = _cookies_set(visit)  # the hop may land on another node
        else:
            for name in list(request.headers):
                if is_secret(name.decode("latin-1")) and name != b"Proxy-Authorization":
                    del request.headers[name]
        link = to_link(request, self.spider)
        link.seed = visit.link.seed
        visit.redirect(link, carry_cookies=False)

    def _is_offsite(self, request: Request) -> bool:
        answers = self.crawler.signals.send_catch_log(
            signals.request_scheduled, request=request, spider=self.spider, dont_log=IgnoreRequest
        )
        return any(isinstance(a, Failure) and a.check(IgnoreRequest) for _, a in answers)


def _drop_objects(request: Request) -> None:
    """What isn't data was put there by a downloader middleware, which will do so again."""
    for name, value in list(request.meta.items()):
        try:
            pack(value)
        except PageError:
            del request.meta[name]


def _cookies_set(visit: Visit) -> list[Any]:
    """With their paths and domains, so that the jar holds each once."""
    jar = SimpleCookie()
    for header in visit.answer.headers.getlist(b"Set-Cookie") if visit.answer else ():
        with suppress(CookieError):
            jar.load(header.decode("latin-1"))
    return [
        {"name": name, "value": morsel.coded_value, "secure": bool(morsel["secure"])}
        | {part: morsel[part] for part in ("path", "domain") if morsel[part]}
        for name, morsel in jar.items()
        if morsel.value and morsel["max-age"] != "0"
    ]
