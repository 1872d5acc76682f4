"""Errors whose text is meant for the user. They are shown without a traceback."""

import re

_URL_PASSWORD = re.compile(r"(://[^/:@\s]*:)\S*@")
_QUERY_PASSWORD = re.compile(r"([?&;]\w*(?:password|passwd|secret)=)[^&;\s]+", re.IGNORECASE)


def redact(text: str) -> str:
    """Hide the password of every URL in the text."""
    return _QUERY_PASSWORD.sub(r"\1***", _URL_PASSWORD.sub(r"\1***@", text))


class FocusError(Exception):
    """The job failed."""

    exit_code = 1

    def __str__(self) -> str:
        return redact(super().__str__())


class InputError(FocusError):
    """What the user gave is wrong."""

    exit_code = 2


class UnavailableError(FocusError):
    """A server can't be reached, or refuses for now. Trying again later may work."""


class PageError(FocusError):
    """One page can't be used. The text is its reason in the failed list."""
