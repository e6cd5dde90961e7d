"""One-vs-rest."""

import numpy as np

from autograder import check, mistake, question

question("one_vs_rest", name="OneVsRest")


class LeastSquares:
    """A quick two-class model. `lower` is taken off every score."""

    def __init__(self, lower=0.0):
        self.lower = lower

    def fit(self, X, y):
        design = np.c_[np.asarray(X), np.ones(len(X))]
        self.weights = np.linalg.solve(design.T @ design, design.T @ np.asarray(y, float))
        return self

    def decision_function(self, X):
        return np.asarray(X) @ self.weights[:-1] + self.weights[-1] - self.lower


def scores_and_labels(code, X, y, queries, lower=0.0):
    """OneVsRest(LeastSquares), fitted to X and y; then decision_function and predict on queries"""
    model = code.OneVsRest(lambda: LeastSquares(lower))
    model.fit(X, y)
    scores = model.decision_function(queries.copy())
    return {"decision_function": scores, "predict": model.predict(queries)}


def fit_twice(code, X, y, queries, X_before, y_before):
    """One OneVsRest fitted to X_before, then to X, while another is fitted in between"""
    model, other = code.OneVsRest(LeastSquares), code.OneVsRest(LeastSquares)
    model.fit(X_before.copy(), y_before.copy())
    model.predict(X_before.copy())
    model.fit(X, y)
    other.fit(X_before, y_before)
    scores = model.decision_function(queries.copy())
    return {"decision_function": scores, "predict": model.predict(queries)}


def what_fit_returns(code, X, y):
    """model = OneVsRest(LeastSquares); model.fit(X, y) is model"""
    model = code.OneVsRest(LeastSquares)
    return model.fit(X, y) is model


def classes(rng, labels, queries, d=2):
    """Clusters on a circle, with queries that are not close to a tie."""
    labels = rng.permutation(labels)
    member = rng.permutation(np.repeat(np.arange(len(labels)), 2 + np.arange(len(labels))))
    angles = 2 * np.pi * member / len(labels) + rng.uniform(0, 6)
    X = rng.normal(0, 0.6, (len(member), d))
    X[:, :2] += 2 * np.c_[np.cos(angles), np.sin(angles)]
    X, y, pool = X.round(1), labels[member], rng.normal(0, 2.5, (20 * queries, d)).round(1)
    scores = np.sort(
        [LeastSquares().fit(X, 2 * (y == k) - 1).decision_function(pool) for k in labels], 0
    )
    return dict(X=X, y=y, queries=pool[scores[-1] - scores[-2] > 0.01][:queries])


@check("one_vs_rest", public=True, run=scores_and_labels)
def three_classes(rng):
    """Three classes labelled 3, 7 and 10"""
    return classes(rng, [3, 7, 10], 8)


@check(
    "one_vs_rest",
    public=True,
    weight=0.5,
    run=what_fit_returns,
    hint="This check looks only at what fit returns.",
)
def returns_self(rng):
    """fit returns self"""
    data = classes(rng, [0, 1, 2], 1)
    return dict(X=data["X"], y=data["y"])


@check("one_vs_rest", trials=3, weight=2, run=scores_and_labels)
def labels_with_gaps(rng):
    """Labels with gaps, some of them negative"""
    labels = [-1, *rng.choice([-9, -4, 1, 5, 8, 16, 33, 100], rng.integers(3, 5), replace=False)]
    return classes(rng, labels, 20, d=3)


@check("one_vs_rest", run=scores_and_labels)
def all_scores_negative(rng):
    """Points that no class claims"""
    return [classes(rng, [2, 5, 6], 12) | dict(lower=lower) for lower in (1.0, 60.0)]


@check("one_vs_rest", run=scores_and_labels)
def two_classes_one_query(rng):
    """Two classes, and a single query"""
    return [classes(rng, *case) for case in (([4, 9], 7), ([-1, 1], 5), ([1, 2, 4], 1))]


@check(
    "one_vs_rest",
    run=fit_twice,
    hint="Does anything survive from an earlier fit, or get shared between two objects?",
)
def fitting_twice(rng):
    """Fitting again starts afresh"""
    before = classes(rng, [0, 2, 5, 9], 1)
    return classes(rng, [1, 5, 6], 10) | dict(X_before=before["X"], y_before=before["y"])


for name, edits, hint in [
    (
        "positions",
        (
            "self.labels_[np.argmax(self.decision_function(X), axis=1)]",
            "np.argmax(self.decision_function(X), axis=1)",
        ),
        "The scores are right, but predict gives column numbers. Which label does each column stand for?",
    ),
    (
        "zero_one_targets",
        ("1, -1", "1, 0"),
        "The models seem to be trained on 0 and 1. What do they expect?",
    ),
    (
        "hard_predictions",
        ("argmax(self.decision_function(X)", "argmax(self.decision_function(X) > 0"),
        "predict seems to use only the signs of the scores. What if two models say yes, or none does?",
    ),
    (
        "largest_magnitude",
        ("argmax(self.decision_function(X)", "argmax(abs(self.decision_function(X))"),
        "predict seems to rank by size alone. A very negative score is a firm no.",
    ),
    (
        "best_starts_at_zero",
        ("argmax(self.decision_function(X)", "argmax(self.decision_function(X).clip(0)"),
        "predict goes wrong when every score is negative. What does your best score start at?",
    ),
    (
        "shared_model",
        (
            "self.models_ = []",
            "self.models_, one = [], self.make_classifier()",
            "self.make_classifier().fit",
            "one.fit",
        ),
        "All the columns are the same. Is one model being trained again and again?",
    ),
    (
        "unsorted_labels",
        ("np.unique(y)", "np.array(list(dict.fromkeys(y)))"),
        "The columns follow the order in which labels first appear. They should be in increasing order.",
    ),
    (
        "transposed",
        ("np.column_stack", "np.array", "axis=1", "axis=0"),
        "decision_function has a row for each class. It should have a column for each.",
    ),
    (
        "keeps_old_models",
        ("self.models_ = []", "self.models_ = getattr(self, 'models_', [])"),
        "A second fit seems to keep the models of the first.",
    ),
    (
        "returns_nothing",
        ("return self\n", "return None\n"),
        "fit should return self, so that calls can be chained.",
    ),
]:
    mistake("one_vs_rest", name, replace=edits, hint=hint)
