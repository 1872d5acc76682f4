"""Bodies, versions and validators, in both page stores."""

import random

import pytest
from msgspec.structs import replace

from focuscrawl.model.errors import PageError, UnavailableError
from focuscrawl.model.page import MAX_BODY_BYTES
from focuscrawl.model.record import Draft
from focuscrawl.stores.compression import MAX_DICTIONARIES
from focuscrawl.stores.pages import Batch
from tests.support.stored import at, fetch, ids, page, prose, record, together, touch


def etag(store, name="a"):
    known = store.known([f"t-page-{name}"]).get(f"t-page-{name}")
    return known and known.etag


def site_page(number, host="a.test"):
    body = f"<nav>{prose(host, 2000)}</nav><main>{prose(number, 150)}</main>"
    return page(f"{host}-{number}", body=body.encode(), host=host)


def test_a_page_comes_back_as_it_was_written(store):
    source = replace(page("a", body=b"\xff\0"), headers={"x.y": "1", "$z": "2"}, leaf=True)
    source.link.meta = {"a.b": [1]}
    store.write(Batch(pages=[source, page("empty", body=b"")]))
    assert store.page(source.id) == source
    assert store.page("t-page-empty").body == b""
    assert store.page("other") is None


def test_split_stages_give_validators_only_at_the_end(store):
    store.write(fetch("a", 1, {"title": "old"}))
    source = page("a", 2, b"new")
    store.write(Batch(pages=[source]))
    drafts = [Draft(source.link.url, {"title": "new"})]
    store.write(Batch(drafts=[(source, drafts)]))
    store.prune("t", 2)
    assert store.known([source.id])[source.id] == (None, None, "r", False, at(2), 0, False)

    bare, found = store.drafts(source.id)
    assert (bare, found) == (replace(source, body=b""), drafts)
    store.write(Batch(records=[record(bare, {"title": "new"})], settled=[bare]))
    store.write(Batch(pages=[source]))  # the crawler's write, replayed
    assert store.known([source.id])[source.id][::5] == (source.headers["etag"], 1)
    assert store.drafts(source.id) == (bare, drafts)
    store.prune("t", 2)
    assert store.drafts(source.id) is None
    assert store.page(source.id) == source


def test_a_page_with_no_records_settles_but_not_by_an_earlier_fetch(store):
    first, second = page("a", 1, b"one"), page("a", 2, b"two")
    store.write(Batch(pages=[first, second]))
    store.write(Batch(settled=[first]))
    assert etag(store) is None
    store.write(Batch(settled=[second]))
    assert etag(store) == second.headers["etag"]


@pytest.mark.parametrize("known_before", [False, True])
@pytest.mark.parametrize("survives", range(5))
def test_a_crash_never_leaves_a_validator_that_hides_a_record(
    store, monkeypatch, survives, known_before
):
    old, new = fetch("a", 1, {"title": "old"}), fetch("a", 2, {"title": "new"})
    titles = {old.pages[0].headers["etag"]: "old", new.pages[0].headers["etag"]: "new"}
    if known_before:
        store.write(old)
    lives = iter(range(survives))

    def mortal(write):
        def call(*args):
            if next(lives, None) is None:
                raise UnavailableError("crash")
            return write(*args)

        return call

    with monkeypatch.context() as patch:
        for name in ("swap_heads", "swap_entries", "put_blobs"):
            patch.setattr(store.db, name, mortal(getattr(store.db, name)))
        try:
            store.write(new)
        except UnavailableError:
            assert survives < 4
    if etag(store):
        assert store.record("t", "t-a")["title"] == titles[etag(store)]
    store.write(new)
    assert titles[etag(store)] == store.record("t", "t-a")["title"] == "new"
    assert len(store.page_versions("t-page-a")) == 1 + known_before


def test_only_the_site_can_make_a_page_fresh(store):
    store.write(fetch("a", 1, {"title": "x"}))
    for run, fetched in [(2, True), (3, False)]:
        store.write(touch("a", run, fetched))
    assert store.known(["t-page-a"])["t-page-a"].checked_at == at(2)
    assert store.record("t", "t-a")["last_seen"] == "2026-03-03T00:00:00Z"


def test_an_unchanged_body_or_new_furniture_adds_no_version(store):
    for run, body in enumerate([b"one", b"one", b"two"], 1):
        fields = {"title": "x", "date_posted": f"2026-01-0{run}"}
        store.write(fetch("a", run, fields, body=body, loose=("date_posted",)))
    split = fetch("a", 4, fields, body=b"three", loose=("date_posted",))
    store.write(Batch(pages=split.pages))
    store.write(Batch(records=split.records, settled=split.settled))
    assert [version.body for version in store.page_versions("t-page-a")] == [b"three"]


def test_prune_keeps_the_newest_versions(store):
    for run in range(1, 5):
        store.write(fetch("a", run, {"n": run}, body=b"%d" % run))
    oldest = store.db.heads(["t-page-a"])["t-page-a"].older[-1]
    blob = f"t-page-a:{oldest.key}:0"
    assert store.db.blobs([blob])
    for keep, left in [(9, b"4321"), (2, b"43"), (1, b"4")]:
        store.prune("t", keep)
        assert b"".join(version.body for version in store.page_versions("t-page-a")) == left
    assert not store.db.blobs([blob])


def test_the_largest_incompressible_body_is_stored(store):
    large = page("a", 1, random.Random(1).randbytes(MAX_BODY_BYTES))
    store.write(Batch(pages=[large]))
    assert store.page(large.id).body == large.body
    store.write(Batch(pages=[page("a", 2)]))
    assert [len(version.body) for version in store.page_versions(large.id)] == [4, MAX_BODY_BYTES]
    with pytest.raises(PageError, match="larger than 50 MiB"):
        store.write(Batch(pages=[page("b", 1, large.body + b"!")]))


def test_a_sites_pages_shrink_to_a_fifth_and_any_node_reads_them(store, opener):
    pages = [site_page(number) for number in range(30)]
    store.write(Batch(pages=pages))
    heads = store.db.heads([source.id for source in pages], bodies=True)
    [(_, name, _)] = store.db.list_dictionaries(["t"])
    stored = sum(len(head.body) for head in heads.values()) + len(store.db.dictionary(name))
    assert stored < sum(len(source.body) for source in pages) / 5
    other = opener()
    assert list(other.pages("t")) == sorted(pages, key=lambda source: source.id)

    other.remove_task("t")
    assert (other.db.list_dictionaries(["t"]), list(other.pages("t"))) == ([], [])
    store.write(Batch(pages=pages[:1]))  # this node still has the dictionary in memory
    fresh = opener()
    assert fresh.page(pages[0].id) == pages[0]
    other.close()
    fresh.close()


def test_many_hosts_make_few_dictionaries(store):
    pages = [site_page(n, f"h{host}.test") for host in range(40) for n in range(2)]
    store.write(Batch(pages=pages))
    assert len(store.db.list_dictionaries(["t"])) == MAX_DICTIONARIES
    assert {found.id: found for found in store.pages("t")} == {p.id: p for p in pages}


def test_parts_share_out_one_tasks_pages(store):
    store.write(together(fetch(n, 1, {"n": n}, task=task) for task in "tu" for n in range(520)))
    parts = [[found.id for found in store.pages("t", (n, 3))] for n in range(3)]
    assert all(parts)
    assert sorted(i for part in parts for i in part) == sorted(f"t-page-{n}" for n in range(520))
    store.remove_task("t")
    assert ids(store) == []
    assert ids(store, "u") == sorted(f"u-{n}" for n in range(520))
    assert len(ids(store, "u", limit=510)) == 510
