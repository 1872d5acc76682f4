"""A PDF's text as headings, paragraphs and tables, worked out from where its letters stand."""

import ctypes
import re
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from focuscrawl.extract.files import MAX_PAGES, Converted, check_length
from focuscrawl.model.errors import PageError

MIN_LETTERS = 40  # on a page that isn't a scan; a scanner may stamp its name

_PDFIUM = threading.Lock()  # the library is not thread-safe
_LINE = re.compile(r"[^\r\n]+")
_WORD = re.compile(r"\S+")
_BULLET = re.compile(r"[•●▪■◦·\uf0a7\uf0b7\uf0d8*–-] ?")
_OPENS = re.compile(r"[(（]?(?:\d{1,2}|[一二三四五六七八九十])[.、．)）]|[^:：]{1,30}[:：]")
_PAGE_NUMBER = re.compile(r"(?:page |- ?|第 ?)?\d{1,2}(?: ?(?:of|/) ?\d{1,2}| ?-| ?页)?", re.I)


@dataclass(slots=True)
class _Cell:
    text: str
    left: float
    right: float


@dataclass(slots=True)
class _Row:
    cells: list[_Cell]
    height: float
    bottom: float
    bold: bool

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)


def read_pdf(body: bytes) -> Converted:
    rows: list[_Row] = []
    scans = length = 0
    with _PDFIUM, pdfium.PdfDocument(body) as document:
        pages = len(document)
        if pages > MAX_PAGES:
            raise PageError(f"the PDF has {pages:,} pages; the limit is {MAX_PAGES}")
        for page in document:
            letters = page.get_textpage()
            check_length(length := length + letters.count_chars())
            own = list(_rows(letters))
            rows += own
            scans += sum(len(row.text) for row in own) < MIN_LETTERS and _has_picture(page)
    if scans == pages or not rows:
        return Converted(unread="the PDF is a scan, with no text to read")
    # A cover or a chart is a picture too, so only most of the pages make a scan.
    unread = f"{scans} of the PDF's {pages} pages are scans" if 2 * scans > pages else ""
    return Converted("".join(_html(rows)), unread)


def _has_picture(page: Any) -> bool:
    return next(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]), None) is not None


def _rows(letters: Any) -> Iterator[_Row]:
    text = letters.get_text_range()

    def index(at: int) -> int:
        return max(0, int(raw.FPDFText_GetCharIndexFromTextIndex(letters, at)))

    for line in _LINE.finditer(text):
        row = None
        for word in _WORD.finditer(text, line.start(), line.end()):
            first = index(word.start())
            left, bottom, _, top = letters.get_charbox(first, loose=True)
            right = letters.get_charbox(index(word.end() - 1), loose=True)[2]
            shown = word[0].replace("\ufffe", "-").replace("\x02", "-")
            if row is None:
                row = _Row(
                    [_Cell(shown, left, right)], top - bottom, bottom, _is_bold(letters, first)
                )
                continue
            last = row.cells[-1]
            if left - last.right > 0.9 * row.height and not _BULLET.fullmatch(last.text):
                row.cells.append(_Cell(shown, left, right))
            else:
                last.text, last.right = f"{last.text} {shown}", right
        if row and not _PAGE_NUMBER.fullmatch(row.text):
            row.bold = row.bold and _is_bold(letters, first)
            yield row


def _is_bold(letters: Any, index: int) -> bool:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(letters, index, name, 128, None)
    return b"bold" in name.value.lower()


def _html(rows: list[_Row]) -> Iterator[str]:
    heights = Counter[int]()
    for row in rows:
        heights[round(row.height)] += len(row.text)
    usual = heights.most_common(1)[0][0] if rows else 0
    larger = sorted((height for height in heights if height > 1.12 * usual), reverse=True)
    margin = max((row.cells[-1].right for row in rows), default=0)
    for tabular, run in groupby(_mark_tables(rows), key=lambda each: each[0]):
        own = [row for _, row in run]
        if tabular:
            yield _table(own)
            continue
        for row, text in _paragraphs(own, margin):
            if round(row.height) in larger and len(text) < 150:
                tag = f"h{min(6, larger.index(round(row.height)) + 1)}"
                yield f"<{tag}>{escape(text)}</{tag}>"
            elif bullet := _BULLET.match(text):
                yield f"<ul><li>{escape(text[bullet.end() :])}</li></ul>"
            else:
                yield f"<p><b>{escape(text)}</b></p>" if row.bold else f"<p>{escape(text)}</p>"


def _mark_tables(rows: list[_Row]) -> Iterator[tuple[bool, _Row]]:
    """A row of cells starts a table, and an indented line goes on with one of its cells."""
    top: _Row | None = None
    for row in rows:
        if len(row.cells) > 1:
            top = top or row
        elif top and row.cells[0].left < top.cells[0].right:
            top = None
        yield top is not None, row


def _table(rows: list[_Row]) -> str:
    columns = max(rows, key=lambda row: len(row.cells)).cells
    grid: list[list[str]] = []
    for row in rows:
        placed = [(_column(cell, columns), cell.text) for cell in row.cells]
        if not grid or placed[0][0] == 0 or 2 * len(placed) > len(columns):
            grid.append([""] * len(columns))
        for column, text in placed:
            grid[-1][column] = _joined(grid[-1][column], text)
    cells = ("".join(f"<td>{escape(text)}</td>" for text in row) for row in grid)
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


def _column(cell: _Cell, columns: list[_Cell]) -> int:
    overlaps = [min(cell.right, each.right) - max(cell.left, each.left) for each in columns]
    aligned = (at for at, each in enumerate(columns) if abs(each.left - cell.left) < 2)
    return next(aligned, overlaps.index(max(overlaps)))


def _paragraphs(rows: list[_Row], margin: float) -> Iterator[tuple[_Row, str]]:
    """Lines that were only broken at the margin are joined again."""
    first, text = rows[0], rows[0].text
    for above, row in zip(rows, rows[1:], strict=False):  # noqa: RUF007
        alike = abs(above.height - row.height) < 1 and above.bold == row.bold
        full = above.cells[-1].right > 0.8 * margin and len(above.text) > 20
        goes_on = row.text[0].islower() or (full and above.text[-1] not in ".!?:。；：")
        close = above.bottom - row.bottom < 1.9 * row.height
        if alike and close and goes_on and not (_BULLET.match(row.text) or _OPENS.match(row.text)):
            text = _joined(text, row.text)
        else:
            yield first, text
            first, text = row, row.text
    yield first, text


def _joined(text: str, more: str) -> str:
    return text + " " * bool(text and text[-1] < "\u2e80") + more
