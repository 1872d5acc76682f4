"""The files in deploy/, as far as they can be checked with no Docker engine and no systemd."""

import json
import re
import shlex
import tomllib
from importlib import metadata

import pytest
import redis
import typer.main
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from focuscrawl.cli.app import app
from focuscrawl.local import programs
from focuscrawl.model.config import Config
from tests.deploy.installing import DEPLOY, ROOT, run
from tests.support.servers import RedisServer

COMPOSE = programs.Package("docker-compose", (">=2.24",), ("docker-compose",), 2)
SECRETS = {
    name: f"secret{number}"
    for number, name in enumerate(
        ("REDIS_PASSWORD", "MONGO_PASSWORD", "MYSQL_PASSWORD", "FOCUSCRAWL_WEB_TOKEN")
    )
}


def assert_is_a_command(arguments):
    """Parses them as the command line would, and runs nothing."""
    command = typer.main.get_command(app).commands[arguments[0]]
    command.make_context(arguments[0], list(arguments[1:]))


def compose_config(secrets, expect=0):
    programs._install(COMPOSE)
    program = programs._prefix(COMPOSE) / "bin/docker-compose"
    options = ["--env-file", "/dev/null", "--profile", "*", "config", "--format", "json"]
    return run(program, *options, cwd=DEPLOY, env=secrets, expect=expect)


@pytest.fixture(scope="module")
def compose():
    done = compose_config(SECRETS)
    assert done.stderr == ""
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", SECRETS)
def test_compose_has_no_default_for_a_secret(name):
    assert name in compose_config(SECRETS | {name: ""}, expect=1).stderr


def test_compose_keeps_data_and_opens_only_the_monitor_on_loopback(compose):
    services = compose["services"]
    for name in ("redis", "mongo", "mysql"):
        assert [volume["type"] for volume in services[name]["volumes"]] == ["volume"]
        assert services[name]["healthcheck"]["test"]
        assert services["node"]["depends_on"][name]["condition"] == "service_healthy"
    ports = {
        name: [p["host_ip"] for p in s["ports"]] for name, s in services.items() if "ports" in s
    }
    assert ports == {"monitor": ["127.0.0.1"]}
    own = [service for service in services.values() if "build" in service]
    for service in own:
        assert_is_a_command(service["command"])
        config = Config.from_env(service["environment"])
        for server in ("redis", "mongo", "mysql"):
            password = SECRETS[f"{server.upper()}_PASSWORD"]
            assert f":{password}@{server}" in getattr(config, f"{server}_url")
            assert password in services[server]["environment"].values()
    assert len(own) == 5


def test_redis_takes_the_compose_files_configuration(compose, tmp_path):
    file = tmp_path / "compose.conf"
    file.write_text(compose["configs"]["redis"]["content"])
    with RedisServer(tmp_path, None, "--include", str(file)) as server:
        with pytest.raises(redis.AuthenticationError):
            redis.Redis.from_url(server.url).ping()
        with redis.Redis.from_url(server.url, password=SECRETS["REDIS_PASSWORD"]) as client:
            assert client.info()["maxmemory"] == 2 * 2**30
    assert {"appendonly yes", "maxmemory-policy noeviction"} <= set(file.read_text().splitlines())


def test_the_images_copy_what_exists_and_dont_run_as_root():
    text = (DEPLOY / "Dockerfile").read_text()
    sent = (DEPLOY / "Dockerfile.dockerignore").read_text().splitlines()
    for line in re.findall(r"^COPY (?!--from)(.*)", text, re.MULTILINE):
        for path in line.split()[:-1]:
            assert (ROOT / path).exists()
            assert f"!{path}" in sent
    final = re.split(r"^FROM base AS ", text, flags=re.MULTILINE)[1:]
    assert [re.findall(r"^USER (.*)", stage, re.MULTILINE) for stage in final] == [["10001"]] * 2


@pytest.mark.parametrize(
    ("unit", "instance"),
    [("node@", "jobsite"), ("web", ""), ("agent", "")]
    + [("worker@", name) for name in ("parser", "filter", "manager")],
)
def test_each_unit_starts_a_real_command(unit, instance, monkeypatch):
    text = (DEPLOY / f"systemd/focuscrawl-{unit}.service").read_text().replace("%i", instance)
    for name, value in re.findall(
        r"^(\w+)=(.*)", (DEPLOY / "systemd/focuscrawl.env").read_text(), re.MULTILINE
    ):
        text = text.replace(f"${{{name}}}", value)
    monkeypatch.setenv("FOCUSCRAWL_AGENT_SERVER", "http://127.0.0.1:8700")
    assert "${" not in text
    assert re.search(r"^(User=focuscrawl|DynamicUser=yes)$", text, re.MULTILINE)
    assert_is_a_command(shlex.split(re.search(r"ExecStart=(.*)", text)[1])[1:])


def test_the_pins_satisfy_the_project():
    """docs/deployment.md has the command that writes them again."""
    pins = {}
    for line in (DEPLOY / "requirements.txt").read_text().splitlines():
        assert re.fullmatch(r"[a-z0-9-]+==[\w.]+( ; .*)?", line)
        pin = Requirement(line)
        if not pin.marker or pin.marker.evaluate():
            pins[pin.name] = str(pin.specifier).removeprefix("==")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = [Requirement(text) for text in project["dependencies"]]
    for need in list(wanted):
        # What a library needs in turn is known here only if the pinned version is the installed.
        if pins.get(canonicalize_name(need.name)) == metadata.version(need.name):
            wanted += [
                further
                for further in map(Requirement, metadata.requires(need.name) or [])
                if further.name != "typing"  # a backport that Python 3 has no use for
                and any(
                    not further.marker or further.marker.evaluate({"extra": extra})
                    for extra in ("", *need.extras)
                )
            ]
    unmet = [
        str(need)
        for need in wanted
        if (version := pins.get(canonicalize_name(need.name))) is None
        or not need.specifier.contains(version)
    ]
    assert unmet == []
