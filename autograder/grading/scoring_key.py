"""What the engine needs from an answer key and its settings."""

from __future__ import annotations

from autograder.course.key import Key
from autograder.grading.scheme import scheme_of
from autograder.scoring.key import ScoringKey, TimeLimits

TIMES_THE_MASTER = 5
"""A call or a statement may always take this many times as long as the master's slowest."""


def scoring_key(key: Key) -> ScoringKey:
    settings, scheme = key.settings, scheme_of(key)
    return ScoringKey(
        key.name,
        key.questions,
        {q: list(map(float, points.checks)) for q, points in scheme.automatic.items()},
        time_limits(key),
        key.cells,
        {path: data if path.endswith(".py") else b"" for path, data in key.files.items()},
        key.functions,
        key.helpers,
        key.references,
        key.reused_below,
        allowed_imports=None if key.allowed_imports is None else list(key.allowed_imports),
        cell_seed=settings.cell_seed,
        cell_seed_variable=settings.cell_seed_variable,
        imported=settings.imported_from is not None,
    )


def time_limits(key: Key) -> TimeLimits:
    """Return the config's limits, each raised where the master was slow."""
    settings, limits = key.settings, key.settings.limits
    fair = {name: TIMES_THE_MASTER * seconds for name, seconds in key.seconds.items()}
    # A question's own limit stands, since it may be there to rule out a slow method.
    call = {
        q.id: settings.of(q.id).call_seconds or max(limits.call_seconds, fair.get(q.id, 0))
        for q in key.questions
    }
    question = {
        q.id: max(
            settings.question_seconds(q.id),
            fair.get(q.id, 0) * sum(len(c.inputs) for c in q.checks),
        )
        for q in key.questions
    }
    configured = limits.load_seconds if settings.load == "needed" else limits.cell_seconds
    statement = max(configured, fair.get("", 0))
    slow = max(limits.cell_seconds, 2 * fair.get("", 0), statement)
    return TimeLimits(call, question, statement, slow, limits.question_seconds + 4 * statement)
