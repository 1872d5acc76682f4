"""Ways in which a download ends without a page. A PageError is a failure that is final."""

from scrapy.exceptions import IgnoreRequest

from focuscrawl.frontier.work import Health
from focuscrawl.model.errors import PageError
from focuscrawl.model.run import Outcome


class BodyError(PageError):
    """The site answered, with a body that is too large or can't be read."""


class NotNow(IgnoreRequest):
    """The request wasn't sent. Its lease goes back, and nothing is counted."""

    def __init__(self, crawl_delay: float | None = None) -> None:
        super().__init__()
        self.crawl_delay = crawl_delay  # what the host's gate must be told


class LeftOut(IgnoreRequest):
    """The request must not be sent. That is no failure."""

    def __init__(self, outcome: Outcome, reason: str) -> None:
        super().__init__(reason)
        self.outcome = outcome


class TryAgain(IgnoreRequest):
    """A failure that may pass."""

    def __init__(
        self, reason: str, health: Health = Health.UNKNOWN, *, hold: float = 0, free: bool = False
    ) -> None:
        super().__init__(reason)
        self.health = health
        self.hold = hold  # seconds for which no node may ask the host; a limited one's gate decides
        self.free = free  # not the page's fault, so it doesn't use up a retry
