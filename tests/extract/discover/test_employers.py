"""Whole sites, from their home pages."""

import pytest

from focuscrawl.model.link import Way
from tests.extract.discover.employers import HOME, SITES
from tests.support.sites import crawl


@pytest.mark.parametrize("name", SITES)
def test_all_jobs_are_found_or_a_sign_says_not(name):
    site = SITES[name]
    result = crawl(site, f"{HOME}/")
    assert result.is_short == (site.outcome == "partial")
    assert result.no_openings == (site.outcome == "no_openings")
    if not result.is_short:
        assert result.titles == site.titles
    assert len(result.asked) <= 1.3 * site.count + 12


@pytest.mark.parametrize("name", ["sitemap_index", "feed"])
def test_sitemaps_and_feeds_are_a_way_of_their_own(name):
    assert crawl(SITES[name], f"{HOME}/").ways == {Way.SITEMAP}


def test_the_sites_name_reaches_its_jobs_on_a_vendors_host():
    last = crawl(SITES["vendor_with_other_employers"], f"{HOME}/").asked[-1]
    assert (last.hints.site, last.hints.location) == ("Fernhill", "Leeds")


@pytest.mark.parametrize(
    ("name", "rules", "short"),
    [
        ("second_page_is_empty", {"next": "main > a"}, True),
        ("second_page_is_empty", {}, True),
        ("second_page_is_empty", {"paging": {"param": "page"}}, True),
        ("second_page_repeats", {"next": ".pages a"}, True),
        ("total_is_higher", {}, True),
        ("more_in_a_bundle", {}, True),
        ("next_that_is_always_shown", {"next": "a.gone"}, True),
        ("next_that_is_always_shown", {"next": "main > a"}, False),
        ("next_that_is_always_shown", {"paging": {"param": "page"}}, False),
        ("rows_that_a_button_reveals", {"paging": {"param": "page"}}, False),
        ("cap_with_menus", {"next": "main > a"}, False),
    ],
)
def test_a_list_with_rules_gives_the_same_signs(name, rules, short):
    result = crawl(SITES[name], f"{HOME}/careers", list={"links": "li a", **rules})
    assert result.is_short == short
    assert short or result.titles == SITES[name].titles
