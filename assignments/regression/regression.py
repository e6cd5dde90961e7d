# %% [markdown]
# # Regression
#
# How far does a car go on a gallon? You will predict it in three ways: from the most similar cars,
# from a straight line, and from a smooth blend of the cars nearby. All three turn out to be one
# idea, a weighted average of the known answers. You will then draw a curve exactly through the
# data, see why that is seldom wise, and let held-out cars decide how flexible a model should be.
#
# **Conventions for the whole assignment**
#
# - `X` is a float array of shape `(n, d)`: `n` training examples with `d` features each, and no
#   column of ones. Their targets `y` are floats of shape `(n,)`.
# - `queries` holds the `m` points to predict at, with shape `(m, d)`. Predictions have shape `(m,)`.
# - Any of `n`, `m` and `d` may be 1, unless a question says otherwise.
# - Use features as they come: no function should rescale them.
# - Loops are as welcome as vectorised code, and later answers may call earlier ones.

# %% [markdown]
# ## How to work
#
# Replace each `raise NotImplementedError` with your own code. Keep the names
# that are given, and the order of the arguments. Add helpers and cells wherever you like.
#
# - **Set up.** Keep this file beside `tests/` and `data/`, and run `pip install -r requirements.txt`.
# - **Check.** Run `pytest` in this folder, or `pytest -k split_rows` for one question.
#   `python regression.py` shows the plots and tables.
# - **Points.** The 90 automatic points come from checks. Those that you can run are worth 25% of them; hidden ones try
#   other inputs against the same description. Staff mark the written questions, worth 10.
# - **Rules.** You may import numpy, pandas, matplotlib and Python's standard library. Your code
#   has 2 s for each call. While it is graded, it cannot use the network or run other programs.
#   A list will do where an array is asked for, if it has the right shape.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

# %% [markdown]
# ## 1. Training, validation and test sets
#
# A model has to be judged on examples that it has not seen. So we deal the rows into three sets:
# the **training** set fits a model, the **validation** set chooses between models, and the **test**
# set is opened once, at the end, to measure the winner. Our file lists the cars by year, so cutting
# it as it stands would train on old cars and test on new ones. Shuffle first.
#
# - Every row number from 0 to `n - 1` goes into exactly one set, in any order within that set.
# - `n_validation` and `n_test` are numbers of rows, and either may be 0. Training gets the rest,
#   which is at least one row.
# - The split is random: any row may land in any set, and another `seed` deals afresh.
# - The same `seed` (a whole number, 0 or more) gives the same split. Any generator will do, such as
#   `np.random.default_rng(seed)`; your split need not match ours.
#
# For 6 rows, with 2 for validation and 1 for testing, one right answer is `[4, 0, 3], [5, 1], [2]`.


# %%
def split_rows(n, n_validation, n_test, seed):
    """Three integer arrays of row numbers: (train, validation, test).

    >>> [len(rows) for rows in split_rows(6, 2, 1, 0)]
    [3, 2, 1]
    """
    # Your code here
    raise NotImplementedError("split_rows")


# %% [markdown]
# ## 2. Root mean squared error
#
# $$\text{RMSE} = \sqrt{\frac{1}{n} \sum_{i=1}^{n} (y_i - \hat y_i)^2}$$
#
# Squaring makes one large miss count for more than several small ones, and the root brings the
# result back to the units of $y$, here miles per gallon. Divide by $n$, not $n - 1$.
#
# Misses of $1$ and $-7$ give $\sqrt{(1 + 49) / 2} = 5$.


# %%
def rmse(y, predicted):
    """One number. y and predicted both have shape (n,).

    >>> float(rmse(np.array([20.0, 30.0]), np.array([19.0, 37.0])))
    5.0
    """
    # Your code here
    raise NotImplementedError("rmse")


# %% [markdown]
# ## 3. Distances
#
# Two of our three methods ask how far each query $q$ is from each example $x$:
#
# $$\lVert q - x \rVert = \sqrt{\sum_{j=1}^{d} (q_j - x_j)^2}$$
#
# A query may coincide with an example. If you expand the square to save time, beware that rounding
# can then leave a tiny negative number under the root.
#
# The query $(1, 1)$ is at distance 5 from $(4, 5)$, and at distance 2 from $(1, -1)$.


# %%
def distance_matrix(queries, X):
    """The (m, n) matrix whose entry [i, j] is the distance from queries[i] to X[j].

    >>> distance_matrix(np.array([[1.0, 1.0]]), np.array([[4.0, 5.0], [1.0, -1.0]])).tolist()
    [[5.0, 2.0]]
    """
    # Your code here
    raise NotImplementedError("distance_matrix")


# %% [markdown]
# ## 4. k nearest neighbours
#
# Similar cars should use similar amounts of fuel. For each query, find the $k$ examples nearest to
# it and predict the plain **mean** of their targets. There is nothing to train.
#
# - $1 \le k \le n$. An example that coincides with the query is a neighbour like any other.
# - Use **exactly** $k$ examples. If several tie for the last places, any choice among them is right.
#
# Take examples at $x = 0, 1, 5$ with targets $10, 20, 60$, and $k = 2$. The query 4 is nearest to 5
# and 1, so it gets $(60 + 20) / 2 = 40$. The query 0 gets $(10 + 20) / 2 = 15$.


# %%
def knn_regress(X, y, queries, k):
    """The (m,) predictions.

    >>> X, y = np.array([[0.0], [1.0], [5.0]]), np.array([10.0, 20.0, 60.0])
    >>> knn_regress(X, y, np.array([[4.0], [0.0]]), 2).tolist()
    [40.0, 15.0]
    """
    # Your code here
    raise NotImplementedError("knn_regress")


# %% [markdown]
# ## 5. Least squares
#
# A linear model predicts $\hat y = w \cdot x + b$. Which $w$ and $b$ give the lowest training RMSE?
# Let $A$ be $X$ with a column of ones added, and let $\theta$ hold $w$ and $b$, so that the
# predictions are $A\theta$. The gradient of $\lVert A\theta - y \rVert^2$ is zero where
#
# $$A^\top A\, \theta = A^\top y$$
#
# Solve these *normal equations* directly, with no penalty and no gradient descent. You may use
# anything in `np.linalg`.
#
# If one feature is constant or repeats another, or there are too few examples, $A^\top A$ has **no
# inverse** and many $\theta$ are equally good. Your function must cope, and may return any of them.
# Read what `np.linalg.lstsq` and `np.linalg.pinv` do in that case. They are more accurate given
# $A$ itself than given $A^\top A$, which matters when features differ greatly in scale.
#
# The best line for the points $(0, 1)$, $(1, 5)$ and $(2, 3)$ is $\hat y = x + 2$.


# %%
def least_squares(X, y):
    """The pair (w, b): an array of shape (d,) and a number.

    >>> w, b = least_squares(np.array([[0.0], [1.0], [2.0]]), np.array([1.0, 5.0, 3.0]))
    >>> np.round(w, 3).tolist(), round(float(b), 3)
    ([1.0], 2.0)
    """
    # Your code here
    raise NotImplementedError("least_squares")


# %% [markdown]
# Now for the cars: 232 for training, and 80 each for validation and testing. We begin with one
# feature, weight, so that you can see each model whole. Your split decides the exact numbers, but
# expect one neighbour to chase every car, and the line to miss the bend.


# %%
def load_cars():
    """Weight in thousands of pounds and age in units of four years, so that both spread alike."""
    cars = pd.read_csv("data/auto_mpg.csv")
    return cars.assign(weight=cars["weight"] / 1000, age=(82 - cars["model_year"]) / 4)


def car_sets(*features):
    """The (X, y) pairs for training, validation and testing, as your split_rows deals them."""
    cars = load_cars()
    X, y = cars[list(features)].to_numpy(), cars["mpg"].to_numpy()
    return [(X[rows], y[rows]) for rows in split_rows(len(cars), 80, 80, 0)]


def linear_regress(X, y, queries, setting=None):
    """Your least_squares, called like knn_regress. It has no setting to tune."""
    w, b = least_squares(X, y)
    return queries @ w + b


def draw_fits(models):
    """A panel for each title: (regress, setting), fitted to weight alone."""
    (X, y), (X_val, y_val), _ = car_sets("weight")
    grid = np.linspace(1.5, 5.3, 300)[:, None]
    curves = [regress(X, y, grid, setting) for regress, setting in models.values()]
    errors = [rmse(y_val, regress(X, y, X_val, setting)) for regress, setting in models.values()]
    _, axes = plt.subplots(1, len(models), figsize=(12, 3.6), sharey=True, layout="constrained")
    for ax, title, curve, error in zip(axes, models, curves, errors):
        ax.scatter(X, y, s=10, c="silver")
        ax.plot(grid, curve)
        ax.set(title=f"{title}: validation RMSE {error:.2f}", xlabel="weight (1000 lb)")
    axes[0].set_ylabel("miles per gallon")
    plt.show()


# %%
if __name__ == "__main__":
    try:
        neighbours = {f"k = {k}": (knn_regress, k) for k in (1, 25)}
        draw_fits({**neighbours, "least squares": (linear_regress, None)})
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ## 6. The Gaussian kernel
#
# The kNN curve jumps whenever one neighbour replaces another. A *kernel* $K$ can let an example's
# influence fade with its distance $r$ instead, at a pace set by the *bandwidth* $h > 0$.
#
# Each of the next three functions takes an `(m, n)` float array of distances, none of them negative,
# and applies its kernel to every entry. The first is the bell curve, with **no** constant in front:
#
# $$K(r) = \exp\left(-\frac{r^2}{2 h^2}\right)$$
#
# With $h = 2$, the distances 0, 2 and 4 give $1$, $e^{-1/2} = 0.607$ and $e^{-2} = 0.135$.


# %%
def gaussian_kernel(distances, h):
    """An array of the same shape as distances.

    >>> np.round(gaussian_kernel(np.array([[0.0, 2.0, 4.0]]), 2.0), 3).tolist()
    [[1.0, 0.607, 0.135]]
    """
    # Your code here
    raise NotImplementedError("gaussian_kernel")


# %% [markdown]
# ## 7. The box kernel
#
# The bluntest kernel gives an equal say to everything within reach, and none to the rest. Where kNN
# fixes the number of neighbours, the box fixes the radius. Its edge counts as **inside**:
#
# $$K(r) = \begin{cases} 1 & r \le h \\ 0 & r > h \end{cases}$$
#
# With $h = 2$, the distances 0, 2 and 4 give 1, 1 and 0.


# %%
def box_kernel(distances, h):
    """An array of ones and zeros, of the same shape as distances.

    >>> box_kernel(np.array([[0.0, 2.0, 4.0]]), 2.0).tolist()
    [[1.0, 1.0, 0.0]]
    """
    # Your code here
    raise NotImplementedError("box_kernel")


# %% [markdown]
# ## 8. The cubic-spline kernel
#
# Cubic pieces, joined without a kink, make a kernel that is smooth like the Gaussian and has a
# limited reach like the box. With $u = r / h$:
#
# $$K(r) = \begin{cases} \frac{2}{3} - u^2 + \frac{1}{2} u^3 & u < 1 \\ \frac{1}{6} (2 - u)^3 & 1 \le u < 2 \\ 0 & u \ge 2 \end{cases}$$
#
# Note that it reaches to $2h$. With $h = 2$, the distances 0, 1, 3 and 5 give $2/3$, $23/48$, $1/48$
# and 0.


# %%
def cubic_spline_kernel(distances, h):
    """An array of the same shape as distances.

    >>> np.round(48 * cubic_spline_kernel(np.array([[0.0, 1.0, 3.0, 5.0]]), 2.0), 3).tolist()
    [[32.0, 23.0, 1.0, 0.0]]
    """
    # Your code here
    raise NotImplementedError("cubic_spline_kernel")


# %% [markdown]
# ## 9. Kernel regression
#
# Predict the average of **all** the targets, each weighted by the kernel of its distance:
#
# $$\hat y(q) = \frac{\sum_{i} K(\lVert q - x_i \rVert)\; y_i}{\sum_{i} K(\lVert q - x_i \rVert)}$$
#
# - `kernel` is a function, called as `kernel(distances, h)` like your three above. It may be one
#   that you have not seen, but its values are never negative.
# - If a query's kernel values are all **exactly** 0, its window is empty: predict the mean of `y`
#   for that query. Values that are merely tiny, such as $10^{-20}$, still follow the formula.
#
# Take the examples of question 4 and a box with $h = 2$. The query 0.5 reaches the first two, and
# gets 15. The query 9 reaches none, and gets $(10 + 20 + 60) / 3 = 30$.


# %%
def kernel_regress(X, y, queries, kernel, h):
    """The (m,) predictions.

    >>> X, y = np.array([[0.0], [1.0], [5.0]]), np.array([10.0, 20.0, 60.0])
    >>> kernel_regress(X, y, np.array([[0.5], [9.0]]), box_kernel, 2.0).tolist()
    [15.0, 30.0]
    """
    # Your code here
    raise NotImplementedError("kernel_regress")


# %% [markdown]
# The bandwidths below make the three kernels about equally wide. The box still jumps and the other
# two do not, yet their errors are close. Try bandwidths ten times larger or smaller: the width of a
# kernel matters far more than its shape.


# %%
def smoother(kernel):
    """Your kernel_regress with one kernel, called like knn_regress. Its setting is h."""
    return lambda X, y, queries, h: kernel_regress(X, y, queries, kernel, h)


# %%
if __name__ == "__main__":
    try:
        smoothers = {
            "Gaussian": (smoother(gaussian_kernel), 0.15),
            "box": (smoother(box_kernel), 0.26),
            "cubic spline": (smoother(cubic_spline_kernel), 0.26),
        }
        draw_fits(smoothers)
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ## 10. kNN as a weighted average
#
# Kernel regression has the form $\hat y = W y$, where row $i$ of the `(m, n)` matrix $W$ says how
# much query $i$ listens to each example. Each row sums to 1, and $W$ does not depend on $y$.
#
# kNN has the same form. Each row holds $1/k$ for the query's $k$ nearest examples, and 0 for the
# others. The rules of question 4 apply: exactly $k$ entries, with ties broken as you like.
#
# In the example of question 4, the query 4 has the row $(0, \frac12, \frac12)$.


# %%
def knn_weights(X, queries, k):
    """The (m, n) matrix W for which W @ y gives the kNN predictions.

    >>> knn_weights(np.array([[0.0], [1.0], [5.0]]), np.array([[4.0], [0.0]]), 2).tolist()
    [[0.0, 0.5, 0.5], [0.5, 0.5, 0.0]]
    """
    # Your code here
    raise NotImplementedError("knn_weights")


# %% [markdown]
# ## 11. Least squares as a weighted average
#
# More surprisingly, so does least squares. Give the queries a column of ones too, and call the
# result $Q$. The predictions are $Q\theta$, and the normal equations of question 5 give $\theta$ as
# a matrix times $y$. Put the two together to find $W$. In this question $A^\top A$ always has an
# inverse.
#
# With examples at $x = 0, 1, 2$, the query 1 has the row $(\frac13, \frac13, \frac13)$, and the
# query 3 has $(-\frac23, \frac13, \frac43)$. The rows still sum to 1, but weights can be negative.


# %%
def least_squares_weights(X, queries):
    """The (m, n) matrix W for which W @ y gives the least-squares predictions, whatever y is.

    >>> W = least_squares_weights(np.array([[0.0], [1.0], [2.0]]), np.array([[1.0], [3.0]]))
    >>> np.round(W, 3).tolist()
    [[0.333, 0.333, 0.333], [-0.667, 0.333, 1.333]]
    """
    # Your code here
    raise NotImplementedError("least_squares_weights")


# %% [markdown]
# Whom does each method listen to? The panels show one row of $W$: for an ordinary car, and for a
# 7,000 lb vehicle, far heavier than any in the data.

# %%
if __name__ == "__main__":
    try:
        (X_cars, y_cars), _, _ = car_sets("weight")
        asked = np.array([[2.5], [7.0]])
        matrices = {
            "25 neighbours": np.asarray(knn_weights(X_cars, asked, 25)),
            "least squares": np.asarray(least_squares_weights(X_cars, asked)),
        }
        _, axes = plt.subplots(1, 2, figsize=(11, 3.8), sharey=True, layout="constrained")
        for row, ax in enumerate(axes):
            for (name, W), marker in zip(matrices.items(), "ox"):
                label = f"{name}: predicts {W[row] @ y_cars:.1f} mpg"
                ax.scatter(X_cars, W[row], s=12, marker=marker, label=label)
            ax.set(title=f"query: {1000 * asked[row, 0]:,.0f} lb", xlabel="training car (1000 lb)")
            ax.legend(loc="lower right")
        axes[0].set_ylabel("entry of W")
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ### Written question: beyond the data
#
# Every car in the data manages at least 9 mpg, yet least squares predicts a negative mileage for
# the 7,000 lb vehicle. Use the rows of $W$ to explain how it can, and why kNN never could. What
# does kNN predict as the vehicle grows heavier still, and would you trust it? Three or four
# sentences are enough.

# %% [markdown]
# **Answer (beyond_the_data):**
#
# _Replace this line with your answer._

# %% [markdown]
# ## 12. A cubic spline: its curvatures
#
# Regression passes *near* the data; interpolation passes *through* it. Given $n \ge 2$ *knots*
# $x_0 < x_1 < \dots < x_{n-1}$ with values $y_i$, a **cubic spline** $S$ joins each knot to the next
# with a cubic, so that neither the slope nor the second derivative jumps where two pieces meet.
#
# The whole curve follows from its second derivatives at the knots, $M_i = S''(x_i)$, which we call
# its *curvatures*. Write $g_i = x_{i+1} - x_i$ for the gaps, which **need not be equal**, and
# $s_i = (y_{i+1} - y_i) / g_i$ for the slopes of the straight lines between knots. Making the
# pieces' slopes agree at each inner knot, $i = 1, \dots, n - 2$, gives
#
# $$g_{i-1}\, M_{i-1} + 2\,(g_{i-1} + g_i)\, M_i + g_i\, M_{i+1} = 6\,(s_i - s_{i-1})$$
#
# That is two equations short. The **natural** spline, which we use, adds $M_0 = M_{n-1} = 0$. Build
# this linear system and solve it; `np.linalg.solve` is fine. Two knots give a straight line.
#
# The knots $(0, 0)$, $(1, 2)$, $(3, 0)$ have gaps 1 and 2, and slopes 2 and $-1$. The one inner
# equation is $6 M_1 = -18$, so $M = (0, -3, 0)$.


# %%
def spline_curvatures(x, y):
    """The (n,) curvatures of the natural spline. x and y are float arrays of shape (n,).

    >>> M = spline_curvatures(np.array([0.0, 1.0, 3.0]), np.array([0.0, 2.0, 0.0]))
    >>> bool(np.allclose(M, [0, -3, 0]))
    True
    """
    # Your code here
    raise NotImplementedError("spline_curvatures")


# %% [markdown]
# ## 13. A cubic spline: its values
#
# For a query $q$, find the piece with $x_i \le q \le x_{i+1}$. Let $t = (q - x_i) / g_i$ be how far
# along that piece it lies, and $a = 1 - t$. The spline is the straight line plus a bend:
#
# $$S(q) = a\, y_i + t\, y_{i+1} + \frac{g_i^2}{6} \Bigl[ (a^3 - a)\, M_i + (t^3 - t)\, M_{i+1} \Bigr]$$
#
# Here `queries` is a flat array of shape `(m,)`, in any order. Every query lies between the first
# knot and the last, **both included**. At an inner knot the two pieces agree, so take either.
#
# In the example above, $q = 2$ is halfway along the second piece. The line gives 1 and the bend adds
# $\frac46 \cdot (-\frac38) \cdot (-3) = 0.75$.


# %%
def spline_interpolate(x, y, curvatures, queries):
    """The (m,) values of the spline. x, y and curvatures are as in question 12.

    >>> x, y, M = np.array([0.0, 1.0, 3.0]), np.array([0.0, 2.0, 0.0]), np.array([0.0, -3.0, 0.0])
    >>> spline_interpolate(x, y, M, np.array([2.0, 1.0])).tolist()
    [1.75, 2.0]
    """
    # Your code here
    raise NotImplementedError("spline_interpolate")


# %% [markdown]
# On the left, your spline joins the 13 yearly averages with a calm curve. On the right it passes
# through the cars of 1976 (averaged where weights are equal). It misses no knot there either, yet
# two cars of nearly equal weight and unequal mileage fling it below 10 mpg at about 2,750 lb.

# %%
if __name__ == "__main__":
    try:
        cars = load_cars()
        one_year = cars[cars["model_year"] == 76]
        knots = {
            "model year": cars.groupby("model_year")["mpg"].mean(),
            "weight (1000 lb), 1976": one_year.groupby("weight")["mpg"].mean(),
        }
        splines = {}
        for name, series in knots.items():
            at, mpg = series.index.to_numpy(float), series.to_numpy()
            grid = np.union1d(at, np.linspace(at[0], at[-1], 600))
            splines[name] = grid, spline_interpolate(at, mpg, spline_curvatures(at, mpg), grid)
        _, axes = plt.subplots(1, 2, figsize=(11, 3.8), layout="constrained")
        for ax, (name, series) in zip(axes, knots.items()):
            ax.plot(*splines[name])
            ax.scatter(series.index, series, s=14, c="k", zorder=3)
            ax.set(xlabel=name, ylabel="miles per gallon")
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ## 14. Choosing complexity by validation
#
# A small $k$ or $h$ follows the noise, and a large one blurs the signal. To find the balance, try
# each setting and keep the one with the lowest RMSE on the **validation** set.
#
# - `regress(X, y, queries, setting)` learns from `X` and `y` and predicts at `queries`, as
#   `knn_regress` does. It must only ever learn from the training set.
# - `settings` is a list of one or more different numbers, in any order.
# - Return the best **setting** itself, then the training RMSE and the validation RMSE of every
#   setting, in the order given. If settings tie for best, any of them is right.
#
# Train kNN on the examples of question 4, and validate on one example at $x = 4$ with target 45:
#
# | $k$ | training RMSE | prediction at 4 | validation RMSE | |
# |---|---|---|---|---|
# | 1 | 0 | 60 | 15 | |
# | 2 | 12.2 | 40 | 5 | best |
# | 3 | 21.6 | 30 | 15 | |


# %%
def choose_setting(regress, settings, X, y, X_val, y_val):
    """(best setting, training errors, validation errors). X and y are the training set.

    >>> X, y = np.array([[0.0], [1.0], [5.0]]), np.array([10.0, 20.0, 60.0])
    >>> X_val, y_val = np.array([[4.0]]), np.array([45.0])
    >>> best, training, validation = choose_setting(knn_regress, [1, 2, 3], X, y, X_val, y_val)
    >>> best, np.round(training, 1).tolist(), np.round(validation, 1).tolist()
    (2, [0.0, 12.2, 21.6], [15.0, 5.0, 15.0])
    """
    # Your code here
    raise NotImplementedError("choose_setting")


# %% [markdown]
# Now put it all together, with two features: weight and age. Your code tunes $k$ and $h$, and picks
# the method with the lowest validation error. Only then is the test set opened, for the winner alone.

# %%
if __name__ == "__main__":
    try:
        train, held_out, test = car_sets("weight", "age")
        methods = {
            "kNN": (knn_regress, [1, 2, 3, 5, 8, 12, 20, 35, 60, 120, 232]),
            "Gaussian kernel": (smoother(gaussian_kernel), [0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 3]),
            "least squares": (linear_regress, [0]),
        }
        tuned = {name: choose_setting(*methods[name], *train, *held_out) for name in methods}
        _, axes = plt.subplots(1, 2, figsize=(11, 3.8), sharey=True, layout="constrained")
        for ax, name, symbol in zip(axes, methods, "kh"):
            best, training, validation = tuned[name]
            ax.semilogx(methods[name][1], training, "o--", label="training")
            ax.semilogx(methods[name][1], validation, "s-", label="validation")
            ax.axhline(tuned["least squares"][2][0], c="grey", label="least squares, validation")
            ax.set(title=f"{name}: best {symbol} = {best:g}", xlabel=symbol, ylabel="RMSE (mpg)")
            ax.legend(loc="upper left")
        plt.show()
        winner = min(tuned, key=lambda name: min(tuned[name][2]))
        predicted = methods[winner][0](*train, test[0], tuned[winner][0])
        print(f"Winner: {winner}, with validation RMSE {min(tuned[winner][2]):.2f} mpg")
        print(f"Test RMSE: {rmse(test[1], predicted):.2f} mpg")
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ### Written question: three sets
#
# Which $k$ would the training error choose, and why is that a poor choice? Why does the validation
# error rise again for large $k$? Finally, the winner has already been measured on cars that it was
# not trained on: why do we report its test error instead? Four or five sentences are enough.

# %% [markdown]
# **Answer (three_sets):**
#
# _Replace this line with your answer._

# %% [markdown]
# *The topics follow Giri Iyengar's Quick Primer on Machine Learning: Supervised Learning (Cornell
# University, 2018). The cars are Quinlan's Auto MPG data; see `data/README.md`.*

# %% [markdown]
# ## Hand in
#
# Hand in this file.
# Keep your answers in the notebook or in the script, not some in each.
