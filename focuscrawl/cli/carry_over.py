"""`focuscrawl carry-over`"""

from collections import Counter
from typing import Annotated

import typer

from focuscrawl.cli.common import say
from focuscrawl.model.errors import FocusError, InputError
from focuscrawl.model.plural import counted


def carry_over(
    spider: Annotated[str, typer.Argument(help="The spider's name. Run this in its project.")],
    refetch: Annotated[
        bool, typer.Option("--refetch", help="Drop the old seen set, as after a crash.")
    ] = False,
    options: Annotated[
        list[str] | None,
        typer.Option("--set", "-s", metavar="NAME=VALUE", help="A setting, as for scrapy crawl."),
    ] = None,
) -> None:
    """Move an interrupted scrapy-redis crawl's queue and seen set to the add-on."""
    from focuscrawl.addon import name_redis
    from focuscrawl.compat import carry_over as moving
    from focuscrawl.extensions import cluster_from
    from focuscrawl.spiders.base import TaskSpider
    from focuscrawl.spiders.loader import load_spider, project_settings

    kind, settings = load_spider(spider), project_settings()
    if issubclass(kind, TaskSpider):
        raise InputError(f"{spider} is a FocusSpider, which scrapy-redis has never run")
    for option in options or ():
        name, equals, value = option.partition("=")
        if not equals:
            raise InputError("write each setting as -s NAME=VALUE")
        settings.set(name, value, "cmdline")
    kind.update_settings(settings)
    if settings.getbool("SCHEDULER_FLUSH_ON_START"):
        raise InputError("SCHEDULER_FLUSH_ON_START would drop it all again: turn that off first")
    name_redis(settings, needs_one=True)
    with cluster_from(settings, stores=False) as cluster:
        report = moving.carry_over(cluster, kind, settings, keep_seen=not refetch)
    requests, seen = counted(report.requests, "request"), counted(report.seen, "seen fingerprint")
    say(f"Carried over {requests} and {seen}.")
    if report.unreadable:
        for reason, count in Counter(report.unreadable).most_common(10):
            say(f"{count:,} can't be read: {reason}")
        raise FocusError(f"{counted(len(report.unreadable), 'stays', 'stay')} in {report.queue}")
