"""A task's records and stored pages."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from focuscrawl.web import downloads, records
from focuscrawl.web.parameters import After, Limit, TheCluster, TheFilter
from focuscrawl.web.records import Search
from focuscrawl.web.schemas import Charts, Paged, Record, RecordDetail, StoredPage, Total

router = APIRouter(prefix="/tasks/{name}", tags=["Records"])


def _file(*media_types: str) -> dict[str, Any]:
    content: dict[str, Any] = {media_type: {} for media_type in media_types}
    return {"response_class": Response, "responses": {200: {"content": content}}}


@router.get("/records", response_model=Paged[Record])
def list_records(
    cluster: TheCluster, name: str, chosen: TheFilter, after: After = None, limit: Limit = 100
) -> Any:
    """In id order. A slow search gives a short or empty page: go on until `next` is null."""
    query = chosen.query(cluster, name)
    items, more = Search(cluster.pages, query).page(after, limit)
    return {"items": items, "next": more}


@router.get("/records/count")
def count_records(cluster: TheCluster, name: str, chosen: TheFilter, exact: bool = False) -> Total:
    """Of many records it is an estimate, unless `exact` asks for all to be read."""
    query = chosen.query(cluster, name)
    if exact:
        return Total(count=cluster.pages.count(query), exact=True)
    return Search(cluster.pages, query).total()


@router.get("/records/{record_id}", response_model=RecordDetail)
def get_record(cluster: TheCluster, name: str, record_id: str) -> Any:
    return records.record(cluster, name, record_id)


@router.get("/charts")
def get_charts(cluster: TheCluster, name: str, chosen: TheFilter) -> Charts:
    query = chosen.query(cluster, name)
    return Search(cluster.pages, query).charts()


@router.get("/export", **_file(*downloads.MEDIA_TYPES.values()))
def export(
    cluster: TheCluster,
    name: str,
    chosen: TheFilter,
    format: downloads.Format = "jsonl",
    fields: Annotated[str, Query(description="Names with commas between. Default: all.")] = "",
) -> Response:
    """All records that match. JSON Lines starts at once; another format when it is whole."""
    query = chosen.query(cluster, name)
    names = [field.strip() for field in fields.split(",") if field.strip()]
    return downloads.export(cluster.pages, query, format, names)


@router.get("/pages/{page_id}")
def get_page(cluster: TheCluster, name: str, page_id: str) -> StoredPage:
    return records.source(records.page(cluster, name, page_id))


@router.get("/pages/{page_id}/body", **_file("application/octet-stream"))
def get_page_body(cluster: TheCluster, name: str, page_id: str) -> Response:
    """The stored bytes, as a download."""
    return downloads.body(records.page(cluster, name, page_id))
