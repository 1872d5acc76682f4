"""A source: one place that a task's records come from, and what a run made of it."""

from enum import StrEnum
from typing import Any

import msgspec


class Source(msgspec.Struct, omit_defaults=True, frozen=True):
    """What a source gives to its records."""

    number: int  # in its task, from 1; links carry it
    name: str  # the seed's URL, or the search's name
    url: str  # the seed's
    columns: dict[str, Any] = {}  # a record's field, such as `source_sector` -> its value
    company: str | None = None

    def fill(self, fields: dict[str, Any], *, job: bool) -> tuple[str, ...]:
        """Add its values to a record's fields, and return their names. What the page or a rule
        gave stays."""
        given = {name: value for name, value in self.columns.items() if name not in fields}
        if job and self.company and not fields.get("company"):
            given["company"] = self.company
        fields.update(given)
        return tuple(given)


class SourceOutcome(StrEnum):
    COMPLETE = "complete"
    NO_OPENINGS = "no_openings"
    PARTIAL = "partial"
    SUSPECT = "suspect"
    NOTHING_FOUND = "nothing_found"
    ROBOTS = "robots"
    BLOCKED = "blocked"
    UNREACHABLE = "unreachable"

    @property
    def sound(self) -> bool:
        """Whether the records that the source no longer lists may be closed."""
        return self in (SourceOutcome.COMPLETE, SourceOutcome.NO_OPENINGS)
