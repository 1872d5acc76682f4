"""A record that the release stored keeps its id, and stays open, when its site is crawled again."""

from types import SimpleNamespace

import pytest

from tests.support.deployment import Deployment
from tests.support.servers import RedisServer
from tests.support.site import Reply
from tests.upgrade import dumps, shapes

pytestmark = pytest.mark.timeout(600)
TASKS = shapes.shapes()[1]
EVERY_JOB = [f"Cook {number}" for number in shapes.JOBS]


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    home, (web, tasks) = tmp_path_factory.mktemp("home"), shapes.shapes()
    (home / "rows.py").write_text(shapes.FOCUS_SPIDER)
    env = {"PYTHONPATH": str(shapes.NO_RESOLVER), "CONTACTS": str(home / "contacts")}
    with (
        RedisServer(tmp_path_factory.mktemp("redis")) as redis,
        web.proxy() as proxy,
        Deployment(home, redis.url, show_logs=False) as farm,
    ):
        before = dumps.restore("shapes", farm.config)
        for name, keys in tasks.items():
            farm.add(name, **shapes.with_proxy(keys, proxy))
        for spider in shapes.NODES:
            farm.spawn("focuscrawl", "node", spider, cwd=home, env=env)
        runs = []
        for _ in range(2):
            flags = {name: farm.start(name).flag for name in tasks}
            runs.append({name: farm.wait(name, 240, flag - 1) for name, flag in flags.items()})
            for api in shapes.APIS:  # so that the second run reads the boards' public pages
                web.route(api, Reply("", 403))
        after = {name: farm.records(name, status=None) for name in tasks}
    return SimpleNamespace(before=before, after=after, runs=runs)


@pytest.mark.parametrize("name", TASKS)
def test_a_record_keeps_its_id(crawled, name):
    before = {record["id"]: record for record in crawled.before[name]}
    after = {record["id"]: record for record in crawled.after[name]}
    for old in before.values():
        new = after[old["id"]]
        assert (new["status"], new.get("title")) == ("open", old.get("title"))
        assert new["last_seen"] > old["last_seen"]
    # The release missed some jobs, and took rows that link within their page for one.
    titles = sorted(record.get("title") for record in after.values())
    assert (before and after.keys() == before.keys()) or titles == EVERY_JOB
    if name.startswith("row-"):
        assert titles == EVERY_JOB[: 1 if "-one-" in name else None]
    changes = crawled.runs[1][name]["changes"]
    assert (changes["new"], changes["gone"]) == (0, 0)


def test_a_rows_route_stays_in_its_url(crawled):
    urls = [record["url"] for record in crawled.after["row-bare-jobsite"]]
    assert urls == [f"https://bare.test/jobs#job/{number}" for number in shapes.JOBS]
