"""Pages in a real Chromium."""

import os
import re
from contextlib import suppress

import psutil
import pytest

from focuscrawl.access.browser import chromium as browser
from focuscrawl.model.page import MAX_BODY_BYTES
from tests.support.proxies import is_gone
from tests.support.servers import chromium
from tests.support.site import Reply
from tests.support.waiting import wait_for

pytestmark = pytest.mark.usefixtures("chromium_on_path")

TITLE = {"detail": {"fields": {"title": "h1::text"}}}


def drawn(script):
    """A page that has a title only once its script has called `show`."""
    show = "const show = text => document.body.innerHTML = `<h1>${text}</h1>`;"
    return f"<body><p>Loading</p><script>{show}{script}</script>"


def fetching(url):
    return drawn(f"fetch('{url}').then(r => r.text()).then(show, () => show('refused'))")


def titles(farm, name):
    return {record["url"]: record["title"] for record in farm.records(name)}


def browsers(*nodes):
    found = []
    for node in nodes:
        for child in psutil.Process(node.pid).children(recursive=True):
            with suppress(psutil.Error):
                if "chrom" in child.name():
                    found.append(child)
    return found


@pytest.mark.parametrize(
    "changes",
    [{}, {"/js/more\n": "/js/scroll\n", "click: button.load-more": "scroll: true"}],
    ids=["click", "scroll"],
)
def test_the_example(pair, name, board, example, changes):
    site = board(jobs=45)
    status = pair.run(name, **example("render.yaml", site, changes))
    assert titles(pair, name) == {job["url"]: job["title"] for job in site.truth()}
    assert status["warnings"] == []


def test_statuses_redirects_charsets_and_parts(pair, name, site):
    site.route("/robots.txt", "User-agent: *\nDisallow: /secret")
    site.route("/moved", Reply(status=301, headers={"Location": "/parts"}))
    site.route("/parts", '<img src="/picture"><script src="/old.js"></script>' + fetching("/data"))
    site.route("/old.js", Reply(status=302, headers={"Location": "/new.js"}))
    site.route(
        "/new.js",
        Reply("document.cookie = 'by=script'", headers={"Content-Type": "text/javascript"}),
    )
    answers = iter([Reply("Busy", 503)])
    site.route("/data", lambda hit: next(answers, f"Data for {hit.cookies.get('by')}"))
    site.route("/leaves", "<h1>Wrong</h1><script>document.cookie='a=1'; location='/gbk'</script>")
    gbk = drawn("show('爬虫工程师' + '\\ud83d')")
    site.route("/gbk", Reply(gbk.encode("gbk"), headers={"Content-Type": "text/html; charset=gbk"}))
    site.route("/gone", Reply(drawn("show('Gone')"), 404))
    site.route("/forbidden", fetching("/secret"))
    seeds = [site.url(path) for path in ("/moved", "/leaves", "/gone", "/forbidden")]
    status = pair.run(name, seeds=seeds, render=True, **TITLE)

    assert titles(pair, name) == {
        site.url("/parts"): "Data for script",
        site.url("/gbk"): "爬虫工程师?",
        site.url("/forbidden"): "refused",
    }
    assert pair.failures(name) == {site.url("/gone"): "HTTP 404 Not Found"}
    assert (
        "a rendered page may not be whole: robots.txt disallows a part of it" in status["warnings"]
    )
    assert not {"/picture", "/secret"} & set(site.paths())
    assert [hit.cookies["a"] for hit in site.hits if hit.path == "/gbk"] == ["1"]
    assert {hit.headers["User-Agent"].split("/")[0] for hit in site.hits} == {"focuscrawl"}


def test_a_rendered_page_is_never_asked_for_conditionally(pair, name, site):
    page = Reply(fetching("/data"), headers={"ETag": '"same"'})
    site.route("/job", lambda hit: Reply(status=304) if "If-None-Match" in hit.headers else page)
    for title in ("Monday", "Tuesday"):
        site.route("/data", title)
        pair.run(name, seeds=[site.url("/job")], render=True, **TITLE)
        assert titles(pair, name) == {site.url("/job"): title}


def test_wait_for_and_the_limits(pair, name, site):
    huge = f"'x'.repeat({MAX_BODY_BYTES})"
    site.route("/late", drawn("setTimeout(() => show('Late'), 1500)"))
    site.route("/huge", drawn(f"show('Huge'); document.body.append(new Comment({huge}))"))
    site.route("/never", "<h2>Something else</h2>")
    seeds = [site.url(path) for path in ("/late", "/huge", "/never")]
    status = pair.run(name, seeds=seeds, render={"wait_for": "h1", "wait": 6}, **TITLE)
    assert titles(pair, name) == {site.url("/late"): "Late"}
    assert pair.failures(name)[site.url("/huge")] == "the body is over the size limit"
    assert [warning for warning in status["warnings"] if "found no h1" in warning]


def test_all_goes_through_the_proxy_and_nothing_to_a_private_address(
    pair, name, site, proxy, tmp_path
):
    one, root = proxy("socks5", "me", "secret").start(), f"http://jobs.test:{site.port}"
    inner, file = site.url("/inner", host=2), tmp_path / "local.html"
    file.write_text("<h1>Local</h1>")
    tries = f"""
        new WebSocket('{inner.replace("http", "ws")}'); navigator.sendBeacon('{inner}');
        window.open('{inner}'); fetch('/bounce'); fetch('{inner}');
        new Worker(URL.createObjectURL(new Blob(["fetch('{inner}')"])));"""
    frames = f'<iframe src="{inner}"></iframe><link rel="prefetch" href="{inner}">'
    site.route("/job", frames + f"<script>{tries}</script>" + fetching("/data"))
    site.route("/bounce", Reply(status=302, headers={"Location": inner}))
    site.route("/data", Reply("Through", delay=0.5))
    site.route("/leaves", f"<script>location = '{inner}'</script>")
    site.route("/file", f"<h1>Stayed</h1><script>location = '{file.as_uri()}'</script>")
    site.route("/blocked", drawn("show('Access ' + 'denied')"))
    seeds = [root + path for path in ("/job", "/leaves", "/file")]
    pair.run(name, seeds=seeds, render=True, proxies=one.url, **TITLE)
    assert titles(pair, name) == {f"{root}/job": "Through", f"{root}/file": "Stayed"}
    assert [hit.path for hit in site.hits if hit.host == 2] == []

    keys = {"render": True, "block_text": "Access denied", "limits": {"retries": 0}}
    pair.run(name, seeds=[site.url("/blocked")], **keys, **TITLE)
    assert "block page" in pair.failures(name)[site.url("/blocked")]


def test_a_login_in_the_browser_serves_plain_downloads(pair, name, board, example):
    site = board(jobs=10)
    keys = example("login.yaml", site, {"logged_in:": "browser: true\n  logged_in:"})
    pair.run(name, **keys)
    assert (len(pair.records(name)), site.logins) == (10, 1)

    keys["login"]["fields"]["password"] = "${WRONG_PASSWORD}"
    pair.run(name, **keys)
    assert "check the name and password" in "".join(pair.failures(name).values())
    assert [hit.status for hit in site.hits if hit.path == "/login"] == [200, 303, 200, 200]


def test_a_login_that_a_script_keeps_is_shared_and_renewed(pair, name, site):
    tokens = []
    send = """fetch('/token', {method: 'POST', body: secret.value}).then(r => r.text())
        .then(token => { localStorage.token = token; show('Welcome') }); return false"""
    site.route(
        "/login", drawn("") + f'<form onsubmit="{send}"><input id=secret type=password></form>'
    )
    site.route("/token", lambda hit: tokens.append(hit.body) or f"t{len(tokens)}")
    ask = """fetch('/data', {headers: {Authorization: localStorage.token}})
        .then(r => r.text()).then(show)"""
    site.route("/job", drawn(ask))
    site.route(
        "/data", lambda hit: "Ours" if hit.headers["Authorization"] == "t2" else Reply("No", 401)
    )
    login = {"url": site.url("/login"), "browser": True, "fields": {"#secret": "${BOARD_PASSWORD}"}}
    pair.run(name, seeds=[site.url("/job")], render=True, login=login, **TITLE)
    assert (titles(pair, name), tokens) == ({site.url("/job"): "Ours"}, [b"open-sesame"] * 2)


def test_a_killed_browser_loses_nothing_and_none_outlives_its_node(farm, site, jobs):
    rules, script = jobs(8), '<script src="/app.js"></script>'
    site.route("/app.js", Reply("0", headers={"Content-Type": "text/javascript"}))
    site.route(re.compile(r"/job/(\d+)"), lambda hit: script + fetching(f"/data/{hit.match[1]}"))
    site.route(re.compile(r"/data/(\d+)"), lambda hit: Reply(f"Job {hit.match[1]}", delay=0.3))
    node = farm.node(FOCUSCRAWL_BROWSER_PAGES=2)
    farm.start(
        seeds=[site.url("/jobs")], render={"pages": "detail"}, limits={"retries": 0}, **rules
    )

    def asked():
        return len([path for path in site.paths() if path.startswith("/data")])

    wait_for(asked, 90)
    everything = browsers(node)
    for process in everything:
        with suppress(psutil.Error):
            process.kill()
    so_far = asked()
    wait_for(lambda: asked() > so_far + 2, 90)
    everything += browsers(node)
    for driver in psutil.Process(node.pid).children():
        driver.kill()
    status = farm.wait()
    assert sorted(titles(farm, "t").values()) == [f"Job {n}" for n in range(8)]
    assert status["failures"] == 0
    assert site.paths().count("/app.js") <= 2  # by the pages that were open first

    last = browsers(node)
    assert last
    node.kill()
    wait_for(lambda: all(map(is_gone, everything + last)), 60, "the browsers' end")


def test_a_whole_chromium_serves_as_its_headless_shell_does(farm, site):
    site.route("/job", fetching("/data"))
    site.route("/data", "Welder")
    farm.node(env={"FOCUSCRAWL_BROWSER": str(chromium())})
    farm.run(seeds=[site.url("/job")], render=True, **TITLE)
    assert titles(farm, "t") == {site.url("/job"): "Welder"}


def test_without_a_browser_everything_says_what_to_install(farm, site, tmp_path):
    env = {"FOCUSCRAWL_BROWSER": str(tmp_path / "none")}
    node = farm.node(env=env)
    farm.start(seeds=[site.url()], render=True)
    wait_for(lambda: "install Chromium" in "".join(farm.status()["warnings"]), 60)
    assert "install Chromium" in node.log()
    assert (site.paths(), farm.status()["failures"]) == ([], 0)
    assert "install Chromium" in farm.cli("crawl", "t", env=env, expect=1).stderr


def test_what_is_missing_is_named(monkeypatch):
    assert browser.missing() is None
    monkeypatch.setattr(browser, "find_spec", lambda name: None)
    assert "'.[browser]'" in browser.missing()
    assert "Chromium" not in browser.missing()
    monkeypatch.setitem(os.environ, "PATH", "")
    monkeypatch.setattr(browser, "_PROGRAMS", ["chromium"])
    assert "apt install chromium" in browser.missing()
