"""Tells a user's Scrapy components from Scrapy's and focuscrawl's own."""

import inspect
from collections.abc import Iterable

from scrapy.settings import BaseSettings
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object
from xxhash import xxh3_64_hexdigest

_KNOWN = ("builtins", "focuscrawl", "scrapy", "scrapy_redis")


def item_components(settings: BaseSettings) -> list[type]:
    """The spider middlewares and item pipelines that are neither Scrapy's nor focuscrawl's."""
    found = []
    for name in ("SPIDER_MIDDLEWARES", "ITEM_PIPELINES"):
        usual = {load_object(path) for path in settings.getdict(f"{name}_BASE")}
        paths = build_component_list(settings.get_component_priority_dict_with_base(name))
        found += [kind for kind in map(load_object, paths) if kind not in usual]
    return [kind for kind in found if not kind.__module__.startswith("focuscrawl.")]


def code_digest(kinds: Iterable[type]) -> str:
    """Of the user's modules that define these classes and their bases; empty if there is none."""
    sources = {}
    for kind in (base for one in kinds for base in getattr(one, "__mro__", (one,))):
        if kind.__module__.partition(".")[0] not in _KNOWN:
            try:
                sources[kind.__module__] = inspect.getsource(inspect.getmodule(kind) or kind)
            except (OSError, TypeError):
                sources[kind.__module__] = kind.__qualname__
    return xxh3_64_hexdigest("".join(sources.values()).encode()) if sources else ""
