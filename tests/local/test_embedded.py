import os
import shutil
import signal
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

import psutil
import pytest
import redis

import focuscrawl
from focuscrawl.local import embedded
from focuscrawl.local.embedded import EmbeddedRedis
from focuscrawl.model.errors import InputError, UnavailableError
from tests.support.waiting import wait_for

HOLDER = """
import sys
from focuscrawl.local.embedded import EmbeddedRedis
with EmbeddedRedis(sys.argv[1]) as server:
    print(server.url, flush=True)
    sys.stdin.read()
"""
VISITOR = """
import sys
from focuscrawl.local.embedded import EmbeddedRedis
for _ in range(10):
    with EmbeddedRedis(sys.argv[1]) as server:
        assert server._call("INCR visits").startswith(b":")
"""


def call(url, *command):
    with redis.from_url(url, decode_responses=True) as client:
        return client.execute_command(*command)


def server_process(url):
    return psutil.Process(call(url, "INFO")["process_id"])


def hold(home, **options):
    """Another process that uses the server until its input is closed, and the URL that it got."""
    command = [sys.executable, "-c", HOLDER, str(home)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen(command, text=True, **pipes, **options)
    return process, process.stdout.readline().strip()


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("name", ["plain", 'a "b" [c]?#%20\\北京', "long" * 40])
def test_data_outlives_the_server_and_no_process_does(home, processes, name):
    with EmbeddedRedis(home / name) as server:
        call(server.url, "SET", "key", "kept")
        assert processes()
    assert processes() == []
    with EmbeddedRedis(home / name) as server:
        assert call(server.url, "GET", "key") == "kept"


def test_it_is_open_to_its_user_alone(home):
    home.chmod(0o755)
    with EmbeddedRedis(home) as server:
        assert (mode(home), mode(server.socket), mode(server.socket.parent)) == (0o700,) * 3
        assert server_process(server.url).net_connections("inet") == []
        assert {mode(file) for file in server.folder.glob("appendonlydir/*")} == {0o600}


def test_a_shared_folder_as_home_keeps_its_mode(home):
    home.chmod(0o1777)
    with EmbeddedRedis(home) as server:
        assert (mode(home), mode(server.folder)) == (0o1777, 0o700)


def test_it_stays_until_the_last_user_leaves(home, processes):
    other, url = hold(home)
    with other, EmbeddedRedis(home) as server:
        pid = server_process(url).pid
        other.communicate()
        assert server_process(server.url).pid == pid
    assert processes() == []


def test_users_that_come_and_go_at_once_lose_nothing(home, processes):
    visitors = [subprocess.Popen([sys.executable, "-c", VISITOR, str(home)]) for _ in range(5)]
    assert [visitor.wait() for visitor in visitors] == [0] * 5
    assert processes() == []
    with EmbeddedRedis(home) as server:
        assert call(server.url, "GET", "visits") == "50"


def test_it_stops_after_its_last_user_is_killed(home, processes):
    other, url = hold(home)
    with other:
        call(url, "SET", "key", "kept")
        other.kill()
    wait_for(lambda: not processes(), what="the server to stop")
    with EmbeddedRedis(home) as server:
        assert call(server.url, "GET", "key") == "kept"


def test_ctrl_c_reaches_only_the_user(home):
    other, url = hold(home, start_new_session=True, stderr=subprocess.DEVNULL)
    with other, EmbeddedRedis(home):
        pid = server_process(url).pid
        assert os.getsid(pid) != other.pid
        os.killpg(other.pid, signal.SIGINT)
        other.communicate()
        assert server_process(url).pid == pid


def test_revive_restarts_only_a_dead_server(home, processes):
    with EmbeddedRedis(home) as server:
        call(server.url, "SET", "key", "kept")
        assert not server.revive()
        server_process(server.url).kill()
        assert server.revive()
        assert call(server.url, "GET", "key") == "kept"
    assert not server.revive()
    assert processes() == []


def test_revive_replaces_a_deleted_socket(home):
    with EmbeddedRedis(home) as server:
        call(server.url, "SET", "key", "kept")
        server.socket.unlink()
        assert server.revive()
        assert call(server.url, "GET", "key") == "kept"


def test_close_stops_a_server_whose_keeper_was_killed(home, processes):
    with EmbeddedRedis(home) as server:
        server_process(server.url).parent().kill()
    assert processes() == []


def test_it_stops_when_its_home_is_deleted(home):
    with EmbeddedRedis(home / "gone") as server:
        keeper = server_process(server.url).parent()
        shutil.rmtree(home / "gone")
    wait_for(lambda: not keeper.is_running(), what="the server to stop")


def test_damaged_data_is_reported_and_kept(home, processes):
    with EmbeddedRedis(home) as server:
        (file,) = server.folder.glob("appendonlydir/*.incr.aof")
    file.write_text("not a log of commands\n")
    with pytest.raises(UnavailableError, match=r"(?s)did not start.*append only file"):
        server.open()
    assert (processes(), file.read_text()) == ([], "not a log of commands\n")


@pytest.mark.parametrize("trap", ["link", "another owner"])
def test_a_socket_folder_that_is_not_ours_is_refused(home, tmp_path, monkeypatch, trap):
    monkeypatch.setattr(embedded, "SHORT_FOLDER", tmp_path)
    if trap == "link":
        (tmp_path / f"focuscrawl-{os.geteuid()}").symlink_to(home)
        with pytest.raises(InputError, match="is a link"):
            EmbeddedRedis(home / ("long" * 40))
    else:
        stranger = os.geteuid() + 1
        (tmp_path / f"focuscrawl-{stranger}").mkdir()
        monkeypatch.setattr(os, "geteuid", lambda: stranger)
        with pytest.raises(InputError, match="another user"):
            embedded._socket_path(home / ("long" * 40))


def test_a_file_as_home_is_named(home):
    (home / "file").touch()
    with pytest.raises(InputError, match=r"it is a file.*FOCUSCRAWL_HOME"):
        EmbeddedRedis(home / "file")


def test_it_runs_from_a_zipped_egg(home, tmp_path):
    package, egg = Path(focuscrawl.__file__).parent, tmp_path / "project.egg"
    with zipfile.ZipFile(egg, "w") as archive:
        for file in package.rglob("*.py"):
            archive.write(file, file.relative_to(package.parent))
    other, url = hold(home, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(egg)})
    with other:
        assert "-c" in server_process(url).parent().cmdline()
