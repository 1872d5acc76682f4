from focuscrawl.spiders.base import FocusSpider


class WebsiteSpider(FocusSpider):
    """Collects anything that isn't jobs: the task's fields, or each page's title and text."""

    name = "website"
