"""Stores that the last release wrote open whole, and their open runs go on to the right end.

make_dumps.py tells what is in them. A change of format extends these checks; the dumps stay.
"""

import pytest
from ruamel.yaml import YAML

from focuscrawl.stores.pages import NO_SOURCE
from tests.support.monitor import monitor
from tests.upgrade import dumps
from tests.upgrade.boards import BROKEN, TASKS, Boards, listed, pay

# What the monitor works out from the clock and from the processes that are up.
MOMENTARY = {"rate", "warnings", "attention", "in_flight", "remainThreadCnt"}


def differences(old, new, where=""):
    """Where `new` lacks or alters something of `old`. It may have more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - MOMENTARY:
            yield from differences(old[key], new.get(key, "<missing>"), f"{where}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{where}[{index}]")
    elif old != new:
        yield f"{where}: {old!r} became {new!r}"


def number_of(record):
    return int(record["url"].rpartition("/")[2])


@pytest.mark.parametrize(("dump", "fixture"), [("embedded", "farm"), ("servers", "full_farm")])
def test_released_stores_open_whole_and_their_runs_resume(request, site, dump, fixture):
    farm, boards = request.getfixturevalue(fixture), Boards(site, dump)
    said = dumps.restore(dump, farm.config)
    with monitor(farm.cluster) as client:
        now = {path: client.get(path).raise_for_status().json() for path in said}
    for task in TASKS:
        check_the_old_defaults(task, *(one[f"/api/v1/tasks/{task}"] for one in (said, now)))
    assert list(differences(said, now)) == []
    for task in TASKS:
        check_the_migrated_records(farm, task)

    boards.day = 3
    for program in (
        ("scrapy", "crawl", "jobsite"),
        ("focuscrawl", "parser"),
        ("focuscrawl", "filter"),
    ):
        farm.spawn(*program)
    for task in TASKS:  # both, as their records are each other's duplicates
        farm.wait(task)
    for task in TASKS:
        check_the_resumed_run(farm, boards, task, said)
    site.hits.clear()
    for task in TASKS:
        farm.start(task)
    for task in TASKS:
        check_the_first_whole_run(farm, boards, task)


def check_the_old_defaults(task, old, new):
    """They are all that a task's file gains. It is taken out of both answers."""
    before, after = (YAML(typ="safe").load(answer.pop("yaml")) for answer in (old, new))
    before["limits"]["concurrency"] = 16
    assert after == before | ({"render": False} if task == "inline" else {})


def check_the_migrated_records(farm, task):
    pages = farm.cluster.pages
    assert pages.open_sources(task) == {NO_SOURCE: len(farm.records(task))}
    [gone] = farm.records(task, status=None, where=[("closed_at", ">", "2000")])
    closing = pages.record(task, gone["id"])["history"][-1]
    assert (number_of(gone), closing["change"], closing["at"]) == (3, "gone", gone["closed_at"])
    assert not list(pages.changes([task]))


def check_the_first_whole_run(farm, boards, task):
    """Nothing on the site has changed, but the release has."""
    assert farm.wait(task)["changes"] == {"new": 0, "changed": 0, "gone": 0}
    assert boards.hits(task)["/job/1"] == 200  # its ETag is as the release stored it
    records = farm.records(task)
    assert all(record["source"] and record["city"] == "Leeds" for record in records)
    feed = {number_of(line): line for line in farm.cluster.pages.changes([task])}
    told = {number: line["change"] for number, line in feed.items()}
    # The release had stored the records of 5 and 7 inline, but in split stages only their pages.
    raised = [12] if task == "inline" else [5, 7, 12]
    assert told == {4: "gone", 6: "gone", 14: "new"} | dict.fromkeys(raised, "changed")
    assert feed[12]["before"].keys() == {"salary_min", "salary_max", "salary_text"}


def check_the_resumed_run(farm, boards, task, said):
    open_run = said[f"/api/v1/tasks/{task}/runs"]["items"][0]
    status = farm.wait(task)
    assert open_run["state"] == "running"
    assert (status["flag"], status["state"]) == (open_run["flag"], "finished")
    assert not {"/jobs", "/job/1", "/job/5", "/job/7"} & boards.hits(task).keys()  # they were done
    assert list(farm.failures(task)) == [boards.url(task, f"/job/{BROKEN}")]

    before = {number_of(r): r for r in said[f"/api/v1/tasks/{task}/records?status=all"]["items"]}
    after = {number_of(r): r for r in farm.records(task, status=None)}
    assert (sorted(before), sorted(after)) == ([*range(1, 14)], [*range(1, 15)])
    for number, record in after.items():
        is_open = number in listed(3)
        assert record["status"] == ("open" if is_open else "gone"), record["url"]
        assert record["salary_min"] == pay(number, 3)
        if old := before.get(number):
            kept = old.keys() - {"status", "last_seen", "salary_min", "salary_max", "salary_text"}
            old = old if is_open else old | {"duplicate_of": None}  # only open jobs are linked
            assert {key: record[key] for key in kept} == {key: old[key] for key in kept}
    # The release had fetched 5 and 7 in this run. It had missed 6 once, in the run before.
    changes = {number_of(r): r["change"] for r in farm.records(task, changes_of=status["flag"])}
    assert changes == {4: "gone", 6: "gone", 14: "new"} | dict.fromkeys((5, 7, 12), "changed")
