"""The download handler of a FocusSpider's node."""

from typing import TYPE_CHECKING, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from focuscrawl.fetch.client import Client, Terms
from focuscrawl.model.link import Way
from focuscrawl.model.proxies import Proxy
from focuscrawl.node.node import node_of
from focuscrawl.node.visit import Visit, current

if TYPE_CHECKING:
    from focuscrawl.access.download import Access


class DownloadHandler:
    """Sends a request in the way that its task asks for."""

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        self.node = node_of(crawler)
        self.client = Client(self.node.addresses, crawler.settings.getint("DOWNLOAD_MAXSIZE"))
        self.timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self.access: Access | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def download_request(self, request: Request) -> Response:
        if (visit := current.get()) is None:
            return await self.client.download(request, Terms(), self.timeout)
        task = visit.task
        in_browser = visit.link.way is Way.BROWSER or (task.render and task.rendering)
        if not (task.proxies or in_browser or task.login or task.block_text):
            return await self._transfer(visit, request, None)
        if self.access is None:
            from focuscrawl.access.download import Access

            self.access = Access(self.node, self._transfer)
        return await self.access.download(visit, request)

    async def _transfer(self, visit: Visit, request: Request, proxy: Proxy | None) -> Response:
        task = visit.task
        files = getattr(self.node.crawler.spider, "collects_jobs", False)
        if task.fetch_by == "agents":
            from focuscrawl.agents.download import fetch_by_agent

            return await fetch_by_agent(self.node, visit, request, files)
        terms = Terms(task.verify_tls, not visit.may_lead_to_private, proxy, files)
        return await self.client.download(request, terms, task.limits.timeout)

    async def close(self) -> None:
        if self.access:
            await self.access.close()
        await self.client.close()
