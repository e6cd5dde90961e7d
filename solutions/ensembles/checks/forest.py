"""The random forest."""

import numpy as np

from autograder import check, question

from .shared import AFRESH, CHAINED, UNSEEDED, a_seed, mistakes, numbered, some_labels, unfair

question("random_forest", name="RandomForest")


def spy_trees(seen, votes=None):
    """Trees that note their data in `seen`. The k-th to be fitted answers with votes[k]."""

    class Spy:
        def fit(self, X, y):
            self.number = len(seen)
            seen.append((np.array(X), np.array(y)))
            return self

        def predict(self, X):
            if votes is None:
                return np.full(len(X), seen[self.number][1][0])
            return votes[self.number % len(votes), np.asarray(X)[:, 0].astype(int)]

    return Spy


def training_sets(code, X, y, n_trees, seed):
    """RandomForest(make_tree, n_trees, rng).fit(X, y), with trees that note their X and y;
    then again from the same seed. `trees_` numbers its trees in the order of their fitting"""
    seen, again = [], []
    for log in (again, seen):
        forest = code.RandomForest(spy_trees(log), n_trees, np.random.default_rng(seed))
        forest.fit(X.copy(), y.copy())
    kept = sorted(tree.number for tree in forest.trees_)
    first = [part[1] for part in again[:1]]
    return {"X": [s[0] for s in seen], "y": [s[1] for s in seen], "trees_": kept, "again": first}


def fair_training(got, expected, X, y, n_trees, seed):
    same = np.all(np.array(got["X"])[:, :, None] == X, axis=3)
    if not same.any(2).all():
        return "A tree was given a row that is not a row of X."
    if np.any(np.array(got["y"]) != y[same.argmax(2)]):
        return "A tree was given rows with the labels of other rows."
    if got["trees_"] != list(range(n_trees)):
        return "trees_ should hold each fitted tree once. Is every tree a new object?"
    if np.any(got["again"][0] != got["y"][0]):
        return UNSEEDED
    return unfair(same.argmax(2), len(y))


def elected(code, y, votes):
    """RandomForest.fit(X, y), then predict, where tree k predicts votes[k, i] for row i"""
    forest = code.RandomForest(spy_trees([], votes), len(votes), np.random.default_rng(0))
    forest.fit(numbered(len(y)) % votes.shape[1], y)
    return forest.predict(numbered(votes.shape[1]))


def elected_after_refit(code, y, votes):
    """One RandomForest fitted to other labels, then to y, while another is fitted in between"""
    stale, X = np.full_like(votes, 99), numbered(len(y)) % votes.shape[1]
    make_tree, rng = spy_trees([], np.vstack([stale, votes, stale])), np.random.default_rng(0)
    forest, other = (code.RandomForest(make_tree, len(votes), rng) for _ in range(2))
    forest.fit(X.copy(), np.full_like(y, 99))
    forest.predict(X.copy())
    forest.fit(X.copy(), y)
    other.fit(X, np.full_like(y, 99))
    return forest.predict(numbered(votes.shape[1]))


def forest_returns(code, X, y):
    """forest = RandomForest(make_tree, 2, rng); forest.fit(X, y) is forest"""
    forest = code.RandomForest(spy_trees([]), 2, np.random.default_rng(0))
    return forest.fit(X, y) is forest


def ballots(rng, tallies, labels):
    """For each tally, a column of votes in which each label comes first in turn."""
    columns = [
        rng.permutation(np.repeat(np.roll(labels, turn)[: len(tally)], tally))
        for tally in tallies
        for turn in range(len(labels))
    ]
    return dict(y=np.tile(labels, 2), votes=np.column_stack(columns))


def any_winner(got, expected, y, votes):
    if np.any((votes == got).sum(0) < (votes == expected).sum(0)):
        return "Another label has more votes than the one that you predict."


@check("random_forest", public=True, run=training_sets, judge=fair_training)
def forest_samples_small(rng):
    """Each tree gets a bootstrap sample of its own"""
    return dict(X=numbered(8), y=3 * rng.permutation(8), n_trees=5, seed=a_seed(rng))


@check("random_forest", public=True, run=elected)
def forest_votes_small(rng):
    """Five trees vote"""
    return ballots(rng, [(2, 1, 1, 1), (3, 2)], [1, 3, 7, 10])


@check("random_forest", public=True, weight=0.5, run=forest_returns)
def forest_returns_self(rng):
    """fit returns self"""
    return dict(X=numbered(3), y=np.array([3, 7, 7]))


@check("random_forest", weight=3, run=training_sets, judge=fair_training)
def forest_samples(rng):
    """Rows keep their labels, samples differ, and a seed repeats them"""
    return [
        dict(X=numbered(n, d), y=rng.permutation(n) - 4, n_trees=n_trees, seed=a_seed(rng))
        for n, d, n_trees in ((int(rng.integers(12, 20)), 4, 30), (25, 1, 1))
    ]


@check("random_forest", weight=2, run=elected)
def forest_votes(rng):
    """Labels with gaps, winners with under half of the votes, one tree, and one row"""
    tallies = [(3, 2, 2), (4, 3), (7,), (3, 2, 1, 1)], [(1,)], [(4, 3, 3), (6, 4)]
    cases = [ballots(rng, tally, some_labels(rng, 4)) for tally in tallies]
    return [*cases, cases[0] | dict(votes=cases[0]["votes"][:, :1])]


@check("random_forest", run=elected, judge=any_winner)
def forest_ties(rng):
    """Tied votes"""
    return ballots(rng, [(3, 3), (2, 2, 1, 1), (2, 2, 2)], some_labels(rng, 4))


@check("random_forest", run=elected_after_refit, hint=AFRESH)
def forest_refit(rng):
    """Fitting again starts afresh"""
    return ballots(rng, [(3, 2)], some_labels(rng, 3))


WINNER = "labels[np.argmax(counts, axis=0)]"

mistakes("random_forest", [
    ("no_sample", "X[rows], y[rows]", "X, y", "Every tree is trained on the full data. What becomes of the sample?"),
    ("labels_apart", "y[rows]", "y[bootstrap(len(y), self.rng)]", "Rows and labels seem to be sampled separately, so they no longer match."),
    ("one_sample", "rows = bootstrap(len(y), self.rng)", "rows = rows if self.trees_ else bootstrap(len(y), self.rng)", "All the trees get the same sample. Where is it drawn?"),
    ("shared_tree", "self.trees_ = []", "self.trees_, one = [], self.make_tree()", "self.make_tree().fit", "one.fit", "Only the last fit counts. Is one tree being trained again and again?"),
    ("averages_labels", WINNER, "np.round(votes.mean(axis=0))", "This is the mean of the labels, which may be a label that no tree voted for."),
    ("median_label", WINNER, "np.median(votes, axis=0)", "This is the median of the labels. With three classes, need it have the most votes?"),
    ("positions", WINNER, "np.argmax(counts, axis=0)", "These are positions in the list of labels. Which label does each stand for?"),
    ("labels_as_positions", WINNER, "[np.bincount(column).argmax() for column in votes.T]", "Labels seem to be used as positions in an array. They may be negative."),
    ("keeps_old_trees", "self.trees_ = []", "self.trees_ = getattr(self, 'trees_', [])", "A second fit seems to keep the trees of the first."),
    ("returns_nothing", "return self\n", "return None\n", CHAINED),
])  # fmt: skip
