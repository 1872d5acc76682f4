"""The add-on: `ADDONS = {"focuscrawl.Addon": 0}`."""

import logging
import os
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object
from scrapy_redis.spiders import RedisMixin

from focuscrawl import settings as own_settings
from focuscrawl.frontier.leases import LEASE_SECONDS
from focuscrawl.spiders.base import FocusSpider
from focuscrawl.stages.watchdog import DEFAULT_SECONDS

logger = logging.getLogger(__name__)

SCHEDULER = "focuscrawl.scheduler.Scheduler"
DUPEFILTER = "focuscrawl.dupefilter.DupeFilter"
_REDIS_SCHEDULER = "scrapy_redis.scheduler.Scheduler"
_REPLACES = {
    "SCHEDULER": (SCHEDULER, _REDIS_SCHEDULER, "scrapy.core.scheduler.Scheduler"),
    "DUPEFILTER_CLASS": (
        DUPEFILTER,
        "scrapy_redis.dupefilter.RFPDupeFilter",
        "scrapy.dupefilters.RFPDupeFilter",
    ),
}
_FOR_ALL: dict[str, Any] = {
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "EXTENSIONS": {"focuscrawl.extensions.NodeExtension": 0},
    "DOWNLOADER_MIDDLEWARES": {
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
        "focuscrawl.middlewares.RobotsMiddleware": 100,
        "focuscrawl.middlewares.GateMiddleware": 990,
    },
}
_PROJECT_ONLY = ("BOT_NAME", "SPIDER_MODULES", "ADDONS", "ASYNCIO_EVENT_LOOP")
_ADDON_PARSE_SECONDS = 180  # the project's own pipelines may block for long


class Addon:
    """Gives a Scrapy or scrapy-redis project leases, recovery, cluster-wide politeness and
    completion. What the project sets itself is kept, but for the scheduler and the dupefilter."""

    def __init__(self, crawler: Crawler) -> None:
        self._spider = crawler.spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def update_settings(self, settings: BaseSettings) -> None:
        if self._spider is None:  # `scrapy shell`, which crawls nothing
            _unset_own_components(settings)
            return
        _check_reactor(settings)
        for name, known in _REPLACES.items():
            if load_object(settings[name]) not in map(load_object, known):
                raise NotConfigured(
                    f"{name} is {settings[name]}, which focuscrawl can't stand in for. Nothing "
                    "was changed, so this crawl has no leases or recovery. Remove that setting "
                    "to use focuscrawl."
                )
        if isinstance(self._spider, FocusSpider):
            names = [n for n in dir(own_settings) if n.isupper() and n[0] != "_"]
            _offer(settings, {n: getattr(own_settings, n) for n in names if n not in _PROJECT_ONLY})
            _offer_from_env(settings, "FOCUSCRAWL_PARSE_SECONDS", DEFAULT_SECONDS)
        else:
            self._keep_redis(settings)
            _offer_from_env(settings, "FOCUSCRAWL_PARSE_SECONDS", _ADDON_PARSE_SECONDS)
        _offer_from_env(settings, "FOCUSCRAWL_LEASE_SECONDS", LEASE_SECONDS)
        _offer(settings, _FOR_ALL)
        for name, known in _REPLACES.items():
            if load_object(settings[name]) is load_object(known[1]):
                logger.info("focuscrawl takes over from %s", known[1])
            # A project's setting would silently win over one at an add-on's priority.
            settings.set(name, known[0], settings.getpriority(name) or "addon")

    def _keep_redis(self, settings: BaseSettings) -> None:
        """A scrapy-redis project that names no server means localhost, not an embedded one."""
        uses_redis = isinstance(self._spider, RedisMixin) or (
            load_object(settings["SCHEDULER"]) is load_object(_REDIS_SCHEDULER)
        )
        if not uses_redis or settings["REDIS_URL"] or settings["REDIS_HOST"]:
            return
        if not {"host", "url", "unix_socket_path"} & set(settings.getdict("REDIS_PARAMS")):
            if url := os.environ.get("FOCUSCRAWL_REDIS_URL"):
                settings.set("REDIS_URL", url, "addon")
            else:
                settings.set("REDIS_HOST", "localhost", "addon")


def _offer(settings: BaseSettings, values: dict[str, Any]) -> None:
    """Set each, unless the project has."""
    for name, value in values.items():
        if isinstance(value, dict) and name != "DEFAULT_REQUEST_HEADERS":
            for component, order in value.items():
                if component not in settings[name]:
                    settings[name].set(component, order, "addon")
        else:
            settings.set(name, value, "addon")


def _offer_from_env(settings: BaseSettings, name: str, default: float) -> None:
    settings.set(name, os.environ.get(name) or default, "addon")


def _unset_own_components(settings: BaseSettings) -> None:
    for name in ("DOWNLOAD_HANDLERS", "DOWNLOADER_MIDDLEWARES", "ITEM_PIPELINES"):
        if dict(settings[name]) == getattr(own_settings, name):
            settings.set(name, {}, settings.getpriority(name) or "addon")


def _check_reactor(settings: BaseSettings) -> None:
    reactor = settings["TWISTED_REACTOR"] or ""
    if settings.getbool("TWISTED_REACTOR_ENABLED") and "asyncioreactor" not in reactor:
        raise NotConfigured(
            "focuscrawl needs Scrapy's default asyncio reactor: remove the TWISTED_REACTOR setting"
        )
