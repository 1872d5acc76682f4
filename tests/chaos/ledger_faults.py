"""The ledger under a huge seed file, a year of runs and a wrong clock."""

import json

from focuscrawl.demo.board import TASK_RULES
from tests.chaos.rig import scenario
from tests.support.history import DAY, add_ended_run
from tests.support.servers import MysqlServer

TWO_HOURS_AHEAD = """
import time
now = time.time
time.time = lambda: now() + 7200
from focuscrawl.cli import main
raise SystemExit(main())
"""


@scenario
def large_seed_file(rig):
    """Another task's seed file, of 200,000 URLs, is over `max_allowed_packet`"""
    count, packet = rig.pick((5000, 2**20), (200_000, 16 * 2**20))
    mysql = rig.server(MysqlServer, "mysql", f"--max-allowed-packet={packet}")
    rig.deploy(mysql_url=mysql.url)
    urls = [f"{rig.board.urls[0]}/{n:x>{packet // count}}" for n in range(count)]
    (seeds := rig.folder / "seeds.txt").write_text("\n".join(urls))
    assert seeds.stat().st_size > packet
    (task := rig.folder / "large.yaml").write_text("name: large\nseed_file: seeds.txt")
    # Paused, its run is still fed.
    for command in (("task", "add", task), ("start", "large"), ("pause", "large")):
        rig.farm.cli(*command)
    rig.crawl()
    rig.wait_for(lambda: rig.farm.status("large")["queued"] == count, "every seed to be queued")
    assert [row.source.url for row in rig.farm.cluster.ledger.sources.all("large")] == urls
    rig.verify()


@scenario
def year_of_runs(rig):
    """A task has run daily for a year, and its history is thinned"""
    rig.deploy()
    rig.add(seeds=rig.board.urls, keep_history="30d")
    ledger, now = rig.farm.cluster.ledger, rig.runs.now()
    ages = range(rig.pick(70, 365), 0, -1)
    # Half a day off, so that none turns 30 days old during the crawl.
    past = [add_ended_run(ledger, "t", now - age * DAY + DAY // 2) for age in ages]
    rig.crawl(keep_history="30d")
    rig.verify()

    old, recent = past[:-30], past[-30:]
    assert [run for run in past if ledger.history.samples(run)] == recent
    assert [run for run in past if ledger.history.failures(run)] == recent
    weekly = {run.flag // (7 * DAY): run for run in reversed(old)}
    assert [run for run in past if ledger.runs.get(run)] == [*sorted(weekly.values()), *recent]


@scenario
def wrong_clock(rig):
    """`task add` from a machine whose clock is 2 h ahead"""
    rig.deploy()
    rig.up()
    keys = {"name": "t", "seeds": rig.board.urls, "limits": {"delay": 0, "timeout": 3600}}
    task = rig.folder / "t.yaml"
    task.write_text(json.dumps(TASK_RULES | keys | {"schedule": "*/2 * * * * *"}))
    adding = rig.farm.spawn("python", "-c", TWO_HOURS_AHEAD, "task", "add", task)
    assert adding.wait(rig.scale.patience) == 0, adding.log()
    assert rig.farm.cluster.entry("t").next_at <= rig.runs.now() + 2000
    rig.wait_for(lambda: rig.runs.active_run("t"), "the first run")
    rig.add(seeds=rig.board.urls)  # so that no second run follows
    assert rig.verify()["cause"] == "schedule"
