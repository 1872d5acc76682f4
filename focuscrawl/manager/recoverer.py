"""Returns dead nodes' work to the queues."""

import logging

from focuscrawl.frontier.runs import Runs
from focuscrawl.model.plural import counted

logger = logging.getLogger(__name__)

# After an outage every lease looks expired. Live nodes get this long to renew theirs.
GRACE_SECONDS = 4


class Recoverer:
    """Call it about once a second: a longer gap than the grace counts as an outage."""

    def __init__(self, runs: Runs) -> None:
        self.runs = runs

    def __call__(self) -> None:
        if found := self.runs.recover(GRACE_SECONDS):
            logger.warning("Took back %s that had expired", counted(found, "lease"))
