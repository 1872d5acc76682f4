"""Reads one job page, field by field, with no rules for its site."""

from focuscrawl.extract.job.closed import says_closed
from focuscrawl.extract.job.reader import read_advert, read_job
from focuscrawl.extract.job.site import site_name

__all__ = ["read_advert", "read_job", "says_closed", "site_name"]
