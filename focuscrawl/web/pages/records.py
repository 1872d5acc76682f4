"""Records, of one task or of all: the list, the changes, the charts, and one beside its page."""

from dataclasses import asdict, replace
from importlib.util import find_spec
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response

from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.queries import FEED_FIELDS
from focuscrawl.model.errors import InputError, PageError
from focuscrawl.stores.pages import Query
from focuscrawl.stores.stored import RESERVED
from focuscrawl.web import overview, records
from focuscrawl.web.changes import Changes
from focuscrawl.web.errors import NotFoundError, status_for
from focuscrawl.web.links import task_path
from focuscrawl.web.parameters import After, Skip, TheCluster, TheQuestion, TheSpan
from focuscrawl.web.question import Question, YearlyPay
from focuscrawl.web.records import Search
from focuscrawl.web.render import render
from focuscrawl.web.schemas import Total

router = APIRouter()

ROWS = 50
COLUMNS = 5  # of records that aren't jobs
CURRENCIES = ("EUR", "USD", "GBP", "CNY", "CHF", "JPY", "CAD", "AUD", "INR", "PLN", "SEK", "SGD")


async def _task(request: Request) -> str | None:
    return request.path_params.get("name")


TaskOrAll = Annotated[str | None, Depends(_task)]


def _common(cluster: Cluster, name: str | None, chosen: Question) -> dict[str, Any]:
    if name:
        cluster.entry(name)
    return {
        # Not live, so that records show while Redis is down.
        "task": overview.task(cluster, name, live=False) if name else None,
        "root": task_path(name) if name else "",
        "chosen": chosen,
        "carried": chosen.parameters(),
        "currencies": dict.fromkeys(filter(None, [*CURRENCIES, chosen.currency.upper()])),
        "parquet": find_spec("pyarrow") is not None,
        "error": None,
        "pay": None,
    }


def _pay_of(query: Query) -> YearlyPay | None:
    return query.derived if isinstance(query.derived, YearlyPay) else None


@router.get("/records")
@router.get("/tasks/{name}/records")
def listed(
    request: Request, cluster: TheCluster, name: TaskOrAll, chosen: TheQuestion, after: After = None
) -> Response:
    chosen = replace(chosen, changes=False)
    values = _common(cluster, name, chosen)
    try:
        search = Search(cluster.pages, chosen.query(cluster, name))
        rows, more = search.page(after, ROWS)
        total = search.total() if after or more else Total(count=len(rows), exact=True)
    except InputError as error:
        return render(request, "records.html", 400, **values | {"error": str(error)})
    own = dict.fromkeys(n for row in rows for n in row if n not in RESERVED)
    return render(
        request,
        "records.html",
        **values | {"pay": _pay_of(search.query)},
        rows=rows,
        after=after,
        more=more,
        total=total,
        searched=records.share_searched(more) if more and len(rows) < ROWS else None,
        columns=None if "salary_min" in own else list(own)[:COLUMNS] or ["url"],
    )


@router.get("/changes")
@router.get("/tasks/{name}/changes")
def changes(
    request: Request,
    cluster: TheCluster,
    name: TaskOrAll,
    chosen: TheQuestion,
    span: TheSpan,
    after: Skip = 0,
) -> Response:
    values = _common(cluster, name, chosen)
    values.update(span=span, runs=[], run=None)
    if chosen.sort.lstrip("-") in FEED_FIELDS:  # records have no such field
        del values["carried"]["sort"]
    try:
        found = Changes(cluster, name, chosen, span)
        values |= {"span": found.span, "runs": found.runs, "run": found.run, "pay": found.pay}
        page = found.page(after, ROWS)
    except InputError as error:
        return render(request, "changes.html", status_for(error), **values | {"error": str(error)})
    # A link names the run, as another may have ended by the time that it is followed.
    kept = chosen.parameters() | asdict(found.span) | {"run": found.run and found.run.flag}
    more = str(after + ROWS) if page.more else None
    return render(request, "changes.html", **values, page=page, kept=kept, after=after, more=more)


@router.get("/charts")
@router.get("/tasks/{name}/charts")
def charts(request: Request, cluster: TheCluster, name: TaskOrAll, chosen: TheQuestion) -> Response:
    values = _common(cluster, name, chosen)
    try:
        query = chosen.query(cluster, name)
        drawn = Search(cluster.pages, query).charts(chosen.currency.upper())
    except InputError as error:
        return render(request, "charts.html", 400, **values | {"error": str(error)})
    return render(request, "charts.html", **values | {"pay": _pay_of(query)}, charts=drawn)


@router.get("/tasks/{name}/records/{record_id}")
def one(request: Request, cluster: TheCluster, name: str, record_id: str) -> Response:
    record = records.record(cluster, name, record_id)
    try:
        page, trouble = records.source(records.page(cluster, name, record["page_id"])), None
    except (NotFoundError, PageError) as error:
        page, trouble = None, str(error)
    hidden = RESERVED | {"page_id", "history"}
    return render(
        request,
        "record.html",
        task=overview.task(cluster, name, live=False),
        record=record,
        fields={field: value for field, value in record.items() if field not in hidden},
        page=page,
        trouble=trouble,
    )
