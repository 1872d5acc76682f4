"""The writer between a real store and a real Redis: an ack never comes without its write."""

import time
from datetime import UTC, datetime

import pytest

from focuscrawl.frontier.lease_client import LeaseClient
from focuscrawl.model.link import decode_link
from focuscrawl.model.page import MAX_BODY_BYTES, Page
from focuscrawl.stages.writer import LARGE_BYTES, MAX_BYTES, Result, Writer
from focuscrawl.stores.connect import open_pages
from focuscrawl.stores.pages import Batch
from tests.support.frontier import ack_of, name_of, names
from tests.support.waiting import wait_for


class Idle:
    def wants(self):
        return 0

    def receive(self, reply):
        pass

    def about(self):
        return {}


@pytest.fixture
def desk(frontier, home):
    """A writer, and the leases of three pages."""
    frontier.begin(*"123")
    node, store = frontier.node(), open_pages(None, home)
    leases, lease_client = node.take(), LeaseClient(node, Idle())
    writer = Writer(store, lease_client)
    lease_client.start()
    yield writer, leases
    writer.close()
    lease_client.close()
    store.close()


def result(lease, body=b"page"):
    page = Page(
        id=name_of(lease.work), task="t", flag=1, link=decode_link(lease.work), status=200,
        headers={}, body=body, fetched_at=datetime.now(UTC),
    )  # fmt: skip
    return Result(lease, ack_of(lease), Batch(pages=[page]))


def stored(writer):
    return sorted(writer.store.known(list("123")))


def test_a_page_that_can_never_be_stored_fails_alone(frontier, desk):
    writer, (one, two, three) = desk
    for each in (result(one), result(two, bytes(MAX_BODY_BYTES + 1)), result(three)):
        writer.add(each)
    wait_for(lambda: frontier.counts() == (3, 1, 0))
    assert (stored(writer), frontier.notes()[0][3]) == (["1", "3"], "2")


def test_a_lease_thought_lost_is_not_acked_even_if_its_token_is_good_again(frontier, desk):
    writer, (one, *_) = desk
    one.lost = True
    writer.add(result(one), within=0)
    assert names(wait_for(frontier.node().take)) == ["1"]
    assert (stored(writer), frontier.counts()) == ([], (0, 0, 3))


def test_nothing_is_written_under_a_lease_that_may_have_expired(frontier, desk):
    writer, (one, *_) = desk
    one.good_until = time.monotonic() - 1
    writer.add(result(one), within=0)
    time.sleep(0.3)
    assert stored(writer) == []
    one.good_until += 600
    wait_for(lambda: frontier.counts() == (1, 0, 2))
    assert stored(writer) == ["1"]


def test_one_very_large_page_that_waits_does_not_stop_the_leasing(desk):
    writer, (one, two, _) = desk
    one.good_until = two.good_until = time.monotonic() - 1  # so that nothing is written
    writer.add(result(one, bytes(2 * MAX_BYTES)))
    assert not writer.full
    for _ in range(MAX_BYTES // LARGE_BYTES + 1):
        writer.add(result(two, bytes(LARGE_BYTES)))
    assert writer.full
