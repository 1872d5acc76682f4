"""Pages that crash or hang whatever reads them."""

import json
from pathlib import Path

from focuscrawl.demo.board import TASK_RULES
from tests.chaos.rig import scenario

SPIDER = Path(__file__).with_name("poisoned_spider.py")
INTERRUPTED = ("python_loop", "regex")
DEADLY = ("crash", "c_deadlock")  # each costs three processes, so the quick form has just one


def poison(rig, *kinds):
    """Neighbours on the board, so that they and innocent pages are in hand together."""
    first = rig.random.randrange(4, 12)
    urls = [job["url"] for job in rig.board.truth()[first:]]
    poisoned = dict(zip(urls, kinds, strict=False))
    env = {"POISON": json.dumps(poisoned)}
    if not rig.scale.long:
        env["FOCUSCRAWL_PARSE_SECONDS"] = str(rig.scale.parse)
    rig.board.held_path = None
    return poisoned, env


def start(rig, **keys):
    rig.farm.start(seeds=rig.board.urls, spider="poisoned", list=TASK_RULES["list"], **keys)


def verify(rig, poisoned):
    rig.verify(("url", "title"), poisoned)
    reasons = rig.farm.failures()
    for url, kind in poisoned.items():
        words = "took more than" if kind in INTERRUPTED else "crashed or hung"
        # On a busy machine, a regex can hold up the heartbeat for longer than a short lease.
        assert words in reasons[url] or (kind == "regex" and not rig.scale.long)


@scenario
def poison_inline(rig):
    """Four pages that crash a node, or hang it in Python, a regex and C"""
    rig.deploy()
    # At the default limit, a loop would burn three minutes of CPU.
    poisoned, env = poison(rig, *rig.pick(["c_loop"], DEADLY), *INTERRUPTED)
    rig.spared.append(rig.farm.spawn("focuscrawl", "node", SPIDER, env=env))
    rig.spawn("manager")  # so that leases are taken back while the node restarts
    start(rig)
    verify(rig, poisoned)


@scenario
def poison_split(rig):
    """Four pages that crash a parser, or hang it in Python, a regex and C"""
    rig.deploy()
    poisoned, env = poison(rig, *rig.pick(["crash"], DEADLY), *INTERRUPTED)
    rig.spared.append(rig.farm.spawn("focuscrawl", "node", SPIDER, env={"POISON": env["POISON"]}))
    rig.spawn("filter")
    start(rig, stages="split")
    parser = None

    def supervise():
        nonlocal parser
        if parser is None or parser.poll() is not None:
            parser = rig.farm.spawn("focuscrawl", "parser", SPIDER, env=env)
        return rig.farm.status()["ended_at"]

    rig.wait_for(supervise, "the run's end")
    verify(rig, poisoned)
