"""Which pages go to the browser, and what is done with them there."""

from urllib.parse import urlsplit

from scrapy.http import Response

from focuscrawl.access.phrases import content_type
from focuscrawl.extract.document import Document
from focuscrawl.model.access import Render
from focuscrawl.model.link import Kind, Link, Way
from focuscrawl.model.task import Task

_USUAL = Render()


def render_of(task: Task, link: Link, holds_record: bool) -> Render | None:
    """How the link's page is rendered, if it is."""
    render = task.rendering
    if link.way is Way.BROWSER and (render or task.renders_if_needed):
        return render or _USUAL
    if not render or link.kind in (Kind.SITEMAP, Kind.FEED) or link.way is Way.SITE_API:
        return None
    if link.kind is Kind.PAGE and not task.list and (task.detail or holds_record):
        return render  # such a task's pages are lists and details at once
    role = "detail" if link.kind is Kind.DETAIL else "list"
    return render if render.pages in ("all", role) else None


def is_explored(task: Task, link: Link, render: Render) -> bool:
    """Whether a page of jobs is clicked and scrolled unbidden: not where the task says how."""
    if link.kind is Kind.DETAIL or link.board or render.click or render.scroll:
        return False
    return link.way is Way.BROWSER or not (task.list or task.detail)


def is_html(response: Response) -> bool:
    if not 200 <= response.status < 300 or not response.body:
        return False
    return Document(response.url, response.body, content_type(response)).format == "html"


def is_own_part(page: str, url: str) -> bool:
    """Another site's advertising and statistics fail all the time."""
    site = (urlsplit(page).hostname or "").removeprefix("www.")
    return f".{urlsplit(url).hostname}".endswith(f".{site}")
