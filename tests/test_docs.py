"""Every link in the docs resolves, and so does every page that the code names."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/**/*.md")])
CODE = ("benchmarks", "deploy", "examples", "focuscrawl", "scripts", "tests")
SUFFIXES = (".py", ".html", ".yaml", ".toml", ".conf", ".env", ".service", ".lua")


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    seen = Counter()
    for heading in re.findall(r"(?m)^#+ +(.*)", prose(page)):
        slug = re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")
        yield f"{slug}-{seen[slug]}" if seen[slug] else slug
        seen[slug] += 1


def resolves(link, page):
    path, _, anchor = unquote(link).partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    links = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    assert [link for link in links if "://" not in link and not resolves(link, page)] == []


def test_pages_that_the_code_names_exist():
    named = {
        link
        for folder in CODE
        for file in (ROOT / folder).rglob("*")
        if file.suffix in SUFFIXES
        for link in re.findall(r"\bdocs/[\w.-]+\.md(?:#[\w-]+)?", file.read_text("utf-8", "ignore"))
    }
    assert named
    assert [link for link in named if not resolves(link, ROOT / "README.md")] == []


def test_a_missing_page_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("## A site's `own` API\n\n```sh\n# comment\n```\n")
    assert resolves("#a-sites-own-api", page)
    assert not resolves("#comment", page)
    assert not resolves("other.md", page)
