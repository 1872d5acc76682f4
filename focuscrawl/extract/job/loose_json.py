"""JSON as pages really write it: raw newlines, bad escapes, comments, JavaScript literals."""

import re
from typing import Any

import msgspec

MAX_DEPTH = 60

_decode = msgspec.json.Decoder().decode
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
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "", "f": "", "\n": ""} | {c: c for c in "\"'/\\&"}
_WORDS = {"true": True, "!0": True, "True": True, "false": False, "!1": False, "False": False}
_NUMBER = re.compile(r"-?\d{1,18}(\.\d{1,18})?([eE]\d{1,2})?", re.ASCII)
_OPENING = re.compile(r"[{\[]")


class _Word(str):
    """Unquoted text: a key, a constant, or a variable whose value is unknown."""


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


def read_value(text: str, at: int) -> tuple[Any, int]:
    """The value that starts at `at`, or as much of it as there is, and where it ends."""
    stack: list[Any] = []
    keys: list[str | None] = []
    while token := _TOKEN.match(text, at):
        at, kind = token.end(), token.lastgroup or ""
        piece = token[kind]
        if kind == "comment":
            continue
        if kind == "mark" and piece in "}]":
            if len(stack) <= 1:
                break
            stack.pop()
            keys.pop()
            continue
        value: Any
        if kind == "mark":
            value = {} if piece == "{" else []
        else:
            value = _Word(piece) if kind == "word" else unescape(piece)
        if stack:
            _put(stack[-1], keys, value, is_key=text[at : at + 20].lstrip().startswith(":"))
        elif kind != "mark":
            return _plain(value), at
        if kind == "mark":
            if len(stack) == MAX_DEPTH:
                break
            stack.append(value)
            keys.append(None)
    return (stack[0] if stack else None), at


def _put(parent: Any, keys: list[str | None], value: Any, is_key: bool) -> None:
    if isinstance(parent, list):
        parent.append(_plain(value))
    elif is_key and isinstance(value, str):
        keys[-1] = str(value)
    elif keys[-1] is not None:
        parent[keys[-1]], keys[-1] = _plain(value), None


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
    return _ESCAPED.get(escape[3], escape[0])
