"""The cluster's state for Prometheus. It is read at each scrape, so every monitor says the same."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from focuscrawl.manager.cluster import Cluster
from focuscrawl.model import tallies
from focuscrawl.model.run import STAGES, Cause, Run, State
from focuscrawl.model.source import SourceOutcome
from focuscrawl.stores.ledger.survey import Survey
from focuscrawl.web.overview import ClusterSnapshot
from focuscrawl.web.schemas import RunStatus

# Name: its labels and its help. One that ends in _total is a counter, which a new run resets.
FAMILIES = {
    "server_up": ("role", "Whether the server answers."),
    "nodes": ("role state", "Nodes, workers and agents, alive or silent."),
    "alerts": ("task level", "Entries in the monitor's list of what needs attention."),
    "run_state": ("task state", "1 for the state of the task's latest run."),
    "pages_total": ("task", "Pages that the latest run fetched or found unchanged."),
    "records_total": ("task", "Records that the latest run read."),
    "failures_total": ("task stage", "Work that failed in the latest run."),
    "retries_total": ("task", "Downloads that the latest run tried again."),
    "queued": ("task stage", "Work that is waiting or leased."),
    "in_flight": ("task", "Requests in flight."),
    "run_suspect": ("task", "Whether the latest run found much less than those before it."),
    "sources": ("task outcome", "Sources with that outcome when the latest run ended."),
    "run_start_timestamp_seconds": ("task", "When the latest run began."),
    "last_fetch_timestamp_seconds": ("task", "When the latest run last fetched a page."),
    "last_success_timestamp_seconds": ("task", "When a sound run that had pages last ended."),
    "next_run_timestamp_seconds": ("task", "When the schedule starts the next run."),
}

Reading = tuple[str, tuple[str, ...], float]


class _Readings(Collector):
    def __init__(self, readings: list[Reading]) -> None:
        self.readings = readings

    def collect(self) -> Iterator[Metric]:
        for name, (labels, about) in FAMILIES.items():
            kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
            family = kind(f"focuscrawl_{name}", about, labels=labels.split())
            for of, values, number in self.readings:
                if of == name:
                    family.add_metric(values, number)
            yield family


def exposition(cluster: Cluster, seen: ClusterSnapshot) -> bytes:
    readings: list[Reading] = [("server_up", (server.role,), server.up) for server in seen.servers]
    if seen.nodes is not None:
        nodes = Counter((node.role, node.alive) for node in seen.nodes)
        for role in sorted({*STAGES, "agent", *(role for role, _ in nodes)}):
            readings.append(("nodes", (role, "alive"), nodes[role, True]))
            readings.append(("nodes", (role, "silent"), nodes[role, False]))
    alerts = Counter((alert.task or "", alert.level) for alert in seen.alerts)
    for name in ("", *(task.name for task in seen.tasks or ())):
        readings += [("alerts", (name, kind), alerts[name, kind]) for kind in ("error", "warning")]
    ended: dict[str, Run] = {}
    if seen.tasks:
        survey = Survey(cluster.ledger.database)
        ended = survey.last_ended()
        for name, run in survey.last_success().items():
            readings.append(("last_success_timestamp_seconds", (name,), (run.ended_at or 0) / 1000))
    for task in seen.tasks or ():
        if task.next_run:
            readings.append(("next_run_timestamp_seconds", (task.name,), _seconds(task.next_run)))
        if last := task.last_result:
            counts = task.sources if Cause(last.first.cause).has_own_sources else last.sources
            readings += [("sources", (task.name, o), counts.get(o, 0)) for o in SourceOutcome]
        if task.run:
            readings += _of_run(task.run, ended.get(task.name))
    return generate_latest(_Readings(readings))


def _of_run(run: RunStatus, ended: Run | None) -> Iterator[Reading]:
    name, crawler, is_open = (run.task,), run.crawler, not run.ended_at
    for state in State:
        yield "run_state", (*name, state.value), run.state == state
    yield "pages_total", name, run.pages
    # At its end a run's `records` loses those it read twice, and a counter must not fall.
    read = run.records
    if ended and ended.flag == run.flag and not is_open:
        read = ended.totals(ended.counters).tallies.get(tallies.RECORDS, 0)
    yield "records_total", name, read
    yield "retries_total", name, crawler.get("retryCnt", 0)
    for stage in STAGES:
        yield "failures_total", (*name, stage), getattr(run, stage).get("failCnt", 0)
        yield "queued", (*name, stage), getattr(run, stage).get("ref", 0) * is_open
    flying = crawler.get("maxThreadCnt", 0) - crawler.get("remainThreadCnt", 0)
    yield "in_flight", name, flying * is_open
    yield "run_suspect", name, run.suspect
    yield "run_start_timestamp_seconds", name, run.flag / 1000
    if fetched := crawler.get("lastFetchTime"):
        yield "last_fetch_timestamp_seconds", name, fetched / 1000


def _seconds(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()
