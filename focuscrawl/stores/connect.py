"""Opens the page store that the settings name."""

from pathlib import Path

from focuscrawl.stores.pages import PageStore
from focuscrawl.stores.store import Store

SQLITE_FILE = "pages.sqlite"


def open_pages(mongo_url: str | None, home: Path) -> PageStore:
    """MongoDB if there is a URL, else SQLite in the home. Its format is brought up to date."""
    if mongo_url:
        from focuscrawl.stores.mongo import Mongo

        return Store(Mongo(mongo_url))
    from focuscrawl.stores.sqlite import Sqlite

    return Store(Sqlite(home / SQLITE_FILE))
