"""Logs as text or JSON, which carry the task, run and node, and never a password."""

import json
import logging
import os
from contextvars import ContextVar
from datetime import UTC, datetime

from focuscrawl.model.errors import redact

TEXT_FORMAT = "%(asctime)s [%(name)s] %(levelname)s: %(message)s"

current_run: ContextVar[str | None] = ContextVar("current_run", default=None)


class _Text(logging.Formatter):
    def __init__(self, inner: logging.Formatter) -> None:
        super().__init__()
        self.inner = inner

    def format(self, record: logging.LogRecord) -> str:
        return redact(self.inner.format(record))


class _Json(logging.Formatter):
    def __init__(self, node: str | None) -> None:
        super().__init__()
        self.node = node

    def format(self, record: logging.LogRecord) -> str:
        run = getattr(record, "run", None) or current_run.get()
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": redact(record.getMessage()),
            "task": run and run.rpartition(":")[0],
            "run": run,
            "node": self.node,
        }
        if record.exc_info:
            line["error"] = redact(self.formatException(record.exc_info))
        return json.dumps(line, ensure_ascii=False)


def adopt(node: str | None = None, style: str | None = None) -> None:
    """Take over the format of the root logger's handlers, whoever made them."""
    # Under Scrapy's root logger the driver would format each command, for the handlers to drop.
    if (driver := logging.getLogger("pymongo")).level == logging.NOTSET:
        driver.setLevel(logging.INFO)
    as_json = (style or os.environ.get("FOCUSCRAWL_LOG_FORMAT", "")).lower() == "json"
    for handler in logging.root.handlers:
        if as_json:
            handler.setFormatter(_Json(node))
        elif not isinstance(handler.formatter, _Text | _Json):
            handler.setFormatter(_Text(handler.formatter or logging.Formatter()))


def start(node: str | None = None, level: int = logging.INFO) -> None:
    """For a process that Scrapy doesn't run."""
    logging.basicConfig(level=level, format=TEXT_FORMAT, datefmt="%Y-%m-%d %H:%M:%S")
    adopt(node)
