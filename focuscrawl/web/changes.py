"""The changes of one run or of a span of days, read from the change feed with their old values."""

import heapq
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from typing import Any

from focuscrawl.manager import queries
from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.status import iso
from focuscrawl.model.errors import InputError
from focuscrawl.model.filters import time_span
from focuscrawl.model.run import Cause, Run, State
from focuscrawl.stores.filters import words_of
from focuscrawl.stores.finder import sort_key
from focuscrawl.stores.likeness import fold
from focuscrawl.stores.pages import Query
from focuscrawl.stores.stored import stamp
from focuscrawl.web import runs
from focuscrawl.web.question import PAY, Question, task_names

COUNT_SECONDS = 1.0
RUNS_OFFERED = 60
USUAL_DAYS = 7  # of all tasks' changes, if no span is given
CLOCK_SLACK_MS = 3_600_000  # runs go by Redis's clock, and the feed by the nodes'

_FIRST_COLUMNS = ("change", "changed_at", "title", "company", "location", "url")

Line = dict[str, Any]


@dataclass
class Span:
    """Days go before a run. With neither, it is the task's latest run that has ended."""

    run: int | None = None  # its flag
    since: str = ""
    until: str = ""
    kind: str = ""


@dataclass
class ChangePage:
    rows: list[Line] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)  # by kind, whichever kind is listed
    exact: bool = True  # else the count was cut short
    more: bool = False


class Changes:
    def __init__(self, cluster: Cluster, task: str | None, question: Question, span: Span) -> None:
        """Raises InputError for what can't be asked."""
        self._cluster, self._question, self.span = cluster, question, replace(span)
        self.tasks = [cluster.entry(task).name] if task else task_names(cluster, None)
        recent = cluster.ledger.runs.recent(task, RUNS_OFFERED) if task else []
        self.runs = list({run.data_flag: run for run in recent}.values())  # a retry is no other run
        self.run: Run | None = None
        if task and not (span.since or span.until):
            ended = next((run for run in self.runs if run.ended), next(iter(self.runs), None))
            self.run = runs.find(cluster, task, span.run) if span.run else ended
        elif not (span.since or span.until):
            self.span.since = f"{datetime.now(UTC) - timedelta(USUAL_DAYS - 1):%Y-%m-%d}"
        self._start, self._end = self._bounds()
        self._passes = queries.feed_filter(cluster.pages, self.tasks, question.filters())
        self._words = words_of(question.q)
        self._least = question.least_pay() if question.pay else None
        self.pay = None
        if question.pay or question.sorts_by_pay:
            plain = replace(question, where=[], pay="", sort="", status="all", changes=False)
            self.pay = question.yearly_pay(cluster, plain.query(cluster, task))
        fields = queries.Fields(cluster.pages, self.tasks, (*queries.FEED_FIELDS, PAY))
        self._sort = question.sort and fields.spelled(question.sort.lstrip("+-"))
        self._down = question.sort.startswith("-")

    def _bounds(self) -> tuple[str | None, str | None]:
        """The part of the feed that holds them."""
        if run := self.run:
            # `accept` can add to a run's changes, until a later run has judged every source.
            later = [
                other.ended_at + CLOCK_SLACK_MS
                for other in self.runs
                if other.data_flag > run.data_flag and other.ended_at and _judged_all(other)
            ]
            return iso(run.data_flag - CLOCK_SLACK_MS), iso(min(later, default=None))
        since, until = self.span.since, self.span.until
        start = stamp(time_span("the first day", since)[0]) if since else None
        end = stamp(time_span("the last day", until)[1]) if until else None
        if start and end and start >= end:
            raise InputError("the last day is before the first")
        return start, end

    def _all(self) -> Iterator[Line]:
        run, end = self.run, self._end
        if run and run.state is State.FINISHED and run.verdict and run.verdict.drifted is None:
            return self._before_the_feed(run)
        lines = self._cluster.pages.changes(self.tasks, self._start)
        lines = takewhile(lambda line: not end or line["changed_at"] < end, lines)
        return (line for line in lines if not run or line["run_flag"] == run.data_flag)

    def _before_the_feed(self, run: Run) -> Iterator[Line]:
        """Of a run that format 1 stored: what its records still say of it."""
        pages, flag = self._cluster.pages, run.data_flag
        for row in pages.records(Query(run.task, changes_of=flag)):
            record = pages.record(run.task, row["id"]) if row["change"] == "changed" else None
            steps = [step for step in record["history"] if step["flag"] == flag] if record else []
            before = {n: edit["old"] for step in steps[::-1] for n, edit in step["fields"].items()}
            yield row | {"run_flag": flag, "changed_at": iso(run.ended_at), "before": before}

    def _matching(self) -> Iterator[Line]:
        """Of every kind."""
        source = self._question.source
        for line in filter(self._passes, self._all()):
            if source and line.get("source") != source:
                continue
            if self._words:
                text = fold("\n".join(str(line.get(n) or "") for n in _FIRST_COLUMNS[2:5]))
                if not all(word in text for word in self._words):
                    continue
            paid = self.pay.add(line) if self.pay else line
            if self._least is None or (paid[PAY] is not None and paid[PAY] >= self._least):
                yield paid

    def _key(self, line: Line) -> Any:
        return sort_key(line.get(self._sort), line["id"], self._down)

    def _wanted(self, line: Line) -> bool:
        return self.span.kind in ("", line["change"])

    def lines(self) -> Iterator[Line]:
        """Oldest first, unless the question sorts them."""
        lines = filter(self._wanted, self._matching())
        return iter(sorted(lines, key=self._key, reverse=self._down)) if self._sort else lines

    def counts(self) -> dict[str, int]:
        counts = Counter(line["change"] for line in self._matching())
        return {kind: counts[kind] for kind in queries.FEED_CHANGES}

    def page(self, skip: int, limit: int) -> ChangePage:
        """Unless they are sorted, counting stops when the page is full and the time is up."""
        page, deadline = ChangePage(), time.monotonic() + COUNT_SECONDS

        def counted() -> Iterator[Line]:
            for line in self._matching():
                page.counts[line["change"]] += 1
                if self._wanted(line):
                    yield line

        if self._sort:
            first = heapq.nlargest if self._down else heapq.nsmallest
            rows = first(skip + limit + 1, counted(), key=self._key)[skip:]
        else:
            rows = []
            for place, line in enumerate(counted()):
                if skip <= place <= skip + limit:
                    rows.append(line)
                elif place > skip + limit and time.monotonic() > deadline:
                    page.exact = False
                    break
        page.rows, page.more = rows[:limit], len(rows) > limit
        return page

    def columns(self) -> list[str]:
        """For a table: each field that changed has `<field>_before` at its left."""
        names: dict[str, None] = {}
        edited: set[str] = set()
        for line in filter(self._wanted, self._matching()):
            names |= dict.fromkeys([*line, *line["before"]])
            edited.update(line["before"])
        first = [name for name in _FIRST_COLUMNS if name in names or not names]
        order = dict.fromkeys([*first, *(name for name in names if name in edited), *names])
        order.pop("before", None)
        pairs = ([f"{name}_before", name] if name in edited else [name] for name in order)
        return [column for pair in pairs for column in pair]

    def rows(self) -> Iterator[Line]:
        for line in self.lines():
            yield line | {f"{name}_before": old for name, old in line["before"].items()}


def _judged_all(run: Run) -> bool:
    return run.state is State.FINISHED and run.cause in (Cause.START, Cause.SCHEDULE)
