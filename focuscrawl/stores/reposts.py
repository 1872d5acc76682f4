"""Finds the record that a new one takes the place of: the same job, posted under a new URL."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

from focuscrawl.stores.backend import Backend, chunks
from focuscrawl.stores.likeness import Job
from focuscrawl.stores.stored import Entry

REPOST_DAYS = 30  # a job that comes back later than this after it closed is new
MAX_COMPARED = 50  # old records of one title, company and city, for each new one


def find_reposts(db: Backend, task: str, fresh: Sequence[Entry]) -> dict[str, Entry]:
    """By the id of each new record that is a repost: the old one. Each is replaced only once."""
    fresh = [e for e in fresh if e.block is not None and not e.sent]
    blocks = {entry.block for entry in fresh if entry.block is not None}
    if not blocks:
        return {}
    candidates = defaultdict(list)
    for ids in chunks(db.closed_in(task, blocks)):
        for old in db.entries(ids).values():
            # One that came and went without a line in the feed is nothing to link to.
            if not old.reposted_as and not (old.unsent and old.unsent[0].change == "new"):
                candidates[old.closed_block].append((old, _job(old)))
    for olds in candidates.values():
        olds.sort(key=lambda pair: (pair[0].last_seen, pair[0].id), reverse=True)

    replaced = {}
    for entry in fresh:
        if not (olds := candidates.get(entry.block, [])):
            continue
        job, earliest = _job(entry), entry.first_seen - timedelta(REPOST_DAYS)
        for place, (old, old_job) in enumerate(olds[:MAX_COMPARED]):
            in_time = old.flag < entry.flag and (old.closed_at or entry.first_seen) >= earliest
            if in_time and old_job.same(job):
                replaced[entry.id] = olds.pop(place)[0]
                break
    return replaced


def _job(entry: Entry) -> Job:
    """A reference that is part of the URL numbers the posting, not the job, so it may differ."""
    job = Job(entry)
    if str(job.terms.get("reference", "")).lower() in entry.url.lower():
        job.terms.pop("reference", None)
    return job
