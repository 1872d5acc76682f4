"""What spiders yield, and what the pipelines keep of one page's items."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Self

import msgspec
from itemadapter import ItemAdapter

from focuscrawl.clean.job import label
from focuscrawl.extract.reading import Reading
from focuscrawl.model.record import BY_SPIDER, Draft, Record
from focuscrawl.model.urls import resolve


class RawItem(dict[str, Any]):
    """What `jobsite` and `website` yield: a record's fields as the page has them, and its `url`.
    Those that share a URL also have an `id`."""

    draft: Draft  # its language, and where each value came from

    @classmethod
    def of(cls, draft: Draft) -> Self:
        item = cls(draft.fields, url=draft.url)
        if draft.key is not None:
            item.setdefault("id", draft.key)
        item.draft = draft
        return item


def fields_of(item: Any) -> dict[str, Any]:
    """As plain JSON values."""
    fields: dict[str, Any] = msgspec.to_builtins(ItemAdapter(item).asdict(), str_keys=True)
    return fields


def is_blank(item: Any) -> bool:
    """What a page of another kind gives a callback: every field empty."""
    return ItemAdapter.is_item(item) and all(
        v in (None, "", []) for v in ItemAdapter(item).values()
    )


@dataclass(slots=True)
class PageItems:
    reading: Reading
    jobs: bool  # whether an item with a title is a job
    alone: bool = True  # the page has one item at most
    drafts: list[Draft] = field(default_factory=list)
    cleaned: set[str] = field(default_factory=set)  # record ids
    records: list[Record] = field(default_factory=list)  # that passed every pipeline
    lacking: str | None = None  # why an item gave no record

    def draft_of(self, item: Any) -> Draft:
        """A record is identified by its `url`, else by its page. Several on a page need `id`s, or
        are identified by their content."""
        own = item.draft if isinstance(item, RawItem) else None
        if own and item == RawItem.of(own):
            return own
        link, fields = self.reading.link, fields_of(item)
        url = resolve(link.url, str(fields.pop("url", None) or ""))
        if own:
            return msgspec.structs.replace(own, url=url or link.url, fields=fields)
        key = fields.pop("id", None)
        if key is None and not self.alone and url in (None, link.url):
            key = msgspec.json.encode(fields, order="sorted").decode()
        sources = dict.fromkeys(fields, BY_SPIDER)
        fields = (link.row or {}) | fields
        job = self.jobs and label(fields.get("title")) is not None
        return Draft(url or link.url, fields, sources, None if key is None else str(key), job=job)


# Callbacks and pipelines run inside their page's own asyncio task, so they find it here.
current_page: ContextVar[PageItems | None] = ContextVar("page", default=None)
