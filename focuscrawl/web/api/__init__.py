"""The JSON API."""

from typing import Any

from fastapi import APIRouter

from focuscrawl.web.api import cluster, records, runs, sources, tasks
from focuscrawl.web.schemas import Error

_ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Error, "description": "The request is refused; `error` says why."},
    503: {"model": Error, "description": "A server is down; `error` names it."},
}

router = APIRouter(responses=_ERRORS)
for _part in (cluster, tasks, runs, sources, records):
    router.include_router(_part.router, prefix="/api/v1")
router.include_router(records.everywhere, prefix="/api/v1")
router.include_router(cluster.probes)
