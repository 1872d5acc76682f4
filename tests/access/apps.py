"""Careers sites that scripts draw, one on each host. `Apps.jobs` are the ids that all have open."""
# ruff: noqa: E501

import json
import re
from base64 import b64decode, b64encode

from tests.support.site import Reply

ROLES = ("Welder", "Nurse", "Accountant", "Data Analyst", "Chef", "Electrician", "Driver", "Buyer")
_HELP = """const app = document.getElementById("app"), get = url => fetch(url).then(r => r.json());
const post = (url, body, headers) => fetch(url, {method: "POST", body: JSON.stringify(body),
  headers: {"Content-Type": "application/json", ...headers}}).then(r => r.json());
const card = (j, href) => `<div class="card"><h3><a href="${href}">${j.title}</a></h3> Leeds</div>`;
const advert = j => `<h1>${j.title}</h1><p>Location: Leeds</p>${j.description}<button>Apply</button>`;
"""


def title(n):
    return ROLES[n % len(ROLES)]


def job(n, whole=True):
    text = f"<h2>Responsibilities</h2><p>{f'You plan the work of team {n} each week. ' * 12}</p>"
    text += "<h2>Requirements</h2><p>Two years of experience. We pay £30,000 per year.</p>"
    found = {"id": n, "title": title(n), "location": "Leeds", "department": "Works"}
    return found | ({"description": text} if whole else {})


def page(body, script=""):
    script = script and f"<script>{_HELP}{script}</script>"
    return f"<!doctype html><title>Careers | Acme</title><body>{body}{script}"


def shell(script):
    return page('<div id="app"></div>', script)


def job_page(n):
    return page(f"<h1>{title(n)}</h1><p>Location: Leeds</p>{job(n)['description']}")


class Apps:
    def __init__(self, site):
        self.site, self.jobs, self.api = site, list(range(101, 108)), "/api"
        self.hosts = {name: host for host, name in enumerate(self.KINDS, 21)}
        site.route(re.compile(r"/(?!robots).*"), self._answer)

    def url(self, name, path="/careers"):
        return self.site.url(path, self.hosts[name])

    def _answer(self, hit):
        found = getattr(self, self.KINDS[hit.host - 21])(hit)
        return Reply("Not found", 404) if found is None else found

    def _some(self, start, whole=False):
        return [job(n, whole) for n in self.jobs[start : start + 3]]

    def _one(self, hit, prefix, make):
        n = hit.path.removeprefix(prefix)
        return make(int(n)) if n.isdigit() and int(n) in self.jobs else None

    def offsets(self, hit):
        """Real links, a reply for each job, and a first request that names no offset."""
        if hit.path == f"{self.api}/jobs":
            return {"results": self._some(int(hit.query.get("skip", 0)))}
        if hit.path.startswith("/careers"):
            return shell(f"""const id = location.pathname.split("/")[2]; let n = 0;
              const more = () => get("{self.api}/jobs" + (n ? "?skip=" + n : "")).then(d => {{
                n += 3; list.innerHTML += d.results.map(j => card(j, "/careers/" + j.id)).join("")}});
              if (id) get("{self.api}/jobs/" + id).then(d => app.innerHTML = advert(d.job));
              else {{ app.innerHTML = '<div id="list"></div><button onclick="more()">Load more</button>';
                more() }}""")
        return self._one(hit, f"{self.api}/jobs/", lambda n: {"job": job(n)})

    def posted_pages(self, hit):
        """Rows with click handlers that lead to routes, and a header that the API needs."""
        if hit.path == "/search":
            if hit.headers["X-Tenant"] != "acme":
                return Reply("Who?", 400)
            rows = self._some(3 * json.loads(hit.body)["q"]["current"] - 3, whole=True)
            return {"data": {"total": len(self.jobs), "records": rows}}
        return shell("""const go = n => post("/search", {q: {current: n, size: 3}}, {"X-Tenant": "acme"})
          .then(({data}) => {
            app.innerHTML = data.records.map(j => `<p class="row">${j.title}</p>`).join("")
              + '<button class="btn-next"></button>';
            app.querySelectorAll("p").forEach((row, at) => row.onclick = () => {
              location.hash = "/post/" + data.records[at].id;
              app.innerHTML = advert(data.records[at]) });
            app.querySelector("button").onclick = () => go(n + 1) }); go(1)""")

    def graphql(self, hit):
        """A cursor, infinite scroll, and job pages that need no script."""
        if hit.path == "/graphql":
            after = json.loads(hit.body)["variables"].get("after")
            start = int(b64decode(after)[3:]) if after else 0
            info = {"hasNextPage": start + 3 < len(self.jobs)}
            info["endCursor"] = b64encode(b"at:%d" % (start + 3)).decode()
            edges = [{"node": one} for one in self._some(start)]
            return {"data": {"jobs": {"edges": edges, "pageInfo": info}}}
        if hit.path == "/careers":
            return shell("""let at = {hasNextPage: true}, busy;
              const more = () => { if (busy || !at.hasNextPage) return; busy = true;
                post("/graphql", {query: "query($after: String) {jobs(first: 3, after: $after)}",
                  variables: {after: at.endCursor}}).then(({data: {jobs}}) => {
                    at = jobs.pageInfo; busy = false; app.style.paddingBottom = "2000px";
                    app.innerHTML += jobs.edges.map(e => card(e.node, "/job/" + e.node.id)).join("") })};
              onscroll = more; more()""")
        return self._one(hit, "/job/", job_page)

    def signed(self, hit):
        """Each request is good once, so only the browser can turn the pages."""
        if hit.path == "/list":
            if sum(other.query.get("sig") == hit.query["sig"] for other in self.site.hits) > 1:
                return Reply("Used", 403)
            return {"jobs": self._some(3 * int(hit.query["page"]) - 3, whole=True)}
        return shell("""const go = n => get(`/list?page=${n}&sig=x${Math.random()}`).then(d => {
            app.innerHTML = d.jobs.map(j => `<p>${j.title}</p>`).join("")
              + (d.jobs.length == 3 ? `<a href="#" onclick="go(${n + 1})">Next</a>` : "") }); go(1)""")

    def turned(self, hit):
        """No JSON: a late script draws each page over the last, in a shadow root."""
        if hit.path == "/careers":
            rows = [f"{n},{title(n)}" for n in self.jobs]
            return page("<job-list></job-list>", f"""const rows = {rows}.map(r => r.split(","));
              const root = document.querySelector("job-list").attachShadow({{mode: "open"}});
              const go = n => {{ root.innerHTML = rows.slice(n * 3 - 3, n * 3)
                .map(([id, title]) => card({{title}}, "/job/" + id)).join("")
                + [1, 2, 3].map(p => `<button onclick="go(${{p}})">${{p}}</button>`).join("") }};
              setTimeout(go, 700, 1)""")  # fmt: skip
        return self._one(hit, "/job/", job_page)

    def routes(self, hit):
        views = {f"#job/{n}": job_page(n).partition("<body>")[2] for n in self.jobs[:2]}
        cards = f"{[job(n, False) for n in self.jobs[:2]]}.map(j => card(j, '#job/' + j.id))"
        code = f"app.innerHTML = {json.dumps(views)}[location.hash] || {cards}.join('')"
        if hit.path == "/app.js":
            return Reply(_HELP + code, headers={"Content-Type": "text/javascript"})
        return page('<div id="app"></div><script src="/app.js"></script>')

    def drawn_details(self, hit):
        if hit.path == "/careers":
            links = (f'<li><a href="/job/{n}">{title(n)}</a>' for n in self.jobs[:2])
            return page(f"<h1>Vacancies</h1><ul>{''.join(links)}</ul>")
        if hit.path.startswith("/text/"):
            return self._one(hit, "/text/", job)
        script = 'get("/text/" + location.pathname.slice(5)).then(j => app.innerHTML = advert(j))'
        return self._one(hit, "/job/", lambda n: shell(script))

    def static(self, hit):
        if hit.path == "/careers":
            text = "<p>We are a family firm, and have made good furniture for ninety years.</p>" * 5
            return page(f'<h1>Careers</h1>{text}<script src="/stats.js"></script>')
        return None

    KINDS = (
        "offsets", "posted_pages", "graphql", "signed", "turned", "routes", "drawn_details", "static",
    )  # fmt: skip
