"""What is asked for first, given a seed."""

import msgspec

from focuscrawl.model.errors import InputError
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.request import seed_link
from focuscrawl.model.task import Task
from focuscrawl.model.urls import mend


def link_to(url: str) -> Link:
    """The seed for a URL as a person typed it."""
    try:
        return seed_link(mend(url))
    except ValueError as error:
        raise InputError(f"{url}: {error}") from None


def first_request(task: Task, seed: Link) -> Link:
    """The seed itself, or the API of the hosted job board that it names."""
    if task.spider != "jobsite" or task.list or seed.kind is not Kind.PAGE or seed.method != "GET":
        return seed
    from focuscrawl.extract.boards import recognise

    if (api := recognise(seed.url)) is None:
        return seed
    return msgspec.structs.replace(
        api, seed=True, dont_filter=seed.dont_filter, priority=seed.priority, search=seed.search
    )
