"""The title and main text of any HTML page."""

import re
from typing import Any

from lxml import etree

from focuscrawl.extract.document import Document
from focuscrawl.extract.rules.text import text_of

_MAIN = etree.XPath("//main | //*[@role='main']")
_ARTICLES = etree.XPath("//article[not(ancestor::article or ancestor::aside)]")
_FURNITURE_TAGS = frozenset(
    ("nav", "aside", "footer", "button", "select", "noscript", "svg", "dialog", "iframe", "title")
)
_FURNITURE_ROLES = frozenset(("navigation", "banner", "contentinfo", "complementary", "search"))
_FURNITURE_CLASS = re.compile(
    r"(?:^|\s)(?:site-|page-)?(?:nav|navbar|menu|sidebar|footer|breadcrumbs?|pagination|share|"
    r"social|related|comments|ads?|advert|headerlink|cookie-(?:banner|notice|consent))(?:\s|$)"
)
_SHORT = 250  # characters; below this trafilatura gives up and returns the whole page


def read_article(doc: Document) -> dict[str, str]:
    """A page that marks its main part is taken at its word, which is far quicker than guessing."""
    root = doc.root
    titles = (element for tag in ("title", "h1") for element in root.iter(tag))
    named = (text_of(title) for title in titles if next(title.iterancestors("svg"), None) is None)
    fields = {"title": next(filter(None, named), ""), "text": ""}
    marked = _MAIN(root) or _ARTICLES(root)
    if marked and (len(marked) == 1 or marked[0].tag != "article"):
        fields["text"] = _without_furniture(marked[0])
    if not fields["text"] and (body := root.find("body")) is not None:
        whole = _without_furniture(body)
        fields["text"] = (len(whole) > _SHORT and _guess(doc)) or whole
    return {name: value for name, value in fields.items() if value}


def _without_furniture(part: Any) -> str:
    furniture = set()
    for element in part.iterdescendants("*"):
        if element.tag == "aside" and "footnote" in element.get("class", ""):
            continue
        if (
            element.tag in _FURNITURE_TAGS
            or (element.tag == "header" and part.tag == "body" and element.find("h1") is None)
            or element.get("role") in _FURNITURE_ROLES
            or element.get("hidden") is not None
            or _FURNITURE_CLASS.search(element.get("class", ""))
        ):
            furniture.add(element)
    return text_of(part, furniture)


def _guess(doc: Document) -> str | None:
    from trafilatura import extract

    try:
        return extract(doc.text, fast=True, include_comments=False)
    except RecursionError:
        return None
