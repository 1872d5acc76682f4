"""Real Redis, MongoDB and MySQL servers on loopback, each with its data in one folder."""

import os
import random
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path
from typing import ClassVar, Self

from focuscrawl.local import programs
from focuscrawl.model.errors import UnavailableError

HOST = "127.0.0.1"
START_TIMEOUT = 120.0
STOP_TIMEOUT = 120.0


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, port))
        except OSError:
            return False
    return True


def free_port() -> int:
    """A port below the range of outgoing connections, which could take it during a restart."""
    while not is_free(port := random.SystemRandom().randrange(12000, 32000)):
        pass
    return port


def write_private(path: Path, text: str) -> None:
    """Replace the file, in one step, with one that only its owner can read."""
    draft = path.with_name(f".{path.name}.new")
    with open(draft, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text)
    draft.replace(path)


def log_tail(path: Path) -> str:
    return "\n".join(path.read_text(errors="replace").splitlines()[-8:])


class Server:
    """One server process. After stop() or kill(), start() brings back the same port and data.

    `extra_args` go to the program. A `password` is needed by every client and must be URL-safe.
    A `detached` server has a session of its own, so that it outlives the terminal.
    """

    label: ClassVar[str]

    def __init__(
        self,
        folder: Path | str,
        port: int | None = None,
        *extra_args: str,
        password: str | None = None,
        detached: bool = False,
    ) -> None:
        self.folder = Path(folder).absolute()
        self.port = port or free_port()
        self.extra_args = extra_args
        self.password = password
        self.detached = detached
        self.log = self.folder / "server.log"
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def url(self) -> str:
        raise NotImplementedError

    @property
    def pid(self) -> int:
        if self._process is None:
            raise RuntimeError(f"{self.label} has not been started")
        return self._process.pid

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> Self:
        """Start the server, and wait until it answers."""
        if not self.running:
            self.launch()
            try:
                self.wait_ready()
            except BaseException:
                self.kill()
                raise
        return self

    def launch(self) -> None:
        """Start the process without waiting for it."""
        if not is_free(self.port):
            raise UnavailableError(f"{self.label} can't start: port {self.port} is in use")
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        command = [*self._prepare(), *self.extra_args]
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                command,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=self.detached,
                umask=0o077,
            )

    def wait_ready(self) -> None:
        deadline = time.monotonic() + START_TIMEOUT
        while self.running and time.monotonic() < deadline:
            if self._listening() and self._ready():
                return
            time.sleep(0.02)
        raise self._failure()

    def stop(self) -> None:
        """End the server with its data saved."""
        if self._process is not None:
            self._process.terminate()
            self._process.send_signal(signal.SIGCONT)
            try:
                self._process.wait(STOP_TIMEOUT)
            except subprocess.TimeoutExpired:
                self.kill()

    def kill(self) -> None:
        """End the server as a crash would."""
        if self._process is not None:
            self._process.kill()
            self._process.wait()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _prepare(self) -> list[str]:
        """Make the files that the server needs, and return its command."""
        raise NotImplementedError

    def _ready(self) -> bool:
        raise NotImplementedError

    def _listening(self) -> bool:
        with socket.socket() as probe:
            probe.settimeout(1)
            return probe.connect_ex((HOST, self.port)) == 0

    def _failure(self) -> UnavailableError:
        return UnavailableError(
            f"{self.label} did not start. Its log, {self.log}, ends:\n{log_tail(self.log)}"
        )


# Without these, a restart or a full memory would silently drop queued work.
REDIS_DURABILITY = 'appendonly yes\nsave ""\nmaxmemory-policy noeviction\n'


def redis_answers(address: str | tuple[str, int], password: str | None = None) -> bool:
    """Whether a Redis that has loaded its data is at the socket path, or the host and port."""
    family = socket.AF_UNIX if isinstance(address, str) else socket.AF_INET
    commands = [f"AUTH {password}", "PING"] if password else ["PING"]
    try:
        with socket.socket(family) as link, link.makefile("rb") as replies:
            link.settimeout(5)
            link.connect(address)
            link.sendall("".join(f"{command}\r\n" for command in commands).encode())
            reply = [replies.readline() for _ in commands][-1]
    except OSError:
        return False
    return reply.startswith((b"+PONG", b"-NOAUTH"))


class RedisServer(Server):
    label = "Redis"

    @property
    def url(self) -> str:
        # redis-cli reads an empty user name as a user called "".
        login = f"default:{self.password}@" if self.password else ""
        return f"redis://{login}{HOST}:{self.port}/0"

    def _prepare(self) -> list[str]:
        config = self.folder / "redis.conf"
        login = f"requirepass {self.password}\n" if self.password else ""
        write_private(config, f"bind {HOST}\nport {self.port}\n{REDIS_DURABILITY}{login}")
        return [str(programs.find("redis-server")), str(config)]

    def _ready(self) -> bool:
        return redis_answers((HOST, self.port), self.password)


class MongoServer(Server):
    label = "MongoDB"

    @property
    def url(self) -> str:
        return self.database_url("focuscrawl")

    def database_url(self, name: str) -> str:
        if self.password:
            return f"mongodb://root:{self.password}@{HOST}:{self.port}/{name}?authSource=admin"
        return f"mongodb://{HOST}:{self.port}/{name}"

    def _prepare(self) -> list[str]:
        data = self.folder / "data"
        data.mkdir(exist_ok=True)
        return [
            str(programs.find("mongod")),
            f"--dbpath={data}",
            f"--bind_ip={HOST}",
            f"--port={self.port}",
            "--nounixsocket",
            "--quiet",
            "--wiredTigerCacheSizeGB=0.25",
            "--setParameter=diagnosticDataCollectionEnabled=false",
            *(["--auth"] if self.password else []),
        ]

    def _ready(self) -> bool:
        from pymongo import MongoClient
        from pymongo.errors import OperationFailure, PyMongoError

        def run(url: str, *command: str, **options: object) -> None:
            client: MongoClient = MongoClient(url, directConnection=True, timeoutMS=5000)
            with client:
                client.admin.command(*command, **options)  # type: ignore[call-overload]

        try:
            try:
                run(self.url, "ping")
            except OperationFailure:
                # A server with no users yet lets a local client make the first.
                url = f"mongodb://{HOST}:{self.port}"
                run(url, "createUser", "root", pwd=self.password, roles=["root"])
        except PyMongoError:
            return False
        return True


class MysqlServer(Server):
    """MySQL, or MariaDB where that is the one on PATH."""

    label = "MySQL"

    @property
    def url(self) -> str:
        return self.database_url("focuscrawl")

    def database_url(self, name: str) -> str:
        login = f"root:{self.password}" if self.password else "root"
        return f"mysql://{login}@{HOST}:{self.port}/{name}"

    def execute(self, statement: str) -> tuple[tuple[object, ...], ...]:
        """Run one statement as root, and return its rows."""
        import pymysql

        link = pymysql.connect(
            host=HOST, port=self.port, user="root", password=self.password or "", autocommit=True
        )
        with link, link.cursor() as cursor:
            cursor.execute(statement)
            return tuple(cursor.fetchall())

    def _prepare(self) -> list[str]:
        program = programs.find("mysqld")
        mariadb = "mariadb" in programs.version_text(str(program)).lower()
        options = ["--no-defaults", "--innodb-buffer-pool-size=64M", "--performance-schema=OFF"]
        if os.geteuid() == 0:
            options.append("--user=root")
        data = self.folder / "data"
        if not data.exists():
            self._initialize(program, options, data, mariadb)
        # The server runs this before it takes a connection, so root is never without a password.
        setup = self.folder / "setup.sql"
        write_private(
            setup,
            "DROP USER IF EXISTS root@localhost, root@'::1', ''@localhost;\n"
            f"CREATE USER IF NOT EXISTS root@'{HOST}';\n"
            f"ALTER USER root@'{HOST}' IDENTIFIED BY '{self.password or ''}';\n"
            f"GRANT ALL ON *.* TO root@'{HOST}' WITH GRANT OPTION;\n"
            "CREATE DATABASE IF NOT EXISTS focuscrawl;\n",
        )
        return [
            str(program),
            *options,
            f"--datadir={data}",
            f"--init-file={setup}",
            f"--bind-address={HOST}",
            f"--port={self.port}",
            "--socket=mysql.sock",  # relative to the data, since socket paths must be short
            "--pid-file=mysql.pid",
            "--skip-name-resolve",
            "--skip-log-bin",
            "--max-connections=500",
            "--character-set-server=utf8mb4",
            *([] if mariadb else ["--mysqlx=OFF"]),
        ]

    def _initialize(self, program: Path, options: list[str], data: Path, mariadb: bool) -> None:
        # A folder that was cut off half-way must never be taken for data.
        draft = data.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        if mariadb:
            installer = shutil.which("mariadb-install-db") or "mysql_install_db"
            command = [installer, *options, "--skip-test-db", "--skip-name-resolve"]
        else:
            command = [str(program), *options, "--initialize-insecure"]
        with self.log.open("ab") as log:
            done = subprocess.run(
                [*command, f"--datadir={draft}"], stdout=log, stderr=log, check=False
            )
        if done.returncode:
            raise self._failure()
        draft.rename(data)

    def _ready(self) -> bool:
        import pymysql

        try:
            self.execute("SELECT 1")
        except pymysql.MySQLError:
            return False
        return True
