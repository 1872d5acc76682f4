"""A task's records: the list, the changes, the charts and one record beside its page."""

from dataclasses import asdict, replace
from importlib.util import find_spec
from itertools import takewhile
from typing import Any

from fastapi import APIRouter, Request, Response

from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.errors import InputError, PageError
from focuscrawl.stores.stored import RESERVED
from focuscrawl.web import overview, records
from focuscrawl.web.errors import NotFoundError
from focuscrawl.web.parameters import After, TheCluster, TheFilter
from focuscrawl.web.records import Filter, Search
from focuscrawl.web.render import render
from focuscrawl.web.schemas import Total

router = APIRouter(prefix="/tasks/{name}")

ROWS = 50
COLUMNS = 5  # of records that aren't jobs


def _common(cluster: Cluster, name: str, chosen: Filter) -> dict[str, Any]:
    cluster.entry(name)
    kept = asdict(chosen) | {"status": chosen.status != "open" and chosen.status, "changes": False}
    return {
        "task": overview.task(cluster, name, live=False),  # so records show while Redis is down
        "chosen": chosen,
        "kept": kept,
        "filtered": any(kept.values()),
        "error": None,
    }


@router.get("/records")
def listed(
    request: Request, cluster: TheCluster, name: str, chosen: TheFilter, after: After = None
) -> Response:
    values = _common(cluster, name, chosen)
    try:
        search = Search(cluster.pages, chosen.query(cluster, name))
        rows, more = search.page(after, ROWS)
        total = search.total() if after or more else Total(count=len(rows), exact=True)
    except InputError as error:
        return render(request, "records.html", 400, **values | {"error": str(error)})
    # What follows `search` in a record is the store's, such as its source.
    before = (takewhile(lambda name: name != "search", row) for row in rows)
    own = dict.fromkeys(name for names in before for name in names if name not in RESERVED)
    return render(
        request,
        "records.html",
        **values,
        rows=rows,
        after=after,
        more=more,
        total=total,
        searched=records.share_searched(more) if more and len(rows) < ROWS else None,
        columns=None if "salary_min" in own else list(own)[:COLUMNS] or ["url"],
        parquet=find_spec("pyarrow") is not None,
    )


@router.get("/changes")
def changes(
    request: Request, cluster: TheCluster, name: str, chosen: TheFilter, after: After = None
) -> Response:
    return listed(request, cluster, name, replace(chosen, changes=True), after)


@router.get("/charts")
def charts(request: Request, cluster: TheCluster, name: str, chosen: TheFilter) -> Response:
    values = _common(cluster, name, chosen)
    try:
        drawn = Search(cluster.pages, chosen.query(cluster, name)).charts()
    except InputError as error:
        return render(request, "charts.html", 400, **values | {"error": str(error)})
    return render(request, "charts.html", **values, charts=drawn)


@router.get("/records/{record_id}")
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
