"""Reads a task's YAML into plain values and remembers each key's line.

YAML would guess that `no` is false and `007` is 7. Here the schema decides: where it takes text,
a value stays as it was typed. Only nodes are composed, so no tag can build an object.
"""

import re
from itertools import chain
from typing import Any

from ruamel.yaml import YAML, MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.composer import Composer, MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.scanner import Scanner

from focuscrawl.model.problems import Key, Problem
from focuscrawl.taskfile.schema import Shape

MAX_DEPTH = 40
MAX_ALIASED = 1_000_000  # the weight that aliases may add: characters, and ten for each value

_MERGE = "tag:yaml.org,2002:merge"
_TOO_MUCH = "the aliases (*name) expand to too much"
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


class _Scanner(Scanner):
    """Takes a tab within a line as white space, and reads ["a":1], as YAML says and ruamel.yaml
    doesn't."""

    scanner_processing_version = (1, 2)  # under `%YAML 1.1` too, so that [a/?b] is one URL

    def check_value(self) -> bool:
        last = self.tokens[-1] if self.tokens else None
        return bool(self.flow_level and getattr(last, "style", None)) or super().check_value()

    def scan_to_next_token(self) -> None:
        super().scan_to_next_token()
        while self.reader.peek() == "\t" and not self.allow_simple_key:
            self.reader.forward()
            super().scan_to_next_token()

    def scan_plain_spaces(self, indent: int, start_mark: Any) -> Any:
        blanks = ""
        while self.reader.peek() in " \t":
            blanks += self.reader.peek()
            self.reader.forward()
        if self.reader.peek() in "\r\n\u2028\u2029":
            return super().scan_plain_spaces(indent, start_mark)
        return [blanks] if blanks else []


class _Composer(Composer):
    """Refuses tags, and aliases that expand without bound."""

    aliased = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.parser.peek_event()
        self.line, self.warn_double_anchors = _line(event), False
        if getattr(event, "ctag", None):
            raise YamlError(
                self.line, "tags are not allowed; put text that starts with ! in quotes"
            )
        return super().compose_node(parent, index)

    def return_alias(self, node: Node) -> Node:
        if node.end_mark is None:  # the alias is inside what it names
            raise YamlError(self.line, _TOO_MUCH)
        parts = [node]
        while parts:
            part = parts.pop()
            self.aliased += 10
            if self.aliased > MAX_ALIASED:
                raise YamlError(self.line, _TOO_MUCH)
            if isinstance(part, ScalarNode):
                self.aliased += len(part.value)
            else:
                parts += part.value if isinstance(part, SequenceNode) else chain(*part.value)
        return node


def _line(part: Any) -> int:
    return int(part.start_mark.line) + 1


def _is_blank(node: Node, texts: tuple[str, ...] = ("",)) -> bool:
    return isinstance(node, ScalarNode) and not node.style and node.value in texts


def key_text(key: Key) -> str:
    parts = (f"[{part}]" if isinstance(part, int) else f".{part[:60]}" for part in key)
    return "".join(parts).removeprefix(".")


class Document:
    """`data` holds the values, `lines` where each key is, and `problems` the keys given twice.

    `spans` says where each single value stands in `text`, which has plain spaces for its indents.
    """

    def __init__(self, text: str) -> None:
        self.lines: dict[Key, int] = {}
        self.spans: dict[Key, tuple[int, int]] = {}
        self.problems: list[Problem] = []
        if match := _FORBIDDEN.search(text):
            line = text.count("\n", 0, match.start()) + 1
            cause = ", as in UTF-16 with no byte order mark" if match[0] == "\0" else ""
            raise YamlError(line, f"a character here is not text{cause}; save the file as UTF-8")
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
        self.data: Any = None if root is None else self._value(root, Shape(), ())

    def line_of(self, key: Key) -> int:
        """The key's line, or that of the nearest key around it."""
        found = (self.lines.get(key[:size]) for size in range(len(key), 0, -1))
        return next((line for line in found if line), 1)

    def _parse(self, text: str) -> Node | None:
        self.text = text
        yaml = YAML(typ="safe", pure=True)
        yaml.Scanner, yaml.Composer, yaml.max_depth = _Scanner, _Composer, MAX_DEPTH + 1
        try:
            roots = [root for root in yaml.compose_all(text) if root.value != ""]
        except MarkedYAMLError as error:
            raise _syntax_error(error, text) from None
        except AssertionError:  # how ruamel.yaml refuses a version
            raise YamlError(1, "not a known version of YAML; remove the %YAML line") from None
        if roots[1:]:
            raise YamlError(_line(roots[1]), "a second document; a file holds one task")
        self._merge = yaml.constructor.flatten_mapping
        return roots[0] if roots else None

    def _pairs(self, node: MappingNode, key: Key) -> dict[str, tuple[int, Node]]:
        """Each key's line and value, with those that `<<` brings in."""
        own: dict[str, tuple[int, Node]] = {}
        merged: dict[str, tuple[int, Node]] = {}
        for name, child in node.value[len(node.merge or ()) :]:
            if not isinstance(name, ScalarNode):
                raise YamlError(
                    _line(name), "a key must be text; put a value with { or [ in quotes"
                )
            if name.tag == _MERGE:
                source = MappingNode(node.tag, [(name, child)])
                try:
                    self._merge(source)
                except MarkedYAMLError:
                    raise YamlError(_line(name), "<< merges only mappings") from None
                merged = _by_name(source.value) | merged
            elif name.value in own:
                message = f"given twice; the first is on line {own[name.value][0]}"
                self.problems.append(Problem(_line(name), key_text((*key, name.value)), message))
            else:
                own[name.value] = _line(name), child
        return _by_name(node.merge or []) | merged | own

    def _value(self, node: Node, shape: Shape, key: Key) -> Any:
        if len(key) > MAX_DEPTH:
            raise YamlError(_line(node), _TOO_MUCH)
        if isinstance(node, ScalarNode):
            self.spans[key] = node.start_mark.index, node.end_mark.index
            return node.value if node.style else _scalar(node.value, shape)
        if not isinstance(node, MappingNode):
            inner = shape.item()
            items: list[Any] = []
            for child in node.value:
                if _is_blank(child) and not inner.free:
                    continue  # a dash with nothing after it
                place = (*key, len(items))
                self.lines[place] = _line(child)
                items.append(self._value(child, inner, place))
            return items
        pairs = self._pairs(node, key)
        if node.flow_style and len(pairs) == 1 and key[:1] == ("searches",):
            ((name, (_, child)),) = pairs.items()
            if _is_blank(child) and (shape.free or "object" not in shape.types):
                return f"{{{name}}}"  # a placeholder without quotes reads as a mapping
        values, names = {}, shape.names()
        for name, (line, child) in pairs.items():
            self.lines[*key, name] = line
            if not (_is_blank(child, _NULLS) and name in names):  # as if left out
                values[name] = self._value(child, shape.key(name), (*key, name))
        return values


def _by_name(pairs: list[tuple[Node, Node]]) -> dict[str, tuple[int, Node]]:
    return {str(name.value): (_line(name), child) for name, child in pairs}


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


def _syntax_error(error: MarkedYAMLError, text: str) -> YamlError:
    """The parser's own text quotes the line, which may hold a password."""
    problem, context = error.problem or "", error.context or ""
    opened = "quoted scalar" in context or "simple key" in context or "flow" in context
    mark = (error.context_mark if opened else error.problem_mark) or error.problem_mark
    lines = text.split("\n")
    number = min(mark.line if mark else 0, len(lines) - 1)
    if lines[number].startswith("```"):
        hint = "remove the ``` lines"
    elif "undefined alias" in problem:
        return YamlError(number + 1, "* names no anchor; put text that starts with * in quotes")
    elif isinstance(error, MaxDepthExceededError):
        return YamlError(number + 1, f"nested more than {MAX_DEPTH} deep")
    elif "：" in lines[number] and ": " not in lines[number]:
        hint = "write ': ' in place of the full-width colon"
    elif "'\\t'" in problem:
        hint = "remove the tab"
    elif "chomping" in problem:
        hint = "only a space and a comment may follow | or >; put other text in quotes"
    elif "simple key" in context and lines[number].lstrip(" -").startswith("*"):
        hint = "an alias that is a key needs a space before its colon"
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
