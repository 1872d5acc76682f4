"""The process that reads one page for a preview: a task and a page in, the result out."""

import signal
import sys
from contextlib import redirect_stdout
from typing import Any

import msgspec

from focuscrawl.extract.reader import find_links
from focuscrawl.model.errors import FocusError, PageError, redact
from focuscrawl.model.page import Page
from focuscrawl.model.task import Task
from focuscrawl.stages.filter import make_records, record_id
from focuscrawl.stages.parser import Reading, RuleParser

MAX_RECORDS, MAX_LINKS = 20, 100


def read(task: Task, page: Page) -> dict[str, Any]:
    reading = Reading(task, page)
    warnings: list[str] = []
    spider = _own_spider(task.spider, warnings)
    listing = spider.links(reading) if spider else find_links(task, reading.doc, page.link)
    drafts = (spider or RuleParser()).drafts(reading)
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


def _own_spider(name: str, warnings: list[str]) -> Any:
    if name in ("jobsite", "website"):
        return None
    from focuscrawl.spiders.base import FocusSpider
    from focuscrawl.spiders.loader import known_spiders

    # Only by name among the project's: a task from the web must never name a file to run.
    kind = known_spiders().get(name)
    if kind and issubclass(kind, FocusSpider):
        return kind()
    warnings.append(f"the monitor doesn't have the spider {name!r}, so only the rules were used")
    return None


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
