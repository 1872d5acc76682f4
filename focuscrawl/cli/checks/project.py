"""Settings of the current Scrapy project that work against focuscrawl."""

import os
from collections.abc import Generator, Iterator
from typing import Any

from scrapy.settings import BaseSettings, Settings
from scrapy.spiderloader import SpiderLoader
from scrapy.utils.misc import load_object
from scrapy.utils.project import get_project_settings
from scrapy_redis.spiders import RedisMixin

from focuscrawl.addon import _REPLACES, Addon, name_redis
from focuscrawl.cli.checks.finding import Finding, error, ok, warning
from focuscrawl.extensions import _SETTINGS
from focuscrawl.spiders.base import TaskSpider

# Each is harmful when the project switches it on: why, and what to do.
_SWITCHES = {
    "AUTOTHROTTLE_ENABLED": (
        "has no effect, as the cluster sets each host's pace",
        "remove it, and set DOWNLOAD_DELAY or a task's `limits.delay`",
    ),
    "SCHEDULER_FLUSH_ON_START": (
        "makes each node that starts throw away the run that the others are in",
        "remove it; `focuscrawl stop` ends a run",
    ),
    "TELNETCONSOLE_ENABLED": (
        "opens a Python console on each node",
        "remove it, or set it to False",
    ),
    "REMOTE_CONTROL_ENABLED": (
        "opens a port through which code can be run in each node",
        "remove it, or set it to False",
    ),
    "HTTPCACHE_ENABLED": (
        "answers from each machine's own disk, so later runs see old pages",
        "remove it outside development",
    ),
}
_IGNORED = {
    "JOBDIR": "remove it: the queue is in Redis, and a run resumes by itself",
    "SCHEDULER_SERIALIZER": "remove it: requests are stored as data, never pickled",
}
_LIMITS = ("CLOSESPIDER_PAGECOUNT", "CLOSESPIDER_ITEMCOUNT")


def check_project() -> Generator[Finding, None, tuple[Settings, bool] | None]:
    """Returns its settings and whether it has a FocusSpider, unless it can't be loaded."""
    try:
        settings = get_project_settings()
        loader = SpiderLoader.from_settings(settings)
        spiders = [loader.load(name) for name in loader.list()]
    except Exception as fault:  # the project's own code
        message = f"the Scrapy project can't be loaded: {type(fault).__name__}: {fault}"
        yield error("project", message, "mend it until `scrapy list` works")
        return None
    findings = [*_addon(settings), *conflicts(settings), *_variables(settings)]
    for spider in spiders:
        if spider.custom_settings:
            own = BaseSettings(spider.custom_settings, "spider")
            for finding in (*conflicts(own), *_variables(own)):
                message = f"in the spider {spider.name}, {finding.message}"
                findings.append(finding._replace(message=message))
    name = settings["BOT_NAME"]
    yield from findings or [ok("project", f"the Scrapy project {name} has no conflicting settings")]
    has_own = any(issubclass(spider, TaskSpider) for spider in spiders)
    if not has_own:
        uses_redis = str(settings["SCHEDULER"]).startswith("scrapy_redis.")
        listens = any(issubclass(spider, RedisMixin) for spider in spiders)
        name_redis(settings, needs_one=uses_redis or listens)  # as the add-on will
    return settings, has_own


def _loaded(path: Any) -> Any:
    try:
        return load_object(path)
    except Exception:
        return None


def _addon(settings: BaseSettings) -> Iterator[Finding]:
    addons = settings.getdict("ADDONS")
    if not any(_loaded(path) is Addon and order is not None for path, order in addons.items()):
        yield warning(
            "settings.ADDONS",
            "this Scrapy project doesn't use focuscrawl, so its crawls have no leases or recovery",
            'add ADDONS = {"focuscrawl.Addon": 0} to its settings',
        )


def _is_own(settings: BaseSettings, name: str) -> bool:
    """Whether the project set it, so that it wins over the add-on."""
    return bool(settings.getpriority(name))


def _is_on(settings: BaseSettings, name: str) -> bool:
    return str(settings[name]).lower() not in ("none", "false", "0", "")


def conflicts(settings: BaseSettings) -> Iterator[Finding]:
    def found(kind: Any, name: str, message: str, fix: str) -> Finding:
        finding: Finding = kind(f"settings.{name}", f"{name} {message}", fix)
        return finding

    for name, known in _REPLACES.items():
        if _is_own(settings, name) and _loaded(settings[name]) not in map(load_object, known):
            message = f"is {settings[name]}, so plain spiders get no leases or recovery"
            yield found(error, name, message, "remove it")
    name = "TWISTED_REACTOR"
    if _is_own(settings, name) and "asyncioreactor" not in str(settings[name]):
        message = f"is {settings[name]}, and the add-on stays off without the asyncio reactor"
        yield found(error, name, message, "remove it")
    name = "TWISTED_REACTOR_ENABLED"
    if _is_own(settings, name) and not _is_on(settings, name):
        message = "is off, which breaks the proxy and browser plug-ins"
        yield found(warning, name, message, "remove it")
    for name, (message, fix) in _SWITCHES.items():
        if _is_own(settings, name) and _is_on(settings, name):
            yield found(error if "FLUSH" in name else warning, name, message, fix)
    for name, fix in _IGNORED.items():
        if _is_own(settings, name) and settings[name]:
            yield found(warning, name, "is set, and not used for the queue", fix)
    for name in _LIMITS:
        if _is_own(settings, name) and _is_on(settings, name):
            message = "counts in each node alone, and closes that node but not the run"
            yield found(warning, name, message, "remove it; a task's `max_pages` limits a run")
    name = "DOWNLOAD_VERIFY_CERTIFICATES"
    if _is_own(settings, name) and not _is_on(settings, name):
        yield found(warning, name, "is off, so anyone on the way can forge pages", "remove it")


def _variables(settings: BaseSettings) -> Iterator[Finding]:
    """A node goes by the setting, and the commands by the variable. No value is shown."""
    for variable, name in _SETTINGS.items():
        given, own = os.environ.get(variable, "").strip(), str(settings.get(name) or "").strip()
        if name == "REDIS_URL" and not own and settings.get("REDIS_HOST"):
            name = "REDIS_HOST"
            own = f"{settings[name]}:{settings.get('REDIS_PORT') or 6379}"
            if own in given:
                continue
        if own and own.rstrip("/") != given.rstrip("/"):
            how = f"differs from {variable}" if given else f"is set, and {variable} is not"
            yield (error if given else warning)(
                f"settings.{name}",
                f"{name} {how}: nodes go by the setting, and `focuscrawl` commands by the variable",
                f"set {variable} to the same, or keep only the variable",
            )
