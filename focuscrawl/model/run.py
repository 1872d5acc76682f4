"""A run: one execution of a task."""

from enum import IntEnum, StrEnum
from typing import NamedTuple

import msgspec

from focuscrawl.model.link import Link

STAGES = ("crawler", "parser", "filter")
_WORK = ("totalCnt", "failCnt", "retryCnt")  # the fields of an info hash that add up


class RunId(NamedTuple):
    task: str
    flag: int  # the start time in ms

    def __str__(self) -> str:
        return f"{self.task}:{self.flag}"

    @classmethod
    def parse(cls, text: str | bytes) -> "RunId":
        task, _, flag = (text if isinstance(text, str) else text.decode()).rpartition(":")
        return cls(task, int(flag))


class State(StrEnum):
    RUNNING = "running"
    PAUSED = "paused"
    STOPPED = "stopped"
    FINISHED = "finished"
    LOST = "lost"


class Switch(IntEnum):
    STOP = 0
    START = 1
    PAUSE = 2
    RESUMED = 3


class Cause(StrEnum):
    """Why a run began."""

    START = "start"
    SCHEDULE = "schedule"
    PUSH = "push"  # it has the pushed URLs, and not the task's own seeds
    RETRY = "retry"  # it has an earlier run's failures
    RECRAWL = "recrawl"  # it has the seeds of one source

    @property
    def has_own_sources(self) -> bool:
        """Whether it has only the sources that it was given, and says nothing of the others."""
        return self in (Cause.PUSH, Cause.RECRAWL)


class Outcome(StrEnum):
    """What became of a link that gave no stored page, or whose page couldn't be read."""

    FAILED = "failed"
    ROBOTS = "robots"
    OUT_OF_SCOPE = "out_of_scope"
    OVER_LIMIT = "over_limit"
    REDIRECTED = "redirected"
    MISSING = "missing"  # an id of a range, or a checked record, that the site doesn't have


class Note(NamedTuple):
    stage: str
    outcome: Outcome
    reason: str
    link: Link
    at: int  # ms


class Counters(msgspec.Struct):
    """A run's live state, as Redis has it and SQL keeps it."""

    crawler: dict[str, int] = {}
    parser: dict[str, int] = {}
    filter: dict[str, int] = {}
    tallies: dict[str, int] = {}  # see model/tallies.py
    warnings: list[str] = []
    capped: bool = False
    at: int = 0  # ms, by Redis's clock

    def plus(self, other: "Counters", sign: int = 1) -> "Counters":
        """With the other's work added, or taken away. What is queued and switched stays."""

        def added(mine: dict[str, int], theirs: dict[str, int]) -> dict[str, int]:
            return mine | {name: max(0, mine.get(name, 0) + sign * n) for name, n in theirs.items()}

        def work(stage: str) -> dict[str, int]:
            theirs = getattr(other, stage)
            return added(getattr(self, stage), {n: theirs[n] for n in _WORK if n in theirs})

        return msgspec.structs.replace(
            self,
            **{stage: work(stage) for stage in STAGES},
            tallies=added(self.tallies, other.tallies),
            warnings=list(dict.fromkeys([*other.warnings, *self.warnings])),
            capped=self.capped or other.capped,
        )


class Verdict(msgspec.Struct):
    """How a run compares with the sound ones before it."""

    records: int = 0
    filled: dict[str, int] = {}
    warnings: list[str] = []
    suspect: bool = False
    complete: bool = False  # it saw the whole site, so what it didn't meet may be closed
    accepted: bool = False  # the operator said that its drop is real
    changes: dict[str, int] = {}
    sources: dict[str, int] = {}  # outcome -> how many have it
    # The run as a whole dropped, and not only some of its sources. Format 1 has only `suspect`.
    drifted: bool | None = None

    def accept(self) -> None:
        self.suspect, self.drifted, self.accepted = False, False, True
        self.warnings = [f"accepted: {text.removeprefix('accepted: ')}" for text in self.warnings]

    @property
    def doubted(self) -> bool:
        return self.suspect if self.drifted is None else self.drifted


class Mended(msgspec.Struct):
    """The run that a retry is a part of, with its earlier retries."""

    flag: int
    cause: Cause
    state: State  # in which it first ended
    parts: list[int] = []  # the flags of that run and of its earlier retries, oldest first
    took: int = 0  # ms in which they were open
    counters: Counters = msgspec.field(default_factory=Counters)  # but for what is tried again
    verdict: Verdict | None = None  # stands until the retry has its own


class Run(msgspec.Struct):
    """A run as SQL has it."""

    task: str
    flag: int
    spider: str
    cause: Cause
    state: State
    # The flag that its pages and records carry. A successor or a retry completes an earlier run's
    # data, and so takes that run's.
    data_flag: int
    switch: Switch = Switch.START  # what the operator wants
    order: int = 0  # counts the changes to `switch`
    begun: bool = False  # Redis has had its keys
    basis: str = ""  # runs with equal bases cover the same pages, and are compared
    counters: Counters = msgspec.field(default_factory=Counters)
    verdict: Verdict | None = None
    ended_at: int | None = None
    managed: bool = True  # else it is the add-on's, and only Redis has it
    mended: Mended | None = None  # of a retry, unless format 1 stored it

    def totals(self, own: Counters) -> Counters:
        """Its counters, with those of the run that it mends."""
        return own.plus(self.mended.counters if self.mended else Counters())

    @property
    def first_cause(self) -> Cause:
        return self.mended.cause if self.mended else self.cause

    @property
    def mends_part(self) -> bool:
        """Whether it is the retry of a run that didn't finish."""
        return bool(self.mended and self.mended.state is not State.FINISHED)

    @property
    def id(self) -> RunId:
        return RunId(self.task, self.flag)

    @property
    def ended(self) -> bool:
        return self.state not in (State.RUNNING, State.PAUSED)

    @property
    def sound(self) -> bool:
        finished = self.state is State.FINISHED and not self.mends_part
        return finished and bool(self.verdict and not self.verdict.doubted)
