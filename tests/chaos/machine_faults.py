"""Faults of the machine, and of how a cluster was put together."""

import json
import shutil
import subprocess
from pathlib import Path

from tests.chaos.rig import scenario
from tests.support.deployment import BIN, Deployment
from tests.support.servers import RedisServer


@scenario
def second_redis(rig):
    """A second Redis on the same ledger, and then in place of the first"""
    rig.deploy()
    rig.crawl()
    config, second = rig.farm.config, rig.server(RedisServer, "second")
    with Deployment(config.home, second.url, config.mongo_url, config.mysql_url) as other:
        assert "on another Redis" in other.cli("start", "t", expect=1).stderr
        assert "on another Redis" in other.cli("doctor", expect=1).stdout
    [run] = rig.farm.cluster.ledger.runs.recent("t", 5)
    assert not run.ended

    rig.redis_server.kill()
    shutil.rmtree(rig.redis_server.folder / "appendonlydir")
    rig.redis_server.start()
    rig.wait_for(lambda: rig.farm.cluster.ledger.runs.get(run.id).ended, "the loss to be seen")
    rig.recover()
    rig.verify()


@scenario
def full_disk(rig):
    """The disk of a `crawl` fills up"""
    disk = rig.folder / "disk"
    disk.mkdir()
    # A small disk of its own, which only commands in this namespace see. It needs no privilege.
    mount = 'mount -t tmpfs -o size=200m tmpfs "$0" && echo ready && exec cat'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    holder = subprocess.Popen(["unshare", "-rm", "sh", "-c", mount, disk], **pipes)
    rig.cleanup.enter_context(holder)
    assert holder.stdout.readline() == b"ready\n", "this needs user namespaces"
    farm = rig.cleanup.enter_context(Deployment(rig.folder))
    enter = [shutil.which("nsenter"), "-t", holder.pid, "-U", "-m", "--preserve-credentials"]

    def command(*args):
        env = {"FOCUSCRAWL_HOME": str(disk / "home")}
        return farm.spawn(*enter, BIN / "focuscrawl", *args, env=env)

    def ends(process, status):
        assert process.wait(rig.scale.patience) == status, process.log()
        assert "Traceback" not in process.log(), process.log()
        return process.log()

    task = rig.folder / "t.yaml"
    task.write_text(json.dumps({"name": "t", "seeds": rig.board.urls, "limits": {"delay": 0}}))
    crawl = command("crawl", task)
    rig.wait_for(lambda: len(rig.board.hits) > rig.scale.jobs / 3 or crawl.poll(), "some pages")
    filler = Path(f"/proc/{holder.pid}/root{disk}/filler")
    subprocess.run(
        ["dd", "if=/dev/zero", f"of={filler}", "bs=4k"], capture_output=True, check=False
    )
    assert "is full" in ends(crawl, 1)
    with filler.open("ab", buffering=0) as file:  # again, as the crawl has freed its own files
        subprocess.run(["cat", "/dev/zero"], stdout=file, stderr=subprocess.DEVNULL, check=False)
    assert "is full" in ends(command("status", "t"), 1)

    filler.unlink()
    rig.board.held_path = None
    assert "Resuming" in ends(command("crawl", task, "-o", rig.folder / "jobs.jsonl"), 0)
    found = [json.loads(line)["url"] for line in (rig.folder / "jobs.jsonl").open()]
    assert sorted(found) == sorted(job["url"] for job in rig.board.truth())
    rig.report.records = len(found)
