"""An assignment's lock: when it is taken, what changes it, and who is told of a difference."""

import stat
import sys
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement

from autograder.code.libraries import pip_name, with_dependencies
from autograder.course.lock import Lock, lock_notice, read_lock
from autograder.errors import AutograderError
from tests.support import change, cli, save

PYTHON = "{}.{}".format(*sys.version_info)
OLD = "version: 1\npython: 3.10\nlibraries:\n  numpy: 1.20.0\n"


def test_the_first_build_takes_the_lock_and_only_lock_changes_it(course):
    folder = course / "solutions/tiny"
    cli(course, "build", "--check", status=1)
    assert read_lock(folder) is None and not lock_notice(folder)
    assert f"now holds Python {PYTHON}, numpy {version('numpy')}" in cli(course, "build")
    assert not lock_notice(folder)

    save(folder, {"lock.yaml": OLD})
    assert "now holds" not in cli(course, "build")
    assert (folder / "lock.yaml").read_text() == OLD
    assert f"numpy {version('numpy')}, but tiny is locked to" in lock_notice(folder)

    change(course / "grading_config.yaml", "[numpy]", "[numpy, sklearn]")
    cli(course, "build")
    lock = read_lock(folder)
    added = {name: version(name) for name in ("scikit-learn", "scipy")}
    assert (lock.python, lock.libraries) == ("3.10", {"numpy": "1.20.0", **added})
    assert lock.dependencies["joblib"] == version("joblib")

    cli(course, "lock", "tiny")
    assert read_lock(folder).versions == {"Python": PYTHON, "numpy": version("numpy"), **added}
    assert stat.S_IMODE((course / ".autograder").stat().st_mode) == 0o700


def test_a_new_lock_does_not_record_the_key_again(course):
    cli(course, "build")
    (recorded,) = (course / ".autograder").glob("*.key")
    save(course, {"solutions/tiny/lock.yaml": OLD})
    cli(course, "build")
    assert list((course / ".autograder").glob("*.key")) == [recorded]


def test_a_pin_that_goes_against_the_lock_stops_the_build_but_not_grading(course):
    save(course / "solutions/tiny", {"lock.yaml": OLD, "requirements.txt": "NumPy==1.19.0"})
    said = " ".join(cli(course, "build", status=1).split())
    assert "asks for NumPy==1.19.0, but lock.yaml has 1.20.0" in said
    cli(course, "grade", "tiny", "solutions/tiny/tiny.py", "--out", "out")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "not YAML with a `version`"),
        ("<<<<<<< HEAD\n" + OLD, "not YAML with a `version`"),
        (OLD.replace("version: 1", "version: 2"), "a later version"),
        (OLD.replace("3.10", "3.10; rm x"), "'python' is missing or not valid"),
        (OLD.replace("1.20.0", "'>=1'"), "'libraries.numpy' is missing or not valid"),
    ],
)
def test_a_damaged_lock_is_named(tmp_path, text, words):
    with pytest.raises(AutograderError, match=f"lock.yaml: .*{words}"):
        read_lock(save(tmp_path, {"lock.yaml": text}))
    assert words in lock_notice(tmp_path)


@pytest.mark.parametrize(
    ("python", "pin"),
    [("3.9", ""), ("3.10", ""), ("3.11", "==2.4.6"), ("3.12", "==2.4.6"), ("3.15", "")],
)
def test_a_student_gets_the_locked_version_wherever_it_is_published(python, pin):
    lock = Lock("3.11", {"numpy": "2.4.6", "pandas": "3.0.0"}, {}, ("3.12",)).only(["numpy"])
    lines = (Requirement(line) for line in lock.requirements() if not line.startswith("#"))
    (line,) = (line for line in lines if line.marker.evaluate({"python_version": python}))
    assert (line.name, str(line.specifier)) == ("numpy", pin)


def test_a_library_is_found_by_its_files():
    assert pip_name("dateutil") == "python-dateutil"
    assert {"joblib", "threadpoolctl", "scipy"} <= with_dependencies(["sklearn"])
    assert "pandas" not in with_dependencies(["sklearn"])
