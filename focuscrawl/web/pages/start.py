"""Starting without a task file, and without a node."""

from typing import Annotated, Any
from zoneinfo import available_timezones

from fastapi import APIRouter, Form, HTTPException, Request, Response, UploadFile
from fastapi.responses import RedirectResponse

from focuscrawl.manager import control
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.errors import InputError, UnavailableError
from focuscrawl.model.problems import TaskFileError
from focuscrawl.web import overview, quick_start
from focuscrawl.web.errors import status_for
from focuscrawl.web.guard import MAX_UPLOAD_BYTES
from focuscrawl.web.links import local, task_path
from focuscrawl.web.local_nodes import LocalNodes, roles_for
from focuscrawl.web.parameters import TheCluster
from focuscrawl.web.quick_start import Every, Wish
from focuscrawl.web.render import render

router = APIRouter()

Field = Annotated[str, Form()]
Tick = Annotated[bool, Form()]


@router.get("/start")
def form(request: Request, cluster: TheCluster) -> Response:
    return _form(request, cluster, 200, wish=Wish(), now=True, here=True)


@router.post("/start")
def add(
    request: Request,
    cluster: TheCluster,
    file: UploadFile | None = None,
    urls: Field = "",
    name: Field = "",
    every: Annotated[Every, Form()] = "once",
    at: Field = "06:00",
    timezone: Field = "",
    sheet: Field = "",
    column: Field = "",
    replace: Tick = False,
    now: Tick = False,
    here: Tick = False,
) -> Response:
    wish = Wish(urls, name, every, at, timezone, sheet, column, replace)
    filename = (file and file.filename) or ""
    try:
        saved = quick_start.add(cluster, wish, filename, file.file.read() if file else b"")
    except (InputError, control.ConflictError) as error:
        said = str(error)
        if isinstance(error, TaskFileError):
            said = "; ".join(problem.message for problem in error.problems[:3])
        typed = {"wish": wish, "now": now, "here": here, "filename": filename}
        return _form(request, cluster, status_for(error), error=said, **typed)
    if here and request.app.state.local_nodes:
        _serve(request, cluster, saved.name)
    if now and not control.start(cluster, saved.name)[1]:
        saved.warnings.append("a run is under way, and keeps the seeds that it began with")
    if saved.warnings:
        return render(request, "added.html", task=overview.task(cluster, saved.name), saved=saved)
    return RedirectResponse(task_path(saved.name), 303)


def _form(request: Request, cluster: Cluster, code: int, **given: Any) -> Response:
    try:
        nodes = overview.nodes(cluster)
    except UnavailableError:
        nodes = []
    served = any(
        node.alive and node.role == "crawler" and "jobsite" in (node.spiders or ["jobsite"])
        for node in nodes
    )
    values = {"error": None, "filename": "", "most_mib": MAX_UPLOAD_BYTES // 2**20} | given
    zones = sorted(zone for zone in available_timezones() if "/" in zone or zone == "UTC")
    return render(request, "start.html", code, served=served, zones=zones, **values)


@router.post("/tasks/{name}/crawl-here")
def crawl_here(request: Request, cluster: TheCluster, name: str, back: str = "") -> Response:
    _serve(request, cluster, name)
    return RedirectResponse(local(back or task_path(name)), 303)


@router.post("/local-nodes/stop")
def stop_crawling_here(request: Request) -> Response:
    _local_nodes(request).stop()
    return RedirectResponse("/#nodes", 303)


def _serve(request: Request, cluster: Cluster, name: str) -> None:
    nodes = _local_nodes(request)
    for role in roles_for(cluster.task(name)):
        nodes.start(role)


def _local_nodes(request: Request) -> LocalNodes:
    nodes: LocalNodes | None = request.app.state.local_nodes
    if nodes is None:
        raise HTTPException(403, "only a monitor on loopback crawls on its own machine")
    return nodes
