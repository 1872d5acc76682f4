"""A run: one execution of a task."""

from enum import IntEnum, StrEnum
from typing import NamedTuple

import msgspec

from focuscrawl.model.link import Link

STAGES = ("crawler", "parser", "filter")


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

    @property
    def doubted(self) -> bool:
        return self.suspect if self.drifted is None else self.drifted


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

    @property
    def id(self) -> RunId:
        return RunId(self.task, self.flag)

    @property
    def ended(self) -> bool:
        return self.state not in (State.RUNNING, State.PAUSED)

    @property
    def sound(self) -> bool:
        return self.state is State.FINISHED and bool(self.verdict and not self.verdict.doubted)
