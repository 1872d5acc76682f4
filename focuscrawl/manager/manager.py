"""The manager: all its loops together. Every node runs one, and none is the leader."""

from collections.abc import Callable
from functools import partial
from typing import Self

from focuscrawl.loops import Loop, stop_all
from focuscrawl.manager.alerts.outbox import Outbox
from focuscrawl.manager.clear_observer import clear_ended_runs
from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.dispatcher import WATCH_SECONDS, Dispatcher
from focuscrawl.manager.recoverer import Recoverer
from focuscrawl.manager.starter import reconcile, start_due_runs
from focuscrawl.manager.state_observer import copy_state
from focuscrawl.manager.webhooks import send_due_reports


class Manager:
    def __init__(self, cluster: Cluster, on_work: Callable[[], None] = lambda: None) -> None:
        """`on_work` is called, in any thread, when there may be new work to lease."""
        self.cluster = cluster
        self._dispatcher = Dispatcher(cluster, on_work)
        self._loops = [
            Loop("dispatcher", WATCH_SECONDS, self._dispatcher),
            Loop("recoverer", 1, Recoverer(cluster.runs)),
            Loop("starter", 0.5, partial(start_due_runs, cluster)),
            self._shared("reconciler", 2, reconcile),
            self._shared("state-observer", 2, copy_state),
            self._shared("clear-observer", 5, clear_ended_runs),
            Loop("webhooks", 1, partial(send_due_reports, cluster)),
            Loop("alerts", 1, Outbox(cluster)),
        ]
        if cluster.embedded:
            self._loops.append(Loop("embedded-redis", 2, cluster.embedded.revive))

    def _shared(self, name: str, seconds: float, job: Callable[[Cluster], None]) -> Loop:
        """A job that the cluster needs once in `seconds`, however many managers it has."""

        def turn() -> None:
            if self.cluster.members.first_in(name, seconds * 0.8):
                job(self.cluster)

        return Loop(name, seconds, turn)

    def start(self) -> None:
        for loop in self._loops:
            loop.start()

    def stop(self) -> None:
        stop_all(self._loops)
        self._dispatcher.join(3)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
