"""Carries a process's leases to and from Redis, in batches, and keeps them alive."""

import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

from focuscrawl.frontier.leases import Leases
from focuscrawl.frontier.work import Ack, Exchange, Health, Lease, Reply, SlotRelease
from focuscrawl.loops import PAUSE_AFTER_ERROR, Alarm, Loop, report
from focuscrawl.model.errors import UnavailableError

IDLE_SECONDS = 0.08  # between two asks when nothing happens; below the lease horizon
LINGER_SECONDS = 0.025  # that news waits for more news, to share a round trip
MAX_AGE_SECONDS = 1800  # past its download's own time limit, a lease this old is stuck

Taken = Callable[[], None]


class Holder(Protocol):
    """Whoever does the work. These are called in the lease client's threads."""

    def wants(self) -> int:
        """How many leases it can have at once, not counting those that wait for a store."""

    def receive(self, reply: Reply) -> None: ...

    def about(self) -> dict[str, Any]:
        """For its heartbeat."""


class LeaseClient:
    """Thread-safe. Nothing that it is told is dropped while Redis is away."""

    def __init__(self, leases: Leases, holder: Holder) -> None:
        self.leases, self.holder = leases, holder
        self._held: dict[str, Lease] = {}
        self._flying: dict[str, str] = {}  # token -> run, until its slot is released
        self._late_slots: dict[str, SlotRelease] = {}
        self._out = Exchange()
        self._when_taken: list[Taken | None] = []
        self._closing = False
        self._trouble: str | None = None  # why the last exchange failed
        self._alarm = Alarm(0.0)
        self._thread = threading.Thread(target=self._run, name="leases", daemon=True)
        self._heartbeat = Loop("heartbeat", leases.ttl / 5, self._renew)

    def start(self) -> None:
        self._heartbeat.start()
        self._thread.start()

    @property
    def flying(self) -> int:
        return len(self._flying)

    @property
    def holding(self) -> int:
        return len(self._held)

    def poke(self) -> None:
        with self._alarm:
            self._alarm.ring_within(0)

    def release_slot(self, lease: Lease, health: Health = Health.UNKNOWN, hold: float = 0) -> None:
        """The download is over. `hold` is how long its host asked to be left alone."""
        with self._alarm:
            self._flying.pop(lease.token, None)
            slots = self._out.slots
            slots.append(SlotRelease(lease.run, lease.token, lease.host, health, int(hold * 1000)))
            # With two thirds of its slots free, a node refills them before it runs dry.
            self._alarm.ring_within(0 if hold or len(slots) >= 2 * self.flying else LINGER_SECONDS)

    def release_slot_with_ack(self, lease: Lease, health: Health) -> None:
        with self._alarm:
            self._late_slots[lease.token] = SlotRelease(lease.run, lease.token, lease.host, health)

    def ack(self, lease: Lease, ack: Ack, when_taken: Taken | None = None) -> None:
        with self._alarm:
            self._flying.pop(lease.token, None)
            if slot := self._late_slots.pop(lease.token, None):
                self._out.slots.append(slot)
            self._out.acks.append(ack)
            self._when_taken.append(when_taken)
            self._alarm.ring_within(LINGER_SECONDS if self._flying else 0)

    def send_ahead(self, ack: Ack) -> Ack:
        """Sends all but the last part of a large ack from the caller's thread, as no lease is taken
        while an exchange lasts. Returns what is left for `ack`: all of it, if a part failed."""
        *early, last = ack.parts()
        with suppress(Exception):  # the exchange sends it again, and reports what is wrong
            run, stage = self.leases.scripts.run, self.leases.stage
            if all(run("ack", {"stage": stage, "acks": [part]}) == [1] for part in early):
                return last
        return ack

    def release(self, lease: Lease, crawl_delay: float | None = None) -> None:
        with self._alarm:
            self._flying.pop(lease.token, None)
            self._late_slots.pop(lease.token, None)
            lease.lost = True
            self._out.releases.append((lease.run, lease.token))
            if crawl_delay is not None:
                self._out.crawl_delays[lease.host] = int(crawl_delay * 1000)
            self._alarm.ring_within(LINGER_SECONDS)

    def close(self, timeout: float = 3) -> None:
        """Send what is left, and hand back every lease that is still held."""
        with self._alarm:
            self._closing = True
            self._alarm.ring_within(0)
        if self._thread.is_alive():
            self._thread.join(timeout)
        self._heartbeat.stop()
        self._heartbeat.join(1)
        if self._thread.ident and not self._thread.is_alive():
            with suppress(UnavailableError):
                self.leases.leave()

    def _run(self) -> None:
        while True:
            with self._alarm:
                self._alarm.sleep()
                out, when_taken, last = self._out, self._when_taken, self._closing
                self._out, self._when_taken = Exchange(), []
                self._alarm.due = time.monotonic() + IDLE_SECONDS
                ending = {ack.token for ack in out.acks} | {token for _, token in out.releases}
                out.flying = dict(Counter(self._flying.values()))
                if last:
                    rest = [lease for token, lease in self._held.items() if token not in ending]
                    out.releases += [(lease.run, lease.token) for lease in rest]
                busy = self.flying
            try:
                out.want = 0 if last else max(0, self.holder.wants() - busy)
                reply = self.leases.exchange(out)
            except Exception as error:
                report("exchange with Redis", error)
                if last:
                    return
                self._put_back(out, when_taken)
                self._trouble = str(error) or type(error).__name__
                time.sleep(PAUSE_AFTER_ERROR)
                continue
            if last:
                return
            if self._trouble:
                reply, self._trouble = reply._replace(rolled_back=True), None
            self._settle(reply, ending, when_taken)

    def _put_back(self, out: Exchange, when_taken: list[Taken | None]) -> None:
        with self._alarm:
            self._out.slots[:0] = out.slots
            self._out.releases[:0] = out.releases
            self._out.acks[:0] = out.acks
            self._out.crawl_delays = out.crawl_delays | self._out.crawl_delays
            self._when_taken[:0] = when_taken

    def _settle(self, reply: Reply, ended: set[str], when_taken: list[Taken | None]) -> None:
        with self._alarm:
            for token in ended:
                self._held.pop(token, None)
            for lease in reply.leases:
                self._held[lease.token], self._flying[lease.token] = lease, lease.run
        try:
            for taken, then in zip(reply.taken, when_taken, strict=True):
                if taken and then:
                    then()
            self.holder.receive(reply)
        except Exception as error:
            report("hand-over of leases", error)
            for lease in reply.leases:
                self.release(lease)
            time.sleep(PAUSE_AFTER_ERROR)

    def _renew(self) -> None:
        now = time.monotonic()
        with self._alarm:
            held = list(self._held.values())
        alive = [
            lease
            for lease in held
            if lease.storing or now - lease.received_at < MAX_AGE_SECONDS + lease.patience
        ]
        about: dict[str, Any] = self.holder.about() | {"leases": len(held)}
        if trouble := self._trouble:  # a full Redis still takes heartbeats
            about["waiting"] = about.get("waiting", {}) | {"": trouble}
        lost = self.leases.renew(alive, about)
        for lease in alive:
            if lease.token in lost:
                lease.lost = True
            else:
                lease.good_until = now + self.leases.ttl
