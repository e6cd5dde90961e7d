"""Each system's download, roster and gradebook for a sample class, and its import rules.

Students are named like "student-a". Everything else about one follows from that name, so files
built in separate calls agree. None of this uses the readers under test.
"""

import csv
import io
import re
import zipfile
import zlib
from datetime import datetime, timedelta, timezone

GRADEBOOKS = ("canvas", "moodle", "blackboard", "brightspace")
SYSTEMS = ("gradescope", *GRADEBOOKS, "nbgrader", "git", "folder")
TIMED = ("gradescope", "blackboard", "brightspace", "nbgrader")
"""Their downloads give a time. Canvas only says whether it was late."""
ON_TIME = datetime(2030, 1, 15, 13, 10, tzinfo=timezone.utc)


def name(student):
    return student.replace("-", " ").title()


def email(student):
    return f"{student}@example.edu"


def number(student):
    return 1_000_000_000 + zlib.crc32(student.encode())


def sid(student):
    return f"00{number(student) + 7}"


def student_id(system, student, assignment="svm"):
    """The id that the student has in grades.csv, if they submitted."""
    first, last = _names(student)
    return {
        "gradescope": email(student),
        "canvas": re.sub(r"\W", "", last + first).lower() + f"_{number(student)}",
        "moodle": f"{name(student)}_{number(student)}",
        "brightspace": f"{name(student)}_{number(student)}-7001",
        "git": f"{assignment}-{student}",
    }.get(system, student)


def _names(student):
    first, _, last = name(student).partition(" ")
    return first, last


def members(system, work, times=None, assignment="svm", zone=timezone.utc, due=None):
    """The download's files by name. `times` are aware; `zone` is the one the LMS shows."""
    found = {}
    metadata = ["---"]
    for count, (student, files) in enumerate(work.items(), 1):
        when = (times or {}).get(student, ON_TIME)
        local, utc = when.astimezone(zone), when.astimezone(timezone.utc)
        id = student_id(system, student, assignment)
        prefix = f"{id}/"
        if system == "gradescope":
            prefix = f"assignment_7001_export/submission_{count}/"
            metadata.append(
                f"submission_{count}:\n  :submitters:\n  - :name: {name(student)}\n"
                f"    :sid: '{sid(student)}'\n    :email: {email(student)}\n"
                f"  :created_at: {utc:%Y-%m-%d %H:%M:%S.%f}000 Z\n  :score: 0.0\n"
                "  :status: processed\n  :results:\n    score: 0.0\n    tests: []\n  :history: []"
            )
        elif system == "canvas":
            late = "_LATE" if due and when > due else ""
            prefix = f"{id.rpartition('_')[0]}{late}_{number(student)}_{50000 + count}_"
        elif system == "moodle":
            prefix = f"{id}_assignsubmission_file/"
        elif system == "blackboard":
            stem = f"{assignment}_{student}_attempt_{local:%Y-%m-%d-%H-%M-%S}"
            prefix = f"{stem}_"
            listed = "".join(
                f"\tOriginal filename: {f}\n\tFilename: {prefix}{f}\n\n" for f in files
            )
            found[f"{stem}.txt"] = (
                f"Name: {name(student)} ({student})\nAssignment: {assignment}\n"
                f"Date Submitted: {local:%A, %B %d, %Y %I:%M:%S %p %Z}\n"
                f"Current Grade: Needs Grading\n\nComments:\nNone.\n\nFiles:\n{listed}"
            ).encode()
        elif system == "brightspace":
            stamp = f"{local:%b} {local.day}, {local.year} {local.hour % 12 or 12}{local:%M %p}"
            prefix = f"{number(student)}-7001 - {name(student)} - {stamp} - "
            found["index.html"] = b"<html></html>"
        elif system == "nbgrader":
            prefix = f"submitted/{student}/{assignment}/"
            found[f"{prefix}timestamp.txt"] = f"{utc:%Y-%m-%d %H:%M:%S.%f} UTC".encode()
        elif system == "git":
            prefix = f"{assignment}-submissions/{id}/"
            found[f"{prefix}.git/HEAD"] = b"ref: refs/heads/main\n"
        found.update({prefix + file: data for file, data in files.items()})
    if system == "gradescope":
        found["assignment_7001_export/submission_metadata.yml"] = "\n".join(metadata).encode()
    return found


def save(path, files):
    """Write files by name into a zip, if the path ends in .zip, or else into a folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            for member, data in files.items():
                archive.writestr(member, data)
        return path
    for member, data in files.items():
        (path / member).parent.mkdir(parents=True, exist_ok=True)
        if not member.endswith("/"):
            (path / member).write_bytes(data)
        else:
            (path / member).mkdir(exist_ok=True)
    return path


def download(system, path, work, times=None, assignment="svm", zone=timezone.utc, due=None):
    """`work` is {student: {file name: bytes}}."""
    return save(path, members(system, work, times, assignment, zone, due))


def roster(system, path, students):
    """The class list as the system exports it, with whoever else it lists."""
    if system in GRADEBOOKS:
        return template(system, path, students)
    rows = [["First Name", "Last Name", "SID", "Email", "Role"]]
    rows += [[*_names(s), sid(s), email(s), "Student"] for s in students]
    return _write(path, [*rows, ["Staff", "A", "", "staff-a@example.edu", "TA"]])


def template(system, path, students, assignment="svm", points=10, cells=None):
    """The LMS's gradebook. `cells` is what the assignment's column already holds, by student."""
    cell = {student: (cells or {}).get(student, "") for student in students}
    if system == "canvas":
        identity = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
        rows = [
            [*identity, "Quiz 1 (7000)", f"{assignment} (7001)", "Current Score"],
            ["", "", "", "", "", "", "Manual Posting", ""],
            ["    Points Possible", "", "", "", "", "5.00", f"{points:.2f}", "(read only)"],
        ]
        for s in students:
            who = [", ".join(_names(s)[::-1]), number(s), sid(s), s, "Section 1"]
            rows.append([*who, "4.50", cell[s], "90.00"])
        return _write(path, [*rows, ["Student, Test", 99, "", "0f3a", "Section 1", "", "", ""]])
    if system == "moodle":
        header = (
            "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
            "Last modified (submission),Last modified (grade),Feedback comments"
        )
        rows = [header.split(",")]
        for s in students:
            who = [f"Participant {number(s)}", name(s), email(s), "Submitted for grading"]
            when = "Tuesday, January 15, 2030, 1:10 PM"
            rows.append([*who, cell[s], f"{points:.2f}", "Yes", when, "-", ""])
        return _write(path, rows, "utf-8-sig")
    if system == "blackboard":
        identity = ["Last Name", "First Name", "Username", "Student ID", "Availability"]
        columns = ["Quiz 1 [Total Pts: 5 Score] |9000"]
        rows = [[*identity, *columns, f"{assignment} [Total Pts: {points:g} Score] |9001"]]
        for s in students:
            rows.append([*_names(s)[::-1], s, sid(s), "Yes", "4.50", cell[s] or "Needs Grading"])
        return _write(path, rows, "utf-16", delimiter="\t", quoting=csv.QUOTE_ALL)
    assert system == "brightspace"
    columns = ["Quiz 1 Points Grade <Numeric MaxPoints:5>"]
    columns.append(f"{assignment} Points Grade <Numeric MaxPoints:{points:g} Weight:20>")
    rows = [["OrgDefinedId", "Username", "Last Name", "First Name", *columns]]
    rows[0].append("End-of-Line Indicator")
    rows += [[f"#{sid(s)}", f"#{s}", *_names(s)[::-1], "4.5", cell[s], "#"] for s in students]
    return _write(path, rows, "utf-8-sig")


WORKSHEETS = {
    "german": ("Teilnehmer/in", "Ja", 'ID,"Vollständiger Name",E-Mail-Adresse,Status,Bewertung,Bestwertung,"Bewertung kann geändert werden"'),
    "french": ("Participant ", "Oui", 'Identifiant,"Nom complet","Adresse de courriel",Statut,Note,"Note maximale","La note peut être modifiée"'),
    "italian": ("Partecipante ", "Sì", 'Identificativo,Nome,"Indirizzo email",Stato,Valutazione,"Valutazione massima","La valutazione può essere cambiata"'),
    "japanese": ("参加者", "Yes", "ID,フルネーム,メールアドレス,ステータス,評点,最大評点,評点は変更可能です"),
}  # fmt: skip
"""The word for a participant, the word for yes, and the header."""


def worksheet(language, path, students):
    """Moodle's grading worksheet, as a teacher who uses another language downloads it."""
    word, yes, header = WORKSHEETS[language]
    rows = [f'"{word}{number(s)}","{name(s)}",{email(s)},OK,,"10,00",{yes}' for s in students]
    path.write_text("\n".join([header, *rows, ""]), encoding="utf-8")
    return path


def _write(path, rows, encoding="utf-8", **dialect):
    with open(path, "w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def read(path):
    data = path.read_bytes()
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    separator = max(",;\t", key=text.partition("\n")[0].count)
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def imported(system, path, students, template=None, assignment="svm"):
    """{student: score} as the system would import the file, asserting that it follows the rules.

    Given the template, also asserts that importing the file could undo nothing else.
    """
    header, *rows = read(path)
    assert all(len(row) == len(header) for row in rows)
    records = [dict(zip(header, row)) for row in rows]
    title = re.escape(assignment)
    if system == "canvas":
        identity = r"Student,ID,((SIS User ID,)?SIS Login ID,)?Section,"
        assert re.match(identity, ",".join(header))
        pattern = rf"{title}( \(\d+\))?"
        keys = {"ID": lambda s: str(number(s)), "SIS User ID": sid, "SIS Login ID": str}
    elif system == "moodle":
        assert {"Identifier", "Grade", "Last modified (grade)"} <= set(header)
        pattern, keys = "Grade", {"Identifier": lambda s: f"Participant {number(s)}"}
    elif system == "blackboard":
        pattern, keys = rf"{title} .*\|\d+", {"Username": str}
    else:
        assert header[-1] == "End-of-Line Indicator" and all(row[-1] == "#" for row in rows)
        pattern, keys = rf"{title} Points Grade( <.*>)?", {"OrgDefinedId": sid, "Username": str}
    (column,) = (text for text in header if re.fullmatch(pattern, text))
    known = {(key, of(student)): student for key, of in keys.items() for student in students}
    if system != "moodle":  # which skips blank grades, and rows that have changed since
        assert not any(re.search("Quiz|Current Score|Availability", text) for text in header)
    before = read(template) if template and system == "moodle" else None
    assert before is None or (before[0] == header and len(before) == len(rows) + 1)
    scores = {}
    for line, record in enumerate(records, 1):
        ids = ((key, record.get(key, "").lstrip("#")) for key in keys)
        student = next((known[id] for id in ids if id in known), None)
        if before:
            changed = {text for text, old in zip(header, before[line]) if record[text] != old}
            assert changed <= ({column, "Feedback comments"} if student else set())
        else:
            assert student and record[column], "a row that matches nobody, or erases a grade"
        if student and record[column] == "EX":
            assert system == "canvas"
            scores[student] = "EX"
        if student and re.fullmatch(r"\d+([.,]\d+)?", record[column]):
            assert student not in scores
            scores[student] = float(record[column].replace(",", "."))
            assert scores[student] <= float(record.get("Maximum Grade", "inf"))
    return scores


def late(**amount):
    """A time after ON_TIME, as in late(hours=3)."""
    return ON_TIME + timedelta(**amount)
