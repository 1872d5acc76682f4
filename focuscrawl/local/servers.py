"""Real Redis, MongoDB and MySQL servers on loopback, each with its data in one folder."""

import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, ClassVar, Self
from urllib.parse import quote

from focuscrawl.local import programs
from focuscrawl.local.daemon import STOP_TIMEOUT, Daemon
from focuscrawl.local.files import write_private
from focuscrawl.model.errors import UnavailableError

HOST = "127.0.0.1"
START_TIMEOUT = 120.0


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


def start_failure(label: str, log: Path) -> UnavailableError:
    tail = "\n".join(log.read_text(errors="replace").splitlines()[-8:])
    return UnavailableError(f"{label} did not start. Its log, {log}, ends:\n{tail}")


class Server:
    """One server process. After stop() or kill(), start() brings back the same port and data.

    `extra_args` go to the program. A `password` is needed by every client and must be URL-safe.
    A `detached` server outlives this process, and a later object for its folder controls it.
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
        self._daemon = Daemon(self.folder) if detached else None
        self.log = self.folder / "server.log"
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def url(self) -> str:
        raise NotImplementedError

    @property
    def pid(self) -> int:
        owner = self._daemon or self._process
        if owner is None or owner.pid is None:
            raise RuntimeError(f"{self.label} has not been started")
        return owner.pid

    @property
    def running(self) -> bool:
        if self._daemon:
            return self._daemon.alive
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
        if self._daemon:
            self._daemon.spawn(command)
            return
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                command,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                umask=0o077,
            )

    def wait_ready(self) -> None:
        deadline = time.monotonic() + START_TIMEOUT
        while self.running and time.monotonic() < deadline:
            if self._listening() and self._ready():
                return
            time.sleep(0.02)
        raise start_failure(self.label, self.log)

    def stop(self) -> None:
        """End the server with its data saved."""
        if self._daemon:
            self._daemon.stop()
        elif self._process is not None:
            self._process.terminate()
            self._process.send_signal(signal.SIGCONT)
            try:
                self._process.wait(STOP_TIMEOUT)
            except subprocess.TimeoutExpired:
                self.kill()

    def kill(self) -> None:
        """End the server as a crash would."""
        if self._daemon:
            self._daemon.kill()
        elif self._process is not None:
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


# Without these, a restart or a full memory would silently drop queued work.
REDIS_DURABILITY = 'appendonly yes\nsave ""\nmaxmemory-policy noeviction\n'


def redis_call(address: str | tuple[str, int], password: str | None, command: str) -> bytes:
    """The first line of Redis's reply, or nothing. It spares short commands redis-py's import."""
    family = socket.AF_UNIX if isinstance(address, str) else socket.AF_INET
    commands = [f"AUTH {password}", command] if password else [command]
    try:
        with socket.socket(family) as link, link.makefile("rb") as replies:
            link.settimeout(5)
            link.connect(address)
            link.sendall("".join(f"{line}\r\n" for line in commands).encode())
            return [replies.readline() for _ in commands][-1]
    except OSError:
        return b""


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
        # Redis reads a full path as a pattern, and starts wide open if a [ in it spoils the match.
        # Only a sentinel, which rewrites its file, has to be given one.
        include = [] if "--sentinel" in self.extra_args else ["--include"]
        return [str(programs.find("redis-server")), *include, config.name]

    def _ready(self) -> bool:
        reply = redis_call((HOST, self.port), self.password, "PING")
        return reply.startswith((b"+PONG", b"-NOAUTH", b"-BUSY"))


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
        # With rseq=0, as MongoDB's own packages set, version 8 won't start on Linux 6.19 or later.
        tunables = filter(None, [os.environ.get("GLIBC_TUNABLES"), "glibc.pthread.rseq=1"])
        command = [
            "/usr/bin/env",
            f"GLIBC_TUNABLES={':'.join(tunables)}",
            str(programs.find("mongod")),
            f"--port={self.port}",
            "--quiet",
            "--wiredTigerCacheSizeGB=0.25",
            "--setParameter=diagnosticDataCollectionEnabled=false",
        ]
        if self.password and not data.exists():
            self._initialize(command, data)
        data.mkdir(exist_ok=True)
        login = ["--auth"] if self.password else []
        return [*command, f"--dbpath={data}", f"--bind_ip={HOST}", "--nounixsocket", *login]

    def _initialize(self, command: list[str], data: Path) -> None:
        """Make the first user over a private socket: on a port, anyone local could get in first."""
        draft = data.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        with tempfile.TemporaryDirectory(dir="/tmp") as private:
            path = f"{private}/setup.sock"
            url = f"mongodb://{quote(path, safe='')}"
            setup = Daemon(self.folder)
            only_socket = [f"--bind_ip={path}", f"--unixSocketPrefix={private}"]
            setup.spawn([*command, f"--dbpath={draft}", *only_socket])
            try:
                deadline = time.monotonic() + START_TIMEOUT
                while not (Path(path).exists() and _mongo_runs(url, {"ping": 1})):
                    if not setup.alive or time.monotonic() > deadline:
                        raise start_failure(self.label, self.log)
                    time.sleep(0.02)
                user = {"createUser": "root", "pwd": self.password, "roles": ["root"]}
                if not _mongo_runs(url, user):
                    raise start_failure(self.label, self.log)
            finally:
                setup.stop()
        draft.rename(data)

    def _ready(self) -> bool:
        return _mongo_runs(self.url, {"ping": 1})


def _mongo_runs(url: str, command: dict[str, Any]) -> bool:
    from pymongo import MongoClient
    from pymongo.errors import PyMongoError

    client: MongoClient = MongoClient(url, directConnection=True, timeoutMS=20_000)
    try:
        with client:
            client.admin.command(command)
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
            command.append(f"--basedir={program.resolve().parent.parent}")
        else:
            command = [str(program), *options, "--initialize-insecure"]
        with self.log.open("ab") as log:
            done = subprocess.run(
                [*command, f"--datadir={draft}"], stdout=log, stderr=log, check=False
            )
        if done.returncode:
            raise start_failure(self.label, self.log)
        draft.rename(data)

    def _ready(self) -> bool:
        import pymysql

        try:
            self.execute("SELECT 1")
        except pymysql.MySQLError:
            return False
        return True
