import zipfile
from datetime import datetime, timezone
from zoneinfo import ZoneInfo

import pytest

from autograder.errors import AutograderError
from autograder.lms.downloads import find_submissions
from tests import lms

ZONE = ZoneInfo("America/New_York")
WORK = {"student-a": {"svm.py": b"a"}, "student-b": {"svm.ipynb": b"b", "notes.pdf": b"%"}}


def found(tmp_path, names, where="batch.zip", **options):
    files = names if isinstance(names, dict) else dict.fromkeys(names, b"")
    return find_submissions(lms.save(tmp_path / where, files), "svm", **{"zone": ZONE, **options})


def listing(download):
    return {s.people[0].id: [u.name for u in s.uploads] for s in download.submissions}


def contents(submission):
    for upload in submission.uploads:
        if upload.member:
            with zipfile.ZipFile(upload.path) as archive:
                yield upload.name, archive.read(upload.member)
        elif upload.path.is_dir():
            yield from ((p.name, p.read_bytes()) for p in upload.path.iterdir() if p.is_file())
        else:
            yield upload.name, upload.path.read_bytes()


@pytest.mark.parametrize("wrapper", ["", "Downloads/week 1/"])
@pytest.mark.parametrize("where", ["batch.zip", "batch"])
@pytest.mark.parametrize("system", lms.SYSTEMS)
def test_every_system_is_recognised(tmp_path, system, where, wrapper):
    files = {wrapper + n: data for n, data in lms.members(system, WORK, zone=ZONE).items()}
    download = found(tmp_path, {**files, ".DS_Store": b"", "__MACOSX/._x.py": b""}, where)
    assert download.system == system
    assert len(download.submissions) == 2
    for submission, (student, work) in zip(download.submissions, WORK.items()):
        assert submission.people[0].id == lms.student_id(system, student)
        assert {n: data for n, data in contents(submission) if n != "timestamp.txt"} == work
        assert submission.submitted == (lms.ON_TIME if system in lms.TIMED else None)
        assert not submission.doubts


@pytest.mark.parametrize("system", [s for s in lms.SYSTEMS if s not in ("git", "folder")])
def test_a_class_of_one_is_still_that_systems_download(tmp_path, system):
    assert found(tmp_path, lms.members(system, {"student-a": {"svm.py": b""}})).system == system


@pytest.mark.parametrize("system", ["blackboard", "brightspace"])
def test_times_without_a_zone_are_not_guessed(tmp_path, system):
    download = found(tmp_path, lms.members(system, WORK), zone=None)
    assert [s.submitted for s in download.submissions] == [None, None]
    assert len(download.notices) == 1 and "time zone" in download.notices[0]


@pytest.mark.parametrize("system", ["blackboard", "brightspace"])
def test_the_latest_attempt_comes_with_the_earlier_ones(tmp_path, system):
    later = {"student-a": {"svm.py": b"new"}, "student-b": {"notes.pdf": b""}}
    files = lms.members(system, later, dict.fromkeys(later, lms.late(hours=9)))
    a, b = found(tmp_path, {**files, **lms.members(system, WORK)}, zone=timezone.utc).submissions
    assert (dict(contents(a)), a.submitted) == ({"svm.py": b"new"}, lms.late(hours=9))
    assert [dict(contents(attempt)) for attempt in b.earlier] == [WORK["student-b"]]


def test_plain_entries(tmp_path):
    names = ["student-a.py", "student-a.ipynb", "student-a/x.py", "student-b.pdf", "student-c/"]
    names += [".hidden.py", "out/grading.json", "student.d.zip"]
    download = found(tmp_path, names, "batch")
    assert listing(download) == {
        "student-a": ["student-a", "student-a.ipynb", "student-a.py"],
        "student-b": ["student-b.pdf"],
        "student-c": ["student-c"],
        "student.d": ["student.d.zip"],
    }
    assert "out/" in download.notices[0]


def test_a_link_is_listed_but_not_entered(tmp_path):
    outside = lms.save(tmp_path / "outside", {"x.py": b"", "y.py": b""})
    (tmp_path / "batch").mkdir()
    (tmp_path / "batch/student-a").symlink_to(outside)
    assert listing(find_submissions(tmp_path / "batch", "svm")) == {"student-a": ["student-a"]}


@pytest.mark.parametrize(
    "names",
    [
        ["__zip_filename__", "a.ipynb", "b.py"],
        ["work.ipynb", "report.pdf"],
        ["project/svm.py", "project/helpers.py"],
        ["svm (1).ipynb", "tests/hinge_loss.py"],
        [],
    ],
)
def test_one_students_zip(tmp_path, names):
    download = found(tmp_path, names, "student-a.zip")
    assert (download.system, listing(download)) == ("single", {"student-a": ["student-a.zip"]})


def test_one_students_folder(tmp_path):
    names = ["student-a/svm.py", "student-a/helpers.py"]
    assert list(listing(found(tmp_path, names, "batch"))) == ["student-a"]
    assert list(listing(find_submissions(tmp_path / "batch", "svm", single=True))) == ["batch"]
    assert "--single" in find_submissions(tmp_path / "batch/student-a", "svm").notices[0]


@pytest.mark.parametrize(
    "names",
    [
        ["a_2030_11_15_svm.py", "b_2030_11_16_svm.py"],
        ["a_101_1_svm.py", "b_101_1_svm.py"],
        ["a_1001_50001_svm.py", "student-b.py", "student-c.py"],
    ],
)
def test_plain_names_that_resemble_canvas(tmp_path, names):
    download = found(tmp_path, names)
    assert (download.system, len(download.submissions)) == ("folder", len(names))


def test_canvas_shapes(tmp_path):
    names = ["astudent_LATE_1001_50001_1002_50003_svm.py", "team_1_1003_50004_svm-1.py"]
    names += ["anon_a1B2c_50005_svm.py", "dstudent_1004_text.html", "student-e.py", "notes.txt"]
    download = found(tmp_path, names)
    assert listing(download) == {
        "anon_a1B2c": ["svm.py"],
        "astudent_1001": ["1002_50003_svm.py"],
        "dstudent_1004": ["text.html"],
        "student-e": ["student-e.py"],
        "team_1_1003": ["svm-1.py"],
    }
    assert [s.people[0].id for s in download.submissions if s.marked_late] == ["astudent_1001"]
    assert download.submissions[3].doubts and "notes.txt" in download.notices[0]


def test_moodle_shapes(tmp_path):
    names = ["Student A_501_assignsubmission_file_/svm.py"]
    names += ["Student A_501_assignsubmission_onlinetext/text.html"]
    names += ["Student C_503_assignsubmission_file/grading.json"]
    names += ["Participant_502_assignsubmission_file_my_svm.py"]
    assert listing(found(tmp_path, names)) == {
        "Participant_502": ["my_svm.py"],
        "Student A_501": ["svm.py", "text.html"],
        "Student C_503": ["grading.json"],
    }


def test_blackboard_underscores_and_renamed_files(tmp_path):
    stem = "HW_1_student_a_attempt_2030-01-15-21-04-05"
    receipt = "Name: Student A (student_a)\r\n\r\nComments:\r\nName: Student B (a)\r\nFiles:\r\n"
    receipt += f"\tOriginal filename: my svm.py\r\n\tFilename: {stem}_my20svm.py\r\n"
    files = {f"{stem}.txt": receipt.encode(), f"{stem}_my20svm.py": b""}
    files["HW_1_student_b_attempt_2030-01-15-21-04-05_svm.py"] = b""
    assert listing(found(tmp_path, files)) == {"student_a": ["my svm.py"], "student_b": ["svm.py"]}


def test_blackboard_in_another_language(tmp_path):
    download = found(tmp_path, ["HW1_student-a_intento_2030-01-15-21-04-05_svm.py"])
    assert (download.system, listing(download)) == ("blackboard", {"student-a": ["svm.py"]})


def test_brightspace_folders_and_unreadable_times(tmp_path):
    names = ["1-7 - 0001 Student A - Jan 15, 2030 1205 AM/svm.py"]
    names += ["2-7 - Student B - 15 tammikuu 2030 2105 - svm - final.py"]
    names += ["3-7 - Student C - 01-02-2030 2105 - svm.py"]
    names += ["4-7 - Student D - 15 marraskuu 2030 2105 - svm.py"]  # November, not March
    download = found(tmp_path, names)
    a, b, c, d = download.submissions
    assert (a.people[0].sid, a.people[0].name) == ("0001", "Student A")
    assert a.submitted == datetime(2030, 1, 15, 0, 5, tzinfo=ZONE)
    assert (b.submitted, c.submitted, b.uploads[0].name) == (None, None, "svm - final.py")
    assert d.submitted is None and ["not understood" in n for n in download.notices] == [True] * 3


@pytest.mark.parametrize(
    "rest",
    [
        "- Feb 15, 2030 905 PM - ",
        "- Feb 15, 2030 905 PM/",
        " - Feb 15, 2030 905 PM- ",
        " - February 15, 2030 9_05\u202fPM - ",
        " - 15 February, 2030 9.05 p.m. - ",
        " - 15 févr. 2030 21 h 05 - ",
        " - 15 de febrero de 2030 2105 - ",
        " - 15. Februar 2030 2105 - ",
        " - 2030-02-15 2105 - ",
        " - 15_02_2030 21_05 - ",
    ],
)
def test_brightspace_name_forms(tmp_path, rest):
    (submission,) = found(tmp_path, [f"1-7 - Student A-B{rest}svm.py"]).submissions
    assert (submission.people[0].name, submission.uploads[0].name) == ("Student A-B", "svm.py")
    assert submission.submitted == datetime(2030, 2, 15, 21, 5, tzinfo=ZONE)


METADATA = """---
submission_1:
  :submitters:
  - :name: !binary |-
      U3R1ZGVudCDDhA==
    :sid: 0010
    :email: Student-A@example.edu
  - :name: Student B
    :sid:
    :email: student-b@example.edu
  :created_at: 2030-01-15 13:10:00.000000000 Z
  :results:
    output: 'cut

'
  :history:
  - :created_at: 2030-02-01 09:00:00.000000000 Z
...
submission_2:
  :submitters:
  - :email: student-c@example.edu
  :created_at: 2030-01-15 13:10:00.000000000 Z
"""


def test_gradescope_groups_and_oddities(tmp_path):
    files = dict.fromkeys(["submission_1/svm.py", "submission_3/svm.py"], b"")
    download = found(tmp_path, {**files, "submission_metadata.yml": METADATA.encode()})
    group, absent, unlisted = download.submissions
    assert [(p.id, p.name, p.sid) for p in group.people] == [
        ("student-a@example.edu", "Student Ä", "0010"),
        ("student-b@example.edu", "Student B", ""),
    ]
    assert group.submitted == lms.ON_TIME
    assert "missing" in absent.doubts[0].reason and "not listed" in unlisted.doubts[0].reason
    with pytest.raises(AutograderError, match=r"submission_metadata\.yml cannot be read"):
        found(tmp_path, {**files, "submission_metadata.yml": b"a: ["})


@pytest.mark.parametrize(
    ("results", "flagged"),
    [
        ("  :results:\n    extra_data:\n      status: over_limit\n    tests: []\n", True),
        ("  :results: {extra_data: {status: over_limit}}\n", True),
        ("  :results:\n    output: 'status: over_limit'\n", False),
        ("  :history:\n  - :results:\n      extra_data:\n        status: over_limit\n", False),
    ],
)
def test_an_attempt_over_gradescopes_limit_is_flagged(tmp_path, results, flagged):
    metadata = METADATA[METADATA.index("submission_2") :] + "  :score: 3.0\n" + results
    files = {"submission_2/svm.py": b"", "submission_metadata.yml": metadata.encode()}
    (submission,) = found(tmp_path, files).submissions
    assert [
        "over the limit, and let an earlier attempt's 3.0" in d.reason for d in submission.doubts
    ] == [True] * flagged


def test_nbgrader_course_folder(tmp_path):
    files = {"source/svm/svm.ipynb": b"", "submitted/student-b/density/density.py": b""}
    files |= {f"submitted/student-a/{name}/timestamp.txt": b"soon" for name in ("svm", "density")}
    download = found(tmp_path, files, "course")
    (submission,) = download.submissions
    assert submission.uploads[0].path.name == "svm" and submission.submitted is None
    assert "timestamp" in download.notices[0] and "student-b" in download.notices[1]
    with pytest.raises(AutograderError, match="density, svm"):
        find_submissions(tmp_path / "course", "trees")


def test_bad_paths_name_the_cause(tmp_path):
    (tmp_path / "cut.zip").write_bytes(b"PK\x03\x04")
    (tmp_path / "empty").mkdir()
    for name, cause in [("cut.zip", "complete zip"), ("empty", "no submissions"), ("x", "no such")]:
        with pytest.raises(AutograderError, match=cause):
            find_submissions(tmp_path / name, "svm")


def test_a_large_class_is_listed_whole(tmp_path):
    work = {f"student-{i}": {"svm.py": b""} for i in range(5000)}
    path = lms.download("canvas", tmp_path / "batch.zip", work)
    assert len(find_submissions(path, "svm").submissions) == 5000
