"""Finds and loads the board files: the bundled ones, and the user's own."""

import os
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from focuscrawl.model.charset import decode_file
from focuscrawl.model.config import Config
from focuscrawl.model.errors import InputError, PageError
from focuscrawl.model.resources import Resource, data_folder, files_in

if TYPE_CHECKING:
    from focuscrawl.extract.boards.spec import Board

FOLDER_VARIABLE = "FOCUSCRAWL_BOARDS"
_BUNDLED = data_folder("extract/boards/platforms")
_WORDS = re.compile(r"^(hosts|clues): \[(.*)\]$", re.MULTILINE)


class Entry(NamedTuple):
    """Enough of a board file to tell that a URL or a page is none of its business."""

    path: Resource
    hosts: tuple[str, ...]
    clues: tuple[bytes, ...]

    @property
    def board(self) -> "Board":
        return _load(self.path)


@cache
def entries() -> dict[str, Entry]:
    """By name, the user's first. Raises InputError for a file of theirs that is wrong."""
    found = {}
    for path in _own_files():
        own = _load(path)
        clues = own.clues or ("",) * bool(own.marks)  # the empty text is in any URL or page
        hosts = tuple(host.lower() for host in own.hosts) or ("",)
        found[path.stem] = Entry(path, hosts, tuple(map(str.encode, clues)))
    for name, file in files_in(_BUNDLED, ".yaml").items():
        # Parsing them all would add a third of a second to each command.
        words = {key: text.split(", ") for key, text in _WORDS.findall(file.read_text("utf-8"))}
        marked = tuple(map(str.encode, words.get("clues", ())))
        found.setdefault(name, Entry(file, tuple(words.get("hosts", ())), marked))
    return found


@cache
def host_pattern() -> re.Pattern[str]:
    """Matches where any platform's `hosts` do."""
    hosts = (host for entry in entries().values() for host in entry.hosts)
    return re.compile("|".join(map(re.escape, hosts)))


def forget() -> None:
    """Have the files read again."""
    for cached in (entries, host_pattern, _load):
        cached.cache_clear()


def board_named(name: str) -> "Board":
    if name not in entries():
        raise PageError(
            f"this node has no rules for the hosted board {name!r}; "
            f"if it is your own, set {FOLDER_VARIABLE} on every node"
        )
    return entries()[name].board


def _own_files() -> list[Path]:
    named = os.environ.get(FOLDER_VARIABLE)
    folder = Path(named).expanduser() if named else Config.from_env().home / "boards"
    if not (named or folder.is_dir()):
        return []
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"the folder of boards {folder} can't be read: {error.strerror}") from None
    return [p for p in paths if p.suffix.lower() in (".yaml", ".yml") and p.name[0] not in ".~"]


@cache
def _load(path: Resource) -> "Board":
    from pydantic import ValidationError

    from focuscrawl.extract.boards.spec import Board

    data, bundled = _parse(path), str(path) == str(_BUNDLED / path.name)
    place: tuple[str, ...] = ()
    try:
        board = Board.model_validate(data | {"name": Path(path.name).stem, "bundled": bundled})
        for name, step in () if bundled else board.steps.items():
            place = ("steps", name)
            step.rules(dict.fromkeys(board.blanks, "x"))
    except ValidationError as error:
        first = error.errors()[0]
        keys = (*place, *map(str, first["loc"]))
        keys = keys[2:] if keys[:1] == ("steps",) and "steps" not in data else keys
        reason = "there is no such key" if first["type"] == "extra_forbidden" else first["msg"]
        parts = (str(path), ".".join(keys), reason.removeprefix("Value error, "))
        raise InputError(": ".join(filter(None, parts))) from None
    except TypeError:
        raise InputError(f"{path}: `values` must be a mapping, and `sublists` a list") from None
    return board


def _parse(path: Resource) -> dict[str, Any]:
    from ruamel.yaml import YAML, YAMLError

    try:
        data = YAML(typ="safe").load(decode_file(path.read_bytes())[0])
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}") from None
    except (YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        reason = getattr(error, "problem", None) or "it isn't text"
        raise InputError(f"{path}{line}: not valid YAML: {reason}") from None
    if not isinstance(data, dict):
        raise InputError(f"{path}: a board file is a mapping, with `urls`, `request` and `list`")
    return data
