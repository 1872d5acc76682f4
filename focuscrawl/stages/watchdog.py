"""Ends the reading of a page that hangs.

Python code is interrupted with an error, and only that page fails. Code that can't be interrupted
loses its process once it has burnt three times the limit in CPU; the frontier then finds the page
by running the suspects alone.
"""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from focuscrawl.model.errors import PageError

DEFAULT_SECONDS = 20.0

_began: ContextVar[float | None] = ContextVar("began", default=None)


class Watchdog:
    def __init__(self, seconds: float) -> None:
        """Signals reach the main thread alone, so it does nothing in another. 0 turns it off."""
        on_main = threading.current_thread() is threading.main_thread()
        self.seconds = seconds if on_main else 0
        self._fed = 0.0
        self._caught: float | None = None
        if self.seconds:
            signal.signal(signal.SIGALRM, self._alarm)

    def feed(self) -> None:
        """The process isn't stuck. Call it about once a second."""
        if self.seconds:
            self._fed, self._caught = time.monotonic(), None
            signal.setitimer(signal.ITIMER_REAL, self.seconds, min(1, self.seconds))
            signal.setitimer(signal.ITIMER_PROF, 3 * self.seconds + 5)

    def stop(self) -> None:
        if self.seconds:
            self.seconds = 0
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.setitimer(signal.ITIMER_PROF, 0)

    @contextmanager
    def guard(self) -> Iterator[None]:
        now = time.monotonic()
        if now - self._fed > 1:
            self.feed()
        token = _began.set(now)
        try:
            yield
        finally:
            _began.reset(token)

    def _alarm(self, *_: object) -> None:
        # Twice in the same page: a process that was only frozen moves on after the first.
        began, caught = _began.get(), self._caught
        self._caught = began
        if began is not None and began == caught and time.monotonic() - began >= self.seconds:
            raise PageError(f"reading the page took more than {self.seconds:g} s")
