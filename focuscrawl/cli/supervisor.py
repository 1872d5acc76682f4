"""Keeps child processes running, and ends them with their parent."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import IO, Self

from focuscrawl.model.errors import FocusError

STOP_SECONDS = 20
STEADY_SECONDS = 10  # a child that lived this long didn't die of how it was started
MAX_QUICK_EXITS = 3
LONGEST_PAUSE = 30
PAUSE_AFTER_SIGNAL = 1  # each deadly page costs three processes before it is found

_LIFELINE = "FOCUSCRAWL_LIFELINE"


@dataclass
class _Child:
    command: list[str]
    process: subprocess.Popen[bytes] | None = None
    started: float = 0
    not_before: float = 0
    quick_deaths: int = 0


class Supervisor:
    def __init__(
        self,
        commands: Sequence[Sequence[str]],
        tell: Callable[[str], None],
        log: IO[bytes] | None = None,
    ) -> None:
        """Each command is a module and its arguments."""
        self._children = [_Child([sys.executable, "-P", "-m", *command]) for command in commands]
        self._tell, self._log = tell, log

    def __enter__(self) -> Self:
        self.check()
        return self

    def check(self) -> None:
        """Start what isn't running. Raises FocusError if a child keeps refusing to start."""
        for child in self._children:
            if child.process and (status := child.process.poll()) is not None:
                self._died(child, status)
            if child.process is None and time.monotonic() >= child.not_before:
                child.started = time.monotonic()
                child.process = subprocess.Popen(
                    child.command,
                    env=os.environ | {_LIFELINE: "1"},
                    stdin=subprocess.PIPE,
                    stdout=self._log,
                    stderr=self._log,
                    # Or Ctrl-C would reach it twice, and Scrapy takes the second as "kill".
                    start_new_session=True,
                )

    def _died(self, child: _Child, status: int) -> None:
        assert child.process and child.process.stdin
        child.process.stdin.close()
        quick = time.monotonic() - child.started < STEADY_SECONDS
        child.quick_deaths = child.quick_deaths + 1 if quick else 0
        how = f"exit status {status}" if status >= 0 else f"signal {-status}"
        # A signal is no refusal: a page may have killed it, and the frontier will find that page.
        if status > 0 and child.quick_deaths >= MAX_QUICK_EXITS:
            raise FocusError(f"a process keeps ending at its start, with {how}")
        self._tell(f"Process {child.process.pid} ended with {how}; starting another.")
        longest = LONGEST_PAUSE if status >= 0 else PAUSE_AFTER_SIGNAL
        pause = (
            min(0.25 * 2 ** min(child.quick_deaths, 8), longest) if child.quick_deaths > 1 else 0
        )
        child.process, child.not_before = None, time.monotonic() + pause

    def __exit__(self, *_: object) -> None:
        running = [child.process for child in self._children if child.process]
        for process in running:
            process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for process in running:
            try:
                process.wait(max(0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
            assert process.stdin
            process.stdin.close()


def follow_parent() -> None:
    """In a child: stop when the supervisor is gone, even if it was killed outright."""

    def watch() -> None:
        while os.read(0, 1):
            pass
        os.kill(os.getpid(), signal.SIGTERM)

    if os.environ.pop(_LIFELINE, None):
        threading.Thread(target=watch, name="lifeline", daemon=True).start()
