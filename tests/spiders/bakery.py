"""The spider of test_subclass.py."""

from dataclasses import dataclass

import scrapy

from focuscrawl import FocusSpider


class JobItem(scrapy.Item):
    title = scrapy.Field()
    salary = scrapy.Field()
    team = scrapy.Field()


@dataclass
class Team:
    name: str
    url: str


class Bakery(FocusSpider):
    name = "bakery"

    def parse_list(self, response):
        yield from response.follow_all(css="a.team", callback=self.parse_team)
        yield scrapy.FormRequest(response.urljoin("/night"), self.parse_team, formdata={"q": "x"})
        yield scrapy.Request("file:///nothing")

    def parse_team(self, response):
        team = response.css("h2::text").get()
        yield Team(team, response.url)
        for link in response.css("a.job"):
            yield response.follow(link, self.parse_detail, cb_kwargs={"team": team}, meta={"n": 1})

    def parse_detail(self, response, team):
        pay = int(response.css(".pay::text").get()) * response.meta["n"]
        return JobItem(title=response.css("h1::text").get(), salary=f"€{pay} a month", team=team)
