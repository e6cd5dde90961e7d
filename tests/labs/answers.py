"""Judge labelled answers to a lab's questions, in this process.

`python -m tests.labs.answers COURSE` reports on any course that has an `answers/NAME.txt` for each
assignment. Each answer stands under a heading `### QUESTION right|wrong KIND: what it does`.
"""

import os
import re
import runpy
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt

from autograder.code.handout import Handout
from autograder.code.notebook import read_document
from autograder.code.student_code import StudentCode
from autograder.course.cache import load_key
from autograder.course.config import open_course
from autograder.course.isolation import in_folder
from autograder.judging.judge import judge
from autograder.records.questions import parse_observation
from autograder.records.result import Status
from autograder.run.observe import observe
from autograder.scoring.source_doubts import doubts_from_source
from autograder.values.packing import unpack

plt.switch_backend("agg")


@dataclass(frozen=True)
class Answer:
    question: str
    label: str
    title: str
    code: str


def answers_in(path):
    parts = re.split(r"^### (\S+) (right|wrong) (.*)\n", path.read_text(), flags=re.M)[1:]
    return [Answer(*parts[n : n + 4]) for n in range(0, len(parts), 4)]


class Lab:
    def __init__(self, root, name):
        course = open_course(root)
        self.key, self.folder = load_key(course, name), course.folder(name)
        self.questions = {question.id: question for question in self.key.questions}
        self.handout = Handout(self.key.cells, self.key.files, self.key.functions)
        with in_folder(self.folder):
            self.namespace = runpy.run_path(f"{name}.py")
        plt.close("all")

    def observations(self, answer, checks=None):
        """Yield each check with what it sees of an answer that is run below the master."""
        question, namespace = self.questions[answer.question], dict(self.namespace)
        with in_folder(self.folder):
            exec(answer.code, namespace)
            for check in checks or question.checks:
                arguments = question.name, question.variable, check.experiment, check.inputs
                reply = observe(namespace, *arguments, False, pictures=False, **check.options)
                yield check, parse_observation(unpack(reply))
        plt.close("all")

    def doubts(self, answer):
        names = {question.id: question.names for question in self.key.questions}
        code = StudentCode(read_document("a.py", answer.code), {}, self.handout, names)
        return doubts_from_source(code, self.questions[answer.question])

    def verdict(self, answer):
        """Return 'right', 'wrong' or 'unsure', and the reason."""
        results = [judge(check, seen) for check, seen in self.observations(answer)]
        failed = sorted((r for r in results if not r.passed), key=lambda r: bool(r.unsure))
        if not failed:
            return next((("unsure", doubt.reason) for doubt in self.doubts(answer)), ("right", ""))
        assert failed[0].status is not Status.UNJUDGED, failed[0].failure.problem
        return "unsure" if failed[0].unsure else "wrong", failed[0].failure.problem


def report(root):
    counts = Counter()
    for path in sorted((root / "answers").glob("*.txt")):
        lab = Lab(root, path.stem)
        for answer in answers_in(path):
            verdict, reason = lab.verdict(answer)
            outcome = "unsure" if verdict == "unsure" else "fair" if verdict == answer.label else "MISGRADED"  # fmt: skip
            counts[outcome] += 1
            if outcome != "fair" or os.environ.get("ALL"):
                print(
                    outcome,
                    answer.question,
                    answer.label,
                    answer.title,
                    "|",
                    " ".join(reason.split())[:300],
                )
    print(dict(counts))


if __name__ == "__main__":
    report(Path(sys.argv[1]).resolve())
