import re
import time

import pytest

from tests.broken_sites.crawling import RULES, links, page


@pytest.mark.parametrize("spider", RULES)
def test_endless_spaces_end(crawl, site, spider):
    def month(request):
        now = int(request.query["year"]) * 12 + int(request.query["month"]) - 1
        around = (divmod(now + step, 12) for step in (-7, 7))
        hrefs = (f"/calendar?year={year}&month={number + 1}" for year, number in around)
        return page("Calendar") + links(*hrefs).replace(">x<", ' rel="next">Next<')

    site.route("/calendar", month)
    site.route(re.compile(r"/jobs/.*"), page("Maze") + '<a href="more/jobs/">More jobs</a>')
    site.route("/careers", lambda r: page("Grows") + f'<a href="{r.target}&a=1">Careers</a>')
    seeds = [f"/calendar?year={time.gmtime().tm_year}&month=1", "/jobs/", "/careers?a=1"]
    # With no rule to name links, each spider follows what it finds by itself.
    found = crawl(spider=spider, seeds=[site.url(seed) for seed in seeds], list=None)
    assert found.failures == {}
    assert len(site.paths()) < 40
