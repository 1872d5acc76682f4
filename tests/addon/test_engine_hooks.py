"""Each private part of Scrapy that engine_hooks.py uses. A new Scrapy fails here, by name."""

import inspect

import pytest
from scrapy.core.downloader import Downloader
from scrapy.core.downloader.handlers import DownloadHandlers
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager
from scrapy.core.engine import ExecutionEngine as Engine
from scrapy.core.engine import _Slot
from scrapy.core.scraper import Scraper
from scrapy.core.spidermw import SpiderMiddlewareManager
from scrapy.downloadermiddlewares import cookies
from scrapy.pipelines import ItemPipelineManager
from scrapy.utils.reactor import CallLaterOnce

from focuscrawl.engine_hooks import use_bundled_suffix_list

CALLED = {
    _Slot.add_request: ["request"],
    _Slot.remove_request: ["request"],
    CallLaterOnce.schedule: ["delay"],
    Engine._start_scheduled_request: [],
    Scraper.handle_spider_error: ["_failure", "request", "response"],
}
AWAITED = {
    _Slot.close: [],
    DownloaderMiddlewareManager.download_async: ["download_func", "request"],
    DownloadHandlers.download_request_async: ["request"],
    SpiderMiddlewareManager.scrape_response_async: ["scrape_func", "response", "request"],
    Scraper.call_spider_async: ["result", "request"],
    Scraper.start_itemproc_async: ["item", "response"],
    ItemPipelineManager.process_item_async: ["item"],
}
# Where Scrapy sets what the hooks read, or looks up what they replace.
USED = {
    "self._start_scheduled_request()": Engine._start_scheduled_requests,
    "await self._slot.close()": Engine.close_spider_async,
    "self._slot = _Slot(": Engine.open_spider_async,
    "self._start = None": Engine._process_start_next,
    "scheduler.has_pending_requests()": Engine.spider_is_idle,
    "self.closing = Deferred()": _Slot.close,
    "not self.inprogress": _Slot._maybe_fire_closing,
    "self.nextcall": _Slot.__init__,
    "self.scheduler": _Slot.__init__,
    "self.middleware": Downloader.__init__,
    "self.handlers": Downloader.__init__,
    "self.spidermw": Scraper.__init__,
    "self.itemproc": Scraper.__init__,
    "self.concurrent_items": Scraper.__init__,
    "signal=signals.item_error": Scraper.start_itemproc_async,
}


@pytest.mark.parametrize("method", CALLED | AWAITED, ids=lambda method: method.__qualname__)
def test_signature(method):
    assert list(inspect.signature(method).parameters)[1:] == (CALLED | AWAITED)[method]
    assert inspect.iscoroutinefunction(method) == (method in AWAITED)


@pytest.mark.parametrize("code", USED)
def test_use(code):
    assert code in inspect.getsource(USED[code])


def test_the_cookie_middleware_reads_the_suffix_list_through_what_is_replaced(monkeypatch):
    monkeypatch.setattr(cookies, "_split_domain", None)
    use_bundled_suffix_list()
    assert cookies._split_domain.suffix_list_urls == ()
    assert cookies._is_public_domain("co.uk")
    assert not cookies._is_public_domain("example.co.uk")
