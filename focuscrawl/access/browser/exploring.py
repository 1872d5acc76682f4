"""Works a page of jobs as a visitor would, with no rules: loads the rest, and opens one job.

It stops at once where the page's own API proves to give the jobs without a browser.
"""

import asyncio
import time
from contextlib import suppress
from typing import NamedTuple

from playwright.async_api import Error as BrowserError

from focuscrawl.access.browser import actions, controls, scripts
from focuscrawl.access.browser.tab import PROBE, Tab, Watched
from focuscrawl.access.phrases import content_type
from focuscrawl.extract.counts import says_more, total_in
from focuscrawl.extract.document import Document
from focuscrawl.extract.drawn import learning, paging, shells
from focuscrawl.extract.drawn.learning import Exchange
from focuscrawl.extract.drawn.trace import Api, Call, Listed, Trace
from focuscrawl.extract.job import site_name
from focuscrawl.extract.ways import Finds, JobPage, read_page
from focuscrawl.model.access import Render
from focuscrawl.model.link import Kind, Link
from focuscrawl.model.secrets import is_secret

MAX_SECONDS = 600  # for all the steps on one page
MAX_APIS = 20
MAX_OPENED = 60  # rows without links that are clicked one by one
PATIENCE = 2.0  # seconds that a page gets to act on a click, or to draw its jobs, once it is quiet

# The browser's own, or of one visit.
_NOT_REPLAYED = ("cookie", "sec-", "priority", "cache-control", "pragma", "if-")


class Content(NamedTuple):
    texts: list[str]
    urls: list[str]
    size: int


class Explorer:
    """`delay` is waited before each step. Without `anonymous`, what the page's requests carry may
    be a user's credentials, so those aren't kept or sent again."""

    def __init__(
        self, tab: Tab, link: Link, render: Render, *, delay: float, anonymous: bool, max_bytes: int
    ) -> None:
        self.tab, self.link, self.render = tab, link, render
        self.delay, self.anonymous, self.max_bytes = delay, anonymous, max_bytes
        self.trace = Trace()
        self.exchanges: list[Exchange] = []
        self.steps = 0
        self._heard = 0  # of the tab's calls
        self._seen: set[str] = set()  # texts and URLs
        self._texts: list[str] = []
        self._urls: list[str] = []
        self._deadline = time.monotonic() + MAX_SECONDS

    async def run(self) -> bytes:
        """The page's last view. `trace` has the rest."""
        await self._look()
        page, finds = self._read()
        if page.is_one_advert:
            return self.html
        if not (self._has_jobs(finds) or finds.listing.no_openings):
            await self._look_for_jobs(page)
            page, finds = self._read()
        if not self._has_jobs(finds):
            return self.html
        has_more = await self._step()
        lists = [await self._tried(api, own) for api, own in self._apis()]
        if not lists or not all(listed.works for listed in lists):
            while has_more:
                has_more = await self._step()
            lists = [Listed(api, [one.text for one in own]) for api, own in self._apis()]
        self.trace.explored, html = not self.trace.lack, self.html
        with suppress(BrowserError):  # the list has been read, whatever becomes of the page now
            if lists:
                await self._learn_jobs(lists, site_name(page.doc))
            elif not self.trace.earlier:
                await self._open_rows()
        self.trace.lists = lists
        return html

    # Looking.

    async def _look(self) -> int:
        """Takes in the page as it is now. Returns how many of its texts and URLs are new."""
        self.content = Content(*await self.tab.page.evaluate(scripts.CONTENT))
        self.html = await self.tab.html(self.max_bytes)
        self.exchanges += self._new_exchanges()
        texts = [text for text in self.content.texts if text not in self._seen]
        urls = [url for url in self.content.urls if url not in self._seen]
        self._texts += texts
        self._urls += urls
        self._seen.update(texts, urls)
        return len(texts) + len(urls)

    def _new_exchanges(self) -> list[Exchange]:
        calls, self._heard = self.tab.calls[self._heard :], len(self.tab.calls)
        found = (
            Exchange.of(call, one.answer.body, content_type(one.answer), self.steps)
            for one in calls
            if (call := self._call_of(one))
        )
        return list(filter(None, found))

    def _call_of(self, watched: Watched) -> Call | None:
        headers = {
            name: value
            for name, value in watched.headers.items()
            if not name.startswith(_NOT_REPLAYED) and (self.anonymous or not is_secret(name))
        }
        try:
            return Call(watched.url, watched.method, headers, watched.body.decode())
        except UnicodeDecodeError:
            return None

    def _read(self) -> tuple[JobPage, Finds]:
        page = JobPage(Document(self.link.url, self.html, "text/html; charset=utf-8"), self.link)
        return page, read_page(page)

    def _apis(self) -> list[tuple[Api, list[Exchange]]]:
        return learning.apis_of(self.exchanges, self.link.url, " ".join(self._texts))[:MAX_APIS]

    def _has_jobs(self, finds: Finds) -> bool:
        return bool(finds.listing.way or self._apis())

    async def _look_for_jobs(self, page: JobPage) -> None:
        """They may be late, further down, or behind a button."""
        if page.about_jobs or shells.is_shell(page.doc):
            await self._act(None)
        if not self._has_jobs(self._read()[1]):
            await self._act(controls.way_in)

    # Acting.

    async def _pause(self) -> None:
        self.tab.step(self.delay + self.render.wait + PATIENCE)
        await asyncio.sleep(self.delay)

    async def _act(
        self, choose: controls.Chooser | None, patience: float = PATIENCE
    ) -> bool | None:
        """Clicks the chosen control, or scrolls. Whether that brought anything; None if there is
        no such control."""
        tab, before = self.tab, self.content
        if choose and (at := choose(await tab.page.evaluate(scripts.CONTROLS))) is None:
            return None
        await self._pause()
        since, self.steps = tab.started, self.steps + 1
        await (
            tab.page.evaluate(scripts.CLICK_CONTROL, at)
            if choose
            else tab.page.evaluate(scripts.SCROLL)
        )
        await actions.settle(tab, self.render.wait, since)
        until, new = time.monotonic() + patience, 0
        while not tab.moved_to:
            new += await self._look()
            # One new text may be a word that says to wait.
            is_sure = new > 1 or self.content.size > before.size + 3
            if is_sure or time.monotonic() > until:
                return is_sure or (new > 0 and self.content.texts != before.texts)
            await actions.settle(tab, self.render.wait, since)
        self.trace.led_to, tab.moved_to = tab.moved_to, None
        return False

    async def _step(self) -> bool:
        """Loads the next part of the list. False once there is none."""
        before, html = self.content, self.html
        size = len(html) + sum(map(len, self.trace.earlier))
        if self.steps >= self.render.max_steps or time.monotonic() > self._deadline:
            self.trace.lack = f"loading more stopped after {self.steps} clicks and scrolls"
        elif size > self.max_bytes // 2:
            self.trace.lack = "loading more stopped at the size limit"
        if self.trace.lack:
            return False
        wanted = str(len(self.trace.earlier) + 2)
        grew = await self._act(lambda found: controls.further(found, wanted))
        grew = grew or await self._act(None, PATIENCE / 2)
        gone = {*before.texts, *before.urls} - {*self.content.texts, *self.content.urls}
        if len(gone) > 2 or gone.intersection(before.urls):
            self.trace.earlier.append(html.decode())
        return bool(grew)

    # The API.

    async def _replay(self, call: Call) -> Exchange | None:
        await self._pause()
        answer = await self.tab.ask(call.url, call.method, call.headers, call.body.encode(), PROBE)
        if answer is None or not 200 <= answer.status < 300:
            return None
        return Exchange.of(call, answer.body, content_type(answer))

    async def _tried(self, api: Api, own: list[Exchange]) -> Listed:
        """Asks as a run without a browser would, and compares with what the page got."""
        # A request that came only after a click is for page 2: the first came with the HTML.
        call = paging.rewound(api.first, api.count) if own[0].step else None
        if call and (first := await self._replay(call)) and first.jobs:
            api.count = len(learning.entries_at(first.value, api.shape))
            api.paging = paging.between(call, first.value, api.count, api.first)
            api.first, own = call, [first, *own]
        listed = Listed(api, [one.text for one in own])

        def names(exchange: Exchange | None) -> set[str]:
            return set(
                learning.names_of(learning.entries_at(exchange and exchange.value, api.shape))
            )

        known, value = names(own[0]), own[0].value
        is_longer = any(names(one) - known for one in own)
        is_longer |= bool(says_more(value, 1)) or (total_in(value) or 0) > api.count
        call = paging.next_call(api.first, api.paging, 1, value) if api.paging else None
        if call and (is_longer or (api.paging and api.count >= api.paging.size)):
            second = await self._replay(call)
            if second and names(second) - known:
                listed.replies.append(second.text)
                listed.works = True
                return listed
            if api.paging and second is None:  # it may refuse a page past the end
                api.paging.size = api.count + 1
        listed.works = not is_longer and bool(names(await self._replay(api.first)) & known)
        return listed

    async def _learn_jobs(self, lists: list[Listed], site: str) -> None:
        """Finds out each job's URL, and where the rest of it is, by opening one."""
        every = []
        for listed in lists:
            api, values = listed.api, [Exchange(listed.api.first, r).value for r in listed.replies]
            jobs = [job for value in values for job in learning.entries_at(value, api.shape)]
            every.append(jobs := learning.open_jobs(jobs))
            api.site = site
            learning.learn_addresses(api, jobs, self._urls)
            api.rest = "list" if learning.is_described(jobs) else "page"
        pooled = [job for jobs in every for job in jobs]
        if not (job := learning.sample_of(pooled, " ".join(self.content.texts))):
            return
        self.tab.roams = True
        url = await self._open(job.title)
        opened, sent = self._new_exchanges(), self.tab.document
        is_plain = url and sent is not self.tab.first and not _is_drawn(sent.url, sent.body)
        for listed, jobs in zip(lists, every, strict=True):
            api = listed.api
            learning.learn_from_sample(api, pooled, job, url, opened)
            if api.rest == "call" and not (api.detail and await self._replay(api.detail)):
                api.rest = "drawn page"
            elif is_plain:
                api.rest = "page"
            elif api.rest != "call" and url:
                is_whole = learning.is_described(jobs, 1) and not opened
                api.rest = "list" if is_whole or learning.is_described(jobs) else "drawn page"

    async def _open(self, title: str) -> str | None:
        """Clicks a job. Returns the URL that it leads to, if that is another."""
        tab, label = self.tab, None
        here, calls = tab.page.url, len(tab.calls)
        for _ in range(2):
            await self._pause()
            since = tab.started
            labels = await tab.page.evaluate(scripts.CLICK_TITLE, [title, label])
            await actions.settle(tab, self.render.wait, since)
            url, tab.moved_to = tab.moved_to or tab.page.url, None
            if url != here and url.startswith("http"):
                return str(url)
            harmless = (text for text in labels or () if controls.opens_job(text))
            if len(tab.calls) > calls or (label := next(harmless, None)) is None:
                break
        return None

    async def _open_rows(self) -> None:
        """Titles without links or texts may each have a page that only a click leads to."""
        drafts = self._read()[1].drafts
        bare = [d for d in drafts if d.key and len(str(d.fields.get("description") or "")) < 200]
        titles = [str(draft.fields["title"]) for draft in bare]
        here = self.tab.page.url
        for title in titles[:MAX_OPENED] if len(set(titles)) == len(titles) else ():
            if time.monotonic() > self._deadline or not (url := await self._open(title)):
                break
            self.trace.opened[title] = url
            if self.tab.page.url != here:
                await self.tab.page.evaluate("history.back()")
                await actions.settle(self.tab, self.render.wait)


def _is_drawn(url: str, body: bytes) -> bool:
    page = JobPage(Document(url, body), Link(url, Kind.DETAIL))
    return not (page.single and page.single.fields.get("description"))
