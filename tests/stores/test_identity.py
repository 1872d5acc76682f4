"""An advert keeps its id while those beside it come and go."""

from focuscrawl.model.link import Kind
from focuscrawl.stores.pages import Batch, Query
from tests.support.stored import page, record


def run(store, flag, *adverts):
    """Each advert is its worked-out id, title and place. Returns (title, place) -> stored id."""
    source = page("jobs", flag, repr(adverts).encode(), kind=Kind.PAGE)
    records = [
        record(source, {"title": title, "location": place}, name, url_id="t-alone")
        for name, title, place in adverts
    ]
    for _ in range(2):
        store.write(Batch(pages=[source], records=records, settled=[source]))
    assert store.revise([(source, records)], dry_run=True) == ([], [])
    rows = list(store.records(Query("t")))
    newest = max(row["last_seen"] for row in rows)
    return {(r["title"], r["location"]): r["id"] for r in rows if r["last_seen"] == newest}


def test_one_advert_then_two_then_the_other(store):
    chef, porter = ("Chef", "Leeds"), ("Porter", "Leeds")
    assert run(store, 1, ("alone", *chef)) == {chef: "t-alone"}
    for flag in (2, 3):
        found = run(store, flag, ("porter", *porter), ("chef", *chef))
        assert found == {chef: "t-alone", porter: "t-porter"}
    for flag in (4, 5):
        assert run(store, flag, ("alone", *porter)) == {porter: "t-porter"}


def test_a_title_stored_with_its_number_and_headcount_is_the_same_advert(store):
    run(store, 1, ("alone", "岗位一：会计（2人）", None))
    found = run(store, 2, ("a", "会计主管", None), ("b", "会计", None))
    assert found == {("会计主管", None): "t-a", ("会计", None): "t-alone"}


def test_the_same_title_in_another_place_is_another_job(store):
    run(store, 1, ("leeds", "Chef", "Leeds"), ("porter", "Porter", "Leeds"))
    assert run(store, 2, ("york", "Chef", "York")) == {("Chef", "York"): "t-york"}
