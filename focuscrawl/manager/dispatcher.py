"""Watches Redis for pushes, hungry runs, sources that are done and runs that are over, and
starts the job for each."""

import time
from collections.abc import Callable
from functools import partial

from focuscrawl.frontier.runs import LOW_WATER, Phase, RunSnapshot
from focuscrawl.loops import PAUSE_AFTER_ERROR, Pool, report
from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.feeder import Feeder
from focuscrawl.manager.finisher import finish
from focuscrawl.manager.intake import take_in
from focuscrawl.manager.sources.settler import Settler
from focuscrawl.model.run import RunId, Switch

WATCH_SECONDS = 0.1
SWEEP_SECONDS = 5
THREADS = 3


class Dispatcher:
    """Each kind of job has a few threads of its own, so that ending a large run doesn't hold up
    a push, and a thousand runs need no more threads or connections than ten."""

    def __init__(self, cluster: Cluster, on_work: Callable[[], None]) -> None:
        self.cluster, self.on_work = cluster, on_work
        self._pools = {kind: Pool(kind, THREADS) for kind in ("intake", "feed", "settle", "finish")}
        self._feeders: dict[RunId, Feeder] = {}
        self._settlers: dict[RunId, Settler] = {}
        self._swept = time.monotonic()

    def __call__(self) -> None:
        pushed, snapshots = self.cluster.runs.watch(WATCH_SECONDS * 0.7)
        for task in pushed:
            self._start(f"intake:{task}", partial(take_in, self.cluster, task))
        for snapshot in snapshots:
            if snapshot.phase is Phase.DONE or snapshot.switch is Switch.STOP:
                self._start(f"finish:{snapshot.run}", partial(finish, self.cluster, snapshot.run))
            elif _has_done_sources(snapshot):
                self._start(f"settle:{snapshot.run}", partial(self._settle, snapshot.run))
            elif _hungry(snapshot):
                self._start(f"feed:{snapshot.run}", partial(self._feed, snapshot.run))
        if (self._feeders or self._settlers) and time.monotonic() > self._swept + SWEEP_SECONDS:
            self._swept, active = time.monotonic(), set(self.cluster.runs.active().values())
            for kept in (self._feeders, self._settlers):
                for run in set(kept) - active:
                    del kept[run]

    def join(self, timeout: float) -> None:
        """Drops the jobs that haven't begun. Another manager finds them again."""
        deadline = time.monotonic() + timeout
        for pool in self._pools.values():
            pool.close(max(0, deadline - time.monotonic()))

    def _feed(self, run: RunId) -> None:
        if feeder := self._feeders.get(run) or Feeder.of(self.cluster, run):
            self._feeders[run] = feeder
            feeder.feed()

    def _settle(self, run: RunId) -> None:
        if settler := self._settlers.get(run) or Settler.of(self.cluster, run):
            self._settlers[run] = settler
            settler.settle(self.on_work)

    def _start(self, name: str, job: Callable[[], object]) -> None:
        self._pools[name.partition(":")[0]].offer(name, partial(self._do, name, job))

    def _do(self, name: str, job: Callable[[], object]) -> None:
        try:
            with self.cluster.members.claim(name) as mine:
                if mine:
                    job()
                    self.on_work()
        except Exception as error:
            report(name.partition(":")[0], error)
            time.sleep(PAUSE_AFTER_ERROR)


def _has_done_sources(snapshot: RunSnapshot) -> bool:
    """Not while seeds go in, as a source may have several."""
    waiting = snapshot.sources_due or (snapshot.sources_open and not snapshot.all_refs)
    return bool(waiting) and snapshot.phase is not Phase.SEEDING


def _hungry(snapshot: RunSnapshot) -> bool:
    if snapshot.phase is Phase.DRAINING:
        return not snapshot.all_refs
    return snapshot.phase is not Phase.SEALED and snapshot.crawler_ref < LOW_WATER
