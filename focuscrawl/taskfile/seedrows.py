"""Turns a seed file's rows into seeds, each with the other cells of its row."""

import re
from typing import Any

from focuscrawl.clean.text import storable
from focuscrawl.model.columns import MAX_COLUMNS, company_column, field_names, slug
from focuscrawl.model.errors import InputError
from focuscrawl.model.problems import nearest
from focuscrawl.model.seeds import SeedFile, SkippedRow
from focuscrawl.model.urls import canonical, without_bare_route
from focuscrawl.taskfile.sheets import Row, Sheet, column_letters, named_column


class SeedRows:
    """Collects rows. `notes` tells of each that didn't become a seed of its own as it stood."""

    def __init__(
        self, sheet: Sheet, source: SeedFile, header: Row | None, rows: list[Row], skip: int | None
    ) -> None:
        """`rows` are those below the `header`. The column `skip` holds nothing but the URLs."""
        self.notes: list[str] = []
        self._sheet = sheet
        self._headings = sheet.shown(*header) if header else []
        filled = {at for _, cells in rows for at, cell in enumerate(cells) if cell}
        self._columns = sorted(filled | {at for at, text in enumerate(self._headings) if text})
        self._company = company_column(self._headings)
        if source.company is not None:
            self._company = self._find("company", source.company)
        if source.keep is None:
            self._kept = [column for column in self._columns if column != skip]
        else:
            self._kept = list(dict.fromkeys(self._find("keep", name) for name in source.keep))
        if len(self._kept) > MAX_COLUMNS:
            self.notes.append(f"only the first {MAX_COLUMNS} columns are kept; choose with `keep`")
            del self._kept[MAX_COLUMNS:]
        self._fields = field_names(map(self._heading, self._kept))
        self._seeds: dict[str, tuple[int, str, list[list[str]]]] = {}  # row, URL, each row's cells
        self._skipped: list[SkippedRow] = []

    def _heading(self, column: int) -> str:
        text = self._headings[column] if column < len(self._headings) else ""
        return text if slug(text) else column_letters(column)

    def _find(self, key: str, name: str) -> int:
        headings = [self._heading(column) for column in self._columns]
        fields = field_names(headings)
        for field in (f"source_{slug(name)}", name):
            if field in fields:
                return self._columns[fields.index(field)]
        if (column := named_column(name)) in self._columns:
            return column
        close = nearest(name, headings)
        hint = f"did you mean {close!r}?" if close else f"there are {', '.join(headings[:30])}"
        raise InputError(f"`{key}` names no column {name!r}; {hint}")

    def _cells(self, number: int, cells: list[str]) -> list[str]:
        """The kept cells, then the company."""
        shown = self._sheet.shown(number, cells)
        columns = (*self._kept, self._company)
        texts = (shown[at] if at is not None and at < len(shown) else "" for at in columns)
        return [storable(text).replace("\xa0", " ") for text in texts]

    def add(self, number: int, url: str, cells: list[str]) -> None:
        values = self._cells(number, cells)
        page = canonical(without_bare_route(url))
        first, _, rows = self._seeds.setdefault(page, (number, url, [values]))
        if values not in rows[-50:]:
            rows.append(values)
            companies = {row[-1] for row in (rows[0], values)} - {""}
            what = "both give it their cells" + ", and neither its company" * (len(companies) > 1)
            self.notes.append(f"row {number}: the same URL as row {first}; {what}")

    def skip(self, number: int, cell: str, reason: str, cells: list[str]) -> None:
        *values, company = (value or None for value in self._cells(number, cells))
        fields = dict(zip(self._fields, values, strict=True))
        self._skipped.append(SkippedRow(number, storable(cell), reason, fields, company))
        self.notes.append(f"row {number}: {reason}")

    def content(self) -> dict[str, Any]:
        """What a SeedFile holds of its file."""
        seeds = self._seeds.values()
        merged = [_merged(rows) for _, _, rows in seeds]
        return {
            "urls": [url for _, url, _ in seeds],
            "names": self._fields,
            "cells": [row[:-1] for row in merged] if self._fields else [],
            "companies": [] if self._company is None else [row[-1] for row in merged],
            "skipped": self._skipped,
        }


def _merged(rows: list[list[str]]) -> list[str | None]:
    """The cells of rows that share a URL. Of two companies, neither is sure to be a job's."""
    *columns, companies = (
        list(dict.fromkeys(filter(None, each))) for each in zip(*rows, strict=True)
    )
    company = re.sub(r"\s+", " ", companies[0]) if len(companies) == 1 else None
    return [*("; ".join(values) or None for values in columns), company]
