"""Fetches of a record's own page, to see whether a record that the run didn't find has gone."""

from typing import TYPE_CHECKING

from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError

from focuscrawl.clean.text import storable
from focuscrawl.extract.reading import Reading
from focuscrawl.fetch.pages import page_of
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind
from focuscrawl.model.record import ADVERT_KEY, SAME_AS_KEY, Draft
from focuscrawl.model.source import ONLY_BY_NOTICE
from focuscrawl.node.node import Node
from focuscrawl.node.visit import Visit
from focuscrawl.stages.filter import make_records, record_id
from focuscrawl.stores.pages import Gone

if TYPE_CHECKING:
    from focuscrawl.spiders.base import TaskSpider


async def conclude(
    node: Node, spider: "TaskSpider", visit: Visit, result: Response | Exception
) -> Exception | None:
    """Closes the record if its page no longer gives it. A page that still does leaves `last_seen`
    as it was, and gives no item."""
    if isinstance(result, Exception):
        return None
    if not 200 <= result.status < 300:
        return HttpError(result)
    if visit.link.kind is Kind.LIST:
        return None
    page = page_of(visit.task, visit.plan.data_flag, visit.link, result, visit.fetched_at)
    page.source = visit.source
    reading = Reading(visit.task, page)
    if await node.guarded(visit, _has_gone(spider, reading, visit.link.check)):
        close_record(visit)
    return None


async def _has_gone(spider: "TaskSpider", reading: Reading, wanted: str | None) -> bool:
    """Whether the page says that the record with this id is closed or expired. Unless its source
    is in trouble, it is also enough that the page no longer gives it."""
    task, page, link = reading.task, reading.page, reading.link
    silence_counts = not (link.state or {}).get(ONLY_BY_NOTICE)
    drafts = await spider.drafts_in_loop(reading)
    if reading.closed or (
        not any(d.key for d in drafts) and len(drafts) <= 1 and spider.says_closed(reading)
    ):
        return True
    own = [draft for draft in drafts if record_id(task, storable(draft.url), draft.key) == wanted]
    asked = link.redirects[0] if link.redirects else link.url
    if not own and any(_may_have_another_id(draft, asked) for draft in drafts):
        return False
    try:
        records = make_records(task, page, own)
    except PageError:  # a required field is gone
        return silence_counts
    if not records or not records[0].job:
        return silence_counts and not records
    expiry = records[0].fields["valid_through"]
    if expiry and expiry < page.fetched_at.date().isoformat():
        return True
    return silence_counts and spider.is_withdrawn(reading, own[0])


def _may_have_another_id(draft: Draft, url: str) -> bool:
    """An advert keeps the id that it got among other neighbours, which only the store knows."""
    is_movable = (draft.key or ADVERT_KEY).startswith((ADVERT_KEY, SAME_AS_KEY))
    return bool(draft.job) and draft.url == url and is_movable


def close_record(visit: Visit) -> None:
    assert visit.link.check
    gone = Gone(visit.task.name, visit.plan.data_flag, visit.link.check, visit.fetched_at)
    visit.batch.gone.append(gone)
