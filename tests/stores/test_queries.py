"""Filters, paging and charts, in both page stores."""

import pytest

from focuscrawl.model.errors import InputError
from focuscrawl.stores.filters import passes, terms_of
from focuscrawl.stores.pages import Query
from tests.support.stored import fetch, ids, together

JOBS = {
    "a": {"title": "C++ (Senior) 100%", "location": "Zürich", "pay": 50, "remote": True,
          "date_posted": "2026-02-01"},
    "b": {"title": "爬虫工程师", "company": "Acme_Co", "pay": 70.5, "remote": False,
          "date_posted": "2026-02-28"},
    "c": {"title": "Cook", "pay": "tips", "tags": ["Night", "day"], "remote": None,
          "date_posted": "2026-03-01"},
    "d": {"title": "Éditeur", "pay": 1, "tags": [], "due": "2026-02-03", "source": "A fair"},
}  # fmt: skip
CASES = [
    ({"text": "c++ (s"}, "a"), ({"text": "ZURICH"}, "a"), ({"text": "爬虫"}, "b"),
    ({"text": "%"}, "a"), ({"text": "_"}, "b"), ({"text": ".*"}, ""), ({"text": "\0"}, ""),
    ({"text": "("}, "a"), ({"after": "t-a", "limit": 2}, "bc"), ({"limit": 0}, ""),
    (("pay", ">", 50), "b"), (("pay", ">=", 50), "ab"), (("pay", "<", 60), "ad"),
    (("pay", "=", 50.0), "a"), (("pay", "!=", 50), "bcd"), (("pay", ">", "a"), "c"),
    (("pay", "=", True), ""), (("pay", "<", 10**30), "abd"), (("pay", "~", "5"), ""),
    (("remote", "=", True), "a"), (("remote", "=", False), "b"), (("remote", "=", None), "cd"),
    (("remote", "!=", None), "ab"), (("title", "~", "éDIT"), "d"), (("title", "~", "^C"), ""),
    (("title", "~", "+ ("), "a"), (("tags", "=", "day"), "c"), (("tags", "~", "night"), "c"),
    (("url", "~", "test/b"), "b"), (("id", "=", "t-c"), "c"), (("duplicate_of", "=", None), "abcd"),
    (("first_seen", ">=", "2026-03-03"), "cd"), (("last_seen", "=", "2026-03-02T00:00:00Z"), "b"),
    ({"text": "zurich  senior"}, "a"), ({"text": "senior cook"}, ""),
    ({"text": '"ZURICH senior"'}, ""),
    (("title", "~", ("cook", "爬虫")), "bc"), (("title", "!~", ("cook", "爬虫")), "ad"),
    (("title", "=", "COOK"), "c"), (("title", "=", "coo"), ""), (("title", "!=", "éDITEUR"), "abc"),
    (("tags", "=", "NIGHT"), "c"), (("tags", "!=", "day"), "abd"), (("tags", "=", None), "abd"),
    (("pay", "=", (1, "tips", None)), "cd"), (("id", "=", "T-C"), ""),
    (("status", "=", "OPEN"), "abcd"),
    (("first_seen", "=", "2026-03-02"), "b"), (("first_seen", "=", "2026-03"), "abcd"),
    (("first_seen", ">", "2026-03-02"), "cd"), (("first_seen", "<=", "2026-03-02"), "ab"),
    (("first_seen", "!=", "2026"), ""), (("first_seen", "=", "2026-03-02T08:00+08:00"), "b"),
    (("date_posted", "=", "2026-02"), "ab"), (("date_posted", "<=", "2026-02"), "ab"),
    (("date_posted", ">", "2026-02"), "c"), (("due", "=", "2026-02"), "d"),
    (("source", "=", None), "abc"), (("source", "=", "a fair"), "d"),
    (("closed_at", "=", None), "abcd"),
    (("$where", "=", "1"), ""), (("x') OR 1 --", "=", 1), ""),
]  # fmt: skip


def test_both_stores_answer_filters_alike(store):
    store.write(together(fetch(n, run, JOBS[n]) for run, n in enumerate(JOBS, 1)))
    store.write(fetch("a", 1, JOBS["a"], task="u"))
    for case, expected in CASES:
        query = case if isinstance(case, dict) else {"where": [case]}
        assert "".join(found[2:] for found in ids(store, **query)) == expected, case
        assert store.count(Query("t", **query)) == (4 if "limit" in query else len(expected)), case
        if "where" in query:  # the feed and the alerts filter in Python
            rows = store.records(Query("t"))
            assert "".join(r["id"][2:] for r in rows if passes(r, terms_of([case]))) == expected
    assert ids(store, changes_of=2, where=[("change", "=", "new")]) == ["t-b"]


def test_sorting_puts_blanks_last_and_pages_across_tasks(store):
    pay = {"a": 5, "b": None, "c": 70.5, "d": "Tips", "e": 5, "f": "on request"}
    store.write(together(fetch(n, ord(n), {"pay": pay[n]}, task="tu"[ord(n) % 2]) for n in pay))
    for sort, expected in [
        ("pay", "aecfdb"),
        ("-pay", "ceadfb"),
        ("-url", "fedcba"),
        ("first_seen", "abcdef"),
        ("id", "bdface"),
    ]:
        assert "".join(found[2:] for found in ids(store, ["t", "u"], sort=sort)) == expected
        paged = []
        while page := ids(store, ["t", "u"], sort=sort, limit=2, after=paged and paged[-1]):
            paged += page
        assert "".join(found[2:] for found in paged) == expected
    assert ids(store, ["u", "t"], after="t-d", limit=3) == ["t-f", "u-a", "u-c"]


def test_unique_holds_across_tasks(store):
    job = {"title": "Cook", "description": "You will cook for forty."}
    for run, task in enumerate("tuv", 1):
        store.write(fetch("a", run, job, task=task))
        store.link_duplicates(task, run)
    assert ids(store, ["u", "t"], unique=True) == ["t-a"]
    assert ids(store, ["u", "v"], unique=True) == ["u-a"]
    assert store.count(Query(["t", "u", "v"], unique=True)) == 1


def test_a_wrong_query_says_why(store):
    for query, reason in [
        ({"where": [("pay", "<>", 1)]}, "isn't a comparison"),
        ({"where": [("pay", "=", {"$gt": 0})]}, "can be compared with"),
        ({"where": [("pay", ">", None)]}, "needs a value"),
        ({"where": [("first_seen", ">", "soon")]}, "is a date"),
        ({"status": "closed"}, "open or gone"),
        ({"limit": -1}, "negative"),
    ]:
        with pytest.raises(InputError, match=reason):
            store.records(Query("t", **query))


def test_charts_never_mix_currencies_or_periods(store):
    assert store.charts("t")["salaries"] == []
    pay = [("EUR", "year", n * 10_000) for n in (4, 5, 9)] + [
        ("EUR", "hour", 20),
        ("CNY", "year", 9),
    ]
    names = ("salary_currency", "salary_period", "salary_min")
    more = [
        {"location": "北京" if n else "Bern", "date_posted": f"2026-01-0{n % 2 + 1}"}
        for n in range(5)
    ]
    store.write(
        together(fetch(n, 1, dict(zip(names, pay[n], strict=True)) | more[n]) for n in range(5))
    )
    charts = store.charts("t")
    assert (charts["total"], charts["sampled"], charts["postings_by"]) == (5, 5, "day")
    assert [(g["currency"], g["period"], g["median"]) for g in charts["salaries"]] == [
        ("EUR", "year", 50_000), ("CNY", "year", 9), ("EUR", "hour", 20),
    ]  # fmt: skip
    bins = charts["salaries"][0]["bins"]
    assert [each["low"] for each in bins if each["count"]] == [40_000, 50_000, 90_000]
    assert charts["locations"][0] == {"location": "北京", "count": 4}
    assert charts["postings"] == [
        {"date": "2026-01-01", "count": 3},
        {"date": "2026-01-02", "count": 2},
    ]
