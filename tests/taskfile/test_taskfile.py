import json
import re
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from focuscrawl.model.request import Seed
from focuscrawl.model.seeds import FILE_CONTENT, IdRange, Search, SeedFile
from focuscrawl.model.task import Bloom, Limits, Schedule, Site, Task
from focuscrawl.taskfile.files import TaskFileError, dump_task, load_task, parse_task, task_schema

DOCS = Path(__file__).parents[2] / "docs"
HEAD = "name: acme\nseeds: example.com\n"
FULL = """\
name: 招聘
seeds:
  - https://example.com/jobs
  - {url: example.com/api, json: {page: 1, all: true, code: "7"}, kind: list}
searches:
  url: https://example.com/search?q={keyword}
  values:
    keyword: [python, 爬虫, 3]
list:
  links: a.job::attr(href)
  next: [//a/@href, "json:next"]
detail:
  fields:
    remote: {value: true}
schedule: 0 6 * * *
refresh_after: 12h
limits:
  delay: 0.5
"""


def parse(text):
    return parse_task(text, "t.yaml", None)[0]


def problems(text):
    with pytest.raises(TaskFileError) as caught:
        parse(text)
    assert caught.value.exit_code == 2
    return str(caught.value)


def test_a_dump_parses_back():
    task = parse(FULL)
    assert task.seeds[1].json_body == {"page": 1, "all": True, "code": "7"}
    assert task.detail.fields["remote"].value is True
    assert parse(dump_task(task)) == parse(dump_task(task.dump())) == task
    assert "links: a.job::attr(href)" in dump_task(task)
    assert "爬虫" in dump_task(task)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.text("a1e.-:# \n'\"{}*!~\x85\ufffd\u2028😀", max_size=6)
    | st.sampled_from(["no", "null", "<<", "1e3"])
)
def test_any_text_survives_a_dump(text):
    task = Task(name="t", seeds={"url": "example.com", "json": {text: text}})
    assert parse(dump_task(task)) == task


def test_values_stay_as_typed():
    task = parse(
        "name: 007\nobey_robots: no\nsearches:\n  url: example.com\n  form: {q: {q}}\n"
        "  values:\n    q: [no, 007, 1.10, 1e3, 12:30, 2026-01-01, null, True]\nlimits:\n"
    )
    assert (task.name, task.obey_robots, task.searches[0].form) == ("007", False, {"q": "{q}"})
    assert " ".join(task.searches[0].values["q"]) == "no 007 1.10 1e3 12:30 2026-01-01 null True"


@pytest.mark.parametrize("head", ["", "%YAML 1.1\n---\n", "%YAML 1.2\n---\n"])
def test_the_version_of_yaml_changes_no_value(head):
    task = parse(
        f"{head}name:\t08\t# a tab\r\nrender: yes\r\nverify_tls: off\nseeds: [a.example/?q=1]\n"
        "block_text: [a\tb, 1:30, 2026-01-01, no]\nlimits: {max_pages: 10}"
    )
    assert (task.name, task.render, task.verify_tls) == ("08", True, False)
    assert task.seeds == ["https://a.example/?q=1"]
    assert task.block_text == ["a\tb", "1:30", "2026-01-01", "no"]


def test_a_quoted_key_needs_no_space_after_its_colon():
    task = parse('name: a\nseeds: ["url":"https://a.example/", "https://b.example/"]')
    assert task.seed_urls == ["https://a.example/", "https://b.example/"]


def test_pasted_spaces_and_a_mistyped_spider():
    task, warnings = parse_task("name:\xa0a\nspider: Ｊｏｂｓｉｔｅ\nseeds: a.example", "t", None)
    assert task.name == "a"
    assert warnings == ["t:2: spider: not a built-in one; did you mean 'jobsite'?"]


def test_aliases_and_merges():
    task = parse("name: a\nseeds:\n- &a {url: a.example, priority: 2}\n- {<<: *a, url: b.example}")
    assert (task.seeds[1].url, task.seeds[1].priority) == ("https://b.example", 2)
    twice = parse(
        "name: a\nseeds:\n- &a {url: a.example, priority: 2}\n- &b {<<: *a, kind: list}\n"
        "- {<<: [{priority: 3}, *b], <<: {method: HEAD, kind: detail}}\n- *b"
    ).seeds
    assert (twice[2].priority, twice[2].kind, twice[2].method) == (3, "list", "HEAD")
    assert twice[3] == twice[1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("indent", ["  ", "\t", "\u3000"], ids=ascii)
def test_files_as_editors_save_them(tmp_path, encoding, indent):
    path = tmp_path / "t.yaml"
    path.write_bytes(FULL.replace("  ", indent).replace("\n", "\r\n").encode(encoding))
    task, warnings = load_task(path)
    assert task == parse(FULL)
    assert bool(warnings) == (encoding == "gbk")


def test_all_problems_come_at_once():
    text = """\
nmae: acme
seeds:
  - example.com
  - ftp://example.com
  - url: example.com
    metod: POST
order: bsf
delay: 2
limits:
  retries: many
  retries: 2
  max_page: 5
searches:
  url: example.com/{q}
schedule: {cron: 0 6 * * *, timezone: Asia/Beijing}
"""
    assert problems(text).splitlines() == [
        "t.yaml:1: nmae: unknown key; did you mean 'name'?",
        "t.yaml:4: seeds[1]: only http and https URLs are fetched",
        "t.yaml:6: seeds[2].metod: unknown key; did you mean 'method'?",
        "t.yaml:7: order: should be 'bfs' or 'dfs'; did you mean 'bfs'?",
        "t.yaml:8: delay: unknown key here; 'delay' belongs under 'limits'",
        "t.yaml:10: limits.retries: should be a whole number",
        "t.yaml:11: limits.retries: given twice; the first is on line 10",
        "t.yaml:12: limits.max_page: unknown key; did you mean 'max_pages'?",
        "t.yaml:13: searches.values: this key is required",
        "t.yaml:15: schedule.timezone: unknown time zone; did you mean 'Asia/Shanghai'?",
    ]


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# nothing", "t.yaml:1: the file is empty"),
        ("- a", "this is not a task"),
        ("name:\nseeds: a.example", "t.yaml:1: name: this key is required"),
        ("```yaml\n" + HEAD, "remove the ``` lines"),
        (HEAD + "limits:\n\tdelay: 1\n  retries: 2", "4: a tab, where other lines have spaces"),
        ("name: a", "t.yaml:1: seeds: a task needs one of"),
        ("name: a\nstart_urls: [a.example]", "2: start_urls: unknown key; did you mean 'seeds'?"),
        (HEAD + "detail:\n  fields:\n    title: h1[", "t.yaml:5: detail.fields.title: "),
        (HEAD + "render: {page: all}", "3: render.page: unknown key; did you mean 'pages'?"),
        (HEAD + "render: maybe", "3: render: should be true or false, or 'auto', or a mapping"),
        (
            HEAD + "limits:\n  order: dfs",
            "4: limits.order: unknown key here; it belongs at the top",
        ),
        (HEAD + "limits: {delay: -1}", "3: limits.delay: should be greater than or equal to 0"),
        (HEAD + "a: !!python/name:os.getcwd ''", "3: tags are not allowed"),
        (HEAD + "a: &a [*a]", "3: the aliases (*name) expand to too much"),
        ("%YAML 1.7\n---\n" + HEAD, "remove the %YAML line"),
        ("\0".join(HEAD), "1: a character here is not text, as in UTF-16 with no byte order mark"),
        (HEAD + "a: >\t\n  b", "remove the tab"),
        (HEAD + "a: >#b", "only a space and a comment may follow"),
        (HEAD + "a: &a b\n*a: 1", "needs a space before its colon"),
        (HEAD + "a: *b", "3: * names no anchor"),
        (HEAD + "limits: {<<: 1}", "3: << merges only mappings"),
        (HEAD + BOMB, "expand to too much"),
        (HEAD + "a: " + "[" * 5000, "nested more than"),
        (HEAD + "---\nname: b", "4: a second document"),
        (HEAD + "feeds: [https://a.example/{x}]", "3: not valid YAML"),
        (HEAD + "order：dfs\npriority: 2", "full-width colon"),
        (HEAD + "a: \0", "3: a character here is not text"),
        (HEAD + "seed_file: seeds.csv", "3: seed_file: no file can be read from here"),
        (HEAD + "seed_file: {path: a, urls: [b]}", "`urls` can't be given"),
    ],
    ids=lambda value: ascii(value[-25:]),
)
def test_one_problem(text, expected):
    (line,) = problems(text).splitlines()
    assert expected in line


@pytest.mark.parametrize(
    "line",
    [
        "webhook: ftp://me:hunter2@example.com",
        'headers: {Authorization: "hunter2\\nX: 1"}',
        "headers: {Authorization:hunter2}",
        'webhook: "https://me:hunter2@example.com',
        "limits: {password:hunter2}",
        "limits: {password hunter2}",
    ],
)
def test_no_password_is_repeated(line):
    assert "hunter2" not in problems(HEAD + line)


def test_a_missing_file(tmp_path):
    with pytest.raises(TaskFileError, match=r"a\.yaml: can't be read: No such file"):
        load_task(tmp_path / "a.yaml")


def test_the_schema_takes_short_forms_and_refuses_mistakes():
    validator = jsonschema.Draft202012Validator(task_schema())
    validator.check_schema(task_schema())
    good = YAML(typ="safe").load(FULL)
    validator.validate(good | {"seed_file": "a.csv", "feeds": "a.example"})
    for bad in ({"seed": 1}, {"limits": {"concurrency": 0}}, {"limits": {"delay": -1}}):
        assert not validator.is_valid(good | bad)
    assert not validator.is_valid({"name": "a"})


def test_the_published_schema_is_current():
    published = json.loads((DOCS / "task.schema.json").read_text("utf-8"))
    assert published == task_schema(), "run: python -m focuscrawl.taskfile.files"


@pytest.mark.parametrize(
    "model", [Task, Limits, Bloom, Schedule, Seed, Search, IdRange, SeedFile, Site]
)
def test_every_key_is_documented(model):
    page = (DOCS / "task-file.md").read_text("utf-8")
    for name, field in model.model_fields.items():
        if name not in FILE_CONTENT:
            assert field.description
            assert f"`{field.alias or name}`" in page


def test_the_manuals_examples_are_valid(tmp_path):
    (tmp_path / "companies.csv").write_text(
        "Name,Careers page,Sector\nAcme,example.com/jobs,Food\n"
    )
    examples = re.findall(r"```yaml\n(.*?)```", (DOCS / "task-file.md").read_text("utf-8"), re.S)
    assert examples
    for text in examples:
        text = text if "\nname:" in f"\n{text}" else f"name: a\n{text}"
        assert parse_task(text, "example", tmp_path)[1] == []
