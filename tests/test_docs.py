"""The commands and examples in the manual work as shown."""

import dataclasses
import inspect
import re
import shlex
import shutil

import pytest

import autograder
from autograder.course.config import open_course
from autograder.grading.grader import grade
from autograder.settings import Late, Limits, QuestionSettings, Settings, Term
from scripts import tutorial
from tests import lms
from tests.otter.assignment import answered, assign
from tests.support import HINGE, ROOT, cli, inside, save, script

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
MEAN = HINGE, HINGE.replace("sum", "mean")


def blocks(page, language):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", (ROOT / page).read_text(), re.M | re.S)


def commands(page):
    lines = (line.strip() for block in blocks(page, "console") for line in block.splitlines())
    return [shlex.split(line[2:], comments=True) for line in lines if line.startswith("$ ")]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The tutorial's course, with the files that the other pages' examples name."""
    top = tmp_path_factory.mktemp("docs")
    home, students = tutorial.follow(top, cli), ["student-a", "student-b"]
    (home / "graded").rename(home / "tutorial")
    work = dict(zip(students, ({"svm.py": script(*edits).encode()} for edits in ((), MEAN))))
    lms.download("folder", home / "submissions.zip", work)
    lms.roster("gradescope", home / "roster.csv", students)
    lms.template("canvas", home / "gradebook.csv", students, points=100)
    bundle, handout = assign(top / "otter", ok_format=True)
    shutil.copy(bundle, home / "hw1-autograder.zip")
    for name in ("hw1.ipynb", "table.csv", "helper.py"):
        shutil.copy(top / "otter" / name, home / name.replace("hw1", "lab1"))
    return save(home, {"otter-submissions/student-a.ipynb": answered(handout)})


def test_the_tutorial_ends_with_the_deserved_grades(home):
    totals = autograder.load_grades(home / "tutorial")["total"].to_dict()
    assert totals == {"student-a": 20, "student-b": 0.5}
    assert commands("docs/tutorial.md")[:2] == commands("README.md")[:2]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if commands(p) and p != tutorial.PAGE], ids=lambda page: page.name
)
def test_commands(home, page):
    for program, *arguments in commands(page)[2 if page.name == "README.md" else 0 :]:
        assert program == "autograder"
        assert cli(home, *arguments)


def test_a_new_course_has_a_seed_of_its_own(home):
    assert len({open_course(home).seed, open_course(ROOT).seed}) == 2


def test_the_python_example(home, capsys):
    with inside(home):
        exec(blocks("docs/python.md", "python")[0], {})
    assert "86.0" in capsys.readouterr().out


def test_the_authoring_examples(course):
    master, checks, _, _, mistakes = blocks("docs/authoring.md", "python")[:5]
    save(
        course / "solutions/errors",
        {"errors.py": master, "checks.py": f"import numpy as np\n{checks}{mistakes}"},
    )
    assert "1 question, 2 checks, 3 mistakes" in cli(course, "verify", "errors", "--quick")


def test_the_feedback_in_the_readme_is_real(svm):
    from autograder.diagnosis.wording import report

    answer = (
        grade(svm, {"svm.py": script(*MEAN).encode()}).questions["hinge_loss"].before_publication()
    )
    assert report(answer) == blocks("README.md", "text")[0].strip()


def test_the_configuration_page_is_valid_and_complete(tmp_path):
    save(tmp_path, {"grading_config.yaml": blocks("docs/configuration.md", "yaml")[0]})
    assert open_course(tmp_path).settings("svm").late.max_days == 5
    text = (ROOT / "docs/configuration.md").read_text()
    for field in dataclasses.fields(Limits):
        assert f"| `{field.name}` | {field.default:g} |" in text
    for record in (Settings, QuestionSettings, Late, Term):
        assert not [f.name for f in dataclasses.fields(record) if f"`{f.name}`" not in text]


def test_the_public_api_is_the_listed_one():
    text = (ROOT / "docs/python.md").read_text()
    assert all(f"`{name}`" in text for name in autograder.__all__)
    for name in ("grade", "load_grades", "export"):
        signature = inspect.signature(getattr(autograder, name))
        bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
        assert f"| `{name}` | `{inspect.Signature(bare)}`" in text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_make_targets_exist(page):
    text = page.read_text()
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    for target in re.findall(r"(?:`|^)make ([\w-]+)", text, re.M):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text()
