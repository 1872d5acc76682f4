"""Sitemaps, RSS and Atom."""

import gzip
from email.utils import format_datetime
from html import escape

from aiohttp import web

from focuscrawl.demo.board.layout import NAME, jobs_of

_SITEMAP = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
_PARTS = ("/sitemap-1.xml", "/sitemap-2.xml.gz")

routes = web.RouteTableDef()


@routes.get("/sitemap.xml")
async def sitemap_index(request: web.Request) -> web.Response:
    site = request.url.origin()
    parts = "".join(f"<sitemap><loc>{site}{path}</loc></sitemap>" for path in _PARTS)
    return _xml(f"<sitemapindex {_SITEMAP}>{parts}</sitemapindex>")


@routes.get(_PARTS[0])
@routes.get(_PARTS[1])
async def sitemap_part(request: web.Request) -> web.Response:
    site = request.url.origin()
    entries = "\n".join(
        f"<url><loc>{site}{job.path}</loc><lastmod>{job.modified.date()}</lastmod></url>"
        for job in jobs_of(request)[_PARTS.index(request.path) :: len(_PARTS)]
    )
    text = f"<urlset {_SITEMAP}>{entries}</urlset>"
    if request.path.endswith(".gz"):
        packed = gzip.compress(text.encode(), mtime=0)
        return web.Response(body=packed, content_type="application/gzip")
    return _xml(text)


@routes.get("/feed.rss")
async def rss(request: web.Request) -> web.Response:
    site = request.url.origin()
    items = "\n".join(
        f"<item><title>{escape(job.title)}</title><link>{site}{job.path}</link>"
        f"<guid>{site}{job.path}</guid><pubDate>{format_datetime(job.modified)}</pubDate>"
        f"<description>{escape(job.paragraphs[0])}</description></item>"
        for job in jobs_of(request)
    )
    return _xml(
        f'<rss version="2.0"><channel><title>{NAME}</title><link>{site}/</link>'
        f"<description>Open jobs</description>{items}</channel></rss>",
        "application/rss+xml",
    )


@routes.get("/feed.atom")
async def atom(request: web.Request) -> web.Response:
    site, jobs = request.url.origin(), jobs_of(request)
    entries = "\n".join(
        f'<entry><title>{escape(job.title)}</title><link href="{site}{job.path}"/>'
        f"<id>{site}{job.path}</id><updated>{job.modified.isoformat()}</updated>"
        f"<author><name>{escape(job.company)}</name></author></entry>"
        for job in jobs
    )
    updated = max((job.modified.isoformat() for job in jobs), default="1970-01-01T00:00:00Z")
    return _xml(
        f'<feed xmlns="http://www.w3.org/2005/Atom"><title>{NAME}</title><id>{site}/</id>'
        f'<link rel="self" href="{site}/feed.atom"/><updated>{updated}</updated>{entries}</feed>',
        "application/atom+xml",
    )


def _xml(text: str, kind: str = "application/xml") -> web.Response:
    return web.Response(text=f'<?xml version="1.0" encoding="UTF-8"?>\n{text}', content_type=kind)
