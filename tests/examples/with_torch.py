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
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = save(tmp_path_factory.mktemp("course"), {"grading_config.yaml": CONFIG})
    shutil.copytree(SOURCE, course / "solutions/nets")
    save(course / "class", {f"{name}.py": text for name, (text, _) in SUBMISSIONS.items()})
    cli(course, "grade", "nets", "class", "--out", "graded", "--jobs", 1)
    return course


@pytest.mark.parametrize("student", SUBMISSIONS)
def test_each_error_costs_its_own_question(course, student):
    row, lost = grades(course / "graded")[student], SUBMISSIONS[student][1]
    scores = {question: float(row[question]) for question in ("perceptron", "gradients", "train")}
    assert scores == {question: float(question not in lost) for question in scores}


def test_the_known_mistake_is_named(course):
    assert "Gradients add up" in json.dumps(results(course / "graded", "never-zeroed"))


def test_the_assignment_and_its_handout_are_sound(course):
    assert "nets: ok" in cli(course, "verify", "nets")
