"""Edits that change nothing for a reader change nothing in the score."""

import json
import tempfile
from pathlib import Path

import nbformat
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.authoring.proof.notebooks import execute
from autograder.judging.grader import grade
from tests.rough.cases import archive, tar
from tests.support import HINGE, RBF, cell, examples, lost, notebook

SCRATCH = [
    *("while True:\n    pass", "input()", "exit()", "open('nothing.csv')", "print('oops'", "def f(:\n  x ="),
    *("np = 30", "list = [1]\nrange = 2", "hinge_loss = hinge_loss(y, s)", "%matplotlib inline\n!ls", "np.exp?"),
    *("from sklearn.metrics.pairwise import rbf_kernel", "X = y = w = b = gamma = None", "'''unclosed", ""),
    *("%%bash\necho hi", "for t in range(10**12):\n    train_linear_svm(X, y, 1, 1, 1)", "del rbf_kernel"),
    *("model = OneVsRest(f).fit(X, y)\nmodel.labels_ = 3", "import torch, numpy", "    indented = 1", "await x"),
]  # fmt: skip
BASES = {
    "right": (),
    "known mistake": (HINGE, HINGE.replace("sum", "mean")),
    "raises": (RBF, "return 1 / 0"),
}
PACKINGS = [
    lambda f: f,
    lambda f: {"a.zip": archive(f)},
    lambda f: {"b/c.tgz": tar({"d.zip": archive(f)})},
]


def verdicts(result):
    return {
        question: (answer.scores, answer.mistake) for question, answer in result.questions.items()
    }


@settings(max_examples=examples(40))
@given(
    base=st.sampled_from(list(BASES)),
    scratch=st.lists(st.sampled_from(SCRATCH), max_size=6),
    random=st.randoms(use_true_random=True),
    shuffle=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    pack=st.sampled_from(PACKINGS),
)
def test_harmless_edits_never_change_a_score(
    svm, base, scratch, random, shuffle, encoding, newline, pack
):
    text = notebook(*BASES[base])
    data = json.loads(text)
    if shuffle:
        random.shuffle(data["cells"])
    for source in scratch:
        data["cells"].insert(
            random.randint(0, len(data["cells"])), cell(source.replace("\n", newline))
        )
    edited = json.dumps(data, indent=1).replace("\n", newline).encode(encoding)
    plain = grade(svm, {"svm.ipynb": text.encode()})
    assert verdicts(grade(svm, pack({"work.ipynb": edited}))) == verdicts(plain)


# Each changes the factor that rbf_kernel reads, in one of the ways that notebooks do.
STEPS = [
    *("K = K * 2", "K += 1", "K = 1", "K, other = 3, K", "T['k'] = K", "T.update(k=T['k'] + 1)", "L.append(K)"),
    *("for i in range(2):\n    L.append(i)", "if K > 1:\n    K = 5", "def scale():\n    return K + len(L)", "C.k = 4"),
    *("def scale():\n    return T['k']", "scale = lambda: C.k", "old = scale\nscale = (lambda f: lambda: f() + 1)(old)"),
    *("from math import e as K", "try:\n    K = int('7')\nexcept ValueError:\n    K = 0", "%%time\nK = K + 2", "print(K)"),
]  # fmt: skip
START = (
    "import numpy as np\nK, T, L = 2, {'k': 1}, []\nclass C:\n    k = 1\ndef scale():\n    return K"
)
ANSWER = "def hinge_loss(y, scores):\n    raise ValueError(f'<{scale()} {K} {T} {L} {C.k}>')"


@settings(max_examples=examples(1), database=None)
@given(st.randoms(use_true_random=True))
def test_loading_agrees_with_executing_everything(svm, random):
    """Sixty notebooks go through one real kernel, which is reset between them."""
    notebooks = []
    for _ in range(60):
        steps = random.choices(STEPS, k=random.randint(1, 7))
        steps.insert(random.randint(0, len(steps)), ANSWER)
        notebooks.append([START, *steps])
    probe = "try:\n    hinge_loss(0, 0)\nexcept ValueError as error:\n    print(error)\n%reset -f"
    sources = [source for cells in notebooks for source in (*cells, probe)]
    document = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    with tempfile.TemporaryDirectory() as folder:
        execute(document, Path(folder))
    truths = [
        "".join(o.text for o in c.outputs).strip() for c in document.cells if c.source == probe
    ]
    for cells, truth in zip(notebooks, truths, strict=True):
        text = json.dumps({"cells": list(map(cell, cells)), "nbformat": 4})
        result = grade(svm, {"svm.ipynb": text.encode()})
        assert "hinge_loss" in lost(result)
        assert f"ValueError: {truth}" in result.questions["hinge_loss"].checks[0].detail, cells
