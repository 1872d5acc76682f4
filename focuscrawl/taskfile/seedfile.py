"""Finds the URLs in a seed file: which sheet, which column, and from which row."""

import re
from collections import defaultdict
from itertools import takewhile
from pathlib import Path
from typing import Any

from focuscrawl.clean.terms import is_placeholder
from focuscrawl.model.columns import company_column
from focuscrawl.model.errors import InputError, redact
from focuscrawl.model.plural import counted
from focuscrawl.model.problems import nearest
from focuscrawl.model.seeds import SeedFile
from focuscrawl.model.urls import mend
from focuscrawl.taskfile.seedrows import SeedRows
from focuscrawl.taskfile.sheets import Row, Sheet, column_letters, named_column, read_sheets

MAX_FILE_BYTES = 256 * 1024 * 1024
MAX_WARNINGS = 100

_HEADING = re.compile(
    r"(?:(?:start|seed|job|careers?)[ _-]?)?(?:urls?|links?)|seeds?|网址|链接|种子", re.IGNORECASE
)
_CAREERS_HEADING = re.compile(r"career|job|vacanc|karriere|招聘", re.IGNORECASE)
_LIKE_HEADING = re.compile(
    r"url|link|site|domain|page|^web$|^careers?$|网址|链接|官网|网站|地址|主页", re.IGNORECASE
)
_EXPLICIT = re.compile(r"https?[:：/]|www\.|//", re.IGNORECASE)
_LIKE_URL = re.compile(r"://|\w\.\w+/|^www")
_FILE_NAME = re.compile(r"[^/]*\.(?:xlsx?|csv|txt|pdf|docx?|png|jpe?g|js|html?)", re.IGNORECASE)


def read_seed_file(source: SeedFile, folder: Path) -> tuple[SeedFile, list[str]]:
    """The source with its file's rows, and a warning for each row that is no seed of its own."""
    try:
        path = _find(source.path, folder)
        tabular = path.suffix.lower() not in (".txt", "") or source.column is not None
        sheets = read_sheets(_read(path), tabular, lambda cell: _weight(cell) > 0)
        sheet = _pick_sheet(sheets, source)
        content, notes = _content(sheet, source)
    except InputError as error:
        raise InputError(f"{source.path}: {error}") from None
    if sheet.guess and not repr(content).isascii():
        notes.insert(0, f"not UTF-8, so it was read as {sheet.guess}")
    if len(notes) > MAX_WARNINGS:
        notes[MAX_WARNINGS:] = [f"and {counted(len(notes) - MAX_WARNINGS, 'more row')}"]
    return source.model_copy(update=content), [redact(f"{source.path}: {note}") for note in notes]


def _find(name: str, folder: Path) -> Path:
    try:
        for spelling in (name, name.replace("\\", "/")):
            path = folder / (Path(spelling).expanduser() if spelling[:2] == "~/" else spelling)
            if path.is_file():
                return path
        if path.exists():
            raise InputError("not a file")
        others = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
    except (OSError, ValueError) as error:
        raise InputError(f"can't be read: {getattr(error, 'strerror', error)}") from None
    close = nearest(path.name, others)
    hint = f"; did you mean {close!r}?" if close else ""
    raise InputError(f"no such file in {path.parent.absolute()}{hint}")


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError("larger than 256 MiB; split it, or use a sitemap or an id_range")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}") from None


def _url(cell: str) -> str:
    if "\ufffd" in cell:
        raise ValueError("some characters are damaged; save the file as UTF-8")
    if _FILE_NAME.fullmatch(cell):
        raise ValueError("a file's name, not a URL")
    return mend(cell)


def _weight(cell: str) -> float:
    """How surely the cell is a URL. A bare domain may be a company's name."""
    if "." not in cell and ":" not in cell:
        return 0
    try:
        _url(cell)
    except ValueError:
        return 0
    if _EXPLICIT.match(cell):
        return 1
    return 0.9 if "/" in cell else 0.4 if re.search(r"[^\W\d]\.?$|\..*\..*\.", cell) else 0


def _scores(sheet: Sheet) -> dict[int, float]:
    scores: dict[int, float] = defaultdict(float)
    for _, cells in sheet.rows[:: len(sheet.rows) // 2000 + 1]:
        for column, cell in enumerate(cells):
            if weight := _weight(cell):
                scores[column] += weight
    return scores


def _pick_sheet(sheets: list[Sheet], source: SeedFile) -> Sheet:
    if not sheets:
        raise InputError("the workbook has no sheet")
    if source.sheet is not None:
        if not sheets[0].name:
            raise InputError("a text file has no sheets; remove `sheet`")
        names = {_folded(sheet.name): sheet for sheet in sheets}
        numbers = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
        if sheet := (numbers | names).get(_folded(source.sheet)):
            return sheet
        raise InputError(f"no sheet {source.sheet!r}; there are {_listed(sheets)}")
    if len(sheets) == 1:
        return sheets[0]
    filled = [sheet for sheet in sheets if _scores(sheet)]
    filled = [sheet for sheet in filled if not sheet.hidden] or filled
    if source.column is not None:
        filled = [sheet for sheet in filled if _heading(sheet, source.column)] or filled
    if len(filled) > 1:
        raise InputError(
            f"the sheets {_listed(filled)} all hold URLs; choose one with `sheet` in a task file"
        )
    return (filled or sheets)[0]


def _listed(sheets: list[Sheet]) -> str:
    return ", ".join(repr(sheet.name) for sheet in sheets)


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _heading(sheet: Sheet, name: str) -> tuple[int, int] | None:
    """The number of the row with this heading, and its column."""
    for number, cells in sheet.rows[:50]:
        folded = [_folded(cell) for cell in cells]
        if any(_weight(cell) == 1 for cell in cells) and len(name) < 4:
            break  # `B` or `2` in a row of data is no heading
        if folded.count(_folded(name)) > 1:
            raise InputError(f"two columns are headed {name!r}; give `column` as a letter")
        if _folded(name) in folded:
            return number, folded.index(_folded(name))
    return None


def _at(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _above(sheet: Sheet, column: int) -> list[tuple[int, str]]:
    """The filled cells over the column's first URL: titles, and its heading."""
    above = []
    for number, cells in sheet.rows:
        if _weight(cell := _at(cells, column)):
            break
        if cell:
            above.append((number, cell))
    return above


def _pick_column(sheet: Sheet, wanted: str | None) -> tuple[int, int | None]:
    """The column, and the number of its heading's row if it has one."""
    scores = _scores(sheet)
    titles = {column: _above(sheet, column) for column in sorted(scores)}

    def label(column: int) -> str:
        title = f" ({titles[column][-1][1][:30]})" if titles[column] else ""
        return column_letters(column) + title

    if wanted is not None:
        if found := _heading(sheet, wanted):
            return found[1], found[0]
        column = named_column(wanted)
        if column not in scores:
            where = f"; URLs are in {', '.join(map(label, titles))}" if titles else ""
            raise InputError(f"no column {wanted!r} with URLs{where}")
    elif not scores:
        raise InputError("no URL found in it" if sheet.rows else "the file is empty")
    else:
        best = max(scores.values())
        likely = [column for column in titles if scores[column] > best / 2]
        named = [c for c in titles if titles[c] and _HEADING.fullmatch(titles[c][-1][1])]
        careers = [c for c in likely if titles[c] and _CAREERS_HEADING.search(titles[c][-1][1])]
        if len(named) != 1:
            named = careers
        if len(named) != 1 and len(likely) > 1:
            columns = " and ".join(map(label, likely))
            raise InputError(
                f"the columns {columns} hold URLs; choose one with `column` in a task file"
            )
        column = named[0] if len(named) == 1 else likely[0]
    return column, _header_row(sheet, column)


def _rows_above(sheet: Sheet, column: int) -> list[Row]:
    """The rows over the column's first URL."""
    return list(takewhile(lambda row: not _weight(_at(row[1], column)), sheet.rows))


def _header_row(sheet: Sheet, column: int) -> int | None:
    """The number of the row of headings. Titles may stand over it, and rows with no URL below."""
    ranked = []
    for number, cells in _rows_above(sheet, column):
        cell, filled = _at(cells, column), sum(map(bool, cells))
        known = int(bool(_LIKE_HEADING.search(cell) and "." not in cell))
        known += bool(_HEADING.fullmatch(cell)) + (company_column(cells) is not None)
        plain = filled > 1 and not is_placeholder(cell) and not _LIKE_URL.search(cell)
        if (known or plain) and not any(_weight(other) == 1 for other in cells):
            ranked.append((filled > 1, known, filled, -number if filled > 1 else number, number))
    return max(ranked)[-1] if ranked else None


def _content(sheet: Sheet, source: SeedFile) -> tuple[dict[str, Any], list[str]]:
    wanted = source.column
    if wanted is None and len(sheet.rows) == 1:
        number, cells = sheet.rows[0]
        if all(_weight(cell) == 1 for cell in cells if cell):  # a list on one line
            sheet.rows = [(number, [cell]) for cell in cells if cell]
    column, heading = _pick_column(sheet, wanted)
    header = next((cells for number, cells in sheet.rows if number == heading), None)
    rows = [row for row in sheet.rows if row[0] > (heading or 0) and row[1] != header]
    if not header:  # over the first URL, a lone cell that doesn't look like one is a title
        titles = {
            number
            for number, cells in _rows_above(sheet, column)
            if sum(map(bool, cells)) == 1 and not _LIKE_URL.search("".join(cells))
        }
        rows = [row for row in rows if row[0] not in titles]
    if not (wanted or header):
        rows = [(number, _aligned(cells, column)) for number, cells in rows]
    # A column of names that are hyperlinks holds more than the URLs.
    named = any(at == column for _, at in sheet.labels)
    named = named and not _LIKE_HEADING.search(_at(header or [], column))
    top = (heading, header) if heading and header else None
    seeds = SeedRows(sheet, source, top, rows, None if named else column)
    for number, cells in rows:
        cell = _at(cells, column)
        try:
            url = _url(cell)
        except ValueError as error:
            shown = redact(cell)[:80]
            why = f"{shown!r}: {error}" if cell else f"no URL in column {column_letters(column)}"
            seeds.skip(number, shown, why, cells)
            continue
        seeds.add(number, url, cells)
        if " " in url:
            seeds.notes.append(f"row {number}: the URL holds a space, and is fetched with it")
        elif sheet.delimiter and header and any(cells[len(header) :]):
            seeds.notes.append(
                f"row {number}: more cells than headings; if a cell holds "
                f"{sheet.delimiter!r}, put it in double quotes"
            )
    content = seeds.content()
    if not content["urls"]:
        raise InputError(f"no URL in column {column_letters(column)}")
    return content, seeds.notes


def _aligned(cells: list[str], column: int) -> list[str]:
    """The row with its one URL in the column, if it was indented or one cell over."""
    if _at(cells, column) or sum(map(_weight, cells)) != 1:
        return cells
    url = next(cell for cell in cells if _weight(cell))
    cells = [*("" if cell is url else cell for cell in cells), *[""] * (column + 1 - len(cells))]
    cells[column] = url
    return cells
