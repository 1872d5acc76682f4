"""Who the server admits, and what it takes from them."""

import gzip
import os
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from focuscrawl.agents import relay as relay_module
from focuscrawl.agents.endpoint import Admission
from focuscrawl.agents.messages import SPARE_BYTES, Answer, Call, gunzip
from focuscrawl.agents.relay import Relay
from focuscrawl.frontier.keys import key
from focuscrawl.model.errors import InputError
from focuscrawl.model.page import MAX_BODY_BYTES
from tests.agents.rig import TOKEN, Puppet, offer, outcome, post, relay_keys, server
from tests.support.deployment import Deployment
from tests.support.servers import RedisServer
from tests.support.waiting import wait_for

ASK = Call("a", want=5)


@pytest.fixture
def patient(monkeypatch):
    """Offers that outlast a busy machine."""
    monkeypatch.setattr(relay_module, "SEND_WITHIN_SECONDS", 25)


@pytest.fixture
def url(farm):
    with server(farm) as address:
        yield address


def test_a_wrong_address_or_token_gets_no_data(farm, url, patient):
    offer(farm, "http://127.0.0.1/wanted")
    refused = [
        post(url, ASK, token=None),
        post(url, ASK, token=TOKEN[:-1]),
        post(url, ASK, headers={"Authorization": f"Bearer {TOKEN}é".encode()}),
        post(url, ASK, source="127.0.0.2"),
        post(url, ASK, source="127.0.0.2", headers={"X-Forwarded-For": "127.0.0.1"}),
    ]
    assert [response.status_code for response in refused] == [401, 401, 401, 403, 403]
    assert "127.0.0.2 is not in" in refused[-1].text
    assert not any("wanted" in response.text or TOKEN in response.text for response in refused)
    assert farm.cluster.members.nodes() == []
    assert b"wanted" in post(url, ASK).content


@pytest.mark.parametrize("unset", ["FOCUSCRAWL_AGENT_TOKEN", "FOCUSCRAWL_AGENT_ALLOW"])
def test_agents_are_off_unless_both_are_set(farm, unset):
    with server(farm, **{unset: ""}) as url:
        for token in (TOKEN, None):
            response = post(url, ASK, token)
            assert response.status_code == 403
            assert "agents are off" in response.text


def test_only_a_listed_proxy_may_name_the_caller(farm):
    env = {"FOCUSCRAWL_AGENT_ALLOW": "127.0.5.0/24, ::1", "FOCUSCRAWL_AGENT_PROXIES": "127.0.0.1"}
    with server(farm, **env) as url:

        def status(source, forwarded):
            return post(url, ASK, source=source, headers={"X-Forwarded-For": forwarded}).status_code

        assert status("127.0.5.9", "127.0.0.3") == 200
        assert status("127.0.0.1", "127.0.0.3, ::ffff:127.0.5.7") == 200
        assert farm.cluster.members.nodes()[0]["address"] == "127.0.5.7"
        assert status("127.0.0.1", "127.0.5.7, 127.0.0.3") == 403
        assert status("127.0.0.1", "unknown") == 403
        assert status("127.0.0.1", "") == 403
        assert status("127.0.0.2", "127.0.5.7") == 403


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ({"FOCUSCRAWL_AGENT_TOKEN": "short"}, "at least 16"),
        ({"FOCUSCRAWL_AGENT_ALLOW": "127.0.0.1,agent-2"}, "'agent-2', which is no address"),
    ],
)
def test_bad_settings_are_named(env, message):
    with pytest.raises(InputError, match=message):
        Admission.from_env(env)


def test_only_its_own_agent_answers_a_request_and_only_once(farm, url, patient):
    own, other = Puppet(url, "own"), Puppet(url, "other")
    [ticket] = offer(farm)
    assert own.answer(ticket, "before it was given").refused == [ticket]
    assert own.take().ticket == ticket
    assert other.call(want=5).work == []
    assert other.answer(ticket, "another's").refused == [ticket]
    assert other.answer("0" * 32, "nobody's").refused == ["0" * 32]

    [following] = offer(farm)
    reply = own.answer(ticket, "first", want=1)
    assert (reply.refused, [work.ticket for work in reply.work]) == ([], [following])
    assert own.answer(ticket, "second").refused == [ticket]
    assert gunzip(outcome(farm, ticket).body, 100) == b"first"
    assert own.answer(ticket, "third").refused == [ticket]
    assert {name for name in relay_keys(farm) if "errand" in name} == {
        key("errand", ticket=following)
    }


def test_a_request_lapses_unless_its_agent_says_that_it_holds_it(farm, url, patient):
    puppet, relay = Puppet(url), Relay(farm.cluster.scripts)
    kept, dropped = offer(farm, count=2, ttl=2)
    assert len(puppet.call(want=2).work) == 2

    def lapsed():
        puppet.call(holding=[kept])
        return relay.collect([kept, dropped]).ended

    assert wait_for(lapsed) == {dropped: None}
    assert puppet.answer(dropped, "late").refused == [dropped]
    assert puppet.answer(kept, "slow").refused == []


def test_requests_that_waited_together_leave_a_delay_apart(farm, url, patient):
    tickets = offer(farm, count=5, delay=10)
    work = Puppet(url, "a").call(want=1).work + Puppet(url, "b").call(want=9).work
    gaps = [b.send_at - a.send_at for a, b in pairwise(work)]
    assert gaps == pytest.approx([10, 10], abs=0.002)
    for ticket in set(tickets) - {handout.ticket for handout in work}:
        assert outcome(farm, ticket).outcome == "unsent"


def test_a_host_that_asked_for_a_pause_gets_no_request(farm, url, patient):
    [ticket] = offer(farm)
    farm.redis.hset(key("gate", host="h"), "heldUntil", farm.cluster.runs.now() + 60_000)
    assert Puppet(url).call(want=1).work == []
    assert outcome(farm, ticket).outcome == "unsent"


def test_an_offer_that_nobody_took_in_time_is_never_handed_out(farm, url):
    [ticket] = offer(farm)
    too_late = farm.cluster.runs.now() + 1001
    wait_for(lambda: farm.cluster.runs.now() > too_late)
    assert Puppet(url).call(want=1).work == []
    assert outcome(farm, ticket).outcome == "unsent"


def test_a_waiting_call_gets_an_offer(farm, url, patient):
    with ThreadPoolExecutor() as pool:
        taken = pool.submit(Puppet(url).take)
        wait_for(lambda: farm.redis.info("clients")["blocked_clients"])
        assert offer(farm) == [taken.result().ticket]


def test_oversized_and_malformed_uploads_are_refused_and_cost_nothing(farm, url, patient):
    puppet = Puppet(url)
    [ticket] = offer(farm)
    puppet.take()

    def pages(*bodies):
        return Call("puppet", answers=[Answer(ticket, body=body) for body in bodies])

    half = gzip.compress(bytes(MAX_BODY_BYTES // 2 + 1), 1)
    megabytes = (MAX_BODY_BYTES + SPARE_BYTES) // 2**20 + 1
    too_large = [
        bytes(MAX_BODY_BYTES + SPARE_BYTES + 1),
        (bytes(2**20) for _ in range(megabytes)),  # with no Content-Length
        pages(gzip.compress(bytes(MAX_BODY_BYTES + 1), 1)),
        pages(half, half),
    ]
    assert [post(url, body).status_code for body in too_large] == [413] * 4
    malformed = [
        b"",
        b"{}",
        pages(b"not gzip"),
        pages(gzip.compress(os.urandom(99))[:-9]),
        pages(gzip.compress(b"one") * 2),
        Call("two words"),
        Call("a", want=-1),
        Call("a", holding=["*"]),
    ]
    assert [post(url, body).status_code for body in malformed] == [400] * len(malformed)
    assert puppet.answer(ticket, "fine").refused == []


def test_an_answer_is_taken_after_redis_has_restarted(home, tmp_path, patient):
    with RedisServer(tmp_path) as redis, Deployment(home, redis.url) as farm, server(farm) as url:
        puppet = Puppet(url)
        [ticket] = offer(farm)
        puppet.take()
        redis.stop()
        assert post(url, ASK).status_code == 503
        redis.start()
        assert puppet.answer(ticket, "kept").refused == []
        assert gunzip(outcome(farm, ticket).body, 9) == b"kept"


def test_every_key_expires_by_itself(farm, url, patient):
    offer(farm, count=200, delay=1)
    puppet = Puppet(url)
    puppet.answer(puppet.take().ticket, "left by a node that died")
    assert farm.redis.llen(key("bell")) <= 64
    lives = {farm.redis.ttl(name) for name in relay_keys(farm)}
    assert -1 not in lives
    assert max(lives) <= 30


def test_an_agent_is_a_member_until_it_leaves(farm, url):
    puppet = Puppet(url, "north-1")
    puppet.call(pages=7)
    [member] = farm.cluster.members.nodes()
    assert member | {"silent": 0} == {
        "name": "agent:north-1",
        "role": "agent",
        "alive": True,
        "silent": 0,
        "spiders": None,
        "only": None,
        "address": "127.0.0.1",
        "pages": 7,
        "leases": 0,
    }
    puppet.call(leaving=True)
    assert farm.cluster.members.nodes() == []
