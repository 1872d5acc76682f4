"""The parts that need no node: the task file, cookies, forms and the choice of proxies."""

import pytest
from scrapy.http import Response

from focuscrawl.access.login import forms
from focuscrawl.access.proxies.health import Change
from focuscrawl.access.proxies.pool import Pool
from focuscrawl.fetch.cookies import Jar
from focuscrawl.model.access import Login
from focuscrawl.model.proxies import Proxy, proxy_from
from focuscrawl.model.secrets import masked
from focuscrawl.model.task import Task
from focuscrawl.model.variables import VariableError, expand
from focuscrawl.taskfile.files import TaskFileError, parse_task

HEAD = "name: t\nseeds: [https://example.com/]\n"
LOGIN = Login(url="https://example.com/login", fields={"user": "", "pw": ""})


def task_of(text, folder=None):
    return parse_task(HEAD + text, "t.yaml", folder)[0]


@pytest.mark.parametrize(
    ("written", "proxy"),
    [
        ("10.0.0.1:3128", ("http", "10.0.0.1", 3128, "", "")),
        ("SOCKS5H://Tor.example:9050/", ("socks5", "tor.example", 9050, "", "")),
        ("https://[::1]", ("https", "::1", 443, "", "")),
        ("me:hun ter@2/#@p.example:80", ("http", "p.example", 80, "me", "hun ter@2/#")),
        ("p.example:80:me:hun:ter@2", ("http", "p.example", 80, "me", "hun:ter@2")),
        ("socks5://me:${SECRET}@p.example:1", ("socks5", "p.example", 1, "me", "hun%41@ter")),
        ("${WHOLE}", ("socks5", "p.example", 2, "me", "hunter")),
    ],
)
def test_proxies_as_people_write_them(written, proxy, monkeypatch):
    monkeypatch.setenv("SECRET", "hun%41@ter\n")
    monkeypatch.setenv("WHOLE", "socks5://me:hunter@p.example:2")
    task = task_of(f"proxies: ['{written}']")
    assert proxy_from(task.proxies[0]) == proxy
    assert Task.model_validate(task.dump()) == task
    assert "hun" not in f"{masked(task.dump())} {proxy_from(task.proxies[0])}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_proxy_file_is_read_into_the_task(tmp_path, encoding):
    text = "# 我们的代理\r\n\r\n 10.0.0.1:80 # fast\r\nsocks5://a:b#c@10.0.0.2:1080\r\n10.0.0.1:80"
    (tmp_path / "list.txt").write_bytes(text.encode(encoding))
    task = task_of("proxies: list.txt", tmp_path)
    assert task.proxies == ["http://10.0.0.1:80", "socks5://a:b#c@10.0.0.2:1080"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("proxies: none.txt", "the file none.txt can't be read"),
        ("proxies: empty.txt", "lists no proxy"),
        ("proxies: bad.txt", "bad.txt, line 2: a proxy is written as"),
        ("proxies: ['socks4://me:hunter@p:1']", "scheme is http, https or socks5"),
        ("proxies: ['me:hunter@p:99999']", "port is from 1 to 65535"),
        ("proxies: ['${FOCUSCRAWL_REDIS_URL}']", "a task may not read"),
        ("headers: {X: 'a ${FOCUSCRAWL_AGENT_TOKEN}'}", "a task may not read"),
        ("login: {url: 'http://a.example', fields: {a: '${MYSQL_URL}'}}", "a task may not read"),
        ("login: {url: 'http://a.example', fields: {'#a': b}}", "needs `browser: true`"),
        ("login: {url: 'http://a.example'}", "login.fields: this key is required"),
        ("render: {click: 'a::text'}", "render.click: should be a CSS selector of an element"),
        ("block_text: ' '", "should not be empty"),
        ("render: true\nfetch_by: agents", "4: fetch_by: agents make plain downloads only"),
        ("proxies: p:1\nfetch_by: agents", "without `proxies`"),
    ],
)
def test_what_is_wrong_is_named(tmp_path, text, words):
    (tmp_path / "empty.txt").write_text("# none\n")
    (tmp_path / "bad.txt").write_text("p:1\nme:hunter\n")
    with pytest.raises(TaskFileError) as caught:
        task_of(text, tmp_path)
    assert words in str(caught.value)
    assert "hunter" not in str(caught.value)


def test_no_file_is_read_without_a_folder(tmp_path):
    (tmp_path / "list.txt").write_text("p:1")
    with pytest.raises(TaskFileError, match="no file can be read from here"):
        task_of(f"proxies: {tmp_path / 'list.txt'}")


def test_a_logins_fields_are_all_hidden():
    task = task_of("login: {url: 'http://a.example', fields: {pin: hunter, user: '${USER}'}}")
    assert masked(task.dump())["login"]["fields"] == {"pin": "***", "user": "${USER}"}


def test_a_node_refuses_its_own_settings_and_line_breaks(monkeypatch):
    monkeypatch.setenv("FOCUSCRAWL_WEB_TOKEN", "a")
    monkeypatch.setenv("TWO_LINES", "a\r\nX-Other: b")
    for name in ("FOCUSCRAWL_WEB_TOKEN", "TWO_LINES"):
        with pytest.raises(VariableError, match=name):
            expand(f"${{{name}}}")


@pytest.mark.parametrize(
    ("url", "names"),
    [
        ("https://www.example.com/app/x", "deep own wide safe"),
        ("http://www.example.com/application", "own wide"),
        ("https://jobs.example.com/", "wide"),
        ("https://sub.www.example.com/", "wide"),
        ("https://notexample.com/", ""),
        ("https://other.com/", ""),
    ],
)
def test_cookies_go_only_where_they_belong(url, names):
    cookies = [
        "own=1; Path=/",
        "wide=1; Domain=example.com; Path=/",
        "safe=1; Secure; Path=/",
        "deep=1",
        "theirs=1; Domain=other.com; Path=/",
        "all=1; Domain=com; Path=/never",
        "old=1; Path=/; Expires=Thu, 01 Jan 2015 00:00:00 GMT",
        "ended=1; Path=/; Max-Age=0",
    ]
    jar = Jar()
    jar.take(Response("https://www.example.com/app/login", headers={"Set-Cookie": cookies}))
    assert [name for name, _ in jar.pairs(url)] == names.split()


def test_the_login_form_is_chosen_and_sent_in_the_pages_charset():
    page = """<meta charset="gbk"><base href="/v2/">
        <form method="post" action="join"><input name="user"><input name="pw"><input name="mail">
        <input name="again"></form>
        <form method="post" action="enter"><input name="user"><input name="pw">
        <input type="checkbox" name="stay" checked></form>"""
    response = Response(LOGIN.url, body=page.encode())
    request = forms.submission(LOGIN, {"user": "张", "pw": "a&b"}, response)
    assert request.url == "https://example.com/v2/enter"
    assert request.body == b"stay=on&user=%D5%C5&pw=a%26b"


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("", "no form with the fields user, pw"),
        ("<form><input name=pw></form>", "isn't sent by POST"),
        ("<form method=post action='http://example.com'><input name=pw></form>", "without TLS"),
    ],
)
def test_a_form_that_cannot_be_used(page, words):
    with pytest.raises(forms.LoginError, match=words):
        forms.submission(LOGIN, LOGIN.fields, Response(LOGIN.url, body=page.encode()))


def test_which_urls_are_the_login_and_the_logout():
    login = "https://example.com/index.php?do=login&next=/home"
    assert forms.is_same_page("https://example.com/index.php?next=/job/1&do=login", login)
    assert not forms.is_same_page("https://example.com/index.php?do=job", login)
    assert all(forms.is_logout(f"https://a.example/{p}") for p in ("sign_out", "i?do=logout&t=1"))
    assert not forms.is_logout("https://a.example/jobs/sign-off-manager")


def pool_of(count):
    return Pool([Proxy("http", "p", port) for port in range(1, count + 1)], 10, 25)


def test_a_retired_proxy_rests_longer_each_time_and_is_probed_first():
    pool, name, rests = pool_of(1), "http://p:1", []
    pool.retire(name, "it hangs")
    for _ in range(3):
        rests += [news.rest for news in pool.take_news()]
        assert (pool.rested(), pool.pick("h", "u")) == (set(), None)
        pool.proxies[name].next_check = 0
        assert (pool.rested(), pool.pick("h", "u")) == ({name}, None)
        pool.probed(name, "it hangs")
    assert rests == [10_000, 20_000, 25_000]


def test_another_nodes_finding_is_taken_over():
    pool = pool_of(2)
    pool.apply_changes([Change("http://p:1", "dead", 1, 60, "it hangs")])
    assert {pool.pick("h", "u") for _ in range(30)} == {"http://p:2"}


def test_a_site_is_blamed_once_the_other_proxies_have_failed_too():
    pool = pool_of(4)
    assert [pool.note_failure(pool.pick("h", "u"), "h", "u") for _ in range(5)] == [True] * 3 + [
        False
    ] * 2
    pool.worked("http://p:1", "h", "u")
    assert (pool.dead, sum(news.failures for news in pool.take_news())) == (set(), 0)
