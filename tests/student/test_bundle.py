"""What `bundle` hands out: the files, the libraries and the worked notebook."""

import json
import shutil
import zipfile
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement

from tests.student.practice import MODULES
from tests.support import change, cli, save


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode("latin-1") for name in archive.namelist()}


def test_a_student_sees_few_files(practice):
    names = members(practice / "dist/practice-handout.zip")
    top = {"practice.ipynb", "practice.py", "conftest.py", "requirements.txt"}
    assert {name.partition("/")[0] for name in names} == {*top, "data", "kit", "tests"}
    assert sum(name.startswith("tests/") for name in names) == 2 + 2 * 7
    lines = names["requirements.txt"].splitlines()
    libraries = {Requirement(line).name for line in lines if not line.startswith("#")}
    assert libraries == {"numpy", "pytest", "otter-grader"}


def test_requirements_reach_both_zips(course):
    change(course / "grading_config.yaml", "[numpy]", "[numpy, PIL]")
    save(course, {"solutions/tiny/requirements.txt": "scipy>=1.1  # for the plots\n"})
    cli(course, "bundle", "tiny")
    handout, autograder = (
        members(course / f"dist/tiny-{kind}.zip")["requirements.txt"].split()
        for kind in ("handout", "gradescope")
    )
    pins = {f"{name}=={version(name)}" for name in ("numpy", "pillow", "scipy")}
    assert pins <= set(handout) and pins <= set(autograder)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("no-such-library", "'no-such-library' is not installed here"),
        ("numpy<1", "this asks for numpy<1, but"),
        ("pip install numpy", "'pip install numpy' is not a requirement"),
    ],
)
def test_a_requirement_that_is_not_met_stops_staff(course, line, words):
    save(course, {"solutions/tiny/requirements.txt": line})
    output = " ".join(cli(course, "bundle", "tiny", status=1).split())
    assert words in output and "requirements.txt" in output


def test_an_answer_that_needs_a_library_which_is_not_allowed_stops_staff(course):
    master = course / "solutions/tiny/tiny.py"
    change(master, "as np", "as np\nimport yaml", "return 2 * x", "return yaml and 2 * x")
    assert "import yaml" in cli(course, "bundle", "tiny", status=1)
    assert not (course / "dist").exists()


def test_the_worked_notebook_has_answers_and_outputs_but_no_markers(practice, tmp_path):
    shutil.copytree(practice, tmp_path, dirs_exist_ok=True)
    with (tmp_path / "solutions/practice/practice.py").open("a") as master:
        master.write("\n# %%\n## Ignore ##\nprint('for staff')\n")
    cli(tmp_path, "bundle", "practice", "--solutions")
    text = (tmp_path / "dist/practice-solutions.ipynb").read_text()
    assert "return 2 * x" in text and "by construction" in text
    assert "SOLUTION" not in text and "for staff" not in text and "grader" not in text
    assert any("10.2" in json.dumps(cell.get("outputs")) for cell in json.loads(text)["cells"])
    assert members(tmp_path / "dist/practice-solutions.zip").items() >= MODULES.items()
