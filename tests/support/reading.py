"""Reads one page with a task's spider, with no crawl."""

from datetime import UTC, datetime

from focuscrawl.extract.reading import Reading
from focuscrawl.model.page import Page
from focuscrawl.spiders.loader import load_reader


def reading_of(task, doc, link):
    page = Page("p", task.name, 0, link, 200, {}, doc.body, datetime.now(UTC))
    reading = Reading(task, page)
    reading.doc = doc
    return reading


def find_links(task, doc, link):
    return load_reader(task.spider).links(reading_of(task, doc, link))


def find_drafts(task, doc, link):
    return load_reader(task.spider).drafts(reading_of(task, doc, link))
