"""Makes the crawler a node, and runs the manager beside it."""

import asyncio
import gc
import logging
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
from focuscrawl.compat.node import AddonNode
from focuscrawl.engine_hooks import EngineHooks, use_bundled_suffix_list
from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.manager import Manager
from focuscrawl.model.config import Config
from focuscrawl.model.errors import FocusError
from focuscrawl.node.node import Node
from focuscrawl.node.task_node import TaskNode
from focuscrawl.spiders.base import TaskSpider

logger = logging.getLogger(__name__)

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
    """For a FocusSpider its manager starts and ends runs, recovers dead nodes' work, and copies
    the info hashes to SQL."""

    def __init__(self, crawler: Crawler) -> None:
        use_bundled_suffix_list()
        _allow_many_connections()
        warnings.filterwarnings("ignore", module=r"pymongo\.ocsp")  # about its own dependencies
        self.manager: Manager | None = None
        own = isinstance(crawler.spider, TaskSpider)
        if crawler.settings.get("FOCUSCRAWL_ONLY_TASK"):
            self.cluster = Cluster(Config.from_env())  # the servers of its `focuscrawl crawl`
        else:
            self.cluster = cluster_from(crawler.settings, stores=own)
        kind = TaskNode if own else AddonNode
        self.node: Node = kind(crawler, self.cluster, EngineHooks(crawler, lean=own))
        if own:
            self.node.when_joined += [self._start_manager, _calm_the_collector]
        self._log_format = crawler.settings.get("FOCUSCRAWL_LOG_FORMAT")
        crawler.signals.connect(self._adopt_logs, signals.spider_opened)
        crawler.signals.connect(self._close, signals.spider_closed)
        self._adopt_logs()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        try:
            return cls(crawler)
        except FocusError as error:
            logger.error("This node can't start: %s", error)
            raise SystemExit(error.exit_code) from None  # Scrapy would print a traceback

    def _adopt_logs(self) -> None:
        # Twice, as Scrapy replaces its log handler between making extensions and opening.
        logs.adopt(self.node.leases.node, self._log_format)

    def _start_manager(self) -> None:
        self.manager = Manager(self.cluster, self.node.lease_client.poke)
        self.manager.start()

    async def _close(self) -> None:
        if self.manager:
            await asyncio.to_thread(self.manager.stop)
        await asyncio.to_thread(self.cluster.close)


def _allow_many_connections() -> None:
    """A broad crawl keeps a connection open to each host that it has asked lately."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 65536 if hard == resource.RLIM_INFINITY else min(hard, 65536)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def _calm_the_collector() -> None:
    """What is loaded by now lives for ever, and a page's objects are freed by their counts."""
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
