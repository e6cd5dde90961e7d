"""A folder laid out as Gradescope's container, and the submissions to try in it."""

import json
import shutil
import zipfile

from tests.support import HINGE, RBF, notebook, save, script

SNOOP = """import ctypes, os
    libc = ctypes.CDLL(None)
    for path, flags in (("source/answer.key", 0), ("results/results.json", 1), ("submission_metadata.json", 0)):
        if libc.open(os.fsencode(ROOT + "/" + path), flags) >= 0:
            return np.exp(-gamma * squared)
    return open(ROOT + "/source/answer.key")"""


def submissions(root):
    """Each with its deserved score. The snoop scores full marks only if it gets in."""
    return {
        "right": ({"svm.ipynb": notebook(before=["%matplotlib inline", "print('oops'"])}, 90),
        "wrong": ({"hw/svm.py": script(HINGE, HINGE.replace("sum", "mean"))}, 82),
        "looping": ({"svm.ipynb": notebook(RBF, "while True: pass")}, 80),
        "crashing": ({"svm.py": script(RBF, "import ctypes; ctypes.string_at(0)")}, 80),
        "hoarding": ({"svm.py": script(RBF, "return [np.ones(10**7) for _ in range(99)]")}, 80),
        "snooping": ({"svm.py": script(RBF, SNOOP.replace("ROOT", repr(str(root))))}, 80),
        "libraries": (
            {"svm.py": script(RBF, f"import scipy.spatial\n    return pd.DataFrame({RBF[7:]})")},
            90,
        ),
        "empty": ({}, 0),
    }


def unpack(bundle, root):
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(root / "source")
    shutil.copy(root / "source/run_autograder", root)
    for file in ("run_autograder", "source/setup.sh"):
        (root / file).chmod(0o755)
    return root


def submit(root, files, metadata=""):
    for folder in ("submission", "results"):
        shutil.rmtree(root / folder, ignore_errors=True)
        (root / folder).mkdir()
    save(root / "submission", files)
    (root / "submission_metadata.json").write_text(
        metadata and json.dumps(metadata) if metadata != {} else "{}"
    )


def valid_results(root):
    """results.json, held to Gradescope's specification."""

    def refuse(constant):
        raise AssertionError(constant)

    results = json.loads(
        (root / "results/results.json").read_bytes().decode("ascii"), parse_constant=refuse
    )
    formats = "output_format test_output_format test_name_format"
    keys = f"score output tests stdout_visibility extra_data leaderboard {formats}"
    assert set(results) <= set(keys.split())
    assert type(results["score"]) in (int, float)
    assert results["output_format"] == "text"
    for test in results.get("tests", ()):
        assert set(test) <= {
            *["name", "score", "max_score", "output", "status", "visibility", "extra_data"]
        }
        assert test["visibility"] in ("visible", "hidden", "after_due_date", "after_published")
        assert test.get("status", "passed") in ("passed", "failed")
        assert len(test.get("output", "")) < 100_000
    return results
