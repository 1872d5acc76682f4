"""Finds a spider by name, in focuscrawl or the current Scrapy project, or in a Python file."""

import importlib.util
import os
import sys
from pathlib import Path

from scrapy import Spider
from scrapy.settings import Settings
from scrapy.spiderloader import SpiderLoader
from scrapy.utils.conf import closest_scrapy_cfg
from scrapy.utils.project import get_project_settings
from scrapy.utils.spider import iter_spider_classes

from focuscrawl.model.errors import InputError
from focuscrawl.model.problems import nearest
from focuscrawl.spiders.base import TaskSpider
from focuscrawl.spiders.callbacks import last_line_in
from focuscrawl.spiders.jobsite import JobsiteSpider
from focuscrawl.spiders.website import WebsiteSpider

_BUILT_IN: dict[str, type[Spider]] = {kind.name: kind for kind in (JobsiteSpider, WebsiteSpider)}


def project_settings() -> Settings:
    """The current project's, or outside one, focuscrawl's own."""
    if closest_scrapy_cfg() or os.environ.get("SCRAPY_SETTINGS_MODULE"):
        return get_project_settings()
    settings = Settings()
    settings.setmodule("focuscrawl.settings", "project")
    return settings


def known_spiders() -> dict[str, type[Spider]]:
    loader = SpiderLoader.from_settings(project_settings())
    return _BUILT_IN | {name: loader.load(name) for name in loader.list()}


def load_spider(name: str) -> type[Spider]:
    """`name` is a spider's name, or a path that ends in .py. Only a command line gives a path."""
    if name.endswith(".py"):
        return _from_file(Path(name))
    known = known_spiders()
    if name not in known:
        near = nearest(name, known)
        hint = f"did you mean {near!r}?" if near else f"there are: {', '.join(sorted(known))}"
        raise InputError(f"no spider named {name!r} is in this project; {hint}")
    return known[name]


def reader_named(name: str) -> TaskSpider | None:
    """Only by name among the project's: a task from the web must never name a file to run."""
    kind = known_spiders().get(name)
    return kind() if kind and issubclass(kind, TaskSpider) else None


def load_reader(name: str) -> TaskSpider:
    """A spider that only reads pages. The built-in ones need no project, so none is loaded."""
    kind = _BUILT_IN.get(name) or load_spider(name)
    if not issubclass(kind, TaskSpider):
        raise InputError(f"the spider {name!r} is not a FocusSpider")
    return kind()


def _from_file(path: Path) -> type[Spider]:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    spec = importlib.util.spec_from_file_location(f"focuscrawl_file_{path.stem}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent.absolute()))
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        line = last_line_in(spec.origin, error) or getattr(error, "lineno", None)
        place = f"{path}:{line}" if line else path
        raise InputError(f"{place}: {type(error).__name__}: {error}") from error
    spiders = list(iter_spider_classes(module))
    if len(spiders) != 1:
        raise InputError(f"{path} must define one spider with a name; it has {len(spiders)}")
    return spiders[0]
