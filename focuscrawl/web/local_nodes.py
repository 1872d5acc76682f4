"""The contract by which the monitor crawls on its own machine. `focuscrawl web` fulfils it."""

from collections.abc import Collection
from typing import Protocol

from focuscrawl.manager.cluster import BUILTIN_SPIDERS
from focuscrawl.model.errors import InputError
from focuscrawl.model.task import Task

Role = tuple[str, str]  # a stage, and the spider that it serves


class LocalNodes(Protocol):
    """Child processes that last until they are stopped, or the monitor ends."""

    @property
    def running(self) -> Collection[Role]: ...

    @property
    def trouble(self) -> str | None:
        """Why the last one was given up on."""

    def start(self, role: Role) -> None:
        """Does nothing if it has one in that role."""

    def stop(self) -> None: ...


def roles_for(task: Task) -> list[Role]:
    from focuscrawl.spiders.loader import reader_named

    # By name among the project's only: a task from the web must never name a file to run.
    if task.spider not in BUILTIN_SPIDERS and reader_named(task.spider) is None:
        raise InputError(
            f"the monitor doesn't have the spider {task.spider!r}; run `focuscrawl node "
            f"{task.spider}` in its project"
        )
    workers = [("parser", task.spider), ("filter", "")] if task.stages == "split" else []
    return [("crawler", task.spider), *workers]
