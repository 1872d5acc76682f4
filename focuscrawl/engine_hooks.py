"""The only file that touches Scrapy's private parts; pyproject.toml bounds its version.

Scrapy has no signal for "this request is finished", and spreads a request over several Deferreds
and tasks. Here each request is one coroutine instead, through the same middlewares, handlers and
pipelines. That gives the moment for the ack, and saves most of the engine's own work.
"""

import asyncio
import logging
import sys
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any

from pydispatch.dispatcher import getAllReceivers, liveReceivers
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from scrapy.exceptions import CloseSpider, DropItem, IgnoreRequest
from scrapy.extensions.corestats import CoreStats
from scrapy.http import Response
from scrapy.settings import default_settings
from scrapy.spidermiddlewares.referer import RefererMiddleware
from scrapy.utils.log import failure_to_exc_info, logformatter_adapter
from twisted.python.failure import Failure

from focuscrawl.model.errors import FocusError, PageError
from focuscrawl.model.link import Link
from focuscrawl.model.run import Outcome
from focuscrawl.model.suffixes import domain_splitter
from focuscrawl.model.urls import origin_of
from focuscrawl.node.large_pages import in_turns
from focuscrawl.node.visit import current

logger = logging.getLogger("scrapy.core.engine")

Launch = Callable[[Request], "asyncio.Task[None]"]
Take = Callable[[list[Any]], Iterable[Any]]

_ITEM_SIGNALS = (signals.item_scraped, signals.item_dropped, signals.item_error)
_REQUEST_SIGNALS = (signals.request_scheduled, signals.request_dropped)
_COUNTED = {
    signals.item_scraped: "item_scraped_count",
    signals.response_received: "response_received_count",
}
_STOCK_SETTINGS = ("DEPTH_LIMIT", "DEPTH_PRIORITY", "DEPTH_STATS_VERBOSE", "ITEM_PROCESSOR")


def _is_passive(receiver: Any) -> bool:
    """Scrapy's own stats only count."""
    return type(getattr(receiver, "__self__", None)) is CoreStats


def use_bundled_suffix_list() -> None:
    """Scrapy's cookie middleware would download the list."""
    cookies._split_domain = domain_splitter()


def refusal_to_start(error: Exception) -> BaseException:
    """What a node that can't start raises. `scrapy crawl` would print a traceback and exit with 1,
    so there it exits by itself."""
    logger.error(
        "This node can't start: %s",
        error,
        exc_info=None if isinstance(error, FocusError) else error,
    )
    return SystemExit(getattr(error, "exit_code", 1)) if "scrapy.cmdline" in sys.modules else error


class EngineHooks:
    # Both are known once the engine has started.
    watches_items = True  # a feed or another extension of the user's gets the items
    is_stock = False  # requests pass Scrapy's own spider middlewares alone, as they come

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self._refusal: BaseException | None = None
        self._referer: RefererMiddleware | None = None
        # Scrapy filters by level in its handler, after the record has been made.
        self._logs_pages = crawler.settings["LOG_LEVEL"] in ("DEBUG", logging.DEBUG) or (
            crawler.settings["LOG_FORMATTER"] != default_settings.LOG_FORMATTER
        )

    @property
    def _engine(self) -> Any:
        return self.crawler.engine

    def take_over(self, launch: Launch, on_closing: Callable[[], None]) -> None:
        """Have the engine `launch` what the scheduler gives it. Call while the spider opens."""
        engine = self._engine
        slot, close, run = engine._slot, engine._slot.close, engine.start_async

        def start_next() -> bool:
            if (request := slot.scheduler.next_request()) is None:
                self._send(signals.scheduler_empty)
                return False
            slot.add_request(request)
            launch(request).add_done_callback(lambda _: slot.remove_request(request))
            return True

        async def close_slot() -> None:
            on_closing()
            await close()

        async def run_or_refuse() -> None:
            await run()
            if self._refusal:
                raise self._refusal

        engine._start_scheduled_request, slot.close = start_next, close_slot
        engine.start_async = run_or_refuse
        self.crawler.signals.connect(self._look_around, signals.engine_started)

    def refuse(self, error: Exception) -> None:
        """Close the spider, and have the crawl raise."""
        self._refusal = refusal_to_start(error)
        self._closing = asyncio.ensure_future(self._engine.close_spider_async(reason="refused"))

    def _look_around(self) -> None:
        """Note whether a user's component listens."""
        settings = self.crawler.settings
        listeners = {
            signal: [
                receiver
                for receiver in liveReceivers(getAllReceivers(self.crawler, signal))
                if not _is_passive(receiver)
            ]
            for signal in (*_ITEM_SIGNALS, *_REQUEST_SIGNALS)
        }
        self.watches_items = any(listeners[signal] for signal in _ITEM_SIGNALS)
        self._referer = self.crawler.get_spider_middleware(RefererMiddleware)
        self.is_stock = not (
            any(listeners[signal] for signal in _REQUEST_SIGNALS)
            or any(settings[name] != getattr(default_settings, name) for name in _STOCK_SETTINGS)
        )

    def _send(self, signal: object, **arguments: Any) -> None:
        """Sending costs about as much when no one listens, or only Scrapy's counter."""
        receivers = list(liveReceivers(getAllReceivers(self.crawler, signal)))
        if len(receivers) == 1 and signal in _COUNTED and _is_passive(receivers[0]):
            self.crawler.stats.inc_value(_COUNTED[signal])
        elif receivers:
            self.crawler.signals.send_catch_log(signal, **arguments)

    def wake(self) -> None:
        """An idle engine would look at the scheduler only every 5 s."""
        slot = self._engine._slot
        if slot is not None and slot.closing is None and self._engine.running:
            slot.nextcall.schedule()

    @property
    def starting(self) -> bool:
        """Whether the spider's `start()` may yield more."""
        return self._engine._start is not None

    async def download(self, request: Request) -> Response | Request:
        """Through the downloader middlewares, but not its slots: the gate has set the time."""
        engine = self._engine
        result: Response | Request
        result = await engine.downloader.middleware.download_async(self._transfer, request)
        if isinstance(result, Response):
            if result.request is None:
                result.request = request
            spider = engine.spider
            if self._logs_pages:
                self._log(engine.logformatter.crawled(result.request, result, spider))
            self._send(signals.response_received, response=result, request=request, spider=spider)
        return result

    async def _transfer(self, request: Request) -> Response:
        about = {"request": request, "spider": self.crawler.spider}
        self._send(signals.request_reached_downloader, **about)
        try:
            response: Response = await self._engine.downloader.handlers.download_request_async(
                request
            )
            self._send(signals.response_downloaded, response=response, **about)
            return response
        finally:
            self._send(signals.request_left_downloader, **about)

    def _log(self, entry: Any, **more: Any) -> None:
        if entry is not None:
            logger.log(*logformatter_adapter(entry), extra={"spider": self.crawler.spider}, **more)

    def is_ignored(self, request: Request) -> bool:
        """Whether a component refuses to have it queued, as `allowed_domains` does."""
        answers = self.crawler.signals.send_catch_log(
            signals.request_scheduled,
            request=request,
            spider=self.crawler.spider,
            dont_log=IgnoreRequest,
        )
        return any(isinstance(a, Failure) and a.check(IgnoreRequest) for _, a in answers)

    async def scrape(
        self, result: Response | Exception, request: Request, take: Take | None = None
    ) -> Exception | None:
        """The callback or errback, and the pipelines for each item. Returns the first error, also
        one that a middleware or an errback dealt with. `take` gets all the items before any goes
        to the pipelines, and returns those that do."""
        errors: list[Exception] = []
        scraper = self._engine.scraper

        async def call(outcome: Response | Failure, request: Request) -> Any:
            if isinstance(outcome, Failure):
                errors.append(outcome.value)  # type: ignore[arg-type]
            return await scraper.call_spider_async(outcome, request)

        try:
            if isinstance(result, Response):
                output = await scraper.spidermw.scrape_response_async(call, result, request)
                await self._hand_out(output, result, errors, take)
            else:
                failure = Failure(result)
                await self._hand_out(await call(failure, request), failure, errors, take)
        except Exception as error:
            if error is not result:
                response = result if isinstance(result, Response) else Failure(result)
                self.spider_failed(error, request, response)
                if not isinstance(error, CloseSpider):
                    errors.append(error)
            elif not isinstance(error, IgnoreRequest):
                failure = Failure(error)
                entry = scraper.logformatter.download_error(failure, request, self.crawler.spider)
                self._log(entry, exc_info=failure_to_exc_info(failure))
        return errors[0] if errors else None

    async def _hand_out(
        self, output: Any, response: Any, errors: list[Exception], take: Take | None
    ) -> None:
        """Items go through the pipelines together, as in Scrapy, where one may wait for others."""
        scraper = self._engine.scraper
        held: list[Any] = []
        running: set[asyncio.Task[None]] = set()

        def note_error(failure: Failure, **sent: Any) -> None:
            if sent["response"] is response:
                errors.append(failure.value)  # type: ignore[arg-type]

        async def start(item: Any) -> None:
            if len(running) >= scraper.concurrent_items:
                done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                running.difference_update(done)
            running.add(asyncio.create_task(scraper.start_itemproc_async(item, response=response)))

        self.crawler.signals.connect(note_error, signals.item_error)
        try:
            async for thing in output if hasattr(output, "__aiter__") else in_turns(output):
                if isinstance(thing, Request):
                    self._queue(thing)
                elif thing is not None and take:
                    held.append(thing)
                elif thing is not None:
                    await start(thing)
        finally:
            async for item in in_turns(take(held) if take else ()):
                await start(item)
            if running:
                await asyncio.wait(running)
            self.crawler.signals.disconnect(note_error, signals.item_error)

    def _queue(self, request: Request) -> None:
        """As `engine.crawl`, but one that is refused is noted for `focuscrawl why`."""
        if not self.is_ignored(request):
            if not self._engine._slot.scheduler.enqueue_request(request):
                self._send(signals.request_dropped, request=request, spider=self.crawler.spider)
        elif visit := current.get():
            reason = "`allowed_domains` or a component refuses it"
            visit.leave_out(Outcome.OUT_OF_SCOPE, reason, Link(request.url))

    # For the short cut, which is taken only where it gives the same as the way above.

    def referers(self, response: Response) -> Callable[[str], str | None]:
        """Gives the Referer for a URL that the response leads to."""
        if not self._referer:
            return lambda _: None
        policy = self._referer.policy(response, response.request or Request(response.url))
        for_origin = cache(partial(policy.referrer, response.url))
        return lambda url: for_origin(origin_of(url))

    def count_requests(self, queued: int, depth: int) -> None:
        self.crawler.stats.inc_value("scheduler/enqueued/redis", queued)
        self.crawler.stats.max_value("request_depth_max", depth)

    async def process_item(self, item: Any, response: Response) -> None:
        about = {"response": response, "spider": self.crawler.spider}
        try:
            item = await self._engine.scraper.itemproc.process_item_async(item)
        except DropItem as error:
            self._send(signals.item_dropped, item=item, exception=error, **about)
        else:
            self._send(signals.item_scraped, item=item, **about)

    def spider_failed(
        self, error: Exception, request: Request, response: Response | Failure
    ) -> None:
        """A PageError says all in its text, which goes to the failed list."""
        if not isinstance(error, PageError):
            self._engine.scraper.handle_spider_error(Failure(error), request, response)
