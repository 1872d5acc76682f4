import pytest

from focuscrawl.local import programs
from focuscrawl.model.errors import UnavailableError


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A machine with an empty cache. Calling it puts a program on PATH."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(programs.platformdirs, "user_cache_path", lambda _: tmp_path / "cache")

    def put(name, version=""):
        (tmp_path / name).write_text(f"#!/bin/sh\necho '{version}'\n")
        (tmp_path / name).chmod(0o755)
        return tmp_path / name

    return put


@pytest.mark.parametrize(
    ("wanted", "name", "version", "usable"),
    [
        ("redis-server", "redis-server", "Redis server v=7.0.15 sha=0:0", True),
        ("redis-server", "redis-server", "Redis server v=6.2.6 sha=0:0", False),
        ("redis-server", "redis-server", "", False),
        ("redis-server", "valkey-server", "Valkey server v=8.1.1 sha=0:0", True),
        ("mongod", "mongod", "db version v7.0.34", True),
        ("mongod", "mongod", "db version v3.6.8", False),
        ("mysqld", "mariadbd", "mariadbd  Ver 10.11.6-MariaDB for Linux", True),
        ("mysqld", "mysqld", "mysqld  Ver 5.7.44 for Linux", False),
    ],
)
def test_only_a_new_enough_program_is_taken_from_path(machine, wanted, name, version, usable):
    path = machine(name, version)
    assert programs.locate(wanted) == (path if usable else None)


def test_tools_come_from_beside_their_server(machine):
    machine("valkey-server", "Valkey server v=8.1.1")
    client = machine("valkey-cli")
    assert programs.find("redis-cli") == client


def test_a_failed_install_says_what_to_do_and_leaves_nothing(
    machine, site, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(programs, "CHANNEL", site.url("/empty"))
    with pytest.raises(UnavailableError, match=r"(?s)Can't install redis-server.*on PATH") as error:
        programs.find("redis-server")
    assert site.hits
    assert "Traceback" not in str(error.value)
    assert capsys.readouterr().err.count("\n") == 1
    assert [path.name for path in (tmp_path / "cache/programs").iterdir()] == ["redis-server.lock"]
