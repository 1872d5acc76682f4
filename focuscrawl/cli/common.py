"""What commands share: the cluster, and output in which crawled text stays text."""

import json
import re
import signal
import sys
import threading
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from focuscrawl.model.errors import redact

if TYPE_CHECKING:
    from focuscrawl.manager.cluster import Cluster

TaskName = Annotated[str, typer.Argument(metavar="TASK", help="The task's name.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def open_cluster() -> "Cluster":
    from focuscrawl.manager.cluster import Cluster
    from focuscrawl.model.config import Config

    return Cluster(Config.from_env())


def safe(text: object) -> str:
    """No passwords, and nothing that a terminal would obey."""
    return _CONTROL.sub("\ufffd", redact(str(text)))


def say(text: object) -> None:
    """Progress and remarks go to stderr."""
    print(safe(text), file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False), flush=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns, with numbers on the right."""
    from rich.cells import cell_len

    rows = list(rows)
    numeric = [any(type(row[n]) is int for row in rows) for n in range(len(headings))]
    cells = [list(headings)] + [
        [f"{cell:,}" if type(cell) is int else " ".join(safe(cell or "-").split()) for cell in row]
        for row in rows
    ]
    widths = [max(cell_len(line[n]) for line in cells) for n in range(len(headings))]

    def pad(text: str, n: int) -> str:
        gap = " " * (widths[n] - cell_len(text))
        return gap + text if numeric[n] else text + gap

    return "\n".join("  ".join(pad(c, n) for n, c in enumerate(line)).rstrip() for line in cells)


def on_signals() -> threading.Event:
    """An event that Ctrl-C, SIGTERM or a closed terminal sets."""
    stop = threading.Event()

    def handle(*_: object) -> None:
        # In a thread: the main one may hold the event's lock just now.
        threading.Thread(target=stop.set).start()

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) is not signal.SIG_IGN:  # nohup
            signal.signal(number, handle)
    return stop
