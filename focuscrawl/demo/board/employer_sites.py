"""Invented employers, one for each main kind of site, with what a crawl should make of them."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple

import xlsxwriter

from focuscrawl.demo.board.layout import script_json
from focuscrawl.demo.board.pdf import pdf

Pages = dict[str, str | bytes]  # by path: a page's body, a file, or robots.txt


class Opening(NamedTuple):
    title: str
    place: str
    pay: str

    @property
    def slug(self) -> str:
        return self.title.lower().replace(" ", "-")

    @property
    def lines(self) -> list[str]:
        return [
            f"Location: {self.place}",
            f"Salary: {self.pay}",
            f"We are looking for a {self.title.lower()} who takes pride in careful work.",
            "Responsibilities",
            "Run your part of the day's work, and hand it over in good order.",
            "Requirements",
            "2 years of experience in similar work.",
        ]

    @property
    def text(self) -> str:
        return "".join(f"<p>{x}</p>" if " " in x else f"<h4>{x}</h4>" for x in self.lines)


@dataclass
class Employer:
    name: str
    sector: str
    outcome: str
    openings: list[Opening] = field(default_factory=list)  # those that can be read
    pages: Pages = field(default_factory=dict)
    status: int | None = 200  # of every answer; None if nothing listens

    def page(self, body: str) -> str:
        name = escape(self.name)
        return (
            f'<!doctype html><html><head><meta charset="utf-8"><title>{name}</title></head><body>'
            f'<nav><a href="/">{name}</a> <a href="/careers">Careers</a></nav>'
            f"<main>{body}</main><footer>Everything here is invented.</footer></body></html>"
        )


def _openings(*rows: str) -> list[Opening]:
    return [Opening(*row.split(" | ")) for row in rows]


def _cards(openings: list[Opening]) -> str:
    cards = (f'<li><a href="/careers/{x.slug}">{x.title}</a> {x.place}</li>' for x in openings)
    return f"<h1>Open positions</h1><ul>{''.join(cards)}</ul>"


def _own_pages(openings: list[Opening]) -> Pages:
    apply = '<a href="mailto:jobs@example.invalid">Apply now</a>'
    return {f"/careers/{x.slug}": f"<h1>{x.title}</h1>{x.text}{apply}" for x in openings}


def _list_of_links(next_day: bool) -> Employer:
    jobs = _openings(
        "Transport Planner | Bristol | £34,000 - £38,000 a year",
        "Customs Clerk | Dover | £27,500 a year",
        "Fleet Technician | Bristol | £18.40 an hour",
    )
    if next_day:
        jobs[0] = jobs[0]._replace(pay="£36,000 - £40,000 a year")
        jobs[1] = Opening("Data Engineer", "Bristol", "£52,000 a year")
    pages = {"/careers": _cards(jobs), **_own_pages(jobs)}
    return Employer("Tidewater Haulage", "Logistics", "complete", jobs, pages)


def _accordion() -> Employer:
    jobs = _openings(
        "Senior Carer | Norwich | £13.90 an hour", "Night Nurse | Ipswich | £22 an hour"
    )
    panels = "".join(f"<details><summary>{x.title}</summary>{x.text}</details>" for x in jobs)
    filled = "<details><summary>Cook (position filled)</summary><p>Thank you all.</p></details>"
    questions = "<details><summary>Do you train new carers?</summary><p>Yes.</p></details>"
    body = f"<h1>Vacancies</h1>{panels}{filled}<h2>Questions</h2>{questions}"
    return Employer("Larkfield Care", "Care", "complete", jobs, {"/careers": body})


def _bare_titles() -> Employer:
    jobs = _openings("Baker | Portland, OR | $24 an hour", "Barista | Salem, OR | $19 an hour")
    items = "".join(f"<li>{' – '.join(job)}</li>" for job in jobs)
    body = f"<h1>Now hiring</h1><ul>{items}</ul><p>Ask at the counter.</p>"
    return Employer("Rye & Ember", "Food", "complete", jobs, {"/careers": body})


def _payload() -> Employer:
    jobs = _openings(
        "Backend Developer | Dublin | €70,000 - €85,000 a year",
        "Product Designer | Dublin | €62,000 - €74,000 a year",
        "Support Engineer | Cork | €48,000 a year",
        "Data Analyst | Galway | €55,000 a year",
    )
    data = [{"slug": job.slug, "title": job.title, "location": job.place} for job in jobs]
    script = script_json({"props": {"pageProps": {"jobs": data}}})
    body = f'{_cards(jobs[:2])}<script id="__NEXT_DATA__" type="application/json">{script}</script>'
    return Employer(
        "Quillstack", "Software", "complete", jobs, {"/careers": body, **_own_pages(jobs)}
    )


def _pdfs_and_a_scan() -> Employer:
    jobs = _openings(
        "Class Teacher | York | £32,900 a year", "Teaching Assistant | York | £13.10 an hour"
    )
    pages: Pages = {f"/{x.slug}.pdf": pdf([f"# {x.title}", *x.lines]) for x in jobs}
    pages["/caretaker.pdf"] = pdf(None)
    labels = [*(job.title for job in jobs), "Caretaker"]
    items = (f'<li><a href="{path}">{x}</a></li>' for path, x in zip(pages, labels, strict=True))
    pages["/careers"] = f"<h1>Vacancies</h1><ul>{''.join(items)}</ul>"
    return Employer("Millbeck School", "Education", "partial", jobs, pages)


def _notice_with_a_sheet() -> Employer:
    jobs = _openings("助理研究员 | 青岛 | 12000-16000元/月", "实验技术员 | 烟台 | 7000-9000元/月")
    sheet = io.BytesIO()
    with xlsxwriter.Workbook(sheet, {"in_memory": True}) as book:
        posts = book.add_worksheet()
        for number, row in enumerate([("岗位名称", "工作地点", "薪资待遇"), *jobs]):
            posts.write_row(number, 0, row)
    body = '<h1>招聘公告</h1><p>岗位见附件。</p><p><a href="/posts.xlsx">附件：岗位表</a></p>'
    pages: Pages = {"/careers": body, "/posts.xlsx": sheet.getvalue()}
    return Employer("青屿海洋研究所", "Research", "complete", jobs, pages)


def _without_jobs() -> Iterator[Employer]:
    none: Pages = {"/careers": "<h1>Careers</h1><p>We have no open positions at the moment.</p>"}
    yield Employer("Arden Surveyors", "Property", "no_openings", pages=none)
    private: Pages = {"/robots.txt": "User-agent: *\nDisallow: /careers\n"}
    yield Employer("Corvid Labs", "Chemicals", "robots", pages=private)
    yield Employer("Granite Mutual", "Finance", "blocked", status=403)
    yield Employer("Old Wharf Print", "Printing", "unreachable", status=None)


def employers(next_day: bool = False) -> list[Employer]:
    """On the next day, the first has one job that is new, one with more pay and one gone."""
    kinds = (
        _accordion,
        _bare_titles,
        _payload,
        _notice_with_a_sheet,
        _pdfs_and_a_scan,
    )
    return [_list_of_links(next_day), *(kind() for kind in kinds), *_without_jobs()]
