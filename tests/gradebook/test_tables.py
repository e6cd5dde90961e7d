import io

import openpyxl
import pytest

from autograder.errors import AutograderError
from autograder.gradebook.tables import csv_bytes, heading_key, parse_number, read_table, xlsx_bytes

TEXT = 'name,sid,score\n"Ä, Student",007,\n'
SAVED = {
    "plain": TEXT.encode(),
    "bom, crlf": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": TEXT.replace("\n", "\r").encode(),
    "windows": "name;sid;score\r\nÄ, Student;007;".encode(),
    "utf-16": '"name"\t"sid"\t"score"\r\n"Ä, Student"\t"007"\t""\r\n'.encode("utf-16"),
    "utf-16, no bom": TEXT.encode("utf-16-be"),
    "sep line": "sep=|\nname|sid|score\nÄ, Student|007|\n".encode("utf-8-sig"),
    "title": f"Class list; week 1,,\n\n{TEXT},,\n\n".encode(),
    "padded": ' name , sid , score \n "Ä, Student", ="007" ,\n'.encode(),
}


def read(tmp_path, data):
    (path := tmp_path / "table").write_bytes(data)
    return read_table(
        path, lambda t: t if heading_key(t) in ("name", "sid", "score") else None, "name"
    )


@pytest.mark.parametrize("how", SAVED)
def test_saved_forms_read_alike_and_can_be_edited(tmp_path, how):
    table = read(tmp_path, SAVED[how])
    assert table.header == ["name", "sid", "score"]
    assert [row.cells for row in table.rows] == [["Ä, Student", "007", ""]]
    table.set(table.rows[0], 2, 7.5)
    table.append(["Student 乙", "8", 1])
    first, second = read(tmp_path, table.to_bytes()).rows
    assert first.cells == ["Ä, Student", "007", "7,5" if how == "windows" else "7.5"]
    assert second.cells == ["Student 乙", "8", "1"]


def test_lines_are_counted_as_an_editor_does(tmp_path):
    table = read(tmp_path, b'sep=,\ntitle\nname,sid\n"a\nb",1\n\nc,2\nd,3')
    assert [(row.line, row.get(1)) for row in table.rows] == [(4, "1"), (7, "2"), (8, "3")]


def test_workbook_cells(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Class")
    for row in (["Title"], [], ["name", "sid", "score"], ["Student A", 7, "=1+1"]):
        sheet.append(row)
    sheet["B4"].number_format = "0000"
    book.save(buffer := io.BytesIO())
    (row,) = read(tmp_path, buffer.getvalue()).rows
    assert (row.line, row.cells) == (4, ["Student A", "0007", "=1+1"])
    book.copy_worksheet(sheet)
    book.save(buffer := io.BytesIO())
    with pytest.raises(AutograderError, match="'Class', 'Class Copy'"):
        read(tmp_path, buffer.getvalue())


def test_text_is_never_a_formula_and_comes_back(tmp_path):
    texts = ["=1+1", "+1", "-x", "@a", "'=1", 'say "a";=b', "two\nlines"]
    rows = [["name"], *([text] for text in texts)]
    assert csv_bytes(rows).startswith(b"name\n'=1+1\n'+1\n'-x\n'@a\n''=1\n")
    assert [row.get(0) for row in read(tmp_path, csv_bytes(rows)).rows] == texts
    sheet = openpyxl.load_workbook(io.BytesIO(xlsx_bytes([*rows, ["\x01"]]))).active
    assert {cell.data_type for (cell,) in sheet.rows} == {"s"}


def test_control_characters_are_spelled_out():
    name = "a\x1b[2J\x07\x9b\u202e\0b"
    assert csv_bytes([[name]]) == rb"a\x1b[2J\x07\x9b\u202e\x00b" + b"\n"
    assert openpyxl.load_workbook(io.BytesIO(xlsx_bytes([[name]]))).active["A1"].value.isascii()


def test_an_edit_keeps_the_encoding_the_separator_and_the_other_cells(tmp_path):
    text = f'"name"\t"sid"\t"score"\r\n"Ä"\t"{"words, " * 30_000}""x"""\t""\r\n'
    table = read(tmp_path, text.encode("utf-16"))
    table.set(table.rows[0], 2, 7.5)
    assert table.to_bytes() == text.replace('\t""\r', '\t"7.5"\r').encode("utf-16")


def test_numbers_stay_numbers():
    assert csv_bytes([[-1.5, 10.0, 0.1 + 0.2, -0.0, None, 100]]) == b"-1.5,10,0.3,0,,100\n"


def test_parse_number():
    for text, value in {"7,5": 7.5, ".5": 0.5, "1,000.50": 1000.5, "1.000,5": 1000.5}.items():
        assert parse_number(text) == value
    assert parse_number("1,250", most=10) == 1.25
    for text in ("1,250", "nan", "7/10", "1_0", "50%", ""):
        with pytest.raises(ValueError, match=r"could be|not a number"):
            parse_number(text)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"a,b\n1,2", "no header"),
        (b"\xd0\xcf\x11\xe0", "Save it as CSV"),
        (b"name\nM\xfcller", "line 2.*not UTF-8"),
        (b'name,sid\na,1\n"b,2\nc,"3"\n', "line 3.*quotation mark"),
    ],
)
def test_unreadable_tables(tmp_path, data, cause):
    with pytest.raises(AutograderError, match=cause):
        read(tmp_path, data)
