# %% [markdown]
# # SVM labs: margins, penalties and an exact solver
#
# In the last assignment you trained an SVM approximately. Now you will write the kind of solver
# that real libraries use, and with it reproduce the lecture's three labs down to the last support
# vector. On the way you will measure margins and compare losses and penalties; at the end you will
# tune a classifier of real tumour samples by cross-validation.
#
# **Conventions for the whole assignment**
#
# - Arrays are NumPy arrays. `X` holds floats and has shape `(n, d)`, with no column of ones.
#   `n` or `d` may be 1 unless a question says otherwise.
# - `y` has shape `(n,)` and holds the integers -1 and +1, except in question 11.
# - The sign of the *score* $f(x)$ is the predicted class; a score of exactly 0 may count as either.
#   An example's *margin* is $m_i = y_i\, f(x_i)$.
# - `cost` is the positive price of a unit of slack. A **larger** cost tolerates **less** slack.
# - Loops earn the same marks as vectorised code, but the plots will keep you waiting.

# %% [markdown]
# ## How to work
#
# Replace each `raise NotImplementedError` with your own code. Keep the names
# that are given, and the order of the arguments. Add helpers and cells wherever you like.
#
# - **Set up.** Keep this file beside `tests/` and `data/`, and run `pip install -r requirements.txt`.
# - **Check.** Run `pytest` in this folder, or `pytest -k geometric_margin` for one question.
#   `python svm_labs.py` shows the plots and tables.
# - **Points.** The 90 automatic points come from checks. Those that you can run are worth 25% of them; hidden ones try
#   other inputs against the same description. Staff mark the written questions, worth 10.
# - **Rules.** You may import numpy, pandas, matplotlib and Python's standard library. Your code
#   has 2 s for each call (`smo`: 30 s). While it is graded, it cannot use the network or run other programs.
#   A list will do where an array is asked for, if it has the right shape.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd


def load(name):
    """A lab's points and labels."""
    table = pd.read_csv(f"data/svm_lab_{name}.csv")
    return table[["x1", "x2"]].to_numpy(), table["y"].to_numpy()


def load_tumours(train):
    """The 300 training rows or the 269 test rows. Malignant is +1."""
    table = pd.read_csv("data/breast_cancer.csv")
    table = table[table["train"] == int(train)]
    return table.iloc[:, :30].to_numpy(), np.where(table["diagnosis"] == "malignant", 1, -1)


def grid_around(X):
    """The 80 x 80 points at which a plot needs scores or predictions."""
    across, up = np.meshgrid(*np.linspace(X.min(0) - 0.5, X.max(0) + 0.5, 80).T)
    return np.column_stack([across.ravel(), up.ravel()])


def draw(ax, X, y, title, scores=None, predicted=None, ringed=None):
    """The points, over the street of `scores` or the regions of `predicted` on grid_around(X)."""
    across, up = grid_around(X).T.reshape(2, 80, 80)
    labels = np.unique(y)
    colours = ["tab:blue", "tab:orange", "tab:green"][: len(labels)]
    if predicted is None:
        height = np.reshape(scores, up.shape)
        ax.contour(across, up, height, [-1, 0, 1], colors="k", linestyles=["--", "-", "--"])
        ax.contourf(across, up, height, [-1e9, 0, 1e9], colors=colours, alpha=0.15)
    else:
        region = np.searchsorted(labels, predicted).reshape(up.shape)
        ax.contourf(across, up, region, np.arange(len(labels) + 1) - 0.5, colors=colours, alpha=0.2)
    for label, colour, marker in zip(labels, colours, "o^s"):
        ax.scatter(*X[y == label].T, c=colour, marker=marker, s=14, label=f"y = {label}")
    if ringed is not None:
        ax.scatter(*X[np.asarray(ringed, bool)].T, s=60, facecolors="none", edgecolors="0.4")
    ax.set(title=title, xlabel="$x_1$", ylabel="$x_2$")
    ax.legend(loc="upper left")


# %% [markdown]
# # Part I. Margins, losses and penalties
#
# ## 1. Separability and the geometric margin
#
# A hyperplane $w \cdot x + b = 0$ *separates* the data if every example lies strictly on its own
# side, and data for which such a hyperplane exists are *linearly separable*. Doubling $w$ and $b$
# doubles every margin without moving the hyperplane, so to compare hyperplanes we need true
# distances, counted as negative on the wrong side:
#
# $$D_i = \frac{y_i\,(w \cdot x_i + b)}{\lVert w \rVert}$$
#
# The *geometric margin* is the **smallest** $D_i$, sign included. It is positive exactly when the
# hyperplane separates the data. $\lVert w \rVert$ is the Euclidean length of $w$, which is never
# all zeros.
#
# With $w = (3, 4)$ and $b = -5$, the example $(3, 4)$ labelled $+1$ has $D = 20/5 = 4$, and
# $(0, 0)$ labelled $-1$ has $D = 5/5 = 1$. The geometric margin is 1.


# %%
def geometric_margin(w, b, X, y):
    """The smallest signed distance, as one number. w has shape (d,) and b is a number.

    >>> X, y = np.array([[3.0, 4.0], [0.0, 0.0]]), np.array([1, -1])
    >>> float(geometric_margin(np.array([3.0, 4.0]), -5.0, X, y))
    1.0
    """
    # Your code here
    raise NotImplementedError("geometric_margin")


# %% [markdown]
# ## 2. Slack
#
# Most data are not separable. So ask for a clear street of half-width $M > 0$ on each side of the
# hyperplane, and let each example off by a *slack* $\epsilon_i$:
#
# $$D_i \ge M\,(1 - \epsilon_i) \qquad\qquad \epsilon_i \ge 0$$
#
# Return the **smallest** slack that each example needs. It is 0 outside the street on the right
# side, 1 on the hyperplane, and above 1 on the wrong side. An SVM's street has
# $M = 1 / \lVert w \rVert$, and then the slack is the hinge loss; here $M$ can be anything.
#
# With $M = 2$, the distances 4 and 1 above need slacks 0 and 0.5.


# %%
def slack(w, b, X, y, half_width):
    """The smallest slack of each example, with shape (n,). half_width is M.

    >>> X, y = np.array([[3.0, 4.0], [0.0, 0.0]]), np.array([1, -1])
    >>> slack(np.array([3.0, 4.0]), -5.0, X, y, 2.0).tolist()
    [0.0, 0.5]
    """
    # Your code here
    raise NotImplementedError("slack")


# %% [markdown]
# ## 3. Hinge against logistic loss
#
# A linear SVM and logistic regression differ only in what they charge for a margin $m$:
#
# | `loss` | value $L(m)$ | slope $L'(m)$ |
# |---|---|---|
# | `"hinge"` | $\max(0,\, 1 - m)$ | $-1$ below $m = 1$, and $0$ above |
# | `"logistic"` | $\ln(1 + e^{-m})$ | $-1 / (1 + e^{m})$ |
#
# The slope is how hard an example pulls on the boundary. At exactly $m = 1$ the hinge's slope may
# be anything from $-1$ to $0$. Margins can be as large as $\pm 1000$ and the results must still be
# right, although $e^{1000}$ overflows: have a look at `np.logaddexp`. Warnings cost nothing.
#
# At $m = 0$ the hinge has value 1 and slope $-1$; the logistic loss has $0.693$ and $-0.5$.


# %%
def margin_loss(margins, loss):
    """The pair (values, slopes). Both have the shape (n,) of the float array `margins`.

    >>> np.round(margin_loss(np.array([0.0, 2.0]), "logistic"), 3).tolist()
    [[0.693, 0.127], [-0.5, -0.119]]
    """
    # Your code here
    raise NotImplementedError("margin_loss")


# %% [markdown]
# ## 4. Ridge and lasso
#
# A penalty keeps the weights small. `"ridge"` charges $P(w) = \sum_j w_j^2$, with no half, and
# `"lasso"` charges $P(w) = \sum_j |w_j|$. To see what each does, ask for the best compromise
# between staying near a given $w$ and paying an amount $s \ge 0$ of the penalty:
#
# $$\operatorname{shrink}(w, s) = \text{the } v \text{ that minimises } \tfrac12 \lVert v - w \rVert^2 + s\, P(v)$$
#
# This splits into one small problem for each entry. For ridge, set the derivative to zero and
# solve. For lasso, the answer moves each entry a distance $s$ towards zero, and **stops at zero**
# if it gets there.
#
# With $w = (3, -0.4, -2)$ and $s = 0.5$, ridge gives $(1.5, -0.2, -1)$ and lasso $(2.5, 0, -1.5)$.


# %%
def shrink(w, amount, penalty):
    """The shrunken weights, with shape (d,). amount is s; penalty is "ridge" or "lasso".

    >>> shrink(np.array([3.0, -0.4, -2.0]), 0.5, "ridge").tolist()
    [1.5, -0.2, -1.0]
    """
    # Your code here
    raise NotImplementedError("shrink")


# %% [markdown]
# ## 5. Any loss with any penalty
#
# Two losses and two penalties make four classifiers, all of which minimise
#
# $$\sum_{i=1}^{n} L(m_i) + \text{strength} \cdot P(w) \qquad\qquad m_i = y_i\,(w \cdot x_i + b)$$
#
# One loop trains them all. Start from $w = 0$ and $b = 0$. In each step, find every slope $L'(m_i)$
# at the current $(w, b)$, go downhill on the loss alone, and then shrink:
#
# $$w \leftarrow \operatorname{shrink}\Bigl(w - \text{rate} \sum_i L'(m_i)\, y_i\, x_i,\;\; \text{rate} \cdot \text{strength}\Bigr) \qquad\quad b \leftarrow b - \text{rate} \sum_i L'(m_i)\, y_i$$
#
# The rate stays fixed, and $b$ is never shrunk. Take every step and return the last $(w, b)$.
#
# For one example $x = (1, 4)$, $y = +1$ with the hinge and rate 0.25, the first step reaches
# $(0.25, 1)$ and $b = 0.25$. Lasso at strength 2 then shrinks $w$ by 0.5, to $(0, 0.5)$.


# %%
def fit_penalised(X, y, loss, penalty, strength, steps, rate):
    """The pair (w, b) after `steps` steps. steps is at least 1, and strength may be 0.

    >>> w, b = fit_penalised(np.array([[1.0, 4.0]]), np.array([1]), "hinge", "lasso", 2.0, 1, 0.25)
    >>> w.tolist(), float(b)
    ([0.0, 0.5], 0.25)
    """
    # Your code here
    raise NotImplementedError("fit_penalised")


# %% [markdown]
# Here are your two losses, and the boundaries that they give on the linear lab's points. The rings
# mark the examples that still pull on the boundary when training ends.

# %%
if __name__ == "__main__":
    try:
        X_lab, y_lab = load("linear")
        names, along = ("hinge", "logistic"), np.linspace(-2, 4, 200)
        fits = [fit_penalised(X_lab, y_lab, name, "ridge", 0.05, 2000, 0.002) for name in names]
        _, axes = plt.subplots(1, 3, figsize=(13, 4), layout="constrained")
        for ax, name, (w_lab, b_lab) in zip(axes[1:], names, fits):
            axes[0].plot(along, margin_loss(along.copy(), name)[0], label=name)
            pulling = np.not_equal(margin_loss(y_lab * (X_lab @ w_lab + b_lab), name)[1], 0)
            title = f"{name}: {pulling.sum()} examples pull"
            draw(ax, X_lab, y_lab, title, grid_around(X_lab) @ w_lab + b_lab, ringed=pulling)
        axes[0].set(title="the two losses", xlabel="margin", ylabel="loss")
        axes[0].legend()
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ## 6. Putting features on one scale
#
# Penalties and distances treat all features alike, so their units matter: in the tumour data below,
# areas run into the thousands while smoothness stays under 1. From each column of `X`, subtract the
# mean of that column of `X_train`, then divide by its standard deviation in `X_train`. New data are
# always scaled with the **training** rows' figures.
#
# Use the deviation that divides by $n - 1$, as the labs' R library does without saying so.
# `X_train` has at least two rows and no constant column.
#
# The training column $(1, 3, 5)$ has mean 3 and deviation 2, so the value 7 becomes 2.


# %%
def scale_like(X, X_train):
    """X, of shape (m, d), in the standard units of X_train, of shape (n, d).

    >>> scale_like(np.array([[7.0]]), np.array([[1.0], [3.0], [5.0]])).tolist()
    [[2.0]]
    """
    # Your code here
    raise NotImplementedError("scale_like")


# %% [markdown]
# Now real data: 30 measurements of the cell nuclei in samples of breast masses, each malignant or
# benign. Every line follows one feature's weight, under the logistic loss, as the penalty grows.

# %%
if __name__ == "__main__":
    try:
        X_raw, y_train = load_tumours(train=True)
        P = np.asarray(scale_like(X_raw.copy(), X_raw))
        strengths = [1, 3, 10, 20, 40, 80, 160]
        _, axes = plt.subplots(1, 2, figsize=(11, 4), layout="constrained", sharey=True)
        for ax, name in zip(axes, ("ridge", "lasso")):
            path = [fit_penalised(P, y_train, "logistic", name, s, 2000, 0.002) for s in strengths]
            weights = np.array([fit[0] for fit in path])
            ax.semilogx(strengths, weights, marker=".", linewidth=1)
            used = np.count_nonzero(weights, axis=1).tolist()
            ax.set(title=f"{name}\nfeatures in use: {used}", xlabel="strength", ylabel="weight")
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ### Written question: two kinds of zero
#
# The hinge ignores many *examples* and the lasso ignores many *features*; the logistic loss and
# ridge ignore none. Use your answers to questions 3 and 4 to explain both. Which penalty would you
# choose if each measurement cost money to take? Four or five sentences are enough.

# %% [markdown]
# **Answer (two_kinds_of_zero):**
#
# _Replace this line with your answer._

# %% [markdown]
# # Part II. An exact solver
#
# Libraries solve the SVM in its *dual* form, which has one multiplier $\alpha_i$ for each example
# and sees the data only through the kernel matrix $K_{ij} = K(x_i, x_j)$:
#
# $$\text{maximise}\quad W(\alpha) = \sum_i \alpha_i - \tfrac12 \sum_i \sum_j \alpha_i \alpha_j\, y_i y_j\, K_{ij} \qquad \text{subject to}\quad 0 \le \alpha_i \le \text{cost}, \quad \sum_i \alpha_i y_i = 0$$
#
# Multipliers that meet both constraints are *feasible*. The score of a point $z$ is then
# $f(z) = b + \sum_i \alpha_i\, y_i\, K(z, x_i)$. From here on:
#
# - `K` has shape `(n, n)` and is symmetric and positive semi-definite. Both classes occur in `y`.
# - Arithmetic leaves crumbs such as `1e-17` where there should be 0. So a multiplier counts as
#   **above zero** only if it exceeds `1e-6 * cost`, and as **below the cost** only if it is under
#   `(1 - 1e-6) * cost`. One that lies exactly on a threshold may go either way.
#
# ## 7. Support vectors
#
# The *support vectors* are the examples whose multiplier is above zero, including those at the
# cost. Delete any other example and the solution stays the same. Count them in each class.
#
# At cost 1, multipliers $(1, 0.4, 10^{-12}, 0.6)$ with labels $(-1, +1, -1, +1)$ give $(1, 2)$.


# %%
def count_support(alphas, y, cost):
    """The pair (support vectors labelled -1, support vectors labelled +1).

    >>> counts = count_support(np.array([1, 0.4, 1e-12, 0.6]), np.array([-1, 1, -1, 1]), 1.0)
    >>> [int(count) for count in counts]
    [1, 2]
    """
    # Your code here
    raise NotImplementedError("count_support")


# %% [markdown]
# ## 8. Are we there yet? The KKT conditions
#
# Feasible multipliers are optimal exactly when some intercept $b$ meets the Karush-Kuhn-Tucker
# (KKT) conditions:
#
# - if $\alpha_i$ is below the cost, then $m_i \ge 1$: the example is not inside the street;
# - if $\alpha_i$ is above zero, then $m_i \le 1$: a support vector is not beyond its edge.
#
# The intercept that would put example $i$ exactly on its edge, with $m_i = 1$, is
#
# $$b_i = y_i - \sum_j \alpha_j\, y_j\, K_{ij}$$
#
# Raising $b$ raises the margins of class $+1$ and lowers those of class $-1$, so each condition
# bounds $b$ from one side. A multiplier strictly in between gives both bounds.
#
# | | $\alpha_i$ below the cost | $\alpha_i$ above zero |
# |---|---|---|
# | $y_i = +1$ | $b \ge b_i$ | $b \le b_i$ |
# | $y_i = -1$ | $b \le b_i$ | $b \ge b_i$ |
#
# Return every example's lower and upper bound, with `-np.inf` and `np.inf` where it sets none.
#
# Take $x = 3$ labelled $+1$ and $x = 1$ labelled $-1$, with the linear kernel. At $\alpha = (0, 0)$
# the first demands $b \ge 1$ and the second $b \le -1$. No $b$ does both, so this is not optimal.


# %%
def intercept_bounds(K, y, alphas, cost):
    """The pair (lower, upper), each of shape (n,). alphas is a feasible float array.

    >>> K, y = np.array([[9.0, 3.0], [3.0, 1.0]]), np.array([1, -1])
    >>> [bounds.tolist() for bounds in intercept_bounds(K, y, np.zeros(2), 10.0)]
    [[1.0, -inf], [inf, -1.0]]
    """
    # Your code here
    raise NotImplementedError("intercept_bounds")


# %% [markdown]
# ## 9. Improving one pair
#
# One multiplier cannot move alone, as $\sum_i \alpha_i y_i$ must stay 0. Two can:
#
# $$\alpha_i \leftarrow \alpha_i + y_i\, t \qquad\qquad \alpha_j \leftarrow \alpha_j - y_j\, t$$
#
# With $b_i$ and $b_j$ as in question 8, this raises $W$ by
#
# $$(b_i - b_j)\, t - \tfrac12\, \eta\, t^2 \qquad\qquad \eta = K_{ii} + K_{jj} - 2 K_{ij}$$
#
# Take the $t$, positive or negative, that gains the most while **both** multipliers stay in
# $[0, \text{cost}]$: the top of the parabola if you can reach it, and otherwise the nearest $t$
# that you can. If the two points coincide, $\eta$ is 0 and the gain is a straight line. Go as far
# up it as you can; if it is flat, any allowed $t$ is right. (Raising $\eta$ to at least `1e-12`
# takes care of both.)
#
# In the example above, $b_0 - b_1 = 2$ and $\eta = 4$, so the top is at $t = 0.5$ and both
# multipliers become 0.5. At cost 0.2 they would stop at 0.2.


# %%
def improve_pair(K, y, alphas, cost, i, j):
    """All n multipliers after the best move of rows i and j, which differ. alphas is feasible.

    >>> K, y = np.array([[9.0, 3.0], [3.0, 1.0]]), np.array([1, -1])
    >>> improve_pair(K, y, np.zeros(2), 10.0, 0, 1).tolist()
    [0.5, 0.5]
    """
    # Your code here
    raise NotImplementedError("improve_pair")


# %% [markdown]
# ## 10. Sequential minimal optimisation
#
# *Sequential minimal optimisation* (SMO) improves pairs until the KKT conditions hold. Start with
# every multiplier at 0 and repeat:
#
# 1. Find the highest lower bound on $b$ and the lowest upper bound.
# 2. If the first exceeds the second by at most `tol`, stop, and take $b$ halfway between them.
# 3. Otherwise improve the two examples that set those bounds, since they disagree the most.
#
# You may choose pairs in any other way. We judge only the result: it must be feasible, and meet the
# KKT conditions to within `tol` ($m_i \ge 1 - \text{tol}$ and $m_i \le 1 + \text{tol}$), which also
# brings $W$ close to its maximum. `tol` is at least `1e-4`, and points may coincide. The rule above
# needs fewer than $100\,n$ steps on all our problems, so you can raise an error after that many
# rather than let a bug loop for ever.
#
# The longest check is the linear lab, which must give the lecture's counts of support vectors (see
# Part III). It takes about 1,300 steps on 100 examples and is allowed half a minute. That is plenty
# even for loops, as long as a step does not go through all of `K` more than once or twice.
#
# The example is solved in one step: $\alpha = (0.5, 0.5)$ and $b = -2$, so that $f(x) = x - 2$.


# %%
def smo(K, y, cost, tol=1e-3):
    """The pair (alphas, b): an array of shape (n,) and a number.

    >>> alphas, b = smo(np.array([[9.0, 3.0], [3.0, 1.0]]), np.array([1, -1]), 10.0)
    >>> alphas.tolist(), float(b)
    ([0.5, 0.5], -2.0)
    """
    # Your code here
    raise NotImplementedError("smo")


# %% [markdown]
# # Part III. The three labs
#
# The plots from here on need three things that you wrote for the last assignment. Copy your code
# into these functions. They carry no points, and no graded function should call them.


# %%
def dot_products(A, B):
    """Your linear kernel: the matrix with a row for each row of A, a column for each of B."""
    # Your code here
    raise NotImplementedError("dot_products")


def radial_matrix(A, B, gamma):
    """Your radial kernel, exp(-gamma * squared distance), in the same layout."""
    # Your code here
    raise NotImplementedError("radial_matrix")


def score_points(Z, X, y, alphas, b, kernel):
    """Your kernel_decision from the svm assignment: the score of each row of Z."""
    # Your code here
    raise NotImplementedError("score_points")


# %% [markdown]
# ### The linear lab
#
# The lecture's R session reports **49 (24, 25)** support vectors at cost 10 and **88 (44, 44)** at
# cost 0.01; yours are ringed. The geometric margins are negative, as these classes overlap. In the
# third plot they have been pulled apart, and a high cost then finds the *maximum margin* classifier:
# no slack, and a geometric margin equal to the street's half-width.

# %%
if __name__ == "__main__":
    try:
        X_lab, y_lab = load("linear")
        runs = [(X_lab, 10), (X_lab, 0.01), (X_lab + 1.2 * y_lab[:, None], 1000)]
        fits = [smo(np.asarray(dot_products(P, P)), y_lab, c, 1e-4) for P, c in runs]
        _, axes = plt.subplots(1, 3, figsize=(13, 4.4), layout="constrained")
        for ax, (P, c), (a_lab, b_lab) in zip(axes, runs, fits):
            a_lab = np.asarray(a_lab)
            # Without the intercept, the scores of (1, 0) and (0, 1) are the two entries of w.
            w_lab = np.asarray(score_points(np.eye(2), P, y_lab, a_lab, 0.0, dot_products))
            minus, plus = count_support(a_lab, y_lab, c)
            half = 1 / np.linalg.norm(w_lab)
            spent = np.sum(slack(w_lab, b_lab, P, y_lab, half))
            title = f"cost {c}: {minus + plus} ({minus}, {plus}) support vectors\n"
            title += f"half-width {half:.2f}, slack {spent:.1f}, "
            title += f"margin {geometric_margin(w_lab, b_lab, P, y_lab):.2f}"
            draw(ax, P, y_lab, title, grid_around(P) @ w_lab + b_lab, ringed=a_lab > c / 1e6)
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ### The radial lab
#
# This lab trains on half of its 200 points, scaled, with $\gamma = 1$ and cost 1. Class 2 is $+1$.
# You should find **37 (20, 17)** support vectors, and 11 training and 12 test errors.

# %%
if __name__ == "__main__":
    try:
        X_lab, y_lab = load("radial")
        chosen = pd.read_csv("data/svm_lab_radial.csv")["train"].to_numpy() == 1
        X_lab, y_lab = np.asarray(scale_like(X_lab, X_lab[chosen])), np.where(y_lab == 2, 1, -1)
        P, y_fit = X_lab[chosen], y_lab[chosen]
        a_lab, b_lab = smo(np.asarray(radial_matrix(P, P, 1)), y_fit, 1.0)
        model = P, y_fit, np.asarray(a_lab), b_lab, lambda A, B: radial_matrix(A, B, 1)
        missed = np.sign(score_points(X_lab, *model)) != y_lab
        minus, plus = count_support(model[2], y_fit, 1.0)
        title = f"{minus + plus} ({minus}, {plus}) support vectors\n"
        title += f"{missed[chosen].sum()} training and {missed[~chosen].sum()} test errors"
        _, ax = plt.subplots(figsize=(5.5, 4.8))
        draw(ax, P, y_fit, title, score_points(grid_around(P), *model), ringed=model[2] > 1e-6)
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ## 11. One-vs-one
#
# The three-class lab does not run one-vs-rest. It trains an SVM for each **pair** of classes, on
# the rows of those two classes only, with the larger label as $+1$. Each SVM gives a new point one
# vote, for the class that it predicts. Most votes wins, and a tie goes to the **smallest label**.
#
# - Labels are any whole numbers, such as 3, 7 and 10. There are at least two classes.
# - `K_new` has shape `(m, n)`: the kernel between `m` new points and the `n` training examples.
# - Train with `solve(K, y, cost)`, which returns `(alphas, b)` for a square kernel matrix and labels
#   -1 and +1. The lab passes your `smo`; the checks pass a quick stand-in, so do call `solve`.
# - An example is a support vector if its multiplier is above zero in **any** of its SVMs.
#
# `K[np.ix_(rows, columns)]` cuts a block out of a matrix. If 7 beats 3, 3 beats 10 and 7 beats 10,
# the prediction is 7. Had 10 beaten 7, each class would have one vote, and 3 would win.


# %%
def one_vs_one(K, y, K_new, cost, solve):
    """The pair (predicted labels, of shape (m,); True for each support vector, of shape (n,)).

    >>> x, y = np.array([0.0, 2.0, 4.0, 5.0]), np.array([3, 7, 10, 10])
    >>> labels, support = one_vs_one(np.outer(x, x), y, np.outer([1.8, 9], x), 10.0, smo)
    >>> labels.tolist(), support.tolist()
    ([7, 10], [True, True, True, False])
    """
    # Your code here
    raise NotImplementedError("one_vs_one")


# %% [markdown]
# ### The three-class lab
#
# All 250 points, scaled, with $\gamma = 1$ and cost 10. You should find **105 (30, 38, 37)** support
# vectors and 38 training errors. (Another way of choosing pairs may shift a count by one.)

# %%
if __name__ == "__main__":
    try:
        X_lab, y_lab = load("three_class")
        P = np.asarray(scale_like(X_lab.copy(), X_lab))
        K_all = np.asarray(radial_matrix(np.vstack([P, grid_around(P)]), P, 1))
        voted, kept = map(np.asarray, one_vs_one(K_all[:250], y_lab, K_all, 10.0, smo))
        counts = tuple(int(kept[y_lab == label].sum()) for label in range(3))
        title = f"{sum(counts)} {counts} support vectors, {np.sum(voted[:250] != y_lab)} errors"
        draw(plt.subplots(figsize=(6, 5))[1], P, y_lab, title, predicted=voted[250:], ringed=kept)
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# # Part IV. Choosing cost and gamma
#
# ## 12. Folds
#
# Training error cannot choose between models, since it favours whichever memorises best. In
# *k-fold cross-validation* the rows are dealt into $k$ folds, and each fold in turn is held out.
#
# Give each of `n` rows a fold number from 0 to `k - 1`, where $2 \le k \le n$.
#
# - The sizes of the folds differ by at most 1. It does not matter which are the larger ones.
# - Files are often sorted, so which rows share a fold must be random.
# - The same `seed`, a whole number from 0 up, gives the same folds. Any generator will do, for
#   example `np.random.default_rng(seed)`.
#
# For `n = 7` and `k = 3`, one right answer is `[2, 0, 0, 1, 2, 0, 1]`.


# %%
def assign_folds(n, k, seed):
    """The fold number of each row: whole numbers, with shape (n,).

    >>> sorted(np.bincount(assign_folds(7, 3, 0)).tolist())
    [2, 2, 3]
    """
    # Your code here
    raise NotImplementedError("assign_folds")


# %% [markdown]
# ## 13. Cross-validation
#
# For each fold, train with `solve` (as in question 11) on all the **other** rows, and predict the
# rows of that fold. The kernel values that you need for both are blocks of `K`. Every row is then
# predicted once, by a model that never saw it. Return the **fraction of all `n` rows** that are
# predicted wrongly.
#
# `folds` holds the numbers 0 to $k - 1$, each at least once, and the folds may be of any sizes.
# Both classes remain whichever fold is held out.
#
# With 1 error in a fold of 3 rows and none in a fold of 2, the answer is $1/5$. It is not $1/6$,
# the mean of the two folds' rates.


# %%
def cross_validate(K, y, folds, cost, solve):
    """The cross-validated error rate, as one number from 0 to 1. folds has shape (n,).

    >>> x, y = np.array([-2.0, 2.0, 0.5, -3.0, 5.0]), np.array([-1, 1, 1, -1, 1])
    >>> float(cross_validate(np.outer(x, x), y, np.array([0, 0, 0, 1, 1]), 10.0, smo))
    0.2
    """
    # Your code here
    raise NotImplementedError("cross_validate")


# %% [markdown]
# ## 14. Searching a grid
#
# Cost and $\gamma$ interact, so try every combination, all on the same folds. `costs` is a list,
# and `kernels` is a dict from each $\gamma$ to its `(n, n)` kernel matrix. Return the combination
# with the lowest cross-validated error, and the table of errors: a **row for each cost** and a
# **column for each $\gamma$**, in the order given, which need not be increasing. If several
# combinations tie for the lowest error, any of them is right.
#
# For costs `[1, 10]`, gammas 0.1, 0.5 and 2, and the table `[[0.3, 0.2, 0.4], [0.1, 0.2, 0.5]]`,
# the choice is cost 10 with $\gamma = 0.1$.


# %%
def tune(kernels, y, folds, costs, solve):
    """The triple (best cost, best gamma, errors of shape (len(costs), len(kernels)))."""
    # Your code here
    raise NotImplementedError("tune")


# %% [markdown]
# Back to the tumours: your folds, your solver and your search, on the 300 training rows. The 269
# test rows are used once, after the choice is made. (To reuse the kernel matrices we scale once for
# all the folds. A stricter search would scale afresh inside each.)

# %%
if __name__ == "__main__":
    try:
        (X_raw, y_train), (X_test, y_test) = load_tumours(train=True), load_tumours(train=False)
        P, Z = (np.asarray(scale_like(rows.copy(), X_raw.copy())) for rows in (X_raw, X_test))
        cost_grid, gamma_grid = [0.1, 1.0, 10.0, 100.0], [0.0001, 0.001, 0.01, 0.1, 1.0]
        matrices = {g: np.asarray(radial_matrix(P, P, g)) for g in gamma_grid}
        dealt = np.asarray(assign_folds(len(P), 5, 0))
        c_best, g_best, rates = tune(matrices, y_train, dealt, cost_grid, smo)
        K_test = np.asarray(radial_matrix(Z, P, g_best))
        voted = one_vs_one(matrices[g_best], y_train, K_test, c_best, smo)[0]
        _, ax = plt.subplots(figsize=(6.5, 4.5), layout="constrained")
        ax.imshow(rates, cmap="Oranges", vmin=0, vmax=0.6)
        for (down, right), value in np.ndenumerate(rates):
            ax.text(right, down, f"{value:.1%}", ha="center", va="center")
        ax.set_xticks(range(5), gamma_grid)
        ax.set_yticks(range(4), cost_grid)
        title = f"cross-validated error; chosen: cost {c_best:g}, gamma {g_best:g}\n"
        title += f"test error of that choice: {np.mean(voted != y_test):.1%}"
        ax.set(title=title, xlabel="gamma", ylabel="cost")
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ### Written question: reading the table
#
# Of the training rows, 35.3% are malignant. The table's top left corner and its last column
# both come close to that error rate, for opposite reasons. What are the reasons, and what training
# error would you expect at cost 100 with $\gamma = 1$? Why do we report the test error, and not the
# smallest number in the table?

# %% [markdown]
# **Answer (reading_the_table):**
#
# _Replace this line with your answer._

# %% [markdown]
# *The topics and labs follow Alina Oprea's DS 4400 lecture and James, Witten, Hastie and
# Tibshirani, An Introduction to Statistical Learning. SMO is due to John Platt (1998). The tumour
# data are by Wolberg, Mangasarian, Street and Street (CC BY 4.0). See `data/README.md`.*

# %% [markdown]
# ## Hand in
#
# Hand in this file.
# Keep your answers in the notebook or in the script, not some in each.
