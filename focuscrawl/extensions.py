"""Makes the crawler a node."""

import asyncio
import gc
import os
import resource
import warnings
from contextlib import suppress
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from focuscrawl import logs
from focuscrawl.compat.runs import AddonRuns
from focuscrawl.engine_hooks import EngineHooks, refusal_to_start, use_bundled_suffix_list
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.config import Config
from focuscrawl.model.errors import FocusError
from focuscrawl.node import memory
from focuscrawl.node.node import Node
from focuscrawl.node.task_runs import TaskRuns
from focuscrawl.spiders.base import TaskSpider

_SETTINGS = {
    "FOCUSCRAWL_HOME": "FOCUSCRAWL_HOME",
    "FOCUSCRAWL_REDIS_URL": "REDIS_URL",
    "FOCUSCRAWL_MONGO_URL": "MONGO_URL",
    "FOCUSCRAWL_MYSQL_URL": "MYSQL_URL",
}


def cluster_from(settings: BaseSettings, *, stores: bool = True) -> Cluster:
    """A Scrapy setting goes before its environment variable. Without `stores`, MONGO_URL and
    MYSQL_URL are the project's own business."""
    params: dict[str, Any] = settings.getdict("REDIS_PARAMS")
    for name in ("host", "port", "db"):
        if value := settings.get(f"REDIS_{name.upper()}"):
            params[name] = value
    if isinstance(params.get("redis_cls"), str):
        params["redis_cls"] = load_object(params["redis_cls"])
    env = {
        variable: str(settings.get(name) or os.environ.get(variable, ""))
        for variable, name in _SETTINGS.items()
        if stores or name not in ("MONGO_URL", "MYSQL_URL")
    }
    url = params.pop("url", "")
    if not settings.get("REDIS_URL") and (url or {"host", "unix_socket_path"} & set(params)):
        env["FOCUSCRAWL_REDIS_URL"] = url
    return Cluster(Config.from_env(env), params)


class NodeExtension:
    def __init__(self, crawler: Crawler) -> None:
        use_bundled_suffix_list()
        _allow_many_connections()
        warnings.filterwarnings("ignore", module=r"pymongo\.ocsp")  # about its own dependencies
        own = isinstance(crawler.spider, TaskSpider)
        if crawler.settings.get("FOCUSCRAWL_ONLY_TASK"):
            self.cluster = Cluster(Config.from_env())  # the servers of its `focuscrawl crawl`
        else:
            self.cluster = cluster_from(crawler.settings, stores=own)
        self.node = Node(
            crawler, self.cluster, EngineHooks(crawler), TaskRuns if own else AddonRuns
        )
        self._thresholds = gc.get_threshold()
        if own:
            memory.limit_the_heap()
            crawler.signals.connect(memory.calm_the_collector, signals.engine_started)
        self._log_format = crawler.settings.get("FOCUSCRAWL_LOG_FORMAT")
        crawler.signals.connect(self._adopt_logs, signals.spider_opened)
        crawler.signals.connect(self._close, signals.spider_closed)
        self._adopt_logs()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        try:
            return cls(crawler)
        except FocusError as error:
            raise refusal_to_start(error) from None

    def _adopt_logs(self) -> None:
        # Twice, as Scrapy replaces its log handler between making extensions and opening.
        logs.adopt(self.node.leases.node, self._log_format)

    async def _close(self, reason: str) -> None:
        await asyncio.to_thread(self.node.runs.closed, reason)
        await asyncio.to_thread(self.cluster.close)
        if gc.get_threshold() == memory.CALM:
            gc.unfreeze()
            gc.set_threshold(*self._thresholds)


def _allow_many_connections() -> None:
    """A broad crawl keeps a connection open to each host that it has asked lately."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 65536 if hard == resource.RLIM_INFINITY else min(hard, 65536)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
