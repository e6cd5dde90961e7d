"""TEMPORARY: use autograder.scoring.helpers."""

from typing import Any

from autograder.grading.scoring_key import scoring_key
from autograder.scoring import helpers


def wrong_helpers(key: Any, *rest: Any) -> dict[str, str]:
    return helpers.wrong_helpers(scoring_key(key), *rest)
