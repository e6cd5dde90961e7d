"""Damaged and hostile bytes get an answer or a clear refusal, in bounded memory.

FUZZ=100 pytest tests/rough/test_fuzz.py runs a hundred times as many examples.
"""

import contextlib
import io
import json
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.diagnosis import recognise
from autograder.grading.documents import Ungradable, find_documents
from autograder.grading.result import SubmissionResult, dump_result
from autograder.grading.written import find_written_work
from autograder.intake.archives import unpack as unpack_files
from autograder.intake.guards import Refused
from autograder.judging.judge import judge
from autograder.records.questions import Observation, as_plain, parse_observation
from autograder.scoring.requests import load_request
from autograder.settings import Limits
from autograder.values.display import show
from autograder.values.packing import Malformed, pack, unpack
from tests.rough.cases import archive, tar
from tests.support import cell, examples, svm_key

SMALL = Limits(file_mb=1, unpacked_mb=2, members=50)
CODE = "%%time\nimport numpy as np\n@wrap\ndef hinge_loss(y, s):\n    '''doc'''\n    return [K for a in (y, s)]\nK = {1: 2}\n!ls\n"
NOTEBOOK = json.dumps(
    {
        "cells": [
            cell(CODE),
            cell("**Answer (choosing_gamma):** $x$", "markdown"),
            cell(["class OneVsRest:\n", " pass"]),
        ],
        "metadata": {"otter": {}},
    },
    indent=1,
).encode()
TOKENS = [
    b'"',
    b"[",
    b"]",
    b"{",
    b"}",
    b"\\",
    b"\0",
    b"\xff",
    b"\n",
    b"(",
    b"null",
    b"-1",
    b"9" * 30,
    b"PK\3\4",
    b"'''",
    b"\t",
]


@st.composite
def damaged(draw, *originals):
    data = draw(st.sampled_from(originals))
    for _ in range(draw(st.integers(0, 4))):
        at = draw(st.integers(0, len(data)))
        new = draw(st.sampled_from(TOKENS) | st.binary(max_size=4))
        cut = draw(st.sampled_from([0, len(new), 20, 10**6]))
        data = data[:at] + new * draw(st.sampled_from([1, 1, 1, 3000])) + data[at + cut :]
    return data


@contextlib.contextmanager
def within(megabytes):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * 10**6
    finally:
        tracemalloc.stop()


def compressed(method, data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as packed:
        packed.writestr(zipfile.ZipInfo("svm.py"), data, method)
    return buffer.getvalue()


@settings(max_examples=examples(250))
@given(damaged(NOTEBOOK, CODE.encode()))
def test_notebook_recovery(svm, data):
    names = list(svm.key.references)
    with contextlib.suppress(Ungradable):
        found = find_documents({"svm.ipynb": data}, "svm", names, SMALL)
        for document in found.documents:
            code = svm.read(document, found)
            for plan in (code.rescue(names), code.plain()):
                assert load_request(plan, 0, len(plan.statements), set(), svm.engine.key)
        written = find_written_work(svm.key, found.documents, found.files)
        assert dump_result(SubmissionResult("graded", written=written.answers))


ARCHIVES = [
    archive({"a/svm.py": CODE, "b.zip": archive({"c.py": CODE})}),
    tar({"svm.py": CODE, "more.zip": archive({"c.py": CODE})}),
    *(
        compressed(method, CODE)
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
    ),
]


@settings(max_examples=examples(400))
@given(damaged(*ARCHIVES))
def test_archive_reader(data):
    with within(250), contextlib.suppress(Refused):
        files, _ = unpack_files({"hw.zip": data}, SMALL)
        assert sum(map(len, files.values())) <= 2_000_000
        assert not any(".." in name.split("/") for name in files)


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_bomb_that_lies_about_its_size_is_not_inflated(method):
    size = 40_000_000
    bomb = compressed(method, bytes(size)).replace(
        size.to_bytes(4, "little"), (99).to_bytes(4, "little")
    )
    with within(20), contextlib.suppress(Refused):
        assert not any(unpack_files({"hw.zip": bomb}, SMALL)[0].values())


VALUES = [
    np.ones((2, 3)),
    (np.zeros(2), 1.5),
    {"predict": ["a"], 3: {1}},
    pd.DataFrame({"c": [1.0], "d": ["x"]}),
    np.array(["é"]),
    b"x",
]
REPLIES = [pack(as_plain(Observation([value, value]))) for value in VALUES]
TAGS = st.sampled_from(
    [
        "array",
        "matrix",
        "list",
        "tuple",
        "dict",
        "set",
        "table",
        "opaque",
        "bytes",
        "<f8",
        "<U1",
        "|b1",
        "<c16",
        "<u8",
    ]
)
TREES = st.recursive(
    TAGS | st.integers(-1, 3) | st.integers() | st.floats() | st.none() | st.booleans(),
    lambda inner: st.builds(lambda tag, rest: [tag, *rest], TAGS, st.lists(inner, max_size=4)) | st.dictionaries(st.sampled_from(["predict", "decision_function"]), inner),
    max_leaves=12,
)  # fmt: skip
FORGED = TREES.map(
    lambda tree: (
        json.dumps({"values": ["list", tree], "fault": None, "notes": ["list"]}).encode()
        + b"\n"
        + bytes(200)
    )
)


@settings(max_examples=examples(600))
@given(damaged(*REPLIES) | FORGED)
def test_reply_decoder_and_all_that_reads_its_output(data):
    try:
        seen = parse_observation(unpack(data))
    except Malformed:
        return
    assert len(show(seen.values)) < 3000
    for question in svm_key().questions:
        outcome = judge(question.checks[-1], seen)
        assert not outcome.passed
        recognise(question, [seen], [False])


@pytest.mark.parametrize(
    "header",
    [
        '["array","<f8",1000000000,1000000000]',
        '["array","<f8",1000000000000,0]',
        '["array","|O",1]',
        "[" * 100_000,
        "9" * 100_000,
        '["bytes",-1]',
    ],
    ids=range(6),
)
def test_replies_that_claim_too_much(header):
    with within(5), pytest.raises(Malformed):
        unpack(header.encode() + b"\n" + bytes(64))
