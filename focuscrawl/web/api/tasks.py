"""Tasks, and what an operator does to them."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from focuscrawl.manager import control, failures
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.run import Run
from focuscrawl.web import editing, overview, runs
from focuscrawl.web.api.paging import paged
from focuscrawl.web.parameters import After, Limit, ReasonFilter, TheCluster
from focuscrawl.web.preview import preview
from focuscrawl.web.schemas import (
    Count,
    Paged,
    Preview,
    PreviewRequest,
    Proxy,
    RunStatus,
    Saved,
    TaskDetail,
    TaskFile,
    TaskSummary,
    Urls,
    Why,
)

router = APIRouter(tags=["Tasks"])


@router.get("/tasks")
def list_tasks(cluster: TheCluster, after: After = None, limit: Limit = 100) -> Paged[TaskSummary]:
    found = overview.tasks(cluster, after=after or "", most=limit + 1)
    return paged(found, lambda task: task.name, after, limit)


@router.post("/tasks", status_code=201)
def add_task(cluster: TheCluster, file: TaskFile) -> Saved:
    """409 if there is a task of that name."""
    return editing.add(cluster, file.yaml)


@router.get("/tasks/{name}")
def get_task(cluster: TheCluster, name: str) -> TaskDetail:
    task = overview.task(cluster, name)
    text, version = (None, None) if task.addon else editing.open_task(cluster, name)
    return TaskDetail(**dict(task), yaml=text, version=version)


@router.put("/tasks/{name}", responses={201: {"model": Saved}})
def save_task(cluster: TheCluster, name: str, file: TaskFile, response: Response) -> Saved:
    """Update the task, or add it. An open run keeps the rules that it began with."""
    saved = editing.save(cluster, name, file.yaml, file.version)
    response.status_code = 201 if saved.new else 200
    return saved


@router.delete("/tasks/{name}", status_code=204)
def remove_task(cluster: TheCluster, name: str) -> None:
    """With its runs, pages and records."""
    control.remove_task(cluster, name)


def _now(cluster: Cluster, run: Run) -> RunStatus:
    return runs.status(cluster, runs.find(cluster, run.task, run.flag))


@router.post("/tasks/{name}/start")
def start(cluster: TheCluster, name: str) -> RunStatus:
    """If a run is open, this gives that one and starts none."""
    return _now(cluster, control.start(cluster, name)[0])


@router.post("/tasks/{name}/pause")
def pause(cluster: TheCluster, name: str) -> RunStatus:
    return _now(cluster, control.pause(cluster, name))


@router.post("/tasks/{name}/resume")
def resume(cluster: TheCluster, name: str) -> RunStatus:
    return _now(cluster, control.resume(cluster, name))


@router.post("/tasks/{name}/stop")
def stop(cluster: TheCluster, name: str) -> RunStatus:
    """It waits for the requests in flight."""
    return _now(cluster, control.stop(cluster, name))


@router.post("/tasks/{name}/accept")
def accept(
    cluster: TheCluster,
    name: str,
    source: Annotated[str | None, Query(description="One suspect source. Default: all.")] = None,
) -> RunStatus:
    """Say that the drop in the latest run, which is suspect, is real."""
    return _now(cluster, control.accept(cluster, name, source))


@router.post("/tasks/{name}/retry")
def retry(cluster: TheCluster, name: str, reason: ReasonFilter = None) -> Count:
    """Fetch the latest run's failures again: in that run if it is open, else in a new part."""
    return Count(count=failures.retry(cluster, name, reason))


@router.post("/tasks/{name}/push")
def push(cluster: TheCluster, name: str, given: Urls) -> Count:
    """Put URLs in the task's inbox. If one is bad, none is pushed."""
    control.push(cluster, name, given.urls)
    return Count(count=len(given.urls))


@router.get("/tasks/{name}/why")
def why(cluster: TheCluster, name: str, url: Annotated[str, Query(max_length=8192)]) -> Why:
    """What became of a URL."""
    return runs.why(cluster, name, url)


@router.get("/tasks/{name}/proxies")
def list_proxies(
    cluster: TheCluster, name: str, after: After = None, limit: Limit = 100
) -> Paged[Proxy]:
    overview.task(cluster, name, live=False)
    return paged(runs.proxies(cluster, name), lambda proxy: proxy.proxy, after, limit)


@router.post("/preview")
def preview_rules(cluster: TheCluster, asked: PreviewRequest) -> Preview:
    """What a task's rules make of one page. Nothing is stored."""
    return preview(cluster, asked)
