"""The site that the released stores were crawled from: one small board for each task.

The stores hold its URLs, and the records' ids are made from them, so nothing here may move.
"""

import json
import re
import threading

from tests.support.site import Reply

PORT = 18461  # below the ports that the system hands out
TASKS = ("inline", "split")
# For each dump, n of 127.0.0.n for each task. No other test uses these addresses.
HOSTS = {"embedded": (201, 202), "servers": (203, 204)}

PER_PAGE = 8
BROKEN = 99  # listed, and forbidden
# From which day on:
ADDED = {13: 2, 14: 3}
REMOVED = {3: 2, 4: 3}  # unlisted, and 404
UNLISTED = {6: 2}  # its page stays, so it takes two runs to close
RAISED = {2: 2, 5: 3, 7: 3, 12: 3}

_TITLES = ("Baker", "Data Engineer", "仓库主管", "Köchin (m/w/d)")


def listed(day):
    gone = REMOVED | UNLISTED
    return [n for n in range(1, 15) if ADDED.get(n, 1) <= day < gone.get(n, 99)]


def pay(number, day):
    return 30_000 + 1000 * number + 500 * (day >= RAISED.get(number, 99))


class Boards:
    """Set `day`. If `allowed` is a set of paths, any other request waits until it is among them."""

    def __init__(self, site, dump):
        self.site, self.day, self.allowed = site, 1, None
        self._hosts = dict(zip(TASKS, HOSTS[dump], strict=True))
        self._change = threading.Condition()
        for host in self._hosts.values():
            site.claim(host, PORT)
        site.route("/jobs", self._list)
        site.route(re.compile(r"/job/(\d+)"), self._job)

    def url(self, task, path):
        return self.site.url(path, self._hosts[task])

    def hits(self, task):
        """The status of each answer so far, by its path."""
        return {hit.target: hit.status for hit in self.site.hits if hit.host == self._hosts[task]}

    def allow(self, paths):
        with self._change:
            self.allowed = paths
            self._change.notify_all()

    def _hold(self, request):
        with self._change:
            self._change.wait_for(lambda: self.allowed is None or request.target in self.allowed)

    def _list(self, request):
        self._hold(request)
        page, numbers = int(request.query.get("page", 1)), [*listed(self.day), BROKEN]
        rows = "".join(
            f'<li><a class="job" href="/job/{n}">{_TITLES[n % 4]} {n}</a></li>'
            for n in numbers[(page - 1) * PER_PAGE : page * PER_PAGE]
        )
        more = '<a rel="next" href="/jobs?page=2">Next</a>' if page == 1 else ""
        return f"<title>Jobs at Fernwood</title><h1>Open positions</h1><ul>{rows}</ul>{more}"

    def _job(self, request):
        self._hold(request)
        number = int(request.match[1])
        if number == BROKEN or self.day >= REMOVED.get(number, 99):
            return Reply("No", 403 if number == BROKEN else 404)
        title, amount = f"{_TITLES[number % 4]} {number}", pay(number, self.day)
        tag = f'"{number}-{amount}"'
        if request.headers.get("If-None-Match") == tag:
            return Reply(status=304, headers={"ETag": tag})
        text = f"<p>Join team {number} and keep our ovens, ledgers and vans running.</p>"
        posting = {
            "@type": "JobPosting",
            "title": title,
            "description": text,
            "datePosted": "2026-03-02",
            "employmentType": "FULL_TIME",
            "hiringOrganization": {"name": "Fernwood"},
            "jobLocation": {"address": {"addressLocality": "Leeds"}},
            "baseSalary": {"currency": "GBP", "value": {"value": amount, "unitText": "YEAR"}},
        }
        body = (
            f'<title>{title}</title><script type="application/ld+json">{json.dumps(posting)}'
            f'</script><h1>{title}</h1><b class="team">Team {number}</b>{text}'
        )
        return Reply(body, headers={"ETag": tag})
