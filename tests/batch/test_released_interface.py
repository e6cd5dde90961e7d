"""What release 1.0.0 documented still works. Add to these lists, but never change or remove."""

import inspect

import pytest

import autograder
from autograder.cli import main
from autograder.course.config import open_course
from tests.support import save

COMMANDS = [
    "demo",
    "demo --out x -o x",
    "init x",
    "new x --notebook",
    "build a b --check",
    "verify a b --mutants --seeds 2 --quick --keep x --jobs 1 -j 1",
    "bundle a",
    "bundle a --out x -o x",
    "grade a .",
    "grade a . --out x -o x --roster FILE --jobs 1 -j 1 --single --similarity --scheduler s",
    "grade a . --cell-seconds 1.5 --test-seconds 1.5 --memory-mb 64",
    "explain . student",
    "explain . student question --check 2 --script x",
    *(f"export . --to {to} --out x" for to in ("canvas", "moodle", "blackboard", "brightspace")),
    *(f"export . --to {to} -o x" for to in ("otter", "csv", "xlsx", "feedback")),
    "export . --to csv -o x --template FILE --column c --scale --no-scale --auto-only",
    "upload a . --course-id 1 --assignment-id 2 --roster FILE --dry-run --url u",
]
SIGNATURES = {
    "grade": lambda assignment, submissions, out, *, course=None, roster=None, jobs=None, single=False, similarity=False, scheduler=None: 0,
    "load_grades": lambda folder: 0,
    "export": lambda folder, to, out, *, template=None, column=None, scale=None, auto_only=False: 0,
    "check": lambda question, *, public=False, trials=1, weight=1, run=None, judge=None, expect=None, any_shape=False, rtol=None, atol=None, hint="": 0,
    "mistake": lambda question, name="", *, hint, replace=(): 0,
    "question": lambda id, *, name=None, uses=(): 0,
    "compare": lambda got, expected, rtol=1e-4, atol=1e-5: 0,
}  # fmt: skip
CONFIG = """\
version: 1
seed: a secret
defaults:
  public_share: 0.5
  rtol: 1e-3
  atol: 1e-3
  allowed_imports: [numpy]
  load: everything
  hidden_visibility: after_due_date
  attempts: 3
  gradescope_minutes: 60
  timezone: UTC
  late: {grace_minutes: 5, percent_per_day: 10, max_days: 3}
  limits: {call_seconds: 1, question_seconds: 9, load_seconds: 2, cell_seconds: 3, test_seconds: 4,
    memory_mb: 99, disk_mb: 9, file_mb: 5, unpacked_mb: 6, members: 7, nesting: 2, code_mb: 1}
assignments:
  tiny:
    due: 2030-01-15
    questions: {double: 4, summed: {points: 3, rtol: 0.1, atol: 0.1, call_seconds: 2}}
"""


@pytest.mark.parametrize("line", COMMANDS)
def test_commands_and_options(line):
    name, *arguments = [__file__ if word == "FILE" else word for word in line.split()]
    assert main.commands[name].make_context(name, arguments).args == []


@pytest.mark.parametrize("name", SIGNATURES)
def test_functions_keep_their_parameters_and_add_only_optional_ones(name):
    old, new = (inspect.signature(f) for f in (SIGNATURES[name], getattr(autograder, name)))
    for place, before in enumerate(old.parameters.values()):
        now = new.parameters[before.name]
        assert before.default is before.empty or now.default == before.default
        if before.kind is before.POSITIONAL_OR_KEYWORD:
            assert (now.kind, list(new.parameters)[place]) == (before.kind, before.name)
    new.bind(**{p.name: 0 for p in old.parameters.values() if p.default is p.empty})


def test_bad_input_raises_the_public_error(tmp_path):
    with pytest.raises(autograder.AutograderError, match="is missing"):
        autograder.load_grades(tmp_path)


def test_config_keys(tmp_path):
    settings = open_course(save(tmp_path, {"grading_config.yaml": CONFIG})).settings("tiny")
    assert (settings.of("summed").points, settings.late.max_days) == (3, 3)
    assert (settings.limits.members, settings.gradescope_minutes) == (7, 60)
