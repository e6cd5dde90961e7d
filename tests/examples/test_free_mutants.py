"""`verify --mutants` does not ask for checks on what a figure or a model may do differently."""

from autograder.authoring.proof.survivors import GradedMutant
from autograder.code.mutations import mutations


def counted(line):
    """Return the changed lines that count against the author if they keep full marks."""
    mutants = [GradedMutant("q", "", line, change, False) for change in mutations(line, {1})]
    assert mutants
    return [mutant.shown for mutant in mutants if not mutant.changes_only_what_is_free]


def test_a_solvers_setting_is_free_but_a_parameter_is_not():
    lines = counted("model = LogisticRegression(C=0.5, max_iter=1000)  # SOLUTION")
    assert lines and all("max_iter=1000" in line and "C=0.5," not in line for line in lines)


def test_a_legend_is_free_but_an_axis_label_is_not():
    assert not counted("ax.legend()") and counted('ax.set_xlabel("x")')
