"""The monitor as an operator uses it, in Chromium."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright

from focuscrawl.demo.board import TASK_RULES
from focuscrawl.manager import control
from tests.support.monitor import MARKUP, SCRIPT_URL, monitor
from tests.support.servers import chromium
from tests.support.waiting import wait_for

PATIENCE_MS = 120_000

# The texts whose contrast with what lies behind them is below WCAG's 4.5.
FAINT = """() => {
  const parts = (color) => color.match(/[\\d.]+/g).map(Number);
  const light = (color) => parts(color).slice(0, 3).map((v) => v / 255)
    .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4))
    .reduce((sum, v, n) => sum + v * [0.2126, 0.7152, 0.0722][n], 0.05);
  const behind = (e) => {
    const color = getComputedStyle(e).backgroundColor;
    return (parts(color)[3] ?? 1) === 1 ? color : behind(e.parentElement);
  };
  return [...document.querySelectorAll("body *")].filter((e) => {
    if (![...e.childNodes].some((n) => n.nodeType === 3 && n.nodeValue.trim())) return false;
    const ratio = light(getComputedStyle(e).color) / light(behind(e));
    return Math.max(ratio, 1 / ratio) < 4.5;
  }).map((e) => e.textContent);
}"""


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    path = chromium()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def open_page(browser, world):
    """Fails the test if a script throws, the policy blocks something or another host is asked."""
    contexts, faults = [], []

    def opener(path, client=world.client, **options):
        contexts.append(browser.new_context(base_url=str(client.base_url), **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda asked: "//127.0.0.1:" in asked.url or faults.append(asked.url))
        page.goto(path)
        return page

    yield opener
    for context in contexts:
        context.close()
    assert faults == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_faults_cause_is_one_key_press_from_the_overview(open_page, world):
    page = open_page("/")
    expect(page.locator("h1")).to_contain_text("attention")
    button(page, "Live").wait_for()
    for _ in range(12):
        page.keyboard.press("Tab")
        if "2 of 4 pages failed" in page.locator(":focus").inner_text():
            break
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    page.keyboard.press("Enter")
    for said in ("HTTP 403 Forbidden", world.site.url("/job/2"), world.site.url("/job/3")):
        expect(page.locator("#failures:target")).to_contain_text(said)
    assert page.locator("#curves path.line").count() == 4


def test_a_live_run_keeps_focus_scroll_and_typing_and_obeys_its_buttons(open_page, world, board):
    farm = world.farm
    farm.start("live", seeds=[board(jobs=1000).url], limits={"delay": 0.25}, **TASK_RULES)
    page = open_page("/tasks/live", viewport={"width": 400, "height": 400})
    pages = page.locator(".tile.pages strong")
    button(page, "Pause").focus()
    page.evaluate("window.kept = document.activeElement; scrollTo(0, 60)")
    expect(pages).not_to_have_text(pages.inner_text())
    assert page.evaluate("[kept === document.activeElement, scrollY]") == [True, 60]
    # No live page has a field today, so one is put into both sides of a patch.
    assert page.evaluate("""() => {
      const [old, fresh] = [1, 2].map((n) => Object.assign(document.createElement("div"),
        {innerHTML: `${"<p>new</p>".repeat(n)}<input value="${n}">`}));
      old.lastChild.value = "typed";
      patchChildren(old, fresh);
      return [old.children.length, old.lastChild.value];
    }""") == [3, "typed"]

    page.keyboard.press("Enter")
    expect(page.locator("#heading .state")).to_have_text("Paused")
    assert farm.status("live")["state"] == "paused"
    control.resume(farm.cluster, "live")
    page.once("dialog", lambda dialog: dialog.dismiss())
    expect(button(page, "Pause")).to_be_visible()
    button(page, "Stop").click()
    assert farm.status("live")["state"] == "running"
    page.once("dialog", lambda dialog: dialog.accept())
    button(page, "Stop").click()
    expect(page.locator("#heading .state")).to_have_text("Stopped")

    page.route("**/tasks/live", lambda route: route.abort())
    expect(page.locator("#stale")).to_contain_text("Not up to date")


def test_without_script_a_task_is_added_previewed_run_and_retried(open_page, world, board):
    site = board(jobs=5)
    page = open_page("/new", java_script_enabled=False)
    text = f"name: 招聘\nseeds: [{site.url}]\nlimits: {{delya: 0}}"
    page.get_by_label("Task file").fill(text)
    button(page, "Add the task").click()
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"Line 3.*'delay'", re.S))
    expect(page.get_by_label("Task file")).to_have_value(text)

    page.get_by_label("Task file").fill(text.replace("delya", "delay"))
    page.get_by_label("The page's URL").fill(site.truth()[0]["url"])
    page.keyboard.press("Enter")
    expect(page.locator("#preview")).to_contain_text(site.truth()[0]["title"])
    assert not world.farm.cluster.ledger.tasks.entries("招聘")
    button(page, "Add the task").click()
    button(page, "Start").click()
    assert world.farm.wait("招聘")["records"] == 5
    page.reload()
    button(page, "Retry HTTP 404 Not Found").click()
    expect(page.locator("main")).to_contain_text("1 page queued again")
    wait_for(lambda: sum(hit.path == "/job/5" for hit in site.hits) == 2, 60)


def test_records_are_paged_searched_and_exported(open_page, world):
    truth = world.board.truth()
    page = open_page("/tasks/acme/records")
    rows = page.locator("tbody tr")
    expect(page.locator("#records h2")).to_have_text(f"{len(truth)} records")
    page.get_by_text("Next page").click()
    expect(rows).to_have_count(len(truth) - 50)
    page.get_by_label("Search").fill("北京")
    page.keyboard.press("Enter")
    found = sum(job["location"] == "北京" for job in truth)
    expect(rows).to_have_count(found)
    with page.expect_download() as download:
        page.get_by_text("JSON Lines").click()
    assert len(download.value.path().read_bytes().splitlines()) == found

    page.get_by_role("link", name="Clear").click()
    page.get_by_role("link", name="Changes").click()
    expect(rows).to_have_count(sum(world.changed.values()))
    rows.filter(has_text="Changed").first.get_by_role("link").click()
    expect(page.locator("#history ins").first).to_be_visible()
    expect(page.locator("#source pre")).to_contain_text("<html")


def test_crawled_markup_and_script_urls_stay_text(open_page, world):
    [record] = world.farm.records("odd")
    # Escaping must do it alone, without the policy behind it.
    page = open_page(f"/tasks/odd/records/{record['id']}", bypass_csp=True)
    expect(page.locator("#record")).to_contain_text(SCRIPT_URL)
    expect(page.locator("#source pre")).to_contain_text(f"</pre>{MARKUP}")
    inert = "main :is(script, img, iframe, [onerror], [href^=javascript])"
    assert page.locator(inert).count() == 0
    page.get_by_text("Try rules on it").click()
    button(page, "Preview").click()
    expect(page.locator("#preview")).to_contain_text(SCRIPT_URL)
    assert page.locator(inert).count() == 0
    page.goto(f'/tasks/odd/records?q=">{MARKUP}&where={MARKUP}')
    expect(page.get_by_role("alert")).to_contain_text("<script>")
    assert page.locator(inert).count() == 0 and page.title() != "ran"


def test_signing_in_does_not_let_another_sites_form_through(open_page, world, site):
    with monitor(world.farm.cluster, token="a-long-token") as client:
        page = open_page("/tasks/acme/records", client)
        page.get_by_label("Token").fill("a-long-token")
        page.keyboard.press("Enter")
        expect(page.locator("#records")).to_be_visible()
        flag = world.farm.status("acme")["flag"]
        target = client.base_url.join("/tasks/acme/start")
        site.route("/", f'<form method="post" action="{target}"><button>Go</button></form>')
        page.goto(site.url())
        button(page, "Go").click()
        expect(page.locator("body")).to_contain_text("another site")
        assert world.farm.status("acme")["flag"] == flag


def test_every_page_fits_a_phone_and_is_legible_in_both_themes(open_page, world):
    record, flag = world.farm.records("acme")[0], world.farm.status("acme")["flag"]
    parts = ("", "/records", f"/records/{record['id']}", "/changes", "/charts", "/runs", "/edit")
    page = open_page("/", viewport={"width": 360, "height": 700})
    for path in ("/", *(f"/tasks/acme{p}" for p in (*parts, "/urls", f"/runs/{flag}/failures"))):
        assert page.goto(path).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        grounds = set()
        for theme in ("light", "dark"):
            page.emulate_media(color_scheme=theme)
            assert page.evaluate(FAINT) == [], (path, theme)
            grounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(grounds) == 2
