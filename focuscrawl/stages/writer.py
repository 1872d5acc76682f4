"""Writes pages and records in batches, and only then lets their leases be acked."""

import threading
import time
from collections import deque
from dataclasses import dataclass, field, fields

from focuscrawl.frontier.lease_client import LeaseClient, Taken
from focuscrawl.frontier.work import MAX_REASON, Ack, Lease
from focuscrawl.loops import PAUSE_AFTER_ERROR, Alarm, report
from focuscrawl.model import tallies
from focuscrawl.model.errors import PageError, UnavailableError
from focuscrawl.stores.pages import Batch, PageStore

BATCH_SIZE = 100
LINGER_SECONDS = 0.2
UNSURE_SECONDS = 0.05
# Past any of these, the process leases nothing more, so its memory stays bounded.
MAX_WAITING = 400
MAX_BYTES = 12 * 2**20
MAX_LARGE_BYTES = 48 * 2**20

LARGE = 2000  # links and records of one result
LARGE_BYTES = 2 * 2**20

_PARTS = [part.name for part in fields(Batch)]


@dataclass(slots=True)
class Result:
    """What one lease came to."""

    lease: Lease
    ack: Ack
    batch: Batch = field(default_factory=Batch)
    when_taken: Taken | None = None

    @property
    def size(self) -> int:
        return sum(len(page.body) for page in self.batch.pages)

    @property
    def is_large(self) -> bool:
        return self.ack.weight + len(self.batch.records) > LARGE or self.size > LARGE_BYTES


class Writer:
    """A large result takes seconds to store and to ack, so the others don't queue behind it."""

    def __init__(self, store: PageStore, lease_client: LeaseClient) -> None:
        self.store = store
        self._lanes = [_Lane(store, lease_client, most) for most in (MAX_BYTES, MAX_LARGE_BYTES)]

    @property
    def trouble(self) -> str | None:
        """Why the store can't be written to."""
        return self._lanes[0].trouble or self._lanes[1].trouble

    @property
    def full(self) -> bool:
        return any(lane.full for lane in self._lanes)

    def add(self, result: Result, within: float = LINGER_SECONDS) -> None:
        self._lanes[result.is_large].add(result, within)

    def hurry(self) -> None:
        for lane in self._lanes:
            lane.hurry()

    def close(self, timeout: float = 5) -> None:
        """What can't be written in time stays leased, and the lease client hands it back."""
        until = time.monotonic() + timeout
        for lane in self._lanes:
            lane.close(max(0, until - time.monotonic()))


class _Lane:
    def __init__(self, store: PageStore, lease_client: LeaseClient, most_bytes: int) -> None:
        self.store, self.lease_client, self._most_bytes = store, lease_client, most_bytes
        self.trouble: str | None = None
        self._waiting: deque[Result] = deque()
        self._bytes = 0
        self._closing = False
        self._alarm = Alarm(float("inf"))
        self._thread = threading.Thread(target=self._run, name="writer", daemon=True)
        self._thread.start()

    @property
    def full(self) -> bool:
        too_much = len(self._waiting) > MAX_WAITING or self._bytes > self._most_bytes
        return too_much or bool(self.trouble)

    def add(self, result: Result, within: float = LINGER_SECONDS) -> None:
        if not result.is_large and not any(getattr(result.batch, part) for part in _PARTS):
            self.lease_client.ack(result.lease, result.ack, result.when_taken)
            return
        result.lease.storing = True
        with self._alarm:
            self._waiting.append(result)
            self._bytes += result.size
            enough = len(self._waiting) >= BATCH_SIZE or self._bytes > self._most_bytes / 3
            self._alarm.ring_within(0 if enough else within)

    def hurry(self) -> None:
        with self._alarm:
            if self._waiting:
                self._alarm.ring_within(0)

    def close(self, timeout: float) -> None:
        with self._alarm:
            self._closing = True
            self._alarm.ring_within(0)
        self._thread.join(timeout)

    def _run(self) -> None:
        while True:
            with self._alarm:
                self._alarm.sleep()
                count = min(len(self._waiting), 2 * BATCH_SIZE)
                results = [self._waiting.popleft() for _ in range(count)]
                if not self._waiting and not self._closing:
                    self._alarm.due = float("inf")
            if not results and self._closing:
                return
            size = sum(result.size for result in results)
            if not self._store(results):
                return
            with self._alarm:
                self._bytes -= size
            results.clear()  # or an idle process would keep their bodies

    def _store(self, results: list[Result]) -> bool:
        """Write them, and end their leases. False if the writer was closed before it could."""
        while True:
            # Another node has a lost lease's work, so writing ours would only race with it.
            wanted = [result for result in results if not result.lease.lost]
            now = time.monotonic()
            if any(result.lease.good_until < now for result in wanted):
                pause = UNSURE_SECONDS  # we were frozen or cut off: the next heartbeat will tell
            else:
                try:
                    self._write(wanted)
                    break
                except UnavailableError as error:
                    self.trouble, pause = str(error), PAUSE_AFTER_ERROR
                    report("writer", error)
            if self._closing:
                return False
            time.sleep(pause)
        self.trouble = None
        written = {result.lease for result in wanted}
        for result in results:
            if result.lease in written:
                ack = self.lease_client.send_ahead(result.ack) if result.is_large else result.ack
                self.lease_client.ack(result.lease, ack, result.when_taken)
            else:  # never acked: a Redis that has rolled back would take its token again
                self.lease_client.release(result.lease)
        return True

    def _write(self, results: list[Result]) -> None:
        if not results:
            return
        batch = Batch()
        for part in _PARTS:
            merged = getattr(batch, part)
            for result in results:
                merged += getattr(result.batch, part)
        try:
            self.store.write(batch)
        except UnavailableError:
            raise
        except Exception as error:
            # Something in it can never be stored. Halving finds that, and spares the rest.
            if len(results) > 1:
                half = len(results) // 2
                self._write(results[:half])
                self._write(results[half:])
                return
            if not isinstance(error, PageError):
                report("write of a page", error)
            result = results[0]
            _refuse(result.ack, error)
            if result.batch.pages and result.batch.records:  # the page alone may be storable
                result.batch = Batch(pages=result.batch.pages)
                self._write(results)


def _refuse(ack: Ack, error: Exception) -> None:
    ack.failure = f"the store refused it: {error}"[:MAX_REASON]
    ack.onward = None
    ack.tallies = {name: n for name, n in ack.tallies.items() if "records" not in name}
    for name in (tallies.RECORDS, tallies.DETAILS) if ack.facts else ():
        ack.for_source().counts.pop(name, None)
