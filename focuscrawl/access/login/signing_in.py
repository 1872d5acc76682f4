"""Makes one login, by HTTP or in the browser."""

import asyncio
from typing import Any

import msgspec
from scrapy import Request
from scrapy.http import Response

from focuscrawl.access.browser.chromium import NoBrowserError
from focuscrawl.access.browser.rendering import PageRequests, Renderer, side_download
from focuscrawl.access.login import forms
from focuscrawl.access.login.forms import LoginError
from focuscrawl.fetch import redirects, retries
from focuscrawl.fetch.cookies import Cookie, Jar, header_of
from focuscrawl.model.access import Login
from focuscrawl.node.blockers import report_blocker
from focuscrawl.node.visit import Visit

LONGEST_PAUSE = 10.0  # between its requests, which the host's delay sets


class Session(msgspec.Struct):
    """What Redis keeps of a login."""

    cookies: list[Cookie] = []
    storage: list[Any] = []  # the browser's localStorage, by origin
    form_url: str = ""  # where the login's URL led


class SigningIn:
    def __init__(self, renderer: Renderer, visit: Visit, login: Login) -> None:
        self.renderer, self.node, self.visit, self.login = renderer, renderer.node, visit, login
        self.jar = Jar()
        self.sent = False  # the site may have seen the password

    async def __call__(self, fields: dict[str, str]) -> Session:
        """Raises LoginError, or what a download raises."""
        page = await self._follow(Request(self.login.url))
        if page.status >= 400 and page.status not in (401, 403):
            raise LoginError(f"its page answered {retries.status_text(page.status)}")
        if self.login.browser:
            session = await self._in_browser(page, fields)
        else:
            submission = forms.submission(self.login, fields, page)
            forms.check_result(self.login, await self._follow(submission))
            session = Session(self.jar.cookies, form_url=page.url)
        if not (session.cookies or session.storage):
            raise LoginError("the site set no cookie; check the name and password")
        return session

    async def _follow(self, request: Request) -> Response:
        for _ in range(redirects.MAX_REDIRECTS):
            request.meta["dont_obey_robotstxt"] = True  # the user asked for these very pages
            if pairs := self.jar.pairs(request.url):
                request.headers["Cookie"] = header_of(pairs)
            await asyncio.sleep(min(self.visit.lease.delay, LONGEST_PAUSE))
            response = await side_download(self.node, self.visit, request)
            self.sent |= request.method == "POST"
            self.jar.take(response)
            if fault := retries.of_status(response, self.visit.link.retries):
                raise fault
            if (url := redirects.location_of(response)) is None:
                return response
            request = redirects.next_request(request, url, response.status)
            if request.body and not redirects.may_share(response.url, url):
                raise LoginError("the site wants the password sent on to another address")
        raise LoginError("the site redirects in a loop")

    async def _in_browser(self, first: Response, fields: dict[str, str]) -> Session:
        from focuscrawl.access.browser import actions
        from focuscrawl.access.browser.tab import Tab

        renderer = self.renderer
        requests = PageRequests(renderer, self.visit, first.url, obey_robots=False)
        tab = Tab(first, requests, roams=True)

        def check(html: bytes) -> None:
            status = 200 if tab.status == first.status else tab.status
            forms.check_result(self.login, Response(tab.page.url, status=status, body=html))

        timeout = self.visit.task.limits.timeout
        try:
            async with tab.opened(renderer.browser, renderer.user_agent, timeout, self.jar.cookies):
                await actions.send_form(tab, self.login, fields)
                self.sent = True
                await actions.await_login(tab, check, renderer.max_bytes)
                state = await tab.page.context.storage_state()
        except LoginError:
            if requests.fault:  # the site didn't refuse: it failed
                raise requests.fault from None
            raise
        except NoBrowserError as error:
            await report_blocker(self.node, self.visit, str(error))
        return Session(state["cookies"], state["origins"], first.url)
