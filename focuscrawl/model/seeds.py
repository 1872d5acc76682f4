"""The sections of a task file that say where a run starts."""

from focuscrawl.model.base import Section


class IdRange(Section):
    url: str
    start: int = 1
    stop: int
    step: int = 1
    stop_after_misses: int | None = None
