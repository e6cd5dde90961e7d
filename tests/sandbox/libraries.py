"""Grade model-written uses of libraries in both kinds of assignment, against a plain run."""

import json
import zipfile

from nbformat.v4 import new_code_cell, new_notebook

from autograder.batch.spec import GraderSpec, load_assignment
from autograder.grading.grader import grade
from tests.support import save


def write_otter_zip(path, conditions, header="OK_FORMAT = True\n", files=None):
    """Write an otter zip with a test for each question, which passes if its condition is true."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (files or {}).items():
            archive.writestr(f"files/{name}", data)
        for name, condition in conditions.items():
            cases = [{"code": f">>> {condition}\nTrue", "hidden": False}]
            test = {"name": name, "points": 1, "suites": [{"type": "doctest", "cases": cases}]}
            archive.writestr(f"tests/{name}.py", f"{header}test = {test!r}\n")
    return path


def notebook_of(cells):
    return json.dumps(new_notebook(cells=list(map(new_code_cell, cells)))).encode()


def graded_both_ways(home, uses, allowed):
    """Return the results of our own assignment and of an otter zip, by the kind of assignment.

    Each use sets `result`, and becomes a question. A line `# %%` in it starts a new cell. The
    expected values come from the key, which is recorded without a sandbox.
    """
    master = "".join(
        f"# %%\n{code}\n{name} = result  # SOLUTION\n\n" for name, code in uses.items()
    )
    checks = f"from autograder import check\nfor name in {list(uses)}:\n"
    checks += "    @check(name)\n    def same():\n        'As in a plain run'\n"
    settings = {"allowed_imports": ["numpy", *allowed], "questions": dict.fromkeys(uses, 1)}
    config = json.dumps({"seed": "a secret for tests", "assignments": {"uses": settings}})
    files = {"solutions/uses/uses.py": master, "solutions/uses/checks.py": checks}
    save(home, {**files, "grading_config.yaml": config})
    key = load_assignment("uses", home, {})[0]
    expected = {q.id: q.checks[0].expected[0] for q in key.questions}
    conditions = {name: f"{name} == {value!r}" for name, value in expected.items()}
    otter = load_assignment(str(write_otter_zip(home / "uses.zip", conditions)), home, {})[0]
    uploads, results = {"uses.ipynb": notebook_of(master.split("# %%\n")[1:])}, {}
    for kind, assignment in ("ours", key), ("otter", otter):
        grader = GraderSpec(assignment, (str(home),)).grader()
        with grader.sandbox:
            results[kind] = grade(grader, uploads)
    return expected, results


def assert_passed(result, question):
    assert result.status == "graded", result.doubts
    assert result.questions[question].passed, (result.questions[question], result.notes)
    assert result.all_doubts() == []
