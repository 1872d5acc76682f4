"""One node, as `scrapy crawl` would run it but with no scrapy.cfg: SPIDER [NAME=VALUE...]"""

import sys
import warnings

from focuscrawl.cli.supervisor import follow_parent
from focuscrawl.model.errors import FocusError


def main(spider: str, *assignments: str) -> None:
    warnings.filterwarnings("ignore", module=r"pymongo\b")
    follow_parent()
    from scrapy.crawler import AsyncCrawlerProcess

    from focuscrawl.spiders.loader import load_spider, project_settings

    settings = project_settings()
    settings.setdict(dict(pair.split("=", 1) for pair in assignments), "cmdline")
    process = AsyncCrawlerProcess(settings)
    crawl = process.crawl(load_spider(spider))
    process.start()
    if crawl.done() and not crawl.cancelled() and (error := crawl.exception()):
        if isinstance(error, FocusError):  # it has been logged
            sys.exit(error.exit_code)
        raise error


if __name__ == "__main__":
    main(*sys.argv[1:])
