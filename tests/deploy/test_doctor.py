"""`focuscrawl doctor` on real servers, sound and not."""

import json
from importlib import metadata

import pymongo
import pytest
import redis
from scrapy.settings import Settings

from focuscrawl.cli.checks.everything import examine
from focuscrawl.cli.checks.machine import check_libraries
from focuscrawl.cli.checks.project import conflicts
from focuscrawl.frontier.keys import key
from focuscrawl.frontier.leases import Leases
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.config import Config
from tests.support.deployment import ROOT, Deployment
from tests.support.servers import RedisServer, chromium, free_port

SEEDS = {"seeds": ["http://127.0.0.1/"]}


@pytest.fixture
def doctor(monkeypatch, tmp_path):
    """Takes variables without their prefix."""
    monkeypatch.chdir(tmp_path)

    def run(**env):
        for name, value in env.items():
            monkeypatch.setenv(f"FOCUSCRAWL_{name}", str(value))
        findings = list(examine())
        assert all(finding.fix for finding in findings if finding.level != "ok")
        return findings

    return run


def faults(findings, prefix=""):
    return {f.check: f.level for f in findings if f.level != "ok" and f.check.startswith(prefix)}


def said(findings, check):
    return " ".join(f"{f.message} {f.fix}" for f in findings if f.check == check)


def test_a_new_machine_is_sound_and_stays_untouched(doctor, home):
    assert faults(doctor()) == {}
    assert list(home.iterdir()) == []
    with Cluster(Config(home)) as cluster:
        cluster.join()
    findings = doctor()
    assert faults(findings) == {}
    assert "the embedded Redis is" in said(findings, "redis")
    assert said(findings, "cluster.stores")


def test_real_servers_are_named_with_their_versions_and_not_joined(doctor, full_farm, mysql_server):
    config = full_farm.config
    urls = {"REDIS_URL": config.redis_url, "MONGO_URL": config.mongo_url}
    findings = doctor(**urls, MYSQL_URL=config.mysql_url)
    assert faults(findings) == {}
    assert mysql_server.execute("SELECT VERSION()")[0][0] in said(findings, "tasks")
    assert full_farm.redis.keys() == []
    assert not mysql_server.execute(f"SHOW TABLES IN {config.mysql_url.rpartition('/')[2]}")
    with pymongo.MongoClient(config.mongo_url) as client:
        assert client.server_info()["version"] in said(findings, "pages")
        assert client.get_default_database().list_collection_names() == []

        full_farm.cluster.join()
        assert faults(doctor()) == {}
        client.get_default_database().meta.update_one({}, {"$set": {"format": 99}})
    assert faults(doctor()) == {"pages.format": "error"}

    findings = doctor(MONGO_URL="")
    assert faults(findings) == {"cluster.stores": "error", "cluster.mixture": "warning"}
    assert "keeps its pages in MongoDB" in said(findings, "cluster.stores")
    assert "CREATE DATABASE" in said(doctor(MYSQL_URL=config.mysql_url + "x"), "tasks")
    findings = doctor(REDIS_URL="", MYSQL_URL=config.mysql_url)
    assert "Redis is embedded" in said(findings, "cluster.mixture")


def test_every_server_that_is_down_is_named_without_its_password(home):
    where = f"me:hunter2@127.0.0.1:{free_port()}"
    urls = (f"redis://{where}/0", f"mongodb://{where}/db", f"mysql://{where}/db")
    with Deployment(home, *urls) as machine:
        done = machine.cli("doctor", "--json", expect=1)
    report = json.loads(done.stdout)
    errors = {f["check"] for f in report["findings"] if f["level"] == "error"}
    assert (report["ok"], errors) == (False, {"redis", "pages", "tasks"})
    assert "hunter2" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("env", "check", "words"),
    [
        ({"REDIS_URL": "127.0.0.1:1"}, "configuration", "must start with redis://"),
        ({"MONGO_URL": "mongodb://me:hunter2@x@127.0.0.1/db"}, "pages", "percent-encoded"),
        ({"MYSQL_URL": "mysql://me:hunter2@127.0.0.1"}, "tasks", "names no database"),
        ({"MONGODB_URL": "x"}, "environment", "name it FOCUSCRAWL_MONGO_URL"),
        ({"LEASE_SECONDS": "soon"}, "environment", "not a number"),
        ({"AGENT_ALLOW": "127.0.0.1"}, "agents", "agents are off"),
        ({"HOME": __file__}, "home", "no folder"),
    ],
)
def test_a_wrong_variable_is_named(doctor, env, check, words):
    findings = doctor(**env)
    assert words in said(findings, check)
    assert "hunter2" not in str(findings)


def test_a_damaged_sqlite_file_is_an_error(doctor, home):
    (home / "pages.sqlite").write_text("not a database, " * 100)
    assert faults(doctor()) == {"pages": "error"}


def test_redis_persistence_eviction_and_memory(doctor, tmp_path):
    with RedisServer(tmp_path / "redis") as server, redis.Redis.from_url(server.url) as client:
        assert faults(doctor(REDIS_URL=server.url), "redis") == {}
        client.config_set("appendfsync", "no")
        assert faults(doctor(), "redis") == {"redis.persistence": "warning"}
        client.config_set("appendonly", "no")
        client.config_set("maxmemory-policy", "allkeys-lru")
        assert faults(doctor(), "redis.eviction") == {"redis.eviction": "warning"}
        client.config_set("maxmemory", "1gb")
        expected = {"redis.persistence": "warning", "redis.eviction": "error"}
        assert faults(doctor(), "redis") == expected

        client.execute_command("ACL SETUSER tenant on >hunter2 ~* +@all -config")
        tenant = server.url.replace("//", "//tenant:hunter2@")
        findings = doctor(REDIS_URL=tenant)
        assert faults(findings, "redis") == expected
        assert "noeviction" in said(findings, "redis.eviction")
        client.execute_command("ACL SETUSER tenant -eval")
        assert "ACL SETUSER" in said(doctor(), "redis")
        assert "right user and password" in said(
            doctor(REDIS_URL=tenant.replace("2@", "@")), "redis"
        )

        client.config_set("maxmemory-policy", "noeviction")
        client.set("filler", bytes(20_000_000))
        client.config_set("maxmemory", "10mb")
        assert faults(doctor(REDIS_URL=server.url), "redis.memory") == {"redis.memory": "error"}


@pytest.mark.parametrize("kind", ["cluster mode", "replica"])
def test_a_redis_that_cant_run_the_scripts(doctor, tmp_path, kind):
    options = {
        "cluster mode": ["--cluster-enabled", "yes", "--cluster-port", str(free_port())],
        "replica": ["--replicaof", "127.0.0.1", "0"],
    }
    with RedisServer(tmp_path / "redis", None, *options[kind]) as server:
        findings = doctor(REDIS_URL=server.url)
    assert faults(findings, "redis") == {"redis.mode": "error"}
    assert kind in said(findings, "redis.mode")


def test_what_tasks_lack(doctor, farm):
    farm.start(stages="split", fetch_by="agents", **SEEDS)
    farm.add("drawn", render=True, **SEEDS)
    farm.redis.set("drawn:start_urls", "http://127.0.0.1/")
    findings = doctor(REDIS_URL=farm.config.redis_url, BROWSER="/no/such/program")
    assert faults(findings) == {
        "cluster.mixture": "warning",
        "inbox": "error",
        "runs": "warning",
        "browser": "error",
    }
    assert "drawn:start_urls is a string" in said(findings, "inbox")
    for command in ("node jobsite", "parser", "filter", "agent"):
        assert f"`focuscrawl {command}" in said(findings, "runs")

    Leases(farm.cluster.scripts, "crawler", ["website"]).renew([], {})
    assert "node jobsite" in said(doctor(), "runs")
    Leases(farm.cluster.scripts, "crawler", ["jobsite"]).renew([], {})
    findings = doctor(BROWSER=chromium())
    assert "node jobsite" not in said(findings, "runs")
    assert "browser" not in faults(findings)
    farm.redis.hset(key("cluster"), "format", 99)
    assert faults(doctor(), "redis") == {"redis.format": "error"}


def test_libraries_that_are_missing_or_of_another_version():
    needs = ["scrapy<2", "not-installed-here", 'neither-is-this; extra == "browser"', "redis"]
    assert [finding.message for finding in check_libraries(needs)] == [
        f"scrapy is {metadata.version('scrapy')}, and focuscrawl needs <2",
        "not-installed-here is not installed",
    ]


@pytest.mark.parametrize(
    ("name", "value", "level"),
    [
        ("SCHEDULER", "mine.Scheduler", "error"),
        ("SCHEDULER", "scrapy_redis.scheduler.Scheduler", None),
        ("DUPEFILTER_CLASS", "scrapy.dupefilters.BaseDupeFilter", "error"),
        ("TWISTED_REACTOR", None, "error"),
        ("TWISTED_REACTOR", "twisted.internet.asyncioreactor.AsyncioSelectorReactor", None),
        ("TWISTED_REACTOR_ENABLED", False, "warning"),
        ("SCHEDULER_FLUSH_ON_START", True, "error"),
        ("SCHEDULER_FLUSH_ON_START", "False", None),
        ("AUTOTHROTTLE_ENABLED", True, "warning"),
        ("JOBDIR", "state", "warning"),
        ("TELNETCONSOLE_ENABLED", 1, "warning"),
        ("CLOSESPIDER_PAGECOUNT", 100, "warning"),
        ("DOWNLOAD_VERIFY_CERTIFICATES", False, "warning"),
    ],
)
def test_conflicting_settings(name, value, level):
    found = faults(conflicts(Settings({name: value})))
    assert found == ({f"settings.{name}": level} if level else {})


def test_in_a_scrapy_project(farm, tmp_path):
    assert "0 errors" in farm.cli("doctor", cwd=ROOT).stdout

    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = shop_settings\n")
    (tmp_path / "shop_settings.py").write_text(
        'ADDONS = {"focuscrawl.Addon": 0}\nSPIDER_MODULES = ["shop"]\n'
        f"REDIS_URL = {farm.config.redis_url!r}\n"
    )
    (tmp_path / "shop.py").write_text(
        "import scrapy\nclass Shop(scrapy.Spider):\n"
        "    name = 'shop'\n    custom_settings = {'JOBDIR': 'state'}\n"
    )
    other = {"FOCUSCRAWL_REDIS_URL": f"redis://:hunter2@127.0.0.1:{free_port()}"}
    text = farm.cli("doctor", cwd=tmp_path, env=other, expect=1).stdout
    assert "REDIS_URL differs from FOCUSCRAWL_REDIS_URL" in text
    assert "in the spider shop, JOBDIR" in text
    assert "1 error, 1 warning." in text  # none about SQLite: the add-on needs Redis alone
    assert "hunter2" not in text
