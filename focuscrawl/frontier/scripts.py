"""Builds the Lua scripts and calls them."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec
import redis

from focuscrawl.frontier.keys import TEMPLATES
from focuscrawl.model.errors import UnavailableError

_encode = msgspec.msgpack.Encoder().encode
_CLIENT = re.compile(r"<redis\..*?> - ")  # a Sentinel's error begins with all of its options


def binary(data: bytes) -> msgspec.Raw:
    """Bytes as a MessagePack string, since Redis's reader knows no binary type."""
    return msgspec.Raw(b"\xdb" + len(data).to_bytes(4) + data)


def _key_functions(body: str) -> str:
    lines = ["local key = {}"]
    for name in sorted(set(re.findall(r"\bkey\.(\w+)\(", body))):
        template = TEMPLATES[name]
        parts = ", ".join(re.findall(r"{(\w+)}", template))
        text = "'" + re.sub(r"{(\w+)}", r"' .. \1 .. '", template) + "'"
        lines.append(f"function key.{name}({parts}) return {text} end")
    return "\n".join(lines)


@cache
def source(verb: str) -> tuple[str, str]:
    """A script's digest and text: its first line, the key names, what it `uses`, and itself."""
    folder = files(__package__) / "lua"
    first, _, rest = (folder / f"{verb}.lua").read_text("utf-8").partition("\n")
    uses = re.match(r"-- uses: (.*)", rest)
    names = ["common", *(["sources", *uses[1].split()] if uses else [])]
    body = "\n".join([*((folder / "lib" / f"{n}.lua").read_text("utf-8") for n in names), rest])
    text = f"{first}\n{_key_functions(body)}\n{body}"
    return hashlib.sha1(text.encode(), usedforsecurity=False).hexdigest(), text


class Scripts:
    """A Redis client whose troubles are all UnavailableError."""

    def __init__(self, client: redis.Redis, label: str) -> None:
        self.client: Any = client  # redis-py's types can't tell its sync results from async ones
        self.label = label
        self._loaded: set[str] = set()

    @contextmanager
    def redis(self) -> Iterator[Any]:
        try:
            yield self.client
        except (redis.RedisError, OSError) as error:
            reason = _CLIENT.sub("", str(error))
            raise UnavailableError(f"Redis at {self.label} is unavailable: {reason}") from error

    def run(self, verb: str, argument: object) -> Any:
        return self.run_all([(verb, argument)])[0]

    def run_all(self, calls: Sequence[tuple[str, object]]) -> list[Any]:
        """Run the scripts in order, in one round trip. Each is atomic; the series is not."""
        with self.redis() as client:
            pipe = client.pipeline(transaction=False)
            for verb, argument in calls:
                digest, text = source(verb)
                if verb in self._loaded:
                    pipe.evalsha(digest, 0, _encode(argument))
                else:
                    pipe.eval(text, 0, _encode(argument))
            try:
                results: list[Any] = pipe.execute()
            except redis.exceptions.NoScriptError:
                # Redis has restarted. Some of the scripts may have run; all are safe to repeat.
                self._loaded.clear()
                return self.run_all(calls)
        self._loaded.update(verb for verb, _ in calls)
        return results
