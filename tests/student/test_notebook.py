"""What a student is told in a running notebook, and whether the grader agrees with it."""

import zipfile

import pytest

from autograder.code.versions import RECORD_FILE
from autograder.grading.grader import grade
from autograder.student.feedback import GREEN
from tests.student.practice import EXPORT, MODULES, ZIP, Student
from tests.support import lost, save

LINK = f"Download {ZIP}</a>"
PASSES = "All test cases passed!"


@pytest.fixture(scope="module")
def kernel(practice, tmp_path_factory):
    student = Student(practice, tmp_path_factory.mktemp("k") / "work")
    yield student
    student.close()


@pytest.fixture
def student(kernel):
    """A student who has answered everything and run it, but has neither saved nor exported."""
    kernel.open_handout()
    kernel.finish()
    for cell in kernel.notebook.cells:
        if cell.cell_type == "code" and not cell.source.startswith(("grader.check", "# Hand in")):
            assert not kernel.run(cell.source).failed
    return kernel


def check_double(student, body, above=""):
    student.answer("def double", f"{above}def double(x):\n    {body}")
    return student.check("double")


def lost_when_graded(student, grader):
    student.save()
    files = {"practice.ipynb", *MODULES, "kit/__init__.py"}
    return lost(grade(grader, {name: (student.folder / name).read_bytes() for name in files}))


def exported(student):
    with zipfile.ZipFile(student.folder / ZIP) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


# Checks


def test_the_hint_comes_first_and_nothing_of_otter_shows(student):
    output = check_double(student, "return 3 * x")
    assert output.text.split("\n")[1] == "Likely mistake: That is three times x."
    assert "otter" not in output and "Traceback" not in output and not output.failed


def test_code_is_escaped_and_a_crash_is_told_once_with_its_shapes(student):
    line = "if len(A)<len(B) and len(B)>1: return A @ B"
    output = check_double(student, f"A, B = np.ones(2), np.ones(3)\n    {line}")
    assert "len(A)&lt;len(B) and len(B)&gt;1" in output.html
    assert "`A` has shape (2,) and `B` has shape (3,)" in output
    assert output.text.count(line) == output.text.count("ValueError") == 1


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return -2 * x", "sign"),
        ("return 2 * x * len(x)", "multiplied by the length of `x`"),
        ("return np.append(2 * x[:-1], 9)", "last"),
    ],
)
def test_relations_and_conditions_need_no_reference(student, body, words):
    first = check_double(student, body).text.split("\n")[1]
    assert first.startswith(("How it differs:", "Pattern:")) and words in first


def test_prints_show_when_a_check_passes(student):
    output = check_double(student, "print('<b>here</b>')\n    return x + x")
    assert PASSES in output and "&lt;b&gt;here" in output.html


def test_a_flood_of_prints_is_cut(student):
    assert len(check_double(student, "print('line\\n' * 10**5)\n    return x + x").text) < 1000


@pytest.mark.parametrize(
    ("above", "body", "words"),
    [
        ("import time\n", "time.sleep(0.8)\n    return x + x", "time limit of 0.4 s"),
        ("", "while True:\n        pass", "time limit of 0.4 s"),
        ("import yaml as y\n", "return y and x + x", "does not allow the library `yaml`"),
        ("", "from yaml import dump\n    return x + x", "does not allow the library `yaml`"),
        ("def each(x):\n    return [2 * v for v in x]\n", "return np.array(each(x))", "loops"),
        ("from numpy import add as plus\n", "return plus(x, x)", "without `numpy.add`"),
    ],
    ids=["slow", "endless", "banned", "banned inside", "loop in a helper", "banned name"],
)
def test_what_the_grader_refuses_fails_here_too(student, grader, above, body, words):
    output = check_double(student, body, above)
    assert words in output and PASSES not in output and not output.failed
    assert lost_when_graded(student, grader) == {"double"}


def test_what_the_grader_allows_passes_here_too(student, grader):
    scratch = "import yaml, numpy as np\nfor n in range(2):\n    yaml.dump(n)\n"
    assert PASSES in check_double(student, "return np.multiply(x, 2)", scratch)
    assert lost_when_graded(student, grader) == set()


def test_a_broken_rule_is_charged_to_one_question(student):
    assert "loops" in check_double(student, "return np.array([2 * v for v in x])")
    assert PASSES in student.check("summed")


def test_a_loop_that_swallows_exceptions_is_stopped(student):
    body = "while True:\n        try:\n            x.sum()\n        except:\n            pass"
    assert "time limit" in check_double(student, body)


def test_an_interrupt_shows_the_line_and_the_prints_and_stops_a_run_all(student):
    body = "print('so far')\n    open('started.txt', 'w').close()\n    while True: pass"
    student.answer("def double", f"def double(x):\n    {body}")
    # With the assignment's short limit, a busy machine could time out before the interrupt.
    student.run(
        "from checker.student.records import load_key\n"
        "limits = load_key().limits.call\nlimits['double'] = 60"
    )
    output = student.run('grader.check("double")', interrupt_at="started.txt")
    student.run("limits['double'] = 0.4")
    assert "You interrupted" in output and "in double" in output and "so far" in output
    assert output.failed and len(output.text.split("\n")) < 20


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("tallest = np.loadtxt({path!r}).max()", "The grader's computer has no such path"),
        ("import subprocess\ntallest = subprocess.call(['true']) + 1.9", "start other programs"),
        ("tallest = 1.9 if heights.any() else np.loadtxt('http://127.0.0.1:9/h')", "the network"),
        ("import time\ntallest = time.sleep(1.1) or 1.9", "more than 1 s is stopped"),
    ],
    ids=["path", "program", "address", "slow cell"],
)
def test_what_works_only_on_this_computer_gets_a_warning(student, source, words):
    student.answer("tallest =", source.format(path=str(student.folder / "data/heights.txt")))
    output = student.check("tallest")
    assert words in output and "passes here, but may not when graded" in output.html


def test_the_last_cell_repeats_a_warning_without_calling_the_work_incomplete(student):
    path = str(student.folder / "data/heights.txt")
    student.answer("tallest =", f"tallest = np.loadtxt({path!r}).max()")
    student.save()
    output = student.run(EXPORT)
    assert "read the warning first" in output and "Warning on tallest: Your answer names" in output


def test_a_syntax_error_is_told_and_the_old_definition_does_not_pass(student):
    output = check_double(student, "return (x + x")
    assert "SyntaxError" in output and "return (x + x" in output
    assert PASSES not in output and "Keep the name" not in output
    assert PASSES in check_double(student, "return x + x")


def test_an_error_above_a_definition_is_told(student):
    output = check_double(student, "return x * 2.0", above="1 / 0\n")
    assert "line 1, with ZeroDivisionError" in output and PASSES not in output


def test_a_definition_and_its_check_may_share_a_cell(student):
    source = "def double(x):\n    return np.add(x, x)\ngrader.check('double')"
    assert "at this cell, line 2" in student.run(source)


def test_a_wrong_helper_is_pointed_to(student):
    check_double(student, "return 3 * x")
    assert "relies on your `double`, which fails its own checks" in student.check("summed")


def test_a_choice_is_not_called_right(student):
    student.answer("letter =", "letter = 'c'")
    output = student.check("letter")
    assert "whether it is right is not checked here" in output.html and PASSES not in output


def test_a_hidden_variable_has_a_check_of_its_form_that_gives_nothing_away(student):
    assert student.cell('grader.check("overall")')
    student.answer("overall =", "overall = -1.0")
    output = student.check("overall")
    assert "has the right form" in output.html and PASSES not in output
    student.answer("overall =", "overall = heights")
    output = student.check("overall")
    assert "should be a single number" in output and "5.1" not in output


def test_overwritten_data_is_named(student):
    student.run("np.savetxt('data/heights.txt', heights[:1])\ntallest = heights[0]")
    assert "data/heights.txt has been changed" in student.check("tallest")


def test_a_check_leaves_the_random_state_alone(student):
    draw = "np.random.seed(5)\n{}\nprint(np.random.rand())"
    checked = student.run(draw.format("grader.check('double')"))
    assert checked.text == student.run(draw.format("")).text


def test_an_explore_cell_shows_its_last_value(student):
    assert "10.2" in student.run(student.cell("summed(heights)").source)


# Packages


def test_a_saved_module_is_checked_without_a_restart(student):
    assert PASSES in student.check("half_spread")
    save(student.folder, {"kit/stats.py": MODULES["kit/stats.py"].replace("-", "+")})
    assert PASSES not in student.check("spread")
    assert "relies on your `kit.stats.spread`" in student.check("half_spread")
    assert "3.4" in student.run("spread(heights)")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def spread(x):\n    return (x", "kit/stats.py, line 2, with SyntaxError"),
        ("def width(x):\n    return x.max() - x.min()", "save kit/stats.py"),
        ("def spread(x):\n    return max(v for v in x) - x.min()", "kit/stats.py, line 2"),
        ("factor = 1 / 0\ndef spread(x):\n    return x.max() - x.min()", "ZeroDivisionError"),
    ],
    ids=["syntax", "renamed", "loop", "error"],
)
def test_a_broken_module_does_not_pass_on_its_old_code(student, source, words):
    save(student.folder, {"kit/stats.py": source})
    output = student.check("spread")
    assert words in output and PASSES not in output and not output.failed
    save(student.folder, MODULES)
    assert PASSES in student.check("half_spread")


# Export


def test_after_save_as_the_new_file_is_handed_in_as_one_zip(student, grader):
    student.save("mine.ipynb")
    (student.folder / "practice.ipynb").touch()
    student.run_all()
    output = student.run_all()
    assert output.text.startswith(f"Hand in {ZIP}\nIt holds mine.ipynb")
    assert "It does not hold practice.ipynb" in output
    assert [path.name for path in student.folder.glob("*.zip")] == [ZIP]
    assert set(exported(student)) == {"mine.ipynb", "kit/__init__.py", *MODULES, RECORD_FILE}
    assert GREEN not in output.html  # only an editor that saves can vouch for the screen
    assert lost(grade(grader, {ZIP: (student.folder / ZIP).read_bytes()})) == set()


def test_unsaved_edits_are_noticed(student):
    output = student.run(EXPORT)
    assert output.text.startswith("Do not hand in") and LINK in output.html
    assert "lacks code that you ran for double, summed" in output


def test_a_helper_whose_cell_was_deleted_is_noticed(student):
    student.run("def twice(x):\n    return x + x")
    assert PASSES in check_double(student, "return twice(x)")
    student.save()
    assert "lacks code that you ran for double" in student.run(EXPORT)


def test_an_edit_that_was_never_run_is_noticed(student):
    student.add("def summed(x):\n    return 'never run'", below="def summed")
    student.save()
    assert "Not passing: summed." in student.run(EXPORT)


def test_a_worse_definition_further_down_is_noticed(student):
    better, worse = student.cell("def summed").source, "def summed(x):\n    return 0"
    student.add(worse, below="def summed")
    student.run(worse)
    student.run(better)
    assert PASSES in student.check("summed")
    student.save()
    output = student.run(EXPORT)
    assert "Not passing: summed." in output and "The last check of summed passed, but" in output


def test_a_value_that_needs_a_cell_to_run_twice_is_noticed(student):
    student.answer("tallest =", "tallest = 1.7")
    student.add("tallest += 0.1", below="tallest =")
    student.run("tallest += 0.1")
    student.run("tallest += 0.1")
    assert PASSES in student.check("tallest")
    student.save()
    output = student.run(EXPORT)
    assert "Not passing: tallest." in output and "or run one twice" in output


def test_after_a_syntax_error_stopped_run_all_the_last_cell_says_what_the_grader_will(
    student, grader
):
    student.cell("def summed").source = "def summed(x):\n    return (double(x).sum()"
    student.run("%reset -f")
    student.run(student.cell("# Set-up").source)
    assert student.run(student.cell("def summed").source).failed
    assert lost_when_graded(student, grader) == {"summed"}
    output = student.run(EXPORT)
    assert "Not passing: summed." in output and "SyntaxError" in output
    assert "double, " in output.text.partition("Passing the")[2]
    assert "Do not hand in" not in output and "restart" not in output and LINK in output.html


def test_an_answer_that_is_built_on_a_wrong_one_is_not_called_wrong(student):
    student.answer("def double", "def double(x):\n    return 3 * x")
    student.save()
    output = student.run(EXPORT)
    assert "Not passing: double." in output and "a right one in its place: summed." in output


def test_two_guesses_are_pointed_out(student):
    student.add("letter = 'c'", below="letter =")
    student.save()
    assert "Keep only the one that you mean" in student.run(EXPORT)


def test_a_variable_counts_at_its_check_cell_until_its_cell_is_changed(student):
    student.add("tallest = str(heights)", below="letter =")
    student.save()
    assert student.run_all().text.startswith("Hand in")
    student.answer("tallest = max", "tallest = min(heights)")
    student.save()
    assert "Not passing: tallest" in student.run(EXPORT)


def test_the_untouched_handout_lists_what_is_unanswered(kernel):
    kernel.open_handout()
    output = kernel.run_all()
    assert "your work is not complete" in output and "why (blank)" in output
    listed = output.text.partition("Not written yet: ")[2].partition(".")[0].split(", ")
    assert set(listed) == set(
        ["double", "summed", "spread", "half_spread", "tallest", "overall", "letter"]
    )


def test_a_rule_is_told_also_for_an_answer_without_a_public_check(student):
    student.answer("overall =", "overall = sum(height for height in heights)")
    student.save()
    output = student.run(EXPORT)
    assert "overall: This question must be answered without loops" in output


def test_a_check_says_when_the_zip_is_older_than_the_answer(student):
    student.save()
    student.run(EXPORT)
    assert "older than this answer" not in student.check("double")
    assert f"{ZIP} is older than this answer" in check_double(student, "return x * 2")


def test_files_that_the_notebook_names_go_with_it(student):
    own = {"helper.py": "TWO = 2", "mine.csv": "2", "my fig.png": "png", "unrelated.txt": "no"}
    save(student.folder, own | {"practice.py": "def double(x): ..."})
    student.add("import helper\nnp.loadtxt('mine.csv')", below="letter =")
    student.cell("Answer (why)").source += "![a](my%20fig.png) ![b](../gone.png)"
    student.save()
    output = student.run(EXPORT)
    assert set(exported(student)) & set(own) == {"helper.py", "mine.csv", "my fig.png"}
    assert "will not see ../gone.png" in output and "practice.py, which you have edited" in output


def test_after_a_restart_the_student_is_told_to_run_the_cells(student):
    student.restart()
    student.run(student.cell("# Set-up").source)
    output = student.check("double")
    assert "Run the cell that defines it" in output and "Keep the name" not in output
    assert "After a restart, run all the cells" in check_double(student, "return np.array(x) * 2")


def test_a_reset_leaves_no_old_errors_behind(student):
    check_double(student, "return x * 2.0", above="1 / 0\n")
    student.run("%reset -f")
    student.cell("def double").source = "%%time\ndef double(x):\n    return x + x"
    student.save()
    assert student.run_all().text.startswith("Hand in")
