"""The real programs that tests run against."""

import functools
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from focuscrawl.local.servers import MongoServer, MysqlServer, RedisServer, free_port

__all__ = ["MongoServer", "MysqlServer", "RedisServer", "chromium", "free_port"]

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")

# Run in a process of its own, since Playwright's sync API refuses a running event loop.
_PRINT_PATH = """
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    print(playwright.chromium.executable_path)
"""


@functools.cache
def chromium():
    """The path of a Chromium: the one on PATH, else Playwright's, which is installed once."""
    if found := next(filter(None, map(shutil.which, BROWSERS)), None):
        return Path(found)
    path = Path(_python("-c", _PRINT_PATH).stdout.strip())
    if not path.is_file():
        install = _python("-m", "playwright", "install", "chromium")
        if not path.is_file():
            pytest.fail(
                "This test needs Chromium, and Playwright could not download it. Install it with "
                "your package manager, as in `apt-get install chromium`.\n"
                + (install.stdout + install.stderr)[-500:],
                pytrace=False,
            )
    return path


def _python(*args):
    return subprocess.run([sys.executable, *args], capture_output=True, text=True, check=False)
