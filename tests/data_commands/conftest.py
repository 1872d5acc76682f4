import json
import sys
from types import SimpleNamespace

import pytest

from focuscrawl.cli import main
from focuscrawl.manager.cluster import Cluster
from focuscrawl.model.config import Config
from focuscrawl.model.task import Task


@pytest.fixture
def cli(monkeypatch, capsysbinary, tmp_path):
    """The command line in this process, which saves its start-up. It runs in `tmp_path`."""
    monkeypatch.chdir(tmp_path)

    def run(*args, expect=0):
        monkeypatch.setattr(sys, "argv", ["focuscrawl", *map(str, args)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsysbinary.readouterr()
        assert stop.value.code == expect, err
        text = out.decode(errors="replace")
        rows = [json.loads(line) for line in text.splitlines() if line.startswith("{")]
        return SimpleNamespace(raw=out, out=text, err=err.decode(), rows=rows)

    return run


@pytest.fixture
def pages(home):
    """The home's page store, which a test fills. The tasks are "t" and "u"."""
    with Cluster(Config(home)) as cluster:
        for name in "tu":
            cluster.ledger.tasks.save(Task(name=name), 1)
        yield cluster.pages
