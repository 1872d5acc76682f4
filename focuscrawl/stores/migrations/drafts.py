"""Drafts that a split run stored in format 1, which didn't say whether they are jobs."""

from focuscrawl.clean.job import label
from focuscrawl.model.record import Draft


def was_job(spider: str, draft: Draft) -> bool:
    titled = label(draft.fields.get("title")) is not None
    return {"jobsite": True, "website": False}.get(spider, titled)
