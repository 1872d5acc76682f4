from focuscrawl.spiders.base import FocusSpider


class JobsiteSpider(FocusSpider):
    """Collects job postings: by the task's rules where it has them, and else by itself."""

    name = "jobsite"
