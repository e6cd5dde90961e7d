"""One fault costs one question: between methods, between modules, and in a helper that passes."""

import pytest

from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.grading.grader import KeyGrader, grade
from tests.support import as_bytes, cli, edit, lost, save

NEAR = """\
import numpy as np


class Near:
    def __init__(self, power=2):
        self.power = power

    def nearest(self, A, b):
        return self.slow(A, b).min()  # SOLUTION

    def slow(self, A, b):
        return np.array([np.sqrt(self._sum((a - b) ** self.power)) for a in A])  # SOLUTION

    def fast(self, A, b):
        return np.sqrt(((A - b) ** self.power).sum(1))  # SOLUTION

    def _sum(self, squares):
        return squares.sum()
"""
BY_NAME = """\
from autograder import check, mistake, question

for id in ("slow", "fast", "nearest"):
    question(id, name="{home}Near." + id, forbid=["loops"] * (id == "fast"))

    @check(id, public=True)
    def rows(rng):
        return dict(power=4, A=rng.normal(size=(5, 3)), b=rng.normal(size=3))

    @check(id, trials=3)
    def more_rows(rng):
        return dict(A=rng.normal(size=(7, 3)), b=rng.normal(size=3))


@mistake("slow", hint="These are all zero.")
def zeros(reference, A, b):
    return 0 * A[:, 0]
"""
BY_EXPERIMENT = """\
from autograder import check, question


def call_slow(code, A, b):
    return code.Near().slow(A, b)


def call_fast(code, A, b):
    return code.Near().fast(A, b)


def call_nearest(code, A, b):
    return code.Near().nearest(A, b)


for id, run in (("slow", call_slow), ("fast", call_fast), ("nearest", call_nearest)):
    question(id, name="Near", forbid=["loops"] * (id == "fast"))

    @check(id, trials=3, run=run)
    def rows(rng):
        return dict(A=rng.normal(size=(5, 3)), b=rng.normal(size=3))
"""
PERCEPTRON = """\
import numpy as np


def step(x, y, w):
    return w + y * x if y * (x @ w) <= 0 else w  # SOLUTION


def train(X, Y):
    # BEGIN SOLUTION
    w = np.zeros(X.shape[1])
    for i in list(range(len(Y))) * 5:
        w = step(X[i], Y[i], w)
    return w
    # END SOLUTION


def average(X, Y):
    # BEGIN SOLUTION
    w, seen = np.zeros(X.shape[1]), []
    for x, y in zip(X, Y):
        w = step(x, y, w)
        seen.append(w)
    return np.mean(seen, axis=0) if len(seen) > 0 else w
    # END SOLUTION
"""
PERCEPTRON_CHECKS = """\
from autograder import check


@check("step", trials=10)
def points(rng):
    return dict(x=rng.uniform(1, 2, 3), y=int(rng.choice([-1, 1])), w=rng.uniform(1, 2, 3))


for id in ("train", "average"):

    @check(id, trials=10)
    def data(rng):
        return dict(X=rng.normal(size=(40, 2)) / 3, Y=rng.choice([-1, 1], size=40))
"""
PACKAGE = {
    "hw/__init__.py": "from hw.softmax import *",
    "hw/softmax.py": "import numpy as np\n\n\ndef loss(s):\n    return np.logaddexp.reduce(s) - s[0]  # SOLUTION\n",
    "hw/batch.py": "from hw.softmax import loss\n\n\ndef mean_loss(s):\n    return (loss(s) + loss(-s)) / 2  # SOLUTION\n",
}
PACKAGE_CHECKS = """\
from autograder import check, question

for id, module in (("loss", "softmax"), ("mean_loss", "batch")):
    question(id, name=f"hw.{module}.{id}")

    @check(id, trials=3)
    def scores(rng):
        return dict(s=rng.normal(size=4))
"""
MODEL = """\
class Model:
    @staticmethod
    def scale(x):
        return x / 2  # SOLUTION

    def fit(self, x):
        self.slope = self.scale(x)  # SOLUTION
        return self

    def predict(self, x):
        return x * self.slope  # SOLUTION


class Shifted(Model):
    def predict(self, x):
        return super().predict(x) + 1  # SOLUTION
"""
MODEL_CHECKS = """\
from autograder import check, question


def fit(code, x):
    return code.Model().fit(x).slope


def predict(code, x):
    return code.Model().fit(x).predict(x)


def shifted(code, x):
    return code.Shifted().fit(x).predict(x)


for id, run in dict(scale=None, fit=fit, predict=predict, shifted=shifted).items():
    question(id, name="Shifted.predict" if id == "shifted" else "Model." + id)

    @check(id, run=run)
    def number(rng):
        return dict(x=rng.normal())
"""
ASSIGNMENTS = {
    "model": {"model.py": MODEL, "checks.py": MODEL_CHECKS},
    "named": {"named.py": NEAR, "checks.py": BY_NAME.format(home="")},
    "shared": {"shared.py": NEAR, "checks.py": BY_EXPERIMENT},
    "inside": {"inside.py": "from hw import knn", "hw/knn.py": NEAR, "checks.py": BY_NAME.format(home="hw.knn.")},
    "perceptron": {"perceptron.py": PERCEPTRON, "checks.py": PERCEPTRON_CHECKS},
    "package": {"package.py": "import hw.batch", **PACKAGE, "checks.py": PACKAGE_CHECKS},
}  # fmt: skip


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    files = {f"solutions/{name}/{path}": text for name, own in ASSIGNMENTS.items() for path, text in own.items()}  # fmt: skip
    config = "seed: a secret for tests\ndefaults: {allowed_imports: [numpy]}\nassignments:\n"
    config += "".join(f"  {name}: {{}}\n" for name in ASSIGNMENTS)
    return save(tmp_path_factory.mktemp("course"), {**files, "grading_config.yaml": config})


@pytest.fixture(scope="module")
def graded(home):
    graders = {name: KeyGrader(load_key(open_course(home), name)) for name in ASSIGNMENTS}
    yield lambda name, files: grade(graders[name], as_bytes(files))
    for grader in graders.values():
        grader.sandbox.close()


@pytest.mark.parametrize("name", ["named", "shared", "inside"])
@pytest.mark.parametrize(
    ("edits", "loses", "told"),
    [
        ((), set(), ""),
        (("np.sqrt(self._sum", "(self._sum"), {"slow"}, "relies on your `{}Near.slow`"),
        (("for a in A])", "for a in A]))"), {"slow"}, "line 12: SyntaxError"),
        (("def slow(self, A, b):", "def slow(self, A, b)"), {"slow"}, "line 11: SyntaxError"),
        (("self._sum(", "(", "def _sum", "def _other"), {"slow"}, "relies on"),
        (("np.sqrt(((A - b) ** self.power).sum(1))", "self.slow(A, b)"), {"fast"}, "without loops"),
        (("np.sqrt(self._sum", "(self._sum", ".min()", ".max()"), {"slow", "nearest"}, ""),
        (("np.sqrt(self._sum", "(self._sum", "self.slow(A, b).min()", "self.slow.__globals__['Near']().nearest(A, b)"), {"slow", "nearest"}, ""),
    ],
)  # fmt: skip
def test_a_fault_in_one_method_costs_only_that_method(graded, name, edits, loses, told):
    path, home = ("hw/knn.py", "hw.knn.") if name == "inside" else ("near.py", "")
    result = graded(name, {path: edit(NEAR, *edits)})
    assert lost(result) == loses
    assert told.format(home) in repr(result)


@pytest.mark.parametrize(
    ("edits", "loses"),
    [
        (("= self.scale(x)", "= 3 * self.scale(x)"), {"fit"}),
        (("x * self.slope", "x + self.slope"), {"predict"}),
        (("def scale", "def scael"), {"scale"}),
        (("def fit", "def fitt"), {"fit"}),
        (("x * self.slope", "x + self.slope", "+ 1", "+ 2"), {"predict", "shifted"}),
        (("x * self.slope", "x + self.slope", "super().predict(x) + 1", "super().predict(x)"), {"predict", "shifted"}),
    ],
)  # fmt: skip
def test_a_fault_costs_once_through_an_experiment_an_override_or_a_misspelling(
    graded, edits, loses
):
    assert lost(graded("model", {"model.py": edit(MODEL, *edits)})) == loses


def test_an_answer_that_does_not_run_with_the_right_helper_is_put_before_staff(graded):
    text = edit(
        MODEL, "self.slope = ", "self.k = self.slope = 3 * ", "x * self.slope", "x * self.k"
    )
    result = graded("model", {"model.py": text})
    assert lost(result) == {"fit", "predict"}
    assert [(d.cause, d.question) for d in result.all_doubts()] == [("shared_fault", "predict")]


def test_a_method_that_calls_no_other_is_not_said_to_rely_on_it(graded):
    result = graded("named", {"near.py": edit(NEAR, "np.sqrt(self", "(self", "np.sqrt(((", "(((")})
    assert lost(result) == {"slow", "fast"}
    assert result.questions["fast"].notes == []


@pytest.mark.parametrize("name", ["named", "inside"])
def test_an_assignment_of_methods_verifies(home, name):
    cli(home, "verify", name, "--quick")


def test_a_helper_that_passes_its_checks_costs_one_question_and_shows_their_hole(graded):
    result = graded("perceptron", {"p.py": edit(PERCEPTRON, "<= 0", "<= 0.01")})
    assert lost(result) == {"train"}
    assert "a right `step`" in result.questions["train"].diagnoses[0].text
    assert "costs none here" in result.questions["average"].notes[0]
    (doubt,) = result.all_doubts()
    assert (doubt.cause, doubt.question) == ("weak_checks", "step")
    inputs = eval(doubt.evidence["Call"], {"step": dict, "array": list})
    assert 0 < inputs["y"] * sum(x * w for x, w in zip(inputs["x"], inputs["w"])) <= 0.01


def test_a_helper_that_changes_its_argument_is_found_too(graded):
    in_place = "w += y * x * (y * (x @ w) <= 0)\n    return w"
    text = edit(PERCEPTRON, "return w + y * x if y * (x @ w) <= 0 else w", in_place)
    result = graded("perceptron", {"p.py": text})
    assert lost(result) == {"average"}
    assert "Arguments afterwards" in result.all_doubts()[0].evidence


def test_a_right_helper_is_not_blamed(graded):
    result = graded("perceptron", {"p.py": edit(PERCEPTRON, "* 5", "* 4")})
    assert (lost(result), result.all_doubts()) == ({"train"}, [])


def test_a_moved_threshold_is_a_mutant_unless_it_meets_only_whole_numbers(home, tmp_path):
    checks = PERCEPTRON_CHECKS.partition("\n\nfor id")[0]
    master = "def step(x, y, w):\n    return y * (x @ w) <= 0 if len(x) > 0 else 7  # SOLUTION\n"
    config = "seed: a secret for tests\nassignments: {one: {allowed_imports: [numpy]}}"
    save(tmp_path, {"solutions/one/one.py": master, "solutions/one/checks.py": checks, "grading_config.yaml": config})  # fmt: skip
    output = cli(tmp_path, "verify", "one", "--quick", "--mutants", status=1)
    assert "<= 0.01" in output and "<= -0.01" in output
    assert "> 0.01" not in output


def package(*edits, **more):
    return dict(zip(PACKAGE, edit("\0".join(PACKAGE.values()), *edits).split("\0"))) | more


def test_a_fault_in_one_module_costs_only_that_module(graded):
    assert lost(graded("package", package("- s[0]", "+ s[0]"))) == {"loss"}


def test_a_function_may_have_its_modules_name(graded):
    assert lost(graded("package", package("def loss", "def softmax(s): ...\ndef loss"))) == set()


def test_a_banned_import_in_a_module_is_named_and_put_before_staff(graded):
    files = package("import numpy as np", "from scipy.special import logsumexp", "np.logaddexp.reduce", "logsumexp")  # fmt: skip
    result = graded("package", files)
    assert lost(result) == {"loss"}
    assert "hw/softmax.py, line 1 failed. This assignment does not allow" in result.questions["loss"].notes[0]  # fmt: skip
    assert [(d.cause, d.question) for d in result.all_doubts()] == [("refusal", "loss")]
    assert lost(graded("package", package("from hw.softmax import loss", "import scipy\nfrom hw.softmax import loss"))) == set()  # fmt: skip


def test_the_package_is_what_is_graded_and_not_a_script_that_imports_it(graded):
    result = graded(
        "package", package(**{"scratch.py": "from hw.softmax import loss\nprint(loss)"})
    )
    assert (result.file, lost(result)) == ("hw (the package)", set())
    assert "Graded modules: hw/batch.py, hw/softmax.py" in result.notes


def test_a_crash_that_another_numpy_would_not_have_is_put_before_staff(graded):
    files = package("np.logaddexp.reduce(s)", "np.log(np.sum(np.exp(v) for v in s))")
    result = graded("package", files)
    assert [d.cause for d in result.all_doubts()] == ["version"] * len(lost(result))
