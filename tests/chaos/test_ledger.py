"""The ledger under a wrong clock, a huge seed file and years of runs."""

import time

import pytest

from focuscrawl.manager import control
from focuscrawl.model.link import Link
from focuscrawl.model.run import Cause, Counters, Note, Outcome, State, Verdict
from focuscrawl.model.task import Task
from focuscrawl.stores.ledger import Ledger
from focuscrawl.stores.ledger.thinning import thin
from focuscrawl.taskfile.files import load_task

DAY = 86_400_000


def test_a_clock_that_is_ahead_delays_no_run(farm, monkeypatch):
    monkeypatch.setattr(control, "wall_clock", lambda: int(time.time() * 1000) + 7_200_000)
    farm.add(seeds=["http://127.0.0.1:9/"], schedule={"cron": "*/5 * * * *"})
    assert farm.cluster.entry("t").next_at <= farm.cluster.runs.now() + 300_000


def test_a_seed_file_may_be_larger_than_a_packet(home, mysql_server, mysql_url, tmp_path):
    file = tmp_path / "seeds.txt"
    urls = [f"https://employer-{n}.test/{n:x>200}" for n in range(25_000)]
    file.write_text("\n".join(urls))
    [[before]] = mysql_server.execute("SELECT @@max_allowed_packet")
    mysql_server.execute("SET GLOBAL max_allowed_packet = 4194304")
    try:
        ledger = Ledger(mysql_url, home)
        ledger.tasks.save(task := load_task(str(file), name="t")[0], 0)
        run, _ = ledger.runs.start("t", Cause.START, 1)
        assert file.stat().st_size > 4194304
        assert ledger.runs.task_of(run.id, seeds=True).dump() == task.dump()
        ledger.close()
    finally:
        mysql_server.execute(f"SET GLOBAL max_allowed_packet = {before}")


@pytest.mark.parametrize("store", ["sqlite", "mysql"])
def test_old_runs_are_thinned_but_not_those_of_an_earlier_release(store, home, request):
    ledger = Ledger(request.getfixturevalue("mysql_url") if store == "mysql" else None, home)
    ledger.tasks.save(Task(name="t"), 0)
    runs = {}
    for day in range(7, 70):
        run = runs[day] = ledger.runs.start("t", Cause.START, day * DAY)[0].id
        counters = Counters(at=day * DAY + 1)
        failure = Note("crawler", Outcome.FAILED, "HTTP 500", Link("http://a.test/"), 1)
        ledger.history.add_notes(run, [failure])
        ledger.history.sample(run, counters)
        ledger.runs.end(run, State.FINISHED, counters, Verdict(), "", webhook=False)
        if day >= 13:  # the days before stand for an earlier release's
            thin(ledger.database, "t", day * DAY + 1, None, lambda: {17 * DAY})

    def days(has):
        return [day for day, run in runs.items() if has(run)]

    assert days(ledger.runs.get) == [*range(7, 14), 14, 17, 21, 28, 35, *range(40, 70)]
    assert days(ledger.history.samples) == days(ledger.history.failures)
    assert days(ledger.history.samples) == [*range(7, 14), *range(40, 70)]
    thin(ledger.database, "t", 70 * DAY, 86400, set)
    assert days(ledger.runs.get) == [*range(7, 60, 7), *range(60, 70)]
    ledger.close()
