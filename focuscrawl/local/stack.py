"""The servers of `focuscrawl up`, which stay up until `focuscrawl down`."""

import json
import secrets
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from focuscrawl.local.daemon import Daemon
from focuscrawl.local.embedded import EmbeddedRedis
from focuscrawl.local.files import locked, make_home, private_folder, write_private
from focuscrawl.local.servers import MongoServer, MysqlServer, RedisServer, free_port
from focuscrawl.model.errors import InputError, UnavailableError

FORMAT = 1
# A Redis is bound to the stores that it was first used with, so this one isn't the embedded one.
FULL = {"redis": RedisServer, "mongo": MongoServer, "mysql": MysqlServer}


def up(home: Path, full: bool = False) -> dict[str, str]:
    """Start whatever isn't running, and return the FOCUSCRAWL_*_URL variables."""
    folder = private_folder(make_home(home) / "servers")
    file = folder / "servers.json"
    with locked(folder / "control.lock"):
        saved = _settings(file)
        try:
            if full:
                return _start_all(folder, saved)
            return {"FOCUSCRAWL_REDIS_URL": EmbeddedRedis(home).pin(saved["embedded"]["port"])}
        except UnavailableError as error:
            if str(error).endswith("is in use"):
                raise UnavailableError(f"{error}. Free it, or change it in {file}") from None
            raise


def down(home: Path) -> None:
    """Stop what up() started. The data stays."""
    folder = home / "servers"
    if not folder.is_dir():
        return
    with locked(private_folder(folder) / "control.lock"):
        EmbeddedRedis(home).unpin()
        for name in FULL:
            Daemon(folder / name).stop()


def _start_all(folder: Path, saved: dict[str, Any]) -> dict[str, str]:
    urls = {}
    with ExitStack() as on_failure:
        for name, kind in FULL.items():
            port, password = saved[name]["port"], saved[name]["password"]
            server = kind(folder / name, port, password=password, detached=True)
            if not server.running:
                on_failure.callback(server.start().stop)
            server.wait_ready()
            urls[f"FOCUSCRAWL_{name.upper()}_URL"] = server.url
        on_failure.pop_all()
    return urls


def _settings(file: Path) -> dict[str, Any]:
    """The ports and passwords, chosen once so that the URLs never change."""
    if not file.exists():
        ports: set[int] = set()
        while len(ports) <= len(FULL):
            ports.add(free_port())
        chosen = {name: {"port": ports.pop(), "password": secrets.token_hex(16)} for name in FULL}
        whole = {"format": FORMAT, "embedded": {"port": ports.pop()}, **chosen}
        write_private(file, json.dumps(whole, indent=2))
    try:
        saved = json.loads(file.read_text())
        if saved["format"] > FORMAT:
            raise InputError(f"{file} was written by a newer focuscrawl. Upgrade this one.")
        for name in ("embedded", *FULL):
            if saved[name]["port"] not in range(1, 65536):
                raise ValueError(f"the port of {name} must be a number from 1 to 65535")
            if name in FULL and not str(saved[name]["password"]).isalnum():
                raise ValueError(f"the password of {name} must be letters and digits")
    except KeyError as error:
        raise InputError(f"{file} is damaged: it lacks {error}") from None
    except (ValueError, TypeError) as error:
        raise InputError(f"{file} is damaged: {error}") from None
    return saved
