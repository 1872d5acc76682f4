"""Tokens, Host and Origin, sizes, and the command."""

import re

import httpx
import pytest

from focuscrawl.model.errors import InputError
from focuscrawl.web import guard
from focuscrawl.web.app import create_app
from tests.support.monitor import monitor
from tests.support.waiting import wait_for

TOKEN = "a-long-token"
BEARER = {"authorization": f"Bearer {TOKEN}"}
TASK = {"yaml": "name: t\nseeds: [http://127.0.0.1/]"}


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "monitor.test"])
def test_any_address_but_loopback_needs_a_token(farm, host):
    with pytest.raises(InputError, match="FOCUSCRAWL_WEB_TOKEN"):
        create_app(farm.cluster, host=host, token="")


def test_with_a_token_only_the_probe_and_the_login_are_open(farm):
    with monitor(farm.cluster, token=TOKEN) as client:
        paths = client.get("/openapi.json", headers=BEARER).json()["paths"]
        for path, methods in paths.items():
            if path != "/healthz" and not path.startswith(guard.AGENT_PREFIX):
                for method in methods:
                    assert client.request(method, re.sub(r"{\w+}", "1", path)).status_code == 401
        for wrong in (TOKEN[:-1], TOKEN + "x", "é"):
            headers = {"authorization": f"Bearer {wrong}".encode()}
            assert client.get("/api/v1/tasks", headers=headers).status_code == 401
        assert client.get("/tasks/t?a=b").headers["location"] == "/login?next=%2Ftasks%2Ft%3Fa%3Db"
        for path in ("/healthz", "/login", "/static/monitor.css"):
            assert client.get(path).status_code == 200
        assert client.get("/metrics", headers=BEARER).status_code == 200


def test_a_session_is_signed_ends_and_hides_the_token(farm, monkeypatch):
    with monitor(farm.cluster, token=TOKEN) as client:
        assert client.post("/login", data={"token": "no"}).status_code == 401
        assert not client.cookies
        for back in ("//other.test", "/\\other.test", "https://other.test", "/\t/other.test"):
            reply = client.post("/login", params={"next": back}, data={"token": TOKEN})
            assert reply.headers["location"] == "/"
        cookie = reply.headers["set-cookie"]
        assert "HttpOnly" in cookie and "SameSite=lax" in cookie and TOKEN not in cookie
        assert client.get("/").status_code == 200

        [(name, value)] = client.cookies.items()
        client.post("/logout")
        assert client.get("/").status_code == 303
        longer = {"cookie": f"{name}=9{value}"}
        assert client.get("/", headers=longer).status_code == 303
        monkeypatch.setattr(guard, "SESSION_SECONDS", -1)
        ended = {"cookie": f"{name}={guard.Access.of('::1', TOKEN).session()}"}
        assert client.get("/", headers=ended).status_code == 303


def test_the_host_must_be_a_name_of_the_monitor(farm):
    def answers(client, *hosts):
        replies = (client.get("/api/v1/tasks", headers=BEARER | {"host": h}) for h in hosts)
        return [reply.status_code for reply in replies]

    with monitor(farm.cluster, names=["Crawl.test"]) as client:
        assert set(answers(client, "localhost:1", "[::1]:1", "127.0.0.1", "crawl.test:1")) == {200}
        assert set(answers(client, "other.test", "localhost.other.test", "[")) == {403}
        # The agents' endpoint answers for itself.
        reply = client.post("/api/v1/agent/exchange", headers={"host": "other.test"})
        assert "FOCUSCRAWL_WEB_HOSTS" not in reply.text
    with monitor(farm.cluster, host="0.0.0.0", token=TOKEN) as client:
        assert answers(client, "other.test") == [200]
    with monitor(farm.cluster, host="0.0.0.0", token=TOKEN, names=["crawl.test"]) as client:
        assert answers(client, "other.test", "crawl.test") == [403, 200]


def test_another_site_is_refused(client, farm):
    for headers in (
        {"origin": "https://other.test"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"},
        {"sec-fetch-site": "same-site"},
    ):
        assert client.post("/api/v1/tasks", json=TASK, headers=headers).status_code == 403
        assert client.post("/new", data=TASK | {"do": "save"}, headers=headers).status_code == 403
    assert not farm.cluster.ledger.tasks.entries()
    link = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    assert client.get("/", headers=link).status_code == 200
    assert client.get("/", headers=link | {"sec-fetch-dest": "script"}).status_code == 403
    own = {"origin": str(client.base_url).rstrip("/")}
    assert client.post("/api/v1/tasks", json=TASK, headers=own).status_code == 201
    for path in ("/", "/nothing", "/api/v1/tasks"):
        policy = client.get(path).headers["content-security-policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy


def test_a_large_request_is_refused_whether_or_not_it_says_its_length(client, monkeypatch):
    monkeypatch.setattr(guard, "MAX_REQUEST_BYTES", 20_000)
    body = b"yaml=" + b"x" * 20_000
    for path, kind in (("/api/v1/tasks", "json"), ("/new", "x-www-form-urlencoded")):
        for content in (body, iter([body[:15_000], body[15_000:]])):
            reply = client.post(
                path, content=content, headers={"content-type": f"application/{kind}"}
            )
            assert reply.status_code == 413
    assert client.post("/login", data={"token": "x" * 17_000}).status_code == 413


def test_the_command_serves_runs_a_manager_and_stops(farm, site):
    assert "FOCUSCRAWL_WEB_TOKEN" in farm.cli("web", "--host", "0.0.0.0", expect=2).stderr
    farm.add(seeds=[site.url()], schedule="* * * * * *")
    process = farm.spawn("focuscrawl", "web", "--port", 0, env={"FOCUSCRAWL_WEB_TOKEN": TOKEN})
    url = wait_for(lambda: re.search(r"http://127\.0\.0\.1:\d+\s", process.log()), 90)[0].strip()
    with httpx.Client(base_url=url, trust_env=False, timeout=90) as client:
        assert client.get("/api/v1/tasks/t").status_code == 401
        run = wait_for(lambda: client.get("/api/v1/tasks/t", headers=BEARER).json()["run"], 90)
    assert run["cause"] == "schedule"
    process.terminate()
    assert process.wait(60) == 0
    assert TOKEN not in process.log()
