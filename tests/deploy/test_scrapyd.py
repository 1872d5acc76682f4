"""The egg on a real scrapyd, whose own environment doesn't have focuscrawl."""

import shutil
import zipfile
from collections import Counter
from contextlib import suppress

import httpx
import psutil

from tests.deploy.installing import (
    DEPLOY,
    copy_project,
    environment_without_focuscrawl,
    processes_of,
    run,
)
from tests.support.deployment import BIN, Deployment
from tests.support.servers import free_port
from tests.support.waiting import wait_for

LOGIN = {"SCRAPYD_USERNAME": "deploy", "SCRAPYD_PASSWORD": "for-this-test"}
READ_BOARDS = """
from focuscrawl.extract import boards
from focuscrawl.extract.boards import catalog
print(boards.__file__, len([catalog.board_named(name) for name in catalog.entries()]))
"""


class Scrapyd:
    def __init__(self, machine, python, folder):
        folder.mkdir()
        shutil.copy(DEPLOY / "scrapyd.conf", folder)
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}/"
        env = LOGIN | {"SCRAPYD_HTTP_PORT": str(self.port), "PYTHONPATH": ""}
        self.process = machine.spawn(python, "-m", "scrapyd", "--pidfile=", cwd=folder, env=env)
        wait_for(self._answers, 120, "scrapyd")

    def _answers(self):
        assert self.process.poll() is None, self.process.log()
        with suppress(httpx.TransportError):
            return self.get("daemonstatus.json")

    def get(self, path):
        return httpx.get(self.url + path, auth=(*LOGIN.values(),), timeout=120).json()

    def post(self, path, **form):
        form["project"] = "focuscrawl"
        reply = httpx.post(self.url + path, data=form, auth=(*LOGIN.values(),), timeout=120).json()
        assert reply["status"] == "ok", reply
        return reply

    def schedule(self):
        return self.post("schedule.json", spider="jobsite", setting="DOWNLOAD_DELAY=0")["jobid"]

    def cancel(self, job):
        """Returns its log."""
        assert self.post("cancel.json", job=job)["prevstate"] == "running"
        wait_for(lambda: self.get(f"status.json?job={job}")["currstate"] == "finished", 60)
        return (self.folder / f"logs/focuscrawl/jobsite/{job}.log").read_text()


def test_the_egg_crawls_and_a_cancel_loses_nothing(tmp_path, board):
    source, home = copy_project(tmp_path / "source"), tmp_path / "home"
    home.mkdir()
    python = environment_without_focuscrawl(tmp_path / "venv")
    run(python, "-c", "import focuscrawl", cwd=home, expect=1)
    site = board(jobs=120, latency=0.1)

    with Deployment(home) as machine:
        scrapyd = Scrapyd(machine, python, tmp_path / "scrapyd")
        listening = psutil.Process(scrapyd.process.pid).net_connections()
        assert {link.laddr.ip for link in listening} == {"127.0.0.1"}
        assert httpx.get(scrapyd.url + "daemonstatus.json").status_code == 401

        config = (source / "scrapy.cfg").read_text().replace(":6800/", f":{scrapyd.port}/")
        login = "username = {}\npassword = {}\n".format(*LOGIN.values())
        (source / "scrapy.cfg").write_text(config + login)
        assert '"status": "ok"' in run(BIN / "scrapyd-deploy", cwd=source).stdout
        [egg] = scrapyd.folder.glob("eggs/focuscrawl/*.egg")
        assert zipfile.is_zipfile(egg)
        boards = len(list(source.glob("focuscrawl/extract/boards/platforms/*.yaml")))
        assert boards
        said = run(python, "-c", READ_BOARDS, cwd=home, env={"PYTHONPATH": str(egg)}).stdout
        assert said.startswith(str(egg))
        assert said.endswith(f" {boards}\n")

        # Nothing else has touched the home, so this Redis is started by the keeper in the egg.
        job = scrapyd.schedule()
        wait_for((home / "redis/redis.sock").exists, 120, "the node's Redis")
        wait_for(machine.cluster.members.nodes, 120, "the node")
        machine.redis.lpush("jobsite:start_urls", site.url)
        wait_for(lambda: len(site.hits) > 30, 120)
        log = scrapyd.cancel(job)
        assert "Spider closed (shutdown)" in log
        assert "Traceback" not in log
        run_id = machine.cluster.runs.active_run("jobsite")
        assert machine.cluster.runs.leased(run_id) == 0  # handed back, not left to expire
        assert 0 < len(machine.records("jobsite")) < 120

        job = scrapyd.schedule()
        status = machine.wait("jobsite", 150)
        scrapyd.cancel(job)
        assert (status["flag"], status["records"], status["queued"]) == (run_id.flag, 120, 0)
        assert [(r["url"], r["title"]) for r in machine.records("jobsite")] == sorted(
            (job["url"], job["title"]) for job in site.truth()
        )
        fetches = Counter(hit.path for hit in site.hits if hit.status != 503)
        assert sum(fetches.values()) - len(fetches) <= 4  # only what was cut off in flight
    wait_for(lambda: not processes_of(home), 60, "every process to end")
