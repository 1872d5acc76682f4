"""The sitemaps and feeds that a page's site may have, to be tried if its links give too little."""

from focuscrawl.extract.discover import hosts, words
from focuscrawl.extract.discover.addresses import Address, spaced
from focuscrawl.extract.discover.page import Survey
from focuscrawl.model.link import Kind, Link, Way
from focuscrawl.model.urls import resolve

MAX_FEEDS = 3

_FEEDS = (
    'link[type*="rss"][href], link[type*="atom"][href], a[href*="rss" i], a[href*="feed" i], '
    'a[href$=".atom"]'
)


def indexes_of(survey: Survey) -> list[Link]:
    link, page = survey.link, survey.address
    if not survey.is_html or survey.is_job or not {"shapes", "split"}.isdisjoint(survey.state):
        return []
    # A sitemap has the whole site's jobs, which is more than a search asks for.
    if link.search or (page.filters and not link.depth) or (link.depth and not survey.about_jobs):
        return []
    tenant = survey.tenant if link.depth else hosts.tenant_of(page) if survey.about_jobs else ""
    named = [node.attributes["href"] for node in survey.doc.tree.css('link[rel="sitemap"][href]')]
    hrefs = [(href, Kind.SITEMAP) for href in (*named[:2], "/robots.txt", "/sitemap.xml") if href]
    hrefs += [(href, Kind.FEED) for href in _job_feeds(survey)[:MAX_FEEDS]]
    urls = {resolve(survey.base, href): kind for href, kind in hrefs}
    return [
        Link(url, kind, link.depth, way=Way.SITEMAP, state={"tenant": tenant} if tenant else None)
        for url, kind in urls.items()
        if url and Address(url).site == page.site
    ]


def _job_feeds(survey: Survey) -> list[str]:
    found = []
    for node in survey.doc.tree.css(_FEEDS)[:30]:
        href = node.attributes.get("href") or ""
        name, title = spaced(href), (node.attributes.get("title") or "")[:200].lower()
        if "comment" in name or "feedback" in name:
            continue
        if survey.about_jobs or words.JOB_NAME.search(name) or words.CAREERS.search(title):
            found.append(href)
    return found
