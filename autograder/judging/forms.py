"""The check that a student gets for a variable whose real checks are all hidden."""

from __future__ import annotations

from ..records.questions import Check, Question
from ..values.form import Form


def form_check(question: Question) -> Check:
    """Return a public check without points, which tests a variable's form and no value."""
    direct = [
        check.expected[0]
        for check in question.checks
        if not (check.experiment or check.asserts or check.any_shape or check.choices)
    ]
    form = Form.of(direct[0]) if direct else Form("anything")
    return Check("Its form", False, 0, [{}], [form], question.name, 0, 0)
