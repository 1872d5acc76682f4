"""A task's sources: their list, and one source with its rules and its buttons."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, Path, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from focuscrawl.manager import control
from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.sources.recrawl import recrawl
from focuscrawl.model.errors import FocusError
from focuscrawl.model.problems import TaskFileError
from focuscrawl.model.source import SourceOutcome
from focuscrawl.stores.ledger.sources import SourceRow
from focuscrawl.web import overview, site_rules, sources
from focuscrawl.web.errors import status_for
from focuscrawl.web.links import local, task_path, with_query
from focuscrawl.web.parameters import Skip, TheCluster
from focuscrawl.web.render import render
from focuscrawl.web.schemas import Line, PreviewRequest, Text

router = APIRouter(prefix="/tasks/{name}/sources")

ROWS = 50


class RulesForm(BaseModel):
    rules: Text = ""
    do: Literal["preview", "save", "crawl"] = "preview"
    source: Literal["stored", "fetch"] = "fetch"
    url: Line = ""


def _source(cluster: TheCluster, name: str, number: Annotated[int, Path(ge=1, lt=2**53)]) -> Any:
    return sources.find(cluster, name, number)


TheSource = Annotated[SourceRow, Depends(_source)]


@router.get("")
def listed(
    request: Request,
    cluster: TheCluster,
    name: str,
    outcome: SourceOutcome | Literal["", "waiting"] = "",
    q: Annotated[str, Query(max_length=1000)] = "",
    after: Skip = 0,
) -> Response:
    task = overview.task(cluster, name)
    found = sources.listed(cluster, name, outcome=outcome, text=q, skip=after, limit=ROWS)
    more = str(after + ROWS) if after + ROWS < found.total else None
    values = {"outcome": str(outcome), "q": q, "after": after, "more": more}
    return render(request, "sources.html", task=task, found=found, **values)


@router.get("/{number}")
def one(request: Request, cluster: TheCluster, name: str, row: TheSource) -> Response:
    form = RulesForm(rules=site_rules.text_of(cluster, cluster.task(name), row.source.url))
    return _page(request, cluster, name, row, form)


@router.post("/{number}")
def rules(
    request: Request,
    cluster: TheCluster,
    name: str,
    row: TheSource,
    form: Annotated[RulesForm, Form()],
) -> Response:
    """Whatever goes wrong, the form comes back as it was typed."""
    task, url, saved = cluster.task(name), row.source.url, False
    form.rules = form.rules.replace("\r\n", "\n")
    try:
        if form.do == "preview":
            asked = PreviewRequest(task=name, source=form.source, url=form.url)
            preview = site_rules.try_out(cluster, task, url, form.rules, asked)
            return _page(request, cluster, name, row, form, preview=preview)
        site_rules.save(cluster, task, url, form.rules)
        saved = True
        if form.do == "crawl":
            recrawl(cluster, name, row)
            return RedirectResponse(f"{task_path(name)}#heading", 303)
    except TaskFileError as error:
        return _page(request, cluster, name, row, form, 400, problems=error.problems)
    except FocusError as error:
        said = f"the rules are saved, but {error}" if saved else str(error)
        return _page(request, cluster, name, row, form, status_for(error), error=said)
    path = with_query(task_path(name, "sources", row.source.number), saved=1)
    return RedirectResponse(f"{path}#heading", 303)  # else the form's own fragment would stay


def _page(
    request: Request,
    cluster: Cluster,
    name: str,
    row: SourceRow,
    form: RulesForm,
    code: int = 200,
    **given: Any,
) -> Response:
    return render(
        request,
        "source.html",
        code,
        task=overview.task(cluster, name),
        item=sources.item(row),
        source=row.source,
        host=site_rules.host_for(cluster.task(name), row.source.url),
        form=form,
        **{"problems": (), "error": None, "preview": None} | given,
    )


@router.post("/{number}/accept")
def accept(cluster: TheCluster, name: str, row: TheSource, back: str = "") -> Response:
    control.accept(cluster, name, row.source.name)
    return RedirectResponse(local(back or task_path(name)), 303)


@router.post("/{number}/recrawl")
def crawl_again(cluster: TheCluster, name: str, row: TheSource, back: str = "") -> Response:
    recrawl(cluster, name, row)
    return RedirectResponse(local(back or task_path(name)), 303)
