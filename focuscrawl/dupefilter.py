"""The node's view of the seen set."""

from typing import Any

from scrapy import Request
from scrapy_redis.dupefilter import RFPDupeFilter

from focuscrawl.model.link import Link
from focuscrawl.node.visit import current


class DupeFilter(RFPDupeFilter):
    """Knows only what Redis has confirmed to this node, and marks nothing. Redis has the last
    word in the ack, where a link is queued and marked seen in one step."""

    def __init__(self, server: Any, key: str = "", debug: bool = False) -> None:
        super().__init__(server, key, debug)

    def request_fingerprint(self, request: Request) -> int:
        visit = current.get()
        link = Link(request.url, method=request.method, body=request.body)
        return link.fingerprint(visit.task.ignored if visit else frozenset())

    def request_seen(self, request: Request) -> bool:
        visit = current.get()
        # A handler that runs after a callback may inherit its visit, whose run may be over.
        return bool(
            visit and not visit.over and self.request_fingerprint(request) in visit.plan.seen
        )

    def clear(self) -> None:
        """The seen set is its run's, and goes with it."""
