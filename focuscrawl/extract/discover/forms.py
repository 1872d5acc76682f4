"""Sends a page's forms as a browser would, and tells a search from a form that acts."""

from collections.abc import Mapping
from urllib.parse import urlencode, urlsplit

from selectolax.lexbor import LexborNode

from focuscrawl.extract.discover import words
from focuscrawl.extract.discover.addresses import Address, spaced
from focuscrawl.extract.discover.anchors import label_of
from focuscrawl.extract.discover.page import Survey
from focuscrawl.extract.document import Document
from focuscrawl.model.link import Link
from focuscrawl.model.urls import query_codec, resolve

MAX_FORMS = 20
FORM_DATA = {"Content-Type": "application/x-www-form-urlencoded"}

_BUTTONS = 'button, input[type="submit" i], input[type="image" i], input[type="button" i]'
_PERSONAL = ", ".join(
    ["textarea", *(f'input[type="{kind}" i]' for kind in ("password", "file", "email", "tel"))]
)
_SITE_SEARCH = frozenset(("s", "q", "query", "search", "searchword", "keys"))


def forms_of(doc: Document) -> list[LexborNode]:
    return doc.tree.css("form")[:MAX_FORMS]


def form_around(node: LexborNode) -> LexborNode | None:
    above = node.parent
    while above and above.tag != "form":
        above = above.parent
    return above


def fields_of(form: LexborNode) -> list[tuple[str, str]]:
    """What the form sends if nothing is typed or chosen."""
    fields = []
    for node in form.css("input[name], select[name]"):
        values = node.attributes
        kind = (values.get("type") or "").lower()
        if "disabled" in values:
            continue
        if node.tag == "select":
            option = node.css_first("option[selected]")
            if not option and "multiple" in values:
                continue
            option = option or node.css_first("option")
            value = option.attributes.get("value", option.text()) if option else ""
        elif kind in ("submit", "button", "image", "reset", "file", "password") or (
            kind in ("checkbox", "radio") and "checked" not in values
        ):
            continue
        else:
            value = values.get("value", "on" if kind == "checkbox" else "")
        fields.append((values["name"] or "", value or ""))
    return fields


def pressed(button: LexborNode | None) -> dict[str, str]:
    """What a submit button adds to its form's fields."""
    values = button.attributes if button else {}
    if not (name := values.get("name")):
        return {}
    if (values.get("type") or "").lower() == "image":
        return {f"{name}.x": "1", f"{name}.y": "1"}
    return {name: values.get("value") or ""}


def submit(doc: Document, form: LexborNode, changes: Mapping[str, str]) -> Link | None:
    """The form's request, with these values in place of its own."""
    action = (form.attributes.get("action") or "").strip()
    if not (url := resolve(doc.base_url, action if action.strip("#") else doc.url)):
        return None
    fields = [(name, changes.get(name, value)) for name, value in fields_of(form)]
    named = {name for name, _ in fields}
    fields += [(name, value) for name, value in changes.items() if name not in named]
    charset = doc.charset_for("".join(name + value for name, value in fields))
    query = urlencode(fields, encoding=query_codec(charset), errors="xmlcharrefreplace")
    if (form.attributes.get("method") or "").lower() == "post":
        return Link(url, method="POST", headers=dict(FORM_DATA), body=query.encode())
    url = resolve(url, urlsplit(url)._replace(query=query).geturl())
    return Link(url) if url else None


def is_web_form(form: LexborNode) -> bool:
    """Whether it is ASP.NET's one form around a whole page, where only the pressed control acts."""
    return form.css_first('input[name="__VIEWSTATE"], input[name="__EVENTTARGET"]') is not None


def acts(form: LexborNode) -> bool:
    """Whether sending it may apply, subscribe, write to someone or log in."""
    if form.css_first(_PERSONAL):
        return True
    names = [form.attributes.get(name) for name in ("action", "id", "class", "name")]
    for node in form.css("input")[:200]:
        values = node.attributes
        kind = (values.get("type") or "text").lower()
        if kind == "text":
            if (values.get("name") or "").lower() in ("name", "user", "username", "mail"):
                return True
            names += (values.get("name"), values.get("placeholder"))
        elif kind == "hidden" and values.get("name") in ("action", "task", "do", "cmd", "op"):
            names.append(values.get("value"))
    if any(words.NOT_SEARCH.search(spaced(name)) for name in names if name):
        return True
    last = (form.attributes.get("action") or "").partition("?")[0].rstrip("/").rpartition("/")[2]
    return bool(words.APPLY_LABEL.search(spaced(last)) or words.ACTION_NAME.search(spaced(last)))


def _search_button(form: LexborNode) -> LexborNode | None:
    for button in form.css(_BUTTONS)[:40]:
        label = label_of(button) or (button.attributes.get("alt") or "").lower()
        if len(label) < 40 and words.SEARCH.search(label) and not words.NOT_SEARCH.search(label):
            return button
    return None


def _sends_something(label: str) -> bool:
    """True of "Apply" and "Subscribe", and not of "Apply filters"."""
    applies = words.APPLY_LABEL.search(label) and not words.SEARCH.search(label)
    return bool(applies or words.NOT_SEARCH.search(label))


def _is_job_search(form: LexborNode, button: LexborNode | None, survey: Survey) -> bool:
    if is_web_form(form):
        return bool(button and not survey.place(button).furniture and pressed(button))
    labels = [label_of(each) for each in form.css(_BUTTONS)[:10]]
    if acts(form):
        return False
    names = {spaced(node.attributes.get("name") or "") for node in form.css("input, select")[:200]}
    # A script may turn any button of a form that can apply or send into that one.
    if any(map(_sends_something, labels)):
        return False
    if not button and not any(map(words.KEYWORD.search, names)):
        return False
    target = Address(resolve(survey.doc.base_url, form.attributes.get("action") or "") or "")
    if target.path != survey.address.path and (target.job or target.careers):
        return True
    if any(map(words.JOBS.search, labels)):
        return True
    asked = {name for name, _ in fields_of(form)}
    own_page = target.path == survey.address.path
    whole_site = asked <= _SITE_SEARCH and not own_page
    return survey.about_jobs and not (whole_site or survey.place(form).in_frame_of_page)


def job_search(survey: Survey) -> tuple[LexborNode, dict[str, str]] | None:
    """The page's form that searches its jobs, and what its button sends."""
    for form in forms_of(survey.doc):
        button = _search_button(form)
        if _is_job_search(form, button, survey):
            return form, pressed(button)
    return None
