import subprocess
import sys
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from autograder.errors import AutograderError
from autograder.gradebook.decisions import SheetScore
from autograder.gradebook.identity import PersonIndex
from autograder.gradebook.sheets import extensions as sheets
from autograder.gradebook.sheets.scores import Names, ScoreSheet
from autograder.intake.submission import Person

ZONE = ZoneInfo("America/New_York")
A = Person("student-a", "Student A", "student-a@example.edu", "007")
PEOPLE = [A, Person("student-b", "Student B"), Person("student-b2", "Student B")]
POINTS = {"why": 10.0, "how": 2.0}
MARKS = "student,question,score,max,comment\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (path := tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        "2030-01-15 21:00",
        "2030-01-16T02:00:59Z",
        "2030-01-16 04:00 +02:00",
        "2030-01-15 18:00 America/Los_Angeles",
        "1/15/30 9:00 PM",
        "15.01.2030 21:00",
        "Tuesday, January 15, 2030 at 9pm EST",
        "15-Jan-30 21:00",
    ],
)
def test_due_dates(saved, text):
    (extension,) = sheets.read_extensions(saved(f'student,due\nstudent-a,"{text}"\n'), ZONE)
    assert extension.due == datetime(2030, 1, 16, 2, 0, 59, 999_999, tzinfo=timezone.utc)


def test_a_date_alone_is_the_end_of_that_day(saved):
    path = saved("student,due\nstudent-a,2030-01-15\n")
    (extension,) = sheets.read_extensions(path, ZONE)
    assert f"{extension.due:%d %H:%M:%S %Z}" == "15 23:59:59 EST"
    with pytest.raises(AutograderError, match="no time zone"):
        sheets.read_extensions(path, None)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,01/02/2030,", "could be 2030-01-02 or 2030-02-01"),
        ("a,Jan 15,", "not a full date"),
        ("a,2030-02-30,", "exists"),
        ("a,2030-01-15 21:00 IST,", "IST"),
        ("a,2030-01-15,2", "both"),
        ("a,,", "no due date"),
        ("a,,-1", "from 0"),
        (",,1", "no student"),
        ("a,,1\nA,,2", "line 2"),
    ],
)
def test_bad_extensions(saved, row, cause):
    with pytest.raises(AutograderError, match=rf"sheet\.csv, line \d.*{cause}"):
        sheets.read_extensions(saved(f"student,due,days\n{row}\n"), ZONE)


def test_whose_extension(saved):
    text = "student;days;hours;assignment\n7;1,5;;\nStudent A;;2;SVM\nnobody;1;;\nStudent B;1;;x\n"
    found = sheets.read_extensions(saved(text), None)
    assert sheets.extension_for(found, A, "svm").extra == timedelta(hours=2)
    assert sheets.extension_for(found, A, "density").extra == timedelta(hours=36)
    assert sheets.extension_for(found, PEOPLE[1], "svm") is None
    (notice,) = sheets.check_extensions(found, PEOPLE, "svm")
    assert "line 4: 'nobody'" in notice
    assert "no assignment 'x'" in sheets.check_extensions(found, PEOPLE, "svm", ["svm"])[1]
    with pytest.raises(AutograderError, match="student-b or student-b2"):
        sheets.check_extensions(found, PEOPLE, "x")
    twice = sheets.read_extensions(saved("student,days\n7,1\nstudent-a,2\n"), None)
    with pytest.raises(AutograderError, match=r"line 2, and sheet\.csv, line 3"):
        sheets.extension_for(twice, A, "svm")


def test_sheets_import_nothing_heavy():
    code = "import sys, autograder.gradebook.sheets.extensions\n"
    code += "print({'yaml', 'openpyxl', 'pandas', 'numpy', 'dateutil'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def marks(path, kind="mark", maxima=POINTS):
    return ScoreSheet(path, kind, Names(PersonIndex(PEOPLE), maxima))


def scores(sheet):
    return {key: row.score for key, row in sheet.typed.items()}


def overrides(path):
    return scores(marks(path, "override", POINTS | {"total": 12, "penalty": 12}))


def test_marks(saved):
    rows = '7,Ｗhy.,"7,5",10,Clear\nstudent-b,why,,10,\nstudent-b,how,0,5,\nx,why,1,,\n7,wy,1,,\n'
    sheet = marks(saved(MARKS + rows))
    assert scores(sheet) == {
        (A.id, "why"): SheetScore(7.5, "Clear"),
        ("student-b", "how"): SheetScore(0, ""),
    }
    assert [sheet.given_out_of(key, None) for key in sheet.typed] == [10, 5]
    student, question = sheet.notices
    assert "'x'" in student and "Did you mean 'why'" in question


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("7,why,11,10,", "from 0 to 10"),
        ("7,why,good,10,", "not a number"),
        ("7,why,7,5,10,", "one number or two"),
        ("7,why,7,10,good, but short", "more cells"),
        ("7,why,1,10,\nstudent-a,why,2,10,", "line 2 gives 1"),
        ("Student B,why,1,10,", "student-b or student-b2"),
        (",why,1,10,", "no student"),
    ],
)
def test_bad_marks(saved, row, cause):
    with pytest.raises(AutograderError, match=rf"sheet\.csv, line \d.*{cause}"):
        marks(saved(f"{MARKS}{row}\n")).given_out_of((A.id, "why"), None)


def test_overrides(saved):
    header = "student,question,score,reason\n"
    path = saved(header + "7,total,12,Appeal\n7,penalty,0,Ill\n")
    assert overrides(path) == {
        (A.id, "total"): SheetScore(12, "Appeal"),
        (A.id, "penalty"): SheetScore(0, "Ill"),
    }
    with pytest.raises(AutograderError, match="line 2: gives no reason"):
        overrides(saved(header + "7,why,1,\n"))


def test_extending_keeps_what_staff_typed(tmp_path, saved):
    stamp, given = "0123456789", {(A.id, "why"): SheetScore(1.5)}
    marks(tmp_path / "new.csv").update({("=a", "why"): SheetScore()}, {}, stamp)
    new = (tmp_path / "new.csv").read_text("utf-8-sig")
    assert new == f"{MARKS.strip()},version {stamp}\n'=a,why,,10,,\n"
    typed = f"Marks\r\nBy;Question;Student;Score;Max;version {stamp}\r\nTA;why;7;1,5;10;\r\nTrès bien;;;;;\r\n"
    path = saved(typed)
    inode = path.stat().st_ino
    marks(path).update(given, {}, stamp)
    assert path.stat().st_ino == inode
    marks(path, maxima=POINTS | {"how": 2.5}).update(
        given | {(A.id, "how"): SheetScore()}, {}, stamp
    )
    assert path.read_bytes().decode() == typed.replace("Très", ";how;student-a;;2,5;\r\nTrès")
