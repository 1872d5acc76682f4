"""The runs of a spider under the add-on. They need Redis alone; the project's pipelines store."""

import asyncio
import logging
from contextlib import suppress

from scrapy import Request, signals
from scrapy.http import Response

from focuscrawl.compat.lifecycle import Lifecycle
from focuscrawl.compat.task import task_of
from focuscrawl.fetch.cookies import cookies_set, is_live
from focuscrawl.fetch.errors import LeftOut
from focuscrawl.fetch.redirects import may_share
from focuscrawl.loops import Loop, stop_all
from focuscrawl.manager.recoverer import Recoverer
from focuscrawl.model import tallies
from focuscrawl.model.errors import UnavailableError
from focuscrawl.model.link import Link
from focuscrawl.model.run import Outcome
from focuscrawl.model.secrets import is_secret
from focuscrawl.node.node import Node
from focuscrawl.node.requests import to_link, to_request
from focuscrawl.node.run_source import RunSource
from focuscrawl.node.visit import Visit, current

logger = logging.getLogger(__name__)

_OWN_SETTINGS = {
    "`allow_private: true`": "FOCUSCRAWL_ALLOW_PRIVATE = True",
    "`verify_tls: false`": "DOWNLOAD_VERIFY_CERTIFICATES = False",
}


class AddonRuns(RunSource):
    def __init__(self, node: Node) -> None:
        super().__init__(node)
        self.task = task_of(node.spider.name, node.crawler.settings)
        self.lifecycle = Lifecycle(node, self.task)
        self._warned = False
        self._loops = [
            Loop("inbox", 0.1, self.lifecycle.step),
            Loop("recoverer", 1, Recoverer(node.cluster.runs)),
        ]
        node.crawler.signals.connect(self._count_item, signals.item_scraped)

    def join(self) -> None:
        self.node.cluster.members.join({})
        self.lifecycle.open()

    def start(self) -> None:
        for loop in self._loops:
            loop.start()

    def stop(self) -> None:
        stop_all(self._loops)

    def closed(self, reason: str) -> None:
        if reason != "refused":
            self.lifecycle.close(reason)

    @property
    def busy(self) -> bool:
        return self.lifecycle.busy

    def _count_item(self) -> None:
        if visit := current.get():
            visit.ack.count(tallies.RECORDS)

    def add_start(self, link: Link, mark: int | None) -> None:
        self.lifecycle.add(link, mark)

    def request_for(self, visit: Visit) -> Request:
        visit.carries_cookies = False
        return to_request(visit.link, self.node.spider, for_jar=True)

    def link_for(self, request: Request, parent: Link | None) -> Link:
        return to_link(request, self.node.spider)

    def replacement(self, visit: Visit, request: Request) -> Link:
        return self.link_for(request, visit.link)

    def redirect(self, visit: Visit, request: Request) -> None:
        if may_share(visit.link.url, request.url):
            # The hop may go to another node. With paths and domains, its jar holds each once.
            request.cookies = [
                {part: cookie[part] for part in ("name", "value", "path", "secure")}  # type: ignore[misc]
                | ({"domain": cookie["domain"]} if cookie["domain"].startswith(".") else {})
                for cookie in filter(is_live, cookies_set(visit.answer))
            ]
        else:
            for name in list(request.headers):
                if is_secret(name.decode("latin-1")) and name != b"Proxy-Authorization":
                    del request.headers[name]
        link = self.link_for(request, visit.link)
        link.seed = visit.link.seed
        visit.redirect(link)

    async def read(self, visit: Visit, result: Response | Exception) -> Exception | None:
        assert visit.request
        error = await self.node.guarded(visit, self.node.engine.scrape(result, visit.request))
        if (
            isinstance(result, LeftOut)
            and result.outcome is Outcome.OUT_OF_SCOPE
            and not self._warned
        ):
            self._warned = True
            logger.warning("Left out %s (and maybe more): %s", visit.link.url, self.explain(result))
        return error

    async def before_ack(self, visit: Visit) -> None:
        """Drop the links that a carried-over crawl had seen."""
        inherited, links = self.lifecycle.inherited, dict(visit.links)
        if inherited.exists and links:
            with suppress(UnavailableError):  # they are fetched again, which loses nothing
                found = await asyncio.to_thread(inherited.has, list(links.values()))
                for fingerprint, old in zip(links, found, strict=True):
                    if old:
                        visit.links.pop(fingerprint, None)

    def explain(self, error: Exception) -> str:
        """Such a project has settings, and no task file."""
        text = str(error)
        for task_key, setting in _OWN_SETTINGS.items():
            text = text.replace(task_key, setting)
        return text
