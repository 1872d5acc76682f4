"""Finds job links, paging and the ways to them on a page that no rule describes."""

from focuscrawl.extract.discover.frames import leaf_links
from focuscrawl.extract.discover.links import discover
from focuscrawl.extract.discover.task import infer_task

__all__ = ["discover", "infer_task", "leaf_links"]
