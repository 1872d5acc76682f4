"""What an operator is told after a retry or a stop, and what the editor keeps, in Chromium on
MongoDB and MySQL."""

# ruff: noqa: F811
import re
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from focuscrawl.manager import control, failures
from focuscrawl.manager.sources import report
from focuscrawl.web import editing, wording
from tests.support.deployment import Deployment
from tests.support.monitor import monitor
from tests.support.servers import RedisServer
from tests.support.site import Reply
from tests.support.waiting import wait_for
from tests.web.test_browser import browser, button, open_page  # noqa: F401

RULES = {"list": {"links": "a.job"}, "detail": {"fields": {"title": "h1"}}}
FILE = """\
# Asked for by sales.
name: {name}
seeds: [{url}]  # their own board
headers: {{X-Token: hush123}}  # ends in May
limits: {{delay: 0}}
"""


@pytest.fixture(scope="module")
def world(tmp_path_factory, mongo_server, mysql_server):
    with ExitStack() as stack:
        redis = stack.enter_context(RedisServer(tmp_path_factory.mktemp("redis")))
        mysql_server.execute("CREATE DATABASE operating")
        urls = (server.database_url("operating") for server in (mongo_server, mysql_server))
        farm = stack.enter_context(Deployment(tmp_path_factory.mktemp("home"), redis.url, *urls))
        farm.node()
        yield SimpleNamespace(farm=farm, client=stack.enter_context(monitor(farm.cluster)))


def serve_jobs(site, count):
    """Returns the replies that stand in for some of the jobs, by number."""
    replies = {}

    def job(request):
        number = int(request.path.rpartition("/")[2])
        return replies.get(number, f"<h1>Cook {number}</h1><p>Cook for us.</p>")

    site.route("/", "".join(f'<a class=job href="/job/{n}">Cook {n}</a>' for n in range(count)))
    site.route(re.compile(r"/job/\d+"), job)
    return replies


def retry(farm, name, reason=None):
    flag = farm.status(name)["flag"]
    assert failures.retry(farm.cluster, name, reason)
    return farm.wait(name, after=flag)


def counts(status):
    return [status[key] for key in ("pages", "records", "failures")]


def outcomes(farm, name):
    return [line["outcome"] for line in report.lines(farm.cluster, name)]


def alerts(world, name):
    found = world.client.get("/api/v1/overview").json()["alerts"]
    return [alert["message"] for alert in found if alert["task"] == name]


def test_a_retry_is_a_part_of_its_run_and_leaves_it_suspect(open_page, world, site):
    farm, replies = world.farm, serve_jobs(site, 20)
    farm.run("some", seeds=[site.url()], **RULES)
    replies |= dict.fromkeys(range(9), Reply("", 403)) | {9: Reply("", 400)}
    first = farm.run("some")
    assert (counts(first), first["suspect"]) == ([11, 10, 10], True)

    del replies[9]
    page = open_page("/tasks/some")
    button(page, "Retry HTTP 400 Bad Request").click()
    second = farm.wait("some", after=first["flag"])
    assert (counts(second), second["suspect"]) == ([12, 11, 9], True)
    assert second["crawler"]["totalCnt"] == first["crawler"]["totalCnt"]
    assert (second["cause"], second["retry_of"]["flag"]) == ("retry", first["flag"])
    assert "9 of 21 pages failed: HTTP 403 Forbidden" in alerts(world, "some")
    page.goto(f"/tasks/some/runs/{first['flag']}")
    expect(page.locator(".tile.failures strong")).to_have_text("9")
    expect(page.locator("#failures .count")).to_have_text("9")
    expect(button(page, "Accept the drop")).to_be_visible()
    page.goto("/tasks/some/runs")
    expect(page.locator("#runs tbody tr")).to_have_count(2)

    control.accept(farm.cluster, "some")
    assert not farm.status("some")["suspect"]
    assert not retry(farm, "some")["suspect"]
    replies.clear()
    last = retry(farm, "some")
    assert (counts(last), last["sources"]) == ([21, 20, 0], {"complete": 1})
    assert (last["retry_of"]["retries"], alerts(world, "some")) == (3, [])
    curve = world.client.get(f"/api/v1/tasks/some/runs/{last['flag']}/samples").json()["items"]
    pages = [sample["pages"] for sample in curve]
    assert pages == sorted(pages) and (pages[0], pages[-1]) == (0, 21)


def test_retrying_a_dead_link_leaves_a_healthy_task_healthy(world, board):
    farm, site = world.farm, board(jobs=12)
    first = farm.run("healthy", seeds=[site.url])
    before = list(report.lines(farm.cluster, "healthy"))
    second = retry(farm, "healthy")
    assert first["failures"] and counts(second) == counts(first)
    assert (second["warnings"], second["changes"]) == (first["warnings"], first["changes"])
    assert list(report.lines(farm.cluster, "healthy")) == before
    assert "state bad" not in world.client.get("/tasks/healthy").text
    assert ", retried " in farm.cli("status", "healthy").stdout

    [record, *_] = farm.records("healthy")
    for tail in ("?utm_source=mail", "#apply", "?gclid=1#apply"):
        why = world.client.get("/api/v1/tasks/healthy/why", params={"url": record["url"] + tail})
        assert f"its record {record['id']} is open" in why.json()["detail"]


def test_a_stop_leaves_no_queue_and_no_retry_hides_it(world, site):
    farm, replies = world.farm, serve_jobs(site, 500)
    replies |= dict.fromkeys(range(3), Reply("", 403))
    farm.start("cut", seeds=[site.url()], limits={"delay": 0.05}, **RULES)
    wait_for(lambda: farm.status("cut")["records"] > 12, 60)
    control.stop(farm.cluster, "cut")
    stopped = farm.status("cut")
    assert (stopped["queued"], stopped["failures"]) == (0, 3) and stopped["dropped"] > 100
    assert f"{stopped['dropped']} dropped" in world.client.get("/tasks/cut").text

    # A retry that is stopped gives back the failures that it didn't get to.
    replies.clear()
    farm.add("cut", spider="website", seeds=[site.url()])  # which no node serves
    assert failures.retry(farm.cluster, "cut") == 3
    assert counts(farm.status("cut")) == [*counts(stopped)[:2], 0]
    control.stop(farm.cluster, "cut")
    assert (counts(farm.status("cut")), len(farm.failures("cut"))) == (counts(stopped), 3)

    farm.add("cut", seeds=[site.url()], **RULES)
    last = retry(farm, "cut")
    assert (last["failures"], outcomes(farm, "cut")) == (0, ["partial"])
    assert "stopped before its end" in last["warnings"][0]
    assert ">Stopped</span>" in world.client.get("/tasks/cut").text


def test_the_editor_keeps_comments_and_starts_what_it_shows(open_page, world, site, tmp_path):
    farm = world.farm
    serve_jobs(site, 2)
    (tmp_path / "t.yaml").write_text(text := FILE.format(name="kept", url=site.url()))
    farm.cli("task", "add", tmp_path / "t.yaml")
    page = open_page("/tasks/kept/edit")
    box, text = page.get_by_label("Task file"), text.replace("hush123", '"***"')
    expect(box).to_have_value(text)

    text += "# Mine.\nlist: {links: a.job}\ndetail:\n  fields:\n    salry: .pay\n"
    box.fill(text)
    page.get_by_label("Pasted HTML").check()
    page.get_by_label("HTML", exact=True).fill("<div class=pay>45,000 a year</div>")
    page.get_by_label("The page's URL").press("Enter")
    for said in ("45,000 a year", "needs a title", "did you mean 'salary'?"):
        expect(page.locator("#preview")).to_contain_text(said)
    expect(page.locator("#preview")).not_to_contain_text(re.compile("find nothing|salry matched"))
    assert farm.status("kept") is None

    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("link", name="History").click(no_wait_after=True)
    box.fill(text := text.replace("salry: .pay", "title: h1"))
    button(page, "Save and start").click()
    expect(page.locator("main")).to_contain_text("Saved and started")
    assert farm.wait("kept")["records"] == 2
    assert farm.cluster.task("kept").headers == {"X-Token": "hush123"}
    page.goto("/tasks/kept/edit")
    expect(box).to_have_value(text)


def test_a_stale_editor_is_refused_and_keeps_its_text(open_page, world):
    cluster, text = world.farm.cluster, "name: stale\nseeds: [http://127.0.0.1:9/]\n"
    editing.add(cluster, text)
    api = "/api/v1/tasks/stale"
    opened = world.client.get(api).json()
    page = open_page("/tasks/stale/edit", java_script_enabled=False)
    box = page.get_by_label("Task file")
    theirs = {"yaml": text + "priority: 5\n", "version": opened["version"]}
    assert [world.client.put(api, json=theirs).status_code for _ in range(2)] == [200, 409]

    box.fill(text + "priority: 7\n")
    for _ in range(2):
        button(page, "Save").click()
        expect(page.locator("#newer del")).to_have_text("-priority: 5")
        expect(box).to_have_value(text + "priority: 7\n")
    assert cluster.task("stale").priority == 5
    button(page, "Replace it with mine").click()
    expect(page.locator("main")).to_contain_text("Saved.")
    assert cluster.task("stale").priority == 7

    page.goto("/tasks/stale/edit")
    control.remove_task(cluster, "stale")
    box.fill(text + "# mine\n")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("stale was removed")
    expect(box).to_have_value(text + "# mine\n")
    assert world.client.post("/tasks/stale/edit", data={"yaml": text, "do": "save"}).is_error
    assert not cluster.ledger.tasks.entries("stale")
    button(page, "Add the task").click()
    expect(page.locator("main")).to_contain_text("Saved.")


def test_on_a_phone_a_failed_preview_and_the_next_run_are_in_sight(open_page, world):
    schedule = {"cron": "30 6 1 1 *", "timezone": "Asia/Shanghai"}
    world.farm.add("phone", seeds=["http://127.0.0.1:9/"], schedule=schedule, **RULES)
    page = open_page("/tasks/phone/edit", viewport={"width": 360, "height": 640})
    expect(page.locator("#heading")).to_contain_text("01-01 06:30 Asia/Shanghai")
    page.get_by_label("Pasted HTML").check()
    button(page, "Preview").click()
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)

    page.goto("/")
    expect(page.locator("#tasks tr", has_text="built in")).to_contain_text("jobsite")
    assert "Nobody added this task" in world.client.get("/tasks/jobsite").text
    assert "whole site" in world.client.get("/tasks/phone/urls").text


@pytest.mark.parametrize(
    ("minutes", "said"),
    [(47 * 60, "in 1 d 23 h"), (119, "in 1 h 59 min"), (5, "in 5 min"), (-47 * 60, "1 d 22 h ago")],
)
def test_a_time_is_not_rounded_down_by_half(minutes, said):
    moment = datetime.now(UTC) + timedelta(minutes=minutes, seconds=30)
    assert wording.relative(moment.isoformat()) == said
