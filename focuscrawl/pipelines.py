"""The item pipelines that clean and store. A user's own go between the two."""

import logging
from contextvars import ContextVar
from typing import Any

import msgspec
from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem

from focuscrawl.items import RawItem, current_page, fields_of, is_blank
from focuscrawl.model.errors import PageError
from focuscrawl.model.record import HEAD_FIELDS, TAIL_FIELDS, Record
from focuscrawl.stages.filter import make_records

logger = logging.getLogger(__name__)

# Beside the item and not in it, as a pipeline may return any object in its place.
_record: ContextVar[Record] = ContextVar("record")


class CleanPipeline:
    """Turns any item into a dict of `id`, `task`, `url` and the record's clean fields."""

    def __init__(self) -> None:
        self._reserved = {"task", "change", *TAIL_FIELDS}  # those not yet warned of

    def process_item(self, item: Any) -> Any:
        if (page := current_page.get()) is None:
            return item
        if not ItemAdapter.is_item(item):
            raise PageError(f"the spider yields a {type(item).__name__}, not a request or an item")
        if is_blank(item):
            raise DropItem("all its values are blank", "DEBUG")
        page.drafts.append(draft := page.draft_of(item))
        for name in () if type(item) is RawItem else self._reserved.intersection(draft.fields):
            self._reserved.remove(name)
            logger.warning("The field %r is left out, as a record has its own; rename it", name)
        try:
            records = make_records(page.reading.task, page.reading.page, [draft])
        except PageError as error:
            records, page.lacking = [], str(error)
        if not records:
            raise DropItem(page.lacking or "a required field has no value", "DEBUG")
        if (record := records[0]).id in page.cleaned:
            raise DropItem("an earlier item of its page has the same id", "DEBUG")
        page.cleaned.add(record.id)
        _record.set(record)
        return {"id": record.id, "task": record.task, "url": record.url, **record.fields}


class RecordPipeline:
    """Adds the item to its page's batch. It doesn't wait for the store: the lease's ack does."""

    def process_item(self, item: Any) -> Any:
        if (page := current_page.get()) is None:
            logger.warning("An item that comes from no page, as from start(), isn't stored")
            return item
        if not ItemAdapter.is_item(item):
            raise PageError(f"a pipeline returned {type(item).__name__} instead of its item")
        record = _record.get()
        fields = dict(item) if type(item) is dict else fields_of(item)
        head = {name: fields.pop(name, None) for name in HEAD_FIELDS}
        if fields != record.fields:
            removed = dict.fromkeys(record.fields) if record.job else {}  # a job has all columns
            fields = removed | fields_of(fields)
        url = str(head["url"] or record.url)
        page.records.append(msgspec.structs.replace(record, url=url, fields=fields))
        return item
