"""Tells a full disk from the many errors that it causes."""

import shutil
from pathlib import Path

from focuscrawl.model.errors import FocusError

FULL_BYTES = 4 * 2**20  # what SQLite and the embedded Redis need to close cleanly


def check_room(home: Path) -> None:
    """Raises FocusError if the home's disk is full."""
    nearest = next(folder for folder in (home, *home.parents) if folder.exists())
    if shutil.disk_usage(nearest).free < FULL_BYTES:
        raise DiskFullError(home)


class DiskFullError(FocusError):
    def __init__(self, place: Path | str) -> None:
        super().__init__(
            f"the disk that holds {place} is full. Nothing is lost: make room, and run the same "
            "command again"
        )
