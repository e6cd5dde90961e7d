"""What several of the topics use."""

import numpy as np

from autograder import mistake

ROOMY = dict(rtol=1e-3, atol=1e-3)
"""For linear systems, which magnify the rounding of single precision."""


def mistakes(id, *rows):
    """Each row is a name, pairs of old and new text, and a hint."""
    for name, *edits, hint in rows:
        mistake(id, name, replace=edits, hint=hint)


def points(rng, n, d):
    """Features whose spreads differ, so that rescaling them changes the answers."""
    return (rng.normal(0.3, 1, (n, d)) * np.linspace(1.2, 0.6, d)).round(2)


def targets(rng, n):
    return rng.uniform(-10, 40, n).round(2)


def three_examples():
    return dict(X=np.array([[0.0], [1.0], [5.0]]), y=np.array([10.0, 20.0, 60.0]))
