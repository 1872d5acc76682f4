"""Parameters that the API's routes and the pages share."""

from typing import Annotated, Any, Literal

from fastapi import Depends, Path, Query, Request

from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.run import Run
from focuscrawl.web import runs
from focuscrawl.web.changes import Span
from focuscrawl.web.health import Servers
from focuscrawl.web.question import Question


async def _cluster(request: Request) -> Cluster:
    cluster: Cluster = request.app.state.cluster
    return cluster


async def _servers(request: Request) -> Servers:
    servers: Servers = request.app.state.servers
    return servers


TheCluster = Annotated[Cluster, Depends(_cluster)]
TheServers = Annotated[Servers, Depends(_servers)]
After = Annotated[str | None, Query(max_length=500, description="The `next` of the page before.")]
Skip = Annotated[int, Query(ge=0, lt=2**31, description="The `next` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=1000)]
ReasonFilter = Annotated[str | None, Query(description="Only failures with this reason.")]


def _run(cluster: TheCluster, name: str, flag: Annotated[int, Path(ge=0, lt=2**53)]) -> Run:
    return runs.find(cluster, name, flag)


async def _where(
    where: Annotated[
        list[str] | None, Query(max_length=20, description="Such as `salary_min>=20000`.")
    ] = None,
) -> list[str]:
    return [text for text in where or () if text.strip()]


Where = Annotated[list[str], Depends(_where)]


def _text(about: str, most: int = 200) -> Any:
    return Query(max_length=most, description=about)


async def _question(
    where: Where,
    q: Annotated[str, Query(description="Words in the title, company or location.")] = "",
    status: Literal["open", "gone", "all"] = "open",
    unique: Annotated[bool, Query(description="Leave out the task's own duplicates.")] = False,
    changes: Annotated[bool, Query(description="The last ended run's changes instead.")] = False,
    sort: Annotated[str, _text("A field, or `yearly_pay`; `-FIELD` descends.")] = "",
    currency: Annotated[str, _text("Add yearly pay in it.", 20)] = "",
    city: Annotated[str, _text("Any of these, with commas between, in any language.")] = "",
    country: Annotated[str, _text("Any of these names or ISO codes.")] = "",
    pay: Annotated[str, _text("The least `yearly_pay`, in `currency` or the commonest.")] = "",
    workplace: Literal["", "onsite", "hybrid", "remote"] = "",
    skills: Annotated[str, _text("All of these, with commas between.")] = "",
    posted_from: Annotated[str, _text("The first day of posting.")] = "",
    posted_to: Annotated[str, _text("The last day of posting.")] = "",
    source: Annotated[str, _text("Only what this source lists.", 8192)] = "",
) -> Question:
    texts = (sort, currency, city, country, pay, workplace, skills, posted_from, posted_to, source)
    return Question(q.strip(), where, status, unique, changes, *map(str.strip, texts))


async def _span(
    run: Annotated[
        str, Query(pattern=r"^[0-9]{0,15}$", description="A flag. Default: the last ended run.")
    ] = "",
    since: Annotated[str, _text("The first day, in UTC, instead of a run.")] = "",
    until: Annotated[str, _text("The last day.")] = "",
    kind: Literal["", "new", "changed", "gone", "reposted"] = "",
    prefer: Annotated[str, Query(include_in_schema=False)] = "days",
) -> Span:
    if run and prefer == "run":
        since = until = ""
    return Span(int(run) if run else None, since.strip(), until.strip(), kind)


TheRun = Annotated[Run, Depends(_run)]
TheQuestion = Annotated[Question, Depends(_question)]
TheSpan = Annotated[Span, Depends(_span)]
