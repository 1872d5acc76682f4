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
from focuscrawl.model.link import Kind, Link, Way
from focuscrawl.model.page import page_id, page_id_at
from focuscrawl.model.run import Run
from focuscrawl.model.source import ONLY_BY_NOTICE, Role, role_of
from focuscrawl.model.task import Task
from focuscrawl.stores.pages import Batch, Gone, Unmet


class Sorted(NamedTuple):
    checks: list[Child]
    withdrawn: list[str]  # adverts that their page, which this run read, no longer holds
    unreadable: set[str]  # pages that are still listed, and failed or gave nothing


class Checker:
    def __init__(self, cluster: Cluster, run: Run, task: Task) -> None:
        self.cluster, self.run, self.task = cluster, run, task

    def earlier_flags(self, source: str) -> set[int]:
        """The runs that last met the source's unmet records."""
        flags = self.cluster.pages.open_flags(self.run.task, source)
        return {int(flag) for flag in flags if flag < self.run.data_flag}  # not BSON's Int64

    def sort(
        self, unmet: Sequence[Unmet], failed: Collection[str], number: int, *, sound: bool
    ) -> Sorted:
        """Pages that have `failed` in this run would only fail again. Unless the source is
        `sound`, a check closes a record only if its page says that it is gone."""
        found = Sorted([], [], set())
        ends = self._ends(unmet)
        known = self.cluster.pages.known([*{record.page_id for record in unmet}, *ends.values()])
        for record in unmet:
            end = ends.get(record.record_id, record.page_id)
            page = known.get(end)
            read = was_read(page, self.run)
            if record.page_id in failed or end in failed:
                found.unreadable.add(record.page_id)
            elif record.link is None and read and self._stands_on_its_page(record):
                if record.described:
                    found.withdrawn.append(record.record_id)
            else:
                # A listed job's page that gives nothing may be a wall that we don't know.
                blank = bool(record.record_id in ends and read and page and not page.records)
                if blank:
                    found.unreadable.add(record.page_id)
                found.checks.append(self._check(record, number, by_notice=blank or not sound))
        return found

    def _ends(self, unmet: Sequence[Unmet]) -> dict[str, str]:
        """For each job that a list led to: the page at which its link ends, after redirects."""
        prints = {
            record.record_id: link.fingerprint(self.task.ignored)
            for record in unmet
            if record.job
            and (link := record.link)
            and role_of(link) is Role.LISTED
            and link.ordinal is None
        }
        ends = self.cluster.runs.sources.redirected(self.run.id, list(prints.values()))
        return {i: page_id_at(self.task.name, end) for i, end in zip(prints, ends, strict=True)}

    def _stands_on_its_page(self, record: Unmet) -> bool:
        """As one of several adverts does, and a row that has no link."""
        return any(self._page_of(record.url, way) == record.page_id for way in (None, Way.BROWSER))

    def _page_of(self, url: str, way: Way | None = None) -> str:
        return page_id(self.task.name, Link(url.partition("#")[0], way=way), self.task.ignored)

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
        if flags:
            task, flag = self.run.task, self.run.data_flag
            self.cluster.pages.close_unmet(task, flag, flags, self.now(), spared, source)

    def unmet(self, source: str, flags: Collection[int]) -> Iterator[list[Unmet]]:
        after = ""
        while found := self.cluster.pages.unmet(self.run.task, flags, after, CHUNK, source):
            yield found
            after = found[-1].record_id

    def now(self) -> datetime:
        return datetime.fromtimestamp(self.cluster.runs.now() / 1000, UTC)
