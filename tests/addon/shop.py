"""Someone's scrapy-redis spiders and pipelines. The tests copy this file into a project."""

import asyncio
import dataclasses
import os
import time

import redis
import scrapy
from scrapy.exceptions import CloseSpider, DropItem
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import Rule
from scrapy_redis.spiders import RedisCrawlSpider, RedisSpider

from focuscrawl import FocusSpider


class Product(scrapy.Item):
    name = scrapy.Field()
    shelf = scrapy.Field()


@dataclasses.dataclass
class Shelf:
    number: int


class OldStylePipeline:
    def open_spider(self, spider):
        self.outages = 1

    def process_item(self, item, spider):
        if item.get("name") == "dropped":
            raise DropItem("not wanted")
        if item.get("name") == "outage" and self.outages:
            self.outages -= 1
            raise redis.ConnectionError("as RedisPipeline would")
        if item.get("name") == "breaks":
            raise ValueError("the pipeline broke")
        return item


class AsyncPipeline:
    async def process_item(self, item):
        await asyncio.sleep(0.02)
        return item


class SlowMiddleware:
    """As one that asks a service for a proxy."""

    async def process_request(self, request):
        await asyncio.sleep(0.15)


class ObjectMiddleware:
    def process_request(self, request):
        request.meta["helper"] = self


class Catalog:
    def parse(self, response):
        """
        @returns requests 1
        """
        for href in response.css("a::attr(href)").getall():
            meta = {"item": Product(shelf="top"), "shelf": Shelf(3)}
            yield response.follow(href, self.product, meta=meta, cb_kwargs={"sizes": (1, 2)})

    def product(self, response, sizes):
        item = response.meta["item"]
        assert (type(item), response.meta["shelf"], sizes) == (Product, Shelf(3), (1, 2))
        item["name"] = response.css("title::text").get()
        if item["name"] == "enough":
            raise CloseSpider("enough")
        yield item


class Listening(Catalog, RedisSpider):
    name = "shop"


class Plain(Catalog, scrapy.Spider):
    name = "plain"

    async def start(self):
        for url in self.settings.getlist("START"):
            yield scrapy.Request(url, dont_filter=True)
        # Until the test has started all of its nodes.
        while (wait := self.settings.get("UNTIL")) and not os.path.exists(wait):  # noqa: PTH110
            await asyncio.sleep(0.05)


class Rules(RedisCrawlSpider):
    name = "rules"
    redis_key = "words:%(name)s"
    rules = (
        Rule(LinkExtractor(allow="/shelf/")),
        Rule(LinkExtractor(allow="/product/"), callback="product", cb_kwargs={"shelf": "ruled"}),
    )

    def make_request_from_data(self, data):
        if data == b"bad":
            raise ValueError("no such word")
        return scrapy.Request(f"{self.settings['SITE']}?q={data.decode(self.redis_encoding)}")

    def product(self, response, shelf):
        yield {"name": response.css("title::text").get(), "shelf": shelf}


class Scripted(RedisSpider):
    """A page is JSON: a list of the requests to make."""

    name = "scripted"
    allowed_domains = ("127.0.0.1",)
    handle_httpstatus_list = (418,)

    def parse(self, response):
        yield {"url": response.url, "status": response.status, "note": response.meta.get("note")}
        if b"json" not in response.headers["Content-Type"]:
            return
        for order in response.json():
            kind = scrapy.FormRequest if "formdata" in order else scrapy.Request
            url, callback = order.pop("url"), getattr(self, order.pop("callback", "parse"))
            yield kind(response.urljoin(url), callback=callback, errback=self.missed, **order)

    def missed(self, failure):
        yield {"url": failure.request.url, "missed": failure.type.__name__}

    def named(self, response, name):
        yield {"name": name}

    def broken(self, response):
        yield {"name": "before the error"}
        raise KeyError("price")

    def unstorable(self, response):
        yield response.follow("/product/0", meta={"clock": time})

    async def inline(self, response, target):
        request = scrapy.Request(response.urljoin(target), dont_filter=True)
        yield {"inline": (await self.crawler.engine.download_async(request)).text}


class Jobs(FocusSpider):
    name = "jobs"

    def parse_list(self, response):
        yield from response.follow_all(css="a", callback=self.parse_detail)

    def parse_detail(self, response):
        yield {"title": response.css("title::text").get()}
