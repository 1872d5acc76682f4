"""The node of any other Scrapy spider. It needs Redis alone; the project's pipelines store."""

import logging

import msgspec
from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError

from focuscrawl.fetch import retries
from focuscrawl.fetch.errors import LeftOut, TryAgain
from focuscrawl.loops import Loop, stop_all
from focuscrawl.manager.recoverer import Recoverer
from focuscrawl.model import tallies
from focuscrawl.model.errors import PageError, redact
from focuscrawl.model.run import Outcome
from focuscrawl.model.task import Limits, Task
from focuscrawl.node import outcomes
from focuscrawl.node.addon_runs import AddonRuns
from focuscrawl.node.node import Node
from focuscrawl.node.requests import to_link, to_request
from focuscrawl.node.visit import Visit, current

logger = logging.getLogger(__name__)


class AddonNode(Node):
    runs: AddonRuns | None = None

    def __init__(self, *args: object) -> None:
        super().__init__(*args)  # type: ignore[arg-type]
        self.plans.fixed = self._task()
        self.runs = AddonRuns(self, self.plans.fixed)
        self._loops = [
            Loop("inbox", 0.1, self.runs.step),
            Loop("recoverer", 1, Recoverer(self.cluster.runs)),
        ]
        self.when_joined += [loop.start for loop in self._loops]

    def _task(self) -> Task:
        """What the project's settings mean for the cluster."""
        settings = self.crawler.settings
        queue = str(settings.get("SCHEDULER_QUEUE_CLASS", ""))
        limits = Limits(
            concurrency=settings.getint("FOCUSCRAWL_CONCURRENCY", 100_000),
            per_host=settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"),
            retries=min(100, settings.getint("RETRY_TIMES") * settings.getbool("RETRY_ENABLED")),
            timeout=settings.getfloat("DOWNLOAD_TIMEOUT"),
        )
        # Not validated, as a spider's name needn't be one that a task file could have.
        return Task.model_construct(
            name=self.spider.name,
            spider=self.spider.name,
            limits=limits,
            order="dfs" if "Lifo" in queue or "SpiderStack" in queue else "bfs",
            obey_robots=settings.getbool("ROBOTSTXT_OBEY"),
            allow_private=settings.getbool("FOCUSCRAWL_ALLOW_PRIVATE"),
        )

    def join(self) -> None:
        assert self.runs
        self.cluster.members.join({})
        self.runs.open()

    def finish(self) -> None:
        assert self.runs
        stop_all(self._loops)
        super().finish()
        self.runs.close()

    @property
    def busy(self) -> bool:
        return bool(self.courier.holding or not self.runs or self.runs.busy)

    def request_for(self, visit: Visit) -> Request:
        return to_request(visit.link, self.spider)

    def enqueue(self, request: Request) -> bool:
        assert self.runs
        visit = current.get()
        if visit not in self.visits:
            visit = None  # a task that a callback started has outlived its lease
        try:
            link = to_link(request, self.spider)
        except PageError as error:
            logger.error("Can't queue %s: %s", request.url, error)
            if visit:
                visit.fail(f"its request for {request.url[:200]} can't be queued: {error}")
            return False
        if visit:
            return visit.add(link)
        return self.runs.add(link, from_start=bool(request.meta.get("is_start_request")))

    async def conclude(self, visit: Visit, result: Response | Request | Exception) -> None:
        """The project's own middlewares decide what is retried or redirected."""
        error = result if isinstance(result, Exception) else visit.error
        fault = outcomes.observe(visit, error)
        self.land(visit)
        if isinstance(result, Request):
            self._resend(visit, result, fault)
            return
        if isinstance(result, TryAgain) and outcomes.retry_or_fail(visit, result):
            return  # robots.txt couldn't be read
        if isinstance(result, Response):
            visit.ack.count(tallies.PAGES)
        error = await self.scrape(visit, result)
        if isinstance(result, LeftOut):
            outcomes.left_out(visit, result)
        elif isinstance(result, Exception):
            self._not_downloaded(visit, result)
        elif isinstance(error, HttpError):
            visit.ack.count(tallies.PAGES, -1)
            visit.fail(retries.status_text(result.status))
        elif error:
            visit.fail(redact(f"{type(error).__name__}: {error}"))

    def _not_downloaded(self, visit: Visit, error: Exception) -> None:
        if isinstance(error, IgnoreRequest) and visit.answer is None and not visit.ack.failure:
            reason = str(error) or "a middleware dropped it"
            visit.leave_out(Outcome.OUT_OF_SCOPE, redact(reason), visit.link)
        else:
            visit.fail(str(retries.of_error(error, 0)))

    def _resend(self, visit: Visit, request: Request, fault: TryAgain | None) -> None:
        assert visit.request
        old, link = visit.link, to_link(request, self.spider)

        def grew(counter: str) -> bool:
            assert visit.request
            return bool(request.meta.get(counter, 0) > visit.request.meta.get(counter, 0))

        link = msgspec.structs.replace(link, seed=old.seed, private=old.private)
        if grew("redirect_times"):
            visit.redirect(link)
        elif grew("retry_times") and request.url == visit.request.url:
            link.redirects, link.retries = old.redirects, old.retries + 1
            hold = fault.hold if fault else 0
            outcomes.retry_later(visit, link, max(hold, retries.pause_before(old.retries)))
        else:
            self.crawler.engine.crawl(request)
