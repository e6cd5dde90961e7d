"""The path that macOS and Windows take, forced here."""

import pytest

from tests.support import change, cli, grades, results, save, tiny, tiny_course

DOUBLE = "return 2 * x"
BODIES = {
    "right": (DOUBLE, ""),
    "loops": ("while True: pass", "time limit of 1 s"),
    "sleeps": ("import time; time.sleep(99)", "time.sleep(99)"),
    "crashes": ("import ctypes; ctypes.string_at(0)", "segmentation fault"),
    "exits": ("import os; os._exit(0)", "ended the Python process"),
    "hoards": ("kept = np.ones(10**8); __import__('time').sleep(9)", "more memory than the limit"),
    "banned": ("import sklearn", "does not allow the library"),
    "snoops": ("open(SECRET)", "not allowed"),
    "forks": ("import subprocess; subprocess.Popen(['sleep', '9'])", "not allowed"),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    home = tiny_course(tmp_path_factory.mktemp("spawn"))
    change(home / "grading_config.yaml", "0.4", "1\n    memory_mb: 50")
    secret = repr(str(home / "grading_config.yaml"))
    independent = "return np.sum(double(x))", "return np.sum(2 * x)"
    files = {
        f"{name}.py": tiny(DOUBLE, body.replace("SECRET", secret), *independent)
        for name, (body, _) in BODIES.items()
    }
    save(home / "class", files)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUTOGRADER_SANDBOX", "spawn")
        # Diagnoses change no score, and each would start Python several times more.
        patch.setattr("autograder.batch.run.needs_diagnosis", lambda result: False)
        return home / "out", cli(home, "grade", "tiny", "class", "--out", "out")


@pytest.mark.parametrize("name", BODIES)
def test_scores_are_as_on_linux(graded, name):
    row = grades(graded[0])[name]
    assert (row["double"], row["total"]) == (("4", "8") if name == "right" else ("0", "4"))
    assert BODIES[name][1] in results(graded[0], name)["tests"][0]["output"]


def test_it_says_and_records_what_is_not_enforced(graded):
    out, output = graded
    assert output.count("Not enforced on this platform") == 3
    assert results(out, "right")["extra_data"]["not_enforced"] == ["files", "system", "memory"]
    assert "Not enforced" in (out / "report.html").read_text()
