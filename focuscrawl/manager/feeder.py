"""Feeds a run its seeds, then the checks of records that none of its sources has, and seals it."""

from collections.abc import Sequence
from typing import NamedTuple

from focuscrawl.frontier.runs import LOW_WATER, Phase, Position
from focuscrawl.frontier.sources import Opening
from focuscrawl.frontier.work import CHUNK, Child
from focuscrawl.manager import review
from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.sources.leftovers import Leftovers
from focuscrawl.manager.sources.opening import TaskSeeds, open_again
from focuscrawl.manager.state_observer import copy_notes
from focuscrawl.model import tallies
from focuscrawl.model.link import Link
from focuscrawl.model.run import STAGES, Cause, Counters, Run, RunId
from focuscrawl.model.task import Task

_SEALED = Position(Phase.SEALED)


class Step(NamedTuple):
    becomes: Position
    children: Sequence[Child] = ()
    sources: Sequence[Opening] = ()


class Feeder:
    """Of one run. Each step is a compare-and-set in Redis, so any manager can make the next.

    While seeding, the cursor is `<id>` among inherited links and then `#<index>` in the seed list.
    """

    def __init__(self, cluster: Cluster, run: Run, task: Task) -> None:
        self.cluster, self.run, self.task = cluster, run, task
        own_seeds = run.cause in (Cause.START, Cause.SCHEDULE)
        self.seeds = TaskSeeds(cluster, run, task if own_seeds else Task(name=task.name))
        self._leftovers: Leftovers | None = None

    @classmethod
    def of(cls, cluster: Cluster, run_id: RunId) -> "Feeder | None":
        found = cluster.ledger.runs.with_task(run_id, seeds=True)
        return cls(cluster, *found) if found else None

    def feed(self) -> None:
        """As far as the run can take it now."""
        runs, run = self.cluster.runs, self.run.id
        was = runs.position(run)
        while was and was.phase not in (Phase.SEALED, Phase.DONE):
            # Before the counters: a run whose pushes are on their way in only looks drained.
            if was.phase is Phase.DRAINING and (
                runs.peek_inbox(self.cluster.inbox(run.task), 1) or runs.sources.progress(run)[0]
            ):
                return
            if not (counters := runs.counters(run)) or not counters.crawler["switch"]:
                return
            if (step := self._step(was, counters)) is None:
                return
            was = step.becomes if runs.feed(run, was, *step) else runs.position(run)

    def _step(self, at: Position, counters: Counters) -> Step | None:
        drained = not any(getattr(counters, stage)["ref"] for stage in STAGES)
        if at.phase is Phase.SEEDING:
            inherits = self.run.cause is not Cause.SCHEDULE or self.run.flag != self.run.data_flag
            if at.cursor.startswith("#") or not inherits:
                return self._seeds(int(at.cursor[1:] or 0), counters, drained)
            found = self.cluster.ledger.pushes.inherited(self.run.id, int(at.cursor or -1), CHUNK)
            links = [link for _, link in found]
            cursor = str(found[-1][0]) if len(found) == CHUNK else "#0"
            return self._seeding(cursor, links, open_again(self.cluster, self.run.task, links))
        if at.phase is Phase.DRAINING and drained:
            return Step(_SEALED if counters.capped else Position(Phase.CHECKING))
        if at.phase is Phase.CHECKING and counters.crawler["ref"] < LOW_WATER:
            after, checks = self._leftovers_of(counters).next_checks(at.cursor)
            return Step(Position(Phase.CHECKING, after) if after else _SEALED, checks)
        return None

    def _leftovers_of(self, counters: Counters) -> Leftovers:
        if self._leftovers is None:
            copy_notes(self.cluster, self.run.id)
            verdict = review.judge(self.cluster, self.run, self.task, counters)
            self._leftovers = Leftovers(self.cluster, self.run, self.task, verdict)
        return self._leftovers

    def _seeding(self, cursor: str, links: list[Link], sources: list[Opening]) -> Step:
        children = [Child.of(link, link.fingerprint(self.task.ignored)) for link in links]
        if self.task.order == "dfs":
            children.reverse()  # so that the first seed is on top of the stack
        return Step(Position(Phase.SEEDING, cursor), children, sources)

    def _seeds(self, index: int, counters: Counters, drained: bool) -> Step | None:
        task, first_id, end = self.task, self.seeds.all.first_id, len(self.seeds.all)
        # Past max_pages, the seeds that were written out still go in, so that each is reported.
        written = len(task.seeds) + (len(task.seed_file.urls) if task.seed_file else 0)
        if index >= end or (counters.capped and index >= written):
            return Step(self._after_seeds())
        if index < first_id:
            end = first_id
        elif counters.crawler["ref"] >= LOW_WATER:
            return None
        elif task.id_range and (misses := task.id_range.stop_after_misses):
            end = min(end, counters.tallies.get(tallies.LAST_HIT, first_id - 1) + misses + 1)
            if index >= end:
                return Step(self._after_seeds()) if drained else None
        count = min(CHUNK, end - index)
        step = self._seeding(f"#{index + count}", *self.seeds.links(index, count))
        is_last = index + count == len(self.seeds.all)
        return step._replace(becomes=self._after_seeds()) if is_last else step

    def _after_seeds(self) -> Position:
        earlier = self.cluster.ledger.runs.recent(self.run.task, 1, before=self.run.data_flag)
        may_close = earlier and self.run.cause is not Cause.RETRY
        return Position(Phase.DRAINING) if may_close else _SEALED
