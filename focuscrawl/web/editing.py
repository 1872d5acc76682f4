"""A task as text to edit, and back. Its secrets are neither shown nor lost on the way."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from focuscrawl.manager import control
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.problems import Key, Problem, TaskFileError
from focuscrawl.model.secrets import MASK, unmasked
from focuscrawl.model.task import Task
from focuscrawl.spiders import traits_of
from focuscrawl.taskfile.files import parse_task, task_from
from focuscrawl.taskfile.written import as_written
from focuscrawl.taskfile.yamltext import Document, key_text
from focuscrawl.web.errors import NotFoundError
from focuscrawl.web.schemas import Saved

LABEL = "task"

_MASKED = re.compile(rf"(?:^|[:=/]){re.escape(MASK)}(?:$|[@&;])")
_ORPHAN = f"{MASK} stands for a saved secret only while its entry is unchanged; write it out"


class Opened(NamedTuple):
    text: str
    version: str  # for `save`


def text_of(task: Task, written: str | None = None) -> str:
    return as_written(task, written)


def open_task(cluster: Cluster, name: str) -> Opened:
    """The saved task's file, with its comments."""
    cluster.entry(name)
    if (saved := cluster.ledger.tasks.versioned(name)) is None:
        raise NotFoundError(f"the task {name!r} has just been removed")
    return Opened(text_of(saved.task, saved.written), saved.version)


def read(text: str, previous: Task | None) -> tuple[Task, list[str]]:
    task, warnings = parse_task(text, LABEL, None, previous=previous, traits_of=traits_of)
    before = previous.dump() if previous else {}
    data = unmasked(task.dump(), before)
    saved = {value for _, value in _masks(before)}
    if orphans := [key for key, value in _masks(data) if value not in saved]:
        raise _refusal(text, orphans, _ORPHAN)
    if previous and previous.name != task.name:
        raise _refusal(text, [("name",)], f"this is {previous.name!r}; a task can't be renamed")
    warnings = [re.sub(rf"^{LABEL}:(\d+)", r"line \1", warning) for warning in warnings]
    return task_from(data, LABEL), warnings


def add(cluster: Cluster, text: str) -> Saved:
    task, warnings = read(text, None)
    if any(not entry.builtin for entry in cluster.ledger.tasks.entries(task.name)):
        raise control.ConflictError(f"there is a task named {task.name!r} already")
    return Saved(name=task.name, new=control.add_task(cluster, task, text), warnings=warnings)


def save(cluster: Cluster, name: str, text: str, version: str | None = None) -> Saved:
    """Update the task of that name, or add it. With the `version` that the text was made from, a
    task that has changed or gone since then is a conflict."""
    saved = cluster.ledger.tasks.versioned(name)
    if version is not None and not (saved and saved.version == version):
        what = "was saved by someone else" if saved else "was removed"
        raise control.ConflictError(f"the task {name!r} {what} after this text was opened")
    task, warnings = read(text, saved.task if saved else None)
    if task.name != name:
        raise _refusal(text, [("name",)], f"should be {name!r}, as in the address")
    new = control.add_task(cluster, task, text, version)
    return Saved(name=task.name, new=new, warnings=warnings)


def _masks(value: Any, key: Key = ()) -> Iterator[tuple[Key, str]]:
    """The texts that look masked. Rules hold no secrets, and may hold stars."""
    if isinstance(value, str) and _MASKED.search(value):
        yield key, value
    elif isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            if key or name not in ("list", "detail", "follow", "block_text", "sites"):
                yield from _masks(item, (*key, name))


def _refusal(text: str, keys: list[Key], message: str) -> TaskFileError:
    lines = Document(text.removeprefix("\ufeff"))
    return TaskFileError(LABEL, [Problem(lines.line_of(k), key_text(k), message) for k in keys])
