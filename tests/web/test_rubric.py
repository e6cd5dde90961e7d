"""A rubric's one starting score, the preview of a change, and the order of the answers."""

import pytest

from autograder.gradebook.decisions import DecisionTarget
from autograder.gradebook.folder import GradingFolder
from autograder.gradebook.store.rubric import adopt_starting_scores
from autograder.web.similar_answers import similar_together
from tests.web.support import answer_of, scores, sign_in


@pytest.fixture
def marked(page, out):
    """student-a, -c and -d have a deduction of 1.5, and student-g has it with a typed score."""
    page = page.send("new-item", "add", description="No reason", points="-1.5")
    answer_of(page, "student-c").send("mark", "item:1")
    answer_of(page, "student-g").send("mark", "item:1").send("mark", score="1")
    assert scores(out) == dict(a=0.5, c=0.5, d=0.5, g=1)
    return page


def test_a_deduction_changed_to_nothing_gives_full_points_after_a_preview(marked, out):
    preview = marked.send("rubric-1", "change", points="0")
    assert "0.5 → 2 3 students: student-a, student-c, student-d" in preview.text
    assert scores(out)["a"] == 0.5
    assert "3 scores moved" in preview.send("confirm-rubric", "change").text
    assert scores(out) == dict(a=2, c=2, d=2, g=1)


def test_a_bonus_adds_to_what_a_deduction_left(marked, out):
    marked.send("new-item", "add", description="A good example", points="0.5")
    assert scores(out)["a"] == 1


def test_a_change_that_moves_nobody_needs_no_preview(marked):
    assert "No score moved" in marked.send("rubric-1", "change", description="Vague").text


def test_deleting_an_item_shows_who_is_left_without_a_mark(marked):
    assert "0.5 → no mark 3 students" in marked.send("rubric-1", "delete").text


def test_a_mark_given_during_the_preview_is_shown_before_it_moves(app, marked, out):
    preview = marked.send("rubric-start", "from_zero")
    answer_of(sign_in(app, "marker-b"), "student-b").send("mark", "item:1")
    again = preview.send("confirm-rubric", "from_zero")
    assert "0.5 → 0 4 students" in again.text
    assert scores(out)["b"] == 0.5
    changed = again.send("confirm-rubric", "from_zero")
    assert "no item can change the score" in changed.text
    assert scores(out) == dict(a=0, b=0, c=0, d=0, g=1)
    assert "Undone: the starting score of why." in changed.send("undo").text
    assert scores(out)["a"] == 0.5


def test_marks_from_before_a_rubric_had_one_start_keep_their_totals(out):
    with GradingFolder(out).open() as store:
        minus, plus = (store.rubric.add("why", "Item", p, "marker-a").id for p in (-0.5, 1))
        for letter, items in dict(
            a=[minus], b=[minus], c=[minus], d=[plus], g=[plus, minus]
        ).items():
            target = DecisionTarget("mark", f"student-{letter}", "why")
            store.decisions.save({target: 0}, "marker-a", items=items)
        store.database.execute("DELETE FROM rubric_starts")
        adopt_starting_scores(store.database, {"why": 2})
        assert scores(out) == dict(a=1.5, b=1.5, c=1.5, d=1, g=0.5)
        store.rubric.change(minus, 1, "Item", -1, "marker-a")
    assert scores(out) == dict(a=1, b=1, c=1, d=1, g=0.5)


def test_similar_answers_come_together():
    texts = [
        "The margin gets narrower as the cost grows.",
        "It overfits the noise in the training data.",
        "I ran out of time.",
        "A large cost narrows the margin.",
        "",
        "The model is overfitting noisy training points.",
        "I had no time for this.",
        "With more cost the margins are narrow.",
    ]
    topics = "".join("MOTM-OTM"[n] for n in similar_together(texts))
    assert all(run in topics for run in ("MMM", "OO", "TT"))
    assert similar_together([]) == []
    assert similar_together(["same", "same"]) == [0, 1]
