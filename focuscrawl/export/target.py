"""Where an export goes: which format, whether it can be written, and how it appears whole."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

from focuscrawl.model.errors import FocusError, InputError
from focuscrawl.model.problems import nearest

FORMATS = ("jsonl", "json", "csv", "xlsx", "parquet", "warc", "warc.gz")


def format_of(out: Path | None, format: str | None = None) -> str:
    """The format that is asked for, else the file's extension, else JSON Lines."""
    if format is None and out is None:
        return "jsonl"
    if format is None and out is not None:
        format = "warc.gz" if out.name.lower().endswith(".warc.gz") else out.suffix
    name = (format or "").lower().lstrip(".").replace("ndjson", "jsonl")
    if name not in FORMATS:
        close = nearest(name, FORMATS)
        raise InputError(
            f"{f'{out}: ' if out else ''}{f'unknown format {name!r}' if name else 'no extension'}; "
            + (f"did you mean .{close}?" if close else f"use one of .{', .'.join(FORMATS)}")
        )
    if name == "parquet" and find_spec("pyarrow") is None:
        raise InputError("Parquet needs pyarrow: pip install pyarrow")
    return name


def check_target(out: Path | None, format: str | None = None) -> str:
    """Raise InputError now if an export to `out` would fail later. Returns the format."""
    if out is None:
        return format_of(out, format)
    try:
        if out.is_dir():
            raise InputError(f"{out} is a folder; name a file, such as {out / 'records.csv'}")
        format = format_of(out, format)
        if out.exists() and not os.access(out, os.W_OK):
            raise InputError(f"{out} is read-only")
        if not _is_special(out):
            folder = out.resolve().parent
            if not folder.is_dir():
                raise InputError(f"{out}: the folder {folder} doesn't exist")
            tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{out} can't be written: {getattr(error, 'strerror', error)}") from None
    return format


def _is_special(out: Path) -> bool:
    """A pipe or a device, which must not be replaced by a file."""
    return out.exists() and not out.is_file()


@contextmanager
def open_target(out: Path | None, stream: Any = None) -> Iterator[tuple[IO[bytes], Path]]:
    """A binary file to write to, and a folder for scratch files.

    A file takes its name only once it is whole. A closed pipe ends the block quietly.
    """
    try:
        if out is None or _is_special(out):
            with (
                tempfile.TemporaryDirectory(prefix="focuscrawl-") as scratch,
                out.open("wb") if out else _binary(stream or sys.stdout) as file,
            ):
                yield file, Path(scratch)
            return
        final = out.resolve()
        # Beside the file: a rename can't cross disks, and /tmp may be memory.
        with tempfile.TemporaryDirectory(".part", ".focuscrawl-", final.parent) as scratch:
            partial = Path(scratch, "export")
            with partial.open("wb") as file:
                yield file, Path(scratch)
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):
                shutil.copymode(final, partial)
            partial.replace(final)
    except BrokenPipeError:
        if out is None and stream in (None, sys.stdout):
            # Python flushes stdout when it exits, and would complain then.
            with Path(os.devnull).open("wb") as sink:
                os.dup2(sink.fileno(), sys.stdout.fileno())
    except OSError as error:
        reason = error.strerror or error
        raise FocusError(f"{out or 'the output'} can't be written: {reason}") from error


@contextmanager
def _binary(stream: Any) -> Iterator[Any]:
    """The bytes under a text stream, so that the output is UTF-8 in any locale."""
    stream.flush()
    file = getattr(stream, "buffer", stream)
    yield _Decoded(file) if hasattr(file, "encoding") else file
    file.flush()


class _Decoded:
    """For a stream that takes only text. Each write holds whole characters."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream

    def write(self, data: bytes) -> None:
        self._stream.write(data.decode())
