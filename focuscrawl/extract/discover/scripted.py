"""Works out where a pager without links goes: `javascript:goPage(2)`, a postback, a button."""

import re
from urllib.parse import urlsplit

from selectolax.lexbor import LexborNode

from focuscrawl.extract.discover import forms, words
from focuscrawl.extract.discover.addresses import PAGE_KEY
from focuscrawl.extract.discover.anchors import label_of
from focuscrawl.extract.discover.page import Survey
from focuscrawl.extract.discover.paging import is_next, page_number
from focuscrawl.extract.document import Document
from focuscrawl.model.link import Link
from focuscrawl.model.urls import resolve

MAX_CONTROLS = 3000

_CONTROLS = (
    'a[href^="javascript:" i], a[href^="#"], a[href=""], a:not([href]), button, [onclick], '
    '[data-page], [data-page-number], [data-pageno], [role="button"], input[type="submit" i], '
    'input[type="image" i], [class*="pag" i] li'
)
_CALL = re.compile(r"([\w$]{1,40})\(\s*['\"]?(\d{1,5})['\"]?\s*[,)]")
_POSTBACK = re.compile(
    r"""(?:__doPostBack|PostBackOptions)\(\s*\\?['"]([^'"\\]+)\\?['"]\s*,\s*\\?['"]([^'"\\]*)"""
)
# Content systems that write their pager with a script: pages, this page from 0, name and suffix.
_WRITTEN = re.compile(
    r"""createPage\w{0,10}\(\s*(\d{1,5})\s*,\s*(\d{1,5})\s*,\s*['"](\w+)['"]\s*,\s*['"](\w+)['"]"""
)


def _script_of(node: LexborNode) -> str:
    return f"{node.attributes.get('onclick') or ''} {node.attributes.get('href') or ''}"[:500]


def next_control(survey: Survey, current: int) -> LexborNode | None:
    """What a visitor would click for page `current` + 1."""
    following = None
    for node in survey.doc.tree.css(_CONTROLS)[:MAX_CONTROLS]:
        label, script = label_of(node), _script_of(node)
        numbered = page_number(label) == current + 1 or f"Page${current + 1}'" in script
        if not (numbered or (not following and is_next(node, label))):
            continue
        place = survey.place(node)
        if place.hidden or place.disabled or place.in_slider or survey.in_row(place):
            continue
        if node.tag == "li" and node.css_first("a, button"):
            continue
        if place.in_pager or _POSTBACK.search(script) or survey.follows_list(place):
            if numbered:
                return node
            following = node
    return following


def turns_pages(control: LexborNode) -> bool:
    """False for "Load more"."""
    label = label_of(control)
    return not (words.is_more(label) or words.EXPAND_LABEL.is_all_of(label))


def _sends(node: LexborNode) -> bool:
    return node.tag in ("button", "input")


def _submitted(doc: Document, number: int) -> Link | None:
    """The request of the form that has a field for the page's number."""
    for form in forms.forms_of(doc):
        names = (name for name, _ in forms.fields_of(form))
        name = next((name for name in names if PAGE_KEY.match(name.rpartition(".")[2])), None)
        if name and not forms.acts(form):
            return forms.submit(doc, form, {name: str(number)})
    return None


def _renumbered(url: str, number: int) -> Link | None:
    parts = urlsplit(url)
    pairs = parts.query.split("&")
    for at, pair in enumerate(pairs):
        if PAGE_KEY.match(key := pair.partition("=")[0]):
            pairs[at] = f"{key}={number}"
            return Link(parts._replace(query="&".join(pairs)).geturl())
    return None


def posted_back(doc: Document, control: LexborNode) -> Link | None:
    """The request of an ASP.NET link, or of a button that sends its form under its own name."""
    form = forms.form_around(control)
    if match := _POSTBACK.search(_script_of(control)):
        form = form or next(filter(forms.is_web_form, forms.forms_of(doc)), None)
        changes = {"__EVENTTARGET": match[1], "__EVENTARGUMENT": match[2]}
        return forms.submit(doc, form, changes) if form else None
    if form and _sends(control) and (changes := forms.pressed(control)):
        harmless = forms.is_web_form(form) or not forms.acts(form)
        return forms.submit(doc, form, changes) if harmless else None
    # A form of one button and hidden fields is a link.
    if (
        form
        and _sends(control)
        and len(form.css('button, input:not([type="hidden" i]), select')) == 1
    ):
        return None if forms.acts(form) else forms.submit(doc, form, {})
    return None


def request_of(doc: Document, control: LexborNode, current: int) -> Link | None:
    """What a click on a pager's control asks for, if the page shows how."""
    if request := posted_back(doc, control):
        return request
    call = _CALL.search(_script_of(control))
    number = int(call[2]) if call else current + 1
    request = _submitted(doc, number)
    return request or (_renumbered(doc.url, number) if turns_pages(control) else None)


def written_next(doc: Document) -> Link | None:
    """The next page of a pager that `createPageHTML(5, 0, "index", "html")` writes."""
    match = _WRITTEN.search(doc.text) if doc.has(b"createPage") else None
    if not match or int(match[2]) + 1 >= int(match[1]):
        return None
    url = resolve(doc.url, f"{match[3]}_{int(match[2]) + 1}.{match[4]}")
    return Link(url) if url else None
