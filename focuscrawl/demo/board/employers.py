"""Serves the invented employers' own sites, each on a loopback port of its own."""

import csv
import mimetypes
import socket
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Self

from focuscrawl.demo.board.employer_sites import Employer, employers


class Employers:
    """A context manager. `sites` has each employer by its home page's URL."""

    def __init__(self) -> None:
        self.sites: dict[str, Employer] = {}
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            for employer in employers():
                self.sites[f"http://127.0.0.1:{_serve(employer, stack)}/"] = employer
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def write_spreadsheet(self, path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            rows = [(each.name, url, each.sector) for url, each in self.sites.items()]
            csv.writer(file).writerows([("company", "website", "sector"), *rows])


def _serve(employer: Employer, stack: ExitStack) -> int:
    """The site's port. That of a dead site is held, so that no other program answers on it."""
    if employer.status is None:
        held = stack.enter_context(socket.socket())
        held.bind(("127.0.0.1", 0))
        return int(held.getsockname()[1])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            status, kind, body = _answer(employer, self.path)
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    stack.callback(server.shutdown)
    return server.server_port


def _answer(employer: Employer, path: str) -> tuple[int, str, bytes]:
    home = f"<h1>{employer.name}</h1><p>Welcome.</p>"
    body = home if path == "/" else employer.pages.get(path)
    if employer.status != 200 or body is None:
        return 404 if employer.status == 200 else 403, "text/plain", b""
    if kind := mimetypes.guess_type(path)[0]:
        return 200, kind, body if isinstance(body, bytes) else body.encode()
    if isinstance(body, bytes):
        return 200, "application/octet-stream", body
    return 200, "text/html; charset=utf-8", employer.page(body).encode()
