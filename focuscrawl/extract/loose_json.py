"""JSON as pages really write it: raw newlines, bad escapes, comments, JavaScript literals."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

MAX_DEPTH = 200
MAX_FAILURES = 200  # in one script; each may read to its end

_decode = msgspec.json.Decoder().decode
_LOOSE = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_START = re.compile(
    r"""(?:^|[=(,:]|return)\s*+(?=\[|\{\s*+(?:["'/]|[\w$]++\s*+:))|JSON\.parse\(\s*+(?=["'])"""
)
_LIKE_JSON = re.compile(r'''[{\[\s]{0,200}"''')
# A string that is never closed runs to the end, so that no text is scanned twice.
_TOKEN = re.compile(
    r"""[\s,:;]*+(?:
        (?P<mark>[{}\[\]])
      | "(?P<double>(?:[^"\\]++|\\.|"(?![ \t]*+(?:[,:}\]\r\n;)+]|/[/*]|\Z)))*+)"?
      | '(?P<single>(?:[^'\\]++|\\.|'(?![ \t]*+(?:[,:}\]\r\n;)+]|/[/*]|\Z)))*+)'?
      | (?P<comment>//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?)
      | (?P<word>void\ 0|new\ \w++\([^()]{0,80}\)|[^\s,:;{}\[\]"']++)
    )""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "", "f": "", "\n": ""}
_WORDS = {"true": True, "!0": True, "True": True, "false": False, "!1": False, "False": False}
_NUMBER = re.compile(r"-?\d{1,30}(\.\d{1,30})?([eE][+-]?\d{1,2})?", re.ASCII)
_CONSTANT = re.compile(r"[!+-]?[\w$.][\w$.+-]*|void 0|new .*")
_OPENING = re.compile(r"[{\[]")


class _Word(str):
    """Unquoted text: a key, a constant, or a variable whose value is unknown."""


def parse(source: bytes | str) -> Any:
    """One whole value, despite raw newlines and NaN. Raises ValueError, as for a cut-off answer."""
    try:
        return _decode(source)
    except ValueError:
        text = source if isinstance(source, str) else source.decode()
    return _storable(_LOOSE.decode(text), text)


def loads(block: bytes | str) -> list[Any]:
    """Every value in a block, past wrappers such as CDATA and comments. Never raises."""
    try:
        return [_decode(block)]
    except (ValueError, RecursionError):
        text = block if isinstance(block, str) else block.decode("utf-8", "replace")
    text = text.replace("<![CDATA[", " ")
    values, at = [], 0
    while opening := _OPENING.search(text, at):
        value, at = read_value(text, opening.start())
        if value:
            values.append(value)
    return values


def values_in(script: str, *, partial: bool = False) -> Iterator[Any]:
    """Each object or array that a script assigns, passes or parses. Variables become None.

    Of a literal that holds code or is cut off, the whole literals inside it are given; with
    `partial`, as much of it as can be read. Nothing is run.
    """
    at = misses = failures = 0
    while failures < MAX_FAILURES and (match := _START.search(script, at)):
        start, value = match.end(), None
        like_json = bool(_LIKE_JSON.match(script, start))
        if like_json and misses < MAX_FAILURES:  # the standard decoder is many times faster
            try:
                value, at = _LOOSE.raw_decode(script, start)
                value = _storable(value, script[start:at])
            except (ValueError, RecursionError):
                misses += 1
        try:
            if value is None:
                value, at = read_value(script, start, partial=partial)
            if isinstance(value, str):
                value = next(iter(loads(value)), None) if partial else parse(value)
        except (ValueError, RecursionError):
            # Ordinary code fails often, but at once.
            failures += like_json or script.startswith(("[[", "[{", "['", "{'"), start)
            at = max(start, at + 1)
            continue
        if value:
            yield value


def _storable(value: Any, source: str) -> Any:
    """The value without halves of surrogate pairs, which no store takes."""
    if _SURROGATE.search(source):
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value


def read_value(text: str, at: int, *, partial: bool = True) -> tuple[Any, int]:
    """The value that starts at `at`, or as much of it as there is, and where it ends.

    Without `partial`, raises ValueError if it holds code or is cut off.
    """
    stack: list[Any] = []
    keys: list[str | None] = []
    while token := _TOKEN.match(text, at):
        at, kind = token.end(), token.lastgroup or ""
        piece = token[kind]
        if kind == "comment":
            continue
        if kind == "mark" and piece in "}]":
            if len(stack) <= 1:
                return (stack[0] if stack else None), at
            stack.pop()
            keys.pop()
            continue
        value: Any
        if kind == "mark":
            value = {} if piece == "{" else []
        else:
            value = _Word(piece) if kind == "word" else unescape(piece)
        if stack:
            placed = _put(stack[-1], keys, value, text[at : at + 20].lstrip().startswith(":"))
            if not (partial or (placed and (kind != "word" or _CONSTANT.fullmatch(piece)))):
                break
        elif kind != "mark":
            return _plain(value), at
        if kind == "mark":
            if len(stack) == MAX_DEPTH:
                break
            stack.append(value)
            keys.append(None)
    if not partial:
        raise ValueError("not a literal")
    return (stack[0] if stack else None), at


def _put(parent: Any, keys: list[str | None], value: Any, is_key: bool) -> bool:
    """Returns False for a value in an object that has no key."""
    if isinstance(parent, list):
        parent.append(_plain(value))
    elif is_key and isinstance(value, str):
        keys[-1] = str(value)
    elif keys[-1] is not None:
        parent[keys[-1]], keys[-1] = _plain(value), None
    else:
        return False
    return True


def _plain(value: Any) -> Any:
    if not isinstance(value, _Word):
        return value
    if number := _NUMBER.fullmatch(value):
        return float(value) if number[1] or number[2] else int(value)
    return _WORDS.get(value)


def unescape(text: str) -> str:
    if "\\" not in text:
        return text
    text = _ESCAPE.sub(_character, text)
    # Joins surrogate pairs, and replaces a lone half, which no store accepts.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _character(escape: re.Match[str]) -> str:
    if code := escape[1] or escape[2]:
        return chr(int(code, 16))
    return _ESCAPED.get(escape[3], escape[0] if escape[3].isalnum() else escape[3])
