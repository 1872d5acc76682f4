"""Writes a stream of records in any of the formats."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from focuscrawl.export.filters import STANDARD_FIELDS
from focuscrawl.export.sheets import write_csv, write_xlsx
from focuscrawl.export.table import Table, to_json
from focuscrawl.export.target import check_target, open_target
from focuscrawl.model.errors import InputError
from focuscrawl.model.problems import nearest

Records = Callable[[], Iterator[dict[str, Any]]]


def write_records(
    records: Records,
    out: Path | None,
    *,
    fields: list[str] | None = None,
    format: str | None = None,
    stream: Any = None,
) -> int:
    """Write to the file, or else to the stream or stdout. Returns the number of records.

    `records` gives a fresh stream at each call. XLSX and Parquet need a binary stream.
    """
    format = check_target(out, format)
    if format.startswith("warc"):
        raise InputError(
            "WARC holds pages, not records; use .jsonl, .json, .csv, .xlsx or .parquet"
        )
    if out is None and stream is None and format in ("xlsx", "parquet"):
        raise InputError(f"{format} is not text; name a file for it with -o")
    names = list(dict.fromkeys(name.strip() for name in fields or () if name.strip())) or None
    if names:
        check_fields(names, records)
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
            write_csv(Table(chosen(source), names, scratch), file, mark=bool(out or stream))
        elif format == "xlsx":
            write_xlsx(Table(chosen(source), names, scratch), file)
        else:
            from focuscrawl.export.parquet import write_parquet

            write_parquet(Table(chosen(source), names, scratch), file)
    return count


def check_fields(names: Iterable[str], records: Records) -> None:
    """Raise InputError for a name that is neither a standard field nor in any of the records."""
    unknown = [name for name in names if name not in STANDARD_FIELDS]
    seen: dict[str, Any] = {}
    if unknown:
        with _opened(records) as source:
            for record in source:
                seen |= record
                if not (unknown := [name for name in unknown if name not in seen]):
                    break
    if unknown and seen:
        close = nearest(unknown[0], seen)
        hint = f"did you mean {close!r}?" if close else f"the fields are {', '.join(seen)}"
        raise InputError(f"no record has a field {unknown[0]!r}; {hint}")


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
