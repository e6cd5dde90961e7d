"""An instructor's week, for each system."""

import re
import shutil
import subprocess
import sys
import zipfile

import pytest

import autograder
from tests import lms
from tests.support import change, cli, grades, results, rows, save, tiny

CHECKS, CONFIG = "solutions/tiny/checks.py", "grading_config.yaml"
CLASS = ["student-a", "student-b", "student-c", "student-d"]
POSITIVE_ONLY = tiny("return 2 * x", "return 2 * abs(x)")

pytestmark = pytest.mark.usefixtures("pool")


@pytest.mark.parametrize("system", lms.SYSTEMS)
def test_a_week(course, system):
    change(
        course / CONFIG,
        "  tiny:",
        "  tiny:\n    due: 2030-01-15 23:59\n    late: {percent_per_day: 50}",
    )
    work = {
        "student-a": {"tiny.py": tiny()},
        "student-b": {"tiny.py": POSITIVE_ONLY},
        "student-c": {"hw.py": tiny()},
    }
    download = course / ("download" if system in ("git", "nbgrader") else "download.zip")
    lms.download(
        system, download, work, {"student-c": lms.late(hours=20)}, "tiny", due=lms.late(hours=11)
    )
    target = system if system in lms.GRADEBOOKS else "canvas"
    template = lms.template(target, course / "template.csv", CLASS, "tiny", points=20)
    a, b, c = (lms.student_id(system, student, "tiny") for student in CLASS[:3])
    out = course / "out"
    # Moodle's worksheet would give the times.
    roster = lms.roster("folder", course / "roster.csv", CLASS) if system == "moodle" else template

    def grade(*options):
        return cli(course, "grade", "tiny", download, "--out", out, *options)

    def export(*options, status=0):
        return cli(
            course,
            "export",
            out,
            "--to",
            target,
            "--template",
            template,
            "--out",
            "upload.csv",
            *options,
            status=status,
        )

    assert "3 graded, 1 missing" in grade("--roster", roster)
    late = grades(out)[c]
    if system in lms.TIMED:
        assert (late["raw"], late["penalty"], late["total"]) == ("8", "4", "4")
    else:
        assert late["total"] == "8" and "no submission time" in late["flags"]
        assert "unknown how late it is" in export("--scale")

    save(course, {"extensions.csv": f"student,days\n{lms.name('student-c')},1\n"})
    assert "3 graded, 1 missing. Ran 0 in" in grade(), "the roster is remembered"
    assert ("Has an extension" in grades(out)[c]["flags"]) == (system not in lms.TIMED)
    assert bool(grades(out)[a]["flags"]) == (system not in (*lms.TIMED, "canvas"))
    assert grades(out)[c]["total"] == "8"

    cli(course, "confirm", out, "--cause", "lateness", "--choose", "keep")
    assert "--scale" in export(status=1)
    assert "unmarked" in export("--scale")
    assert lms.imported(target, course / "upload.csv", CLASS, template, "tiny") == {}
    assert [row["student"] for row in rows(out / "marks.csv")] == [
        e for e in grades(out) if e in (a, b, c)
    ]
    save(
        out,
        {
            "marks.csv": f"student;question;score;comment\n{a};why;1,5;Nearly\n{b};why;2;\n{c};why;0;\n"
        },
    )
    save(
        out,
        {"overrides.csv": f"student,question,score,reason\n{c},summed,3,Copied from the board\n"},
    )
    grade()

    change(course / CHECKS, "uniform(1, 2, 9)", "uniform(-2, 2, 9)")
    assert f"Moved: {b}, double: 4 -> 1" in grade()
    assert [list(row.values()) for row in rows(out / "changes.csv")] == [
        [b, "double", "4", "1"],
        [b, "total", "10", "7"],
    ]
    assert results(out, a)["score"] == 9.5
    assert "Nearly" in (out / "students" / a / "feedback.html").read_text()

    cli(course, "confirm", out, "--all")
    export("--scale")
    assert lms.imported(target, course / "upload.csv", CLASS, template, "tiny") == {
        "student-a": 19,
        "student-b": 14,
        "student-c": 14,
    }


def test_only_what_changed_is_run_again(course, pool):
    def grade():
        pool.tasks.clear()
        cli(course, "grade", "tiny", "class", "--out", "out")
        return [name for task, uploads, _ in pool.tasks if task == "grade" for name in uploads]

    save(course / "class", {"student-a.py": tiny(), "student-b.py": POSITIVE_ONLY})
    assert len(grade()) == 2
    assert grade() == []
    change(course / CONFIG, "double: 4", "double: 10")
    assert grade() == []
    assert grades(course / "out")["student-a"]["total"] == "14"
    save(course / "class", {"student-b.py": tiny()})
    assert grade() == ["student-b.py"]


def test_a_changed_check_reruns_only_its_own_question(course, monkeypatch):
    from autograder.course.cache import load_key
    from autograder.course.config import open_course
    from autograder.grading.grader import KeyGrader, grade
    from autograder.scoring.requests import CheckRequests

    def graded(known):
        grader = KeyGrader(load_key(open_course(course), "tiny"))
        with grader.sandbox:
            return grade(grader, {"tiny.py": POSITIVE_ONLY}, known).questions

    before, asked, request = graded({}), set(), CheckRequests.of
    change(
        course / CHECKS,
        "mistake(",
        '@check("summed")\ndef zero(rng):\n    return dict(x=0.0)\nmistake(',
    )
    monkeypatch.setattr(
        CheckRequests, "of", lambda self, q, n: asked.add(q.id) or request(self, q, n)
    )
    after = graded(before)
    assert asked == {"summed"}
    assert after == graded({})


def test_a_group_shares_one_run_and_the_latest_extension(course):
    change(course / CONFIG, "  tiny:", "  tiny:\n    due: 2030-01-01\n    late: {max_days: 3}")
    files = lms.members("gradescope", {"student-a": {"tiny.py": tiny()}}, assignment="tiny")
    name = "assignment_7001_export/submission_metadata.yml"
    files[name] = files[name].replace(
        b"  :created_at", b"  - :name: Student B\n    :email: student-b@example.edu\n  :created_at"
    )
    lms.save(course / "class.zip", files)
    assert "2 graded. Ran 1 in" in cli(course, "grade", "tiny", "class.zip", "--out", "out")
    assert [row["total"] for row in grades(course / "out").values()] == ["0", "0"]
    save(course, {"extensions.csv": "student,due\nstudent-b@example.edu,2030-01-15\n"})
    cli(course, "grade", "tiny", "class.zip", "--out", "out")
    assert [row["total"] for row in grades(course / "out").values()] == ["8", "8"]


def test_the_python_api(course):
    save(course / "class", {"student-a.py": tiny(), "007.py": tiny("2 * x", "x")})
    frame = autograder.grade("tiny", course / "class", course / "out", course=course)
    assert frame["total"].to_dict() == {"007": 4, "student-a": 8}
    assert frame["why"].isna().all()
    save(course / "out", {"marks.csv": "student,question,score,comment\nstudent-a,why,2,Neat\n"})
    assert autograder.load_grades(course / "out").loc["student-a", "total"] == 10
    assert autograder.load_grades(course / "out")["is_final"].tolist() == [False, True]
    autograder.export(course / "out", "feedback", course / "pages.zip")
    assert zipfile.ZipFile(course / "pages.zip").namelist() == ["student-a/feedback.html"]
    assert b"Neat" in zipfile.ZipFile(course / "pages.zip").read("student-a/feedback.html")


def test_explain_shows_hidden_inputs_and_writes_a_script(course):
    save(
        course / "class",
        {
            "student-a.py": tiny(
                "return 2 * x",
                "return twice(x)",
                "import numpy",
                "from helper import twice\nimport numpy",
            )
        },
    )
    save(
        course / "class",
        {
            "student-b/tiny.py": (course / "class/student-a.py").read_bytes(),
            "student-b/helper.py": "def twice(x):\n    return 2 * x[:3]",
        },
    )
    cli(course, "grade", "tiny", "class", "--out", "out")
    shutil.rmtree(course / "class")
    output = cli(course, "explain", "out", "student-b", "double", "--check", "many")
    problem = "should be an array of shape (9,), but it is an array of shape (3,)"
    assert problem in output
    hidden_inputs = re.findall(r"1\.\d{3,}", output.partition("x = ")[2].partition("]")[0])
    page = (course / "out/students/student-b/feedback.html").read_text()
    assert len(hidden_inputs) > 5 and not any(number in page for number in hidden_inputs)
    assert (
        problem
        in subprocess.run(
            [sys.executable, "out/reproduce.py"], cwd=course, capture_output=True, text=True
        ).stdout
    )
    assert "Did you mean 'student-b'?" in cli(course, "explain", "out", "studnt-b", status=1)
    assert "Did you mean 'double'?" in cli(course, "explain", "out", "student-b", "duble", status=1)


def test_upload_dry_run_needs_no_token(course):
    lms.download(
        "gradescope", course / "class.zip", {"student-a": {"tiny.py": tiny()}}, assignment="tiny"
    )
    options = "--course-id", 1, "--assignment-id", 2, "--url", "http://127.0.0.1:9", "--dry-run"
    assert "1 would be sent, 0 sent before" in cli(course, "upload", "tiny", "class.zip", *options)


def test_staff_decisions_and_the_template_are_respected(course):
    change(course / CONFIG, "  tiny:", "  tiny:\n    due: 2030-01-15")
    save(
        course,
        {
            "class/student-a.py": tiny(),
            "out/overrides.csv": "student,question,score,reason\nstudent-a,penalty,1,A day late\n",
        },
    )
    template = lms.template("canvas", course / "canvas.csv", ["student-a"], "HW2 Ti-Ny", points=8)
    cli(course, "grade", "tiny", "class", "--out", "out")
    assert (
        grades(course / "out")["student-a"]["total"],
        grades(course / "out")["student-a"]["flags"],
    ) == ("7", "")
    export = "export", "out", "--to", "canvas", "--auto-only", "--template", template, "--out"
    assert "a file that grading reads" in cli(course, *export, "canvas.csv", status=1)
    cli(course, *export, "upload.csv")
    assert lms.imported("canvas", course / "upload.csv", ["student-a"], template, "HW2 Ti-Ny") == {
        "student-a": 7
    }


def test_a_slip_on_one_input_is_not_called_a_lookup_table(course):
    change(
        course / CHECKS,
        "dict(x=rng.uniform(1, 2, 9))",
        "[dict(x=rng.uniform(low, 2, 9)) for low in (1, -9)]",
    )
    cli(
        save(course, {"student-a.py": POSITIVE_ONLY}),
        "grade",
        "tiny",
        "student-a.py",
        "--out",
        "out",
    )
    assert (
        grades(course / "out")["student-a"]["double"],
        grades(course / "out")["student-a"]["flags"],
    ) == ("1", "")


def test_a_sheet_typed_before_a_run_is_about_the_earlier_work(course):
    save(course / "class", {"student-a.py": tiny()})
    cli(course, "grade", "tiny", "class", "--out", "out")
    save(course / "out", {"marks.csv": "student,question,score\nstudent-a,why,0\n"})
    save(course / "class", {"student-a.py": tiny("by construction", "by definition")})
    assert "1 grade in doubt" in cli(course, "grade", "tiny", "class", "--out", "out")
    assert "has changed since the mark (0)" in (course / "out/report.html").read_text()
    cli(course, "confirm", "out", "student-a", "why")
    assert results(course / "out", "student-a")["score"] == 8


def test_scores_are_written_first_and_each_wrong_answer_is_diagnosed_once(
    course, pool, monkeypatch
):
    seen, submit = [], pool.submit

    def spy(task, *arguments):
        if task.__name__ == "diagnose":
            seen.append(autograder.load_grades(course / "out")["total"].tolist())
            if len(seen) == 1:
                raise KeyboardInterrupt
        return submit(task, *arguments)

    monkeypatch.setattr(pool, "submit", spy)
    wrong = tiny("return 2 * x", "return 2 + x")
    work = {"student-a.py": wrong, "student-b.py": wrong + b"\nnote = 1\n", "student-c.py": tiny()}
    command = save(course / "class", work).parent, "grade", "tiny", "class", "--out", "out", "-j1"
    cli(*command, status=130)
    assert [row["total"] for row in grades(course / "out").values()] == ["4", "4", "8"]
    assert "Ran 0 in" in cli(*command)
    cli(*command)
    assert seen == [[4, 4, 8]] * 2
    for student in ("student-a", "student-b"):
        explanation = cli(course, "explain", "out", student)
        assert (
            "Passes with: return 2 * x" in explanation and f"{student}.py, line 11" in explanation
        )
