"""Feeds a run its seeds, then the checks of the records that it didn't meet, and seals it."""

from collections.abc import Sequence
from functools import cached_property

import msgspec

from focuscrawl.frontier.runs import Phase, Position
from focuscrawl.frontier.work import CHUNK, Child
from focuscrawl.manager import review
from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.state_observer import copy_notes
from focuscrawl.model import tallies
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.page import page_id
from focuscrawl.model.run import STAGES, Cause, Counters, Run, RunId
from focuscrawl.model.seeds import SeedList
from focuscrawl.model.task import Task
from focuscrawl.stores.pages import Unmet

# Ids and checks are fed only while less than this waits, which keeps Redis's memory flat.
LOW_WATER = 2000

_SEALED = Position(Phase.SEALED)
Step = tuple[Position, Sequence[Link]]


class Feeder:
    """Of one run. Each step is a compare-and-set in Redis, so any manager can make the next.

    While seeding, the cursor is `<id>` among inherited links and then `#<index>` in the seed list.
    """

    def __init__(self, cluster: Cluster, run: Run, task: Task) -> None:
        self.cluster, self.run, self.task = cluster, run, task
        own_seeds = run.cause in (Cause.START, Cause.SCHEDULE)
        self.seeds = SeedList(task if own_seeds else Task(name=task.name))

    @classmethod
    def of(cls, cluster: Cluster, run_id: RunId) -> "Feeder | None":
        run, task = cluster.ledger.runs.get(run_id), cluster.ledger.runs.task_of(run_id)
        return cls(cluster, run, task) if run and task else None

    def feed(self) -> None:
        """As far as the run can take it now."""
        runs, run = self.cluster.runs, self.run.id
        while was := runs.position(run):
            # Before the counters: a run whose pushes are on their way in only looks drained.
            if was.phase is Phase.DRAINING and runs.peek_inbox(self.cluster.inbox(run.task), 1):
                return
            if not (counters := runs.counters(run)) or not counters.crawler["switch"]:
                return
            if (step := self._step(was, counters)) is None:
                return
            becomes, links = step
            children = [Child.of(link, link.fingerprint(self.task.ignored)) for link in links]
            if self.task.order == "dfs":
                children.reverse()  # so that the first seed is on top of the stack
            runs.feed(run, was, becomes, children)

    def _step(self, at: Position, counters: Counters) -> Step | None:
        drained = not any(getattr(counters, stage)["ref"] for stage in STAGES)
        if at.phase is Phase.SEEDING:
            if at.cursor.startswith("#"):
                return self._seeds(int(at.cursor[1:]), counters, drained)
            found = self.cluster.ledger.runs.inherited(self.run.id, int(at.cursor or -1), CHUNK)
            cursor = str(found[-1][0]) if len(found) == CHUNK else "#0"
            return Position(Phase.SEEDING, cursor), [link for _, link in found]
        if at.phase is Phase.DRAINING and drained:
            verdict = review.judge(self.cluster, self.run, self.task, counters)
            return (Position(Phase.CHECKING) if verdict.complete else _SEALED), []
        if at.phase is Phase.CHECKING and counters.crawler["ref"] < LOW_WATER:
            flags = review.earlier_flags(self.cluster, self.run)
            unmet = self.cluster.pages.unmet(self.run.task, flags, at.cursor, CHUNK)
            private = bool(counters.tallies.get(tallies.PRIVATE_SEEDS))
            checks = [_check(record, private) for record in unmet if not self._has_failed(record)]
            return (Position(Phase.CHECKING, unmet[-1].record_id) if unmet else _SEALED), checks
        return None

    @cached_property
    def _unreadable(self) -> set[str]:
        copy_notes(self.cluster, self.run.id)
        return review.unreadable(self.cluster, self.run)

    def _has_failed(self, record: Unmet) -> bool:
        """Its page failed in this run, so a check would only fail again."""
        link, task = record.link, self.task
        return link is not None and page_id(task.name, link, task.ignored) in self._unreadable

    def _seeds(self, index: int, counters: Counters, drained: bool) -> Step | None:
        first_id, end = self.seeds.first_id, len(self.seeds)
        if index >= end or counters.capped:
            return self._after_seeds(), []
        if index < first_id:
            end = first_id
        elif counters.crawler["ref"] >= LOW_WATER:
            return None
        elif self.task.id_range and (misses := self.task.id_range.stop_after_misses):
            end = min(end, counters.tallies.get(tallies.LAST_HIT, first_id - 1) + misses + 1)
            if index >= end:
                return (self._after_seeds(), []) if drained else None
        links = self.seeds.links(index, min(CHUNK, end - index))
        return Position(Phase.SEEDING, f"#{index + len(links)}"), links

    def _after_seeds(self) -> Position:
        earlier = self.cluster.ledger.runs.recent(self.run.task, 1, before=self.run.data_flag)
        may_close = earlier and self.run.cause is not Cause.RETRY
        return Position(Phase.DRAINING) if may_close else _SEALED


def _check(record: Unmet, private: bool) -> Link:
    """A record that a list's row gave has no page that we can read, so only its status counts."""
    link = record.link or Link(record.url, Kind.LIST, private=private, foreign=True)
    # `again`, as the run may have been there: an id or a stale link that answered 404.
    dont_filter = record.link is not None
    return msgspec.structs.replace(
        link, check=record.record_id, priority=0, seed=False, dont_filter=dont_filter,
        retries=0, waits=0,
        redirects=None, ordinal=None,
    )  # fmt: skip
