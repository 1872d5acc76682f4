"""The `focuscrawl agent` process, with the test in the node's place."""

import asyncio
import os
import signal
import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme
from fastapi import FastAPI

from focuscrawl.agents.endpoint import router
from focuscrawl.agents.messages import PATH, Call, gunzip
from focuscrawl.agents.uplink import Uplink
from focuscrawl.frontier.keys import key
from focuscrawl.model.errors import FocusError, UnavailableError
from focuscrawl.web.server import serving
from tests.agents.rig import ENV, TOKEN, offer, outcome, server, start_agent
from tests.support.servers import free_port
from tests.support.site import Reply
from tests.support.waiting import wait_for


def fetch(farm, url, **terms):
    """Offered again if the machine was too busy to send it in time, as a node would."""

    def sent():
        answer = outcome(farm, *offer(farm, url, **terms))
        return answer.outcome != "unsent" and answer

    return wait_for(sent, 60)


@pytest.fixture
def untrusted_site():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(204)
            self.end_headers()

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with HTTPServer(("127.0.0.1", 0), Handler) as site:
        site.socket = context.wrap_socket(site.socket, server_side=True)
        threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
        yield f"https://127.0.0.1:{site.server_port}"
        site.shutdown()


def test_it_keeps_to_the_terms_of_each_request(farm, site, untrusted_site):
    noise = os.urandom(3_000_000)
    site.route("/echo", lambda r: Reply(r.body, 201, {"Set-Cookie": ["a=1", "b=2"]}))
    site.route("/moved", Reply(status=302, headers={"Location": "/echo"}))
    site.route("/large", noise)
    site.route("/slow", Reply("late", delay=30))
    with server(farm) as url:
        start_agent(farm, url)
        sent = {"method": "POST", "body": b"\xff\x00", "headers": [(b"X-Key", b"k")]}
        echo = fetch(farm, site.url("/echo?q=%B1%B1"), **sent)
        assert (echo.status, gunzip(echo.body, 9), echo.private) == (201, b"\xff\x00", True)
        assert [v for name, v in echo.headers if name == b"Set-Cookie"] == [b"a=1", b"b=2"]
        [hit] = site.hits
        assert (hit.target, hit.headers["X-Key"]) == ("/echo?q=%B1%B1", "k")
        assert "Authorization" not in hit.headers

        assert fetch(farm, site.url("/moved")).status == 302
        assert gunzip(fetch(farm, site.url("/large")).body, len(noise)) == noise
        large = fetch(farm, site.url("/large"), max_bytes=1000)
        assert (large.outcome, large.reason) == ("unreadable", "the body is over the size limit")
        start = fetch(farm, site.url("/large"), max_bytes=1000, keep_first=2000)
        assert gunzip(start.body, len(noise))[:2000] == noise[:2000]
        slow = fetch(farm, site.url("/slow"), timeout=0.3)
        assert (slow.outcome, slow.reason) == ("again", "the download timed out")
        assert "certificate" in fetch(farm, untrusted_site).reason
        assert fetch(farm, untrusted_site, verify_tls=False).status == 204
        for barred in (site.url("/no"), site.url("/no").replace("127.0.0.1", "localhost")):
            assert fetch(farm, barred, public_only=True).outcome == "barred"
        assert "/no" not in site.paths()


def test_it_outlasts_its_server_and_hands_back_what_it_cant_send(farm, site):
    port, gate = free_port(), threading.Event()
    site.route("/held", lambda _: gate.wait(60) and "kept through the restart")
    site.route("/slow", Reply("never", delay=60))

    def under_way(path):
        def taken():
            [ticket] = offer(farm, site.url(path))
            errand = key("errand", ticket=ticket)
            sent_by = farm.cluster.runs.now() + 3000
            wait_for(lambda: path in site.paths() or farm.cluster.runs.now() > sent_by)
            return path in site.paths() and farm.redis.hexists(errand, "agent") and ticket

        return wait_for(taken, 60)

    with server(farm, port) as url:
        agent = start_agent(farm, url, "--name", "north")
        ticket = under_way("/held")
    wait_for(lambda: "Waiting" in agent.log())
    gate.set()
    with server(farm, port):
        assert gunzip(outcome(farm, ticket).body, 99) == b"kept through the restart"

        # It stalls between getting a request and that request's send time.
        def handed_out():
            send_at = farm.cluster.runs.now() + 900
            farm.redis.set(key("agent_gate", host="h"), send_at)
            [ticket] = offer(farm, site.url("/stale"), delay=1, tolerance=0.1)
            wait_for(lambda: farm.redis.zscore(key("offers"), ticket) is None)
            agent.send_signal(signal.SIGSTOP)
            in_time = farm.cluster.runs.now() < send_at
            wait_for(lambda: farm.cluster.runs.now() > send_at + 1000)
            agent.send_signal(signal.SIGCONT)
            return in_time and farm.redis.hexists(key("errand", ticket=ticket), "agent") and ticket

        assert outcome(farm, wait_for(handed_out, 60)).outcome == "unsent"

        ticket = under_way("/slow")
        assert farm.cluster.members.nodes()[0]["name"].startswith("agent:north-")
        agent.terminate()
        assert agent.wait(30) == 0
        assert outcome(farm, ticket).outcome == "unsent"
        assert farm.cluster.members.nodes() == []
    assert "Traceback" not in agent.log()


def test_a_far_server_with_a_low_size_limit(farm, site, monkeypatch):
    for name, value in ENV.items():
        monkeypatch.setenv(name, value)
    app = FastAPI()
    app.include_router(router(farm.cluster, max_bytes=10_000))

    @app.middleware("http")
    async def far_away(request, call_next):
        response = await call_next(request)
        await asyncio.sleep(0.3)
        return response

    site.route("/small", "small")
    site.route("/packed", "x" * 20_000)
    site.route("/large", os.urandom(3_000_000))
    with serving(app, "127.0.0.1", 0) as url:
        start_agent(farm, url)
        for path in ("/packed", "/large"):
            assert "over its size limit" in fetch(farm, site.url(path)).reason
        # Every reply takes longer than the tolerance. Being always equally late is being on time.
        assert fetch(farm, site.url("/small"), tolerance=0.2).outcome == "page"


def test_a_refusal_ends_it_with_the_reason(farm):
    def error(url, expect, env=ENV):
        return farm.cli("agent", "--server", url, expect=expect, env=env).stderr

    wrong = "a-token-that-is-not-the-one"
    with server(farm) as url:
        said = error(url, 1, {"FOCUSCRAWL_AGENT_TOKEN": wrong})
        assert "refuses this agent: the token is not" in said
        assert wrong not in said
        assert "set FOCUSCRAWL_AGENT_TOKEN" in error(url, 2, {})
    assert "--server takes a URL" in error("127.0.0.1:8700", 2)


def test_each_kind_of_refusal_is_told_from_an_outage(farm, site, untrusted_site):
    async def call(url):
        async with Uplink(url, TOKEN) as uplink:
            await uplink.call(Call("a"))

    def fault(url):
        with pytest.raises(FocusError) as raised:
            asyncio.run(call(url))
        return "waits" if raised.type is UnavailableError else str(raised.value)

    with server(farm, FOCUSCRAWL_AGENT_ALLOW="127.0.0.2") as url:
        assert "127.0.0.1 is not in its FOCUSCRAWL_AGENT_ALLOW" in fault(url)
    assert fault(url) == "waits"
    assert "SSL_CERT_FILE" in fault(untrusted_site)
    for reply in (Reply("<html>"), Reply(status=307, headers={"Location": "/elsewhere"})):
        site.route(PATH, reply)
        assert "doesn't answer as `focuscrawl web` does" in fault(site.url())
    assert "/elsewhere" not in site.paths()
    site.route(PATH, Reply(status=502))
    assert fault(site.url()) == "waits"
