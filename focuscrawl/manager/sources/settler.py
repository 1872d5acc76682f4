"""Takes each source that has no work left one step further: to its next way, to the checks of its
unmet records, or to its outcome.

The writes to the stores come first and can be repeated; then Redis takes the step, unless the
source has changed meanwhile. So a crash loses nothing, and a second manager does no harm.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from focuscrawl.frontier.scripts import binary
from focuscrawl.frontier.sources import SourceState, Step
from focuscrawl.frontier.work import CHUNK, Child
from focuscrawl.manager import drift
from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.sources import retried, rounds, troubles, verdict
from focuscrawl.manager.sources.checks import Checker
from focuscrawl.manager.sources.evidence import Evidence, count_unread, gather
from focuscrawl.manager.sources.opening import rules_digest
from focuscrawl.manager.sources.progress import Progress
from focuscrawl.manager.state_observer import copy_notes
from focuscrawl.model import tallies
from focuscrawl.model.link import Link
from focuscrawl.model.run import STAGES, Cause, Note, Run, RunId
from focuscrawl.model.source import Report, SourceOutcome, Trouble
from focuscrawl.model.task import Task
from focuscrawl.model.urls import host_of
from focuscrawl.stores.backend import chunks
from focuscrawl.stores.ledger.sources import SourceRow
from focuscrawl.stores.pages import Profile, Unmet

FIRST_CHECKS = 3  # of a source that failed; if they all fail too, no more are made
_STOPPED = "the run was stopped before the source was read to its end"
_RUN_AGAIN = "Run the task again."


class Settler:
    """Of one run."""

    def __init__(self, cluster: Cluster, run: Run, task: Task) -> None:
        self.cluster, self.run, self.task = cluster, run, task
        self.checker = Checker(cluster, run, task)
        self._rules = rules_digest(task)
        self._retry = run.cause is Cause.RETRY  # it completes an earlier run, and closes nothing

    @classmethod
    def of(cls, cluster: Cluster, run_id: RunId) -> "Settler | None":
        found = cluster.ledger.runs.with_task(run_id)
        return cls(cluster, *found) if found else None

    def settle(self, on_work: Callable[[], None] = lambda: None) -> None:
        """As many as have no work left."""
        runs, run = self.cluster.runs, self.run.id
        while (due := runs.sources.to_settle(run)) is not None:
            if due:
                self._advance(due, last_resort=False)
            elif self._drained() and (numbers := runs.sources.unsettled(run)):
                # They wait for each other. Once one is judged, the others can go on.
                if not runs.sources.due(run, 1):
                    self._advance(numbers[:1], last_resort=True)
            else:
                return
            on_work()

    def _drained(self) -> bool:
        counters = self.cluster.runs.counters(self.run.id)
        return bool(counters) and not any(getattr(counters, stage)["ref"] for stage in STAGES)

    def _advance(self, numbers: Sequence[int], *, last_resort: bool) -> None:
        states = self.cluster.runs.sources.read(self.run.id, numbers)
        rows = self.cluster.ledger.sources.get(self.run.task, numbers)
        failures = self._failures(states)
        steps, judged = [], []
        for state in states:
            number = state.source.number
            if number not in rows:
                return  # the task is being removed
            if state.ref > 0 and not last_resort:
                steps.append(Step(number, -1))
                continue
            evidence = self._evidence(state, rows[number], failures[number])
            step, row = self._step(state, evidence, patient=not last_resort)
            steps.append(step)
            judged += [row] if row else []
        if news := [r.source.name for r in judged if r.report and any(r.report.changes.values())]:
            self.cluster.pages.publish(self.run.task, *news)
        self.cluster.ledger.sources.judge(self.run.task, judged)
        self.cluster.runs.sources.advance(self.run.id, steps)

    def _failures(self, states: Sequence[SourceState]) -> dict[int, list[Note]]:
        found = defaultdict(list)
        if failed := [
            s.source.number for s in states if s.counts.get(tallies.FAILED) or self._retry
        ]:
            copy_notes(self.cluster, self.run.id)
            for note in self.cluster.ledger.history.failures_of(self.run.id, failed):
                found[note.link.source].append(note)
        return found

    def _evidence(self, state: SourceState, row: SourceRow, failures: list[Note]) -> Evidence:
        progress = Progress.decoded(state.progress)
        if not state.judged:  # it may have been settled, and then pushed again
            progress = replace(progress, report=None, checked_to="", last_checks=0)
        evidence = Evidence(state.source, state.counts, state.parts, progress, row.memory, failures)
        evidence.judged_before = bool(row.flag)
        if self._retry and row.report and row.flag == self.run.data_flag:
            if not progress.rounds:
                progress.carried = [replace(trouble, firm=True) for trouble in row.memory.troubles]
            retried.take_over(evidence, row.report, self.run)
        return evidence

    def _step(
        self, state: SourceState, evidence: Evidence, *, patient: bool
    ) -> tuple[Step, SourceRow | None]:
        step, progress = Step(state.source.number, state.turn), evidence.progress
        count_unread(self.cluster, self.task, evidence)
        if progress.report is None:
            flags = (
                self.checker.earlier_flags(state.source.name)
                if self._may_close(evidence)
                else set()
            )
            if patient and self._must_wait(step, evidence, bool(flags)):
                return step, None
            gather(self.cluster, self.run, self.task, evidence)
            task = self.task.for_site(state.source.url)
            report = verdict.judge(task, evidence, self.run.data_flag)
            if evidence.mended:
                report = retried.revised(evidence, evidence.mended, report)
            if self._next_round(step, evidence, report, flags):
                return step, None
            sound = [report, *(lender.report for lender in evidence.lenders)]
            progress.report, progress.may_close = report, all(r.outcome.sound for r in sound)
            progress.unmet_since = sorted(flags)
        step.judged, flags = True, set(progress.unmet_since)
        if flags and self._next_checks(step, evidence, flags):
            step.progress = binary(progress.encoded())
            return step, None
        if state.judged:
            gather(self.cluster, self.run, self.task, evidence)
        row = self._conclude(evidence, flags)
        step.progress, step.cleared = binary(progress.encoded()), [tallies.RESERVES]
        step.outcome = progress.report.outcome.value
        return step, row

    def _may_close(self, evidence: Evidence) -> bool:
        return evidence.judged_before and not self._retry

    def _must_wait(self, step: Step, evidence: Evidence, has_unmet: bool) -> bool:
        """For the sources that queued pages of its own before it did."""
        lenders = set(evidence.numbers(tallies.LENDERS))
        # Their outcomes matter only if it has nothing else, or has records to close.
        needs_outcome = has_unmet or not evidence.count(tallies.RECORDS)
        others = [*lenders, *evidence.numbers(tallies.OWNERS)]
        states = self.cluster.runs.sources.read(self.run.id, others, parts=False) if others else []
        for other in sorted(states, key=lambda other: -other.ref):  # so that it is woken seldom
            step.until_judged = needs_outcome and other.source.number in lenders
            if not other.judged and (step.until_judged or other.ref > 0):
                step.waits_for = other.source.number
                return True
        return False

    def _next_round(self, step: Step, evidence: Evidence, report: Report, flags: set[int]) -> bool:
        need_seed = evidence.progress.on_shortcuts and any(
            record.misses for some in self.checker.unmet(evidence.source.name, flags)
            for record in some
        )  # fmt: skip
        reserves = rounds.next_reserves(evidence, report, need_seed=need_seed)
        if not reserves:
            return False
        links = list(reserves.values())
        progress = rounds.next_round(evidence, links, self.cluster.runs.now())
        step.progress = binary(progress.encoded())
        step.children = [Child.of(link, link.fingerprint(self.task.ignored)) for link in links]
        step.spent = {tallies.RESERVES: [binary(member) for member in reserves]}
        step.cleared = [tallies.SIGNS, tallies.DOUBTS]
        return True

    def _next_checks(self, step: Step, evidence: Evidence, flags: set[int]) -> bool:
        progress, source = evidence.progress, evidence.source
        assert progress.report
        failed = evidence.count(tallies.FAILED)
        in_vain = progress.last_checks and failed - progress.failed_before >= progress.last_checks
        if evidence.count(tallies.CAPPED) or (in_vain and not progress.report.records):
            return False
        most = CHUNK if progress.report.records or progress.checked_to else FIRST_CHECKS
        pages, seeds = self.cluster.pages, [note for note in evidence.failures if note.link.seed]
        while unmet := pages.unmet(self.run.task, flags, progress.checked_to, most, source.name):
            progress.checked_to = unmet[-1].record_id
            wanted = [r for r in unmet if progress.report.records or _may_answer(r, seeds)]
            found = self.checker.sort(
                wanted, evidence.unread, source.number, sound=progress.may_close
            )
            if found.checks:
                step.children = found.checks
                progress.failed_before, progress.last_checks = failed, len(found.checks)
                return True
            most = CHUNK
        return False

    def _conclude(self, evidence: Evidence, flags: set[int]) -> SourceRow:
        pages, run, name = self.cluster.pages, self.run, evidence.source.name
        report = evidence.progress.report
        assert report
        if flags and evidence.progress.may_close:
            spared = set(evidence.unread)
            for unmet in self.checker.unmet(name, flags):
                found = self.checker.sort(unmet, evidence.unread, 0, sound=True)
                self.checker.close(found.withdrawn)
                spared |= found.unreadable
            self.checker.count_misses(name, flags, spared)
        if evidence.profile.records and report.outcome is not SourceOutcome.SUSPECT:
            report.blanks_wait = _too_few_to_tell(evidence.profile, evidence)
            if not report.blanks_wait and not self._retry:
                pages.apply_blanks(run.task, run.data_flag, name)
        if evidence.profile.records or flags:
            report.changes = pages.count_changes(run.task, run.data_flag, name)
        left = report.outcome is SourceOutcome.SUSPECT and bool(self.checker.earlier_flags(name))
        memory = rounds.remembered(evidence, report, run.data_flag, self._rules, left)
        memory = retried.remembered(evidence, report, memory, run)
        if memory.doubted and memory.doubted in memory.baseline:
            report.advice = "Nothing is left to close, so later runs are compared with this one."
        return SourceRow(evidence.source, run.data_flag, report, memory)

    def cut_short(self) -> None:
        """The run was stopped: report the sources that it didn't finish. Nothing is closed."""
        run, sources = self.run, self.cluster.runs.sources
        for numbers in chunks(sources.unsettled(run.id)):
            rows = self.cluster.ledger.sources.get(run.task, numbers)
            judged = []
            for state in sources.read(run.id, numbers, parts=False):
                if row := rows.get(state.source.number):
                    report = Progress.decoded(state.progress).report if state.judged else None
                    if report is None:
                        report = self._stopped(state)
                        # So that a retry of its failures doesn't take it for complete.
                        row.memory.troubles = [Trouble(_STOPPED, state.source.url, _RUN_AGAIN)]
                    judged.append(row._replace(flag=run.data_flag, report=report))
            self.cluster.ledger.sources.judge(run.task, judged)

    def _stopped(self, state: SourceState) -> Report:
        report = Report(
            SourceOutcome.NOTHING_FOUND,
            url=state.source.url,
            reason=_STOPPED,
            advice=_RUN_AGAIN,
        )
        if state.counts.get(tallies.RECORDS):
            pages, where = (
                self.cluster.pages,
                (self.run.task, self.run.data_flag, state.source.name),
            )
            report.outcome, report.records = SourceOutcome.PARTIAL, pages.profile(*where).records
            report.changes = pages.count_changes(*where)
        return report


def _may_answer(record: Unmet, failed_seeds: list[Note]) -> bool:
    """Not where the seed has shown that the host is down, or answers 404 to anything."""
    url = record.link.url if record.link else record.url
    for note in failed_seeds:
        if host_of(note.link.url) == host_of(url):
            other_page = Link(url).fingerprint() != Link(note.link.url).fingerprint()
            if troubles.host_is_down(note.reason) or (troubles.is_missing(note) and other_page):
                return False
    return True


def _too_few_to_tell(profile: Profile, evidence: Evidence) -> bool:
    """Whether a field has gone blank in a source that is too small for that to be drift."""
    if profile.records >= drift.FEWEST or not evidence.memory.baseline:
        return False
    return any(not profile.filled.get(name) for name in evidence.memory.baseline[0].filled)
