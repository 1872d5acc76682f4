"""Hosts that exist only in a test: read in process, or by a node through a loopback proxy."""

import json
import re
import ssl
from dataclasses import dataclass, field
from types import SimpleNamespace
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

import trustme
from msgspec.structs import replace

from focuscrawl.extract import boards
from focuscrawl.extract.document import Document
from focuscrawl.model.errors import PageError
from focuscrawl.model.link import Link
from focuscrawl.model.task import Task
from focuscrawl.spiders.loader import load_reader
from focuscrawl.stages.filter import make_records
from tests.support.reading import reading_of
from tests.support.site import Reply, Site, _Handler

TASK = Task(name="t", seeds=["https://example.com/"])


class Internet:
    def __init__(self):
        self.routes, self.asked = [], []

    def route(self, url, answer):
        """Answer a URL without its scheme and query. `*` is a piece of path; the newest wins."""
        self.routes.insert(0, (re.compile(re.escape(url).replace(r"\*", "([^/]+)")), answer))

    def answer(self, method, url, body):
        self.asked.append(url)
        parts = urlsplit(url)
        for pattern, answer in self.routes:
            if match := pattern.fullmatch(f"{parts.hostname}{parts.path or '/'}"):
                request = SimpleNamespace(
                    method=method,
                    query=dict(parse_qsl(parts.query)),
                    text=unquote(parts.query),
                    json=json.loads(body) if body else None,
                    last=match.groups() and match.groups()[-1],
                )
                reply = answer(request) if callable(answer) else answer
                return reply if isinstance(reply, Reply) else Reply(reply)
        return Reply("Not found", 404)

    def proxy(self):
        """A site that is also a proxy, and answers for every host itself."""
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        trustme.CA().issue_cert("mock.test").configure_cert(context)

        class Tunnel(_Handler):
            def do_CONNECT(self):
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                self.request = context.wrap_socket(self.connection, server_side=True)
                self.setup()
                self.close_connection = False

            def finish(self):
                super().finish()
                self.request.close()

        def serve(request):
            url = urljoin(f"https://{request.headers['Host']}", request.target)
            return self.answer(request.method, url, request.body)

        site = Site()
        site._listen(1).RequestHandlerClass = Tunnel
        site.route(re.compile(".*"), serve)
        return site

    def crawl(self, seed):
        """What a run would make of the seed, with no robots.txt, retries or reserves."""
        spider, result = load_reader("jobsite"), Crawl()
        first = seed if isinstance(seed, Link) else Link(seed, seed=True)
        todo, seen = [spider.link_for_seed(TASK, first)], {first.fingerprint()}
        for link in todo:
            if link.fingerprint() in seen and not (link.dont_filter or link is first):
                continue
            seen.add(link.fingerprint())
            reply = self.answer(link.method, link.url, link.body)
            if target := reply.headers.get("Location"):
                chain = [*(link.redirects or ()), link.url]
                todo.append(replace(link, url=target, redirects=chain, dont_filter=True))
            elif reply.status == 200:
                todo += result.read(spider, link, reply.body)
            elif other := link.board and boards.fallback(link, f"HTTP {reply.status}"):
                todo.append(other)
            else:
                result.failures.append(f"HTTP {reply.status}")
        return result


@dataclass
class Crawl:
    records: dict = field(default_factory=dict)  # by id
    listings: list = field(default_factory=list)
    failures: list = field(default_factory=list)

    def read(self, spider, link, body):
        text = body if isinstance(body, str) else json.dumps(body)
        reading = reading_of(TASK, Document(link.url, text.encode()), link)
        try:
            self.listings.append(spider.links(reading))
            for record in make_records(TASK, reading.page, spider.drafts(reading)):
                self.records[record.id] = {"url": record.url, **record.fields}
        except PageError as error:
            self.failures.append(str(error))
            return []
        return self.listings[-1].links

    @property
    def jobs(self):
        return sorted(self.records.values(), key=lambda job: job["title"])

    @property
    def signs(self):
        return [sign.reason for listing in self.listings for sign in listing.signs]

    @property
    def notes(self):
        return [note for listing in self.listings for note in listing.notes]
