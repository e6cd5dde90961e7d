"""Choosing a setting by validation."""

import numpy as np

from autograder import check, compare

from .shared import mistakes, three_examples


def by_bins(X, y, queries, width):
    """A small model: the sum of the targets in the query's bin, over one more than their number."""
    bins = np.floor(np.asarray(X)[:, 0] / width)
    same = np.floor(np.asarray(queries)[:, :1] / width) == bins
    return (same * np.asarray(y)).sum(1) / (1 + same.sum(1))


def tuning_bins(code, settings, X, y, X_val, y_val):
    """choose_setting(regress, settings, X, y, X_val, y_val), where regress pools bins of that width"""
    return code.choose_setting(by_bins, settings, X, y, X_val, y_val)


def a_best_setting(got, expected, settings, **inputs):
    for name, yours, right in zip(("training", "validation"), got[1:], expected[1:]):
        if compare(yours, right):
            return f"The {name} errors should be {np.round(right, 4).tolist()}."
    best = [s for s, error in zip(settings, expected[2]) if error == expected[2].min()]
    if all(compare(got[0], setting) for setting in best):
        return (
            f"The errors are right, but {got[0]:g} is not a setting that does best on validation."
        )


def wave(rng, n):
    """Multiples of 1/64 that lie on no bin's edge, so that rounding moves none of them."""
    X = (2 * rng.integers(0, 192, (n, 2)) + 1) / 64
    return X, (3 * np.sin(X[:, 0]) + rng.normal(0, 1.2, n)).round(2)


def contest(rng, reference, n, m, place, scale=1):
    """A clear winner, moved to `place`, that is not the one with the lowest training error."""
    while True:
        (X, y), (X_val, y_val) = wave(rng, n), wave(rng, m)
        data = dict(X=X, y=scale * y, X_val=X_val, y_val=scale * y_val)
        settings = rng.permutation([0.0625, 0.25, 0.75, 1.5, 8.0]).tolist()
        best, training, validation = reference.choose_setting(by_bins, settings, **data)
        lowest, second = np.sort(validation)[:2]
        if second > 1.02 * lowest and best != settings[np.argmin(training)]:
            settings.remove(best)
            settings.insert(place, best)
            return dict(settings=settings, **data)


TUNING = dict(run=tuning_bins, judge=a_best_setting)


@check("choose_setting", public=True, **TUNING)
def choose_small(rng, reference):
    """Five settings"""
    return contest(rng, reference, 12, 5, 2)


def tuning_k(code, settings, X, y, X_val, y_val):
    """choose_setting(knn_regress, settings, X, y, X_val, y_val)"""
    return code.choose_setting(code.knn_regress, settings, X, y, X_val, y_val)


@check("choose_setting", public=True, weight=0.25, run=tuning_k)
def choose_example(rng):
    """The worked example"""
    validation = dict(X_val=np.array([[4.0]]), y_val=np.array([45.0]))
    return dict(settings=[1, 2, 3], **three_examples(), **validation)


@check("choose_setting", weight=2, **TUNING)
def choose_random(rng, reference):
    """The best setting first, last and in between"""
    return [contest(rng, reference, 30, rng.integers(8, 20), place) for place in (0, 4, 1)]


@check("choose_setting", **TUNING)
def choose_edges(rng, reference):
    """One setting, tied settings, sets of equal size, and large errors"""
    equal = contest(rng, reference, 14, 14, 3, scale=10**5)
    small = contest(rng, reference, 16, 1, 1)
    return [equal, dict(small, settings=[0.75]), dict(small, settings=[9.5, 7.0, 12.0])]


mistakes(
    "choose_setting",
    ("by_training", "argmin(validation)", "argmin(training)", "This is the setting that fits the training set best. Which set should choose?"),
    ("highest_error", "argmin", "argmax", "This is the setting with the highest validation error."),
    ("position", "settings[np.argmin(validation)]", "np.argmin(validation)", "This is the best setting's position in the list, not the setting."),
    ("learns_from_validation", "regress(X, y, X_val", "regress(X_val, y_val, X_val", "The model that you validate has learnt from the validation set, so it has seen the answers."),
    ("learns_from_both", "regress(X, y, X_val", "regress(np.r_[X, X_val], np.r_[y, y_val], X_val", "The model seems to learn from both sets. Is the validation set still unseen?"),
    ("errors_swapped", "], training, validation", "], validation, training", "The two lists of errors are in the wrong order."),
    ("squared_errors", "], training, validation", "], training**2, validation**2", "These errors are in squared units."),
    ("sorts_settings", "    training = ", "    settings = sorted(settings)\n    training = ", "The errors should follow the settings in the order in which they were given."),
)  # fmt: skip
