"""The home's private Redis. It runs while any process uses it.

In `<home>/redis`, every user holds `users.lock` shared, and whoever joins, leaves, starts or stops
the server holds `control.lock`. While `pinned` exists, the server stays up with no users and also
listens on the loopback port that the file names.
"""

import fcntl
import hashlib
import os
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Self
from urllib.parse import quote

from focuscrawl.local import programs
from focuscrawl.local.daemon import Daemon
from focuscrawl.local.files import is_held, locked, make_home, private_folder, write_private
from focuscrawl.local.servers import (
    HOST,
    REDIS_DURABILITY,
    START_TIMEOUT,
    redis_call,
    start_failure,
)
from focuscrawl.model.errors import UnavailableError

LONGEST_SOCKET_PATH = 100  # bytes; macOS allows 103 and Linux 107
# Not TMPDIR: that differs between shells, and all users must find the same socket.
SHORT_FOLDER = Path("/tmp")


class EmbeddedRedis:
    """One user's hold on the server. `url` has a password: keep it off command lines."""

    def __init__(self, home: Path | str) -> None:
        self.folder = private_folder(make_home(Path(home)) / "redis")
        self.socket = _socket_path(self.folder)
        self._daemon = Daemon(self.folder)
        self._control = self.folder / "control.lock"
        self._users = self.folder / "users.lock"
        self._pin = self.folder / "pinned"
        self._hold: IO[str] | None = None
        self._password = self._read_password()

    @property
    def url(self) -> str:
        return f"unix://default:{self._password}@{quote(os.fsencode(self.socket))}"

    def open(self) -> Self:
        """Join the server's users, and start it if it isn't running."""
        if self._hold is None:
            try:
                with locked(self._control):
                    self._hold = self._users.open("a")
                    fcntl.flock(self._hold, fcntl.LOCK_SH)
                    self._ensure_running()
            except BaseException:
                self.close()
                raise
        return self

    def close(self) -> None:
        """Leave. The last user returns only when the data is saved and the server is gone."""
        if self._hold is None:
            return
        hold, self._hold = self._hold, None
        with hold, suppress(FileNotFoundError), locked(self._control):
            hold.close()
            self._stop_if_unused()

    def revive(self) -> bool:
        """Start the server again if it has died while in use. Says whether this call did."""
        with locked(self._control):
            return self._hold is not None and self._ensure_running()

    def pin(self, port: int) -> str:
        """Keep the server up, and on this loopback port too, until unpin(). Returns that URL."""
        with EmbeddedRedis(self.folder.parent), locked(self._control):
            if not self._listen(port):
                raise UnavailableError(f"Redis can't start: port {port} is in use")
            write_private(self._pin, str(port))
        return f"redis://default:{self._password}@{HOST}:{port}/0"

    def unpin(self) -> None:
        """Close the port. The server stops now, or else when its last user leaves."""
        with locked(self._control):
            self._pin.unlink(missing_ok=True)
            self._listen(0)
            self._stop_if_unused()

    def __enter__(self) -> Self:
        return self.open()

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read_password(self) -> str:
        # The socket needs none, but pin() opens a port on the running server, and Redis has one
        # password for both.
        file = self.folder / "password"
        if not file.exists():
            with locked(self._control):
                if not file.exists():
                    write_private(file, secrets.token_hex(16))
        return file.read_text().strip()

    def _call(self, command: str) -> bytes:
        return redis_call(str(self.socket), self._password, command)

    def _listen(self, port: int) -> bool:
        return self._call(f"CONFIG SET port {port}").startswith(b"+OK")

    def _stop_if_unused(self) -> None:
        if not self._pin.exists() and not is_held(self._users):
            self._daemon.stop()

    def _ensure_running(self) -> bool:
        if not self.socket.exists():
            self._daemon.stop()  # if it runs, nobody can reach it: /tmp was cleaned, say
        started = False
        deadline = time.monotonic() + START_TIMEOUT
        while not (reply := self._call("PING")).startswith((b"+PONG", b"-BUSY")):
            if reply.startswith(b"-LOADING"):
                deadline = time.monotonic() + START_TIMEOUT
            alive = self._daemon.alive
            if time.monotonic() > deadline or (started and not alive):
                raise start_failure("The embedded Redis", self._daemon.log)
            if not alive:
                self._start()
                started = True
                deadline = time.monotonic() + START_TIMEOUT
            time.sleep(0.003)
        if started and self._pin.exists():
            self._listen(int(self._pin.read_text()))
        return started

    def _start(self) -> None:
        private_folder(self.socket.parent)
        socket = "".join(f"\\x{byte:02x}" for byte in os.fsencode(self.socket))
        write_private(
            self.folder / "redis.conf",
            f'port 0\nbind {HOST}\nunixsocket "{socket}"\nunixsocketperm 700\n'
            f"requirepass {self._password}\n{REDIS_DURABILITY}"
            # Short commands start and stop it: keep the file to replay small, and see SIGTERM soon.
            "auto-aof-rewrite-min-size 8mb\nhz 50\n",
        )
        server = [str(programs.find("redis-server")), "--include", "redis.conf"]
        self._daemon.spawn([*programs.script("keeper.py", "-I", "-S"), *server])


def _socket_path(folder: Path) -> Path:
    path = folder / "redis.sock"
    if len(os.fsencode(path)) <= LONGEST_SOCKET_PATH:
        return path
    name = hashlib.sha256(os.fsencode(folder)).hexdigest()[:24]
    return private_folder(SHORT_FOLDER / f"focuscrawl-{os.geteuid()}") / f"{name}.sock"
