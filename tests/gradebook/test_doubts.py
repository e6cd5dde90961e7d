"""What holds a grade, and how staff settle it."""

import re
from dataclasses import replace
from datetime import timedelta

import pytest

from autograder.batch.outputs import refresh_outputs
from autograder.gradebook.decisions import DecisionTarget
from autograder.gradebook.evidence import evidence
from autograder.gradebook.finality import HEADINGS, why_not_final
from autograder.gradebook.late import Lateness
from autograder.gradebook.settling import doubt_groups, settle
from autograder.gradebook.store import EditConflict
from autograder.gradebook.student import Student
from autograder.grading.result import grader_error
from autograder.intake.submission import Person
from autograder.records.doubts import Alternative, Cause, Doubt
from tests.gradebook.stores import NOON, A, B, give, hand_in, set_points, waiting, work
from tests.support import cli, results

F, TOTAL = (DecisionTarget("override", "student-a", subject) for subject in ("f", "total"))


def doubtful(cause, student="student-a", **details):
    """A student who fails f, with one doubt of this cause."""
    found = work(student, **details)
    if cause is Cause.LATENESS:
        return replace(found, late=Lateness(flag="Marked late."))
    if cause in (Cause.IDENTITY, Cause.NOT_SUBMITTED):
        return replace(found, doubts=(Doubt(cause, "From the download."),))
    answer = found.result.questions["f"]
    if cause is Cause.UNSURE:
        answer.checks[0] = replace(
            answer.checks[0], unsure="Other units.", group=details.get("f", "0")
        )
    else:
        other = (
            Alternative("the other guess", {"f": (1.0,)}) if cause is Cause.TWO_GUESSES else None
        )
        answer.doubts.append(
            Doubt(cause, "It lost points.", "f", {"Line": "import x"}, alternative=other)
        )
    return found


def final(folder, position=0, auto_only=False):
    book = folder.gradebook()
    grade = book.grades[position]
    total = grade.automatic if auto_only else grade.total
    return None if why_not_final(grade, book, auto_only) else total


def choose(store, choice, number=None):
    """Settle the first group, and return its members."""
    members = doubt_groups(store)[0].members
    settle(store, [member.key for member in members], choice, "marker-b", number)
    return members


def test_every_cause_has_a_heading():
    assert HEADINGS.keys() == set(Cause)


def test_an_unmarked_answer_is_the_only_doubt_of_clean_work(folder, store):
    assert (final(folder), final(folder, auto_only=True)) == (None, 4)
    assert folder.gradebook().grades[0].flags == ()
    store.decisions.save({A: 0, B: 0}, "marker-a", 2)
    assert (final(folder), doubt_groups(store)) == (6, [])


@pytest.mark.parametrize(
    ("cause", "choice", "number", "total"),
    [
        (Cause.TIMEOUT, "keep", None, 6),
        (Cause.REFUSAL, "accept", None, 10),
        (Cause.RULE, "part", 0.25, 7),
        (Cause.TWO_GUESSES, "other", None, 10),
        (Cause.UNSURE, "part", 0.5, 8),
        (Cause.UNSURE, "reject", None, 6),
        (Cause.LATENESS, "keep", None, 6),
        (Cause.LATENESS, "late", 2, 4.8),
        (Cause.IDENTITY, "keep", None, 6),
        (Cause.NOT_SUBMITTED, "reject", None, 0),
    ],
)
def test_a_choice_makes_the_grade_final_until_it_is_undone(
    folder, store, cause, choice, number, total
):
    hand_in(store, doubtful(cause))
    give(store, A, 2)
    assert (final(folder), final(folder, auto_only=True)) == (None, None)
    (member,) = choose(store, choice, number)
    hand_in(store, doubtful(cause))  # graded again
    assert final(folder) == total
    with pytest.raises(EditConflict):
        settle(store, [member.key], choice, "marker-a", number)
    store.undo("marker-b")
    assert final(folder) is None


@pytest.mark.parametrize(
    ("cause", "subject", "settles"),
    [
        (Cause.TIMEOUT, "f", True),
        (Cause.TIMEOUT, "g", False),
        (Cause.UNSURE, "total", True),
        (Cause.LATENESS, "penalty", True),
        (Cause.NOT_SUBMITTED, "f", False),
        (Cause.IDENTITY, "total", False),
    ],
)
def test_an_override_settles_only_the_doubts_about_its_score(
    folder, store, cause, subject, settles
):
    hand_in(store, doubtful(cause))
    give(store, replace(F, subject=subject), 1, "Looked at it")
    assert (not waiting(folder)) == settles


def test_a_ruling_does_not_cover_new_work(folder, store):
    hand_in(store, doubtful(Cause.TIMEOUT))
    choose(store, "keep")
    hand_in(store, doubtful(Cause.TIMEOUT, f="2"))
    assert waiting(folder) == {"f": "timeout"}


def test_a_decision_on_equal_answers_covers_later_ones_and_reaches_the_page(folder, store):
    hand_in(store, doubtful(Cause.UNSURE))
    (member,) = doubt_groups(store)[0].members
    settle(store, [member.key], "accept", "marker-a", comment="Per cent is fine.")
    hand_in(store, doubtful(Cause.UNSURE, "student-b"))
    assert final(folder, 1, auto_only=True) == 8
    refresh_outputs(folder)
    assert results(folder.path, "student-b")["score"] == 8
    hand_in(store, doubtful(Cause.UNSURE, "student-b", f="2"))
    assert waiting(folder, 1)["f"] == "unsure"


@pytest.mark.parametrize(
    ("points", "choice", "score"), [(20, "scale", 15), (20, "keep", 1.5), (1, "scale", 0.75)]
)
def test_a_mark_out_of_other_points_is_held(folder, store, points, choice, score):
    give(store, A, 1.5)
    give(store, B, 0)
    folder.gradebook()
    set_points(store, why=points)
    assert (final(folder), final(folder, 1)) == (None, 4)
    choose(store, choice)
    assert final(folder) == 4 + score


def test_an_override_that_hides_a_newer_score_is_held(folder, store):
    give(store, F, 1, "A typo")
    give(store, TOTAL, 6, "Appeal")
    hand_in(store, work(f="1", files=work().files))
    assert waiting(folder) == {"f": "override", "total": "override"}
    choose(store, "keep")
    assert final(folder) == 6
    give(store, A, 2)
    assert "A score for why was given after" in folder.gradebook().grades[0].flags[0]


@pytest.mark.parametrize(("choice", "total"), [("other", 8), ("keep", 5.6)])
def test_a_better_earlier_attempt(folder, store, choice, total):
    hand_in(store, work(f="1", submitted=NOON))
    for _ in range(2):
        hand_in(store, work(f="1", submitted=NOON + timedelta(days=4), late=Lateness(3)))
    (member,) = doubt_groups(store)[0].members
    assert list(evidence(store, member.found).values()) == [
        "5.6 points from the checks, after the penalty for 3 late days",
        "8 points from the checks",
    ]
    choose(store, choice)
    assert final(folder, auto_only=True) == total


def test_work_that_has_left_the_download_is_not_taken_for_missing(folder, store):
    hand_in(store, Student(Person("student-a")))
    assert waiting(folder) == {"": "attempt"}
    choose(store, "other")
    assert final(folder, auto_only=True) == 4


def test_an_override_of_a_team_holds_the_members_who_take_its_place(folder, store):
    hand_in(store, work("team-1", answer="Ours."))
    give(store, replace(TOTAL, student="team-1"), 1, "Copied")
    hand_in(store, work(answer="Ours."))
    assert (waiting(folder), waiting(folder, 1)) == ({"": "override"}, {})
    give(store, TOTAL, 1, "Copied")
    assert final(folder) == 1


def test_a_fault_of_the_grader_cannot_be_kept_as_a_score(folder, store):
    fault = replace(grader_error("x"), doubts=[Doubt(Cause.GRADER_FAULT, "It died.")])
    hand_in(store, replace(work(), result=fault))
    assert "Nothing changed" in cli(folder.path, "confirm", ".", "--all", status=1)
    give(store, TOTAL, 7, "Marked by hand")
    assert final(folder) == 7


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--choose accept", 2, "Name a student"),
        ("--all --choose part", 1, "needs a number"),
        ("--all --choose part=2", 1, "from 0 to 1"),
        ("--all --choose part=half", 2, "for example part=0.5"),
        ("--all --choose scale", 1, "Nothing changed"),
        ("--cause timout", 1, "Did you mean 'timeout'?"),
        ("--cause timeout", 0, "import x"),
        ("student-a --show", 0, "import x"),
    ],
)
def test_commands_that_settle_nothing(folder, store, options, status, message):
    hand_in(store, doubtful(Cause.TIMEOUT))
    assert message in cli(folder.path, "confirm", ".", *options.split(), status=status)
    assert waiting(folder) == {"f": "timeout"}


def test_a_class_of_300_with_60_doubts_takes_one_command_for_each_group(folder, store):
    causes = [Cause.TIMEOUT, Cause.REFUSAL, Cause.LATENESS, Cause.TWO_GUESSES, Cause.UNSURE]
    ids = [f"student-{number:03}" for number in range(300)]
    with store.database.transaction():
        for number, student in enumerate(ids):
            in_doubt = doubtful(causes[number % 5], student, f=str(2 + number % 3))
            hand_in(store, in_doubt if number < 60 else work(student))
        store.students.set_class(ids)
        store.decisions.save({replace(A, student=student): 0 for student in ids}, "marker-a", 2)
    listed = cli(folder.path, "confirm", ".")
    assert "0 settled, 60 waiting" in listed
    choices = {"timeout": "keep", "refusal": "accept", "lateness": "late=1", "two_guesses": "other"}
    groups = re.findall(r"^(\S+): .*\(\d+\)$", listed, re.M)
    assert len(groups) == 7
    for name in groups:
        cli(folder.path, "confirm", ".", "--cause", name, "--choose", choices.get(name, "part=0.5"))
    book = folder.gradebook()
    assert not any(why_not_final(grade, book) for grade in book.grades)
    assert [grade.total for grade in book.grades] == [6, 10, 5.4, 10, 8] * 12 + [6] * 240
