"""A real PostgreSQL on loopback: the machine's own, else installed once from conda-forge."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg

from focuscrawl.local import programs
from focuscrawl.local.files import locked
from tests.support.servers import free_port
from tests.support.waiting import wait_for

# PostgreSQL refuses to run as root, and another user can't read root's home or pytest's folders.
USER = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
AS_USER = {"user": USER.pw_uid, "group": USER.pw_gid, "extra_groups": []} if USER else {}


def _runs(initdb):
    with suppress(OSError):
        done = subprocess.run([initdb, "--version"], capture_output=True, check=False, **AS_USER)
        return done.returncode == 0
    return False


def _programs():
    """The folder of initdb and postgres."""
    found = [shutil.which("initdb"), *Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    initdb = next((Path(one).resolve() for one in found if one and _runs(one)), None)
    return initdb.parent if initdb else installed()


def installed():
    folder = Path(tempfile.gettempdir(), f"focuscrawl-postgresql-{os.geteuid()}")
    folder.mkdir(0o755, exist_ok=True)
    assert folder.lstat().st_uid == os.geteuid(), f"{folder} belongs to someone else"
    folder.chmod(0o755)
    prefix = folder / "prefix"
    with locked(folder / "lock"):
        if not prefix.exists():
            with tempfile.TemporaryDirectory(dir=folder) as work:
                command = [*programs.script("conda.py"), programs.CHANNEL, work, prefix]
                done = subprocess.run(
                    [*command, "postgresql >=15"], capture_output=True, check=False, umask=0o022
                )
                assert Path(work, "done").exists(), f"can't install PostgreSQL: {done.stderr}"
                Path(work, "prefix").rename(prefix)
    return prefix / "bin"


@contextmanager
def postgres(programs_folder=None):
    """Gives the URL of its database."""
    bin_, port = programs_folder or _programs(), free_port()
    url = f"postgresql://tests@127.0.0.1:{port}/postgres"
    with tempfile.TemporaryDirectory(prefix="focuscrawl-postgres-") as folder:
        if USER:
            os.chown(folder, USER.pw_uid, USER.pw_gid)
        how = {"cwd": folder, "stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, **AS_USER}
        setup = ["--username=tests", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run([bin_ / "initdb", "data", *setup], check=True, **how)
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
        server = subprocess.Popen([bin_ / "postgres", *options], **how)

        def answers():
            assert server.poll() is None, "PostgreSQL did not start"
            with suppress(psycopg.OperationalError), psycopg.connect(url):
                return True

        try:
            wait_for(answers, 60, "PostgreSQL")
            yield url
        finally:
            server.send_signal(signal.SIGQUIT)
            server.wait()
