"""Large and deep files cost no more than they must."""

import random
from pathlib import Path

import pytest

from autograder.errors import AutograderError
from autograder.files import zipped
from autograder.intake.archives import unpack
from autograder.intake.guards import MB, Refused, left_out
from autograder.intake.submission import Person, Submission, Upload
from autograder.intake.uploads import read_uploads
from autograder.settings import Limits
from tests import lms

LIMITS = Limits(file_mb=1.1, unpacked_mb=3)
NOISE = random.Random(0).randbytes(int(1.2 * MB))


def read(tmp_path, where, files):
    path = lms.save(tmp_path / where, files)
    uploads = [Upload(n, path, n) for n in files] if path.is_file() else [Upload("work", path)]
    return unpack(read_uploads(Submission((Person("a"),), tuple(uploads)), LIMITS), LIMITS)[0]


@pytest.mark.parametrize("where", ["batch.zip", "folder"])
@pytest.mark.parametrize("packing", ["loose", "small zip", "large zip"])
def test_code_is_read_beside_a_data_file_that_is_too_large(tmp_path, where, packing):
    work = {"data.csv": bytes(len(NOISE)) if packing == "small zip" else NOISE, "svm.py": b"x = 1"}
    files = read(tmp_path, where, work if packing == "loose" else {"hw.zip": zipped(work)})
    prefix = "" if packing == "loose" else "hw.zip/"
    assert (files[f"{prefix}svm.py"], left_out(files)) == (b"x = 1", [f"{prefix}data.csv"])


@pytest.mark.parametrize("name", ["svm.ipynb", "svm.ipynb.txt", "damaged.zip"])
def test_code_that_is_too_large_is_refused(tmp_path, name):
    with pytest.raises(Refused, match=r"limit for one file is 1\.1 MB"):
        read(tmp_path, "folder", {name: NOISE})


def test_a_file_too_many_folders_deep_is_refused(tmp_path):
    deep = {"d/" * 1500 + "svm.py": b"x = 1"}
    for where, files in [
        ("a.zip", deep),
        ("b", {"hw.zip": zipped(deep)}),
        ("c", {"d/" * 101 + "x": b""}),
    ]:
        with pytest.raises(Refused, match="folders deep"):
            read(tmp_path, where, files)


def test_running_out_of_memory_is_an_error_of_that_submission(tmp_path, monkeypatch):
    def fail(path):
        raise MemoryError

    monkeypatch.setattr(Path, "read_bytes", fail)
    with pytest.raises(AutograderError, match="ran out of memory"):
        read(tmp_path, "folder", {"svm.py": b""})
