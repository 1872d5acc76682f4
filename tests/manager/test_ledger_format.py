"""The ledger's format version and migrations."""

import pytest
import sqlalchemy as sa

from focuscrawl.model.errors import FocusError
from focuscrawl.model.run import Cause, Counters
from focuscrawl.model.task import Task
from focuscrawl.stores.ledger import Ledger, migrations
from focuscrawl.stores.ledger.history import MAX_SAMPLES


@pytest.fixture(params=["sqlite", "mysql"])
def url(request):
    return request.getfixturevalue("mysql_url") if request.param == "mysql" else None


def test_an_old_ledger_is_migrated_and_a_newer_one_refused(url, home, monkeypatch):
    Ledger(url, home).tasks.save(Task(name="北京"), 0)

    def step(operations):
        operations.add_column("tasks", sa.Column("owner", sa.String(10)))

    with monkeypatch.context() as later_release:
        later_release.setattr(migrations, "STEPS", (*migrations.STEPS, step))
        for _ in range(2):  # the step is made once
            ledger = Ledger(url, home)
        with ledger.database.read() as db:
            assert db.execute(sa.text("SELECT name, owner FROM tasks")).all() == [("北京", None)]
    with pytest.raises(FocusError, match="upgrade focuscrawl"):
        Ledger(url, home)


def test_a_task_of_format_1_keeps_the_defaults_of_its_time(url, home):
    ledger, seeds = Ledger(url, home), ["https://www.acme.test/jobs"]
    cases = {
        "plain": ({}, False, 16),
        "chosen": ({"render": True, "limits": {"concurrency": 2}}, True, 2),
        "site": ({"spider": "website"}, None, 16),
        "acme.test": ({}, None, None),  # of `crawl URL`
        "builtin": ({}, None, None),
    }
    for name, (keys, *_) in cases.items():
        ledger.tasks.save(Task(name=name, seeds=seeds, **keys), 0, builtin=name == "builtin")
    with ledger.database.write() as db:
        db.execute(sa.text("UPDATE ledger_meta SET value = '1' WHERE name = 'format'"))
    for name, (_, *wanted) in cases.items():
        task = Ledger(url, home).tasks.get(name)
        assert [task.render, task.limits.concurrency] == wanted, name


def test_another_programs_tables_are_left_alone(mysql_server, mysql_url, home):
    mysql_server.execute(f"CREATE TABLE {mysql_url.rpartition('/')[2]}.tasks (id INT)")
    with pytest.raises(FocusError, match="database of its own"):
        Ledger(mysql_url, home)


def test_a_long_runs_curve_is_thinned_evenly(home):
    ledger = Ledger(None, home)
    ledger.tasks.save(Task(name="t"), 0)
    run = ledger.runs.start("t", Cause.START, 1)[0]
    for tick in range(1100):
        ledger.history.sample({run.id: Counters(at=1 + tick * 2000)})
    moments = [sample["at"] for sample in ledger.history.samples(run.id)]
    assert MAX_SAMPLES / 2 <= len(moments) <= MAX_SAMPLES
    assert {b - a for a, b in zip(moments, moments[1:], strict=False)} == {16_000}  # noqa: RUF007
