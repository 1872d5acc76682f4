"""Parameters that the API's routes and the pages share."""

from typing import Annotated, Literal

from fastapi import Depends, Path, Query, Request

from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.run import Run
from focuscrawl.web import runs
from focuscrawl.web.health import Servers
from focuscrawl.web.records import Filter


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


async def _filter(
    where: Where,
    q: Annotated[str, Query(description="Words in the title, company or location.")] = "",
    status: Literal["open", "gone", "all"] = "open",
    unique: Annotated[bool, Query(description="Leave out the task's own duplicates.")] = False,
    changes: Annotated[bool, Query(description="The last ended run's changes instead.")] = False,
    sort: Annotated[str, Query(max_length=200, description="A field; `-FIELD` descends.")] = "",
    currency: Annotated[str, Query(max_length=20, description="Add yearly pay in it.")] = "",
) -> Filter:
    return Filter(q.strip(), where, status, unique, changes, sort, currency)


TheRun = Annotated[Run, Depends(_run)]
TheFilter = Annotated[Filter, Depends(_filter)]
