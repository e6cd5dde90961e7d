# %% [markdown]
# # Tables, plots and models
#
# Draw with matplotlib, pandas or seaborn, as you like. Label both axes of each plot.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import accuracy_score, confusion_matrix
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeClassifier

cars = pd.read_csv("data/cars.csv")
regions = pd.DataFrame({"maker": ["america", "europe", "asia"], "tariff": [0.0, 2.5, 4.0]})
features = ["weight", "horsepower", "model_year"]
test = cars.iloc[::4]
train = cars.drop(test.index)
X_train, X_test = train[features], test[features]
y_train, y_test = (train["mpg"] > 25).astype(int), (test["mpg"] > 25).astype(int)

# %% [markdown]
# Set `stats` to a table that gives, for each maker, the `mean` and the `std` of mpg, in columns of those names.

# %%
stats = cars.groupby("maker")["mpg"].agg(["mean", "std"])  # SOLUTION

# %% [markdown]
# Set `counts` to the number of cars for each number of cylinders.

# %%
counts = cars["cylinders"].value_counts()  # SOLUTION

# %% [markdown]
# Set `pair_means` to a table with the mean `mpg` for each combination of `maker` and `cylinders` that occurs.

# %%
pair_means = cars.groupby(["maker", "cylinders"])["mpg"].mean().reset_index()  # SOLUTION

# %% [markdown]
# Set `merged` to `cars` with the `tariff` of each car's maker (see `regions`) as a further column.

# %%
merged = cars.merge(regions, on="maker")  # SOLUTION

# %% [markdown]
# Set `top5` to the `name` and `weight` of the five heaviest cars, heaviest first.

# %%
top5 = cars.nlargest(5, "weight")[["name", "weight"]]  # SOLUTION

# %% [markdown]
# Set `cross` to the number of cars for each maker (rows) and number of cylinders (columns), with 0 for none.

# %%
cross = pd.crosstab(cars["maker"], cars["cylinders"])  # SOLUTION

# %% [markdown]
# Set `onehot` to the one-hot encoding of `maker`, with the columns `maker_america`, `maker_asia`, `maker_europe`.

# %%
onehot = pd.get_dummies(cars[["maker"]])  # SOLUTION

# %% [markdown]
# Set `share` to the fraction of cars that reach 30 mpg in each model year.

# %%
share = (cars["mpg"] >= 30).groupby(cars["model_year"]).mean()  # SOLUTION

# %% [markdown]
# Set `scaled_test` to `X_test`, standardised with the mean and the (population) standard deviation of `X_train`.

# %%
scaled_test = StandardScaler().fit(X_train).transform(X_test)  # SOLUTION

# %% [markdown]
# Plots. Each function takes a table with the columns of `cars`.


# %%
def p_hist(table):
    """Draw a histogram of the counts of mpg, with 10 equal bins."""
    # BEGIN SOLUTION
    plt.hist(table["mpg"], bins=10)
    plt.xlabel("mpg")
    plt.ylabel("Cars")
    # END SOLUTION


# %%
def p_groups(table):
    """Draw mpg (up) against weight (across), coloured by maker, with a legend."""
    # BEGIN SOLUTION
    for maker, part in table.groupby("maker"):
        plt.scatter(part["weight"], part["mpg"], label=maker)
    plt.legend()
    plt.xlabel("Weight")
    plt.ylabel("mpg")
    # END SOLUTION


# %%
def p_lines(table):
    """Draw the mean mpg against model year, as one line for each maker, with a legend."""
    # BEGIN SOLUTION
    for maker, part in table.groupby("maker"):
        means = part.groupby("model_year")["mpg"].mean()
        plt.plot(means.index, means, label=maker)
    plt.legend()
    plt.xlabel("Year")
    plt.ylabel("Mean mpg")
    # END SOLUTION


# %%
def p_box(table):
    """Draw a box plot of mpg for each maker."""
    # BEGIN SOLUTION
    groups = dict(list(table.groupby("maker")["mpg"]))
    plt.boxplot(list(groups.values()), tick_labels=list(groups))
    plt.xlabel("Maker")
    plt.ylabel("mpg")
    # END SOLUTION


# %%
def p_violin(table):
    """Draw a violin plot of mpg for each maker."""
    # BEGIN SOLUTION
    sns.violinplot(data=table, x="maker", y="mpg")
    # END SOLUTION


# %%
def p_band(table):
    """Draw the mean mpg against model year as a line, and shade one sample standard deviation on either side."""
    # BEGIN SOLUTION
    g = table.groupby("model_year")["mpg"].agg(["mean", "std"])
    plt.plot(g.index, g["mean"])
    plt.fill_between(g.index, g["mean"] - g["std"], g["mean"] + g["std"], alpha=0.3)
    plt.xlabel("Year")
    plt.ylabel("mpg")
    # END SOLUTION


# %%
def p_errbar(table):
    """Draw a bar for each maker's mean mpg, with error bars of one sample standard deviation."""
    # BEGIN SOLUTION
    g = table.groupby("maker")["mpg"].agg(["mean", "std"])
    plt.bar(g.index, g["mean"], yerr=g["std"])
    plt.xlabel("Maker")
    plt.ylabel("mpg")
    # END SOLUTION


# %%
def p_errline(table):
    """Draw the mean mpg against model year as a line, with error bars of one sample standard deviation."""
    # BEGIN SOLUTION
    g = table.groupby("model_year")["mpg"].agg(["mean", "std"])
    plt.errorbar(g.index, g["mean"], yerr=g["std"])
    plt.xlabel("Year")
    plt.ylabel("mpg")
    # END SOLUTION


# %%
def p_regions(table):
    """Draw the cars (weight across, horsepower up) over the regions in which 1 nearest neighbour on those two predicts mpg > 25."""
    # BEGIN SOLUTION
    X = table[["weight", "horsepower"]].to_numpy()
    knn = KNeighborsClassifier(1).fit(X, table["mpg"] > 25)
    a, b = np.meshgrid(np.linspace(1500, 5200, 30), np.linspace(40, 240, 30))
    plt.contourf(a, b, knn.predict(np.c_[a.ravel(), b.ravel()]).reshape(a.shape), alpha=0.3)
    plt.scatter(X[:, 0], X[:, 1], c=table["mpg"] > 25)
    plt.xlabel("Weight")
    plt.ylabel("Horsepower")
    # END SOLUTION


# %%
def p_heat(table):
    """Draw a heat map of the correlations between mpg, weight and horsepower, with named rows and columns. It needs no axis labels."""
    # BEGIN SOLUTION
    sns.heatmap(table[["mpg", "weight", "horsepower"]].corr(), annot=True)
    # END SOLUTION


# %%
def p_fit(table):
    """Draw mpg (up) against weight (across) as points, with the least-squares line."""
    # BEGIN SOLUTION
    slope, level = np.polyfit(table["weight"], table["mpg"], 1)
    x = np.array([table["weight"].min(), table["weight"].max()])
    plt.scatter(table["weight"], table["mpg"])
    plt.plot(x, slope * x + level)
    plt.xlabel("Weight")
    plt.ylabel("mpg")
    # END SOLUTION


# %%
def p_two(table):
    """Draw two scatter plots side by side: mpg against weight, and mpg against horsepower."""
    # BEGIN SOLUTION
    figure, (left, right) = plt.subplots(1, 2)
    left.scatter(table["weight"], table["mpg"])
    left.set(xlabel="Weight", ylabel="mpg")
    right.scatter(table["horsepower"], table["mpg"])
    right.set(xlabel="Horsepower", ylabel="mpg")
    # END SOLUTION


# %%
def p_grouped(table):
    """Draw grouped bars: for each number of cylinders, a bar for each maker's number of cars, with a legend."""
    # BEGIN SOLUTION
    pd.crosstab(table["cylinders"], table["maker"]).plot.bar(ylabel="Cars")
    # END SOLUTION


# %%
def p_count(table):
    """Draw a bar chart of the number of cars of each maker."""
    # BEGIN SOLUTION
    n = table["maker"].value_counts()
    plt.bar(n.index, n)
    plt.xlabel("Maker")
    plt.ylabel("Cars")
    # END SOLUTION


# %%
def p_curves(table):
    """For the degrees 1 to 4, fit mpg as a polynomial of weight / 1000 on the first 100 rows. Draw the mean squared error on those rows ("train") and on the rest ("test") against the degree, with a legend."""
    # BEGIN SOLUTION
    x, y = table["weight"].to_numpy() / 1000, table["mpg"].to_numpy()
    errors = [(np.polyval(np.polyfit(x[:100], y[:100], d), x) - y) ** 2 for d in range(1, 5)]
    plt.plot(range(1, 5), [e[:100].mean() for e in errors], label="train")
    plt.plot(range(1, 5), [e[100:].mean() for e in errors], label="test")
    plt.legend()
    plt.xlabel("Degree")
    plt.ylabel("MSE")
    # END SOLUTION


# %% [markdown]
# Set `logit` to a model that standardises the features and then applies logistic regression with default settings, fitted on the training set.

# %%
logit = make_pipeline(StandardScaler(), LogisticRegression()).fit(X_train, y_train)  # SOLUTION

# %% [markdown]
# Set `knn_accuracy` to the test accuracy (0 to 1) of 5 nearest neighbours on standardised features. Do not let the test set leak into the scaling.

# %%
knn_accuracy = (
    make_pipeline(StandardScaler(), KNeighborsClassifier(5))
    .fit(X_train, y_train)
    .score(X_test, y_test)
)  # SOLUTION

# %% [markdown]
# Set `ridge` to a ridge regression with alpha 10 of `mpg` on `features`, fitted on `train`.

# %%
ridge = Ridge(alpha=10).fit(X_train, train["mpg"])  # SOLUTION

# %% [markdown]
# Set `tree` to a decision tree of depth at most 2 with `random_state=0`, fitted on the training set to tell whether mpg > 25.

# %%
tree = DecisionTreeClassifier(max_depth=2, random_state=0).fit(X_train, y_train)  # SOLUTION

# %% [markdown]
# Set `kmeans` to k-means with 2 clusters, `n_init=10` and `random_state=0`, fitted on the standardised `X_train`.

# %%
kmeans = KMeans(2, n_init=10, random_state=0).fit(
    StandardScaler().fit_transform(X_train)
)  # SOLUTION

# %% [markdown]
# Set `pca` to a PCA with two components, fitted on the standardised `X_train`.

# %%
pca = PCA(2).fit(StandardScaler().fit_transform(X_train))  # SOLUTION

# %% [markdown]
# Set `poly` to a pipeline that fits `mpg` as a quadratic polynomial of `horsepower` on `train` by least squares.

# %%
poly = make_pipeline(PolynomialFeatures(2), LinearRegression()).fit(
    train[["horsepower"]], train["mpg"]
)  # SOLUTION

# %% [markdown]
# Set `search` to a fitted 5-fold grid search over 1, 5 and 15 neighbours, for standardised nearest neighbours on the training set.

# %%
# BEGIN SOLUTION
steps = make_pipeline(StandardScaler(), KNeighborsClassifier())
search = GridSearchCV(steps, {"kneighborsclassifier__n_neighbors": [1, 5, 15]}, cv=5).fit(
    X_train, y_train
)
# END SOLUTION

# %% [markdown]
# Splitting, and a model of your choice.


# %%
def split(table):
    """Split the rows at random into 80% for training and 20% for testing. Return the two tables."""
    # BEGIN SOLUTION
    return train_test_split(table, test_size=0.2, random_state=0)
    # END SOLUTION


# %%
def predict(known, new):
    """Return the probability that mpg > 25 for each row of `new`, by default logistic regression on standardised `features`, learned from `known` alone."""
    # BEGIN SOLUTION
    fitted = make_pipeline(StandardScaler(), LogisticRegression()).fit(
        known[features], known["mpg"] > 25
    )
    return fitted.predict_proba(new[features])[:, 1]
    # END SOLUTION
