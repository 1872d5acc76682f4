"""The add-on: `ADDONS = {"focuscrawl.Addon": 0}`."""

import logging
import os
from contextlib import suppress
from types import MethodType
from typing import Any, Self, cast

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from scrapy.utils.misc import load_object
from scrapy_redis import connection
from scrapy_redis.spiders import RedisMixin

from focuscrawl import settings as own_settings
from focuscrawl.engine_hooks import use_bundled_suffix_list
from focuscrawl.frontier.leases import LEASE_SECONDS
from focuscrawl.spiders import trial
from focuscrawl.spiders.base import TaskSpider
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
_SAFE = {
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
}
_FOR_ALL = {
    "EXTENSIONS": {"focuscrawl.extensions.NodeExtension": 0},
    "DOWNLOADER_MIDDLEWARES": {
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
        "focuscrawl.middlewares.RobotsMiddleware": 100,
    },
}
_FOR_OWN = {"DOWNLOADER_MIDDLEWARES": {"focuscrawl.middlewares.GateMiddleware": 990}}
_FOR_OTHERS = {
    "DOWNLOADER_MIDDLEWARES": {
        "focuscrawl.middlewares.AddonTimeMiddleware": -1,
        "focuscrawl.middlewares.AddonGateMiddleware": 100_000,
    }
}
_OFFSITE = "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware"
# A project may have copied these from focuscrawl.settings. Other components do their work.
_RETIRED = {
    "ITEM_PIPELINES": ("focuscrawl.pipelines.PagePipeline", "focuscrawl.pipelines.ParsePipeline"),
    "DOWNLOADER_MIDDLEWARES": ("focuscrawl.middlewares.MetaRefreshMiddleware",),
}
_PROJECT_ONLY = ("BOT_NAME", "SPIDER_MODULES", "ADDONS", "ASYNCIO_EVENT_LOOP")
_ADDON_PARSE_SECONDS = 180  # the project's own pipelines may block for long


class Addon:
    """Gives a Scrapy or scrapy-redis project leases, recovery, cluster-wide politeness and
    completion. What the project sets itself is kept, but for the scheduler and the dupefilter."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._spider = crawler, crawler.spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def update_settings(self, settings: BaseSettings) -> None:
        spider, own = self._spider, isinstance(self._spider, TaskSpider)
        for setting, retired in _RETIRED.items():
            for name in set(retired) & set(settings[setting]):
                del settings[setting][name]
        # `scrapy shell` has no spider yet; `fetch`, `parse` and `check` give it their `start`.
        if spider is None or getattr(spider.start, "__module__", "").startswith("scrapy.commands."):
            self._stand_aside(settings)
            return
        _check_reactor(settings)
        for name, known in _REPLACES.items():
            if not own and load_object(settings[name]) not in map(load_object, known):
                raise NotConfigured(
                    f"{name} is {settings[name]}, which focuscrawl can't stand in for. Nothing "
                    "was changed, so this crawl has no leases or recovery. Remove that setting "
                    "to use focuscrawl."
                )
        if own:
            _leave_project_out(settings)
            if not getattr(spider, "allowed_domains", None):
                _offer(settings, {"DOWNLOADER_MIDDLEWARES": {_OFFSITE: None}})
            names = [n for n in dir(own_settings) if n.isupper() and n[0] != "_"]
            _offer(settings, {n: getattr(own_settings, n) for n in names if n not in _PROJECT_ONLY})
            _offer(settings, _FOR_OWN)
            _offer_from_env(settings, "FOCUSCRAWL_PARSE_SECONDS", DEFAULT_SECONDS)
        else:
            self._keep_redis(settings)
            _offer(settings, _FOR_OTHERS)
            _offer_from_env(settings, "FOCUSCRAWL_PARSE_SECONDS", _ADDON_PARSE_SECONDS)
        _offer_from_env(settings, "FOCUSCRAWL_LEASE_SECONDS", LEASE_SECONDS)
        _offer(settings, _SAFE)
        _offer(settings, _FOR_ALL)
        for name, known in _REPLACES.items():
            if load_object(settings[name]) is load_object(known[1]):
                logger.info("focuscrawl takes over from %s", known[1])
            _force(settings, name, known[0])

    def _stand_aside(self, settings: BaseSettings) -> None:
        """A one-off command must neither join the cluster's run nor take its start URLs."""
        use_bundled_suffix_list()
        _offer(settings, _SAFE)
        for name in ("DOWNLOAD_HANDLERS", "DOWNLOADER_MIDDLEWARES", "ITEM_PIPELINES"):
            if any(str(part).startswith("focuscrawl.") for part in _parts(settings[name])):
                ours = getattr(own_settings, name)
                _force(settings, name, {k: v for k, v in settings[name].items() if k not in ours})
        for name, known in _REPLACES.items():
            if load_object(settings[name]) in map(load_object, known):
                _force(settings, name, known[2])
        if isinstance(self._spider, RedisMixin):
            self._crawler.signals.disconnect(self._spider.spider_idle, signals.spider_idle)
        if isinstance(self._spider, TaskSpider) and type(self._spider).parse is Spider.parse:
            cast(Any, self._spider).parse = MethodType(trial.parse, self._spider)

    def _keep_redis(self, settings: BaseSettings) -> None:
        spider, scheduler = self._spider, load_object(settings["SCHEDULER"])
        needs_one = isinstance(spider, RedisMixin) or scheduler is load_object(_REDIS_SCHEDULER)
        if name_redis(settings, needs_one=needs_one) and isinstance(spider, RedisMixin):
            with suppress(ValueError):  # a Sentinel URL, which only focuscrawl reads
                spider.server = connection.from_settings(settings)


def name_redis(settings: BaseSettings, *, needs_one: bool) -> bool:
    """Gives a project that names no server the environment's. Without that, one that
    uses scrapy-redis means localhost, not an embedded one. True if a setting was changed."""
    named = {"host", "url", "unix_socket_path"} & set(settings.getdict("REDIS_PARAMS"))
    if named or settings["REDIS_URL"] or settings["REDIS_HOST"]:
        return False
    if url := os.environ.get("FOCUSCRAWL_REDIS_URL"):
        _force(settings, "REDIS_URL", url)
    elif needs_one:
        _force(settings, "REDIS_HOST", "localhost")
    return bool(url or needs_one)


def _parts(components: BaseSettings) -> list[Any]:
    return [*components, *components.values()]


def _leave_project_out(settings: BaseSettings) -> None:
    """Another project's general pipelines and feeds are written for its own spiders' items."""
    pipelines = settings["ITEM_PIPELINES"]
    is_ours = any(str(name).startswith("focuscrawl.") for name in pipelines)
    if is_ours or settings.getbool("FOCUSCRAWL_PROJECT_PIPELINES"):
        return
    for setting in ("ITEM_PIPELINES", "FEEDS"):
        if (settings.getpriority(setting) or 0) < SETTINGS_PRIORITIES["spider"]:
            for name in settings.getdict(setting):
                logger.info("%s is left out; FOCUSCRAWL_PROJECT_PIPELINES lets it in", name)
            _force(settings, setting, {})


def _force(settings: BaseSettings, name: str, value: Any) -> None:
    """A project's setting would silently win over one at an add-on's priority."""
    settings.set(name, value, settings.getpriority(name) or "addon")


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


def _check_reactor(settings: BaseSettings) -> None:
    reactor = settings["TWISTED_REACTOR"] or ""
    if settings.getbool("TWISTED_REACTOR_ENABLED") and "asyncioreactor" not in reactor:
        raise NotConfigured(
            "focuscrawl needs Scrapy's default asyncio reactor: remove the TWISTED_REACTOR setting"
        )
