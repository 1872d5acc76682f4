"""Calls a user's callback on a page that isn't passing through Scrapy, and sorts what it yields."""

import asyncio
import inspect
import traceback
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import msgspec
from itemadapter import ItemAdapter
from scrapy import Request
from scrapy.http import Response
from scrapy.utils.misc import arg_to_iter

from focuscrawl.extract.document import check_count
from focuscrawl.extract.listing import Listing
from focuscrawl.extract.reading import Reading
from focuscrawl.items import PageItems, current_page, is_blank
from focuscrawl.model.errors import PageError
from focuscrawl.model.record import Draft
from focuscrawl.model.urls import fault
from focuscrawl.node.task_requests import link_for, request_for, response_for

if TYPE_CHECKING:
    from focuscrawl.spiders.base import TaskSpider

Callback = Callable[..., Any]


@dataclass
class Output:
    callback: Callback
    listing: Listing = field(default_factory=Listing)
    drafts: list[Draft] = field(default_factory=list)
    error: Exception | None = None


def reading_of(response: Response) -> Reading:
    """The page that a callback was given, with the response's body if the caller has changed it."""
    if (items := current_page.get()) is None:
        raise PageError("only a page of a task can be read by the task's rules")
    reading = items.reading
    if response.body is reading.page.body or response.body == reading.doc.utf8:
        return reading
    return Reading(reading.task, msgspec.structs.replace(reading.page, body=response.body))


async def each(output: Any) -> AsyncIterator[Any]:
    """What a callback of any kind gives."""
    if inspect.isawaitable(output):
        output = await output
    if hasattr(output, "__aiter__"):
        async for thing in output:
            yield thing
    else:
        for thing in arg_to_iter(output):
            yield thing


def call(spider: "TaskSpider", callback: Callback, reading: Reading) -> Output:
    """Once for a page, though both its links and its drafts are asked for."""
    if Output not in reading.doc.memo:
        asyncio.run(call_in_loop(spider, callback, reading))
    output: Output = reading.doc.memo[Output]
    return output


async def call_in_loop(spider: "TaskSpider", callback: Callback, reading: Reading) -> None:
    output = reading.doc.memo[Output] = Output(callback)
    page, items = PageItems(reading, spider.collects_jobs), []
    token = current_page.set(page)
    try:
        request = request_for(spider, reading.task, reading.link)
        response = response_for(reading, request)
        async for thing in each(callback(response, **request.cb_kwargs)):
            if isinstance(thing, Request):
                if reason := fault(thing.url):
                    output.listing.out_of_scope.append((thing.url, reason))
                else:
                    output.listing.links.append(link_for(spider, thing, reading.link))
                    check_count(len(output.listing.links))
            elif ItemAdapter.is_item(thing):
                items += [] if is_blank(thing) else [thing]
            elif thing is not None:
                kind = type(thing).__name__
                raise PageError(f"{callback.__name__} yields a {kind}, not a request or an item")
        page.alone = len(items) == 1
        output.drafts = list(map(page.draft_of, items))
    except Exception as error:
        output.error = error
    finally:
        current_page.reset(token)


def last_line_in(file: str | None, error: Exception) -> int | None:
    """The file's line that is nearest to where the error was raised."""
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return next((frame.lineno for frame in frames if frame.filename == file), None)


def fault_in(reading: Reading, error: Exception) -> str | None:
    """The error with its place in the spider's file, if it came from one of its methods."""
    output = reading.doc.memo.get(Output)
    if not output or output.error is not error:
        return None
    spider, name = output.callback.__self__, output.callback.__name__
    file = getattr(inspect.getmodule(spider), "__file__", type(spider).__name__)
    line = last_line_in(file, error)
    place = f"{file}:{line}" if line else file
    return f"{place}: {name.replace('_parse_list_or', 'parse')}: {type(error).__name__}: {error}"
