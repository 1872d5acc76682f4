"""Python, the libraries, the home, and the variables that aren't about a server."""

import os
import platform
import shutil
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from focuscrawl import __version__
from focuscrawl.cli.checks.finding import Finding, error, ok, warning
from focuscrawl.model.errors import InputError
from focuscrawl.model.problems import nearest

MIN_FREE_BYTES = 2**30

_SERVER_VARIABLES = [f"FOCUSCRAWL_{server}_URL" for server in ("REDIS", "MONGO", "MYSQL")]
_SHOWN = ("scrapy", "scrapy-redis", "redis", "pymongo", "pymysql")


def check_python() -> Iterator[Finding]:
    yield ok("python", f"focuscrawl {__version__} on Python {platform.python_version()}")
    try:
        yield from check_libraries(metadata.requires("focuscrawl") or [])
    except metadata.PackageNotFoundError:
        yield warning(
            "libraries",
            "focuscrawl is not installed, so its libraries' versions can't be checked",
            "run `pip install .` in its folder",
        )


def check_libraries(requirements: Iterable[str]) -> Iterator[Finding]:
    faults, shown = [], []
    for wanted in map(Requirement, requirements):
        if wanted.marker and not wanted.marker.evaluate({"extra": ""}):
            continue
        fix = f"pip install '{wanted.name}{wanted.specifier}'"
        try:
            version = metadata.version(wanted.name)
        except metadata.PackageNotFoundError:
            faults.append(error("libraries", f"{wanted.name} is not installed", fix))
            continue
        if not wanted.specifier.contains(version, prereleases=True):
            message = f"{wanted.name} is {version}, and focuscrawl needs {wanted.specifier}"
            faults.append(error("libraries", message, fix))
        elif wanted.name.lower() in _SHOWN:
            shown.append(f"{wanted.name} {version}")
    yield from faults or [ok("libraries", ", ".join(shown))]


def check_home(home: Path) -> Iterator[Finding]:
    nearest = next(folder for folder in (home, *home.parents) if os.access(folder, os.F_OK))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        fix = "set FOCUSCRAWL_HOME to a folder of your own"
        yield error("home", f"the home {home} is no folder that you can write to", fix)
    elif (free := shutil.disk_usage(nearest).free) < MIN_FREE_BYTES:
        fix = "make room, or set FOCUSCRAWL_HOME to a folder on another disk"
        yield warning("home", f"the disk of the home {home} has {free // 2**20} MB free", fix)
    else:
        yield ok("home", f"the home is {home}")


def check_variables() -> Iterator[Finding]:
    env = os.environ
    for name in sorted(env):
        # A misspelt server is the one mistake that is silent: it means the embedded default.
        near = nearest(name, _SERVER_VARIABLES, 0.87)
        if near and near != name and not env.get(near):
            yield warning("environment", f"{name} is set, and means nothing", f"name it {near}")
    for name in ("FOCUSCRAWL_LEASE_SECONDS", "FOCUSCRAWL_PARSE_SECONDS"):
        try:
            float(env.get(name) or 0)
        except ValueError:
            yield error("environment", f"{name} is not a number", "give seconds, or unset it")
    if env.get("FOCUSCRAWL_AGENT_ALLOW"):
        yield from _check_admission()


def _check_admission() -> Iterator[Finding]:
    from focuscrawl.agents.endpoint import Admission

    try:
        admission = Admission.from_env()
    except InputError as fault:
        yield error("agents", str(fault), "correct it where `focuscrawl web` runs")
        return
    if not admission.is_on:
        message = "agents are off, as FOCUSCRAWL_AGENT_ALLOW is set without a token"
        yield warning("agents", message, "set FOCUSCRAWL_AGENT_TOKEN too")
