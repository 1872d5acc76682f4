"""The ledger: tasks, sources, runs and their history, in MySQL or SQLite through the same code."""

from pathlib import Path

from focuscrawl.stores.ledger.database import Database
from focuscrawl.stores.ledger.history import History
from focuscrawl.stores.ledger.owner import OwnerTable
from focuscrawl.stores.ledger.pushes import PushTable
from focuscrawl.stores.ledger.runs import RunTable
from focuscrawl.stores.ledger.sources import SourceTable
from focuscrawl.stores.ledger.tasks import TaskTable


class Ledger:
    """Blocking and thread-safe. A server's trouble is an UnavailableError."""

    def __init__(self, mysql_url: str | None, home: Path) -> None:
        self.database = Database(mysql_url, home)
        self.tasks = TaskTable(self.database)
        self.runs = RunTable(self.database)
        self.pushes = PushTable(self.database)
        self.sources = SourceTable(self.database)
        self.owner = OwnerTable(self.database)
        self.history = History(self.database)

    def close(self) -> None:
        self.database.engine.dispose()
