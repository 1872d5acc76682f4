"""Adding, editing and removing a task, with a preview of its rules."""

from difflib import unified_diff
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from focuscrawl.manager import control
from focuscrawl.manager.cluster import Cluster, UnknownTaskError
from focuscrawl.model.errors import FocusError, UnavailableError
from focuscrawl.model.problems import TaskFileError
from focuscrawl.stores.pages import Query
from focuscrawl.web import editing, overview
from focuscrawl.web.errors import status_for
from focuscrawl.web.links import task_path, with_query
from focuscrawl.web.parameters import TheCluster
from focuscrawl.web.preview import preview
from focuscrawl.web.records import Search
from focuscrawl.web.render import render
from focuscrawl.web.schemas import Line, PreviewRequest, Saved, Text

router = APIRouter()

EXAMPLE = """\
name: acme
seeds:
  - https://example.com/jobs

# Jobs are found and read without rules. To steer that:
# list:
#   links: a.job-link::attr(href)
#   next: nav.pager a::attr(href)
# detail:
#   fields:
#     title: h1::text

# schedule: {cron: "0 6 * * *", timezone: UTC}
# limits: {delay: 1.0, max_pages: 1000}
"""


class Edit(BaseModel):
    yaml: Text = ""
    do: Literal["save", "start", "overwrite", "preview"] = "preview"
    version: Line = ""  # of the task when the text was opened
    newer: Line = ""  # the version that `overwrite` may replace, as the page showed it
    source: Literal["stored", "fetch", "html"] = "fetch"
    url: Line = ""
    html: Text = ""


@router.get("/new")
def new_form(request: Request, cluster: TheCluster) -> Response:
    return _editor(request, cluster, None, Edit(yaml=EXAMPLE))


@router.post("/new")
def new(request: Request, cluster: TheCluster, form: Annotated[Edit, Form()]) -> Response:
    return _submit(request, cluster, None, form)


@router.get("/tasks/{name}/edit")
def edit_form(request: Request, cluster: TheCluster, name: str, url: Line = "") -> Response:
    source = "stored" if cluster.ledger.runs.latest(name) else "fetch"
    text, version = editing.open_task(cluster, name)
    form = {"yaml": text, "version": version, "source": source, "url": url}
    return _editor(request, cluster, name, Edit.model_construct(None, **form))


@router.post("/tasks/{name}/edit")
def edit(
    request: Request, cluster: TheCluster, name: str, form: Annotated[Edit, Form()]
) -> Response:
    return _submit(request, cluster, name, form)


def _submit(request: Request, cluster: Cluster, name: str | None, form: Edit) -> Response:
    """Whatever goes wrong, the form comes back as it was typed."""
    form.yaml = form.yaml.replace("\r\n", "\n")
    try:
        if form.do == "preview":
            asked = PreviewRequest(task=name, **form.model_dump(exclude={"do", "version", "newer"}))
            return _editor(request, cluster, name, form, preview=preview(cluster, asked))
        saved = _save(cluster, name, form)
    except TaskFileError as error:
        return _editor(request, cluster, name, form, 400, problems=error.problems)
    except FocusError as error:
        return _editor(request, cluster, name, form, status_for(error), error=str(error))
    trouble = None
    if form.do == "start":
        try:
            control.start(cluster, saved.name)
        except FocusError as error:
            trouble = str(error)
    if saved.warnings or trouble:
        form.yaml, form.version = editing.open_task(cluster, saved.name)
        return _editor(request, cluster, saved.name, form, saved=saved, error=trouble)
    how = "started" if form.do == "start" else 1
    return RedirectResponse(with_query(task_path(saved.name), saved=how), 303)


def _save(cluster: Cluster, name: str | None, form: Edit) -> Saved:
    if name is None:
        return editing.add(cluster, form.yaml)
    version = form.newer if form.do == "overwrite" else form.version
    # A page that names no version still mustn't bring a removed task back.
    return editing.save(
        cluster, name, form.yaml, version or editing.open_task(cluster, name).version
    )


def _editor(
    request: Request, cluster: Cluster, name: str | None, form: Edit, code: int = 200, **given: Any
) -> Response:
    values = {"problems": (), "error": None, "preview": None, "saved": None} | given
    values |= {"removed": None, "newer": None, "unsaved": request.method == "POST"}
    task, lines = None, form.yaml.split("\n")
    try:
        if name:
            task = overview.task(cluster, name, live=False)
        if name and request.method == "POST":
            now = editing.open_task(cluster, name)
            values["unsaved"] = form.yaml != now.text
            if form.version not in ("", now.version):
                changes = unified_diff(now.text.splitlines(), form.yaml.splitlines(), n=1)
                values |= {"newer": now.version, "changes": list(changes)[2:]}
    except UnknownTaskError:
        name, code, values["removed"] = None, 409, name
    except UnavailableError:
        pass
    return render(
        request, "editor.html", code, task=task, name=name, form=form, lines=lines, **values
    )


@router.get("/tasks/{name}/remove")
def remove_form(request: Request, cluster: TheCluster, name: str) -> Response:
    cluster.entry(name)
    total = Search(cluster.pages, Query(name, status=None)).total()
    return render(request, "remove.html", task=overview.task(cluster, name), total=total)


@router.post("/tasks/{name}/remove")
def remove(cluster: TheCluster, name: str) -> Response:
    control.remove_task(cluster, name)
    return RedirectResponse("/", 303)
