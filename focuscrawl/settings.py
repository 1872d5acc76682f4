"""The Scrapy project's settings. In another project, the add-on gives them to a FocusSpider."""

from focuscrawl.model import page

BOT_NAME = "focuscrawl"
SPIDER_MODULES = ["focuscrawl.spiders"]
ADDONS = {"focuscrawl.Addon": 0}
ASYNCIO_EVENT_LOOP = "uvloop.Loop"
LOG_LEVEL = "INFO"

USER_AGENT = page.USER_AGENT
ROBOTSTXT_USER_AGENT = page.ROBOTS_AGENT
DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/json,application/xml;q=0.9,*/*;q=0.8"
}
DOWNLOAD_DELAY = 1.0  # for a task that sets none; it holds across the cluster
CONCURRENT_REQUESTS = 64  # of one node, over all its tasks
DOWNLOAD_MAXSIZE = page.MAX_BODY_BYTES
DOWNLOAD_WARNSIZE = 0
DOWNLOAD_TIMEOUT = 60
METAREFRESH_MAXDELAY = 10  # a longer one is a page that reloads, not a redirect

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
    f"{_SCRAPY}.offsite.OffsiteMiddleware": None,
    f"{_SCRAPY}.httpauth.HttpAuthMiddleware": None,
    f"{_SCRAPY}.downloadtimeout.DownloadTimeoutMiddleware": None,
    f"{_SCRAPY}.retry.RetryMiddleware": None,
    f"{_SCRAPY}.stats.DownloaderStats": None,
    # These have stand-ins here.
    f"{_SCRAPY}.redirect.MetaRefreshMiddleware": None,
    f"{_SCRAPY}.redirect.RedirectMiddleware": None,
    f"{_SCRAPY}.cookies.CookiesMiddleware": None,
    f"{_SCRAPY}.httpcompression.HttpCompressionMiddleware": None,
    "focuscrawl.middlewares.TaskHeadersMiddleware": 390,
    "focuscrawl.middlewares.MetaRefreshMiddleware": 580,
    "focuscrawl.middlewares.DecodeMiddleware": 590,
    "focuscrawl.middlewares.RedirectMiddleware": 600,
    "focuscrawl.middlewares.CookiesMiddleware": 700,
}

ITEM_PIPELINES = {
    "focuscrawl.pipelines.PagePipeline": 100,
    "focuscrawl.pipelines.ParsePipeline": 200,
    "focuscrawl.pipelines.CleanPipeline": 300,
    "focuscrawl.pipelines.RecordPipeline": 900,
}
