"""A spider whose list pages are JSON that spells a `Listing` out, so that a test decides what
extraction tells the engine."""

import json

from focuscrawl.extract.listing import Listing, Sign
from focuscrawl.model.link import Kind, Link, Way
from focuscrawl.model.urls import resolve
from focuscrawl.spiders.jobsite import JobsiteSpider


class Scripted(JobsiteSpider):
    name = "scripted"

    def find_listing(self, reading):
        if reading.doc.format != "json":
            return Listing()
        told, here = json.loads(reading.page.body), reading.link

        def link(path, kind, way=None):
            return Link(resolve(here.url, path), kind, here.depth + 1, way=way and Way(way))

        links = [link(path, Kind.DETAIL) for path in told.get("jobs", ())]
        return Listing(
            links + [link(path, Kind.LIST) for path in told.get("lists", ())],
            list_name=here.url,
            found=len(links),
            total=told.get("total"),
            signs=[Sign(reason, here.url) for reason in told.get("signs", ())],
            no_openings=told.get("none", False),
            reserves=[link(path, Kind.LIST, way) for path, way in told.get("reserves", {}).items()],
            shortcuts=[link(path, Kind.LIST) for path in told.get("shortcuts", ())],
        )

    def find_drafts(self, reading):
        return [] if reading.doc.format == "json" else super().find_drafts(reading)
