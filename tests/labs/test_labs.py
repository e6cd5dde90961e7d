"""No labelled answer is misgraded without going to staff, and few go to staff."""

import shutil
from pathlib import Path

import pytest

pytest.importorskip("seaborn")
pytest.importorskip("sklearn")
import autograder
from autograder.authoring.proof.findings import Findings
from autograder.authoring.proof.spoiling import verify_spoilt_answers
from autograder.judging.forms import form_check
from autograder.judging.judge import judge
from tests.labs.answers import Lab, answers_in

HERE = Path(__file__).parent
CARS = Path(autograder.__file__).parent / "authoring" / "examples" / "lab" / "data"


@pytest.mark.parametrize("name", ["lab", "wide", "displays", "bikes"])
def test_a_lab(name, tmp_path):
    shutil.copy(HERE / "grading_config.yaml", tmp_path)
    shutil.copytree(HERE / "solutions", tmp_path / "solutions")
    shutil.copytree(CARS, tmp_path / "solutions" / name / "data")
    lab, answers = Lab(tmp_path, name), answers_in(HERE / "answers" / f"{name}.txt")
    misgraded, for_staff, wrong_form = [], 0, []
    for answer in answers:
        verdict, reason = lab.verdict(answer)
        for_staff += verdict == "unsure"
        if verdict not in ("unsure", answer.label):
            misgraded.append((answer.question, answer.title, reason))
        question = lab.questions[answer.question]
        if question.variable and verdict != "wrong":
            for check, seen in lab.observations(answer, [form_check(question)]):
                wrong_form += [answer.title] * (not judge(check, seen).passed)
    assert misgraded == []
    assert for_staff <= 0.15 * len(answers) and wrong_form == []

    findings = Findings()
    verify_spoilt_answers(lab.key, findings)
    assert findings.failures == []
