"""A task's runs, and the buttons that steer them."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from focuscrawl.manager import control, failures
from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.status import iso
from focuscrawl.model.errors import InputError
from focuscrawl.model.run import Run
from focuscrawl.web import overview, runs, sources
from focuscrawl.web.links import local, task_path, with_query
from focuscrawl.web.parameters import After, ReasonFilter, TheCluster, TheRun
from focuscrawl.web.render import render
from focuscrawl.web.schemas import TaskSummary

router = APIRouter(prefix="/tasks/{name}")

ROWS = 50
REASONS_SHOWN, EXAMPLES = 8, 3

_ACTIONS: dict[str, Callable[[Cluster, str], object]] = {
    "start": control.start,
    "pause": control.pause,
    "resume": control.resume,
    "stop": control.stop,
    "accept": control.accept,
}


@router.get("")
def latest_run(request: Request, cluster: TheCluster, name: str) -> Response:
    task = overview.task(cluster, name)
    if not task.run:
        return render(request, "no_run.html", task=task)
    return _run_page(request, cluster, task, runs.find(cluster, name, task.run.flag))


@router.get("/runs/{flag}")
def one_run(request: Request, cluster: TheCluster, run: TheRun) -> Response:
    return _run_page(request, cluster, overview.task(cluster, run.task), _whole(cluster, run))


def _whole(cluster: Cluster, run: Run) -> Run:
    """A link to a run that has been retried since shows it as it is now."""
    return cluster.ledger.runs.last_part(run) if run.managed else run


def _run_page(request: Request, cluster: Cluster, task: TaskSummary, run: Run) -> Response:
    status = runs.status(cluster, run)
    latest = bool(task.run and task.run.flag == run.flag)
    reasons = runs.reasons(cluster, run)
    groups = [
        (reason, runs.failed(cluster, run, reason.reason, None, EXAMPLES).items)
        for reason in reasons[:REASONS_SHOWN]
    ]
    return render(
        request,
        "run.html",
        task=task,
        run=status,
        latest=latest,
        sources=sources.worst(cluster, task.name) if latest and not task.addon else None,
        samples=runs.curve(cluster, run, status, gaps=False),
        reasons=reasons,
        groups=groups,
        hosts=runs.hosts(cluster, run),
        proxies=runs.proxies(cluster, task.name) if latest else [],
    )


@router.get("/runs")
def history(request: Request, cluster: TheCluster, name: str, after: After = None) -> Response:
    task = overview.task(cluster, name)
    skips = [iso(tick) for tick, _ in cluster.ledger.history.skips(name)]
    page = runs.whole_runs(cluster, name, after, ROWS)
    return render(request, "history.html", task=task, page=page, after=after, skips=skips)


@router.get("/runs/{flag}/failures")
def failed(
    request: Request,
    cluster: TheCluster,
    run: TheRun,
    reason: ReasonFilter = None,
    after: After = None,
) -> Response:
    task, run = overview.task(cluster, run.task), _whole(cluster, run)
    return render(
        request,
        "failures.html",
        task=task,
        run=runs.status(cluster, run),
        latest=bool(task.run and task.run.flag == run.flag),
        reasons=runs.reasons(cluster, run),
        reason=reason,
        after=after,
        page=runs.failed(cluster, run, reason, after, ROWS),
    )


@router.get("/urls")
def urls(request: Request, cluster: TheCluster, name: str, url: str = "") -> Response:
    try:
        why = runs.why(cluster, name, url) if url.strip() else None
    except InputError as error:
        return _urls_page(request, cluster, name, 400, url=url, why_error=str(error))
    return _urls_page(request, cluster, name, 200, url=url, why=why)


@router.post("/urls")
def push(
    request: Request, cluster: TheCluster, name: str, urls: Annotated[str, Form()] = ""
) -> Response:
    entries = [line.strip() for line in urls.splitlines() if line.strip()]
    try:
        if not entries:
            raise InputError("write at least one URL")
        control.push(cluster, name, entries)
    except InputError as error:
        return _urls_page(request, cluster, name, 400, urls=urls, push_error=str(error))
    return RedirectResponse(with_query(task_path(name), pushed=len(entries)), 303)


def _urls_page(request: Request, cluster: Cluster, name: str, code: int, **given: Any) -> Response:
    blank = {"url": "", "why": None, "why_error": None, "urls": "", "push_error": None}
    return render(request, "urls.html", code, task=overview.task(cluster, name), **blank | given)


@router.post("/retry")
def retry(cluster: TheCluster, name: str, reason: ReasonFilter = None) -> Response:
    count = failures.retry(cluster, name, reason)
    return RedirectResponse(with_query(task_path(name), retried=str(count)), 303)


@router.post("/{action}")
def act(cluster: TheCluster, name: str, action: str, back: str = "") -> Response:
    if action not in _ACTIONS:
        raise HTTPException(404)
    _ACTIONS[action](cluster, name)
    return RedirectResponse(local(back or task_path(name)), 303)
