# %% [markdown]
# # Probability tables and density estimation
#
# A classifier answers one question about a record. A *density estimator* learns how probable every
# record is, and from that can answer any question about any of its attributes. You will first
# write the rules for questioning a table of probabilities. Then you will learn such tables from a
# census and from a list of cars, and find out why the obvious way of doing so soon breaks down.
#
# **Conventions for the whole assignment**
#
# - Variables are numbered from 0. A variable with $k$ *levels* takes the values $0, \dots, k - 1$.
# - A *joint table* is a float array with one axis for each variable and one *cell* for each
#   combination of values: `table[1, 0, 2]` is $P(V_0 = 1, V_1 = 0, V_2 = 2)$. Its cells sum to 1,
#   and some may be 0. It can have any number of axes, of any lengths from 1 up.
# - *Impossible* means a probability of exactly 0. An event of probability $10^{-20}$ is possible.
# - Logarithms are natural. Loops are as welcome as vectorised code.
#
# The worked examples use this table of three yes-or-no variables $A$, $B$ and $C$, on axes 0, 1, 2:
#
# | | $B=0, C=0$ | $B=0, C=1$ | $B=1, C=0$ | $B=1, C=1$ |
# |---|---|---|---|---|
# | $A=0$ | 0.30 | 0.05 | 0.10 | 0.05 |
# | $A=1$ | 0.05 | 0.10 | 0.25 | 0.10 |

# %% [markdown]
# ## How to work
#
# Replace each `raise NotImplementedError` with your own code. Keep the names
# that are given, and the order of the arguments. Add helpers and cells wherever you like.
#
# - **Set up.** Keep this file beside `tests/` and `data/`, and run `pip install -r requirements.txt`.
# - **Check.** Run `pytest` in this folder, or `pytest -k marginal` for one question.
#   `python density.py` shows the plots and tables.
# - **Points.** The 90 automatic points come from checks. Those that you can run are worth 25% of them; hidden ones try
#   other inputs against the same description. Staff mark the written questions, worth 10.
# - **Rules.** You may import numpy, pandas, matplotlib, scipy and Python's standard library. Your code
#   has 2 s for each call (`load_records`: 10 s). While it is graded, it cannot use the network or run other programs.
#   A list will do where an array is asked for, if it has the right shape.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

ABC = np.array([[[0.30, 0.05], [0.10, 0.05]], [[0.05, 0.10], [0.25, 0.10]]])

# %% [markdown]
# ## 1. Marginalisation
#
# To forget a variable, add up over all its values:
#
# $$P(A = a, C = c) = \sum_b P(A = a, B = b, C = c)$$
#
# So $P(A = 1, C = 0) = 0.05 + 0.25 = 0.3$. Write this for any table. `keep` names the variables that
# **stay**, and the result's axes come **in the order of `keep`**: with `keep = (2, 0)`, the entry
# `[c, a]` is $P(C = c, A = a)$. It is worth reading what `np.transpose` does with a list of axes.


# %%
def marginal(table, keep):
    """The joint table of the variables in keep, a tuple of one or more different axes.

    >>> np.round(marginal(ABC, (2,)), 3).tolist()
    [0.7, 0.3]
    >>> np.round(marginal(ABC, (2, 0)), 3).tolist()
    [[0.4, 0.3], [0.1, 0.2]]
    """
    # Your code here
    raise NotImplementedError("marginal")


# %% [markdown]
# ## 2. Conditioning
#
# Evidence rules out every cell that disagrees with it. The cells that are left keep their
# proportions, and are scaled to sum to 1 again:
#
# $$P(C = c \mid A = a, B = b) = \frac{P(A = a, B = b, C = c)}{P(A = a, B = b)}$$
#
# The evidence $A = 1, B = 1$ leaves the cells 0.25 and 0.10, which become $5/7$ and $2/7$.
#
# - `evidence` is a dict `{axis: value}`, with its keys in any order. It fixes at least one variable
#   and leaves at least one free.
# - The fixed axes disappear from the result, and the free ones stay in their original order.
# - If the evidence is impossible, the formula is $0/0$ and has no answer: **raise `ValueError`**.


# %%
def condition(table, evidence):
    """The joint table of the free variables, given the evidence.

    >>> np.round(condition(ABC, {0: 1, 1: 1}), 3).tolist()
    [0.714, 0.286]
    >>> np.round(condition(ABC, {1: 0}), 3).tolist()
    [[0.6, 0.1], [0.1, 0.2]]
    """
    # Your code here
    raise NotImplementedError("condition")


# %% [markdown]
# ## 3. Bayes' rule
#
# Often we know how causes produce effects, and want to reason the other way. Bayes' rule turns a
# *prior* belief in each hypothesis $h$ into a *posterior* one, once the outcome $e$ is observed:
#
# $$P(H = h \mid E = e) = \frac{P(E = e \mid H = h)\; P(H = h)}{\sum_{g} P(E = e \mid H = g)\; P(H = g)}$$
#
# `prior[h]` is $P(H = h)$, and `likelihood[h, e]` is $P(E = e \mid H = h)$, so each **row** of
# `likelihood` sums to 1. If the observed outcome is impossible, so that the denominator is 0,
# **raise `ValueError`**.
#
# Say a burglary has prior 0.1. An alarm rings in 9 of 10 burglaries, and on 1 of 9 other nights.
# When it rings, the numerators are $\frac19 \cdot 0.9 = 0.1$ for no burglary and
# $0.9 \cdot 0.1 = 0.09$ for a burglary. At $0.09 / 0.19 = 0.474$, a burglary is still the less
# likely cause.


# %%
def bayes_rule(prior, likelihood, observed):
    """The posterior, of shape (k,). prior is (k,), likelihood is (k, m), observed is in range(m).

    >>> likelihood = np.array([[8 / 9, 1 / 9], [0.1, 0.9]])
    >>> np.round(bayes_rule(np.array([0.9, 0.1]), likelihood, 1), 3).tolist()
    [0.526, 0.474]
    """
    # Your code here
    raise NotImplementedError("bayes_rule")


# %% [markdown]
# ## 4. Independence
#
# Two variables are *independent* if one says nothing about the other, which is to say that
# $P(A = i, B = j) = P(A = i)\, P(B = j)$ for **every** $i$ and $j$. Rounding and sampling noise make
# exact equality rare, so we measure how far from it the worst cell is:
#
# $$\text{gap}(A, B) = \max_{i,\, j}\; \bigl|\, P(A = i, B = j) - P(A = i)\, P(B = j) \,\bigr|$$
#
# The gap is 0 exactly when they are independent. Any other variables in the table are summed out.
#
# In our table $P(A = 1, B = 1) = 0.35$, against a product of $0.5 \cdot 0.5$, and no cell is further
# off: the gap is 0.1. For $B$ and $C$ it is 0.


# %%
def independence_gap(table, a, b):
    """The gap, as one number. a and b are two different axes, in either order.

    >>> [round(float(independence_gap(ABC, a, b)), 3) for a, b in [(0, 1), (1, 2)]]
    [0.1, 0.0]
    """
    # Your code here
    raise NotImplementedError("independence_gap")


# %% [markdown]
# ## 5. Conditional independence
#
# $A$ and $B$ are *independent given* $C$ if, once you know $C$, one says nothing more about the
# other. This has to hold whichever value $C$ takes, so the gap is now the worst over those too:
#
# $$\text{gap}(A, B \mid C) = \max_{i,\, j,\, k}\; \bigl|\, P(A = i, B = j \mid C = k) - P(A = i \mid C = k)\, P(B = j \mid C = k) \,\bigr|$$
#
# **Skip impossible values** of $C$, without raising an error. A rare value counts as much as a
# common one. Any other variables are summed out.
#
# In our table, the gap of $A$ and $B$ is 0 given $C = 1$ but $1/7$ given $C = 0$, so the answer is
# $1/7$. And $B$ and $C$, though independent, have a gap of 0.08 given $A$. Neither kind of
# independence implies the other.


# %%
def conditional_gap(table, a, b, c):
    """The gap of a and b given c, as one number. They are three different axes, in any order.

    >>> [round(float(conditional_gap(ABC, *axes)), 3) for axes in [(0, 1, 2), (1, 2, 0)]]
    [0.143, 0.08]
    """
    # Your code here
    raise NotImplementedError("conditional_gap")


# %% [markdown]
# ## 6. Loading records with pandas
#
# Real tables are learnt from data. From here on, a *record* is a row of whole numbers, one value
# for each variable, and a data set is an integer array of shape `(n, d)` with $n, d \ge 1$. Our
# files hold words instead, and one line can stand for many records. Here is a small one:
#
# ```
# pet,home,train,test
# dog,house,2,0
# fish,house,0,4
# cat,flat,1,3
# ```
#
# Read such a file with `pd.read_csv`, and turn it into records. `Series.map` and `np.repeat` help.
#
# - `values` is a dict from a column's name to the list of all its possible words, some of which may
#   never occur. A word's number is its **position in that list**.
# - The result has one column for each key of `values`, **in the dict's order**.
# - The column named by `count` says how many records each line stands for, which may be 0.
# - Records keep the order of the file's lines, with a line's copies next to each other.
#
# With `values = {"home": ["house", "flat"], "pet": ["cat", "dog", "fish"]}` and `count = "train"`,
# the file above gives `[[0, 1], [0, 1], [1, 0]]`.

# %%
ADULT = {
    "gender": ["Female", "Male"],
    "hours_worked": ["v0:40.5-", "v1:40.5+"],
    "wealth": ["poor", "rich"],
}
CARS = {
    "mpg_class": ["bad", "good"],
    "modelyear": ["70to74", "75to78", "79to83"],
    "maker": ["america", "asia", "europe"],
}


def load_records(path, values, count):
    """The records in the CSV file at path, as an integer array of shape (n, len(values)).

    For example, load_records("data/auto_mpg.csv", CARS, "train") has shape (196, 3).
    """
    # Your code here
    raise NotImplementedError("load_records")


# %% [markdown]
# ## 7. The joint density estimator
#
# To learn a joint table, count the records that fall in each cell. A cell that no record fell in
# would then be impossible, which is a strong claim to make from a sample. *Smoothing* softens it by
# adding $\alpha \ge 0$ imaginary records to **every** cell. With $n$ records and $K$ cells in all,
#
# $$\hat P(x) = \frac{\text{count}(x) + \alpha}{n + \alpha K}$$
#
# If records are drawn independently, the probability of a data set is the product of theirs. A few
# hundred factors can take that product below $10^{-324}$, where a float *underflows* to 0. So we
# work with its logarithm, the *log-likelihood*, and never form the product:
#
# $$\log \hat P(x_1, \dots, x_n) = \sum_{i=1}^{n} \log \hat P(x_i)$$
#
# - `levels` is a tuple, and column `j` of a record is in `range(levels[j])`. The table has shape
#   `levels`, even if some values never occur in the data. `alpha` need not be a whole number.
# - An impossible record has log probability `-np.inf`, and so has any data set that holds one.
#   NumPy's warning about `log(0)` does no harm.
# - `log_prob` and `log_likelihood` take any records, not only those that were fitted.
# - Fitting again forgets the earlier fit, and two estimators share nothing.
#
# With levels $(2, 2)$, the records $(0, 1), (0, 1), (0, 1), (1, 0)$ give the counts 0, 3, 1, 0. With
# $\alpha = 1$ these become 1, 4, 2, 1, out of 8.


# %%
class JointDensityEstimator:
    """A joint table, learnt by counting.

    >>> X = np.array([[0, 1], [0, 1], [0, 1], [1, 0]])
    >>> JointDensityEstimator((2, 2), 1.0).fit(X).table_.tolist()
    [[0.125, 0.5], [0.25, 0.125]]
    >>> model = JointDensityEstimator((2, 2)).fit(X)
    >>> np.round(model.log_prob(np.array([[1, 0], [1, 1]])), 3).tolist()
    [-1.386, -inf]
    >>> round(float(model.log_likelihood(X)), 3)
    -2.249
    """

    def __init__(self, levels, alpha=0.0):
        self.levels = levels
        self.alpha = alpha

    def fit(self, X):
        """Set self.table_ to the array of probabilities, and return self."""
        # Your code here
        raise NotImplementedError("fit")

    def log_prob(self, X):
        """The log probability of each row of X, with shape (n,)."""
        # Your code here
        raise NotImplementedError("log_prob")

    def log_likelihood(self, X):
        """The log probability of all the rows of X together, as one number."""
        # Your code here
        raise NotImplementedError("log_likelihood")


# %% [markdown]
# ### Your table of the census
#
# The Adult data holds 48,842 records from a US census survey. The cell below learns their joint
# table with your code, and prints it beside the lecture's. Then it questions the table.
#
# The column that the lecture calls "wealth" is really **1994 income**: "rich" means over 50,000
# dollars a year. The table says what went together in that sample. It says nothing about causes,
# or about today.


# %%
def records(name, values, count):
    return np.asarray(load_records(f"data/{name}.csv", values, count), int)


# %%
if __name__ == "__main__":
    try:
        people = records("adult_counts", ADULT, "count")
        census = np.asarray(JointDensityEstimator((2, 2, 2)).fit(people).table_)
        lecture = [0.253122, 0.0245895, 0.0421768, 0.0116293, 0.331313, 0.0971295, 0.134106]
        both = {"yours": census.ravel(), "lecture": [*lecture, 0.105933]}
        rows = pd.MultiIndex.from_product(list(ADULT.values()), names=list(ADULT))
        print(pd.DataFrame(both, rows).to_string(float_format="{:.6g}".format))
        print(f"\ngap(gender, wealth)         = {independence_gap(census, 0, 2):.4f}")
        print(f"gap(gender, wealth | hours) = {conditional_gap(census, 0, 2, 1):.4f}")
        rich = [[condition(census, {0: g, 1: h})[1] for g in (0, 1)] for h in (0, 1)]
        overall = marginal(census, (2,))[1]
        bars = pd.DataFrame(rich, ["40 or fewer", "over 40"], ADULT["gender"])
        ax = bars.plot.bar(rot=0, figsize=(6, 3.8), xlabel="hours worked a week")
        ax.axhline(overall, color="k", linestyle="--", label=f"everyone: {overall:.3f}")
        ax.set(title="Income over 50,000 dollars in 1994", ylabel="P(rich | gender, hours)")
        ax.legend()
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ## 8. Held-out log-likelihood
#
# A model flatters the records that it was fitted to. The honest test is to fit on `train` and score
# other records, `test`. But one impossible test record makes that score $-\infty$, however good
# the rest are. A common patch is to put a *floor* under each record's probability:
#
# $$\sum_{x \in \text{test}} \log \max\bigl(\hat P(x),\; \text{floor}\bigr)$$
#
# Here $\hat P$ is the estimator of question 7, fitted to `train` with the given `alpha`. The floor
# lifts **every** probability that is below it, and nothing is scaled back to a total of 1. A floor
# of 0 changes nothing, so the result can then be `-np.inf`.
#
# Fitted without smoothing to the four records of question 7, the model gives $(0, 1)$ probability
# 0.75 and $(1, 1)$ probability 0. With a floor of 0.01 they score $\log 0.75 + \log 0.01 = -4.893$.


# %%
def held_out_log_likelihood(train, test, levels, alpha, floor):
    """The floored log-likelihood of test, as one number. 0 <= floor < 1.

    >>> train, test = np.array([[0, 1], [0, 1], [0, 1], [1, 0]]), np.array([[0, 1], [1, 1]])
    >>> round(float(held_out_log_likelihood(train, test, (2, 2), 0.0, 0.01)), 3)
    -4.893
    """
    # Your code here
    raise NotImplementedError("held_out_log_likelihood")


# %% [markdown]
# ### Your scores on the cars
#
# The lecture fits 196 cars of the Auto MPG data, and reports a log-likelihood of **-466.1905** on
# them and **-614.6157** on 196 others. You should get both. The second needs a floor of $10^{-30}$,
# which the lecture does not state: it is inferred from the number.
#
# Our train split is a **reconstruction**. Every cell has as many training cars as in the lecture,
# which is all that these scores depend on, but they need not be the same cars.

# %%
if __name__ == "__main__":
    try:
        fitted, unseen = (records("auto_mpg", CARS, part) for part in ("train", "test"))
        car_model = JointDensityEstimator((2, 3, 3)).fit(fitted)
        print(f"train                       {car_model.log_likelihood(fitted):10.4f}")
        for added, least in [(0.0, 0.0), (0.0, 1e-30), (0.0, 1e-20), (1.0, 0.0)]:
            result = held_out_log_likelihood(fitted, unseen, (2, 3, 3), added, least)
            print(f"test, alpha {added:g}, floor {least:<6g} {result:10.4f}")
        test_cars = pd.read_csv("data/auto_mpg.csv").query("test == 1")
        impossible = test_cars[np.isinf(car_model.log_prob(unseen))]
        print("\nTest cars that the unsmoothed model calls impossible:")
        print(impossible[["name", *CARS]].to_string(index=False))
        alphas = np.logspace(-4, 1.5, 45)
        ax = plt.subplots(figsize=(6, 3.8))[1]
        for label, cars in [("training cars", fitted), ("test cars", unseen)]:
            curve = [held_out_log_likelihood(fitted, cars, (2, 3, 3), a, 0.0) for a in alphas]
            ax.semilogx(alphas, curve, label=label)
        ax.set(title="Smoothing, with no floor", xlabel=r"$\alpha$", ylabel="log-likelihood")
        ax.legend()
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ### Written question: floor or smoothing?
#
# The lecture's test score is 148.4 below its training score. How much of that do the floored cars contribute,
# and what does this tell you about the number -614.6157? Then explain the plot: why does the
# training curve only fall as $\alpha$ grows, while the test curve first rises? About five sentences.

# %% [markdown]
# **Answer (floor_or_smoothing):**
#
# _Replace this line with your answer._

# %% [markdown]
# ## 9. The curse of dimensionality
#
# Each new variable **multiplies** the number of cells, while the number of records stays the same.
# Measure how thinly they are spread, with three whole numbers:
#
# - `cells`: how many cells the joint table has.
# - `seen`: how many of those cells hold at least one training record.
# - `missed`: how many test **records** fall in cells that hold no training record. Repeats count
#   each time. These are the records that an unsmoothed model calls impossible.
#
# **Do not build the table**, or loop over its cells: the checks go up to 50 variables and about
# $10^{15}$ cells, which no computer's memory holds. Work from the records: a set of tuples is
# quick enough even for the census. On some machines `np.prod` overflows at $2^{31}$; the standard `math.prod`
# never does.
#
# The four records of question 7 fill 2 of 4 cells, and miss two of $(1, 1), (0, 1), (1, 1)$.


# %%
def coverage(train, test, levels):
    """The tuple (cells, seen, missed).

    >>> train = np.array([[0, 1], [0, 1], [0, 1], [1, 0]])
    >>> [int(n) for n in coverage(train, np.array([[1, 1], [0, 1], [1, 1]]), (2, 2))]
    [4, 2, 2]
    """
    # Your code here
    raise NotImplementedError("coverage")


# %% [markdown]
# Go back to the census, with its own split into 32,561 training and 16,281 test records, and add
# four more attributes one at a time. With all seven, you should find 67,200 cells, 6,575 of them
# seen, and 1,671 test records missed.

# %%
if __name__ == "__main__":
    try:
        wide = pd.read_csv("data/adult_wide_counts.csv").drop(columns=["train", "test"])
        words = {name: sorted(set(wide[name])) for name in wide}
        sizes = tuple(len(options) for options in words.values())
        old, new = (records("adult_wide_counts", words, part) for part in ("train", "test"))
        found = [tuple(coverage(old[:, :d], new[:, :d], sizes[:d])) for d in range(3, 8)]
        steps = ["first three", *(f"+ {name}" for name in list(words)[3:])]
        growth = pd.DataFrame(found, steps, ["cells", "seen", "missed"])
        print(growth)
        _, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
        growth[["cells", "seen"]].plot.bar(ax=left, logy=True, rot=15, ylabel="number of cells")
        left.axhline(len(old), color="k", linestyle="--", label="training records")
        left.set(title="The table outgrows the data")
        left.legend(loc="center left")
        (100 * growth["missed"] / len(new)).plot.bar(ax=right, rot=15, color="tab:red")
        right.set(title="Test records called impossible", ylabel="% of test records")
        plt.show()
    except NotImplementedError as unfinished:
        print(f"Run this again once you have written {unfinished}.")

# %% [markdown]
# ### Written question: escaping the curse
#
# With all seven attributes and $\alpha = 1$, no record is impossible. What share of the probability
# then comes from imaginary records, and can the model tell a plausible unseen record from an absurd
# one? Name an assumption from this assignment that would shrink the model, and say what it costs.

# %% [markdown]
# **Answer (escaping_the_curse):**
#
# _Replace this line with your answer._

# %% [markdown]
# *The topics follow Alina Oprea's DS 4400 lecture, whose density examples are Andrew W. Moore's.
# The data is from the UCI Machine Learning Repository. See `data/README.md`.*

# %% [markdown]
# ## Hand in
#
# Hand in this file.
# Keep your answers in the notebook or in the script, not some in each.
