import csv
import io
import json
import os
import subprocess
import sys

import openpyxl
import pyarrow.parquet as pq
import pytest

from focuscrawl.export import check_target, parquet, sheets, target, write_records
from focuscrawl.model.errors import FocusError, InputError, UnavailableError

FORMATS = ["jsonl", "json", "csv", "xlsx", "parquet"]
JOBS = [
    {"id": "a", "title": "爬虫工程师", "salary_min": 15000, "remote": False, "status": "open"},
    {"id": "b", "title": 'Two\n"lines", one', "tags": ["x", "北京"], "status": "open"},
]


def export(path, records, **options):
    assert write_records(lambda: iter(records), path, **options) == len(records)
    return read(path)


def read(path):
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in path.read_bytes().splitlines()]
    if path.suffix == ".json":
        return json.loads(path.read_bytes())
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file))
    if path.suffix == ".xlsx":
        return [list(row) for sheet in openpyxl.load_workbook(path) for row in sheet.values]
    return pq.read_table(path).to_pylist()


@pytest.mark.parametrize("format", ["jsonl", "json"])
def test_json_keeps_each_record_as_it_is(tmp_path, format):
    path = tmp_path / f"a.{format}"
    assert export(path, JOBS) == JOBS
    assert "爬虫" in path.read_text("utf-8")
    assert export(path, [{"t": "cut \ud83d", "n": float("nan")}]) == [
        {"t": "cut \ufffd", "n": None}
    ]
    assert export(path, []) == []


def test_csv_has_every_field_and_a_mark_for_excel(tmp_path):
    assert export(tmp_path / "a.csv", JOBS) == [
        ["id", "title", "salary_min", "remote", "tags", "status"],
        ["a", "爬虫工程师", "15000", "false", "", "open"],
        ["b", 'Two\n"lines", one', "", "", '["x","北京"]', "open"],
    ]
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")


def test_a_long_csv_has_each_row_once(tmp_path):
    rows = export(tmp_path / "a.csv", [{"n": n, "t": "文" * 50} for n in range(3000)])
    assert rows[1:] == [[str(n), "文" * 50] for n in range(3000)]


RISKY = ["=1+1", "+86 10", "-2+3", "@SUM(A1)", " =1", "\t=1", "＝1"]


def test_formulas_stay_text_in_csv(tmp_path):
    rows = export(tmp_path / "a.csv", [{"=h": value} for value in [*RISKY, -5, -0.5, "a=b"]])
    assert [row[0] for row in rows] == ["'=h", *("'" + text for text in RISKY), "-5", "-0.5", "a=b"]


def test_text_stays_text_in_xlsx(tmp_path):
    texts = [*RISKY, "{=1}", "007", "https://example.com/", "<r><t>a & b</r>", "爬虫"]
    export(tmp_path / "a.xlsx", [{"v": value} for value in [*texts, -5, True, 10**17 + 1]])
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        *((text, "s") for text in texts),
        (-5, "n"),
        (True, "b"),
        ("100000000000000001", "s"),
    ]


@pytest.mark.parametrize("text", ["长" * 32_768, "x" * 70_000, "😀" * 32_767], ids=len)
def test_long_text_goes_on_in_the_next_column(tmp_path, text):
    header, row = export(tmp_path / "a.xlsx", [{"text": text, "after": 1}])
    assert header[:2] == ["text", "text (2)"]
    assert ("".join(row[:-1]), row[-1]) == (text, 1)
    assert all(len(part.encode("utf-16-le")) <= 2 * 32_767 for part in row[:-1])


def test_rows_go_on_in_the_next_sheet(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "SHEET_ROWS", 3)
    rows = export(tmp_path / "a.xlsx", [{"n": n} for n in range(5)])
    assert [row[0] for row in rows] == ["n", 0, 1, "n", 2, 3, "n", 4]


def test_parquet_types_fit_all_records(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "GROUP_ROWS", 1)
    records = [
        {"late": None, "n": 1, "f": 1, "mixed": 1, "tags": ["a"], "big": 2**70, "salary_min": None},
        {"late": True, "n": 2, "f": 1.5, "mixed": "x", "tags": [], "big": 1, "deep": {"a": 1}},
    ]
    assert export(tmp_path / "a.parquet", records) == [
        records[0] | {"mixed": "1", "big": str(2**70), "deep": None},
        records[1] | {"big": "1", "deep": '{"a":1}', "salary_min": None},
    ]
    types = [str(kind) for kind in pq.read_schema(tmp_path / "a.parquet").types]
    assert (types[:4], types[6]) == (["bool", "int64", "double", "string"], "double")


def test_an_empty_export_has_a_header(tmp_path):
    assert export(tmp_path / "a.csv", [])[0][:4] == ["id", "task", "url", "title"]
    assert export(tmp_path / "a.xlsx", [], fields=["mine"]) == [["mine"]]
    assert export(tmp_path / "a.parquet", []) == []
    assert "salary_min" in pq.read_schema(tmp_path / "a.parquet").names


def test_fields_are_chosen_and_ordered(tmp_path):
    assert export(tmp_path / "a.jsonl", JOBS, fields=["tags", " id", "id"]) == [
        {"tags": None, "id": "a"},
        {"tags": ["x", "北京"], "id": "b"},
    ]
    assert export(tmp_path / "a.csv", JOBS, fields=["status", "id"])[:2] == [
        ["status", "id"],
        ["open", "a"],
    ]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("error", [UnavailableError, KeyboardInterrupt])
def test_a_failed_export_leaves_the_old_file(tmp_path, format, error):
    def broken():
        yield from JOBS
        raise error

    path = tmp_path / f"a.{format}"
    path.write_text("old")
    with pytest.raises(error):
        write_records(broken, path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_a_link_and_a_mode_are_kept(tmp_path):
    real, link = tmp_path / "real.jsonl", tmp_path / "link.jsonl"
    real.touch(0o600)
    link.symlink_to(real)
    assert export(link, JOBS) == read(real) == JOBS
    assert real.stat().st_mode & 0o777 == 0o600


def test_text_and_binary_streams(tmp_path):
    text, binary = io.StringIO(), io.BytesIO()
    for stream in (text, binary):
        write_records(lambda: iter(JOBS), None, stream=stream)
    assert text.getvalue() == binary.getvalue().decode()
    assert json.loads(text.getvalue().splitlines()[0]) == JOBS[0]
    with (tmp_path / "a.xlsx").open("wb") as file:
        write_records(lambda: iter(JOBS), None, format="xlsx", stream=file)
    assert read(tmp_path / "a.xlsx")[1][1] == "爬虫工程师"


def test_a_full_disk_is_named():
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(28, "No space left on device")

    with pytest.raises(FocusError, match="No space left"):
        write_records(lambda: iter(JOBS), None, stream=Full())


def test_a_closed_pipe_is_quiet_in_any_locale():
    code = (
        "from focuscrawl.export import write_records; from itertools import repeat;"
        "write_records(lambda: repeat({'t': '\\u722c'}), None)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    with subprocess.Popen([sys.executable, "-c", code], env=env, **pipes) as process:
        assert process.stdout.readline().decode() == '{"t":"爬"}\n'
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.xls", "did you mean .xlsx"),
        ("a", "no extension"),
        ("missing/a.csv", "doesn't exist"),
        (".", "is a folder"),
        ("a" * 300 + ".csv", "can't be written"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_target_is_refused(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        check_target(tmp_path / name)


def test_checking_a_target_leaves_nothing(tmp_path, monkeypatch):
    assert check_target(tmp_path / "A.CSV") == "csv"
    assert list(tmp_path.iterdir()) == []
    monkeypatch.setattr(target, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install pyarrow"):
        check_target(tmp_path / "a.parquet")
