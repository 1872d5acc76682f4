"""Puts the monitor together: its pages, the API and the guard in front of both."""

from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec

from fastapi import FastAPI

from focuscrawl import __version__
from focuscrawl.manager.cluster import Cluster
from focuscrawl.web.guard import Access, Guard


def create_app(
    cluster: Cluster,
    *,
    host: str = "127.0.0.1",
    token: str | None = None,
    names: Iterable[str] = (),
) -> FastAPI:
    """`host` is the address to listen on, and `names` are others that browsers call it by."""
    access = Access.of(host, token, names)
    app = FastAPI(title="focuscrawl", version=__version__, docs_url=None, redoc_url=None)
    app.state.cluster, app.state.access = cluster, access
    app.add_middleware(Guard, access=access)
    if find_spec("focuscrawl.web.agents"):
        app.include_router(import_module("focuscrawl.web.agents").router(cluster))

    @app.get("/healthz")
    def healthz() -> dict[str, bool]:
        cluster.join()
        return {"ok": True}

    return app
