"""Every platform's mock, crawled by a real node. A loopback proxy answers for all the hosts."""

import itertools
from pathlib import Path
from types import SimpleNamespace

import pytest

from focuscrawl.manager.sources.report import lines
from tests.extract.boards.internet import Internet
from tests.extract.boards.vendors import CLOSED, JOBS, PLATFORMS, redirect, ukg
from tests.support.deployment import Deployment
from tests.support.servers import RedisServer
from tests.support.site import Reply

NO_RESOLVER = Path(__file__).parents[2] / "safety/network"
# What becomes of each API between the two runs.
FAULTS = {
    "ashby": {"jobs": {"moved": True}},
    "greenhouse": Reply("", 403),
    "jazzhr": Reply("", 410),
    "lever": Reply("", 500),
    "personio": Reply("", 404),
    "recruitee": Reply("", 401),
    "workday": Reply("", 403),
}


def refused(web, name):
    """A board none of whose pages may be had."""
    own = Internet()
    board = PLATFORMS[name](own, "refused", JOBS)
    web.routes[:0] = [
        (pattern, Reply("", 403)) for pattern, _ in own.routes if "refused" in pattern.pattern
    ]
    web.route(board.list, Reply("", 403))
    return board.seed


def special_cases(web):
    seeds = {}
    rules = "User-agent: *\nDisallow: /\nAllow: */JobBoard/\nDisallow: */JobBoardView\n"
    web.route("recruiting.ultipro.com/robots.txt", rules)
    seeds["featured"] = ukg(web, "acme", JOBS, "recruiting.ultipro.com").seed

    seeds["forbidden"] = PLATFORMS["pinpoint"](web, "shut", JOBS).seed
    web.route("shut.pinpointhq.com/robots.txt", "User-agent: *\nDisallow: /\n")

    seeds["forbidden api"] = PLATFORMS["recruitee"](web, "shy", JOBS).seed
    web.route("shy.recruitee.com/robots.txt", "User-agent: *\nDisallow: /api/\n")

    board = PLATFORMS["workday"](web, "bouncing", JOBS)
    answer = next(answer for pattern, answer in web.routes if pattern.fullmatch(board.list))
    bounce = Reply("", 303, {"Location": f"https://{board.list}"})
    turns = itertools.cycle([bounce, None, bounce, bounce, None])
    web.route(board.list, lambda request: next(turns) or answer(request))
    seeds["bouncing"] = board.seed

    web.route("unknown.bamboohr.com/careers/list", redirect("https://www.bamboohr.com/"))
    web.route("www.bamboohr.com/", "<html><h1>HR software</h1><a href='/careers'>Careers</a>")
    seeds["unknown"] = "https://unknown.bamboohr.com/careers"

    frame = f'<iframe src="{PLATFORMS["icims"](web, "framed", JOBS).seed}"></iframe>'
    web.route("framed.test/careers", f"<html><h1>Careers</h1>{frame}")
    seeds["shell"] = PLATFORMS["greenhouse"](web, "shell", JOBS).seed
    web.route("boards-api.greenhouse.io/v1/boards/shell/jobs", Reply("", 403))
    web.route("job-boards.greenhouse.io/shell/jobs/*", "<html><div id='app'></div>")

    seeds["misspelt"] = "https://careers.smartrecruiters.com/nobody"
    return seeds | {"framed": "https://framed.test/careers"}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    web, home = Internet(), tmp_path_factory.mktemp("home")
    full = {name: add(web, "acme", [*JOBS, CLOSED]) for name, add in PLATFORMS.items()}
    seeds = {(name, "full"): board.seed for name, board in full.items()}
    seeds |= {(name, "empty"): add(web, "empty", []).seed for name, add in PLATFORMS.items()}
    seeds |= {(name, "refused"): refused(web, name) for name in PLATFORMS}
    seeds |= special_cases(web)
    env = {"PYTHONPATH": str(NO_RESOLVER), "CONTACTS": str(home / "contacts")}
    redis = RedisServer(tmp_path_factory.mktemp("redis")).start()
    try:
        with web.proxy() as proxy, Deployment(home, redis.url) as farm:
            farm.node(env=env)
            task = {"proxies": [proxy.url("")], "verify_tls": False}
            task["limits"] = {"retries": 1}

            def result(name):
                reports = {one["source"]: one for one in lines(farm.cluster, name)}
                return SimpleNamespace(reports=reports, records=farm.records(name))

            farm.start("t", seeds=list(seeds.values()), **task)
            farm.run("u", seeds=[full[name].seed for name in FAULTS], **task)
            farm.wait("t")
            first, before = result("t"), result("u")
            for name, fault in FAULTS.items():
                web.route(full[name].list, fault)
            farm.run("u")
            yield SimpleNamespace(
                boards=full,
                report=lambda key: first.reports[seeds[key]],
                records=lambda key: [r for r in first.records if r["source"] == seeds[key]],
                before=before,
                after=result("u"),
                warnings=farm.status("t")["warnings"],
                asked=web.asked,
                contacts=(home / "contacts").read_text().split(),
            )
    finally:
        redis.kill()


@pytest.mark.parametrize("name", PLATFORMS)
def test_a_board_is_read_to_its_end_without_its_closed_job(crawled, name):
    report, records = crawled.report((name, "full")), crawled.records((name, "full"))
    assert (report["outcome"], report["way"]) == ("complete", "hosted board"), report
    assert [(r["url"], r["title"], r["salary_max"]) for r in records] == [
        (crawled.boards[name].job.format(n), f"Cook {n}", 50000) for n in JOBS
    ]


@pytest.mark.parametrize("name", PLATFORMS)
def test_an_empty_board_has_no_openings(crawled, name):
    assert crawled.report((name, "empty"))["outcome"] == "no_openings"


@pytest.mark.parametrize("name", PLATFORMS)
def test_a_board_that_refuses_is_blocked(crawled, name):
    report = crawled.report((name, "refused"))
    assert report["outcome"] == "blocked", report


@pytest.mark.parametrize(
    ("case", "outcome", "records"),
    [
        ("featured", "partial", 1),
        ("forbidden", "robots", 0),
        ("forbidden api", "complete", 3),
        ("bouncing", "complete", 3),
        ("unknown", "nothing_found", 0),
        ("framed", "complete", 3),
        ("shell", "blocked", 0),
        ("misspelt", "unreachable", 0),
    ],
)
def test_special_cases(crawled, case, outcome, records):
    report = crawled.report(case)
    assert (report["outcome"], report["records"]) == (outcome, records), report


def test_nothing_forbidden_is_asked_for(crawled):
    forbidden = ("recruiting.ultipro.com/acme/JobBoard/5ac0ffee-0000/JobBoardView", "//shut.")
    forbidden += ("shy.recruitee.com/api", "api.smartrecruiters.com/v1")
    asked = [url for url in crawled.asked if not url.endswith("/robots.txt")]
    assert [url for url in asked if any(part in url for part in forbidden)] == []


@pytest.mark.parametrize("name", FAULTS)
def test_records_keep_their_ids_when_the_public_pages_take_over(crawled, name):
    seed = crawled.boards[name].seed
    before, after = (
        {(r["id"], r["status"]) for r in run.records if r["source"] == seed}
        for run in (crawled.before, crawled.after)
    )
    assert len(before) == len(JOBS)
    assert after == before
    report = crawled.after.reports[seed]
    assert report["outcome"] == "complete", report
    assert "so its public pages were read" in " ".join(report["notes"])


def test_an_api_that_others_stood_in_for_gives_no_warning(crawled):
    assert not [text for text in crawled.warnings if "api.smartrecruiters.com" in text]


def test_the_node_met_only_loopback(crawled):
    assert {contact.partition(":")[0] for contact in crawled.contacts} <= {"127.0.0.1", "localhost"}
