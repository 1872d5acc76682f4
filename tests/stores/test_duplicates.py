"""Which records are one job, and how their links follow changes."""

import pytest

from focuscrawl.stores import likeness, merge
from focuscrawl.stores.pages import Batch, Gone, Query
from tests.support.stored import at, fetch, ids, prose, together

ABOUT = prose("about us", 400)
DUTIES = "You will build streaming pipelines in Python and look after our data warehouse."
JOB = {
    "title": "Senior Data Engineer",
    "company": "Acme",
    "location": "Portland, OR",
    "description": f"{DUTIES} {ABOUT}",
    "salary_min": 100,
}
NEEDS = "要求三年以上开发经验，熟悉常用数据库。"
CHINESE = {
    "title": "爬虫工程师",
    "company": "星河科技有限公司",
    "location": "北京",
    "description": f"负责分布式爬虫系统的设计与开发，维护数据采集平台，{NEEDS}",
}
ROW = {"title": "Cook", "company": "Acme", "location": "Bern"}


def links(store, *tasks):
    rows = [row for task in tasks for row in store.records(Query(task, status=None))]
    return {row["id"]: row["duplicate_of"] for row in rows if row["duplicate_of"]}


def run(store, flag, task, jobs):
    batches = [fetch(n, flag, jobs[n], task=task, second=s) for s, n in enumerate(jobs)]
    store.write(together(batches))
    store.link_duplicates(task, flag)


@pytest.mark.parametrize(
    ("first", "difference", "same"),
    [
        (JOB, {}, True),
        (JOB, {"title": "SR. DATA ENGINEER (m/w/d)", "company": "ACME, Inc."}, True),
        (JOB, {"location": "Portland, OR, US", "salary_min": None}, True),
        (JOB, {"description": JOB["description"].replace("build", "write").upper()}, True),
        (JOB, {"description": f"{JOB['description']} Seen on a board: {prose(1, 30)}"}, True),
        (CHINESE, {"company": "星河科技", "location": "北京市海淀区"}, True),
        (CHINESE, {"description": CHINESE["description"].replace("三年", "3年")}, True),
        (ROW | {"date_posted": "2026-01-01"}, {}, True),
        (ROW, {}, False),
        (JOB, {"location": "Portland, ME"}, False),
        (JOB, {"location": "Berlin"}, False),
        (JOB, {"company": "Other"}, False),
        (JOB, {"title": "Senior Data Engineer II"}, False),
        (JOB | {"title": "C++ Developer"}, {"title": "C# Developer"}, False),
        (JOB, {"salary_min": 200}, False),
        (JOB, {"description": prose(2, 400)}, False),
        (JOB, {"description": f"Own the fraud models that guard card payments. {ABOUT}"}, False),
        (
            CHINESE,
            {"description": f"负责搜索引擎索引与排序平台建设，{NEEDS}"},
            False,
        ),
    ],
)
def test_what_counts_as_the_same_job(first, difference, same):
    one = merge.seen(None, fetch("a", 1, first).records[0])
    two = merge.seen(None, fetch("b", 1, first | difference).records[0])
    sorter = likeness.Sorter()
    sorter.original(one)
    assert (one.block == two.block and sorter.original(two) == one.id) is same


def test_links_point_to_the_earliest_open_record_in_any_task(store):
    run(store, 1, "t", {"z": JOB, "other": JOB | {"location": "Berlin"}, "y": JOB})
    run(store, 2, "u", {"b": JOB, "a": JOB})
    assert links(store, "t", "u") == dict.fromkeys(["t-y", "u-a", "u-b"], "t-z")
    assert ids(store, "t", unique=True) == ["t-other", "t-z"]
    assert ids(store, "u", unique=True) == ["u-b"]

    store.write(Batch(gone=[Gone("t", 3, "t-z", at(3))]))
    store.link_duplicates("t", 3)
    assert links(store, "t", "u") == dict.fromkeys(["u-a", "u-b"], "t-y")
    assert ids(store, "t", unique=True) == ["t-other", "t-y"]

    store.remove_task("t")
    assert links(store, "u") == {"u-a": "u-b"}


def test_a_record_that_becomes_another_job_is_unlinked(store):
    run(store, 1, "t", dict.fromkeys("abc", JOB))
    run(store, 2, "t", {"a": JOB | {"title": "Cook"}})
    assert links(store, "t") == {"t-c": "t-b"}
    run(store, 3, "t", {"c": JOB | {"description": prose(3, 50)}})
    assert links(store, "t") == {}
    assert len(ids(store, unique=True)) == 3


def test_only_jobs_are_linked(store):
    store.write(together(fetch(name, 1, JOB, job=False) for name in "ab"))
    store.link_duplicates("t", 1)
    assert links(store, "t") == {}


def test_a_huge_block_takes_a_few_comparisons_a_record(store, monkeypatch):
    compared, same = [], likeness.Job.same
    monkeypatch.setattr(likeness.Job, "same", lambda *two: compared.append(1) or same(*two))
    jobs = {n: JOB | {"description": f"{prose(n, 30)} {ABOUT[:300]}"} for n in range(600)}
    jobs["again"] = JOB | {"description": f"Hiring! {jobs[400]['description']}"}
    run(store, 1, "t", jobs)
    assert links(store, "t") == {"t-again": "t-400"}
    assert len(compared) < 10 * len(jobs)
