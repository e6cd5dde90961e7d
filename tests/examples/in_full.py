"""Each example of `new --like` passes `verify --mutants`. `make examples` runs this file."""

import pytest

from tests.support import cli, save


@pytest.mark.parametrize("kind", ["lab", "package", "leaderboard"])
def test_no_mutant_keeps_full_marks(tmp_path, kind):
    save(tmp_path, {"grading_config.yaml": "seed: for tests\n"})
    cli(tmp_path, "new", "work", "--like", kind)
    assert "work: ok" in cli(tmp_path, "verify", "work", "--mutants")
