"""How many requests a node has in flight."""

import time
from collections import Counter
from collections.abc import Hashable

TICK_SECONDS = 0.5
# A node whose CPU is full takes less at a time, so that priorities decide what it works on.
BUSY_CPU, BUSY_CAPACITY = 0.9, 24
SLOW_TICKS = 3  # a download that lasts this many is slow
MAX_SLOW = 448  # that a default limit doesn't count


class DefaultLimit(int):
    """A CONCURRENT_REQUESTS that the user didn't choose. Slow downloads don't count toward it, or
    a few hosts that hang would take all of it."""


class Capacity:
    """`size` may be read in any thread. The rest is for the event loop."""

    def __init__(self, limit: int, *, is_default: bool) -> None:
        self._limit, self._most = limit, limit + MAX_SLOW * is_default
        self._ticks: Counter[Hashable] = Counter()  # that each quick download has lasted
        self._slow: set[Hashable] = set()
        self._busy = False
        self._then = time.monotonic(), time.process_time()

    @property
    def quick(self) -> int:
        """How many downloads it takes beside the slow ones."""
        return min(self._limit, BUSY_CAPACITY) if self._busy else self._limit

    @property
    def size(self) -> int:
        return min(self.quick + len(self._slow), self._most)

    def began(self, download: Hashable) -> None:
        self._ticks[download] = 0

    def ended(self, download: Hashable) -> None:
        self._ticks.pop(download, None)
        self._slow.discard(download)

    def tick(self) -> None:
        """Call it every TICK_SECONDS."""
        then, spent = self._then
        now, cpu = self._then = time.monotonic(), time.process_time()
        # On a crowded machine the node has no whole core to fill, but its ticks come late.
        late = now - then > 1.25 * TICK_SECONDS
        self._busy = late or (cpu - spent) / max(now - then, TICK_SECONDS) > BUSY_CPU
        if now - then > 1.5 * TICK_SECONDS:
            return  # the node was slow, not the hosts
        self._ticks.update(list(self._ticks))
        for download in [one for one, ticks in self._ticks.items() if ticks >= SLOW_TICKS]:
            del self._ticks[download]
            self._slow.add(download)
