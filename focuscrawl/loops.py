"""Runs a job again and again in a thread, whatever goes wrong in it."""

import logging
import random
import threading
import time
from collections.abc import Callable, Collection
from typing import TypeVar

from focuscrawl.model.errors import FocusError

logger = logging.getLogger(__name__)

T = TypeVar("T")

PAUSE_AFTER_ERROR = 0.5
AUDITED = 16
_REPEAT_SECONDS = 30
_reported: dict[str, float] = {}


def report(job: str, error: Exception) -> None:
    """Log a job's failure. One outage fails many jobs many times, and is logged now and then."""
    text = str(error)
    subject, now = text.partition(" is unavailable")[0], time.monotonic()
    if now - _reported.get(subject, -_REPEAT_SECONDS) < _REPEAT_SECONDS:
        return
    if len(_reported) > 1000:
        _reported.clear()
    _reported[subject] = now
    if isinstance(error, FocusError):
        logger.warning("Waiting: %s", text)
    else:
        logger.error("The %s failed, and will be tried again", job, exc_info=error)


class Alarm(threading.Condition):
    """A condition on which a thread sleeps until it is `due`. Hold it for every call."""

    def __init__(self, due: float) -> None:
        super().__init__()
        self.due = due  # by time.monotonic

    def ring_within(self, seconds: float) -> None:
        if (due := time.monotonic() + seconds) < self.due:
            self.due = due
            self.notify()

    def sleep(self) -> None:
        while (wait := self.due - time.monotonic()) > 0:
            self.wait(min(wait, 60))


class Loop:
    def __init__(self, name: str, seconds: float, job: Callable[[], object]) -> None:
        self.name, self.seconds, self.job = name, seconds, job
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()

    def join(self, timeout: float) -> None:
        if self._thread.is_alive():
            self._thread.join(timeout)

    def _run(self) -> None:
        pause = 0.0
        while not self._stopped.wait(pause):
            pause = self.seconds
            try:
                self.job()
            except Exception as error:
                report(self.name, error)
                pause = max(pause, PAUSE_AFTER_ERROR)


class Pool:
    """Runs named jobs on at most `size` threads, which end when there are none. Unlike an
    executor's, a thread that is stuck on a server doesn't keep the process alive."""

    def __init__(self, name: str, size: int) -> None:
        self.name, self.size = name, size
        self._waiting: dict[str, Callable[[], object]] = {}
        self._running: set[str] = set()
        self._threads: set[threading.Thread] = set()
        self._lock = threading.Lock()

    def offer(self, name: str, job: Callable[[], object]) -> None:
        """Does nothing if a job of that name is waiting or running. The job must not raise."""
        with self._lock:
            if name not in self._running:
                self._waiting.setdefault(name, job)
                if len(self._threads) < self.size:
                    thread = threading.Thread(target=self._work, name=self.name, daemon=True)
                    self._threads.add(thread)
                    thread.start()

    def _work(self) -> None:
        name = ""
        while True:
            with self._lock:
                self._running.discard(name)
                if not self._waiting:
                    self._threads.discard(threading.current_thread())
                    return
                job = self._waiting.pop(name := next(iter(self._waiting)))
                self._running.add(name)
            job()

    def close(self, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        with self._lock:
            self._waiting.clear()
            threads = list(self._threads)
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))


def audited(things: Collection[T]) -> list[T]:
    """All, or a random few of many. For a loop that mends rare faults, at a cost that is fixed."""
    return random.sample(list(things), min(AUDITED, len(things)))


def stop_all(loops: list[Loop], timeout: float = 3) -> None:
    """A job that is stuck on a server is left behind; it is safe to cut off."""
    deadline = time.monotonic() + timeout
    for loop in loops:
        loop.stop()
    for loop in loops:
        loop.join(max(0, deadline - time.monotonic()))
