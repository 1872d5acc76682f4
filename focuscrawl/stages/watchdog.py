"""Ends the reading of a page that hangs.

Python code and regexes are interrupted with an error, and only that page fails. Code that can't be
interrupted loses its process after three times the limit; the frontier then finds the page by
running the suspects alone. A process that is only frozen must survive, so that longer limit is
measured in CPU time and in ticks, never by the clock.
"""

import logging
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from focuscrawl.model.errors import PageError

logger = logging.getLogger(__name__)

DEFAULT_SECONDS = 20.0
TICK_SECONDS = 0.5
BREATH_SECONDS = 0.02

_began: ContextVar[float | None] = ContextVar("began", default=None)
_TIMERS = {
    signal.ITIMER_REAL: signal.SIGALRM,
    signal.ITIMER_VIRTUAL: signal.SIGVTALRM,
    signal.ITIMER_PROF: signal.SIGPROF,
}
_running: list["Watchdog"] = []
_borrowed: dict[int, tuple[Any, tuple[float, float], float]] = {}  # handler, timer, and since when


class Watchdog:
    def __init__(self, seconds: float) -> None:
        """Signals reach the main thread alone, so it does nothing in another. 0 turns it off."""
        on_main = threading.current_thread() is threading.main_thread()
        self.seconds = max(seconds, 0) if on_main else 0
        self._fatal = max(3 * self.seconds, 5)
        self._fed = 0.0
        self._caught: float | None = None
        self._guarded = self._ticks = 0

    def start(self) -> None:
        """Takes the process's interval timers, until the last watchdog stops."""
        if not self.seconds:
            return
        if not _running:
            for timer, number in _TIMERS.items():
                _borrowed[timer] = (
                    signal.getsignal(number),
                    signal.getitimer(timer),
                    time.monotonic(),
                )
        _running.append(self)
        self._take_signals()
        threading.Thread(target=self._count, name="watchdog", daemon=True).start()

    def _take_signals(self) -> None:
        signal.signal(signal.SIGALRM, self._alarm)
        signal.signal(signal.SIGVTALRM, self._let_others_run)
        signal.signal(signal.SIGPROF, signal.SIG_DFL)

    def feed(self) -> None:
        """The process isn't stuck. Call it about once a second."""
        if self in _running:
            self._fed, self._caught, self._ticks = time.monotonic(), None, 0
            signal.setitimer(signal.ITIMER_REAL, self.seconds, min(1, self.seconds))
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.2, 0.05)
            signal.setitimer(signal.ITIMER_PROF, self._fatal)  # works without the GIL

    def feed_if_due(self) -> None:
        if time.monotonic() - self._fed > 1:
            self.feed()

    def stop(self) -> None:
        self.seconds = 0
        if self not in _running:
            return
        _running.remove(self)
        if _running:
            _running[-1]._take_signals()
            return
        for timer, number in _TIMERS.items():
            handler, (left, interval), since = _borrowed.pop(timer)
            if left and timer == signal.ITIMER_REAL:
                left = max(left - (time.monotonic() - since), 0.001)
            signal.setitimer(timer, 0)
            signal.signal(number, handler or signal.SIG_DFL)
            signal.setitimer(timer, left, interval)

    @contextmanager
    def guard(self) -> Iterator[None]:
        self.feed_if_due()
        token = _began.set(time.monotonic())
        self._guarded += 1
        try:
            yield
        finally:
            self._guarded -= 1
            _began.reset(token)

    def _alarm(self, *_: object) -> None:
        # Twice in the same page: a process that was only frozen moves on after the first.
        began, caught = _began.get(), self._caught
        self._caught = began
        if began is not None and began == caught and time.monotonic() - began >= self.seconds:
            raise PageError(f"reading the page took more than {self.seconds:g} s")

    def _count(self) -> None:
        """For code that blocks: it burns no CPU, and its lease is renewed all the while."""
        while self.seconds:
            time.sleep(TICK_SECONDS)
            self._ticks = self._ticks + 1 if self._guarded else 0
            if self._ticks * TICK_SECONDS > self._fatal and self.seconds:
                logger.critical("A page has hung this process for %g s; ending it", self._fatal)
                os.kill(os.getpid(), signal.SIGKILL)

    def _let_others_run(self, *_: object) -> None:
        """A slow regex keeps the GIL, and would starve the heartbeat until the leases expire."""
        if _began.get() is not None and time.monotonic() - self._fed > 1:
            time.sleep(BREATH_SECONDS)
