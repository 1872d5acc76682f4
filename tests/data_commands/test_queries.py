"""One query language on the command line, in Python and over HTTP; and pay in one currency."""

import csv
import io
import subprocess
import sys
from types import SimpleNamespace

import pytest

import focuscrawl
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.config import Config
from focuscrawl.model.record import HEAD_FIELDS, LATER_FIELDS, TAIL_FIELDS
from tests.support.monitor import monitor, walk
from tests.support.stored import fetch, together


def job(title, location, pay, currency, posted, **more):
    names = ("title", "location", "salary_year_min", "salary_currency", "date_posted")
    return dict(zip(names, (title, location, pay, currency, posted), strict=True)) | more


JOBS = {
    ("t", "a"): job("Python 爬虫", "北京", 300_000, "CNY", "2024-01-02", skills=["Python", "SQL"]),
    ("t", "b"): job("Django Developer", "Austin", 100_000, "USD", "2024-01-07", Oven=3),
    ("u", "c"): job("Cook", "Berlin", 40_000, "EUR", None),
    ("u", "d"): job("爬虫", "上海", 900_000, "RUB", "2024-01-02"),
}


@pytest.fixture(autouse=True)
def _jobs(pages):
    pages.write(together(fetch(n, 1, fields, task=task) for (task, n), fields in JOBS.items()))
    for task in "tu":
        pages.publish(task)


@pytest.fixture
def api(home):
    with Cluster(Config(home)) as cluster, monitor(cluster) as client:
        yield client


def names(rows):
    return "".join(row["id"][2:] for row in rows)


def test_the_three_ways_to_ask_give_the_same_records(cli, api):
    for asked, expected in [
        ({"where": "TITLE~any(python, DJANGO)", "sort": "-Salary_Year_Min"}, "ab"),
        ({"search": "爬虫 北京"}, "a"),
        ({"where": "skills=sql"}, "a"),
        ({"where": "oven>2"}, "b"),
        ({"where": "first_seen=2026-03-01", "sort": "salary_year_min"}, "cbad"),
        ({"currency": "eur", "sort": "-salary_year_min_eur"}, "bcad"),
        ({"currency": "EUR", "where": "salary_year_min_eur>39000"}, "bc"),
    ]:
        rows = cli("export", "t", "u", *(f"--{name}={value}" for name, value in asked.items())).rows
        assert names(rows) == expected, asked
        assert list(focuscrawl.records(["t", "u"], **asked)) == rows
        params = {name.replace("search", "q"): value for name, value in asked.items()}
        assert walk(api, "/api/v1/records", limit=1, **params) == rows


def test_the_three_ways_refuse_alike(cli, api):
    for where, message in [
        ("salary>70000", "did you mean 'salary_min'"),
        ("locaton!=Berlin", "did you mean 'location'"),
        ("ovn=3", "did you mean 'Oven'"),
        ("salary_min>70.000", "70000 or 70"),
        ("status=closed", "open, gone"),
    ]:
        for command in ("export", "changes"):
            assert message in cli(command, "t", "--where", where, expect=2).err
        with pytest.raises(ValueError, match=message):
            focuscrawl.records("t", where=[where])
        for path in ("records", "tasks/t/records", "tasks/t/changes"):
            refused = api.get(f"/api/v1/{path}", params={"where": where})
            assert (refused.status_code, message in refused.json()["error"]) == (400, True)
    assert "did you mean 'title'" in cli("export", "t", "--sort", "titel", expect=2).err


def test_changes_go_on_from_a_cursor(cli, api, pages, tmp_path):
    first = cli("changes", "t", "u", "--since", "").rows
    assert names(first) == "abcd"
    pages.write(fetch("b", 2, JOBS["t", "b"] | {"location": "Dallas"}))
    pages.publish("t")
    [line] = cli("changes", "t", "u", "--since", first[-1]["cursor"]).rows
    assert (line["change"], line["before"]) == ("changed", {"location": "Austin"})
    assert cli("changes", "t", "--where", "change!=new").rows == [line]
    assert walk(api, "/api/v1/tasks/t/changes", since=first[0]["cursor"], limit=1) == [
        first[1],
        line,
    ]
    cli("changes", "t", "--since", line["cursor"], "-o", "none.csv")
    assert "cursor,changed_at,before" in (tmp_path / "none.csv").read_text()


def test_pay_is_converted_at_the_posting_days_rate(cli):
    done = cli("export", "t", "u", "--currency", "EUR")
    # The ECB's reference rates: 7.8264 yuan on 2 January 2024, 1.0921 dollars on Friday the 5th.
    assert [(row["salary_year_min_eur"], row["rate_date"]) for row in done.rows] == [
        (38332, "2024-01-02"), (91567, "2024-01-05"), (40_000, None), (None, None),
    ]  # fmt: skip
    assert "RUB has no ECB rate" in done.err
    assert "use one of" in cli("export", "t", "--currency", "euro", expect=2).err


def test_new_columns_come_after_the_released_ones(cli, pages):
    batch = fetch("z", 1, {"title": "x", "source_sector": "Food", "note": 1})
    batch.records[0].from_source = ("source_sector",)
    pages.write(batch)
    header = next(csv.reader(cli("export", "t", "--format", "csv").out.splitlines()))
    own = ["title", "location", "salary_currency", "date_posted", "Oven", "note"]
    later = ["source", "source_sector", "closed_at", *LATER_FIELDS]
    assert header == [*HEAD_FIELDS, *own, *TAIL_FIELDS, *later]


ADVERT = """<meta charset=gbk><script type="application/ld+json">{"@type": "JobPosting",
"title": "%s", "description": "You will bake our bread.", "jobLocation": "Köln"}</script>"""


def test_read_jobs_gives_what_extract_prints(cli, tmp_path):
    html, url = ADVERT % "面包师", "https://a.test/job/1"
    (tmp_path / "a.html").write_text(html.replace("gbk", "utf-8"))
    [printed] = cli("extract", "a.html", "--url", url).rows
    for page in (html, html.encode("gb18030")):
        [read] = focuscrawl.read_jobs(page, url)
        assert list(read) == list(printed)
        assert read == printed | {"first_seen": read["first_seen"], "last_seen": read["last_seen"]}
    assert (read["title"], read["location"]) == ("面包师", "Köln")
    assert focuscrawl.read_jobs("<h1>About us</h1>", url) == focuscrawl.read_jobs(b"", url) == []
    with pytest.raises(ValueError, match="http"):
        focuscrawl.read_jobs(html, "file:///a.html")


def test_extract_takes_many_files_and_stdin(cli, tmp_path, monkeypatch):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "job.html").write_bytes((ADVERT % folder.join("Co")).encode("gb18030"))
    monkeypatch.setattr(
        sys, "stdin", SimpleNamespace(buffer=io.BytesIO((ADVERT % "Cook").encode()))
    )
    done = cli("extract", "a/job.html", "lost.html", "-", "b/job.html", expect=2)
    assert [(row["title"], row["url"].removeprefix("http://localhost/")) for row in done.rows] == [
        ("Cao", "a/job.html"), ("Cook", "stdin"), ("Cbo", "b/job.html"),
    ]  # fmt: skip
    assert "lost.html can't be read" in done.err
    assert "several" in cli("extract", "a/job.html", "-", "--url", "https://a.test", expect=2).err


def test_python_needs_no_scrapy():
    code = f"""import sys, focuscrawl
print(len(focuscrawl.read_jobs({ADVERT % "Baker"!r}, "https://a.test/")),
      len(list(focuscrawl.records("t"))), {{"scrapy", "twisted"}} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1 2 set()\n"
