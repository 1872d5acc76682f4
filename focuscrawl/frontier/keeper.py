"""Renews all of a process's claims in one thread, which ends when there are none."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from focuscrawl.model.errors import UnavailableError


class Keeper:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._renewals: set[Callable[[], object]] = set()
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()

    @contextmanager
    def keeping(self, renew: Callable[[], object]) -> Iterator[None]:
        with self._lock:
            self._renewals.add(renew)
            if not self._thread or not self._thread.is_alive():
                self._thread = threading.Thread(target=self._run, name="claims", daemon=True)
                self._thread.start()
        try:
            yield
        finally:
            with self._lock:
                self._renewals.remove(renew)

    def _run(self) -> None:
        while True:
            time.sleep(self._seconds)
            with self._lock:
                if not (renewals := list(self._renewals)):
                    self._thread = None
                    return
            for renew in renewals:
                with suppress(UnavailableError):
                    renew()
