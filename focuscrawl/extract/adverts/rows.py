"""Reads a row that a task's `rows` rule picked, for the fields that no rule gives."""

from collections.abc import Mapping
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from focuscrawl.extract.adverts.blocks import Block
from focuscrawl.extract.adverts.drafts import advert_of_block, advert_of_post, draft_of, fold
from focuscrawl.extract.adverts.lines import Lines
from focuscrawl.extract.adverts.outline import Outline
from focuscrawl.extract.adverts.tables import Post
from focuscrawl.extract.adverts.titles import Title, title_of
from focuscrawl.extract.job import read_advert
from focuscrawl.extract.job.layout import squeeze
from focuscrawl.extract.payloads.jobs import job_of
from focuscrawl.extract.rules.text import html_of
from focuscrawl.model.record import Draft


def read_row(row: Any, given: dict[str, Any], url: str, hints: Mapping[str, str]) -> Draft:
    """`row` is an element, HTML or a JSON value. The draft may lack a title."""
    if isinstance(row, dict):
        job = job_of({"title": given.get("title")} | row)
        return read_advert(url, (job.fields() if job else {}) | given, hints=hints)
    if not (isinstance(row, str) or hasattr(row, "tag")):
        return read_advert(url, given, hints=hints)
    is_cells = getattr(row, "tag", None) == "tr"
    html = row if isinstance(row, str) else html_of(row)
    outline = Outline(Lines(LexborHTMLParser(f"<table>{html}</table>" if is_cells else html)), True)
    if (found := _title(outline, str(given.get("title") or ""))) is None:
        return read_advert(url, given, hints=hints)
    at, title = found
    if is_cells:
        cells = [(h, text) for h, text in _cells(row) if text and fold(text) != fold(title.text)]
        advert = advert_of_post(outline, Post(title, cells, range(0), False))
    else:
        *_, body = outline.lines[at].box.ancestors()
        advert = advert_of_block(outline, Block(at, title, range(at + 1, body.end), body))
    return draft_of(advert, url, hints, {})


def _title(outline: Outline, given: str) -> tuple[int, Title] | None:
    """The line that has the rule's title, or else the best that may be one."""
    lines, found = outline.lines, []
    for at, line in enumerate(lines[:12]):
        title = title_of(line, lines[at + 1] if at + 1 < len(lines) else None)
        if given and fold(given) in fold(line.text):
            return at, Title(given, True, title.rest if title else [])
        if title and not given:
            found.append(((not title.label, not title.role, outline.ranks[at], at), title))
    if not found:
        return None
    order, title = min(found, key=lambda each: each[0])
    return order[-1], title


def _cells(row: Any) -> list[tuple[str, str]]:
    """Each cell's text, with its heading if the table's first row has one for each."""
    texts = [squeeze(" ".join(cell.itertext())) for cell in row.iterchildren("td", "th")]
    table = next(row.iterancestors("table"), None)
    top = row if table is None else next(table.iter("tr"))
    headings = [squeeze(" ".join(cell.itertext())) for cell in top.iterchildren("td", "th")]
    headed = top is not row and len(headings) == len(texts) and top.find("th") is not None
    return list(zip(headings if headed else [""] * len(texts), texts, strict=True))
