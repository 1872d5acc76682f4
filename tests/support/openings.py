"""A job site that a test edits between runs. Its lists and details have ETags."""

import re
import zlib

from tests.support.site import Reply

RULES = {
    "list": {"links": "a.job"},
    "detail": {
        "fields": {
            "title": "h1.job",
            "company": ".company",
            "salary": ".pay",
            "date_posted": ".posted",
            "valid_through": ".until",
            "description": ".text",
        }
    },
}


class Openings:
    """`jobs[n]` has job n's values, by class. `listed` are on the list. `replies` override."""

    def __init__(self, site, count, company):
        self.site, self.footer, self.replies = site, "", {}
        self.jobs = {
            n: {
                "company": company,
                "pay": f"€{40 + n},000 a year",
                "posted": "2026-03-01",
                "until": "2099-01-01",
                "text": f"You will bake batch {n} of our bread.",
                "oven": f"Oven {n}",
            }
            for n in range(1, count + 1)
        }
        self.listed = dict.fromkeys(self.jobs, "Oslo")  # with the city in its row
        site.route(re.compile(r"/jobs|/job/(\d+)"), self._answer)

    def url(self, number=None):
        return self.site.url(f"/job/{number}" if number else "/jobs")

    def served(self):
        """Path -> status since the last call."""
        hits = {hit.path: hit.status for hit in self.site.hits if hit.path != "/robots.txt"}
        self.site.hits.clear()
        return hits

    def _answer(self, request):
        number = int(request.match[1] or 0)
        if number in self.replies:
            return self.replies[number]
        if not number:
            body = "".join(
                f'<li><a class=job href="/job/{n}">Baker {n}</a> <i>{city}</i></li>'
                for n, city in self.listed.items()
            )
        elif number in self.jobs:
            values = (f"<p class={name}>{text}</p>" for name, text in self.jobs[number].items())
            body = f"<h1 class=job>Baker {number}</h1>{''.join(values)}"
        else:
            return Reply("Not found", 404)
        body += f"<footer>{self.footer}</footer>"
        tag = f'"{zlib.crc32(body.encode())}"'
        return Reply(body, 304 if request.headers["If-None-Match"] == tag else 200, {"ETag": tag})
