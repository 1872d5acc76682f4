"""The change feed, in both page stores."""

import json
import os
import random
import signal
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

import pytest

from focuscrawl.model.errors import InputError, UnavailableError
from focuscrawl.stores import publisher
from focuscrawl.stores.feed import KEEP_DAYS, Feed
from focuscrawl.stores.pages import Batch, Gone, Query, Rereader
from tests.support.stored import at, changes, fetch, ids, page, prose, record, together

JOB = {"title": "Cook", "company": "Acme", "location": "Oslo", "description": prose(1, 40)}


def told(store, since=None, tasks=("t",)):
    return [(n["id"][2:], n["change"], n["before"]) for n in store.changes(tasks, since)]


def news(store, *batches):
    """What these writes add to the feed."""
    cursor = max((line["cursor"] for line in store.changes(["t"])), default=None)
    for batch in batches:
        store.write(batch)
    store.publish("t")
    return told(store, cursor)


def gone(name, run):
    return Batch(gone=[Gone("t", run, f"t-{name}", at(run))])


def test_the_feed_read_once_equals_the_feed_read_daily(store):
    days = [
        [fetch("a", 1, {"pay": 1}), fetch("b", 1, {"pay": 1}), fetch("c", 1, {}, task="u")],
        [fetch("a", 2, {"pay": 2, "a.b": {"$c": 1}}), gone("b", 2)],
        [fetch("a", 3, {"pay": 3, "a.b": 0}), fetch("b", 3, {"pay": 9})],
    ]
    daily = []
    for batches in days:
        store.write(together(batches))
        store.publish("u")
        store.publish("t")
        daily += store.changes(["t", "u"], daily[-1]["cursor"] if daily else None)
    assert daily == list(store.changes(["u", "t"]))
    assert [(n["id"], n["change"], n.get("pay"), n["before"]) for n in daily] == [
        ("u-c", "new", None, {}),
        ("t-a", "new", 1, {}),
        ("t-b", "new", 1, {}),
        ("t-a", "changed", 2, {"pay": 1, "a.b": None}),
        ("t-b", "gone", 1, {}),
        ("t-b", "new", 9, {}),
        ("t-a", "changed", 3, {"pay": 2, "a.b": {"$c": 1}}),
    ]
    assert [line["run_flag"] for line in daily] == [1, 1, 1, 2, 2, 3, 3]
    for place, line in enumerate(daily, 1):
        assert list(store.changes(["t", "u"], line["cursor"])) == daily[place:]
    assert len(told(store, daily[0]["changed_at"])) == 6
    assert told(store, "2999-01-01") == []


def test_what_a_run_undoes_is_not_told(store):
    news(store, fetch("a", 1, {"pay": 1}), fetch("b", 1, {"pay": 1}))
    there_and_back = [fetch("a", 2, {"pay": pay}, second=s) for s, pay in enumerate((2, 1))]
    assert news(store, *there_and_back, gone("b", 2), fetch("b", 2, {"pay": 1}, second=5)) == []


def test_a_run_in_progress_does_not_hide_the_last_ones_changes(store):
    store.write(together(fetch(name, 1, {"pay": 1}) for name in "abc"))
    store.write(together([fetch("a", 2, {"pay": 2}), gone("c", 2)]))
    assert changes(store, 1) == {"t-a": "new", "t-b": "new", "t-c": "new"}
    assert store.count(Query("t", changes_of=1, where=[("change", "=", "new")])) == 3
    assert ids(store, changes_of=1, sort="-pay") == ["t-a", "t-c", "t-b"]


@pytest.mark.parametrize("how", ["closed", "closed earlier", "only missed"])
def test_a_job_under_a_new_url_is_reposted(store, how):
    news(store, fetch("old", 1, JOB | {"pay": 1, "reference": "old"}))
    if how == "closed earlier":
        assert news(store, gone("old", 2)) == [("old", "gone", {})]
    elif how == "closed":
        store.write(gone("old", 3))
    else:
        store.close_unmet("t", 3, {1}, at(3))
    again = [fetch(name, 3, JOB | {"pay": 1, "reference": name}) for name in ("new", "second")]
    before = {"id": "t-old", "url": "https://a.test/old", "reference": "old"}
    assert news(store, *again) == [("new", "reposted", before), ("second", "new", {})]
    assert [n["repost_of"] for n in store.changes(["t"]) if n["id"] == "t-new"] == ["t-old"]
    assert set(changes(store, 3).values()) <= {"new", "gone"}
    assert news(store, gone("old", 4)) == []
    assert news(store, fetch("old", 5, JOB)) == [("old", "new", {})]


@pytest.mark.parametrize(
    ("other", "day"), [({"reference": "R2"}, 3), ({"description": prose(2, 40)}, 3), ({}, 40)]
)
def test_another_job_or_a_much_later_one_is_new(store, other, day):
    job = JOB | {"reference": "R1"}
    news(store, fetch("old", 1, job))
    found = news(store, gone("old", 2), fetch("new", day, job | other))
    assert found == [("new", "new", {}), ("old", "gone", {})]


def test_jobs_with_different_references_are_not_duplicates(store):
    refs = {"a": "R1", "b": "R2", "c": "R1"}
    news(store, *(fetch(n, 1, JOB | {"reference": refs[n]}) for n in refs))
    assert [line["duplicate_of"] for line in store.changes(["t"])] == [None, None, "t-a"]


def read_with(rules, name, run, **shown):
    """A page that shows these values, read by "old" rules or by "new" ones, which read better."""

    def read(source):
        values = json.loads(source.body)
        fields = {"title": values["title"], "pay": values["pay"], "company": "Cookie notice"}
        if rules == "new":
            fields |= {"title": values["title"].title(), "company": None, "yearly": values["pay"]}
        return [record(source, fields)]

    source = page(name, run, json.dumps(shown).encode())
    source.extraction_digest = f"row:{rules}"
    rereaders = [Rereader(source.id, read)]
    return Batch([source], records=read(source), settled=[source], rereaders=rereaders)


def test_new_rules_change_nothing_but_a_raise_on_the_same_day_is_told(store):
    shown = {"title": "cook", "pay": 1, "token": 1}
    news(store, *(read_with("old", name, 1, **shown) for name in ("same", "token", "raise")))
    store.write(read_with("new", "same", 2, **shown))
    store.write(read_with("new", "token", 2, **shown | {"token": 2}))
    store.write(read_with("new", "raise", 2, **shown | {"pay": 2}))
    store.apply_blanks("t", 2)
    assert news(store) == [("raise", "changed", {"pay": 1})]
    assert changes(store, 2) == {"t-raise": "changed"}
    assert {(r["title"], r["company"]) for r in store.records(Query("t"))} == {("Cook", None)}
    assert news(store, read_with("new", "same", 3, **shown | {"title": "chef"})) == [
        ("same", "changed", {"title": "Cook"})
    ]


def test_a_reparse_is_no_change_then_or_in_the_next_run(store):
    news(store, read_with("old", "a", 1, title="cook", pay=1))
    reread = read_with("new", "a", 1, title="cook", pay=1)
    store.revise([(reread.pages[0], reread.records)], dry_run=False)
    assert store.record("t", "t-a")["yearly"] == 1
    assert news(store, read_with("new", "a", 2, title="cook", pay=1, token=2)) == []


def test_a_cursor_is_refused_only_if_changes_after_it_have_expired(store):
    for run, (name, task) in enumerate(["au", "at", "bt", "ct"], 1):
        store.write(fetch(name, run, {}, task=task))
        store.publish(task)
    quiet, first, second, _ = store.changes(["t", "u"])
    Feed(store.db).expire(datetime.now(UTC) + timedelta(KEEP_DAYS - 1))
    assert len(told(store, first["cursor"])) == 2
    Feed(store.db).expire(datetime.now(UTC) + timedelta(KEEP_DAYS + 1))
    for since in (first["cursor"], "2020-01-01"):
        with pytest.raises(InputError, match="kept for 90 days"):
            store.changes(["t"], since)
    assert told(store, second["cursor"]) == told(store) == [("c", "new", {})]
    assert told(store, quiet["cursor"], ["u"]) == []
    for since, why in [("soon", "neither"), (f"c00000000{first['cursor'][9:]}", "is not from")]:
        with pytest.raises(InputError, match=why):
            store.changes(["t"], since)


def test_a_removed_task_leaves_no_lines_and_its_cursors_stay_valid(store):
    news(store, fetch("a", 1, {}))
    [line] = store.changes(["t"])
    store.remove_task("t")
    assert news(store, fetch("a", 1, {})) == told(store, line["cursor"]) == [("a", "new", {})]


def test_a_publisher_killed_between_its_two_writes_repeats_nothing(store, opener):
    news(store, fetch("a", 1, {"pay": 1}))
    store.write(together([fetch("a", 2, {"pay": 2}), fetch("b", 2, {})]))
    if (child := os.fork()) == 0:
        try:
            doomed = opener()
            doomed.db.mark_sent = lambda _: os.kill(os.getpid(), signal.SIGKILL)
            doomed.publish("t")
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
    assert len(told(store)) == 2
    news(store, fetch("b", 3, {"pay": 5}))
    assert [line[:2] for line in told(store)] == [
        ("a", "new"), ("b", "new"), ("a", "changed"), ("b", "changed"),
    ]  # fmt: skip


def test_a_reader_among_many_failing_writers_misses_none_and_sees_none_twice(
    store, opener, monkeypatch
):
    monkeypatch.setattr(publisher, "BATCH_BYTES", 1000)

    def work(number):
        chance, task = random.Random(number), "tu"[number % 2]
        with closing(opener()) as own:
            mark = own.db.mark_sent

            def failing(entries):
                if chance.random() < 0.3:
                    mark(entries[::2])
                    raise UnavailableError("cut short")
                return mark(entries)

            own.db.mark_sent = failing
            for run in range(1, 7):
                own.write(
                    together(fetch(f"{number}.{n}", run, {"n": run}, task=task) for n in range(5))
                )
                with suppress(UnavailableError):
                    own.publish(task)

    lines = []

    def read_on():
        lines.extend(store.changes(["t", "u"], lines[-1]["cursor"] if lines else None))

    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(work, number) for number in range(4)]
        while wait(jobs, 0.01).not_done:
            read_on()
    assert [job.result() for job in jobs] == [None] * 4
    store.publish("t")
    store.publish("u")
    read_on()
    assert lines == list(store.changes(["t", "u"]))
    mirror = {}
    for line in lines:
        assert line["before"].get("n") == mirror.get(line["id"]) != line["n"]
        mirror[line["id"]] = line["n"]
    assert list(mirror.values()) == [6] * 20
