"""Reads tables of posts: a row for each, under column headings, with merged cells filled in."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from focuscrawl.extract.adverts import words
from focuscrawl.extract.adverts.lines import Box
from focuscrawl.extract.adverts.outline import Outline, Setting
from focuscrawl.extract.adverts.titles import Title, marks_closed, split_title
from focuscrawl.extract.job import words as job_words
from focuscrawl.extract.job.labels import label_of

MAX_COLUMNS = 60
MAX_HEADING_ROW = 8  # a sheet's title and notes may stand above its headings

Grid = list[list[Box | None]]


@dataclass(slots=True)
class Post:
    title: Title
    cells: list[tuple[str, str]]  # each other cell's heading and text
    span: range  # the row's lines
    closed: bool


def find_posts(outline: Outline) -> tuple[list[Post], set[int]]:
    """The posts, and the lines of every table with a column of titles, of posts or not."""
    posts: list[Post] = []
    taken: set[int] = set()
    for table, grid in _grids(outline.page.boxes):
        reader = _Table(outline, grid)
        if reader.column is None and len(grid[0]) > 2 and len(set(map(len, grid))) == 1:
            reader = _Table(outline, [list(column) for column in zip(*grid, strict=True)])
        if reader.column is not None:
            taken.update(range(table.start, table.end))
            posts += reader.posts(outline.settings[table.start])
    return posts, taken


def _grids(boxes: list[Box]) -> Iterator[tuple[Box, Grid]]:
    tables: dict[Box, dict[Box, list[Box]]] = defaultdict(dict)
    for box in boxes:
        if box.tag in ("td", "th") and (row := box.parent):
            table = next((above for above in row.ancestors() if above.tag == "table"), None)
            if table and table.start >= 0:
                tables[table].setdefault(row, []).append(box)
    for table, rows in tables.items():
        if len(rows) > 1:
            yield table, _grid(list(rows.values()))


def _grid(rows: list[list[Box]]) -> Grid:
    grid: Grid = []
    hanging: dict[int, tuple[Box, int]] = {}  # column -> a merged cell, and its last row
    for number, cells in enumerate(rows):
        row = {column: cell for column, (cell, last) in hanging.items() if last >= number}
        column = 0
        for cell in cells:
            while column in row:
                column += 1
            last = number + _span(cell, "rowspan") - 1
            for each in range(column, min(column + _span(cell, "colspan"), MAX_COLUMNS)):
                row[each], hanging[each] = cell, (cell, last)
        grid.append([row.get(column) for column in range(max(row, default=0) + 1)])
    return grid


def _span(cell: Box, name: str) -> int:
    value = (cell.node.attributes.get(name) or "").strip()
    return max(1, int(value)) if value.isdecimal() and len(value) < 5 else 1


def _title_rank(heading: str) -> int | None:
    named = label_of(heading)
    if named and named[0] == "title":
        return named[1]
    return 1 if heading in words.TITLE_COLUMNS else 2 if heading in words.KIND_COLUMNS else None


def _describes_job(heading: str) -> bool:
    named = label_of(heading)
    if (named and named[0] not in ("_other", "title")) or job_words.section_of(heading):
        return True
    return heading in words.JOB_COLUMNS or heading in words.UNIT_COLUMNS


class _Table:
    def __init__(self, outline: Outline, grid: Grid) -> None:
        self.lines, self.grid = outline.lines, grid
        self.column: int | None = None
        self.headings: list[str] = []
        self.first = 0  # the first row of posts
        for number in range(min(MAX_HEADING_ROW, len(grid) - 1)):
            if self._read_headings(number):
                break

    def text(self, cell: Box | None, gap: str = " ") -> str:
        return gap.join(line.text for line in self.lines[cell.start : cell.end]) if cell else ""

    def _read_headings(self, number: int) -> bool:
        row, below = self.grid[number], self.grid[number + 1]
        if len(set(row)) < 2 or any(cell and cell.end - cell.start > 4 for cell in row):
            return False
        # A heading that spans several columns has theirs in the row below.
        two_rows = len(set(row)) < len(row) and any(
            a is b for a, b in zip(row, below, strict=False)
        )
        headings = [self.text(cell) for cell in (below if two_rows else row)]
        ranks = [
            (rank, at) for at, h in enumerate(headings) if (rank := _title_rank(h)) is not None
        ]
        others = sum(_describes_job(h) or h in words.PERSON_COLUMNS for h in headings)
        headed = all(cell and cell.tag == "th" for cell in row)
        if not ranks or not (others or headed) or any(h.endswith((":", "：")) for h in headings):
            return False
        column = min(ranks)[1]
        first = number + 1 + two_rows
        under = [self.text(each[column]) for each in self.grid[first : first + 4] if each[column:]]
        if 2 * sum(map(_describes_job, under)) > len(under):
            return False  # one advert's labels, each with its value beside it
        self.column, self.headings, self.first = column, headings, first
        return True

    def posts(self, setting: Setting) -> list[Post]:
        if any(heading in words.PERSON_COLUMNS for heading in self.headings):
            return []
        posts = list(self._rows(setting is Setting.PAST))
        fields = {named[0] for heading in self.headings if (named := label_of(heading))}
        telling = len(fields & {"valid_through", "_job", "education", "experience", "location"})
        described = sum(map(_describes_job, self.headings))
        roles = 2 * sum(post.title.role for post in posts) >= len(posts)
        # Tenders and events have a title, a place and a date too.
        of_work = not fields.isdisjoint(("salary", "_job", "education", "employment_type"))
        vague = self.headings[self.column or 0] in words.VAGUE_COLUMNS
        if vague and not (roles or of_work or setting is Setting.HIRING):
            return []
        if setting in (Setting.OTHER, Setting.NONE):
            return posts if described >= 3 and telling >= 2 - roles else []
        if setting is Setting.CAREERS:
            return posts if described >= 2 or (roles and telling) else []
        return posts if roles or described else []

    def _rows(self, past: bool) -> Iterator[Post]:
        assert self.column is not None
        for row in self.grid[self.first :]:
            cell = row[self.column] if self.column < len(row) else None
            if cell is None or cell.start < 0 or len(set(row)) < 2:
                continue
            own = self.lines[cell.start : cell.end]
            texts = [self.text(each, "\n") for each in row]
            if texts[0] in words.TOTALS or _title_rank(text := self.text(cell)) is not None:
                continue
            # A narrow Chinese cell breaks its title over lines.
            wrapped = not text.isascii() and all(len(line.text) < 8 for line in own)
            pieces = [self.text(cell, "")] if wrapped else [line.text for line in own]
            if text in words.TOTALS or not (title := split_title(pieces, sure=True)):
                continue
            cells = [
                (heading, texts[at])
                for at, heading in enumerate(self.headings[: len(row)])
                if texts[at] and row[at] is not cell and (not at or row[at] is not row[at - 1])
            ]
            holder = max(filter(None, row), key=lambda each: each.start).parent or cell
            closed = past or title.closed or own[0].box.closed
            closed = closed or any(marks_closed(value) for _, value in cells)
            yield Post(title, cells, range(holder.start, holder.end), closed)
