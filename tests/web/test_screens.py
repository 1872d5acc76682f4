"""Screens that need no crawl: the start form, many tasks, many sources, and the charts' sums."""

import io
import json

import openpyxl
import pytest
from sqlalchemy import event

from focuscrawl.cli.own_nodes import OwnNodes
from focuscrawl.manager import control
from focuscrawl.manager.feeder import Feeder
from focuscrawl.manager.intake import take_in
from focuscrawl.model.link import Link
from focuscrawl.model.run import Cause, Counters, Note, Outcome, RunId, State, Verdict
from focuscrawl.model.source import Report, Source, SourceOutcome
from focuscrawl.stores import charts
from focuscrawl.web import wording
from tests.support.monitor import monitor


def test_a_pasted_url_becomes_a_task_and_never_replaces_another_unasked(client, farm):
    def add(**form):
        return client.post("/start", data={"urls": "www.acme.test/jobs"} | form)

    assert add(every="day", at="07:30").headers["location"] == "/tasks/acme.test"
    assert add(urls="https://acme.test/b\r\nb.test").headers["location"] == "/tasks/acme.test-2"
    assert len(farm.cluster.task("acme.test-2").seeds) == 2
    assert add(name="acme.test").status_code == 409
    add(urls="https://acme.test/new", replace="true")
    task = farm.cluster.task("acme.test")
    assert (task.seeds, task.schedule.cron) == (["https://acme.test/new"], "30 7 * * *")
    for form, said in (
        ({"urls": " "}, "Paste a URL"),
        ({"urls": "mailto:a"}, "be used"),
        ({"name": "a/b"}, "only letters"),
        ({"every": "day", "at": "25:00"}, "like 06:00"),
        ({"every": "day", "timezone": "Berlin"}, "Europe/Berlin"),
    ):
        reply = add(**form)
        assert reply.status_code == 400 and said in reply.text.partition("<textarea")[0]
    assert len(farm.cluster.ledger.tasks.entries()) == 2


def test_an_upload_asks_which_column_and_its_name_is_no_path(client, farm):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["one", "two"])
    book.active.append(["https://a.test/", "https://b.test/"])
    book.save(content)

    def upload(name, **form):
        return client.post("/start", data=form, files={"file": (name, content.getvalue())})

    assert "choose one under Column" in upload("雇主.xlsx").text
    assert "not a spreadsheet" in upload("a.pdf").text
    assert upload("../雇主.xlsx", column="two").status_code == 303
    file = farm.cluster.task("雇主").seed_file
    assert (file.path, file.urls) == ("雇主.xlsx", ["https://b.test/"])


def test_only_a_monitor_on_loopback_crawls_and_only_with_a_spider_that_it_knows(farm, site):
    farm.start(seeds=[site.url()])
    farm.add("file", spider="mine.py", seeds=[site.url()])
    with OwnNodes() as nodes:
        with monitor(farm.cluster, host="0.0.0.0", token="t", local_nodes=nodes) as client:
            client.headers["authorization"] = "Bearer t"
            assert "crawl-here" not in client.get("/tasks/t").raise_for_status().text
            assert client.post("/tasks/t/crawl-here").status_code == 403
        with monitor(farm.cluster, local_nodes=nodes) as client:
            assert "/tasks/t/crawl-here" in client.get("/").text
            assert client.post("/tasks/file/crawl-here").status_code == 400
        assert not nodes.running


def add_busy_task(farm, name):
    """A sound run, a suspect one, and an open one that is failing."""
    farm.add(name, seeds=["https://a.test/"])
    ledger = farm.cluster.ledger
    for at, suspect in ((1000, False), (2000, True)):
        run, _ = ledger.runs.start(name, Cause.START, at)
        counters = Counters(tallies={"pages": 1}, at=at)
        ledger.runs.end(
            run.id, State.FINISHED, counters, Verdict(suspect=suspect), "", webhook=False
        )
    run, _ = ledger.runs.start(name, Cause.START, 3000)
    counters = Counters({"totalCnt": 1, "failCnt": 1}, at=4000)
    ledger.runs.count({run.id: counters})
    ledger.history.sample({run.id: counters})
    note = Note("crawler", Outcome.FAILED, f"fault of {name}", Link("https://a.test/"), 1)
    ledger.history.add_notes(run.id, [note])


@pytest.mark.parametrize("servers", ["farm", "full_farm"])
def test_the_overview_and_metrics_make_a_fixed_number_of_queries(servers, request):
    farm, queries, counts = request.getfixturevalue(servers), [], []
    engine = farm.cluster.ledger.database.engine
    event.listen(engine, "before_cursor_execute", lambda *call: queries.append(call[2]))
    with monitor(farm.cluster) as client:
        client.get("/").raise_for_status()
        for names in ("a", "bcdefg"):
            for name in names:
                add_busy_task(farm, name)
            queries.clear()
            page, metrics = (client.get(path).raise_for_status().text for path in ("/", "/metrics"))
            counts.append(sum("version()" not in query.lower() for query in queries))
    assert counts[0] == counts[1] < 20
    assert "fault of g" in page
    assert 'last_success_timestamp_seconds{task="g"} 1.0\n' in metrics


def test_sources_are_listed_worst_first_searched_and_paged(client, farm):
    farm.add(seeds=["https://a.test/"])
    table = farm.cluster.ledger.sources
    wanted = [
        Source(0, f"https://s{n}.test/", "https://a.test/", {}, f"Firm{n}") for n in range(60)
    ]
    outcomes = {59: SourceOutcome.SUSPECT, 30: SourceOutcome.PARTIAL}
    rows = [
        row._replace(flag=1, report=Report(outcomes.get(n, SourceOutcome.COMPLETE)))
        for n, row in enumerate(table.register("t", wanted, 1).values())
    ]
    table.judge("t", rows)

    def firms(query):
        page = client.get(f"/tasks/t/sources?{query}").raise_for_status().text
        return [int(part.partition("<")[0]) for part in page.split(">Firm")[1:]]

    assert firms("") + firms("after=50") == [59, 30, *(n for n in range(59) if n != 30)]
    assert firms("outcome=partial") == firms("q=FIRM30") == [30]
    assert len(client.get("/api/v1/tasks/t/sources/export?format=csv").text.splitlines()) == 61
    assert "no longer among the seeds" in client.post("/tasks/t/sources/1/recrawl").text
    assert client.get("/tasks/t/sources/61").status_code == 404


def test_a_search_and_a_pushed_request_are_crawled_again_as_they_were_asked(client, farm):
    cluster, url = farm.cluster, "https://a.test/find"
    run = farm.start(searches=[{"url": url, "form": {"q": "{q}"}, "values": {"q": ["x", "y"]}}])
    Feeder.of(cluster, run.id).feed()
    control.push(cluster, "t", [json.dumps({"url": url, "method": "POST", "q": "z"})])
    take_in(cluster, "t")

    def recrawl(source):
        return client.post("/api/v1/tasks/t/sources/recrawl", params={"source": source})

    assert recrawl("q=y").status_code == 409
    for row, body in zip(cluster.ledger.sources.all("t"), (b"q=x", b"q=y", b"q=z"), strict=True):
        control.stop(cluster, "t")
        flag = recrawl(row.source.name).raise_for_status().json()["flag"]
        [link] = cluster.ledger.pushes.given(RunId("t", flag))
        assert (link.method, link.body, link.source) == ("POST", body, row.source.number)


@pytest.mark.parametrize(
    ("path", "said"),
    [
        ("records?pay=70.000", "does 70.000 mean 70000 or 70?"),
        ("charts?pay=lots", "is a number"),
        ("records?country=Germny", "write its code"),
        ("records?posted_from=May", "is a date"),
        ("changes?since=2026-03-02&until=2026-03-01", "before the first"),
    ],
)
def test_a_control_that_cant_be_read_is_explained_beside_the_form(client, path, said):
    reply = client.get(f"/{path}")
    assert reply.status_code == 400 and said in reply.text and 'role="search"' in reply.text


def test_charts_drop_no_group_silently():
    jobs = [
        {"city": f"City {n}", "salary_min": 9, "salary_year_min": 9, "salary_currency": f"C{n}"}
        for n in range(20)
    ]
    drawn = charts.draw(jobs, 20)
    assert len(drawn["salaries"]) == 20
    for name in ("locations", "pay_by_city"):
        assert (len(drawn[name]), drawn[f"other_{name}"]) == (15, {"groups": 5, "count": 5})


def test_a_job_is_an_opening_from_its_first_run_until_it_closes():
    seen = {"first_seen": "2026-03-01T06:00:00Z", "last_seen": "2026-03-04T06:00:00Z"}
    jobs = [seen | {"status": "open"}, seen | {"status": "gone", "closed_at": "2026-03-03"}]
    assert [day["count"] for day in charts.openings(jobs, 1)["openings"]] == [2, 2, 1, 1]


def test_long_texts_are_contrasted_where_they_differ():
    old, new = wording.contrast("x" * 900 + " 30 days", "x" * 900 + " 25 days")
    assert old.endswith("30 days") and new.endswith("25 days") and len(old) < 100
