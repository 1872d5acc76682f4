"""Where the servers are. A URL that isn't set means the embedded default."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

from focuscrawl.model.errors import InputError

# For each server: the schemes it takes, and an example for error messages.
_URLS = {
    "redis_url": (
        ("redis", "rediss", "unix", "redis+sentinel", "rediss+sentinel"),
        "redis://host:6379/0",
    ),
    "mongo_url": (("mongodb", "mongodb+srv"), "mongodb://host/database"),
    "mysql_url": (("mysql", "mysql+pymysql", "mariadb"), "mysql://user@host/database"),
}


@dataclass(frozen=True)
class Config:
    home: Path
    # The URLs hold passwords, so they stay out of repr().
    redis_url: str | None = field(default=None, repr=False)
    mongo_url: str | None = field(default=None, repr=False)
    mysql_url: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for name in _URLS:
            if (url := getattr(self, name)) is not None:
                _check(name, url)

    @property
    def uses_home(self) -> bool:
        """Whether any store is the embedded one."""
        return not (self.redis_url and self.mongo_url and self.mysql_url)

    @classmethod
    def from_env(cls, env: Mapping[str, str] | None = None) -> "Config":
        """Read the FOCUSCRAWL_* variables. An empty one counts as unset."""
        env = os.environ if env is None else env
        home = env.get("FOCUSCRAWL_HOME") or platformdirs.user_data_path("focuscrawl")
        urls = {name: env.get(_variable(name), "").strip() or None for name in _URLS}
        return cls(Path(home).expanduser().absolute(), **urls)


def _variable(name: str) -> str:
    return f"FOCUSCRAWL_{name.upper()}"


def _check(name: str, url: str) -> None:
    # No message repeats the URL: in a malformed one, the password can't be told from the rest.
    schemes, example = _URLS[name]
    scheme, separator, _ = url.partition("://")
    if not separator or scheme not in schemes:
        starts = " or ".join(f"{scheme}://" for scheme in schemes)
        raise InputError(f"{_variable(name)} must start with {starts}, as in {example}")
    try:
        for host in urlsplit(url).netloc.rpartition("@")[2].split(","):
            _ = urlsplit(f"//{host}").port
    except ValueError:
        raise InputError(
            f"{_variable(name)} has a bad host or port. Write it like {example}, "
            "and percent-encode any / ? # [ ] in the password."
        ) from None
