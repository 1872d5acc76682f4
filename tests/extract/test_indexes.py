"""Sitemaps and feeds as old servers send them."""

import gzip

import pytest

from focuscrawl.extract.document import Document
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.task import Task
from tests.support.reading import find_links

SITE = "https://example.com"
MAP = f"<urlset><url><loc>{SITE}/jobs/1</loc></url></urlset>"


def urls(body, kind=Kind.SITEMAP):
    doc = Document(f"{SITE}/en/list.xml", body if isinstance(body, bytes) else body.encode())
    listing = find_links(Task(name="t"), doc, Link(doc.url, kind))
    return [link.url.removeprefix(SITE) for link in listing.links]


@pytest.mark.parametrize(
    "noise",
    [
        '<br />\n<b>Deprecated</b>: old in <b>a.php</b><br />\n<?xml version="1.0"?>\n',
        "\nWarning: session_start(): failed in /a.php on line 2\n",
        "<br />\n<font size='1'><table class='xdebug-error'><tr><th><span>( ! )</span> Notice: x"
        "</th></tr></table></font>",
    ],
)
def test_php_complains_first(noise):
    assert urls(noise + MAP) == ["/jobs/1"]
    assert urls(f"{noise}<rss><item><link>/jobs/1</link></item></rss>", Kind.FEED) == ["/jobs/1"]


@pytest.mark.parametrize(
    ("feed", "wanted"),
    [
        ('<feed><entry xml:base="jobs/"><link href="1"/></entry></feed>', "/en/jobs/1"),
        ('<feed xml:base="/a/"><entry xml:base="b/"><link href="1"/></entry></feed>', "/a/b/1"),
        (f'<rss xml:base="{SITE}/x/"><item><link>1</link></item></rss>', "/x/1"),
    ],
)
def test_xml_base(feed, wanted):
    assert urls(feed, Kind.FEED) == [wanted]


def test_a_sitemap_may_have_the_protocols_size():
    def padded(mebibytes):
        return gzip.compress(MAP.encode() + b" " * (mebibytes * 2**20), 1)

    assert urls(padded(49)) == ["/jobs/1"]
    with pytest.raises(PageError, match="50 MiB"):
        urls(padded(50))
