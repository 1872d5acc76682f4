"""The API and metrics, on real crawls."""

import csv
import io
import json
import re

import openpyxl
import pytest
from prometheus_client.parser import text_string_to_metric_families

from focuscrawl.demo.board import TASK_RULES
from focuscrawl.taskfile.files import dump_task
from focuscrawl.web import preview
from tests.support.monitor import MARKUP, walk
from tests.support.site import Reply
from tests.support.waiting import wait_for

ACME = "/api/v1/tasks/acme"


def test_tasks_and_runs_are_paged_and_say_what_status_says(world):
    client = world.client
    tasks = {task["name"]: task for task in walk(client, "/api/v1/tasks", limit=1)}
    assert list(tasks) == [entry.name for entry in world.farm.cluster.ledger.tasks.entries()]
    assert tasks["acme"]["run"] == tasks["acme"]["last_result"] == world.farm.status("acme")
    assert tasks["acme"]["next_run"].endswith("-01-01T06:00:00Z")
    assert not tasks["jobsite"]["has_seeds"]

    second, first = walk(client, f"{ACME}/runs", limit=1)
    assert (first["records"], second["changes"]) == (60, world.changed)
    samples = client.get(f"{ACME}/runs/{first['flag']}/samples").json()["items"]
    assert [samples[0]["records"], samples[-1]["records"], samples[-1]["queued"]] == [0, 60, 0]
    [node] = walk(client, "/api/v1/nodes")
    assert node["role"] == "crawler" and f"-{world.node.pid}-" in node["name"]


def test_failures_are_grouped_and_the_overview_names_the_cause(world):
    client, site = world.client, world.site
    run = f"/api/v1/tasks/odd/runs/{world.farm.status('odd')['flag']}"
    assert walk(client, f"{run}/reasons") == [{"reason": "HTTP 403 Forbidden", "count": 2}]
    failed = walk(client, f"{run}/failures", limit=1, reason="HTTP 403 Forbidden")
    assert sorted(one["url"] for one in failed) == [site.url("/job/2"), site.url("/job/3")]
    assert walk(client, f"{run}/failures", reason="other") == []
    why = client.get("/api/v1/tasks/odd/why", params={"url": site.url("/job/2")}).json()
    assert why["outcome"] == "failed"

    overview = client.get("/api/v1/overview").json()
    alerts = {alert["task"]: alert["message"] for alert in overview["alerts"]}
    assert not overview["ok"] and alerts["odd"] == "2 of 4 pages failed: HTTP 403 Forbidden"
    assert "acme" not in alerts  # one dead link is no fault


def test_records_are_searched_filtered_and_exported(world):
    client, truth = world.client, world.board.truth()
    records = walk(client, f"{ACME}/records", limit=25)
    assert sorted(records, key=lambda record: record["url"]) == world.farm.records("acme")
    wanted = {j["url"] for j in truth if j["location"] == "Berlin" and (j["salary_min"] or 0) > 9}
    chosen = {"q": "BERLIN", "where": ["salary_min>9", "location=Berlin"]}
    assert wanted and {r["url"] for r in walk(client, f"{ACME}/records", **chosen)} == wanted
    count = client.get(f"{ACME}/records/count", params=chosen).json()
    assert count == {"count": len(wanted), "exact": True}
    changes = [record["change"] for record in walk(client, f"{ACME}/records", changes=True)]
    assert {kind: changes.count(kind) for kind in changes} == world.changed

    def export(format):
        params = chosen | {"format": format, "fields": "url,title"}
        reply = client.get(f"{ACME}/export", params=params).raise_for_status()
        assert reply.headers["content-disposition"].endswith(f"acme.{format}")
        return reply.content

    lines = [json.loads(line) for line in export("jsonl").splitlines()]
    assert {line["url"] for line in lines} == wanted and list(lines[0]) == ["url", "title"]
    assert json.loads(export("json")) == lines
    assert list(csv.DictReader(io.StringIO(export("csv").decode("utf-8-sig")))) == lines
    rows = list(openpyxl.load_workbook(io.BytesIO(export("xlsx"))).active.values)
    assert rows[1:] == [tuple(line.values()) for line in lines]
    assert export("parquet").startswith(b"PAR1")


def test_charts_keep_currencies_and_periods_apart(world):
    paid = [
        (job["salary_currency"], job["salary_period"])
        for job in world.board.truth()
        if job["salary_min"] or job["salary_max"]
    ]
    groups = world.client.get(f"{ACME}/charts").json()["salaries"]
    drawn = {(g["currency"], g["period"]): sum(b["count"] for b in g["bins"]) for g in groups}
    assert len(drawn) > 2 and drawn == {kind: paid.count(kind) for kind in paid}


def test_a_stored_page_is_text_or_a_download_and_belongs_to_its_task(world):
    client, odd = world.client, "/api/v1/tasks/odd"
    [record] = walk(client, f"{odd}/records")
    page_id = client.get(f"{odd}/records/{record['id']}").json()["page_id"]
    assert client.get(f"{odd}/pages/{page_id}").json()["text"].endswith(MARKUP)
    body = client.get(f"{odd}/pages/{page_id}/body")
    assert body.text.endswith(MARKUP)
    assert body.headers["content-type"] == "application/octet-stream"
    assert body.headers["content-disposition"].startswith("attachment")
    assert body.headers["content-security-policy"].startswith("sandbox")
    assert client.get(f"{ACME}/pages/{page_id}").status_code == 404
    assert client.get(f"{ACME}/records/{record['id']}").status_code == 404


def test_a_run_is_steered_and_its_failures_retried(world, site):
    client, task = world.client, "/api/v1/tasks/steered"
    site.route(re.compile(r"/job/\d+"), Reply("No", 403))
    ids = {"url": site.url("/job/{id}"), "start": 1, "stop": 1000}
    rules = {"detail": {"fields": {"title": "h1"}}, "limits": {"delay": 0.2}}
    text = dump_task({"name": "steered", "id_range": ids, **rules})
    assert client.post("/api/v1/tasks", json={"yaml": text}).status_code == 201
    assert client.post(f"{task}/pause").status_code == 409
    flag = client.post(f"{task}/start").json()["flag"]
    assert client.post(f"{task}/start").json()["flag"] == flag
    wait_for(lambda: walk(client, f"{task}/runs/{flag}/failures"), 60)
    [host] = walk(client, f"{task}/runs/{flag}/hosts")
    assert (host["host"], host["delay"]) == (f"127.0.0.1:{site.port}", 0.2) and host["queued"]
    for verb, state in (("pause", "paused"), ("resume", "running"), ("stop", "stopped")):
        assert client.post(f"{task}/{verb}").json()["state"] == state

    failed = walk(client, f"{task}/runs/{flag}/failures")
    site.route(re.compile(r"/job/\d+"), "<h1>Cook</h1>")
    assert client.post(f"{task}/retry", params={"reason": "other"}).json() == {"count": 0}
    assert client.post(f"{task}/retry").json() == {"count": len(failed)}
    retried = world.farm.wait("steered", after=flag)
    assert retried["records"] == len(failed)
    assert client.post(f"{task}/push", json={"urls": [site.url("/job/0")]}).json() == {"count": 1}
    assert world.farm.wait("steered", after=retried["flag"])["cause"] == "push"
    assert client.delete(task).status_code == 204
    assert client.get(task).status_code == 404


def test_a_suspect_run_is_shown_and_accepted(world, site):
    farm, client = world.farm, world.client
    site.route(re.compile(r"/job/\d+"), "<h1>Cook</h1>")
    rules = {"list": {"links": "a::attr(href)"}, "detail": {"fields": {"title": "h1"}}}
    for jobs in (10, 1):
        site.route("/", "".join(f'<a href="/job/{n}">{n}</a>' for n in range(jobs)))
        farm.run("shrunk", seeds=[site.url()], **rules)

    def levels():
        alerts = client.get("/api/v1/overview").json()["alerts"]
        return [alert["level"] for alert in alerts if alert["task"] == "shrunk"]

    assert levels() == ["error"]
    assert "/tasks/shrunk/accept" in client.get("/tasks/shrunk").text
    assert client.post("/api/v1/tasks/shrunk/accept").json()["suspect"] is False
    assert levels() == []
    assert client.post("/api/v1/tasks/shrunk/accept").status_code == 409


def test_rules_are_previewed_on_a_stored_fetched_or_pasted_page(world):
    client, board = world.client, world.board

    def tried(**asked):
        return client.post("/api/v1/preview", json={"task": "acme", **asked})

    job, hits = board.truth()[0], len(board.hits)
    rules = {"detail": {"fields": {"title": ".facts .location::text", "size": ".absent"}}}
    text = dump_task({"name": "acme", "seeds": [board.url], **rules})
    stored = tried(source="stored", url=job["url"], yaml=text).json()
    assert stored["records"][0]["fields"]["title"] == job["location"]
    assert stored["warnings"] == ["the rule detail.size matched nothing"]
    assert len(board.hits) == hits
    assert world.farm.cluster.task("acme").dump()["detail"]["fields"].keys() == (
        TASK_RULES["detail"]["fields"].keys()
    )

    fetched = tried(source="fetch").json()
    assert fetched["url"] == board.url and {"url": job["url"], "kind": "detail"} in fetched["links"]
    assert "robots.txt" in tried(source="fetch", url=board.link("/private/x")).json()["error"]
    assert tried(source="stored", url=board.link("/none")).status_code == 404
    pasted = tried(source="html", html='<meta charset="gbk"><a class="job-link" href="/职位">x</a>')
    assert [link["url"] for link in pasted.json()["links"]] == [board.link("/%E8%81%8C%E4%BD%8D")]


def test_a_rule_that_never_ends_is_cut_off(world, monkeypatch):
    monkeypatch.setattr(preview, "READ_SECONDS", 1)
    rules = {"detail": {"fields": {"title": {"regex": "((?:a|a)+)$"}}}}
    text = dump_task({"name": "slow", "seeds": [world.board.url], **rules})
    asked = {"yaml": text, "source": "html", "html": f"<p>{'a' * 60}!</p>"}
    reply = world.client.post("/api/v1/preview", json=asked)
    assert reply.status_code == 422 and "took more than 1 s" in reply.json()["error"]


@pytest.mark.parametrize(
    ("path", "status", "said"),
    [
        ("/tasks/acmee", 404, "did you mean"),
        ("/tasks/%00/records", 404, "no task"),
        ("/tasks/acme/runs/1", 404, "no run 1"),
        (f"/tasks/acme/runs/{10**30}", 400, "flag"),
        (f"/tasks/acme/runs?after={10**30}", 400, "after"),
        ("/tasks/acme/records?where=salary_min>much", 400, "is a number"),
        ("/tasks/acme/records?status=shut", 400, "status"),
        (f"/tasks/acme/charts?q={'x' * 2000}", 400, "longer than"),
    ],
    ids=range(8),
)
def test_bad_input_is_explained_in_json_and_in_a_page(world, path, status, said):
    reply, page = world.client.get(f"/api/v1{path}"), world.client.get(path)
    assert reply.status_code == page.status_code == status
    assert said in reply.json()["error"]
    assert said in page.text.lower() and page.headers["content-type"].startswith("text/html")


def test_bad_bodies_are_explained(world):
    json_type = {"content-type": "application/json"}
    for body in (b"{", b"[]", b'{"yaml": 1}', b'{"yaml": "\\ud800"}', b'{"\\ud800": 1}', b"\xff"):
        reply = world.client.post("/api/v1/tasks", content=body, headers=json_type)
        assert reply.status_code == 400 and reply.json()["error"]
    assert world.client.post(f"{ACME}/push", json={"urls": ["mailto:a"]}).status_code == 400
    assert "'title'" in world.client.get(f"{ACME}/export?fields=titel").json()["error"]


def test_the_description_has_a_model_for_every_answer(world):
    described = world.client.get("/openapi.json").json()
    answers = [
        (path, answer["content"]["application/json"].get("schema", {}))
        for path, methods in described["paths"].items()
        if not path.endswith("/export") and "/agent/" not in path
        for operation in methods.values()
        for answer in operation["responses"].values()
        if "application/json" in answer.get("content", {})
    ]
    assert len(answers) > 60
    assert [path for path, schema in answers if "$ref" not in schema] == []
    assert "HTTPValidationError" not in json.dumps(answers)  # errors have one shape


def test_metrics_are_labelled_by_task(world):
    status = world.farm.status("acme")
    found = {
        (sample.name.removeprefix("focuscrawl_"), *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(world.client.get("/metrics").text)
        for sample in family.samples
    }
    assert found["pages_total", "acme"] == status["pages"]
    assert found["failures_total", "crawler", "odd"] == 2
    assert found["records_total", "odd"] == 1
    assert found["run_state", "acme", "finished"] == 1
    assert found["run_state", "acme", "running"] == 0
    assert found["alerts", "odd", "warning"] == 2  # its failures, and its partial source
    assert found["last_success_timestamp_seconds", "acme"] > status["flag"] / 1000
    assert found["server_up", "redis"] == 1
    assert found["nodes", "alive", "crawler"] + found["nodes", "crawler", "silent"] == 1


def test_json_logs_carry_the_task_run_and_node(world):
    run = f"odd:{world.farm.status('odd')['flag']}"
    [node] = world.farm.cluster.members.nodes()

    def of_the_run():
        lines = [json.loads(line) for line in world.node.log().split("\n")[:-1] if line[:2] == '{"']
        return [line for line in lines if line["run"] == run]

    assert {(line["task"], line["node"]) for line in wait_for(of_the_run)} == {
        ("odd", node["name"])
    }
