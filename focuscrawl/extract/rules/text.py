"""The text, HTML or link that an lxml element stands for."""

import re
from typing import Any

from lxml import etree

_HIDDEN = frozenset(("script", "style", "template"))
_EMPHASIS = frozenset(("b", "strong", "em", "i", "u", "mark", "font", "sup", "sub", "code", "abbr"))
_BREAKS = {
    **dict.fromkeys(("td", "th"), " "),
    **dict.fromkeys(("br", "li", "tr", "dt", "dd", "option", "div", "figcaption"), "\n"),
    **dict.fromkeys(
        [
            "p",
            "h1",
            "h2",
            "h3",
            "h4",
            "h5",
            "h6",
            "ul",
            "ol",
            "dl",
            "table",
            "pre",
            "blockquote",
            "section",
            "article",
            "header",
            "footer",
            "hr",
        ],
        "\n\n",
    ),
}
_MARK = {" ": " ", "\n": "\x01", "\n\n": "\x02"}  # unlike white space, these survive collapsing
_MARKS = {tag: _MARK[gap] for tag, gap in _BREAKS.items()}
_GAP = re.compile("[\x01\x02][ \x01\x02]*")
_KEPT_SPACE = str.maketrans({"\n": "\x03", " ": "\x04", "\t": "\x04" * 4})
_LINK = etree.XPath("(.//a/@href | ancestor::a/@href)[1]", smart_strings=False)


def text_of(element: Any, skip: frozenset[Any] | set[Any] = frozenset()) -> str:
    """What a reader sees, with lines and paragraphs kept, less the elements in `skip`."""
    if element.tag in _HIDDEN and not len(element):
        return str(element.text or "").strip()
    if not len(element):
        return " ".join((element.text or "").split())
    pieces: list[str] = []
    preformatted = 0
    walk = etree.iterwalk(element, events=("start", "end", "comment", "pi"))
    for event, node in walk:
        tag = node.tag
        if event == "start":
            if (tag in _HIDDEN or node in skip) and node is not element:
                walk.skip_subtree()
                text = None
            else:
                text = node.text
            preformatted += tag == "pre"
        else:
            preformatted -= tag == "pre"
            text = None if node is element else node.tail
        if tag in _MARKS:
            pieces.append(_MARKS[tag])
        if text:
            pieces.append(text.translate(_KEPT_SPACE) if preformatted else text)
    text = " ".join("".join(pieces).split()).replace(" \x01", "\x01").replace(" \x02", "\x02")
    text = _GAP.sub(lambda gap: "\n\n" if "\x02" in gap[0] else "\n", text)
    return re.sub("\n{3,}", "\n\n", text.replace("\x03", "\n").replace("\x04", " ")).strip()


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
