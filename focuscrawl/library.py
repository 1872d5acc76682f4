"""`read_jobs` and `records`: focuscrawl from another Python program, without Scrapy."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from focuscrawl.model.errors import InputError, PageError


def read_jobs(html: str | bytes, url: str) -> list[dict[str, Any]]:
    """The jobs on one page, as `focuscrawl extract` prints them. It uses no server or network.

    `url` is where the page came from. Raises ValueError if it is no web address, or if the page
    can't be read, such as one that is too large.
    """
    from focuscrawl.extract import boards
    from focuscrawl.extract.boards.trial import as_saved
    from focuscrawl.extract.reading import Reading
    from focuscrawl.extract.ways import job_drafts
    from focuscrawl.model.page import Page
    from focuscrawl.model.request import link_to
    from focuscrawl.model.task import Task
    from focuscrawl.stages.filter import make_records
    from focuscrawl.stores.merge import unstored

    if isinstance(html, str):  # decoded already, whatever charset it declares
        body, content_type = html.encode(errors="replace"), "text/html; charset=utf-8"
    elif isinstance(html, bytes | bytearray | memoryview):
        body, content_type = bytes(html), ""
    else:
        raise TypeError(f"html must be str or bytes, not {type(html).__name__}")
    task, now = Task(name="jobsite"), datetime.now(UTC).replace(microsecond=0)
    try:
        link = link_to(url)
        page = Page("", task.name, 0, link, 200, {"content-type": content_type}, body, now)
        page.link = as_saved(link, Reading(task, page).doc)
        drafts = boards.drafts(Reading(task, page), lambda reading: job_drafts(reading.doc))
        for draft in drafts:
            draft.job = True
        return [unstored(record) for record in make_records(task, page, drafts)]
    except (InputError, PageError) as error:
        raise ValueError(str(error)) from None


def records(
    task: str | Iterable[str],
    where: str | Iterable[str] | None = None,
    *,
    search: str | None = None,
    sort: str | None = None,
    closed: bool = False,
    unique: bool = False,
    currency: str | None = None,
) -> Iterator[dict[str, Any]]:
    """The stored records of one task or several, as `focuscrawl export` gives them.

    The stores are those that the FOCUSCRAWL_ variables name. This call raises ValueError for an
    unknown task or field or a wrong filter; the records are read as the iterator advances.
    """

    def read() -> Iterator[dict[str, Any]]:
        from focuscrawl.export.currency import Converter
        from focuscrawl.manager.cluster import Cluster
        from focuscrawl.manager.queries import make_query
        from focuscrawl.model.config import Config

        with Cluster(Config.from_env()) as cluster:
            query = make_query(
                cluster,
                _listed(task),
                where=_listed(where or ()),
                text=search,
                sort=sort,
                status=None if closed else "open",
                unique=unique,
                converter=Converter(currency) if currency else None,
            )
            rows = cluster.pages.records(query)
            yield {}
            yield from rows

    reader = read()
    try:
        next(reader)  # as far as the checks; from here on, dropping it closes the stores
    except InputError as error:
        raise ValueError(str(error)) from None
    return reader


def _listed(texts: str | Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)
