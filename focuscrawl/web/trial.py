"""The process that reads one page for a preview: a task and a page in, the result out."""

import signal
import sys
from contextlib import redirect_stdout
from typing import Any

import msgspec

from focuscrawl.extract.reading import Reading, is_leaf
from focuscrawl.extract.rules.drafts import page_draft
from focuscrawl.model.errors import FocusError, PageError, redact
from focuscrawl.model.page import Page
from focuscrawl.model.task import Task
from focuscrawl.spiders.jobsite import JobsiteSpider
from focuscrawl.spiders.loader import reader_named
from focuscrawl.stages.filter import make_records, record_id

MAX_RECORDS, MAX_LINKS = 20, 100
NO_TITLE = "the rules match, but a job needs a title and none was found: add a rule for `title`"


def read(task: Task, page: Page) -> dict[str, Any]:
    reading = Reading(task, page)
    task = reading.task
    warnings: list[str] = []
    if (spider := reader_named(task.spider)) is None:
        spider = JobsiteSpider()
        warnings.append(
            f"the monitor doesn't have the spider {task.spider!r}, so only the rules were used"
        )
    listing = spider.links(reading)
    drafts = spider.drafts(reading)
    sources = {record_id(task, draft.url, draft.key): draft.sources for draft in reversed(drafts)}
    try:
        records = make_records(task, page, drafts)
    except PageError as error:
        records = []
        warnings.append(str(error))
    unmatched = [rule for rule, matched in listing.rules.items() if not matched]
    matches = {} if records else _matches(reading, listed=bool(listing.links))
    if matches and spider.collects_jobs and not warnings:
        titled = "title" in matches or any(draft.fields.get("title") for draft in drafts)
        if not titled and not reading.closed:
            warnings.append(NO_TITLE)
    if reading.closed:
        warnings.append("the page says that its job is closed, so it gives no record")
    if task.detail and not drafts and not listing.links and not page.link.board:
        unmatched += [f"detail.{name}" for name in task.detail.fields if name not in matches]
    elif task.detail and drafts and not page.link.board:
        ruled = {name for name, source in drafts[0].sources.items() if source.startswith("rule")}
        unmatched += [
            f"detail.{name}" for name in task.detail.fields if name not in {*ruled, "url"}
        ]
        unmatched = [rule for rule in unmatched if listing.links or rule.startswith("detail.")]
    warnings += [*listing.warnings, *(f"the rule {rule} matched nothing" for rule in unmatched)]
    return {
        "url": redact(page.link.url),
        "records": [
            {"url": record.url, "fields": record.fields, "sources": sources.get(record.id, {})}
            for record in records[:MAX_RECORDS]
        ],
        "record_count": len(records),
        "links": [
            {"url": redact(link.url), "kind": link.kind.name.lower()}
            for link in listing.links[:MAX_LINKS]
        ],
        "link_count": len(listing.links),
        "matches": matches,
        "warnings": warnings,
    }


def _matches(reading: Reading, *, listed: bool) -> dict[str, Any]:
    """What the field rules find on a page that gives no record, or in its first row."""
    if reading.rows:
        return reading.rows[0]
    if listed and not is_leaf(reading.link) and reading.lists_something:
        return {}
    draft, hits = page_draft(reading.detail, reading.doc, reading.link)
    return {name: draft.fields.get(name, draft.url) for name in hits}


def main() -> None:
    definition, page = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=tuple[bytes, Page])
    signal.setitimer(signal.ITIMER_PROF, float(sys.argv[1]))  # its signal ends the process
    try:
        with redirect_stdout(sys.stderr):  # a spider may print
            result = read(Task.model_validate(msgspec.json.decode(definition)), page)
    except FocusError as error:
        sys.exit(" ".join(str(error).split()))
    sys.stdout.buffer.write(msgspec.json.encode(result))


if __name__ == "__main__":
    main()
