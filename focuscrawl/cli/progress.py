"""Shows a run's progress on stderr, and its result."""

import sys
import time
from typing import Any, Self

from focuscrawl.cli.common import safe, say
from focuscrawl.model.plural import counted

PLAIN_EVERY = 5  # seconds between lines, when stderr is no terminal


def counts(status: dict[str, Any]) -> str:
    return ", ".join(counted(status[f"{noun}s"], noun) for noun in ("page", "record", "failure"))


def has_failed(status: dict[str, Any]) -> bool:
    return status["state"] != "finished" or not status["pages"]


def sources_line(status: dict[str, Any]) -> str:
    """Such as "27 sources: 24 complete, 2 partial, 1 blocked"."""
    from focuscrawl.manager.sources.report import summary

    total = sum(status["sources"].values())
    return f"{counted(total, 'source')}: {summary(status['sources'])}"


def tell_result(status: dict[str, Any]) -> None:
    from focuscrawl.model.source import SourceOutcome

    changes = ", ".join(f"{n:,} {change}" for change, n in status["changes"].items() if n)
    task, state = status["task"], status["state"] + (" (suspect)" if status["suspect"] else "")
    say(f"{task} {state}: {counts(status)}" + (f" ({changes})" if changes else ""))
    for warning in status["warnings"]:
        say(f"warning: {warning}")
    if status["suspect"]:
        say(f"What is suspect keeps its records. If the drop is real: focuscrawl accept {task}")
    if status["failures"]:
        say(f"To see what failed: focuscrawl failed {task}")
    if not all(SourceOutcome(outcome).sound for outcome in status["sources"]):
        say(f"For each source's reason, and what to do: focuscrawl sources {task}")
    if status["sources"]:
        say(sources_line(status))


class Progress:
    def __init__(self, task: str) -> None:
        self.task = task
        self._bar: Any = None
        self._last_line = time.monotonic() - PLAIN_EVERY + 1
        self._first_seen: dict[str, float] = {}
        self._told: set[str] = set()

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            from rich import progress
            from rich.console import Console

            self._bar = progress.Progress(
                progress.SpinnerColumn(),
                progress.TextColumn("{task.fields[name]}", markup=False, style="bold"),
                progress.BarColumn(),
                progress.TextColumn("{task.description}", markup=False),
                progress.TimeElapsedColumn(),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._row = self._bar.add_task("starting", name=safe(self.task), total=None)
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def show(self, status: dict[str, Any]) -> None:
        now = time.monotonic()
        text = f"{counts(status)}, {status['queued']:,} queued"
        text += " (paused)" if status["state"] == "paused" else ""
        if self._bar:
            done = status["crawler"].get("totalCnt", 0)
            total = done + status["queued"] or None
            self._bar.update(self._row, description=text, completed=done, total=total)
        elif now - self._last_line >= PLAIN_EVERY:
            self._last_line = now
            say(f"{self.task}: {text}")
        # "No node" is true for a moment while one starts, so a warning must last to be shown.
        self._first_seen = {w: self._first_seen.get(w, now) for w in status["warnings"]}
        for warning, since in self._first_seen.items():
            if now - since > 2 * PLAIN_EVERY and warning not in self._told:
                self._told.add(warning)
                say(f"warning: {warning}")
