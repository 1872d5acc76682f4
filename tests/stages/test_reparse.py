import ast
import pickle

from focuscrawl.model.errors import PageError
from focuscrawl.stages.reparse import Example, FieldChange, Report, reparse
from focuscrawl.stores.pages import Batch, Gone, Query
from tests.support import stored
from tests.support.stored import at, changes, fetch, ids, page, record, together, touch

opener, store = stored.opener, stored.store


def rules(change):
    """The pages of these tests hold their fields as a Python literal."""
    return lambda source: [record(source, change(ast.literal_eval(source.body.decode())))]


def everything(store):
    return list(store.records(Query("t", status=None)))


def test_new_rules_change_fields_and_nothing_else(store):
    store.write(together(fetch(name, 1, {"title": name, "pay": 1, "old": "x"}) for name in "abc"))
    store.write(Batch(gone=[Gone("t", 2, "t-c", at(2))], touches=touch("a", 2).touches))
    store.close_unmet("t", 2, {1}, at(2))
    before = everything(store)
    read = rules(lambda fields: {"title": fields["title"].upper(), "pay": None, "team": "data"})

    dry = reparse(store, "t", read, dry_run=True)
    assert everything(store) == before
    assert (dry.pages, dry.records, dry.changed, dry.added, dry.failed) == (3, 3, 3, 0, 0)
    assert dry.fields.keys() == {"title", "pay", "team", "old"}
    assert dry.fields["title"] == FieldChange(
        3, [Example(f"https://a.test/{name}", name, name.upper()) for name in "abc"]
    )

    assert reparse(store, "t", read, dry_run=False) == dry
    for old, new in zip(before, everything(store), strict=True):
        del old["old"]
        assert new == old | {"title": old["title"].upper(), "pay": None, "team": "data"}
    assert changes(store, 2) == {"t-c": "gone"}
    assert [step["change"] for step in store.record("t", "t-a")["history"]] == ["reparsed"]
    assert reparse(store, "t", read, dry_run=False) == Report(pages=3, records=3)
    store.close_unmet("t", 3, {1}, at(3))  # its first miss still counts
    assert ids(store) == ["t-a"]


def test_a_page_may_give_a_first_record_or_none_or_fail(store):
    store.write(together(fetch(name, 1, {"title": name}) for name in ["lost", "bad", "huge"]))
    store.write(Batch(pages=[page("first")], settled=[page("first")]))

    def read(source):
        name = source.link.url.rpartition("/")[2]
        if name == "bad":
            raise PageError("unreadable")
        return [] if name == "lost" else [record(source, {"n": 2**70 if name == "huge" else 1})]

    report = reparse(store, "t", read, dry_run=False)
    assert (report.pages, report.added, report.changed, report.failed) == (4, 1, 0, 2)
    assert (report.lost, report.lost_at) == (1, ["https://a.test/lost"])
    assert report.failures[0] == ("https://a.test/bad", "unreadable")
    assert [row.get("title") for row in everything(store)] == ["bad", None, "huge", "lost"]
    assert "t-first" not in changes(store, 1)
    known = store.known(["t-page-first", "t-page-lost"])
    assert known["t-page-first"].records == 1
    assert known["t-page-lost"].extraction_digest != "r"  # so a 304 doesn't keep its record open


def test_a_record_that_a_newer_page_supplied_stays(store):
    store.write(fetch("a", 1, {"title": "old"}))
    newer = page("moved", 2, b"{'title': 'new'}")
    store.write(Batch(records=[record(newer, {"title": "new"}, "a")]))
    assert reparse(store, "t", rules(dict), dry_run=False).changed == 0
    assert store.record("t", "t-a")["title"] == "new"


def test_duplicates_follow_the_new_fields(store):
    store.write(together(fetch(n, 1, {"title": n, "description": "the same"}) for n in "ab"))
    reparse(store, "t", rules(lambda fields: fields | {"title": "Cook"}), dry_run=False)
    assert ids(store, unique=True) == ["t-a"]
    reparse(store, "t", rules(dict), dry_run=False)
    assert ids(store, unique=True) == ["t-a", "t-b"]


def test_the_reports_of_parts_add_up(store):
    store.write(together(fetch(n, 1, {"n": n}) for n in range(230)))
    read, done = rules(lambda fields: {"n": fields["n"] // 2 * 2}), []
    parts = [
        reparse(store, "t", read, dry_run=False, part=(n, 2), progress=done.append) for n in (0, 1)
    ]
    report = sum(pickle.loads(pickle.dumps(parts)), Report())
    assert (report.pages, report.changed, report.fields["n"].count) == (230, 115, 115)
    assert len(report.fields["n"].examples) == 3
    assert sum(done) == 230
