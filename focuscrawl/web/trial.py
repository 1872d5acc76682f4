"""The process that reads one page for a preview: a task and a page in, the result out."""

import signal
import sys
from contextlib import redirect_stdout
from typing import Any

import msgspec

from focuscrawl.extract.reading import Reading
from focuscrawl.model.errors import FocusError, PageError, redact
from focuscrawl.model.page import Page
from focuscrawl.model.task import Task
from focuscrawl.spiders.jobsite import JobsiteSpider
from focuscrawl.spiders.loader import reader_named
from focuscrawl.stages.filter import make_records, record_id

MAX_RECORDS, MAX_LINKS = 20, 100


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
    if task.detail and drafts and not page.link.board:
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
        "warnings": warnings,
    }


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
