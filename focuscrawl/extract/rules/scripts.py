"""Finds the JSON values in a script's source."""

import json
import re
from collections.abc import Iterator
from typing import Any

from focuscrawl.extract.document import loose_json

_MAX_FAILURES = 200  # each may read to the script's end
_START = re.compile(r"""(?:^|[=(,:]|return)\s*(?=[{\[])|JSON\.parse\(\s*(?=["'])""")
_TOKEN = re.compile(
    r"""\s*+(?://[^\n]*|/\*.*?\*/|("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')"""
    r"""|([\w$.+-]+|![01])|([{}\[\]:,]))""",
    re.DOTALL,
)
_ESCAPE = re.compile(r"""\\x([0-9a-fA-F]{2})|\\(.)|(")""", re.DOTALL)
_WORDS = {"true": "true", "!0": "true", "false": "false", "!1": "false"}
_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?")


def json_values(script: str) -> Iterator[Any]:
    """Each object or array that is assigned, passed or stands alone. Nothing is run."""
    at = failures = 0
    while failures < _MAX_FAILURES and (match := _START.search(script, at)):
        start = match.end()
        try:
            try:
                value, at = loose_json(script, start)
            except ValueError:
                value, at = _literal(script, start)
            if isinstance(value, str):
                value = loose_json(value)[0]
        except (ValueError, RecursionError):
            # Giving up early is cheap, and ordinary code does it often.
            failures += bool(re.match(r"""[{\[]\s*["'{\[]""", script[start : start + 20]))
            at = max(start, at + 1)
            continue
        if value:
            yield value


def _literal(script: str, at: int) -> tuple[Any, int]:
    """Reads bare keys, single quotes, comments and trailing commas. Variables become null."""
    out: list[str] = []
    depth = 0
    word = ""
    while token := _TOKEN.match(script, at):
        at = token.end()
        string, bare, mark = token.groups()
        if string:
            out.append('"' + _ESCAPE.sub(_json_escape, string[1:-1]) + '"')
        elif bare:
            word = bare
            out.append(bare if _NUMBER.fullmatch(bare) else _WORDS.get(bare, "null"))
        elif mark:
            if mark == ":" and out and not out[-1].startswith('"'):
                out[-1] = json.dumps(word)
            elif mark in "}]" and out[-1] == ",":
                out.pop()
            depth += (mark in "{[") - (mark in "}]")
            out.append(mark)
        if out and not depth:
            return loose_json(" ".join(out))[0], at
        if depth > 200:
            break
    raise ValueError("not a literal")


def _json_escape(match: re.Match[str]) -> str:
    code, escaped, quote = match.groups()
    if code:
        return f"\\u00{code}"
    return '\\"' if quote else match[0] if escaped in '"\\/bfnrtu' else escaped
