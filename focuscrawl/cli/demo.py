"""`focuscrawl demo`: a whole crawl of the bundled job board, or of the bundled employers."""

import os
import signal
import tempfile
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from focuscrawl.cli.common import open_cluster, say, table

JOBS, NODES, SHOWN = 120, 2, 15
DELAY = 0.03  # slow enough to watch
EMPLOYERS_TASK = f"""name: demo
seed_file: {{path: employers.xlsx, company: company}}
limits: {{delay: {DELAY}, retries: 0}}
render: false
"""


def demo(
    out: Annotated[
        Path, typer.Option("--out", "-o", help="The file for the jobs: .csv .xlsx .jsonl .json")
    ] = Path("demo-jobs.csv"),
    employers: Annotated[
        bool,
        typer.Option("--employers", help="Crawl a spreadsheet of employers, and show its report."),
    ] = False,
) -> None:
    """Crawl bundled sites with two nodes. Your own servers and data are not touched."""
    from focuscrawl.export import check_target

    check_target(out)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the home is removed
    (_crawl_employers if employers else _crawl_board)(out)


def _crawl_employers(out: Path) -> None:
    from focuscrawl.cli.crawl import run_in_foreground
    from focuscrawl.cli.progress import has_failed
    from focuscrawl.cli.sources import report_text
    from focuscrawl.demo.board.employers import Employers
    from focuscrawl.export import write_records
    from focuscrawl.manager.sources import report
    from focuscrawl.stores.pages import Query
    from focuscrawl.taskfile.files import load_task

    with tempfile.TemporaryDirectory(prefix="focuscrawl-demo-") as home, Employers() as employers:
        _isolate(home)
        employers.write_spreadsheet(Path(home, "employers.xlsx"))
        say(f"Crawling this spreadsheet of invented employers with {NODES} nodes and no selectors:")
        say(f"\n{table(employers.rows[0], employers.rows[1:])}\n")
        (task_file := Path(home, "demo.yaml")).write_text(EMPLOYERS_TASK)
        task, _ = load_task(task_file)
        with open_cluster() as cluster:
            status = run_in_foreground(cluster, task, NODES, spider=task.spider, advise=False)
            records = list(cluster.pages.records(Query(task.name)))
            lines = list(report.lines(cluster, task.name))
            sheets = {"sources": list(report.rows(cluster, task.name))}
    order = list(employers.sites)
    records.sort(key=lambda record: (order.index(record["source"]), record["title"]))
    _show(records)
    print(f"\n{report_text(lines)}\n")
    say(report.summary(Counter(line["outcome"] for line in lines)))
    if has_failed(status):
        raise typer.Exit(1)
    say(f"Wrote {write_records(lambda: iter(records), out, sheets=sheets):,} jobs to {out}")
    say("Now try a spreadsheet of your own: focuscrawl crawl employers.xlsx -o jobs.xlsx")


def _crawl_board(out: Path) -> None:
    from focuscrawl.cli.crawl import run_in_foreground
    from focuscrawl.cli.progress import counts, has_failed
    from focuscrawl.demo.board import Board
    from focuscrawl.export import write_records
    from focuscrawl.manager.failures import describe_failure, failures
    from focuscrawl.stores.pages import Query
    from focuscrawl.taskfile.files import task_from

    with tempfile.TemporaryDirectory(prefix="focuscrawl-demo-") as home, Board(JOBS) as board:
        _isolate(home)
        say(f"Crawling the bundled job board at {board.url} with {NODES} nodes and no selectors.")
        task = task_from({"name": "demo", "seeds": [board.url], "limits": {"delay": DELAY}}, "demo")
        with open_cluster() as cluster:
            status = run_in_foreground(cluster, task, NODES, spider=task.spider, advise=False)
            records = list(cluster.pages.records(Query(task.name)))
            run = cluster.ledger.runs.latest(task.name)
            failed = [describe_failure(note) for _, note in failures(cluster, run)] if run else []
    records.sort(key=lambda record: int(record["url"].rpartition("/")[2]))
    _show(records)
    say(f"{counts(status)}; retries: {status['crawler']['retryCnt']}.")
    for failure in failed:
        note = " (the board's dead link)" if failure["url"] == board.dead_url else ""
        say(f"Failed: {failure['url']}: {failure['reason']}{note}")
    if has_failed(status):
        raise typer.Exit(1)
    say(f"Wrote {write_records(lambda: iter(records), out):,} jobs to {out}")
    say("Now try a real site: focuscrawl crawl URL -o jobs.xlsx")


def _isolate(home: str) -> None:
    """The nodes inherit this: no configured server, no other Scrapy project and no proxy."""
    for name in list(os.environ):
        if name.startswith("FOCUSCRAWL_"):
            del os.environ[name]
    os.environ["FOCUSCRAWL_HOME"] = home
    os.environ["SCRAPY_SETTINGS_MODULE"] = "focuscrawl.settings"
    os.environ["no_proxy"] = ",".join(filter(None, ["127.0.0.1", os.environ.get("no_proxy")]))


def _show(records: list[dict[str, Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, highlight=False)
    if not console.is_terminal:
        console.width = 140
    columns: dict[str, Any] = {
        "Title": lambda record: record["title"],
        "Company": lambda record: record["company"],
        "Location": lambda record: record["location"],
        "Salary": _salary,
        "Years": _years,
        "Education": lambda record: record["education"],
        "Posted": lambda record: record["date_posted"],
    }
    for name, needs in (("Education", 136), ("Years", 124), ("Company", 116), ("Posted", 90)):
        if console.width < needs:
            del columns[name]
    columns = {name: cell for name, cell in columns.items() if any(map(cell, records))}
    caption = f"The first {SHOWN} of " * (len(records) > SHOWN) + f"{len(records)} cleaned jobs"
    grid = Table(box=box.ROUNDED, caption=caption, header_style="bold", border_style="dim")
    for name in columns:
        grid.add_column(name, style={"Title": "bold", "Salary": "green"}.get(name, ""))
    for record in records[:SHOWN]:
        grid.add_row(*(cell(record) or "-" for cell in columns.values()))
    console.print(grid)


def _salary(record: dict[str, Any]) -> str | None:
    if record["salary_min"] is None:
        return None
    amounts = "-".join(
        f"{x:,}" for x in dict.fromkeys((record["salary_min"], record["salary_max"]))
    )
    text = f"{record['salary_currency']} {amounts}/{record['salary_period']}"
    return text + (f" x{months}" if (months := record["salary_months"]) else "")


def _years(record: dict[str, Any]) -> str | None:
    low, high = record["experience_min"], record["experience_max"]
    return None if low is None else f"{low}+" if high is None else f"{low}-{high}"
