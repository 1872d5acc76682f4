"""The command line. Commands import what they need when they run, so it starts fast."""

import atexit
import errno
import gc
import io
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def _naming_a_full_disk() -> Iterator[None]:
    """A full disk shows as any error of a store, or as a server that won't start."""
    from focuscrawl.model.errors import InputError

    try:
        yield
    except (InputError, BrokenPipeError):
        raise
    except Exception as error:
        from focuscrawl.local.disk import DiskFullError, check_room
        from focuscrawl.model.config import Config

        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise DiskFullError(error.filename or "its files") from None
        if (config := Config.from_env()).uses_home:
            check_room(config.home)
        raise


def main() -> None:
    # Most of a short command's time is imports, and much of that would be spent collecting.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    from focuscrawl.cli.app import app
    from focuscrawl.model.errors import FocusError

    if isinstance(sys.stdout, io.TextIOWrapper):  # results are UTF-8 in any locale
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if not sys.warnoptions:
        warnings.filterwarnings("ignore", module=r"pymongo\b")  # about its own dependencies
    try:
        with _naming_a_full_disk():
            app(prog_name="focuscrawl")
    except FocusError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
