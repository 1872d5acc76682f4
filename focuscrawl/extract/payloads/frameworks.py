"""The JSON values in a page's scripts, with Next.js's and Nuxt's own encodings undone.

Nothing is run. A value that is referred to twice is shared, and never holds itself.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from focuscrawl.extract.document import Document
from focuscrawl.extract.loose_json import loads, read_value, values_in

MAX_TEXT = 8_000_000
MAX_DEPTH = 80

# Data with no key for a title holds no job, and most scripts are code.
_TITLED = re.compile(
    r"""(?:itle|ame|itel|itre|[ií]tulo|itolo|osition|role|poste|text)\\{0,3}["']?\s?[:=]"""
)
_IN_ATTRIBUTES = (
    "[data-props], [data-page], [data-react-props], [data-state], [data-jobs], [data-vacancies], "
    "[data-positions], [data-items], [props]"
)
_FLIGHT_CHUNK = re.compile(r'__next_f\.push\(\[1,\s*(?=")')
_FLIGHT_ROW = re.compile(rb"([0-9a-f]*):(?:T([0-9a-f]+),)?")
_FLIGHT_REFERENCE = re.compile(r"\$[L@]?([0-9a-f]+)((?::[\w-]+)*)")
_NUXT_CALL = re.compile(r"__NUXT__\s*=\s*\(\s*function\s*\(([^()]*)\)\s*\{")
_TOKEN = re.compile(
    r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|(?<![\w$.])[A-Za-z_$][\w$]*+(?!\s*:)"""
)
_ASSIGNED = re.compile(r'\s*"\\u0001([\w$]+)"(?:\.([\w$]+)|\[(\d+)\]|\["([^"]+)"\])\s*=\s*')
_VARIABLE = "\x01"
_WRAPPERS = frozenset(("Reactive", "ShallowReactive", "Ref", "ShallowRef", "Object"))


def values_of(doc: Document) -> list[Any]:
    if doc.format == "json":
        return [revived(doc.json) if "_payload.json" in doc.url else doc.json]
    values: list[Any] = []
    flight, left = [], MAX_TEXT
    for text, attributes in doc.scripts[:3000]:
        if (left := left - len(text)) < 0:
            break
        if chunks := list(_FLIGHT_CHUNK.finditer(text)):
            flight += [_string_at(text, chunk.end()) for chunk in chunks]
        elif not _TITLED.search(text):
            continue
        elif attributes.get("id") == "__NUXT_DATA__" or "data-nuxt-data" in attributes:
            values += map(revived, loads(text))
        elif call := _NUXT_CALL.search(text):
            values.append(_nuxt_call(text, call))
        elif text.lstrip().startswith(("{", "[")):
            values += loads(text)
        else:
            values += values_in(text)
    for node in doc.tree.css(_IN_ATTRIBUTES)[:100]:
        texts = (value for value in node.attributes.values() if value and value[0] in "[{")
        values += (value for text in texts if _TITLED.search(text) for value in loads(text))
    return [*values, *_flight("".join(flight))] if flight else values


def _string_at(text: str, at: int) -> str:
    token = _TOKEN.match(text, at)
    value = token and next(iter(loads(token[0])), "")
    return value if isinstance(value, str) else ""


def _flight(text: str) -> Iterator[Any]:
    """The rows of the app router's stream, which refer to each other as "$1a"."""
    rows: dict[str, Any] = {}
    data, at = text.encode(errors="replace"), 0
    while at < len(data):
        row = _FLIGHT_ROW.match(data, at)
        if row and row[2]:  # a long text, with its length in bytes
            at = row.end() + int(row[2], 16)
            rows[row[1].decode()] = data[row.end() : at].decode(errors="replace")
            continue
        end = data.find(b"\n", at) % (len(data) + 1)
        if row and data[row.end() : row.end() + 1] in b'[{"':
            rows[row[1].decode()] = next(iter(loads(data[row.end() : end])), None)
        at = end + 1

    def follow(text: str) -> Any:
        if reference := _FLIGHT_REFERENCE.fullmatch(text):
            value = rows.get(reference[1])
            for step in reference[2].split(":")[1:]:
                value = _step(value, step)
            return value
        return None if text == "$undefined" else text[2:] if text[1:2] == "D" else text[1:]

    resolver = _Resolver("$", follow)
    return (resolver.resolve(row) for row in rows.values())


def _step(value: Any, step: str) -> Any:
    if isinstance(value, list):
        index = 3 if step == "props" else int(step) if step.isdecimal() else len(value)
        return value[index] if index < len(value) else None
    return value.get(step) if isinstance(value, dict) else None


class _Resolver:
    """Replaces the strings that start with a mark by what they stand for."""

    def __init__(self, mark: str, follow: Callable[[str], Any]) -> None:
        self._mark, self._follow = mark, follow
        self._done: dict[int, Any] = {}

    def resolve(self, value: Any, depth: int = 0) -> Any:
        if isinstance(value, str) and value.startswith(self._mark):
            value = self._follow(value)
        if not isinstance(value, dict | list):
            return value
        if id(value) not in self._done and depth < MAX_DEPTH:
            self._done[id(value)] = None  # for a value that holds itself
            self._done[id(value)] = (
                {name: self.resolve(each, depth + 1) for name, each in value.items()}
                if isinstance(value, dict)
                else [self.resolve(each, depth + 1) for each in value]
            )
        return self._done.get(id(value))


def _nuxt_call(script: str, call: re.Match[str]) -> Any:
    """Nuxt 2 writes `(function(a,b){b.x=a;return {...}}("Leeds",{}))`."""
    names = [name.strip() for name in call[1].split(",")]
    known = set(names)
    text = _TOKEN.sub(
        lambda token: (
            msgspec.json.encode(_VARIABLE + token[0]).decode() if token[0] in known else token[0]
        ),
        script[call.end() :],
    )
    steps, at = [], 0
    while assigned := _ASSIGNED.match(text, at):
        value, at = read_value(text, assigned.end())
        steps.append((assigned[1], assigned[2] or assigned[4] or int(assigned[3]), value))
        at += text.startswith(";", at)
    if (at := text.find("return", at)) < 0:
        return None
    result, at = read_value(text, at + len("return"))
    given = text[text.find("(", at) + 1 :].rstrip("; \r\n").rstrip(")")
    arguments = read_value(f"[{re.sub(r'(?<![^,])Array[(][0-9]+[)]', '[]', given)}]", 0)[0]
    variables = dict(zip(names, arguments or (), strict=False))
    for name, place, value in steps:
        if isinstance(holder := variables.get(name), dict):
            holder[str(place)] = value
        elif isinstance(holder, list):
            holder.append(value)
    return _Resolver(_VARIABLE, lambda text: variables.get(text[1:])).resolve(result)


def revived(table: Any) -> Any:
    """Nuxt 3 writes one flat list, in which an object or a list holds its values' indexes."""
    return _revive(table, 0, {}, 0) if isinstance(table, list) else table


def _revive(table: list[Any], index: Any, done: dict[int, Any], depth: int) -> Any:
    if not isinstance(index, int) or not 0 <= index < len(table) or depth > MAX_DEPTH:
        return None
    if index in done:
        return done[index]
    value, done[index] = table[index], None
    if isinstance(value, dict):
        value = {name: _revive(table, each, done, depth + 1) for name, each in value.items()}
    elif isinstance(value, list) and value[1:] and value[0] == "Date":
        value = value[1]
    elif isinstance(value, list):
        kind = value[0] if value and isinstance(value[0], str) else None
        items = [_revive(table, each, done, depth + 1) for each in value[kind is not None :]]
        if kind == "null":  # an object without a prototype: each key, then its value
            value = dict(zip(map(str, value[1::2]), items[1::2], strict=False))
        else:
            value = items[0] if kind in _WRAPPERS and items else items
    done[index] = value
    return value
