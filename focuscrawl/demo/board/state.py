"""What the board holds and remembers, apart from HTTP."""

import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from focuscrawl.demo.board.jobs import FLAKY_ID, GBK_ID, Job, make_job


class State:
    def __init__(self, jobs: int, hosts: int) -> None:
        self.hosts = hosts
        self.sessions: set[str] = set()
        self.logins = 0
        self.has_failed = False  # the flaky page
        self._made = jobs
        self._today = datetime.now(UTC).date()
        self._publish([make_job(number, hosts, self._today) for number in range(jobs)])

    def find(self, host: int, keyword: str = "", city: str = "") -> list[Job]:
        """The host's jobs that have the keyword in their title and are in the city."""
        jobs = self._by_host[host]
        if keyword:
            jobs = [job for job in jobs if keyword.casefold() in job.title.casefold()]
        if city:
            jobs = [job for job in jobs if city.casefold() == job.location.casefold()]
        return jobs

    def next_day(self) -> dict[str, int]:
        jobs = dict(self.jobs)
        plain = [job for job in jobs.values() if job.id not in (GBK_ID, FLAKY_ID)]
        random.Random(self._made).shuffle(plain)
        closing, changing, adding = (max(1, len(jobs) * percent // 100) for percent in (2, 5, 3))
        gone, changed = plain[:closing], plain[closing : closing + changing]
        for job in gone:
            del jobs[job.id]
        for job in changed:
            # Last-Modified counts whole seconds, and two of our days can pass within one.
            modified = max(datetime.now(UTC), job.modified + timedelta(seconds=1))
            jobs[job.id] = replace(job, pay=(job.pay or 0) + 2, modified=modified)
        numbers = range(self._made, self._made + adding)
        self._made += adding
        new = [make_job(number, self.hosts, self._today, fresh=True) for number in numbers]
        self._publish([*new, *jobs.values()])
        return {"new": len(new), "changed": len(changed), "gone": len(gone)}

    def _publish(self, jobs: list[Job]) -> None:
        # Replaced whole, never changed, because the server's thread reads them meanwhile.
        by_host: dict[int, list[Job]] = {host: [] for host in range(1, self.hosts + 1)}
        for job in jobs:
            by_host[job.host].append(job)
        self.jobs = {job.id: job for job in jobs}
        self._by_host = by_host
