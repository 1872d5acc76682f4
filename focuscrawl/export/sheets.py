"""CSV and XLSX. In both, crawled text stays text."""

import csv
import io
import re
from pathlib import Path
from typing import IO, Any

from focuscrawl.export.table import EXACT_WHOLE, Table, to_text
from focuscrawl.model.errors import FocusError

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
CELL_LENGTH = 32_767  # in UTF-16 units

# Excel in Chinese and Japanese takes the full-width signs for a formula too.
_FORMULA = re.compile(r"[\t\r]|[\s\x00\ufeff]*[=+\-@＝＋－＠]").match


def write_csv(table: Table, file: IO[bytes], mark: bool) -> None:
    """`mark` starts the file with the byte-order mark by which Excel knows UTF-8."""
    text = io.StringIO("\ufeff" if mark else "", newline="")
    text.seek(0, io.SEEK_END)
    writer = csv.writer(text)
    writer.writerow([_csv_cell(column.name) for column in table.columns])
    for row in table.rows():
        writer.writerow(map(_csv_cell, row))
        if text.tell() > 65_536:
            file.write(text.getvalue().encode())
            text.seek(0)
            text.truncate()
    file.write(text.getvalue().encode())


def _csv_cell(value: Any) -> Any:
    if type(value) is str:
        return "'" + value if _FORMULA(value) else value
    return value if value is None else to_text(value)


def write_xlsx(tables: dict[str, Table], file: IO[bytes], scratch: Path) -> None:
    """A sheet for each table, by its name."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    book = Workbook(file, {"constant_memory": True, "tmpdir": str(scratch), "use_zip64": True})
    for title, table in tables.items():
        _add_table(book, title, table)
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None


def _add_table(book: Any, title: str, table: Table) -> None:
    """Text that is too long for a cell goes on in the next column, and rows on the next sheet."""
    headings: list[str] = []
    widths: list[int] = []
    starts = []
    for column in table.columns:
        starts.append(len(headings))
        # A cell may end one unit early, so as not to split a character.
        parts = 1 if column.longest <= CELL_LENGTH else -(-column.longest // (CELL_LENGTH - 1))
        headings += [column.name, *(f"{column.name} ({n})" for n in range(2, parts + 1))]
        widths += [min(50, max(column.longest, len(column.name) + 2, 8) + 2)] * parts
    if len(headings) > SHEET_COLUMNS:
        raise FocusError(f"a sheet holds {SHEET_COLUMNS} columns; choose fields, or another format")

    bold = book.add_format({"bold": True})
    quoted = book.add_format({"quote_prefix": True})  # stays text even when the cell is edited

    def add_sheet(number: int) -> Any:
        sheet = book.add_worksheet(title if number == 0 else f"{title} {number + 1}")
        rows = min(SHEET_ROWS - 1, table.count - number * (SHEET_ROWS - 1))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, rows, len(headings) - 1)
        for place, (heading, width) in enumerate(zip(headings, widths, strict=True)):
            sheet.set_column(place, place, width)
            _write_text(sheet, 0, place, heading, bold)
        return sheet

    sheet = add_sheet(0)
    for index, row in enumerate(table.rows()):
        number, line = divmod(index, SHEET_ROWS - 1)
        if number and not line:
            sheet = add_sheet(number)
        for start, value in zip(starts, row, strict=True):
            kind = type(value)
            if kind is bool:
                sheet.write_boolean(line + 1, start, value)
            elif kind is float or (kind is int and abs(value) < EXACT_WHOLE):
                sheet.write_number(line + 1, start, value)
            elif value is not None:
                for place, part in enumerate(_parts(to_text(value)), start):
                    _write_text(sheet, line + 1, place, part, quoted if _FORMULA(part) else None)


def _write_text(sheet: Any, line: int, place: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the file as markup.
        sheet.write_rich_string(line, place, text[0], text[1], text[2:])
    else:
        sheet.write_string(line, place, text, style)


def _parts(text: str) -> list[str]:
    if len(text) <= CELL_LENGTH // 2:
        return [text]
    parts = []
    while text:
        units = text[:CELL_LENGTH].encode("utf-16-le")[: 2 * CELL_LENGTH]
        parts.append(units.decode("utf-16-le", "ignore"))
        text = text[len(parts[-1]) :]
    return parts
