# %% [markdown]
# # Three classifiers
#
# How do you label a point that you have never seen? You can ask the examples that look most like
# it (**nearest neighbours**), describe each class and ask which would most likely have produced it
# (**naive Bayes**), or model the probability of its label directly (**logistic regression**). You
# will build all three, and try them on wines, cars and tumours.
#
# **Conventions for the whole assignment**
#
# - Arguments are NumPy arrays unless we say otherwise. `X` has shape `(n, d)`: `n` training
#   examples with `d` features each. `queries` has shape `(m, d)`: the points to classify.
# - `y` has shape `(n,)`. Labels are any whole numbers, such as -1, 3 and 10. Whatever has one entry
#   for each of the `c` classes lists them in **increasing order of label**.
# - Any of `n`, `m`, `d` and `c` may be 1, and none is 0. Shapes keep an axis of length 1.
# - Logarithms are natural, and $\log 0$ is `-np.inf`. NumPy's warnings cost nothing; NaN is wrong.
# - Loops are as welcome as vectorised code.

# %% [markdown]
# ## How to work
#
# Replace each `raise NotImplementedError` with your own code. Keep the names
# that are given, and the order of the arguments. Add helpers and cells wherever you like.
#
# - **Set up.** Keep this file beside `tests/` and `data/`, and run `pip install -r requirements.txt`.
# - **Check.** Run `pytest` in this folder, or `pytest -k nearest_neighbours` for one question.
#   `python classifiers.py` shows the plots and tables.
# - **Points.** The 90 automatic points come from checks. Those that you can run are worth 25% of them; hidden ones try
#   other inputs against the same description. Staff mark the written questions, worth 10.
# - **Rules.** You may import numpy, pandas, matplotlib and Python's standard library. Your code
#   has 2 s for each call (`fit_logistic`: 5 s). While it is graded, it cannot use the network or run other programs.
#   A list will do where an array is asked for, if it has the right shape.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

# %% [markdown]
# ## 1. The nearest neighbours
#
# The first classifier has no training step: it keeps the examples and looks things up. For each
# query $q$, find the `k` rows of `X` at the smallest Euclidean distance
#
# $$\lVert q - x \rVert = \sqrt{\textstyle\sum_{j=1}^{d} (q_j - x_j)^2}$$
#
# - Return `k` different **row numbers** for each query, in any order. $1 \le k \le n$.
# - Use the features as they are, without rescaling them.
# - An example equal to the query is a neighbour like any other, at distance 0.
# - If examples tie for the last places, any choice among them is right.
#
# From $(0, 0)$, the rows $(3, 4)$, $(1, 0)$ and $(0, -2)$ lie at distances 5, 1 and 2, so the two
# nearest are rows 1 and 2.


# %%
def nearest_neighbours(X, queries, k):
    """An (m, k) array of row numbers of X. X and queries hold floats.

    >>> X = np.array([[3.0, 4.0], [1.0, 0.0], [0.0, -2.0]])
    >>> np.sort(nearest_neighbours(X, np.zeros((1, 2)), 2)).tolist()
    [[1, 2]]
    """
    # Your code here
    raise NotImplementedError("nearest_neighbours")


# %% [markdown]
# ## 2. The vote
#
# Each of the `k` nearest neighbours casts one vote for its own label, however near or far it is,
# and the label with the most votes wins. If labels tie, any of them is right. An odd `k` does not
# prevent that: with three classes, five votes can fall 2, 2, 1.
#
# Take examples at 0, 2, 3 and 9, labelled 7, -1, -1 and 7. For the query 0.5, one neighbour says 7,
# but three say -1, by two votes to one.


# %%
def knn_classify(X, y, queries, k):
    """The winning label for each query, with shape (m,).

    >>> X, y = np.array([[0.0], [2.0], [3.0], [9.0]]), np.array([7, -1, -1, 7])
    >>> [int(knn_classify(X, y, np.array([[0.5]]), k)[0]) for k in (1, 3)]
    [7, -1]
    """
    # Your code here
    raise NotImplementedError("knn_classify")


# %% [markdown]
# Which of three grapes was a wine made from? The two maps use two of the 13 measurements: see how
# one neighbour carves out a patch for every stray wine, while 15 smooth them over. The curves use
# all 13, once in their own units and once *standardised*: shifted and scaled so that each has mean
# 0 and standard deviation 1 on the training wines.


# %%
def load(name, features, label):
    """The training X and y, then the test X and y."""
    table = pd.read_csv(f"data/{name}.csv")
    X = table[features or table.columns.drop([label, "train"])].to_numpy(float)
    y, train = table[label].to_numpy(), table["train"].to_numpy() == 1
    return X[train], y[train], X[~train], y[~train]


def draw(ax, X, y, names, title, predict=None, probability=None):
    """The points, over the classes that `predict` gives or the contours of `probability`."""
    across, up = np.meshgrid(*np.linspace(X.min(0) - 0.3, X.max(0) + 0.3, 70).T)
    grid = np.column_stack([across.ravel(), up.ravel()])
    labels = np.unique(y)
    colours = ["tab:blue", "tab:orange", "tab:green"][: len(labels)]
    if predict:
        region = np.searchsorted(labels, predict(grid)).reshape(up.shape)
        for at, colour in enumerate(colours):
            ax.contourf(across, up, 1.0 * (region == at), [0.5, 2], colors=colour, alpha=0.15)
    else:
        height = np.reshape(probability(grid), up.shape)
        ax.clabel(ax.contour(across, up, height, [0.1, 0.5, 0.9], colors="k"))
    for label, colour, marker in zip(labels, colours, "o^s"):
        ax.scatter(*X[y == label].T, c=colour, marker=marker, s=14, label=f"y = {label}")
    ax.set(title=title, xlabel=names[0], ylabel=names[1])
    ax.legend(loc="upper left")


# %%
if __name__ == "__main__":
    try:
        wine, grape, new_wine, new_grape = load("wine", None, "cultivar")
        centre, spread = wine.mean(0), wine.std(0)
        scaled = (wine - centre) / spread, (new_wine - centre) / spread
        ks, curves = [1, 3, 5, 9, 15, 25, 45], {}
        for name, (old, new) in {"own units": (wine, new_wine), "standardised": scaled}.items():
            curves[name] = [np.mean(knn_classify(old, grape, new, k) != new_grape) for k in ks]
        print("Standard deviations:", spread.round(1).tolist())
        _, axes = plt.subplots(1, 3, figsize=(13, 4), layout="constrained")
        two, names = wine[:, [0, 6]], ["alcohol", "flavanoids"]
        for ax, k in zip(axes, (1, 15)):
            draw(ax, two, grape, names, f"k = {k}", lambda Z, k=k: knn_classify(two, grape, Z, k))
        for name, curve in curves.items():
            axes[2].plot(ks, curve, "o-", label=name)
        axes[2].set(title="all 13 features", xlabel="k", ylabel="test error", ylim=0)
        axes[2].legend()
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ### Written question: units
#
# Standardising adds no information, yet it removes most of the test errors. Use the printed standard
# deviations (the last is proline's) and the distance formula to explain why. Would a better choice
# of `k` do instead? And why are the test wines scaled with the *training* mean and deviation?

# %% [markdown]
# **Answer (units):**
#
# _Replace this line with your answer._

# %% [markdown]
# ## 3. Class priors
#
# The second classifier describes how the data came about: first a class $y$ is drawn, then the
# features. Naive Bayes assumes that the features are independent **given the class**, so that
#
# $$\log P(x, y) = \log P(y) + \sum_{j=1}^{d} \log P(x_j \mid y)$$
#
# We call this the *log joint*. Each of its terms can be learnt separately, from little data. Start
# with the first: the *prior* $P(y)$ is the fraction of the examples that have label $y$. It is
# never smoothed.
#
# The labels 7, 3, 7, 7 give $\log \frac14 = -1.386$ for class 3 and $\log \frac34 = -0.288$ for class 7.


# %%
def log_priors(y):
    """The log of each class's prior, with shape (c,).

    >>> np.round(log_priors(np.array([7, 3, 7, 7])), 3).tolist()
    [-1.386, -0.288]
    """
    # Your code here
    raise NotImplementedError("log_priors")


# %% [markdown]
# ## 4. One categorical feature
#
# A categorical feature takes one of `levels` values, coded 0 to `levels - 1`. Count how often each
# occurs within each class. A count of zero would veto the class whatever the other features say,
# so add an imaginary $\alpha \ge 0$ examples of every value (*Laplace smoothing*):
#
# $$P(x_j = v \mid y) = \frac{(\text{examples of class } y \text{ with value } v) + \alpha}{(\text{examples of class } y) + \alpha \cdot \text{levels}}$$
#
# A value that never occurs still gets its column, and $\alpha$ need not be a whole number. With
# three levels and $\alpha = 1$, a class with the values 0, 0 gets $(\frac35, \frac15, \frac15)$, and
# one with the single value 1 gets $(\frac14, \frac24, \frac14)$.


# %%
def category_table(values, y, levels, alpha):
    """Probabilities (not logs), with shape (c, levels). values holds n integers.

    >>> category_table(np.array([0, 1, 0]), np.array([3, 7, 3]), 3, 1.0).tolist()
    [[0.6, 0.2, 0.2], [0.25, 0.5, 0.25]]
    """
    # Your code here
    raise NotImplementedError("category_table")


# %% [markdown]
# ## 5. Categorical naive Bayes
#
# Now compute the log joint of question 3 for every query and every class. `log_prior` is what
# `log_priors` returns. `tables` is a **list** with one `category_table` for each of the `d`
# features, which may have different numbers of levels.
#
# Stay in log space. A float cannot hold a number below about $10^{-324}$, so a product of hundreds
# of probabilities becomes 0, while the sum of their logs is an ordinary number. The result is
# `-np.inf` only where a query meets a table entry that really is 0.
#
# With priors $(0.25, 0.75)$ and one feature whose table has the rows $(0.8, 0.2)$ and $(0.4, 0.6)$,
# the value 1 has joint probabilities $0.25 \cdot 0.2 = 0.05$ and $0.75 \cdot 0.6 = 0.45$.


# %%
def categorical_log_joint(queries, log_prior, tables):
    """log P(x, y), with shape (m, c). queries holds integers.

    >>> tables = [np.array([[0.8, 0.2], [0.4, 0.6]])]
    >>> logs = categorical_log_joint(np.array([[1]]), np.log([0.25, 0.75]), tables)
    >>> np.exp(logs).round(2).tolist()
    [[0.05, 0.45]]
    """
    # Your code here
    raise NotImplementedError("categorical_log_joint")


# %% [markdown]
# ## 6. From log joints to probabilities
#
# Bayes' rule turns a query's log joints $\ell_1, \dots, \ell_c$ into *posterior* probabilities:
#
# $$P(\text{class } i \mid x) = \frac{e^{\ell_i}}{e^{\ell_1} + \dots + e^{\ell_c}}$$
#
# Typed in as it stands, this gives 0/0 for $\ell = (-1001, -1000)$. But adding the same number to
# every $\ell_i$ does not change the ratio, so that row has the same answer as $(-1, 0)$, namely
# $(0.269, 0.731)$. Find a shift that is always safe.
#
# Entries may be in the thousands, of either sign, and far apart both within a row and between rows.
# They may be `-np.inf`, but every row has at least one finite entry.


# %%
def class_posteriors(log_joint):
    """Probabilities (not logs) with the shape of log_joint, (m, c). Each row sums to 1.

    >>> np.round(class_posteriors(np.array([[-1001.0, -1000.0]])), 3).tolist()
    [[0.269, 0.731]]
    """
    # Your code here
    raise NotImplementedError("class_posteriors")


# %% [markdown]
# ## 7. The prediction
#
# Predict the class with the largest posterior. All classes share the denominator, so that is the
# class with the largest log joint, and nothing needs to leave log space. `log_joint` is as in
# question 6, and `y` holds the `n` training labels, from which you can tell which label each column
# stands for. If classes tie, any of them is right.
#
# With training labels 7, 3, 7, 7, the row $(-3.0, -0.8)$ predicts 7.


# %%
def bayes_predict(log_joint, y):
    """The most probable label for each row of log_joint, with shape (m,).

    >>> int(bayes_predict(np.array([[-3.0, -0.8]]), np.array([7, 3, 7, 7]))[0])
    7
    """
    # Your code here
    raise NotImplementedError("bayes_predict")


# %% [markdown]
# ## 8. Naive Bayes against the full joint
#
# What does the naive assumption cost? To find out we need a model without it, and you nearly have
# one. Merge all the features into **one**, with a level for every combination of their values.
# With a single feature there is nothing to assume: naive Bayes learns $P(y)\,P(x_1, \dots, x_d \mid y)$,
# the *full joint* distribution.
#
# `levels` is a list, and column `j` of `X` holds integers from 0 to `levels[j] - 1`. Give each row a
# whole number from 0 to one less than the product of the levels, so that equal rows get equal
# numbers and different rows different ones. Any such numbering is right, but a row's number must
# not depend on the other rows: training and test data are merged in separate calls.
#
# With levels 2 and 3, you could number $(0,0), (0,1), (0,2), (1,0), (1,1), (1,2)$ from 0 to 5, as
# an odometer would.


# %%
def merge_features(X, levels):
    """One whole number for each row of X, with shape (n,).

    >>> X = np.array([[0, 0], [0, 1], [0, 2], [1, 0], [1, 1], [1, 2]])
    >>> np.sort(merge_features(X, [2, 3])).tolist()
    [0, 1, 2, 3, 4, 5]
    """
    # Your code here
    raise NotImplementedError("merge_features")


# %% [markdown]
# Does a car do more than 25 miles per gallon? The features are its period and its maker's region,
# with three levels each. A model's *log-likelihood* on a set of cars is the sum of their log joints,
# each at the car's true class; higher is better. Without smoothing, you should get:
#
# | Log-likelihood | 196 training cars | 196 test cars |
# |---|---|---|
# | full joint | -466.19 | $-\infty$ |
# | naive Bayes | -476.93 | -483.67 |
#
# The plot then gives both models $\alpha = 1$, and trains them on fewer cars.


# %%
def load_cars():
    """The training X and y, then the test X and y. Class 0 is bad mileage and 1 is good."""
    table = pd.read_csv("data/auto_mpg.csv")
    columns = ["modelyear", "maker", "mpg_class"]
    cars = np.column_stack([pd.factorize(table[name], sort=True)[0] for name in columns])
    train = table["train"].to_numpy() == 1
    return cars[train, :2], cars[train, 2], cars[~train, :2], cars[~train, 2]


def score_cars(model, alpha, X, y, queries, truth):
    """Train your model on X and y. Return its log-likelihood and its errors on the queries."""
    size = 3
    if model == "full joint":
        X, queries = (np.array(merge_features(A, [3, 3]), int)[:, None] for A in (X, queries))
        size = 9
    tables = [np.asarray(category_table(column, y, size, alpha)) for column in X.T]
    logs = np.asarray(categorical_log_joint(queries, np.asarray(log_priors(y)), tables))
    return logs[np.arange(len(truth)), truth].sum(), np.sum(bayes_predict(logs, y) != truth)


# %%
if __name__ == "__main__":
    try:
        cars, mpg, *held_out = load_cars()
        sizes, curves = [20, 30, 50, 80, 130, 196], {}
        orders = [np.random.RandomState(seed).permutation(196) for seed in range(20)]
        for model in ("full joint", "naive Bayes"):
            seen, _ = score_cars(model, 0.0, cars, mpg, cars, mpg)
            unseen, wrong = score_cars(model, 0.0, cars, mpg, *held_out)
            print(f"{model}: training {seen:.2f}, test {unseen:.2f}, {wrong} test errors")
            subsets = [order[:size] for order in orders for size in sizes]
            runs = [score_cars(model, 1.0, cars[at], mpg[at], *held_out)[0] for at in subsets]
            curves[model] = np.reshape(runs, (len(orders), -1)).mean(0)
        _, ax = plt.subplots(figsize=(6, 4), layout="constrained")
        for model, curve in curves.items():
            ax.plot(sizes, curve, "o-", label=model)
        ax.set(title="Mean of 20 samples", xlabel="training cars", ylabel="test log-likelihood")
        ax.legend()
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ### Written question: a wrong model that wins
#
# The two models make much the same number of errors, so compare their log-likelihoods. Count
# the free parameters of each, prior included. Why can naive Bayes never beat the unsmoothed full joint on the
# training cars, and why does it win on the test cars, with or without smoothing,
# although its assumption is unlikely to be
# exactly true? Which model would you expect to win with a million training cars?

# %% [markdown]
# **Answer (naive_or_full):**
#
# _Replace this line with your answer._

# %% [markdown]
# ## 9. Fitting Gaussians
#
# Measurements cannot be counted into a table. *Gaussian* naive Bayes gives each feature, within
# each class, a bell curve instead. For a class with $n_y$ examples, sum over those examples only:
#
# $$\mu_{yj} = \frac{1}{n_y} \sum_i x_{ij} \qquad\qquad \sigma^2_{yj} = \max\Bigl(\text{floor},\; \frac{1}{n_y} \sum_i (x_{ij} - \mu_{yj})^2\Bigr)$$
#
# Divide by $n_y$, not $n_y - 1$. A feature that is constant within a class would have variance 0
# and an infinitely sharp bell, so variances below `floor`, a positive number, are raised to it.
#
# A class with the values 1 and 5 has mean 3 and variance 4. One with the single value 2 has mean 2,
# and the floor for its variance.


# %%
def fit_gaussians(X, y, floor):
    """The pair (means, variances), each with shape (c, d). X holds floats.

    >>> means, variances = fit_gaussians(np.array([[1.0], [2.0], [5.0]]), np.array([3, 7, 3]), 0.5)
    >>> means.tolist(), variances.tolist()
    ([[3.0], [2.0]], [[4.0], [0.5]])
    """
    # Your code here
    raise NotImplementedError("fit_gaussians")


# %% [markdown]
# ## 10. Gaussian naive Bayes
#
# The log joint is the same sum as in question 3, with a log density for each feature:
#
# $$\log P(x_j \mid y) = -\tfrac12 \log\bigl(2 \pi \sigma^2_{yj}\bigr) - \frac{(x_j - \mu_{yj})^2}{2 \sigma^2_{yj}}$$
#
# Keep every term, constants included. The result must stay accurate for hundreds of features, and
# for a query so far out that the density itself would round to 0.
#
# With mean 3 and variance 4, the value 5 has log density $-1.612 - 0.5 = -2.112$. If that is the
# only class, its log prior is 0.


# %%
def gaussian_log_joint(queries, log_prior, means, variances):
    """log P(x, y), with shape (m, c). queries holds floats; means and variances are (c, d).

    >>> query, means, variances = np.array([[5.0]]), np.array([[3.0]]), np.array([[4.0]])
    >>> np.round(gaussian_log_joint(query, np.zeros(1), means, variances), 3).tolist()
    [[-2.112]]
    """
    # Your code here
    raise NotImplementedError("gaussian_log_joint")


# %% [markdown]
# Back to the wines, in their own units: each feature is measured against its own variance, so
# nothing needs scaling. The boundaries curve because the classes' variances differ. The histogram
# shows a habit of naive Bayes: it counts related features as separate evidence, and so is almost
# always very sure of itself.

# %%
if __name__ == "__main__":
    try:
        wine, grape, new_wine, new_grape = load("wine", None, "cultivar")
        prior, two = np.asarray(log_priors(grape)), wine[:, [0, 6]]
        small, full = ([*map(np.asarray, fit_gaussians(A, grape, 1e-6))] for A in (two, wine))
        logs = np.asarray(gaussian_log_joint(new_wine, prior, *full))
        wrong = np.sum(bayes_predict(logs, grape) != new_grape)
        sure = np.max(class_posteriors(logs), axis=1)
        _, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
        draw(
            axes[0],
            two,
            grape,
            ["alcohol", "flavanoids"],
            "two features",
            lambda Z: bayes_predict(np.asarray(gaussian_log_joint(Z, prior, *small)), grape),
        )
        axes[1].hist(sure, bins=20)
        axes[1].set(xlabel="posterior of the predicted class", ylabel="test wines")
        axes[1].set(title=f"all 13 features: {wrong} test errors of {len(sure)}")
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ## 11. The sigmoid
#
# The third classifier does not describe the features at all. From here on there are two classes,
# and **`y` holds -1 and +1**. Logistic regression computes a score $z = w \cdot x + b$, which can be
# any real number, and squashes it into the probability of class +1:
#
# $$\sigma(z) = \frac{e^{z}}{1 + e^{z}} = \frac{1}{1 + e^{-z}}$$
#
# The two forms are equal on paper but not in a computer, where $e^{z}$ is infinite from $z = 710$.
# Yours must work for scores in the thousands, of either sign: $\sigma(-1000)$, $\sigma(0)$ and
# $\sigma(1000)$ come out as 0, 0.5 and 1.


# %%
def sigmoid(z):
    """The sigmoid of each entry of z, a float array of shape (n,).

    >>> np.round(sigmoid(np.array([-1000.0, 0.0, 2.0, 1000.0])), 3).tolist()
    [0.0, 0.5, 0.881, 1.0]
    """
    # Your code here
    raise NotImplementedError("sigmoid")


# %% [markdown]
# ## 12. Log-odds
#
# What does a score mean? A probability of 0.8 is *odds* of 4 to 1, and the logarithm of the odds
# undoes the sigmoid:
#
# $$z = \log \frac{p}{1 - p}$$
#
# So logistic regression says that the log-odds are linear in $x$: adding 1 to feature $j$ multiplies
# the odds by $e^{w_j}$. Do not clip $p$. It may be as small as $10^{-30}$, and the certainties 0 and 1
# give `-np.inf` and `np.inf`.


# %%
def log_odds(p):
    """The log-odds of each entry of p, a float array of shape (n,) with values from 0 to 1.

    >>> np.round(log_odds(np.array([0.0, 0.5, 0.8, 1.0])), 3).tolist()
    [-inf, 0.0, 1.386, inf]
    """
    # Your code here
    raise NotImplementedError("log_odds")


# %% [markdown]
# ## 13. The logistic loss
#
# Since $1 - \sigma(z) = \sigma(-z)$, the model gives an example's true label the probability
# $\sigma(u_i)$, where $u_i = y_i\,(w \cdot x_i + b)$ is its *margin*. Making the labels as likely as
# possible means minimising the sum of $-\log \sigma(u_i)$. If a line separates the classes, ever
# longer $w$ do ever better, so we also charge for length:
#
# $$J(w, b) = \sum_{i=1}^{n} \log\bigl(1 + e^{-u_i}\bigr) + \frac{\text{penalty}}{2}\, \lVert w \rVert^2$$
#
# It is a **sum**, not a mean, and $b$ is **not** penalised. It must be accurate for margins in the
# thousands: a margin of -1000 costs 1000, not infinity and not some clipped value. It may help that
# $\log(1 + e^{t}) = t + \log(1 + e^{-t})$.
#
# With $w = (1, -2)$, $b = 1$ and one example $x = (1, 1)$, $y = +1$, the margin is 0. At penalty 2,
# $J = \log 2 + 5 = 5.693$.


# %%
def logistic_objective(w, b, X, y, penalty):
    """J(w, b), as one number. w has shape (d,); b is a number, and penalty a number >= 0.

    >>> w, X, y = np.array([1.0, -2.0]), np.ones((1, 2)), np.array([1])
    >>> round(float(logistic_objective(w, 1.0, X, y, 2.0)), 3)
    5.693
    """
    # Your code here
    raise NotImplementedError("logistic_objective")


# %% [markdown]
# ## 14. Its gradient
#
# Each example pulls on the model in proportion to $\sigma(-u_i)$, the probability that the model
# gives to the **wrong** label:
#
# $$g_w = \text{penalty} \cdot w - \sum_{i=1}^{n} \sigma(-u_i)\, y_i\, x_i \qquad\qquad g_b = -\sum_{i=1}^{n} \sigma(-u_i)\, y_i$$
#
# This too must work for margins in the thousands. In the example of question 13, $\sigma(0) = 0.5$,
# so $g_w = (2, -4) - 0.5\,(1, 1) = (1.5, -4.5)$ and $g_b = -0.5$.


# %%
def logistic_gradient(w, b, X, y, penalty):
    """The pair (g_w, g_b): an array of shape (d,) and a number.

    >>> w, X, y = np.array([1.0, -2.0]), np.ones((1, 2)), np.array([1])
    >>> g_w, g_b = logistic_gradient(w, 1.0, X, y, 2.0)
    >>> g_w.tolist(), float(g_b)
    ([1.5, -4.5], -0.5)
    """
    # Your code here
    raise NotImplementedError("logistic_gradient")


# %% [markdown]
# ## 15. Fitting
#
# No formula gives the best $(w, b)$, but $J$ is convex: it has no false valleys. Minimise it by
# **any method** that you write yourself. Your answer is right if its $J$ is within **0.1%** of the
# minimum.
#
# Gradient descent will do. Start from zero, and repeatedly subtract $\eta\, g_w$ from $w$ and
# $\eta\, g_b$ from $b$. The curvature of $J$ is bounded, so this step size never overshoots:
#
# $$\eta = \frac{1}{\text{penalty} + \frac14 \bigl(n + \sum_{i,j} x_{ij}^2\bigr)}$$
#
# On our checks, 1,000 such steps are enough; Newton's method, if you know it, needs fewer than ten.
# The checks have at most 30 examples and 4 features, both labels, and penalties from 0 to 50. The
# penalty is 0 only where the classes overlap, so a minimum always exists. If yours falls
# short, print $J$ as you go. It should fall at every step, and no longer be falling when you stop.
#
# If the only feature is always 0 and three of four labels are +1, the best model is $w = 0$ with $b$
# the log-odds of $\frac34$, which is $\log 3 = 1.099$.


# %%
def fit_logistic(X, y, penalty):
    """The pair (w, b) that minimises J: an array of shape (d,) and a number.

    >>> w, b = fit_logistic(np.zeros((4, 1)), np.array([1, 1, -1, 1]), 1.0)
    >>> round(float(b), 1)
    1.1
    """
    # Your code here
    raise NotImplementedError("fit_logistic")


# %% [markdown]
# Is a tumour malignant (+1) or benign (-1)? The features are the size and texture of its cell
# nuclei, standardised. The lines show where your model gives a probability of 0.1, 0.5 and 0.9. A
# heavier penalty shortens $w$, which spreads them apart: the model grows less sure.

# %%
if __name__ == "__main__":
    try:
        names = ["radius", "texture"]
        cells, label, new_cells, new_label = load("breast_cancer", names, "diagnosis")
        cells, new_cells = ((A - cells.mean(0)) / cells.std(0) for A in (cells, new_cells))
        signs, truth = (np.where(a == "malignant", 1, -1) for a in (label, new_label))
        fits = {penalty: fit_logistic(cells, signs, penalty) for penalty in (0.1, 30.0)}
        for penalty, (w, b) in fits.items():
            average, factor = sigmoid(np.array([b]))[0], np.exp(w[0])
            print(f"Penalty {penalty}: with average cells, P(malignant) = {average:.2f}.")
            print(f"  One standard deviation more radius multiplies the odds by {factor:.1f}.")
        _, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
        for ax, (penalty, (w, b)) in zip(axes, fits.items()):
            wrong = np.sum(truth * (new_cells @ w + b) <= 0)
            title = f"penalty {penalty}: {wrong} test errors of {len(truth)}"
            draw(ax, cells, signs, names, title, probability=lambda Z, w=w, b=b: sigmoid(Z @ w + b))
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# *The topics follow Giri Iyengar's primer on supervised learning (Cornell University) and Alina
# Oprea's DS 4400 lecture, whose car example is due to Andrew W. Moore. See `data/README.md`.*

# %% [markdown]
# ## Hand in
#
# Hand in this file.
# Keep your answers in the notebook or in the script, not some in each.
