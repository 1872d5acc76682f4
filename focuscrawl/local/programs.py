"""Finds the server programs: on PATH, else installed once from conda-forge."""

import asyncio
import fcntl
import functools
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from focuscrawl.model.errors import UnavailableError

CHANNEL = "conda-forge"


@dataclass(frozen=True)
class Package:
    """A conda-forge package, and what may stand in for it on PATH."""

    name: str
    versions: tuple[str, ...]  # best first; not every platform has every one
    servers: tuple[str, ...]
    oldest: int  # major version


REDIS = Package("redis-server", ("8.2.*", ">=7"), ("redis-server", "valkey-server"), 7)
MONGO = Package("mongodb", ("8.0.*", ">=6"), ("mongod",), 5)
MYSQL = Package("mysql-server", ("8.4.*", ">=8"), ("mysqld", "mariadbd"), 8)

_PACKAGES = {
    "redis-server": REDIS,
    "redis-sentinel": REDIS,
    "redis-cli": REDIS,
    "mongod": MONGO,
    "mongos": MONGO,
    "mysqld": MYSQL,
}


def find(name: str) -> Path:
    """The program's path. The first call on a machine that lacks it downloads it."""
    package = _PACKAGES[name]
    if path := locate(name):
        return path
    _install(package)
    path = _prefix(package) / "bin" / name
    if not path.exists():
        raise UnavailableError(f"{CHANNEL}'s {package.name} has no {name}. Put one on PATH.")
    return path


def locate(name: str) -> Path | None:
    """The program's path if it is already on this machine."""
    package = _PACKAGES[name]
    for server in filter(None, map(shutil.which, package.servers)):
        if not _new_enough(server, package):
            continue
        if name in package.servers:
            return Path(server)
        family = Path(server).name.partition("-")[0]
        sibling = Path(server).with_name(name.replace("redis", family))
        if sibling.exists():
            return sibling
    installed = _prefix(package) / "bin" / name
    return installed if installed.exists() else None


@functools.cache
def version_text(program: str) -> str:
    """What `program --version` prints, or nothing if it doesn't run."""
    try:
        return subprocess.run(
            [program, "--version"], capture_output=True, text=True, timeout=30, check=True
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return ""


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold the file's lock. The system frees it if this process dies."""
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _new_enough(program: str, package: Package) -> bool:
    found = re.search(r"(?:v=|version v|Ver )(\d+)\.", version_text(program))
    return found is not None and int(found[1]) >= package.oldest


def _prefix(package: Package) -> Path:
    return platformdirs.user_cache_path("focuscrawl") / "programs" / package.name


def _install(package: Package) -> None:
    prefix = _prefix(package)
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with locked(prefix.with_suffix(".lock")):
            if (prefix / "bin" / package.servers[0]).exists():
                return
            print(f"Installing {package.name} from {CHANNEL} into {prefix} (once)", file=sys.stderr)
            for leftover in prefix.parent.glob(f".{package.name}-*"):
                shutil.rmtree(leftover, ignore_errors=True)
            with tempfile.TemporaryDirectory(dir=prefix.parent, prefix=f".{package.name}-") as work:
                asyncio.run(_download(package, Path(work), prefix))
                shutil.rmtree(prefix, ignore_errors=True)
                os.rename(Path(work, "prefix"), prefix)  # noqa: PTH104
    except Exception as error:
        raise UnavailableError(f"Can't install {package.name}: {error!r}") from error


async def _download(package: Package, work: Path, prefix: Path) -> None:
    import rattler

    gateway = rattler.Gateway(cache_dir=work / "index")
    for version in package.versions:
        try:
            records = await rattler.solve(
                [CHANNEL],
                [f"{package.name} {version}"],
                gateway=gateway,
                virtual_packages=rattler.VirtualPackage.detect(),
            )
            break
        except rattler.exceptions.SolverError:
            if version == package.versions[-1]:
                raise
    await rattler.install(
        records, work / "prefix", cache_dir=work / "packages", show_progress=False
    )
