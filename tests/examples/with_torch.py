"""A PyTorch assignment, graded right and wrong in the sandbox. `make torch` runs this file."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support import cli, edit, grades, results, save

SOURCE = Path(__file__).parent / "torch_assignment"
MASTER = (SOURCE / "nets.py").read_text()
CONFIG = """\
seed: a secret for tests
assignments:
  nets:
    allowed_imports: [numpy, torch]
"""
GRAD = "return torch.autograd.grad(((model(X) - y) ** 2).mean(), list(model.parameters()))"
OTHER_CALLS = (
    *(GRAD, "nn.MSELoss()(model(X), y).backward()\n    return [p.grad for p in model.parameters()]"),
    *("optimiser.step()", "with torch.no_grad():\n            for p in model.parameters(): p -= rate * p.grad"),
    *("loss.item()", "loss"),
)  # fmt: skip
SUBMISSIONS = {
    "master": (MASTER, []),
    "other-calls": (edit(MASTER, *OTHER_CALLS), []),
    "relu": (edit(MASTER, "torch.tanh", "torch.relu"), ["perceptron"]),
    "summed": (edit(MASTER, ".mean()", ".sum()"), ["gradients"]),
    "never-zeroed": (edit(MASTER, "optimiser.zero_grad()", "pass"), ["train"]),
    "never-steps": (edit(MASTER, "optimiser.step()", "pass"), ["train"]),
    "not-squeezed": (edit(MASTER, ".squeeze(1)", ""), ["perceptron"]),
    "wrong-layer": (edit(MASTER, "self.second(torch", "self.first(torch"), ["perceptron"]),
    "halved": (edit(MASTER, "(W**2).sum()", "(W**2).sum() / 2"), ["decay"]),
    "clamped": (edit(MASTER, "(W**2).sum()", "torch.where(W < 5, W**2, 10 * W - 25).sum()"), ["decay"]),
}  # fmt: skip
PARTLY = {"clamped": {"decay": 0.25}}  # it passes the public check


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = save(tmp_path_factory.mktemp("course"), {"grading_config.yaml": CONFIG})
    shutil.copytree(SOURCE, course / "solutions/nets")
    save(course / "class", {f"{name}.py": text for name, (text, _) in SUBMISSIONS.items()})
    assert "diagnosing" not in cli(course, "grade", "nets", "class", "--out", "graded", "--jobs", 1)
    return course


@pytest.mark.parametrize("student", SUBMISSIONS)
def test_each_error_costs_its_own_question(course, student):
    row, lost = grades(course / "graded")[student], SUBMISSIONS[student][1]
    scores = {
        question: float(row[question]) for question in ("perceptron", "gradients", "train", "decay")
    }
    assert scores == {question: float(question not in lost) for question in scores} | PARTLY.get(
        student, {}
    )


def diagnoses(course, student):
    """By kind, for the one question that the student gets wrong."""
    name = f"{SUBMISSIONS[student][1][0]}: hidden checks"
    (entry,) = (t for t in results(course / "graded", student)["tests"] if t["name"] == name)
    return {found["kind"]: found for found in entry["extra_data"]["diagnosis"]}


@pytest.mark.parametrize(
    ("student", "kind", "field", "words"),
    [
        ("relu", "line", "text", "Look at `relu`."),
        ("summed", "line", "code", "** 2).sum()"),
        ("not-squeezed", "line", "code", "return self.second(torch.tanh(self.first(X)))"),
        ("wrong-layer", "crash", "text", "RuntimeError"),
        ("wrong-layer", "line", "code", "return self.first("),
        ("halved", "line", "code", "/ 2"),
        ("halved", "relation", "text", "is 1/2 times the right one"),
        ("never-steps", "condition", "text", "wrong only after the first entry"),
        ("clamped", "example", "text", ".requires_grad_()"),
    ],
)
def test_each_error_is_diagnosed(course, student, kind, field, words):
    assert words in diagnoses(course, student)[kind][field]


def test_the_known_mistake_is_named(course):
    assert "Gradients add up" in json.dumps(results(course / "graded", "never-zeroed"))


def test_the_assignment_and_its_handout_are_sound(course):
    assert "nets: ok" in cli(course, "verify", "nets")
