"""Several nodes, one push, and every job exactly once."""

import time
from collections import Counter

from sqlalchemy import text

from focuscrawl.demo.board import TASK_RULES
from tests.support.waiting import wait_for

FACTS = ("url", "title", "company", "location", "salary_min", "salary_max", "date_posted")


def facts(records, names=FACTS):
    return sorted(tuple(record[name] for name in names) for record in records)


def test_three_nodes_and_one_push_give_exactly_the_boards_jobs(full_farm, board):
    farm, site = full_farm, board(jobs=120, latency=0.1)
    farm.nodes(3, DOWNLOAD_DELAY=0)
    farm.redis.lpush("jobsite:start_urls", site.url)
    farm.cli("wait", "jobsite", "--timeout", "90")

    assert facts(farm.records("jobsite")) == facts(site.truth())
    fetches = Counter(hit.path for hit in site.hits if hit.status != 503)
    assert set(fetches.values()) == {1}
    assert not [path for path in fetches if path.startswith("/private")]
    assert farm.failures("jobsite") == {site.dead_url: "HTTP 404 Not Found"}
    nodes = wait_for(lambda: _counted(farm, len(fetches) - 1))
    assert sum(bool(node["pages"]) for node in nodes) > 1  # two can fill the host's four slots

    with farm.cluster.ledger.database.read() as db:
        assert db.execute(text("SELECT task, state FROM runs")).all() == [("jobsite", "finished")]
    status = farm.status("jobsite")
    assert status["records"] == 120
    assert status["crawler"] | {"lastFetchTime": 0} == {
        "totalCnt": len(fetches) - 1,  # all but robots.txt
        "failCnt": 1,
        "ref": 0,
        "switch": 1,
        "status": 2,
        "priority": 1,
        "retryCnt": 1,
        "lastFetchTime": 0,
        "maxThreadCnt": 16,
        "remainThreadCnt": 16,
    }
    pages = status["pages"]
    assert status["parser"] == {"totalCnt": pages, "failCnt": 0, "ref": 0, "crawlerStatus": 2}
    assert status["filter"] == {"totalCnt": 120, "failCnt": 0, "ref": 0, "parserStatus": 2}


def _counted(farm, pages):
    nodes = farm.cluster.members.nodes()
    return sum(node["pages"] for node in nodes) >= pages and nodes


def test_three_kills_lose_and_duplicate_nothing(full_farm, board):
    farm, site = full_farm, board(jobs=300, latency=0.05)
    nodes = farm.nodes(4, FOCUSCRAWL_LEASE_SECONDS=4)
    farm.start(seeds=[site.url], **TASK_RULES)
    for count, node in zip((30, 90, 150), nodes, strict=False):
        wait_for(lambda count=count: len(site.hits) > count, 60)
        node.kill()
    status = farm.wait()

    names = list(site.truth()[0])
    assert facts(farm.records(), names) == facts(site.truth(), names)
    assert (status["records"], status["filter"]["totalCnt"]) == (300, 300)
    assert [status[stage]["ref"] for stage in ("crawler", "parser", "filter")] == [0, 0, 0]
    assert list(farm.failures()) == [site.dead_url]


def test_a_push_after_the_end_starts_a_new_run(farm, board):
    site = board(jobs=5)
    farm.node(DOWNLOAD_DELAY=0)
    farm.cli("push", "jobsite", site.url)
    first = farm.wait("jobsite")
    farm.cli("push", "jobsite", site.url)
    second = farm.wait("jobsite", after=first["flag"])
    assert (first["changes"]["new"], second["changes"]["new"], second["records"]) == (5, 0, 5)
    assert first["flag"] < second["flag"] <= time.time() * 1000
