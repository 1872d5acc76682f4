"""`focuscrawl extract`: trying single pages, with no server."""

import re
import sys
from contextlib import nullcontext
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from focuscrawl.cli.common import print_json, say
from focuscrawl.model.errors import FocusError, InputError, PageError

if TYPE_CHECKING:
    from focuscrawl.extract.boards.trial import Trial
    from focuscrawl.extract.listing import Listing
    from focuscrawl.extract.reading import Reading
    from focuscrawl.model.link import Kind, Link
    from focuscrawl.model.page import Page
    from focuscrawl.model.task import Task
    from focuscrawl.spiders.base import TaskSpider

# What is meant as a file, not as a URL without its scheme, even if it doesn't exist.
_SAVED = re.compile(
    r"[.~/\\].*|(?:[^/.:]+/.*|[^/]*)\.(?:[sx]?html?|json|xml|rss|atom|txt|gz)", re.IGNORECASE
)

SpiderFile = Annotated[
    str | None, typer.Option("--spider", metavar="FILE.py", help="Read with this spider.")
]


class PageKind(StrEnum):
    LIST = "list"
    DETAIL = "detail"


def extract(
    sources: Annotated[
        list[str], typer.Argument(metavar="URL|FILE...", help="Pages, or saved ones. - is stdin.")
    ],
    task_file: Annotated[
        Path | None, typer.Option("--task", metavar="FILE", help="Use this task file's rules.")
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="Where the saved page came from.")
    ] = None,
    links: Annotated[
        bool, typer.Option("--links", help="Print the links that it would follow instead.")
    ] = False,
    explain: Annotated[
        bool,
        typer.Option(
            "--explain", help="Tell where each value came from, or why a link is left out."
        ),
    ] = False,
    kind: Annotated[
        PageKind | None, typer.Option(help="What the page is. Default: found out from it.")
    ] = None,
    spider: SpiderFile = None,
    render: Annotated[
        bool | None,
        typer.Option(
            "--render/--no-render", help="Use a browser, or never. Default: as the task says."
        ),
    ] = None,
) -> None:
    """Try pages: print their records as JSON Lines. It needs no server, and stores nothing."""
    from focuscrawl.model.link import Kind
    from focuscrawl.model.task import Task
    from focuscrawl.spiders import traits_of
    from focuscrawl.spiders.loader import load_reader
    from focuscrawl.taskfile.files import load_task

    if url and len(sources) > 1:
        raise InputError("--url is the address of one page, and there are several")
    task, warnings = (
        load_task(task_file, traits_of=traits_of) if task_file else (Task(name="jobsite"), [])
    )
    for warning in warnings:
        say(f"warning: {warning}")
    reader = load_reader(spider or task.spider)
    task = task.model_copy(
        update={"spider": reader.name} | ({} if task_file else {"name": reader.name})
    )
    if render is not None:
        sites = {
            host: site.model_copy(update={"render": None}) for host, site in task.sites.items()
        }
        own = task.rendering if render else None
        task = task.model_copy(update={"render": own or render, "sites": sites})
    given = Kind[kind.name] if kind else Kind.PAGE
    if len(sources) == 1:
        _extract_one(reader, task, sources[0], url, given, links=links, explain=explain)
        return
    status = 0
    for source in dict.fromkeys(sources):
        say(f"{source}:")
        # Ids are made from addresses, so files of one name in two folders must not share one.
        address = _local_address(source) if _is_file(source) else None
        try:
            _extract_one(reader, task, source, address, given, links=links, explain=explain)
        except FocusError as error:
            say(f"error: {error}")
            status = max(status, error.exit_code)
    raise typer.Exit(status)


def _is_file(source: str) -> bool:
    return source == "-" or (
        "://" not in source and (_exists(source) or bool(_SAVED.fullmatch(source)))
    )


def _local_address(path: str) -> str:
    from urllib.parse import quote

    return (
        f"http://localhost/{quote('stdin' if path == '-' else path.lstrip('/'), errors='replace')}"
    )


def _extract_one(
    reader: "TaskSpider",
    task: "Task",
    source: str,
    url: str | None,
    given: "Kind",
    *,
    links: bool,
    explain: bool,
) -> None:
    from focuscrawl.extract.reading import Reading

    is_file = _is_file(source)
    if url and not is_file:
        raise InputError(f"--url goes with a saved page, and there is no file {source}")
    if is_file:
        trial, reading = None, Reading(task, _saved(reader, task, Path(source), url, given))
    else:
        trial, reading = _fetched(reader, task, source, given)
    try:
        if links:
            _print_links(reader, reading, explain)
        elif trial and (board := _board_page(reader, trial, reading)):
            _print_board(reader, trial, board, explain)
        else:
            _print_records(reader, reading, explain)
    except PageError as error:
        raise (InputError if is_file else PageError)(f"{source}: {error}") from None
    except Exception as error:
        from focuscrawl.spiders.callbacks import fault_in

        if fault := fault_in(reading, error):
            raise FocusError(fault) from None
        raise


def _exists(source: str) -> bool:
    try:
        return Path(source).exists()
    except (OSError, ValueError):
        return False


def _seed(task: "Task", url: str) -> "Link":
    """With the method, body and headers that the task gives this URL, if it is a seed."""
    from focuscrawl.model.request import link_to

    link = link_to(url)
    own = (seed.link() for seed in task.seeds if not isinstance(seed, str))
    return next((seed for seed in own if seed.url == link.url), link)


def _fetched(reader: "TaskSpider", task: "Task", url: str, kind: "Kind") -> "tuple[Trial, Reading]":
    """The page, or the first list of the hosted board that the URL names."""
    from focuscrawl.access.browser.single import RenderingFetcher
    from focuscrawl.extract.boards.trial import Trial
    from focuscrawl.extract.reading import Reading

    link = _seed(task, url)
    link.kind, task = kind or link.kind, task.for_site(link.url)
    if task.login:
        say("warning: the page is fetched with no login, unlike in a run")
    fetcher = RenderingFetcher(task, task.limits.delay or 0, of_jobs=reader.collects_jobs)
    trial = Trial(lambda one: Reading(task, fetcher.fetch(one)), reader.links, say)
    first = reader.link_for_seed(task, link)
    if first.board:
        return trial, trial.first_list(first)
    reading = Reading(task, fetcher.fetch(first))
    while onward := _drawn_from(reader, reading):
        onward.private = reading.link.private
        try:
            reading = Reading(task, fetcher.fetch(onward))
        except PageError as error:
            say(f"warning: {error}")
            break
    return trial, reading


def _drawn_from(reader: "TaskSpider", reading: "Reading") -> "Link | None":
    """What a run would read in the page's place: the page in a browser, and then its API."""
    from focuscrawl.model.link import Kind, Way

    task, link = reading.task, reading.link
    if not (task.renders_if_needed or task.rendering) or reader.callback_for(link):
        return None
    try:
        listing = reader.links(reading)
    except PageError:
        return None  # it is reported when the page is read
    for found in (*listing.links, *listing.reserves):
        if found.way is Way.SITE_API and link.way is not Way.SITE_API and found.kind is Kind.LIST:
            say(f"Its jobs come from {found.url}")
            return found
        is_twin = found.way is Way.BROWSER and link.way is not Way.BROWSER
        if is_twin and found.url.startswith(link.url) and not listing.way:
            say("A script draws the page, so it is loaded in a browser.")
            return found
    return None


def _board_page(reader: "TaskSpider", trial: "Trial", reading: "Reading") -> "Reading | None":
    """The first list of the board that the page is part of or embeds, unless it holds a job."""
    if reading.link.board:
        return reading
    if not reader.collects_jobs or reader.drafts(reading):
        return None
    links = reader.links(reading).links
    if not links or not all(link.board for link in links):
        return None
    links[0].private = reading.link.private
    return trial.first_list(links[0])


def _print_board(reader: "TaskSpider", trial: "Trial", reading: "Reading", explain: bool) -> None:
    """The first jobs, and what they lack: that is where a vendor's change shows."""
    from focuscrawl.extract.boards.trial import empty_fields, title_of

    listing, title = _listing(reader, reading), title_of(reading.link)
    drafts = reader.drafts(reading)
    pages = [reading] if drafts else list(trial.job_pages(reading))
    drafts = drafts or [draft for page in pages for draft in reader.drafts(page)]
    for page in pages:
        _print_records(reader, page, explain)
    for line in (*listing.notes, *(f"warning: {sign.reason}" for sign in listing.signs)):
        say(line)
    if not drafts:
        say(
            f"{title}: {'the board has no openings' if listing.no_openings else 'no job was read'}."
        )
        return
    stated = f" of {listing.total:,}" if listing.total else ""
    empty = ", ".join(empty_fields(reading.link, drafts))
    lacking = f"Fields that came back empty: {empty}" if empty else "No field came back empty"
    say(f"{title}: jobs read: {len(drafts):,}{stated}. {lacking}.")


def _saved(reader: "TaskSpider", task: "Task", path: Path, url: str | None, kind: "Kind") -> "Page":
    from focuscrawl.extract.boards.trial import as_saved
    from focuscrawl.extract.document import Document
    from focuscrawl.model.page import MAX_BODY_BYTES, Page, page_id

    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            body = file.read(MAX_BODY_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}") from None
    if not url:
        url = _local_address(path.name)
        say(f"Reading it as {url}; --url gives its real address.")
    link = _seed(task, url)
    link.kind = kind or link.kind
    if reader.collects_jobs and not task.list:
        try:
            link = as_saved(link, Document(link.url, body))
        except PageError as error:
            raise InputError(f"{path}: {error}") from None
    now = datetime.now(UTC).replace(microsecond=0)
    return Page(page_id(task.name, link, task.ignored), task.name, 0, link, 200, {}, body, now)


def _listing(reader: "TaskSpider", reading: "Reading") -> "Listing":
    listing = reader.links(reading)
    for warning in listing.warnings:
        say(f"warning: {warning}")
    return listing


def _print_links(reader: "TaskSpider", reading: "Reading", explain: bool) -> None:

    listing = _listing(reader, reading)
    for link in listing.links:
        line: dict[str, Any] = {
            "url": link.url,
            "kind": "detail" if reader.holds_record(link) else "list",
        }
        if link.method != "GET":
            line |= {"method": link.method, "body": (link.body or b"").decode(errors="replace")}
        print_json(line | ({"row": link.row} if explain and link.row else {}))
    for url, reason in listing.out_of_scope if explain else ():
        say(f"left out {url}: {reason}")
    for rule, matched in listing.rules.items():
        if not matched:
            say(f"The rule {rule} matched nothing.")
    if not listing.links:
        say("The page has no link to follow.")


def _print_records(reader: "TaskSpider", reading: "Reading", explain: bool) -> None:
    from focuscrawl.stages.filter import make_records, record_id
    from focuscrawl.stores.merge import unstored

    task, page = reading.task, reading.page
    drafts = reader.drafts(reading)
    records = make_records(task, page, drafts)
    sources = {record_id(task, draft.url, draft.key): draft.sources for draft in reversed(drafts)}
    for record in records:
        line = unstored(record)
        print_json(line | ({"sources": sources.get(record.id, {})} if explain else {}))
    if records:
        return
    if drafts:
        say("The page gives no record: a required field has no value.")
        return
    count = len(_listing(reader, reading).links)
    hint = f" --links shows the {count:,} that it leads to." if count else ""
    say(f"The page gives no record.{hint}")
