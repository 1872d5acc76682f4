"""Schedules. The ledger is told the time, so ten ticks take no ten minutes."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from focuscrawl.model.run import Cause, Counters, State, Verdict
from focuscrawl.stores.ledger import Ledger
from focuscrawl.taskfile.files import task_from
from tests.support.pages import numbered, serve_pages
from tests.support.waiting import wait_for

MINUTE = 60_000
NOON = int(datetime(2026, 3, 2, 12, tzinfo=UTC).timestamp() * 1000)


@pytest.fixture(params=["sqlite", "mysql"])
def ledgers(request, home):
    """Two managers' connections to one new ledger, opened at the same moment."""
    url = request.getfixturevalue("mysql_url") if request.param == "mysql" else None
    with ThreadPoolExecutor(2) as pool:
        both = list(pool.map(lambda _: Ledger(url, home), range(2)))
    assert both[0].database.identity == both[1].database.identity
    yield both
    for ledger in both:
        ledger.close()


def scheduled(cron, timezone="UTC", **keys):
    schedule = {"cron": cron, "timezone": timezone}
    return task_from(
        {"name": "t", "seeds": ["http://127.0.0.1/"], "schedule": schedule, **keys}, "t"
    )


def end(ledger, run, now):
    assert ledger.runs.end(
        run.id, State.FINISHED, Counters(at=now), Verdict(), "task", webhook=False
    )


def tick(ledger, now):
    return next((ticked.run for ticked in ledger.runs.tick(["t"], now)), None)


def test_tasks_that_are_ticked_together_each_follow_their_own_schedule(ledgers):
    ledger, crons = ledgers[0], {"a": "* * * * *", "b": "*/2 * * * *", "c": "* * * * *"}
    for name, cron in (crons | {"later": "@daily"}).items():
        ledger.tasks.save(scheduled(cron, name=name), NOON)
    ended, busy = (ledger.runs.start(name, Cause.START, NOON)[0] for name in "ac")
    end(ledger, ended, NOON)
    now = NOON + 2 * MINUTE
    ticked = ledger.runs.tick([*crons, "later", "removed"], now)
    assert {one.run.id: (one.task.name, one.earlier) for one in ticked} == {
        ("a", now): ("a", ended.id),
        ("b", now): ("b", None),
    }
    assert ledger.history.skips("c") == [(NOON + MINUTE, busy.flag)]
    assert sorted(ledger.tasks.due(now + MINUTE)) == ["a", "c"]


def test_two_managers_and_ten_ticks_make_ten_runs(ledgers):
    ledgers[0].tasks.save(scheduled("* * * * *"), NOON)
    with ThreadPoolExecutor(2) as pool:
        for now in range(NOON + MINUTE, NOON + 11 * MINUTE, MINUTE):
            made = pool.map(lambda ledger, now=now: tick(ledger, now), ledgers)
            [run] = filter(None, made)
            end(ledgers[0], run, now)
    assert len(ledgers[1].runs.recent("t", 100)) == 10
    assert ledgers[1].history.skips("t") == []


def test_a_tick_during_a_run_is_skipped_and_missed_ticks_make_one_run(ledgers):
    ledger = ledgers[0]
    ledger.tasks.save(scheduled("* * * * *"), NOON)
    assert tick(ledger, NOON + MINUTE - 1) is None
    run = tick(ledger, NOON + MINUTE)
    assert tick(ledger, NOON + 2 * MINUTE) is None
    assert ledger.history.skips("t") == [(NOON + 2 * MINUTE, run.flag)]

    end(ledger, run, NOON + 2 * MINUTE)
    later = NOON + 500 * MINUTE + 5
    end(ledger, tick(ledger, later), later)
    assert tick(ledger, later) is None
    assert ledger.tasks.entries("t")[0].next_at == NOON + 501 * MINUTE


def test_an_edited_schedule_takes_effect_and_another_edit_keeps_a_due_tick(ledgers):
    tasks = ledgers[0].tasks
    tasks.save(scheduled("* * * * *"), NOON)
    tasks.save(scheduled("* * * * *", priority=2), NOON + 5 * MINUTE)
    assert tasks.due(NOON + 5 * MINUTE) == ["t"]
    tasks.save(scheduled("0 6 * * *", "Asia/Shanghai"), NOON)
    assert tasks.entries("t")[0].next_at == NOON + 10 * 60 * MINUTE  # 22:00 UTC


def test_many_observers_copy_state_with_no_deadlock_and_never_backwards(ledgers):
    from focuscrawl.model.link import Link
    from focuscrawl.model.run import Cause, Note, Outcome

    ledgers[0].tasks.save(scheduled("* * * * *"), NOON)
    run = ledgers[0].runs.start("t", Cause.START, NOON)[0]
    notes = [Note("crawler", Outcome.FAILED, "why", Link(f"http://a/{n}"), 1) for n in range(50)]

    def observe(number):
        ledger = ledgers[number % 2]
        counters = Counters({"totalCnt": number}, at=NOON + number * 20_000)
        ledger.tasks.save(scheduled("* * * * *"), NOON)
        ledger.runs.count({run.id: counters})
        ledger.history.sample({run.id: counters})
        ledger.history.add_notes(run.id, notes[:: 1 if number % 2 else -1])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(observe, [*range(1, 40, 2), *range(38, 0, -2)]))
    assert ledgers[0].runs.get(run.id).counters.crawler == {"totalCnt": 39}
    assert ledgers[0].history.reasons(run.id) == [("why", 50)]

    end(ledgers[0], run, NOON + MINUTE)
    ledgers[1].runs.count({run.id: Counters({"totalCnt": 1}, at=NOON + 99 * MINUTE)})
    assert ledgers[0].runs.get(run.id).counters.crawler == {}


def test_real_managers_start_each_tick_once(full_farm, site):
    farm = full_farm
    serve_pages(site)
    farm.spawn("focuscrawl", "manager")
    farm.node("website")
    farm.add(schedule={"cron": "* * * * * *"}, **numbered(site, "p", 1))
    wait_for(lambda: len(farm.cluster.ledger.runs.recent("t", 9)) > 4, 90)
    assert json.loads(farm.cli("task", "show", "t", "--json").stdout)["next_run"]
    farm.add(**numbered(site, "p", 1))
    farm.wait()
    runs = farm.cluster.ledger.runs.recent("t", 100)[::-1]
    assert len(site.paths()) == len(runs)
    assert all(a.ended_at <= b.flag for a, b in zip(runs, runs[1:], strict=False))  # noqa: RUF007
