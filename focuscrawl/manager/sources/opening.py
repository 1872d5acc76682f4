"""Gives seeds and pushed URLs their sources, and lets a source begin with its shortcuts."""

from collections.abc import Sequence
from functools import cached_property

import msgspec
from xxhash import xxh3_64_hexdigest, xxh32_hexdigest

from focuscrawl import __version__
from focuscrawl.frontier.sources import Opening
from focuscrawl.manager.cluster import Cluster
from focuscrawl.manager.sources.progress import Progress
from focuscrawl.model.errors import redact
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.run import Run
from focuscrawl.model.seeds import SeedList
from focuscrawl.model.source import Source
from focuscrawl.model.task import Task

MAX_SHORTCUT_RUNS = 6  # in a row; then the seed is read, as it may lead to more by now

Seeded = tuple[list[Link], list[Opening]]


def rules_digest(task: Task) -> str:
    """Of all that decides where a source's seed leads."""
    told = task.dump(slim=True)
    for name in ("name", "seed_file", "schedule", "priority", "webhook", "alerts"):
        told.pop(name, None)
    return xxh3_64_hexdigest(msgspec.json.encode([__version__, told], order="sorted"))


def source_of_seed(task: Task, seeds: SeedList, index: int, seed: Link) -> Source:
    """Without its number, which the ledger gives."""
    url = seed.url
    if seed.ordinal is not None and task.id_range:
        url = task.id_range.url
    elif seed.kind is Kind.SITEMAP and url not in task.sitemaps:
        url = url.removesuffix("robots.txt")  # a site's root was given
    row = seeds.row(index)
    return Source(0, redact(seed.search or url), redact(url), row.fields, row.company)


class TaskSeeds:
    """A task's own seeds, as one run feeds them."""

    def __init__(self, cluster: Cluster, run: Run, task: Task) -> None:
        self.cluster, self.run, self.task = cluster, run, task
        self.all = SeedList(task)

    def links(self, start: int, count: int) -> Seeded:
        seeds = self.all.links(start, count)
        wanted = [source_of_seed(self.task, self.all, *pair) for pair in enumerate(seeds, start)]
        rows = self.cluster.ledger.sources.register(self.task.name, wanted, self.run.data_flag)
        links, openings = [], {}
        for seed, named in zip(seeds, wanted, strict=True):
            source, memory = rows[named.name].source, rows[named.name].memory
            seed.source = source.number
            usable = memory.shortcuts_for == self._rules and named.name not in self._many_seeds
            if memory.shortcuts and usable and memory.shortcut_runs < MAX_SHORTCUT_RUNS:
                links += memory.shortcuts
                progress = Progress(on_shortcuts=True).encoded()
                openings[source.number] = Opening.of(source, progress, [seed])
            else:
                links.append(seed)
                openings[source.number] = Opening.of(source)
        return links, list(openings.values())

    @cached_property
    def _rules(self) -> str:
        return rules_digest(self.task)

    @cached_property
    def _many_seeds(self) -> set[str]:
        """Sources that have several seeds, such as POSTs to one URL. They take no shortcuts."""
        once: set[str] = set()
        many = {redact(self.task.id_range.url)} if self.task.id_range else set()
        for url in map(redact, (seed.url for seed in self.all.links(0, len(self.task.seeds)))):
            (many if url in once else once).add(url)
        return many


def open_pushed(cluster: Cluster, task: str, links: Sequence[Link]) -> list[Opening]:
    """Sets each link's source, and returns that for each."""
    wanted = [Source(0, _pushed_name(link), redact(link.url)) for link in links]
    rows = cluster.ledger.sources.register(task, wanted, None) if wanted else {}
    for link, named in zip(links, wanted, strict=True):
        link.source = rows[named.name].source.number
    return [Opening.of(rows[named.name].source) for named in wanted]


def _pushed_name(link: Link) -> str:
    """Requests to one URL with different bodies are different searches."""
    name = redact(link.url)
    return f"{name} ({link.method} {xxh32_hexdigest(link.body)})" if link.body else name


def open_again(cluster: Cluster, task: str, links: Sequence[Link]) -> list[Opening]:
    """The sources of links that have theirs already."""
    rows = cluster.ledger.sources.get(task, {link.source for link in links} - {0})
    return [Opening.of(row.source) for row in rows.values()]
