"""One ordinary spider, crawled in three ways by one process: ordinary.py SITE RESULT_FILE

It writes what each crawl gave, and what the crawls left behind in the process.
"""

import asyncio
import gc
import json
import os
import signal
import sys
import threading
import weakref
from dataclasses import dataclass
from pathlib import Path

import scrapy
from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.exceptions import DropItem

from focuscrawl import FocusSpider
from focuscrawl.spiders.jobsite import JobsiteSpider

SITE = sys.argv[1]
calls, items, nodes = [], [], []


@dataclass
class Product:
    url: str
    name: str


class Shop:
    allowed_domains = ("127.0.0.1",)
    handle_httpstatus_list = (404,)

    async def start(self):
        yield scrapy.Request(
            f"{SITE}/",
            self.home,
            cb_kwargs={"shop": "corner"},
            meta={"batch": 7},
            cookies={"sid": "1"},
            dont_filter=True,
        )

    def home(self, response, shop):
        yield {"url": response.url, "name": f"{shop} {response.meta['batch']}"}
        yield from response.follow_all(css="a", errback=self.missed)

    async def parse(self, response):
        await asyncio.sleep(0)
        name = response.css("h1::text").get()
        if name == "raises":
            raise ValueError(name)
        referer = response.request.headers["Referer"].decode()
        facts = (name, response.status, response.meta["depth"], response.meta.get("redirect_urls"))
        yield Product(response.url, f"{facts} from {referer}")

    def missed(self, failure):
        yield {"url": failure.request.url, "name": failure.type.__name__}


class Plain(Shop, scrapy.Spider):
    name = "plain"


class Upgraded(Shop, scrapy.Spider):
    name = "upgraded"
    custom_settings = {  # noqa: RUF012
        "ADDONS": {"focuscrawl.Addon": 0},
        # A database of its own, or the next crawl would find its robots.txt there.
        "REDIS_URL": os.environ["FOCUSCRAWL_REDIS_URL"].removesuffix("/0") + "/1",
    }


class Focused(Shop, FocusSpider):
    name = "focused"


class Hooks:
    """A spider middleware, a downloader middleware and a pipeline."""

    def process_spider_input(self, response):
        calls.append(f"input {response.url}")

    async def process_spider_output(self, response, result):
        calls.append(f"output {response.url}")
        async for thing in result:
            yield thing

    def process_spider_exception(self, response, exception):
        calls.append(f"exception {response.url} {type(exception).__name__}")

    def process_request(self, request):
        calls.append(f"request {request.url}")
        if request.url.endswith("/token") and "X-Token" not in request.headers:
            return request.replace(headers={**request.headers, "X-Token": "t"}, dont_filter=True)
        return None

    def open_spider(self):
        calls.append("open")

    def close_spider(self):
        calls.append("close")

    def process_item(self, item):
        calls.append(f"item {ItemAdapter(item)['url']}")
        if "dropped" in ItemAdapter(item)["name"]:
            raise DropItem("unwanted")
        return item


class Passes:
    """Turns the short cut off."""

    def process_spider_input(self, response):
        pass


def keep(item):
    items.append({name: ItemAdapter(item).get(name) for name in ("url", "name")})


def listener(name):
    return lambda **_: calls.append(f"signal {name}")


async def crawl(kind, listen=True, **settings):
    usual = {
        "TWISTED_REACTOR_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "ROBOTSTXT_OBEY": True,
        "RETRY_ENABLED": False,
        "DOWNLOAD_DELAY": 0,
        "MAX_IDLE_TIME_BEFORE_CLOSE": 1,
    }
    runner = AsyncCrawlerRunner(usual | settings)
    crawler = runner.create_crawler(kind)
    heard = ("item_scraped", "item_dropped", "spider_error", "spider_opened", "spider_closed")
    receivers = [(listener(name), getattr(signals, name)) for name in heard]
    for receiver, sent in [*receivers, (keep, signals.item_scraped)] if listen else ():
        crawler.signals.connect(receiver, sent)
    await runner.crawl(crawler)
    stats = {k: v for k, v in crawler.stats.get_stats().items() if isinstance(v, int | str)}
    found = {"calls": sorted(calls), "items": sorted(items, key=str), "stats": stats}
    calls.clear()
    items.clear()
    nodes.extend(map(weakref.ref, filter(None, [vars(crawler).get("focuscrawl_node")])))
    return found


def jobs(name):
    return type("Jobs", (JobsiteSpider,), {"name": name, "seeds": [f"{SITE}/{name}/jobs"]})


def state():
    return {
        "handlers": [repr(signal.getsignal(n)) for n in (signal.SIGALRM, signal.SIGVTALRM)],
        "timers": [bool(signal.getitimer(timer)[0]) for timer in range(3)],
        "collector": [*gc.get_threshold(), gc.get_freeze_count()],
    }


async def main():
    hooks = {name: {Hooks: 500} for name in ("SPIDER_MIDDLEWARES", "ITEM_PIPELINES")}
    hooks |= {"DOWNLOADER_MIDDLEWARES": {Hooks: 560}, "FOCUSCRAWL_PROJECT_PIPELINES": True}
    found = {kind.name: await crawl(kind, **hooks) for kind in (Plain, Upgraded, Focused)}
    found["short"] = await crawl(jobs("short"), listen=False)
    found["long"] = await crawl(jobs("long"), listen=False, SPIDER_MIDDLEWARES={Passes: 500})
    return found


signal.signal(signal.SIGALRM, lambda *_: sys.exit("the process's own alarm"))
signal.alarm(600)
before = state()
results = asyncio.run(main())
for thread in threading.enumerate():
    if thread is not threading.current_thread():
        thread.join(5)
gc.collect()
results["process"] = {
    "before": before,
    "after": state(),
    "nodes": [bool(node()) for node in nodes],
    "threads": [thread.name for thread in threading.enumerate()],
}
Path(sys.argv[2]).write_text(json.dumps(results))
