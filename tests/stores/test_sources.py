"""Records by source: counting, closing, and records that two sources list."""

from focuscrawl.stores.pages import NO_SOURCE, Batch, Query, Touch
from tests.support.stored import at, changes, fetch, ids, together


def through(source, name, run, fields=None, **given):
    batch = fetch(name, run, {"title": name, **(fields or {}), **given})
    batch.records[0].source, batch.records[0].from_source = source, tuple(given)
    return batch


def miss(store, source, *runs):
    for run in runs:
        for _ in range(2):  # a manager may repeat it
            store.close_unmet("t", run, store.open_flags("t", source), at(run), source=source)


def test_a_source_is_counted_and_closed_by_itself(store):
    store.write(together(through(n[0], n, 1, {"pay": 1}) for n in ("a1", "a2", "b1", "b2")))
    store.write(together(through(n[0], n, 2, {"pay": None}) for n in ("a1", "a3", "b1")))
    assert store.open_sources("t") == {"a": 3, "b": 2}
    assert (store.profile("t", 2, "a").records, store.profile("t", 2, "a").filled["pay"]) == (2, 0)
    assert [one.record_id for one in store.unmet("t", {1}, "", 9, "a")] == ["t-a2"]
    store.apply_blanks("t", 2, "a")
    assert store.count_changes("t", 2, "a") == {"new": 1, "changed": 1, "gone": 0}
    assert store.count_changes("t", 2, "b") == {"new": 0, "changed": 0, "gone": 0}

    store.close_unmet("t", 2, {1}, at(2), source="a")
    store.close_unmet("t", 3, {1}, at(3), source="a")
    [gone] = store.records(Query("t", "gone"))
    assert (gone["id"], gone["source"], gone["closed_at"]) == ("t-a2", "a", "2026-03-03T00:00:00Z")
    assert ids(store, status=None, where=[("closed_at", "=", "2026-03-03")]) == ["t-a2"]
    assert ids(store, source="b") == ids(store, where=[("source", "=", "b")]) == ["t-b1", "t-b2"]
    assert not ids(store, where=[("source", "=", None)])
    store.write(through("a", "a2", 4))
    assert store.record("t", "t-a2")["closed_at"] is None


def test_a_record_of_two_sources_neither_flaps_nor_closes_while_one_lists_it(store):
    store.write(through("a", "x", 1, company="Acme", source_sector="Food"))
    store.write(through("b", "x", 2, company="Agency", source_size="9"))
    [row] = store.records(Query("t", source="b"))
    assert (row["source"], row["company"], row["source_sector"]) == ("a", "Acme", "Food")
    assert "source_size" not in row
    assert changes(store, 2) == {}

    miss(store, "a", 3, 4, 5)
    assert ids(store) == ["t-x"]
    store.write(through("b", "x", 6, company="Agency", source_size="9"))
    [row] = store.records(Query("t"))
    assert (row["source"], row["company"], row["source_size"]) == ("b", "Agency", "9")
    assert "source_sector" not in row
    assert (changes(store, 6), store.open_sources("t")) == ({}, {"b": 1})

    store.write(through("a", "x", 7))
    miss(store, "b", 8, 9)
    miss(store, "a", 9)
    assert ids(store) == ["t-x"]
    miss(store, "a", 10)
    assert ids(store) == []


def test_a_record_without_a_source_gains_one_or_still_closes(store):
    store.write(together(fetch(name, 1, {"title": name}) for name in "xyz"))
    store.write(through("a", "x", 2, source_sector="Food"))
    store.write(Batch(touches=[Touch("t", 2, "t-page-y", at(2), True, "b")]))
    assert (store.open_sources("t"), changes(store, 2)) == ({"a": 1, "b": 1, NO_SOURCE: 1}, {})
    miss(store, NO_SOURCE, 2, 3)
    assert ids(store) == ["t-x", "t-y"]
