from pathlib import Path

import pytest

from focuscrawl.model.config import Config
from focuscrawl.model.errors import InputError


def test_nothing_set_means_embedded(home, monkeypatch):
    monkeypatch.setenv("FOCUSCRAWL_REDIS_URL", " ")
    assert Config.from_env() == Config(home, None, None, None)


def test_home_is_absolute():
    assert Config.from_env({"FOCUSCRAWL_HOME": "state"}).home == Path.cwd() / "state"
    assert Config.from_env({"FOCUSCRAWL_HOME": "~/state"}).home == Path.home() / "state"
    assert Config.from_env({}).home.name == "focuscrawl"


@pytest.mark.parametrize(
    ("name", "url"),
    [
        ("REDIS", "rediss://:hunter2@[::1]:6380/1"),
        ("REDIS", "unix://default:hunter2@/run/redis.sock"),
        ("MONGO", "mongodb://me:hunter2@a:1,b:2/jobs?replicaSet=main"),
        ("MYSQL", "mysql://me:hunter2@db/jobs"),
    ],
)
def test_good_urls_are_kept_but_not_shown(name, url):
    config = Config.from_env({f"FOCUSCRAWL_{name}_URL": url})
    assert getattr(config, f"{name.lower()}_url") == url
    assert "hunter2" not in repr(config)


@pytest.mark.parametrize(
    ("name", "url", "cause"),
    [
        ("REDIS", "http://me:hunter2@host", "must start with redis://"),
        ("MONGO", "me:hunter2@host/jobs", "must start with mongodb://"),
        ("MYSQL", "postgres://me:hunter2@host/jobs", "must start with mysql://"),
        ("MYSQL", "mysql://me:hunter2/x@host/jobs", "percent-encode"),
        ("REDIS", "redis://:hunter2@host:99999", "bad host or port"),
    ],
)
def test_bad_urls_are_named_without_the_password(name, url, cause):
    with pytest.raises(InputError, match=f"FOCUSCRAWL_{name}_URL.*{cause}") as caught:
        Config.from_env({f"FOCUSCRAWL_{name}_URL": url})
    assert "hunter2" not in str(caught.value)
