"""A task's file keeps its comments and loses its secrets."""

import pytest

from focuscrawl.taskfile.files import parse_task, task_from
from focuscrawl.taskfile.written import as_written
from focuscrawl.web import editing

PLAIN = """\
# Acme, asked for by sales.
name: t
seeds:   # two lists
  - a.test/jobs#/all
  # - https://a.test/old
  - 'https://b.test/'

limits: {delay: 2}  # they asked for it
detail:
  fields:
    title: "h1 #name"   # the token is here
# The end. Password: ask Bob
"""


def task_of(text, folder=None):
    return parse_task(text, "t", folder)[0]


@pytest.mark.parametrize("saved", [PLAIN, "\ufeff" + PLAIN.replace("\n", "\r\n")])
def test_a_file_without_secrets_is_shown_as_it_was_typed(saved):
    assert as_written(task_of(saved), saved) == PLAIN


@pytest.mark.parametrize(
    "secret",
    [
        "headers: {Authorization: Bearer hush123, Accept: text/html}  # why",
        "headers:\n\tX-Token: hush123 # why: hush123 ends in May",
        "headers:\n  X-Token: >-  # why\n    hush123\n  Accept: x",
        "headers:\n  X-Token: &token hush123 # why\n  X-Other-Key: *token",
        "proxies:\n  - user:hush123@proxy.test:1 # why\n  # - http://user:hush456@proxy.test:2",
        "proxies: [http://user:hush123@proxy.test:1]  # why",
        "proxies: proxies.txt  # why",
        "webhook: https://hooks.test/hush123 # why\n# webhook: https://hooks.test/hush456",
        "alerts:\n  - to: json://hush123@alerts.test/x # why",
        "login:\n  url: https://a.test/in # why\n  fields: {pin: hush123}\n  # password: hush4",
        "searches:\n  url: https://a.test/?q={w}&api_key=hush123 # why\n  values: {w: [a]}",
        "# why\n# headers: {Cookie: a=hush1; b=hush2}\n# Authorization: Bearer hush3",
    ],
)
def test_secrets_are_hidden_among_the_comments_and_survive_a_save(secret, tmp_path):
    (tmp_path / "proxies.txt").write_text("http://user:hush123@proxy.test:1\n")
    text = f"# top\nname: t\nseeds: [https://a.test/]\n{secret}\n# end\n"
    task = task_of(text, tmp_path)
    shown = as_written(task, text)
    assert "hush" not in shown and "# why" in shown
    assert shown.startswith("# top\nname: t\nseeds: [https://a.test/]\n")
    assert shown.endswith("# end\n")
    assert editing.read(shown, task)[0].dump() == task.dump()
    assert as_written(task, shown) == shown


def test_an_older_text_is_brought_up_to_date_and_keeps_every_comment():
    data = task_of(PLAIN).dump(slim=True) | {"seeds": ["https://c.test/"], "priority": 3}
    del data["limits"]
    task = task_from(data, "t")
    shown = as_written(task, PLAIN)
    assert task_of(shown).dump() == task.dump()
    assert '    title: "h1 #name"   # the token is here\n' in shown
    for comment in ("# Acme", "# two lists", "# - https://a.test/old", "# they asked", "# The end"):
        assert shown.count(comment) == 1

    shown = as_written(task, '# JSON\n{"name": "t", "seeds": ["https://a.test/"]}')
    assert shown.startswith("# JSON\n") and task_of(shown).dump() == task.dump()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("salry", "salary"), ("titel", "title"), ("Location", "location"), ("department", None),
     ("salary_note", None), ("duration", None), ("city", None), ("vacation", None), ("url", None)],
)  # fmt: skip
def test_a_mistyped_field_gets_a_hint(typed, meant):
    text = f"name: t\nseeds: [https://a.test/]\ndetail:\n  fields:\n    {typed}: .x"
    hints = [(w[:4], w.rpartition(" ")[2]) for w in parse_task(text, "t", None)[1]]
    assert hints == ([("t:5:", f"{meant!r}?")] if meant else [])
    assert parse_task(text + "\nspider: website", "t", None)[1] == []
