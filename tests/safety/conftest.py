"""Nodes that log at DEBUG, trust a test authority, and live in network/sitecustomize.py."""

from pathlib import Path

import pytest
import trustme

from tests.broken_sites.crawling import Crawls, two_spiders


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture(scope="session")
def network(tmp_path_factory, authority):
    """The environment of such a node."""
    folder = tmp_path_factory.mktemp("network")
    authority.cert_pem.write_to_path(folder / "ca.pem")
    return {
        "PYTHONPATH": str(Path(__file__).with_name("network")),
        "CONTACTS": str(folder / "contacts"),
        "SSL_CERT_FILE": str(folder / "ca.pem"),
    }


@pytest.fixture(scope="module")
def safe_farm(tmp_path_factory, network):
    with two_spiders(tmp_path_factory, "LOG_LEVEL=DEBUG", env=network) as farm:
        yield farm


@pytest.fixture
def crawl(safe_farm, site):
    return Crawls(safe_farm, site)


@pytest.fixture
def named(site):
    """The URL of a path on one of the mock resolver's names."""

    def url(name, path="/"):
        host = {"public.test": 2, "other.test": 3, "sub.public.test": 3}.get(name, 1)
        return site.url(path, host).replace(f"127.0.0.{host}", name)

    return url
