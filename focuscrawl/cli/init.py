"""`focuscrawl task init`: finds a site's list of jobs, and writes a task file for it."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from focuscrawl.cli.common import say
from focuscrawl.model.errors import FocusError, InputError, PageError
from focuscrawl.model.plural import counted

if TYPE_CHECKING:
    from focuscrawl.extract.reading import Reading
    from focuscrawl.model.link import Link
    from focuscrawl.model.task import Task

MAX_SCOUTED = 8  # pages that it reads on its way to a list
MAX_DRAWN = 4  # and in a browser


def init(
    url: Annotated[str, typer.Argument(metavar="URL", help="A home, careers or search page.")],
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", help="The file, or - for stdout. Default: NAME.yaml."),
    ] = None,
    name: Annotated[
        str | None, typer.Option(metavar="TASK", help="The task's name. Default: from the URL.")
    ] = None,
    delay: Annotated[float, typer.Option(min=0, help="Seconds between requests to a host.")] = 1,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Find a site's list of jobs, and write a task file for it that you can edit."""
    from focuscrawl.export.target import open_target
    from focuscrawl.model.request import link_to
    from focuscrawl.model.urls import host_of
    from focuscrawl.taskfile.files import dump_task, task_from

    seed = link_to(url)
    name = name or re.sub(r"[^\w.-]+", "-", host_of(seed.url).removeprefix("www.")).strip("-.")[:55]
    task = task_from({"name": name, "seeds": [url]}, "the command line")
    file = None if str(out) == "-" else out or Path(f"{name}.yaml")
    if file and file.exists() and not force:
        raise InputError(f"{file} exists; name another file with -o, or pass --force")
    if file and (file.is_dir() or not file.parent.is_dir()):
        raise InputError(f"{file} can't be written: name a file in a folder that exists")
    found = {"name": name, **_scout(task, seed, delay)}
    task_from(found, "the inferred task")
    text = dump_task(found)
    if "list" not in found:
        text += "# No `list` rules are needed: a run finds the jobs and the next pages itself.\n"
    text += (
        "# A job's fields are found automatically. To override one:\n"
        "# detail:\n#   fields:\n#     title: h1\n"
    )
    with open_target(file) as (target, _):
        target.write(text.encode())
    if file:
        say(f"Wrote {file}. To run it: focuscrawl crawl {file} -o {name}.csv")


def _scout(task: "Task", seed: "Link", delay: float) -> dict[str, Any]:
    """Read the likeliest pages first, until one is a list. Pages that scripts draw come last."""
    from focuscrawl.access.browser.single import RenderingFetcher
    from focuscrawl.extract import boards
    from focuscrawl.extract.reading import Reading
    from focuscrawl.model.link import Kind, Way
    from focuscrawl.spiders.loader import load_reader

    fetcher, waiting, seen = RenderingFetcher(task, delay), [seed], {seed.fingerprint()}
    spider, read, drawn, has_job = load_reader(task.spider), 0, 0, False
    trouble = ""
    while waiting:
        link = waiting.pop(0)
        if link.board or boards.recognise(link.url):
            return {"seeds": [boards.home(link) if link.board else link.url]}
        in_browser = link.way is Way.BROWSER
        if (drawn >= MAX_DRAWN or has_job) if in_browser else read >= MAX_SCOUTED:
            continue
        say(f"Reading {link.url}" + " in a browser" * in_browser)
        read, drawn = read + (not in_browser), drawn + in_browser
        try:
            reading = Reading(task, fetcher.fetch(link))
            if found := _rules(reading):
                return found
            has_job = has_job or bool(spider.drafts(reading))
            listing = spider.links(reading)
        except PageError as error:
            if link is seed:
                raise
            say(f"warning: {error}")
            trouble = f": {error}" if in_browser else trouble
            continue
        for child in (*listing.links, *(one for one in listing.reserves if one.way is Way.BROWSER)):
            has_job = has_job or child.kind is Kind.DETAIL or child.way is Way.SITE_API
            is_way_in = child.kind is not Kind.DETAIL and child.way is not Way.SITE_API
            if is_way_in and child.fingerprint() not in seen:
                seen.add(child.fingerprint())
                child.private = reading.link.private
                waiting.append(child)
        if in_browser and has_job:
            return {"seeds": [link.url]}
        waiting.sort(key=lambda link: (link.way is Way.BROWSER, -link.priority))
    if has_job:
        return {"seeds": [seed.url]}
    raise FocusError(
        f"no list of jobs was found on {counted(read, 'page')}"
        + (trouble or "; give the list's own URL, or write a task with `render: true` and rules")
    )


def _rules(reading: "Reading") -> dict[str, Any]:
    """A task's content, if the page is a list that rules can read as well as a run would."""
    from focuscrawl.extract.discover import infer_task
    from focuscrawl.extract.drawn.rules import task_of
    from focuscrawl.extract.drawn.trace import Trace, trace_in
    from focuscrawl.model.link import Way

    if reading.link.way is not Way.BROWSER:
        return infer_task(reading.doc, reading.link)
    return task_of(trace_in(reading.doc.body) or Trace())
