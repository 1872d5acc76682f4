"""Reads a task's YAML into plain values and remembers each key's line.

YAML would guess that `no` is false and `007` is 7. Here the schema decides: where it takes text,
a value stays as it was typed. Only the parser's events are used, so no tag can build an object.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from focuscrawl.model.problems import Key, Problem
from focuscrawl.taskfile.schema import Shape

MAX_DEPTH = 40
MAX_ALIASED = 1_000_000  # the weight that aliases may add: characters, and ten for each value

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = ("", "~", "null", "Null", "NULL")
_INTEGER = re.compile(r"-?(?:0|[1-9][0-9]{0,30})")
_FLOAT = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffd-\uffff]")
_INDENT = re.compile(r"^[ \t\xa0\u3000]+", re.MULTILINE)
_AFTER_KEY = re.compile(r"^([ \t-]*\w+:)[\xa0\u3000][ \xa0\u3000]*", re.MULTILINE)


class YamlError(Exception):
    """The text can't be read any further."""

    def __init__(self, line: int, message: str) -> None:
        self.problem = Problem(line, "", message)


@dataclass(slots=True)
class _Node:
    line: int
    value: "str | list[_Node] | dict[str, tuple[int, _Node]]"
    plain: bool = False  # not quoted
    weight: int = 10
    height: int = 0


def key_text(key: Key) -> str:
    parts = (f"[{part}]" if isinstance(part, int) else f".{part[:60]}" for part in key)
    return "".join(parts).removeprefix(".")


class Document:
    """`data` holds the values, `lines` where each key is, and `problems` the keys given twice."""

    def __init__(self, text: str) -> None:
        self.lines: dict[Key, int] = {}
        self.problems: list[Problem] = []
        if match := _FORBIDDEN.search(text):
            line = text.count("\n", 0, match.start()) + 1
            raise YamlError(line, "a character here is not text; save the file as UTF-8")
        # A no-break space beside a key would become a part of it.
        text = _AFTER_KEY.sub(r"\1 ", _INDENT.sub(_as_spaces, text))
        try:
            root = self._parse(text)
        except YamlError:
            if not (tab := re.search(r"^ *\t[ \t]*[^\s#]", text, re.MULTILINE)):
                raise
            if re.search(r"^ +[^\s#]", text, re.MULTILINE):
                line = text.count("\n", 0, tab.start()) + 1
                raise YamlError(line, "a tab, where other lines have spaces; use spaces") from None
            root = self._parse(_INDENT.sub(lambda match: match[0].expandtabs(4), text))
        self.data = self._value(root, Shape(), ()) if root else None

    def line_of(self, key: Key) -> int:
        """The key's line, or that of the nearest key around it."""
        found = (self.lines.get(key[:size]) for size in range(len(key), 0, -1))
        return next((line for line in found if line), 1)

    def _parse(self, text: str) -> _Node | None:
        self.problems.clear()
        self._anchors: dict[str, _Node] = {}
        self._aliased = 0
        root = None
        events = yaml.parse(text, _Loader)
        try:
            for event in events:
                if isinstance(event, yaml.NodeEvent):
                    node = self._node(event, events, ())
                    if node.value == "":
                        continue
                    if root:
                        raise YamlError(node.line, "a second document; a file holds one task")
                    root = node
        except yaml.MarkedYAMLError as error:
            raise _syntax_error(error, text) from None
        return root

    def _node(self, event: Any, events: Iterator[Any], key: Key) -> _Node:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if (node := self._anchors.get(event.anchor or "")) is None:
                raise YamlError(line, "* names no anchor; put text that starts with * in quotes")
            self._aliased += node.weight
            if self._aliased > MAX_ALIASED or len(key) + node.height > MAX_DEPTH:
                raise YamlError(line, "the aliases (*name) expand to too much")
            return node
        if event.tag:
            raise YamlError(line, "tags are not allowed; put text that starts with ! in quotes")
        if len(key) > MAX_DEPTH:
            raise YamlError(line, f"nested more than {MAX_DEPTH} deep")
        children: list[_Node] = []
        if isinstance(event, yaml.ScalarEvent):
            node = _Node(line, event.value, not event.style, 10 + len(event.value))
        elif isinstance(event, yaml.SequenceStartEvent):
            while not isinstance(child := next(events), yaml.SequenceEndEvent):
                children.append(self._node(child, events, (*key, len(children))))
            node = _Node(line, children)
        else:
            pairs = self._pairs(events, key)
            node = _Node(line, pairs, bool(event.flow_style), 10 + sum(map(len, pairs)))
            children = [child for _, child in pairs.values()]
        if children:
            node.weight += sum(child.weight for child in children)
            node.height = 1 + max(child.height for child in children)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _pairs(self, events: Iterator[Any], key: Key) -> dict[str, tuple[int, _Node]]:
        pairs: dict[str, tuple[int, _Node]] = {}
        merged: dict[str, tuple[int, _Node]] = {}
        while not isinstance(event := next(events), yaml.MappingEndEvent):
            name = self._node(event, events, (*key, ""))
            if not isinstance(name.value, str):
                raise YamlError(name.line, "a key must be text; put a value with { or [ in quotes")
            node = self._node(next(events), events, (*key, name.value))
            if name.value == "<<" and name.plain:
                for source in node.value if isinstance(node.value, list) else [node]:
                    if not isinstance(source.value, dict):
                        raise YamlError(name.line, "<< merges only mappings")
                    merged = source.value | merged
            elif name.value in pairs:
                message = f"given twice; the first is on line {pairs[name.value][0]}"
                self.problems.append(Problem(name.line, key_text((*key, name.value)), message))
            else:
                pairs[name.value] = name.line, node
        return merged | pairs

    def _value(self, node: _Node, shape: Shape, key: Key) -> Any:
        if isinstance(node.value, str):
            return _scalar(node.value, shape) if node.plain else node.value
        if isinstance(node.value, list):
            inner = shape.item()
            items: list[Any] = []
            for child in node.value:
                if child.plain and child.value == "" and not inner.free:
                    continue  # a dash with nothing after it
                place = (*key, len(items))
                self.lines[place] = child.line
                items.append(self._value(child, inner, place))
            return items
        if node.plain and len(node.value) == 1 and key[:1] == ("searches",):
            ((name, (_, child)),) = node.value.items()
            if child.plain and child.value == "" and (shape.free or "object" not in shape.types):
                return f"{{{name}}}"  # a placeholder without quotes reads as a mapping
        values, names = {}, shape.names()
        for name, (line, child) in node.value.items():
            self.lines[*key, name] = line
            if not (child.plain and child.value in _NULLS and name in names):  # as if left out
                values[name] = self._value(child, shape.key(name), (*key, name))
        return values


def _as_spaces(match: re.Match[str]) -> str:
    return match[0].replace("\xa0", " ").replace("\u3000", "  ")


def _scalar(text: str, shape: Shape) -> Any:
    lower = text.lower()
    # A place that takes whole numbers as well as text is a constant, which keeps its type.
    if not shape.free and "string" in shape.types and "integer" not in shape.types:
        if "boolean" in shape.types and "number" not in shape.types and lower in _BOOLEANS:
            return _BOOLEANS[lower]
        return None if "null" in shape.types and text in _NULLS else text
    if text in _NULLS:
        return None
    if lower in ("true", "false"):
        return lower == "true"
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else text


_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def _syntax_error(error: yaml.MarkedYAMLError, text: str) -> YamlError:
    """The parser's own text quotes the line, which may hold a password."""
    problem, context = error.problem or "", error.context or ""
    opened = "quoted scalar" in context or "simple key" in context or "flow" in context
    mark = (error.context_mark if opened else error.problem_mark) or error.problem_mark
    lines = text.split("\n")
    number = min(mark.line if mark else 0, len(lines) - 1)
    if lines[number].startswith("```"):
        hint = "remove the ``` lines"
    elif "nesting" in problem:
        return YamlError(number + 1, f"nested more than {MAX_DEPTH} deep")
    elif "：" in lines[number] and ": " not in lines[number]:
        hint = "write ': ' in place of the full-width colon"
    elif "escape" in problem or "hexdecimal" in problem:
        hint = "put text with a backslash in 'single quotes'"
    elif "quoted scalar" in context:
        hint = "a quote is not closed"
    elif "simple key" in context:
        hint = "a key needs a colon and a space after it"
    elif "flow" in context:
        hint = "close the bracket, and put a value with { } [ ] , or ? in quotes"
    else:
        hint = "check the indent, and put a value with ': ' or a sign at its start in quotes"
    return YamlError(number + 1, f"not valid YAML ({problem}); {hint}")
