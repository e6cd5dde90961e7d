"""A small model-written class for each example, with the points that each student should lose."""

import io
import zipfile

from autograder.authoring.scaffold import EXAMPLES
from autograder.files import tree
from tests.support import edit

MAXIMUM = {"lab": 20, "package": 20, "leaderboard": 10}
"""Without the written questions."""
LAYERS = "hw/layers.py"


def solved(kind, path="master.py", *edits):
    """Return an example's files as a student would hand them in, with edits to one of them."""
    files = {name: data.decode() for name, data in tree(EXAMPLES / kind).items()}
    files[path] = edit(files[path], *edits)
    modules = {name: text for name, text in files.items() if name.startswith("hw/")}
    return {"work.py": files["master.py"], **modules}


def modules_only(files, inside=""):
    return {inside + name: text for name, text in files.items() if name.startswith("hw/")}


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return {"work.zip": data.getvalue()}


LAB_ERRORS = (
    *('table["weight"], table["mpg"]', 'table["mpg"], table["weight"]'),
    *('train[features], train["mpg"]', 'cars[features], cars["mpg"]'),
    *('["A", "D"]', '"a"'),
)
NO_BIAS = solved("package", LAYERS, "X @ W + b", "X @ W")
LOOPS = solved("package", LAYERS, "X @ W + b", "np.array([row @ W + b for row in X])")
FEW_FEATURES = "z, z).reshape(len(z), -1)", "z, z)[:, [0, 1], [0, 1]]"

CLASSES = {
    "lab": {
        "other-calls": ({"work.py": (EXAMPLES / "lab/right/other_calls.py").read_text()}, {}),
        "three-errors": (
            solved("lab", "master.py", *LAB_ERRORS),
            {"plot_weight": 3, "model": 3, "overfitting": 1},
        ),
    },
    "package": {
        "zip-of-modules": (zipped(modules_only(solved("package"), "my work/")), {}),
        "no-bias": (NO_BIAS, {"affine_forward": 2}),
        "no-bias-modules": (modules_only(NO_BIAS), {"affine_forward": 2}),
        "loops": (zipped(LOOPS), {"affine_forward": 2}),
    },
    "leaderboard": {
        "top-tier": (solved("leaderboard"), {}),
        "lower-tier": (solved("leaderboard", "master.py", *FEW_FEATURES), {"fit_and_predict": 6}),
    },
}
