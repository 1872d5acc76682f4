"""Writes tests/upgrade/released/ with the programs of release 0.1.0, commit 4640854.

    git worktree add ../released 4640854
    python -m venv ../released/.venv && ../released/.venv/bin/pip install ../released
    python -m tests.upgrade.make_dumps ../released/.venv [embedded] [servers] [shapes]

In `embedded` and `servers`, each task gets two whole runs. In its third, the processes are killed
with links done, leased and queued, and under split stages with pages that wait for the parser and
drafts for the filter. In `shapes`, each task of shapes.py gets one run.
"""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import zipfile
from contextlib import ExitStack
from pathlib import Path

import httpx
import redis

from focuscrawl.model.config import Config
from tests.support.servers import MongoServer, MysqlServer, RedisServer, free_port
from tests.support.site import Site
from tests.support.waiting import wait_for
from tests.upgrade import dumps, shapes
from tests.upgrade.boards import TASKS, Boards

TASK_FILES = {
    "inline": "seed_file: seeds.csv\n",
    "split": """\
seeds: {url}
stages: split
list: {{links: a.job, next: "a[rel=next]"}}
detail: {{fields: {{team: b.team}}}}
""",
}
LIMITS = "limits: {delay: 0, per_host: 3, timeout: 10m}\n"


class Release:
    """The released programs, on the given servers."""

    def __init__(self, venv, config, stack):
        self.bin, self.home, self.stack = venv / "bin", config.home, stack
        # Nodes are named after their machine.
        (self.home / "sitecustomize.py").write_text("import socket\nsocket.gethostname = 'n'.lower")
        self.env = os.environ | {
            "PYTHONPATH": str(self.home),
            "PYTHONDONTWRITEBYTECODE": "1",
            "SCRAPY_SETTINGS_MODULE": "focuscrawl.settings",
            "FOCUSCRAWL_HOME": str(self.home),
            "FOCUSCRAWL_REDIS_URL": config.redis_url,
            "FOCUSCRAWL_MONGO_URL": config.mongo_url or "",
            "FOCUSCRAWL_MYSQL_URL": config.mysql_url or "",
        }

    def spawn(self, program, *args):
        command = [self.bin / program, *args]
        process = subprocess.Popen(command, cwd=self.home, env=self.env, start_new_session=True)
        self.stack.callback(kill, process)
        return process

    def run(self, *args):
        assert self.spawn("focuscrawl", *args).wait() == 0


def kill(process):
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def crawl(release, boards, client):
    def count(task, stage, field):
        flag = (client.hget("focuscrawl:active", task) or b"").decode()
        return int(client.hget(f"{task}:{flag}:{stage}:info", field) or 0)

    def fetched(pages):
        wait_for(lambda: all(count(task, "crawler", "totalCnt") == pages for task in TASKS))

    def start_all():
        for task in TASKS:
            release.run("start", task)

    (release.home / "seeds.csv").write_text(f"Name,URL\nFernwood,{boards.url('inline', '/jobs')}\n")
    for task, text in TASK_FILES.items():
        text = f"name: {task}\n{text.format(url=boards.url(task, '/jobs'))}{LIMITS}"
        (release.home / "task.yaml").write_text(text)
        release.run("task", "add", "task.yaml")
    node = release.spawn("scrapy", "crawl", "jobsite", "-L", "WARNING")
    parser, filter_ = (release.spawn("focuscrawl", stage) for stage in ("parser", "filter"))
    for boards.day in (1, 2):
        start_all()
        for task in TASKS:
            release.run("wait", task)

    kill(filter_)
    boards.day = 3
    boards.allow(allowed := {"/jobs", "/job/1", "/job/5"})
    start_all()
    fetched(3)
    wait_for(lambda: count("split", "filter", "ref") and not count("split", "parser", "ref"))
    kill(parser)
    boards.allow(allowed | {"/job/7"})
    fetched(4)
    wait_for(lambda: len(client.keys("*:crawler:doing:*")) == 2)
    assert count("split", "parser", "ref")
    assert len(client.keys("*:crawler:todo:*")) >= 2
    kill(node)
    boards.allow(None)


def api_of(release):
    port = free_port()
    release.spawn("focuscrawl", "web", "--port", str(port))
    transport = httpx.HTTPTransport(retries=8)
    return httpx.Client(base_url=f"http://127.0.0.1:{port}", transport=transport, timeout=60)


def answers(release):
    """What the release's HTTP API says of everything stored."""
    said = {}
    with api_of(release) as client:

        def get(path):
            said[path] = client.get(path).raise_for_status().json()
            return said[path]

        for task in TASKS:
            get(top := f"/api/v1/tasks/{task}")
            for run in get(f"{top}/runs")["items"]:
                get(f"{top}/runs/{run['flag']}/failures")
            for record in get(f"{top}/records?status=all")["items"]:
                get(f"{top}/pages/{get(f'{top}/records/' + record['id'])['page_id']}")
    return said


def crawl_shapes(release):
    """Each task's records."""
    web, tasks = shapes.shapes()
    (release.home / "rows.py").write_text(shapes.FOCUS_SPIDER)
    with (release.home / "sitecustomize.py").open("a") as file:
        file.write("\n" + (shapes.NO_RESOLVER / "sitecustomize.py").read_text())
    release.env["CONTACTS"] = str(release.home / "contacts")
    with web.proxy() as proxy, api_of(release) as client:

        def ask(method, path, body=None):
            return client.request(method, f"/api/v1/tasks{path}", json=body).raise_for_status()

        for name, keys in tasks.items():
            ask("POST", "", {"yaml": json.dumps({"name": name, **shapes.with_proxy(keys, proxy)})})
        nodes = [release.spawn("focuscrawl", "node", spider) for spider in shapes.NODES]
        for name in tasks:
            ask("POST", f"/{name}/start")
        for name in tasks:
            wait_for(
                lambda name=name: ask("GET", f"/{name}/runs").json()["items"][0]["ended_at"], 300
            )
        for node in nodes:
            kill(node)
        return {name: ask("GET", f"/{name}/records?status=all").json()["items"] for name in tasks}


def write(name, venv, config):
    config.home.mkdir()
    with ExitStack() as stack:
        release = Release(venv, config, stack)
        if name == "shapes":
            said, files = crawl_shapes(release), dumps.dump(config)
        else:
            boards = Boards(stack.enter_context(Site()), name)
            crawl(release, boards, stack.enter_context(redis.Redis.from_url(config.redis_url)))
            files, said = dumps.dump(config), answers(release)
        files["answers.json"] = json.dumps(said, indent=1).encode()
    # Redis has the stores' labels, for its messages.
    files["redis.json"] = files["redis.json"].replace(bytes(config.home), b"HOME")
    own = [re.escape(bytes(path)) for path in (config.home.parent, venv.parent, Path.cwd())]
    own.append(rb"\b%b-\d" % re.escape(socket.gethostname().encode()))
    dumps.FOLDER.mkdir(exist_ok=True)
    with zipfile.ZipFile(dumps.FOLDER / f"{name}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file, data in files.items():
            assert not re.search(b"|".join(own), data), f"{file} names this machine"
            archive.writestr(file, data)


def main(venv, names):
    for name in names or ("embedded", "servers", "shapes"):
        with tempfile.TemporaryDirectory() as temporary, ExitStack() as stack:
            folder = Path(temporary)
            urls = [stack.enter_context(RedisServer(folder / "redis")).url]
            if name == "servers":
                mongo = stack.enter_context(MongoServer(folder / "mongo"))
                mysql = stack.enter_context(MysqlServer(folder / "mysql"))
                mysql.execute("CREATE DATABASE released")
                urls += mongo.database_url("released"), mysql.database_url("released")
            write(name, venv, Config(folder / name, *urls))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), sys.argv[2:])
