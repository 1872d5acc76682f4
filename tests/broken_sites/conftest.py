import pytest

from tests.broken_sites.crawling import Crawls, two_spiders


@pytest.fixture(scope="module")
def rough_farm(tmp_path_factory):
    with two_spiders(tmp_path_factory) as farm:
        yield farm


@pytest.fixture
def crawl(rough_farm, site):
    return Crawls(rough_farm, site)
