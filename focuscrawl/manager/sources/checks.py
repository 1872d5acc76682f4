"""Decides which unmet records are checked at their own pages, and which close at once."""

from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
from xxhash import xxh3_64_intdigest

from focuscrawl.frontier.work import CHUNK, Child
from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.sources.evidence import was_read
from focuscrawl.model import tallies
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.page import page_id
from focuscrawl.model.run import Run
from focuscrawl.model.source import ONLY_BY_NOTICE, Role, role_of
from focuscrawl.model.task import Task
from focuscrawl.stores.pages import Batch, Gone, Unmet


class Sorted(NamedTuple):
    checks: list[Child]
    withdrawn: list[str]  # adverts that their page, which this run read, no longer holds
    unreadable: set[str]  # pages that are still listed, and gave nothing


class Checker:
    def __init__(self, cluster: Cluster, run: Run, task: Task) -> None:
        self.cluster, self.run, self.task = cluster, run, task

    def earlier_flags(self, source: str) -> set[int]:
        """The runs that last met the source's unmet records."""
        flags = self.cluster.pages.open_flags(self.run.task, source)
        return {flag for flag in flags if flag < self.run.data_flag}

    def sort(
        self, unmet: Sequence[Unmet], failed: Collection[str], number: int, *, sound: bool
    ) -> Sorted:
        """Pages that have `failed` in this run would only fail again. Unless the source is
        `sound`, a check closes a record only if its page says that it is gone."""
        found = Sorted([], [], set())
        known = self.cluster.pages.known(list({record.page_id for record in unmet}))
        for record in unmet:
            page, link = known.get(record.page_id), record.link
            read = was_read(page, self.run)
            if record.page_id in failed:
                continue
            if link is None and self._page_of(record.url) == record.page_id and read:
                if record.described:
                    found.withdrawn.append(record.record_id)
                continue
            # A job's page that is listed and can't be read may be a wall that we don't know.
            listed = link and role_of(link) is Role.LISTED and link.ordinal is None
            blank = bool(listed and read and page and not page.records and self._of_jobs)
            if blank:
                found.unreadable.add(record.page_id)
            found.checks.append(self._check(record, number, by_notice=blank or not sound))
        return found

    @property
    def _of_jobs(self) -> bool:
        return self.task.spider != "website"

    def _page_of(self, url: str) -> str:
        return page_id(self.task.name, Link(url.partition("#")[0]), self.task.ignored)

    def _check(self, record: Unmet, number: int, *, by_notice: bool) -> Child:
        """A record that a list's row gave has no page that we can read, so its status counts."""
        link = record.link or Link(record.url, Kind.LIST, private=self._private(), foreign=True)
        link = msgspec.structs.replace(
            link, check=record.record_id, source=number, priority=0, seed=False, dont_filter=False,
            retries=0, waits=0, redirects=None, ordinal=None,
        )  # fmt: skip
        if by_notice:  # the source is in trouble already, so a failure isn't tried again
            link.state = {**(link.state or {}), ONLY_BY_NOTICE: True}
            link.retries = self.task.limits.retries
        # Under a fingerprint of its own: a check is no sighting, and mustn't stand in for one.
        what = record.record_id if record.link else self._page_of(record.url)
        return Child.of(link, xxh3_64_intdigest(what.encode(), 2) >> 1)

    def _private(self) -> bool:
        return bool(self.cluster.runs.tally(self.run.id, tallies.PRIVATE_SEEDS))

    def close(self, record_ids: Sequence[str]) -> None:
        if record_ids:
            task, flag, at = self.run.task, self.run.data_flag, self.now()
            self.cluster.pages.write(Batch(gone=[Gone(task, flag, i, at) for i in record_ids]))

    def count_misses(self, source: str, flags: Collection[int], spared: Collection[str]) -> None:
        run = self.run
        self.cluster.pages.close_unmet(run.task, run.data_flag, flags, self.now(), spared, source)

    def unmet(self, source: str, flags: Collection[int]) -> Iterator[list[Unmet]]:
        after = ""
        while found := self.cluster.pages.unmet(self.run.task, flags, after, CHUNK, source):
            yield found
            after = found[-1].record_id

    def now(self) -> datetime:
        return datetime.fromtimestamp(self.cluster.runs.now() / 1000, UTC)
