"""A site as one subclass. Run it with: focuscrawl crawl examples/lantern.py -o jobs.csv"""

from focuscrawl import FocusSpider


class LanternSpider(FocusSpider):
    name = "lantern"
    seeds = ("http://127.0.0.1:8800/jobs",)

    def parse_list(self, response):
        for row in response.css("li.job"):
            known = {"posted": row.css("time::text").get()}
            yield response.follow(row.css("a")[0], self.parse_detail, cb_kwargs=known)
        yield from response.follow_all(css="nav.pager a.next")

    def parse_detail(self, response, posted=None):
        # Raw text will do: salaries, dates and HTML are cleaned afterwards.
        yield {
            "title": response.css("h1::text").get(),
            "company": response.css(".company a::text").get(),
            "location": response.css(".location::text").get(),
            "salary": response.css(".salary::text").get(),
            "description": response.css(".description").get(),
            "date_posted": posted,
        }
