"""The only file that touches Scrapy's private parts; pyproject.toml bounds its version.

Scrapy has no signal for "this request is finished", and spreads a request over several Deferreds
and tasks. Here each request is one coroutine instead, through the same middlewares, handlers and
pipelines. That gives the moment for the ack, and saves most of the engine's own work.
"""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

from pydispatch.dispatcher import getAllReceivers
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.http import Response
from scrapy.utils.log import failure_to_exc_info, logformatter_adapter
from scrapy.utils.spider import iterate_spider_output
from tldextract import TLDExtract
from twisted.python.failure import Failure

logger = logging.getLogger("scrapy.core.engine")

Launch = Callable[[Request], "asyncio.Task[None]"]


def use_bundled_suffix_list() -> None:
    """Scrapy's cookie middleware would download the list."""
    cookies._split_domain = TLDExtract(
        cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True
    )


class EngineHooks:
    """`lean` is for a FocusSpider, whose one callback and item need none of Scrapy's care."""

    def __init__(self, crawler: Crawler, *, lean: bool) -> None:
        self.crawler, self.lean = crawler, lean
        self._heard: set[object] = set()
        # Scrapy filters by level in its handler, after the record has been made.
        self._logs_pages = not lean or crawler.settings["LOG_LEVEL"] in ("DEBUG", logging.DEBUG)

    @property
    def _engine(self) -> Any:
        return self.crawler.engine

    def take_over(self, launch: Launch, on_closing: Callable[[], None]) -> None:
        """Have the engine `launch` what the scheduler gives it. Call while the spider opens."""
        engine = self._engine
        slot, close = engine._slot, engine._slot.close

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

        engine._start_scheduled_request, slot.close = start_next, close_slot
        self.crawler.signals.connect(self._find_listeners, signals.engine_started)

    def _find_listeners(self) -> None:
        """Sending a signal costs about as much when no one listens."""
        every = (value for name, value in vars(signals).items() if not name.startswith("_"))
        self._heard = {
            signal
            for signal in every
            if type(signal) is object and any(True for _ in getAllReceivers(self.crawler, signal))
        }

    def _send(self, signal: object, **arguments: Any) -> None:
        if not self.lean or signal in self._heard:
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

    async def scrape(self, result: Response | Exception, request: Request) -> Exception | None:
        """The callback or errback, and the pipelines for each item. Returns the first error,
        also one that a middleware or an errback dealt with."""
        if self.lean:
            assert isinstance(result, Response)
            return await self._scrape_lean(result)
        errors: list[Exception] = []
        scraper = self._engine.scraper

        async def call(outcome: Response | Failure, request: Request) -> Any:
            if isinstance(outcome, Failure):
                errors.append(outcome.value)  # type: ignore[arg-type]
            return await scraper.call_spider_async(outcome, request)

        try:
            if isinstance(result, Response):
                output = await scraper.spidermw.scrape_response_async(call, result, request)
                await self._hand_out(output, result, errors)
            else:
                failure = Failure(result)
                await self._hand_out(await call(failure, request), failure, errors)
        except Exception as error:
            if error is not result:
                response = result if isinstance(result, Response) else Failure(result)
                scraper.handle_spider_error(Failure(error), request, response)
                if not isinstance(error, CloseSpider):
                    errors.append(error)
            elif not isinstance(error, IgnoreRequest):
                failure = Failure(error)
                entry = scraper.logformatter.download_error(failure, request, self.crawler.spider)
                self._log(entry, exc_info=failure_to_exc_info(failure))
        return errors[0] if errors else None

    async def _hand_out(self, output: Any, response: Any, errors: list[Exception]) -> None:
        """Items go through the pipelines together, as in Scrapy, where one may wait for others."""
        scraper = self._engine.scraper
        running: set[asyncio.Task[None]] = set()

        def note_error(failure: Failure, **sent: Any) -> None:
            if sent["response"] is response:
                errors.append(failure.value)  # type: ignore[arg-type]

        async def take(thing: Any) -> None:
            if isinstance(thing, Request):
                self._engine.crawl(thing)
            elif thing is not None:
                if len(running) >= scraper.concurrent_items:
                    done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                    running.difference_update(done)
                running.add(
                    asyncio.create_task(scraper.start_itemproc_async(thing, response=response))
                )

        self.crawler.signals.connect(note_error, signals.item_error)
        try:
            if hasattr(output, "__aiter__"):
                async for thing in output:
                    await take(thing)
            else:
                for thing in iterate_spider_output(output):
                    await take(thing)
        finally:
            if running:
                await asyncio.wait(running)
            self.crawler.signals.disconnect(note_error, signals.item_error)

    async def _scrape_lean(self, response: Response) -> Exception | None:
        spider: Any = self.crawler.spider
        try:
            for item in spider.read(response):
                item = await self._engine.scraper.itemproc.process_item_async(item)
                self._send(signals.item_scraped, item=item, response=response, spider=spider)
        except Exception as error:
            return error
        return None
