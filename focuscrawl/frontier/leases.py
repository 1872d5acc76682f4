"""One node's side of the lease protocol, for one stage."""

import json
import os
import secrets
import socket
import time
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from focuscrawl.frontier.keys import key
from focuscrawl.frontier.scripts import Scripts
from focuscrawl.frontier.work import CHUNK, UNENCODABLE, Ack, Exchange, Lease, Reply, mend
from focuscrawl.model.errors import InputError

# A dead node's work is back in the queue this long after its last heartbeat.
LEASE_SECONDS = 10.0
# Send times are reserved this far ahead, so a pause or a Retry-After takes hold this soon.
HORIZON_SECONDS = 0.25


def new_node_name() -> str:
    return f"{socket.gethostname().split('.')[0][:24]}-{os.getpid()}-{secrets.token_hex(3)}"


class Leases:
    def __init__(
        self,
        scripts: Scripts,
        stage: str,
        spiders: Collection[str] | None,
        *,
        only: str | None = None,
        delay: float = 0.0,
        ttl: float = LEASE_SECONDS,
    ) -> None:
        """`spiders` are those whose runs it serves, or None for all; `only` narrows that to one
        task. `delay` is for tasks that set none."""
        if not ttl > 0:
            raise InputError("FOCUSCRAWL_LEASE_SECONDS must be more than 0")
        self.scripts, self.stage, self.ttl = scripts, stage, ttl
        self.node = new_node_name()
        self.spiders = sorted(spiders) if spiders is not None else None
        self._calls = self._last_call = 0
        self._version: str | None = None
        self._served = frozenset[str]()
        self._terms = {
            "stage": stage,
            "node": self.node,
            "spiders": dict.fromkeys(spiders, True) if spiders is not None else None,
            "only": only,
            "ttl": int(ttl * 1000),
            "horizon": int(HORIZON_SECONDS * 1000),
            "delay": delay * 1000,
        }

    def exchange(self, out: Exchange) -> Reply:
        """One round trip. After an error, send the same again: nothing counts twice."""
        try:
            return self._exchange(out)
        except UNENCODABLE:
            out.acks = [ack.sendable() for ack in out.acks]
            return self._exchange(out)

    def _exchange(self, out: Exchange) -> Reply:
        calls: list[tuple[str, object]] = []
        if out.slots:
            calls.append(("release_slot", out.slots))
        if out.releases or out.crawl_delays:
            back = {"stage": self.stage, "leases": out.releases, "crawlDelays": out.crawl_delays}
            calls.append(("release", back))
        first_ack = len(calls)
        parts = [part for ack in out.acks for part in ack.parts()]
        calls += [("ack", {"stage": self.stage, "acks": group}) for group in _groups(parts)]
        self._calls += 1
        numbers = {"call": self._calls, "lastCall": self._last_call, "version": self._version}
        calls.append(("lease", self._terms | numbers | {"want": out.want, "flying": out.flying}))

        sent_at = time.monotonic()
        *results, (now, rolled_back, served, granted) = self.scripts.run_all(calls)
        self._last_call = self._calls
        if served:
            self._follow(*served)
        # Halfway, so that a reply that was slow to be read counts as late, not as fresh.
        received_at = (sent_at + time.monotonic()) / 2
        answers = [answer for result in results[first_ack:] for answer in result]
        taken = [bool(ok) for part, ok in zip(parts, answers, strict=True) if not part.more]
        leases = [
            Lease(
                run.decode(), token.decode(), work, host.decode(), wait / 1000, delay / 1000,
                bool(suspect), now / 1000, received_at, good_until=sent_at + self.ttl,
            )
            for run, token, work, host, wait, delay, suspect in granted
        ]  # fmt: skip
        return Reply(taken, leases, self._served, bool(rolled_back))

    def _follow(self, version: bytes, afresh: int, added: list[bytes], gone: list[bytes]) -> None:
        served = (frozenset[str]() if afresh else self._served).union(map(bytes.decode, added))
        self._version, self._served = version.decode(), served.difference(map(bytes.decode, gone))

    def renew(self, leases: Iterable[Lease], about: dict[str, Any]) -> set[str]:
        """A heartbeat. Returns the tokens that are no longer good."""
        about = {"role": self.stage, "spiders": self.spiders, "only": self._terms["only"], **about}
        beat = {
            "about": mend(json.dumps(about | {"ttl": self.ttl}, ensure_ascii=False)),
            "leases": [(lease.run, lease.token, lease.host) for lease in leases],
        }
        return {token.decode() for token in self.scripts.run("renew", self._terms | beat)}

    def isolate(self, lease: Lease, alone: bool) -> None:
        where = {"run": lease.run, "stage": self.stage, "token": lease.token}
        self.scripts.run("isolate", where | {"alone": alone})

    def leave(self) -> None:
        with self.scripts.redis() as client:
            client.hdel(key("nodes"), self.node)
            client.delete(key("call", node=self.node))


def _groups(acks: list[Ack]) -> Iterator[list[Ack]]:
    group: list[Ack] = []
    weight = 0
    for ack in acks:
        if group and weight + ack.weight > CHUNK:
            yield group
            group, weight = [], 0
        group.append(ack)
        weight += ack.weight
    if group:
        yield group
