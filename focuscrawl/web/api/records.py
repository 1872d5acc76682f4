"""Records, their changes, and stored pages."""

from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from focuscrawl.manager.queries import read_changes
from focuscrawl.web import downloads, records
from focuscrawl.web.changes import Changes
from focuscrawl.web.parameters import After, Limit, TheCluster, TheQuestion, TheSpan, Where
from focuscrawl.web.records import Search
from focuscrawl.web.schemas import (
    Change,
    ChangeCounts,
    Charts,
    Paged,
    Record,
    RecordDetail,
    StoredPage,
    Total,
)

router = APIRouter(prefix="/tasks/{name}", tags=["Records"])
everywhere = APIRouter(tags=["Records"])

FieldNames = Annotated[str, Query(description="Names with commas between. Default: all.")]


@router.get("/records", response_model=Paged[Record])
def list_records(
    cluster: TheCluster, name: str, chosen: TheQuestion, after: After = None, limit: Limit = 100
) -> Any:
    """In id order, or by `sort`. A slow search gives a short page: go on until `next` is null."""
    query = chosen.query(cluster, name)
    items, more = Search(cluster.pages, query).page(after, limit)
    return {"items": items, "next": more}


@router.get("/records/count")
def count_records(
    cluster: TheCluster, name: str, chosen: TheQuestion, exact: bool = False
) -> Total:
    """Of many records it is an estimate, unless `exact` asks for all to be read."""
    query = chosen.query(cluster, name)
    if exact:
        return Total(count=cluster.pages.count(query), exact=True)
    return Search(cluster.pages, query).total()


@router.get("/records/{record_id}", response_model=RecordDetail)
def get_record(cluster: TheCluster, name: str, record_id: str) -> Any:
    return records.record(cluster, name, record_id)


@router.get("/charts")
def get_charts(cluster: TheCluster, name: str, chosen: TheQuestion) -> Charts:
    query = chosen.query(cluster, name)
    return Search(cluster.pages, query).charts(chosen.currency.upper())


@router.get("/export", **downloads.described())
def export(
    cluster: TheCluster,
    name: str,
    chosen: TheQuestion,
    format: downloads.Format = "jsonl",
    fields: FieldNames = "",
) -> Response:
    """All records that match. JSON Lines starts at once; another format when it is whole."""
    query = chosen.query(cluster, name)
    return downloads.export(cluster.pages, query, format, [fields])


@router.get("/changes", response_model=Paged[Change])
def list_changes(
    cluster: TheCluster,
    name: str,
    where: Where,
    since: Annotated[
        str | None, Query(max_length=100, description="A change's `cursor`, or a date.")
    ] = None,
    after: After = None,
    limit: Limit = 100,
) -> Any:
    """The change feed, oldest first. Keep the last `cursor`, and ask with it as `since`."""
    lines = list(islice(read_changes(cluster, [name], after or since or None, where), limit + 1))
    more = lines[limit - 1]["cursor"] if len(lines) > limit else None
    return {"items": lines[:limit], "next": more}


@router.get("/changes/count")
def count_changes(
    cluster: TheCluster, name: str, chosen: TheQuestion, span: TheSpan
) -> ChangeCounts:
    """By kind, for one run or a span of days."""
    return ChangeCounts(**Changes(cluster, name, chosen, span).counts())


@router.get("/changes/export", **downloads.described())
def export_changes(
    cluster: TheCluster,
    name: str,
    chosen: TheQuestion,
    span: TheSpan,
    format: downloads.Format = "jsonl",
) -> Response:
    """Of one run or a span of days. A table has `<field>_before` beside each field that changed."""
    return downloads.changes(Changes(cluster, name, chosen, span), f"{name}-changes", format)


@everywhere.get("/changes/export", **downloads.described())
def export_all_changes(
    cluster: TheCluster, chosen: TheQuestion, span: TheSpan, format: downloads.Format = "jsonl"
) -> Response:
    """Every task's, for a span of days: by default the last seven."""
    return downloads.changes(Changes(cluster, None, chosen, span), "changes", format)


@everywhere.get("/charts")
def get_all_charts(cluster: TheCluster, chosen: TheQuestion) -> Charts:
    return Search(cluster.pages, chosen.query(cluster, None)).charts(chosen.currency.upper())


@everywhere.get("/records", response_model=Paged[Record])
def list_all_records(
    cluster: TheCluster, chosen: TheQuestion, after: After = None, limit: Limit = 100
) -> Any:
    """Every task's records, as one list."""
    items, more = Search(cluster.pages, chosen.query(cluster, None)).page(after, limit)
    return {"items": items, "next": more}


@everywhere.get("/export", **downloads.described())
def export_all(
    cluster: TheCluster,
    chosen: TheQuestion,
    format: downloads.Format = "jsonl",
    fields: FieldNames = "",
) -> Response:
    """Every task's records that match, as one file."""
    return downloads.export(cluster.pages, chosen.query(cluster, None), format, [fields])


@router.get("/pages/{page_id}")
def get_page(cluster: TheCluster, name: str, page_id: str) -> StoredPage:
    return records.source(records.page(cluster, name, page_id))


@router.get("/pages/{page_id}/body", **downloads.described("application/octet-stream"))
def get_page_body(cluster: TheCluster, name: str, page_id: str) -> Response:
    """The stored bytes, as a download."""
    return downloads.body(records.page(cluster, name, page_id))
