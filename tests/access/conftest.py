"""Two nodes serve all the tests of a module, each of which has a task of its own."""

import itertools
import os
import re
import shlex

import psutil
import pytest

from tests.support.deployment import ROOT, Deployment
from tests.support.proxies import LocalProxy, is_gone
from tests.support.servers import RedisServer, chromium
from tests.support.waiting import wait_for

SECRETS = {
    "BOARD_USER": "member",
    "BOARD_PASSWORD": "open-sesame",
    "WRONG_PASSWORD": "not-the-sesame",
    "PROXY_PASSWORD": "p@ss/w%41rd",
    "API_KEY": "key-of-the-node",
}
_numbers = itertools.count(1)


@pytest.fixture(scope="module")
def chromium_on_path(tmp_path_factory):
    """Where nodes look for it, also when it is Playwright's."""
    folder = tmp_path_factory.mktemp("bin")
    (folder / "chromium").write_text(f'#!/bin/sh\nexec {shlex.quote(str(chromium()))} "$@"\n')
    (folder / "chromium").chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(folder), prepend=os.pathsep)
        yield


@pytest.fixture(scope="module")
def pair(tmp_path_factory, chromium_on_path):
    redis = RedisServer(tmp_path_factory.mktemp("redis")).start()
    try:
        with Deployment(tmp_path_factory.mktemp("home"), redis.url) as farm:
            farm.cluster.join()
            farm.pair = farm.nodes(
                2,
                env=SECRETS,
                LOG_LEVEL="DEBUG",
                ROTATING_PROXY_BACKOFF_BASE=1,
                ROTATING_PROXY_BACKOFF_CAP=2,
                FOCUSCRAWL_BROWSER_PAGES=2,
                FOCUSCRAWL_BROWSER_LIFE_PAGES=8,
            )
            yield farm
            children = [c for n in farm.pair for c in psutil.Process(n.pid).children(True)]
            for node in farm.pair:
                node.terminate()
            for node in farm.pair:
                assert node.wait(60) == 0
                log = node.log()
                assert "Traceback" not in log
                assert not [word for word in ("sesame", "w%41rd", "w%2541rd") if word in log]
            wait_for(lambda: all(map(is_gone, children)), 60, "the browsers' end")
    finally:
        redis.kill()


@pytest.fixture
def name(pair):
    """Of this test's task, whose run doesn't outlast the test."""
    from focuscrawl.manager import control
    from focuscrawl.manager.status import latest_run

    task = f"task{next(_numbers)}"
    yield task
    if pair.cluster.ledger.runs.latest(task) and not latest_run(pair.cluster, task).ended:
        control.stop(pair.cluster, task)


@pytest.fixture
def proxy():
    """Makes proxies: `proxy("socks5").start()`."""
    made = []

    def make(scheme="http", user=None, password=None):
        made.append(LocalProxy(scheme, 11 + len(made), user, password))
        return made[-1]

    yield make
    for one in made:
        one.kill()


@pytest.fixture
def example(tmp_path):
    """The keys of an example's task, for a board on another port."""
    from focuscrawl.taskfile.files import parse_task

    def load(file, board, replace=None):
        text = (ROOT / "examples" / file).read_text("utf-8").replace(":8800", f":{board.port}")
        for old, new in (replace or {}).items():
            assert old in text
            text = text.replace(old, new)
        task, warnings = parse_task(text, file, tmp_path)
        assert not warnings
        return {key: value for key, value in task.dump().items() if key not in ("name", "limits")}

    return load


@pytest.fixture
def jobs(site):
    """Gives the site `/jobs` and `/job/N`, and returns the rules that read them."""

    def add(count):
        links = "".join(f'<a class="job" href="/job/{n}">Job {n}</a>' for n in range(count))
        site.route("/jobs", links)
        site.route(re.compile(r"/job/(\d+)"), lambda hit: f"<h1>Job {hit.match[1]}</h1>")
        return {"list": {"links": "a.job::attr(href)"}, "detail": {"fields": {"title": "h1::text"}}}

    return add
