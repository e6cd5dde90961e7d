from fractions import Fraction

import pytest

from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.grading.scheme import scheme_of
from tests.support import TINY_CONFIG, change, cli, grades, save, tiny

BAD = [
    ("call_seconds", "call_secs", "line 6: unknown key 'call_secs'. Did you mean 'call_seconds'?"),
    ("assignments", "asignments", "line 7: unknown key 'asignments'. Did you mean 'assignments'?"),
    ("double: 4", "dubble: 4", "line 10: tiny has no question 'dubble'. Did you mean 'double'?"),
    ("double: 4", "double: {point: 4}", "line 10: unknown key 'point'. Did you mean 'points'?"),
    ("double: 4", "double: -4", "line 10: 'questions.double.points' is '-4'"),
    ("double: 4", "double: 4,5", "line 10: 'questions.double.points' is '4,5'"),
    ("double: 4", "double: .nan", "line 10"),
    ("summed: 4", "double: 4", "line 11: 'double' is given twice"),
    ("  timezone", "\ttimezone", "line 4: this is not valid YAML"),
    ("UTC", "America/New York", "Did you mean 'America/New_York'?"),
    ("UTC", "Utc", "Did you mean 'UTC'?"),
    ("timezone: UTC", "due: 2030-01-15 23:59", "needs a time zone"),
    ("  tiny:", "  tiny:\n    due: 01/02/2030", "line 9: 'due' is '01/02/2030': write it as"),
    ("  tiny:", "  tiny:\n    due: 2030-02-30", "line 9"),
    ("  tiny:", "  tiny:\n    hidden_visibility: later", "'after_published'"),
    ("[numpy]", "[numpy, scikit-learn]", "line 3: 'scikit-learn' is not installed"),
    ("seed: a secret for tests", "version: 2", "Upgrade the grader"),
    ("seed: a secret for tests", "", "'seed' is missing"),
    ("defaults:", "rtol: 1\ndefaults:", "belongs under 'defaults'"),
    ("defaults:", "canvas: {course: 101}\ndefaults:", "line 2: 'url' is missing under 'canvas'"),
    ("defaults:", "mail: {hots: a, host: a, sender: b}\ndefaults:", "Did you mean 'host'?"),
]


@pytest.mark.parametrize(("old", "new", "words"), BAD)
def test_bad_settings_name_their_line(course, old, new, words):
    change(course / "grading_config.yaml", old, new)
    output = cli(course, "build", status=1)
    assert "grading_config.yaml" in output
    assert words in output


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_saved_by_any_editor(course, encoding):
    clean = open_course(course).assignments
    text = "# café\n" + TINY_CONFIG.replace("UTC", "“UTC”").replace("0.4", "4e-1").replace(
        ": 4\n", ":\xa04.0  \n"
    )
    (course / "grading_config.yaml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert open_course(course).assignments == clean


def test_another_encoding_is_refused_at_its_line(course):
    (course / "grading_config.yaml").write_bytes(f"{TINY_CONFIG}# café\n".encode("cp1252"))
    output = cli(course, "build", status=1)
    assert "grading_config.yaml, line 13" in output and "UTF-8" in output


@pytest.mark.parametrize("points", ["0.1", "1", "3.3", "10", "0.001"])
def test_checks_add_up_exactly(course, points):
    change(
        course / "grading_config.yaml", "double: 4", f"double: {points}", "summed: 4", "summed: 0.2"
    )
    worth = scheme_of(load_key(open_course(course), "tiny")).questions["double"]
    assert sum(worth.checks) == Fraction(points)
    assert min(worth.checks) > 0


def test_no_rounding_noise_in_a_total(course):
    change(course / "grading_config.yaml", "double: 4", "double: 0.1", "summed: 4", "summed: 0.2")
    cli(save(course, {"student-a.py": tiny()}), "grade", "tiny", "student-a.py", "--out", "out")
    assert grades(course / "out")["student-a"]["total"] == "0.3"


def test_the_seed_changes_hidden_inputs_only(course):
    def inputs():
        return [
            c.inputs[0]["x"].tolist()
            for c in load_key(open_course(course), "tiny").questions[0].checks
        ]

    before = inputs()
    change(course / "grading_config.yaml", "a secret", "another")
    assert [a == b for a, b in zip(before, inputs())] == [True, False]


def test_outside_a_course(tmp_path):
    assert "autograder init" in cli(tmp_path, "build", status=1)


def test_an_empty_course_takes_a_new_assignment(tmp_path):
    assert "no assignments" in cli(tmp_path, "init", "mine", "--empty")
    cli(tmp_path / "mine", "new", "hw1")
    course = open_course(tmp_path / "mine")
    assert list(course.assignments) == course.names() == ["hw1"]
