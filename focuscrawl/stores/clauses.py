"""A selection of records as SQLite's clauses, and the function that those call."""

from functools import lru_cache
from typing import Any

import msgspec

from focuscrawl.model.filters import TIME_FIELDS
from focuscrawl.stores.filters import Selection, Term
from focuscrawl.stores.stored import RESERVED

EXPORTED = {name: name for name in (*RESERVED, "source")} | {
    name: f"strftime('%Y-%m-%dT%H:%M:%SZ', {name} / 1000, 'unixepoch')" for name in TIME_FIELDS
}
LISTED = "listings CROSS JOIN records USING (task, id)"  # read in this order

_split_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_decode_term = lru_cache(maxsize=256)(msgspec.json.Decoder(Term).decode)


def clauses_for(selection: Selection) -> tuple[str, list[Any]]:
    table = "records INDEXED BY records_listed"
    terms: list[tuple[Any, ...]] = [("task = ?", selection.task), ("id > ?", selection.after)]
    columns = dict(EXPORTED)
    if selection.changes_of is not None:
        table = f"records INDEXED BY {'records_prior' if selection.prior else 'records_changed'}"
        term = "prior_flag = ?" if selection.prior else "change_flag = ? AND change IS NOT NULL"
        terms.append((term, selection.changes_of))
        columns["change"] = "prior_change" if selection.prior else "change"
    if selection.source is not None:
        table = LISTED
        terms.append(("lister = ?", selection.source))
    if selection.up_to:
        terms.append(("id <= ?", selection.up_to))
    if selection.status:
        terms.append(("status = ?", selection.status))
    if selection.unique:
        terms.append(("NOT copy",))
    terms += [("instr(text, ?)", word) for word in selection.words]
    for one in selection.terms:
        fields = "NULL" if one.name in RESERVED else "CAST(fields AS BLOB)"
        terms.append(
            (f"matches(?, {fields}, {columns.get(one.name, 'NULL')})", msgspec.json.encode(one))
        )
    sql = f"{table} WHERE {' AND '.join(term[0] for term in terms)}"
    return sql, [value for term in terms for value in term[1:]]


def matches(packed_term: bytes, fields: bytes | None, column: Any) -> bool:
    term = _decode_term(packed_term)
    return term.holds(field_in(fields, term.name, column) if fields else column)


def field_in(fields: bytes, name: str, default: Any = None) -> Any:
    raw = _split_fields(fields).get(name)
    return default if raw is None else msgspec.json.decode(raw)
