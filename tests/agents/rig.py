"""A server for agents in the test's process, and an agent that the test plays by hand."""

import gzip
import secrets
from contextlib import contextmanager

import httpx
import msgspec
import pytest

from focuscrawl.agents.messages import PATH, Answer, Call, CallReply, Errand
from focuscrawl.agents.relay import Offer, Relay
from focuscrawl.web.app import create_app
from focuscrawl.web.server import serving
from tests.support.waiting import wait_for

TOKEN = "a-token-for-the-tests"
ENV = {"FOCUSCRAWL_AGENT_TOKEN": TOKEN, "FOCUSCRAWL_AGENT_ALLOW": "127.0.0.1"}


@contextmanager
def server(farm, port=0, **env):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (ENV | env).items():
            patch.setenv(name, value)
        app = create_app(farm.cluster)
    with serving(app, "127.0.0.1", port) as url:
        yield url


def start_agent(farm, url, *args):
    """A real one. The Redis URL that it is given leads nowhere."""
    nowhere = {"FOCUSCRAWL_REDIS_URL": f"unix://{farm.config.home}/none.sock"}
    process = farm.spawn("focuscrawl", "agent", "--server", url, *args, env=ENV | nowhere)
    return farm.until_serving(process)


def post(url, body, token=TOKEN, source="127.0.0.1", headers=None):
    if isinstance(body, Call):
        body = msgspec.msgpack.encode(body)
    headers = ({"Authorization": f"Bearer {token}"} if token else {}) | (headers or {})
    transport = httpx.HTTPTransport(local_address=source, verify=False)
    with httpx.Client(transport=transport, timeout=30) as client:
        return client.post(url + PATH, content=body, headers=headers)


class Puppet:
    def __init__(self, url, name="puppet"):
        self.url, self.name = url, name

    def call(self, **fields):
        response = post(self.url, Call(self.name, **fields))
        assert response.status_code == 200, response.text
        return msgspec.msgpack.decode(response.content, type=CallReply)

    def take(self):
        return wait_for(lambda: self.call(want=1, wait=True).work, 60, "work")[0]

    def answer(self, ticket, text, **fields):
        headers = [(b"Content-Type", b"text/html")]
        page = Answer(ticket, headers=headers, body=gzip.compress(text.encode()))
        return self.call(answers=[page], **fields)


def offer(farm, url="http://127.0.0.1/", *, count=1, delay=0, ttl=30, host="h", **terms):
    """As a node would. Returns the tickets."""
    errand = Errand(url, **{"public_only": False} | terms)
    offers = [Offer(secrets.token_hex(16), host, delay, errand) for _ in range(count)]
    Relay(farm.cluster.scripts).offer(offers, ttl)
    return [made.ticket for made in offers]


def outcome(farm, ticket):
    relay = Relay(farm.cluster.scripts)
    return wait_for(lambda: relay.collect([ticket]).ended, 60, "an outcome")[ticket]


def relay_keys(farm):
    return {name.decode() for name in farm.redis.scan_iter("focuscrawl:relay:*")}
