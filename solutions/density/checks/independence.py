"""Independence and conditional independence."""

import numpy as np

from autograder import check

from .shared import ABC, hundredths, joint, mistakes, scaled


def pair_with_gap(rng, rows, columns, size):
    """The worst cell is `size` above the product of its marginals, and no other is as far off."""
    sides = [scaled(rng.uniform(0.8, 1.2, n)) for n in (rows, columns)]
    tilts = [rng.permutation([1, *[-1 / (n - 1)] * (n - 1)]) for n in (rows, columns)]
    return np.outer(*sides) + size * rng.uniform(0.8, 1) * np.outer(*tilts)


def parity(rng):
    """Any two of the three variables are independent, but together they fix the third."""
    third = (np.arange(3)[:, None] + rng.permutation(3)) % 3
    return np.eye(3)[third] / 9


@check("independence_gap", public=True)
def gap_example(rng):
    """The worked examples"""
    return [dict(table=ABC, a=0, b=1), dict(table=ABC, a=1, b=2)]


@check("independence_gap", public=True)
def gap_small(rng):
    """Variables with more than two levels"""
    table = np.array([[0.10, 0.13, 0.07], [0.12, 0.01, 0.12], [0.10, 0.21, 0.14]])
    return [dict(table=table, a=0, b=1), dict(table=hundredths(rng, (2, 3, 4)), a=2, b=1)]


@check("independence_gap", weight=2)
def gap_random(rng):
    """Any two of up to five variables, in either order"""
    cases = [(2, 0, 1), (2, 1, 0), (3, 0, 2), (3, 2, 1), (4, 3, 1), (5, 2, 4)]
    return [dict(table=joint(rng, rng.permutation(d) + 2, 2), a=a, b=b) for d, a, b in cases]


@check("independence_gap")
def gap_signs(rng):
    """A worst cell that is too likely, too unlikely, or only slightly off"""
    cases = [(3, 4, 0.03), (4, 3, -0.03), (3, 3, -0.03), (3, 5, 0.0006)]
    return [dict(table=pair_with_gap(rng, *case), a=1, b=0) for case in cases]


@check("independence_gap")
def gap_edges(rng):
    """Independent pairs, one level, and an impossible value"""
    padded = np.insert(pair_with_gap(rng, 3, 3, 0.05), 1, 0, axis=0)
    tables = [pair_with_gap(rng, 3, 4, 0), parity(rng), joint(rng, (1, 4)), padded]
    return [dict(table=table, a=0, b=1) for table in tables]


mistakes(
    "independence_gap",
    ("no_absolute_value", "np.abs", "", "A cell that is less likely than the product seems not to count. It can be the furthest off."),
    ("adds_gaps", "np.max", "np.sum", "This adds up the differences of all the cells. The gap is about the worst one."),
    ("averages_gaps", "np.max", "np.mean", "This is the average difference. The gap is about the worst cell."),
    ("one_cell", "(pair - product)", "(pair - product)[0, 0]", "Only one cell is compared. That is enough for two levels each, but not for more."),
    ("marginals_swapped", "axis=1), pair.sum(axis=0", "axis=0), pair.sum(axis=1", "The two marginals seem to have changed places. Which variable is left after summing over axis 0?"),
    ("first_two_axes", "(a, b))", "(0, 1))", "This always compares variables 0 and 1, whatever a and b are."),
    ("conditional_form", "pair - product", "(pair - product) / pair.sum(axis=0)", "This compares P(A | B) with P(A). That also tests independence, but it is not the gap defined here."),
)  # fmt: skip


def layered(rng, gaps, chances, rows=3, columns=4):
    """Variable 2 has the given chances, and each of its values gives 0 and 1 a gap of its own."""
    layers = [pair_with_gap(rng, rows, columns, gap) * p for gap, p in zip(gaps, chances)]
    return dict(table=scaled(np.stack(layers, axis=2)), a=0, b=1, c=2)


@check("conditional_gap", public=True)
def given_small(rng):
    """The worked examples, and four variables"""
    cases = [(ABC, 0, 1, 2), (ABC, 1, 2, 0), (hundredths(rng, (2, 3, 2, 2)), 3, 0, 1)]
    return [dict(table=table, a=a, b=b, c=c) for table, a, b, c in cases]


@check("conditional_gap", public=True, weight=0.5)
def given_with_zeros(rng):
    """An impossible value, and a possible one with empty cells"""
    table = np.array([[[0.1, 0.1], [0.2, 0.2]], [[0, 0], [0, 0]], [[0.1, 0], [0, 0.3]]])
    return dict(table=table, a=1, b=2, c=0)


@check("conditional_gap", weight=2)
def given_random(rng):
    """Any three of up to five variables, in any order"""
    cases = [(3, 0, 1, 2), (3, 2, 1, 0), (3, 0, 2, 1), (4, 3, 0, 2), (4, 2, 3, 1), (5, 1, 4, 3)]
    return [dict(table=joint(rng, rng.permutation(d) + 2), a=a, b=b, c=c) for d, a, b, c in cases]


@check("conditional_gap")
def given_one_value(rng):
    """Dependence under one value of the condition, under none, and only given the condition"""
    gaps = [(0.03, 0, 0), (0, -0.03, 0), (0, 0, 0.03), (0, 0, 0)]
    cases = [layered(rng, sizes, rng.uniform(1, 3, 3)) for sizes in gaps]
    return [*cases, dict(table=parity(rng), a=2, b=0, c=1)]


@check("conditional_gap")
def given_edges(rng):
    """Impossible values, a very rare value, and one level"""
    chances = [(0, 2, 1), (1, 0, 3), (2, 1, 0), (1, 2, 1e-12), (1,)]
    return [layered(rng, (0.01, 0.02, -0.035), p, 3, 3) for p in chances]


mistakes(
    "conditional_gap",
    ("ignores_condition", "in layers if", "in [layers.sum(0)] if", "This is the gap of a and b with c summed out. Here c is known."),
    ("not_scaled", "layer / layer.sum()", "layer", "The slices for each value of c are still joint probabilities. What does conditioning do to them?"),
    ("first_value", "in given]", "in given[:1]]", "Only the first value of c seems to be looked at. Does the loop return too early?"),
    ("last_value", "in given]", "in given[-1:]]", "Only the last value of c seems to count. Does the loop overwrite its result?"),
    ("best_value", "np.max", "np.min", "This is the smallest gap over the values of c. Independence has to hold for all of them."),
    ("averages", "np.max", "np.mean", "This averages over the values of c. The gap is about the worst one."),
    ("impossible_value", " if layer.any()", "", "An impossible value of c spoils the result. What should happen to such a value?"),
    ("skips_empty_cells", "layer.any()", "layer.all()", "A value of c is skipped because one of its cells is 0. That does not make the value impossible."),
    ("skips_rare_values", "layer.any()", "layer.sum() > 1e-9", "A very rare value of c is skipped as if it were impossible."),
    ("stops_at_impossible", "in layers if layer.any()", "in layers[: [*layers.any(axis=(1, 2)), False].index(False)]", "The values of c that come after an impossible one are never looked at."),
)  # fmt: skip
