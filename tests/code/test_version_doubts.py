"""Which lost points may be due to the student's own versions, and what the student is told."""

import json
import sys

import pytest

from autograder.code.library_changes import chained_assignment, is_about_a_version
from autograder.code.notebook import read_document
from autograder.code.version_doubts import recorded_versions, version_doubt
from autograder.code.versions import RECORD_FILE, RECORD_TYPE, VersionRecord, versions_here
from autograder.student.versions import record_file, version_notice

OURS = {"Python": "3.11", "pandas": "3.1.2"}
CHAINED = 'cars["hp"].fillna(0, inplace=True)'


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        ("AttributeError: 'DataFrame' object has no attribute 'applymap'", True),
        ("AttributeError: 'DataFrame' object has no attribute 'aplymap'", False),
        ("AttributeError: 'numpy.ndarray' object has no attribute 'append'", False),
        ("AttributeError: module 'matplotlib.cm' has no attribute 'get_cmap'", True),
        ("TypeError: got an unexpected keyword argument 'squared'", True),
        ("TypeError: mean() got an unexpected keyword argument 'axes'", False),
        ("ImportError: cannot import name 'simps' from 'scipy.integrate'", True),
        (
            "TypeError: Calling np.sum(generator) is deprecated.Use np.sum(np.fromiter(generator))",
            True,
        ),
        ("ValueError: setting an array element with a sequence.", True),
        ("ValueError: setting an array element with a sequence. The requested array has", False),
        ("SyntaxError: f-string: unmatched '['", sys.version_info < (3, 12)),
        ("NameError: name 'total' is not defined", False),
    ],
)
def test_errors_that_another_version_might_not_raise(error, expected):
    assert is_about_a_version(error) == expected


def test_chained_assignment():
    for line in (CHAINED, "t['a'][t.b > 0] = 1", "t['a'].loc[3] += 1"):
        assert chained_assignment(f"x = 1\n    {line}") == line
    others = "t.fillna(0, inplace=True)", "a[i][j] = 1", "t['a'][0] == 1", f"# {CHAINED}"
    assert not chained_assignment("\n".join(others))


@pytest.mark.parametrize(
    ("errors", "source", "versions", "passed", "words"),
    [
        (["KeyError: 0"], "", {}, [], ""),
        (["KeyError: 0"], "", {"pandas": "3.1.0"}, [], ""),
        (["KeyError: 0"], "", {"pandas": "2.1.4"}, [], "crashes here"),
        (["KeyError: 0"], "", {"Python": "3.12"}, [], ""),
        (["SyntaxError: invalid syntax"], "", {"Python": "3.12"}, [], "crashes here"),
        (["AttributeError: 'Series' object has no attribute 'iteritems'"], "", {}, [], "allows"),
        ([], "", {"pandas": "2.1.4"}, [], ""),
        ([], "", {"pandas": "2.1.4"}, ["q"], "passed its public checks"),
        ([], "", OURS, ["q"], ""),
        ([], CHAINED, {}, [], "chained assignment"),
        ([], CHAINED, OURS, [], ""),
    ],
)
def test_when_staff_are_told(errors, source, versions, passed, words):
    doubt = version_doubt("q", errors, True, source, VersionRecord(versions, set(passed)), OURS)
    assert bool(doubt) == bool(words)
    assert not doubt or words in doubt.reason


def test_the_record_comes_from_the_zip_or_from_the_notebook():
    here, script = versions_here(["numpy"]), read_document("a.py", "")
    assert recorded_versions(record_file(here, ["q"]), script) == VersionRecord(here, {"q"})
    output = {"output_type": "display_data", "data": {RECORD_TYPE: {"versions": OURS}}}
    cells = [{"cell_type": "code", "source": "", "outputs": o} for o in (None, [3], [output])]
    notebook = read_document("a.ipynb", json.dumps({"cells": cells}))
    for forged in (b"[", b"[]", b'{"versions": {"numpy": 2}}', b'{"versions": {}, "passed": [[]]}'):
        assert recorded_versions({RECORD_FILE: forged}, notebook).versions == OURS
    assert recorded_versions({}, script).versions == {}


def test_a_student_hears_only_of_differences_that_can_matter():
    here = versions_here(["numpy"])
    assert not version_notice(here | {"numpy": here["numpy"].rpartition(".")[0] + ".99"})
    notice = version_notice(here | {"numpy": "1.20.0", "absent": "1.0"})
    assert f"You have numpy {here['numpy']}, no absent, but" in notice
    assert "pip install -r requirements.txt" in notice and "conda" not in notice
    assert "python=3.9" in version_notice(here | {"Python": "3.9"})
