"""The text, HTML or link that an lxml element stands for."""

from typing import Any

from lxml import etree

from focuscrawl.clean.text import BREAKS, lay_out

_HIDDEN = frozenset(("script", "style", "template"))
_EMPHASIS = frozenset(("b", "strong", "em", "i", "u", "mark", "font", "sup", "sub", "code", "abbr"))
_LINK = etree.XPath("(.//a/@href | ancestor::a/@href)[1]", smart_strings=False)


def text_of(element: Any, skip: frozenset[Any] | set[Any] = frozenset()) -> str:
    """What a reader sees, with lines and paragraphs kept, less the elements in `skip`."""
    if element.tag in _HIDDEN and not len(element):
        return str(element.text or "").strip()
    if not len(element):
        return " ".join((element.text or "").split())
    parts = [""]
    walk = etree.iterwalk(element, events=("start", "end", "comment", "pi"))
    for event, node in walk:
        if event != "start":
            tag = f"/{node.tag}" if event == "end" and node.tag != "br" else ""
            text = None if node is element else node.tail
        elif (node.tag in _HIDDEN or node in skip) and node is not element:
            walk.skip_subtree()
            tag, text = node.tag, None
        else:
            tag, text = node.tag, node.text
        if text or tag in BREAKS:
            parts += (tag, text or "")
    return lay_out(parts, bullets=False)


def own_text_of(element: Any) -> str:
    """The text without the labels and badges around the element's own words, if it has any."""
    if not len(element):
        return text_of(element)
    children = list(element)
    texts = [element.text, *(child.tail for child in children)]
    own = [at for at, text in enumerate(texts) if text and not text.isspace()]
    if not own:
        return text_of(element)
    around = children[: own[0]] + children[own[-1] :]
    return text_of(element, {child for child in around if not _is_emphasis(child)})


def _is_emphasis(element: Any) -> bool:
    if element.tag not in _EMPHASIS or (element.tag == "i" and element.get("class")):  # an icon
        return False
    return not text_of(element).endswith((":", "："))


def html_of(element: Any) -> str:
    return str(etree.tostring(element, method="html", encoding="unicode", with_tail=False))


def link_of(element: Any) -> str:
    """Its own target, else its first link, else its text if that may be a URL."""
    for name in ("href", "src", "data-href", "data-url"):
        if (target := element.get(name)) is not None:
            return str(target)
    if inner := _LINK(element):
        return str(inner[0])
    text = text_of(element)
    return text if text.startswith(("http://", "https://", "/")) else ""
