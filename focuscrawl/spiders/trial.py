"""The `parse` that a FocusSpider gets under `scrapy parse`, where there is no node or store."""

from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Any

from scrapy import Request
from scrapy.http import Response

from focuscrawl.extract.reading import Reading
from focuscrawl.fetch.pages import header_of
from focuscrawl.model.link import Link
from focuscrawl.model.page import Page
from focuscrawl.spiders.base import TaskSpider
from focuscrawl.spiders.callbacks import call_in_loop
from focuscrawl.stages.filter import make_records


async def parse(spider: TaskSpider, response: Response) -> AsyncIterator[Request | dict[str, Any]]:
    """The links and records that the spider's own task would take from the page."""
    task = spider.own_task()
    link = response.meta.get("link") or Link(response.url, seed=True)
    link.url = response.url
    headers = {"content-type": header_of(response, "Content-Type")}
    page = Page("", task.name, 0, link, response.status, headers, response.body, datetime.now(UTC))
    reading = Reading(task, page)
    if callback := spider.callback_for(link):
        await call_in_loop(spider, callback, reading)
    for found in spider.links(reading).links:
        yield Request(
            found.url, None, found.method, found.headers, found.body, meta={"link": found}
        )
    for record in make_records(task, page, spider.drafts(reading)):
        yield {"url": record.url, **record.fields}
