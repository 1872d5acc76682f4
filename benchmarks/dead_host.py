"""What one host of 51 that turns to 503 costs the others, with default settings.

python -m benchmarks.dead_host [dead]
"""

import json
import re
import time
from collections.abc import Callable

from benchmarks import site as pages
from benchmarks.rig import DEFAULT_DELAY, TASK_RULES, Rig, print_table, run_parts
from tests.support.site import Reply, Request, Site
from tests.support.waiting import wait_for

HOSTS = 51
JOBS_A_HOST = 20
FAILING = 1  # the host's number
WATCHED_SECONDS = 90
# How many pages the host still gives in a run.
CASES = {"stays up": None, "503 after 5 pages": 5, "503 from the start": 0}


class Employers:
    """Each host lists its own jobs."""

    def __init__(self, site: Site) -> None:
        self.day, self.pages_left = 0, None
        self.seeds = [site.url("/jobs", host) for host in range(1, HOSTS + 1)]
        site.route(re.compile(r"/jobs(?:/(\d+))?|/robots.txt"), self._answer)

    def next_day(self, pages_left: int | None) -> None:
        """Every host closes one job and opens one."""
        self.day, self.pages_left = self.day + 1, pages_left

    def _answer(self, request: Request) -> Reply:
        if request.host == FAILING and self.pages_left is not None:
            self.pages_left -= 1
            if self.pages_left < 0:
                return Reply("", 503)
        first = request.host * 1000 + self.day
        jobs = range(first, first + JOBS_A_HOST)
        if request.path == "/jobs":
            return Reply(pages.listing(jobs, 1))
        number = int(request.match[1] or 0)
        return Reply(pages.detail(number)) if number in jobs else Reply("", 404)


def _times(events: dict[str, Callable[[], object]]) -> list[str]:
    """The seconds until each has happened."""
    began, found = time.monotonic(), {}
    while len(found) < len(events) and (now := time.monotonic() - began) < WATCHED_SECONDS:
        found |= {name: now for name in events.keys() - found if events[name]()}
        time.sleep(0.5)
    return [f"{found[e]:.0f}" if e in found else f"over {WATCHED_SECONDS}" for e in events]


def _on_a_node(rig: Rig, pages_left: int | None) -> list[str]:
    """The task's second run."""
    with Site() as site, rig.cluster() as farm:
        employers, own_url = Employers(site), site.url("", HOSTS + 1)
        site.route(re.compile("/alert|/webhook"), "")
        farm.node()
        farm.run(timeout=600, seeds=employers.seeds, **TASK_RULES)
        employers.next_day(pages_left)
        flag = farm.start(
            seeds=employers.seeds,
            alerts=[{"to": f"{own_url.replace('http', 'json')}/alert"}],
            webhook=f"{own_url}/webhook",
            **TASK_RULES | DEFAULT_DELAY,
        ).flag

        def others(count: Callable[[dict[str, int]], int]) -> bool:
            rows = farm.cluster.ledger.sources.all("t", flag=flag)
            return (
                sum(
                    count(row.report.changes)
                    for row in rows
                    if row.source.url != employers.seeds[0]
                )
                == HOSTS - 1
            )

        def posted(path: str) -> list[Request]:
            return [hit for hit in site.hits if hit.path == path]

        times = _times(
            {
                "results": lambda: others(lambda changes: changes["new"]),
                "closing": lambda: others(lambda changes: changes["gone"]),
                "alert": lambda: posted("/alert"),
                "webhook": lambda: posted("/webhook"),
            }
        )
        alert = json.loads(wait_for(lambda: posted("/alert"))[0].body)
        assert alert["title"] in ("t: 50 new jobs", "t: 51 new jobs"), alert["title"]
        return times


def _crawl(rig: Rig, pages_left: int | None) -> str:
    with Site() as site, rig.cluster() as farm:
        employers = Employers(site)
        employers.next_day(pages_left)
        task = farm.config.home / "t.yaml"
        task.write_text(json.dumps({"name": "t", "seeds": employers.seeds, **TASK_RULES}))
        began = time.monotonic()
        crawl = farm.spawn("focuscrawl", "crawl", task)
        crawl.wait(2400)
        seconds = time.monotonic() - began
        assert farm.status()["sources"]["complete"] == HOSTS - (pages_left is not None), crawl.log()
        return f"{seconds:.0f}"


def dead(rig: Rig) -> None:
    """The webhook reports the run's end, so on a node it waits for `give_up_after`."""
    print_table(
        ["One host of 51", "The others' results, s", "Their closed jobs, s", "Alert, s",
         "Webhook, s", "`focuscrawl crawl`, s"],
        [(case, *_on_a_node(rig, left), _crawl(rig, left)) for case, left in CASES.items()],
    )  # fmt: skip


if __name__ == "__main__":
    run_parts(dead)
