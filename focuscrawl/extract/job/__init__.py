"""Reads one job page, field by field, with no rules for its site."""

from focuscrawl.extract.job.reader import read_job

__all__ = ["read_job"]
