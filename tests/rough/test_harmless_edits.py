"""Edits that change nothing for a reader change nothing in the score."""

import dataclasses
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.grading.grader import KeyGrader, grade
from tests.rough.cases import archive, tar
from tests.support import HINGE, RBF, cell, examples, notebook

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


@pytest.fixture(scope="module")
def hasty(svm):
    """The svm grader, with less patience for an endless scratch cell."""
    limits = dataclasses.replace(svm.key.settings.limits, load_seconds=0.25)
    key = dataclasses.replace(
        svm.key, settings=dataclasses.replace(svm.key.settings, limits=limits)
    )
    return KeyGrader(key, sandbox=svm.sandbox)


@pytest.fixture(scope="module")
def unedited(hasty):
    texts = {base: notebook(*edits).encode() for base, edits in BASES.items()}
    return {base: verdicts(grade(hasty, {"svm.ipynb": text})) for base, text in texts.items()}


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
    hasty, unedited, base, scratch, random, shuffle, encoding, newline, pack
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
    assert verdicts(grade(hasty, pack({"work.ipynb": edited}))) == unedited[base]
