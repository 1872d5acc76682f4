"""The text of an alert. What was crawled stays text: it can't mention, link or format."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from focuscrawl.model.plural import counted

MAX_LISTED = 500
MAX_VALUE = 150  # characters

_UNSEEN = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
# Chat services act on these even in plain text. Their full-width forms read the same.
_CHAT_MARKUP = str.maketrans({sign: chr(ord(sign) + 0xFEE0) for sign in "<>@[]*`~|"})


@dataclass
class Message:
    task: str
    where: list[str]
    since: str | None  # where the feed was read from
    jobs: list[dict[str, Any]] = field(default_factory=list)
    count: int = 0

    def add(self, line: dict[str, Any]) -> None:
        self.count += 1
        if len(self.jobs) < MAX_LISTED:
            names = ("title", "company", "location", "salary_text", "url")
            self.jobs.append({name: line.get(name) for name in names})

    @property
    def title(self) -> str:
        return f"{self.task}: {counted(self.count, 'new job')}"

    def body(self, max_bytes: int, chat: bool) -> str:
        """As many jobs as fit, and how to see the rest."""
        parts = [_plain(f"Matching {' and '.join(self.where)}", chat, 500)] if self.where else []
        since = f" --since {self.since}" if self.since else ""
        more = f"and {{:,}} more: focuscrawl changes {self.task}{since} --where change=new"
        room = max_bytes - _size([*parts, more.format(self.count), self.title])
        listed = 0
        for job in self.jobs:
            if (room := room - _size([text := _job(job, chat)])) < 0:
                break
            parts.append(text)
            listed += 1
        if listed < self.count:
            parts.append(more.format(self.count - listed))
        return "\n\n".join(parts)


def _job(job: dict[str, Any], chat: bool) -> str:
    facts = (job["company"], job["location"], job["salary_text"])
    lines = [
        f"• {_plain(job['title'] or job['url'], chat)}",
        " · ".join(_plain(fact, chat) for fact in facts if fact),
        quote(job["url"], safe="%/:?#&=+,;!$~" + ("" if chat else "@[]()*'")),
    ]
    return "\n  ".join(filter(None, lines))


def _plain(value: Any, chat: bool, most: int = MAX_VALUE) -> str:
    text = _UNSEEN.sub(" ", str(value)).strip()
    text = text if len(text) <= most else f"{text[:most]}…"
    return text.translate(_CHAT_MARKUP) if chat else text


def _size(parts: Iterable[str]) -> int:
    return sum(len(part.encode()) + 2 for part in parts)
