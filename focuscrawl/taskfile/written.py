"""A task's file as its author wrote it, with its comments and layout and without its secrets."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from focuscrawl.model.errors import redact
from focuscrawl.model.secrets import MASK, masked
from focuscrawl.model.seeds import FILE_CONTENT
from focuscrawl.model.task import Task
from focuscrawl.taskfile.files import dump_task
from focuscrawl.taskfile.yamltext import Document, YamlError

MIN_SECRET = 6  # a shorter one is too likely to be an ordinary word in a comment

_COMMENT = re.compile(r"(?<!\S)#.*")
_ANCHOR = re.compile(r"&\S+\s+|")
# A setting that is commented out: one word after its key, which a sentence isn't.
_OLD_SECRET = re.compile(
    r"""((?:authorization|cookies?|passw(?:or)?d|pwd|secret|token|api[-_]?key|session)["']?: +)"""
    r"""(?:"[^"]*"|'[^']*'|(?:\w+ )?\$\{\w+\}|(?:bearer |basic )?[^\s,}]+(?:; \S+)*)"""
    r"(?=\s*(?:$|[,}#]))",
    re.IGNORECASE,
)
_OLD_ADDRESS = re.compile(r"""(\b(?:webhook|to): +["'\[]*\w+://)[^\s"'\]]+""")


def as_written(task: Task, text: str | None) -> str:
    """A file for the task, with `***` for each secret, that keeps as much of `text` as it can.

    The text may be older than the task. A top-level key that no longer says what the task does is
    written anew, below its comments. No comment is ever dropped.
    """
    wanted = masked(task.dump(slim=True))
    plain = dump_task(wanted)
    if not text:
        return plain
    try:
        document = Document(text.removeprefix("\ufeff").replace("\r\n", "\n"))
        document = Document(_without_secrets(document, task))
    except YamlError:
        return plain
    current = Document(plain).data
    meaning = _meaning(current)
    if meaning and _meaning(document.data) == meaning:
        return document.text
    with suppress(YamlError):
        stale = [
            key
            for key in {**document.data, **current}
            if _meaning(_with_key(current, document.data, key)) != meaning
        ]
        updated = Document(_rewritten(document, stale, wanted))
        if meaning and not updated.problems and _meaning(updated.data) == meaning:
            return updated.text
    return "".join(f"{comment[0]}\n" for comment in _comments(document)) + plain


def _with_key(data: dict[str, Any], other: dict[str, Any], key: str) -> dict[str, Any]:
    return {name: value for name, value in data.items() if name != key} | (
        {key: other[key]} if key in other else {}
    )


def _meaning(data: Any) -> dict[str, Any] | None:
    """Equal for two ways to write one task. None if it is no task."""
    try:
        meaning = Task.model_validate(data, context={"folder": None}).dump()
    except ValidationError:
        return None
    for key in FILE_CONTENT:
        (meaning.get("seed_file") or {}).pop(key, None)
    return meaning


def _comments(document: Document) -> Iterator[re.Match[str]]:
    """A # inside a value starts none."""
    pieces, at = [], 0
    for start, end in sorted(set(document.spans.values())):
        value = document.text[start:end]
        if value.startswith(("|", ">")):  # a comment may follow the sign
            start += len(value.partition("\n")[0])
        pieces += [document.text[at:start], document.text[start:end].replace("#", "_")]
        at = end
    return _COMMENT.finditer("".join(pieces) + document.text[at:])


def _without_secrets(document: Document, task: Task) -> str:
    dumped = task.dump(slim=True) | {"seed_file": None}
    masks = dict(_masks(dumped, masked(dumped)))
    secrets = sorted({part for value in masks for part in _parts(value)}, key=len, reverse=True)
    comments = {found.span(): _clean_comment(found[0], secrets) for found in _comments(document)}
    text, edits = document.text, dict(comments)
    for key, (start, end) in document.spans.items():
        value = document.data
        with suppress(LookupError, TypeError):
            for part in key:
                value = value[part]
            shown = masked(value, tuple(part for part in key if isinstance(part, str)))
            if shown != value and value not in masks.values():
                old = text[start:end]
                anchor = _ANCHOR.match(old)
                inside = "".join(f"  {c}" for (at, _), c in comments.items() if start < at < end)
                ending = old[len(old.rstrip()) :]
                edits[start, end] = f"{anchor and anchor[0]}{_quoted(shown)}{inside}{ending}"
    pieces, at = [], 0
    for (start, end), new in sorted(edits.items()):
        if start >= at:
            pieces += [text[at:start], new]
            at = end
    return "".join(pieces) + text[at:]


def _quoted(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def _masks(value: Any, shown: Any) -> Iterator[tuple[str, str]]:
    """Each value that holds a secret, and how it is shown."""
    if isinstance(value, dict):
        value, shown = list(value.values()), list(shown.values())
    if isinstance(value, list):
        for pair in zip(value, shown, strict=True):
            yield from _masks(*pair)
    elif value != shown:
        yield value, shown


def _parts(secret: str) -> list[str]:
    """Itself, its token without a scheme, and its password without a URL."""
    parts = secret, secret.rpartition(" ")[2], *re.findall(r":([^:/@]+)@", secret)
    return [part for part in parts if len(part) >= MIN_SECRET]


def _clean_comment(comment: str, secrets: list[str]) -> str:
    for secret in secrets:
        comment = comment.replace(secret, MASK)
    comment = _OLD_SECRET.sub(lambda m: m[0] if "${" in m[0] else f'{m[1]}"{MASK}"', comment)
    return redact(_OLD_ADDRESS.sub(rf"\1{MASK}", comment))


def _rewritten(document: Document, stale: list[str], wanted: dict[str, Any]) -> str:
    lines = [f"{line}\n" for line in document.text.removesuffix("\n").split("\n")]
    comments = {
        document.text.count("\n", 0, comment.start()): f"{comment[0]}\n"
        for comment in _comments(document)
    }
    starts = {key[0]: line - 1 for key, line in document.lines.items() if len(key) == 1}
    for key in stale:
        new = dump_task({key: wanted[key]}) if key in wanted else ""
        if key not in starts:
            lines.append(new)
            continue
        start = starts[key]
        end = min((line for line in starts.values() if line > start), default=None)
        end = end or document.text.removesuffix("\n").count("\n") + 1
        while end > start + 1 and lines[end - 1].startswith(("#", "\n")):
            end -= 1  # these head the next key
        lines[start:end] = [comments.get(line, "") for line in range(start, end)]
        lines[end - 1] += new
    return "".join(lines)
