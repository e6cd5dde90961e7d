import json
import re
import subprocess
import sys

import pytest

from autograder.cli import main
from autograder.student.records import loads
from autograder.values.form import Form
from tests.support import COMMAND, change, cli, grades, save, tiny

MASTER, CHECKS = "solutions/tiny/tiny.py", "solutions/tiny/checks.py"
EXPERIMENT = 'ANSWER = open(__file__).read()\ndef peek(code, x):\n    return len(ANSWER)\n@check("double", run=peek)\ndef own(rng):\n    return dict(x=1)\n'

ERRORS = [
    (MASTER, "    return 2 * x\n    # END SOLUTION", "    return 2 * x", "tiny.py, line 10: `# BEGIN SOLUTION` is never closed"),
    (MASTER, "    # BEGIN SOLUTION\n    return 2", "    return 2", "tiny.py, line 11: `# END SOLUTION` has no"),
    (MASTER, "    # BEGIN SOLUTION\n    return 2", "    # begin solution\n    return 2", "tiny.py, line 10: this looks like a solution marker"),
    (MASTER, "return 2 * x", "return 2 * (x", "tiny.py, line 11: SyntaxError"),
    (MASTER, "return 2 * x", "return 2 * x[99]", "tiny.py, line 11, in double"),
    (MASTER, "return 2 * x", "return 2 * x + np.random.rand()", "checks.py, line 5: the reference is not repeatable"),
    (MASTER, "return 2 * x", "return 2 * x + np.random.default_rng().random()", "not repeatable"),
    (CHECKS, '"double", "summed"', '"double", "sumed"', "checks.py, line 5: tiny.py does not define 'sumed'. Did you mean 'summed'?"),
    (CHECKS, "rng.uniform(1, 2, 9)", "rng.unifrom()", "checks.py, line 13: a check raised AttributeError"),
    (CHECKS, "dict(x=rng.uniform(1, 2, 9))", "dict(x=len)", "checks.py, line 10: inputs must be plain data"),
    (CHECKS, "dict(x=rng.uniform(1, 2, 9))", "3", "checks.py, line 10: a check must return a dict"),
    (CHECKS, '"2 *"', '"4 *"', "checks.py, line 16: '4 *' occurs 0 times"),
    (CHECKS, "mistake(", EXPERIMENT + "mistake(", "checks.py, line 17: 'peek' runs beside students' code, but needs 'ANSWER'"),
    (CHECKS, "trials=3", "run=lambda code, x: 1", "checks.py, line 10: an experiment, judge or mistake must be a top-level def"),
    (CHECKS, "trials=3)", "trials=3", "checks.py, line"),
]  # fmt: skip

UNSOUND = [
    (CHECKS, '"3 *"', '"2.0 *"', "mistake 'triples' of double keeps full marks"),
    (MASTER, "    # BEGIN SOLUTION\n    return np.sum(double(x))\n    # END SOLUTION", "    return np.sum(x + x)", "skeleton earns points on summed"),
    (MASTER, "# # Tiny", "# # Tiny\n# Because it is a whole multiple of two, by construction.", "holds the solution's line"),
    (MASTER, "# # Tiny", "# # Tiny, a secret for tests", "holds the course's seed"),
]  # fmt: skip


@pytest.mark.parametrize(("file", "old", "new", "words"), ERRORS, ids=range(len(ERRORS)))
def test_authoring_errors_name_the_file_and_line(course, file, old, new, words):
    change(course / file, old, new)
    assert words in cli(course, "build", status=1)


def test_verify_fails_an_unsound_assignment_and_gives_every_reason(course):
    for file, old, new, _ in UNSOUND:
        change(course / file, old, new)
    save(course, {"solutions/tiny/right/a.py": "def double(x):\n    return x + x + 0.01"})
    errors = re.findall(r"error: .*", cli(course, "verify", "--quick", status=1))
    for words in [*(words for *_, words in UNSOUND), "right/a.py loses points on double"]:
        assert words in "\n".join(errors)


def test_verify_names_a_library_that_the_master_uses_and_students_may_not(course):
    change(course / MASTER, "return 2 * x", "import pandas\n\n    return 2 * x")
    output = cli(course, "verify", "--quick", status=1)
    assert "import pandas, which is not in its `allowed_imports`" in output


def test_verify_warns_of_close_tolerances_twin_mistakes_and_nan(course):
    save(course, {"solutions/tiny/right/a.py": "def double(x):\n    return 2.0001 * x"})
    more = 'mistake("double", "near", replace=("2 *", "2.0006 *"), hint="")\nmistake("double", "twin", replace=("2 *", "x + 2 *"), hint="")\n'
    change(course / CHECKS, "mistake(", more + "mistake(")
    change(course / MASTER, "np.sum(double(x))", "np.sum(double(x)) * np.nan")
    output = cli(course, "verify", "--quick")
    assert "right/a.py is within 5 times of failing double" in output
    assert "Mistake 'near' of double is within 5 times" in output
    assert "'twin' of double cannot be told apart from triples" in output
    assert "warning: summed: In 'Three numbers', the reference gives NaN" in output


def test_seeds_find_luck(course):
    lucky = 'mistake("double", "rare", replace=("2 * x", "2 * x + (x.min() < 1.02)"), hint="")\n'
    change(course / CHECKS, "mistake(", lucky + "mistake(")
    assert "'rare' of double keeps full marks under" in cli(
        course, "verify", "--quick", "--seeds", 10, status=1
    )


def test_mutants_find_what_the_checks_miss(course):
    change(course / MASTER, "return 2 * x", "return 2 * np.abs(x) * np.sign(x)")
    output = cli(course, "verify", "--quick", "--mutants", status=1)
    assert "tiny.py, line 11: double keeps full marks with: return (2 * np.abs(x))" in output
    change(course / CHECKS, "uniform(1, 2, 9)", "uniform(-2, 2, 9)")
    excuse = 'double:\n  - mutant: "return (2 * np.abs(x) / np.sign(x))"\n    why: A sign is its own inverse.'
    output = cli(
        save(course, {"solutions/tiny/equivalent.yaml": excuse}), "verify", "--quick", "--mutants"
    )
    assert "1 more are equivalent" in output
    assert "warning" not in output


def test_build_check_notices_changes_but_not_last_digits(course):
    assert "out of date" in cli(course, "build", "--check", status=1)
    cli(course, "build")
    assert "2 * x" not in (course / "assignments/tiny/tiny.py").read_text()
    change(course / MASTER, "return 2 * x", "return 2 * x + 1e-13")
    cli(course, "build", "--check")
    change(course / MASTER, "1e-13", "1e-2")
    assert "tests/support/double.txt" in cli(course, "build", "--check", status=1)


def test_build_check_accepts_another_answer_that_the_judge_accepts(course):
    judge = (
        "def near(got, expected, x):\n"
        "    return None if abs(got - expected).max() < 0.01 else 'Too far.'\n"
    )
    change(course / CHECKS, 'for id in ("double", "summed"):', f'{judge}for id in ["double"]:')
    change(course / CHECKS, "public=True", "public=True, judge=near")
    change(course / "grading_config.yaml", "      summed: 4\n", "")
    cli(course, "build")
    change(course / MASTER, "return 2 * x", "return 2 * x + 0.005")
    cli(course, "build", "--check")
    change(course / MASTER, "0.005", "0.05")
    assert "tests/support/double.txt" in cli(course, "build", "--check", status=1)
    change(course / MASTER, " + 0.05", "")
    change(course / CHECKS, '"3 *"', '"4 *"')
    assert "tests/support/double.txt" in cli(course, "build", "--check", status=1)


def test_students_get_the_graders_own_words_without_this_package(course):
    cli(course, "build")
    wrong = tiny("return 2 * x", "return 3 * x", "np.sum(double(x))", "np.sum(2 * x)")
    save(course, {"assignments/tiny/tiny.py": wrong, "student-a.py": wrong})
    cli(course, "grade", "tiny", "student-a.py", "--out", "out")
    graders = json.loads((course / "out/students/student-a/results.json").read_text())["tests"][0][
        "output"
    ]
    blocked = "import sys, pytest; sys.modules['autograder'] = None; sys.exit(pytest.main(['-q']))"
    run = subprocess.run(
        [sys.executable, "-c", blocked],
        cwd=course / "assignments/tiny",
        capture_output=True,
        text=True,
    )
    assert "1 failed, 1 passed" in run.stdout
    assert "Likely mistake: That is three times x." in graders
    assert graders in run.stdout


@pytest.mark.parametrize("options", [[], ["--notebook"]])
def test_a_new_assignment_passes_verify_at_once(course, options):
    cli(course, "new", "hw1", *options)
    assert "hw1: ok" in (output := cli(course, "verify", "hw1", "--quick", "--mutants"))
    assert "warning" not in output
    assert "already exists" in cli(course, "new", "hw1", status=1)
    assert "Enter 8 as" in cli(course, "bundle", "hw1")


VARIABLES = """\
# %%
import pandas as pd

cars = pd.read_csv("data/cars.csv")

# %%
# BEGIN SOLUTION
means = cars.groupby("maker")[["mpg"]].mean()
# END SOLUTION


# %%
def heaviest(table):
    # BEGIN SOLUTION
    return table.sort_values("mpg").tail(1)
    # END SOLUTION
"""
VARIABLE_CHECKS = '''\
import pandas as pd
from autograder import check, mistake

@check("means")
def table(rng):
    """The table of means"""

@check("heaviest")
def frames(rng):
    return dict(table=pd.DataFrame({"mpg": rng.normal(size=4), "maker": list("abcd")}))

@mistake("means", hint="These are sums.")
def sums(reference):
    return reference.cars.groupby("maker")[["mpg"]].sum()
'''


def test_variables_and_dataframes_can_be_questions(course):
    files = {
        "cars.py": VARIABLES,
        "checks.py": VARIABLE_CHECKS,
        "data/cars.csv": "maker,mpg\na,1\na,3\nb,5\n",
    }
    save(course / "solutions/cars", files)
    change(course / "grading_config.yaml", "[numpy]", "[numpy, pandas]")
    cli(course, "build", "cars")
    skeleton = (course / "assignments/cars/cars.py").read_text()
    steps = "means = cars.pivot_table('mpg', 'maker', aggfunc='sum')\nmeans['mpg'] = means['mpg'] / cars.maker.value_counts()"
    work = {
        "student-a.py": skeleton.replace("means = ...", steps),
        "student-b.py": skeleton,
        "student-c.py": VARIABLES.replace("mean()", "sum()"),
    }
    save(course / "class", work)
    cli(course, "grade", "cars", "class", "--out", "out")
    assert [(r["means"], r["heaviest"]) for r in grades(course / "out").values()] == [
        ("1", "0"),
        ("0", "0"),
        ("0", "1"),
    ]
    assert "These are sums." in (course / "out/students/student-c/feedback.html").read_text()


def test_an_assignment_can_ask_for_plain_runs_first(course):
    indirect = tiny("return 2 * x", "return globals()['K'] * x", "import numpy as np", "import numpy as np\nexec('K = 2')\n1 / 0")  # fmt: skip
    change(course / "grading_config.yaml", "timezone: UTC", "load: everything")
    save(course, {"student-a.py": indirect})
    cli(course, "grade", "tiny", "student-a.py", "--out", "out")
    assert grades(course / "out")["student-a"]["total"] == "8"


def test_help_is_light_and_has_examples(tmp_path):
    run = subprocess.run(
        [COMMAND[0], "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True
    )
    imported = {line.split()[-1] for line in run.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"otter", "pandas", "numpy"}
    commands = [
        line.split()[0]
        for line in run.stdout.partition("Commands:\n")[2].splitlines()
        if line[2] != " "
    ]
    assert set(commands) == set(main.commands)
    for command in commands:
        assert (
            f"  autograder {command}" in cli(tmp_path, command, "--help").partition("Example:")[2]
        )


def test_shell_completion_offers_assignments(course):
    words = {
        "_AUTOGRADER_COMPLETE": "bash_complete",
        "COMP_WORDS": "autograder grade t",
        "COMP_CWORD": "2",
    }
    assert "tiny" in cli(course, env=words, prog_name="autograder")


def test_the_set_up_and_hand_in_cells_on_colab(course, tmp_path):
    """With a stand-in for google.colab, in an empty folder as Colab starts in."""
    cli(course, "bundle", "tiny")
    cli(course, "build")
    cells = json.loads((course / "assignments/tiny/tiny.ipynb").read_text())["cells"]
    code = [c["source"] for c in cells if c["cell_type"] == "code"]
    handout = str(course / "dist/tiny-handout.zip")
    prelude = f"""
import subprocess, sys, types
files = types.SimpleNamespace(upload=lambda: {{{handout!r}: b""}})
sys.modules["google.colab"] = types.SimpleNamespace(files=files)
sys.modules["google"] = types.SimpleNamespace()
subprocess.run = lambda command, **_: print("ran", *command[2:])
"""
    check = 'def double(x): return x + x\nprint(grader.check("double"))'
    program = "\n".join([prelude, *map("".join, code[:-1]), check, "".join(code[-1])])
    (empty := tmp_path / "content").mkdir()
    run = subprocess.run([sys.executable, "-c", program], cwd=empty, capture_output=True, text=True)
    assert "ran pip install -q numpy otter-grader" in run.stdout, run.stderr
    assert "All test cases passed" in run.stdout
    assert "Download .ipynb" in run.stdout


def test_a_variable_with_only_a_hidden_check(course):
    change(
        course / MASTER,
        "# %% [markdown]\n# Why",
        "# %%\n# BEGIN SOLUTION\nbest_k = 3\n# END SOLUTION\n\n# %% [markdown]\n# Why",
    )
    change(course / CHECKS, "mistake(", '@check("best_k")\ndef value(rng): ...\nmistake(')
    output = cli(course, "verify", "--quick", "--mutants")
    assert "no public check" not in output
    assert "mutants lose points" in output
    cli(course, "build")
    (form,) = loads((course / "assignments/tiny/tests/support/best_k.txt").read_bytes())[
        "question"
    ]["checks"]
    assert (form["weight"], form["expected"]) == (0, [Form("numbers")])
    assert 'check(\\"best_k' in (course / "assignments/tiny/tiny.ipynb").read_text()


def test_arguments_out_of_order_are_refused(course):
    change(course / MASTER, "double(x):", "double(x, k=2):")
    change(course / CHECKS, "dict(x=rng.uniform(1, 2, 3))", "dict(k=2, x=3)")
    assert (
        "line 5: arguments are passed by position, but this check gives (k, x) for (x, k)"
        in cli(course, "build", status=1)
    )


def test_a_mistake_that_draws_random_numbers_is_named(course):
    change(course / CHECKS, '"3 *"', '"np.random.default_rng().random() *"')
    assert "tiny: ok" in cli(course, "verify", "--quick")


def test_a_right_solution_left_over_from_another_question(course):
    save(course, {"solutions/tiny/right/loops.py": "def rmse(): ..."})
    assert "loops.py answers none of the questions" in cli(course, "verify", "--quick", status=1)
