"""What the zip installs on Gradescope, and what stops `bundle`."""

import re
import zipfile
from importlib.metadata import version

import pytest

from autograder.authoring.bundle import PUBLIC_SEED
from autograder.authoring.gradescope_libraries import library_files
from autograder.course.lock import Lock
from autograder.files import zipped
from tests.support import TINY_CHECKS, change, cli, save

LOCK = "version: 1\npython: 3.12\nlibraries:\n  numpy: {}\n"


def member(course, name):
    with zipfile.ZipFile(course / "dist/tiny-gradescope.zip") as archive:
        return archive.read(name).decode()


def test_the_libraries_of_the_assignment_and_of_its_judges_are_installed(course):
    judged = TINY_CHECKS.replace("trials=3", "trials=3, judge=near").replace(
        "for id in",
        "def near(got, expected, x):\n    import openpyxl\n"
        "    return None if np.allclose(got, expected) else 'No.'\n\nfor id in",
    )
    save(course, {"solutions/tiny/checks.py": "import numpy as np\n" + judged})
    change(course / "grading_config.yaml", "[numpy]", "[numpy, sklearn]")
    cli(course, "bundle", "tiny")
    wanted = "numpy", "scikit-learn", "scipy", "openpyxl"
    pins = {f"{name}=={version(name)}" for name in wanted}
    assert pins <= set(member(course, "requirements.txt").split())
    assert f"joblib=={version('joblib')}" in member(course, "preferred.txt").split()


@pytest.fixture
def index(tmp_path, monkeypatch):
    """A package index in a folder, with empty libraries that are published for Python 3.12."""
    folder = tmp_path / "index"
    for pin in library_files(Lock("3.12", {"numpy": "1.26.4"}))["requirements.txt"].split():
        name, number = pin.split("==")
        stem = f"{name.replace('-', '_')}-{number}"
        wheel = f"{stem}-cp312-cp312-manylinux2014_x86_64.whl"
        about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {number}\n".encode()
        save(folder, {wheel: zipped({f"{stem}.dist-info/METADATA": about})})
    config = save(tmp_path, {"uv.toml": f"no-index = true\nfind-links = ['{folder}']"}) / "uv.toml"
    monkeypatch.setenv("UV_CONFIG_FILE", str(config))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("UV_OFFLINE", raising=False)


def test_the_image_follows_the_lock_if_that_can_be_installed(course, index):
    for text in (LOCK.format("1.26.99"), LOCK.format("1.26.4").replace("3.12", "3.13")):
        save(course, {"solutions/tiny/lock.yaml": text})
        said = " ".join(cli(course, "bundle", "tiny", status=1).split())
        assert "could not install these versions" in said and not (course / "dist").exists()
    assert "No package index was asked" in cli(course, "bundle", "tiny", "--offline")

    save(course, {"solutions/tiny/lock.yaml": LOCK.format("1.26.4")})
    said = cli(course, "bundle", "tiny")
    assert "is locked to" in said and "No package index" not in said
    assert "numpy==1.26.4" in member(course, "requirements.txt").split()
    assert '"$home" 3.12\n' in member(course, "setup.sh")


def test_the_published_seed_is_refused(course):
    config = course / "grading_config.yaml"
    change(config, "a secret for tests", PUBLIC_SEED)
    said = cli(course, "bundle", "tiny", status=1)
    assert not (course / "dist").exists()
    change(config, f"seed: {PUBLIC_SEED}", re.search("`(seed: .*?)`", said)[1])
    cli(course, "bundle", "tiny")
