"""Reads and writes task files. Run as a module, it writes docs/task.schema.json."""

import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML, SafeRepresenter

from focuscrawl.model.charset import decode_file
from focuscrawl.model.columns import slug
from focuscrawl.model.errors import InputError
from focuscrawl.model.problems import (
    REQUIRED,
    UNKNOWN_KEY,
    Key,
    Problem,
    TaskFileError,
    explain,
    nearest,
)
from focuscrawl.model.record import JOB_FIELDS, RAW_JOB_FIELDS
from focuscrawl.model.rules import Rule
from focuscrawl.model.seeds import FILE_CONTENT, SeedFile
from focuscrawl.model.task import Task
from focuscrawl.model.traits import BUILT_IN, TraitsOf
from focuscrawl.model.values import check_name
from focuscrawl.taskfile.schema import SEED_KEYS, Shape, task_schema
from focuscrawl.taskfile.seedfile import read_seed_file
from focuscrawl.taskfile.yamltext import Document, YamlError, key_text

__all__ = ["Problem", "TaskFileError", "dump_task", "load_task", "parse_task", "task_schema"]

Stored = Callable[[str], Task | None]

MAX_FILE_BYTES = 8 * 1024 * 1024
_TOO_LARGE = "larger than 8 MiB; put a long list of URLs in a seed_file"
_NO_SEEDS = f"a task needs one of {', '.join(SEED_KEYS)}"
_SEED_FILES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".csv", ".tsv", ".txt")
_NAME_KEY = re.compile(r'^ *name: |[{,]\s*"name" ?:', re.MULTILINE)  # of a task saved as .txt
_JOB_NAMES = {*RAW_JOB_FIELDS, *JOB_FIELDS}
_NO_SPACE = "a key needs a colon and a space after it"
# What people who know Scrapy, or guess, write for our keys.
_SYNONYMS = {
    "start_urls": "seeds",
    "urls": "seeds",
    "url": "seeds",
    "download_delay": "delay",
    "depth_limit": "max_depth",
    "end": "stop",
    "tz": "timezone",
    "data": "form",
    "params": "form",
    "formdata": "form",
}


def load_task(
    path: Path | str,
    *,
    name: str | None = None,
    stored: Stored = lambda name: None,
    traits_of: TraitsOf = BUILT_IN.get,
) -> tuple[Task, list[str]]:
    """The task in a file, and warnings. Raises TaskFileError with all that is wrong.

    A seed file alone is a task too, called `name` or after the file. If a `stored` task of that
    name reads a file of this name, it keeps its settings.
    """
    path = Path(path)
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        problem = Problem(None, "", f"can't be read: {error.strerror}")
        raise TaskFileError(str(path), [problem]) from None
    if _holds_seeds(path, data):
        return _task_of_seed_file(path, name, stored)
    if len(data) > MAX_FILE_BYTES:
        raise TaskFileError(str(path), [Problem(None, "", _TOO_LARGE)])
    text, guess = decode_file(data)
    task, warnings = parse_task(text, str(path), path.parent, traits_of=traits_of)
    if guess:
        warnings.insert(0, f"{path}: not UTF-8, so it was read as {guess}")
    return task, warnings


def text_of_file(path: Path | str) -> str | None:
    """Of a task file that `load_task` has read. None for a seed file, and for a pipe."""
    if not Path(path).is_file():
        return None
    with Path(path).open("rb") as file:
        data = file.read(MAX_FILE_BYTES)
    return None if _holds_seeds(Path(path), data) else decode_file(data)[0]


def _holds_seeds(path: Path, data: bytes) -> bool:
    return is_seed_file(path) and not _NAME_KEY.search(decode_file(data[:65536])[0])


def is_seed_file(path: Path | str) -> bool:
    return Path(path).suffix.lower() in _SEED_FILES


def _task_of_seed_file(path: Path, name: str | None, stored: Stored) -> tuple[Task, list[str]]:
    source = SeedFile(path=path.name)
    if name is None:
        name = slug(path.stem) or "seeds"
        with suppress(ValueError):
            name = check_name(path.stem)
        old = stored(name)
        if old and not (old.seed_file and Path(old.seed_file.path).stem == path.stem):
            raise InputError(f"the task {name!r} has other seeds; give this file another name")
    old = stored(name)
    if old and old.seed_file and Path(old.seed_file.path).name == path.name:
        source = old.seed_file.model_copy(update={"path": path.name})
    source, warnings = read_seed_file(source, path.parent)
    data = old.dump(slim=True) if old else {"name": name}
    return task_from(data | {"seed_file": source}, str(path)), warnings


def parse_task(
    text: str,
    label: str,
    folder: Path | None,
    *,
    previous: Task | None = None,
    traits_of: TraitsOf = BUILT_IN.get,
) -> tuple[Task, list[str]]:
    """Like `load_task`, for text. Paths are relative to `folder`; with None, no file is read.

    Then a `seed_file` is accepted only if the `previous` task has the same, and keeps its rows.
    """
    if len(text) > MAX_FILE_BYTES:
        raise TaskFileError(label, [Problem(None, "", _TOO_LARGE)])
    try:
        document = Document(text.removeprefix("\ufeff"))
    except YamlError as error:
        raise TaskFileError(label, [error.problem]) from None
    data = document.data
    if not isinstance(data, dict):
        what = "the file is empty" if data is None else "this is not a task"
        message = f"{what}; a task has lines such as `name: acme` and `seeds: [URL]`"
        raise TaskFileError(label, [Problem(1, "", message)])

    found: list[tuple[Key, str]] = []
    warnings: list[str] = []
    try:
        warnings += _read_seed_file(data, folder, previous)
    except InputError as error:
        found.append((("seed_file",), str(error)))
    task = None
    try:
        task = Task.model_validate(data, context={"folder": folder, "traits_of": traits_of})
    except ValidationError as error:
        found += explain(error)
    if not any(data.get(key) for key in SEED_KEYS) and not any(
        k[:1] == ("seed_file",) for k, _ in found
    ):
        found.append((("seeds",), _NO_SEEDS))
    problems = document.problems + [_placed(*problem, document) for problem in _with_hints(found)]
    if problems or task is None:
        raise TaskFileError(label, problems)
    if "bloom" in data and task.dedup != "bloom":
        line = document.line_of(("bloom",))
        warnings.append(f"{label}:{line}: bloom: has no effect without `dedup: bloom`")
    spider = unicodedata.normalize("NFKC", task.spider)
    if (close := nearest(spider, BUILT_IN)) and not traits_of(task.spider):
        line = document.line_of(("spider",))
        warnings.append(f"{label}:{line}: spider: not a built-in one; did you mean {close!r}?")
    for host in _idle_sites(task) if task.sites else ():
        line = document.line_of(("sites", host))
        warnings.append(f"{label}:{line}: sites.{host}: has no effect, as no seed is on this host")
    for key, meant in _mistyped_fields(task, document, traits_of):
        warnings.append(
            f"{label}:{document.line_of(key)}: {key_text(key)}: not one of a job's fields, so it "
            f"becomes a column of its own; did you mean {meant!r}?"
        )
    return task, warnings


def _mistyped_fields(
    task: Task, document: Document, traits_of: TraitsOf
) -> Iterator[tuple[Key, str]]:
    """Rules for fields whose names are a slip of the finger away from a job's."""
    for key in document.lines:
        if key[-3:-1] not in (("list", "fields"), ("detail", "fields")) or key[-1] in _JOB_NAMES:
            continue
        typed = str(key[-1]).lower()
        meant = nearest(typed, RAW_JOB_FIELDS)
        if not meant or (*key[:-1], meant) in document.lines or typed[0] != meant[0]:
            continue
        # One letter too many, too few or wrong, or some in the wrong order.
        extra, lacking = Counter(typed) - Counter(meant), Counter(meant) - Counter(typed)
        if max(extra.total(), lacking.total()) > 1:
            continue
        if (spider := traits_of(task.spider)) and spider.collects_jobs:
            yield key, meant


def task_from(data: dict[str, Any], label: str) -> Task:
    """A task that code describes, with errors worded as for a file. It needs no seeds."""
    try:
        return Task.model_validate(data, context={"folder": None})
    except ValidationError as error:
        problems = [Problem(None, ".".join(map(str, key)), text) for key, text in explain(error)]
        raise TaskFileError(label, problems) from None


def _read_seed_file(data: dict[str, Any], folder: Path | None, previous: Task | None) -> list[str]:
    """Put the file's rows into the data, and return the warnings."""
    source = None
    with suppress(ValidationError):  # the task's own validation reports it
        source = SeedFile.model_validate(data.get("seed_file"))
    if source is None:
        return []
    if given := sorted(FILE_CONTENT & source.model_fields_set):
        raise InputError(f"`{given[0]}` can't be given here; list URLs under `seeds`")
    warnings: list[str] = []
    old = previous.seed_file if previous else None
    if folder is not None:
        data["seed_file"], warnings = read_seed_file(source, folder)
    elif old and all(
        getattr(old, key) == value for key, value in source if key not in FILE_CONTENT
    ):
        data["seed_file"] = old
    else:
        raise InputError("no file can be read from here; list the URLs under `seeds`")
    return warnings


def _idle_sites(task: Task) -> list[str]:
    """The keys of `sites` that no source is on."""
    urls = [*task.seed_urls, *(task.seed_file.urls if task.seed_file else ()), *task.sitemaps]
    urls += [*task.feeds, *(search.url for search in task.searches)]
    urls += [task.id_range.url] if task.id_range else []
    used = {task.site_of(url if "://" in url else f"https://{url}") for url in urls}
    return [host for host in task.sites if host not in used]


def _placed(key: Key, message: str, document: Document) -> Problem:
    """The problem under its key as written, without the parts that a short form stands for."""
    written: Key = ()
    absent = message in (REQUIRED, _NO_SEEDS)
    for part in key[:-1] if absent else key:
        if (*written, part) in document.lines:
            written += (part,)
    line = document.line_of(written)
    if absent:
        written += key[-1:]
    elif message == _NO_SPACE:  # the rest of such a key is a value, and may be a secret
        written = (*written[:-1], re.split("[:：= ]", str(key[-1]))[0])
    return Problem(line, key_text(written), message)


def _with_hints(found: list[tuple[Key, str]]) -> Iterator[tuple[Key, str]]:
    meant: set[Key] = set()
    for key, message in found:
        if message != UNKNOWN_KEY:
            continue
        shape, typed = Shape(), str(key[-1])
        for part in key[:-1]:
            shape = shape.item() if isinstance(part, int) else shape.key(part)
        names = shape.names()
        word = _SYNONYMS[typed] if _SYNONYMS.get(typed) in names else typed
        homes = [n for n in names if _SYNONYMS.get(typed, typed) in shape.key(n).names()]
        close = nearest(word, names)
        if re.match(r"[\w-]+[:：=]", typed) or (" " in typed and not close):
            yield key, _NO_SPACE
        elif key[1:] and typed in Shape().names() and not close:
            yield key, f"{message} here; it belongs at the top, with no indent"
        elif close and (len(homes) != 1 or word == close or close.startswith(typed)):
            meant.add((*key[:-1], close))
            yield key, f"{message}; did you mean {close!r}?"
        elif homes:
            yield key, f"{message} here; {_SYNONYMS.get(typed, typed)!r} belongs under {homes[0]!r}"
        else:
            yield key, f"{message}; the keys here are {', '.join(names)}"
    if meant & {(name,) for name in SEED_KEYS}:
        meant.add(("seeds",))
    for key, message in found:
        # A mistyped key is one problem, not a missing key as well.
        absent = message in (REQUIRED, _NO_SEEDS)
        if message != UNKNOWN_KEY and not (absent and key in meant):
            yield key, message


class _Representer(SafeRepresenter):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, text: str) -> Any:
        style = None
        if not text.isprintable() or "\ufffd" in text:
            style = '"'
        elif re.fullmatch(r"[-+.:\deE]+|true|false|yes|no|on|off", text, re.IGNORECASE):
            style = "'"  # for readers of YAML 1.1 too
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Representer.add_representer(str, _Representer.represent_str)


def dump_task(task: Task | dict[str, Any]) -> str:
    """The task as YAML that parses back, without defaults and with any secret that it holds."""
    data = task.dump(slim=True) if isinstance(task, Task) else dict(task)
    if isinstance(source := data.get("seed_file"), dict):
        source = {key: value for key, value in source.items() if key not in FILE_CONTENT}
        data["seed_file"] = source["path"] if list(source) == ["path"] else source
    data = _with_short_rules(data)
    if isinstance(sites := data.get("sites"), dict):
        data["sites"] = {host: _with_short_rules(site) for host, site in sites.items()}
    yaml, out = YAML(typ="safe", pure=True), io.StringIO()
    yaml.Representer, yaml.default_flow_style, yaml.width = _Representer, False, 10**6
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(data, out)
    return out.getvalue().replace("\ufffd", "\\uFFFD")  # bare, it reads as a damaged file


def _with_short_rules(data: dict[str, Any]) -> dict[str, Any]:
    data = dict(data)
    for section in ("list", "detail"):
        if isinstance(rules := data.get(section), dict):
            data[section] = {
                key: {name: _short(rule) for name, rule in value.items()}
                if key == "fields" and isinstance(value, dict)
                else _short(value)
                for key, value in rules.items()
            }
    return data


def _short(rule: Any) -> Any:
    """A rule that is only a selector, as the text that it was written as."""
    if isinstance(rule, dict) and len(rule) == 1:
        ((kind, selector),) = rule.items()
        text = f"json:{selector}" if kind == "jmespath" else selector
        with suppress(ValidationError):
            if Rule.model_validate(text).model_dump(exclude_defaults=True) == rule:
                return text
    return rule


def schema_text() -> str:
    return json.dumps(task_schema(), indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    target = Path("docs/task.schema.json")
    target.write_text(schema_text(), encoding="utf-8")
    print(f"wrote {target}")
