"""Marginalising, conditioning and Bayes' rule."""

import numpy as np

from autograder import check

from .shared import ABC, hundredths, joint, mistakes, scaled

# marginal


@check("marginal", public=True)
def marginal_example(rng):
    """The worked examples"""
    return [dict(table=ABC, keep=keep) for keep in ((2,), (2, 0))]


@check("marginal", public=True)
def marginal_small(rng):
    """Variables with 2, 3 and 4 levels"""
    table = hundredths(rng, (2, 3, 4))
    return [dict(table=table, keep=keep) for keep in ((1,), (0, 2), (1, 2, 0))]


@check("marginal", weight=2)
def marginal_random(rng):
    """Two to five variables, kept in increasing order"""
    cases = [(2, (0,)), (2, (1,)), (3, (0, 2)), (4, (1, 3)), (4, (2,)), (5, (0, 1, 4))]
    return [dict(table=joint(rng, rng.permutation(d) + 2), keep=keep) for d, keep in cases]


@check("marginal")
def marginal_order(rng):
    """Kept in any order, with equal and unequal levels"""
    orders = [(3, 1), (2, 0, 3), (1, 3, 0), (3, 0, 1, 2)]
    return [dict(table=joint(rng, s), keep=k) for s in ((3,) * 4, (2, 5, 3, 4)) for k in orders]


@check("marginal")
def marginal_edges(rng):
    """One variable, nothing to sum out, one level, and empty cells"""
    cases = [((4,), (0,)), ((3, 2), (0, 1)), ((3, 1, 2), (1,)), ((1, 4, 2), (0, 1))]
    return [dict(table=joint(rng, shape, 2), keep=keep) for shape, keep in cases]


mistakes(
    "marginal",
    ("sums_out_kept", "not in keep", "in keep", ".transpose(order)", "", "The variables in keep are the ones that vanish. They should be the ones that stay."),
    ("ignores_order", ".transpose(order)", "", "The sums are right, but the axes stay in the table's order. Which order does keep ask for?"),
    ("inverse_order", "(order)", "(np.argsort(order))", "Two axes come out right, but three can land in the wrong places. Does transpose take where each axis goes, or where it comes from?"),
    ("averages", "table.sum", "table.mean", "This result does not sum to 1. It looks like an average over the other variables."),
    ("largest_cell", "table.sum", "table.max", "This picks the largest cell. Every value of a forgotten variable contributes."),
    ("keeps_axes", "others).transpose(order)", "others, keepdims=True)", "The summed axes are still there, with length 1. The result has one axis for each entry of keep."),
)  # fmt: skip


# condition


def try_condition(code, table, evidence):
    """condition(table, evidence), to see whether it raises ValueError"""
    try:
        code.condition(table, evidence)
    except ValueError:
        return "ValueError"
    return "no error"


def with_event(rng, shape, evidence, size):
    """A table in which the evidence has a probability of about `size`."""
    table = joint(rng, shape)
    table[tuple(evidence.get(axis, slice(None)) for axis in range(len(shape)))] *= size
    return dict(table=scaled(table), evidence=evidence)


@check("condition", public=True)
def condition_small(rng):
    """The worked examples, and a larger table"""
    larger = dict(table=hundredths(rng, (2, 3, 4)), evidence={0: 1, 2: 3})
    cases = [dict(table=ABC, evidence=given) for given in ({0: 1, 1: 1}, {1: 0})]
    return [*cases, larger, larger | dict(evidence={2: 0, 0: 1})]


@check("condition", public=True, weight=0.5, run=try_condition)
def condition_refuses(rng):
    """Impossible evidence, and evidence that is only rare"""
    table = np.array([[0.6, 0.0, 0.0], [0.4, 0.0, 1e-20]])
    return [dict(table=table, evidence={1: value}) for value in range(3)]


@check("condition", trials=2, weight=2)
def condition_random(rng):
    """Evidence on one, two or three variables, in any order"""
    cases = []
    for d, axes in [(2, [0]), (2, [1]), (3, [1]), (4, [0, 2]), (4, [3, 1]), (5, [2, 4, 0])]:
        shape = rng.permutation(d) + 2
        evidence = {axis: rng.integers(shape[axis]) for axis in axes}
        cases.append(dict(table=joint(rng, shape), evidence=evidence))
    return cases


@check("condition")
def condition_edges(rng):
    """The value 0, equal levels, one level, empty cells, and very rare evidence"""
    return [
        dict(table=joint(rng, (3, 3, 3), 2), evidence={2: 0, 0: 2}),
        dict(table=joint(rng, (3, 3, 3), 8), evidence={1: 0}),
        dict(table=joint(rng, (2, 1, 3)), evidence={0: 1}),
        dict(table=joint(rng, (1, 4), 2), evidence={0: 0}),
        *(with_event(rng, (3, 4, 2), {1: 2}, size) for size in (1e-7, 1e-20)),
    ]


@check("condition", run=try_condition, hint="This check wants ValueError when the evidence as a whole has probability 0, and at no other time.")  # fmt: skip
def condition_impossible(rng):
    """Impossible values, and possible values that cannot occur together"""
    cases = [((3, 2), {0: 0}), ((2, 3, 4), {2: 3}), ((3, 2, 4), {0: 1, 2: 2})]
    return [with_event(rng, *case, size) for case in cases for size in (0, 1e-18)]


NO_ERROR = "No ValueError is raised when the formula's denominator is 0. What should happen then?"
RARE = "A very rare event is refused as if it were impossible. Which probability alone means impossible?"

mistakes(
    "condition",
    ("not_scaled", "cells / total", "cells", "These are the right cells, but they are still joint probabilities. What should they sum to?"),
    ("scales_rows", "cells / total", "cells / cells.sum(-1, keepdims=True)", "Each row sums to 1. The result is one table, which should sum to 1 as a whole."),
    ("wrong_way_round", "cells / total", "cells / table.sum(axis=tuple(evidence))", "This is the probability of the evidence given the rest. Which side of the bar is the evidence on?"),
    ("multiplies_evidence", "cells / total", "cells / np.prod([np.take(table, v, a).sum() for a, v in evidence.items()])", "The denominator treats the pieces of evidence as independent. They need not be."),
    ("zero_is_free", "evidence.get(axis, slice(None))", "evidence.get(axis) or slice(None)", "Evidence that a variable is 0 gets ignored. Python counts 0 as false."),
    ("never_raises", "total == 0", "False", NO_ERROR),
    ("rare_is_impossible", "total == 0", "np.isclose(total, 0)", RARE),
    ("any_empty_cell", "total == 0", "not cells.all()", "One empty cell is taken to make the evidence impossible. What is the probability of the evidence?"),
    ("pads_denominator", "cells / total", "cells / (total + 1e-12)", "The result is too small when the evidence is very rare. Is something added to the denominator?"),
)  # fmt: skip


# bayes_rule


def try_bayes(code, prior, likelihood, observed):
    """bayes_rule(prior, likelihood, observed), to see whether it raises ValueError"""
    try:
        code.bayes_rule(prior, likelihood, observed)
    except ValueError:
        return "ValueError"
    return "no error"


def beliefs(rng, k, m, observed, prior=1, outcome=1):
    """`prior` and `outcome` scale each hypothesis's prior, and its chance of what was observed."""
    rows = joint(rng, (k, m))
    rows[:, observed] *= outcome
    rows /= rows.sum(axis=1, keepdims=True)
    return dict(prior=scaled(joint(rng, k) * prior), likelihood=rows, observed=observed)


@check("bayes_rule", public=True)
def bayes_small(rng):
    """The alarm, then three hypotheses with four outcomes"""
    alarm = dict(prior=np.array([0.9, 0.1]), likelihood=np.array([[8 / 9, 1 / 9], [0.1, 0.9]]))
    three = dict(prior=hundredths(rng, 3), likelihood=np.array([hundredths(rng, 4) for _ in "abc"]))
    return [alarm | dict(observed=1), three | dict(observed=2)]


@check("bayes_rule", public=True, weight=0.5, run=try_bayes)
def bayes_refuses(rng):
    """An impossible outcome, and one that is only rare"""
    likelihood = np.array([[1.0, 0.0, 1e-20], [0.2, 0.8, 0.0]])
    return [dict(prior=np.array([1.0, 0.0]), likelihood=likelihood, observed=e) for e in range(3)]


@check("bayes_rule", trials=2, weight=2)
def bayes_random(rng):
    """Uneven priors, with more, fewer or as many outcomes as hypotheses"""
    return [beliefs(rng, k, m, rng.integers(m)) for k, m in ((2, 5), (6, 3), (4, 4))]


@check("bayes_rule")
def bayes_edges(rng):
    """One hypothesis, one outcome, hypotheses ruled out, and a very rare outcome"""
    ruled_out = beliefs(rng, 4, 3, 0, prior=[1, 0, 1, 1], outcome=[0, 1, 1, 1])
    rare = beliefs(rng, 3, 2, 1, outcome=1e-20)
    return [beliefs(rng, 1, 3, 2), beliefs(rng, 3, 1, 0), ruled_out, rare]


@check("bayes_rule", run=try_bayes, hint="This check wants ValueError when the outcome has probability 0, prior included, and at no other time.")  # fmt: skip
def bayes_impossible(rng):
    """Outcomes that no hypothesis with a positive prior can produce"""
    outcomes = [0, [0, 1, 0], [0, 1, 1], 1e-18]
    return [beliefs(rng, 3, 4, rng.integers(4), [1, 0, 1], outcome) for outcome in outcomes]


mistakes(
    "bayes_rule",
    ("no_prior", "prior * ", "", "The prior seems to play no part. A rare cause needs stronger evidence than a common one."),
    ("not_scaled", "weights / total", "weights", "These are the numerators. What should a posterior sum to?"),
    ("reads_a_row", "[:, observed]", "[observed]", "This reads a row of likelihood. Which axis runs over the outcomes?"),
    ("denominator_without_prior", "weights / total", "weights / likelihood[:, observed].sum()", "The numerators are right, but the denominator leaves out the prior."),
    ("last_outcome", "[:, observed]", "[:, -1]", "The argument observed seems to have no effect."),
    ("never_raises", "total == 0", "False", NO_ERROR),
    ("rare_is_impossible", "total == 0", "np.isclose(total, 0)", RARE),
    ("impossible_without_prior", "total == 0", "not likelihood[:, observed].any()", "An outcome is also impossible if only hypotheses with prior 0 can produce it."),
)  # fmt: skip
