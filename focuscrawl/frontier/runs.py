"""Runs in Redis: beginning, feeding, watching, reading and clearing them."""

from collections.abc import Callable, Collection, Sequence
from enum import StrEnum
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from focuscrawl.frontier.keys import everything_under, key
from focuscrawl.frontier.scripts import Scripts, binary
from focuscrawl.frontier.sources import Opening, Sources
from focuscrawl.frontier.work import CHUNK, MAX_REASON, Child
from focuscrawl.model.link import Link, decode_link, encode_link
from focuscrawl.model.run import STAGES, Counters, Note, Outcome, RunId, Switch

if TYPE_CHECKING:
    from focuscrawl.model.task import Limits, Task

BAD_ENTRY = "bad entry: "

# Ids and checks are fed only while less than this waits, which keeps Redis's memory flat.
LOW_WATER = 2000
BASE_CONCURRENCY = 16  # of a task that sets none, however few its hosts


class Phase(StrEnum):
    SEEDING = "seeding"  # the task's seeds are going in
    DRAINING = "draining"  # they are in; what comes next depends on what they bring
    CHECKING = "checking"  # checks of unmet records are going in
    SEALED = "sealed"  # nothing more will be fed
    DONE = "done"  # all three stages are finished


class Position(NamedTuple):
    phase: Phase
    cursor: str = ""


class RunSnapshot(NamedTuple):
    run: RunId
    phase: Phase
    switch: Switch
    crawler_ref: int
    all_refs: int
    sources_due: int
    sources_open: int


class Entry(msgspec.Struct, omit_defaults=True):
    """One request from outside a run. See lua/admit.lua."""

    children: list[Child]
    raw: Any = None
    fault: str | None = None
    work: Any = None
    forgiven: dict[str, int] = {}  # stage -> failures that are being tried again
    sources: list[Opening] = []

    @classmethod
    def good(
        cls, children: list[Child], raw: bytes | None = None, sources: Sequence[Opening] = ()
    ) -> "Entry":
        return cls(children, None if raw is None else binary(raw), sources=list(sources))

    @classmethod
    def bad(cls, reason: str, raw: bytes) -> "Entry":
        shown = Link(raw[:MAX_REASON].decode(errors="replace"))
        fault = f"{BAD_ENTRY}{reason}"[:MAX_REASON]
        return cls([], binary(raw), fault, binary(encode_link(shown)))


class Definition(msgspec.Struct):
    """What a node needs to know of a run."""

    task: dict[str, Any]
    data_flag: int
    first: bool  # no earlier run can have stored a page


class Runs:
    def __init__(self, scripts: Scripts) -> None:
        self.scripts = scripts
        self.redis = scripts.redis
        self.sources = Sources(scripts)

    def now(self) -> int:
        with self.redis() as client:
            seconds, micros = client.time()
        return int(seconds * 1000 + micros // 1000)

    def begin(
        self,
        task: "Task",
        flag: int,
        *,
        inbox: str | None = None,
        data_flag: int | None = None,
        first: bool = True,
        managed: bool = True,
        keep_seen: bool = False,
    ) -> RunId:
        """Returns the task's active run: this one, unless it had one. A run that isn't `managed`
        is the add-on's, and SQL knows nothing of it."""
        run, limits = RunId(task.name, flag), task.limits
        bloom = task.bloom if task.dedup == "bloom" else None
        sites = task.host_limits
        rules = {
            "inbox": inbox or key("inbox", task=task.name),
            "seen": key("kept_seen", task=task.name) if keep_seen else key("seen", run=run),
            "managed": managed,
            "spider": task.spider,
            "priority": task.priority,
            "dfs": task.order == "dfs",
            "concurrency": limits.concurrency or BASE_CONCURRENCY,
            # More hosts make a browser or the agents no quicker.
            "grows": not (limits.concurrency or task.renders or task.fetch_by == "agents"),
            **_host_limits(limits),
            "widest": max(limits.per_host, *(own.per_host for own in sites.values()))
            if sites
            else None,
            "capacity": bloom and bloom.capacity,
            "errorRate": bloom and bloom.error_rate,
        }
        terms = {
            "task": task.name,
            "flag": str(flag),
            "rules": _json({name: value for name, value in rules.items() if value is not None}),
            "definition": _json(Definition(task.dump(slim=True), data_flag or flag, first)),
            "sites": {
                host: _json({"site": host, **_host_limits(own)}) for host, own in sites.items()
            },
        }
        return RunId(task.name, int(self.scripts.run("begin", terms)))

    def begin_again(self, run: RunId) -> RunId:
        """A new run on the terms of one of the add-on's that has ended."""
        flag = max(self.now(), run.flag + 1)
        with self.redis() as client:
            saved, definition = client.hmget(key("plan", run=run), "rules", "definition")
        rules = msgspec.json.decode(saved)
        if rules["seen"] == key("seen", run=run):
            rules["seen"] = key("seen", run=RunId(run.task, flag))
        terms = {"rules": _json(rules), "definition": definition.decode()}
        active = self.scripts.run("begin", {"task": run.task, "flag": str(flag), **terms})
        return RunId(run.task, int(active))

    def add_counts(self, run: RunId, counters: Counters) -> None:
        """Count an earlier run's tallies and its work that didn't fail as this run's."""
        with self.redis() as client:
            pipe = client.pipeline(transaction=False)
            for name, count in counters.tallies.items():
                pipe.hincrby(key("tallies", run=run), name, count)
            for stage in STAGES:
                info = getattr(counters, stage)
                done = max(0, info["totalCnt"] - info["failCnt"])
                pipe.hincrby(key("info", run=run, stage=stage), "totalCnt", done)
            pipe.execute()

    def seal(self, run: RunId) -> None:
        """For the add-on's runs, which no feeder serves. It also settles one that is sealed."""
        if not self.feed(run, Position(Phase.SEEDING), Position(Phase.SEALED)):
            self.feed(run, Position(Phase.SEALED), Position(Phase.SEALED))

    def definition(self, run: RunId | str) -> Definition | None:
        with self.redis() as client:
            saved = client.hget(key("plan", run=run), "definition")
        return msgspec.json.decode(saved, type=Definition) if saved else None

    def position(self, run: RunId) -> Position | None:
        with self.redis() as client:
            phase, cursor = client.hmget(key("plan", run=run), "phase", "cursor")
        return Position(Phase(phase.decode()), cursor.decode()) if phase else None

    def feed(
        self,
        run: RunId,
        was: Position,
        becomes: Position,
        children: Sequence[Child] = (),
        sources: Sequence[Opening] = (),
    ) -> bool:
        """Queue at most CHUNK links and move the run on. False if it wasn't at `was`."""
        terms = {"run": str(run), "was": was, "becomes": becomes, "children": children}
        return bool(self.scripts.run("feed", terms | {"sources": sources}))

    def peek_inbox(self, inbox: str, most: int = CHUNK) -> list[bytes]:
        """Entries in the order in which they are due. LPUSH leaves the oldest at the tail."""
        entries: list[bytes] = []
        with self.redis() as client:
            kind = client.type(inbox)
            if kind == b"list":
                entries = client.lrange(inbox, -most, -1)[::-1]
            elif kind == b"set":
                entries = client.srandmember(inbox, most)
            elif kind == b"zset":
                entries = client.zrevrange(inbox, 0, most - 1)
        return entries

    def push(self, inbox: str, entries: Sequence[str]) -> None:
        with self.redis() as client:
            kind = client.type(inbox)
            if kind == b"set":
                client.sadd(inbox, *entries)
            elif kind == b"zset":
                client.zadd(inbox, dict.fromkeys(entries, 0))
            else:
                client.lpush(inbox, *entries)

    def drop_inbox(self, inbox: str) -> None:
        with self.redis() as client:
            client.unlink(inbox)

    def admit(self, run: RunId, entries: Sequence[Entry]) -> bool:
        """False if the run takes no more; the entries are then still in the inbox."""
        return bool(self.scripts.run("admit", {"run": str(run), "entries": entries}) >= 0)

    def has_seen(self, run: RunId, fingerprint: int) -> bool:
        return bool(self.scripts.run("look_up", {"run": str(run), "print": str(fingerprint)}))

    def switch(self, run: RunId, switch: Switch, order: int | None = None) -> None:
        self.scripts.run("switch", {"run": str(run), "switch": int(switch), "order": order})

    def give_up_after(self, run: RunId, seconds: float) -> None:
        """Someone waits for the run. This replaces the task's limit for failing hosts, and among
        several sources, a host that asks for a long wait is given up too."""
        with self.redis() as client:
            client.hset(key("plan", run=run), "giveUp", int(seconds * 1000))

    def recover(self, grace: float = 0) -> int:
        """Requeue the work of expired leases, and say how many there were. After a gap of `grace`
        seconds between such calls, nothing expires for as long again."""
        total, terms = 0, {"most": CHUNK, "grace": int(grace * 1000)}
        while (found := self.scripts.run("recover", terms)) == CHUNK:
            total += found
        return int(total + found)

    def watch(self, every: float) -> tuple[list[str], list[RunSnapshot]]:
        """The tasks with pushed entries, and some managed runs: those that may need a manager come
        up until they don't. Both are empty if another manager has looked within `every` seconds."""
        terms = {"every": max(1, int(every * 1000)), "lowWater": LOW_WATER}
        pushed, runs = self.scripts.run("watch", terms)
        return [task.decode() for task in pushed], [
            RunSnapshot(RunId.parse(run), Phase(phase.decode()), Switch(int(switch)), *numbers)
            for run, phase, switch, *numbers in runs
        ]

    def take_changed(self, most: int) -> list[RunId]:
        """Managed runs whose counters have moved since they were last taken."""
        with self.redis() as client:
            return [RunId.parse(run) for run in client.spop(key("uncopied"), most)]

    def some_managed(self, most: int) -> list[RunId]:
        """A random few of those that are active."""
        with self.redis() as client:
            found = [RunId.parse(run) for run in client.srandmember(key("runs"), most)]
            flags = client.hmget(key("active"), [run.task for run in found]) if found else []
        return [run for run, flag in zip(found, flags, strict=True) if int(flag or 0) == run.flag]

    def active(self) -> dict[str, RunId]:
        return self._by_task("active")

    def active_run(self, task: str) -> RunId | None:
        with self.redis() as client:
            flag = client.hget(key("active"), task)
        return RunId(task, int(flag)) if flag else None

    def switch_of(self, run: RunId) -> Switch | None:
        with self.redis() as client:
            switch = client.hget(key("info", run=run, stage="crawler"), "switch")
        return Switch(int(switch)) if switch else None

    def unmanaged(self) -> dict[str, RunId]:
        """The latest run of each spider that uses the add-on."""
        return self._by_task("latest")

    def _by_task(self, name: str) -> dict[str, RunId]:
        with self.redis() as client:
            flags = client.hgetall(key(name))
        return {task.decode(): RunId(task.decode(), int(flag)) for task, flag in flags.items()}

    def uncleared(self) -> list[RunId]:
        with self.redis() as client:
            return [RunId.parse(run) for run in client.smembers(key("runs"))]

    def counters(self, run: RunId) -> Counters | None:
        """None if Redis doesn't have the run."""
        return self.all_counters([run]).get(run)

    def all_counters(self, runs: Collection[RunId]) -> dict[RunId, Counters]:
        """Of those that Redis has."""
        now, *found = self.scripts.run("read_counters", [str(run) for run in runs])
        return {run: _counters(now, *one) for run, one in zip(runs, found, strict=True) if one}

    def whole(self, runs: Sequence[RunId]) -> set[RunId]:
        """Those that are active, and have all the keys without which they could never end."""
        return set(map(RunId.parse, self.scripts.run("find_whole", [str(run) for run in runs])))

    def tally(self, run: RunId, name: str) -> int:
        with self.redis() as client:
            return int(client.hget(key("tallies", run=run), name) or 0)

    def leased(self, run: RunId) -> int:
        with self.redis() as client:
            return sum(client.zcard(key("leases", run=run, stage=stage)) for stage in STAGES)

    def notes(self, run: RunId, after: bytes = b"0", most: int = 1000) -> list[tuple[bytes, Note]]:
        """Notes with their places in the stream, oldest first."""
        with self.redis() as client:
            found = client.xrange(key("notes", run=run), b"(" + after, "+", most)
        return [(place, _note(place, fields)) for place, fields in found]

    def with_notes(self, runs: Collection[RunId]) -> list[RunId]:
        with self.redis() as client:
            pipe = client.pipeline(transaction=False)
            for run in runs:
                pipe.xlen(key("notes", run=run))
            return list(compress(runs, pipe.execute()))

    def drop_notes(self, run: RunId, places: Sequence[bytes]) -> None:
        with self.redis() as client:
            client.xdel(key("notes", run=run), *places)

    def retire(self, run: RunId, *, cleared: bool = False) -> None:
        self.scripts.run("retire", {"task": run.task, "flag": str(run.flag), "cleared": cleared})

    def clear(self, run: RunId, *, keep_report: bool = False) -> None:
        """Delete a run's keys a few at a time. The report is what `status` and `failed` read."""
        self.retire(run, cleared=True)
        report = [key("info", run=run, stage=stage) for stage in STAGES]
        report += [key(name, run=run) for name in ("plan", "notes", "tallies", "warnings")]
        with self.redis() as client:
            if not keep_report:
                client.unlink(*report)
            spared = {name.encode() for name in report}
            self._unlink(everything_under(str(run)), lambda name: name not in spared)
            if not keep_report:
                client.srem(key("runs"), str(run))

    def clear_all(self, runs: Sequence[RunId]) -> None:
        """As `clear`, for managed runs, in one pass over Redis's keys."""
        if len(runs) == 1:
            self.clear(runs[0])
        elif runs:
            terms = [{"task": run.task, "flag": str(run.flag), "cleared": True} for run in runs]
            self.scripts.run_all([("retire", one) for one in terms])
            names = {str(run).encode() for run in runs}
            with self.redis() as client:
                self._unlink(None, lambda name: b":".join(name.split(b":", 2)[:2]) in names)
                client.srem(key("runs"), *names)

    def forget_seen(self, task: str) -> None:
        with self.redis() as client:
            self._unlink(everything_under(key("kept_seen", task=task)), bool)
            client.unlink(key("kept_seen", task=task))

    def _unlink(self, pattern: str | None, is_doomed: Callable[[bytes], bool]) -> None:
        client, cursor = self.scripts.client, None
        while cursor != 0:
            cursor, names = client.scan(cursor or 0, pattern, 1000)
            if doomed := list(filter(is_doomed, names)):
                client.unlink(*doomed)


def _counters(now: int, capped: int, warnings: list[bytes], *hashes: list[bytes]) -> Counters:
    crawler, parser, filter_, tallies = (
        dict(zip(map(bytes.decode, flat[::2]), map(int, flat[1::2]), strict=True))
        for flat in hashes
    )
    texts = sorted(warning.decode() for warning in warnings)
    return Counters(crawler, parser, filter_, tallies, texts, bool(capped), now)


def _host_limits(limits: "Limits") -> dict[str, float]:
    """Those that a host may have of its own, with times in ms."""
    given = {
        "delay": None if limits.delay is None else limits.delay * 1000,
        "perHost": min(limits.per_host, limits.concurrency or limits.per_host),
        "maxPages": limits.max_pages,
        "giveUp": limits.give_up_after * 1000,
    }
    return {name: value for name, value in given.items() if value is not None}


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _note(place: bytes, fields: dict[bytes, bytes]) -> Note:
    try:
        link = decode_link(fields[b"work"])
    except (msgspec.DecodeError, UnicodeDecodeError):
        link = Link(repr(fields[b"work"][:100]))
    stage, outcome, reason = (
        fields[name].decode(errors="replace") for name in (b"stage", b"outcome", b"reason")
    )
    return Note(stage, Outcome(outcome), reason, link, int(place.partition(b"-")[0]))
