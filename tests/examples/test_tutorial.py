"""The tutorial, its practice sites and the page of commands say what the product does."""

import json
import re
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import pytest
import typer

from focuscrawl.cli.app import app
from focuscrawl.demo.board.employer_sites import employers
from focuscrawl.demo.board.employers import Employers, serve
from focuscrawl.demo.practice import Chat
from focuscrawl.taskfile.files import load_task

ROOT = Path(__file__).parents[2]


def blocks(page):
    """Its code blocks, without their comments."""
    found = re.findall(r"```(\w*)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    return [(kind, re.sub(r" +# .*", "", code)) for kind, code in found]


@pytest.mark.parametrize("page", ["README", "docs/tutorial"])
def test_the_chinese_page_has_the_same_commands(page):
    assert blocks(f"{page}.zh.md") == blocks(f"{page}.md") != []


def test_the_tutorials_task_is_the_example_that_is_crawled(tmp_path):
    with Employers() as sites:
        sites.write_spreadsheet(tmp_path / "employers.xlsx")
    (tmp_path / "task.yaml").write_text(dict(blocks("docs/tutorial.md"))["yaml"])
    task, _ = load_task(tmp_path / "task.yaml")
    example, _ = load_task(ROOT / "examples" / "employers.yaml")
    assert task.seed_file.urls == list(sites.sites)
    assert task.dump() | {"seed_file": None} == example.dump() | {"seed_file": None}


def test_a_users_own_spreadsheet_is_not_replaced(tmp_path):
    (own := tmp_path / "employers.xlsx").write_text("mine")
    with pytest.raises(FileExistsError):
        Employers().write_spreadsheet(own)
    assert own.read_text() == "mine"


def test_the_next_day_differs_as_the_tutorial_shows():
    before, after = (
        {(job.title, job.pay) for each in employers(next_day) for job in each.openings}
        for next_day in (False, True)
    )
    shown = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    assert set(re.findall(r'^(?:new|changed),(.*),"(.*)"', shown, re.MULTILINE)) == after - before
    assert dict(before).keys() - dict(after).keys() == {"Customs Clerk"}


def test_the_chat_prints_an_alert(capsys):
    with ExitStack() as stack:
        url = f"http://127.0.0.1:{serve(Chat, 0, stack)}/"
        sent = json.dumps({"title": "1 new job", "message": "Baker"}).encode()
        urllib.request.urlopen(url, sent, timeout=30).close()
    assert capsys.readouterr().out == "\n1 new job\n\nBaker\n"


def commands(group, *names):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, name)
        else:
            yield " ".join([*names, name]), command


def test_every_command_and_option_is_on_the_page_of_commands():
    page = (ROOT / "docs" / "commands.md").read_text("utf-8")
    for name, command in commands(typer.main.get_command(app)):
        usage = " ".join(re.findall(rf"`{name}(?: [^`]*)?`", page))
        assert usage, name
        for option in (each for each in command.params if each.param_type_name == "option"):
            assert set(option.opts) & set(re.findall(r"-[\w-]+", usage)), (name, option.opts)
