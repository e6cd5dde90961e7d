import pytest

from autograder.errors import AutograderError
from autograder.gradebook.identity import PersonIndex
from autograder.intake.submission import Download, Person, RosterRow, Submission
from autograder.lms.common.matching import match
from autograder.lms.downloads import find_submissions
from autograder.lms.roster import read_roster
from autograder.lms.systems import system_named
from tests import lms

UNLISTED = ("This student is not on the roster.",)
CLASS = ["student-a", "student-b", "student-c"]


def roster(tmp_path, text):
    (path := tmp_path / "roster.csv").write_text(text, encoding="utf-8")
    return read_roster(path)


def students_of(download, listed):
    """Each student's person, submission and reasons for doubt."""
    students = match(download, listed, system_named(download.system)).students
    return [(s.person, s.submission, tuple(d.reason for d in s.doubts)) for s in students]


def matched(listed, *people, system="folder"):
    return students_of(Download(system, tuple(Submission((p,), ()) for p in people)), listed)


def is_ambiguous(reasons):
    return reasons[0].startswith(("This could be the work of", "Several submissions match"))


@pytest.mark.parametrize("own_roster", [True, False])
@pytest.mark.parametrize("system", lms.SYSTEMS)
def test_each_download_matches_a_roster(tmp_path, system, own_roster):
    work = {s: {"svm.py": b""} for s in ("student-a", "student-b", "student-x")}
    download = find_submissions(lms.download(system, tmp_path / "batch.zip", work), "svm")
    listed = read_roster(lms.roster(system if own_roster else "folder", tmp_path / "r.csv", CLASS))
    assert [person.name for person in listed] == ["Student A", "Student B", "Student C"]
    matching = match(download, listed, system_named(system))
    a, b, x, c = students_of(download, listed)
    assert (a[0].id, a[0].name, a[2]) == (lms.student_id(system, "student-a"), "Student A", ())
    assert (b[0].name, x[2]) == ("Student B", UNLISTED)
    assert (c[0].name, c[1]) == ("Student C", None) and x[0].id in c[2][0]
    assert c[0].id in matching.notices[0] and x[0].id in matching.notices[1]


@pytest.mark.parametrize("language", lms.WORKSHEETS)
def test_a_worksheet_in_any_language_is_a_roster(tmp_path, language):
    work = {s: {"svm.py": b""} for s in CLASS[:2]}
    download = find_submissions(lms.download("moodle", tmp_path / "batch.zip", work), "svm")
    listed = read_roster(lms.worksheet(language, tmp_path / "r.csv", CLASS))
    found = [(p.name, p.email, bool(s), flags) for p, s, flags in students_of(download, listed)]
    assert found == [(lms.name(s), lms.email(s), s in work, ()) for s in CLASS]


def test_blind_marking_in_another_language(tmp_path):
    files = {f"Teilnehmerin_{n}_assignsubmission_file/svm.py": b"" for n in (501, 502)}
    download = find_submissions(lms.save(tmp_path / "batch.zip", files), "svm")
    rows = "".join(f'Teilnehmer/in{n},Abgegeben,,"10,00"\n' for n in (501, 502))
    listed = roster(tmp_path, "ID,Status,Bewertung,Bestwertung\n" + rows)
    assert [flags for _, _, flags in students_of(download, listed)] == [(), ()]


@pytest.mark.parametrize(
    "header",
    ["Vorname,Nachname,Matrikelnummer", "Prénom,Nom,Numéro d'identification", "Nombre,Apellido(s),Número de ID"],
)  # fmt: skip
def test_headings_in_other_languages(tmp_path, header):
    assert roster(tmp_path, f"{header}\nStudent,A,s01\n") == [
        RosterRow("s01", "Student A", sid="s01")
    ]


@pytest.mark.parametrize(
    "name", ["छात्र", "นักเรียน", "طَالِب", "دانش\u200cجو", "e\u0301le\u0300ve", "学生"]
)
def test_canvas_names_in_any_script(tmp_path, name):
    files = {f"{name}_1003_50003_svm.py": b"", f"{name}_2_LATE_1004_50004_svm.py": b""}
    download = find_submissions(lms.save(tmp_path / "batch.zip", files), "svm")
    assert [s.people[0].lms_id for s in download.submissions] == ["1003", "1004"]
    listed = roster(tmp_path, f"Student,ID,SIS Login ID,Section\n{name},1003,student-a,1\n")
    person, _, flags = students_of(download, listed)[0]
    assert (person.username, flags) == ("student-a", ())


def test_a_roster_that_matches_nobody_says_so(tmp_path):
    download = Download("folder", (Submission((Person("x"),), ()), Submission((Person("y"),), ())))
    assert (
        "No submission matches"
        in match(download, roster(tmp_path, "SID\n1\n2\n"), system_named("folder")).notices[-1]
    )


def test_an_id_with_control_characters_is_found_as_the_sheets_spell_it():
    person = Person("student\x1b[31m-a")
    assert PersonIndex([person]).find(r"student\x1b[31m-a") == [person]


@pytest.mark.parametrize("more", [("", "", ""), (",SID", ",01", ",02")])
def test_namesakes_are_never_guessed(tmp_path, more):
    listed = roster(tmp_path, "Name{}\nStudent A{}\nStudent A{}\n".format(*more))
    (person, _, flags), *others = matched(listed, Person("Student A"))
    assert is_ambiguous(flags) and person == Person("Student A")
    assert len({person.id, *(p.id for p, _, _ in others)}) == 3
    assert [flags for _, _, flags in others] == [
        ("This student has no submission, but may have handed in Student A.",)
    ] * 2


def test_conflicting_evidence_is_ambiguous(tmp_path):
    listed = roster(tmp_path, "Email,SID\na@example.edu,01\nb@example.edu,02\n")
    assert is_ambiguous(matched(listed, Person("a", email="a@example.edu", sid="02"))[0][2])
    first, second, *_ = matched(listed, Person("a"), Person("1"))
    assert is_ambiguous(first[2]) and is_ambiguous(second[2])


def test_a_namesake_with_another_number_is_someone_else(tmp_path):
    listed = roster(tmp_path, "Name,SID\nStudent A,01\n")
    assert matched(listed, Person("x", "Student A", sid="02"))[0][2] == UNLISTED


def test_moodle_numbers_are_checked_against_names(tmp_path):
    listed = roster(tmp_path, "Identifier,Full name\nParticipant 5,Student A\n")
    team, student = Person("t", "Team 1", lms_id="5"), Person("a", "Student A", lms_id="9")
    assert matched(listed, team, system="moodle")[0][2] == UNLISTED
    assert matched(listed, student, system="moodle") == [(student, Submission((student,), ()), ())]


def test_group_members_each_get_a_row():
    group = Submission((Person("student-a"), Person("student-b")), ())
    students = students_of(Download("gradescope", (group,)), None)
    assert [(p.id, s) for p, s, _ in students] == [("student-a", group), ("student-b", group)]


def test_footers_and_repeats_are_not_students(tmp_path):
    listed = roster(tmp_path, "Name,SID\nStudent A,01\nStudent A,01\nTotal,\n---,\n")
    assert listed == [RosterRow("01", "Student A", sid="01")]


def test_index():
    a = Person("x", "Student Ä", "student-a@example.edu", "0042", "sa")
    b, c = Person("y", "Student B", sid="43"), Person("z", "Student B", lms_id="43")
    index = PersonIndex([a, b, c])
    for text in ("x", "STUDENT-A@example.edu", "0042", "42", "42.0", " sa ", "A, Student"):
        assert index.find(text) == [a]
    assert index.find("Student B") == index.find("43") == [b, c]
    assert index.find("") == index.find("Student") == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Name,SID\nStudent A,1.23E+11\n", "line 2.*rounded"),
        ("Name,SID\nA, Student,01\n", "line 2.*more cells"),
        ("Name,Role\nStaff A,Instructor\n", "no students"),
        ("", "no students"),
    ],
)
def test_bad_rosters(tmp_path, text, cause):
    with pytest.raises(AutograderError, match=cause):
        roster(tmp_path, text)
