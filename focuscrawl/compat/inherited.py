"""The seen set of a scrapy-redis crawl that was carried over. Its SHA-1s can't be converted."""

from scrapy.settings import BaseSettings
from scrapy_redis import defaults
from scrapy_redis.dupefilter import RFPDupeFilter

from focuscrawl.frontier.keys import key
from focuscrawl.frontier.scripts import Scripts
from focuscrawl.model.link import Link


def old_keys(spider: str, settings: BaseSettings) -> tuple[str, str]:
    """scrapy-redis's queue and seen set."""
    queue = settings.get("SCHEDULER_QUEUE_KEY") or defaults.SCHEDULER_QUEUE_KEY
    seen = settings.get("SCHEDULER_DUPEFILTER_KEY") or defaults.SCHEDULER_DUPEFILTER_KEY
    return queue % {"spider": spider}, seen % {"spider": spider}


class Inherited:
    def __init__(self, scripts: Scripts, spider: str) -> None:
        self.redis = scripts.redis
        # Under the kept seen set, so that a flush takes both.
        self.key = key("seen_part", seen=key("kept_seen", task=spider), part="inherited")
        self.exists = False

    def refresh(self) -> None:
        with self.redis() as client:
            self.exists = bool(client.exists(self.key))

    def has(self, links: list[Link]) -> list[bool]:
        """For each, whether scrapy-redis would have dropped it. Blocking."""
        if not self.exists or all(link.dont_filter for link in links):
            return [False] * len(links)
        prints = [RFPDupeFilter.request_fingerprint(None, link) for link in links]
        with self.redis() as client:
            found = client.smismember(self.key, prints)
        return [
            bool(seen) and not link.dont_filter for link, seen in zip(links, found, strict=True)
        ]

    def forget(self) -> None:
        with self.redis() as client:
            client.unlink(self.key)
