"""A distributed focused crawler. `docs/api.md` names what is public; the rest is internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from focuscrawl.addon import Addon
    from focuscrawl.library import read_jobs, records
    from focuscrawl.spiders.focus import FocusSpider

__version__ = "0.2.0"
__all__ = ["Addon", "FocusSpider", "read_jobs", "records"]

_HOMES = {
    "Addon": "focuscrawl.addon",
    "FocusSpider": "focuscrawl.spiders.focus",
    "read_jobs": "focuscrawl.library",
    "records": "focuscrawl.library",
}


def __getattr__(name: str) -> Any:
    # Lazy, so that the command line and the cleaners start without Scrapy.
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'focuscrawl' has no attribute {name!r}")
