"""Many records are read a range of ids at a time, and none is missed or given twice."""

import pytest
from xxhash import xxh3_128_hexdigest

from focuscrawl.stores.pages import Batch, Query
from focuscrawl.web import drawing, records, wording
from focuscrawl.web.schemas import Postings
from tests.support.stored import opener, page, record, store  # noqa: F401

COUNT = 1500


@pytest.fixture
def many(store, monkeypatch):  # noqa: F811
    monkeypatch.setattr(records, "FIELD_ROWS", 300)
    monkeypatch.setattr(records, "SEARCH_SECONDS", -1)
    source, batch = page("list"), Batch()
    for number in range(COUNT):
        one = record(source, {"n": number}, job=False)
        one.id = xxh3_128_hexdigest(b"%d" % number)
        batch.records.append(one)
    store.write(batch)
    return store


def test_a_search_goes_on_where_it_stopped_and_a_count_says_if_it_is_exact(many):
    for below, limit in ((3, 50), (COUNT, 100)):
        search = records.Search(many, Query("t", where=[("n", "<", below)]))
        found, after = search.page(None, limit)
        assert after, "one range is all that a page may read"
        while after:
            rows, after = search.page(after, limit)
            found += rows
        assert sorted(row["n"] for row in found) == list(range(below))
    total = search.total()
    assert not total.exact and 0.8 * COUNT < total.count < 1.2 * COUNT
    assert records.Search(many, Query("t")).total().model_dump() == {"count": COUNT, "exact": True}


@pytest.mark.parametrize(("value", "top"), [(0, 2), (3, 4), (5, 6), (11, 12), (841, 1000)])
def test_an_axis_ends_at_a_round_even_number(value, top):
    assert drawing.ceiling(value) == top


def test_the_timeline_shows_months_without_postings():
    postings = [Postings(date="2025-12-01", count=2), Postings(date="2026-02-01", count=1)]
    assert [count for _, count in drawing.timeline(postings, "month")] == [2, 0, 1]


@pytest.mark.parametrize(
    ("seconds", "text"), [(0.25, "0.25 s"), (59, "59 s"), (61, "1 min 1 s"), (90000, "1 d 1 h")]
)
def test_durations(seconds, text):
    assert wording.duration(seconds) == text
