"""Reads a site's login pages: fills in the form, and tells when a page wants a login."""

import re
from urllib.parse import parse_qsl, urlencode, urlsplit

from form2request import form2request
from parsel import Selector
from scrapy import Request
from scrapy.http import Response

from focuscrawl.access.phrases import content_type, find_phrase, text_of
from focuscrawl.model.access import Login, is_selector
from focuscrawl.model.charset import browser_charset
from focuscrawl.model.errors import FocusError
from focuscrawl.model.urls import host_of, query_codec, resolve

_LOGOUT = re.compile(r"[/=?](log|sign)[-_]?(out|off)(\.\w+)?/?($|[?&;#])", re.IGNORECASE)
_PASSWORD_INPUT = re.compile(rb"type\s*=\s*[\"']?password", re.IGNORECASE)
_TRY_BROWSER = "if a script makes or sends it, set `browser: true`"


class LoginError(FocusError):
    """Trying again won't help."""


def is_logout(url: str) -> bool:
    parts = urlsplit(url)
    return bool(_LOGOUT.search(f"{parts.path}?{parts.query}"))


def is_same_page(url: str, login_url: str) -> bool:
    """Whatever page the site says that it will go back to."""
    one, login = urlsplit(url), urlsplit(login_url)
    needed = {pair for pair in parse_qsl(login.query) if not pair[1].startswith(("/", "http"))}
    return (
        host_of(url) == host_of(login_url)
        and one.path.partition(";")[0].rstrip("/") == login.path.partition(";")[0].rstrip("/")
        and needed <= set(parse_qsl(one.query))
        and (not login.fragment.startswith(("/", "!")) or one.fragment.startswith(login.fragment))
    )


def _page(response: Response) -> Selector:
    return Selector(text=text_of(response) or " ", type="html", base_url=response.url)


def _has_field(within: Selector, field: str) -> bool:
    if is_selector(field):
        return bool(within.css(field))
    return bool(within.xpath(".//*[@name=$name]", name=field))


def asks_for_login(login: Login, response: Response) -> bool:
    """By the task's own marks. Without any, by the login's fields being on the page."""
    if login.logged_out or login.logged_out_text:
        marked = login.logged_out and _page(response).css(login.logged_out)
        return bool(marked or find_phrase(login.logged_out_text, response))
    if not _PASSWORD_INPUT.search(response.body):
        return False
    page = _page(response)
    if login.logged_in and page.css(login.logged_in):
        return False
    return all(_has_field(page, field) for field in login.fields)


def check_result(login: Login, response: Response) -> None:
    """Of the page that the form led to."""
    if response.status >= 400:
        raise LoginError(f"the site answered HTTP {response.status}; check the name and password")
    if login.logged_in:
        if not _page(response).css(login.logged_in):
            raise LoginError(f"the next page has no {login.logged_in}; check the name and password")
    elif asks_for_login(login, response):
        raise LoginError("the site asked for a login again; check the name and password")


def submission(login: Login, fields: dict[str, str], response: Response) -> Request:
    """The request that sends the page's form, with its hidden fields and ours."""
    page = _page(response)
    forms = [form for form in page.css(login.form or "form") if form.root.tag == "form"]
    # Of equals the smallest: a form for signing up has the same fields, and more.
    ranked = [
        (-sum(_has_field(form, field) for field in fields), len(form.css("input")), place)
        for place, form in enumerate(forms)
    ]
    if not ranked or not (min(ranked)[0] or login.form):
        wanted = login.form or f"with the fields {', '.join(fields)}"
        raise LoginError(f"the page has no form {wanted}; {_TRY_BROWSER}")
    form = forms[min(ranked)[2]]
    if base := resolve(response.url, page.css("base::attr(href)").get("")):
        form.root.getroottree().docinfo.URL = base
    button = None
    if login.submit and (button := next((b.root for b in form.css(login.submit)), None)) is None:
        raise LoginError(f"the form has no {login.submit}")
    try:
        filled = form2request(
            form, fields, click=button, enctype="application/x-www-form-urlencoded"
        )
    except (ValueError, NotImplementedError):
        raise LoginError(f"the form can't be sent over HTTP; {_TRY_BROWSER}") from None
    if filled.method != "POST" or not (url := resolve(response.url, filled.url)):
        # By GET, the password would be in a URL, and so in logs.
        raise LoginError(f"the form isn't sent by POST; {_TRY_BROWSER}")
    if response.url.startswith("https:") and not url.startswith("https:"):
        raise LoginError("the form would send the password without TLS")
    pairs = parse_qsl(filled.body.decode(), keep_blank_values=True)
    charset = browser_charset(response.body, content_type(response), response.url)
    body = urlencode(pairs, encoding=query_codec(charset), errors="xmlcharrefreplace")
    parts = urlsplit(response.url)
    origin = f"{parts.scheme}://{parts.netloc}"
    headers = dict(filled.headers) | {"Referer": response.url, "Origin": origin}
    return Request(url, None, "POST", headers, body, meta={"verbatim_url": True})
