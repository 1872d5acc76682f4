"""Employers' sites as functions of a request, each with another way to its jobs."""

# A site has no page where its function ends, and markup reads best unbroken.
# ruff: noqa: RET503, E501

import json
from dataclasses import dataclass

HOME = "https://www.fernhill.example"
ROLES = {
    "en": ["Care Assistant", "Night Porter", "Finance Officer", "Site Manager", "Groundsperson"],
    "de": ["Zerspaner (m/w/d)", "Lagerist (m/w/d)", "Bauleiter (m/w/d)", "Koch", "Elektroniker"],
    "fr": ["Comptable H/F", "Cariste H/F", "Chef de rang", "Soudeur H/F", "Infirmier"],
    "es": ["Camarero/a", "Técnico de calidad", "Mozo de almacén", "Recepcionista", "Contable"],
    "nl": ["Monteur", "Planner", "Magazijnmedewerker", "Werkvoorbereider", "Chauffeur"],
    "zh": ["结构工程师", "销售经理", "仓库管理员", "出纳", "采购专员"],
    "ja": ["法人営業", "生産管理", "経理スタッフ", "品質保証", "設計エンジニア"],
}
SITES = {}


@dataclass
class Site:
    """`serve` answers what isn't the home page or a job's page."""

    serve: object
    count: int
    lang: str = "en"
    link: str = '<a href="/careers">Careers</a>'
    job: str = "/careers/view/{}"
    outcome: str = "complete"

    @property
    def titles(self):
        return sorted(self.title(n) for n in range(self.count))

    def title(self, n):
        return ROLES[self.lang][n % 5]

    def href(self, n):
        return self.job.format(7001 + n)

    def rows(self, start=0, end=None, row='<li><a href="{href}">{title}</a> <i>Leeds</i></li>'):
        numbers = range(self.count)[start:end]
        return "".join(row.format(href=self.href(n), title=self.title(n), n=n) for n in numbers)

    def page(self, body, title="Careers", head=""):
        menu = '<a href="/about">About</a><a href="/products">Products</a>' + self.link
        return (
            f'<!doctype html><html lang="{self.lang}"><title>{title} | Fernhill</title>{head}'
            f"<header><nav>{menu}</nav></header><main>{body}</main>"
            '<footer><a href="https://www.linkedin.com/company/fernhill/jobs">Jobs on LinkedIn</a>'
        )

    def advert(self, n):
        posting = {"@type": "JobPosting", "title": self.title(n), "description": "Work. " * 60}
        return f'<script type="application/ld+json">{json.dumps(posting)}</script>'

    def __call__(self, request):
        if (reply := self.serve(self, request)) is not None:
            return reply
        for n in range(self.count + 3):
            if request.url in (self.href(n), HOME + self.href(n)):
                return self.advert(n)
        if request.url.rstrip("/") in (HOME, f"{HOME}/about", f"{HOME}/products"):
            return self.page("<h1>Fernhill</h1><p>Garden tools since 1951.</p>", "Welcome")
        return None


def site(count, **traits):
    def register(serve):
        SITES[serve.__name__] = Site(serve, count, **traits)

    return register


def number(request, name, default=1):
    return int(request.args.get(name) or default)


def urlset(*paths):
    urls = "".join(f"<url><loc>{HOME}{path}</loc></url>" for path in paths)
    return f'<?xml version="1.0"?><urlset>{urls}</urlset>'


# Load more and infinite scroll.


@site(14, lang="de", link='<a href="/karriere">Karriere</a>', job="/karriere/stelle-{}")
def wordpress_ajax(s, r):
    if r.path == "/karriere":
        return s.page(f"""<ul id="l">{s.rows(0, 5)}</ul><div class="more-wrap"><a href="#"
        class="js-more">Weitere Stellen laden</a></div><script>var cfg = {{"ajaxurl":
        "https:\\/\\/www.fernhill.example\\/wp-admin\\/admin-ajax.php","nonce":"ab12"}};</script><script>
        var seite = 1; jQuery('.js-more').on('click', function () {{ seite++;
        jQuery.ajax({{url: cfg.ajaxurl, type: 'POST', data: {{action: 'more_jobs', paged: seite,
        nonce: cfg.nonce}}, success: function (h) {{ jQuery('#l').append(h) }} }}) }})</script>""")
    if r.path.endswith("admin-ajax.php") and r.args.get("nonce") == "ab12":
        return s.rows(number(r, "paged") * 5 - 5, number(r, "paged") * 5) or "0"


@site(13, lang="fr", link='<a href="/recrutement">On recrute !</a>', job="/offre/{}")
def offset_in_attributes(s, r):
    if r.path == "/recrutement":
        return s.page(f"""<section><ul>{s.rows(0, 4)}</ul></section><p class="center"><button
        data-endpoint="/fragments/offres" data-offset="4">Voir plus d’offres</button></p>""")
    if r.path == "/fragments/offres":
        return s.rows(number(r, "offset"), number(r, "offset") + 4)


@site(11)
def htmx_rows(s, r):
    at = number(r, "page")
    rows = s.rows(at * 4 - 4, at * 4, '<tr><td><a href="{href}">{title}</a></td><td>York</td></tr>')
    if at < 3:
        rows += f'<tr hx-get="/careers/rows?page={at + 1}" hx-trigger="revealed"><td>…</td></tr>'
    return {"/careers": s.page(f"<table>{rows}</table>"), "/careers/rows": rows}.get(r.path)


@site(17)
def scroll_with_json(s, r):
    if r.path == "/careers":
        return s.page(f"""<ul>{s.rows(0, 6)}</ul><div id="end"></div><script>let p = 0
        new IntersectionObserver(async () => {{ p += 1
          const url = `/api/openings?page=${{p}}&size=6`
          const reply = await fetch(url) }}).observe(end)</script>""")
    if r.path == "/api/openings":
        at = number(r, "page") * 6
        return {"items": [{"id": 7001 + n, "title": s.title(n)} for n in range(17)[at : at + 6]]}


@site(12, lang="zh", link='<a href="/join.html">加入我们</a>', job="/job/{}.html")
def posted_json(s, r):
    if r.path == "/join.html":
        return s.page(f"""<ul>{s.rows(0, 5)}</ul><div class="btn" onclick="more()">加载更多</div>
        <script>var n=1;function more(){{n++;fetch('/api/job/list',{{method:'POST',headers:
        {{'Content-Type':'application/json'}},body:JSON.stringify({{pageNum:n,pageSize:5}})}})}}</script>""")
    if r.path == "/api/job/list" and r.method == "POST":
        end = r.args["pageNum"] * r.args["pageSize"]
        return {"code": 0, "data": {"html": s.rows(end - 5, end), "hasMore": end < 12}}


@site(9)
def cursor(s, r):
    if r.path == "/careers":
        return s.page(f"""<ul>{s.rows(0, 3)}</ul><button id=b data-cursor="c3">Show more</button>
        <script>b.onclick = () => fetch("/careers/feed.json?after=" + b.dataset.cursor)</script>""")
    if r.path == "/careers/feed.json":
        at = int(r.args["after"][1:])
        return {"markup": s.rows(at, at + 3), "next_cursor": f"c{at + 3}" if at < 6 else None}


@site(10, lang="nl", link='<a href="/werken-bij">Werken bij</a>', job="/vacature/{}")
def more_link_to_fragments(s, r):
    if r.path == "/werken-bij":
        return s.page(f'<ul>{s.rows(0, 4)}</ul><a href="/xhr/vacatures?p=2">Meer laden</a>')
    if r.path == "/xhr/vacatures":
        return s.rows(number(r, "p") * 4 - 4, number(r, "p") * 4)


@site(8)
def rows_that_a_button_reveals(s, r):
    hidden = s.rows(4, 8, '<li style="display:none"><a href="{href}">{title}</a></li>')
    if r.path == "/careers":
        return s.page(f"<ul>{s.rows(0, 4)}{hidden}</ul><button>Load more</button>")


@site(12, outcome="partial")
def more_in_a_bundle(s, r):
    if r.path == "/careers":
        return s.page(f'<ul>{s.rows(0, 6)}</ul><button>Load more</button><script src="/a.js">')


# Pagers without links.

STATE = '<input type="hidden" name="__VIEWSTATE" value="v{}"><input name="ctl00$news$email">'


@site(11, link='<a href="/Jobs.aspx">Vacancies</a>', job="/Job.aspx?ref={}")
def next_button_of_a_web_form(s, r):
    if r.path == "/Jobs.aspx":
        at = int(r.args["__VIEWSTATE"][1:]) + 1 if "ctl00$Next" in r.args else 0
        end = "disabled" * (at == 2)
        return s.page(f"""<form method="post">{STATE.format(at)}<ul>{s.rows(at * 4, at * 4 + 4)}</ul>
        <input type="submit" name="ctl00$Next" value="Next &gt;" {end}>
        <input type="submit" name="ctl00$Join" value="Subscribe"></form>""")


@site(26, lang="zh", link='<a href="/zp.aspx">诚聘英才</a>', job="/zpshow.aspx?id={}")
def postback_with_a_window(s, r):
    if r.path == "/zp.aspx":
        at = number(r, "__EVENTARGUMENT")
        link = "<a href=\"javascript:__doPostBack('Pager1','{}')\">{}</a>"
        pager = link.format(at + 1, "下一页") if at < 6 else '<a disabled="disabled">下一页</a>'
        rows = s.rows(at * 5 - 5, at * 5)
        return s.page(f'<form method="post">{STATE.format(at)}<ul>{rows}</ul><div>{pager}</div>')


@site(12, lang="es", link='<a href="/empleo">Trabaja con nosotros</a>', job="/empleo/oferta/{}")
def buttons_of_a_form(s, r):
    if r.path == "/empleo":
        at = number(r, "pagina")
        buttons = "".join(f'<button name="pagina" value="{n}">{n}</button>' for n in (1, 2, 3))
        rows = s.rows(at * 4 - 4, at * 4)
        return s.page(f'<ul>{rows}</ul><form method="post" class="paginador">{buttons}</form>')


@site(9, lang="zh", link='<a href="/rczp/index.html">人才招聘</a>', job="/rczp/202612/t{}.html")
def pager_written_by_a_script(s, r):
    pages = ["/rczp/index.html", "/rczp/index_1.html", "/rczp/index_2.html"]
    if r.path in pages:
        at = pages.index(r.path)
        script = f'<script>createPageHTML(3, {at}, "index", "html");</script>'
        return s.page(f"<ul>{s.rows(at * 3, at * 3 + 3)}</ul>{script}", "人才招聘")


@site(7)
def next_that_is_always_shown(s, r):
    if r.path == "/careers":
        at = number(r, "page")
        rows = s.rows(at * 5 - 5, at * 5) or "<p>Nothing here.</p>"
        return s.page(f'<ul>{rows}</ul><a href="?page={at + 1}">Next</a>')


@site(10, outcome="partial")
def second_page_is_empty(s, r):
    if r.path == "/careers":
        return "" if r.args else s.page(f'<ul>{s.rows(0, 5)}</ul><a href="?page=2">Next</a>')


@site(10, outcome="partial")
def second_page_repeats(s, r):
    if r.path == "/careers":
        return s.page(f'<ul>{s.rows(0, 5)}</ul><p class="pages">1 <a href="?page=2">2</a></p>')


@site(9, lang="ja", link='<a href="/careers">採用情報</a>', outcome="partial")
def total_is_higher(s, r):
    if r.path == "/careers":
        return s.page(f"<p>全<b>9</b>件</p><ul>{s.rows(0, 5)}</ul>")


# Forms.


@site(6, lang="de", link='<a href="/karriere">Jobs &amp; Karriere</a>', job="/karriere/job/{}")
def search_among_other_forms(s, r):
    if r.path == "/karriere":
        return s.page("""<form action="/karriere/jobabo" method="post"><input name="stichwort">
        <input name="mail"><button>Jobs finden per Mail</button></form>
        <form action="/karriere/liste" method="post"><input type="hidden" name="token" value="t9">
        <input name="was"><select name="wo"><option value="0">Überall</select>
        <input type="submit" name="los" value="Stellen suchen"></form>""")
    assert r.path != "/karriere/jobabo"
    sent = {"token": "t9", "was": "", "wo": "0", "los": "Stellen suchen"}
    if r.path == "/karriere/liste" and r.args == sent:
        return s.page(f"<h1>6 Treffer</h1><ul>{s.rows()}</ul>")


@site(7)
def search_on_its_own_page(s, r):
    form = (
        '<form><input name="kw"><input type="hidden" name="go" value="1"><button></button></form>'
    )
    if r.path == "/careers":
        return s.page(form + (f"<ul>{s.rows()}</ul>" if r.args.get("go") else ""))


@site(8)
def featured_jobs_beside_a_search(s, r):
    form = '<form action="/careers/all"><input name="q"><button>Search</button></form>'
    bodies = {"/careers": f"{form}<h2>Featured</h2><ul>{s.rows(0, 3)}</ul>"}
    bodies["/careers/all"] = f"{form}<ul>{s.rows()}</ul>"
    return s.page(bodies[r.path]) if r.path in bodies else None


@site(0, outcome="nothing_found")
def forms_that_act(s, r):
    assert r.method == "GET" and not r.args
    if r.path == "/careers":
        return s.page("""<form method="post"><input name="who"><input type="file" name="f">
        <button>Find my role</button></form><form action="/careers/alerts"><input name="keywords">
        <button>Go</button></form><form method="post"><input name="location">
        <button>Apply</button></form><form action="/careers/in"><input name="u">
        <input type="password" name="p"><button>Go</button></form>
        <form method="post"><input type="hidden" name="job" value="7"><button>View similar jobs</button>
        <button>Apply to job</button></form>""")


# Other hosts, frames and redirects.

VENDOR = "https://hire.vendor.example"


def vendor_page(s, rows):
    others = "".join(
        f'<li><a href="/globex/job/{n}">Sales Manager</a> <i>Hull</i></li>' for n in (8001, 8002)
    )
    return f"""<html><title>Jobs</title><nav><a href="/jobs">All jobs</a><a href="/globex">Globex
    careers</a></nav><ul>{rows}</ul><h3>More on Vendor</h3><ul>{others}</ul>"""


@site(6, link=f'<a href="{VENDOR}/fh-22">Work with us</a>', job=VENDOR + "/fh-22/job/{}")
def vendor_with_other_employers(s, r):
    assert "globex" not in r.url and r.url != f"{VENDOR}/jobs"
    return vendor_page(s, s.rows()) if r.url == f"{VENDOR}/fh-22" else None


@site(5, lang="de", job=VENDOR + "/anzeige.php?kunde=77&id={}")
def vendor_from_the_careers_page(s, r):
    if r.path == "/careers":
        return s.page(f'<p>Gut.</p><a href="{VENDOR}/liste.php?kunde=77">Zu unserem Jobportal</a>')
    return vendor_page(s, s.rows()) if r.path == "/liste.php" else None


@site(4, job="https://w3.widgets.example/v/{}")
def frame_without_a_name(s, r):
    if r.path == "/careers":
        return s.page("""<iframe src="https://www.youtube.com/embed/x1"></iframe>
        <iframe data-src="https://w3.widgets.example/e/91f3"></iframe>""")
    assert "youtube" not in r.url
    return f"<ul>{s.rows()}</ul>" if r.path == "/e/91f3" else None


@site(3)
def adverts_in_frames(s, r):
    if r.path.startswith("/careers/view/"):
        return s.page(f'<h1>Careers</h1><iframe src="/ats/show?id={r.path[-4:]}"></iframe>')
    if r.path == "/ats/show":
        return s.advert(number(r, "id") - 7001)
    return s.page(f"<ul>{s.rows()}</ul>") if r.path == "/careers" else None


@site(4)
def redirects(s, r):
    return {
        "/": '<html><script>var to = "/en/"; window.location.replace(to);</script>',
        "/en/": s.page("<p>Tools</p>", "Welcome"),
        "/careers": ("", {"refresh": "2; URL='/people/list'"}),
        "/people/list": s.page(f"<ul>{s.rows()}</ul>"),
    }.get(r.path)


@site(5, link='<a href="https://www.indeed.com/cmp/fernhill/jobs">Careers</a>', outcome="partial")
def careers_link_to_a_job_board(s, r):
    assert "indeed" not in r.url


@site(4, link='<a href="/offer">Our offer</a><a href="/be-one">Be one of us</a>', job="/be-one/{}")
def false_careers_link(s, r):
    bodies = {"/offer": "<p>10% off rakes.</p>", "/be-one": f"<ul>{s.rows()}</ul>"}
    return s.page(bodies[r.path], "Fernhill") if r.path in bodies else None


@site(9)
def list_for_each_kind_of_applicant(s, r):
    other = '<a href="/careers/apprenticeships">Apprenticeships</a>'
    if r.path == "/careers":
        rows = s.rows(3, 6) if r.args else s.rows(0, 3)
        return s.page(f"{other}<ul>{rows}</ul>" + '<a href="?page=2">Next</a>' * (not r.args))
    return s.page(f"<ul>{s.rows(6, 9)}</ul>") if r.path == "/careers/apprenticeships" else None


# Sitemaps, feeds and a script's list.


@site(5, job="/stellen/{}-m-w-d")
def sitemap_index(s, r):
    maps = "".join(
        f"<sitemap><loc>{HOME}/{name}-sitemap.xml</loc></sitemap>" for name in ("product", "page")
    )
    assert r.path != "/product-sitemap.xml"
    return {
        "/careers": s.page('<div id="app"></div>'),
        "/robots.txt": (f"Sitemap: {HOME}/idx.xml", {"content-type": "text/plain"}),
        "/idx.xml": f"<br />\n<b>Warning</b>: x<br />\n<sitemapindex>{maps}</sitemapindex>",
        "/page-sitemap.xml": urlset("/about", "/news/rake-2026", *map(s.href, range(5))),
    }.get(r.path)


@site(4, job="/?p={}")
def feed(s, r):
    items = s.rows(row="<item><title>{title}</title><link>" + HOME + "{href}</link></item>")
    if r.path == "/careers":
        return s.page("", head='<link rel="alternate" type="application/rss+xml" href="/jobs.rss">')
    return f"<rss><channel>{items}</channel></rss>" if r.path == "/jobs.rss" else None


@site(4)
def list_loaded_by_a_script(s, r):
    if r.path == "/careers":
        return s.page("<div id=v></div><script>$('#v').load('/inc/vacancies.php')</script>")
    return s.rows() if r.path == "/inc/vacancies.php" else None


# Capped searches.


def capped(s, r, cap, controls):
    numbers = [n for n in range(s.count) if r.args.get("area", "") in ("", f"a{n % 3}")]
    numbers = numbers[:: -1 if r.args.get("order") == "asc" else 1]
    at = number(r, "page")
    rows = "".join(s.rows(n, n + 1) for n in numbers[:cap][at * 10 - 10 : at * 10])
    query = "".join(f"{k}={v}&" for k, v in r.args.items() if k != "page")
    pager = f'<a href="?{query}page={at + 1}">Next</a>' * (at * 10 < len(numbers[:cap]))
    return s.page(f"{controls}<p>Showing {len(numbers)} jobs</p><ul>{rows}</ul>{pager}")


@site(100)
def cap_with_menus(s, r):
    def menu(name, *values):
        chosen = r.args.get(name)
        options = (f'<option value="{v}" {"selected" * (v == chosen)}>{v}' for v in values)
        return f'<select name="{name}">{"".join(options)}</select>'

    menus = menu("area", "", "a0", "a1", "a2") + menu("order", "desc", "asc")
    if r.path == "/careers":
        return capped(s, r, 20, f"<form>{menus}<button>Filter</button></form>")


@site(50, outcome="partial")
def cap_without_filters(s, r):
    return capped(s, r, 20, "") if r.path == "/careers" else None


# No jobs.


@site(0, lang="de", link='<a href="/karriere">Karriere</a>', outcome="no_openings")
def none_at_present(s, r):
    text = "<p>Aktuell haben wir leider <b>keine offenen Stellen</b> zu besetzen.</p>"
    return s.page(text, "Karriere") if r.path == "/karriere" else None


@site(0, outcome="nothing_found")
def none_in_one_department(s, r):
    return {
        "/careers": s.page('<a href="/careers/sales">Sales</a><a href="/careers/it">IT</a>'),
        "/careers/sales": s.page("<h1>Sales</h1><p>There are no open positions.</p>"),
        "/careers/it": s.page('<h1>IT</h1><div id="widget"></div>'),
    }.get(r.path)


# Small employers, with little to go by.


@site(1, lang="fr", link='<a href="/rh">Rejoignez-nous</a>', job="/rh/comptable-{}")
def one_job_among_pages_on_culture(s, r):
    if r.path == "/rh":
        pages = '<a href="/rh/nos-valeurs">Nos valeurs</a><a href="/rh/avantages">Avantages</a>'
        return s.page(f"<p>{pages}</p><h2>Nos offres</h2><ul>{s.rows()}</ul>", "RH")


@site(3, link="", job="/about/team-openings/{}")
def careers_link_under_about(s, r):
    bodies = {"/about": '<a href="/about/grow">Grow with us</a>', "/about/grow": s.rows()}
    return s.page(bodies[r.path], "Fernhill") if r.path in bodies else None


@site(
    4, lang="zh", link='<a href="/c_9.html"><img src="j.gif" alt="人才招聘"></a>', job="/d_{}.html"
)
def rows_that_call_a_function(s, r):
    row = '<tr><td><a href="javascript:show({id})">{title}</a><td>苏州'
    rows = "".join(row.format(id=7001 + n, title=s.title(n)) for n in range(4))
    script = '<script>function show(id){window.open("/d_" + id + ".html")}</script>'
    return s.page(f"<table>{rows}</table>{script}", "人才招聘") if r.path == "/c_9.html" else None


@site(6, lang="ja", link='<a href="/recruit/">RECRUIT</a>', job="/recruit/job{}.html")
def landing_page_for_two_streams(s, r):
    return {
        "/recruit/": s.page('<a href="new.html">新卒採用</a><a href="mid.html">中途採用</a>'),
        "/recruit/new.html": s.page(s.rows(0, 2)),
        "/recruit/mid.html": s.page(s.rows(2, 6)),
    }.get(r.path)


@site(9, lang="es", link='<a href="/unete">Únete al equipo</a>', job="/unete/puesto-{}")
def xhr_with_form_data(s, r):
    if r.path == "/unete":
        return s.page(f"""<div>{s.rows(0, 3)}</div><a id=m>Ver más ofertas</a><script>
        m.onclick = function () {{ var d = new FormData(); d.append("action", "cargar");
        d.append("offset", n); var x = new XMLHttpRequest(); x.open("POST", "/ajax.php");
        x.send(d); }}</script>""")
    if r.path == "/ajax.php" and r.args.get("action") == "cargar":
        return {"success": True, "data": s.rows(number(r, "offset"), number(r, "offset") + 3)}


@site(9)
def page_in_the_path_of_a_script(s, r):
    if r.path == "/careers":
        return s.page(f"""<ul id="jobs" data-source="/careers/chunk">{s.rows(0, 3)}</ul><script>
        var next = 2; $(window).scroll(function () {{
        $.get($("#jobs").data("source") + "/" + next++, function (h) {{}}) }})</script>""")
    if r.path.startswith("/careers/chunk/"):
        return s.rows(int(r.path[-1]) * 3 - 3, int(r.path[-1]) * 3)


@site(10, lang="de", link='<a href="/jobs">Stellen</a>', job="/jobs/detail/{}")
def more_button_of_a_form(s, r):
    if r.path == "/jobs":
        end = number(r, "limit", 4)
        more = (
            f'<form><input type="hidden" name="limit" value="{end + 4}"><button>Mehr laden</button>'
        )
        return s.page(f"<ul>{s.rows(0, end)}</ul>" + more * (end < 10))


@site(12)
def more_link_that_keeps_the_rows(s, r):
    if r.path == "/careers":
        at = number(r, "page")
        more = f'<a href="?page={at + 1}">Show more</a>' * (at < 3)
        return s.page(f"<p>12 jobs</p><ul>{s.rows(0, at * 4)}</ul>{more}")


@site(8)
def pages_from_zero(s, r):
    if r.path == "/careers":
        at = number(r, "page", 0)
        pager = "".join(f'<li><a href="?page={n}">Page {n + 1}</a>' for n in range(2))
        return s.page(f'<ul>{s.rows(at * 4, at * 4 + 4)}</ul><ul class="pager">{pager}</ul>')


@site(6, job="https://fernhill.vendor.example/o/{}")
def vendor_behind_a_button(s, r):
    if r.path == "/careers":
        return s.page('<a class="btn" href="https://fernhill.vendor.example/">Start here</a>')
    return f"<ul>{s.rows()}</ul>" if r.url == "https://fernhill.vendor.example/" else None


@site(5, job=VENDOR + "/v/{}")
def frame_written_by_a_script(s, r):
    if r.path == "/careers":
        return s.page(
            f"""<script>document.write('<iframe src="{VENDOR}/b/4411"></iframe>')</script>"""
        )
    return f"<ul>{s.rows()}</ul>" if r.path == "/b/4411" else None


@site(7, link='<a href="/Vac.aspx">Vacancies</a>', job="/VacView.aspx?id={}")
def web_form_search_then_pages(s, r):
    if r.path == "/Vac.aspx":
        at = 2 if r.args.get("__EVENTARGUMENT") else 1 if "c$Go" in r.args else 0
        pager = "<a href=\"javascript:__doPostBack('g','Page$2')\">2</a>" * (at == 1)
        form = '<input name="c$Words"><input type="submit" name="c$Go" value="Search">'
        rows = s.rows(at * 4 - 4, at * 4) if at else ""
        return s.page(f'<form method="post">{STATE.format(at)}{form}<ul>{rows}</ul>{pager}</form>')


@site(6)
def departments_in_a_menu(s, r):
    if r.path == "/careers":
        options = "".join(f'<option value="/careers/d{n}">Unit {n}' for n in (0, 1))
        return s.page(f'<select onchange="location=this.value"><option>Choose{options}</select>')
    if r.path in ("/careers/d0", "/careers/d1"):
        return s.page(s.rows(int(r.path[-1]) * 3, int(r.path[-1]) * 3 + 3))


@site(8, lang="zh", link='<a href="/hr.php">人力资源</a>', job="/hr_show.php?id={}")
def tabs_for_kinds_of_job(s, r):
    if r.path == "/hr.php":
        tabs = '<div class="tabs"><a href="?cid=1">社会招聘</a><a href="?cid=2">校园招聘</a></div>'
        return s.page(tabs + s.rows(*((4, 8) if r.args.get("cid") == "2" else (0, 4))), "招聘")


@site(0, lang="zh", link='<a href="/job.html">招贤纳士</a>', outcome="no_openings")
def empty_table(s, r):
    table = "<table><tr><th>职位名称<th>人数<tr><td>暂无相关信息</table>"
    return s.page(table, "招贤纳士") if r.path == "/job.html" else None


@site(60)
def cap_that_ends_in_an_error(s, r):
    if r.path == "/careers" and number(r, "page") < 3:
        links = "".join(f'<a href="?area=a{n}">Area {n}</a>' for n in range(3))
        return capped(s, r, 999, f"<aside>{links}</aside>")
