"""Reads the requests that a page's own scripts make: `fetch("/jobs?page=" + n)` and the like.

No script is run. A value is known if it is written in a script or in an element's `data-`.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from urllib.parse import urlencode

from focuscrawl.extract.discover.addresses import is_position_key, spaced
from focuscrawl.extract.document import Document

POSITION = "__position__"  # stands for the page's number, its offset or its cursor

MAX_CALLS = 30
MAX_SCRIPT = 200_000  # longer ones are bundles, whose names say nothing
_MAX_CALL = 1500
_MAX_STEPS = 4  # from a name to its value

_CALL = re.compile(r"(?:\b(fetch|axios)|\.(ajax|getJSON|get|post|load|open))\s*\(")
_HANDLER = re.compile(r"""([\w$]{1,40})\((?=\s*['"]?[\w-]{1,60}['"]?\s*[,)])""")
_NAVIGATION = re.compile(r"location(?:\.href)?\s*=(?!=)\s*|(?:location\.\w+|window\.open)\(")
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*+`|\+\+|[^\w\s]|\n""", re.S)
_STRING = re.compile(r"""(["'`])(.*)\1""", re.S)
_HOLE = re.compile(r"\$\{([^}]{0,100})\}")
_WRAPPED = re.compile(r"(?:new\s+)?[\w.$]*\((.*)\)(?:\.toString\(\))?", re.S)
_DATA = re.compile(r"""dataset\.(\w+)|\.data\(['"]([\w-]+)|['"]data-([\w-]+)""")
_NAME = re.compile(r"([A-Za-z_$][\w$]{0,60})\W{0,6}$")


@dataclass(slots=True)
class Call:
    method: str
    href: str
    body: str = ""
    is_json: bool = False
    key: str = ""  # the name under which it sends POSITION, if it does


def _split(text: str, mark: str) -> list[str]:
    """The parts of an expression that `mark` divides, up to the bracket or `;` that ends it."""
    parts, start, depth = [], 0, 0
    text = text[:_MAX_CALL]
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0 or (not depth and token[0] == ";"):
            text = text[: token.start()]
            break
        if not depth and token[0] == mark:
            parts.append(text[start : token.start()])
            start = token.end()
    return [part.strip() for part in (*parts, text[start:])]


def scripts_of(doc: Document) -> str:
    """The code in a page."""
    if "scripts" not in doc.memo:
        doc.memo["scripts"] = ";\n".join(
            text
            for text, attributes in doc.scripts
            if len(text) < MAX_SCRIPT and "json" not in (attributes.get("type") or "").lower()
        )
    return str(doc.memo["scripts"])


class Script:
    """A page's inline scripts. `attributes` are those of the control that calls them."""

    def __init__(self, text: str, attributes: Mapping[str, str]) -> None:
        self._text, self._attributes = text[:MAX_SCRIPT], attributes
        self._known: dict[str, str] = {}
        self._functions: dict[str, tuple[list[str], str]] = {}
        self._key = ""

    def calls(self) -> Iterator[Call]:
        for match in islice(_CALL.finditer(self._text), MAX_CALLS):
            arguments = _split(self._text[match.end() : match.end() + _MAX_CALL], ",")
            if call := self._call(match[1] or match[2], [*arguments, "", ""]):
                yield call

    def opened_by(self, handler: str) -> str | None:
        """Where a call such as `show(7)` sends the browser, if its function builds the URL."""
        if not (call := _HANDLER.search(handler)):
            return None
        if call[1] not in self._functions and len(self._functions) < MAX_CALLS:
            self._functions[call[1]] = self._navigation(call[1])
        names, target = self._functions.get(call[1], ([], ""))
        if not target:
            return None
        arguments = _split(handler[call.end() :], ",")
        self._known |= dict(zip(names, arguments, strict=False))
        href = self._value(target)
        first = arguments[0].strip("'\"")
        return (
            href.replace(POSITION, first) if href and (POSITION in href or first in href) else None
        )

    def _navigation(self, function: str) -> tuple[list[str], str]:
        """A function's parameters, and the expression of the URL that it opens."""
        name = re.escape(function)
        head = rf"(?:function\s+{name}|\b{name}\s*[=:]\s*function)\s*\(([^)]{{1,80}})\)"
        if not (match := re.search(head, self._text)):
            return [], ""
        body = self._text[match.end() : match.end() + _MAX_CALL].partition("function")[0]
        move = _NAVIGATION.search(body)
        target = _split(_split(body[move.end() :], ",")[0], "\n")[0] if move else ""
        return [name.strip() for name in match[1].split(",")], target

    def _call(self, name: str, arguments: list[str]) -> Call | None:
        self._key = ""
        method, (target, second, *_) = "POST" if name == "post" else "GET", arguments
        if name == "open":
            method, target = (self._value(target) or "").upper(), second
            sent = re.search(r"\.send\(([^;]{1,300})", self._text)
            second = _split(sent[1], ",")[0] if sent else ""
        options = self._object(target) or self._object(second)
        if name in ("ajax", "fetch", "axios") or "params" in options:
            target = options.get("url", target)
            method = self._value(options.get("method") or options.get("type") or "") or method
            second = options.get("data") or options.get("body") or options.get("params") or ""
        href, method = self._value(target), method.upper()
        if not href or method not in ("GET", "POST") or not re.search(r"[/?]|\.\w{2,4}$", href):
            return None
        is_json = "JSON.stringify" in second and method == "POST"
        body = self._body(second, is_json)
        if method == "GET" and body:
            href, body = href + ("&" if "?" in href else "?") + body, ""
        return Call(method, href, body, is_json, self._key if POSITION in href + body else "")

    def _body(self, expression: str, is_json: bool) -> str:
        if not (members := self._object(expression)):
            text = self._value(expression) or ""
            return text if "=" in text else ""
        values: dict[str, str | int] = {}
        for key, value in members.items():
            if is_position_key(key):
                values[key], self._key = POSITION, key
            else:
                text = self._value(value) or ""
                values[key] = int(text) if value.isdecimal() and len(value) < 10 else text
        return json.dumps(values, separators=(",", ":")) if is_json else urlencode(values)

    def _assigned(self, name: str) -> str:
        """The expression that a name, or a member of that name, is first given."""
        if name not in self._known:
            pattern = rf"""(?<![\w$]){re.escape(name)}["']?\s*(?::|=(?![=>]))\s*"""
            self._known[name] = ""
            for match in islice(re.finditer(pattern, self._text), 5):
                rest = _split(self._text[match.end() : match.end() + _MAX_CALL], ",")[0]
                value = _split(re.sub(r"\+\s*\n|\n\s*\+", "+", rest), "\n")[0]
                if not value.endswith(name):  # `url: settings.url` leads nowhere
                    self._known[name] = value
                    break
        return self._known[name]

    def _object(self, expression: str, steps: int = _MAX_STEPS) -> dict[str, str]:
        """An object's members, also behind a name, `JSON.stringify` or a `FormData`."""
        if expression.startswith("{"):
            pairs = (part.partition(":") for part in _split(expression[1:], ",") if part)
            return {key.strip(" '\""): value.strip() or key for key, _, value in pairs}
        if not steps:
            return {}
        if wrapped := _WRAPPED.fullmatch(expression):
            return self._object(wrapped[1].strip(), steps - 1)
        if not expression.isidentifier():
            return {}
        added = re.findall(
            rf"""\b{expression}\.(?:append|set)\(\s*['"]([^'"]+)['"]\s*,([^;\n]{{1,200}})""",
            self._text,
        )
        members = self._object(self._assigned(expression), steps - 1)
        return members | {key: _split(value, ",")[0] for key, value in added}

    def _value(self, expression: str, steps: int = _MAX_STEPS) -> str | None:
        """The text of a sum of strings and names. None if its beginning isn't known."""
        terms: list[str] = []
        for term in _split(expression, "+")[:20]:
            if term.startswith("`"):
                parts = _HOLE.split(term.strip("`"))
                terms += (part if at % 2 else f'"{part}"' for at, part in enumerate(parts))
            else:
                terms.append(term)
        text = ""
        for term in terms[:40]:
            key = re.search(r"(?:^|[?&/])([\w-]{1,30})[=/]$", text[-40:])
            if string := _STRING.fullmatch(term):
                text += string[2].replace("\\/", "/").replace("&amp;", "&")
            elif key and is_position_key(key[1]):
                text, self._key = text + POSITION, key[1]
            elif text and (name := _NAME.search(term)) and is_position_key(name[1]):
                text, self._key = text + POSITION, name[1]
            elif text and "++" in term:  # a counter
                text, self._key = text + POSITION, "page"
            elif (value := self._named(term, steps)) is None and not text:
                return None
            elif not text.endswith(POSITION):  # the 1 of `page + 1`
                text += value or ""
        return text

    def _named(self, term: str, steps: int) -> str | None:
        if term.isdecimal():
            return term
        if data := _DATA.search(term):
            return self._attributes.get("data-" + spaced(data[1] or data[2] or data[3]))
        if not steps or len(term) > 200:
            return None
        if wrapped := _WRAPPED.fullmatch(term):
            if "Params" in term or self._object(term):
                return self._body(term, False)
            return self._value(wrapped[1], steps - 1) if "." not in term[: term.find("(")] else None
        name = _NAME.search(term)
        assigned = self._assigned(name[1]) if name else ""
        return self._value(assigned, steps - 1) if assigned else None
