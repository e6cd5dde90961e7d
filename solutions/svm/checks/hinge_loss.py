"""The hinge loss."""

import numpy as np

from autograder import check, mistake

from .shared import signs


def with_margins(rng, margins):
    y = signs(rng, len(margins))
    return dict(y=y, scores=y * np.asarray(margins, float))


@check("hinge_loss", public=True)
def hinge_example(rng):
    """The worked example"""
    return dict(y=np.array([1, -1, 1]), scores=np.array([2.0, -0.5, -1.0]))


@check("hinge_loss", public=True, trials=2)
def hinge_small(rng):
    """Five points with mixed margins"""
    return with_margins(
        rng, rng.permutation([-1.5, 0.3, 0.8, 1.7, 2.4]) + rng.normal(0, 0.1, 5).round(1)
    )


@check("hinge_loss", trials=6, weight=2)
def hinge_mixed(rng):
    """Points on both sides of the margin"""
    return with_margins(rng, [-0.7, 0.4, 2.5, *rng.normal(0.5, 2, rng.integers(3, 60))])


@check("hinge_loss")
def hinge_edges(rng):
    """One point, exact boundaries, no loss at all, and very wrong scores"""
    far = rng.uniform(1.5, 9)
    cases = [[-far], [far], [0.0], [1.0], [1, 0, -1, far], [far, 1.2, 30], [-1e3 * far, -far, 0.5]]
    return [with_margins(rng, margins) for margins in cases]


for name, old, new, hint in [
    (
        "averages",
        "np.sum",
        "np.mean",
        "This looks like the mean of the losses. What does the formula do with them?",
    ),
    (
        "no_clip",
        "np.maximum(0, 1 - y * scores)",
        "1 - y * scores",
        "Points beyond the margin seem to count as negative losses. What is the least that a point can cost?",
    ),
    (
        "ignores_labels",
        "y * scores",
        "scores",
        "The labels seem to play no part. Is a score of -2 good or bad?",
    ),
    (
        "margin_sign",
        "1 - y",
        "1 + y",
        "Confident right answers seem to cost the most. Look at the sign of the margin.",
    ),
    (
        "perceptron",
        "1 - y",
        "0 - y",
        "Only misclassified points seem to cost anything. What about a margin between 0 and 1?",
    ),
    ("squared", "scores))", "scores) ** 2)", "This is the squared hinge loss. Ours has no square."),
    (
        "hard_predictions",
        "* scores",
        "* np.sign(scores)",
        "Only the signs of the scores seem to count. The loss needs their sizes too.",
    ),
    (
        "clips_total",
        "np.sum(np.maximum(0, 1 - y * scores))",
        "max(0, np.sum(1 - y * scores))",
        "The maximum seems to be taken after adding up. Each point has its own.",
    ),
    (
        "array_maximum",
        "np.maximum(0, 1 - y * scores)",
        "np.max(1 - y * scores, 0)",
        "This is the largest single loss. What does your maximum compare with what?",
    ),
    (
        "not_summed",
        "np.sum",
        "np.array",
        "These are the losses of the separate points. The question asks for one number.",
    ),
]:
    mistake("hinge_loss", name, replace=(old, new), hint=hint)
