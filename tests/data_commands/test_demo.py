import csv
import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

import openpyxl
import pytest

from focuscrawl.demo.board.employer_sites import employers
from tests.support.deployment import BIN
from tests.support.waiting import wait_for


@pytest.fixture
def demo(tmp_path, home, request):
    """Afterwards it has left no file and no process, and hasn't touched the configured home."""
    with tempfile.TemporaryDirectory() as scratch:
        env = os.environ | {"TMPDIR": scratch, "FOCUSCRAWL_REDIS_URL": "not a URL"}
        with subprocess.Popen(
            [BIN / "focuscrawl", "demo", "-o", "jobs.csv", *getattr(request, "param", ())],
            cwd=tmp_path, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
        ) as process:  # fmt: skip
            yield process
            process.terminate()
        wait_for(lambda: not _mentioning(scratch), 10, "the demo's processes to end")
        assert list(Path(scratch).iterdir()) == list(home.iterdir()) == []


def _mentioning(text):
    listed = subprocess.run(
        ["ps", "-eww", "-o", "args"], capture_output=True, text=True, check=True
    )
    return [line for line in listed.stdout.splitlines() if text in line]


def test_it_prints_a_table_and_writes_a_csv(demo, tmp_path):
    out, err = demo.communicate(timeout=150)
    assert demo.returncode == 0, err
    assert "爬虫工程师" in out
    assert "CNY 17,000-25,000/month x14" in out
    with (tmp_path / "jobs.csv").open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == 120


@pytest.mark.parametrize("demo", [["--employers", "-o", "jobs.xlsx"]], indirect=True)
def test_each_employer_gives_its_jobs_and_its_outcome(demo, tmp_path):
    out, err = demo.communicate(timeout=150)
    assert demo.returncode == 0, err
    for each in employers():
        assert re.search(rf"{each.name} +{each.outcome} +{len(each.openings)} ", out)
    assert "the PDF is a scan" in out
    jobs, sources = (
        [dict(zip(headings, row, strict=True)) for row in rows]
        for headings, *rows in (s.values for s in openpyxl.load_workbook(tmp_path / "jobs.xlsx"))
    )
    assert [row["outcome"] for row in sources] == [each.outcome for each in employers()]
    found = [(row["company"], row["title"], row["location"]) for row in jobs]
    wanted = [(each.name, job.title, job.place) for each in employers() for job in each.openings]
    assert sorted(found) == sorted(wanted)


def test_ctrl_c(demo, tmp_path):
    assert any(line.startswith("demo:") for line in demo.stderr)
    demo.send_signal(signal.SIGINT)
    _, err = demo.communicate(timeout=60)
    assert demo.returncode == 130, err
    assert "Traceback" not in err
    assert not list(tmp_path.iterdir())
