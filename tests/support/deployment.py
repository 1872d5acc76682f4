"""A cluster for a test: real processes on real servers, steered from the test's own process.

    def test_it(farm, site):
        farm.node()
        status = farm.run(seeds=[site.url("/jobs")])
        assert farm.records() == ...

A task is named "t" and has no delay, unless the test says otherwise.
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

from focuscrawl.manager import control, failures
from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.status import latest_run, status_of
from focuscrawl.model.config import Config
from focuscrawl.stores.pages import Query
from focuscrawl.taskfile.files import task_from
from tests.support.waiting import wait_for

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent


class Deployment:
    def __init__(self, home, redis_url=None, mongo_url=None, mysql_url=None, show_logs=True):
        self.config = Config(Path(home), redis_url, mongo_url, mysql_url)
        self.env = os.environ | {
            "FOCUSCRAWL_HOME": str(home),
            "FOCUSCRAWL_REDIS_URL": redis_url or "",
            "FOCUSCRAWL_MONGO_URL": mongo_url or "",
            "FOCUSCRAWL_MYSQL_URL": mysql_url or "",
        }
        self.cluster = Cluster(self.config)
        self.processes, self.show_logs = [], show_logs

    @property
    def redis(self):
        return self.cluster.scripts.client

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            if self.show_logs:  # pytest prints them only for a test that failed
                print(f"--- {' '.join(map(str, process.args[1:]))}\n{process.log()[-4000:]}")
        self.cluster.close()

    # Processes.

    def spawn(self, program, *args, cwd=ROOT, env=None):
        """Start a program of this environment. Its `.log()` is what it has printed so far."""
        file = self.config.home / f"process-{len(self.processes)}.log"
        with file.open("wb") as log:
            process = subprocess.Popen(
                [BIN / program, *map(str, args)],
                cwd=cwd,
                env=self.env | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        process.log = lambda: file.read_text(errors="replace")
        self.processes.append(process)
        return process

    def node(self, spider="jobsite", *, cwd=ROOT, env=None, **settings):
        """`scrapy crawl`, with keywords as Scrapy settings. Returns once it serves."""
        return self.nodes(1, spider, cwd=cwd, env=env, **settings)[0]

    def nodes(self, count, spider="jobsite", *, cwd=ROOT, env=None, **settings):
        options = [part for pair in settings.items() for part in ("-s", "{}={}".format(*pair))]
        started = [
            self.spawn("scrapy", "crawl", spider, *options, cwd=cwd, env=env) for _ in range(count)
        ]
        return [self.until_serving(process) for process in started]

    def worker(self, stage, *args, env=None):
        return self.until_serving(self.spawn("focuscrawl", stage, *args, env=env))

    def until_serving(self, process):
        def serving():
            assert process.poll() is None, process.log()
            return any(f"-{process.pid}-" in n["name"] for n in self.cluster.members.nodes())

        wait_for(serving, 90, "a heartbeat")
        return process

    def cli(self, *args, expect=0, cwd=None, stdin="", env=None):
        done = subprocess.run(
            [BIN / "focuscrawl", *map(str, args)],
            cwd=cwd or self.config.home,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            text=True,
            timeout=150,
            check=False,
        )
        assert done.returncode == expect, done.stdout[-2000:] + done.stderr[-4000:]
        assert "Traceback" not in done.stderr, done.stderr
        return done

    # Tasks.

    def add(self, name="t", **keys):
        keys["limits"] = {"delay": 0} | keys.get("limits", {})
        task = task_from({"name": name, **keys}, "the test")
        control.add_task(self.cluster, task)
        return task

    def start(self, name="t", **keys):
        """With keys, it adds the task first."""
        if keys:
            self.add(name, **keys)
        return control.start(self.cluster, name)[0]

    def run(self, name="t", timeout=90, **keys):
        """Start a run, and return its status when it has ended."""
        return self.wait(name, timeout, after=self.start(name, **keys).flag - 1)

    def wait(self, name="t", timeout=90, after=0):
        """For the end of a run whose flag is past `after`."""

        def ended():
            status = self.status(name)
            return status and status["flag"] > after and status["ended_at"] and status

        return wait_for(ended, timeout, f"the end of {name}")

    def status(self, name="t"):
        return status_of(self.cluster, name)

    def records(self, name="t", **query):
        return sorted(self.cluster.pages.records(Query(name, **query)), key=lambda r: r["url"])

    def failures(self, name="t"):
        """URL -> reason."""
        notes = failures.failures(self.cluster, latest_run(self.cluster, name))
        return {f["url"]: f["reason"] for f in (failures.describe_failure(n) for _, n in notes)}

    def why(self, url, name="t"):
        return failures.why(self.cluster, name, url)["outcome"]
