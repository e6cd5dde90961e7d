"""Saved files on a student's own computer, with no sandbox and no reference."""

from autograder.grading.scoring_key import scoring_key
from autograder.scoring.key import ScoringKey
from autograder.scoring.saved import check_saved
from autograder.values.packing import pack, unpack
from tests.support import HINGE, RBF, script, svm_key


def test_each_kind_of_failure_is_told_apart_and_costs_only_its_own_question():
    key = ScoringKey.from_plain(unpack(pack(scoring_key(svm_key()).public().as_plain())))
    assert not key.references and not any(c.hidden for q in key.questions for c in q.checks)
    text = script(
        *(RBF, RBF + ")"),
        *(HINGE, "raise NotImplementedError"),
        *("return np.tanh(gamma", "import sklearn\n    return np.tanh(gamma"),
        *("import matplotlib.pyplot as plt\n", "", "import pandas as pd\n", ""),
    )
    checked = check_saved(key, "svm.py", {"svm.py": text.encode()}, {})
    failed = {q: r.checks[0].status for q, r in checked.results.items() if not r.passed}
    assert failed == {
        "hinge_loss": "unfinished",
        "svm_objective": "unfinished",
        "rbf_kernel": "missing",
        "sigmoid_kernel": "forbidden",
    }
    assert "relies on your `hinge_loss`" in checked.results["svm_objective"].notes[0]
    assert [(e.line, e.fault.text[:11]) for e in checked.errors] == [(RBF + ")", "SyntaxError")]
