"""Shows what a task's rules make of one page, and stores nothing."""

import signal
import subprocess
import sys
import threading
from datetime import UTC, datetime

import msgspec

from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.control import ConflictError
from focuscrawl.manager.failures import record_at
from focuscrawl.model.errors import FocusError, InputError, PageError
from focuscrawl.model.link import Link
from focuscrawl.model.page import Page, page_id
from focuscrawl.model.request import link_to
from focuscrawl.model.task import Task
from focuscrawl.model.urls import mend
from focuscrawl.stores.pages import Query
from focuscrawl.web import editing
from focuscrawl.web.errors import NotFoundError
from focuscrawl.web.schemas import Preview, PreviewRequest

READ_SECONDS = 20.0  # of CPU, so that a busy machine fails no sound rule
WAIT_SECONDS = 150

_slots = threading.BoundedSemaphore(4)


def preview(cluster: Cluster, asked: PreviewRequest) -> Preview:
    task = cluster.task(asked.task) if asked.task else None
    warnings: list[str] = []
    if asked.yaml is not None:
        task, warnings = editing.read(asked.yaml, task)
    if task is None:
        raise InputError("give a `task`, or its rules as `yaml`")
    if not _slots.acquire(blocking=False):
        raise ConflictError("too many previews are under way; try again in a moment")
    try:
        result = _read(task, _page(cluster, task, asked))
    finally:
        _slots.release()
    result.warnings[:0] = warnings
    return result


def _page(cluster: Cluster, task: Task, asked: PreviewRequest) -> Page:
    try:
        url = mend(asked.url.strip()) if asked.url.strip() else None
    except ValueError as error:
        raise InputError(f"the page's URL can't be used: {error}") from None
    if asked.source == "stored":
        return _stored(cluster, task, url)
    url = url or next(iter(task.seed_urls), None)
    if asked.source == "fetch":
        from focuscrawl.fetch.single import fetch_page
        from focuscrawl.spiders.loader import reader_named

        if not url:
            raise InputError("give the URL of the page to fetch")
        try:
            link, spider = link_to(url), reader_named(task.spider)
            task = task.for_site(link.url)
            return fetch_page(spider.link_for_seed(task, link) if spider else link, task)
        except InputError:
            raise
        except FocusError as error:  # the site's trouble, and not a server of ours
            raise PageError(str(error)) from None
    if not asked.html.strip():
        raise InputError("paste the page's HTML")
    link, headers = (
        link_to(url or "https://example.com/"),
        {"content-type": "text/html; charset=utf-8"},
    )
    return Page("", task.name, 0, link, 200, headers, asked.html.encode(), datetime.now(UTC))


def _stored(cluster: Cluster, task: Task, url: str | None) -> Page:
    store = cluster.pages
    if url:
        if page := store.page(page_id(task.name, Link(url), task.ignored)):
            return page
        record = record_at(cluster, task, url, None)
    else:
        first = next(store.records(Query(task.name, limit=1)), None)
        record = store.record(task.name, first["id"]) if first else None
    page = store.page(record["page_id"]) if record else None
    if not (page := page or (None if url else next(store.pages(task.name), None))):
        where = f"at {url}" if url else "yet"
        raise NotFoundError(f"no page is stored {where}; fetch one, or paste its HTML")
    return page


def _read(task: Task, page: Page) -> Preview:
    """In a process of its own: a rule's regular expression can hold the interpreter for ever."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "focuscrawl.web.trial", str(READ_SECONDS)],
            input=msgspec.msgpack.encode((msgspec.json.encode(task.dump(slim=True)), page)),
            capture_output=True,
            timeout=WAIT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise PageError(f"the page wasn't read within {WAIT_SECONDS} s") from None
    if done.returncode == -signal.SIGPROF:
        raise PageError(f"the rules took more than {READ_SECONDS:g} s on this page")
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise PageError(said[:500] or "reading the page ended the process")
    return Preview.model_validate_json(done.stdout)
