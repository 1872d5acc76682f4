"""Records that no source of the run answers for: those that a release without sources stored, and
those of sources that the task no longer has. They are checked and closed at the run's end."""

from collections.abc import Iterator
from functools import cached_property

from focuscrawl.frontier.work import CHUNK, Child
from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.sources import troubles
from focuscrawl.manager.sources.checks import Checker
from focuscrawl.model.page import page_id
from focuscrawl.model.run import Run, Verdict
from focuscrawl.model.source import Source
from focuscrawl.model.task import Task, site_of
from focuscrawl.model.urls import host_of
from focuscrawl.stores.pages import NO_SOURCE, Unmet


class Leftovers:
    """Of a run whose sources are all settled."""

    def __init__(self, cluster: Cluster, run: Run, task: Task, verdict: Verdict) -> None:
        self.cluster, self.run, self.task, self.verdict = cluster, run, task, verdict
        self.checker = Checker(cluster, run, task)

    def next_checks(self, cursor: str) -> tuple[str | None, list[Child]]:
        """The checks after a cursor, `<source's number>:<record's id>`, and the next one."""
        at, _, after = cursor.rpartition(":")
        for number, name in sorted(self._sources.items()):
            if number < int(at or 0):
                continue
            start = after if number == int(at or 0) else ""
            flags = self._flags(name)
            if unmet := self.cluster.pages.unmet(self.run.task, flags, start, CHUNK, name):
                checks = []
                for sound in (True, False):
                    some = [r for r in unmet if self._may_close(number, r) is sound]
                    some = [r for r in some if host_of(r.url) not in self._dead_hosts]
                    checks += self.checker.sort(some, self._failed, 0, sound=sound).checks
                return f"{number}:{unmet[-1].record_id}", checks
        return None, []

    def close(self) -> None:
        """Count a miss for each that may be closed, once the checks are done. Then the task no
        longer has the sources that the run didn't list."""
        for number, name in self._sources.items():
            flags = self._flags(name)
            spared = set(self._failed if flags else ())
            for unmet in self.checker.unmet(name, flags):
                spared |= {r.page_id for r in unmet if not self._may_close(number, r)}
                spared |= self.checker.sort(unmet, self._failed, 0, sound=True).unreadable
            self.checker.count_misses(name, flags, spared)
            if number:
                self.cluster.pages.hand_over(self.run.task, name, self._named)
        if self._has_lost_seeds:
            self.cluster.ledger.sources.drop_unlisted(self.run.task, self.run.data_flag)

    def _named(self, name: str) -> Source | None:
        row = self.cluster.ledger.sources.named(self.run.task, [name]).get(name)
        return row.source if row else None

    @cached_property
    def _sources(self) -> dict[int, str]:
        """Their names by number. A pushed URL is judged only by a run that has it."""
        found, run, sources = {0: NO_SOURCE}, self.run, self.cluster.ledger.sources
        if self._has_lost_seeds:
            names = self.cluster.pages.open_sources(run.task)
            for name, row in sources.named(run.task, names).items():
                if not row.pushed and run.data_flag not in (row.flag, row.listed_by):
                    found[row.source.number] = name
        return found

    @cached_property
    def _has_lost_seeds(self) -> bool:
        run, sources = self.run, self.cluster.ledger.sources
        return not run.cause.has_own_sources and sources.any_left_out(run.task, run.data_flag)

    def _flags(self, name: str) -> set[int]:
        flags = self.checker.earlier_flags(name)
        if not self.run.cause.has_own_sources or not flags:
            return flags
        ledger = self.cluster.ledger
        return ledger.runs.with_basis(self.run.task, sorted(flags), ledger.pushes.basis(self.run))

    def _may_close(self, number: int, record: Unmet) -> bool:
        """A record with no source may be any source's, so it goes by those on its site."""
        if self.verdict.doubted:
            return False
        if number or self.verdict.complete:
            return True
        return self._sound.get(record.search or site_of(record.url), False)

    @cached_property
    def _sound(self) -> dict[str, bool]:
        """For each search's name and each seed's site, whether all of its sources are sound."""
        found: dict[str, bool] = {}
        for source, sound in self._judged():
            for which in (source.name, site_of(source.url)):
                found[which] = found.get(which, True) and sound
        return found

    def _judged(self) -> Iterator[tuple[Source, bool]]:
        for row in self.cluster.ledger.sources.all(self.run.task, flag=self.run.data_flag):
            if row.report:
                yield row.source, row.report.outcome.sound

    @cached_property
    def _failed(self) -> set[str]:
        """Pages that the site still lists, but that failed."""
        return {
            page_id(self.run.task, note.link, self.task.ignored)
            for _, note in self.cluster.ledger.history.all_failures(self.run.id)
            if not note.link.check and not troubles.is_missing(note)
        }

    @cached_property
    def _dead_hosts(self) -> set[str]:
        failures = self.cluster.ledger.history.all_failures(self.run.id)
        return {host_of(note.link.url) for _, note in failures if note.link.seed}
