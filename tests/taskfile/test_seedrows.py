"""A seed's columns and fields, a seed file alone as a task, and `sites`."""

from datetime import date, datetime

import pytest
import xlsxwriter

from focuscrawl.model.errors import InputError
from focuscrawl.model.secrets import masked
from focuscrawl.model.seeds import SeedList
from focuscrawl.model.task import Task
from focuscrawl.taskfile.files import TaskFileError, dump_task, load_task, parse_task

A, B = "https://a.example/jobs", "https://b.example"


def load(folder, text, options=""):
    (folder / "s.csv").write_text(text, "utf-8")
    return parse_task(f"name: t\nseed_file: {{path: s.csv, {options}}}", "t", folder)


def rows(task):
    seeds = SeedList(Task.model_validate(task.dump()))
    return [tuple(seeds.row(index)) for index in range(len(seeds))]


@pytest.mark.parametrize(
    ("text", "options", "fields", "company"),
    [
        (f"Company,URL,Sector\nAcme,{A},", "", {"company": "Acme", "sector": None}, "Acme"),
        (f"名单,2026\n\n公司,官网\n甲,{A}", "", {"公司": "甲"}, "甲"),
        (f"Firma;Karriere\nAcme;{A}", "company: firma", {"firma": "Acme"}, "Acme"),
        (f"Name,URL,No.\nAcme,{A},007", "keep: no, company: A", {"no": "007"}, "Acme"),
        (f"Employer,URL\nAcme,{A}", "keep: []", {}, "Acme"),
        (f"Company size,URL\n50,{A}", "", {"company_size": "50"}, None),
        (f"Note,URL,,note,\nx,{A},y,z,", "", {"note": "x", "c": "y", "note_2": "z"}, None),
        (f"Note,URL,note\nx,{A},z", "keep: note_2", {"note": "z"}, None),
        (f"Company,,Town\nAcme,{A},Ely", "keep: Town", {"town": "Ely"}, "Acme"),
        (f"```\nCompany,URL\nA\xa0B\0,{A}\n```", "keep: []", {}, "A B"),
        (f"Acme,{A}", "", {"a": "Acme"}, None),
        (f"Website,Careers page\n{B},{A}", "", {"website": B}, None),
    ],
    ids=ascii,
)
def test_columns(tmp_path, text, options, fields, company):
    task, warnings = load(tmp_path, text, options)
    assert (task.seed_file.urls, warnings) == ([A], [])
    assert rows(task) == [({f"source_{name}": value for name, value in fields.items()}, company)]


def test_a_column_that_is_not_there(tmp_path):
    with pytest.raises(
        TaskFileError, match="`keep` names no column 'Sectr'; did you mean 'Sector'"
    ):
        load(tmp_path, f"URL,Sector\n{A},Food", "keep: Sectr")


def test_rows_that_share_a_url(tmp_path):
    text = f"Company,URL\nAcme,{A}\nBeta,{B}\nAcme Foods,{A}#top\n,{B}/\nBeta,{B}"
    task, warnings = load(tmp_path, text)
    assert rows(task) == [
        ({"source_company": "Acme; Acme Foods"}, None),
        ({"source_company": "Beta"}, "Beta"),
    ]
    assert [warning.split(";")[0] for warning in warnings] == [
        "s.csv: row 4: the same URL as row 2",
        "s.csv: row 5: the same URL as row 3",
    ]


@pytest.mark.parametrize("head", ["Company,Web\n", "Firma,Karriere\n", "Company,\n"])
def test_no_row_without_a_url_vanishes(tmp_path, head):
    task, warnings = load(tmp_path, f"{head}Oak,\nElm,n/a\nAcme,{A}\nAsh,no website", "company: A")
    skipped = Task.model_validate(task.dump()).seed_file.skipped
    assert [(row.number, row.company) for row in skipped] == [(2, "Oak"), (3, "Elm"), (5, "Ash")]
    assert warnings == [f"s.csv: row {row.number}: {row.reason}" for row in skipped]
    assert "Oak" not in str(task.dump(slim=True)) + dump_task(task.dump())


def test_a_workbook_alone_is_a_task(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "My employers (2).xlsx") as book:
        sheet, day = book.add_worksheet(), book.add_format({"num_format": "dd/mm/yyyy"})
        sheet.write_row("A1", ["Company", "Staff", "Share", "Since", "Seen", "Client"])
        sheet.write_url("A2", A, string="Acme")
        sheet.write_row("B2", [250, 0.1 + 0.2])
        sheet.write_row("D2", [date(2026, 3, 1), datetime.fromisoformat("2026-03-01 09:30")], day)
        sheet.write("F2", True)
    task, warnings = load_task(tmp_path / "My employers (2).xlsx")
    ((fields, company),) = rows(task)
    assert (task.name, task.seed_file.urls, company, warnings) == (
        "my_employers_2",
        [A],
        "Acme",
        [],
    )
    assert list(fields.values()) == [
        "Acme",
        "250",
        "0.3",
        "2026-03-01",
        "2026-03-01 09:30:00",
        "TRUE",
    ]


def test_a_seed_file_alone_leaves_a_stored_tasks_settings(tmp_path):
    stored, _ = load(tmp_path, f"Name,URL\nAcme,{A}", "company: Name")
    stored = Task.model_validate(stored.dump() | {"name": "s", "priority": 7})
    (tmp_path / "s.csv").write_text(f"Name,URL\nBeta,{B}")
    task, _ = load_task(tmp_path / "s.csv", stored={"s": stored}.get)
    assert (task.priority, task.seed_file.urls, task.seed_file.companies) == (7, [B], ["Beta"])
    with pytest.raises(InputError, match="the task 's' has other seeds"):
        load_task(tmp_path / "s.csv", stored={"s": Task(name="s", seeds=A)}.get)


def test_a_text_file_is_seeds_or_a_task(tmp_path):
    path = tmp_path / "list.txt"
    path.write_text(f"Acme Ltd {A}\n")
    assert rows(load_task(path)[0]) == [({"source_b": "Acme Ltd"}, None)]
    path.write_text(f"name: own\nseeds: {A}\n")
    assert load_task(path)[0].name == "own"
    path.write_text("nothing here")
    with pytest.raises(InputError, match=r"list\.txt: no URL found"):
        load_task(path)


def test_a_seeds_fields():
    text = f"name: t\nseeds:\n- {B}\n- {{url: '{A}', fields: {{Employer: Acme, Key: 007, x: }}}}"
    task, _ = parse_task(text + "\nfeeds: c.example", "t", None)
    fields = {"source_employer": "Acme", "source_key": "007", "source_x": None}
    assert rows(task) == [({}, None), (fields, "Acme"), ({}, None)]
    assert masked(task.dump()) == task.dump()


SITES = """\
name: t
seeds: [www.a.example, "b.example:8080", c.example]
render: true
detail: {fields: {author: h1}}
limits: {retries: 7, per_host: 1, max_pages: 9}
sites:
  A.example: {list: {links: a.job}, render: false, limits: {delay: 5s, per_host: 4}}
  https://b.example/: {detail: {fields: {author: h2}}}
  d.example: {render: false}
"""


def test_a_site_has_its_own_in_place_of_the_tasks():
    given, warnings = parse_task(SITES, "t", None)
    assert warnings == ["t:9: sites.d.example: has no effect, as no seed is on this host"]
    task = parse_task(dump_task(masked(given.dump())), "t", None)[0]
    a, b = task.for_site("https://www.a.example/jobs"), task.for_site("http://b.example:8080/")
    assert task == given
    assert a is task.for_site("http://a.example/")
    assert task.for_site("https://jobs.a.example/") is task
    assert (a.list.links.css, a.detail, a.render) == ("a.job", task.detail, False)
    assert (a.limits.delay, a.limits.per_host, a.limits.retries, a.limits.max_pages) == (5, 4, 7, 9)
    assert (b.detail.fields["author"].css, b.render, b.limits) == ("h2", True, task.limits)


@pytest.mark.parametrize(
    ("sites", "message"),
    [
        ("{a.example/jobs: {}}", "3: sites: 'a.example/jobs' is not a host"),
        ("{a.example: {}, www.a.example: {}}", "given twice"),
        ("{a.example: {delay: 1}}", "'delay' belongs under 'limits'"),
        ("{a.example: {limits: {per_host: 0}}}", "sites.a.example.limits.per_host: should be"),
        ("{a.example: {list: {links: 'a['}}}", "sites.a.example.list.links: "),
        ("{a.example: {render: true}}\nfetch_by: agents", "without a site's `render`"),
    ],
)
def test_a_wrong_site(sites, message):
    with pytest.raises(TaskFileError) as caught:
        parse_task(f"name: t\nseeds: a.example\nsites: {sites}", "t", None)
    assert message in str(caught.value)
