"""Work out which of the master's tables a variable's model must not learn from."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from autograder.code.leakage import FITTING, TESTING, data_given_to
from autograder.code.program import Program


def held_out_names(program: Program, name: str, at: int, namespace: dict[str, Any]) -> list[str]:
    """Return the names that hold rows on which the reference tests a model, but never fits one.

    The master has run through `at` statements. Rows are told apart by how many they are.
    """
    needed = [program.statements[index] for index in program.needs(name, at=at).indices]
    shapes = {n: getattr(namespace.get(n), "shape", ()) for n in program.bound}
    rows = {n: shape[0] for n, shape in shapes.items() if isinstance(shape, tuple) and shape[1:]}

    def given_to(methods: Collection[str]) -> set[str]:
        calls = (call for s in needed for call in data_given_to(methods, s, program, rows))
        return {source for _, sources in calls for source in sources}

    fitted = given_to(FITTING)
    tested = given_to(TESTING) - fitted if fitted else set()
    training, test = ({rows[n] for n in names} for names in (fitted, tested))
    sizes = (test | {a + b for a in training for b in test - training}) - training
    return sorted(n for n in rows if rows[n] in sizes)
