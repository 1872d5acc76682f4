"""A record's life across runs, in both page stores."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest

from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind
from focuscrawl.model.record import LATER_FIELDS
from focuscrawl.stores.merge import MAX_HISTORY
from focuscrawl.stores.pages import Batch, Gone, Query
from tests.support.stored import at, changes, fetch, ids, page, record, together, touch

JOB = {"title": "爬虫工程师", "salary_min": 15000, "remote": False, "education": None}


def gone(name, run):
    return Batch(gone=[Gone("t", run, f"t-{name}", at(run, 60))])


def listing(run, names):
    source = page("list", run, repr(names).encode(), kind=Kind.LIST)
    records = [record(source, {"title": name}, name) for name in names]
    return Batch(pages=[source], records=records, settled=[source])


def test_a_record_comes_back_flat_and_in_order(store):
    store.write(fetch("a", 1, JOB))
    [row] = store.records(Query("t"))
    assert list(row.items()) == [
        ("id", "t-a"), ("task", "t"), ("url", "https://a.test/a"), *JOB.items(),
        ("search", None), ("status", "open"), ("duplicate_of", None),
        ("first_seen", "2026-03-01T00:00:00Z"), ("last_seen", "2026-03-01T00:00:00Z"),
        ("source", None), ("closed_at", None), *dict.fromkeys(LATER_FIELDS).items(),
    ]  # fmt: skip
    assert store.find_by_url("t", row["url"]) == {**row, "page_id": "t-page-a", "history": []}
    assert store.record("u", "t-a") is store.find_by_url("u", row["url"]) is None


def test_a_second_run_finds_what_is_new_changed_and_gone(store):
    store.write(together(fetch(name, 1, JOB) for name in "abcd"))
    second = together(
        [
            fetch("a", 2, JOB, body=b"other furniture"),
            fetch("b", 2, JOB | {"salary_min": 16000}),
            touch("c", 2),
            gone("d", 2),
            fetch("e", 2, JOB),
        ]
    )
    for _ in range(2):
        store.write(second)
        assert changes(store, 2) == {"t-b": "changed", "t-d": "gone", "t-e": "new"}
        assert store.count_changes("t", 2) == {"new": 1, "changed": 1, "gone": 1}
    changed = store.record("t", "t-b")
    assert (changed["first_seen"][:10], changed["last_seen"][:10]) == ("2026-03-01", "2026-03-02")
    assert [step["fields"] for step in changed["history"]] == [
        {"salary_min": {"old": 15000, "new": 16000}}
    ]
    assert ids(store, status="gone") == ["t-d"]
    assert store.open_flags("t") == {2}


def test_the_newest_fetch_wins_in_any_order_of_arrival(store):
    for number, order in enumerate(itertools.permutations([(1, 0), (2, 0), (2, 5)])):
        for run, second in order:
            store.write(fetch(number, run, {"title": f"{run} {second}"}, second=second))
        assert store.record("t", f"t-{number}")["title"] == "2 5"
        assert store.page(f"t-page-{number}").fetched_at == at(2, 5)


def test_a_woken_node_of_an_earlier_run_changes_nothing(store):
    store.write(fetch("a", 1, JOB))
    store.write(touch("a", 2))
    before = store.record("t", "t-a"), store.known(["t-page-a"])
    store.write(fetch("a", 1, {"title": "late"}, second=200_000))
    store.write(together([touch("a", 1), gone("a", 1)]))
    assert (store.record("t", "t-a"), store.known(["t-page-a"])) == before


def test_a_record_stays_new_all_through_its_first_run(store):
    store.write(fetch("a", 1, JOB))
    store.write(fetch("a", 1, JOB | {"title": "read again"}))
    assert store.record("t", "t-a")["title"] == "read again"
    assert changes(store, 1) == {"t-a": "new"}


def test_a_change_that_the_same_run_undoes_is_none(store):
    store.write(fetch("a", 1, {"text": "x" * 900}))
    store.write(fetch("a", 2, {"text": "x" * 901}))
    store.write(fetch("a", 2, {"text": "x" * 900}, second=1))
    assert changes(store, 2) == {}
    assert store.record("t", "t-a")["history"] == []


def test_history_is_bounded(store):
    store.write(together(fetch("a", run, {"n": run}) for run in range(1, MAX_HISTORY + 6)))
    history = store.record("t", "t-a")["history"]
    assert [step["flag"] for step in history] == list(range(6, MAX_HISTORY + 6))


def test_a_relative_date_keeps_its_first_value(store):
    for run in (1, 2):
        store.write(fetch("a", run, {"date_posted": f"2026-02-0{run}"}, loose=("date_posted",)))
    assert store.record("t", "t-a")["date_posted"] == "2026-02-01"
    store.write(fetch("a", 3, {"date_posted": "2026-01-15"}))
    assert store.record("t", "t-a")["date_posted"] == "2026-01-15"
    assert changes(store, 2) == changes(store, 3) == {}


@pytest.mark.parametrize("back", [fetch("a", 3, JOB), touch("a", 3)])
def test_a_gone_record_reopens(store, back):
    store.write(fetch("a", 1, JOB))
    store.write(gone("a", 2))
    store.write(together([fetch("a", 1, JOB), touch("a", 2)]))  # both from before it closed
    assert ids(store) == []
    store.write(back)
    store.write(gone("a", 2))
    row = store.record("t", "t-a")
    assert (row["status"], row["first_seen"][:10]) == ("open", "2026-03-01")
    assert [step["change"] for step in row["history"]] == ["gone", "reopened"]
    assert changes(store, 3) == {"t-a": "new"}


def test_a_record_that_its_closing_run_then_meets_has_not_changed(store):
    store.write(fetch("a", 1, JOB))
    store.write(gone("a", 2))
    store.write(fetch("a", 2, JOB, second=90))
    store.write(gone("a", 2))
    assert (ids(store), changes(store, 2)) == (["t-a"], {})


def test_a_touch_meets_only_what_the_current_version_gave(store):
    store.write(listing(1, ["a", "b"]))
    store.write(listing(2, ["b", "c"]))
    store.write(touch("list", 3))
    assert [one[:5] for one in store.unmet("t", {1, 2}, "", 10)] == [
        ("t-a", "https://a.test/list", None, "t-page-list", 1)
    ]
    assert store.profile("t", 3).records == 2


def test_the_second_miss_in_a_row_closes_a_record(store):
    expired = JOB | {"valid_through": "2020-01-01"}
    store.write(together(fetch(name, 1, expired) for name in "abc"))
    assert [unmet.record_id for unmet in store.unmet("t", {1}, "t-a", 1)] == ["t-b"]
    assert store.unmet("t", {1}, "", 1)[0].link == page("a").link
    for run, met in [(2, "a"), (3, "ab"), (4, "a")]:
        store.write(together(touch(name, run) for name in met))
        for _ in range(2):
            store.close_unmet("t", run, store.open_flags("t") - {run}, at(run, 60))
    assert ids(store) == ["t-a", "t-b"]
    assert changes(store, 3) == {"t-c": "gone"}


def test_blanks_wait_for_a_sound_run(store):
    store.write(together(fetch(name, 1, JOB | {"extra": "x"}) for name in "ab"))
    store.write(fetch("a", 2, JOB | {"title": "filled", "salary_min": None}))
    row = store.record("t", "t-a")
    assert (row["title"], row["salary_min"], row["extra"]) == ("filled", 15000, "x")

    store.write(together([touch("a", 3), touch("b", 3)]))
    profile = store.profile("t", 3)
    assert profile.records == 2
    assert profile.filled == {"title": 2, "salary_min": 1, "remote": 2, "education": 0, "extra": 1}
    assert profile.blank_at == dict.fromkeys(["salary_min", "education", "extra"], row["url"])

    store.apply_blanks("t", 2)
    assert store.record("t", "t-a")["salary_min"] == 15000
    store.apply_blanks("t", 3)
    row = store.record("t", "t-a")
    assert row["salary_min"] is None
    assert "extra" not in row
    assert changes(store, 3) == {"t-a": "changed"}


def test_counts_add_up_over_several_queries(store, monkeypatch):
    monkeypatch.setattr("focuscrawl.stores.mongo.TALLIED", 4)
    store.write(together(fetch(n, 1, {"pay": n % 3 or None}) for n in range(12)))
    profile = store.profile("t", 1)
    assert (profile.records, profile.filled) == (12, {"pay": 8})
    assert store.count_changes("t", 1)["new"] == 12


def test_a_value_that_comes_back_cancels_its_blank(store):
    for run, pay in [(1, 15000), (2, None), (3, 15000)]:
        store.write(fetch("a", run, JOB | {"salary_min": pay}))
    store.apply_blanks("t", 3)
    assert store.record("t", "t-a")["history"] == []


def test_any_field_name_stays_text(store):
    names = ["a.b", "$set", "_id", "_meta", "%2E", "", "a\0b", 'q"uote', "薪资"]
    for run in (1, 2):
        fields = dict.fromkeys(names, f"${run}") | {"deep": {"$a.b": [{"_c": run}]}}
        store.write(fetch("a", run, fields | {"status": "mine"}))
    row = store.record("t", "t-a")
    assert {name: row[name] for name in fields} == fields
    assert row["status"] == "open"
    assert row["history"][0]["fields"]["deep"]["old"] == {"$a.b": [{"_c": 1}]}
    for name in names:
        assert ids(store, where=[(name, "=", "$2")]) == ["t-a"], name


def nested(depth):
    value = 1
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    "make",
    [lambda: "x" * 17_000_000, lambda: "\ud800", lambda: nested(300), lambda: 2**70, object],
    ids=["huge", "surrogate", "nested", "endless number", "not JSON"],
)
def test_a_record_that_cannot_be_stored_is_a_page_error(store, make):
    with pytest.raises(PageError, match="record"):
        store.write(fetch("a", 1, {"value": make()}, body=b"body"))
    assert store.known(["t-page-a"]) == {}


def test_nodes_that_write_the_same_records_at_once_agree(store, opener):
    def node(number):
        own = opener()
        for run in range(1, 4):
            fields = {"title": f"{run} {number}"}
            own.write(together(fetch(name, run, fields, second=number) for name in range(10)))
        own.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(node, range(4)))
    assert [row["title"] for row in store.records(Query("t"))] == ["3 3"] * 10
    for name in range(10):
        versions = store.page_versions(f"t-page-{name}")
        assert versions[0].body == b"{'title': '3 3'}"
        assert all(v.headers == page(name, body=v.body).headers for v in versions)
        assert store.known([versions[0].id])[versions[0].id].records == 1
