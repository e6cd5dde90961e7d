"""Lets `pytest` run the checks in tests/ on ensembles.py."""

import functools
import os
import sys
import traceback
import types
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
SCRIPT = HERE / "ensembles.py"
ORDER = """gini
entropy
information_gain
best_split
decision_tree
predict_tree
bootstrap
random_split
random_forest
feature_importance
absolute_loss
log_loss
gradient_boosting""".split()  # noqa: SIM905


@functools.cache
def answers():
    os.chdir(HERE)
    os.environ.setdefault("MPLBACKEND", "Agg")
    sys.path[:0] = [str(HERE), str(HERE / "tests" / "support")]
    module = sys.modules["submission"] = types.ModuleType("submission")
    module.__file__ = str(SCRIPT)
    problem = ""
    try:
        exec(compile(SCRIPT.read_bytes(), SCRIPT, "exec"), vars(module))
    except Exception as error:
        lines = traceback.format_exception(type(error), error, error.__traceback__.tb_next)
        problem = f"\n\n{SCRIPT.name} stopped before its end:\n{''.join(lines)}"
    return vars(module), problem


class Question(pytest.Item):
    def runtest(self):
        env, self.problem = answers()
        from checker.student import check

        check(self.name, env)

    def repr_failure(self, excinfo):
        if excinfo.errisinstance(AssertionError):
            return str(excinfo.value).strip() + self.problem
        return super().repr_failure(excinfo)

    def reportinfo(self):
        return self.path, None, self.name


class QuestionFile(pytest.File):
    def collect(self):
        yield Question.from_parent(self, name=self.path.stem)


def pytest_collect_file(file_path, parent):
    if file_path.resolve() in [HERE / "tests" / f"{name}.py" for name in ORDER]:
        return QuestionFile.from_parent(parent, path=file_path)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: ORDER.index(item.name) if item.name in ORDER else -1)
