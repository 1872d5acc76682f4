"""What the add-on makes of a project's settings. Nothing here connects."""

import pytest
import scrapy
from scrapy.crawler import Crawler
from scrapy.dupefilters import RFPDupeFilter
from scrapy_redis.spiders import RedisSpider

from focuscrawl.addon import SCHEDULER
from focuscrawl.compat.task import task_of
from focuscrawl.extensions import cluster_from
from tests.addon.project import UPGRADE


class OwnFilter(RFPDupeFilter):
    pass


def upgraded(kind=scrapy.Spider, **settings):
    crawler = Crawler(kind)
    crawler.settings.setdict(UPGRADE | settings, "project")
    crawler.spider = kind.from_crawler(crawler, name="shop")
    crawler.addons.load_settings(crawler.settings)
    return crawler.settings


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SCHEDULER", "scrapy.core.scheduler.BaseScheduler"),
        ("DUPEFILTER_CLASS", OwnFilter),
        ("TWISTED_REACTOR", "twisted.internet.selectreactor.SelectReactor"),
    ],
)
def test_it_says_what_it_cannot_stand_in_for_and_changes_nothing(name, value, caplog):
    settings = upgraded(**{name: value})
    assert "Disabled focuscrawl.Addon" in caplog.text
    assert name in caplog.text
    assert settings["SCHEDULER"] != SCHEDULER
    assert not settings["EXTENSIONS"]


def test_safe_defaults_give_way_to_the_projects_own():
    names = ("TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED", "DOWNLOAD_VERIFY_CERTIFICATES")
    assert [upgraded()[name] for name in names] == [False, False, True]
    assert upgraded(TELNETCONSOLE_ENABLED=True)["TELNETCONSOLE_ENABLED"]


def test_a_redis_spider_that_names_no_server_means_localhost():
    assert upgraded(RedisSpider)["REDIS_HOST"] == "localhost"


def test_a_url_in_redis_params_goes_before_the_environments(monkeypatch):
    monkeypatch.setenv("FOCUSCRAWL_REDIS_URL", "redis://other.test")
    settings = upgraded(REDIS_PARAMS={"url": "redis://own.test"})
    assert cluster_from(settings, stores=False).config.redis_url == "redis://own.test"


def test_limits_and_order():
    task = task_of("shop", upgraded(AUTOTHROTTLE_ENABLED=True, AUTOTHROTTLE_TARGET_CONCURRENCY=1.5))
    assert (task.limits.per_host, task.order) == (2, "bfs")
    stack = upgraded(SCHEDULER_QUEUE_CLASS="scrapy_redis.queue.LifoQueue")
    assert task_of("shop", stack).order == "dfs"
