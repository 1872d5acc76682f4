"""What each of a task's sources came to."""

from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from focuscrawl.manager.sources import report
from focuscrawl.manager.sources.recrawl import recrawl
from focuscrawl.manager.status import iso
from focuscrawl.model.source import SourceOutcome
from focuscrawl.web import downloads, runs, sources
from focuscrawl.web.parameters import Limit, TheCluster
from focuscrawl.web.schemas import Paged, RunStatus, Time

router = APIRouter(tags=["Sources"])


class SourceReport(BaseModel):
    """As `focuscrawl sources --json` gives it. A seed's columns follow, as `source_<heading>`."""

    model_config = ConfigDict(extra="allow")

    source: str = Field(description="The seed's URL, or the search's name.")
    outcome: SourceOutcome
    records: int
    stated: int | None = Field(description="The total that the site states.")
    new: int
    changed: int
    gone: int
    way: str | None = Field(description="How its records were reached.")
    url: str | None = Field(description="The page that the reason is about.")
    reason: str | None
    advice: str | None
    notes: list[str]
    company: str | None
    run_started_at: Time | None = Field(description="Of the run that judged it.")


class SourceResult(BaseModel):
    run_started_at: Time
    outcome: SourceOutcome
    records: int


SourceName = Annotated[str, Query(max_length=8192, description="As the report names it.")]


@router.get("/tasks/{name}/sources")
def list_sources(
    cluster: TheCluster,
    name: str,
    outcome: SourceOutcome | None = None,
    after: Annotated[int, Query(ge=0, lt=2**53, description="The `next` of the page before.")] = 0,
    limit: Limit = 100,
) -> Paged[SourceReport]:
    """Each source's latest outcome, in the order in which the task first had them."""
    cluster.entry(name)
    found = list(islice(report.numbered(cluster, name, outcome, after), limit + 1))
    items = [SourceReport(**line) for _, line in found[:limit]]
    return Paged(items=items, next=str(found[limit - 1][0]) if len(found) > limit else None)


@router.get("/tasks/{name}/sources/export", **downloads.described())
def export_sources(
    cluster: TheCluster,
    name: str,
    outcome: SourceOutcome | None = None,
    format: downloads.Format = "jsonl",
) -> Response:
    """The report as a file."""
    cluster.entry(name)
    rows = report.lines if format.startswith("json") else report.rows
    return downloads.file(
        lambda: rows(cluster, name, outcome), f"{name}-sources", format, usual=report.COLUMNS
    )


@router.get("/tasks/{name}/sources/results")
def list_source_results(cluster: TheCluster, name: str, source: SourceName) -> Paged[SourceResult]:
    """One source's last 30 runs, oldest first."""
    items = [
        SourceResult(run_started_at=iso(one.flag) or "", outcome=one.outcome, records=one.records)
        for one in sources.named(cluster, name, source).memory.results
    ]
    return Paged(items=items, next=None)


@router.post("/tasks/{name}/sources/recrawl")
def recrawl_source(cluster: TheCluster, name: str, source: SourceName) -> RunStatus:
    """Start a run of this source alone. 409 while another run is open."""
    run = recrawl(cluster, name, sources.named(cluster, name, source))
    return runs.status(cluster, run)
