"""Reads a spreadsheet, CSV or text file as rows of text. A hyperlink gives its target."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, time
from posixpath import basename, dirname, join, normpath
from xml.etree import ElementTree

from focuscrawl.model.charset import decode_file
from focuscrawl.model.errors import InputError

MAX_UNPACKED_BYTES = 1024**3
MAX_CELLS = 50_000_000  # of a sheet's used range, which the reader holds whole

Row = tuple[int, list[str]]  # its number as an editor shows it, and its cells from column A
Links = dict[tuple[int, int], str]  # by row number and column index

_FORMULA = re.compile(r'=?\s*HYPERLINK\(\s*"((?:[^"]|"")+)"\s*[,;)]', re.IGNORECASE)
_PADDING = re.compile(r'(?<!\0)\0++(?=[,;|"\t\n]|\Z)')
_COMMENT = re.compile(r"\s#\s.*")
_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?(\d+)")


@dataclass(slots=True)
class Sheet:
    name: str  # empty for a text file
    rows: list[Row]
    hidden: bool = False
    guess: str | None = None  # the encoding, if it had to be guessed
    delimiter: str | None = None
    labels: Links = field(default_factory=dict)  # the text of each cell that gives a link's target

    def shown(self, number: int, cells: list[str]) -> list[str]:
        """A row's cells as a reader of the sheet sees them."""
        if not self.labels:
            return cells
        return [self.labels.get((number, at), cell) for at, cell in enumerate(cells)]


def column_index(letters: str) -> int:
    index = 0
    for letter in letters.upper():
        index = index * 26 + ord(letter) - 64
    return index - 1


def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index > 25 else "") + chr(65 + index % 26)


def named_column(name: str) -> int:
    """The index of the column with this letter or number, or -1."""
    if not re.fullmatch(r"[A-Za-z]{1,2}|[1-9][0-9]{0,3}", name):
        return -1
    return int(name) - 1 if name.isdigit() else column_index(name)


def read_sheets(data: bytes, tabular: bool, is_url: Callable[[str], bool]) -> list[Sheet]:
    """The content decides the format, as files get misnamed. `tabular`: columns are expected."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook(data)
    text, guess = decode_file(data)
    text = _PADDING.sub("", text).replace("\0", "\ufffd")  # any other NUL spoils only its cell
    if text.count("\ufffd") > max(8, len(text) // 20):
        raise InputError(
            "not a spreadsheet or text, or UTF-16 with no byte order mark; "
            "save it as .xlsx, or as .csv in UTF-8"
        )
    if re.match(r"\s*(?:<(?:!doctype|html|table|\?xml)|\{\\rtf|%PDF)", text, re.IGNORECASE):
        raise InputError("a web page or a document, not a spreadsheet; save it as .xlsx or .csv")
    delimiter = _delimiter(text, tabular, is_url)
    return [Sheet("", list(_rows(text, delimiter)), guess=guess, delimiter=delimiter)]


def _rows(text: str, delimiter: str | None) -> Iterator[Row]:
    lines = text.split("\n")
    index = 0
    while index < len(lines):
        line, span = lines[index], 1
        if line.lstrip().startswith(("#", "```")) and not (delimiter and delimiter in line[:3]):
            cells = []
        elif delimiter is None:
            cells = re.split(r"\s{2,}", _COMMENT.sub("", line).strip())
        elif delimiter == " ":  # a name of any length, and a URL
            cells = _COMMENT.sub("", line).split()
            if urls := [word for word in cells if "://" in word]:
                cells = [*urls, " ".join(word for word in cells if "://" not in word)]
        elif '"' not in line:
            cells = line.split(delimiter)
        else:
            cells, span = _quoted(lines[index : index + 200], delimiter)
        if any(cells := [_unwrapped(cell) for cell in cells]):
            yield index + 1, cells
        index += span


def _quoted(lines: list[str], delimiter: str) -> tuple[list[str], int]:
    """One row and its number of lines. A quote that never closes must not swallow other rows."""
    for strict, source in ((True, lines), (False, lines[:1])):
        ended = (line + "\n" for line in source)
        reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=strict)
        try:
            return next(reader), reader.line_num
        except csv.Error:
            continue
    return lines[0].split(delimiter), 1


def _unwrapped(cell: str) -> str:
    cell = cell.strip().strip("\ufeff\u200b")
    if match := _FORMULA.match(cell):
        return match[1].replace('""', '"')
    if len(cell) > 2 and cell[0] + cell[-1] in ('""', "''", "<>", "“”", "‘’"):
        return cell[1:-1].replace('""', '"').strip()
    return cell


def _delimiter(text: str, tabular: bool, is_url: Callable[[str], bool]) -> str | None:
    """URLs hold commas and semicolons too, so a character must prove that it separates cells."""
    if match := re.match(r'"?sep=([^\w"\n])', text):
        return match[1]
    sample = "\n".join(text.split("\n", 300)[:300])
    best, best_score = None, (0.0, 0)
    for delimiter in "\t,;|，；":
        if delimiter not in sample:
            continue
        rows = [cells for _, cells in _rows(sample, delimiter)]
        hits = [cells for cells in rows if any(map(is_url, cells))]
        if not hits:
            continue
        width, count = Counter(map(len, hits)).most_common(1)[0]
        split = [cells for cells in hits if len(cells) > 1]
        headed = any(len(cells) > 1 for cells in rows[: rows.index(hits[0])][-1:])
        plain = sum(not is_url(c[0]) or not c[-1] or is_url(c[1]) for c in split) * 2 > len(hits)
        spaced = sample.count(delimiter + " ") >= len(hits)
        regular = tabular and width > 1 and count * 5 >= len(hits) * 4
        if split and (delimiter == "\t" or plain or spaced or regular or (headed and tabular)):
            score = (len(hits) + headed + (delimiter == "\t") / 2, len(split))
            if score > best_score:
                best, best_score = delimiter, score
    if best is None:
        whole = sum(any(map(is_url, cells)) for _, cells in _rows(sample, None))
        words = sum(any(map(is_url, cells)) for _, cells in _rows(sample, " "))
        return " " if words > 2 * whole else None
    return best


def _workbook(data: bytes) -> list[Sheet]:
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    try:
        links = _xlsx_links(data) if data.startswith(b"PK") else _xls_links(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = []
        for about in book.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet:
                continue
            grid = book.get_sheet_by_name(about.name).to_python(skip_empty_area=False)
            cells = {
                n: [_cell(value) for value in row] for n, row in enumerate(grid, 1) if any(row)
            }
            labels = {}
            for (number, column), target in links.get(about.name, {}).items():
                row = cells.setdefault(number, [])
                row += [""] * (column + 1 - len(row))
                # A link stays behind when its text is typed over, so a whole URL in sight wins.
                if not re.match(r"https?://(?!.*(?:…|\.\.\.))", row[column]):
                    labels[number, column] = row[column] or target
                    row[column] = target
            hidden = about.visible != SheetVisibleEnum.Visible
            sheets.append(Sheet(about.name, sorted(cells.items()), hidden, labels=labels))
    except InputError:
        raise
    except PasswordError:
        raise InputError("the workbook has a password; save a copy without one") from None
    except BaseException as error:
        # Damage shows as any error of three parsers, and as a panic in the one written in Rust.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise InputError(f"damaged, or not a spreadsheet ({str(error)[:100]})") from None
    return sheets


def _cell(value: object) -> str:
    """A number has the 15 digits that Excel shows, and a date is in ISO form."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return _unwrapped(str(value))


def _xlsx_links(data: bytes) -> dict[str, Links]:
    """calamine gives only the text of a hyperlink, so the targets are read from the XML."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError("the workbook unpacks to more than 1 GiB; save the URLs as .csv")
    names = set(archive.namelist())
    if "xl/workbook.xml" not in names:
        return {}

    def relations(part: str) -> dict[str | None, str]:
        path = f"{dirname(part)}/_rels/{basename(part)}.rels"
        root = ElementTree.fromstring(archive.read(path)) if path in names else ()
        return {element.get("Id"): element.get("Target", "") for element in root}

    found = {}
    parts = relations("xl/workbook.xml")
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        part = normpath(join("xl", parts.get(_relation(sheet), ""))).lstrip("/")
        if part in names:
            with archive.open(part) as file:
                elements = (element for _, element in ElementTree.iterparse(file))
                found[sheet.get("name", "")] = _sheet_links(elements, relations(part))
    return found


def _relation(element: ElementTree.Element) -> str | None:
    return next((value for name, value in element.items() if name.endswith("}id")), None)


def _sheet_links(elements: Iterator[ElementTree.Element], targets: dict[str | None, str]) -> Links:
    links: Links = {}
    height = width = 1
    for element in elements:
        tag = element.tag.rpartition("}")[2]
        if tag == "c" and len(element) and (at := _REFERENCE.match(element.get("r", ""))):
            number, column = int(at[2]), column_index(at[1])
            height, width = max(height, number), max(width, column + 1)
            if height * width > MAX_CELLS:
                raise InputError(
                    f"the cell {at[0]} makes the sheet too large; save the URLs as .csv"
                )
            if match := _FORMULA.match(element.findtext("{*}f") or ""):
                links[number, column] = match[1].replace('""', '"')
        elif tag == "row":
            element.clear()
        elif tag == "hyperlink" and (at := _REFERENCE.match(element.get("ref", ""))):
            target, place = targets.get(_relation(element), ""), element.get("location")
            if _is_web(target):
                links[int(at[2]), column_index(at[1])] = f"{target}#{place}" if place else target
    return links


def _xls_links(data: bytes) -> dict[str, Links]:
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO())
    except xlrd.XLRDError:
        return {}  # calamine names the cause
    return {
        sheet.name: {
            (link.frowx + 1, link.fcolx): link.url_or_path
            + (f"#{link.textmark}" if link.textmark else "")
            for link in sheet.hyperlink_list
            if link.type == "url" and _is_web(link.url_or_path)
        }
        for sheet in book.sheets()
    }


def _is_web(target: str) -> bool:
    return target.lower().startswith(("http://", "https://"))
