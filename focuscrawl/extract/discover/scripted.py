"""Works out where a pager goes when its links call a script: `javascript:goPage(2)`."""

import re
from urllib.parse import urlencode, urlsplit

from selectolax.lexbor import LexborNode

from focuscrawl.extract.discover import words
from focuscrawl.extract.discover.addresses import PAGE_KEY
from focuscrawl.extract.discover.anchors import label_of
from focuscrawl.extract.discover.paging import page_number
from focuscrawl.extract.document import Document
from focuscrawl.model.link import Link
from focuscrawl.model.urls import resolve

MAX_CONTROLS = 2000

_CONTROLS = 'a[href^="javascript:" i], [onclick], [data-page], [data-page-number], [data-pageno]'
_CALL = re.compile(r"([\w$]{1,40})\(\s*['\"]?(\d{1,5})['\"]?\s*[,)]")
_NAVIGATION = re.compile(r"location(?:\.href\s*=|\s*=|\.(?:assign|replace)\()([^;\n}]{1,400})")
_TERM = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|`([^`]*)`|([\w$.]+))\s*(?:\+|\)?\s*$)""")


def _next_call(doc: Document, current: int) -> tuple[str, int] | None:
    """The function that turns to the next page ("" if it isn't named), and its argument."""
    found = None
    for node in doc.tree.css(_CONTROLS)[:MAX_CONTROLS]:
        label = label_of(node)
        is_next = bool(words.NEXT_LABEL.match(label))
        if not is_next and page_number(label) != current + 1:
            continue
        values = node.attributes
        call = _CALL.search(f"{values.get('onclick') or ''} {values.get('href') or ''}"[:500])
        if call and not is_next:
            return call[1], int(call[2])
        found = found or ((call[1], int(call[2])) if call else ("", current + 1))
    return found


def _function(doc: Document, name: str) -> tuple[str, str]:
    """The first parameter and the start of the body of a function in the page's scripts."""
    name = re.escape(name)
    head = rf"(?:function\s+{name}|\b{name}\s*[=:]\s*function)\s*\(\s*([\w$]+)[^)]{{0,80}}\)"
    match = re.search(head, doc.text)
    if not match:
        return "", ""
    return match[1], doc.text[match.end() : match.end() + 1500].partition("function")[0]


def _joined(expression: str, parameter: str, number: int) -> str | None:
    """The value of `"/jobs?page=" + p`, if it is made of strings and the parameter alone."""
    url, at = "", 0
    while at < len(expression):
        if not (term := _TERM.match(expression, at)) or term[4] not in (None, parameter):
            return None
        text = term[1] or term[2] or term[3] or ""
        url += str(number) if term[4] else text.replace(f"${{{parameter}}}", str(number))
        at = term.end()
    return url if str(number) in url and "${" not in url else None


def _fields(form: LexborNode) -> list[tuple[str, str]]:
    fields = []
    for node in form.css("input[name], select[name]"):
        values = node.attributes
        kind = (values.get("type") or "").lower()
        if node.tag == "select":
            option = node.css_first("option[selected]") or node.css_first("option")
            value = option.attributes.get("value", option.text()) if option else ""
        elif kind in ("submit", "button", "image", "reset", "file", "password") or (
            kind in ("checkbox", "radio") and "checked" not in values
        ):
            continue
        else:
            value = values.get("value")
        fields.append((values["name"] or "", value or ""))
    return fields


def _submitted(doc: Document, number: int) -> Link | None:
    """The request of the form that has a field for the page's number."""
    for form in doc.tree.css("form")[:20]:
        fields = _fields(form)
        name = next((key for key, _ in fields if PAGE_KEY.match(key.rpartition(".")[2])), None)
        url = resolve(doc.base_url, form.attributes.get("action") or doc.url)
        if not name or not url:
            continue
        query = urlencode([(key, str(number) if key == name else value) for key, value in fields])
        if (form.attributes.get("method") or "").lower() != "post":
            return Link(urlsplit(url)._replace(query=query).geturl())
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        return Link(url, method="POST", headers=headers, body=query.encode())
    return None


def _renumbered(url: str, number: int) -> Link | None:
    parts = urlsplit(url)
    pairs = parts.query.split("&")
    for at, pair in enumerate(pairs):
        if PAGE_KEY.match(key := pair.partition("=")[0]):
            pairs[at] = f"{key}={number}"
            return Link(parts._replace(query="&".join(pairs)).geturl())
    return None


def scripted_next(doc: Document, current: int) -> tuple[bool, Link | None]:
    """Whether a script turns to page `current` + 1, and the request if it can be worked out."""
    if not (call := _next_call(doc, current)):
        return False, None
    name, number = call
    parameter, body = _function(doc, name) if name else ("", "")
    for navigation in _NAVIGATION.finditer(body):
        href = _joined(navigation[1].strip(), parameter, number)
        if href and (url := resolve(doc.base_url, href, doc.charset_for(href))):
            return True, Link(url)
    return True, _submitted(doc, number) or _renumbered(doc.url, number)
