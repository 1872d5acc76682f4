"""The members' area, behind a form login."""

import secrets

from aiohttp import web

from focuscrawl.demo.board.layout import STATE, job_of, page
from focuscrawl.demo.board.pages import job_list, job_page

USERNAME = "member"
PASSWORD = "open-sesame"

# Logging out takes a POST, so a crawler that follows every link stays in.
_BANNER = (
    f'<form method="post" action="/logout">Logged in as <b class="member">{USERNAME}</b> '
    '<button class="logout">Log out</button></form>'
)

routes = web.RouteTableDef()


@routes.get("/login")
async def login_form(request: web.Request) -> web.Response:
    return _form()


@routes.post("/login")
async def log_in(request: web.Request) -> web.Response:
    form, state = await request.post(), request.app[STATE]
    if not form.get("csrf") or form["csrf"] != request.cookies.get("csrf"):
        raise web.HTTPForbidden(text="The form has expired. Load it again.")
    if (form.get("username"), form.get("password")) != (USERNAME, PASSWORD):
        return _form('<p class="error">Wrong user name or password.</p>')
    session = secrets.token_hex(16)
    state.sessions.add(session)
    state.logins += 1
    response = web.Response(status=303, headers={"Location": "/members/jobs"})
    response.set_cookie("session", session, httponly=True)
    return response


@routes.post("/logout")
async def log_out(request: web.Request) -> web.Response:
    request.app[STATE].sessions.discard(request.cookies.get("session", ""))
    raise web.HTTPSeeOther("/login")


@routes.get("/members/")
@routes.get("/members/jobs")
async def member_jobs(request: web.Request) -> web.Response:
    _require_session(request)
    listing = job_list(request, request.query, prefix="/members")
    return page("Jobs for members", f"{_BANNER}<h1>Jobs for members</h1>{listing}")


@routes.get(r"/members/job/{id:\d{1,9}}")
async def member_job(request: web.Request) -> web.Response:
    _require_session(request)
    return job_page(job_of(request), _BANNER)


def _require_session(request: web.Request) -> None:
    if request.cookies.get("session") not in request.app[STATE].sessions:
        raise web.HTTPFound("/login")


def _form(error: str = "") -> web.Response:
    csrf = secrets.token_hex(8)
    response = page(
        "Log in",
        f'<h1>Log in</h1>{error}<form id="login" method="post" action="/login">'
        f'<input type="hidden" name="csrf" value="{csrf}">'
        '<p><label>User name <input name="username"></label></p>'
        '<p><label>Password <input name="password" type="password"></label></p>'
        '<button type="submit">Log in</button></form>',
    )
    response.set_cookie("csrf", csrf, httponly=True)
    return response
