"""A run's sources in Redis: what their pages have told, and which of them are done."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec

from focuscrawl.frontier.keys import key
from focuscrawl.frontier.scripts import Scripts, binary
from focuscrawl.frontier.work import CHUNK, Child
from focuscrawl.model.link import Link, encode_link
from focuscrawl.model.run import RunId, Switch
from focuscrawl.model.source import Source

MAX_HOPS = 5

_decode_source = msgspec.msgpack.Decoder(Source).decode


class Opening(NamedTuple):
    """A source whose links are about to be queued. See lua/lib/sources.lua."""

    number: int
    about: msgspec.Raw
    progress: msgspec.Raw
    reserves: list[msgspec.Raw]

    @classmethod
    def of(cls, source: Source, progress: bytes = b"", reserves: Sequence[Link] = ()) -> "Opening":
        about = binary(msgspec.msgpack.encode(source))
        held = [binary(encode_link(link)) for link in reserves]
        return cls(source.number, about, binary(progress), held)


@dataclass(slots=True)
class SourceState:
    """One source of a run, as it was read."""

    source: Source
    turn: int  # moves on whenever the source becomes due, so a stale step is refused
    ref: int
    judged: bool  # its lists are read; only checks of unmet records may be left
    progress: bytes  # the manager's own notes
    counts: dict[str, int]  # see model/tallies.py
    parts: dict[str, list[bytes]] = field(default_factory=dict)  # likewise


class Step(msgspec.Struct, omit_defaults=True, rename="camel"):
    """See lua/advance.lua. With nothing but its number and turn, it changes nothing."""

    number: int
    turn: int
    progress: Any = None
    children: list[Child] = []
    spent: dict[str, list[msgspec.Raw]] = {}
    cleared: list[str] = []
    judged: bool = False
    outcome: str | None = None
    waits_for: int | None = None
    until_judged: bool = False


class Sources:
    def __init__(self, scripts: Scripts) -> None:
        self.scripts = scripts
        self.redis = scripts.redis

    def about(self, run: RunId | str, numbers: Collection[int]) -> dict[int, Source]:
        with self.redis() as client:
            pipe = client.pipeline(transaction=False)
            for number in numbers:
                pipe.hget(key("source", run=run, number=number), "about")
            found = [_decode_source(about) for about in pipe.execute() if about]
        return {source.number: source for source in found}

    def progress(self, run: RunId) -> tuple[int, int]:
        """How many sources aren't settled yet, and how many the run has."""
        with self.redis() as client:
            total = client.hget(key("plan", run=run), "sources")
            return client.scard(key("sources_open", run=run)), int(total or 0)

    def due(self, run: RunId, most: int = CHUNK) -> list[int]:
        """Some sources that have no work left."""
        with self.redis() as client:
            return sorted(map(int, client.srandmember(key("sources_due", run=run), most)))

    def to_settle(self, run: RunId) -> list[int] | None:
        """As `due`, but None if every source is settled, or the run is stopped or gone."""
        with self.redis() as client:
            pipe = client.pipeline(transaction=False)
            pipe.hget(key("info", run=run, stage="crawler"), "switch")
            pipe.srandmember(key("sources_due", run=run), CHUNK)
            pipe.exists(key("sources_open", run=run))
            switch, due, any_open = pipe.execute()
        if not switch or int(switch) == Switch.STOP or not (due or any_open):
            return None
        return sorted(map(int, due))

    def unsettled(self, run: RunId) -> list[int]:
        with self.redis() as client:
            return sorted(map(int, client.sscan_iter(key("sources_open", run=run), count=1000)))

    def read(self, run: RunId, numbers: Sequence[int], *, parts: bool = True) -> list[SourceState]:
        with self.redis() as client:
            pipe = client.pipeline(transaction=False)
            for number in numbers:
                pipe.hgetall(key("source", run=run, number=number))
            states = [_state(found) for found in pipe.execute() if b"about" in found]
            wanted = [
                (state, name[1:])
                for state in (states if parts else ())
                for name, size in state.counts.items()
                if name.startswith("#") and size
            ]
            for state, part in wanted:
                pipe.smembers(key("source_part", run=run, number=state.source.number, part=part))
            for (state, part), members in zip(wanted, pipe.execute(), strict=True):
                state.parts[part] = sorted(members)
        return states

    def part(self, run: RunId, number: int, name: str) -> set[bytes]:
        with self.redis() as client:
            return set(client.smembers(key("source_part", run=run, number=number, part=name)))

    def advance(self, run: RunId, steps: Sequence[Step]) -> None:
        """A step whose source has changed since it was read is left out."""
        groups: list[list[Step]] = []
        weight = CHUNK
        for step in steps:
            if weight + len(step.children) >= CHUNK:
                groups.append([])
                weight = 0
            groups[-1].append(step)
            weight += 1 + len(step.children)
        self.scripts.run_all([("advance", {"run": str(run), "steps": g}) for g in groups])

    def redirected(self, run: RunId, fingerprints: Sequence[int]) -> list[int]:
        """The pages at which these links ended, as far as the run remembers its redirects."""
        ends = list(fingerprints)
        moving = list(range(len(ends)))
        with self.redis() as client:
            for _ in range(MAX_HOPS):
                if not moving:
                    break
                hops = client.hmget(key("hops", run=run), [ends[at] for at in moving])
                moved = [(at, hop) for at, hop in zip(moving, hops, strict=True) if hop]
                for at, hop in moved:
                    # Two values in a row, of which the first is a short string.
                    ends[at] = int(hop[1 : 1 + (hop[0] & 0x1F)])
                moving = [at for at, _ in moved]
        return ends


def _state(found: dict[bytes, bytes]) -> SourceState:
    source, progress = _decode_source(found.pop(b"about")), found.pop(b"progress", b"")
    found.pop(b"outcome", None)
    counts = {name.decode(): int(value) for name, value in found.items()}
    turn, ref, judged = (counts.pop(name, 0) for name in ("turn", "ref", "judged"))
    return SourceState(source, turn, ref, bool(judged), progress, counts)
