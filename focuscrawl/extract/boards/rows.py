"""The jobs in a reply whose rows are whole records."""

from typing import Any

from focuscrawl.extract.boards.steps import Position
from focuscrawl.extract.reading import Reading
from focuscrawl.extract.rules.lists import entries_of

Row = dict[str, Any]


def is_job(row: Row) -> bool:
    return "title" in row and "url" in row


def read_rows(reading: Reading, position: Position) -> tuple[list[Row], list[Row]]:
    """The jobs that are complete, and those that lack the step's `lacking` field.

    A job that is listed once for each of its places is one job.
    """
    rules, only = position.rules().list, set(position.progress.only)
    jobs: dict[str, Row] = {}
    for row in entries_of(rules, reading.doc, False).records if rules else ():
        if not is_job(row) or (only and row["url"] not in only):
            continue
        job = jobs.setdefault(row["url"], dict(row))
        if row.get("location") not in (None, job.get("location")):
            places = (*_places(job.get("location")), *_places(row["location"]))
            job["location"] = list(dict.fromkeys(places))
    lacking = None if position.progress.as_is else position.step.lacking
    complete = [job for job in jobs.values() if not lacking or lacking.field in job]
    return complete, [job for job in jobs.values() if lacking and lacking.field not in job]


def _places(location: Any) -> list[str]:
    places = location if isinstance(location, list) else [location]
    return [place for place in places if isinstance(place, str)]
