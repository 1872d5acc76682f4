"""A server that outlives the process that started it, and that any other process can stop."""

import fcntl
import os
import signal
import socket
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

from focuscrawl.local.files import is_held
from focuscrawl.model.errors import UnavailableError

STOP_TIMEOUT = 120.0


class Daemon:
    """The process group that serves one folder. Callers take turns, under a lock of theirs.

    The group inherits a file lock, and its id is trusted only while that lock is held. So an id
    left over from a crash or a reboot, which may now be a stranger's, is never signalled.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.log = folder / "server.log"
        self._lock = folder / "server.lock"
        self._pid_file = folder / "server.pid"
        self._reaper: threading.Thread | None = None

    @property
    def alive(self) -> bool:
        return is_held(self._lock)

    @property
    def pid(self) -> int | None:
        """The id of the group and of its first process, if it runs where we can signal it."""
        if not self.alive:
            return None
        with suppress(OSError, ValueError):
            pid, _, place = self._pid_file.read_text().strip().partition(" ")
            if place == _place():
                return int(pid)
        return None

    def spawn(self, command: list[str]) -> None:
        self._pid_file.unlink(missing_ok=True)
        if self.log.exists() and self.log.stat().st_size > 1_000_000:
            self.log.replace(self.log.with_suffix(".log.old"))
        # The child writes its own id, so that it can be found even if we are killed right now.
        record = ["/bin/sh", "-c", f'echo "$$ $0" > {self._pid_file.name}; exec "$@"', _place()]
        with self._lock.open("a") as lock, self.log.open("ab") as log:
            fcntl.flock(lock, fcntl.LOCK_EX)
            process = subprocess.Popen(
                [*record, *command],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[lock.fileno()],
                start_new_session=True,
                umask=0o077,
            )
        self._reaper = threading.Thread(target=process.wait, daemon=True)
        self._reaper.start()

    def stop(self) -> None:
        """End the group cleanly, or by force if that takes too long, and wait until it is gone."""
        if not self._end(signal.SIGTERM, signal.SIGCONT):
            self.kill()

    def kill(self) -> None:
        if not self._end(signal.SIGKILL):
            raise UnavailableError(f"Can't stop the server in {self.folder}. See {self.log}")

    def _end(self, *signals: int) -> bool:
        deadline = time.monotonic() + STOP_TIMEOUT
        pid = None
        while self.alive:
            if pid is None and (pid := self.pid):
                with suppress(ProcessLookupError):
                    for number in signals:
                        os.killpg(pid, number)
            if time.monotonic() > deadline:
                return False
            time.sleep(0.003)
        if self._reaper:
            self._reaper.join(5)
        return True


def _place() -> str:
    """Where process ids mean what they mean here. Containers can share a folder."""
    try:
        return str(Path("/proc/self/ns/pid").readlink())
    except OSError:
        return socket.gethostname()
