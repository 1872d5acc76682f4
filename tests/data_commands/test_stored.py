"""`export`, `page` and `reparse`, on the data of two real runs."""

import csv
import shutil

import pytest
from warcio.archiveiterator import ArchiveIterator

from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.config import Config
from focuscrawl.model.task import Task
from tests.support.deployment import Deployment
from tests.support.openings import RULES, Openings
from tests.support.servers import RedisServer
from tests.support.site import Site

LIST = {"rows": "li", "links": "a"}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """Job 1 has gone, 2 has changed and 13 is new. The site is closed afterwards."""
    redis = RedisServer(tmp_path_factory.mktemp("redis")).start()
    try:
        with Site() as site, Deployment(tmp_path_factory.mktemp("home"), redis.url) as farm:
            jobs = Openings(site, 12, "青鹭科技")
            node = farm.node()
            farm.run(seeds=[jobs.url()], **RULES | {"list": LIST})
            jobs.jobs[13], jobs.listed[13] = jobs.jobs.pop(1), jobs.listed.pop(1)
            jobs.jobs[2]["pay"] = "€99,000 a year"
            farm.run()
            node.terminate()
            node.wait()
    finally:
        redis.kill()
    return farm.config.home, jobs


@pytest.fixture
def jobs(crawled, home):
    shutil.copytree(crawled[0], home, dirs_exist_ok=True)
    return crawled[1]


def change_rules(home, **sections):
    with Cluster(Config(home)) as cluster:
        cluster.ledger.tasks.save(Task.model_validate(cluster.task("t").dump() | sections), 1)


def test_export_chooses_records(cli, jobs):
    assert len(cli("export", "t").rows) == 12
    assert len(cli("export", "t", "--all", "--unique").rows) == 13
    assert {row["url"]: row["change"] for row in cli("export", "t", "--changes").rows} == {
        jobs.url(1): "gone",
        jobs.url(2): "changed",
        jobs.url(13): "new",
    }
    chosen = (
        "--fields",
        "title, salary_min",
        "--where",
        "salary_min>60000",
        "--where",
        "title~bak",
    )
    assert cli("export", "t", *chosen).rows == [{"title": "Baker 2", "salary_min": 99000}]
    assert [row["url"] for row in cli("export", "t", "--where", "status=gone").rows] == [
        jobs.url(1)
    ]
    assert [
        row["url"] for row in cli("export", "t", "--changes", "--where", "change=new").rows
    ] == [jobs.url(13)]


def test_export_writes_files(cli, jobs, tmp_path):
    cli("export", "t", "-o", "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        assert [row["company"] for row in csv.DictReader(file)] == ["青鹭科技"] * 12
    assert cli("export", "t", "--format", "csv", "--fields", "url").out.startswith("url\r\nhttp")
    cli("export", "t", "-o", "a.warc.gz")
    with (tmp_path / "a.warc.gz").open("rb") as file:
        assert sum(entry.rec_type == "response" for entry in ArchiveIterator(file)) == 14


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["export", "tt"], "did you mean 't'"),
        (["export", "t", "-o", "a.cvs"], "did you mean .csv"),
        (["export", "t", "--fields", "titel"], "did you mean 'title'"),
        (["export", "t", "--where", "titel=x"], "did you mean 'title'"),
        (["export", "t", "--where", "change=new"], "--changes"),
        (["export", "t", "-o", "a.warc", "--changes"], "no fields or filters"),
        (["export", "t", "--format", "warc"], "name a file"),
        (["reparse", "tt"], "did you mean 't'"),
    ],
)
def test_bad_input(cli, jobs, tmp_path, args, message):
    assert message in cli(*args, expect=2).err
    assert not list(tmp_path.iterdir())


def test_page(cli, jobs):
    assert cli("page", "t", jobs.url(2) + "?utm_source=x").raw.startswith(b"<h1 class=job>Baker 2")
    assert "€42,000" in cli("page", "t", jobs.url(2), "--back", 1).out
    assert "no page stored" in cli("page", "t", jobs.url(99), expect=1).err


@pytest.mark.parametrize("processes", [1, 2])
def test_reparse(cli, jobs, home, processes):
    assert "0 changed, 0 added" in cli("reparse", "t").out
    detail = {"fields": RULES["detail"]["fields"] | {"oven": ".oven"}}
    change_rules(home, detail=detail, list=LIST | {"fields": {"location": "i"}})
    before = cli("export", "t").out
    report = cli("reparse", "t", "--dry-run").out
    assert "oven: 13 would change" in report
    assert 'location: 12 would change\n  null -> "Oslo"  http' in report
    assert cli("export", "t").out == before

    assert (
        "14 pages gave 13 records: 13 changed" in cli("reparse", "t", "--processes", processes).out
    )
    assert {(row["location"], row["oven"][:4]) for row in cli("export", "t").rows} == {
        ("Oslo", "Oven")
    }
    assert len(cli("export", "t", "--changes").rows) == 3


def test_a_broken_rule_deletes_no_record(cli, jobs, home):
    change_rules(home, detail={"fields": {"title": "h1", "x": {"css": ".no", "required": True}}})
    assert "13 pages couldn't be read" in cli("reparse", "t").out
    assert len(cli("export", "t").rows) == 12
