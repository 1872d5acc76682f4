"""Logins by HTTP, on two nodes."""

import re
from urllib.parse import parse_qs

import pytest

from tests.support.site import Reply
from tests.support.waiting import wait_for

FORM = """<form action="/search"><input name="q"></form>
<form method="post" action="/session"><h1>Log in</h1>
<input type="hidden" name="token" value="t&amp;1">
<input name="user"><input type="password" name="pw">
<button name="go" value="1">Go</button></form>"""
FIELDS = {"user": "${BOARD_USER}", "pw": "${BOARD_PASSWORD}"}
JOB = re.compile(r"/job/(\d+)")


def to(path, **headers):
    return Reply(status=302, headers={"Location": path, **headers})


class Club:
    """Puts a site's jobs behind a login. The first session ends after five of them."""

    def __init__(self, site, turn_away):
        self.logins, self.served, self.session, self.turn_away = [], 0, None, turn_away
        self.keys = {
            "seeds": [site.url("/jobs")],
            "login": {"url": site.url("/login"), "fields": FIELDS},
        }
        site.route("/login", FORM)
        site.route("/session", self.log_in)
        site.route("/home", "<p>Welcome</p>")
        site.route("/gate", to("/login"))
        site.route(JOB, self.job)

    def log_in(self, hit):
        self.logins.append(parse_qs(hit.body.decode()))
        self.session = f"s{len(self.logins)}"
        return to("/home", **{"Set-Cookie": f"sid={self.session}; HttpOnly"})

    def job(self, hit):
        if hit.cookies.get("sid") != self.session or (self.session == "s1" and self.served >= 5):
            return self.turn_away
        self.served += 1
        return f"<h1>Job {hit.match[1]}</h1>"


def titles(farm, name):
    return sorted(record["title"] for record in farm.records(name))


def test_the_example_logs_in_once_and_once_more_on_expiry(pair, name, board, example):
    site = board(jobs=80, latency=0.05)
    pair.start(name, **example("login.yaml", site))
    wait_for(lambda: len(site.hits) > 25, 60)
    assert site.logins == 1
    site.expire_sessions()
    status = pair.wait(name)
    assert titles(pair, name) == sorted(job["title"] for job in site.truth())
    assert (site.logins, status["warnings"]) == (2, [])
    assert pair.failures(name) == {}


@pytest.mark.parametrize(
    ("turn_away", "marks"),
    [
        (to("/login?next=/job"), {}),
        (to("/gate"), {}),
        (Reply("<h1>No</h1>", 401), {}),
        (FORM, {}),
        ("<h1 class='guest'>Members only</h1>", {"logged_out": ".guest"}),
        (Reply("<h1>请先登录</h1>".encode("gbk")), {"logged_out_text": "请先登录"}),
    ],
    ids=["redirect", "two redirects", "401", "form", "selector", "text"],
)
def test_each_sign_of_expiry_renews_once(pair, name, site, jobs, turn_away, marks):
    rules, club = jobs(20), Club(site, turn_away)
    club.keys["login"] |= marks
    pair.run(name, limits={"retries": 0}, **club.keys, **rules)
    assert titles(pair, name) == sorted(f"Job {n}" for n in range(20))
    assert (
        club.logins
        == [{"token": ["t&1"], "user": ["member"], "pw": ["open-sesame"], "go": ["1"]}] * 2
    )
    assert pair.failures(name) == {}


def test_a_wrong_password_is_sent_once(pair, name, board, example):
    site = board(jobs=5)
    keys = example("login.yaml", site, {"${BOARD_PASSWORD}": "${WRONG_PASSWORD}"})
    keys["seeds"] = [site.link(f"/members/jobs?page={n}") for n in range(1, 9)]
    status = pair.run(name, **keys)
    reason = "the login failed: the next page has no .logout; check the name and password"
    assert (status["records"], status["failures"]) == (0, 8)
    assert reason in status["warnings"]
    assert set(pair.failures(name).values()) == {reason}
    assert [hit.path for hit in site.hits] == ["/robots.txt", "/login", "/login"]


def test_a_refusal_that_looks_like_success_is_not_hammered(pair, name, site, jobs):
    rules, club = jobs(0), Club(site, to("/login"))
    club.served = 5
    site.route(JOB, to("/login"))
    club.keys["seeds"] = [site.url(f"/job/{n}") for n in range(30)]
    status = pair.run(name, limits={"retries": 0}, **club.keys, **rules)
    assert (status["records"], status["failures"]) == (0, 30)
    assert len(club.logins) <= 3


def test_cookies_stay_home_and_odd_links_do_no_harm(pair, name, site, jobs):
    rules, club = jobs(0), Club(site, to("/login"))
    links = ["/job/1", "/logout", "/login", "/admin", site.url("/elsewhere", host=2)]
    site.route("/jobs", "".join(f'<a class="job" href="{link}">x</a>' for link in links))
    site.route("/admin", to("/login"))
    site.route("/elsewhere", Reply("", 401))
    pair.run(name, limits={"retries": 1}, **club.keys, **rules)
    assert titles(pair, name) == ["Job 1"]
    assert pair.failures(name) == {
        site.url("/admin"): "the site asks for a login even after one",
        site.url("/elsewhere", host=2): "HTTP 401 Unauthorized",
    }
    assert len(club.logins) == 2
    assert "/logout" not in site.paths()
    assert [hit.cookies for hit in site.hits if hit.host == 2] == [{}, {}]


def test_a_cookie_that_the_site_replaces_reaches_the_other_node(pair, name, site, jobs):
    rules, club = jobs(30), Club(site, to("/login"))

    def job(hit):
        reply = club.job(hit)
        if club.served == 3 and club.session == "s1":
            club.session = "replaced"
            return Reply(reply, headers={"Set-Cookie": "sid=replaced; Path=/"})
        return reply

    site.route(JOB, job)
    pair.run(name, limits={"retries": 0, "per_host": 1}, **club.keys, **rules)
    assert (len(titles(pair, name)), len(club.logins)) == (30, 1)


def test_a_login_outlasts_a_hiccup_and_goes_through_the_proxy(pair, name, site, jobs, proxy):
    rules, club = jobs(3), Club(site, to("/login"))
    answers = iter([Reply("", 500)])
    site.route("/login", lambda _: next(answers, FORM))
    root = f"http://jobs.test:{site.port}"  # only the proxy resolves it
    login = {"url": f"{root}/login", "fields": FIELDS}
    pair.run(
        name, seeds=[f"{root}/jobs"], login=login, proxies=proxy("socks5").start().url, **rules
    )
    assert (len(titles(pair, name)), len(club.logins)) == (3, 1)


def test_a_node_that_dies_while_logging_in_is_replaced(farm, site, jobs):
    rules, club = jobs(3), Club(site, to("/login"))
    answers = iter([Reply(FORM, delay=120)])
    site.route("/login", lambda _: next(answers, FORM))
    settings = {"env": {"BOARD_USER": "a", "BOARD_PASSWORD": "b"}, "FOCUSCRAWL_LEASE_SECONDS": 4}
    first = farm.node(**settings)
    farm.start(**club.keys, **rules)
    wait_for(lambda: "/login" in site.paths(), 60)
    first.kill()
    farm.node(**settings)
    assert (farm.wait()["records"], len(club.logins)) == (3, 1)
