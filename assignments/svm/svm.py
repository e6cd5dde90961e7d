# %% [markdown]
# # Support vector machines
#
# A support vector machine (SVM) separates two classes with a boundary that keeps as far from both
# as it can. You will build one from its parts: the loss that it minimises, the descent that trains
# it, the kernels that bend its boundary, and a way to handle more than two classes. At the end,
# your own code draws the boundaries.
#
# **Conventions for the whole assignment**
#
# - `X` is a float array of shape `(n, d)`: `n` examples with `d` features each. There is no column
#   of ones, because the intercept `b` is kept apart.
# - With two classes, `y` has shape `(n,)` and holds -1 and +1.
# - A *score* $f(x)$ is a real number whose sign is the predicted class. The product $y\,f(x)$ is
#   the example's *margin*: positive if the prediction is right, and larger the more confident it is.
# - There is always at least one example and one feature. Loops are as welcome as vectorised code:
#   the checks use at most 70 rows and 20 steps.

# %% [markdown]
# ## How to work
#
# Replace each `raise NotImplementedError` with your own code. Keep the names
# that are given, and the order of the arguments. Add helpers and cells wherever you like.
#
# - **Set up.** Keep this file beside `tests/` and `data/`, and run `pip install -r requirements.txt`.
# - **Check.** Run `pytest` in this folder, or `pytest -k hinge_loss` for one question.
#   `python svm.py` shows the plots and tables.
# - **Points.** The 90 automatic points come from checks. Those that you can run are worth 25% of them; hidden ones try
#   other inputs against the same description. Staff mark the written questions, worth 10.
# - **Rules.** You may import numpy, pandas, matplotlib, scipy and Python's standard library. Your code
#   has 2 s for each call. While it is graded, it cannot use the network or run other programs.
#   A list will do where an array is asked for, if it has the right shape.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

# %% [markdown]
# ## 1. Hinge loss
#
# Being right is not enough for an SVM: it wants every margin to be at least 1. An example that
# reaches 1 costs nothing, and one that falls short pays the distance that is missing:
#
# $$L = \sum_{i=1}^{n} \max\bigl(0,\; 1 - y_i\, s_i\bigr)$$
#
# Here $s_i$ is the score of example $i$. Some books take the mean; we take the **sum**.
#
# | $y_i$ | $s_i$ | margin | loss | |
# |---|---|---|---|---|
# | +1 | 2.0 | 2.0 | 0 | right, with room to spare |
# | -1 | -0.5 | 0.5 | 0.5 | right, but too close |
# | +1 | -1.0 | -1.0 | 2.0 | wrong |


# %%
def hinge_loss(y, scores):
    """The total hinge loss, as one number. y and scores both have shape (n,).

    >>> float(hinge_loss(np.array([1, -1, 1]), np.array([2.0, -0.5, -1.0])))
    2.5
    """
    # Your code here
    raise NotImplementedError("hinge_loss")


# %% [markdown]
# ## 2. The objective
#
# A linear SVM scores with $f(x) = w \cdot x + b$. Its *street*, the band where $|f(x)| < 1$, is
# $2 / \lVert w \rVert$ wide, so a short $w$ makes a wide street. Training trades that width
# against the examples that stand in the street or on its wrong side:
#
# $$J(w, b) = \tfrac{1}{2} \lVert w \rVert^2 + \text{cost} \cdot \sum_{i=1}^{n} \max\bigl(0,\; 1 - y_i\,(w \cdot x_i + b)\bigr)$$
#
# Note the half, and that $b$ is **not** penalised: shifting the street does not change its width.
#
# With $w = (1, -2)$, $b = 0.5$ and one example $x = (1, 1)$, $y = +1$, the score is $-0.5$ and the
# loss is $1.5$. At cost 10, $J = 2.5 + 15 = 17.5$.


# %%
def svm_objective(w, b, X, y, cost):
    """J(w, b), as one number. w has shape (d,); b and cost are numbers.

    >>> float(svm_objective(np.array([1.0, -2.0]), 0.5, np.ones((1, 2)), np.array([1]), 10.0))
    17.5
    """
    # Your code here
    raise NotImplementedError("svm_objective")


# %% [markdown]
# ## 3. A subgradient
#
# The hinge has a corner, so $J$ has no gradient where a margin is exactly 1. A *subgradient*, any
# slope between those on the two sides of the corner, serves as well. Call an example **active** if
# its margin is below 1. Only active examples pull on the boundary:
#
# $$g_w = w - \text{cost} \sum_{i\ \text{active}} y_i\, x_i \qquad\qquad g_b = -\,\text{cost} \sum_{i\ \text{active}} y_i$$
#
# An example whose margin is exactly 1 may count as active or not; we accept both.
#
# The example of question 2 is active, so $g_w = (1, -2) - 10\,(1, 1) = (-9, -12)$ and $g_b = -10$.


# %%
def svm_subgradient(w, b, X, y, cost):
    """The pair (g_w, g_b): an array of shape (d,) and a number.

    >>> g_w, g_b = svm_subgradient(np.array([1.0, -2.0]), 0.5, np.ones((1, 2)), np.array([1]), 10.0)
    >>> g_w.tolist(), float(g_b)
    ([-9.0, -12.0], -10.0)
    """
    # Your code here
    raise NotImplementedError("svm_subgradient")


# %% [markdown]
# ## 4. Training by subgradient descent
#
# Start from $w = 0$ and $b = 0$. For $t = 1, 2, \dots, \text{steps}$, find the subgradient on all
# the data at the current $(w, b)$, then move both against it:
#
# $$\eta_t = \frac{\text{rate}}{\sqrt{t}} \qquad\qquad w \leftarrow w - \eta_t\, g_w \qquad\qquad b \leftarrow b - \eta_t\, g_b$$
#
# The steps have to shrink: near a corner the subgradient does not, so steps of a fixed size would
# jump across the minimum for ever. Take every step, and return the **last** $(w, b)$.
#
# For one example $x = (1, 2)$, $y = +1$ at cost 1, the first subgradient is $g_w = (-1, -2)$,
# $g_b = -1$. One step at rate 0.1 reaches $w = (0.1, 0.2)$, $b = 0.1$.


# %%
def train_linear_svm(X, y, cost, steps, rate):
    """The pair (w, b) after `steps` steps, where steps is at least 1.

    >>> w, b = train_linear_svm(np.array([[1.0, 2.0]]), np.array([1]), 1.0, 1, 0.1)
    >>> w.tolist(), float(b)
    ([0.1, 0.2], 0.1)
    """
    # Your code here
    raise NotImplementedError("train_linear_svm")


# %% [markdown]
# Now train on the linear lab's 100 points, at two costs. The solid line is your boundary and the
# dashed lines are the edges of its street. An exact solver reaches $J = 0.7463$ at cost 0.01 and
# $J = 475.82$ at cost 10; you should come within 0.1% of both. Plots with loops take a while.


# %%
def load(name):
    table = pd.read_csv(f"data/svm_lab_{name}.csv")
    return table[["x1", "x2"]].to_numpy(), table["y"].to_numpy()


def draw(ax, X, y, title, predict=None, score=None):
    """The points, over the classes that `predict` gives or the street of `score`."""
    across, up = np.meshgrid(*np.linspace(X.min(0) - 0.5, X.max(0) + 0.5, 80).T)
    grid = np.column_stack([across.ravel(), up.ravel()])
    labels = np.unique(y)
    colours = ["tab:blue", "tab:orange", "tab:green"][: len(labels)]
    if score:
        height = np.reshape(score(grid), up.shape)
        ax.contour(across, up, height, [-1, 0, 1], colors="k", linestyles=["--", "-", "--"])
    region = height >= 0 if score else np.searchsorted(labels, predict(grid)).reshape(up.shape)
    ax.contourf(across, up, region, np.arange(len(labels) + 1) - 0.5, colors=colours, alpha=0.15)
    for label, colour, marker in zip(labels, colours, "o^s"):
        ax.scatter(*X[y == label].T, c=colour, marker=marker, s=16, label=f"y = {label}")
    ax.set(title=title, xlabel="$x_1$", ylabel="$x_2$")
    ax.legend(loc="upper left")


# %%
if __name__ == "__main__":
    try:
        X_lab, y_lab = load("linear")
        fits = {c: train_linear_svm(X_lab, y_lab, c, 3000, 1 / (100 * c)) for c in (0.01, 10)}
        reached = {c: svm_objective(*fits[c], X_lab, y_lab, c) for c in fits}
        _, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
        for ax, (c, (w_lab, b_lab)) in zip(axes, fits.items()):
            title = f"cost {c}: J = {reached[c]:.4f}, width {2 / np.linalg.norm(w_lab):.2f}"
            draw(ax, X_lab, y_lab, title, score=lambda Z, w=w_lab, b=b_lab: Z @ w + b)
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ### Written question: cost and the street
#
# Use the objective to explain why the street is narrower at cost 10 than at cost 0.01. If you drew
# 100 new points from the same source and trained again, which of the two boundaries would you
# expect to move more, and why? Three or four sentences are enough.

# %% [markdown]
# **Answer (cost_and_street):**
#
# _Replace this line with your answer._

# %% [markdown]
# ## 5. The linear kernel
#
# A trained SVM uses its examples only through dot products. Swap the dot product for another
# measure of similarity, a *kernel* $K(a, b)$, and the same method draws curved boundaries.
#
# Each of the next four functions takes `A` of shape `(n, d)` and `B` of shape `(m, d)`, and returns
# the `(n, m)` matrix whose entry `[i, j]` compares row `i` of `A` with row `j` of `B`. The two sets
# are usually different, and `n`, `m` or `d` may be 1. The plainest kernel is the dot product itself:
#
# $$K(a, b) = a \cdot b$$
#
# For $a = (1, 2)$ it gives 1 with $b = (3, -1)$, and 2 with $b = (0, 1)$.


# %%
def linear_kernel(A, B):
    """The (n, m) matrix of dot products.

    >>> linear_kernel(np.array([[1.0, 2.0]]), np.array([[3.0, -1.0], [0.0, 1.0]])).tolist()
    [[1.0, 2.0]]
    """
    # Your code here
    raise NotImplementedError("linear_kernel")


# %% [markdown]
# ## 6. The polynomial kernel
#
# $$K(a, b) = (1 + a \cdot b)^{\text{degree}}$$
#
# Multiply this out and you get a dot product of all the products of up to `degree` features, at the
# price of one dot product in the original space. The constant is always 1, and the dot product is
# not scaled. At degree 3, the two dot products above become $2^3 = 8$ and $3^3 = 27$.


# %%
def polynomial_kernel(A, B, degree):
    """The (n, m) polynomial kernel matrix. degree is a whole number, at least 1.

    >>> polynomial_kernel(np.array([[1.0, 2.0]]), np.array([[3.0, -1.0], [0.0, 1.0]]), 3).tolist()
    [[8.0, 27.0]]
    """
    # Your code here
    raise NotImplementedError("polynomial_kernel")


# %% [markdown]
# ## 7. The radial (RBF) kernel
#
# $$K(a, b) = \exp\bigl(-\gamma\, \lVert a - b \rVert^2\bigr)$$
#
# This one is local: it is 1 where two points coincide and fades towards 0 as they part, the faster
# the larger $\gamma$ is. Note that the distance is **squared**, and that $\gamma$ multiplies it.
#
# The points $(0, 0)$ and $(1, 1)$ have squared distance 2, so $\gamma = 0.5$ gives $e^{-1} = 0.368$.


# %%
def rbf_kernel(A, B, gamma):
    """The (n, m) radial kernel matrix. gamma is a positive number.

    >>> K = rbf_kernel(np.array([[0.0, 0.0]]), np.array([[1.0, 1.0], [0.0, 0.0]]), 0.5)
    >>> np.round(K, 3).tolist()
    [[0.368, 1.0]]
    """
    # Your code here
    raise NotImplementedError("rbf_kernel")


# %% [markdown]
# ## 8. The sigmoid kernel
#
# $$K(a, b) = \tanh(\gamma\; a \cdot b + \text{offset})$$
#
# Despite its name it uses the hyperbolic tangent, so its values lie between -1 and 1. Unlike the
# other three, it is not always a dot product in some larger space, and solvers can stumble on it.
#
# With $\gamma = 0.5$ and offset $-1$, the dot products 1 and 2 become $-0.462$ and $0$.


# %%
def sigmoid_kernel(A, B, gamma, offset):
    """The (n, m) sigmoid kernel matrix. gamma and offset are numbers.

    >>> K = sigmoid_kernel(np.array([[1.0, 2.0]]), np.array([[3.0, -1.0], [0.0, 1.0]]), 0.5, -1.0)
    >>> np.round(K, 3).tolist()
    [[-0.462, 0.0]]
    """
    # Your code here
    raise NotImplementedError("sigmoid_kernel")


# %% [markdown]
# ## 9. The kernel decision function
#
# A kernel SVM has no $w$. Training gives each example a weight $\alpha_i \ge 0$ instead, and a new
# point $z$ is scored by letting the examples vote, each for its own label:
#
# $$f(z) = b + \sum_{i=1}^{n} \alpha_i\, y_i\, K(z, x_i)$$
#
# The examples with $\alpha_i > 0$ are the *support vectors*; the rest have no say. `kernel` is a
# function: `kernel(A, B)` takes two 2-D arrays and returns their kernel matrix, as yours above do.
# Return the scores, not their signs.
#
# With the linear kernel, examples $x = 1$ and $x = -1$ labelled $+1$ and $-1$, both weights 0.5 and
# $b = 0.25$, the point $z = 3$ scores $0.25 + 1.5 + 1.5 = 3.25$.


# %%
def kernel_decision(Z, X, y, alphas, b, kernel):
    """The scores of the m rows of Z, with shape (m,). alphas has shape (n,).

    >>> X, y = np.array([[1.0], [-1.0]]), np.array([1, -1])
    >>> kernel_decision(np.array([[3.0]]), X, y, np.array([0.5, 0.5]), 0.25, linear_kernel).tolist()
    [3.25]
    """
    # Your code here
    raise NotImplementedError("kernel_decision")


# %% [markdown]
# ## 10. One-vs-rest
#
# For $k$ classes, train $k$ two-class models. Each learns one class (relabelled +1) against all the
# others (relabelled -1). A new point goes to the class whose model gives it the **highest score**,
# even when every score is negative.
#
# - `make_classifier()` returns a new, untrained model with two methods: `fit(X, y)`, where `y` holds
#   -1 and +1, and `decision_function(X)`, which gives scores of shape `(n,)`.
# - Labels are any whole numbers, such as 3, 7 and 10. There are at least two classes.
# - Columns of scores follow the labels in increasing order. Two classes give two columns.
# - If classes tie for the highest score, any of them is right.
# - Fitting again forgets the earlier fit.
#
# With labels 3, 7 and 10, the row of scores $(-0.9, -0.2, -1.4)$ predicts 7.


# %%
class OneVsRest:
    def __init__(self, make_classifier):
        self.make_classifier = make_classifier

    def fit(self, X, y):
        """Train one model for each label in y, and return self."""
        # Your code here
        raise NotImplementedError("fit")

    def decision_function(self, X):
        """Every model's raw score for every row of X, with shape (n, k)."""
        # Your code here
        raise NotImplementedError("decision_function")

    def predict(self, X):
        """The label of each row of X, with shape (n,)."""
        # Your code here
        raise NotImplementedError("predict")


# %% [markdown]
# ## Your boundaries on the lab data
#
# The class below finds the weights $\alpha_i$ for you, by improving one at a time. It takes a
# short cut: adding 1 to the kernel stands in for the intercept. All else is your code: the kernels,
# the decision function and one-vs-rest.


# %%
class KernelSVM:
    def __init__(self, kernel, cost):
        self.kernel, self.cost = kernel, cost

    def fit(self, X, y):
        Q = np.outer(y, y) * (np.asarray(self.kernel(X, X)) + 1)
        alphas = np.zeros(len(y))
        for i in np.tile(np.arange(len(y)), 200):
            alphas[i] = min(self.cost, max(0, alphas[i] + (1 - Q[i] @ alphas) / Q[i, i]))
        support = alphas > 0
        self.model = X[support], y[support], alphas[support], alphas @ y
        return self

    def decision_function(self, Z):
        return np.asarray(kernel_decision(Z, *self.model, self.kernel))


# %%
if __name__ == "__main__":
    try:
        X_lab, y_lab = load("radial")
        signs = np.where(y_lab == 2, 1, -1)
        kernels = {
            "polynomial, degree 2": lambda A, B: polynomial_kernel(A, B, 2),
            "radial, gamma 0.5": lambda A, B: rbf_kernel(A, B, 0.5),
            "radial, gamma 20": lambda A, B: rbf_kernel(A, B, 20),
        }
        machines = {name: KernelSVM(k, 1).fit(X_lab, signs) for name, k in kernels.items()}
        errors = {n: np.sum(signs * m.decision_function(X_lab) < 0) for n, m in machines.items()}
        _, axes = plt.subplots(1, 3, figsize=(13, 4), layout="constrained")
        for ax, (name, machine) in zip(axes, machines.items()):
            title = f"{name}: {errors[name]} training errors"
            draw(ax, X_lab, y_lab, title, score=machine.decision_function)
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %%
if __name__ == "__main__":
    try:
        X_lab, y_lab = load("three_class")
        three = OneVsRest(lambda: KernelSVM(lambda A, B: rbf_kernel(A, B, 0.3), 10))
        three.fit(X_lab, y_lab)
        title = f"one-vs-rest: {np.sum(three.predict(X_lab) != y_lab)} training errors"
        draw(plt.subplots(figsize=(5.5, 4.5))[1], X_lab, y_lab, title, predict=three.predict)
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ### Written question: gamma
#
# The radial kernel makes fewer training errors with $\gamma = 20$ than with $\gamma = 0.5$. Use the
# decision function to say what $f(z)$ is for a point far from every example. Which $\gamma$ would
# you trust on new data, and how would you find out?

# %% [markdown]
# **Answer (choosing_gamma):**
#
# _Replace this line with your answer._

# %% [markdown]
# *The topics and labs follow Alina Oprea's DS 4400 lecture and James, Witten, Hastie and
# Tibshirani, An Introduction to Statistical Learning. See `data/README.md`.*

# %% [markdown]
# ## Hand in
#
# Hand in this file.
# Keep your answers in the notebook or in the script, not some in each.
