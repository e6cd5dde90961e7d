"""Lets `pytest` run the checks in tests/ on ensembles.py."""

import functools
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE / "tests/support/checker.zip"))

from checker.student.records import load_manifest
from checker.student.script import ScriptRun
from checker.student.versions import version_notice

ORDER = load_manifest().key["questions"]
script = functools.cache(ScriptRun)


class Question(pytest.Item):
    def runtest(self):
        feedback = script().check(self.name)
        if not feedback.passed_all:
            pytest.fail("\n".join([feedback.text, *script().errors[:3]]), pytrace=False)
        self.user_properties += [("Warning", text) for text in feedback.warnings]
        self.user_properties += [("Note", text) for text in feedback.result.notes]
        print(feedback.text)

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


def pytest_terminal_summary(terminalreporter):
    if notice := version_notice(load_manifest().versions):
        terminalreporter.line(notice)
    for report in terminalreporter.stats.get("passed", ()):
        for kind, text in report.user_properties:
            terminalreporter.line(f"{kind} on {report.head_line}: {text}")
