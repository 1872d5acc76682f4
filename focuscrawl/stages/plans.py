"""What a process remembers of each run that it serves."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import msgspec

from focuscrawl.frontier.runs import Runs
from focuscrawl.frontier.work import Lease, Reply
from focuscrawl.model.source import Source
from focuscrawl.model.task import Task, site_of

MAX_REMEMBERED = 30_000  # a few MB
MAX_SOURCES = 4096


class _SourceOnly(msgspec.Struct):
    number: int = msgspec.field(default=0, name="Q")  # as in Link


_decode_source = msgspec.msgpack.Decoder(_SourceOnly).decode


class Recent(set[int]):
    """A set that starts again when it is full. It only saves work, so forgetting is safe."""

    def remember(self, numbers: list[int]) -> None:
        if len(self) > MAX_REMEMBERED:
            self.clear()
        self.update(numbers)


@dataclass
class Plan:
    task: Task
    data_flag: int
    first: bool
    seen: Recent = field(default_factory=Recent)  # fingerprints that Redis has confirmed
    noted: Recent = field(default_factory=Recent)  # of links already reported as left out
    replayed: Recent = field(default_factory=Recent)  # of fresh pages given to a feed
    sources: dict[int, Source] = field(default_factory=dict)  # some that it has served

    @cached_property
    def sites(self) -> frozenset[str]:
        """Those that the task names itself, and so trusts with its headers."""
        return frozenset(site_of(url) for url in self.task.seed_urls)


class Plans(dict[str, Plan]):
    def __init__(self, runs: Runs, fixed: Task | None = None) -> None:
        """The add-on's runs all have the `fixed` task, made from the project's settings."""
        super().__init__()
        self.runs, self.fixed = runs, fixed
        self._active = frozenset[str]()

    def follow(self, reply: Reply) -> None:
        """Load the plans and sources that the new leases need, and drop the plans of ended runs."""
        if reply.active is not self._active:
            self._active = reply.active
            for run in self.keys() - reply.active:
                del self[run]
        if reply.rolled_back:
            for plan in self.values():
                plan.seen.clear()
                plan.noted.clear()
        by_run = defaultdict(list)
        for lease in reply.leases:
            by_run[lease.run].append(lease)
        for run, leases in by_run.items():
            if run not in self and (loaded := self._load(run)):
                self[run] = loaded
            if run in self and not self.fixed:
                self._give_sources(run, leases)

    def _load(self, run: str) -> Plan | None:
        if self.fixed:
            return Plan(self.fixed, 0, first=True)
        if (found := self.runs.definition(run)) is None:
            return None
        return Plan(Task.model_validate(found.task), found.data_flag, found.first)

    def _give_sources(self, run: str, leases: list[Lease]) -> None:
        known, numbers = self[run].sources, [_source_number(lease) for lease in leases]
        if len(known) > MAX_SOURCES:
            known.clear()
        if missing := {number for number in numbers if number and number not in known}:
            known.update(self.runs.sources.about(run, missing))
        for lease, number in zip(leases, numbers, strict=True):
            lease.source = known.get(number)


def _source_number(lease: Lease) -> int:
    try:
        return _decode_source(lease.work).number
    except msgspec.DecodeError:
        return 0
