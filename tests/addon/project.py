"""A scrapy-redis project on disk, around shop.py."""

import json
import re
import shutil
from pathlib import Path

from tests.support.site import Reply

SCRAPY_REDIS = {
    "SPIDER_MODULES": ["shop"],
    "SCHEDULER": "scrapy_redis.scheduler.Scheduler",
    "DUPEFILTER_CLASS": "scrapy_redis.dupefilter.RFPDupeFilter",
    "ITEM_PIPELINES": {
        "shop.OldStylePipeline": 1,
        "shop.AsyncPipeline": 2,
        "scrapy_redis.pipelines.RedisPipeline": 3,
    },
    "LOG_LEVEL": "INFO",
}
UPGRADE = {"ADDONS": {"focuscrawl.Addon": 0}}


class Project:
    def __init__(self, farm, folder, **settings):
        self.farm, self.folder = farm, folder
        shutil.copy(Path(__file__).with_name("shop.py"), folder)
        (folder / "scrapy.cfg").write_text("[settings]\ndefault = shop_settings\n")
        self.settings = SCRAPY_REDIS | UPGRADE | {"REDIS_URL": farm.config.redis_url}
        self.change(**settings)

    def change(self, **settings):
        """None takes a setting out."""
        self.settings = {k: v for k, v in (self.settings | settings).items() if v is not None}
        lines = [f"{name} = {value!r}\n" for name, value in self.settings.items()]
        (self.folder / "shop_settings.py").write_text("".join(lines))

    def scrapy(self, *args, env=None):
        """The project alone says where Redis is."""
        env = {"FOCUSCRAWL_REDIS_URL": "", "PYTHONDONTWRITEBYTECODE": "1"} | (env or {})
        return self.farm.spawn("scrapy", *args, cwd=self.folder, env=env)

    def nodes(self, spider, count=1, *args):
        started = [self.scrapy("crawl", spider, *args) for _ in range(count)]
        return [self.farm.until_serving(process) for process in started]

    def items(self, spider):
        return [json.loads(item) for item in self.farm.redis.lrange(f"{spider}:items", 0, -1)]

    def names(self, spider):
        return sorted(item["name"] for item in self.items(spider) if "name" in item)


def ended(process):
    """Its log, once it has exited cleanly."""
    assert process.wait(150) == 0, process.log()
    assert "Traceback" not in process.log(), process.log()
    return process.log()


def catalog(site, count, delay=0):
    """A list at / of that many products. Returns their names."""
    site.route("/", "".join(f'<a href="/product/{n}">x</a>' for n in range(count)))
    site.route(
        re.compile(r"/product/(\w+)"),
        lambda request: Reply(f"<title>{request.match[1]}</title>", delay=delay),
    )
    return sorted(map(str, range(count)))
