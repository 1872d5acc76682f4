"""A run's login in one node: uses the cluster's session, and makes the next when its turn comes."""

import asyncio
import logging
import secrets
from contextlib import suppress
from typing import NoReturn

import msgspec
from scrapy import Request
from scrapy.http import Response

from focuscrawl.access.browser.rendering import PageRequests, Renderer
from focuscrawl.access.login import forms
from focuscrawl.access.login import state as logins
from focuscrawl.access.login.signing_in import Session, SigningIn
from focuscrawl.access.login.state import LoginState
from focuscrawl.fetch import retries
from focuscrawl.fetch.cookies import Jar, joined, pairs_in
from focuscrawl.fetch.errors import LeftOut, NotNow, TryAgain
from focuscrawl.fetch.redirects import location_of
from focuscrawl.model.access import Login
from focuscrawl.model.errors import PageError, UnavailableError
from focuscrawl.model.run import Outcome
from focuscrawl.model.urls import host_of
from focuscrawl.node.blockers import PAUSE_SECONDS, NodeBlocked, with_variables
from focuscrawl.node.visit import Visit

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.2
KEEP_TURN_SECONDS = 2
MAX_CLOSED_PARTS = 1000
BEGAN_WITH = "login"  # in Link.state: the session that a chain of redirects began with
NO_HELP = "no_login_helps"  # likewise: a new login didn't open the page


class Pass:
    """One session, as a node holds it."""

    def __init__(self, state: LoginState) -> None:
        session = msgspec.json.decode(state.session or b"{}", type=Session)
        self.number, self.revision, self.valid = state.number, state.revision, state.valid
        self.jar, self.storage, self.form_url = (
            Jar(session.cookies),
            session.storage,
            session.form_url,
        )
        self.has_served = False

    def encode(self) -> str:
        return msgspec.json.encode(Session(self.jar.cookies, self.storage, self.form_url)).decode()


class RunLogin:
    """While the session works, a page costs no call to Redis."""

    def __init__(self, renderer: Renderer, run: str, login: Login) -> None:
        self.renderer, self.node, self.run, self.login = renderer, renderer.node, run, login
        self._pass: Pass | None = None
        self._lock = asyncio.Lock()
        self._closed_parts: set[str] = set()
        self._token = secrets.token_hex(8)

    async def _ask(self, verb: str, **arguments: object) -> LoginState:
        scripts = self.node.cluster.scripts
        try:
            state = await asyncio.to_thread(logins.ask, scripts, self.run, verb, **arguments)
        except UnavailableError:
            await asyncio.sleep(PAUSE_SECONDS)
            raise NodeBlocked from None
        held = self._pass
        if held and (held.number, held.revision) == (state.number, state.revision):
            held.valid = state.valid
        elif verb != "change" or not held or held.number != state.number:
            self._pass = Pass(state)
        return state

    def _covers(self, held: Pass, url: str) -> bool:
        hosts = [self.login.url, *(origin["origin"] for origin in held.storage)]
        return host_of(url) in map(host_of, hosts) or held.jar.covers(url)

    async def admit(self, visit: Visit, request: Request) -> Pass | None:
        """Give the request its cookies. None if it goes to a host that the login isn't for."""
        if forms.is_logout(request.url) and not visit.link.seed:
            raise LeftOut(Outcome.OUT_OF_SCOPE, "it would end the login")
        held = self._pass
        if held and held.number and not self._covers(held, request.url):
            return None
        if not (held and held.valid):
            async with self._lock:
                await self._obtain(visit)
            raise NodeBlocked  # its send time has passed
        given = pairs_in(request.headers.get(b"Cookie")).items()
        if cookies := joined(held.jar.pairs(request.url), given):
            request.headers[b"Cookie"] = cookies
        return held

    async def _obtain(self, visit: Visit) -> None:
        if self._pass and self._pass.valid:
            return
        state = await self._ask("look")
        if state.refusal and not state.valid:
            self._refuse(visit, state.refusal)
        if state.valid:
            return
        fields = await with_variables(self.node, visit, self.login.fields)
        if self.login.browser:
            await self.renderer.start(visit)
        if (await self._ask("look", token=self._token)).my_turn:
            await self._sign_in(visit, fields)
        else:
            await asyncio.sleep(POLL_SECONDS)

    async def _sign_in(self, visit: Visit, fields: dict[str, str]) -> None:
        attempt = SigningIn(self.renderer, visit, self.login)
        keeper = asyncio.create_task(self._keep_turn())
        try:
            try:
                session = await attempt(fields)
            finally:
                keeper.cancel()
        except (NotNow, asyncio.CancelledError):
            await asyncio.shield(self._ask("yield", token=self._token, why=""))
            raise
        except Exception as error:
            final = isinstance(error, forms.LoginError | LeftOut)
            fault = error if final else retries.of_error(error, visit.link.retries)
            if isinstance(fault, TryAgain):
                await self._ask("yield", token=self._token, why=str(fault) if attempt.sent else "")
                reason = f"the login didn't get through: {fault}"
                raise TryAgain(reason, fault.health, hold=fault.hold, free=fault.free) from None
            logger.error("The login of %s failed: %s", visit.task.name, fault)
            await self._ask("fail", token=self._token, why=str(fault))
            self._refuse(visit, str(fault))
        await self._ask("keep", token=self._token, session=msgspec.json.encode(session).decode())
        logger.info("The task %s has logged in", visit.task.name)

    async def _keep_turn(self) -> None:
        while True:
            await asyncio.sleep(KEEP_TURN_SECONDS)
            with suppress(NodeBlocked):
                await self._ask("look", token=self._token)

    def _refuse(self, visit: Visit, why: str) -> NoReturn:
        visit.ack.warnings.append(reason := f"the login failed: {why}")
        raise PageError(reason)

    # What came back.

    def _is_form(self, held: Pass, url: str) -> bool:
        return any(
            forms.is_same_page(url, form) for form in (self.login.url, held.form_url) if form
        )

    async def review(
        self, held: Pass, revision: int, visit: Visit, response: Response
    ) -> Response | None:
        """None if the answer stands. `revision` is that of the cookies that were sent."""
        link = visit.link
        state = dict(link.state or {})
        used = state.pop(BEGAN_WITH, None) or [held.number, revision]
        state.pop(NO_HELP, None)
        if self._turns_away(held, visit, response):
            restart = await self._renew(visit, *used)
            link.state, link.dont_filter = state or None, True
            return restart
        if location_of(response):
            # The next hop may be the one to the login, so it isn't dropped for having been seen.
            state[BEGAN_WITH], link.dont_filter = used, True
        link.state = state or None
        await self._accept(held, response)
        return None

    def _turns_away(self, held: Pass, visit: Visit, response: Response) -> bool:
        if target := location_of(response):
            return self._is_form(held, target) and not self._is_form(held, response.url)
        if response.status != 401 and not forms.asks_for_login(self.login, response):
            return False
        link = visit.link
        if self._is_form(held, link.url) and not link.seed and not link.redirects:
            raise LeftOut(Outcome.OUT_OF_SCOPE, "it is the login page")
        return True

    async def _renew(self, visit: Visit, number: int, revision: int) -> Response:
        """Of all the pages that one session's end turns away, one leads to a login."""
        page = (visit.link.redirects or [visit.link.url])[0]
        which = page + repr(visit.link.body)
        state = await self._ask("expire", number=number, revision=revision, page=which)
        if state.refusal and not state.valid:
            self._refuse(visit, state.refusal)
        if state.hopeless:
            visit.link.state = (visit.link.state or {}) | {NO_HELP: True}
            raise TryAgain("the site asks for a login even after one")
        if page == visit.link.url:
            raise NodeBlocked
        return Response(visit.link.url, status=302, headers={"Location": page})

    async def _accept(self, held: Pass, response: Response) -> None:
        """The answer wasn't a call to log in."""
        with suppress(NodeBlocked):  # the page is here, whether or not Redis is
            await self._refresh(held, response)
            if not held.has_served and response.status < 300:
                held.has_served = True
                await self._ask("serve", number=held.number)

    async def watch(self, held: Pass, requests: PageRequests, response: Response) -> None:
        """An answer to a page's script. A public page may load members' data."""
        if not self._covers(held, response.url):
            return
        target = location_of(response)
        if response.status == 401 or (target and self._is_form(held, target)):
            requests.turned_away.add(response.url.partition("?")[0])
        else:
            await self._refresh(held, response)

    def may_help(self, visit: Visit, parts: set[str]) -> bool:
        """Whether a new login is worth making for these parts of a page. One that every page
        asks for, and that the account may not have, mustn't cost a login each time."""
        if (visit.link.state or {}).get(NO_HELP):
            if len(self._closed_parts) < MAX_CLOSED_PARTS:
                self._closed_parts |= parts
            return False
        return not parts <= self._closed_parts

    async def _refresh(self, held: Pass, response: Response) -> None:
        if b"Set-Cookie" in response.headers and held.jar.refresh(response):
            state = await self._ask("change", number=held.number, session=held.encode())
            if state.number == held.number:
                held.revision = max(held.revision, state.revision)
