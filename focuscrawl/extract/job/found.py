"""The fields found so far. The first reader to offer a field keeps it."""

from typing import Any

# Field -> (raw value, where it came from). "location?" is a value to use only if none is better.
Facts = dict[str, tuple[Any, str]]


class Found:
    __slots__ = ("fields", "given", "host", "lang", "reserve", "sources")

    def __init__(self, given: dict[str, Any], url: str) -> None:
        self.host = url.partition("//")[2].partition("/")[0].lower()
        self.reserve: Facts = {}
        self.given = {name: value for name, value in given.items() if stated(value)}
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

    def offer(self, name: str, value: Any, source: str) -> None:
        if self.lacks(name) and stated(value):
            self.fields[name], self.sources[name] = value, source

    def take(self, facts: Facts) -> None:
        for name, (value, source) in facts.items():
            if name.endswith("?"):
                self.reserve.setdefault(name[:-1], (value, source))
            else:
                self.offer(name, value, source)

    def settle(self) -> None:
        self.take(self.reserve)


def stated(value: Any) -> bool:
    """False for what is blank. `False` and 0 are statements: not remote, no experience."""
    if isinstance(value, str):
        return bool(value) and not value.isspace()
    return value is not None and value != [] and value != {}
