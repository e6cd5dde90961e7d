"""From each kind of download to the export: a total is the deserved one, or it is held."""

import csv
import re
import zipfile

import pytest

from autograder.gradebook.tables import xlsx_bytes
from autograder.lms.roster import read_roster
from autograder.lms.systems.moodle.download import may_be_teams
from tests import lms
from tests.lms.course import DUE, HALF, RIGHT, at, exported_totals, grade, make_course, override
from tests.support import change, cli, grades, rows, save

MASTER = "solutions/tiny/tiny.py"
ON_TIME = "Monday, 15 January 2024, 9:00 PM"


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path)


def feedback_names(course):
    said = cli(course, "export", "graded", "--to", "feedback", "--out", "feedback.zip")
    with zipfile.ZipFile(course / "feedback.zip") as archive:
        return sorted(archive.namelist()), " ".join(said.split())


def write_worksheet(course, columns, *lines):
    header = ["Identifier", *columns, "Last modified (submission)", "Grade", "Maximum Grade"]
    with open(course / "sheet.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerow([*header, "Last modified (grade)", "Feedback comments"])
        csv.writer(file).writerows(
            [f"Participant {n}", *cells, "", "8.00", "-", ""] for n, *cells in lines
        )


def moodle_grades(course):
    cli(course, "export", "graded", "--to", "moodle", "--template", "sheet.csv", "--out", "up.csv")
    return [row["Grade"] for row in rows(course / "up.csv")]


def test_canvas_late_work_is_held_and_feedback_has_the_names_that_canvas_takes(course):
    files = ["astudent_1001_51_tiny.py", "bstudent_LATE_1002_52_tiny.py", "team_7_1003_53_tiny.py"]
    lms.save(course / "work.zip", dict.fromkeys(files, RIGHT))
    grade(course, "work.zip")
    assert exported_totals(course) == {"astudent": "8", "bstudent": "", "team_7": "8"}
    override(course, "bstudent_1002,penalty,1")
    assert exported_totals(course)["bstudent"] == "7"
    names, _ = feedback_names(course)
    numbers = [[part for part in name.split("_") if part.isdigit()] for name in names]
    assert numbers == [["1001", "51"], ["1002", "52"], ["1003", "53"]]


def test_moodles_worksheet_gives_times_drafts_and_extensions(course):
    extension = "Submitted for grading - Extension granted until: Friday, 19 January 2024, 11:59 PM"
    late = "Thursday, January 18, 2024, 9:00 PM"
    write_worksheet(
        course,
        ["Full name", "Status"],
        (1, "Student A", "Submitted for grading", ON_TIME),
        (2, "Student B", "Submitted for grading - 2 days 21 hours late", late),
        (3, "Student C", "Draft (not submitted)", ON_TIME),
        (4, "Student D", extension, late),
    )
    work = {
        f"Student {x}_{n}_assignsubmission_file/tiny.py": RIGHT for n, x in enumerate("ABCD", 1)
    }
    lms.save(course / "work.zip", work)
    for roster in (["--roster", "sheet.csv"], []):
        grade(course, "work.zip", *roster)
        assert moodle_grades(course) == ["8", "5.6", "", "8"]
    assert [bool(row["flags"]) for row in grades(course / "graded").values()] == [0, 0, 1, 0]
    assert feedback_names(course)[0][0] == "Student A_1_assignsubmission_file_/feedback.html"

    for out in ("sheet.csv", "work.zip", "extensions.csv", "graded/grades.csv", MASTER):
        to = "feedback" if out.endswith(".zip") else "csv"
        assert "Choose another" in cli(course, "export", "graded", "--to", to, "-o", out, status=1)
    # A new download may hold later work than the old worksheet knows of.
    lms.save(course / "work.zip", dict.fromkeys(work, RIGHT + b"\n"))
    assert "another download" in " ".join(grade(course, "work.zip").split())
    assert moodle_grades(course) == [""] * 4


@pytest.mark.parametrize(
    "status",
    [
        "2 days 3 hours late - Extension granted until: Friday, January 19, 2024, 5:00 PM",
        "Zur Bewertung abgegeben - Verlängertes Abgabeende bis: Freitag, 19. Januar 2024, 17:00",
        "Remis - Prolongation accordée jusqu’au vendredi 19 janvier 2024, 17:00",
        "Enviado - Extensão concedida até: sexta-feira, 19 de janeiro de 2024, 17:00",
    ],
)
def test_moodles_extension_in_any_language(tmp_path, status):
    write_worksheet(tmp_path, ["Full name", "Status"], (1, "Student A", status, ON_TIME))
    assert str(read_roster(tmp_path / "sheet.csv")[0].extended_to) == "2024-01-19 17:00:00"


def test_a_draft_that_only_the_template_shows_gets_no_score(course):
    change(course / "grading_config.yaml", "    due: 2024-01-15 23:59\n", "")
    write_worksheet(course, ["Full name", "Status"], (1, "Student A", "Draft", ON_TIME))
    lms.save(course / "work.zip", {"Student A_1_assignsubmission_file/tiny.py": RIGHT})
    grade(course, "work.zip")
    assert moodle_grades(course) == [""]
    grade(course, "work.zip", "--roster", "sheet.csv")
    cli(course, "confirm", "graded", "--all")
    assert moodle_grades(course) == ["8"]


@pytest.mark.parametrize("roster", [["--roster", "sheet.csv"], []])
def test_blind_moodle_teams_get_their_own_teams_score(course, roster):
    change(course / "grading_config.yaml", "    due: 2024-01-15 23:59\n", "")
    teams = enumerate(["Owls", "Owls", "Team B", "Team B", "Idle"], 1)
    write_worksheet(course, ["Status", "Group"], *((n, "Submitted", t, ON_TIME) for n, t in teams))
    # Each group's number is that of a participant in the other.
    work = {
        "Owls_3_assignsubmission_file/tiny.py": RIGHT,
        "Team B_1_assignsubmission_file/tiny.py": HALF,
    }
    lms.save(course / "work.zip", work)
    grade(course, "work.zip", *roster)
    assert moodle_grades(course) == ["8", "8", "4", "4", ""]
    names, said = feedback_names(course)
    if roster:
        assert [re.search(r"_(\d)_", name)[1] for name in names] == list("1234")
    else:
        assert names == ["Owls_3/feedback.html", "Team B_1/feedback.html"] and "worksheet" in said
        refusal = cli(course, "export", "graded", "--to", "moodle", "--out", "up.csv", status=1)
        assert "needs --template" in refusal


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Owls", "Deep Thinkers"], True),
        (["Project 1", "Project 2"], True),
        (["Deep Thinkers", "Night Owls", "Team Red"], True),
        (["Student A", "Student B 0042", "Mononym"], False),
        (["学生甲", "学生乙"], False),
        (["", ""], False),
    ],
)
def test_names_that_may_be_teams(names, expected):
    assert may_be_teams(names) is expected


def term_totals(course, *options):
    cli(course, "term", "graded", "--out", "term.csv", *options)
    return [row["total"] for row in rows(course / "term.csv")]


def test_nobody_gets_0_for_work_that_was_not_downloaded_or_is_not_yet_due(course):
    extension = "No submission - Extension granted until: Friday, 19 January 2999, 11:59 PM"
    write_worksheet(
        course,
        ["Full name", "Status"],
        (1, "Student A", "Submitted for grading", ON_TIME),
        (2, "Student B", "Submitted for grading", ON_TIME),
        (3, "Student C", extension, "-"),
        (4, "Student D", "No submission", ON_TIME),
    )
    lms.save(course / "work.zip", {"Student A_1_assignsubmission_file/tiny.py": RIGHT})
    grade(course, "work.zip", "--roster", "sheet.csv")
    assert "the download lacks it" in grades(course / "graded")["Student B"]["flags"]
    assert term_totals(course) == ["100", "", "", "0"]
    assert "leave out the hidden checks" in feedback_names(course)[1]


def test_hidden_checks_wait_for_a_classmates_extension(course):
    def page():
        (name,), _ = feedback_names(course)
        with zipfile.ZipFile(course / "feedback.zip") as archive:
            return archive.read(name).decode()

    lms.save(course / "work.zip", {"astudent_1001_51_tiny.py": HALF})
    grade(course, "work.zip")
    assert "Many numbers" in page()
    save(course, {"extensions.csv": "student,due\nstudent-b,2999-01-01\n"})
    assert "Three numbers" in page() and "Many numbers" not in page()


def test_canvas_test_student_holds_nobody(course):
    files = ["astudent_1001_51_tiny.py", "studenttest_1099_52_tiny.py"]
    lms.save(course / "work.zip", dict.fromkeys(files, RIGHT))
    save(course, {"class.csv": "Student,ID,Section\nStudent A,1001,1\nStudent B,1002,1\n"})
    grade(course, "work.zip", "--roster", "class.csv")
    assert not any(row["flags"] for row in grades(course / "graded").values())
    assert term_totals(course) == ["0", "100", "100"]


def test_a_gradescope_attempt_that_is_too_late_is_held_if_one_was_in_time(course):
    metadata, files = "", {}
    for number, earlier in enumerate([at(hours=-1), at(days=4), at(days=9)]):
        files[f"export/submission_{number}/tiny.py"] = RIGHT
        metadata += (
            f"submission_{number}:\n  :submitters:\n  - :email: {number}@example.edu\n"
            f"  :created_at: {at(days=5):%F %T} Z\n  :history:\n  - :submitters: []\n"
            f"    :created_at: {earlier:%F %T}.000000000 Z\n    :results: {{score: 8}}\n"
        )
    lms.save(course / "work.zip", {**files, "export/submission_metadata.yml": metadata.encode()})
    grade(course, "work.zip")
    assert list(exported_totals(course).values()) == ["", "0", "0"]


@pytest.mark.parametrize(("system", "where"), [("blackboard", "work.zip"), ("brightspace", "work")])
def test_which_attempt_counts(course, system, where):
    later = {
        "student-a": ({"report.pdf": b"%PDF-1.4"}, at(minutes=-55)),
        "student-b": ({"tiny.py": RIGHT + b"\n"}, at(days=5)),
        "student-c": ({"tiny.py": HALF}, at(hours=5)),
        "student-d": ({"tiny.py": RIGHT + b"\n"}, at(minutes=-30)),
    }
    first = {student: {"tiny.py": RIGHT} for student in later}
    files = lms.members(system, first, dict.fromkeys(first, at(hours=-1)), "tiny")
    work, times = ({s: each[part] for s, each in later.items()} for part in (0, 1))
    files |= lms.members(system, work, times, "tiny")
    lms.save(course / where, {name.replace("M - ", "M/"): data for name, data in files.items()})
    grade(course, where)
    assert list(exported_totals(course).values()) == ["8", "8", "", "8"]
    save(course, {"extensions.csv": "student,days\nStudent B,5\n"})
    assert exported_totals(course)["Student B"] == ""  # their later attempt now counts


def test_an_extension_counts_from_a_workbook_and_without_grading_again(course):
    work = {student: {"tiny.py": RIGHT} for student in ("student-a", "student-b")}
    lms.download("nbgrader", course / "work.zip", work, dict.fromkeys(work, at(hours=30)), "tiny")
    save(course, {"extensions.xlsx": xlsx_bytes([["student", "days"], ["student-a", 2]])})
    grade(course, "work.zip")
    assert exported_totals(course) == {"student-a": "8", "student-b": "6.4"}
    save(course, {"extensions.csv": "student,due\nstudent-b,2999-01-01\n"})
    assert exported_totals(course) == {"student-a": "8", "student-b": "8"}
    names, said = feedback_names(course)
    assert names == ["student-a/feedback.html"] and "wait for their deadline" in said


def test_term_gives_no_zero_until_an_unmatched_submission_is_settled(course):
    work = {student: {"tiny.py": RIGHT} for student in ("student-a", "studnet-b")}
    lms.download("nbgrader", course / "work.zip", work, dict.fromkeys(work, DUE), "tiny")
    lms.roster("folder", course / "class.csv", ["student-a", "student-b"])
    for roster in ([], ["--roster", "class.csv"]):
        grade(course, "work.zip", *roster)
        cli(course, "term", "graded", "--roster", "class.csv", "--out", "term.csv")
        totals = {row["student"]: row["total"] for row in rows(course / "term.csv")}
        assert (totals["student-a"], totals[lms.email("student-b")]) == ("100", "")
    assert "Choose another" in cli(course, "term", "graded", "--out", "class.csv", status=1)


def test_late_work_is_held_while_its_extension_cannot_be_used(course):
    work = {student: {"tiny.py": RIGHT} for student in ("student-a", "student-b", "student-c")}
    lms.download("nbgrader", course / "work.zip", work, dict.fromkeys(work, at(hours=30)), "tiny")
    lms.roster("folder", course / "class.csv", [*work, "student-d"])
    grade(course, "work.zip", "--roster", "class.csv")
    typed = "student,due,assignment\nStudent A,2024-02-01,tniy\nStudent D,2999-01-01,\n"
    save(course, {"extensions.csv": typed, "graded/extensions.csv": "student,days\nStudent B,2\n"})
    assert term_totals(course) == ["", "", "80", ""]
