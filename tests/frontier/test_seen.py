"""The seen set, exact and Bloom: lua/lib/seen.lua."""

import random

import pytest

from focuscrawl.frontier.keys import key
from focuscrawl.frontier.work import Child
from tests.support.frontier import link


def numbered(prints):
    one = Child.of(link("page"), 0)
    return [one._replace(fingerprint=str(number)) for number in prints]


def random_prints(count, seed=1):
    source = random.Random(seed)
    return [source.getrandbits(63) for _ in range(count)]


def test_the_exact_set_keeps_everything_through_many_splits_and_stays_packed(frontier):
    run, prints = frontier.begin(seal=False), random_prints(15_000)
    for at in range(0, len(prints), 5000):
        frontier.add(*numbered(prints[: at + 5000]))
        assert frontier.info()["ref"] == at + 5000
    parts = frontier.redis.keys(key("seen_part", seen=key("seen", run=run), part="*"))
    assert len(parts) > 64
    assert sum(map(frontier.redis.scard, parts)) == len(prints)
    assert {frontier.redis.object("encoding", part) for part in parts} == {b"intset"}


def test_the_exact_set_tells_apart_what_a_lua_number_would_merge(frontier):
    run, prints = frontier.begin(seal=False), [0, 1, *range(2**63 - 1000, 2**63)]
    frontier.add(*numbered(prints), *numbered(prints))
    assert frontier.info()["ref"] == len(prints)
    assert [frontier.runs.has_seen(run, number) for number in (2**63 - 1, 2)] == [True, False]


@pytest.mark.parametrize("dedup", ["exact", "bloom"])
def test_it_survives_a_restart_of_redis(own_frontier, dedup):
    frontier, prints = own_frontier, random_prints(1500)
    frontier.begin(*numbered(prints[:1000]), dedup=dedup, bloom={"capacity": 300}, seal=False)
    frontier.server.stop()
    frontier.server.start()
    frontier.redis.connection_pool.disconnect()
    frontier.add(*numbered(prints))
    assert frontier.info()["ref"] == 1500


@pytest.mark.parametrize(("capacity", "rate"), [(1000, 0.02), (300, 2.1e-7)])
def test_a_bloom_filter_overfilled_twentyfold_grows_and_keeps_its_rate(frontier, capacity, rate):
    bloom, prints = {"capacity": capacity, "error_rate": rate}, random_prints(20 * capacity)
    frontier.begin(*numbered(prints), dedup="bloom", bloom=bloom, seal=False)
    queued = frontier.info()["ref"]
    assert len(prints) - queued <= rate * len(prints)
    frontier.add(*numbered(prints[::7]))
    assert frontier.info()["ref"] == queued
