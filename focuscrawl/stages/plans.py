"""What a process remembers of each run that it serves."""

from dataclasses import dataclass, field
from functools import cached_property

from focuscrawl.frontier.runs import Runs
from focuscrawl.frontier.work import Reply
from focuscrawl.model.task import Task
from focuscrawl.model.urls import host_of

MAX_REMEMBERED = 30_000  # a few MB


def site_of(url: str) -> str:
    return host_of(url).removeprefix("www.")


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

    @cached_property
    def sites(self) -> frozenset[str]:
        """Those that the task names itself, and so trusts with its headers."""
        return frozenset(site_of(url) for url in self.task.seed_urls)


class Plans(dict[str, Plan]):
    def __init__(self, runs: Runs, fixed: Task | None = None) -> None:
        """The add-on's runs all have the `fixed` task, made from the project's settings."""
        super().__init__()
        self.runs, self.fixed = runs, fixed

    def follow(self, reply: Reply) -> None:
        """Load the plans that the new leases need, and drop those of runs that are over."""
        for run in set(self) - set(reply.active):
            del self[run]
        if reply.rolled_back:
            for plan in self.values():
                plan.seen.clear()
                plan.noted.clear()
        for run in {lease.run for lease in reply.leases} - set(self):
            if self.fixed:
                self[run] = Plan(self.fixed, 0, first=True)
            elif found := self.runs.definition(run):
                self[run] = Plan(Task.model_validate(found.task), found.data_flag, found.first)
