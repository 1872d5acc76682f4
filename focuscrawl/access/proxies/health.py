"""The health of a task's proxies, which all nodes share. Proxies are named without credentials."""

from typing import Any, NamedTuple

import msgspec

from focuscrawl.frontier.keys import key
from focuscrawl.frontier.scripts import Scripts

GOOD, UNCHECKED, DEAD = "good", "unchecked", "dead"


class News(msgspec.Struct, array_like=True):
    """What a node has seen of one proxy since it last told."""

    proxy: str
    successes: int = 0
    failures: int = 0
    state: str = ""  # if it has changed
    streak: int = 0  # times that it was retired since it last worked
    rest: int = 0  # ms
    why: str = ""


class Change(NamedTuple):
    proxy: str
    state: str
    streak: int
    rest: float  # seconds
    why: str


class ProxyHealth:
    def __init__(self, scripts: Scripts) -> None:
        self.scripts = scripts

    def exchange(
        self, run: str, names: list[str], news: list[News], since: int
    ) -> tuple[int, list[Change]]:
        """The next call's `since`, and the changes that any node has told of since this one's."""
        task = run.rpartition(":")[0]
        now, changes = self.scripts.run(
            "proxies", {"task": task, "run": run, "since": since, "names": names, "news": news}
        )
        return now, [
            Change(name.decode(), state.decode(), streak, rest / 1000, why.decode())
            for name, state, streak, rest, why in changes
        ]

    def report(self, task_name: str) -> list[dict[str, Any]]:
        """Each proxy of the task's latest run. `state` is good, unchecked or dead; a dead one has
        `retry_in`, the seconds until it is probed, and a `reason`."""
        with self.scripts.redis() as client:
            seconds, micros = client.time()
            saved = client.hgetall(key("proxies", task=task_name))
        report = []
        for name in sorted(filter(None, saved)):
            proxy = msgspec.json.decode(saved[name])
            left = max(0.0, round(proxy["due"] / 1000 - seconds - micros / 1e6, 1))
            report.append(
                {
                    "proxy": name.decode(),
                    "state": proxy["state"],
                    "failures": proxy["failures"],
                    "successes": proxy["successes"],
                    "retry_in": left if proxy["state"] == DEAD else None,
                    "reason": proxy["why"] or None,
                }
            )
        return report
