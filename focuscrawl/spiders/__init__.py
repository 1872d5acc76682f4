"""The spiders. `FocusSpider` is public, as `focuscrawl.FocusSpider`."""

from focuscrawl.model.traits import BUILT_IN, Traits


def traits_of(name: str) -> Traits | None:
    """Of a spider in the current project. Only one that isn't built in costs Scrapy's import."""
    if name in BUILT_IN:
        return BUILT_IN[name]
    from focuscrawl.spiders.loader import reader_named

    try:
        spider = reader_named(name)
    except Exception:  # a task can be added to a project that doesn't load; its node will tell
        return None
    return Traits(spider.collects_jobs, spider.has_callbacks) if spider else None
