"""The term's totals, from gradebooks made here and from folders that the command graded."""

from dataclasses import replace

import pytest

from autograder.course.dates import due_of
from autograder.errors import AutograderError
from autograder.gradebook.grades import Grade, Gradebook
from autograder.intake.submission import Person
from autograder.lms.common.matching import match
from autograder.lms.downloads import find_submissions
from autograder.lms.exports.options import ExportOptions
from autograder.lms.roster import read_roster
from autograder.lms.systems import system_named
from autograder.records.doubts import Cause, Doubt
from autograder.settings import Late, Settings, Term
from autograder.term.output import write_term
from autograder.term.totals import TermAssignment, term_grades
from tests import lms
from tests.support import ROOT, TINY_CHECKS, TINY_MASTER, change, cli, rows, save, tiny

UNMARKED = (Doubt(Cause.UNMARKED, "Unmarked.", "why"),)
CLASS = ["student-a", "student-b", "student-c"]


def grade(points, person="student-a", days_late=0, **fields):
    person = Person(person) if isinstance(person, str) else person
    total = points * (1 - days_late / 10)
    made = Grade(person, "graded", {"q": points}, points, points - total, total, total)
    return replace(made, days_late=days_late, **fields)


def assignment(number, *grades, weight=1, system="folder", max_days=None):
    late = Late(percent_per_day=10, max_days=max_days)
    settings = Settings(timezone="UTC", due=f"2030-0{number}-15 23:59", late=late)
    book = Gradebook(f"hw{number}", {"q": 10}, (), list(grades), system, settings=settings)
    return TermAssignment(book, weight, due_of(settings))


def only_row(*assignments, **policy):
    (row,) = term_grades(assignments, Term(**policy)).rows
    return row


def percents(row):
    return [score.percent for score in row.scores.values()]


def test_slip_days_go_to_the_earliest_deadlines():
    late = [assignment(number, grade(10, days_late=2)) for number in (3, 1, 2)]
    row = only_row(*late, slip_days=3)
    assert (percents(row), row.slip_days_used, row.total) == ([100, 90, 80], 3, 90)


def test_slip_days_can_bring_work_back_within_the_last_day():
    too_late = assignment(1, grade(10, days_late=3, total=0), max_days=2)
    assert [only_row(too_late, slip_days=days).total for days in (0, 1, 5)] == [0, 80, 100]


@pytest.mark.parametrize("field", ["penalty_set_by_staff", "total_set_by_staff"])
def test_a_decision_by_staff_spends_no_slip_days(field):
    settled = assignment(1, grade(10, days_late=2, total=7, **{field: True}))
    row = only_row(settled, assignment(2, grade(10, days_late=1)), slip_days=1)
    assert (percents(row), row.slip_days_used) == ([70, 100], 1)


def test_an_assignment_that_does_not_count_spends_no_slip_days():
    practice = assignment(1, grade(10, days_late=2), weight=0)
    row = only_row(practice, assignment(2, grade(10, days_late=2)), slip_days=2)
    assert (percents(row), row.total) == ([80, 100], 100)


def test_weights_and_drops():
    scores = [(5, 1), (5, 2), (11, 3), (0, 0)]
    work = [assignment(n, grade(points), weight=w) for n, (points, w) in enumerate(scores, 1)]
    assert only_row(*work).total == 80
    row = only_row(*work, drop_lowest=1)
    assert (row.dropped, row.total) == (["hw2"], 95)
    assert only_row(*work, drop_lowest=9).total == 110


@pytest.mark.parametrize(
    "fields",
    [
        {"doubts": UNMARKED},
        {"status": "grader_error", "total": None},
        {"status": "missing", "total": None, "doubts": (Doubt(Cause.IDENTITY, "It may be x."),)},
    ],
)
def test_an_unsettled_score_is_neither_zero_nor_dropped(fields):
    work = [assignment(1, grade(10)), assignment(2, grade(2, **fields))]
    term = term_grades(work, Term(drop_lowest=1))
    assert (percents(term.rows[0]), term.rows[0].total) == ([100, None], None)
    assert term.notices[0].startswith("hw2: no score yet")


def test_missing_work_is_a_listed_zero():
    first = assignment(1, grade(10), grade(10, "student-b"))
    second = assignment(2, grade(10), grade(0, "student-b", status="missing", total=None))
    term = term_grades([first, second], Term(), [Person(s, username=s) for s in CLASS])
    assert [row.total for row in term.rows] == [100, 50, 0]
    assert term.notices[0] == "hw1: given 0, no submission (1): student-c."


@pytest.mark.parametrize("roster", [None, [Person(s, username=s) for s in CLASS[:2]]])
def test_nobody_gets_zero_while_some_work_matches_nobody(roster):
    first = assignment(1, grade(10), grade(10, "student-b"))
    term = term_grades([first, assignment(2, grade(10), grade(8, "studnet-b"))], Term(), roster)
    totals = {row.person.id: row.total for row in term.rows}
    assert (totals["student-a"], totals["student-b"]) == (100, None)
    assert any("work of studnet-b may be theirs" in notice for notice in term.notices)


def test_work_from_an_earlier_run_of_a_folder_is_not_a_zero():
    first, second = assignment(1, grade(10), grade(10, "student-b")), assignment(2, grade(10))
    second = replace(second, book=replace(second.book, departed=[Person("student-b")]))
    assert [row.total for row in term_grades([first, second], Term()).rows] == [100, None]


def test_the_others_of_a_canvas_group_get_no_zero():
    roster = [Person(s, lms.name(s), lms_id=str(n)) for n, s in enumerate(CLASS[:2], 1)]
    work = assignment(1, grade(10, Person("team_1", "team", lms_id="1")), system="canvas")
    assert {row.total for row in term_grades([work], Term(), roster).rows} == {100, None}


def test_an_excused_assignment_has_no_weight_and_uses_no_drop_or_slip_day(tmp_path):
    excused = assignment(1, grade(3, days_late=1, total=None, excused=True), weight=5)
    work = [excused, assignment(2, grade(10, days_late=1)), assignment(3, grade(6))]
    assert [only_row(*work, slip_days=1, drop_lowest=n).total for n in (0, 1, 2)] == [80, 100, 100]
    write_term(term_grades(work, Term()), out := tmp_path / "term.csv")
    assert lms.read(out)[1] == ["student-a", "EX", "90", "60", "0", "75"]
    template = lms.template("canvas", tmp_path / "t.csv", CLASS, "term", points=100)
    write_term(term_grades([excused], Term()), out, "canvas", ExportOptions(template))
    assert lms.imported("canvas", out, CLASS, template, "term") == {"student-a": "EX"}


def from_system(tmp_path, number, system, roster=None):
    """Students a and b have 10 and 5 points. Moodle's numbers differ for each assignment."""
    files = lms.members(system, {s: {"hw.py": b""} for s in CLASS[:2]}, assignment=f"hw{number}")
    if system in ("moodle", "brightspace"):
        files = {name.replace(str(lms.number("student-a")), str(number)): b"" for name in files}
    download = find_submissions(lms.save(tmp_path / f"{number}.zip", files), f"hw{number}")
    grades = [
        grade(points, s.person, doubts=s.doubts)
        if s.submission
        else grade(0, s.person, status="missing", total=None)
        for s, points in zip(match(download, roster, system_named(system)).students, (10, 5, 0))
    ]
    return assignment(number, *grades, system=system)


@pytest.mark.parametrize("with_roster", [True, False])
@pytest.mark.parametrize("other", ["gradescope", "same"])
@pytest.mark.parametrize("system", lms.SYSTEMS)
def test_folders_from_any_systems_are_joined(tmp_path, system, other, with_roster):
    roster = (
        read_roster(lms.roster("gradescope", tmp_path / "r.csv", CLASS)) if with_roster else None
    )
    second = from_system(tmp_path, 2, system if other == "same" else other, roster)
    term = term_grades(
        [from_system(tmp_path, 1, system), second], Term(), roster and [r.person for r in roster]
    )
    assert sorted(row.total for row in term.rows) == [0, 50, 100][not with_roster :]


def test_a_total_given_without_a_submission_counts():
    member = grade(8, status="missing", raw=None, total_set_by_staff=True)
    assert percents(only_row(assignment(1, grade(10)), assignment(2, member))) == [100, 80]


def test_an_id_from_a_plain_folder_does_not_decide_between_two_submissions():
    known = Person("student-a", "Student A", "student-a@example.edu", "7")
    work = [assignment(1, grade(10, known)), assignment(2, grade(10), grade(2, "7"))]
    assert {row.total for row in term_grades(work, Term()).rows} == {None}


def test_namesakes_are_not_guessed():
    def moodle(number):
        people = [
            Person(f"Student A_{number}{n}", "Student A", lms_id=f"{number}{n}") for n in (1, 2)
        ]
        return assignment(number, *(grade(10, person) for person in people), system="moodle")

    assert {row.total for row in term_grades([moodle(1), moodle(2)], Term()).rows} == {None}


def test_folders_that_cannot_be_added_up():
    ours = assignment(1, *(grade(1, student) for student in CLASS))
    theirs = assignment(2, *(grade(1, student) for student in "xyz"))
    for work, cause in [
        ([ours, ours], "Two of these folders"),
        ([ours, theirs], "None of the students of 'hw2'"),
        ([replace(ours, weight=0)], "weight 0"),
    ]:
        with pytest.raises(AutograderError, match=cause):
            term_grades(work, Term())


@pytest.mark.parametrize("to", lms.GRADEBOOKS)
def test_totals_reach_each_lms(tmp_path, to):
    unmarked = grade(1, "student-c", doubts=UNMARKED)
    term = term_grades([assignment(1, grade(7.5), grade(0, "student-b"), unmarked)], Term())
    template = lms.template(to, tmp_path / "t.csv", CLASS, "term", points=100)
    write_term(term, tmp_path / "out.csv", to, ExportOptions(template))
    imported = lms.imported(to, tmp_path / "out.csv", CLASS, template, "term")
    assert imported == {"student-a": 75, "student-b": 0}


def test_the_example_in_the_manual(tmp_path):
    page = (ROOT / "docs/term.md").read_text()
    config, table = (page.split(f"```{kind}\n")[1].split("```")[0] for kind in ("yaml", "csv"))
    save(tmp_path, {"grading_config.yaml": "seed: a secret\n" + config})
    half = tiny("np.sum(double(x))", "0")
    # For each assignment and student: the work, and how many days late it is.
    work = {
        "hw1": {"student-a": (tiny(), 1), "student-c": (tiny(), 0)},
        "hw2": {"student-a": (half, 0), "student-b": (tiny(), 0), "student-c": (tiny(), 0)},
        "project": {"student-a": (tiny(), 2), "student-b": (half, 0), "student-c": (tiny(), 0)},
    }
    marks = {("hw2", "student-a"): 0.5, ("hw2", "student-b"): 0.4, ("hw2", "student-c"): ""}
    marks["project", "student-b"] = 0.5
    for month, (name, handed_in) in enumerate(work.items(), 1):
        save(tmp_path / "solutions" / name, {f"{name}.py": TINY_MASTER, "checks.py": TINY_CHECKS})
        files = {s: {f"{name}.py": code} for s, (code, _) in handed_in.items()}
        times = {s: lms.late(days=days).replace(month=month) for s, (_, days) in handed_in.items()}
        lms.download("nbgrader", tmp_path / f"{name}.zip", files, times, name)
        cli(tmp_path, "grade", name, f"{name}.zip", "--out", name, "--jobs", "1")
        sheet = "".join(f"{s},why,{marks.get((name, s), 1)}\n" for s in handed_in)
        (tmp_path / name / "marks.csv").write_text("student,question,score\n" + sheet)
    output = cli(tmp_path, "term", "project", "hw2", "hw1", "--out", "term.csv")
    assert (tmp_path / "term.csv").read_text() == table
    assert "hw2: no score yet, written answers are unmarked" in output
    assert "Grade it again" not in output and "Not counted" not in output
    cli(tmp_path, "term", "hw1", "hw2", "project", "--out", "term.csv", "--details")
    first = rows(tmp_path / "term.csv")[0]
    assert (first["dropped"], first["slip_days_spent_on"]) == ("hw2", "hw1 (1), project (1)")

    assert "Choose another" in cli(tmp_path, "term", "hw1", "--out", "hw1/marks.csv", status=1)
    save(tmp_path, {"extensions.csv": "student,days,assignment\nstudent-a,1,project\n"})
    change(tmp_path / "grading_config.yaml", "2030-01-15", "2030-01-16")
    output = " ".join(cli(tmp_path, "term", "hw1", "project", "--out", "term.csv").split())
    first = rows(tmp_path / "term.csv")[0]
    assert (first["hw1"], first["project"], first["total"]) == ("", "100", "")
    assert "hw1: no score yet, held until it is graded again (the course has changed" in output
    assert "Not counted, because no folder was given: hw2." in output
