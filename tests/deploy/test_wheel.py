"""The built package, away from the checkout and with no server configured."""

import json
import os
import signal
import sys
import zipfile
from collections import Counter

from tests.deploy.installing import copy_project, environment_without_focuscrawl, processes_of, run
from tests.support.deployment import Deployment
from tests.support.waiting import wait_for


def test_the_wheel_crawls_stops_on_ctrl_c_and_resumes(tmp_path, board):
    source, home, desk = copy_project(tmp_path / "source"), tmp_path / "home", tmp_path / "desk"
    files = {str(f.relative_to(source)) for f in (source / "focuscrawl").rglob("*") if f.is_file()}
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=source)
    [wheel] = (source / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if "dist-info" not in name} == files

    for folder in (home, desk):
        folder.mkdir()
    python = environment_without_focuscrawl(tmp_path / "venv")
    run(python, "-c", "import focuscrawl", cwd=desk, expect=1)
    run(python, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile", wheel, cwd=desk)

    site = board(jobs=120, latency=0.1)
    command = [python.with_name("focuscrawl"), "crawl", site.url, "--delay", 0, "-o", "jobs.jsonl"]
    with Deployment(home) as machine:
        first = machine.spawn(*command, cwd=desk, env={"PYTHONPATH": ""})
        wait_for(lambda: len(site.hits) > 30 or first.poll() is not None, 120)
        assert len(processes_of(home)) >= 4  # itself, a node, Redis and its keeper
        os.killpg(first.pid, signal.SIGINT)  # as a terminal does
        assert first.wait(60) == 130
        assert processes_of(home) == []
        assert "the same command resumes" in first.log()
        assert "Traceback" not in first.log() + next(home.glob("logs/*.log")).read_text()
        assert len(site.hits) < 120

        second = machine.spawn(*command, cwd=desk, env={"PYTHONPATH": ""})
        assert second.wait(150) == 0
        assert "Resuming" in second.log()
        assert processes_of(home) == []

    records = map(json.loads, (desk / "jobs.jsonl").read_text().splitlines())
    facts = ("url", "title", "company", "location", "salary_min", "salary_max")
    assert sorted([record[name] for name in facts] for record in records) == sorted(
        [job[name] for name in facts] for job in site.truth()
    )
    fetches = Counter(hit.path for hit in site.hits if hit.status != 503)
    assert sum(fetches.values()) - len(fetches) <= 4  # only what was cut off in flight
