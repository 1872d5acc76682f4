"""Draws some columns of the demo's workbook as the README's picture.

    focuscrawl demo --employers -o jobs.xlsx
    python scripts/draw_workbook.py jobs.xlsx docs/images/jobs.png

It needs the `dev` extra, Chromium and a Chinese font.
"""

import shutil
import sys
from html import escape
from typing import Any

import openpyxl
from playwright.sync_api import sync_playwright

JOB_COLUMNS = (
    "title", "company", "salary_text", "salary_currency", "source_sector", "city", "country",
    "salary_year_min", "salary_year_max",
)  # fmt: skip
SOURCE_COLUMNS = ("company", "outcome", "records", "reason", "url")
STYLE = """
body {margin: 0; padding: 10px; width: max-content; color: #222; background: white;
      font: 15px "Liberation Sans", Arial, sans-serif}
table {border-collapse: collapse; width: 100%}
th, td {border: 1px solid #d6d6d6; padding: 2px 7px; text-align: left; white-space: nowrap}
th {background: #f1f3f2}
.number {text-align: right}
p {margin: 0 0 10px; padding: 4px 8px; background: #f1f3f2; color: #555}
p b {color: #1d6f42; margin-right: 1em}
"""


def draw(sheet: Any, columns: tuple[str, ...]) -> str:
    headings, *cells = sheet.values
    rows = [dict(zip(headings, row, strict=True)) for row in cells]
    shown = list({row["company"]: row for row in rows}.values())  # one of each employer
    head = "".join(f"<th>{name}" for name in columns)
    body = "".join("<tr>" + "".join(cell(row[name]) for name in columns) for row in shown)
    note = f"{len(shown)} of {len(rows)} rows, {len(columns)} of {len(headings)} columns"
    return f"<table><tr>{head}{body}</table><p><b>{sheet.title}</b>{note}</p>"


def cell(value: object) -> str:
    if isinstance(value, int | float):
        return f'<td class="number">{value}'
    return f"<td>{escape(str(value or ''))}"


def main(workbook: str, picture: str) -> None:
    jobs, sources = openpyxl.load_workbook(workbook).worksheets
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1600, "height": 900})
        sheets = draw(jobs, JOB_COLUMNS) + draw(sources, SOURCE_COLUMNS)
        page.set_content(f"<!doctype html><style>{STYLE}</style>{sheets}")
        page.locator("body").screenshot(path=picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
