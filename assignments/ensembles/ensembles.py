# %% [markdown]
# # Trees, forests and boosting
#
# A decision tree predicts by asking a few yes-or-no questions. One tree is easy to read, but a small
# one is crude and a large one is erratic. You will grow trees from scratch, then cure each fault with
# an *ensemble*: a **random forest** lets many large trees vote, and **gradient boosting** adds up many
# small ones. Your own code will tell wines apart and predict the fuel economy of cars.
#
# **Conventions for the whole assignment**
#
# - `X` is a float array of shape `(n, d)`: `n` examples with `d` features each, both at least 1.
# - `y` is an array of shape `(n,)`, of integers or floats. *Class labels* are any integers, such as
#   -1, 3 and 10, and there may be any number of classes.
# - Several questions take a function or an object as an argument. Use the one that you are given: the
#   checks pass in simple stand-ins, so that each part is tested apart from the others.
# - `rng` is a NumPy generator, from `np.random.default_rng(seed)`. Take **all** your randomness from
#   it, so that a seed repeats a result. Which of its methods you call is up to you.
# - Loops are as welcome as vectorised code.

# %% [markdown]
# ## How to work
#
# Replace each `raise NotImplementedError` with your own code. Keep the names
# that are given, and the order of the arguments. Add helpers and cells wherever you like.
#
# - **Set up.** Keep this file beside `tests/` and `data/`, and run `pip install -r requirements.txt`.
# - **Check.** Run `pytest` in this folder, or `pytest -k gini` for one question.
#   `python ensembles.py` shows the plots and tables.
# - **Points.** The 90 automatic points come from checks. Those that you can run are worth 25% of them; hidden ones try
#   other inputs against the same description. Staff mark the written questions, worth 10.
# - **Rules.** You may import numpy, pandas, matplotlib and Python's standard library. Your code
#   has 2 s for each call. While it is graded, it cannot use the network or run other programs.
#   A list will do where an array is asked for, if it has the right shape.

# %%
import statistics

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

# %% [markdown]
# ## 1. Gini impurity
#
# A good question sorts the examples into groups that are less mixed than before, so we need a measure
# of mixing: an *impurity*. If $p_k$ is the share of the labels that belong to class $k$,
#
# $$\text{Gini} = \sum_k p_k\,(1 - p_k)$$
#
# This is the chance that two labels, drawn with replacement, differ. It is 0 for a *pure* group, which
# has only one class. The labels 3, 3, 7, 10 have shares $\frac12, \frac14, \frac14$, which gives
# $\frac14 + \frac3{16} + \frac3{16} = 0.625$.


# %%
def gini(y):
    """The Gini impurity of the class labels y, as one number.

    >>> float(gini(np.array([3, 3, 7, 10])))
    0.625
    """
    # Your code here
    raise NotImplementedError("gini")


# %% [markdown]
# ## 2. Entropy
#
# Entropy measures mixing in **bits**: how many yes-or-no questions it takes, on average and at best,
# to learn a label.
#
# $$H = -\sum_k p_k \log_2 p_k$$
#
# A class with no examples adds nothing, so a pure group has entropy 0. For the labels above,
# $H = \frac12 \cdot 1 + \frac14 \cdot 2 + \frac14 \cdot 2 = 1.5$.


# %%
def entropy(y):
    """The entropy of the class labels y in bits, as one number.

    >>> float(entropy(np.array([3, 3, 7, 10])))
    1.5
    """
    # Your code here
    raise NotImplementedError("entropy")


# %% [markdown]
# ## 3. Information gain
#
# A *split* sends $n_L$ of the $n$ examples left and the other $n_R$ right. Its *gain* is the impurity
# $I$ that it removes. Each side counts by its size, since a pure side with one example in it is no
# great achievement:
#
# $$\text{gain} = I(y) - \frac{n_L}{n}\, I(y_L) - \frac{n_R}{n}\, I(y_R)$$
#
# `impurity` is a function from an array of targets to a number. With `entropy` the gain is the
# *information gain* proper; `gini` serves as well; and with the variance, `np.var`, the same formula
# splits real-valued targets for regression. Each side has at least one example.
#
# Send the first of 3, 3, 7, 10 left. That side is pure and the other has Gini impurity $\frac23$, so
# the gain is $0.625 - \frac14 \cdot 0 - \frac34 \cdot \frac23 = 0.125$.


# %%
def information_gain(y, goes_left, impurity):
    """The gain of a split, as one number. goes_left is a boolean array of shape (n,).

    >>> goes_left = np.array([True, False, False, False])
    >>> round(float(information_gain(np.array([3, 3, 7, 10]), goes_left, gini)), 3)
    0.125
    """
    # Your code here
    raise NotImplementedError("information_gain")


# %% [markdown]
# ## 4. The best split
#
# Our questions all have one form: an example goes **left if `x[feature] <= threshold`**, and right
# otherwise. Try every candidate and return the one with the largest gain under `impurity`.
#
# - A feature's candidate thresholds are the **midpoints** between its neighbouring **distinct**
#   values. The column 4, 1, 2, 2 has two: 1.5 and 3.
# - If several candidates tie for the largest gain, any of them is right.
# - Return the best candidate **even if its gain is 0**. When the label is the exclusive-or of two
#   features, no first question gains anything, yet a second one then settles the matter.
# - Return `None` only if there is no candidate at all, because every column is constant.
#
# If that column has the labels 7, 3, 3, 3, the threshold 1.5 has a Gini gain of 0.042, and the
# threshold 3 makes both sides pure and gains 0.375.


# %%
def best_split(X, y, impurity):
    """The pair (feature, threshold), where feature is a column number; or None.

    >>> X = np.array([[0.0, 4.0], [0.0, 1.0], [0.0, 2.0], [0.0, 2.0]])
    >>> feature, threshold = best_split(X, np.array([7, 3, 3, 3]), gini)
    >>> int(feature), float(threshold)
    (1, 3.0)
    """
    # Your code here
    raise NotImplementedError("best_split")


# %% [markdown]
# ## 5. Growing a tree
#
# Split the examples, then treat each side in the same way. A tree is a nest of dictionaries, with two
# kinds of node:
#
# | Node | Keys |
# |---|---|
# | a leaf | `"value"`: its prediction. Only leaves have this key. |
# | a question | `"feature"` and `"threshold"`; `"left"` and `"right"`, which are trees themselves |
#
# Two functions say what sort of tree to grow. Call each with just the examples that reach the node.
#
# - `find_split(X, y)` returns `(feature, threshold)` or `None`, as `best_split` does. Its threshold
#   leaves neither side empty, but need not be a midpoint: an example that equals it goes left.
# - `leaf_value(y)` returns a leaf's prediction, such as the commonest label or the mean.
#
# A node is a leaf if its targets are **all equal**, if `find_split` gives `None`, or if `max_depth`
# questions have been asked on the way to it. So `max_depth=0` gives a single leaf, and `max_depth=1`
# at most one question and two leaves: a *stump*. A feature may be asked about again further down.


# %%
def grow_tree(X, y, find_split, leaf_value, max_depth):
    """The tree, as nested dictionaries. max_depth is a whole number, at least 0.

    >>> X, y = np.array([[1.0], [2.0], [4.0]]), np.array([3, 3, 7])
    >>> tree = grow_tree(X, y, lambda X, y: (0, 3.0), lambda y: int(y[0]), 5)
    >>> tree["feature"], tree["threshold"], tree["left"], tree["right"]
    (0, 3.0, {'value': 3}, {'value': 7})
    """
    # Your code here
    raise NotImplementedError("grow_tree")


# %% [markdown]
# ## 6. Predicting with a tree
#
# Each row of `X` starts at the root and follows its answers down to a leaf, whose value is the
# prediction. Values may be class labels or real numbers, and the whole tree may be one leaf. The rule
# is the one that grew the tree: a row that **equals** the threshold goes left.


# %%
def predict_tree(tree, X):
    """The value of the leaf that each row of X reaches, with shape (n,).

    >>> tree = {"feature": 0, "threshold": 3.0, "left": {"value": 3}, "right": {"value": 7}}
    >>> predict_tree(tree, np.array([[5.0], [3.0], [-1.0]])).tolist()
    [7, 3, 3]
    """
    # Your code here
    raise NotImplementedError("predict_tree")


# %% [markdown]
# The class below wraps your functions in the usual `fit` and `predict`. Try it on 178 Italian wines
# from three grape cultivars, half for training and half for testing, with just two of the 13
# measurements so that we can see the result. Every question is a horizontal or vertical cut.


# %%
class Tree:
    def __init__(self, find_split, leaf_value, max_depth):
        self.settings = find_split, leaf_value, max_depth

    def fit(self, X, y):
        self.X, self.y = np.array(X), np.array(y)
        self.root = grow_tree(self.X, self.y, *self.settings)
        return self

    def predict(self, X):
        return np.asarray(predict_tree(self.root, X))


def gini_split(X, y):
    return best_split(X, y, gini)


def halves(table, features, target):
    """X and y of the training rows, then X and y of the test rows."""
    parts = table[table["train"] == 1], table[table["train"] == 0]
    return [a for part in parts for a in (part[features].to_numpy(float), part[target].to_numpy())]


# %%
if __name__ == "__main__":
    try:
        pair = ["alcohol", "flavanoids"]
        X_fit, y_fit, X_test, y_test = halves(pd.read_csv("data/wine.csv"), pair, "cultivar")
        wine_trees = {k: Tree(gini_split, statistics.mode, k).fit(X_fit, y_fit) for k in (1, 2, 10)}
        across, up = np.meshgrid(np.linspace(11, 15, 120), np.linspace(0, 4.2, 120))
        grid = np.column_stack([across.ravel(), up.ravel()])
        regions = {k: t.predict(grid).reshape(up.shape) for k, t in wine_trees.items()}
        colours = ["tab:blue", "tab:orange", "tab:green"]
        _, axes = plt.subplots(1, 3, figsize=(13, 4), layout="constrained")
        for ax, (k, model) in zip(axes, wine_trees.items()):
            ax.contourf(across, up, regions[k], [0.5, 1.5, 2.5, 3.5], colors=colours, alpha=0.2)
            for c, colour, marker in zip((1, 2, 3), colours, "o^s"):
                ax.scatter(*X_fit[y_fit == c].T, c=colour, marker=marker, label=f"cultivar {c}")
            wrong = np.sum(model.predict(X_fit) != y_fit), np.sum(model.predict(X_test) != y_test)
            ax.set_title(f"max_depth {k}: {wrong[0]} training and {wrong[1]} test errors")
            ax.set(xlabel=pair[0], ylabel=pair[1])
        axes[0].legend(loc="lower left")
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ## 7. The bootstrap
#
# A deep tree fits every training example, and other examples would have given a different tree. A vote
# among many such trees would be steadier, but we have only one training set. The *bootstrap* imitates
# new ones: draw $n$ of the $n$ rows, independently and uniformly, **with replacement**.
#
# With $n = 5$ you might get the row numbers 3, 0, 3, 4, 0. A given row is missed with probability
# $(1 - 1/n)^n \approx 1/e$, so a large sample holds about 63% of the distinct rows.


# %%
def bootstrap(n, rng):
    """n row numbers, each from 0 to n - 1, as an integer array. Any order will do.

    >>> rows = bootstrap(10000, np.random.default_rng(0))
    >>> len(rows), round(len(set(rows)) / 10000, 1)
    (10000, 0.6)
    """
    # Your code here
    raise NotImplementedError("bootstrap")


# %% [markdown]
# ## 8. Splitting on random features
#
# Trees on different samples still tend to open with the same strong feature, and so to make the same
# errors. A forest forces variety by letting each split see only a few features. (Some accounts draw
# them once per tree. We draw afresh at **every split**, as the standard random forest does.)
#
# 1. Draw $m = \lfloor \sqrt{d} \rfloor$ **different** columns; every such set is equally likely.
# 2. Call `find_split` once, on those columns of `X` and all of `y`.
# 3. If it gives `None`, return `None`. Otherwise return its split, with the feature numbered as a
#    column of the **full** `X`.
#
# With $d = 8$ you draw 2 columns, say 6 and 3. If `find_split` then gives `(1, 0.5)`, return `(3, 0.5)`.


# %%
def random_split(X, y, find_split, rng):
    """The pair (feature, threshold) that find_split chooses among m random columns; or None.

    >>> X = np.array([[0.0, 10.0, 20.0], [2.0, 12.0, 22.0]])
    >>> feature, threshold = random_split(X, np.array([3, 7]), gini_split, np.random.default_rng(0))
    >>> (feature, threshold) in [(0, 1.0), (1, 11.0), (2, 21.0)]
    True
    """
    # Your code here
    raise NotImplementedError("random_split")


# %% [markdown]
# ## 9. A random forest
#
# Train `n_trees` trees, each on a bootstrap sample of its own, and let them vote. The trees do not
# depend on each other, so adding more only steadies the vote: it cannot make a forest overfit.
#
# - `make_tree()` returns a new, untrained tree with two methods: `fit(X, y)`, which returns the tree,
#   and `predict(X)`, which gives class labels of shape `(n,)`.
# - Give each tree all the columns: drawing features is the tree's own business.
# - Keep the trained trees in the list `self.trees_`. Fitting again forgets the earlier fit.
# - The forest predicts the label with the **most votes**, which may be fewer than half. If labels tie,
#   any of them is right.
#
# The five votes 10, 3, 7, 10, -1 elect 10. Labels are names, so their mean or median means nothing.


# %%
class RandomForest:
    def __init__(self, make_tree, n_trees, rng):
        self.make_tree, self.n_trees, self.rng = make_tree, n_trees, rng

    def fit(self, X, y):
        """Train the trees (there is at least one), and return self."""
        # Your code here
        raise NotImplementedError("fit")

    def predict(self, X):
        """The elected label for each row of X, with shape (n,)."""
        # Your code here
        raise NotImplementedError("predict")


# %% [markdown]
# ## 10. Feature importance
#
# Nobody can read fifty trees, but we can ask which features did the work. Send a tree's $n$ training
# examples down it. If $n_t$ of them reach question $t$, credit that question's feature with its gain
# on those examples, weighted by their share:
#
# $$\text{importance}_j = \sum_{t \text{ asks about feature } j} \frac{n_t}{n}\; \text{gain}_t$$
#
# A feature that is never asked about gets 0. Do **not** rescale the result: it adds up to the impurity
# that the whole tree removes. A forest's importances are the mean over its trees.
#
# Suppose the root splits 3, 3, 7, 10 into 3, 3 and 7, 10 by feature 2, for 1 bit. Feature 0 then parts
# 7 from 10, which gains 1 bit on half of the examples. The importances are $(0.5, 0, 1)$.


# %%
def feature_importance(tree, X, y, impurity):
    """An array of shape (d,). X and y are what the tree was grown on, so no node is empty.

    >>> below = {"feature": 0, "threshold": 0.5, "left": {"value": 7}, "right": {"value": 10}}
    >>> tree = {"feature": 2, "threshold": 0.5, "left": {"value": 3}, "right": below}
    >>> X = np.array([[0.0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]])
    >>> feature_importance(tree, X, np.array([3, 3, 7, 10]), entropy).tolist()
    [0.5, 0.0, 1.0]
    """
    # Your code here
    raise NotImplementedError("feature_importance")


# %% [markdown]
# Now grow a forest on all 13 measurements, plus a column of pure noise. It takes a few seconds. Your
# figures depend on how you draw from `rng`, but the forest should beat nearly all of its own trees.

# %%
if __name__ == "__main__":
    try:
        wine_rng = np.random.default_rng(0)
        wines = pd.read_csv("data/wine.csv").assign(NOISE=wine_rng.normal(size=178))
        names = wines.columns.drop(["cultivar", "train"])
        X_fit, y_fit, X_test, y_test = halves(wines, names, "cultivar")
        recipe = (lambda X, y: random_split(X, y, gini_split, wine_rng)), statistics.mode, 10
        forest = RandomForest(lambda: Tree(*recipe), 50, wine_rng).fit(X_fit, y_fit)
        alone = [np.sum(t.predict(X_test) != y_test) for t in forest.trees_]
        together = np.sum(forest.predict(X_test) != y_test)
        credit = [feature_importance(t.root, t.X, t.y, gini) for t in forest.trees_]
        _, axes = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
        axes[0].hist(alone, np.arange(max(alone) + 2) - 0.5, label="single trees")
        axes[0].axvline(together, color="tab:red", linewidth=3, label="their vote")
        axes[0].set_title(f"average tree: {np.mean(alone):.1f} errors; forest: {together}")
        axes[0].set(xlabel="errors on the 89 test wines", ylabel="trees")
        axes[0].legend()
        pd.Series(np.mean(credit, axis=0), names).sort_values().plot.barh(ax=axes[1])
        axes[1].set(title="feature importance", xlabel="Gini impurity removed, mean over the trees")
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ### Written question: the forest and its trees
#
# Why does the vote make far fewer errors than the average tree, and what would happen to that advantage
# without the bootstrap and the random features? Then explain why the noise column's importance is not
# exactly 0. Four or five sentences are enough.

# %% [markdown]
# **Answer (why_forests_work):**
#
# _Replace this line with your answer._

# %% [markdown]
# ## 11. Losses for boosting: absolute error
#
# Boosting builds a score $f(x)$ in small steps, each of which corrects the steps before. It needs two
# things from a loss $L(y, f)$:
#
# - **where to start:** the constant $c$ that minimises $\sum_i L(y_i, c)$;
# - **which way to move:** each example's *negative gradient* $r_i = -\partial L(y_i, f_i) / \partial f_i$.
#
# For the squared loss $\frac12 (y - f)^2$ these are the mean and the plain residual:


# %%
class SquaredLoss:
    def best_constant(self, y):
        return np.mean(y)

    def negative_gradient(self, y, scores):
        return y - scores


# %% [markdown]
# Do the same for the absolute loss,
#
# $$L(y, f) = |y - f|$$
#
# Differentiate it for $f < y$ and for $f > y$. Then find the constant at which the pulls from the
# targets above and below it cancel. Where $f = y$ the loss has a corner, and any value from -1 to 1 is
# right. If several constants are equally good, any of them is right.


# %%
class AbsoluteLoss:
    """The loss |y - f|, for real targets.

    >>> y = np.array([1.0, 2.0, 90.0])
    >>> float(AbsoluteLoss().best_constant(y))
    2.0
    >>> AbsoluteLoss().negative_gradient(y, np.array([1.5, 0.0, 5.0])).tolist()
    [-1.0, 1.0, 1.0]
    """

    def best_constant(self, y):
        """The number with the least total loss."""
        # Your code here
        raise NotImplementedError("best_constant")

    def negative_gradient(self, y, scores):
        """One value for each example. y, scores and the result have shape (n,)."""
        # Your code here
        raise NotImplementedError("negative_gradient")


# %% [markdown]
# ## 12. Losses for boosting: two classes
#
# To classify, let $y$ be **-1 or +1**, and read the score as the log-odds of +1, so that its
# probability is $p = 1 / (1 + e^{-f})$. Minus the log of the true label's probability is the *log loss*:
#
# $$L(y, f) = \ln\bigl(1 + e^{-y f}\bigr)$$
#
# Use the chain rule for the negative gradient. It should have the sign of $y$, and fade to 0 as the
# score becomes confidently right. The best constant is the score whose $p$ equals the share of +1
# labels. Both labels occur when we ask for it, and scores stay between -50 and 50.
#
# Three labels of +1 and one of -1 have odds of 3 to 1, so the best constant is $\ln 3 = 1.099$.


# %%
class LogLoss:
    """The loss ln(1 + exp(-y f)), for labels -1 and +1.

    >>> y = np.array([1, 1, 1, -1])
    >>> round(float(LogLoss().best_constant(y)), 3)
    1.099
    >>> np.round(LogLoss().negative_gradient(y, np.array([0.0, 2.0, -2.0, 2.0])), 3).tolist()
    [0.5, 0.119, 0.881, -0.881]
    """

    def best_constant(self, y):
        """The number with the least total loss."""
        # Your code here
        raise NotImplementedError("best_constant")

    def negative_gradient(self, y, scores):
        """One value for each example. y, scores and the result have shape (n,)."""
        # Your code here
        raise NotImplementedError("negative_gradient")


# %% [markdown]
# ## 13. Gradient boosting
#
# Gradient descent would move each training score along its $r_i$, but that says nothing about new
# points. So fit a small regression model to the $r_i$, and move along *its* predictions instead. Start
# with $f_0(x) =$ the loss's best constant for `y`. Then, for $m = 1, \dots, \text{rounds}$:
#
# 1. Find the negative gradient $r$ at the current training scores $f_{m-1}(x_i)$.
# 2. Fit a new learner $h_m$ to `X` and $r$.
# 3. Take a step: $\;f_m(x) = f_{m-1}(x) + \text{rate} \cdot h_m(x)$.
#
# `make_learner()` returns a new, untrained model with `fit(X, y)`, which returns the model, and
# `predict(X)`. `loss` is any object with the two methods above. Take every round (there is at least
# one) at the same rate, with no line search. Predictions are the raw scores, whatever the loss, and
# are floats even if `y` holds integers. Fitting again forgets the earlier fit.
#
# Take the squared loss, $y = (2, 10)$, rate 0.5 and a learner that fits $r$ perfectly. Then
# $f_0 = (6, 6)$ and $r = (-4, 4)$, so $f_1 = (4, 8)$. Next $r = (-2, 2)$, so $f_2 = (3, 9)$.


# %%
def regression_tree(max_depth=2):
    return Tree(lambda X, y: best_split(X, y, np.var), np.mean, max_depth)


class GradientBoosting:
    """A sum of small regression models.

    >>> X, y = np.array([[0.0], [1.0]]), np.array([2, 10])
    >>> model = GradientBoosting(regression_tree, SquaredLoss(), 2, 0.5).fit(X, y)
    >>> model.staged_predict(X).tolist()
    [[6.0, 6.0], [4.0, 8.0], [3.0, 9.0]]
    """

    def __init__(self, make_learner, loss, rounds, rate):
        self.make_learner, self.loss, self.rounds, self.rate = make_learner, loss, rounds, rate

    def fit(self, X, y):
        """Train one learner in each round, and return self."""
        # Your code here
        raise NotImplementedError("fit")

    def staged_predict(self, X):
        """An array of shape (rounds + 1, n), whose row m holds f_m at every row of X."""
        # Your code here
        raise NotImplementedError("staged_predict")

    def predict(self, X):
        """The scores after the last round, with shape (n,)."""
        # Your code here
        raise NotImplementedError("predict")


# %% [markdown]
# Predict the fuel economy of 392 cars from their horsepower, with trees of depth 2. Watch the constant
# bend into a curve, and compare the error on the training cars with that on the test cars.

# %%
if __name__ == "__main__":
    try:
        cars = pd.read_csv("data/auto_mpg.csv")
        X_fit, y_fit, X_test, y_test = halves(cars, ["horsepower"], "mpg")
        power = np.linspace(45, 230, 300)[:, None]
        booster = GradientBoosting(regression_tree, SquaredLoss(), 60, 0.3).fit(X_fit, y_fit)
        curves = booster.staged_predict(power)
        _, axes = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
        axes[0].scatter(X_fit, y_fit, s=10, c="silver")
        for m in (0, 1, 5, 60):
            axes[0].plot(power, curves[m], label=f"$f_{{{m}}}$")
        for part, X_part, y_part in (("training", X_fit, y_fit), ("test", X_test, y_test)):
            error = np.abs(booster.staged_predict(X_part) - y_part).mean(axis=1)
            axes[1].plot(error, label=f"{part}: least in round {np.argmin(error)}")
        axes[0].set(xlabel="horsepower", ylabel="miles per gallon", title="the training cars")
        axes[1].set(xlabel="round", ylabel="mean absolute error", title="error, round by round")
        axes[0].legend()
        axes[1].legend()
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# Only the loss changes in the next two plots. On the left, we spoil five training targets by moving
# the decimal point, so that 18.0 becomes 180. (The absolute loss gets a higher rate, because its
# gradients are smaller.) On the right, the same code classifies: does a car exceed 25 miles per gallon?

# %%
if __name__ == "__main__":
    try:
        X_fit, y_fit, _, _ = halves(pd.read_csv("data/auto_mpg.csv"), ["horsepower"], "mpg")
        power = np.linspace(45, 230, 300)[:, None]
        spoilt = np.where(np.arange(len(y_fit)) % 40 == 5, 10 * y_fit, y_fit)
        tasks = {
            "squared": (SquaredLoss(), 0.3, spoilt),
            "absolute": (AbsoluteLoss(), 1.0, spoilt),
            "log": (LogLoss(), 1.0, np.where(y_fit > 25, 1, -1)),
        }
        fitted = {
            name: GradientBoosting(regression_tree, loss, 30, rate).fit(X_fit, goal).predict(power)
            for name, (loss, rate, goal) in tasks.items()
        }
        _, axes = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
        axes[0].scatter(X_fit, spoilt, s=10, c="silver")
        for name in ("squared", "absolute"):
            axes[0].plot(power, fitted[name], label=f"{name} loss")
        axes[0].set(xlabel="horsepower", ylabel="miles per gallon", ylim=(0, 100))
        axes[0].set_title("five spoilt targets, all above the top of the plot")
        axes[0].legend()
        axes[1].scatter(X_fit, y_fit > 25, s=10, c="silver")
        axes[1].plot(power, 1 / (1 + np.exp(-np.asarray(fitted["log"]))))
        axes[1].set(xlabel="horsepower", ylabel="probability of over 25 mpg", title="log loss")
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ### Written question: when boosting goes wrong
#
# More trees do a forest no harm, yet boosting's test error bottoms out and creeps back up while its
# training error keeps falling. Why, and how would you choose the number of rounds? Then use the two
# negative gradients to explain why the spoilt targets wreck the fit under one loss and not the other.
# Four or five sentences are enough.

# %% [markdown]
# **Answer (when_boosting_fails):**
#
# _Replace this line with your answer._

# %% [markdown]
# *The topics follow Giri Iyengar's primer on supervised learning. The data sets are credited in
# `data/README.md`.*

# %% [markdown]
# ## Hand in
#
# Hand in this file.
# Keep your answers in the notebook or in the script, not some in each.
