"""Errors whose text is meant for the user. They are shown without a traceback."""

import re

_SECRET = r"password|passwd|pwd|secret|api[_-]?key|(?:access|auth|api)[_-]?token"
_HIDDEN = [
    # In a web URL, digits up to a slash are a port, and an @ after them is in the path.
    (r"(https?://[^/:@\s?#]*:)(?!\d{1,5}[/?#])\S{0,8192}@", r"\1***@"),
    (r"((?<!http)(?<!https)://[^/:@\s]*:)\S{0,8192}@", r"\1***@"),
    (r"(https?://)[^/:@\s?#]+@", r"\1***@"),  # a token in place of a user
    (rf"([?&;][\w-]{{0,40}}(?:{_SECRET})=)[^&;\s]+", r"\1***"),
    # In JSON or a Python mapping, also one that is malformed or cut short.
    (r"""(["']cookies["']\s*:\s*)(?:\{[^}]*\}?|\[[^\]]*\]?)""", r'\1"***"'),
    (
        rf"""(["'][\w-]{{0,40}}(?:{_SECRET}|authorization|cookie|token)["']\s*:\s*\[?b?(["']))"""
        r"(?:\\.|(?!\2).)*",
        r"\1***",
    ),
]
_PATTERNS = [(re.compile(pattern, re.IGNORECASE), mask) for pattern, mask in _HIDDEN]


def redact(text: str) -> str:
    """Hide the passwords of the URLs and mappings in the text."""
    for pattern, mask in _PATTERNS:
        text = pattern.sub(mask, text)
    return text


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
