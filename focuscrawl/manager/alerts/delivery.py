"""Sends one message through Apprise, and keeps its URL out of logs and errors."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any
from urllib.parse import quote, unquote

from focuscrawl.manager.alerts.message import Message
from focuscrawl.model.errors import InputError
from focuscrawl.model.variables import VARIABLE, expand

# These show or pass on text as it is. Any other service is taken for a chat.
_VERBATIM = ("mailto", "mailtos", "json", "jsons", "form", "forms", "xml", "xmls")

_warnings: ContextVar[list[str] | None] = ContextVar("warnings", default=None)


def shown(to: str) -> str:
    """The address as it may be told: a variable's name, or the service alone."""
    return to if VARIABLE.fullmatch(to) else f"{to.partition('://')[0]}://***"


class Channel:
    def __init__(self, to: str) -> None:
        """Raises VariableError for a variable that isn't set here, InputError for a wrong URL."""
        # A variable that starts the URL is the URL; a later one is a part, such as a password.
        start = VARIABLE.match(to)
        head = start[0] if start else ""
        self._url = expand(head) + expand(to[len(head) :], lambda part: quote(part, safe="/"))
        apprise = _apprise()
        # With `template`, whoever can write a task could have a file of this machine sent.
        if not re.search(r"[?&;][+:-]?template=", unquote(self._url), re.IGNORECASE):
            asset = apprise.AppriseAsset(
                app_id="focuscrawl", app_desc="focuscrawl", async_mode=False
            )
            with _unlogged():
                self._service = apprise.Apprise.instantiate(self._url, asset=asset)
            if self._service is not None:
                return
        raise InputError(f"the alert's address {shown(to)} is not a URL that Apprise can send to")

    def send(self, message: Message) -> str | None:
        """What went wrong, if anything."""
        apprise, service = _apprise(), self._service
        room = service.body_maxlen
        if service.resolve_format("text") != "text":
            room //= 2  # escaping makes it longer
        body = message.body(room, chat=self._url.partition("://")[0].lower() not in _VERBATIM)
        service.interpret_emojis = False
        with _unlogged() as said:
            if apprise.Apprise(service).notify(body, message.title, body_format="text"):
                return None
        return self._without_secrets(said[-1])[:200] if said else "it was not accepted"

    def _without_secrets(self, text: str) -> str:
        parts = re.split(r"[/:@?&=#]", self._url.partition("://")[2])
        secrets = {form for part in parts for form in (part, unquote(part)) if len(form) > 3}
        for secret in sorted(secrets - {self._service.host}, key=len, reverse=True):
            text = text.replace(secret, "***")
        return " ".join(text.split())


@contextmanager
def _unlogged() -> Iterator[list[str]]:
    """Keeps the libraries' lines, which hold whole URLs, from the log. Gives their warnings."""
    said: list[str] = []
    token = _warnings.set(said)
    try:
        yield said
    finally:
        _warnings.reset(token)


def _may_be_logged(record: logging.LogRecord) -> bool:
    said = _warnings.get()
    if said is not None and record.levelno >= logging.WARNING:
        said.append(record.getMessage())
    return said is None


@cache
def _apprise() -> Any:
    import apprise

    for name in ("apprise", "urllib3.connectionpool", "urllib3.poolmanager", "urllib3.util.retry"):
        logging.getLogger(name).addFilter(_may_be_logged)
    return apprise
