"""Which earlier attempts use up the limit, given what Gradescope's metadata still says of them."""

import json

import pytest

from autograder.gradescope.attempts import over_limit_results, used_attempts
from autograder.gradescope.metadata import read_metadata


def time(day):
    return f"2030-01-{day:02}T10:00:00.000000-08:00"


def attempt(day, score, status=None, before=None, **more):
    if status:
        statuses = {time(earlier): its for earlier, its in (before or {}).items()}
        more["results"] = {"extra_data": {"status": status, "statuses_before": statuses}}
    return {"submission_time": time(day), "score": score, "autograder_error": False, **more}


@pytest.fixture
def earlier(tmp_path):
    def read(*attempts):
        metadata = {"created_at": time(10), "previous_submissions": attempts}
        (tmp_path / "metadata.json").write_text(json.dumps(metadata))
        return read_metadata(tmp_path / "metadata.json").earlier

    return read


@pytest.mark.parametrize(
    ("attempts", "scores"),
    [
        ([attempt(4, "3.5"), attempt(1, 6.0, results=None), attempt(20, 1)], [6, 3.5]),
        ([attempt(1, 0, autograder_error=True), attempt(2, 0, "no_code"), attempt(3, None)], []),
        ([attempt(1, 0), attempt(2, 0), attempt(3, 0, "graded", {1: "graded", 2: "empty"})], [0, 0]),
        # A run that Gradescope lost breaks the chain. A zero of unknown cause is then free.
        ([attempt(1, 4), attempt(2, 0), attempt(3, 8), attempt(4, 0, autograder_error=True)], [4, 8]),
        # The limit was raised: what was not graded uses none of it.
        ([attempt(1, 4), attempt(2, 4, "over_limit", {1: "graded"})], [4]),
        # A regrade of an older attempt learns the statuses from a later one.
        ([attempt(1, 0), attempt(20, 8, "graded", {1: "graded", 10: "graded"})], [0]),
    ],
)  # fmt: skip
def test_used_attempts(earlier, attempts, scores):
    assert [used.score for used in used_attempts(earlier(*attempts))] == scores


def test_the_standing_score_stays_hidden_without_its_results(earlier):
    results = over_limit_results(
        earlier(attempt(1, 6), attempt(2, 3.5), attempt(3, 7)), 2, "after_published"
    )
    assert results["score"] == 3.5 and "3.5" not in results["output"]
    assert results["tests"] == [
        {"name": "Attempt 2", "score": 3.5, "visibility": "after_published"}
    ]


def test_feedback_and_ranking_outlast_an_attempt_over_the_limit(earlier):
    kept = {
        "extra_data": {"status": "graded"},
        "tests": [{"name": "fit", "score": 3, "visibility": "visible", "tags": None}],
        "leaderboard": [{"name": "accuracy", "value": 0.9, "order": None}],
    }
    results = over_limit_results(earlier(attempt(1, 3, results=kept)), 1, "hidden")
    assert results["tests"] == [{"name": "fit", "score": 3, "visibility": "visible"}]
    assert results["leaderboard"] == [{"name": "accuracy", "value": 0.9}]
