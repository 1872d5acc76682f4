"""Finds the server programs: on PATH, else installed once from conda-forge."""

import functools
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import platformdirs

from focuscrawl.local.files import locked
from focuscrawl.model.errors import UnavailableError

CHANNEL = "conda-forge"


@dataclass(frozen=True)
class Package:
    """A conda-forge package, and what may stand in for it on PATH."""

    name: str
    versions: tuple[str, ...]  # best first; not every platform has every one
    servers: tuple[str, ...]
    oldest: int  # major version


REDIS = Package(
    "redis-server", ("8.2.*", "7.4.*", "7.2.*", ">=7"), ("redis-server", "valkey-server"), 7
)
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
            return Path(server).absolute()
        family = Path(server).name.partition("-")[0]
        sibling = Path(server).with_name(name.replace("redis", family))
        if sibling.exists():
            return sibling.absolute()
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


def script(name: str, *flags: str) -> list[str]:
    """The command that runs one of this package's stand-alone files, even from a zipped egg."""
    file = resources.files("focuscrawl.local") / name
    source = [str(file)] if isinstance(file, Path) else ["-c", file.read_text(encoding="utf-8")]
    return [sys.executable, "-P", *flags, *source]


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
            if not (prefix / "bin" / package.servers[0]).exists():
                print(f"Installing {package.name} from {CHANNEL}, once...", file=sys.stderr)
                _download(package, prefix)
    except OSError as error:
        raise _install_failure(package, f"{error}") from error


def _download(package: Package, prefix: Path) -> None:
    for leftover in prefix.parent.glob(f".{package.name}-*"):
        shutil.rmtree(leftover, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=prefix.parent, prefix=f".{package.name}-") as work:
        specs = [f"{package.name} {version}" for version in package.versions]
        done = subprocess.run(
            [*script("conda.py"), CHANNEL, work, str(prefix), *specs],
            capture_output=True,
            text=True,
            check=False,
        )
        draft = Path(work, "prefix")
        # The marker, not the exit code: rattler's threads can crash a Python that is ending.
        if not Path(work, "done").exists():
            raise _install_failure(package, done.stderr.strip()[-400:])
        shutil.rmtree(prefix, ignore_errors=True)
        draft.rename(prefix)


def _install_failure(package: Package, cause: str) -> UnavailableError:
    return UnavailableError(
        f"Can't install {package.name} from {CHANNEL} into {_prefix(package)}: {cause}\n"
        f"Check the network and that folder, or put {package.servers[0]} {package.oldest} "
        "or newer on PATH."
    )
