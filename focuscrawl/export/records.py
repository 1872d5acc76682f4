"""Writes a stream of records in any of the formats."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

from focuscrawl.export.sheets import write_csv, write_xlsx
from focuscrawl.export.table import Table, to_json
from focuscrawl.export.target import check_target, open_target
from focuscrawl.model.errors import InputError
from focuscrawl.model.filters import STANDARD_FIELDS

Records = Callable[[], Iterator[dict[str, Any]]]


def write_records(
    records: Records,
    out: Path | None,
    *,
    fields: list[str] | None = None,
    format: str | None = None,
    stream: Any = None,
    sheets: Mapping[str, Sequence[dict[str, Any]]] | None = None,
    usual: Sequence[str] = STANDARD_FIELDS,
) -> int:
    """Write to the file, or else to the stream or stdout. Returns the number of records.

    `records` gives a fresh stream at each call. XLSX and Parquet need a binary stream. A workbook
    gets the `sheets`, by name, after its records; other formats leave them out. A table with no
    records has the `usual` columns.
    """
    format = check_target(out, format)
    if format.startswith("warc"):
        raise InputError(
            "WARC holds pages, not records; use .jsonl, .json, .csv, .xlsx or .parquet"
        )
    if out is None and stream is None and format in ("xlsx", "parquet"):
        raise InputError(f"{format} is not text; name a file for it with -o")
    names = list(dict.fromkeys(name.strip() for name in fields or () if name.strip())) or None
    count = 0

    def chosen(source: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        nonlocal count
        for record in source:
            count += 1
            yield {name: record.get(name) for name in names} if names else record

    with open_target(out, stream) as (file, scratch), _opened(records) as source:
        if format == "jsonl":
            for record in chosen(source):
                file.write(to_json(record) + b"\n")
        elif format == "json":
            _write_array(chosen(source), file)
        elif format == "csv":
            write_csv(Table(chosen(source), names, scratch, usual), file, mark=bool(out or stream))
        elif format == "xlsx":
            tables = {"records": Table(chosen(source), names, scratch, usual)}
            for title, rows in (sheets or {}).items():
                if rows:
                    tables[title] = Table(rows, list(dict.fromkeys(chain(*rows))), scratch)
            write_xlsx(tables, file, scratch)
        else:
            from focuscrawl.export.parquet import write_parquet

            write_parquet(Table(chosen(source), names, scratch, usual), file)
    return count


@contextmanager
def _opened(records: Records) -> Iterator[Iterator[dict[str, Any]]]:
    """A stream that is left early still frees its cursor."""
    source = records()
    try:
        yield source
    finally:
        if close := getattr(source, "close", None):
            close()


def _write_array(records: Iterable[dict[str, Any]], file: IO[bytes]) -> None:
    before = b"[\n"
    for record in records:
        file.write(before + to_json(record))
        before = b",\n"
    file.write(b"[]\n" if before == b"[\n" else b"\n]\n")
