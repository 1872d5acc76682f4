from contextlib import suppress
from pathlib import Path

import psutil
import pytest


@pytest.fixture
def processes(home):
    """Gives the live processes that work inside this test's home."""

    def find():
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if Path(process.cwd()).is_relative_to(home.resolve()):
                    found.append(process)
        return found

    return find
