"""Tells from a page as the site sent it whether a script draws its content."""

import re

from selectolax.lexbor import LexborNode

from focuscrawl.extract.discover import words
from focuscrawl.extract.discover.addresses import spaced
from focuscrawl.extract.document import Document

MAX_SHELL_TEXT = 200  # characters of a page's own, outside its menus
MAX_BLANK_TEXT = 60
MAX_LOOKED_AT = 5000

_CODE = 'script:not([type*="json" i]):not([type*="template" i])'
_NOT_CONTENT = frozenset(
    ("script", "style", "noscript", "template", "svg", "nav", "header", "footer", "select")
)
_BOXES = frozenset(("div", "main", "section", "ul", "ol", "tbody", "table"))
_MOUNT = re.compile(r"(?<![a-z])(?:app|root|next|nuxt|gatsby|mount|list|listing|results?|widget)\b")
_BINDINGS = (
    "[v-for], [ng-repeat], [data-ng-repeat], [x-for], [ng-view], [ui-view], [data-bind*=foreach], "
    'a[href^="#/"], a[href^="#!/"], [hx-trigger*=load], script[type*="template" i], template'
)
_DRAWS = re.compile(r"fetch\(|XMLHttpRequest|\.ajax\(|\.getJSON\(|axios|innerHTML|attachShadow")


def is_shell(doc: Document) -> bool:
    """Whether it has scripts, and next to no text of its own."""
    return (
        doc.format == "html" and bool(doc.tree.css_first(_CODE)) and _is_within(doc, MAX_SHELL_TEXT)
    )


def is_blank(doc: Document) -> bool:
    """Whether it says no more than that it is loading."""
    return _is_within(doc, MAX_BLANK_TEXT)


def _is_within(doc: Document, most: int) -> bool:
    if not doc.tree.body:
        return False
    size, stack = 0, [doc.tree.body]
    for _ in range(MAX_LOOKED_AT):
        if not stack or size > most:
            break
        node = stack.pop()
        if node.is_text_node:
            text = (node.text_content or "").strip()
            size += 0 if "{{" in text else len(text.encode())
        elif node.tag not in _NOT_CONTENT:
            stack += node.iter(include_text=True)
    return not stack and size <= most


def has_gap(doc: Document) -> bool:
    """Whether it has a place that a script may well fill with jobs."""
    if doc.format != "html" or not (scripts := doc.tree.css(_CODE)[:200]):
        return False
    if doc.tree.css_first(_BINDINGS):
        return True
    sources = " ".join(script.attributes.get("src") or "" for script in scripts)
    if words.JOB_NAME.search(sources.lower()[:20_000]):
        return True
    draws = any(_DRAWS.search(script.text()[:100_000]) for script in scripts)
    for node in doc.tree.css("body *")[:MAX_LOOKED_AT]:
        is_own_element = "-" in (node.tag or "")
        is_box = is_own_element or node.tag in _BOXES
        if is_box and _is_empty(node) and (is_own_element or _is_mount(node, draws=draws)):
            return True
    return False


def _is_empty(node: LexborNode) -> bool:
    """But for a spinner or a word that says to wait."""
    inner = []
    for inner_node in node.traverse(include_text=True):
        inner.append((inner_node.text_content or "").strip() if inner_node.is_text_node else "")
        if len(inner) > 12 or inner_node.tag in ("a", "input", "iframe"):
            return False
    return len("".join(inner)) < 40


def _is_mount(node: LexborNode, *, draws: bool) -> bool:
    given = node.attributes
    data = (name for name in given if name.startswith("data-"))
    names = spaced(" ".join((given.get("id") or "", given.get("class") or "", *data)))
    if words.JOB_NAME.search(names) or words.CAREERS_NAME.search(names):
        return True
    return bool(given.get("id") and (draws or _MOUNT.search(spaced(given["id"] or ""))))
