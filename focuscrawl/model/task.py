"""A task: the named configuration that a task file holds."""

import re
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    ValidationInfo,
    field_serializer,
    field_validator,
)

from focuscrawl.model.access import Login, Phrases, Proxies, Render, RenderKey, TaskHeaders
from focuscrawl.model.alerts import Alert
from focuscrawl.model.base import Section
from focuscrawl.model.errors import redact
from focuscrawl.model.request import Seed
from focuscrawl.model.rules import DetailRules, Follow, ListRules
from focuscrawl.model.schedule import Schedule
from focuscrawl.model.seeds import FILE_CONTENT, IdRange, Search, SeedFile
from focuscrawl.model.source import Source
from focuscrawl.model.traits import BUILT_IN, Traits, TraitsOf
from focuscrawl.model.urls import host_of, mend, resolve
from focuscrawl.model.values import Duration, Name, OneOrMore, Url, Whole

__all__ = ["Bloom", "Limits", "Schedule", "Task"]

DAY = 86400

# Inside Task, `list` is a field, so these are named here.
Texts = list[str]
Words = Annotated[list[Annotated[str, Field(min_length=1)]], OneOrMore]
Alerts = Annotated[list[Alert], OneOrMore]
Urls = Annotated[list[Url], OneOrMore]
Searches = Annotated[list[Search], OneOrMore]
Seeds = Annotated[
    list[
        Annotated[
            Annotated[Url, Tag("<text>")] | Annotated[Seed, Tag("<mapping>")],
            Discriminator(lambda seed: "<mapping>" if isinstance(seed, dict | Seed) else "<text>"),
        ]
    ],
    OneOrMore,
]


class Limits(Section):
    """How hard and how far a run goes. All hold across the cluster."""

    delay: Annotated[float, Field(ge=0, le=DAY, allow_inf_nan=False), Duration] | None = Field(
        default=None, description="Seconds between requests to one host. Default: DOWNLOAD_DELAY."
    )
    concurrency: Whole | None = Field(
        default=None,
        ge=1,
        le=100_000,
        description="Requests in flight in the run. Default: `per_host` for each host, or 16 if "
        "that is more.",
    )
    per_host: Whole = Field(
        default=4, ge=1, le=100_000, description="Requests in flight to one host."
    )
    max_pages: Whole | None = Field(
        default=None, ge=1, le=10**15, description="End the run after this many pages."
    )
    max_depth: Whole | None = Field(
        default=None,
        ge=0,
        le=10**9,
        description="Links away from a seed. A next page is no deeper.",
    )
    retries: Whole = Field(
        default=3, ge=0, le=100, description="Further tries for a page that fails."
    )
    timeout: Annotated[float, Field(gt=0, le=DAY, allow_inf_nan=False), Duration] = Field(
        default=60, description="Seconds for one whole download."
    )
    give_up_after: Annotated[float, Field(ge=0, le=365 * DAY, allow_inf_nan=False), Duration] = (
        Field(
            default=1800, description="Seconds that a host may keep failing before its links fail."
        )
    )


class Site(Section):
    """What the sources on one host have in place of the task's own."""

    list: ListRules | None = Field(default=None, description="How its list pages are read.")
    detail: DetailRules | None = Field(default=None, description="How its detail pages are read.")
    follow: Follow | None = Field(default=None, description="Which of its links are followed.")
    render: RenderKey = Field(default=None, description="Load its pages in a browser.")
    limits: Limits | None = Field(
        default=None,
        description="Those that aren't given are the task's.",
        exclude_if=lambda limits: limits is None,  # its serializer hides it from exclude_defaults
    )

    @field_serializer("limits")
    def _as_given(self, limits: Limits | None) -> Any:
        """A limit that equals the default still replaces the task's."""
        return limits and limits.model_dump(exclude_unset=True)


def site_key(host: str) -> str:
    return host.removeprefix("www.")


def site_of(url: str) -> str:
    return site_key(host_of(url))


def _by_host(sites: dict[str, Site]) -> dict[str, Site]:
    found: dict[str, Site] = {}
    for name, site in sites.items():
        try:
            url = mend(name)
        except ValueError:
            url = ""
        if not url or "*" in name or "/" in url.partition("://")[2].rstrip("/"):
            raise ValueError(f"{redact(name)[:80]!r} is not a host, such as jobs.example.com")
        host = host_of(url)
        if site_key(host) in found or f"www.{site_key(host)}" in found:
            raise ValueError(f"{host} is given twice")
        found[host] = site
    return found


Sites = Annotated[dict[str, Site], AfterValidator(_by_host)]


_USUAL = Render()


def _traits(info: ValidationInfo) -> Traits | None:
    traits_of: TraitsOf = (info.context or {}).get("traits_of", BUILT_IN.get)
    return traits_of(info.data["spider"]) if "spider" in info.data else None


class Bloom(Section):
    """The size of the seen set with `dedup: bloom`."""

    capacity: Whole = Field(
        default=1_000_000,
        ge=1,
        le=10**10,
        description="URLs expected. Past that, the filter grows.",
    )
    error_rate: float = Field(
        default=2.1e-7,
        ge=1e-15,
        le=0.5,
        allow_inf_nan=False,
        description="The chance that a new URL is taken for a seen one.",
    )


class Task(Section):
    """A focuscrawl task. A task file needs `name` and one source of seeds."""

    model_config = ConfigDict(hide_input_in_errors=True)

    name: Name = Field(description="Up to 64 letters of any script, digits, '-', '_' and '.'.")
    spider: Name = Field(
        default="jobsite", description="`jobsite`, `website` or a spider of your own."
    )
    seeds: Seeds = Field(
        default=[], description="Start pages: URLs, or mappings that describe a request."
    )
    seed_file: SeedFile | None = Field(
        default=None, description="An Excel, CSV or text file of URLs."
    )
    searches: Searches = Field(
        default=[], description="Queries to make, one per combination of values."
    )
    id_range: IdRange | None = Field(default=None, description="Detail pages with numbered URLs.")
    sitemaps: Urls = Field(
        default=[], description="Sitemaps. A site's root means those in its robots.txt."
    )
    feeds: Urls = Field(default=[], description="RSS or Atom feeds.")
    headers: TaskHeaders = Field(default={}, description="Headers for the task's requests.")
    list: ListRules | None = Field(default=None, description="How list pages are read.")
    detail: DetailRules | None = Field(default=None, description="How detail pages are read.")
    follow: Follow = Field(
        default=Follow(), description="Which links are followed without `list` rules."
    )
    ignore_params: Words = Field(
        default=[], description="Query parameters that don't tell pages apart."
    )
    order: Literal["bfs", "dfs"] = Field(default="bfs", description="Breadth first or depth first.")
    dedup: Literal["exact", "bloom"] = Field(default="exact", description="The kind of seen set.")
    bloom: Bloom = Field(
        default=Bloom(), description="The size of the seen set with `dedup: bloom`."
    )
    stages: Literal["inline", "split"] = Field(
        default="inline", description="Parse and filter in the node, or in workers of their own."
    )
    schedule: Schedule | None = Field(default=None, description="When runs start by themselves.")
    priority: Whole = Field(
        default=1,
        ge=0,
        le=1000,
        description="Among the tasks that share nodes, higher is served more.",
    )
    limits: Limits = Field(default=Limits(), description="How hard and how far a run goes.")
    obey_robots: bool = Field(default=True, description="Keep to each site's robots.txt.")
    verify_tls: bool = Field(
        default=True, description="Refuse a site whose certificate is not valid."
    )
    allow_private: bool = Field(
        default=False, description="Follow links from public sites to private addresses."
    )
    refresh_after: (
        Annotated[float, Field(ge=0, le=3650 * DAY, allow_inf_nan=False), Duration] | None
    ) = Field(default=None, description="Skip details fetched within this age, such as 12h or 7d.")
    keep_versions: Whole = Field(
        default=2, ge=1, le=10**6, description="Stored versions of each page, the newest included."
    )
    keep_history: (
        Annotated[float, Field(ge=DAY, le=36500 * DAY, allow_inf_nan=False), Duration] | None
    ) = Field(default=None, description="The age past which runs are thinned. Default: 30d.")
    webhook: Url | None = Field(default=None, description="A URL that is told of each run's end.")
    render: RenderKey = Field(
        default=None,
        description="Load pages in a browser. `auto`, the default of a `jobsite` task with no "
        "`list` rules, does it only for those that need it.",
    )
    login: Login | None = Field(default=None, description="A form login to make first.")
    proxies: Proxies = Field(
        default=[], description="Proxies that all requests go through, or a file of them."
    )
    block_text: Phrases = Field(default=[], description="Text that marks the site's block page.")
    sites: Sites = Field(
        default={}, description="Rules, rendering and limits for the sources on single hosts."
    )
    skills: Words = Field(default=[], description="Skills to look for beside the built-in ones.")
    fetch_by: Literal["nodes", "agents"] = Field(
        default="nodes", description="Who downloads the pages."
    )
    alerts: Alerts = Field(default=[], description="Messages about each run's new jobs.")

    @field_validator("alerts")
    @classmethod
    def _alerts_name_fields(cls, alerts: Alerts, info: ValidationInfo) -> Alerts:
        if (
            alerts
            and (spider := _traits(info))
            and spider.collects_jobs
            and not spider.has_callbacks
        ):
            sites = info.data.get("sites", {}).values()
            rules = [info.data.get("list"), info.data.get("detail")]
            rules += [one for site in sites for one in (site.list, site.detail)]
            for alert in alerts:
                alert.check_names([name for one in rules if one for name in one.fields])
        return alerts

    @field_validator("render")
    @classmethod
    def _auto_is_for_jobs(cls, render: RenderKey, info: ValidationInfo) -> RenderKey:
        if render == "auto" and (spider := _traits(info)) and not spider.collects_jobs:
            name = info.data["spider"]
            raise ValueError(f"`auto` looks for jobs, so a `{name}` task takes true or false")
        return render

    @field_validator("fetch_by")
    @classmethod
    def _agents_only_download(cls, who: str, info: ValidationInfo) -> str:
        used = [f"`{key}`" for key in ("render", "login", "proxies") if info.data.get(key)]
        if any(site.render for site in info.data.get("sites", {}).values()):
            used.append("a site's `render`")
        if who == "agents" and used:
            raise ValueError(f"agents make plain downloads only, without {' or '.join(used)}")
        return who

    @cached_property
    def ignored(self) -> frozenset[str]:
        return frozenset(self.ignore_params)

    def site_of(self, url: str) -> str | None:
        """The key of `sites` for the URL's host, whatever its `www.` or unnamed port."""
        host = site_of(url)
        names = (host, re.sub(r":\d+$", "", host))
        return next((key for n in names for key in (n, f"www.{n}") if key in self.sites), None)

    def for_site(self, url: str) -> "Task":
        """The task as it holds for the source with this URL: itself, if `sites` lacks the host."""
        if not self.sites or (host := self.site_of(url)) is None:
            return self
        return self._of_site(host)

    def _of_site(self, host: str) -> "Task":
        if (task := self._site_tasks.get(host)) is None:
            own = {name: value for name, value in self.sites[host] if value is not None}
            own["sites"] = {}
            if limits := own.get("limits"):
                own["limits"] = self.limits.model_copy(update=limits.model_dump(exclude_unset=True))
            fields = {name: getattr(self, name) for name in Task.model_fields}
            task = self._site_tasks[host] = Task.model_construct(None, **fields | own)
        return task

    def for_page(self, url: str, source: Source | None) -> "Task":
        """A page goes by its source's site. One with no source, as in `extract`, by its own."""
        return self.for_site(source.url if source else url)

    @property
    def host_limits(self) -> dict[str, Limits]:
        """Of each host that has its own, by its name without `www.`."""
        hosts = (host for host, site in self.sites.items() if site.limits)
        return {site_key(host): self._of_site(host).limits for host in hosts}

    @property
    def renders(self) -> bool:
        """Whether the task or one of its sites is set to use a browser."""
        given = [self.render, *(site.render for site in self.sites.values())]
        return any(render not in (None, False, "auto") for render in given)

    @property
    def rendering(self) -> Render | None:
        """How pages are rendered, if the task asks for that whatever they look like."""
        return (
            _USUAL
            if self.render is True
            else self.render
            if isinstance(self.render, Render)
            else None
        )

    @property
    def renders_if_needed(self) -> bool:
        """Whether `render` is `auto`, as given or by default. Only a search for jobs asks."""
        if self.render is not None:
            return self.render == "auto"
        return not self.list and self.fetch_by == "nodes"

    @cached_property
    def _site_tasks(self) -> dict[str, "Task"]:
        return {}

    @property
    def seed_urls(self) -> Texts:
        """The URLs of `seeds` as they are fetched, and so without credentials."""
        urls = (seed if isinstance(seed, str) else seed.url for seed in self.seeds)
        return [resolve(url, url) or url for url in urls]

    @property
    def has_seeds(self) -> bool:
        sources = (self.seed_file, self.searches, self.id_range, self.sitemaps, self.feeds)
        return bool(self.seeds) or any(sources)

    def dump(self, slim: bool = False) -> dict[str, Any]:
        """Plain JSON values from which `Task.model_validate` makes an equal task, with no file.

        `slim` leaves out the rows of the seed file, which may be many.
        """
        exclude = {"seed_file": set(FILE_CONTENT)} if slim else None
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude=exclude)
