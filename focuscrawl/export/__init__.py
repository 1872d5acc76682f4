"""Writes records and pages to files, in flat memory and never half way."""

from focuscrawl.export.filters import parse_filter
from focuscrawl.export.records import check_fields, write_records
from focuscrawl.export.target import FORMATS, check_target, format_of
from focuscrawl.export.warc import write_warc

__all__ = [
    "FORMATS",
    "check_fields",
    "check_target",
    "format_of",
    "parse_filter",
    "write_records",
    "write_warc",
]
