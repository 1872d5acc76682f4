import struct
from uuid import UUID

import pytest
import xlsxwriter
import xlwt

from focuscrawl.model.task import Task
from focuscrawl.taskfile.files import TaskFileError, dump_task, load_task, parse_task

A, B = "https://a.example/jobs", "https://b.example/招聘?ids=1,2;3"


def load(folder, name, content=None, options=""):
    if content is not None:
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    (folder / "t.yaml").write_text(f"name: t\nseed_file: {{path: {name}, {options}}}", "utf-8")
    task, warnings = load_task(folder / "t.yaml")
    return task.seed_file.urls, warnings


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.txt", f"# mine\n\n  {A}  \r\n{B} # second\n{A}\n"),
        ("s.txt", f"a.example/jobs\r{B}"),
        ("s.txt", f"Acme {A}\nBeta Ltd {B}"),
        ("s.csv", f"{A}\n{B}\n"),
        ("s.csv", f'Name,URL\nA\0,{A}\nB,"{B}"\n'),
        ("s.csv", f"url\n{A}\n{B}\n"),
        ("s.csv", f'Our list, 2026\n\nName,Page\nBooking.com,{A}\n,,\n"B,\nLtd", "{B}"\n'),
        ("s.csv", f'sep=;\nName;URL\nA;{A}\nName;URL\nB;"{B}"\n'),
        ("s.csv", f'{A},Acme\n"{B}",Beta\n'),
        ("s.csv", f'Name,URL\nAc"me,{A}\nBeta,"{B}"\n'),
        ("s.xls", f"公司\t网址\n甲\t{A}\n乙\t{B}\n"),
        ("s.csv", f'Logo,URL\n{A}.png,{A}\n{A}.gif,"{B}"\n'),
        ("s.csv", f'{A}, "{B}"'),
    ],
    ids=ascii,
)
def test_text_files(tmp_path, name, text):
    assert load(tmp_path, name, text) == ([A, B], [])


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
def test_encodings(tmp_path, encoding):
    assert load(tmp_path, "s.csv", f"网址\n{A}\n{B}".encode(encoding))[0] == [A, B]


@pytest.mark.parametrize(
    ("path", "codec", "name"),
    [
        ("München", "cp1252", "windows-1252"),
        ("вакансии/инженер", "cp1251", "windows-1251"),
        ("採用情報/エンジニア", "shift_jis", "Shift_JIS"),
        ("人才招募/軟體工程師", "big5", "Big5"),
    ],
)
def test_an_older_charset_is_guessed_and_reported(tmp_path, path, codec, name):
    urls, warnings = load(tmp_path, "s.txt", f"{A}/{path}\n".encode(codec))
    assert urls == [f"{A}/{path}"]
    assert warnings == [f"s.txt: not UTF-8, so it was read as {name}"]


def test_utf16_without_a_byte_order_mark_is_refused(tmp_path):
    with pytest.raises(TaskFileError, match=r"no byte order mark.* in UTF-8"):
        load(tmp_path, "s.csv", f"URL\n{A}\n".encode("utf-16-le"))


def test_bad_rows_are_reported_by_number(tmp_path):
    text = f"Name,URL\nX,n/a\n\nA,{A}\nY,ftp://me:hunter2@y.example\nZ,\nW,{A}?ids=1,2\n"
    urls, warnings = load(tmp_path, "s.csv", text)
    assert urls[0] == A
    assert [warning.split(": ")[1] for warning in warnings] == ["row 2", "row 5", "row 6", "row 7"]
    assert "hunter2" not in str(warnings)


@pytest.mark.parametrize("column", ["new", "B", "2"])
def test_two_columns_need_a_choice(tmp_path, column):
    with pytest.raises(TaskFileError, match=r"t.yaml:2: seed_file: .* A \(Old\) and B \(New\)"):
        load(tmp_path, "s.csv", f"Old,New\n{A}/old,{A}\n")
    assert load(tmp_path, "s.csv", options=f"column: {column}") == ([A], [])


def test_xlsx_with_hyperlinks_and_sheets(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "s.xlsx") as book:
        book.add_worksheet("Notes").write("A1", "Read me")
        sheet = book.add_worksheet("Sites")
        sheet.merge_range("B2:C2", "Sites to crawl")
        sheet.write_row("B4", ["No.", "Company"])
        sheet.write_url("C5", f"{A}#/open", string="Acme")
        sheet.write_formula("C6", f'=HYPERLINK("{B}","Beta")', value="Beta")
        sheet.write("C8", 12)
        sheet.write_url("C9", f"{A}/stale", string=A)
    urls, (warning,) = load(tmp_path, "s.xlsx")
    assert urls == [f"{A}#/open", B, A]
    assert warning.startswith("s.xlsx: row 8: '12'")


def test_xls_with_a_hyperlink(tmp_path):
    # xlwt writes no hyperlinks, so the record for cell A1 is made here.
    target = f"{A}\0".encode("utf-16-le")
    link, url = (UUID(f"79eac9{kind}-baf9-11ce-8c82-00aa004ba90b") for kind in ("d0", "e0"))
    body = bytes(8) + link.bytes_le + struct.pack("<II", 2, 3)
    body += url.bytes_le + struct.pack("<I", len(target)) + target
    book = xlwt.Workbook()
    sheet = book.add_sheet("One")
    sheet.write(0, 0, "Acme")
    plain = sheet.get_biff_data()
    record = struct.pack("<HH", 0x1B8, len(body)) + body
    sheet.get_biff_data = lambda: plain[:-4] + record + plain[-4:]
    book.save(tmp_path / "s.xls")
    assert load(tmp_path, "s.xls") == ([A], [])


def test_xls_with_two_sheets(tmp_path):
    book = xlwt.Workbook()
    book.add_sheet("One").write(0, 0, A)
    book.add_sheet("Two").write(3, 2, B)
    book.save(tmp_path / "s.xls")
    with pytest.raises(TaskFileError, match="'One', 'Two' all hold URLs"):
        load(tmp_path, "s.xls")
    for sheet in ("two", "2"):
        assert load(tmp_path, "s.xls", options=f"sheet: {sheet}") == ([B], [])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"", "", "empty"),
        (b"a,b\n1,2.5", "", "no URL found"),
        (b"PK\x03\x04cut", "", "damaged"),
        (b"\xd0\xcf\x11\xe0cut", "", "damaged"),
        (b"<html><table>", "", "web page"),
        (f"Site\n{A}", "column: Page", r"URLs are in A \(Site\)"),
        (None, "", "no such file"),
    ],
)
def test_unusable_files(tmp_path, content, options, message):
    with pytest.raises(TaskFileError, match=message):
        load(tmp_path, "s.csv", content, options)


def test_nodes_and_forms_need_no_file(tmp_path):
    load(tmp_path, "s.txt", A)
    task, _ = load_task(tmp_path / "t.yaml")
    (tmp_path / "s.txt").unlink()
    assert Task.model_validate(task.dump()).seed_file.urls == [A]
    assert task.dump(slim=True)["seed_file"] == {"path": "s.txt"}
    assert dump_task(task) == dump_task(task.dump()) == "name: t\nseed_file: s.txt\n"
    assert parse_task(dump_task(task), "form", None, previous=task)[0] == task
