"""Item pipelines: thin adapters over `stages`.

None of them waits for a store. They fill the visit's batch, which the node's writer stores with
others before their leases are acked. With `stages: split`, the last three are done by workers.
"""

from typing import Self

from scrapy.crawler import Crawler

from focuscrawl.frontier.scripts import binary
from focuscrawl.model.link import encode_link
from focuscrawl.spiders.base import PageItem, TaskSpider
from focuscrawl.stages.filter import make_records
from focuscrawl.stages.parser import count_drafts, count_records


class PagePipeline:
    """First, so that a page that can't be parsed is stored all the same."""

    def process_item(self, item: PageItem) -> PageItem:
        visit, page = item.visit, item.reading.page
        visit.batch.pages.append(page)
        if not item.inline:
            visit.ack.onward = binary(encode_link(page.link))
        return item


class ParsePipeline:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: PageItem) -> PageItem:
        if item.inline:
            assert isinstance(self.crawler.spider, TaskSpider)
            item.visit.ack.passed = 2
            item.drafts = self.crawler.spider.drafts(item.reading)
            count_drafts(item.visit.ack, item.reading, item.drafts)
        return item


class CleanPipeline:
    def process_item(self, item: PageItem) -> PageItem:
        if item.drafts:
            item.visit.ack.passed = 3
            item.records = make_records(item.reading.task, item.reading.page, item.drafts)
        return item


class RecordPipeline:
    def process_item(self, item: PageItem) -> PageItem:
        if item.inline:
            visit = item.visit
            visit.batch.records += item.records
            visit.batch.settled.append(item.reading.page)
            count_records(visit.ack, visit.link, len(item.records))
        return item
