"""Which servers answer. One that hangs holds up no page for long."""

import threading
import time
from collections.abc import Callable
from typing import Literal

from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.errors import FocusError, redact
from focuscrawl.web.schemas import ServerDetail

PATIENCE_SECONDS = 6  # just past the drivers' own, whose errors say more
FIRST_SECONDS = 60  # the first call loads a driver, and may start the embedded Redis

Role = Literal["redis", "tasks", "pages"]


class _Probe:
    """Callers that come while a server is being asked share the answer."""

    def __init__(self, role: Role, name: str, ask: Callable[[], object]) -> None:
        self.role, self.name, self._ask = role, name, ask
        self._lock = threading.Lock()
        self._done = threading.Event()
        self._done.set()
        self._began = 0.0
        self._patience: float = FIRST_SECONDS
        self._error: str | None = None

    def begin(self) -> None:
        with self._lock:
            if self._done.is_set():
                self._done, self._began = threading.Event(), time.monotonic()
                threading.Thread(target=self._run, args=(self._done,), daemon=True).start()

    def _run(self, done: threading.Event) -> None:
        try:
            self._ask()
            self._error = None
        except FocusError as error:
            self._error = str(error)
        except Exception as error:
            self._error = redact(f"{self.name} can't be used: {error}")
        finally:
            self._patience = PATIENCE_SECONDS
            done.set()

    def result(self) -> ServerDetail:
        # One that was down gets only a moment: its driver may take seconds to say so again.
        patience = 0.3 if self._error else self._patience
        if not self._done.wait(self._began + patience - time.monotonic()):
            self._error = self._error or f"{self.name} doesn't answer"
        return ServerDetail(role=self.role, name=self.name, up=not self._error, error=self._error)


class Servers:
    def __init__(self, cluster: Cluster) -> None:
        config = cluster.config
        self._probes = [
            _Probe("redis", "Redis", lambda: cluster.runs.now()),
            _Probe(
                "tasks",
                "MySQL" if config.mysql_url else "SQLite",
                lambda: cluster.ledger.tasks.due(0),
            ),
            _Probe(
                "pages", "MongoDB" if config.mongo_url else "SQLite", lambda: cluster.pages.ping()
            ),
        ]

    def check(self) -> list[ServerDetail]:
        for probe in self._probes:
            probe.begin()
        return [probe.result() for probe in self._probes]
