"""Proxies, block pages and variables, on two nodes and real proxies."""

import gzip
import re
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from focuscrawl.access.proxies.health import ProxyHealth
from tests.support.proxies import ClosedPort
from tests.support.site import Reply, Site
from tests.support.waiting import wait_for

PASSWORD = "p@ss/w%41rd"
JOB = re.compile(r"/job/(\d+)")


def named(site, path="/jobs"):
    """Only a proxy can resolve this."""
    return f"http://jobs.test:{site.port}{path}"


def health(farm, name):
    return {row["proxy"]: row for row in ProxyHealth(farm.cluster.scripts).report(name)}


def until_state(farm, name, proxy, state):
    return wait_for(lambda: health(farm, name).get(proxy, {}).get("state") == state, 60, state)


def warning(farm, name, words):
    return wait_for(lambda: [w for w in farm.status(name)["warnings"] if words in w], 60, words)[0]


def counts(status):
    return status["records"], status["crawler"]["failCnt"], status["crawler"]["retryCnt"]


def test_the_example(pair, name, board, proxy, example):
    site = board(jobs=25)
    http, socks = proxy().start(), proxy("socks5", "crawler", PASSWORD).start()
    addresses = {
        "127.0.0.1:8801": f"{http.host}:{http.port}",
        "127.0.0.1:8802": f"{socks.host}:{socks.port}",
    }
    pair.run(name, **example("proxies.yaml", site, addresses))
    assert {r["url"] for r in pair.records(name)} == {job["url"] for job in site.truth()}
    assert pair.failures(name) == {site.dead_url: "HTTP 404 Not Found"}
    for one in (http, socks):
        until_state(pair, name, one.name, "good")
    assert "crawler" not in str(health(pair, name))


def test_faulty_proxies_cost_no_retry_and_a_404_is_no_ban(pair, name, site, jobs, proxy):
    rules = jobs(30)
    site.route(re.compile(r"/job/2\d"), Reply("", 404))
    good = [proxy("http", "me", PASSWORD).start(), proxy("socks5").start()]
    refusing = [proxy(scheme, "me", "other").start() for scheme in ("http", "socks5")]
    bad = [proxy().url, proxy("socks5").url, *(p.url.replace("other", "wrong") for p in refusing)]
    status = pair.run(
        name, seeds=[named(site)], proxies=[*bad, *(p.url for p in good)], limits={"retries": 0},
        **rules,
    )  # fmt: skip
    assert counts(status) == (20, 10, 0)
    assert set(pair.failures(name).values()) == {"HTTP 404 Not Found"}
    assert len(site.paths()) == 31
    assert not [hit for hit in site.hits if "Proxy-Authorization" in hit.headers]
    for one in good:
        until_state(pair, name, one.name, "good")
    assert [health(pair, name)[one.name]["failures"] for one in good] == [0, 0]
    assert sum(row["successes"] > 0 for row in health(pair, name).values()) == 2


def test_with_all_dead_the_task_waits_and_never_goes_direct(pair, name, site, jobs, proxy):
    down, hanging = proxy(), proxy("socks5").start()
    hanging.hang()
    limits = {"retries": 0, "timeout": 600, "give_up_after": 0}
    pair.start(
        name, seeds=[site.url("/jobs")], proxies=[down.url, hanging.url], limits=limits, **jobs(5)
    )
    assert "127.0.0.1" in warning(pair, name, "all proxies are dead")
    # It is probed, and retired again.
    wait_for(lambda: health(pair, name)[down.name]["failures"] >= 3, 60)
    wait_for(lambda: health(pair, name)[hanging.name]["reason"] == "it doesn't answer", 60)
    assert (site.hits, counts(pair.status(name))) == ([], (0, 0, 0))

    hanging.wake()
    status = pair.wait(name)
    assert (counts(status), status["warnings"]) == ((5, 0, 0), [])
    wait_for(lambda: not any(node["waiting"] for node in pair.cluster.members.nodes()))


def test_a_proxy_that_hangs_in_mid_run_is_retired(pair, name, site, jobs, proxy):
    first, second = proxy().start(), proxy().start()
    limits = {"retries": 0, "timeout": 3, "delay": 0.05}
    pair.start(
        name, seeds=[named(site)], proxies=[first.url, second.url], limits=limits, **jobs(50)
    )
    wait_for(lambda: len(site.hits) > 10, 60)
    first.hang()
    assert counts(pair.wait(name)) == (50, 0, 0)
    wait_for(lambda: health(pair, name)[first.name]["failures"])  # nodes tell once a second
    assert not health(pair, name)[second.name]["failures"]


def test_a_dead_site_retires_no_proxy(pair, name, proxy):
    proxies, dead = [proxy().start(), proxy("socks5").start()], ClosedPort()
    seeds = [named(dead, f"/{number}") for number in range(3)]
    status = pair.run(name, seeds=seeds, proxies=[p.url for p in proxies], limits={"retries": 0})
    dead.close()
    assert counts(status) == (0, 3, 0)
    assert [row["failures"] for row in health(pair, name).values()] == [0, 0]


def test_a_proxy_that_answers_502_to_everything_is_found_out(pair, name, site, jobs, proxy):
    with Site() as broken:
        broken.route(re.compile(".*"), Reply("Bad gateway", 502))
        proxies = [broken.url(""), proxy().start().url]
        status = pair.run(
            name, seeds=[named(site)], proxies=proxies, limits={"retries": 0}, **jobs(60)
        )
        assert counts(status) == (60, 0, 0)
        wait_for(lambda: health(pair, name)[broken.url("")]["failures"])


def test_a_block_page_retires_its_proxy_and_the_delay_holds(pair, name, site, jobs, proxy):
    rules, banned, free = jobs(20), proxy().start(), proxy("socks5").start()
    block = gzip.compress("<h1>访问过于频繁</h1>".encode("gbk"))

    def job(hit):
        if hit.socket.getpeername()[0] == banned.host:
            return Reply(block, headers={"Content-Encoding": "gzip"})
        return f"<h1>Job {hit.match[1]}</h1>"

    site.route(JOB, job)
    pair.run(
        name, seeds=[named(site)], proxies=[banned.url, free.url], block_text="访问过于频繁",
        limits={"retries": 0, "delay": 0.1}, **rules,
    )  # fmt: skip
    assert sorted(r["title"] for r in pair.records(name)) == sorted(f"Job {n}" for n in range(20))
    wait_for(lambda: health(pair, name)[banned.name]["failures"])
    times = [hit.time for hit in site.hits if JOB.fullmatch(hit.path)]
    assert times[-1] - times[0] > 0.1 * (len(times) - 1) * 0.75


def test_a_block_page_without_proxies_is_tried_again(pair, name, site, jobs):
    rules = jobs(3)
    answers = iter(["<h1>Access\n <b>DENIED</b></h1>", "<h1>Job 1</h1>"])
    site.route("/job/1", lambda _: next(answers))
    site.route("/job/2", Reply("<h1>Access&nbsp;denied</h1>", 403))
    pair.run(
        name, seeds=[site.url("/jobs")], block_text="Access denied", limits={"retries": 1}, **rules
    )
    assert [record["title"] for record in pair.records(name)] == ["Job 0", "Job 1"]
    assert pair.failures(name) == {
        site.url("/job/2"): "the site showed its block page ('Access denied')"
    }


@pytest.fixture
def secure_port():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(f"<h1>From {self.client_address[0]}</h1>".encode())

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("jobs.test").configure_cert(context)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_https_is_tunnelled_and_verified(pair, name, proxy, secure_port, scheme):
    one = proxy(scheme, "me", PASSWORD).start()
    keys = {
        "seeds": [f"https://jobs.test:{secure_port}/job"],
        "proxies": f"{scheme}://me:${{PROXY_PASSWORD}}@{one.host}:{one.port}",
        "detail": {"fields": {"title": "h1::text"}},
    }
    pair.run(name, **keys)
    assert "certificate is not valid" in "".join(pair.failures(name).values())
    pair.run(name, verify_tls=False, **keys)
    assert [record["title"] for record in pair.records(name)] == [f"From {one.host}"]


def test_a_header_comes_from_the_nodes_environment(pair, name, site):
    site.route("/", "<p>Hello</p>")
    pair.run(name, seeds=[site.url()], headers={"X-Key": "Key ${API_KEY} $${KEPT}"})
    assert site.hits[-1].headers["X-Key"] == "Key key-of-the-node ${KEPT}"


@pytest.mark.parametrize(
    "keys",
    [
        {"headers": {"X-Key": "${NOT_THERE}"}},
        {"proxies": ["${NOT_THERE}"]},
        {"login": {"fields": {"password": "${NOT_THERE}"}}},
    ],
    ids=lambda keys: next(iter(keys)),
)
def test_a_missing_variable_is_named(pair, name, site, keys):
    if "login" in keys:
        keys = {"login": keys["login"] | {"url": site.url("/login")}}
    pair.start(name, seeds=[site.url()], **keys)
    assert warning(pair, name, "NOT_THERE") == "the environment variable NOT_THERE isn't set"
    assert (site.paths(), counts(pair.status(name))) == ([], (0, 0, 0))
