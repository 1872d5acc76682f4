"""A task as text to edit, and back. Its secrets are neither shown nor lost on the way."""

import re
from collections.abc import Iterator
from typing import Any

from focuscrawl.manager import control
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.problems import Key, Problem, TaskFileError
from focuscrawl.model.secrets import MASK, masked, unmasked
from focuscrawl.model.task import Task
from focuscrawl.taskfile.files import dump_task, parse_task, task_from
from focuscrawl.taskfile.yamltext import Document, key_text
from focuscrawl.web.schemas import Saved

LABEL = "task"

_MASKED = re.compile(rf"(?:^|[:=/]){re.escape(MASK)}(?:$|[@&;])")
_ORPHAN = f"{MASK} stands for a saved secret only while its entry is unchanged; write it out"


def text_of(task: Task) -> str:
    return dump_task(masked(task.dump(slim=True)))


def read(text: str, previous: Task | None) -> tuple[Task, list[str]]:
    task, warnings = parse_task(text, LABEL, None, previous=previous)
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
    return Saved(name=task.name, new=control.add_task(cluster, task), warnings=warnings)


def save(cluster: Cluster, name: str, text: str) -> Saved:
    """Update the task of that name, or add it."""
    task, warnings = read(text, cluster.ledger.tasks.get(name))
    if task.name != name:
        raise _refusal(text, [("name",)], f"should be {name!r}, as in the address")
    return Saved(name=task.name, new=control.add_task(cluster, task), warnings=warnings)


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
