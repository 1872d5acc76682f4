"""A small web site whose pages a test writes.

    site.route("/jobs", '<a href="/job/1">One</a>')
    site.route(re.compile(r"/job/(\\d+)"), lambda request: f"<h1>Job {request.match[1]}</h1>")
    site.route("/old", Reply(status=301, headers={"Location": "/jobs"}))

A function that writes raw bytes to `request.socket` returns None; the connection is then closed.
"""

import json
import re
import socket
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.waiting import wait_for


@dataclass
class Reply:
    """A dict or list as the body is sent as JSON. A list as a header's value repeats the header."""

    body: str | bytes | dict | list = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Request:
    """What a route's function gets, and what `Site.hits` keeps."""

    time: float  # of arrival, by time.time()
    host: int  # n of 127.0.0.n
    method: str
    path: str  # without the query
    target: str  # with the query, as sent
    query: dict[str, str]
    headers: Message  # names in any case
    cookies: dict[str, str]
    body: bytes
    socket: socket.socket
    match: re.Match | None = None
    status: int | None = None  # None until answered, and for raw bytes


class Site:
    """`peak[n]` is the most requests that host n had in flight; `peak["all"]` is over all hosts."""

    def __init__(self):
        self.hits = []
        self.peak = Counter()
        self._in_flight = Counter()
        self._routes = []
        self._servers = {}
        self._links = set()
        self._errors = []
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self.port = 0
        self.port = self._listen(1).server_address[1]

    def route(self, where, answer):
        """Answer a path, a path with its query, or a compiled regex. The newest route wins."""
        self._routes.insert(0, (where, answer))

    def url(self, path="/", host=1):
        return f"http://127.0.0.{host}:{self._listen(host).server_address[1]}{path}"

    def secure_url(self, host, context):
        """The root of a host that isn't in use yet, and now speaks TLS."""
        return f"https://127.0.0.{host}:{self._listen(host, tls=context).server_address[1]}/"

    def claim(self, host, port):
        """Listen at this very address, once another run of the tests has let go of it."""

        def bound():
            with suppress(OSError):
                return self._listen(host, port)

        wait_for(bound, 120, f"127.0.0.{host}:{port} to be free")

    def paths(self):
        """The paths asked for, with their queries, in order, without robots.txt."""
        return [hit.target for hit in self.hits if hit.path != "/robots.txt"]

    def close(self):
        self._closing.set()
        for server in self._servers.values():
            server.shutdown()
            server.server_close()
        for link in list(self._links):
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)
        if self._errors:
            raise self._errors.pop(0)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _listen(self, host, port=None, tls=None):
        with self._lock:
            if host not in self._servers:
                try:
                    server = _Server((f"127.0.0.{host}", port or self.port), _Handler)
                except OSError:
                    if port:
                        raise
                    server = _Server((f"127.0.0.{host}", 0), _Handler)
                server.site, server.host = self, host
                if tls:
                    server.socket = tls.wrap_socket(
                        server.socket, server_side=True, do_handshake_on_connect=False
                    )
                threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
                self._servers[host] = server
            return self._servers[host]

    @contextmanager
    def _serving(self, request):
        with self._lock:
            self.hits.append(request)
            for key in (request.host, "all"):
                self._in_flight[key] += 1
                self.peak[key] = max(self.peak[key], self._in_flight[key])
        try:
            yield
        finally:
            with self._lock:
                self._in_flight.subtract((request.host, "all"))

    def _answer(self, request):
        for where, answer in list(self._routes):
            if isinstance(where, re.Pattern):
                request.match = where.fullmatch(request.path) or where.fullmatch(request.target)
            if request.match or where in (request.path, request.target):
                reply = answer(request) if callable(answer) else answer
                return reply if reply is None or isinstance(reply, Reply) else Reply(reply)
        return Reply("Not found", 404)


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def server_bind(self):
        # The standard one looks up the address's name, which can take seconds.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        site = self.server.site
        site._links.add(self.connection)
        try:
            super().handle()
        except OSError:
            pass  # the client hung up
        except Exception as error:
            site._errors.append(error)  # a broken route fails its test at teardown
        finally:
            site._links.discard(self.connection)

    def serve(self):
        site, request = self.server.site, self._read()
        # It leaves the count before the reply goes out, or the client's next one could overlap.
        with site._serving(request):
            reply = site._answer(request)
            if reply is None:
                self.close_connection = True
                return
            site._closing.wait(reply.delay)
            request.status = reply.status
        self._write(reply)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = serve

    def _read(self):
        path, _, query = self.path.partition("?")
        pairs = (pair.strip().partition("=") for pair in self.headers.get("Cookie", "").split(";"))
        return Request(
            time=time.time(),
            host=self.server.host,
            method=self.command,
            path=path if path.startswith("/") else urlsplit(path).path,
            target=self.path,
            query=dict(parse_qsl(query, keep_blank_values=True)),
            headers=self.headers,
            cookies={name: value for name, _, value in pairs if name},
            body=self.rfile.read(int(self.headers.get("Content-Length", 0))),
            socket=self.connection,
        )

    def _write(self, reply):
        body, kind = reply.body, "text/html"
        if isinstance(body, dict | list):
            body, kind = json.dumps(body).encode(), "application/json"
        elif isinstance(body, str):
            body, kind = body.encode(), "text/html; charset=utf-8"
        headers = {"Content-Type": kind, "Content-Length": len(body)}
        headers |= {name.title(): value for name, value in reply.headers.items()}
        self.send_response_only(reply.status)
        for name, values in headers.items():
            for value in values if isinstance(values, list) else [values]:
                if value is not None:
                    self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD" and reply.status not in (204, 304):
            self.wfile.write(body)

    def log_message(self, *_):
        pass
