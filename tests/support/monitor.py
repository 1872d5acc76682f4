"""A monitor on a real port, and a cluster with something to show in it."""

from contextlib import contextmanager
from html import escape

import httpx

from focuscrawl.demo.board import TASK_RULES
from focuscrawl.web.app import create_app
from focuscrawl.web.server import serving
from tests.support.site import Reply

MARKUP = "<img src=x onerror=document.title='ran'><script>document.title='ran'</script>"
SCRIPT_URL = "javascript:document.title='ran'"


@contextmanager
def monitor(cluster, **options):
    """A client of a monitor. Whatever `host` the options name, it listens on loopback."""
    with (
        serving(create_app(cluster, **options), "127.0.0.1", 0) as url,
        httpx.Client(base_url=url, timeout=160, trust_env=False) as client,
    ):
        yield client


def crawl_board_twice(farm, board):
    """The task `acme`. Returns what changed between the two runs."""
    farm.run("acme", seeds=[board.url], schedule="0 6 1 1 *", **TASK_RULES)
    changed = board.next_day()
    farm.run("acme")
    return changed


def crawl_markup(farm, site):
    """The task `odd`: a job whose text is markup, and two pages that are refused."""
    site.route("/jobs", "".join(f'<a href="/job/{n}">{n}</a>' for n in (1, 2, 3)))
    site.route("/job/1", f"<h1>Cook</h1><p>{escape(MARKUP)}</p><i>{SCRIPT_URL}</i></pre>{MARKUP}")
    for number in (2, 3):
        site.route(f"/job/{number}", Reply("No", 403))
    fields = {"title": "h1::text", "note": "p::text", "apply": "i::text"}
    rules = {"list": {"links": "a::attr(href)"}, "detail": {"fields": fields}}
    return farm.run("odd", seeds=[site.url("/jobs")], **rules)


def walk(client, path, **params):
    """All items of a paged list."""
    items = []
    while True:
        page = client.get(path, params=params).raise_for_status().json()
        assert len(page["items"]) <= params.get("limit", 1000)
        items += page["items"]
        if page["next"] is None:
            return items
        params["after"] = page["next"]
