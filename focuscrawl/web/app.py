"""Puts the monitor together: its pages, the API and the guard in front of both."""

from collections.abc import Iterable
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from focuscrawl import __version__
from focuscrawl.agents import endpoint as agents
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.errors import FocusError, redact
from focuscrawl.model.problems import TaskFileError
from focuscrawl.web import api, pages
from focuscrawl.web.errors import status_for
from focuscrawl.web.guard import Access, Guard, for_programs, is_loopback
from focuscrawl.web.health import Servers
from focuscrawl.web.local_nodes import LocalNodes
from focuscrawl.web.render import render
from focuscrawl.web.schemas import Error, Problem


def create_app(
    cluster: Cluster,
    *,
    host: str = "127.0.0.1",
    token: str | None = None,
    names: Iterable[str] = (),
    local_nodes: LocalNodes | None = None,
) -> FastAPI:
    """`host` is the address to listen on, and `names` are others that browsers call it by.
    Only on loopback does it offer to crawl with the `local_nodes`."""
    access = Access.of(host, token, names)
    app = _App(
        title="focuscrawl",
        version=__version__,
        description="All that the monitor does. With FOCUSCRAWL_WEB_TOKEN, send it as a bearer.",
        docs_url=None,  # these load their scripts from another host
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.cluster, app.state.access, app.state.servers = cluster, access, Servers(cluster)
    app.state.local_nodes = local_nodes if is_loopback(host) else None
    app.add_middleware(Guard, access=access)
    for kind in (FocusError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _answer_error)
    app.include_router(agents.router(cluster))
    app.include_router(api.router)
    app.include_router(pages.router, include_in_schema=False)
    return app


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        schema = super().openapi()
        schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"token": []}]
        return schema


def _answer_error(request: Request, error: Exception) -> Response:
    headers, problems = None, []
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, str(error.detail), error.headers
    elif isinstance(error, RequestValidationError):
        status, message = 400, "; ".join(map(_explain, error.errors()[:10]))
    else:
        assert isinstance(error, FocusError)
        status, message = status_for(error), str(error)
    if isinstance(error, TaskFileError):
        problems = [Problem(**problem._asdict()) for problem in error.problems]
    message = redact(message).encode(errors="replace").decode()
    if for_programs(request.scope["path"]):
        body = Error(error=message, problems=problems).model_dump_json(exclude_defaults=True)
        return Response(body, status, headers, "application/json")
    return render(request, "error.html", status, status=status, message=message)


def _explain(fault: Any) -> str:
    """Without the value, which may be large or a secret."""
    where = ".".join(str(part)[:100] for part in fault["loc"][1:] if isinstance(part, str))
    return f"{where or 'the request'}: {fault['msg']}"
