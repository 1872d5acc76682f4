"""What a project's Scrapy settings mean for the cluster."""

import math

from scrapy.settings import BaseSettings

from focuscrawl.model.task import DAY, Limits, Task

UNLIMITED = 100_000


def task_of(spider: str, settings: BaseSettings) -> Task:
    per_host = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") or UNLIMITED
    if settings.getbool("AUTOTHROTTLE_ENABLED"):
        # It sets delays so that this many are in flight. The gate can hold to that directly.
        per_host = min(per_host, math.ceil(settings.getfloat("AUTOTHROTTLE_TARGET_CONCURRENCY")))
    limits = Limits(
        concurrency=UNLIMITED,
        per_host=max(1, min(per_host, UNLIMITED)),
        retries=min(100, settings.getint("RETRY_TIMES") * settings.getbool("RETRY_ENABLED")),
        timeout=min(settings.getfloat("DOWNLOAD_TIMEOUT") or DAY, DAY),
    )
    queue = str(settings.get("SCHEDULER_QUEUE_CLASS", ""))
    # Not validated, as a spider's name needn't be one that a task file could have.
    return Task.model_construct(
        name=spider,
        spider=spider,
        limits=limits,
        order="dfs" if "Lifo" in queue or "SpiderStack" in queue else "bfs",
        obey_robots=settings.getbool("ROBOTSTXT_OBEY"),
        allow_private=settings.getbool("FOCUSCRAWL_ALLOW_PRIVATE"),
    )
