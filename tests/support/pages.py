"""Sites of plain pages, for tests of how a crawl goes and not of what it reads."""

import re

from tests.support.site import Reply

PAGE = re.compile(r"/(\w+)/(\d+)")


def links(urls):
    return "<title>Index</title>" + "".join(f'<a href="{url}">x</a>' for url in urls)


def serve_pages(site, delay=0):
    """Any /<word>/<number> is a page with no links."""
    site.route(PAGE, lambda request: Reply(f"<title>{request.path}</title><p>Text", delay=delay))


def numbered(site, word, count, host=1):
    """The keys of a `website` task that fetches /<word>/1 to /<word>/<count>."""
    return {
        "spider": "website",
        "id_range": {"url": site.url(f"/{word}/{{id}}", host), "stop": count},
    }


def times(site, word=None, host=None):
    return [
        hit.time
        for hit in list(site.hits)
        if (match := PAGE.fullmatch(hit.path))
        and word in (None, match[1])
        and host in (None, hit.host)
    ]
