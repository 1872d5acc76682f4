"""The fields found so far. The first candidate that passes its field's check is kept."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from focuscrawl.extract.job.checks import check

# Field -> (raw value, where it came from). "location?" is a value to use only if none is better.
Facts = dict[str, tuple[Any, str]]


class Candidate(NamedTuple):
    value: Any
    source: str
    stated: bool = False  # markup or a label says that it is this field


class Found:
    __slots__ = ("fields", "given", "hints", "host", "lang", "reserve", "sources", "url")

    def __init__(self, given: dict[str, Any], url: str, hints: Mapping[str, str] | None) -> None:
        self.url, self.hints = url, hints or {}
        self.host = url.partition("//")[2].partition("/")[0].partition(":")[0].lower()
        self.reserve: Facts = {}
        self.given = {name: value for name, value in given.items() if is_stated(value)}
        self.fields: dict[str, Any] = {}
        self.sources: dict[str, str] = {}
        self.lang: str | None = None

    def lacks(self, name: str) -> bool:
        return name not in self.fields and name not in self.given

    def get(self, name: str) -> Any:
        return self.given.get(name, self.fields.get(name))

    def text(self, name: str) -> str:
        value = self.get(name)
        if isinstance(value, list) and value:
            value = value[0]
        return value if isinstance(value, str) else ""

    def offer(self, name: str, value: Any, source: str, stated: bool = True) -> None:
        if self.lacks(name) and is_stated(value) and (kept := check(name, value, self, stated)):
            if kept.sure:
                self.replace(name, kept.value, source)
            else:
                self.reserve.setdefault(name, (kept.value, source))

    def offer_each(self, name: str, candidates: Iterable[Candidate]) -> None:
        """Best first. Those after the one that is kept are never worked out."""
        if self.lacks(name):
            for candidate in candidates:
                self.offer(name, *candidate)
                if not self.lacks(name):
                    return

    def replace(self, name: str, value: Any, source: str) -> None:
        self.fields[name], self.sources[name] = value, source

    def take(self, facts: Facts) -> None:
        # The description goes first, as the employer is checked against it.
        for name in sorted(facts, key=lambda name: name not in ("title", "description")):
            if name.endswith("?"):
                self.reserve.setdefault(name[:-1], facts[name])
            else:
                self.offer(name, *facts[name])

    def settle(self, *names: str) -> None:
        """Uses the doubtful values of these fields, or of all, where nothing better came."""
        for name in names or list(self.reserve):
            if self.lacks(name) and name in self.reserve:
                self.replace(name, *self.reserve[name])


def is_stated(value: Any) -> bool:
    """False for what is blank. `False` and 0 are statements: not remote, no experience."""
    if isinstance(value, str):
        return bool(value) and not value.isspace()
    return value is not None and value != [] and value != {}
