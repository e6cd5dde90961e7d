"""What students get in place of each kind of solution marker."""

import pytest

from autograder.course.markers import solution_lines, without_solutions

BEGIN, END = "# BEGIN SOLUTION", "# END SOLUTION"
CASES = [
    ("x = 1  # SOLUTION", "x = ..."),
    ("a, b = f() #SOLUTION", "a = b = ..."),
    ("best_k: int = 5  # SOLUTION", "best_k: int = ..."),
    ("T['a=b'] = x == 1  # SOLUTION", "T['a=b'] = ..."),
    ("x = f(1,\n      2)  # SOLUTION\ny = 2", "x = ...\ny = 2"),
    ("x = f(\n    a=1,\n    b=2,  # SOLUTION\n)", "x = f(\n    a=1,\n    b=...,\n)"),
    ("plot(x)  # SOLUTION", "..."),
    ("def f(x):\n    y = x  # SOLUTION NO PROMPT\n    return y  # SOLUTION", 'def f(x):\n    raise NotImplementedError("f")  # Your code here'),
    ("if x > 1:  # SOLUTION\n    y = 1", "if ...:\n    y = 1"),
    ("np.random.seed(4)  # SEED\nx = 1", "x = 1"),
    (f'{BEGIN} NO PROMPT\nx = 1\n{END}\n""" # BEGIN PROMPT\nx = ...\n"""; # END PROMPT', "x = ..."),
    (f"{BEGIN}\nfig, ax = plt.subplots()\nax.plot([1, 2])\n{END}", "fig = ...  # Your code here"),
    (f"{BEGIN}\nk: int = 5\n{END}", "k = ...  # Your code here"),
    (f"{BEGIN}\ndef helper(): pass\n{END}", "# Add any helpers that you want here."),
    (f"{BEGIN}\ndef f(x, k=2): pass\n{END}", 'def f(x, k=2):\n    raise NotImplementedError("f")  # Your code here'),
    (f"for i in r:\n    {BEGIN}\n    L.append(i)\n    {END}", "for i in r:\n    ...  # Your code here"),
    (f"def f():\n    {BEGIN}\n    def g(): pass\n    return g\n    {END}", 'def f():\n    # Your code here\n    raise NotImplementedError("f")'),
    ("x = 1\nprint(answer)  # IGNORE", "x = 1"),
    ("# BEGIN IGNORE\nprint(answer)\n# END IGNORE\nx = 1  # type: ignore", "x = 1  # type: ignore"),
    (f"{BEGIN} NO PROMPT\nx = 1\n{END}\n# STARTER:   # END SOLUTION\n# STARTER:", "  # END SOLUTION\n"),
    ("%matplotlib inline\nx = 1  # SOLUTION", "%matplotlib inline\nx = ..."),
]  # fmt: skip


@pytest.mark.parametrize(("master", "handout"), CASES, ids=range(len(CASES)))
def test_blanks(master, handout):
    assert without_solutions(master, {"fig", "f"}) == handout


def test_a_marker_on_the_last_line_hides_the_whole_statement():
    assert solution_lines("a = 1\nx = f(1,\n      2)  # SOLUTION") == {1, 2}
