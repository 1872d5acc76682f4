"""A conventional scrapy-redis project: parsel, then page and record inserted into MongoDB.

With `-a read=libraries` it has no selectors for a job's fields.
"""

import os

import pymongo
from scrapy_redis.spiders import RedisSpider

from benchmarks import rules


class MongoPipeline:
    def open_spider(self):
        self.db = pymongo.MongoClient(os.environ["FOCUSCRAWL_MONGO_URL"]).get_default_database()

    def process_item(self, item):
        self.db.pages.insert_one({"url": item["url"], "body": item.pop("body")})
        self.db.records.insert_one(dict(item))
        return item


def read_with_libraries(response):
    """extruct for a JobPosting, and trafilatura only for a page that has none."""
    import extruct
    import trafilatura

    marked = extruct.extract(response.text, syntaxes=["json-ld", "microdata"], uniform=True)
    for item in marked["json-ld"] + marked["microdata"]:
        if item.get("@type") == "JobPosting":
            return item
    found = trafilatura.bare_extraction(response.text, url=response.url, with_metadata=True)
    names = ("title", "sitename", "date", "text")
    return {name: getattr(found, name, None) for name in names}


class BaselineSpider(RedisSpider):
    name = "baseline"
    custom_settings = {  # noqa: RUF012
        "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
        "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
        "SCHEDULER_PERSIST": True,
        "REDIS_URL": os.environ.get("FOCUSCRAWL_REDIS_URL"),
        "ITEM_PIPELINES": {MongoPipeline: 100},
        "ROBOTSTXT_OBEY": True,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
        "LOG_LEVEL": "INFO",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }

    read = "selectors"

    def parse(self, response):
        yield from response.follow_all(response.css(rules.LINKS).getall(), self.parse_job)
        yield from response.follow_all(response.css(rules.NEXT).getall())

    def parse_job(self, response):
        if self.read == "libraries":
            yield {"url": response.url, "body": response.body} | read_with_libraries(response)
            return
        found = {name: response.css(css).getall() for name, css in rules.FIELDS.items()}
        yield rules.record(response.url, found) | {"body": response.body}
