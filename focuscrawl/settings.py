"""The Scrapy project's settings. In another project, the add-on gives them to a FocusSpider."""

from focuscrawl.model import page
from focuscrawl.node.capacity import DefaultLimit

BOT_NAME = "focuscrawl"
SPIDER_MODULES = ["focuscrawl.spiders"]
ADDONS = {"focuscrawl.Addon": 0}
ASYNCIO_EVENT_LOOP = "uvloop.Loop"
LOG_LEVEL = "INFO"

USER_AGENT = page.USER_AGENT
ROBOTSTXT_USER_AGENT = page.ROBOTS_AGENT
DEFAULT_REQUEST_HEADERS = {"Accept": page.ACCEPT}
REFERRER_POLICY = "strict-origin-when-cross-origin"  # as in browsers
URLLENGTH_LIMIT = 0  # the node has its own, and reports what it leaves out
DOWNLOAD_DELAY = 1.0  # for a task that sets none; it holds across the cluster
CONCURRENT_REQUESTS = DefaultLimit(64)  # of one node, over all its tasks
DOWNLOAD_MAXSIZE = page.MAX_BODY_BYTES
DOWNLOAD_WARNSIZE = 0
DOWNLOAD_TIMEOUT = 60

DOWNLOAD_HANDLERS = {
    "http": "focuscrawl.handlers.DownloadHandler",
    "https": "focuscrawl.handlers.DownloadHandler",
    "data": None,
    "file": None,
    "ftp": None,
    "s3": None,
}

_SCRAPY = "scrapy.downloadermiddlewares"
DOWNLOADER_MIDDLEWARES = {
    # The frontier and the task do these jobs, for the whole cluster.
    f"{_SCRAPY}.httpauth.HttpAuthMiddleware": None,
    f"{_SCRAPY}.downloadtimeout.DownloadTimeoutMiddleware": None,
    f"{_SCRAPY}.retry.RetryMiddleware": None,
    # These have stand-ins here.
    f"{_SCRAPY}.redirect.MetaRefreshMiddleware": None,
    f"{_SCRAPY}.redirect.RedirectMiddleware": None,
    f"{_SCRAPY}.cookies.CookiesMiddleware": None,
    f"{_SCRAPY}.httpcompression.HttpCompressionMiddleware": None,
    "focuscrawl.middlewares.TaskHeadersMiddleware": 390,
    "focuscrawl.middlewares.DecodeMiddleware": 590,
    "focuscrawl.middlewares.RedirectMiddleware": 580,
    "focuscrawl.middlewares.CookiesMiddleware": 700,
}

ITEM_PIPELINES = {
    "focuscrawl.pipelines.CleanPipeline": 300,
    "focuscrawl.pipelines.RecordPipeline": 900,
}
