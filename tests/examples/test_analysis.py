"""docs/analysis.md, as it is written, on a spreadsheet of employers on loopback."""

import json
import re
import shlex
from pathlib import Path

import openpyxl

PAGE = (Path(__file__).parents[2] / "docs" / "analysis.md").read_text("utf-8")
JOBS = [
    ("München", "DE", "EUR", "YEAR", 50_000, 70_000),
    ("Munich", "DE", "EUR", "MONTH", 7_000, 7_000),
    ("Munich", "DE", None, None, None, None),
    ("Austin", "US", "USD", "YEAR", 109_210, 109_210),  # at 1.0921 dollars a euro
]


def advert(number, city, country, currency, period, low, high):
    data = {
        "@type": "JobPosting",
        "title": f"Baker {number}",
        "description": "You will bake our bread.",
        "datePosted": "2024-01-05",
        "jobLocation": {"address": {"addressLocality": city, "addressCountry": country}},
    }
    if currency:
        value = {"minValue": low, "maxValue": high, "unitText": period}
        data["baseSalary"] = {"currency": currency, "value": value}
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def test_the_page_gives_median_pay_by_city(farm, site, tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active.append(["company", "website", "sector"])
    for number, job in enumerate(JOBS, 1):
        site.route(f"/jobs/{number}", advert(number, *job))
        book.active.append([f"Bakery {number}", site.url(f"/jobs/{number}", host=number), "Food"])
    book.save(tmp_path / "employers.xlsx")

    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL))
    for command in blocks["sh"].splitlines():
        farm.cli(*shlex.split(command)[1:], cwd=tmp_path)
    monkeypatch.chdir(tmp_path)
    exec(blocks["python"], made := {})
    assert made["pay"].fetchall() == [
        ("US", "Austin", 1, 1, 100_000),
        ("DE", "Munich", 3, 2, 72_000),
    ]
