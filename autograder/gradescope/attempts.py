"""The limit on attempts: which earlier ones used it up, and the results for one past it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from autograder.gradescope.metadata import EarlierAttempt
from autograder.pages.results import TEXT_FORMATS


def used_attempts(earlier: Sequence[EarlierAttempt]) -> list[EarlierAttempt]:
    """Return the attempts that count towards the limit: those whose code was graded.

    One that scored 0 and whose status is lost may have held no code, so it does not count.
    """
    return [a for a in earlier if a.status == "graded" or (a.status is None and a.score)]


def attempt_note(earlier: Sequence[EarlierAttempt], limit: int, status: str) -> str:
    """Return the sentence that tells a student how many attempts they have used."""
    used = len(used_attempts(earlier))
    if status == "graded":
        return f"This was attempt {used + 1} of {limit}."
    return f"This did not count as an attempt. You have used {used} of {limit}."


def replaced_note(earlier: Sequence[EarlierAttempt], status: str) -> str:
    """Return a warning if a submission that was not graded takes the place of one that was."""
    if status == "graded" or not used_attempts(earlier):
        return ""
    return (
        "Gradescope counts your latest submission, so this one replaces your earlier score. Submit "
        "again, or activate an earlier submission under Submission History."
    )


def fault_results(earlier: Sequence[EarlierAttempt], visibility: str) -> dict[str, Any]:
    """Return the score and the text for a submission on which the grader itself failed.

    Gradescope needs a number, so the latest graded attempt's stands in. `visibility` says when
    the student may see that.
    """
    text = (
        "Not graded: the grader failed on this submission. That is not your fault, and it does "
        "not count as an attempt. Please tell the course staff, who will grade it again."
    )
    tests = [{"name": "Not graded", "output": "No check has a result.", "visibility": "visible"}]
    if not (used := used_attempts(earlier)):
        text += " Gradescope shows 0 until then, but that is not your score."
        return {"score": 0, "output": text, "tests": tests}
    tests.append({"name": "Your last graded attempt", "visibility": visibility})
    text += " Until then, the score of your last graded attempt stands."
    return {"score": used[-1].score, "output": text, "tests": tests}


def over_limit_results(
    earlier: Sequence[EarlierAttempt], limit: int, visibility: str
) -> dict[str, Any]:
    """Return results that repeat the last allowed attempt's score.

    They repeat its feedback and leaderboard too, if Gradescope still passes those on.
    `visibility` says when the student may see the score.
    """
    standing = used_attempts(earlier)[limit - 1]
    repeats = [a for a in earlier if a.status == "over_limit" and a.score == standing.score]
    kept = next((a.results for a in (standing, *repeats) if a.results.get("tests")), {})
    tests = kept.get("tests") or [{"name": f"Attempt {limit}", "score": standing.score}]
    results = {
        "score": standing.score,
        "output": f"You have used all {limit} attempts, so this one was not graded. The score of "
        f"attempt {limit} stands, and the results below are from that attempt.",
        **TEXT_FORMATS,
        "stdout_visibility": "hidden",
        "extra_data": {"status": "over_limit"},
        "tests": [{"visibility": visibility, **_without_nulls(test)} for test in tests],
    }
    if kept.get("leaderboard"):
        results["leaderboard"] = list(map(_without_nulls, kept["leaderboard"]))
    return results


def _without_nulls(entry: dict[str, Any]) -> dict[str, Any]:
    """Return an entry without the keys that Gradescope filled in with null."""
    return {key: value for key, value in entry.items() if value is not None}
