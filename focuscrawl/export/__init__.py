"""Writes records and pages to files, in flat memory and never half way."""

from focuscrawl.export.records import write_records
from focuscrawl.export.target import FORMATS, check_target, format_of
from focuscrawl.export.warc import write_warc

__all__ = [
    "FORMATS",
    "check_target",
    "format_of",
    "write_records",
    "write_warc",
]
