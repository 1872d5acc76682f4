"""From a spreadsheet to answers, in Chromium, on MongoDB and MySQL."""

import json
import re
from contextlib import ExitStack
from datetime import UTC, datetime
from types import SimpleNamespace

import openpyxl
import pytest
from playwright.sync_api import expect

from focuscrawl.cli.own_nodes import OwnNodes
from focuscrawl.model.run import RunId, Verdict
from focuscrawl.web.pages import records as record_pages
from tests.support.deployment import Deployment
from tests.support.monitor import MARKUP, monitor, walk
from tests.support.site import Reply, Site
from tests.web.test_browser import FAINT, browser, button, open_page  # noqa: F401

TASK, API = "/tasks/employers", "/api/v1/tasks/employers"
ACME = {
    1: ("Python Developer", "Berlin", 60_000, 80_000, "EUR"),
    2: ("Data Engineer", "Berlin, Germany", 90_000, None, "EUR"),
    3: ("Cook", "10115 Berlin", 30_000, 35_000, "EUR"),
    4: ("Tester", "München", 75_000, 85_000, "EUR"),
    5: ("爬虫工程师", "北京", 200_000, 300_000, "CNY"),
}
GLOBEX = {n: (f"Driver {n}", "London", 30_000, 31_000, "GBP") for n in range(1, 13)}


def publish(site, jobs):
    links = "".join(f'<li><a href="/job/{n}">{job[0]}</a></li>' for n, job in jobs.items())
    site.route("/jobs", f"<h1>Jobs</h1><ul>{links}</ul>")
    for number, (title, place, low, high, currency) in jobs.items():
        pay = {"minValue": low, "maxValue": high, "unitText": "YEAR"}
        posting = {
            "@type": "JobPosting",
            "title": title,
            "description": f"You will work as our {title}, with SQL and Python.",
            "datePosted": f"2026-03-{number:02}",
            "jobLocation": {"address": place},
            "baseSalary": {"currency": currency, "value": pay},
        }
        script = json.dumps(posting).replace("<", "\\u003c")
        site.route(f"/job/{number}", f'<script type="application/ld+json">{script}</script>')


@pytest.fixture
def world(home, redis_url, mongo_url, mysql_url, monkeypatch):
    """Three employers' sites, and a monitor of a cluster that has no task and no node."""
    with ExitStack() as stack:
        farm = stack.enter_context(Deployment(home, redis_url, mongo_url, mysql_url))
        for name, value in farm.env.items():
            monkeypatch.setenv(name, value)
        acme, globex, walled = (stack.enter_context(Site()) for _ in range(3))
        publish(acme, ACME)
        publish(globex, GLOBEX)
        walled.route("/jobs", Reply("No", 403))
        nodes = stack.enter_context(OwnNodes())
        client = stack.enter_context(monitor(farm.cluster, local_nodes=nodes))
        yield SimpleNamespace(farm=farm, client=client, acme=acme, globex=globex, walled=walled)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def titles(page):
    return page.locator("#records tbody th a")


def downloaded(page, label):
    with page.expect_download() as download:
        link(page, label).click()
    with download.value.path().open("rb") as file:
        return [list(sheet.values) for sheet in openpyxl.load_workbook(file)]


@pytest.mark.timeout(400)  # six runs and a browser, on a machine that may be busy
def test_from_a_spreadsheet_to_answers(open_page, world, monkeypatch):  # noqa: F811
    """One story, as its steps share a node and its runs."""
    page = open_page("/", timezone_id="Asia/Shanghai", bypass_csp=True)
    upload_and_crawl_here(page, world)
    ask_questions(page, monkeypatch)
    mend_sources(page, world)
    read_changes(page, world)
    look_on_a_phone(page)
    page.goto("/")
    button(page, "Stop crawling on this machine").click()
    expect(page.locator("#nodes")).to_contain_text("No node is running")


def upload_and_crawl_here(page, world):
    sites = {"Acme": world.acme, "Globex": world.globex, MARKUP: world.walled}
    rows = [f"{name},{site.url('/jobs')},Food" for name, site in sites.items()]
    text = "\n".join(["company,url,sector", *rows, "Initech,,IT"])
    link(page, "Add a task").first.click()
    file = {"name": "employers.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.get_by_label("upload a spreadsheet").set_input_files(file)
    page.get_by_label("Schedule").select_option(label="Every Monday")
    page.get_by_label("Start the first run").uncheck()
    page.get_by_label("crawl on this machine").uncheck()
    button(page, "Add the task").click()
    expect(page.locator("#added")).to_contain_text("employers.csv: row 5")
    task = world.farm.cluster.task("employers")
    assert (task.schedule.cron, task.schedule.timezone) == ("0 6 * * 1", "Asia/Shanghai")
    world.farm.add(**task.dump())  # with no delay

    link(page, "Go to the task").click()
    button(page, "Start").click()
    button(page, "Crawl on this machine").click()
    assert world.farm.wait("employers")["records"] == 17
    states = ["Unreachable", "Blocked", "Complete", "Complete"]
    expect(page.locator("#sources tbody .state")).to_have_text(states)
    expect(page.locator("#source-3")).to_contain_text(re.compile("<script>.*403", re.S))
    assert page.locator("main :is(script, img)").count() == 0 and page.title() != "ran"


def ask_questions(page, monkeypatch):
    link(page, "All jobs").click()
    page.get_by_label("City").fill("berlin")
    page.get_by_label("Yearly pay from").fill("70,000")
    page.get_by_label("Order").select_option(label="Best paid first")
    button(page, "Apply").click()
    best = ["Data Engineer", "Python Developer"]
    expect(titles(page)).to_have_text(best)
    [(head, *rows)] = downloaded(page, "Excel")
    assert [row[head.index("title")] for row in rows] == best

    page.get_by_label("City").fill("北京")
    button(page, "Apply").click()
    expect(titles(page)).to_have_text(["爬虫工程师"])
    page.go_back()
    expect(titles(page)).to_have_text(best)
    expect(page.get_by_label("City")).to_have_value("berlin")
    link(page, "Charts").click()
    expect(page.locator("#locations tr")).to_have_text([re.compile(r"Berlin, DE\s+2")])
    expect(page.locator("#pay-by-city")).to_contain_text("80,000 EUR")
    link(page, "Records").click()
    expect(titles(page)).to_have_text(best)

    monkeypatch.setattr(record_pages, "ROWS", 2)
    page.goto(f"{TASK}/records?currency=EUR&country=Germany,China")
    link(page, "Salary").click()
    pages = [["Data Engineer", "Tester"], ["Python Developer", "爬虫工程师"], ["Cook"]]
    for label, at in (("Next", 0), ("Next", 1), ("Previous", 2), ("Previous", 1)):
        expect(titles(page)).to_have_text(pages[at])
        link(page, f"{label} page").click()
    expect(titles(page)).to_have_text(pages[0])
    monkeypatch.setattr(record_pages, "ROWS", 50)


def mend_sources(page, world):
    farm, acme = world.farm, world.acme.url("/jobs")

    def crawl(label):
        flag = farm.status("employers")["flag"]
        button(page, label).click()
        status = farm.wait("employers", after=flag)
        page.goto(f"{TASK}/sources")
        return status

    publish(world.acme, ACME | {3: ("Cook", "10115 Berlin", 30_000, 38_000, "EUR")})
    publish(world.globex, {1: GLOBEX[1]})
    page.goto(f"{TASK}/sources")
    hits = len(world.globex.hits)
    for _ in range(2):  # two misses would close a record
        assert crawl(f"Crawl again: {acme}")["sources"] == {"complete": 1}
    assert len(world.globex.hits) == hits and len(farm.records("employers")) == 17
    results = walk(world.client, f"{API}/sources/results", source=acme)
    assert [one["records"] for one in results] == [5, 5, 5]
    expect(page.locator("#source-1 .spark rect")).to_have_count(3)
    assert "1 blocked" in world.client.get("/api/v1/overview").text

    dropped = crawl(f"Crawl again: {world.globex.url('/jobs')}")
    assert crawl(f"Crawl again: {world.walled.url('/jobs')}")["sources"] == {"blocked": 1}
    expect(page.locator("#heading .state")).to_have_text("Finished")
    expect(page.locator("#sources tbody tr").first).to_contain_text(
        re.compile("Globex.*Suspect", re.S)
    )
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_text("Accept the drop").click()
    expect(page.locator("#source-2 .state")).to_have_text("Complete")
    judged = world.client.get(f"{API}/runs/{dropped['flag']}").json()
    assert (judged["suspect"], judged["changes"]["gone"]) == (False, 11)
    page.locator("#source-1").get_by_text("Records").click()
    expect(titles(page)).to_have_count(5)

    world.walled.route("/jobs", '<p><a class="x" href="/p/1">1</a></p>')
    world.walled.route("/p/1", "<b>Welder</b>")
    page.goto(f"{TASK}/sources?outcome=blocked")
    page.get_by_text("Rules", exact=True).click()
    page.get_by_label("Rules for").fill("render: false\nlist: {lnks: a.x}")
    button(page, "Preview").click()
    expect(page.get_by_role("alert")).to_contain_text(re.compile("Line 2.*'links'", re.S))
    page.get_by_label("Rules for").fill("list: {links: a.x}\ndetail: {fields: {title: b}}")
    button(page, "Preview").click()
    expect(page.locator("#preview")).to_contain_text(world.walled.url("/p/1"))
    assert not farm.cluster.task("employers").sites
    assert crawl("Save and crawl again")["records"] == 1
    assert len(farm.cluster.task("employers").seed_file.urls) == 3


def read_changes(page, world):
    run = walk(world.client, f"{API}/runs")[-2]
    page.goto(f"{TASK}/changes")
    expect(titles(page)).to_have_text(["Welder"])
    page.get_by_label("Run").select_option(str(run["flag"]))
    button(page, "Apply").click()
    expect(page.locator(".edits")).to_contain_text("35000 → 38000")
    (head, row), counts = downloaded(page, "Excel")
    at = head.index("salary_max")
    assert (head[at - 1], *row[at - 1 : at + 1]) == ("salary_max_before", 35_000, 38_000)
    assert ("changed", 1) in counts

    page.get_by_label("days from").fill(run["started_at"][:10])
    button(page, "Apply").click()
    kinds = ["All", "18 new", "1 changed", "11 gone", "0 reposted"]
    expect(page.locator(".chip")).to_have_text(kinds)
    link(page, "11 gone").click()
    expect(titles(page)).to_have_count(11)
    asked = {"until": f"{datetime.now(UTC):%Y-%m-%d}", "city": "London", "q": "driver 12"}
    counts = world.client.get(f"{API}/changes/count", params=asked).json()
    assert counts == {"new": 1, "changed": 0, "gone": 1, "reposted": 0}
    assert not any(world.client.get(f"{API}/changes/count?until=2020").json().values())
    page.get_by_label("Run").select_option(str(run["flag"]))
    button(page, "Apply").click()
    expect(page.locator("#records h2")).to_contain_text("1 change in the run")

    # A run of format 1 has no lines in the feed, so its records' history gives them.
    world.farm.cluster.ledger.runs.judge(RunId("employers", run["flag"]), Verdict())
    line = world.client.get(f"{API}/changes/export", params={"run": run["flag"]}).json()
    assert line["before"]["salary_max"] == 35_000 and "cursor" not in line


def look_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    for path in ("/start", TASK, f"{TASK}/sources", f"{TASK}/sources/3", "/changes", "/charts"):
        assert page.goto(path).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        assert page.evaluate(FAINT) == [], path
        assert page.locator("main :is(script, img)").count() == 0
