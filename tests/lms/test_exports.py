from dataclasses import replace

import openpyxl
import pytest

from autograder.errors import AutograderError
from autograder.gradebook.grades import Grade, Gradebook
from autograder.gradebook.grades_table import table
from autograder.gradebook.tables import csv_bytes, xlsx_bytes
from autograder.intake.submission import Person
from autograder.lms.common.matching import match
from autograder.lms.downloads import find_submissions
from autograder.lms.exports import export as exporting
from autograder.lms.exports.options import ExportOptions
from autograder.lms.roster import read_roster
from autograder.lms.systems import system_named
from autograder.records.doubts import Cause, Doubt
from autograder.settings import QuestionSettings, Settings
from tests import lms

CLASS = [f"student-{letter}" for letter in "abcde"]
SCORED = {"student-a": 7.5, "student-b": 0}


def export(book, to, out, *options, **named):
    return exporting.export(book, to, out, ExportOptions(*options, **named))


def grade(person, code, why):
    raw = code + (why or 0)
    unmarked = ("why",) if why is None else ()
    doubts = tuple(Doubt(Cause.UNMARKED, "Unmarked.", q) for q in unmarked)
    scores = {"q2": code, "why": why}
    return Grade(person, "graded", scores, raw, 0, raw, code, unmarked, None, "svm.py", doubts)


def book(tmp_path, system="folder", roster=None):
    """a and b have totals, c has an unmarked answer, and the rest handed in nothing."""
    work = {student: {"svm.py": b""} for student in CLASS[:3]}
    download = find_submissions(lms.download(system, tmp_path / "batch.zip", work), "svm")
    listed = read_roster(lms.roster(roster, tmp_path / "roster.csv", CLASS)) if roster else None
    scores = iter([(6, 1.5), (0, 0), (8, None)])
    grades = [
        grade(s.person, *next(scores))
        if s.submission
        else Grade(s.person, "missing", {}, None, 0, None, None)
        for s in match(download, listed, system_named(system)).students
    ]
    return Gradebook("svm", {"q2": 8, "why": 2}, ("why",), grades, system)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.csv"


@pytest.mark.parametrize("to", lms.GRADEBOOKS)
@pytest.mark.parametrize("system", lms.SYSTEMS)
def test_any_download_fills_any_template(tmp_path, out, system, to):
    template = lms.template(to, tmp_path / "t.csv", CLASS, cells={"student-d": "3"})
    before = template.read_bytes()
    notices = export(book(tmp_path, system), to, out, template)
    assert lms.imported(to, out, CLASS, template) == SCORED | (
        {"student-d": 3} if to == "moodle" else {}
    )
    assert "unmarked" in notices[-1] and lms.student_id(system, "student-c") in notices[-1]
    assert template.read_bytes() == before and out.read_bytes()[:12] == before[:12]


@pytest.mark.parametrize("to", lms.GRADEBOOKS)
def test_without_a_template(tmp_path, out, to):
    export(book(tmp_path, to, to), to, out, column="svm |9001" if to == "blackboard" else None)
    assert lms.imported(to, out, CLASS) == SCORED
    with pytest.raises(AutograderError, match="needs --template"):
        export(book(tmp_path), to, out)


@pytest.mark.parametrize("to", lms.GRADEBOOKS)
def test_different_totals(tmp_path, out, to):
    template, grades = lms.template(to, tmp_path / "t.csv", CLASS, points=100), book(tmp_path)
    with pytest.raises(AutograderError, match=r"worth 100 .* out of 10.*--scale.*--no-scale"):
        export(grades, to, out, template)
    assert not out.exists()
    export(grades, to, out, template, scale=False)
    assert lms.imported(to, out, CLASS, template) == SCORED
    export(grades, to, out, template, scale=True, auto_only=True)
    assert list(lms.imported(to, out, CLASS, template).values()) == [75, 0, 100]


def test_excused_marks_stay_and_replacements_are_listed(tmp_path, out):
    cells = {"student-a": "2.00", "student-b": "EX"}
    template = lms.template("canvas", tmp_path / "t.csv", CLASS, cells=cells)
    notices = "\n".join(export(book(tmp_path), "canvas", out, template))
    assert lms.imported("canvas", out, CLASS, template) == {"student-a": 7.5}
    assert "student-a (2.00 to 7.5)" in notices and "'EX': student-b" in notices


def test_choosing_the_column(tmp_path, out):
    grades = book(tmp_path)
    template = lms.template("canvas", tmp_path / "t.csv", CLASS, "HW 3")
    with pytest.raises(AutograderError, match=r"--column: 'Quiz 1 \(7000\)', 'HW 3 \(7001\)'"):
        export(grades, "canvas", out, template)
    for column in ("hw3", "7001", "HW 3 (7001)"):
        export(grades, "canvas", out, template, column)
        assert lms.imported("canvas", out, CLASS, template, "HW 3") == SCORED
    lms.template("canvas", template, CLASS, "HW 3: SVM")
    assert "HW 3: SVM" in export(grades, "canvas", out, template)[0]
    lms.template("canvas", template, CLASS, "SVM quiz", cells={"student-e": "1"})
    with pytest.raises(AutograderError, match="--column"):
        export(grades, "canvas", out, template)


def test_ambiguous_students_are_left_alone(tmp_path, out):
    grades = book(tmp_path)
    grades.grades.append(grade(Person(lms.sid("student-a")), 1, None))
    template = lms.template("canvas", tmp_path / "t.csv", CLASS)
    notices = export(grades, "canvas", out, template)
    assert lms.imported("canvas", out, CLASS, template) == {"student-b": 0}
    assert any("one match is possible: student-a" in notice for notice in notices)


def test_the_wrong_template(tmp_path, out):
    template = lms.template("moodle", tmp_path / "t.csv", ["student-x"])
    with pytest.raises(AutograderError, match="another assignment"):
        export(book(tmp_path, "moodle"), "moodle", out, template)
    with pytest.raises(AutograderError, match="none of its students"):
        export(book(tmp_path), "moodle", out, template)
    with pytest.raises(AutograderError, match="Check --to"):
        export(book(tmp_path), "canvas", out, template)


@pytest.mark.parametrize("language", lms.WORKSHEETS)
@pytest.mark.parametrize("system", ["moodle", "gradescope"])
def test_a_worksheet_in_another_language(tmp_path, out, system, language):
    template, grades = lms.worksheet(language, tmp_path / "t.csv", CLASS), book(tmp_path, system)
    column = None
    if language == "japanese":  # its word for a grade is not known, so staff confirm the column
        with pytest.raises(AutograderError, match="--column: '評点'"):
            export(grades, "moodle", out, template)
        column = "評点"
    export(grades, "moodle", out, template, column)
    expected = lms.read(template)
    expected[1][4], expected[2][4] = "7,5", "0"
    assert lms.read(out) == expected


def test_a_locked_grade_in_another_language(tmp_path, out):
    text = f"ID;Name;Bewertung;Bestwertung;Änderbar\nTeilnehmer/in{lms.number('student-a')};Student A;;10,00;Nein\n"
    (template := tmp_path / "t.csv").write_text(text)
    assert any("locked" in n for n in export(book(tmp_path, "moodle"), "moodle", out, template))
    assert out.read_text() == text


def blackboard_cells(tmp_path, out, details, before="", **options):
    template = tmp_path / "t.csv"
    template.write_text(
        f'Username,"svm [Total Pts: {details}] |77"\nstudent-a,{before}\nstudent-b,\n'
    )
    export(book(tmp_path), "blackboard", out, template, **options)
    return [line.split(",")[1] for line in out.read_text().splitlines()[1:]]


def test_a_blackboard_percentage_column_gets_percentages(tmp_path, out):
    assert blackboard_cells(tmp_path, out, "10 Percentage") == ["75", "0"]
    assert blackboard_cells(tmp_path, out, "10 Percentage", "50.00%") == ["75", "0"]
    assert blackboard_cells(tmp_path, out, "30 Percentage", scale=True) == ["75", "0"]
    assert blackboard_cells(tmp_path, out, "30 Percentage", scale=False) == ["25", "0"]
    column = "svm [Total Pts: 10 Percentage] |77"
    export(book(tmp_path, "blackboard"), "blackboard", out, column=column)
    assert out.read_text().splitlines()[1] == "student-a,75"


@pytest.mark.parametrize("display", ["Letter", "Complete/Incomplete", "Our Own Schema"])
def test_a_blackboard_column_that_is_not_numeric_is_refused(tmp_path, out, display):
    with pytest.raises(AutograderError, match=f"of the type '{display}'"):
        blackboard_cells(tmp_path, out, f"10 {display}")
    with pytest.raises(AutograderError, match=f"of the type '{display}'"):
        export(book(tmp_path), "blackboard", out, column=f"svm [Total Pts: 10 {display}] |77")
    assert blackboard_cells(tmp_path, out, f"10 {display}", scale=False) == ["7.5", "0"]


def test_blackboard_in_spanish(tmp_path, out):
    text = "Apellidos,Nombre,Nombre de usuario,svm [Total de puntos: 10 Puntuación] |77\nA,Student,student-a,"
    (template := tmp_path / "t.csv").write_text(text)
    export(book(tmp_path), "blackboard", out, template)
    assert out.read_text() == text + "7.5\n"


def with_extra_credit(grades):
    """The written question's 2 points become extra credit, and student a has them all."""
    grades.grades[0] = grade(grades.grades[0].person, 8, 2)
    return replace(grades, settings=Settings(questions={"why": QuestionSettings(2, extra=True)}))


@pytest.mark.parametrize(
    ("to", "effect"),
    [("canvas", "accept"), ("blackboard", "accept"), ("moodle", "skip"), ("brightspace", "cap")],
)
def test_extra_credit_goes_past_the_maximum(tmp_path, out, to, effect):
    grades = with_extra_credit(book(tmp_path, to, to))
    column = "svm |9001" if to == "blackboard" else None
    for points, scale, expected in [(None, None, "10"), (8, None, "10"), (100, True, "125")]:
        template = points and lms.template(to, tmp_path / "t.csv", CLASS, points=points)
        notices = export(grades, to, out, template, None if points else column, scale)
        assert any(expected in row for row in lms.read(out))
        (above,) = (notice for notice in notices if notice.startswith("Above the maximum"))
        assert f"will {effect}" in above and above.endswith(f": {grades.grades[0].person.id}.")


def test_extra_credit_in_otters_table(tmp_path, out):
    export(with_extra_credit(book(tmp_path)), "otter", out)
    assert out.read_text().splitlines()[1:3] == [
        "points-per-question,8,2,8,1,--",
        "student-a.py,8,2,10,1.25,Completed",
    ]


@pytest.mark.parametrize("to", [*lms.GRADEBOOKS, "otter", "csv"])
def test_a_held_score_is_in_no_export(tmp_path, out, to):
    grades = book(tmp_path)
    template = lms.template(to, tmp_path / "t.csv", CLASS) if to in lms.GRADEBOOKS else None
    export(grades, to, out, template)
    assert any("7.5" in row for row in lms.read(out))
    grades.grades[0] = replace(grades.grades[0], raw=None, doubts=(Doubt(Cause.LATENESS, "Late."),))
    assert any("held until" in n and "student-a" in n for n in export(grades, to, out, template))
    assert not any("7.5" in cell for row in lms.read(out) for cell in row)


@pytest.mark.parametrize("with_template", [True, False])
@pytest.mark.parametrize("to", lms.GRADEBOOKS)
def test_an_excusal_goes_where_the_lms_has_a_mark_for_it(tmp_path, out, to, with_template):
    grades = book(tmp_path, to, to)
    grades.grades[0] = replace(grades.grades[0], total=None, automatic=None, excused=True)
    template = lms.template(to, tmp_path / "t.csv", CLASS) if with_template else None
    column = "svm |9001" if to == "blackboard" and not template else None
    notices = export(grades, to, out, template, column)
    excused = {"student-a": "EX"} if to == "canvas" else {}
    assert lms.imported(to, out, CLASS, template) == {**excused, "student-b": 0}
    assert any("excused, which has to be entered" in n for n in notices) == (to != "canvas")


def test_a_workbook_as_template_keeps_only_what_is_filled(tmp_path):
    rows = lms.read(lms.template("canvas", tmp_path / "t.csv", CLASS))
    (template := tmp_path / "t.xlsx").write_bytes(xlsx_bytes(rows))
    export(book(tmp_path), "canvas", tmp_path / "out.xlsx", template)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [row[3:] for row in sheet.values if any(row)] == [
        ("SIS Login ID", "Section", "svm (7001)"),
        ("student-a", "Section 1", 7.5),
        ("student-b", "Section 1", 0),
    ]


def test_moodles_comment_is_ours_unless_staff_wrote_one(tmp_path, out):
    rows = lms.read(lms.template("moodle", tmp_path / "t.csv", CLASS))
    rows[1][-1], rows[2][-1] = "svm: 1 of 10. A late penalty was taken off.", "See me."
    (template := tmp_path / "t.csv").write_bytes(csv_bytes(rows))
    export(book(tmp_path), "moodle", out, template)
    ours = "svm: 7.5 of 10. Points were lost on q2 (6 of 8), why (1.5 of 2)."
    assert [row[-1] for row in lms.read(out)[1:4]] == [ours, "See me.", ""]


def test_an_unconfirmed_mark_does_not_hold_back_the_automatic_score(tmp_path, out):
    grades = book(tmp_path, "canvas")
    grades.grades[0] = replace(
        grades.grades[0], doubts=(Doubt(Cause.WORK_CHANGED, "It changed.", "why"),)
    )
    export(grades, "canvas", out, auto_only=True)
    assert lms.imported("canvas", out, CLASS)["student-a"] == 6


def test_otter(tmp_path, out):
    export(book(tmp_path), "otter", out)
    assert out.read_text().splitlines() == [
        "file,q2,why,total_points_earned,percent_correct,grading_status",
        "points-per-question,8,2,10,1,--",
        "student-a.py,6,1.5,7.5,0.75,Completed",
        "student-b.py,0,0,0,0,Completed",
        "student-c.py,,,,,unmarked",
    ]


def test_spreadsheets(tmp_path, out):
    grades = book(tmp_path)
    grades.grades.append(grade(Person("=1+1", sid="007"), 1, 1))
    assert table(grades)[0][:7] == ["student", "q2", "why", "raw", "penalty", "total", "status"]
    export(grades, "csv", out)
    assert out.read_text().splitlines()[3:] == [
        "student-c,8,,8,0,,graded,why,,,,,svm.py,,",
        "'=1+1,1,1,2,0,2,graded,,,,,007,svm.py,,",
    ]
    export(grades, "xlsx", tmp_path / "out.xlsx", auto_only=True)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value for cell in sheet["E"]] == ["total", 6, 0, 8, 1]
    assert (sheet["A5"].value, sheet["A5"].data_type) == ("=1+1", "s")


def test_a_blackboard_column_of_a_thousand_points(tmp_path, out):
    with pytest.raises(AutograderError, match="worth 1000 points"):
        blackboard_cells(tmp_path, out, "1,000 Score")
    assert blackboard_cells(tmp_path, out, "1,000 Score", scale=True) == ["750", "0"]


def test_a_column_that_the_lms_would_ignore_is_refused(tmp_path, out):
    with pytest.raises(AutograderError, match="takes 'svm' for a total"):
        blackboard_cells(tmp_path, out, "up to 10 Score")
    grades = book(tmp_path, "canvas")
    for template in (None, lms.template("canvas", tmp_path / "t.csv", CLASS, "HW Final Grade")):
        with pytest.raises(AutograderError, match="takes 'HW Final Grade' for a total"):
            export(grades, "canvas", out, template, "HW Final Grade")
    assert not out.exists()


def test_english_moodle_gets_no_decimal_commas(tmp_path, out):
    header = "Identifier;Full name;Grade;Maximum Grade;Last modified (grade)"
    (template := tmp_path / "t.csv").write_text(f"{header}\nParticipant 5;Student A;;10,00;-\n")
    export(book(tmp_path), "moodle", out, template)
    assert lms.read(out)[1][2] == "7.5"


@pytest.mark.parametrize("name", ["marks.csv", "overrides.csv", "grading.sqlite"])
def test_an_export_never_replaces_staffs_work(tmp_path, name):
    for file in ("grading.sqlite", name):
        (tmp_path / file).write_text("kept")
    with pytest.raises(AutograderError, match="Choose another --out"):
        export(book(tmp_path), "csv", tmp_path / name)
    assert (tmp_path / name).read_text() == "kept"
