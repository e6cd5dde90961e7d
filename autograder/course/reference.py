"""What recording and `verify` should tell an author about the reference's inputs and results."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.judging.judge import judge
from autograder.records.questions import Check, Observation, Question
from autograder.values.compare import is_only_nan
from autograder.values.display import label
from autograder.values.estimators import Estimator, collecting_estimators, probes_for
from autograder.values.figures import Drawn, Figure, figures_in, pictures_in
from autograder.values.packing import plain
from autograder.values.rules import Rules
from autograder.values.snapshot import Opaque, Snapshot, has_nan, is_instance, leaves, restore
from autograder.values.tables import Table, with_labels_settled
from autograder.values.topics import topics_in


def unusable_part(value: Any, as_input: bool = False) -> str | None:
    """Describe a part of unpacked data that cannot be compared, or be an input. None if all can."""
    for part in leaves(value):
        if isinstance(part, Opaque):
            return part.description
        if isinstance(part, Snapshot):
            if as_input and not part.can_be_input:
                return part.describe()
            if found := unusable_part(vars(part), as_input):
                return found
    return None


def with_expected(
    check: Check, observe: Callable[[Check], Observation], namespace: dict[str, Any], name: str
) -> Check:
    """Return a check with what the reference gives, and with probes if that holds a model.

    `namespace` is the master's, and `name` is the answer's.
    """
    with collecting_estimators() as estimators:
        values = observe(check).values
    if estimators:
        # The master's variables may be other questions' answers, which a handout must not hold.
        sources = _sources(check.inputs[0], namespace if check.hidden else {}, name)
        check = replace(check, probes=plain(probes_for(estimators, sources)))
        values = observe(check).values
    pairs = zip(values, check.inputs)
    return replace(check, expected=[as_expected(*pair, namespace, name) for pair in pairs])


def with_topics(check: Check, question: str, earlier: str) -> Check:
    """Return a check with the topics of its question's text, if those can bear on its verdict."""
    parts = [p for p in leaves(check.expected) if isinstance(p, (Table, Figure, Drawn, Estimator))]
    if not (parts or Rules(inputs=check.inputs).is_lab_work):
        return check
    names = [label(name) for p in parts if isinstance(p, Table) for name in p.columns or ()]
    names += [
        n for p in parts if isinstance(p, Estimator) for step in p.parts() for n in step.changed
    ]
    return replace(check, topics=topics_in(question, earlier, dict.fromkeys(names)))


def as_expected(value: Any, inputs: dict[str, Any], namespace: dict[str, Any], name: str) -> Any:
    """Return one trial's result for the answer `name`, with what the master shows of its labels."""
    if isinstance(value, Drawn) and value.value is None:
        return value.figure
    if isinstance(value, Table):
        return with_labels_settled(value, _sources(inputs, namespace, name))
    return value


def _sources(inputs: dict[str, Any], namespace: dict[str, Any], name: str) -> list[Any]:
    """Return the real tables, arrays and containers that an answer may have been made from."""
    own, arguments = namespace.get(name), restore(list(inputs.values()))
    # IPython keeps the source of every cell, solutions and all, under such names.
    names = [key for key in namespace if key[:1] != "_" and key not in ("In", "Out")]
    known = [namespace[key] for key in names if namespace[key] is not own]
    return [
        item
        for item in (*arguments, *leaves(arguments), *known)
        if isinstance(item, (list, dict))
        or (isinstance(item, np.ndarray) and item.ndim)
        or is_instance(item, "pandas", "Series", "DataFrame")
    ]


def is_repeatable(check: Check, again: Observation) -> bool:
    """Return whether the reference passes with another seed. A figure's bootstrap may vary."""
    result = judge(check, again)
    return result.passed or bool(result.unsure and figures_in(check.expected))


def metrics_of(question: Question) -> set[str]:
    """Return the names of the metrics that a question's judges give the reference."""
    judged = (check for check in question.checks if check.judge and not check.asserts)
    names = {name for check in judged for name in judge(check, Observation(check.expected)).metrics}
    return names.union(*(check.test.get("metrics", ()) for check in question.checks if check.test))


def gives_figure_or_model(question: Question) -> bool:
    """Return whether the reference's results hold a figure or an estimator."""
    parts = leaves([check.expected for check in question.checks])
    return any(isinstance(part, (Drawn, Figure, Estimator)) for part in parts)


def gives_figure(question: Question) -> bool:
    """Return whether the reference's results hold a figure."""
    return any(figures_in(check.expected) for check in question.checks)


def reference_pictures(question: Question) -> list[str]:
    """Return what the reference drew for the first check that has pictures, as PNG in base64."""
    return next(filter(None, (pictures_in(check.expected[0]) for check in question.checks)), [])


def is_open_ended(question: Question) -> bool:
    """Return whether each hidden check scores by a metric, so that many models are right."""
    hidden = [check for check in question.checks if check.hidden]
    return bool(hidden) and all(judge(c, Observation(c.expected)).metrics for c in hidden)


def reference_warning(check: Check) -> str | None:
    """Return a warning if what the reference gave for `check` looks like an accident."""
    for inputs, expected in zip(check.inputs, check.expected):
        for part in leaves(expected):
            if isinstance(part, Snapshot) and (warning := part.warning()):
                return f"In '{check.title}', the reference gives {warning}."
            # A variable has no inputs, and its table may well have gaps from a data file.
            from_file = not inputs and isinstance(part, Snapshot)
            intended = from_file or "NaN" in check.title or has_nan(inputs)
            if (is_only_nan(part) and "NaN" not in check.title) or (has_nan(part) and not intended):
                return (
                    f"In '{check.title}', the reference gives NaN or a missing value, so students "
                    "must give one in the same place. If that is an accident, such as 0/0 or the "
                    "mean of no rows, change the solution or the inputs. If it is meant, say NaN "
                    "in the check's title."
                )
    return None
