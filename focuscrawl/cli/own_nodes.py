"""The nodes that `focuscrawl web` runs on its machine when a user asks for them."""

import threading
from contextlib import ExitStack
from typing import Self

from focuscrawl.cli.common import say
from focuscrawl.cli.processes import node_command
from focuscrawl.cli.supervisor import Supervisor
from focuscrawl.model.errors import FocusError
from focuscrawl.web.local_nodes import Role


class OwnNodes:
    """See `web.local_nodes.LocalNodes`. They find their servers by this process's environment."""

    def __init__(self) -> None:
        self.trouble: str | None = None
        self._supervisors: dict[Role, Supervisor] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def running(self) -> list[Role]:
        return list(self._supervisors)

    def start(self, role: Role) -> None:
        stage, spider = role
        command = ["focuscrawl", *filter(None, role)]
        if stage == "crawler":
            command = node_command(spider, ["LOG_LEVEL=WARNING"])
        with self._lock:
            self.trouble = None
            self._supervisors.setdefault(role, Supervisor([command], say)).check()

    def check(self) -> None:
        """Restart one that has died, unless it keeps failing at its start."""
        with self._lock:
            for role, supervisor in list(self._supervisors.items()):
                try:
                    supervisor.check()
                except FocusError as error:
                    self.trouble = f"{error}; the monitor's log has the cause"
                    del self._supervisors[role]

    def stop(self) -> None:
        with self._lock, ExitStack() as ending:
            while self._supervisors:
                ending.push(self._supervisors.popitem()[1])
