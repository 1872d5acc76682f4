"""Makes a task from pasted URLs or an uploaded spreadsheet, with no task file."""

import re
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from focuscrawl.manager import control
from focuscrawl.manager.cluster import BUILTIN_SPIDERS, Cluster
from focuscrawl.model.columns import slug
from focuscrawl.model.errors import InputError, redact
from focuscrawl.model.seeds import SeedFile
from focuscrawl.model.urls import host_of, mend
from focuscrawl.model.values import check_name
from focuscrawl.taskfile.files import is_seed_file, task_from
from focuscrawl.taskfile.seedfile import read_seed_file
from focuscrawl.web.schemas import Saved

Every = Literal["once", "hour", "day", "weekday", "week"]

MAX_NAME = 55  # leaves room for a number after it
_WEEKDAYS = {"day": "*", "weekday": "1-5", "week": "1"}


@dataclass
class Wish:
    """What the form asks for."""

    urls: str = ""
    name: str = ""
    every: Every = "once"
    at: str = "06:00"
    timezone: str = ""
    sheet: str = ""
    column: str = ""
    replace: bool = False


def add(cluster: Cluster, wish: Wish, filename: str, content: bytes) -> Saved:
    """A name that is taken is refused, unless the wish is to `replace` that task's seeds."""
    if bool(filename) == bool(wish.urls.strip()):
        both = ", not both" if filename else ""
        raise InputError(f"paste a URL or choose a spreadsheet{both}")
    seeds: dict[str, Any] = {"seeds": [], "seed_file": None}
    warnings: list[str] = []
    if filename:
        seeds["seed_file"], warnings = _read(filename, content, wish)
        usual = Path(seeds["seed_file"].path).stem
    else:
        seeds["seeds"] = _urls(wish.urls)
        usual = host_of(seeds["seeds"][0]).removeprefix("www.").replace(":", "-")
    taken = {entry.name for entry in cluster.ledger.tasks.entries()} | {*BUILTIN_SPIDERS}
    name = _name(wish, usual, taken)
    old = cluster.task(name).dump(slim=True) if name in taken else {"name": name}
    task = task_from(old | seeds | _schedule(wish), "the form")
    return Saved(name=task.name, new=control.add_task(cluster, task), warnings=warnings)


def _urls(text: str) -> list[str]:
    urls = []
    for word in re.split(r"[\r\n]+|[\s,;]+(?=https?://)|(?<=\S)\t", text):
        try:
            urls += [mend(word.strip())] if word.strip() else []
        except ValueError as error:
            raise InputError(f"{redact(word.strip())[:80]!r} can't be used: {error}") from None
    return list(dict.fromkeys(urls))


def _read(filename: str, content: bytes, wish: Wish) -> tuple[SeedFile, list[str]]:
    """The upload's own name is only shown. It is never a path."""
    shown = PureWindowsPath(filename).name[-200:]
    if not is_seed_file(shown):
        raise InputError(f"{shown!r} is not a spreadsheet; use .xlsx, .xls, .ods, .csv or .txt")
    stored = f"upload{Path(shown).suffix}"
    source = SeedFile(
        path=stored, sheet=wish.sheet.strip() or None, column=wish.column.strip() or None
    )

    def reworded(message: str) -> str:
        for key in ("sheet", "column"):
            message = message.replace(f"with `{key}` in a task file", f"under {key.capitalize()}")
        return shown + message.removeprefix(stored)

    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / stored).write_bytes(content)
        try:
            source, warnings = read_seed_file(source, Path(folder))
        except InputError as error:
            raise InputError(reworded(str(error))) from None
    return source.model_copy(update={"path": shown}), list(map(reworded, warnings))


def _name(wish: Wish, usual: str, taken: set[str]) -> str:
    if wish.name.strip():
        try:
            name = check_name("-".join(wish.name.split()))
        except ValueError as error:
            raise InputError(str(error)) from None
        if name in taken and not wish.replace:
            raise control.ConflictError(
                f"there is a task named {name!r} already; choose another name, or replace its seeds"
            )
        return name
    name = slug(usual) or "task"
    with suppress(ValueError):
        name = check_name(usual[:MAX_NAME])
    if wish.replace or name not in taken:
        return name
    return next(free for n in count(2) if (free := f"{name}-{n}") not in taken)


def _schedule(wish: Wish) -> dict[str, Any]:
    """Nothing for `once`, so that a task whose seeds are replaced keeps its own."""
    if wish.every == "once":
        return {}
    if not (at := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", wish.at.strip())):
        raise InputError("write the time like 06:00")
    hour = "*" if wish.every == "hour" else int(at[1])
    cron = f"{int(at[2])} {hour} * * {_WEEKDAYS.get(wish.every, '*')}"
    return {"schedule": {"cron": cron, "timezone": wish.timezone.strip() or "UTC"}}
