"""What Redis knows of the cluster as a whole: its stores, nodes, inboxes, hosts and claims."""

import math
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import msgspec

from focuscrawl.frontier.keeper import Keeper
from focuscrawl.frontier.keys import FORMAT, key
from focuscrawl.frontier.leases import LEASE_SECONDS
from focuscrawl.frontier.scripts import Scripts
from focuscrawl.model.errors import FocusError, UnavailableError
from focuscrawl.model.run import RunId

OLDEST_REDIS = 7  # scripts with flags
CLAIM_SECONDS = 5
FORGET_NODE_SECONDS = 600

_keeper = Keeper(CLAIM_SECONDS / 3)


class Members:
    def __init__(self, scripts: Scripts) -> None:
        self.scripts = scripts
        self.redis = scripts.redis

    def join(self, stores: dict[str, tuple[str, str]]) -> None:
        """Refuse a Redis that is too old, has a newer format, or belongs to other stores.

        `stores` maps a role to its store's identity and label. The first to join sets them.
        """
        wanted = {"format": str(FORMAT)}
        wanted |= {role: f"{identity} {label}" for role, (identity, label) in stores.items()}
        with self.redis() as client:
            version = str(client.info("server")["redis_version"])
            if int(version.split(".")[0]) < OLDEST_REDIS:
                raise FocusError(
                    f"Redis at {self.scripts.label} is {version}; {OLDEST_REDIS} or later is needed"
                )
            for role, value in wanted.items():
                if not client.hexists(key("cluster"), role):
                    client.hsetnx(key("cluster"), role, value)
            found = {k.decode(): v.decode() for k, v in client.hgetall(key("cluster")).items()}
        if int(found.get("format", FORMAT)) > FORMAT:
            raise FocusError(
                f"Redis at {self.scripts.label} has format {found['format']}, and this focuscrawl "
                f"knows {FORMAT}: upgrade focuscrawl"
            )
        for role, (identity, label) in stores.items():
            theirs, _, their_label = found.get(role, identity).partition(" ")
            if theirs != identity:
                raise FocusError(
                    f"the cluster on Redis at {self.scripts.label} keeps its {role} in "
                    f"{their_label}, but this process has another store: {label}. Give all "
                    f"processes the same settings. If the store was replaced on purpose, delete "
                    f"the Redis key {key('cluster')}."
                )
        # Format 2 only adds keys, so an open run goes on. Older processes must stay away from it.
        if int(found.get("format", FORMAT)) < FORMAT:
            with self.redis() as client:
                client.hset(key("cluster"), "format", FORMAT)

    def identity(self, *, make: bool = True) -> tuple[str, str]:
        """What tells this Redis from another: a mark in its data, and one of its process."""
        with self.redis() as client:
            if (mark := client.hget(key("cluster"), "identity")) is None and make:
                client.hsetnx(key("cluster"), "identity", secrets.token_hex(8))
                mark = client.hget(key("cluster"), "identity")
            database = client.connection_pool.connection_kwargs.get("db", 0)
            process = str(client.info("server").get("run_id") or secrets.token_hex(8))[:16]
        return (mark or b"").decode(), f"{process}/{database}"

    def nodes(self) -> list[dict[str, Any]]:
        """Nodes and workers, with `silent`: the seconds since the last heartbeat."""
        nodes = []
        with self.redis() as client:
            seconds, micros = client.time()
            for name, value in sorted(client.hgetall(key("nodes")).items()):
                beat, _, about = value.partition(b" ")
                silent = max(0.0, round(seconds + micros / 1e6 - int(beat) / 1000, 1))
                if silent > FORGET_NODE_SECONDS:
                    client.hdel(key("nodes"), name)
                    continue
                told = msgspec.json.decode(about)
                alive = silent < max(told.pop("ttl", 0), LEASE_SECONDS)
                nodes.append({"name": name.decode(), "silent": silent, "alive": alive} | told)
        return nodes

    def list_inboxes(self, inboxes: dict[str, str]) -> None:
        """Have these tasks' inboxes watched."""
        if inboxes:
            with self.redis() as client:
                client.hset(key("inboxes"), mapping=inboxes)

    def count_inboxes(self) -> int:
        with self.redis() as client:
            return int(client.hlen(key("inboxes")))

    def list_addon_inbox(self, spider: str, inbox: str) -> None:
        with self.redis() as client:
            client.hset(key("addon_inboxes"), spider, inbox)

    def addon_inbox(self, spider: str) -> str | None:
        with self.redis() as client:
            inbox = client.hget(key("addon_inboxes"), spider)
        return inbox.decode() if inbox else None

    def unlist_inbox(self, task: str) -> None:
        with self.redis() as client:
            client.hdel(key("inboxes"), task)

    def hosts(self, run: RunId, most: int = 200) -> list[dict[str, Any]]:
        """Some of the hosts that the run has work for, with their gates; times are in seconds."""
        with self.redis() as client:
            sample = client.hrandfield(key("hosts", run=run), most, withvalues=True) or []
            queued = dict(zip(sample[::2], map(int, sample[1::2]), strict=True))
            names = sorted({*queued, *client.hvals(key("flying", run=run))})
            seconds, micros = client.time()
            now = seconds * 1000 + micros // 1000
            pipe = client.pipeline(transaction=False)
            for name in names:
                pipe.hmget(key("gate", host=name.decode()), "crawlDelay", "heldUntil", "fails")
                pipe.zcount(key("gate_flying", host=name.decode()), now, "+inf")
            found = pipe.execute()
        return [
            {
                "host": name.decode(),
                "queued": queued.get(name, 0),
                "flying": flying,
                "crawl_delay": float(delay or 0) / 1000,
                "held_for": max(0, int(held or 0) - now) / 1000,
                "failures": int(fails or 0),
            }
            for name, (delay, held, fails), flying in zip(
                names, found[::2], found[1::2], strict=True
            )
        ]

    def _claim(self, name: str, token: str, seconds: float, *, renew: bool = False) -> bool:
        terms = {"name": name, "token": token, "ms": math.ceil(seconds * 1000), "renew": renew}
        return bool(self.scripts.run("claim", terms))

    def first_in(self, name: str, seconds: float) -> bool:
        """True for one caller in the cluster in each span of that length."""
        return self._claim(name, secrets.token_hex(8), seconds)

    @contextmanager
    def claim(self, name: str) -> Iterator[bool]:
        """Whether the caller is the only one at this job. A claim only saves work: each job is
        also safe when two do it."""
        token = secrets.token_hex(8)
        if not self._claim(name, token, CLAIM_SECONDS):
            yield False
            return
        try:
            with _keeper.keeping(partial(self._claim, name, token, CLAIM_SECONDS, renew=True)):
                yield True
        finally:
            with suppress(UnavailableError):
                self._claim(name, token, 0)

    def robots(self, origin: str) -> bytes | None:
        with self.redis() as client:
            body: bytes | None = client.get(key("robots", origin=origin))
        return body

    def keep_robots(self, origin: str, body: bytes, seconds: int) -> None:
        with self.redis() as client:
            client.set(key("robots", origin=origin), body, ex=seconds)
