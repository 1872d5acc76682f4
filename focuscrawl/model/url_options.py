"""Reads the options in a server's URL. No message repeats a value, but for a file's path."""

from pathlib import Path

from focuscrawl.model.errors import InputError

_TRUE, _FALSE = ("1", "true", "yes", "on"), ("0", "false", "no", "off")


def pop_switch(options: dict[str, str], *names: str) -> bool | None:
    """Takes out an option that has these spellings. None if it isn't there."""
    found = None
    for name in names:
        if (text := options.pop(name, None)) is not None:
            if text.lower() not in (*_TRUE, *_FALSE):
                raise InputError(f"the URL's option {name} must be true or false")
            found = text.lower() in _TRUE
    return found


def pop_path(options: dict[str, str], *names: str) -> str | None:
    """As `pop_switch`, for a file or folder that must exist."""
    found = None
    for name in names:
        if text := options.pop(name, None):
            if not (path := Path(text).expanduser()).exists():
                raise InputError(f"the URL's option {name} names {text}, which doesn't exist")
            found = str(path)
    return found
