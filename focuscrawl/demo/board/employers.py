"""Serves the invented employers' own sites, each on a loopback port of its own."""

import mimetypes
import socket
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Self

import xlsxwriter

from focuscrawl.demo.board.employer_sites import Employer, employers


class Employers:
    """A context manager. `sites` has each employer by its home page's URL.

    The sites take the ports from `first_port` up, or any free ones if that is 0.
    """

    def __init__(self, first_port: int = 0, next_day: bool = False) -> None:
        self._first_port, self._next_day = first_port, next_day
        self.sites: dict[str, Employer] = {}
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            for number, employer in enumerate(employers(self._next_day)):
                wanted = self._first_port + number if self._first_port else 0
                port = _serve_site(employer, wanted, stack)
                self.sites[f"http://127.0.0.1:{port}/"] = employer
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def rows(self) -> list[tuple[str, str, str]]:
        """The spreadsheet, with its headings."""
        rows = [(each.name, url, each.sector) for url, each in self.sites.items()]
        return [("company", "website", "sector"), *rows]

    def write_spreadsheet(self, path: Path) -> None:
        """Writes an Excel file. Raises FileExistsError rather than replace one."""
        with path.open("xb") as file, xlsxwriter.Workbook(file) as book:
            sheet = book.add_worksheet("employers")
            for number, row in enumerate(self.rows):
                sheet.write_row(number, 0, row)
            sheet.autofit()


def serve(handler: type[BaseHTTPRequestHandler], port: int, stack: ExitStack) -> int:
    """Answers on loopback until the stack closes. Returns the port."""
    server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", port), handler))
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    stack.callback(server.shutdown)
    return server.server_port


def _serve_site(employer: Employer, port: int, stack: ExitStack) -> int:
    """The site's port. That of a dead site is held, so that no other program answers on it."""
    if employer.status is None:
        held = stack.enter_context(socket.socket())
        held.bind(("127.0.0.1", port))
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

    return serve(Handler, port, stack)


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
