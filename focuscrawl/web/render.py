"""Fills the templates. All text is escaped: nothing is ever marked as safe."""

from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse
from xxhash import xxh3_64_hexdigest

from focuscrawl import __version__
from focuscrawl.manager.status import in_zone, iso
from focuscrawl.model.errors import redact
from focuscrawl.model.plural import counted
from focuscrawl.web import drawing, links, overview, wording

STATIC = {"monitor.css": "text/css", "monitor.js": "text/javascript", "icon.svg": "image/svg+xml"}


@cache
def static_file(name: str) -> bytes:
    return (files(__package__) / "static" / name).read_bytes()


def _static_path(name: str) -> str:
    return f"/static/{name}?v={xxh3_64_hexdigest(static_file(name))[:8]}"


_templates = Environment(
    loader=PackageLoader("focuscrawl.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.tests["web_url"] = links.is_web
_templates.tests["failed"] = overview.has_failed
_templates.tests["unserved"] = overview.lacks_node
_templates.filters |= {
    "absolute": wording.absolute,
    "compact": wording.compact,
    "counted": counted,
    "duration": lambda seconds: wording.duration(seconds).replace(" ", "\xa0"),
    "iso": iso,
    "in_zone": in_zone,
    "key": lambda text: xxh3_64_hexdigest(text.encode(errors="replace")),
    "number": wording.number,
    "redact": redact,
    "relative": wording.relative,
    "salary": wording.salary,
    "sentence": wording.sentence,
    "shown": wording.shown,
}
_templates.globals |= {
    "contrast": wording.contrast,
    "drawing": drawing,
    "seconds_between": wording.seconds_between,
    "static": _static_path,
    "task_path": links.task_path,
    "version": __version__,
    "with_query": links.with_query,
}


def render(request: Request, template: str, code: int = 200, /, **values: Any) -> HTMLResponse:
    access = request.app.state.access
    page = _templates.get_template(template).render(
        request=request,
        local_nodes=request.app.state.local_nodes,
        signed_in=bool(access.token) and access.admits(request),
        **values,
    )
    return HTMLResponse(page.encode(errors="replace"), code)
