"""FocusSpider, the public base class."""

from focuscrawl.spiders.jobsite import JobsiteSpider


class FocusSpider(JobsiteSpider):
    """A new site is one subclass: give it a `name`, and any of `seeds`, `parse_list` and
    `parse_detail`. What you leave out is done by the task's rules, as in `jobsite`.

    Those four are public. Everything else here is internal.
    """

    name = ""
