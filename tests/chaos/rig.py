"""What every fault scenario has: a board, a cluster on a Redis of its own, and the verdict."""

import asyncio
import random
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass

import psutil

from focuscrawl.demo.board import TASK_RULES, Board
from focuscrawl.frontier.keys import key
from focuscrawl.frontier.leases import LEASE_SECONDS
from focuscrawl.model.errors import UnavailableError
from focuscrawl.model.run import STAGES
from focuscrawl.stages.watchdog import DEFAULT_SECONDS
from tests.support.deployment import Deployment
from tests.support.servers import RedisServer
from tests.support.waiting import wait_for

SCENARIOS = {}


def scenario(function):
    """The first line of its docstring names it in the table."""
    SCENARIOS[function.__name__] = function
    return function


@dataclass(frozen=True)
class Scale:
    long: bool
    jobs: int
    hosts: int
    latency: float
    nodes: int
    lease: float
    parse: float
    patience: float  # seconds for any one wait


QUICK = Scale(False, 120, 2, 0.08, nodes=1, lease=2, parse=2, patience=300)
LONG = Scale(True, 2000, 4, 0.2, nodes=2, lease=LEASE_SECONDS, parse=DEFAULT_SECONDS, patience=1800)


class HeldBoard(Board):
    """It keeps back one job, so that no run can end before its fault, however busy the machine."""

    held_path = None

    async def _record(self, request, handler):
        response = await super()._record(request, handler)
        while request.path == self.held_path:
            await asyncio.sleep(0.02)
        return response


@dataclass
class Report:
    jobs: int
    records: int = 0
    twice: int = 0
    total: int = 0
    failed: int = 0
    resumed: float | None = None
    caught_up: float | None = None
    peak_mb: float = 0


class Rig:
    def __init__(self, folder, scale, seed, mongo_url=None, mysql_url=None):
        """Without the URLs, the stores are SQLite, unless the scenario brings its own."""
        self.folder, self.scale, self.random = folder, scale, random.Random(seed)
        self.stores = {"mongo_url": mongo_url, "mysql_url": mysql_url}
        self.report = Report(scale.jobs)
        self.cleanup = ExitStack()
        self.board = self.cleanup.enter_context(HeldBoard(scale.jobs, scale.hosts, scale.latency))
        self.board.held_path = "/job/" + self.board.truth()[-1]["url"].rpartition("/")[2]
        self.spared = []  # processes that must be up at the end
        self.task = "t"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cleanup.close()

    def pick(self, quick, long):
        return long if self.scale.long else quick

    def wait_for(self, condition, what):
        """A server that is away counts as "not yet"."""

        def attempt():
            with suppress(UnavailableError):
                return condition()

        return wait_for(attempt, self.scale.patience, what)

    # Setting up.

    def server(self, kind, name, *args):
        server = kind(self.folder / name, None, *args)
        self.cleanup.callback(server.kill)
        return server.start()

    def deploy(self, redis_url=None, *, lease=None, **stores):
        if not redis_url:
            self.redis_server = self.server(RedisServer, "redis")
            redis_url = self.redis_server.url
        home = self.folder / "home"
        home.mkdir()
        self.farm = self.cleanup.enter_context(Deployment(home, redis_url, **self.stores | stores))
        self.runs = self.farm.cluster.runs
        if not self.scale.long:
            self.farm.env["FOCUSCRAWL_LEASE_SECONDS"] = str(lease or self.scale.lease)
        over = threading.Event()
        threading.Thread(target=self._watch_memory, args=[over], daemon=True).start()
        self.cleanup.callback(over.set)
        self.cleanup.callback(self._end_children)

    def _children(self):
        for process in list(self.farm.processes):
            if process.poll() is None:
                with suppress(psutil.Error):
                    yield from psutil.Process(process.pid).children()

    def _end_children(self):
        for child in list(self._children()):
            with suppress(psutil.Error):
                child.parent().kill()  # or it would start another
                child.kill()

    def _watch_memory(self, over):
        while not over.wait(0.5):
            pids = [process.pid for process in self.farm.processes if process.poll() is None]
            for pid in [*pids, *(child.pid for child in self._children())]:
                with suppress(psutil.Error):
                    size = psutil.Process(pid).memory_info().rss / 2**20
                    self.report.peak_mb = max(self.report.peak_mb, size)

    def spawn(self, role):
        """A node, parser, filter or manager."""
        if role == "node":
            process = self.farm.spawn("scrapy", "crawl", "jobsite", "-s", "DOWNLOAD_DELAY=0")
        else:
            process = self.farm.spawn("focuscrawl", role)
        process.role = role
        self.spared.append(process)
        return process

    def up(self, *roles):
        """Returns once they all serve."""
        started = [self.spawn(role) for role in roles or ["node"] * self.scale.nodes]
        for process in started:
            if process.role == "manager":
                self.wait_for(lambda log=process.log: "is running" in log(), "the manager")
            else:
                self.farm.until_serving(process)
        return started

    def add(self, **keys):
        # The held page must outlast any outage.
        self.farm.add(**TASK_RULES | {"limits": {"timeout": 3600}} | keys)

    def start(self, **keys):
        self.add(seeds=self.board.urls, **keys)
        self.farm.start()

    def crawl(self, *roles, **keys):
        """Start the processes and a run, and return them at a random moment early in it."""
        started = self.up(*roles)
        self.start(**keys)
        self.until(0.15, 0.4)
        return started

    def kill(self, *processes):
        for process in processes:
            process.kill()
        for process in processes:
            process.wait()
            self.spared.remove(process)

    # Looking at the run, in Redis alone.

    def done(self, stages=("crawler",)):
        run = self.runs.active_run(self.task)
        counters = run and self.runs.counters(run)
        return sum(getattr(counters, stage)["totalCnt"] for stage in stages) if counters else 0

    def until(self, least, most=None):
        """Until a random share of the pages, between the two, is done."""
        pages = self.random.uniform(least, most or least) * self.scale.jobs
        self.wait_for(lambda: self.done() >= pages, f"{pages:.0f} pages")

    def leases(self, process=None):
        """The run's tokens, or those of one process."""
        run = self.runs.active_run(self.task)
        with self.runs.redis() as client:
            sets = [client.zrange(key("leases", run=run, stage=stage), 0, -1) for stage in STAGES]
        mark = f"-{process.pid}-" if process else ""
        return {token for tokens in sets for token in tokens if mark in token.decode()}

    def says(self, words):
        """Wait until `status` gives this as a reason for waiting."""
        self.wait_for(lambda: words in " ".join(self.farm.status(self.task)["warnings"]), words)

    # The verdict.

    def recover(self):
        """Call it when the fault is over. It lets the run end, and times the way back."""
        began, self.board.held_path = time.monotonic(), None
        old, before = self.wait_for(lambda: (self.leases(), self.done(STAGES)), "Redis")
        report = self.report

        def look():
            over = self.farm.status(self.task)["state"] == "finished"
            seconds = time.monotonic() - began
            if report.resumed is None and (over or self.done(STAGES) > before):
                report.resumed = seconds
            if report.resumed is not None and (over or not old & self.leases()):
                report.caught_up = seconds
            return report.caught_up

        self.wait_for(look, "the work to resume")

    def ended(self):
        self.board.held_path = None

        def finished():
            status = self.farm.status(self.task)
            return status and status["state"] == "finished" and status

        return self.wait_for(finished, "the run's end")

    def check_records(self, names=None, but=()):
        truth = [job for job in self.board.truth() if job["url"] not in but]
        truth = [{name: job[name] for name in names or job} for job in truth]
        records = self.wait_for(lambda: self.farm.records(self.task), "the records")
        found = [{name: record[name] for name in truth[0]} for record in records]
        assert found == sorted(truth, key=lambda job: job["url"])
        return len(found)

    def verify(self, names=None, poisoned=()):
        """The promise. `poisoned` are the URLs that must fail, beside the board's dead link."""
        status, report = self.ended(), self.report
        report.records = self.check_records(names, poisoned)
        assert set(self.farm.failures(self.task)) == {self.board.dead_url, *poisoned}

        hits = [hit for hit in self.board.hits if hit.path != "/robots.txt" and hit.status != 503]
        fetches = Counter((hit.host, hit.path) for hit in hits)
        report.twice = sum(count > 1 for count in fetches.values())
        crawler, parser, filter_ = (status[stage] for stage in STAGES)
        report.total, report.failed = crawler["totalCnt"], status["failures"]
        assert (report.total, report.failed) == (len(fetches), 1 + len(poisoned))
        assert status["records"] == report.records
        # A successor is told that some pages are unchanged, and doesn't read those again.
        read = crawler["totalCnt"] - crawler["failCnt"] - status["unchanged"]
        assert parser["totalCnt"] == read
        assert filter_["totalCnt"] == report.records - status["unchanged"]
        assert (crawler["ref"], parser["ref"], filter_["ref"]) == (0, 0, 0)
        assert (crawler["status"], parser["crawlerStatus"], filter_["parserStatus"]) == (2, 2, 2)
        assert crawler["remainThreadCnt"] == crawler["maxThreadCnt"]

        assert [process.args for process in self.spared if process.poll() is not None] == []
        for process in self.spared:
            assert poisoned or "Traceback" not in process.log(), process.log()
        return status
