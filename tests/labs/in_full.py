"""Two further labs, which `make labs` runs."""

import shutil
from pathlib import Path

import pytest

from tests.labs.answers import Lab, answers_in

HERE = Path(__file__).parent


@pytest.mark.parametrize(("name", "most_for_staff"), [("rivers", 37), ("songs", 32)])
def test_no_answer_is_misgraded(name, most_for_staff, tmp_path):
    shutil.copy(HERE / "grading_config.yaml", tmp_path)
    shutil.copytree(HERE / "solutions", tmp_path / "solutions")
    lab = Lab(tmp_path, name)
    found = [(one, lab.verdict(one)[0]) for one in answers_in(HERE / "answers" / f"{name}.txt")]
    assert [one.title for one, verdict in found if verdict not in ("unsure", one.label)] == []
    assert sum(verdict == "unsure" for _, verdict in found) <= most_for_staff
