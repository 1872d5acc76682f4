"""A Word document or an Excel workbook as HTML, with its merged cells."""

import io
import re
import zipfile
from collections.abc import Iterator
from copy import copy
from html import escape
from typing import Any

from focuscrawl.extract.files import (
    DAMAGED,
    MAX_CELLS,
    MAX_UNPACKED_BYTES,
    MAX_XML_BYTES,
    OLE,
    Converted,
    check_length,
)
from focuscrawl.model.errors import PageError

MAX_SHEETS = 50

_CELL = re.compile(
    rb"""<(?:\w+:)?c\s[^<>]{0,200}?\br=["']([A-Za-z]+)(\d+)["'][^<>]{0,200}(?<!/)>"""
)
_HEADING = re.compile(r"heading (\d)")
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"


def read_office(body: bytes) -> Converted:
    if body.startswith(OLE):
        return _read_old(body)
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        parts = archive.infolist()
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise PageError(f"the file unpacks to more than {MAX_UNPACKED_BYTES >> 20} MiB")
        if any(p.file_size > MAX_XML_BYTES and "media/" not in p.filename for p in parts):
            raise PageError(f"the file's text unpacks to more than {MAX_XML_BYTES >> 20} MiB")
        for part in parts:
            _check_stated_size(archive, part)
        names = archive.namelist()
        if "xl/workbook.xml" in names:
            for part in parts:
                _check_range(archive.read(part))
            return _read_workbook(body)
    if not any(name.startswith("word/") for name in names):
        return Converted(unread="the file is an archive, or of a kind that isn't read")
    import docx

    html = "".join(_blocks(document := docx.Document(io.BytesIO(body)), document.element.body))
    if len(re.sub("<[^>]*>", "", html)) < 40 and any("media/" in name for name in names):
        return Converted(unread="the Word file holds a scan, with no text to read")
    return Converted(html)


def _check_stated_size(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> None:
    """The readers unpack a part whole, so one that holds more than it states is refused first."""
    longer = copy(part)
    longer.file_size += 1
    with archive.open(longer) as file:
        if len(file.read(longer.file_size)) > part.file_size:
            raise PageError(DAMAGED)


def _read_old(body: bytes) -> Converted:
    if "EncryptedPackage".encode("utf-16-le") in body:
        raise PageError("the file has a password")
    if "WordDocument".encode("utf-16-le") in body:
        return Converted(unread="the file is in Word's old format (.doc), which isn't read")
    import xlrd

    # Unlike calamine, it tells a sheet's size without holding every cell.
    book = xlrd.open_workbook(file_contents=body, ragged_rows=True, logfile=io.StringIO())
    for sheet in book.sheets():
        _check_cells(sheet.nrows * sheet.ncols)
    return _read_workbook(body)


def _check_range(xml: bytes) -> None:
    """One far cell would make the reader hold all the empty ones before it."""
    if cells := _CELL.findall(xml):
        last = max((letters.upper() for letters, _ in cells), key=lambda x: (len(x), x))
        width = sum((letter - 64) * 26**at for at, letter in enumerate(reversed(last[:4])))
        _check_cells(width * max(int(number[:9]) for _, number in cells))


def _check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise PageError(f"a sheet has more than {MAX_CELLS:,} cells")


def _read_workbook(body: bytes) -> Converted:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(body))
    if len(book.sheets_metadata) > MAX_SHEETS:
        raise PageError(f"the workbook has more than {MAX_SHEETS} sheets")
    parts, length = [], 0
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            parts.append(f"<h2>{escape(about.name)}</h2><table>")
            for row in _sheet_rows(book.get_sheet_by_name(about.name)):
                check_length((length := length + len(row)) // 4)
                parts.append(row)
            parts.append("</table>")
    return Converted("".join(parts))


def _sheet_rows(sheet: Any) -> Iterator[str]:
    grid = sheet.to_python(skip_empty_area=False)
    spans: dict[tuple[int, int], str | None] = {}
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if (top, left) not in spans and top < len(grid):
            rows = range(top, min(bottom + 1, len(grid)))
            columns = range(left, min(right + 1, len(grid[0])))
            spans.update(((row, column), None) for row in rows for column in columns)
            spans[top, left] = f' rowspan="{len(rows)}" colspan="{len(columns)}"'
    for number, row in enumerate(grid):
        cells = ((spans.get((number, at), ""), value) for at, value in enumerate(row))
        shown = "".join(
            f"<td{span}>{_value(value)}</td>" for span, value in cells if span is not None
        )
        yield f"<tr>{shown}</tr>"


def _value(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return escape(str(value)).replace("\n", "<br>")


def _blocks(document: Any, parent: Any) -> Iterator[str]:
    """python-docx's own iteration leaves out content controls and text boxes."""
    for element in parent:
        if element.tag == _W + "p":
            yield _paragraph(document, element)
            for box in element.iter(_W + "txbxContent"):
                if next(box.iterancestors(_FALLBACK, _W + "txbxContent"), None) is None:
                    yield from _blocks(document, box)
        elif element.tag == _W + "tbl":
            yield _table(document, element)
        elif element.tag in (_W + "sdt", _W + "sdtContent"):
            yield from _blocks(document, element)


def _paragraph(document: Any, element: Any) -> str:
    from docx.text.run import Run

    runs = [Run(run, document) for run in element.xpath("./w:r | ./*/w:r | ./w:sdt/*/w:r")]
    html = "".join(f"<b>{escape(r.text)}</b>" if r.bold else escape(r.text) for r in runs)
    html = html.replace("\n", "<br>")
    style = _style_name(document, element.style)
    if heading := _HEADING.match(style):
        return f"<h{min(6, int(heading[1]) + 1)}>{html}</h{min(6, int(heading[1]) + 1)}>"
    if style == "title":
        return f"<h1>{html}</h1>"
    listed = style.startswith("list") or element.xpath("./w:pPr/w:numPr")
    return f"<ul><li>{html}</li></ul>" if listed else f"<p>{html}</p>"


def _style_name(document: Any, style_id: str | None) -> str:
    style = (
        document.styles.element.get_by_id(style_id) if style_id and '"' not in style_id else None
    )
    return (style.name_val or "").lower() if style is not None else ""


def _table(document: Any, table: Any) -> str:
    """Word marks a merged cell in each row that it reaches into, so its text is repeated."""
    above: dict[int, str] = {}
    rows, length = [], 0
    for row in table.tr_lst:
        cells, column = [], 0
        for cell in row.tc_lst:
            if cell.vMerge != "continue":
                above[column] = "".join(_blocks(document, cell))
            cells.append(f'<td colspan="{cell.grid_span}">{above.get(column, "")}</td>')
            column += cell.grid_span
        rows.append(f"<tr>{''.join(cells)}</tr>")
        check_length((length := length + len(rows[-1])) // 4)
    return f"<table>{''.join(rows)}</table>"
