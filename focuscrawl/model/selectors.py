"""Compiles the texts in rules, once each. A bad one is a ValueError that says what is wrong."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")
_URL_PART = re.compile(r"url(?:\.origin|\.(?:host|path)(?:\.-?\d+)?|\.query(?:\..+)?)?")
_LITERAL = re.compile(r"""("[^"]*"|'[^']*')""")
_PREFIX = re.compile(r"(?<![\w.-])(?!re:(?:test|match|replace)\s*\()[A-Za-z_][\w.-]*:(?=[\w*])")
_CALL = re.compile(r"(?<![\w.-])((?:re:)?[A-Za-z][\w-]*)\s*\(")
_CALLABLE = re.compile(
    r"and|or|div|mod|text|node|comment|processing-instruction|last|position|count|id|name|"
    r"local-name|namespace-uri|string|concat|starts-with|contains|substring(-before|-after)?|"
    r"string-length|normalize-space|translate|boolean|not|true|false|lang|number|sum|floor|"
    r"ceiling|round|has-class|re:(test|match|replace)"
)
_ENDING = re.compile(r"(\s*)::(?:text|attr\(\s*[\"']?([^\s()\"']+)[\"']?\s*\))\s*$")
_CSS_PREFIX = re.compile(r"[\w-]+(?:\\:|\|(?!=))")


class Css(NamedTuple):
    """A CSS selector, split into the elements that it finds and what it takes from them."""

    elements: str
    own_text: bool  # `a::text`, and not `a ::text`
    attribute: str | None
    html: Any  # compiled XPath for the elements
    xml: Any


@lru_cache(maxsize=4096)
def compile_css(text: str) -> tuple[Css, ...]:
    """One entry, or one for each of `a::text, b::attr(c)` when their endings differ."""
    from cssselect import GenericTranslator, HTMLTranslator, SelectorError
    from lxml import etree

    groups: dict[tuple[bool, str | None], list[str]] = {}
    for member in _members(text):
        elements, own_text, attribute = member.strip(), False, None
        if ending := _ENDING.search(elements):
            elements, attribute = elements[: ending.start()], ending[2]
            if not elements:
                elements = "*" if attribute else ":scope"
            elif attribute and ending[1]:
                elements = f"{elements}, {elements} *"
            elif not attribute and elements.endswith(" *") and elements[-3] not in ">+~":
                elements = elements[:-2]
            else:
                own_text = not (attribute or ending[1])
        groups.setdefault((own_text, attribute), []).append(elements)
    compiled = []
    try:
        for (own_text, attribute), members in groups.items():
            elements = ", ".join(members)
            plain = _outside_literals(_CSS_PREFIX, elements)
            in_html = elements if "|" not in elements else plain
            html = etree.XPath(HTMLTranslator().css_to_xpath(in_html))
            xml = etree.XPath(GenericTranslator().css_to_xpath(_without_tag_prefixes(in_html)))
            html(etree.Element("a"))
            compiled.append(Css(elements, own_text, attribute, html, xml))
    except (SelectorError, etree.XPathError, ValueError, RecursionError) as error:
        hint = ""
        if "::" in text and "seudo-element" in str(error):
            error, hint = ValueError("it may end in ::text or ::attr(name) only"), ""
        elif re.search(r"\[(\*|\d*)\]|\[\?|^\$", text):
            hint = " (JMESPath starts with json:)"
        elif "/" in text or "@" in text:
            hint = " (XPath starts with /, ./ or a bracket)"
        raise ValueError(f"{text!r} is not a valid CSS selector: {error}{hint}") from None
    return tuple(compiled)


def _members(text: str) -> list[str]:
    """The selectors between the commas that are outside quotes and brackets."""
    members, depth = [""], 0
    for token in re.findall(r"""\\.|"[^"]*"|'[^']*'|.""", text, re.DOTALL):
        depth += (token in ("(", "[")) - (token in (")", "]"))
        if token == "," and not depth:
            members.append("")
        else:
            members[-1] += token
    return members


def _without_tag_prefixes(css: str) -> str:
    return _outside_literals(re.compile(r"(?<![\w.#\\:-])[\w-]+\\:"), css)


def _outside_literals(unwanted: re.Pattern[str], text: str) -> str:
    pieces = _LITERAL.split(text)
    pieces[::2] = [unwanted.sub("", piece) for piece in pieces[::2]]
    return "".join(pieces)


def _has_class(context: Any, *names: str) -> bool:
    node = context.context_node
    return hasattr(node, "get") and set(names) <= set((node.get("class") or "").split())


@lru_cache(maxsize=4096)
def compile_xpath(text: str, in_row: bool = False) -> Any:
    """Namespace prefixes are dropped, as they are from XML pages. In a row, // starts there."""
    from lxml import etree

    path = _outside_literals(_PREFIX, text)
    if in_row:
        pieces = _LITERAL.split(path)
        pieces[::2] = [re.sub(r"([(|,]\s*)//", r"\1.//", piece) for piece in pieces[::2]]
        path = "." * path.startswith("//") + "".join(pieces)
    try:
        # libxml2 looks at names only when it reaches them, which may be deep into a crawl.
        code = _LITERAL.sub("''", path)
        for name in _CALL.findall(code):
            if not _CALLABLE.fullmatch(name):
                raise ValueError(f"XPath 1.0 has no function {name}()")
        if "$" in code:
            raise ValueError("there are no variables")
        compiled = etree.XPath(
            path,
            namespaces={"re": "http://exslt.org/regular-expressions"},
            extensions={(None, "has-class"): _has_class},
            smart_strings=False,
        )
        compiled(etree.Element("a"))
    except (etree.XPathError, ValueError, TypeError, re.error) as error:
        raise ValueError(f"{text!r} is not valid XPath: {error}") from None
    return compiled


@lru_cache(maxsize=1)
def jmespath_options() -> Any:
    """For a search. They add `lookup(object, key)`, as JMESPath has no computed keys."""
    from jmespath import Options
    from jmespath.functions import Functions, signature

    class WithLookup(Functions):
        @signature({"types": []}, {"types": []})
        def _func_lookup(self, holder: Any, key: Any) -> Any:
            return holder.get(key) if isinstance(holder, dict) and isinstance(key, str) else None

    return Options(custom_functions=WithLookup())


@lru_cache(maxsize=4096)
def compile_jmespath(text: str) -> Any:
    import jmespath

    try:
        compiled = jmespath.compile(text)
    except (jmespath.exceptions.JMESPathError, RecursionError) as error:
        reason = str(error).splitlines()[0].removesuffix(", for expression:").rstrip(":")
        raise ValueError(f"{text!r} is not valid JMESPath: {reason}") from None
    nodes = [compiled.parsed]
    while nodes:
        node = nodes.pop()
        if node["type"] == "function_expression":
            known = jmespath_options().custom_functions.FUNCTION_TABLE.get(node["value"])
            if known is None:
                raise ValueError(f"{text!r} is not valid JMESPath: no function {node['value']}()")
            wanted = known["signature"]
            if len(node["children"]) != len(wanted) and not wanted[-1].get("variadic"):
                raise ValueError(f"in {text!r}, {node['value']}() takes {len(wanted)} argument(s)")
        nodes += [child for child in node["children"] if isinstance(child, dict)]
    return compiled


@lru_cache(maxsize=4096)
def compile_regex(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"{text!r} is not a valid regular expression: {error}") from None


def check_template(template: str, names: set[str]) -> None:
    for match in PLACEHOLDER.finditer(template):
        name = match[1]
        if name is not None and name not in names and not _URL_PART.fullmatch(name):
            known = ", ".join(f"{{{known}}}" for known in sorted(names))
            raise ValueError(
                f"the template has {{{name}}}, but knows only {known}{', ' if known else ''}"
                "{url}, {url.origin}, {url.host}, {url.path}, {url.path.N} and {url.query.NAME}"
            )
    if re.search(r"[{}]", PLACEHOLDER.sub("", template)):
        raise ValueError("the template has a stray brace; write {{ or }} for the character")
