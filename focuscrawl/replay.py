"""Takes stored pages through a user's spider middlewares and item pipelines, for `reparse`."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from scrapy import Request
from scrapy.core.spidermw import SpiderMiddlewareManager
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager
from scrapy.statscollectors import DummyStatsCollector
from twisted.python.failure import Failure

from focuscrawl.extract.reading import Reading
from focuscrawl.items import PageItems, RawItem, current_page, is_blank
from focuscrawl.model.errors import FocusError, PageError
from focuscrawl.model.record import Record
from focuscrawl.node.components import item_components
from focuscrawl.node.task_requests import request_for, response_for, stored_response
from focuscrawl.spiders.base import TaskSpider
from focuscrawl.spiders.callbacks import each
from focuscrawl.spiders.loader import project_settings
from focuscrawl.stages.parser import text_of

_STORES = "focuscrawl.pipelines.RecordPipeline"


@contextmanager
def through_components(
    kind: type[TaskSpider],
) -> Iterator[Callable[[Reading], list[Record]] | None]:
    """Gives a function from a page to its records, or None if the user has no component that
    could change them. Pipelines that come after the one that stores are left out."""
    crawler = Crawler(kind, project_settings())
    crawler.spider = spider = kind.from_crawler(crawler)
    crawler.addons.load_settings(crawler.settings)
    orders = crawler.settings["ITEM_PIPELINES"]
    for name in [name for name in orders if (orders[name] or 0) > (orders[_STORES] or 0)]:
        del orders[name]
    if not item_components(crawler.settings):
        yield None
        return
    crawler.stats = DummyStatsCollector(crawler)
    with asyncio.Runner() as runner:
        replay = _Replay(crawler, spider)
        try:
            runner.run(replay.open())
        except Exception as error:
            raise FocusError(f"the spider's pipelines can't be opened: {text_of(error)}") from None
        try:
            yield lambda reading: runner.run(replay.records(reading))
        finally:
            runner.run(replay.pipelines.close_spider_async())


class _Replay:
    def __init__(self, crawler: Crawler, spider: TaskSpider) -> None:
        self.crawler, self.spider = crawler, spider

    async def open(self) -> None:
        self.middlewares = SpiderMiddlewareManager.from_crawler(self.crawler)
        self.pipelines = ItemPipelineManager.from_crawler(self.crawler)
        await self.pipelines.open_spider_async()

    async def records(self, reading: Reading) -> list[Record]:
        spider = self.spider
        current_page.set(page := PageItems(reading, spider.collects_jobs))
        request = request_for(spider, reading.task, reading.link)
        stored = stored_response(reading.page, request)
        response = response_for(reading, request) if request.callback else stored

        async def call(result: Any, _: Request) -> Any:
            if isinstance(result, Failure):
                result.raiseException()
            if request.callback:
                return each(request.callback(result, **request.cb_kwargs))
            return map(RawItem.of, spider.drafts_by_rules(reading))

        output = await self.middlewares.scrape_response_async(call, response, request)
        items = [one async for one in each(output) if not isinstance(one, Request | None)]
        page.alone = sum(not is_blank(item) for item in items) == 1
        for item in items:
            with suppress(DropItem):
                await self.pipelines.process_item_async(item)
        if page.lacking and not page.cleaned:
            raise PageError(page.lacking)
        return page.records
