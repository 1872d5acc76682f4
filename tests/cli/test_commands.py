"""The command line's own behaviour: errors, exit codes, and what it imports."""

import csv
import json
import signal
import subprocess
import sys

import psutil
import pytest

from focuscrawl.local.servers import free_port
from tests.support.deployment import Deployment
from tests.support.waiting import wait_for


@pytest.fixture
def laptop(home):
    """No server is configured."""
    with Deployment(home) as deployment:
        yield deployment


def left_behind(home):
    def uses_home(process):
        try:
            return (
                process.environ().get("FOCUSCRAWL_HOME") == str(home) or str(home) in process.cwd()
            )
        except psutil.Error:
            return False

    return [p.cmdline() for p in psutil.process_iter() if p != psutil.Process() and uses_home(p)]


def test_crawl_is_interrupted_resumed_and_repeated(laptop, board, home):
    site = board(jobs=40)
    command = ["crawl", site.url, "--name", "board", "--delay", "0.05", "-o", "jobs.csv"]
    process = laptop.spawn("focuscrawl", *command, cwd=home)
    wait_for(lambda: len(site.hits) > 10, 60)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    assert "resumes" in process.log()
    assert left_behind(home) == []

    assert "Resuming" in laptop.cli(*command).stderr
    with (home / "jobs.csv").open(encoding="utf-8-sig") as file:
        assert sorted(r["url"] for r in csv.DictReader(file)) == sorted(
            j["url"] for j in site.truth()
        )
    fetched = [hit.path for hit in site.hits if hit.status == 200]
    assert len(fetched) == len(set(fetched))

    laptop.cli("crawl", "board", "--delay", "0")
    status = json.loads(laptop.cli("status", "board", "--json").stdout)
    assert (status["state"], status["records"], status["changes"]["new"]) == ("finished", 40, 0)
    assert left_behind(home) == []


def test_crawl_keeps_to_its_own_servers_inside_another_project(laptop, board, home):
    (home / "scrapy.cfg").write_text("[settings]\ndefault = theirs\n")
    (home / "theirs.py").write_text(f"REDIS_URL = 'redis://127.0.0.1:{free_port()}'\n")
    url = board(jobs=3).url
    assert "3 records" in laptop.cli("crawl", url, "--delay", "0").stderr
    assert "variables" in laptop.cli("crawl", url, "-s", "MONGO_URL=x", expect=2).stderr


def test_node_takes_its_stores_from_the_projects_settings(farm, mongo_url, home):
    (home / "scrapy.cfg").write_text("[settings]\ndefault = theirs\n")
    (home / "theirs.py").write_text(f"MONGO_URL = {mongo_url!r}\n")
    parent = farm.spawn("focuscrawl", "node", cwd=home)
    wait_for(farm.cluster.members.nodes, 60)
    assert b"mongodb://" in farm.redis.hget("focuscrawl:cluster", "pages")
    parent.terminate()
    assert parent.wait(30) == 0


def test_status_hides_a_secret_in_a_warning(farm, site):
    site.route("/robots.txt", "User-agent: *\nDisallow: /")
    farm.node()
    warnings = farm.run(seeds=[site.url("/jobs?api_key=hunter2")])["warnings"]
    assert "api_key=***" in warnings[0]


def test_a_run_that_fetches_no_seed_fails(laptop, site):
    error = laptop.cli("crawl", site.url("/gone"), expect=1).stderr
    assert f"no seed could be fetched: {site.url('/gone')}: HTTP 404" in error


@pytest.mark.parametrize(
    ("variable", "url", "name"),
    [
        ("FOCUSCRAWL_REDIS_URL", "redis://:hunter2@127.0.0.1:{}/0", "Redis"),
        ("FOCUSCRAWL_MONGO_URL", "mongodb://me:hunter2@127.0.0.1:{}/db", "MongoDB"),
        ("FOCUSCRAWL_MYSQL_URL", "mysql://me:hunter2@127.0.0.1:{}/db", "MySQL"),
    ],
)
def test_an_unreachable_server_is_named_without_its_password(laptop, site, variable, url, name):
    port = free_port()
    error = laptop.cli("crawl", site.url(), env={variable: url.format(port)}, expect=1).stderr
    assert (name in error, str(port) in error, "hunter2" in error) == (True, True, False)
    assert site.hits == []


def test_tasks_are_added_shown_updated_and_removed(laptop, home):
    file = home / "acme.yaml"
    file.write_text("name: acme\nseeds: [http://127.0.0.1/]\nlimits:\n  dalay: 2\n")
    error = laptop.cli("task", "add", file, expect=2).stderr
    assert f"{file}:4: limits.dalay" in error
    assert "'delay'" in error

    file.write_text(
        "name: acme\nseeds: ['http://me:hunter2@127.0.0.1/']\nheaders: {X-Api-Key: hunter2}\n"
    )
    assert "Added" in laptop.cli("task", "add", file).stderr
    assert "Updated" in laptop.cli("task", "add", file).stderr
    shown = laptop.cli("task", "show", "acme").stdout
    assert ("X-Api-Key" in shown, "hunter2" in shown) == (True, False)
    assert "did you mean 'acme'" in laptop.cli("start", "acne", expect=2).stderr
    assert "only http" in laptop.cli("push", "acme", "ftp://127.0.0.1/", expect=2).stderr

    laptop.cli("start", "acme")
    assert "has not ended" in laptop.cli("wait", "acme", "--timeout", "0", expect=1).stderr
    laptop.cli("task", "remove", "acme", stdin="n\n", expect=2)
    assert "acme" in laptop.cli("task", "list").stdout
    laptop.cli("task", "remove", "acme", stdin="y\n")
    assert json.loads(laptop.cli("task", "list", "--json").stdout) == []


@pytest.mark.parametrize("arguments", [["--help"], ["status", "t"]])
def test_help_and_status_import_nothing_heavy(farm, arguments):
    farm.start(seeds=["http://127.0.0.1/"])
    command = [sys.executable, "-X", "importtime", "-m", "focuscrawl", *arguments]
    done = subprocess.run(command, env=farm.env, capture_output=True, text=True, check=True)
    imported = {line.rpartition("| ")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"scrapy", "twisted", "pymongo", "lxml", "fastapi"}


def test_status_watch_prints_again_and_again(farm):
    farm.start(seeds=["http://127.0.0.1/"])
    process = farm.spawn("focuscrawl", "status", "--watch")
    wait_for(lambda: process.log().count("running") >= 2)
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0
