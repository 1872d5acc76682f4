"""JobPosting written as microdata or RDFa attributes."""

from typing import Any

from selectolax.lexbor import LexborNode

from focuscrawl.extract.document import Document
from focuscrawl.extract.job.jsonld import Posting
from focuscrawl.extract.job.layout import squeeze
from focuscrawl.extract.needles import Needles, in_any_case

MAX_NODES = 5000
MAX_VALUES = 60

_TYPE = Needles(in_any_case(b"bpos"))  # of "JobPosting"


def find_microdata(doc: Document) -> list[Posting]:
    if not _TYPE.are_in(doc.utf8):  # quicker than the selector
        return []
    scopes = doc.tree.css('[itemtype*="JobPosting" i], [typeof*="JobPosting" i]')[:30]
    return [
        Posting(_item(scope), "microdata" if "itemtype" in scope.attributes else "RDFa", {})
        for scope in scopes
    ]


def _item(scope: LexborNode) -> dict[str, Any]:
    root: dict[str, Any] = {}
    todo, values = [(scope.first_child, root)], 0
    for _ in range(MAX_NODES):
        if not todo or values > MAX_VALUES:
            break
        node, item = todo.pop()
        if node is None:
            continue
        todo.append((node.next, item))
        if not node.is_element_node:
            continue
        marks = node.attributes
        names = (marks.get("itemprop") or marks.get("property") or "").split()[:4]
        inner = item
        if names:
            values += 1
            nests = "itemscope" in marks or "typeof" in marks
            if names[0] != "description" and (nests or _holds(node)):
                inner = {}
                value: Any = inner if _holds(node) else _value(node, marks, names[0])
            else:
                value = _value(node, marks, names[0])
            for name in names:
                _add(item, name.rpartition(":")[2].rpartition("/")[2], value)
        elif "itemscope" in marks:
            continue
        todo.append((node.first_child, inner))
    return root


def _holds(node: LexborNode) -> bool:
    return any(each != node for each in node.css("[itemprop], [property]")[:2])


def _add(item: dict[str, Any], name: str, value: Any) -> None:
    if name not in item:
        item[name] = value
    elif name == "description" and isinstance(value, str) and isinstance(item[name], str):
        item[name] += "" if value in item[name] else f"<br>{value}"
    elif isinstance(item[name], list):
        item[name].append(value)
    else:
        item[name] = [item[name], value]


def _value(node: LexborNode, marks: dict[str, str | None], name: str) -> str:
    if stated := marks.get("content") or marks.get("datetime"):
        return stated
    if name in ("url", "sameAs") or node.tag == "link":
        return marks.get("href") or ""
    if name.endswith(("description", "responsibilities", "qualifications")):
        return node.inner_html or ""
    return squeeze(node.text(separator=" ")[:2000])
