"""Returns dead nodes' work to the queues."""

import logging
import time

from focuscrawl.frontier.runs import Runs
from focuscrawl.model.errors import UnavailableError

logger = logging.getLogger(__name__)

# After an outage every lease looks expired. Live nodes get this long to renew theirs.
GRACE_SECONDS = 4


class Recoverer:
    def __init__(self, runs: Runs) -> None:
        self.runs = runs
        self._not_before = 0.0

    def __call__(self) -> None:
        try:
            if time.monotonic() < self._not_before:
                self.runs.now()
            elif found := self.runs.recover():
                logger.warning("Took back %d leases that had expired", found)
        except UnavailableError:
            self._not_before = time.monotonic() + GRACE_SECONDS
            raise
