"""The overview, signing in and out, and the static files."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse

from focuscrawl.web.guard import SESSION_SECONDS, cookie_name
from focuscrawl.web.links import local
from focuscrawl.web.overview import snapshot
from focuscrawl.web.parameters import TheCluster, TheServers
from focuscrawl.web.render import STATIC, render, static_file

router = APIRouter()

Back = Annotated[str, Query(alias="next")]


@router.get("/")
def overview(request: Request, cluster: TheCluster, servers: TheServers) -> Response:
    seen = snapshot(cluster, servers)
    tasks = sorted(seen.tasks or (), key=lambda task: not task.run or bool(task.run.ended_at))
    code = 200 if all(server.up for server in seen.servers) else 503
    return render(request, "overview.html", code, seen=seen, tasks=tasks)


@router.get("/login")
def login_form(request: Request, back: Back = "/") -> Response:
    if request.app.state.access.admits(request):
        return RedirectResponse(local(back), 303)
    return render(request, "login.html", back=local(back), wrong=False)


@router.post("/login")
def login(request: Request, token: Annotated[str, Form()] = "", back: Back = "/") -> Response:
    access = request.app.state.access
    response = RedirectResponse(local(back), 303)
    if not access.token:
        return response
    if not access.is_token(token.strip()):
        return render(request, "login.html", 401, back=local(back), wrong=True)
    secure = request.headers.get("origin", "").startswith("https:")  # also behind a proxy
    response.set_cookie(
        cookie_name(request), access.session(), SESSION_SECONDS, secure=secure, httponly=True
    )
    return response


@router.post("/logout")
def logout(request: Request) -> Response:
    response = RedirectResponse("/login", 303)
    response.delete_cookie(cookie_name(request))
    return response


@router.get("/static/{name}")
async def static(name: str) -> Response:
    if name not in STATIC:
        raise HTTPException(404)
    headers = {"cache-control": "max-age=86400"}  # a page asks for it by its digest
    return Response(static_file(name), 200, headers, STATIC[name])
