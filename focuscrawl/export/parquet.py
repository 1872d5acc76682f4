"""Parquet, with one type for each column."""

from typing import IO, Any

import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from focuscrawl.export.table import EXACT_WHOLE, Column, Table, to_text
from focuscrawl.model.filters import is_number

GROUP_ROWS = 20_000
GROUP_CHARACTERS = 16_000_000


def write_parquet(table: Table, file: IO[bytes]) -> None:
    schema = pa.schema([(column.name, _type(column)) for column in table.columns])
    long = [place for place, column in enumerate(table.columns) if column.longest > 200]
    with ParquetWriter(file, schema, compression="zstd") as writer:
        group: list[list[Any]] = []
        size = 0
        for row in table.rows():
            group.append(row)
            size += sum(len(to_text(row[place])) for place in long)
            if len(group) == GROUP_ROWS or size > GROUP_CHARACTERS:
                writer.write_batch(_batch(group, schema))
                group, size = [], 0
        if group:
            writer.write_batch(_batch(group, schema))


def _type(column: Column) -> Any:
    kinds = column.kinds
    # A job's numbers keep their type whatever one export holds, so that files can be joined.
    number = is_number(column.name)
    if kinds == {bool} or (not kinds and column.name == "remote"):
        return pa.bool_()
    if kinds == {int} and column.largest < 2**63 and not number:
        return pa.int64()
    if (kinds or number) and kinds <= {int, float} and column.largest < EXACT_WHOLE:
        return pa.float64()
    if (kinds == {list} and column.only_texts) or (not kinds and column.name == "skills"):
        return pa.list_(pa.string())
    return pa.string()


def _batch(rows: list[list[Any]], schema: Any) -> Any:
    arrays = []
    for kind, cells in zip(schema.types, zip(*rows, strict=True), strict=True):
        if kind == pa.string():
            cells = tuple(c if c is None or type(c) is str else to_text(c) for c in cells)
        arrays.append(pa.array(cells, kind))
    return pa.record_batch(arrays, schema=schema)
