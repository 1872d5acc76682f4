"""A copy of the project, and an environment that has its dependencies but not the project."""

import os
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

import psutil

from tests.support.deployment import ROOT

DEPLOY = ROOT / "deploy"


def copy_project(folder):
    """Builds write beside the source, so none runs in the checkout."""
    shutil.copytree(
        ROOT / "focuscrawl", folder / "focuscrawl", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("pyproject.toml", "setup.py", "scrapy.cfg", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


def environment_without_focuscrawl(folder):
    """Its Python. The packages are links to this environment's, which takes no time."""
    venv.create(folder, symlinks=True)
    [packages] = folder.glob("lib/python*/site-packages")
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "focuscrawl" not in entry.name and entry.name != "__pycache__":
            (packages / entry.name).symlink_to(entry)
    return folder / "bin/python"


def clean_env():
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, cwd, env=None, expect=0):
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=clean_env() | (env or {}),
        capture_output=True,
        text=True,
        timeout=170,
        check=False,
    )
    assert done.returncode == expect, done.stdout[-3000:] + done.stderr[-3000:]
    return done


def processes_of(home):
    """Those that were started for this home: nodes, its Redis and that one's keeper."""
    found = []
    for process in psutil.process_iter(["environ", "cwd", "status"]):
        about = process.info
        ours = (about["environ"] or {}).get("FOCUSCRAWL_HOME") == str(home)
        ours = ours or Path(about["cwd"] or "/").is_relative_to(home)
        if ours and about["status"] != psutil.STATUS_ZOMBIE:
            found.append(process)
    return found
