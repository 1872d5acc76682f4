"""The `website` spider: anything but jobs. It takes the task's fields, or each page's text."""

from focuscrawl.extract.follow import follow_links
from focuscrawl.extract.listing import Listing
from focuscrawl.extract.reading import Reading
from focuscrawl.extract.rules.drafts import page_draft, row_drafts
from focuscrawl.extract.rules.lists import read_list
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.record import Draft
from focuscrawl.spiders.base import TaskSpider


class WebsiteSpider(TaskSpider):
    name = "website"

    # Lists.

    def find_listing(self, reading: Reading) -> Listing:
        task, doc, link, lists = reading.task, reading.doc, reading.link, reading.lists
        if index := reading.index(any_host=False):
            return index
        if lists is None:
            return follow_links(task, doc, link)
        listing = read_list(lists, doc, link, reading.has_fields, None)
        if task.follow.allow or not (lists.links or lists.rows):
            named = {found.url for found in listing.links}
            walk = follow_links(task, doc, link)
            listing.links += [found for found in walk.links if found.url not in named]
            listing.out_of_scope += [entry for entry in walk.out_of_scope if entry[0] not in named]
        return listing

    # Details.

    def holds_record(self, link: Link) -> bool:
        return link.kind in (Kind.DETAIL, Kind.PAGE)

    def find_drafts(self, reading: Reading) -> list[Draft]:
        if rows := reading.rows:
            return row_drafts(reading.link, rows)
        if not reading.may_be_record:
            return []
        draft, hits = page_draft(reading.detail, reading.doc, reading.link)
        if reading.has_fields or reading.doc.format != "html":
            return [draft] if hits or reading.link.row else []
        from focuscrawl.extract.article import read_article

        article = read_article(reading.doc)
        draft.fields = article | draft.fields
        draft.sources = dict.fromkeys(article, "page") | draft.sources
        return [draft]
