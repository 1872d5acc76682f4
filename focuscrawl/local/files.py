"""Private files and folders, and locks that the system frees when their holder dies."""

import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from focuscrawl.model.errors import InputError


def make_home(home: Path) -> Path:
    """Create the home, closed to other users, and return its real path."""
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        home = home.resolve()
        found = home.stat()
        # A folder such as /tmp or ~ serves more than us: only what we put in it is made private.
        shared = found.st_mode & stat.S_ISVTX or Path.home().resolve().is_relative_to(home)
        if found.st_mode & 0o077 and found.st_uid == os.geteuid() and not shared:
            home.chmod(0o700)
    except OSError as error:
        raise _unusable(home, error) from None
    return home


def private_folder(folder: Path) -> Path:
    """Create a folder for this user alone. One that someone else made is refused."""
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise _unusable(folder, error) from None
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid():
        raise InputError(
            f"{folder} is a link or belongs to another user, so it can't hold a private server. "
            "Remove it, or set FOCUSCRAWL_HOME to a folder of your own with a short path."
        )
    if found.st_mode & 0o077:
        folder.chmod(0o700)
    return folder


def write_private(path: Path, text: str) -> None:
    """Replace the file, in one step, with one that only its owner can read."""
    draft = path.with_name(f".{path.name}.new")
    with open(draft, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            # Closing alone would leave the lock with a process that forked meanwhile.
            fcntl.flock(file, fcntl.LOCK_UN)


def is_held(path: Path) -> bool:
    """Whether anyone holds the file's lock, shared or not."""
    try:
        with path.open() as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            fcntl.flock(file, fcntl.LOCK_UN)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def _unusable(folder: Path, error: OSError) -> InputError:
    cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
    return InputError(
        f"Can't use the folder {folder}: {cause}. Set FOCUSCRAWL_HOME to one that you can write to."
    )
