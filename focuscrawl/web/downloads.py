"""Exports and stored pages as files that a browser saves, and never shows."""

import tempfile
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any, Literal
from urllib.parse import quote

from starlette.responses import Response, StreamingResponse

from focuscrawl.export import write_records
from focuscrawl.export.records import Records
from focuscrawl.export.table import to_json
from focuscrawl.manager.queries import fields_of
from focuscrawl.model.page import Page
from focuscrawl.stores.pages import PageStore, Query
from focuscrawl.web.changes import Changes

Format = Literal["jsonl", "json", "csv", "xlsx", "parquet"]

MEDIA_TYPES = {
    "jsonl": "application/x-ndjson",
    "json": "application/json",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "parquet": "application/vnd.apache.parquet",
}


def described(*media_types: str) -> dict[str, Any]:
    """A route's arguments, for one that gives a file: by default in any of the formats."""
    content: dict[str, Any] = {one: {} for one in media_types or MEDIA_TYPES.values()}
    return {"response_class": Response, "responses": {200: {"content": content}}}


def export(store: PageStore, query: Query, format: Format, fields: list[str]) -> Response:
    stem = query.tasks[0] if len(query.tasks) == 1 else "records"
    stem += "" if query.changes_of is None else "-changes"
    fields = fields_of(store, query).all_spelled(fields)
    return file(lambda: store.records(query), stem, format, fields)


def changes(found: Changes, stem: str, format: Format) -> Response:
    """A workbook's second sheet has the counts by kind."""
    if format.startswith("json"):
        return file(found.lines, stem, format)
    counts = found.counts().items() if format == "xlsx" else ()
    sheets = {"counts": [{"change": kind, "count": count} for kind, count in counts]}
    return file(found.rows, stem, format, found.columns(), sheets=sheets)


def file(
    records: Records, stem: str, format: Format, fields: list[str] | None = None, **options: Any
) -> Response:
    """The `options` are those of `write_records`."""
    headers = _attachment(f"{stem}.{format}")
    if format == "jsonl":
        lines = _lines(records(), fields or [])
        # The first part is read now, while a store's trouble can still be the status.
        return StreamingResponse(
            chain([next(lines, b"")], lines), 200, headers, MEDIA_TYPES[format]
        )
    made = tempfile.TemporaryFile()  # noqa: SIM115  # the response closes it
    try:
        write_records(records, None, fields=fields, format=format, stream=made, **options)
    except BaseException:
        made.close()
        raise
    headers["content-length"] = str(made.seek(0, 2))
    return StreamingResponse(_blocks(made), 200, headers, MEDIA_TYPES[format])


def body(page: Page) -> Response:
    return Response(page.body, 200, _attachment(f"{page.id}.txt"), "application/octet-stream")


def _attachment(name: str) -> dict[str, str]:
    return {
        "content-disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "content-security-policy": "sandbox; default-src 'none'",
    }


def _lines(records: Iterator[dict[str, Any]], fields: list[str]) -> Iterator[bytes]:
    while some := list(islice(records, 500)):
        chosen = ({name: one.get(name) for name in fields} if fields else one for one in some)
        yield b"".join(to_json(record) + b"\n" for record in chosen)


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while block := file.read(1 << 18):
            yield block
