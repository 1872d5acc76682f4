"""What a user asks of stored records, checked once for the command line, the API and Python."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from focuscrawl.export.currency import Converter
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.errors import InputError
from focuscrawl.model.filters import STANDARD_FIELDS, Filter, parse_filter, spelled
from focuscrawl.stores.filters import passes, terms_of
from focuscrawl.stores.pages import PageStore, Query

RUN_CHANGES = ("new", "changed", "gone")
FEED_CHANGES = (*RUN_CHANGES, "reposted")
FEED_FIELDS = ("change", "repost_of", "run_flag", "cursor", "changed_at", "before")
SAMPLED = 50  # records in which a name is sought before all are asked


class Fields:
    """The names that some tasks' records have. The store is asked only for an unusual one."""

    def __init__(self, pages: PageStore, tasks: Sequence[str], extra: Collection[str] = ()) -> None:
        self._pages, self._tasks = pages, tasks
        self._usual = [*STANDARD_FIELDS, *extra]

    def spelled(self, name: str) -> str:
        """The name as the records spell it. InputError, with the nearest, if none has it."""
        if name in self._usual or name in self._sampled:
            return name
        if not self._sampled:  # with no records, nothing says what the task's own fields are
            return name.lower() if name.lower() in self._usual else name
        return spelled(name, dict.fromkeys([*self._usual, *self._stored]))

    def all_spelled(self, names: Iterable[str]) -> list[str]:
        """Of `--fields`, each of which may hold several names with commas between."""
        split = (name.strip() for text in names for name in text.replace("，", ",").split(","))
        return list(dict.fromkeys(self.spelled(name) for name in split if name))

    @cached_property
    def _sampled(self) -> set[str]:
        rows = self._pages.records(Query(self._tasks, status=None, limit=SAMPLED))
        return {name for row in rows for name in row}

    @cached_property
    def _stored(self) -> list[str]:
        return [name for task in self._tasks for name in self._pages.field_names(task)]


def fields_of(pages: PageStore, query: Query) -> Fields:
    """The names that the query's rows may have."""
    extra = query.derived.names if query.derived else ()
    return Fields(pages, query.tasks, extra if query.changes_of is None else [*extra, "change"])


def make_query(
    cluster: Cluster,
    tasks: Sequence[str],
    *,
    where: Iterable[str] = (),
    text: str | None = None,
    sort: str | None = None,
    status: str | None = "open",
    unique: bool = False,
    changes: bool = False,
    converter: Converter | None = None,
) -> Query:
    """A filter on `status` or `closed_at` overrides the default of open records only."""
    filters = [parse_filter(one) for one in where]
    tasks = _known(cluster, tasks)
    query = Query(tasks, status, unique=unique, text=text, derived=converter)
    if changes:
        query.changes_of = {task: last_ended(cluster, task) for task in tasks}
    elif any(name.lower() == "change" for name, _, _ in filters):
        raise InputError("`change` goes with --changes, = or !=, and new, changed or gone")
    fields = fields_of(cluster.pages, query)
    query.where = _checked(filters, fields, RUN_CHANGES)
    if status == "open" and any(name in ("status", "closed_at") for name, _, _ in query.where):
        query.status = None
    if sort := (sort or "").strip():
        query.sort = "-" * sort.startswith("-") + fields.spelled(sort.lstrip("+-").strip())
    return query


def last_ended(cluster: Cluster, task: str) -> int:
    """The flag on the data of the task's last run that has ended, or 0."""
    return next((run.data_flag for run in cluster.ledger.runs.recent(task, 2) if run.ended), 0)


def read_changes(
    cluster: Cluster, tasks: Sequence[str], since: str | None = None, where: Iterable[str] = ()
) -> Iterator[dict[str, Any]]:
    """The lines of the change feed that pass the filters."""
    tasks = _known(cluster, tasks)
    return filter(feed_filter(cluster.pages, tasks, where), cluster.pages.changes(tasks, since))


def feed_filter(
    pages: PageStore, tasks: Sequence[str], where: Iterable[str]
) -> Callable[[dict[str, Any]], bool]:
    filters = [parse_filter(one) for one in where]
    terms = terms_of(_checked(filters, Fields(pages, tasks, FEED_FIELDS), FEED_CHANGES))
    return lambda line: passes(line, terms)


def _known(cluster: Cluster, tasks: Sequence[str]) -> list[str]:
    return [cluster.entry(task).name for task in dict.fromkeys(tasks)]


def _checked(filters: list[Filter], fields: Fields, kinds: Sequence[str]) -> list[Filter]:
    checked = [(fields.spelled(name), op, value) for name, op, value in filters]
    for name, op, value in checked:
        allowed = {"change": kinds, "status": ("open", "gone")}.get(name)
        for one in value if isinstance(value, tuple) else [value]:
            if allowed and op in ("=", "!=") and str(one).lower() not in allowed:
                raise InputError(f"{name} is one of {', '.join(allowed)}, not {one!r}")
    return checked
