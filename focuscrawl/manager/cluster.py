"""One process's connections to the cluster's servers, each opened when first needed."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from focuscrawl.frontier.keys import key
from focuscrawl.loops import report
from focuscrawl.model.config import Config
from focuscrawl.model.errors import FocusError, InputError, UnavailableError
from focuscrawl.model.traits import BUILT_IN

if TYPE_CHECKING:
    from focuscrawl.frontier.members import Members
    from focuscrawl.frontier.runs import Runs
    from focuscrawl.frontier.scripts import Scripts
    from focuscrawl.local.embedded import EmbeddedRedis
    from focuscrawl.model.task import Task
    from focuscrawl.stores.ledger import Ledger
    from focuscrawl.stores.ledger.tasks import TaskEntry
    from focuscrawl.stores.pages import PageStore

BUILTIN_SPIDERS = tuple(BUILT_IN)
CLOCK_SECONDS = 5

T = TypeVar("T")


def wall_clock() -> int:
    return int(time.time() * 1000)


class Cluster:
    """A configured server that can't be reached is an error, never a fall back to embedded."""

    def __init__(self, config: Config, redis_params: dict[str, Any] | None = None) -> None:
        """`redis_params` are redis-py's. With a `host` or `port` in them, Redis is configured."""
        self.config = config
        self.embedded: EmbeddedRedis | None = None
        self._redis_params = redis_params or {}
        self._open: dict[str, object] = {}
        self._locks = {name: threading.Lock() for name in ("redis", "ledger", "pages")}
        self._closing = ExitStack()
        self._clock = (float("-inf"), 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closing.close()

    def _once(self, name: str, make: Callable[[], T]) -> T:
        if name not in self._open:
            with self._locks[name]:
                if name not in self._open:
                    self._open[name] = make()
        return cast(T, self._open[name])

    @property
    def scripts(self) -> "Scripts":
        return self._once("redis", self._connect_redis)

    def _connect_redis(self) -> "Scripts":
        from focuscrawl.frontier.connection import connect

        url = self.config.redis_url
        if not url and not {"host", "port", "unix_socket_path"} & set(self._redis_params):
            from focuscrawl.local.embedded import EmbeddedRedis

            self.embedded = self._closing.enter_context(EmbeddedRedis(self.config.home))
            url = self.embedded.url
        scripts = connect(url, **self._redis_params)
        self._closing.callback(scripts.client.close)
        return scripts

    @property
    def runs(self) -> "Runs":
        from focuscrawl.frontier.runs import Runs

        return Runs(self.scripts)

    @property
    def members(self) -> "Members":
        from focuscrawl.frontier.members import Members

        return Members(self.scripts)

    @property
    def ledger(self) -> "Ledger":
        return self._once("ledger", self._open_ledger)

    def _open_ledger(self) -> "Ledger":
        from focuscrawl.stores.ledger import Ledger

        ledger = Ledger(self.config.mysql_url, self.config.home)
        self._closing.callback(ledger.close)
        return ledger

    @property
    def pages(self) -> "PageStore":
        return self._once("pages", self._open_pages)

    def _open_pages(self) -> "PageStore":
        from focuscrawl.stores.connect import open_pages

        pages = open_pages(self.config.mongo_url, self.config.home)
        self._closing.callback(pages.close)
        return pages

    def now(self) -> int:
        """Redis's time in ms, for loops that ask often: it is read anew only now and then."""
        if time.monotonic() - self._clock[0] > CLOCK_SECONDS:
            reading = self.runs.now()
            self._clock = (time.monotonic(), reading)
        read_at, reading = self._clock
        return reading + int((time.monotonic() - read_at) * 1000)

    def join(self) -> None:
        """Reach all three servers, and make sure that they belong together. Whatever changes a
        run calls this first."""
        database = self.ledger.database
        self.members.join(
            {
                "tasks": (database.identity, database.label),
                "pages": (self.pages.identity, self.pages.label),
            }
        )
        self._claim_ledger()

    def _claim_ledger(self) -> None:
        """Waits to see whether the ledger's last Redis is still in use, or has been replaced."""
        mine = self.members.identity()
        first = other = self.ledger.owner.claim(*mine)
        while other:
            if other != first:
                raise FocusError(
                    f"{self.ledger.database.label} is in use by a cluster on another Redis than "
                    f"{self.scripts.label}, and each would take the other's runs for lost. Give "
                    "all processes the same FOCUSCRAWL_REDIS_URL, or this cluster its own database."
                )
            time.sleep(0.25)
            other = self.ledger.owner.claim(*mine)

    def join_when_up(self, stop: threading.Event) -> bool:
        """For a service, whose servers may come up after it. False if it was stopped first."""
        while not stop.is_set():
            try:
                self.join()
            except UnavailableError as error:
                report("start", error)
                stop.wait(1)
            else:
                return True
        return False

    def entry(self, name: str) -> "TaskEntry":
        """The task of that name. The built-in spiders' own are made when first asked for."""
        tasks = self.ledger.tasks
        if not (found := tasks.entries(name)) and name in BUILTIN_SPIDERS:
            from focuscrawl.model.task import Task

            tasks.save(Task(name=name, spider=name), wall_clock(), builtin=True)
            found = tasks.entries(name)
        if not found:
            from focuscrawl.model.problems import nearest

            near = nearest(name, [entry.name for entry in tasks.entries()])
            hint = f"did you mean {near!r}?" if near else "`focuscrawl task list` shows them all"
            raise UnknownTaskError(f"there is no task named {name!r}; {hint}")
        return found[0]

    def task(self, name: str) -> "Task":
        self.entry(name)
        if (task := self.ledger.tasks.get(name)) is None:
            raise UnknownTaskError(f"the task {name!r} has just been removed")
        return task

    def inbox(self, name: str) -> str:
        return inbox_of(self.entry(name))


class UnknownTaskError(InputError):
    pass


def inbox_of(entry: "TaskEntry") -> str:
    return entry.inbox or key("inbox", task=entry.name)
