"""A task: the named configuration that a task file holds."""

from functools import cached_property
from typing import Any, Literal

from pydantic import Field

from focuscrawl.model.access import Login, Render
from focuscrawl.model.base import Section
from focuscrawl.model.rules import DetailRules, Follow, ListRules
from focuscrawl.model.seeds import IdRange

Texts = list[str]  # inside Task, `list` is a field


class Limits(Section):
    delay: float | None = None  # None: the node's DOWNLOAD_DELAY
    concurrency: int = 16
    per_host: int = 4
    max_pages: int | None = None
    max_depth: int | None = None
    retries: int = 3
    timeout: float = 60  # seconds for one whole download
    give_up_after: float = 1800  # seconds that a host may keep failing before its links fail


class Schedule(Section):
    cron: str
    timezone: str = "UTC"


class Bloom(Section):
    capacity: int = 1_000_000
    error_rate: float = 2.1e-7


class Task(Section):
    name: str
    spider: str = "jobsite"
    seeds: Texts = []
    id_range: IdRange | None = None
    sitemaps: Texts = []
    feeds: Texts = []
    headers: dict[str, str] = {}
    list: ListRules | None = None
    detail: DetailRules | None = None
    follow: Follow = Follow()
    ignore_params: Texts = []
    order: Literal["bfs", "dfs"] = "bfs"
    dedup: Literal["exact", "bloom"] = "exact"
    bloom: Bloom = Bloom()
    stages: Literal["inline", "split"] = "inline"
    schedule: Schedule | None = None
    priority: int = 1
    limits: Limits = Limits()
    obey_robots: bool = True
    verify_tls: bool = True
    allow_private: bool = False
    refresh_after: float | None = None  # seconds; the file may say `12h` or `7d`
    keep_versions: int = 2  # of each page, the newest included
    webhook: str | None = None
    render: bool | Render = False
    login: Login | None = None
    proxies: Texts = []
    block_text: Texts = []
    fetch_by: Literal["nodes", "agents"] = Field(default="nodes")

    @cached_property
    def ignored(self) -> frozenset[str]:
        return frozenset(self.ignore_params)

    def dump(self) -> dict[str, Any]:
        """Plain JSON values from which `Task.model_validate` makes an equal task, with no file."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)
