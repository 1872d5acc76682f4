"""A user's own board files, and `focuscrawl extract` on a board."""

import json
import re
from pathlib import Path

import pytest

from focuscrawl.extract import boards
from focuscrawl.extract.boards import catalog
from focuscrawl.model.errors import InputError
from tests.data_commands.conftest import cli  # noqa: F401
from tests.extract.boards.internet import Internet
from tests.extract.boards.vendors import JOBS, PLATFORMS, TEXT, job_page, page
from tests.support.site import Reply

MANUAL = (Path(__file__).parents[3] / "docs/board-files.md").read_text()
SHORT, STEPS = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
SEED = "https://acme.hirely.example/"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(catalog.FOLDER_VARIABLE, str(tmp_path / "boards"))
    (tmp_path / "boards").mkdir()
    catalog.forget()
    yield tmp_path / "boards"
    catalog.forget()


@pytest.fixture
def web():
    web = Internet()
    rows = [{"link": f"{SEED}jobs/1", "name": "Cook", "city": "Oslo", "html": TEXT}]
    web.route("api.hirely.example/v1/acme/jobs", {"count": 1, "jobs": rows})
    return web


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_manuals_file_adds_a_platform(folder, web, encoding):
    (folder / "hirely.yml").write_text(SHORT.replace("\n", "\r\n"), encoding)
    (folder / "notes.txt").write_text("not a board")
    (job,) = web.crawl(SEED).jobs
    assert (job["url"], job["location"], job["salary_max"]) == (f"{SEED}jobs/1", "Oslo", 50000)


def test_the_manuals_steps_stand_in_for_each_other(folder, web):
    (folder / "hirely.yaml").write_text(SHORT.partition("request:")[0] + STEPS)
    web.route("acme.hirely.example/", page('<h1>Acme "{Foods}"</h1>'))
    web.route("acme.hirely.example/jobs", page('<a class="job" href="/jobs/1">Cook</a>'))
    web.route("acme.hirely.example/jobs/1", job_page(1))
    before = web.crawl(SEED)
    assert before.jobs[0]["company"] == 'Acme "{Foods}"'
    web.route("api.hirely.example/v1/acme/jobs", Reply("", 401))
    assert web.crawl(SEED).records.keys() == before.records.keys()


def test_a_file_replaces_the_bundled_one_of_its_name(folder):
    (folder / "lever.yaml").write_text(SHORT.replace("hirely.example]", "hirely.example, x]"))
    assert boards.recognise(SEED).board == "lever"
    assert boards.recognise("https://jobs.lever.co/acme") is None


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("request:", "reqest:", "reqest: there is no such key"),
        ("json:city", "'json:city['", "list.fields.location.jmespath: .* not valid JMESPath"),
        ("(?P<board>", "(?P<board", "urls.0: .* not a valid regular expression"),
        ("v1/{board}", "v1/{bord}", "{bord} has no value; the names known are board, origin"),
        ("title: Hirely", "title: [", r"line \d+: not valid YAML"),
        ("list:", "lacking: {field: a, step: b}\nlist:", "there is no step `b`"),
        ("list:", "values: 3\nlist:", "`values` must be a mapping"),
        (SHORT, "", "a board file is a mapping"),
    ],
)
def test_a_wrong_file_is_named_with_its_fault(folder, old, new, message):
    (folder / "hirely.yaml").write_text(SHORT.replace(old, new))
    with pytest.raises(InputError, match=f"hirely.yaml.*{message}"):
        boards.recognise(SEED)


def test_a_wrong_file_stops_a_crawl_before_it_starts(folder, cli):  # noqa: F811
    (folder / "hirely.yaml").write_text("urls: 3")
    assert "hirely.yaml" in cli("crawl", "http://127.0.0.1:9/", expect=2).err


@pytest.fixture
def extract(cli, tmp_path):  # noqa: F811
    """`extract` on a URL of the mocks."""
    web = Internet()
    with web.proxy() as proxy:
        task = {
            "name": "t",
            "proxies": [proxy.url("")],
            "verify_tls": False,
            "limits": {"delay": 0},
        }
        (tmp_path / "t.yaml").write_text(json.dumps(task | {"seeds": [SEED]}))
        yield web, lambda url, **options: cli("extract", url, "--task", "t.yaml", **options)


@pytest.mark.parametrize(
    ("name", "count", "said"),
    [
        (
            "pinpoint",
            3,
            "jobs read: 3. Fields that came back empty: company, date_posted",
        ),
        ("workday", 2, "Workday: jobs read: 2 of 3. Fields that came back empty: company_url"),
        ("lever", 2, "Lever: jobs read: 2. Fields"),
        ("teamtailor", 2, "Teamtailor: jobs read: 2. Fields"),
    ],
)
def test_extract_names_a_boards_empty_fields(extract, name, count, said):
    web, run = extract
    done = run(PLATFORMS[name](web, "acme", JOBS).seed)
    assert [row["title"] for row in done.rows] == [f"Cook {n}" for n in JOBS[:count]]
    assert said in done.err


def test_extract_tells_of_a_refused_api_and_of_an_empty_board(extract):
    web, run = extract
    board = PLATFORMS["recruitee"](web, "acme", JOBS)
    web.route(board.list, Reply("", 401))
    done = run(board.seed)
    assert len(done.rows) == 3
    assert "so its public pages were read" in done.err
    assert "no openings" in run(PLATFORMS["recruitee"](web, "idle", []).seed).err
    assert "HTTP 404" in run("https://gone.recruitee.com/", expect=1).err


@pytest.mark.parametrize("name", ["breezy", "comeet", "jazzhr", "personio", "workable"])
def test_extract_reads_a_saved_reply(cli, tmp_path, name):  # noqa: F811
    web = Internet()
    board = PLATFORMS[name](web, "acme", JOBS)
    body = web.answer("GET", f"https://{board.list}", None).body
    (tmp_path / "reply").write_text(body if isinstance(body, str) else json.dumps(body))
    rows = cli("extract", "reply", "--url", board.seed).rows
    assert [row["url"] for row in rows] == [board.job.format(n) for n in JOBS]
