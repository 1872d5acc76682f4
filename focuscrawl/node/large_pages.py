"""Reads large pages and files in a process of their own, so that the node's other work goes on.

A thread wouldn't do: parsers hold the GIL and their own locks, a regex that hangs can be stopped
only in the main thread, and the memory of a large tree would stay with the node.
"""

import asyncio
import gc
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import IO, TYPE_CHECKING, Any, TypeVar

from focuscrawl.extract.files import is_file
from focuscrawl.extract.reading import Findings, Reading
from focuscrawl.model.errors import PageError
from focuscrawl.model.task import Task
from focuscrawl.stages.parser import reason_for

if TYPE_CHECKING:
    from focuscrawl.spiders.base import TaskSpider

# Each of these takes about a tenth of a second to read.
LARGE_BYTES, LARGE_FILE_BYTES, MANY_PARTS = 2 * 2**20, 16 * 1024, 10_000
IDLE_SECONDS = 15  # after which the process ends, and gives its memory back
SLICE = 1000  # links or drafts that are unpickled in one go
TURN_SECONDS = 0.02

T = TypeVar("T")


def is_large(body: bytes) -> bool:
    if len(body) < LARGE_FILE_BYTES:
        return False
    if len(body) > LARGE_BYTES or is_file(body) or body.startswith(b"\x1f\x8b"):
        return True
    mark = b'":' if body[:64].lstrip().startswith((b"{", b"[")) else b"<"
    return len(body) > 10 * MANY_PARTS and body.count(mark) > MANY_PARTS


async def in_turns(things: Iterable[T]) -> AsyncIterator[T]:
    """Lets the event loop run now and then while a long list is worked through."""
    until = time.monotonic() + TURN_SECONDS
    for thing in things:
        yield thing
        if time.monotonic() > until:
            await asyncio.sleep(0.001)  # at 0, the node's other threads would hardly get the GIL
            until = time.monotonic() + TURN_SECONDS


class LargePages:
    """One page at a time. `seconds` is the limit for each, or 0 for none."""

    def __init__(self, spider: type["TaskSpider"], seconds: float) -> None:
        self._spider, self._seconds = spider, seconds
        self._thread = ThreadPoolExecutor(1, "large pages")  # it alone uses the process's pipes
        self._process: subprocess.Popen[bytes] | None = None
        self._idle: asyncio.TimerHandle | None = None
        self._waiting = 0
        self._closed = False

    async def read(self, reading: Reading) -> Findings:
        """A page that is being read, or waits for that, when it is closed gets cancelled."""
        loop = asyncio.get_running_loop()
        if self._idle:
            self._idle.cancel()
        self._waiting += 1
        try:
            findings = None
            if not self._closed:
                findings = await loop.run_in_executor(self._thread, self._ask, reading)
        finally:
            self._waiting -= 1
        if self._closed or findings is None:
            raise asyncio.CancelledError
        if not self._waiting:
            self._idle = loop.call_later(IDLE_SECONDS, self._thread.submit, self._end)
        return findings

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        if self._idle:
            self._idle.cancel()
        if process := self._process:
            process.kill()
        self._thread.submit(self._end)
        self._thread.shutdown(wait=False)

    def _ask(self, reading: Reading) -> Findings | None:
        """Twice if the process dies, as that needn't be the page's doing."""
        request = self._spider, reading.task.dump(slim=True), reading.page, reading.links_only
        for _ in range(2):
            if self._closed:
                return None
            process = self._process = self._process or self._start()
            assert process.stdin and process.stdout
            try:
                _send(process.stdin, request)
                return _receive_findings(process.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                self._end()
        return Findings(error="reading the page crashed its process twice")

    def _start(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(self._seconds)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},  # scrapyd adds an egg
            start_new_session=True,  # Ctrl-C is for the node, which ends it
        )

    def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def _send(pipe: IO[bytes], value: object) -> None:
    pickle.dump(value, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _long_lists(findings: Findings) -> list[list[Any]]:
    return [findings.drafts, findings.listing.links if findings.listing else []]


def _send_findings(pipe: IO[bytes], findings: Findings) -> None:
    """In slices, as unpickling holds the node's GIL."""
    wholes = [list(part) for part in _long_lists(findings)]
    for part in _long_lists(findings):
        part.clear()
    _send(pipe, findings)
    for whole in wholes:
        for at in range(0, len(whole), SLICE):
            _send(pipe, whole[at : at + SLICE])
        _send(pipe, [])


def _receive_findings(pipe: IO[bytes]) -> Findings:
    findings: Findings = pickle.load(pipe)  # from our own child, and never from a site
    for part in _long_lists(findings):
        while some := pickle.load(pipe):
            part += some
    return findings


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """As the watchdog's, but in CPU time: nothing here blocks, and it holds no other work up."""

    def interrupt(*_: object) -> None:
        raise PageError(f"reading the page took more than {seconds:g} s")

    signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 1)
    signal.setitimer(signal.ITIMER_PROF, seconds and max(3 * seconds, 5))  # it ends the process
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.setitimer(signal.ITIMER_PROF, 0)


def _findings(spider: "TaskSpider", reading: Reading, seconds: float) -> Findings:
    findings = Findings()
    try:
        with _time_limit(seconds):
            findings.listing = spider.links_by_rules(reading)
            if not reading.links_only:
                findings.drafts = spider.drafts_by_rules(reading)
                findings.closed = reading.closed
    except Exception as error:
        findings.error = reason_for(error, reading.link.url)
    return findings


def _serve(seconds: float) -> None:
    """Until the node closes the pipe, or dies."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints mustn't get among them
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            spider, task, page, links_only = pickle.load(sys.stdin.buffer)
            reading = Reading(Task.model_validate(task), page)
            reading.links_only = links_only
            _send_findings(answers, _findings(spider(), reading, seconds))


if __name__ == "__main__":
    gc.set_threshold(50_000)
    _serve(float(sys.argv[1]))
